"""What an action acted on the first time. A later run of it may act on that, and on nothing else.

For example, `store.apply` pins build 412 under the name "builds". If a replay finds build 413 there, it is blocked.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from storeplan.core.faults import Refused
from storeplan.core.soak import Memory


@dataclass
class Pins:
    """The pins of one action, for one event."""

    memory: Memory
    key: str
    binding: bool = True  # False for a flow's steps, which need no pins: the whole flow is tied to a build.
    complete: bool = False  # True in a replay, which may not act on anything under a new name.
    recording: bool = True  # False in a dry run.
    objection: str = ""  # Why the action may not run, once a pin has not held.
    _pinned: dict[str, list[str]] = field(default_factory=dict)

    def load(self, ran_before: bool) -> None:
        record = self.memory.recall(self.key) if self.binding else None
        if record is None and ran_before and self.binding:
            self.objection = "The journal does not say what it acted on, so it cannot be held to that."
        self._pinned = record or {}

    def check(self, name: str, things: Collection[str]) -> None:
        """Sets `objection` unless the things are among those that are pinned under the name."""
        if name not in self._pinned and not self.complete:
            self._pinned[name] = sorted(things)
        elif others := sorted(set(things) - set(self._pinned.get(name, ()))):
            before = ", ".join(self._pinned.get(name, ())) or "nothing"
            self.objection = self.objection or f"It was for {before}, and would now act on {', '.join(others)}."

    def pin(self, name: str, things: Collection[str]) -> None:
        self.check(name, things)
        if self.objection:
            raise Refused(self.objection)
        self.save()

    def save(self) -> None:
        if self.recording and self.binding and not self.objection:
            self.memory.remember(self.key, self._pinned)
