"""Commits a command's files, and tells the user where the copies of replaced ones are."""

from collections.abc import Collection
from pathlib import Path

from storeplan.editing.commit import Committed, Contents, commit
from storeplan.manifest.load import folder_of
from storeplan.reports.rewrite import kept_lines
from storeplan_cli.terminal import show


def save(location: Path, contents: Contents, dry_run: bool = False, lossless: Collection[Path] = ()) -> Committed:
    """`location` is the manifest's folder or file."""
    committed = commit(folder_of(location), contents, dry_run, lossless)
    show(kept_lines(committed), err=True)
    return committed
