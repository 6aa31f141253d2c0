"""The regular prices that an offer's discount is taken from."""

from dataclasses import replace

from storeplan.api import Want
from storeplan_providers.apple.products.schedule_plan import plan_schedule, regular_prices
from storeplan_providers.apple.products.schedule_timeline import all_calendars, read_schedule
from storeplan_providers.apple.products.shares import RegularPricing
from storeplan_providers.apple.products.shop import Owner, day
from storeplan_providers.apple.products.subscription_plan import repricing
from storeplan_providers.apple.products.subscription_timeline import calendars_of, listed_prices
from storeplan_providers.apple.products.timelines import timelines
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.calendar import prices_on


async def regular_of(view: AppleView, owner: Owner, offer: Want) -> RegularPricing:
    """As the manifest leaves them, or as the store has them if the manifest declares none."""
    regular = await _regular(view, owner, offer)
    # An apply changes the regular price before the offer. The offer still needs the old one, so the first is kept.
    return replace(regular, today=view.kept(("regular before", owner.address), lambda: regular.today))


async def _regular(view: AppleView, owner: Owner, offer: Want) -> RegularPricing:
    want, renews, today = view.wants.get(f"{owner.address}/price"), "group" in offer.key, day()
    if want and renews:
        plan = await repricing(view, owner, want)
        by_hand = [each for each, price in plan.pricing.prices.items() if price.source != "policy"]
        return RegularPricing(
            plan.outcome(today), prices_on(plan.calendars, today), plan.pricing.base_territory, by_hand
        )
    if want:
        return await regular_prices(view, owner, await plan_schedule(view, owner, want), everywhere=True)
    if owner.row is None:
        return RegularPricing()
    if renews:
        calendars = calendars_of(timelines(await listed_prices(view, owner.row).get()), today)
    else:
        calendars = await all_calendars(view, owner.row, await read_schedule(view, owner.row, offer))
    return RegularPricing(calendars, prices_on(calendars, today))
