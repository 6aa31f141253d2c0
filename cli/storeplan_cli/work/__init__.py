"""What the commands do once they run: each calls a workflow of the engine, prints its result and exits."""
