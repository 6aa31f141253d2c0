"""What existing subscribers pay. Play never tells, so all that is known comes from this project's earlier runs."""

from collections import defaultdict
from collections.abc import Mapping

from storeplan.api import Want
from storeplan_providers.model.paying.calendar import Calendar, Stretch
from storeplan_providers.model.paying.moves import is_rise
from storeplan_providers.play.products.availability import is_on_sale
from storeplan_providers.play.products.options import PlayPriceOptions
from storeplan_providers.play.products.plans import PREPAID, ProductPlan
from storeplan_providers.play.view import PlayView


def has_subscribers(plan: ProductPlan) -> bool:
    return plan.family.renews and is_on_sale(plan.live) is not None and PREPAID not in plan.live


def older_prices(view: PlayView, plan: ProductPlan) -> dict[str, tuple[str, ...]]:
    """By region, the prices that a run has replaced and that no migration has ended since."""
    replaced: dict[str, list[str]] = defaultdict(list)
    for change in view.tried(plan.price_address) if has_subscribers(plan) else ():
        after = change.after.get("prices") or {}
        for region, amount in (change.before.get("prices") or {}).items():
            if after.get(region) != amount:
                replaced[region].append(amount)
        for region in (change.after.get("migration") or ()) if change.done else ():
            replaced.pop(region, None)
    older = {
        region: tuple(each for each in dict.fromkeys(replaced[region]) if each != amount)
        for region, amount in plan.prices.items()
    }
    return {region: amounts for region, amounts in older.items() if amounts}


def calendar_of(plan: ProductPlan, region: str, older: Mapping[str, tuple[str, ...]]) -> Calendar:
    """The region's prices without its sales. Play cannot schedule a regular price, so there is at most one."""
    regular = (Stretch(plan.prices[region]),) if region in plan.prices else ()
    return Calendar(regular, older=older.get(region, ()), older_known=not has_subscribers(plan))


def were_kept(view: PlayView, want: Want) -> bool:
    """Whether today's prices are known to have been set with `existing_subscribers: keep`."""
    if changes := [each for each in view.tried(want.address) if each.done]:
        last = changes[-1]
        before, after = last.before.get("prices") or {}, last.after.get("prices") or {}
        return "migration" not in last.after and any(is_rise(before.get(each), after[each]) for each in after)
    # With no state, only git can tell: an earlier commit had these prices together with `keep`.
    declarations = view.earlier(want.address)
    earlier = (each for each in declarations if each.options_as(PlayPriceOptions).get("existing_subscribers") == "keep")
    return any(each.values["prices"] == want.values["prices"] for each in earlier)
