"""A policy's exchange rates stand in the manifest, so they age. No price is set from one that is far off."""

from collections.abc import Collection, Mapping
from decimal import Decimal

from storeplan.api import Diagnostic
from storeplan_providers.model.catalogue import Pricing

Rates = Mapping[str, Decimal]  # By currency, in units to the US dollar, with no tax in them.

TOLERANCE = Decimal("0.15")
_MOST_NAMED = 4


def by_policy(pricing: Pricing, written: Collection[str]) -> list[str]:
    """Which of the territories that a change writes get their price from the policy. If none, no rates are needed."""
    return [territory for territory in pricing.by_policy if territory in written]


def rate_faults(pricing: Pricing, written: Collection[str], own: Rates, store: str) -> list[Diagnostic]:
    """For `Seen.faults`. `own` has the store's rates of today."""
    territories = by_policy(pricing, written)
    if not territories or not pricing.base or pricing.base.money.currency not in own:
        return []
    # A policy converts from the base price's currency, so it is the rate against that one which counts.
    home = pricing.base.money.currency
    currencies = {pricing.prices[territory].money.currency for territory in territories} & own.keys()
    pairs = {each: (pricing.rates[each] / pricing.rates[home], own[each] / own[home]) for each in sorted(currencies)}
    gaps = {currency: abs(used / actual - 1) for currency, (used, actual) in pairs.items()}
    if not (stale := sorted((each for each in gaps if gaps[each] > TOLERANCE), key=lambda each: -gaps[each])):
        return []
    named = [f"{each} at {figure(pairs[each][0])} against {figure(pairs[each][1])}" for each in stale[:_MOST_NAMED]]
    more = f", and {len(stale) - _MOST_NAMED} more" if len(stale) > _MOST_NAMED else ""
    message = (
        f"The policy's exchange rates to the {home} are more than {TOLERANCE:.0%} off those of {store} today: "
        f"{', '.join(named)}{more}."
    )
    remedy = "`storeplan prices rates` writes today's rates into the policy."
    return [Diagnostic("stale-rate", message, pricing.prices[territories[0]].origin, remedy)]


def figure(rate: Decimal) -> str:
    """To four digits, which is as exact as a store's conversion tells a rate."""
    return f"{rate.quantize(Decimal(1).scaleb(rate.adjusted() - 3)).normalize():f}"
