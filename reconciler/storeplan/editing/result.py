"""What becomes of a command's edits: first they are placed, and then committed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from storeplan.core.evidence import Slot
from storeplan.editing.commit import Committed, Contents, commit


class SkippedEdit(NamedTuple):
    """What was not written, and why. `field` is empty for a whole resource."""

    address: str
    field: str
    reason: str


@dataclass(slots=True)
class Rewrite:
    taken: Sequence[Slot] = ()
    skipped: list[SkippedEdit] = field(default_factory=list)
    committed: Committed = field(default_factory=Committed)


@dataclass(slots=True)
class Placed:
    contents: Contents = field(default_factory=dict)
    taken: Sequence[Slot] = ()
    skipped: list[SkippedEdit] = field(default_factory=list)
    lossless: Collection[Path] = ()  # As for `commit`.

    def commit(self, folder: Path, dry_run: bool) -> Rewrite:
        return Rewrite(self.taken, self.skipped, commit(folder, self.contents, dry_run, self.lossless))
