"""The time for tests. Date everything from `now()` or `today()`, never from the machine's clock.

In a test that has a `world`, it is that sandbox's clock, which `world.store.advance` moves.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

VARIABLE = "STOREPLAN_CLOCK"
START_VARIABLE = "STOREPLAN_SANDBOX_START"
CALIFORNIA = ZoneInfo("America/Los_Angeles")  # The App Store's days are those of this zone.
_MARGIN = timedelta(hours=1)
_started = []


def now():
    """In UTC."""
    return datetime.now(UTC) + timedelta(seconds=float(Path(os.environ[VARIABLE]).read_text()))


def today(ahead=0, zone=UTC):
    """A date, that many days from now."""
    return now().astimezone(zone).date() + timedelta(ahead)


def started():
    """When this test run began, for a date that must be the same in each call."""
    return _started[0]


def clear_of_midnight(moment):
    """The moment itself, or one just after midnight if a store's day is about to end."""
    for zone in (UTC, CALIFORNIA):
        if moment.astimezone(zone).date() != (moment + _MARGIN).astimezone(zone).date():
            return moment + _MARGIN
    return moment


def begin(file, start=None):
    """Sets the clock of this test run, and of every sandbox that it starts."""
    real = datetime.now(UTC)
    moment = clear_of_midnight(start or real)
    _started[:] = [moment]
    file.write_text(str((moment - real).total_seconds()))
    os.environ[VARIABLE] = str(file)
    os.environ.pop(START_VARIABLE, None)
    if moment != real:
        os.environ[START_VARIABLE] = moment.isoformat()
