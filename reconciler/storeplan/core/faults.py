"""The ways in which work with a store ends early. Each message is fit to show to a user."""

from collections.abc import Collection, Container
from typing import TypeVar

from storeplan.core.change import Block
from storeplan.core.want import Json

_T = TypeVar("_T")


class Fault(Exception):
    """Something failed."""


class Refused(Fault):
    """The request clearly had no effect."""

    def __init__(self, message: str, status: int = 0, body: Json = None) -> None:
        super().__init__(message)
        self.status = status
        self.body = body


class Conflict(Refused):
    """A refusal that may mean "it exists already". Only a look by key can tell."""


class Throttled(Refused):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message, 429)
        self.retry_after = retry_after


class Unavailable(Refused):
    """The request could not be sent just now, so any contract allows another try."""


class Unreachable(Unavailable):
    """No connection came about."""


class UnitLost(Refused):
    """The store has dropped the open unit, with all that was staged in it."""


class Unclear(Fault):
    """The request may or may not have had its effect."""

    status = 0  # Of the answer, if there was one.
    retry_after: float | None = None


class Partial(Fault):
    """Some of an action's effects happened, and the rest did not."""


class Later(Fault):
    """Running the same command again later is the way on."""


class Unsettled(Later):
    """A create had no clear answer, and no look has found its result."""


class Interrupted(Later):
    def __init__(self) -> None:
        super().__init__("Interrupted.")


class Stale(Fault):
    """The store no longer holds the value from which an approved change started."""


class Forbidden(Fault):
    """The store's state forbids the change for now, and only trying could show that.

    Staged changes usually fail together. If the store would take all the others, `only` has the addresses of those
    that it refuses, and the others are committed without them.
    """

    def __init__(self, block: Block, only: Collection[str] = ()) -> None:
        super().__init__(str(block))
        self.block = block
        self.only = only


class Unknown(Forbidden):
    """The store reports a state or value that is newer than this code, so any decision would be a guess."""

    def __init__(self, what: str, value: Json) -> None:
        reason = f"The store gives {what} as `{value}`, which this version of storeplan does not know."
        super().__init__(Block(reason, "Upgrade storeplan, or manage this in the store's console."))


def known(value: _T, among: Container[_T], what: str) -> _T:
    """For a value that decides what is sent. If it is unknown, the resource that is being read is blocked."""
    if value not in among:
        raise Unknown(what, value)
    return value
