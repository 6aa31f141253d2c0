"""How long a failing request is tried again, and how long each pause is. Stores, forges and pictures all go by this."""

import math
import os
import random
import time
from collections.abc import Mapping

from storeplan.core.diagnostic import bad_input

VARIABLE = "STOREPLAN_PATIENCE"
DEFAULT_SECONDS = 180.0
LEAST_TRIES = 4  # Made even after the time is up, since a single try that times out can use all of it.
WORTH_TELLING = 3  # The user is told of a wait of this many seconds.
# As shares of the patience. By default the pauses double from half a second to 15 seconds.
FIRST_PAUSE = 1 / 360
LONGEST_PAUSE = 1 / 12


def patience() -> float:
    """For how many seconds a store that fails is waited for."""
    try:
        seconds = float(os.environ.get(VARIABLE) or DEFAULT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 3600:
        message = f"{VARIABLE} is not a number of seconds up to 3600."
        raise bad_input("bad-setting", message, remedy="Correct or unset it.")
    return seconds


def retry_after(headers: Mapping[str, str]) -> int | None:
    """The seconds that an answer asks us to wait."""
    seconds = headers.get("retry-after", "")
    return int(seconds) if seconds.isdecimal() else None


class Backoff:
    """The pauses between the tries of one request."""

    def __init__(self, seconds: float) -> None:
        self.failures = 0
        self._seconds = seconds
        self._deadline = math.inf

    def failed(self, *, asked: float | None = None, since: float | None = None, briefly: bool = False) -> float | None:
        """Counts a failure. Returns the pause before the next try, or None if it is time to give up.

        `asked` is the pause that the answer asked for. `since` is when the trouble began, if other requests met it
        before this one. With `briefly`, the fault is not one that is likely to pass, and gets only the least tries.
        """
        now = time.monotonic()
        self.failures += 1
        self._deadline = min(self._deadline, (now if since is None else since) + self._seconds)
        left = max(0.0, self._deadline - now)
        if self.failures >= LEAST_TRIES and (briefly or not left):
            return None
        if asked and asked > max(left, 1):
            return None
        longest = self._seconds * min(FIRST_PAUSE * 2 ** min(self.failures - 1, 10), LONGEST_PAUSE)
        # At random, so that requests which failed together do not all come back together.
        return max(asked or 0, min(random.uniform(longest / 2, longest), left))

    def notice(self, trouble: object) -> str:
        """What to tell the user while waiting."""
        return f"{trouble} Trying again for up to {math.ceil(max(0, self._deadline - time.monotonic()))} s."
