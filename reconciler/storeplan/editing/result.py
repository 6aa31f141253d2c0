"""What became of a command's edits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from storeplan.core.evidence import Slot
from storeplan.editing.commit import Committed


class SkippedEdit(NamedTuple):
    """What was not written, and why. `field` is empty for a whole resource."""

    address: str
    field: str
    reason: str


@dataclass(frozen=True, slots=True)
class Rewrite:
    taken: Sequence[Slot] = ()
    skipped: Sequence[SkippedEdit] = ()
    committed: Committed = field(default_factory=Committed)
