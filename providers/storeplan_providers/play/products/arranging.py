"""For the first `pull`: writes what Google Play sells as a manifest would declare it."""

from collections.abc import Mapping, Sequence

from storeplan.api import Json, Pulled, PulledApp, Target, Values, put_at
from storeplan_providers.model.selling.offers import INTRODUCTORY_ID
from storeplan_providers.model.stores import PLAY
from storeplan_providers.play.products import names
from storeplan_providers.play.products.offer_bodies import TARGETING
from storeplan_providers.play.products.terms import Term
from storeplan_providers.play.products.wire import SUBSCRIPTION


def arrange_products(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """Writes the products as if the app were on Play alone. `PulledProducts` then joins them with the App Store's."""
    from storeplan_providers.model.selling.pulling import PulledProducts  # A plan has no need of it.

    products = {each.want.key["product"]: _product(each) for each in pulled if each.want.kind == names.PRODUCT}
    introductory = _introductory_ids([each for each in pulled if each.want.kind == names.OFFER])
    for each in pulled:
        key, product = each.want.key, products[each.want.key["product"]]
        if each.want.kind == names.PRICE:
            product |= each.values
        elif each.want.kind == names.LOCALE:
            code = key["locale"]
            exact = {} if PLAY.locales.resolve(code) == code else {"play": {"locale": code}}
            put_at(product, ("locales", code), each.values | exact)
        elif each.want.kind == names.OFFER:
            _add_offer(product, key["offer"], each.values, introductory.get(key["product"]) == key["offer"])
    for product in products.values():
        if play_block := product.pop("play"):
            product["play"] = play_block  # It goes last, and is left out if it is empty.
    app.joint(PulledProducts).add(target, {"products": products} if products else {})


def _product(pulled: Pulled) -> Values:
    key, own = pulled.want.key, dict(pulled.values)
    shared: Values = {name: own.pop(name) for name in ("period", "territories") if name in own}
    if key["family"] == SUBSCRIPTION.key:
        kind, plan_key, usual_plan = "subscription", "base_plan", shared["period"].lower()
    else:
        # Play does not know whether the app consumes a product, so this is a guess.
        kind = "consumable" if own.get("multi_quantity") else "non_consumable"
        plan_key, usual_plan = "purchase_option", "buy"
    ids = {"id": key["id"]} if key["id"] != key["product"] else {}
    if ids or key["plan"] != usual_plan:
        ids[plan_key] = key["plan"]
    if own["on_sale"]:
        del own["on_sale"]
    return {"type": kind, **shared, "play": ids | own}


def _introductory_ids(offers: list[Pulled]) -> dict[str, str]:
    """By product, the offer to write as `introductory`.

    That is the offer with the usual id if it is on sale. Next comes the first open trial, and then the usual id again.
    """
    single = [
        each for each in offers if each.want.key["family"] == SUBSCRIPTION.key and len(each.values["phases"]) == 1
    ]
    usual = [each for each in single if each.want.key["offer"] == INTRODUCTORY_ID]
    trials = [each for each in single if each.values["trial"]]
    chosen: dict[str, str] = {}
    for each in [*(offer for offer in usual if offer.values["on_sale"]), *trials, *usual]:
        chosen.setdefault(each.want.key["product"], each.want.key["offer"])
    return chosen


def _add_offer(product: Values, name: str, values: Mapping[str, Json], introductory: bool) -> None:
    phases = [_phase(term, prices, product.get("period")) for term, prices in values["phases"]]
    if not phases or not all(phases) or any("trial" in phase for phase in phases[1:]):
        return  # A manifest cannot declare such an offer, so it stays unmanaged.
    shared, own = _shared_keys(values), _own_keys(values, introductory or values["sale"])
    terms = phases[0] if len(phases) == 1 else {"phases": phases}
    if introductory:
        own = own if name == INTRODUCTORY_ID else {"id": name} | own
        product["introductory"] = terms | shared | ({"play": own} if own else {})
    elif values["sale"] and not own and len(phases) == 1 and shared.keys() >= {"start", "end"}:
        product.setdefault("sales", {})[name] = shared | terms
    else:
        product["play"].setdefault("offers", {})[name] = terms | shared | own


def _shared_keys(values: Mapping[str, Json]) -> Values:
    """The keys that an offer has on any store. A start or end with a time of day cannot be declared."""
    days = {key: values[key] for key in ("start", "end") if values[key] and "T" not in values[key]}
    return days | ({"territories": values["territories"]} if values["territories"] else {})


def _own_keys(values: Mapping[str, Json], for_the_new: bool) -> Values:
    """The keys that only Google Play has. `for_the_new` says that the offer is for new subscribers by default."""
    own = {key: values[key] for key in ("tags", "redemption_limit") if values[key]}
    eligibility = values.get("eligibility")
    if eligibility in TARGETING and not (for_the_new and eligibility == "new_to_subscription"):
        own["eligibility"] = eligibility
    if not values["on_sale"]:
        own["on_sale"] = False
    return own


def _phase(term: Term, prices: Values, period: str | None) -> Values:
    """One phase as a manifest declares it. Empty if a manifest cannot."""
    if term.way == "free":
        return {"trial": term.duration} if term.times == 1 else {}
    cost = {"discount": term.percent} if term.way == "discount" else prices
    if not cost or not term.duration:
        return cost
    if term.duration == period:
        return cost | {"periods": term.times}
    return cost | {"duration": term.duration} if term.times == 1 else {}
