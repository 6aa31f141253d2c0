"""What earlier runs and git say about a field."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from storeplan.core.change import Doubt
from storeplan.core.want import Json

Slot = tuple[str, str]  # An address and a field's name.
AS_DECLARED = "(as declared)"  # In place of a field's name. Its marks hold an `Earlier` each, and are never agreed.


def unsent(slot: Slot) -> Slot:
    """Where a value is noted that was declared and not sent. It is no baseline, but a change to it can be noticed."""
    return slot[0], f"{slot[1]} (not sent)"


@dataclass(frozen=True, slots=True)
class Mark:
    """Values are canonical. A field has at most one agreed mark, its baseline, and a sent one for each try since."""

    agreed: bool
    value: Json
    other: Json  # Agreed: the form in which the store keeps the value. Sent: the value from which the write started.
    generation: str = ""
    commit: str | None = None  # Of the run that recorded it. Only marks that were read from the state have one.
    doubt: Doubt | None = None  # Why that commit is not known to come before the one that is checked out.

    @property
    def counts(self) -> bool:
        return self.doubt is None


class Revision(NamedTuple):
    """A field's value as one commit declared it."""

    value: Json
    superseded: bool = False  # The field's baseline was recorded at this commit or after it.


@dataclass(frozen=True, slots=True)
class Evidence:
    marks: Mapping[Slot, Sequence[Mark]] = field(default_factory=dict)
    history: Mapping[Slot, Sequence[Revision]] = field(default_factory=dict)  # From the base on, oldest first.
    at_base: Mapping[Slot, Json] = field(default_factory=dict)  # As declared at the base itself.
    promised: frozenset[Slot] = frozenset()  # What a saved plan says will be sent.
    has_base: bool = False
    base_is_guessed: bool = False  # Nobody has said that it was applied.
    knows_app: bool = False  # The state has something of the app, on any store.

    def baseline(self, slot: Slot) -> Mark | None:
        return next((mark for mark in self.marks.get(slot, ()) if mark.agreed), None)

    def about(self, addresses: Container[str]) -> "Evidence":
        def part(whole: Mapping[Slot, Json]) -> dict[Slot, Json]:
            return {slot: each for slot, each in whole.items() if slot[0] in addresses}

        return replace(self, marks=part(self.marks), history=part(self.history), at_base=part(self.at_base))
