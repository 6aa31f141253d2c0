"""Lists of price points and their equalizations, and the check on a row that names one."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import overload

from storeplan_sandbox.apple import errors, points
from storeplan_sandbox.apple.rules.base import Rules, Wanted
from storeplan_sandbox.apple.store import AppleStore, Row, point_row
from storeplan_sandbox.apple.table import TYPES

NO_MONTHLY_PLANS = "USA"
# For each type that can name a price point, the relationship that does.
_LINKS = {
    name: (link, rel.target)
    for name, kind in TYPES.items()
    for link, rel in kind.rels.items()
    if rel.target in points.OWNERS and not rel.many
}


def point_of(row: Row) -> points.Point | None:
    link, target = _LINKS[row.type]
    return points.parse(target, row.links[link]) if link in row.links else None


def names_points(type_name: str) -> bool:
    return type_name in _LINKS


def link_name(type_name: str) -> str:
    return _LINKS[type_name][0]


def place(row: Row, owner: Row) -> str:
    """Checks that the row's price point is the owner's and is for the row's territory, and returns that territory.

    A row that names no territory is given that of its price point.
    """
    point = point_of(row)
    if point is None:
        if "territory" not in row.links:
            raise errors.refusal(errors.required_link("territory"))
    elif point.owner != owner.id:
        detail = f"The price point '{point.id}' was not found for '{owner.id}'."
        raise errors.error(409, "ENTITY_ERROR.NOT_FOUND", detail, pointer=f"/data/relationships/{link_name(row.type)}")
    elif row.links.setdefault("territory", point.territory) != point.territory:
        raise errors.invalid_link("territory", f"The price point is not one of {row.links['territory']}.")
    return row.links["territory"]


class _Ladders(Sequence[Row]):
    """An owner has about 140,000 points, so only those of the page that is asked for are made."""

    def __init__(self, type_name: str, owner: str, currencies: dict[str, str]) -> None:
        self._type = type_name
        self._owner = owner
        self._ladders = [(territory, points.rungs(type_name, currency)) for territory, currency in currencies.items()]
        self._currencies = currencies
        self._starts = [0, *accumulate(len(rungs) for _, rungs in self._ladders)]

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        which = bisect_right(self._starts, index) - 1
        territory, rungs = self._ladders[which]
        rung = rungs[index - self._starts[which]]
        return point_row(self._type, points.Point(self._owner, territory, self._currencies[territory], rung))


def _monthly(filters: Wanted) -> bool:
    return filters.get("planType") == ["MONTHLY"]


def _territories(store: AppleStore, filters: Wanted) -> dict[str, str]:
    """Those that the filters ask for, each with its currency."""
    wanted = set(filters.get("territory", store.currencies)) - ({NO_MONTHLY_PLANS} if _monthly(filters) else set())
    return {territory: currency for territory, currency in store.currencies.items() if territory in wanted}


class Priced(Rules):
    """An app or a product."""

    def generate(self, store: AppleStore, row: Row, name: str, filters: Wanted) -> Sequence[Row]:
        return _Ladders(TYPES[row.type].rels[name].target, row.id, _territories(store, filters))


class Points(Rules):
    def generate(self, store: AppleStore, row: Row, name: str, filters: Wanted) -> Sequence[Row]:
        if name == "adjustedEqualizations" and not _monthly(filters):
            detail = "Adjusted equalizations exist only for the plan type 'MONTHLY'."
            raise errors.error(400, "PARAMETER_ERROR.INVALID", detail, parameter="filter[planType]")
        point = points.parse(row.type, row.id)
        owners = filters.get("subscription") or filters.get("inAppPurchaseV2")
        if point is None or (owners and point.owner not in owners):
            return []
        others = (territory for territory in _territories(store, filters) if territory != point.territory)
        return [point_row(row.type, store.equalized(point, territory)) for territory in others]
