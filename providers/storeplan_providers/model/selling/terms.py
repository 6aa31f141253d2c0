"""What an offer gives: how long, and for how much."""

from dataclasses import replace

from storeplan.api import Diagnostic, Map
from storeplan_providers.model.catalogue import Phase, Product
from storeplan_providers.model.paying.offers import floor_faults, price_faults, targets, usual_prices
from storeplan_providers.model.periods import days
from storeplan_providers.model.selling.layers import Layers
from storeplan_providers.model.selling.policies import share
from storeplan_providers.model.selling.pricing import PRICE_KEYS, read_pricing
from storeplan_providers.model.stores import APPLE

TERM_KEYS = ("trial", "free", "discount", "duration", "periods", *PRICE_KEYS)
APPLE_TRIALS = ("P3D", "P1W", "P2W", "P1M", "P2M", "P3M", "P6M", "P1Y")
_APPLE_UP_FRONT = ("P1M", "P2M", "P3M", "P6M", "P1Y")
_APPLE_MOST_PERIODS = {"P1W": 12, "P1M": 12, "P2M": 6, "P3M": 4, "P6M": 2, "P1Y": 1}
# In US dollars. Each store has a lowest price in every other currency too, which only a plan can find out.
_LOWEST = {"apple": "0.29 USD", "play": "0.05 USD"}
# What a stronger block's key takes the place of, so that one store can have a trial where the other has a price.
_REPLACES = {
    "trial": TERM_KEYS,
    "free": TERM_KEYS,
    "price": ("trial", "free", "discount"),
    "discount": ("trial", *PRICE_KEYS),
    "duration": ("periods",),
    "periods": ("duration",),
}


def read_phase(layers: Layers, product: Product, is_sale: bool = False) -> Phase | None:
    layers = _settled(layers)
    renews = product.type == "subscription"
    free = "trial" if renews else "free"
    if renews:
        layers.refuse(["free"], "is for one-time products; a subscription has a `trial`")
    else:
        layers.refuse(["trial", "duration", "periods"], "is for subscriptions")
    ways_to_pay = [free in layers, "price" in layers or "prices" in layers, "discount" in layers]
    if ways_to_pay.count(True) != 1:
        choices = ["`price`", "`discount`"]
        if not is_sale and (renews or layers.store is APPLE):
            choices.insert(0, f"`{free}`")
        message = f"{layers.what} has to say in one way what it costs."
        layers.found.error("bad-offer", message, layers.origin, f"Give it either {' or '.join(choices)}.")
        return None
    if free in layers:
        return _free(layers) if renews else Phase(layers.origin, "free", None)
    # Only the app itself can be given away for a while.
    phase = Phase(layers.origin, "up_front", None, pricing=read_pricing(layers, may_be_free=product.type == "app"))
    if said := layers.get("discount"):
        phase = replace(phase, discount=share(said.value))
        if not 0 < share(said.value) < 1:
            layers.found.error("bad-offer", "A discount lies between 0% and 100%.", said.origin, "Correct it.")
            return None
    timed = _timed(layers, phase, product) if renews else phase
    if timed and not is_sale:
        for fault in amount_faults(layers, timed, product):
            layers.warn_of(fault)
    return timed


def _settled(layers: Layers) -> Layers:
    """Removes from the weaker blocks the keys that a stronger block replaces. See `_REPLACES`."""
    stack = []
    replaced: set[str] = set()
    for block, others in reversed(layers.stack):
        kept = Map(block.origin)
        for key in block.keys() - replaced:
            kept.put(key, block[key], block.at[key])
        replaced.update(other for key in block for other in _REPLACES.get(key, ()))
        stack.append((kept, others))
    return replace(layers, stack=stack[::-1])


def _free(layers: Layers) -> Phase | None:
    layers.refuse(["duration", "periods", "policy", "base_territory"], "does not go with `trial`")
    if not (trial := layers.period("trial", APPLE_TRIALS if layers.store is APPLE else ())):
        return None
    if layers.store is not APPLE and not 3 <= days(trial.value) <= days("P3Y"):
        message = "A trial on Google Play lasts from three days to three years."
        layers.found.error("bad-period", message, trial.origin, "Correct it.")
    return Phase(layers.origin, "free", trial.value)


def _timed(layers: Layers, phase: Phase, product: Product) -> Phase | None:
    """Adds how long a subscription's paid offer lasts."""
    if ("duration" in layers) == ("periods" in layers):
        remedy = "Give it either `periods: 3`, to be paid at each renewal, or `duration: P3M`, to be paid once."
        layers.found.error(
            "bad-offer", f"{layers.what} has to say in one way how long it lasts.", layers.origin, remedy
        )
        return None
    if periods := layers.get("periods"):
        if not product.period:
            return None
        length = product.period.value
        if layers.store is APPLE and periods.value > (most := _APPLE_MOST_PERIODS.get(length, periods.value)):
            message = f"On the App Store, an offer on a subscription of {length} lasts for at most {most} of them."
            layers.found.error("bad-offer", message, periods.origin, "Lower `periods`.")
        return replace(phase, mode="as_you_go", duration=length, count=periods.value)
    duration = layers.period("duration", _APPLE_UP_FRONT if layers.store is APPLE else ())
    return replace(phase, duration=duration.value) if duration else None


def amount_faults(layers: Layers, phase: Phase, product: Product) -> list[Diagnostic]:
    """As far as the manifest's own amounts tell. A plan checks every territory against the store."""
    regular = product.pricing.amounts if product.pricing else {}
    period = product.period.value if product.period else None
    fixed = phase.pricing.prices if phase.pricing else {}
    written = {code: price.money.text for code, price in fixed.items() if price.source != "policy"}
    faults = price_faults(layers.what, phase, written, usual_prices(regular, phase, period))
    if phase.discount is not None and regular.get("US", "").endswith(" USD"):
        lowest = {"US": _LOWEST[layers.store.key]}
        faults += floor_faults(layers.what, phase, targets(regular, phase, period), lowest, layers.store.title)
    return faults
