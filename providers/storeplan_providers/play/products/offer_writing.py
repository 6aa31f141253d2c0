"""Sends an offer, or the parts of an introductory one."""

from collections.abc import Callable
from functools import partial

from storeplan.api import Job, Json
from storeplan_providers.play.products import markers, names, offer_bodies, sales
from storeplan_providers.play.products.availability import everywhere, is_on_sale
from storeplan_providers.play.products.cached_list import ResourceEdit
from storeplan_providers.play.products.introductory import OfferPart, PartsSchedule
from storeplan_providers.play.products.offer_prices import live_tables, scope_of, table_names
from storeplan_providers.play.products.offered import offered_by
from storeplan_providers.play.products.options import PlayDefaults, PlayOfferOptions
from storeplan_providers.play.products.plans import ProductPlan
from storeplan_providers.play.products.shop import Shop
from storeplan_providers.play.products.wire import with_values

Change = Callable[[Json], Json]


async def switch(shop: Shop, job: Job, plan: ProductPlan, name: str, active: bool) -> Json:
    return await shop.offers[plan.family].switch(job.steps, plan.ids | {"offerId": name}, active)


async def write_offer(shop: Shop, job: Job, plan: ProductPlan, offer: Json) -> Json:
    if offered_by(job.want).sale:
        await sales.mark_plan(shop, job.steps, plan)
    name = offer["offerId"] if offer else job.want.key["offer"]
    return await _send(shop, job, plan, name, await _change(shop, job, plan, offer))


async def write_parts(shop: Shop, job: Job, plan: ProductPlan, lead: Json, schedule: PartsSchedule) -> None:
    """What comes later is made before anything is cut short, so a killed run leaves no day without the offer."""
    whole = (await _change(shop, job, plan, lead))(lead or {})
    active = job.values.get("on_sale", is_on_sale(lead))
    for part in schedule.parts:
        written = await _send(shop, job, plan, part.id, partial(_as_part, plan, whole, part))
        if active and not is_on_sale(written):
            await switch(shop, job, plan, part.id, active=True)
    for name, end in schedule.ends.items():
        await _send(shop, job, plan, name, partial(offer_bodies.with_plain_values, plan.family, values={"end": end}))
    for name in schedule.leftovers:
        await switch(shop, job, plan, name, active=False)


def _as_part(plan: ProductPlan, whole: Json, part: OfferPart, live: Json) -> Json:
    family = plan.family
    # Regions that Play adds later join the part that has most of today's regions.
    has_most = len(part.regions) * 2 > len(family.configs(whole))
    worldwide = has_most and family.elsewhere in whole and everywhere(plan.declared.values.get("territories", {}))
    body = offer_bodies.with_regions(family, whole, part.regions, worldwide)
    body = offer_bodies.with_plain_values(family, body, part.window._asdict())
    body = markers.with_marker(body, markers.PART, part.marked)
    return with_values(live, {name: body.get(name) for name in offer_bodies.mask_of(family)})


async def _send(shop: Shop, job: Job, plan: ProductPlan, name: str, change: Change) -> Json:
    edit = ResourceEdit((plan.product_id, plan.id, name), offer_bodies.mask_of(plan.family), change)
    return await shop.offers[plan.family].write(job.steps, edit)


async def _change(shop: Shop, job: Job, plan: ProductPlan, offer: Json) -> Change:
    """Puts the job's values into an offer. A new one gets the defaults too."""
    family, want = plan.family, job.want
    values = dict(job.values) if offer else {**want.options_as(PlayDefaults)["defaults"], **job.values}
    if not offer or names.WIDENED in values:
        values["territories"] = (await scope_of(shop, plan, want, offer)).open_in
    worldwide = family.elsewhere in plan.live and everywhere(want.values.get("territories", {}))
    tables, phases = live_tables(plan, offer), []
    for term, phase, name in zip(
        want.options_as(PlayOfferOptions)["terms"], offered_by(want).offer.phases, table_names(family), strict=False
    ):
        live, base = tables.get(name, {}), phase.pricing and phase.pricing.base_territory
        rebased = name in values and base and values[name].get(base) != live.get(base)
        elsewhere = (await shop.converter.of(phase.pricing)).elsewhere if rebased and phase.pricing else None
        phases.append(offer_bodies.PricedPhase(term, values.get(name, live), elsewhere))

    def change(live: Json) -> Json:
        if "territories" in values:
            live = offer_bodies.with_regions(family, live, values["territories"], worldwide)
        if values.keys() & {"terms", "territories", *table_names(family)}:
            live = offer_bodies.with_phases(family, live, phases)
        live = offer_bodies.with_plain_values(family, live, values)
        return markers.with_marker(live, markers.SALE) if offered_by(want).sale else live

    return change
