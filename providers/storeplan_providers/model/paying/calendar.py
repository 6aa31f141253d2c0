"""What a store charges in one territory over time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# What a new price means for those who subscribe already: they keep their price, or are moved to the new one.
Existing = Literal["keep", "migrate"]


@dataclass(frozen=True, slots=True)
class Stretch:
    """One price for new customers, from `start` up to the day before `end`. None leaves that side open."""

    amount: str
    start: str | None = None
    end: str | None = None
    existing: Existing | None = None  # None where there are no subscribers, or the store does not tell.
    proceeds: str | None = None  # What the developer gets, where the store tells.

    def covers(self, day: str) -> bool:
        return (self.start is None or self.start <= day) and (self.end is None or day < self.end)


@dataclass(frozen=True, slots=True)
class Calendar:
    """One product in one territory of one store."""

    regular: tuple[Stretch, ...]  # Today's price and those that are scheduled, earliest first.
    sales: tuple[Stretch, ...] = ()  # Lower prices that are running or coming. Each has an end.
    older: tuple[str, ...] = ()  # Earlier prices that some subscribers still pay.
    older_known: bool = True  # False where the store does not tell, so that `older` may lack some.

    def on(self, day: str) -> Stretch | None:
        """The regular price of that day. A later stretch takes over from an earlier one that has no end."""
        return next((each for each in reversed(self.regular) if each.covers(day)), None)

    def scheduled(self, today: str) -> tuple[Stretch, ...]:
        return tuple(each for each in self.regular if each.start and each.start > today)


Calendars = Mapping[str, Calendar]  # By territory.


def prices_on(calendars: Calendars, day: str) -> dict[str, str]:
    """The regular price of that day in each territory that has one."""
    return {territory: found.amount for territory, calendar in calendars.items() if (found := calendar.on(day))}


def final_prices(calendars: Calendars) -> dict[str, str]:
    """Where each territory ends up once all that is scheduled has started."""
    return {territory: calendar.regular[-1].amount for territory, calendar in calendars.items() if calendar.regular}
