"""Options that several commands share. `--help` loads this, so it imports nothing of the engine."""

from collections.abc import Callable
from pathlib import Path

import click

Function = Callable[..., None]
Option = Callable[[Function], Function]


def several(*options: Option) -> Option:
    """Listed in this order."""

    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


output_format = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", help="What to print on stdout."
)
sandbox = click.option("--sandbox", is_flag=True, help="Use a local stand-in for the stores, kept under .storeplan/.")
force_unlock = click.option("--force-unlock", is_flag=True, help="Take the lock from a run that hangs.")
skip = click.option("--skip", multiple=True, metavar="PATTERN", help="Leave out addresses that match.")
dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and write nothing.")
manifest = click.option(
    "--manifest",
    "location",
    default=".",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The manifest's folder or file.",
)
manifest_and_app = several(manifest, click.option("--app", metavar="NAME", help="Only this app of the manifest."))
new_app = several(
    click.option("--app", metavar="NAME", help="The app's name in the manifest and in addresses."),
    click.option("--bundle-id", metavar="ID", help="The app on the App Store."),
    click.option("--package", metavar="ID", help="The app on Google Play."),
    click.option("--app-version", metavar="VERSION", help="The version that the listing is for."),
)
