"""When and where an offer on Play can be had."""

from collections.abc import Collection
from typing import NamedTuple

from storeplan.api import Json
from storeplan_providers.play.products.availability import is_on_sale
from storeplan_providers.play.products.offer_bodies import plain_values
from storeplan_providers.play.products.wire import Family


class OfferWindow(NamedTuple):
    """Days, or times where Play Console has set those. None leaves that side open."""

    start: str | None
    end: str | None

    def is_over(self, today: str) -> bool:
        return self.end is not None and self.end <= today

    def seen_from(self, today: str) -> "OfferWindow":
        """A start that has passed no longer matters."""
        return OfferWindow(self.start if self.start and self.start > today else None, self.end)

    def overlaps(self, other: "OfferWindow") -> bool:
        return _is_before(self.start, other.end) and _is_before(other.start, self.end)

    def __str__(self) -> str:
        return f"from {self.start or 'now'}, {f'until {self.end}' if self.end else 'with no end'}"


def _is_before(start: str | None, end: str | None) -> bool:
    return start is None or end is None or start < end


def window_of(family: Family, offer: Json) -> OfferWindow:
    values = plain_values(family, offer)
    return OfferWindow(values["start"], values["end"])


def is_open(family: Family, offer: Json, today: str) -> bool:
    """Whether it is running or coming."""
    return bool(is_on_sale(offer)) and not window_of(family, offer).is_over(today)


def open_regions(family: Family, offer: Json) -> set[str]:
    return {region for region, config in family.configs(offer).items() if family.is_open(config)}


def latest(ends: Collection[str | None]) -> str | None:
    return None if None in ends else max(filter(None, ends), default=None)
