"""The price of an app or an in-app purchase.

It is a schedule of dated prices for the base and the pinned territories, which one request replaces as a whole. Apple
derives the other territories' prices from it.
"""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from storeplan.api import (
    SET,
    Approval,
    Block,
    Change,
    Field,
    Gate,
    Job,
    Json,
    Ordering,
    PerField,
    Remember,
    Request,
    Reviewed,
    Seen,
    Standing,
    Step,
    Want,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.availability import territory_link
from storeplan_providers.apple.products.declared_terms import sales_of
from storeplan_providers.apple.products.layouts import IN_APP, IN_PRODUCT, selling_layout
from storeplan_providers.apple.products.points import point_link, points_of, recalled
from storeplan_providers.apple.products.price_kind import (
    SALES,
    SCHEDULE,
    PriceKind,
    RegularPrices,
    in_words,
    refuse,
    regular_price_faults,
    scheduled_by_us,
)
from storeplan_providers.apple.products.readiness import report_state
from storeplan_providers.apple.products.sale_days import has_running_sale, standings
from storeplan_providers.apple.products.schedule_plan import SchedulePlan, moves_of, plan_schedule
from storeplan_providers.apple.products.schedule_sales import around_sales, plan_sales, pulled_sales
from storeplan_providers.apple.products.schedule_timeline import all_calendars, manual_prices, read_schedule
from storeplan_providers.apple.products.shop import Owner, if_future
from storeplan_providers.apple.products.timelines import amount_of, as_declared
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.calendar import Calendars, Stretch
from storeplan_providers.model.paying.moves import approvals, described, detail
from storeplan_providers.model.paying.repricing import cautions

_NO_BASE = Block("There is no price yet, and the App Store needs a base price to start with.", "Add `price`.")
_DATED_BASE = Block("The base territory can only change at once.", "Remove `price_start`, or keep the base territory.")

_Rows = Mapping[str, list[Stretch]]  # A whole schedule, by territory.


async def app_has_price(view: AppleView) -> bool:
    row, _ = await manual_prices(view, await view.app())
    return row is not None


class _ManualPrices(RegularPrices):
    """Apple lists the prices that it derives apart from these."""

    only_people_add = True


class OneTimePrice(PriceKind):
    name = "apple.price"
    address_form = "price or product/KEY/price"
    layout = selling_layout(IN_PRODUCT, IN_APP)
    reviewed = Reviewed.WITH_ITEM
    remembers = Remember.CREATES_AND_UPDATES
    fields = (
        _ManualPrices("prices", title="price"),
        Field("base_territory", essential=True, needs=Approval.PRICE),
        SCHEDULE,
        SALES,
    )

    def how_reviewed(self, want: Want) -> Reviewed:
        return Reviewed.WITH_ITEM if "product" in want.key else Reviewed.BEFORE_VERSION

    async def observe(self, view: AppleView, want: Want) -> Seen:
        owner = await shop.owner_of(view, want)
        plan = await plan_schedule(view, owner, want)
        sales = await plan_sales(view, owner, plan, sales_of(want))
        moves, again, today = await moves_of(view, owner, plan)
        now, misscheduled = plan.now, in_words(plan.misscheduled)
        ours = {"schedule": scheduled_by_us(view, want, plan.misscheduled, today), "sales": sales.is_ours}
        live = {"prices": now.table, "base_territory": now.base, "schedule": misscheduled, "sales": sales.live}
        return Seen(
            live if now.row else {},
            sales.block or _gate(owner, plan),
            exists=now.row is not None,
            cautions=tuple(cautions(plan.pricing, moves, today)),
            notes=(*plan.notes, *sales.notes),
            overdue=sales.overdue,
            faults=[*await regular_price_faults(view, owner, plan.pricing, [*moves, *again]), *sales.faults],
            order=Ordering(depends_on=owner.depends_on),
            per_field=PerField(
                resolved={
                    "prices": plan.table,
                    "base_territory": plan.base,
                    "schedule": {each: described(own.amount, plan.start) for each, own in plan.misscheduled.items()},
                    "sales": sales.wanted,
                },
                details={"prices": detail(moves), "schedule": detail(again), "sales": detail(sales.moves)},
                needs={"prices": approvals(moves), "schedule": approvals(again), "sales": approvals(sales.moves)},
                recalled=await recalled(view, owner, want, now.table, plan.table),
                ours=[name for name in ours if ours[name]],
            ),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        owner = await shop.owner_of(view, job.want)
        plan = await plan_schedule(view, owner, job.want)
        sales = await plan_sales(view, owner, plan, sales_of(job.want))
        refuse(sales.faults)
        regular, windows = plan.regular(), defaultdict(list)
        for window in sales.windows:
            windows[window.territory].append(window)
        rows = {each: list(around_sales(regular.get(each, ()), windows[each])) for each in sorted({*regular, *windows})}
        report_state(view, job, owner)
        await job.steps.send(Step(await _request(view, owner.made, str(plan.base), rows), SET))

        async def read() -> set[tuple[str, Stretch]]:
            _, lines = await manual_prices(view, owner.made, fresh=True)
            listed = (entry for line in lines.values() for entry in line)
            return {(each.territory, Stretch(amount_of(each), if_future(each.start), each.end)) for each in listed}

        sent = {
            (territory, Stretch(each.amount, each.start, each.end)) for territory in rows for each in rows[territory]
        }
        stored = await shop.read_back(job.steps, read, sent.__eq__)
        after = await read_schedule(view, owner.made, job.want)
        dated = job.values if stored == sent else {}
        return {**dated, "prices": after.table, "base_territory": after.base}

    def requests(self, change: Change) -> int:
        return 4

    async def calendars(self, view: AppleView, want: Want) -> Calendars:
        owner = (await shop.owner_of(view, want)).row
        return await all_calendars(view, owner, await read_schedule(view, owner, want)) if owner else {}

    async def status(self, view: AppleView, may_open: bool) -> list[Standing]:
        found: list[Standing] = []
        for want in view.target.wants:
            if want.kind == self.name and has_running_sale(sales := sales_of(want)):
                now = await read_schedule(view, (await shop.owner_of(view, want)).row, want)
                found += standings(want, sales, now.windows)
        return found

    async def survey(self, view: AppleView) -> list[Want]:
        products = await shop.survey_products(view, self.name, "/price")
        return [view.want(self.name, "price"), *(want for want, row in products if row.type == "inAppPurchases")]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        owner = (await shop.owner_of(view, want)).row
        now = await read_schedule(view, owner, want)
        if owner is None or now.base not in now.table:
            return {}
        sales = await pulled_sales(view, owner, now)
        return as_declared(now.table, now.base) | ({"sales": sales} if sales else {})


def _gate(owner: Owner, plan: SchedulePlan) -> Gate:
    if plan.base is None:
        return _NO_BASE
    return _DATED_BASE if plan.start and plan.base != plan.now.base else owner.gate


async def _request(view: AppleView, owner: Row, base: str, rows: _Rows) -> Request:
    """The request that replaces the schedule. Each amount is sent as the id of its price point."""
    points = await points_of(view, owner, ((territory, each.amount) for territory in rows for each in rows[territory]))
    stem = owner.type.removesuffix("s")
    parent = {} if stem == "app" else {"inAppPurchaseV2": owner.link}
    prices = (
        (
            {"startDate": each.start, "endDate": each.end},
            {f"{stem}PricePoint": point_link(owner, points[territory, each.amount])} | parent,
        )
        for territory, line in rows.items()
        for each in line
    )
    links = {stem: owner.link, "baseTerritory": territory_link(base)}
    return jsonapi.post(f"{stem}PriceSchedules", {}, links | {"manualPrices": jsonapi.inline(f"{stem}Prices", prices)})
