"""`python -m storeplan` runs the installed `storeplan` command, which the engine does not import."""

from importlib.metadata import entry_points

entry_points(group="console_scripts")["storeplan"].load()()
