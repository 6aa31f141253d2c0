"""Introductory, promotional and win-back offers."""

from collections import defaultdict

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import catalog, price_points
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

_MOST_PERIODS = 12
_LAPSE = "customerEligibilityTimeSinceLastSubscribedInMonths"


def check_prices(product: Row, offer: Row, prices: list[Row]) -> None:
    """Checks an offer's prices and its length. An introductory offer has no price rows, so pass it as its own."""
    for name in ("numberOfPeriods", "periodCount"):
        if not 1 <= offer.attrs.get(name, 1) <= _MOST_PERIODS:
            raise errors.invalid(name, f"The number of periods must be from 1 to {_MOST_PERIODS}.")
    territories = {price_points.place(price, product) for price in prices}
    if not prices or len(territories) < len(prices):
        raise errors.invalid_link("prices", "An offer needs one price for each of its territories, and at least one.")
    if offer["offerMode"] not in (None, "FREE_TRIAL") and not all(map(price_points.point_of, prices)):
        raise errors.refusal(errors.required_link("subscriptionPricePoint"))
    if product.type == "subscriptions":
        catalog.fill(offer, targetSubscriptionPlanType="UPFRONT")


def _span(offer: Row) -> tuple[str, str]:
    """An open end sorts after every date."""
    return offer["startDate"] or offer.hidden["created"], offer["endDate"] or "never"


def _check_dates(offer: Row) -> None:
    start, end = _span(offer)
    if end <= start:
        raise errors.invalid("endDate", "The end date must be after the start date.")


def _check_one_at_a_time(store: AppleStore, offers: list[Row]) -> None:
    ends: defaultdict[tuple[str, str], str] = defaultdict(str)
    for offer in sorted(offers, key=_span):
        _check_dates(offer)
        for territory in [offer.links["territory"]] if "territory" in offer.links else store.currencies:
            key = territory, offer["targetSubscriptionPlanType"]
            if _span(offer)[0] < ends[key]:
                raise errors.state(f"The dates overlap with those of an existing introductory offer in {territory}.")
            ends[key] = _span(offer)[1]


def check_introductory(store: AppleStore, subscription: Row, new: list[Row], kept: list[Row]) -> None:
    if new and not store.related(subscription, "planAvailabilities"):
        raise errors.state("You need to set up availabilities first.")
    for offer in new:
        everywhere = "territory" not in offer.links and store.settings.intro_offer_without_territory == "everywhere"
        if everywhere and not price_points.point_of(offer):
            offer.links["territory"] = "USA"  # `check_prices` needs a territory. It is taken out again below.
        check_prices(subscription, offer, [offer])
        if everywhere:
            del offer.links["territory"]
        offer.hidden["created"] = store.today()
    _check_one_at_a_time(store, [*kept, *new])
    today = store.today()
    coming = [offer.links.get("territory") for offer in (*kept, *new) if _span(offer)[0] > today]
    if store.settings.future_intro_offers == "one" and len(set(coming)) < len(coming):
        raise errors.state("A territory can have only one current and one future introductory offer.")


def _changed(row: Row, change: Change) -> Row:
    return Row(row.type, row.attrs | change.attrs, row.links, row.id, hidden=row.hidden)


class IntroductoryOffers(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        subscription = store.one(row, "subscription")
        check_introductory(store, subscription, [row], store.related(subscription, "introductoryOffers"))
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        offers = store.related(store.one(row, "subscription"), "introductoryOffers")
        _check_one_at_a_time(store, [_changed(row, change) if offer is row else offer for offer in offers])
        super().update(store, row, change)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        return row.attrs | {"startDate": _span(row)[0]}


def _check_unused(store: AppleStore, offer: Row, id_field: str, name_field: str, rivals: tuple[str, ...]) -> None:
    subscription = store.one(offer, "subscription")
    others = [other for name in rivals for other in store.related(subscription, name)]
    taken = {
        id_field: [*subscription.hidden.get("win_back_ids", ()), *(other["offerCode"] for other in others)],
        name_field: [other["name"] or other["referenceName"] for other in others],
    }
    for field, used in taken.items():
        if offer[field] in used:
            raise errors.invalid(field, f"'{offer[field]}' has already been used for an offer.", "INVALID.DUPLICATE")


class PromotionalOffers(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        _check_unused(store, row, "offerCode", "name", ("promotionalOffers", "winBackOffers"))
        check_prices(store.one(row, "subscription"), row, members["prices"])
        store.attach(store.add(row), "prices", members["prices"])

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if "prices" in change.members:
            check_prices(store.one(row, "subscription"), row, change.members["prices"])
            store.attach(row, "prices", change.members["prices"], replace=True)


def _check_win_back(offer: Row) -> None:
    _check_dates(offer)
    lapse = offer[_LAPSE]
    shaped = lapse.keys() <= {"minimum", "maximum"} and all(type(bound) is int for bound in lapse.values())
    if not shaped or not 0 <= lapse.get("minimum", 0) <= lapse.get("maximum", lapse.get("minimum", 0)):
        raise errors.invalid(_LAPSE, "The range needs a minimum that is not above its maximum.")


class WinBackOffers(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        subscription = store.one(row, "subscription")
        if not catalog.approved(subscription):
            raise errors.state("A win-back offer needs an approved subscription.")
        _check_unused(store, row, "offerId", "referenceName", ("promotionalOffers", "winBackOffers", "offerCodes"))
        _check_win_back(row)
        check_prices(subscription, row, members["prices"])
        # Kept on the subscription, since the id stays used when the offer is deleted.
        subscription.hidden.setdefault("win_back_ids", []).append(row["offerId"])
        store.attach(store.add(row), "prices", members["prices"])

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        _check_win_back(_changed(row, change))
        super().update(store, row, change)
