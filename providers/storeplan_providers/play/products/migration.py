"""Moving existing subscribers to a plan's new prices.

Play takes the price and the migration in two requests, and never shows what existing subscribers pay. So the write that
raises the price also tags the base plan with the regions that are due, and the tags come off after the migration. A
run that is cut off in between leaves them for the next one to find, on any machine.
"""

from collections.abc import Collection

from storeplan.api import ONCE, Json, Later, Request, Step, Steps, Unclear, now
from storeplan_providers.model.moments import in_utc
from storeplan_providers.model.territories import ALPHA_3
from storeplan_providers.play.products.markers import MIGRATION, MOST_TAGS
from storeplan_providers.play.products.plans import ProductPlan
from storeplan_providers.play.products.wire import SUBSCRIPTION, tags_of, with_tags
from storeplan_providers.play.view import PlayView

# A tag has only 20 characters, so the regions are written as one large number with a bit for each. The number is cut
# into five pieces of 52 bits, and each piece that is not zero becomes a tag such as `spmig0-0000000000002`.
_TAGS, _BITS = 5, 52
_REGIONS = sorted(ALPHA_3)  # A region's bit is its place here. Tags that are on Play depend on this order.
_UNLISTED = 1 << (_TAGS * _BITS - 1)  # The last bit stands for all regions that have no ISO code.


def pending(live: Json) -> set[str]:
    """The regions whose subscribers are still to be moved, by the plan's tags."""
    found = filter(None, map(MIGRATION.fullmatch, tags_of(live)))
    bits = sum(int(match[2], 16) << (int(match[1]) * _BITS) for match in found)
    if not bits:
        return set()
    unlisted = SUBSCRIPTION.configs(live).keys() - ALPHA_3.keys() if bits & _UNLISTED else set()
    return unlisted | {region for index, region in enumerate(_REGIONS) if bits >> index & 1}


def marked(live: Json, regions: Collection[str]) -> Json:
    """The plan with tags for these regions, in place of any that it had."""
    bits = sum(1 << index for index, region in enumerate(_REGIONS) if region in regions)
    if any(region not in ALPHA_3 for region in regions):
        bits |= _UNLISTED
    parts = ((index, (bits >> (index * _BITS)) % 2**_BITS) for index in range(_TAGS))
    own = [tag for tag in tags_of(live) if not MIGRATION.fullmatch(tag)]
    return with_tags(live, [*own, *(f"spmig{index}-{part:013x}" for index, part in parts if part)])


def has_room(live: Json, regions: Collection[str]) -> bool:
    return len(tags_of(marked(live, regions))) <= MOST_TAGS


async def migrate(view: PlayView, steps: Steps, plan: ProductPlan, regions: Collection[str]) -> None:
    """Sent alone and once, because it notifies people and a batch that fails does not say how far it came."""
    terms = {"oldestAllowedPriceVersionTime": in_utc(now()), "priceIncreaseType": "PRICE_INCREASE_TYPE_OPT_IN"}
    body = {
        "packageName": view.target.identifier,
        **plan.ids,
        "regionsVersion": {"version": (await view.shop.converter.regions()).version},
        "regionalPriceMigrations": [{"regionCode": region, **terms} for region in regions],
    }
    path = f"{view.path}/subscriptions/{plan.product_id}/basePlans/{plan.id}:migratePrices"
    try:
        await steps.send(Step(Request("POST", path, json=body), ONCE))
    except Unclear as unclear:
        raise Later(
            f"{unclear} The price is set, but whether subscribers were moved is not known. Plan again."
        ) from None
