"""How an apply ended, and the exit code that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from storeplan.core.change import Block, Change, Note, Plan, Problem
from storeplan.core.want import Json

Status = Literal["done", "failed", "skipped", "blocked", "later", "stale", "unapproved"]


class Exit(IntEnum):
    """In order of precedence: where several hold, the first wins."""

    BAD_INPUT = 2
    INTERRUPTED = 130
    REFUSED = 4
    FAILED = 1
    LATER = 5
    DIFFERENCES = 3
    DONE = 0


_EXITS: dict[Status, Exit] = {
    "stale": Exit.REFUSED,
    "unapproved": Exit.REFUSED,
    "failed": Exit.FAILED,
    "later": Exit.LATER,
    "skipped": Exit.DIFFERENCES,
    "blocked": Exit.DIFFERENCES,
    "done": Exit.DONE,
}


# How a rule ended, in the terms of exit codes.
FIRING_STATUSES: dict[str, Status] = {
    "done": "done",
    "skipped": "done",
    "eligible": "done",
    "settled": "done",
    "failed": "failed",
    "partial": "failed",
    "blocked": "stale",
    "unknown": "later",
    "later": "later",
    "open": "later",
}


def firing_statuses(firings: Iterable[Json]) -> list[Status]:
    return [FIRING_STATUSES[each["status"]] for each in firings]


def exit_for(statuses: Iterable[Status]) -> Exit:
    held = {_EXITS[status] for status in statuses}
    return next((each for each in Exit if each in held), Exit.DONE)


@dataclass(frozen=True, slots=True)
class Outcome:
    """A change with some blocked fields has two outcomes: one for those, and one for the rest."""

    change: Change
    status: Status
    fields: tuple[str, ...] = ()
    message: str = ""
    block: Block | None = None


@dataclass(frozen=True, slots=True)
class Result:
    run: str
    plan: Plan
    outcomes: tuple[Outcome, ...] = ()
    notes: tuple[Note, ...] = ()
    problems: tuple[Problem, ...] = ()
    requests: int = 0
    interrupted: bool = False
    firings: tuple[Json, ...] = ()  # What the rules did.

    @property
    def exit(self) -> Exit:
        if self.interrupted:
            return Exit.INTERRUPTED
        own = [*(each.status for each in self.outcomes), *(each.status for each in self.problems)]
        return exit_for([*own, *firing_statuses(self.firings)])
