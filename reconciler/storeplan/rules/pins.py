"""What an action acted on the first time. A later run of it may act on that, and on nothing else."""

from collections.abc import Collection
from dataclasses import dataclass, field

from storeplan.core.faults import Refused
from storeplan.core.soak import Memory


@dataclass
class Pins:
    """Those of one action, for one event."""

    memory: Memory
    key: str
    binding: bool = True  # False in a flow, whose steps follow the manifest. The flow itself is tied to a build.
    complete: bool = False  # In a replay, what the first run did not pin is out of reach.
    recording: bool = True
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
