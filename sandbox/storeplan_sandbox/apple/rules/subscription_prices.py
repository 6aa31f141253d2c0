"""A subscription's prices: a table that is written whole until approval, and dated changes after it."""

from collections import defaultdict

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import INLINE
from storeplan_sandbox.apple.rules import catalog, price_points, price_tiers
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row

# Rows by territory and plan, oldest first.
Timelines = defaultdict[tuple[str, str], list[Row]]


def _key(row: Row) -> tuple[str, str]:
    return row.links["territory"], row["planType"]


def _start(row: Row) -> str:
    return str(row["startDate"] or "")


def _timelines(store: AppleStore, subscription: Row) -> Timelines:
    found: Timelines = defaultdict(list)
    for row in sorted(store.related(subscription, "prices"), key=_start):
        found[_key(row)].append(row)
    return found


def _new_tiers(row: Row) -> list[Row]:
    """Those that came with a price which is not stored yet."""
    return list(row.hidden.get(INLINE, {}).get(price_tiers.TIERS, ()))


def _check_on_sale(store: AppleStore, subscription: Row, row: Row) -> None:
    plan, territory = catalog.plan(store, subscription, row["planType"]), row.links["territory"]
    if plan and territory not in plan.hidden["availableTerritories"]:
        detail = f"The subscription is not available in {territory}."
        raise errors.error(409, "ENTITY_ERROR.UNSUPPORTED_TERRITORY", detail, pointer="/data/relationships/territory")


def _check(store: AppleStore, subscription: Row, row: Row) -> None:
    """What holds for a price however it is sent."""
    catalog.check_not_in_review(subscription, "Prices cannot be changed")
    catalog.fill(row, planType="UPFRONT", preserved=False)
    territory = price_points.place(row, subscription)
    if catalog.plan(store, subscription, row["planType"]) is None and store.settings.prices_need_availability:
        raise errors.unreadable_price()
    if _key(row) == (price_points.NO_MONTHLY_PLANS, "MONTHLY"):
        raise errors.invalid_link("territory", f"Monthly plans are not offered in {territory}.")
    price_tiers.check(subscription, row, _new_tiers(row))
    if not catalog.approved(subscription) and row["startDate"] == store.today():
        row.attrs["startDate"] = None
    if row["startDate"] is None:
        if catalog.approved(subscription):
            raise _already_priced()
    elif row["startDate"] < (earliest := store.days_ahead(store.settings.earliest_price_days)):
        detail = f"Invalid startDate={row['startDate']}, a future date is expected, and must be on or after {earliest}."
        raise errors.invalid("startDate", detail)


def _already_priced() -> Exception:
    return errors.state("Initial price cannot be created again after subscription is approved.")


def _one_future_price() -> Exception:
    return errors.state("You cannot create more than one future prices.")


def _check_room(store: AppleStore, timeline: list[Row], row: Row) -> None:
    scheduled = timeline and _start(timeline[-1]) > store.today()
    if row["startDate"] and scheduled and store.settings.second_future_price == "refuse":
        raise _one_future_price()


def _write(store: AppleStore, subscription: Row, timeline: list[Row], row: Row) -> None:
    """A price with no start date replaces those that have begun. One with a date replaces the scheduled one."""
    today = store.today()
    for old in [old for old in timeline if (_start(old) > today) == bool(row["startDate"])]:
        timeline.remove(old)
        store.remove(old)
    store.attach(subscription, "prices", [row])
    store.attach(row, price_tiers.TIERS, _new_tiers(row))
    row.hidden.pop(INLINE, None)
    timeline.append(row)
    timeline.sort(key=_start)
    _mark_preserved(store, timeline)


def _mark_preserved(store: AppleStore, timeline: list[Row]) -> None:
    """Only a rise can be preserved. A decrease for any number of seats reaches every subscriber."""
    for row, later in zip(timeline, [*timeline[1:], None], strict=False):
        row.attrs["preserved"] = False
        if later and later["preserveCurrentPrice"]:
            change = price_tiers.change_type(price_tiers.seats_of(store, row), price_tiers.seats_of(store, later))
            row.attrs["preserved"] = change == "INCREASE_PRESERVABLE"


def check_inline(store: AppleStore, subscription: Row, rows: list[Row]) -> None:
    catalog.check_not_in_review(subscription, "Prices cannot be changed")
    approved = catalog.approved(subscription)
    if approved and store.settings.dated_inline_prices == "refuse":
        raise _already_priced()
    timelines, seen = _timelines(store, subscription), set()
    for row in rows:
        errors.refuse_any(
            [errors.required_link(name) for name in ("subscription", "territory") if name not in row.links]
        )
        _check(store, subscription, row)
        dated = bool(row["startDate"])
        if (_key(row), dated) in seen:
            if dated:
                raise _one_future_price()
            raise errors.invalid_link("prices", f"{row.links['territory']} has two prices.")
        seen.add((_key(row), dated))
        if approved:
            _check_on_sale(store, subscription, row)
            _check_room(store, timelines[_key(row)], row)


def write_inline(store: AppleStore, subscription: Row, rows: list[Row]) -> None:
    if not catalog.approved(subscription):  # Until then, the request replaces every price.
        store.attach(subscription, "prices", [], replace=True)
    timelines = _timelines(store, subscription)
    for row in rows:
        _write(store, subscription, timelines[_key(row)], row)


def withdraw(store: AppleStore, subscription: Row, rows: list[Row]) -> None:
    catalog.check_not_in_review(subscription, "Prices cannot be changed")
    if any(_start(row) <= store.today() for row in rows):
        raise errors.state("Only future price changes can be deleted.")
    for row in rows:
        store.remove(row)
    timelines = _timelines(store, subscription)
    for row in rows:
        _mark_preserved(store, timelines[_key(row)])


class Prices(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        subscription = store.one(row, "subscription")
        row.hidden[INLINE] = members
        _check(store, subscription, row)
        timeline = _timelines(store, subscription)[_key(row)]
        unpriced = not store.related(subscription, "prices") and not catalog.approved(subscription)
        if unpriced and store.settings.first_price_by_post == "fail":
            raise errors.usual(500)
        _check_on_sale(store, subscription, row)
        _check_room(store, timeline, row)
        _write(store, subscription, timeline, row)

    def delete(self, store: AppleStore, row: Row) -> None:
        withdraw(store, store.one(row, "subscription"), [row])
