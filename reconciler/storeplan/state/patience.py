"""How long to wait for git, a lock file or the database. An urgent decision waits for none of them for long."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

URGENT_SECONDS = 3

_limit: ContextVar[float] = ContextVar("limit", default=math.inf)


@contextmanager
def in_a_hurry(seconds: float | None = None) -> Iterator[None]:
    before = _limit.set(seconds or URGENT_SECONDS)
    try:
        yield
    finally:
        _limit.reset(before)


def patience(usual_seconds: float) -> float:
    return min(usual_seconds, _limit.get())
