"""Setting values in a manifest's own text."""

from pathlib import Path

import pytest

from offline.project import Project
from storeplan.manifest.load import load
from storeplan_cli.yaml_edit import edited_files

HEAD = "format: 1\napps:\n  tide:\n    apple:\n"


@pytest.mark.parametrize(
    ("before", "keys", "value", "after"),
    [
        ("copyright: 'Ünï 😀' # keep", ["copyright"], "a: b", "copyright: 'a: b' # keep"),
        ("copyright: |\n  old\nversion: 1", ["copyright"], "a\nb", "copyright: |\n  a\n  b\nversion: 1"),
        ("copyright: >\n  old\nversion: 1", ["copyright"], "a\nb", 'copyright: "a\\nb"\nversion: 1'),
        ("copyright: |\n  old\n# end\n", ["version"], "1.10", "copyright: |\n  old\nversion: '1.10'\n# end\n"),
        ("platforms:\n- ios\nversion: 1", ["platforms"], ["tvos"], "platforms:\n- tvos\nversion: 1"),
        ("review: {}", ["review", "notes"], "a, b", "review: {notes: 'a, b'}"),
        ("version: 1 # last", ["review", "notes"], None, "version: 1 # last\nreview:\n  notes: null"),
    ],
)
def test_an_edit_touches_nothing_else(project: Project, before: str, keys: list[str], value, after: str) -> None:
    def whole(block: str) -> str:
        return HEAD + "".join(f"      {line}" for line in block.splitlines(keepends=True))

    project.write({"storeplan.yaml": whole(before)})
    edited = edited_files(load(project.folder), {("apps", "tide", "apple", *keys): value})
    assert edited[Path("storeplan.yaml")].decode() == whole(after)
