"""Apple's own verdict on a subscription's price change. Asking for it stores nothing, and a plan can do without it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from storeplan.api import Contract, Effect, Idempotency, Json, Once, Refused, Retry, Unclear
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products.subscription_writes import PriceWrite
from storeplan_providers.apple.products.timelines import TIERS
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.repricing import territories
from storeplan_providers.model.territories import from_apple_code, to_apple_code

# Subscribers cannot be kept on their price through these, whatever is asked for.
NOT_PRESERVABLE = ("DECREASE_NOT_PRESERVABLE", "MIXED_NOT_PRESERVABLE")

_ASKED_ONCE = Contract(Effect.NONE, Idempotency.IDEMPOTENT, Retry.NEVER)
_WORDS = {
    "INCREASE_PRESERVABLE": "a rise",
    "DECREASE_NOT_PRESERVABLE": "a cut",
    "MIXED_NOT_PRESERVABLE": "a rise for some seats and a cut for others",
}


async def preview(view: AppleView, product: Row, writes: Sequence[PriceWrite]) -> dict[str, str]:
    """Apple's type of change by territory, or nothing if it does not answer."""
    proposed = [_proposal(each) for each in writes if each.move.old not in (None, each.move.new)]

    async def ask() -> dict[str, str]:
        links = {"subscription": product.link}
        request = jsonapi.post("subscriptionPriceChangePreviews", {"proposedChanges": proposed}, links)
        try:
            results = jsonapi.row_of(await view.reader.read(request, _ASKED_ONCE))["changeResults"]
        except (Refused, Unclear):
            return {}
        return {from_apple_code(each["territoryId"]): each["changeType"] for each in results or ()}

    return await view.kept(("preview", product.id, repr(proposed)), lambda: Once(ask)).get() if proposed else {}


def _proposal(write: PriceWrite) -> Json:
    tiers = [{"minQuantity": seats, "subscriptionPricePointId": point.id} for seats, point in write.tiers or ()]
    proposal = {"territoryId": to_apple_code(write.move.territory), "startDate": write.move.start}
    return proposal | {"basePricePointId": write.point.id} | ({TIERS: tiers} if tiers else {})


def summary(verdicts: Mapping[str, str]) -> str | None:
    places = defaultdict(list)
    for territory, verdict in sorted(verdicts.items()):
        if verdict in _WORDS:
            places[verdict].append(territory)
    found = [f"{words} in {territories(places[verdict])}" for verdict, words in _WORDS.items() if verdict in places]
    return f"The App Store's preview shows {', and '.join(found)}." if found else None
