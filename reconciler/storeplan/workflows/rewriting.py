"""Puts edits into the manifest's files, and keeps whatever of them git could not give back."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from storeplan.applying.session import Run
from storeplan.core.edit import Edit
from storeplan.editing.commit import Contents, commit
from storeplan.editing.result import Rewrite, SkippedEdit
from storeplan.manifest.load import Manifest


class Draft(NamedTuple):
    contents: Contents
    taken: Sequence[Edit]
    skipped: Sequence[SkippedEdit]


# Knows where a manifest declares what. It writes nothing but in the scratch folder that it is given.
Drafter = Callable[[Manifest, Sequence[Edit], Path], Draft]


def rewrite(run: Run, manifest: Manifest, edits: Sequence[Edit], drafter: Drafter, dry_run: bool) -> Rewrite:
    if not edits:
        return Rewrite()
    with TemporaryDirectory(dir=run.state) as scratch:
        draft = drafter(manifest, edits, Path(scratch))
    taken = tuple(dict.fromkeys((each.want.address, each.spec.name) for each in draft.taken))
    return Rewrite(taken, draft.skipped, commit(manifest.files.folder, dict(sorted(draft.contents.items())), dry_run))
