"""What one app declared for one store, commit by commit. A runner with no state knows its own values by this."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from storeplan.core.evidence import Revision, Slot
from storeplan.core.kind import Earlier
from storeplan.core.want import Json, Target, Want
from storeplan.workflows.revisions import Revisions


class History:
    """`commits` are oldest first."""

    def __init__(self, revisions: Revisions, target: Target, commits: Sequence[str]) -> None:
        self.commits = commits
        self._revisions = revisions
        self._target = target

    def values_at(self, commit: str) -> dict[Slot, Json]:
        wants = self._wants_at(commit)
        return {(address, name): value for address, want in wants.items() for name, value in want.values.items()}

    def by_field(self, superseded: Callable[[Slot], int] = lambda slot: 0) -> dict[Slot, list[Revision]]:
        """Every value that each field has held. `superseded` says how many of the commits its baseline outdates."""
        held: dict[Slot, list[Revision]] = defaultdict(list)
        for position, commit in enumerate(self.commits):
            for slot, value in self.values_at(commit).items():
                held[slot].append(Revision(value, position < superseded(slot)))
        return dict(held)

    def earlier(self, address: str) -> list[Earlier]:
        return self._earlier[address]

    @cached_property
    def _earlier(self) -> dict[str, list[Earlier]]:
        found: dict[str, list[Earlier]] = defaultdict(list)
        for commit in self.commits:
            for address, want in self._wants_at(commit).items():
                if (declared := Earlier(want.values, want.options)) not in found[address]:
                    found[address].append(declared)
        return found

    def _wants_at(self, commit: str) -> dict[str, Want]:
        """By the address that each has now, since an app may have been renamed."""
        target = self._target
        return {
            target.address + want.address.removeprefix(old.address): want
            for old in self._revisions.targets(commit)
            if (old.store, old.identifier) == (target.store, target.identifier)
            for want in old.wants
        }
