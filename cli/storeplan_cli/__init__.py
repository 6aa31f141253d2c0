"""The command line. It may use both the engine and the providers, and nothing imports it.

`main` starts the program. `commands` lists and defines every command, and each definition names the work that it calls.
"""
