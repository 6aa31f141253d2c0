"""Waiting on a rollout: how long a store has shown one thing, and whether a halt came in between.

The stores keep no history, so all of this rests on our own looks. A record that is missing starts the time again.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from storeplan.core.want import Json

SOAK_PREFIX = "soak "


class Memory(Protocol):
    """Small values that last from one run to the next."""

    def now(self) -> datetime:
        """By the clock that all who share this memory go by."""

    def recall(self, key: str) -> Json: ...

    def remember(self, key: str, value: Json) -> None: ...


@dataclass(frozen=True)
class Soak:
    """One stretch of waiting. Its `subject` is all that must stay the same, such as a build and its share."""

    memory: Memory
    name: str

    def since(self, subject: Json) -> datetime | None:
        """When the looks began to show this subject, or None if the last look showed something else."""
        record = self.memory.recall(SOAK_PREFIX + self.name)
        if record and record["subject"] == subject:
            return datetime.fromtimestamp(record["since"], UTC)
        return None

    def saw(self, subject: Json) -> datetime:
        """Records a look that shows the subject, and returns when the time began."""
        return self.since(subject) or self.begin(subject, self.memory.now())

    def begin(self, subject: Json, moment: datetime) -> datetime:
        self.memory.remember(SOAK_PREFIX + self.name, {"subject": subject, "since": moment.timestamp()})
        return moment

    def interrupt(self) -> None:
        """Records a look that shows something else."""
        if self.memory.recall(SOAK_PREFIX + self.name):
            self.memory.remember(SOAK_PREFIX + self.name, None)


class HaltRecord(NamedTuple):
    times: int = 0
    halted: bool = False  # At the latest look.


@dataclass(frozen=True)
class Halts:
    """How often one release has been seen halted on one track or platform.

    A subject that includes the record changes with each halt and each resume, which starts its time again.
    """

    memory: Memory
    part: str
    release: str  # The fact of that name in `status`.

    @property
    def record(self) -> HaltRecord:
        return HaltRecord(*self.memory.recall(self._key) or ())

    def saw(self, halted: bool) -> None:
        before = self.record
        if halted != before.halted:
            self.memory.remember(self._key, HaltRecord(before.times + 1 if halted else before.times, halted))

    @property
    def _key(self) -> str:
        return f"halts {self.part} {self.release}"


def moment_in_words(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
