"""The few lines in which a new command changes a manifest, as docs/contributing.md shows them."""

from pathlib import Path

import pytest

from offline.project import Project, snapshot
from storeplan.api import BadInput
from storeplan.editing.index import Patch
from storeplan.editing.trial import verified
from storeplan.manifest.load import load
from storeplan_cli.saving import save

NAME = ("apps", "tide", "listing", "locales", "en-US", "name")


def test_a_patch_is_verified_then_shown_or_saved(project: Project) -> None:
    project.app("listing: {locales: {en-US: {name: Tide}}}  # Ours")
    before, manifest = snapshot(project.folder), load(project.folder)
    with pytest.raises(BadInput) as fault:
        verified(manifest, Patch({NAME: "Tide" * 20}))
    assert {(each.code, each.origin.file) for each in fault.value.diagnostics} == {("too-long", "storeplan.yaml")}
    contents = verified(manifest, Patch({NAME: "Surf"}))
    (changed,) = save(project.folder, contents, dry_run=True).files
    assert snapshot(project.folder) == before
    save(project.folder, contents)
    assert Path("storeplan.yaml").read_bytes() == changed.after == changed.before.replace(b"Tide}", b"Surf}")
