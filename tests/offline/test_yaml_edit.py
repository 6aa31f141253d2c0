"""Setting values in a manifest's own text."""

from pathlib import Path

import pytest

from offline.project import Project
from storeplan.editing.yaml_edit import edited_files
from storeplan.manifest.load import load

HEAD = "format: 1\napps:\n  tide:\n    apple:\n"


@pytest.mark.parametrize(
    ("before", "keys", "value", "after"),
    [
        ("copyright: 'Ünï 😀' # keep", ["copyright"], "a: b", "copyright: 'a: b' # keep"),
        ("copyright: |\n  old\nversion: 1", ["copyright"], "a\nb", "copyright: |\n  a\n  b\nversion: 1"),
        ("copyright: >\n  old\nversion: 1", ["copyright"], "a\nb", 'copyright: "a\\nb"\nversion: 1'),
        ("copyright: |\n  old\n# end\n", ["version"], "1.10", "copyright: |\n  old\nversion: '1.10'\n# end\n"),
        ("platforms:\n- ios\nversion: 1", ["platforms"], ["tvos"], "platforms:\n- tvos\nversion: 1"),
        ("copyright: > # why\n  a # b\n", ["copyright"], "a\nb", '# why\ncopyright: "a\\nb"\n'),
        ("platforms: [ios, # why\n  tvos]", ["platforms"], ["ios"], "# why\nplatforms: [ios]"),
        ("platforms: [\n  ios # why\n]", ["platforms"], ["ios", "tvos"], "platforms: [\n  ios, # why\n  tvos,\n]"),
        ("platforms:\n- ios # why\n- tvos\n", ["platforms"], ["tvos"], "# why\nplatforms:\n- tvos\n"),
        ("review: # why\n  notes: '#1' # this\n", ["review"], None, "# why\nreview: null # this\n"),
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
