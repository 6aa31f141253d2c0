"""The settings and the clocks, which all services share."""

import time
from dataclasses import dataclass

from storeplan_sandbox.settings import Settings


@dataclass(slots=True)
class Conditions:
    settings: Settings
    advanced: float = 0  # How many seconds a user has moved the clock forward.
    stopped_at: int | None = None  # The machine's time when the clock was stopped. Only `advanced` moves it then.

    def now(self) -> float:
        """The clock for lag, processing, quotas and expiry, which a user can move."""
        return (self.stopped_at or time.time()) + self.advanced

    def wall(self) -> float:
        """The clock for tokens. It ignores `advanced`, or moving the clock would expire every client's token."""
        return time.time() + self.settings.clock_skew_seconds
