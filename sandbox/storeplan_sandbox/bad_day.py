"""A store on an ordinary bad day: uneven answer times, an error now and then, and one outage. A seed picks the day."""

import random
import re
from collections import Counter

from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.faults import Fault
from storeplan_sandbox.wire import Call

# What `--realistic` sets, beside the seed.
REALISTIC = {"latency_ms": 200, "quotas": True, "list_lag": 10, "processing_seconds": 10, "play_bundle_seconds": 30}
ERROR_RATE = 0.01
_FIRST_OF_OUTAGE = (10, 300)  # The outage begins somewhere between the 10th and the 300th request.
# A 503 is a store that takes no work. A 500 may come before or after the work is done.
_ERRORS = (("status", 503), ("status", 503), ("status", 500), ("status_after", 500))
# A part of a path with a digit or a dash in it is an id or a locale, and ids differ from run to run.
_ID = re.compile(r"(?<=/)(?!v\d/)[^/:]*[\d-][^/:]*")


class BadDay:
    def __init__(self, seed: int, conditions: Conditions) -> None:
        self.settings = conditions.settings
        self._seed = seed
        self._conditions = conditions
        self._random = random.Random(seed)
        self._until_outage = self._random.randint(*_FIRST_OF_OUTAGE)
        self._outage_ends = 0.0
        self._seen: Counter[str] = Counter()

    def latency(self, usual: float) -> float:
        """From half to one and a half times the usual."""
        return usual * self._random.uniform(0.5, 1.5)

    def draw(self, call: Call) -> Fault | None:
        """The failure that this request meets, if any."""
        now = self._conditions.now()
        self._until_outage -= 1
        if self._until_outage == 0:
            self._outage_ends = now + self.settings.outage_seconds
        if now < self._outage_ends:
            return Fault("status", status=503)
        # A seed should always fail the same requests, such as the seventh image or the first commit. But requests
        # arrive in a different order on each run. So we count each sort of request apart, and draw by that count.
        sort = f"{call.method} {_ID.sub('', call.path)}"
        self._seen[sort] += 1
        dice = random.Random(f"{self._seed} {sort} {self._seen[sort]}")
        if dice.random() >= ERROR_RATE:
            return None
        effect, status = dice.choice(_ERRORS)
        return Fault(effect, status=status)
