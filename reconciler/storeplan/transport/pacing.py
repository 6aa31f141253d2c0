"""How fast one credential may go, learnt from the store's rate headers and its refusals."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from storeplan.core.faults import Later, Throttled
from storeplan.core.service import Quota
from storeplan.transport.gate import FIRST_READS, FIRST_WRITES, MOST_AT_ONCE, Gate
from storeplan.transport.outage import Outage
from storeplan.transport.patience import WORTH_TELLING
from storeplan.transport.redaction import redact
from storeplan.transport.stop import Stop

LONGEST_WAIT = 120  # Seconds. A longer wait for a quota is left to the next run, which holds no lock meanwhile.
_BETWEEN_NOTICES = 15


class Pacer:
    def __init__(self, title: str, stop: Stop, say: Callable[[str], None] = lambda _: None) -> None:
        self.reads = Gate(FIRST_READS)
        self.writes = Gate(FIRST_WRITES)
        self.outage = Outage()
        self._title = title
        self._stop = stop
        self._say = say
        self._quiet_until = 0.0  # No further notice is shown before this time.
        self._resume_at = 0.0  # No request starts before this time.
        self._refused_at = 0.0  # When the last 429 came that caused a pause.
        self._pause = 0.0  # The last pause, which doubles with each 429 in a row.
        self._waited = 0.0  # All pauses since the last accepted request.
        self._sent: deque[float] = deque(maxlen=10_000)
        self._accepted: deque[float] = deque(maxlen=10_000)
        self._short: Quota | None = None  # A quota whose window is short enough to wait for, such as a minute.
        self._long: Quota | None = None  # One whose window is too long for that, such as an hour.
        self._reserved = 0  # Requests of the long quota that are promised to work under way.
        self._released = asyncio.Condition()
        self._spent: Later | None = None  # Once set, every further request fails with it.

    @asynccontextmanager
    async def turn(self, gate: Gate, repeatable: bool = True) -> AsyncIterator[float]:
        """Holds one of the gate's places. Yields the time at which it was given.

        A request that is not `repeatable` waits for the end of an outage, in which its outcome would be unclear.
        """
        while not await self._enter(gate, repeatable):
            await self.outage.wait_out()
        try:
            yield self._sent[-1]
        finally:
            gate.leave()

    async def _enter(self, gate: Gate, repeatable: bool) -> bool:
        async with gate.door:
            while True:
                if self._spent:
                    raise self._spent
                if not repeatable and self.outage.is_watched:
                    return False
                if (wait := self._next_start() - time.monotonic()) > 0:
                    if wait >= WORTH_TELLING:
                        self.tell(f"Waiting {math.ceil(wait)} s for {self._title}'s rate limit.")
                    await self._stop.sleep(wait)
                elif gate.full:
                    await gate.freed()
                else:
                    gate.in_flight += 1
                    self._sent.append(time.monotonic())
                    return True

    def tell(self, text: str) -> None:
        """Many requests wait for the same thing, so only some of their notices are shown."""
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _BETWEEN_NOTICES
            self._say(redact(text))

    def give_up(self, fault: Later) -> None:
        """Every further request of this run fails with the fault, unsent."""
        self._spent = self._spent or fault

    @asynccontextmanager
    async def reserving(self, requests: int) -> AsyncIterator[None]:
        """Work starts only if the quota can see it through, so that running out leaves no half-done thing."""
        async with self._released:
            await self._released.wait_for(lambda: not self._reserved or self._affords(self._reserved + requests))
            if self._long and not self._affords(requests):
                raise self._come_back(self._long.seconds)
            self._reserved += requests
        try:
            yield
        finally:
            async with self._released:
                self._reserved -= requests
                self._released.notify_all()

    def answered(self, quotas: Iterable[Quota]) -> None:
        for quota in quotas:
            if quota.seconds > LONGEST_WAIT:
                self._long = quota
            elif quota.remaining <= MOST_AT_ONCE:
                # Such a limit may be one endpoint's alone, so it slows us only once we come near it.
                self._short = quota

    def accepted(self) -> None:
        self._pause = self._waited = 0.0
        self._accepted.append(time.monotonic())

    def throttled(self, refusal: Throttled, gate: Gate, started: float) -> None:
        if self._long and self._long.remaining <= 0:
            self._spent = self._come_back(refusal.retry_after or self._long.seconds)
        gate.give_way()
        if started < self._refused_at or (gate.crowded and not refusal.retry_after):
            return  # No new pause: it was sent before the last one began, or narrowing the gate may be enough.
        self._refused_at = time.monotonic()
        self._pause = min(self._pause * 2 or 0.1, 30)
        if (reopens := self._minute_reopens()) < self._pause:
            self._pause, pause = 0.0, reopens
        else:
            pause = self._pause
        wait = max(refusal.retry_after or 0, pause)
        self._waited += wait
        self._resume_at = self._refused_at + wait
        if self._waited > LONGEST_WAIT:
            self.give_up(self._come_back(max(wait, 60)))

    def _minute_reopens(self) -> float:
        """Seconds until our oldest request of the last minute stops counting. Unstated limits are often per minute."""
        now = time.monotonic()
        return next((each + 60 - now for each in self._accepted if each + 60 > now), math.inf)

    def _next_start(self) -> float:
        if self._short and 0 < self._short.limit <= len(self._sent):
            return max(self._resume_at, self._sent[-self._short.limit] + self._short.seconds)
        return self._resume_at

    def _affords(self, requests: int) -> bool:
        return self._long is None or self._long.remaining >= min(requests, self._long.limit)

    def _come_back(self, seconds: float) -> Later:
        when = (datetime.now().astimezone() + timedelta(seconds=seconds + 59)).strftime("%H:%M %Z")
        return Later(f"{self._title}'s request quota is used up. Run this again after {when}.")
