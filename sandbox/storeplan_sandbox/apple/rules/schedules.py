"""Price schedules of apps and in-app purchases.

A schedule is always written whole. A territory with no manual price gets the base territory's, converted.
"""

import base64
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from storeplan_sandbox.apple import errors, points
from storeplan_sandbox.apple.rules import placeholders, price_points
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row

# What stands for an open start and an open end. As text they sort before and after every date.
_ALWAYS, _NEVER = "", "never"


def _span(row: Row) -> tuple[str, str]:
    return row["startDate"] or _ALWAYS, row["endDate"] or _NEVER


def _spell_id(price: Row) -> Row:
    """A price's id is its owner, territory, price point, start and end as base64. An open start or end is 0."""

    def seconds(day: str | None) -> float:
        if not day:
            return 0.0
        return datetime.fromisoformat(day).replace(tzinfo=ZoneInfo("America/Los_Angeles")).timestamp()

    point = price_points.point_of(price)
    assert point
    parts = {"s": point.owner, "t": point.territory, "p": str(point.rung)}
    spelled = json.dumps(
        parts | {"sd": seconds(price["startDate"]), "ed": seconds(price["endDate"])}, separators=(",", ":")
    )
    price.id = base64.urlsafe_b64encode(spelled.encode()).decode().rstrip("=")
    return price


def _by_territory(rows: list[Row]) -> defaultdict[str, list[Row]]:
    found = defaultdict(list)
    for row in sorted(rows, key=_span):
        found[row.links["territory"]].append(row)
    return found


def _bad_dates(detail: str) -> Exception:
    return errors.error(409, "ENTITY_ERROR.INVALID_START_DATE", detail, pointer="/data/relationships/manualPrices")


def _check_timeline(timeline: list[Row], today: str, base: bool) -> None:
    territory = timeline[0].links["territory"]
    for row, later in pairwise(timeline):
        row.attrs["endDate"] = row["endDate"] or later["startDate"] or today
        if row["endDate"] > _span(later)[0]:
            raise _bad_dates(f"The prices of {territory} overlap.")
    if any(end <= max(start, today) for start, end in map(_span, timeline)):
        raise _bad_dates(f"A price of {territory} ends before it starts.")
    # The base has no gaps: its first price has no start, each starts as the one before ends, and the last has no end.
    starts, ends = zip(*map(_span, timeline), strict=True)
    if base and (*starts, _NEVER) != (_ALWAYS, *ends):
        raise _bad_dates(f"The entire timeline must be covered for {territory}, from {today} on.")


def _gaps(start: str, end: str, manual: list[Row]) -> Iterator[tuple[str, str]]:
    """The parts of an interval that no manual price covers."""
    for taken_from, taken_until in (*map(_span, manual), (_NEVER, _NEVER)):
        if start < min(taken_from, end):
            yield start, min(taken_from, end)
        start = max(start, taken_until)


def automatic(store: AppleStore, schedule: Row) -> list[Row]:
    manual, today = _by_territory(store.related(schedule, "manualPrices")), store.today()
    bases = [(row, point) for row in manual[schedule.links["baseTerritory"]] if (point := price_points.point_of(row))]
    found = []
    for territory in store.currencies:
        for base, point in bases:
            for start, end in _gaps(*_span(base), manual[territory]):
                if end > today:
                    attrs = {"manual": False, "startDate": start or None, "endDate": None if end == _NEVER else end}
                    equal = store.equalized(point, territory).id
                    links = {"territory": territory, price_points.link_name(base.type): equal}
                    found.append(_spell_id(Row(base.type, attrs, links, listed_at=base.listed_at)))
    return found


def unexpired(store: AppleStore, schedule: Row) -> list[Row]:
    today = store.today()
    return [row for row in store.related(schedule, "manualPrices") if _span(row)[1] > today]


def make_free(store: AppleStore, app: Row) -> None:
    schedule = store.add(Row("appPriceSchedules", {}, {"app": app.id, "baseTerritory": "USA"}, app.id))
    links = {"territory": "USA", "appPricePoint": points.Point(app.id, "USA", "USD", 0).id}
    store.attach(schedule, "manualPrices", [_spell_id(Row("appPrices", {"manual": True}, links))])


class Schedules(Rules):
    def __init__(self, owner_link: str, from_owner: str) -> None:
        self._owner_link = owner_link
        self._from_owner = from_owner

    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        owner, prices, today = store.one(row, self._owner_link), members["manualPrices"], store.today()
        for price in prices:
            price_points.place(price, owner)
            if price.links.pop("inAppPurchaseV2", owner.id) != owner.id:
                raise errors.invalid_link("manualPrices", "A price belongs to another in-app purchase.")
            if (price["startDate"] or today) < today:
                raise _bad_dates(f"The start date {price['startDate']} is in the past. Today is {today}.")
            price.attrs |= {"manual": True, "startDate": None if price["startDate"] == today else price["startDate"]}
        timelines, base = _by_territory(prices), row.links["baseTerritory"]
        if base not in timelines:
            detail = f"There must be at least one manual price for the base territory {base}."
            raise errors.error(409, "ENTITY_ERROR.BASE_TERRITORY_INTERVAL_REQUIRED", detail)
        for territory, timeline in timelines.items():
            _check_timeline(timeline, today, base=territory == base)
        row.id = str(uuid.uuid4()) if store.settings.new_schedule_ids else owner.id
        store.attach(owner, self._from_owner, [row], replace=True)
        store.attach(row, "manualPrices", [_spell_id(price) for price in prices])

    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        return store.find(type_name, row_id) or placeholders.of_app(store, type_name, row_id)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name in ("manualPrices", "automaticPrices"):
            placeholders.check_real(row)
        if name == "automaticPrices":
            return automatic(store, row)
        return unexpired(store, row) if name == "manualPrices" else store.related(row, name)
