"""Volume tiers, which make further seats of a subscription cheaper, and the preview of a price change."""

from itertools import pairwise

from storeplan_sandbox.apple import errors, points
from storeplan_sandbox.apple.rules import price_points
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Json

TIERS = "additionalPriceTiers"
_MOST_TIERS = 4

# What a seat costs, as a rung of the price ladder. {1: 40, 10: 35} means rung 40, and rung 35 from the tenth seat on.
Seats = dict[int, int]


def _rung(row: Row) -> int:
    point = price_points.point_of(row)
    assert point
    return point.rung


def _refusal(code: str, detail: str) -> Exception:
    return errors.error(409, f"ENTITY_ERROR.{code}", detail, pointer=f"/data/relationships/{TIERS}")


def check(subscription: Row, price: Row, tiers: list[Row]) -> None:
    if not tiers:
        return
    for tier in tiers:
        in_territory = Row(tier.type, {}, tier.links | {"territory": price.links["territory"]})
        price_points.place(in_territory, subscription)
    quantities = [tier["minQuantity"] for tier in tiers]
    if price["planType"] != "UPFRONT":
        raise _refusal("MULTIPLE_PRICE_TIERS_NOT_SUPPORTED", "Only a price that is paid up front can have tiers.")
    if len(tiers) > _MOST_TIERS:
        raise _refusal("TOO_MANY_PRICE_TIERS", f"A price has at most {_MOST_TIERS} additional tiers.")
    if min(quantities) < 2:
        raise _refusal("INVALID_PRICE_TIER_QUANTITY", "A tier starts at two seats or more.")
    if any(fewer >= more for fewer, more in pairwise(quantities)):
        raise _refusal("PRICE_TIERS_NOT_ASCENDING", "Each tier must start at more seats than the one before.")
    if any(_rung(first) <= _rung(second) for first, second in pairwise([price, *tiers])):
        raise _refusal("PRICE_TIERS_NOT_DECREASING", "Each tier must cost less than the one before.")


def seats_of(store: AppleStore, price: Row) -> Seats:
    return {1: _rung(price)} | {tier["minQuantity"]: _rung(tier) for tier in store.related(price, TIERS)}


def change_type(old: Seats, new: Seats) -> str:
    def at(seats: Seats, count: int) -> int:
        return seats[max(start for start in seats if start <= count)]

    steps = [at(new, count) - at(old, count) for count in {*old, *new}]
    if max(steps) > 0:
        return "MIXED_NOT_PRESERVABLE" if min(steps) < 0 else "INCREASE_PRESERVABLE"
    return "DECREASE_NOT_PRESERVABLE" if min(steps) < 0 else "NO_CHANGE"


class PriceChangePreviews(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        """It stores nothing."""
        if not store.settings.price_previews:
            raise errors.usual(403)
        subscription, today = store.one(row, "subscription"), store.today()
        prices = sorted(store.related(subscription, "prices"), key=lambda price: price["startDate"] or "")
        current = {
            price.links["territory"]: price
            for price in prices
            if price["planType"] == "UPFRONT" and (price["startDate"] or "") <= today
        }
        results = []
        for change in row["proposedChanges"] or ():
            proposed = _proposed(subscription, change)
            old = current.get(change["territoryId"])
            kind = change_type(seats_of(store, old), proposed) if old else "NO_CHANGE"
            results.append({"territoryId": change["territoryId"], "changeType": kind})
        row.attrs = {"changeResults": results}


def _proposed(subscription: Row, change: Json) -> Seats:
    def rung(point_id: object) -> int:
        point = points.parse("subscriptionPricePoints", str(point_id))
        if point is None or (point.owner, point.territory) != (subscription.id, change.get("territoryId")):
            raise errors.invalid("proposedChanges", f"The price point '{point_id}' is not one of that territory.")
        return point.rung

    if not isinstance(change, dict):
        raise errors.invalid("proposedChanges", "Each change must be an object.")
    tiers = {tier["minQuantity"]: rung(tier["subscriptionPricePointId"]) for tier in change.get(TIERS) or ()}
    return {1: rung(change.get("basePricePointId")), **tiers}
