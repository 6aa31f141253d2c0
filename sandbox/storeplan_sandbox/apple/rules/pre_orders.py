"""Pre-orders, which belong to a territory's availability. One is published once the app has a released version."""

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.rules import family
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Json

_PLACES = "territoryAvailabilities"
_TOGETHER = ("available", "preOrderEnabled", "releaseDate")


def is_open(place: Row) -> bool:
    return bool(place["preOrderEnabled"]) and not place.hidden.get("sold")


def check(store: AppleStore, app: Row, place: Row, sent: Json) -> None:
    """Checks the attributes that are `sent` for a territory's availability, which is still as it was before."""
    turns_off = sent.get("preOrderEnabled") is False
    if turns_off or sent.get("available") is False:
        clears_date = "releaseDate" in sent and sent["releaseDate"] is None
        if is_open(place) and not (turns_off and clears_date):
            raise errors.invalid("releaseDate", "To cancel a pre-order, turn it off and clear its release date.")
        if not sent.get("preOrderEnabled"):
            return
    moves_date = is_open(place) and "releaseDate" in sent
    if not sent.get("preOrderEnabled") and not moves_date:
        return
    errors.refuse_any([errors.required(name) for name in _TOGETHER if not sent.get(name)])
    if on_sale(store, app, place) or place.hidden.get("sold"):
        raise errors.state("The app has already been released in this territory.")
    longest = 365 if family.is_live(store, app) else 180
    unchanged = is_open(place) and sent["releaseDate"] == place["releaseDate"]
    if not unchanged and not store.days_ahead(2) <= sent["releaseDate"] <= store.days_ahead(longest):
        raise errors.invalid("releaseDate", f"The release date must be from 2 to {longest} days ahead.")


def on_sale(store: AppleStore, app: Row, place: Row) -> bool:
    return bool(place["available"]) and not is_open(place) and family.is_live(store, app)


def _release(store: AppleStore, place: Row, day: str) -> None:
    place.hidden["sold"] = True
    place.attrs |= {"releaseDate": day, "preOrderEnabled": store.settings.released_pre_order_stays_enabled}


def tick(store: AppleStore) -> None:
    for owner in store.rows["appAvailabilities"].values():
        # The mark spares every request a walk through all territories of all apps.
        if owner.hidden.get("pre_orders") and family.is_live(store, store.one(owner, "app")):
            today = store.today()
            for place in filter(is_open, store.related(owner, _PLACES)):
                place.attrs["preOrderPublishDate"] = place["preOrderPublishDate"] or today
                if place["releaseDate"] <= today:
                    _release(store, place, place["releaseDate"])


class Endings(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        places = members[_PLACES]
        if not places or not all(is_open(place) and place["preOrderPublishDate"] for place in places):
            raise errors.invalid_link(_PLACES, "Every territory must have a published pre-order.")
        for place in places:
            _release(store, place, store.today())
