"""Volume tiers: lower prices for further seats. They are not managed, and a new price without them would drop them."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from storeplan.api import Json, Later, Request
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import PAGE, Row
from storeplan_providers.apple.products.points import Point, nearest_point, point_link, points_for
from storeplan_providers.apple.products.shop import Owner
from storeplan_providers.apple.products.timelines import TIERS, PriceRow, amount_of
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.money import Money
from storeplan_providers.model.paying.moves import is_cut
from storeplan_providers.model.paying.offers import scaled

_TYPE = "subscriptionPriceTiers"


class Tier(NamedTuple):
    seats: int  # It holds from this seat on.
    point: Point


async def tiers_of(view: AppleView, product: Row, price: PriceRow) -> tuple[Tier, ...]:
    """The list of prices names a price's tiers, but not what they cost. One more list has that for all of them."""

    async def load() -> dict[str, Row]:
        params = {"filter[subscription]": product.id, "include": "subscriptionPricePoint", "limit": str(PAGE)}
        pages = view.reader.pages(Request("GET", jsonapi.collection(_TYPE), params))
        rows = [row async for page in pages for row in jsonapi.rows_of(page)]
        return {row.id: point for row in rows for point in row.included("subscriptionPricePoint") or ()}

    if not price.tiers:
        return ()
    read = view.once((_TYPE, product.id), load)
    points = await read.get()
    if any(id not in points for id, _ in price.tiers):
        points = await read.fresh()
    if any(id not in points for id, _ in price.tiers):
        raise Later(f"The store does not list the volume tiers in {price.territory} yet. Run this again.")
    currency = Money.of(amount_of(price)).currency
    tiers = (
        Tier(seats, Point(points[id].id, Money(Decimal(points[id]["customerPrice"]), currency).text))
        for id, seats in price.tiers
    )
    return tuple(sorted(tiers))


async def carried(view: AppleView, owner: Owner, old: PriceRow, amount: str) -> tuple[Tier, ...] | None:
    """The tiers for a new price in place of `old`, or None if there is no room for them below it.

    They keep their prices. Each must cost less than a single seat, so after a cut to the first tier's price or below,
    each keeps its share of the single seat's price instead.
    """
    tiers = await tiers_of(view, owner.made, old)
    if not tiers or is_cut(amount, tiers[0].point.amount):
        return tiers
    factor = Money.of(amount).amount / Money.of(amount_of(old)).amount
    prices = [amount]
    for tier in tiers:
        choice = await nearest_point(view, owner, old.territory, scaled(tier.point.amount, factor), below=prices[-1])
        prices.append(choice.point.amount)
    if not all(is_cut(dearer, cheaper) for dearer, cheaper in pairwise(prices)):
        return None
    lowered = []
    for tier, price in zip(tiers, prices[1:], strict=True):
        points = await points_for(view, owner.made, {old.territory: price})
        lowered.append(Tier(tier.seats, points[old.territory]))
    return tuple(lowered)


def tier_links(product: Row, territory: str, label: str, tiers: Sequence[Tier]) -> Json:
    """`label` tells this price's tiers from those of the others in one request."""
    if not tiers:
        return {}
    parts = (({"minQuantity": seats}, {"subscriptionPricePoint": point_link(product, point)}) for seats, point in tiers)
    return {TIERS: jsonapi.inline(_TYPE, parts, f"{territory}-{label}")}
