"""Finds where in an existing manifest a value belongs, and proves it on a copy. `pull` and `undo` share it."""
