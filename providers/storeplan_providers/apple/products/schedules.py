"""The price of an app or an in-app purchase: a schedule that is replaced whole. Apple derives the rest from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from storeplan.api import SET, Approval, Block, Change, Field, Job, Json, Kind, Later, Request, Seen, Step, Table, Want
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.availability import short, territory_link
from storeplan_providers.apple.products.placeholders import unless_placeholder
from storeplan_providers.apple.products.points import (
    Point,
    amounts,
    equalized,
    point_link,
    points_for,
    recalled,
    snapped,
)
from storeplan_providers.apple.products.readiness import report_state
from storeplan_providers.apple.products.shop import Owner, if_future
from storeplan_providers.apple.products.strays import strays
from storeplan_providers.apple.products.timelines import (
    Entry,
    as_declared,
    converted_from,
    detail,
    entries,
    in_effect,
    last,
    timelines,
)
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.price_table import Amounts, Prices

_NO_BASE = Block("There is no price yet, and the App Store needs a base price to start with.", "Add `price`.")
_DATED_BASE = Block("The base territory can only change at once.", "Remove `price_start`, or keep the base territory.")


@dataclass(frozen=True)
class _Schedule:
    row: Row | None = None
    base: str | None = None
    lines: Mapping[str, list[Entry]] = field(default_factory=dict)

    @property
    def table(self) -> dict[str, str]:
        return amounts(last(self.lines))


def _held(view: AppleView, owner: Row) -> Rows:
    name = "appPriceSchedule" if owner.type == "apps" else "iapPriceSchedule"
    return view.children(owner, name, {"include": "baseTerritory"}, single=True)


async def _read(view: AppleView, owner: Row | None, fresh: bool = False) -> _Schedule:
    if owner is None or (row := await _held(view, owner).first(bool, fresh)) is None:
        return _Schedule()
    manual = entries(view, owner, f"{row.path}/manualPrices")
    listed = await unless_placeholder(manual.fresh() if fresh else manual.get())
    if listed is None:
        return _Schedule()
    lines = timelines(listed)
    if len(lines) > 1 and not row.linked_id("baseTerritory"):
        # The list of purchases cannot include it, so it costs a request where the prices do not give it away.
        row = await _held(view, owner).first(bool, fresh=True) or row
    return _Schedule(row, short(row.linked_id("baseTerritory")) or next(iter(lines), None), lines)


async def app_has_price(view: AppleView) -> bool:
    return (await _read(view, await view.app())).row is not None


def _table(want: Want, now: _Schedule, fixed: Amounts) -> dict[str, str]:
    """Prices that someone else has set are carried along, unless this run is to derive all afresh."""
    base = want.options.get("base")
    if base and want.reconvert:
        return dict(fixed)
    return {each: amount for each, amount in now.table.items() if each != now.base or base in (None, each)} | {**fixed}


class Price(Kind[AppleView]):
    name, label = "apple.price", "price"
    address_form = "price or product/KEY/price"
    fields = (Prices("prices", title="price"), Field("base_territory", essential=True, needs=Approval.PRICE))
    remembers = True

    async def observe(self, view: AppleView, want: Want) -> Seen:
        owner, base = await shop.owner_of(view, want), want.options.get("base")
        now = await _read(view, owner.row)
        if now.row and not now.lines:
            # A schedule is never empty, and writing from this one would drop the prices that are not listed yet.
            raise Later(f"The store does not list the prices of {want.address} yet. Run this again.")
        fixed = await snapped(view, owner, want, now.table)
        table = _table(want, now, fixed)
        if now.row is None:
            rest = {Table.DEFERRED: converted_from(table[base])} if base else {}
            return Seen(
                {},
                owner.gate if base else _NO_BASE,
                exists=False,
                depends_on=owner.depends_on,
                resolved={"prices": table},
                details={"prices": detail(want, {}, table | rest, None)},
            )
        reverted, notes = await strays(view, owner, want, now.lines, now.lines.keys() - table.keys() | {*fixed})
        today = amounts(in_effect(now.lines))
        table = {each: amount for each, amount in table.items() if each not in reverted}
        table |= {each: today[each] for each in reverted & today.keys()}
        start, rebased = if_future(want.options.get("start")), base not in (None, now.base)
        moving = {each for each in {*table, *now.table} if table.get(each) != now.table.get(each)}
        before, after = await _everywhere(view, owner, now, base or now.base, table) if moving else ({}, {})
        dropped = sorted(each for each in moving if any(if_future(entry.start) for entry in now.lines.get(each, ())))
        return Seen(
            {"prices": now.table, "base_territory": now.base},
            _DATED_BASE if start and rebased else owner.gate,
            resolved={"prices": table},
            details={"prices": detail(want, before, after, start)},
            needs={"prices": self.field["prices"].approvals(before, after)},
            cautions=(f"This takes back what is scheduled for {', '.join(dropped)}.",) * bool(dropped),
            notes=notes,
            recalled=await recalled(view, owner, want, now.table, table),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        owner = await shop.owner_of(view, job.want)
        now = await _read(view, owner.made)
        table, base = job.values.get("prices", now.table), job.want.options.get("base") or now.base
        moving = {each: amount for each, amount in table.items() if now.table.get(each) != amount}
        start = if_future(job.want.options.get("start")) if now.row else None
        listed = _rewritten(now, table, await points_for(view, owner.made, moving), start)
        report_state(view, job, owner)
        await job.steps.send(Step(_request(owner.made, str(base), listed), SET))
        after = await shop.read_back(
            job.steps, lambda: _read(view, owner.made, fresh=True), lambda now: (now.table, now.base) == (table, base)
        )
        return {"prices": after.table, "base_territory": after.base}

    def requests(self, change: Change) -> int:
        return 4

    async def survey(self, view: AppleView) -> list[Want]:
        products = await shop.survey_products(view, self.name, "/price")
        return [view.want(self.name, "price"), *(want for want, row in products if row.type == "inAppPurchases")]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        now = await _read(view, (await shop.owner_of(view, want)).row)
        return as_declared(now.table, now.base) if now.base in now.table else {}


async def _everywhere(
    view: AppleView, owner: Owner, now: _Schedule, base: str | None, table: Amounts
) -> tuple[Amounts, Amounts]:
    """Before and after, with the derived prices: a territory that is first set by hand had a price too."""
    assert now.row
    derived = amounts(last(timelines(await entries(view, owner.made, f"{now.row.path}/automaticPrices").get())))
    before = derived | now.table
    if base and (base != now.base or table[base] != now.table.get(base) or now.table.keys() - table.keys()):
        point = (await points_for(view, owner.made, {base: table[base]}))[base]
        derived = amounts(await equalized(view, owner.made, point))
    return before, {**derived, **table}


def _rewritten(now: _Schedule, table: Amounts, points: Mapping[str, Point], start: str | None) -> Iterator[Entry]:
    """A territory that does not move keeps its whole timeline. One that does keeps today's price until `start`."""
    current, live = in_effect(now.lines), now.table
    for territory in sorted({*now.lines, *table}):
        if table.get(territory) == live.get(territory):
            yield from now.lines[territory]
            continue
        old, new = current.get(territory), points.get(territory)
        stays = old is not None and new is not None and old.amount == new.amount
        if old and start and not stays:
            yield Entry("", territory, old, None, start)
        if new:
            yield Entry("", territory, new, None if stays else start)


def _request(owner: Row, base: str, listed: Iterator[Entry]) -> Request:
    stem = owner.type.removesuffix("s")
    parent = {} if stem == "app" else {"inAppPurchaseV2": owner.link}
    # A start in the past is refused, although the list gives it.
    prices = (
        (
            {"startDate": if_future(each.start), "endDate": each.end},
            {f"{stem}PricePoint": point_link(owner, each.point)} | parent,
        )
        for each in listed
        if each.point
    )
    links = {stem: owner.link, "baseTerritory": territory_link(base)}
    return jsonapi.post(f"{stem}PriceSchedules", {}, links | {"manualPrices": jsonapi.inline(f"{stem}Prices", prices)})
