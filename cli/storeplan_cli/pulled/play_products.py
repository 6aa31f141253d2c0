"""Arranges the products that were pulled from Google Play as a manifest would declare them."""

from collections.abc import Mapping
from typing import Any

from storeplan.api import Json
from storeplan.core.want import Pulled
from storeplan_providers.model.selling.offers import INTRODUCTORY_ID
from storeplan_providers.model.stores import PLAY
from storeplan_providers.play.products import names
from storeplan_providers.play.products.offer_bodies import TARGETING
from storeplan_providers.play.products.terms import Term
from storeplan_providers.play.products.wire import SUBSCRIPTION

Block = dict[str, Any]

KINDS = (names.PRODUCT, names.PRICE, names.LOCALE, names.OFFER)
_SHARED = ("period", "territories")


def fragment(pulled: list[Pulled]) -> Block:
    """The part of `apps.APP` for an app that is on Google Play alone."""
    products = {each.want.key["product"]: _product(each) for each in pulled if each.want.kind == names.PRODUCT}
    introductory = _introductory_ids([each for each in pulled if each.want.kind == names.OFFER])
    for each in (each for each in pulled if each.want.kind in KINDS):
        key, product = each.want.key, products[each.want.key["product"]]
        if each.want.kind == names.PRICE:
            product |= each.values
        elif each.want.kind == names.LOCALE:
            code = key["locale"]
            exact = {} if PLAY.locales.resolve(code) == code else {"play": {"locale": code}}
            product.setdefault("locales", {})[code] = each.values | exact
        elif each.want.kind == names.OFFER:
            _add_offer(product, key["offer"], each.values, introductory.get(key["product"]) == key["offer"])
    for product in products.values():
        product |= {"play": own} if (own := product.pop("play")) else {}
    return {"products": products} if products else {}


def _product(pulled: Pulled) -> Block:
    key, own = pulled.want.key, dict(pulled.values)
    shared = {name: own.pop(name) for name in _SHARED if name in own}
    if key["family"] == SUBSCRIPTION.key:
        kind, plan_key, usual = "subscription", "base_plan", shared["period"].lower()
    else:
        # Play does not know whether the app consumes it.
        kind, plan_key, usual = (
            "consumable" if own.get("multi_quantity") else "non_consumable",
            "purchase_option",
            "buy",
        )
    ids = {"id": key["id"]} if key["id"] != key["product"] else {}
    ids |= {plan_key: key["plan"]} if ids or key["plan"] != usual else {}
    if own["on_sale"]:
        del own["on_sale"]
    return {"type": kind, **shared, "play": ids | own}


def _introductory_ids(offers: list[Pulled]) -> dict[str, str]:
    """By product: the open trial, whatever its id, unless the offer with the usual id is on sale."""

    def rank(offer: Pulled) -> int:
        if offer.want.key["offer"] == INTRODUCTORY_ID:
            return 3 if offer.values["on_sale"] else 1
        return 2 if offer.values["trial"] else 0

    single = [
        each for each in offers if each.want.key["family"] == SUBSCRIPTION.key and len(each.values["phases"]) == 1
    ]
    best_last = sorted(filter(rank, reversed(single)), key=rank)
    return {each.want.key["product"]: each.want.key["offer"] for each in best_last}


def _add_offer(product: Block, name: str, values: Mapping[str, Json], introductory: bool) -> None:
    phases = [_phase(term, prices, product.get("period")) for term, prices in values["phases"]]
    if not phases or not all(phases) or any("trial" in phase for phase in phases[1:]):
        return
    shared, own = _shared_keys(values), _own_keys(values, introductory or values["sale"])
    terms = phases[0] if len(phases) == 1 else {"phases": phases}
    if introductory:
        own = own if name == INTRODUCTORY_ID else {"id": name} | own
        product["introductory"] = terms | shared | ({"play": own} if own else {})
    elif values["sale"] and not own and len(phases) == 1 and shared.keys() >= {"start", "end"}:
        product.setdefault("sales", {})[name] = shared | terms
    else:
        product["play"].setdefault("offers", {})[name] = terms | shared | own


def _shared_keys(values: Mapping[str, Json]) -> Block:
    """A time of day cannot be declared."""
    days = {key: values[key] for key in ("start", "end") if values[key] and "T" not in values[key]}
    return days | ({"territories": values["territories"]} if values["territories"] else {})


def _own_keys(values: Mapping[str, Json], for_the_new: bool) -> Block:
    """Those that only Google Play has. A targeting rule of its own cannot be declared."""
    own = {key: values[key] for key in ("tags", "redemption_limit") if values[key]}
    eligibility = values.get("eligibility")
    if eligibility in TARGETING and not (for_the_new and eligibility == "new_to_subscription"):
        own["eligibility"] = eligibility
    if not values["on_sale"]:
        own["on_sale"] = False
    return own


def _phase(term: Term, prices: Block, period: str | None) -> Block:
    """Empty where a manifest cannot say it."""
    if term.way == "free":
        return {"trial": term.duration} if term.times == 1 else {}
    cost = {"discount": term.percent} if term.way == "discount" else prices
    if not cost or not term.duration:
        return cost
    if term.duration == period:
        return cost | {"periods": term.times}
    return cost | {"duration": term.duration} if term.times == 1 else {}
