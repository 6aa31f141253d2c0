"""How many requests of one sort may be under way at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# Other clients have sent this many at once to the live stores: 8 to 16 writes, and a burst of 39 reads.
FIRST_WRITES = 10
FIRST_READS = 39
MOST_AT_ONCE = 128
_GROWTH = 0.25  # Places added for each good answer, so the width grows by a quarter with each round of requests.
_ROUNDS_PER_PROBE = 10  # After a 429, one more place is tried only once in this many rounds.


class Gate:
    """It starts as wide as is known to work, widens while answers are good, and narrows when they are not."""

    def __init__(self, first: int, most: int = MOST_AT_ONCE) -> None:
        self.door = asyncio.Lock()  # Held while waiting for a place: first come, first served.
        self.in_flight = 0
        self.crowded = False  # Other requests were in flight at the last 429, so there may have been too many.
        self._width = float(first)
        self._most = most
        self._freed = asyncio.Event()
        self._halved_at = 0.0

    @property
    def width(self) -> int:
        return int(self._width)

    @property
    def full(self) -> bool:
        return self.in_flight >= self.width

    async def freed(self) -> None:
        self._freed.clear()
        await self._freed.wait()

    def leave(self) -> None:
        self.in_flight -= 1
        self._freed.set()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[float]:
        """For requests that wait for nothing else. Yields the time at which the place was given."""
        async with self.door:
            while self.full:
                await self.freed()
            self.in_flight += 1
        try:
            yield time.monotonic()
        finally:
            self.leave()

    def widen(self) -> None:
        """Call it after a good answer. It widens only while requests are waiting, when the width is really in use."""
        if self.door.locked():
            step = 1 / (_ROUNDS_PER_PROBE * self._width) if self.crowded else _GROWTH
            self._width = min(self._most, self._width + step)

    def halve(self, started: float) -> None:
        """After a 5xx or a lost answer. Requests that were under way together count as one failure."""
        if started >= self._halved_at:
            self._width = max(1.0, self._width / 2)
            self._halved_at = time.monotonic()

    def give_way(self) -> None:
        """Call it after a 429. Each one removes a place, until as many are left as the store accepts at once."""
        self._width = max(1.0, min(self.width - 1, self.in_flight))
        self.crowded = bool(self.in_flight)
