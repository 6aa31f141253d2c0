"""Sends a subscription's prices: one table until it is approved, and from then on a dated change for each territory."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from storeplan.api import CREATE_UNIQUE, SET, Create, Job, Json, Refused, Request, Step, together
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products.availability import territory_link
from storeplan_providers.apple.products.points import Point, point_link, points_for
from storeplan_providers.apple.products.shop import Owner, day, if_future
from storeplan_providers.apple.products.subscription_timeline import listed_prices
from storeplan_providers.apple.products.tiers import Tier, carried, tier_links, tiers_of
from storeplan_providers.apple.products.timelines import UPFRONT, PriceRow, Timelines, amount_of
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.moves import Move, is_rise

_TYPE = "subscriptionPrices"
_EARLIEST = re.compile(r"on or after (\d{4}-\d\d-\d\d)")


class PriceWrite(NamedTuple):
    """A move with all that the store needs for it."""

    move: Move
    point: Point
    tiers: tuple[Tier, ...] | None  # None if the volume tiers have no room below the new price.


async def writes_for(view: AppleView, owner: Owner, lines: Timelines, moves: Sequence[Move]) -> list[PriceWrite]:
    points = await points_for(view, owner.made, {move.territory: move.new for move in moves if move.new})

    async def write(move: Move) -> PriceWrite:
        point, line = points[move.territory], lines.get(move.territory)
        return PriceWrite(move, point, await carried(view, owner, line[-1], point.amount) if line else ())

    return await together(map(write, moves))


def _links(product: Row, territory: str, point: Point, tiers: Sequence[Tier], label: str = "") -> Json:
    return {
        "subscription": product.link,
        "territory": territory_link(territory),
        "subscriptionPricePoint": point_link(product, point),
        **tier_links(product, territory, label, tiers),
    }


async def send_whole_table(view: AppleView, job: Job, product: Row, writes: Sequence[PriceWrite]) -> None:
    """For a subscription that is not approved yet. One request replaces every row, so the others are sent again.

    The request for a single price change is not used, because Apple can refuse it for good on a first price.
    """
    replaced = {write.move.territory for write in writes}
    newest_last = sorted(await listed_prices(view, product).get(), key=lambda entry: entry.start or "")
    rows = {(each.territory, each.plan, bool(if_future(each.start))): each for each in newest_last}
    parts: list[tuple[Json, Json]] = []
    for each in rows.values():
        if each.point and (each.plan != UPFRONT or each.territory not in replaced):
            start = {"startDate": each.start} if if_future(each.start) else {}
            links = _links(product, each.territory, each.point, await tiers_of(view, product, each), str(len(parts)))
            parts.append(({"planType": each.plan, **start}, links))
    for move, point, tiers in writes:
        parts.append(({"planType": UPFRONT}, _links(product, move.territory, point, tiers or (), "new")))
    await job.steps.send(Step(jsonapi.patch(product, {}, {"prices": jsonapi.inline(_TYPE, parts)}), SET))


class DatedChanges:
    """Changes an approved subscription's prices, with one scheduled change for each territory."""

    def __init__(self, view: AppleView, job: Job, product: Row, lines: Timelines) -> None:
        self._listed = listed_prices(view, product)
        self._job = job
        self._product = product
        self._lines = lines
        self._earliest = ""  # The first day that the store takes, once it has refused an earlier one.

    async def send(self, writes: Sequence[PriceWrite], base: str | None) -> None:
        """One territory goes first, to learn whether the store takes the start day.

        The base goes last, because the next plan takes a right base price to mean that all territories are done.
        """
        others = [each for each in writes if each.move.territory != base]
        for turn in (others[:1], others[1:], [each for each in writes if each.move.territory == base]):
            await together(map(self._move, turn))

    async def _move(self, write: PriceWrite) -> None:
        move, paid = write.move, write.move.old
        # A territory has room for one scheduled change.
        for entry in self._lines.get(move.territory, ()):
            if if_future(entry.start) and not await self._take_back(entry):
                paid = amount_of(entry)
        if paid == write.point.amount:
            return
        approved_to_migrate = move.reaches_subscribers and is_rise(move.old, move.new)
        preserve = is_rise(paid, move.new) and not approved_to_migrate
        try:
            await self._schedule(write, preserve)
        except Refused as refusal:
            if not (named := _EARLIEST.search(str(refusal))):
                raise
            self._earliest = named[1]
            self._job.steps.report(self._job.want.address, self._postponed)
            await self._schedule(write, preserve)

    async def _postponed(self) -> str:
        return f"The new prices start on {self._earliest}, which is the earliest day that the App Store took."

    async def _take_back(self, entry: PriceRow) -> bool:
        """Deletes a scheduled price. False if it has come into effect meanwhile, and so cannot be deleted."""
        request = Request("DELETE", f"{jsonapi.collection(_TYPE)}/{entry.id}")
        try:
            await self._job.steps.send(Step(request, SET, removes=entry.id))
        except Refused as refusal:
            if "Only future" not in str(refusal):
                raise
            return False
        return True

    async def _schedule(self, write: PriceWrite, preserve: bool) -> None:
        territory, point = write.move.territory, write.point
        start = max(write.move.start or day(2), self._earliest)
        begun = {entry.id for entry in self._lines.get(territory, ()) if not if_future(entry.start)}

        async def find() -> Row | None:
            for entry in await self._listed.fresh():
                same = (entry.territory, entry.point, entry.start, entry.plan) == (territory, point, start, UPFRONT)
                if same and entry.id not in begun:
                    return Row(_TYPE, entry.id)
            return None

        attributes = {"startDate": start, "preserveCurrentPrice": preserve}
        request = jsonapi.post(_TYPE, attributes, _links(self._product, territory, point, write.tiers or ()))
        key = f"{_TYPE}/{self._product.id}/{territory}/{start}/{point.amount}"
        # A second one is refused, or takes the first one's place.
        await self._job.steps.create(Create(request, CREATE_UNIQUE, key, jsonapi.row_of, find, looked=True))
