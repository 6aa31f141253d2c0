"""How long to wait for git, a lock file or the database. An urgent decision waits for none of them for long."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

URGENT_SECONDS = 3

_urgent: ContextVar[bool] = ContextVar("urgent", default=False)


@contextmanager
def in_a_hurry() -> Iterator[None]:
    before = _urgent.set(True)
    try:
        yield
    finally:
        _urgent.reset(before)


def patience(usual_seconds: float) -> float:
    return URGENT_SECONDS if _urgent.get() else usual_seconds
