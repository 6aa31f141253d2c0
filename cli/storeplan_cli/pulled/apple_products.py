"""Folds the App Store's pulled products into the shape of a manifest."""

from collections.abc import Container
from typing import Any

from storeplan.core.want import Pulled
from storeplan_providers.model.money import Money
from storeplan_providers.model.stores import APPLE

Block = dict[str, Any]

_OFFERS = {
    "apple.promotional_offer": "promotional_offers",
    "apple.win_back_offer": "win_back_offers",
    "apple.offer_code": "offer_codes",
}
_CODES = {"apple.custom_code": ("custom_codes", "code"), "apple.code_batch": ("one_time_codes", "day")}
_OF_THE_APP = ("apple.price", "apple.availability", "apple.grace_period", "apple.promoted")
_OF_A_GROUP = ("apple.group", "apple.group_text")


def _takes(pulled: Pulled) -> bool:
    kind = pulled.want.kind
    return kind in (*_OF_THE_APP, *_OF_A_GROUP) or (kind.startswith("apple.") and "product" in pulled.want.key)


def fragment(pulled: list[Pulled]) -> Block:
    """The part of `apps.APP` for an app that is on the App Store alone. Parents come before their children."""
    products: Block = {}
    groups: Block = {}
    own: Block = {}
    for each in filter(_nameable, filter(_takes, pulled)):
        key = each.want.key
        if "product" in key:
            _into_product(products.setdefault(key["product"], {}), each)
        elif "group" in key:
            locales = groups.setdefault(key["group"], {"locales": {}})["locales"]
            locales |= {key["locale"]: each.values} if "locale" in key else {}
        elif each.values:
            own |= {"grace_period": each.values} if each.want.kind == "apple.grace_period" else each.values
    for product in products.values():
        if "territories" not in product and product.keys() & {"price", "prices", *_OFFERS.values()}:
            product["territories"] = []  # Left out, it would be put on sale everywhere.
    parts = {APPLE.key: _worth_saying(own, products), "groups": groups, "products": dict(sorted(products.items()))}
    return {name: part for name, part in parts.items() if part}


def _nameable(pulled: Pulled) -> bool:
    """A name in an address has no slash, and a subscription cannot be declared without its period."""
    key = pulled.want.key
    complete = key.get("type") != "subscription" or "period" in key
    return complete and "/" not in key.get("group", "") + key.get("offer", "") and key.get("offer") != "introductory"


def _into_product(product: Block, pulled: Pulled) -> None:
    kind, key, values = pulled.want.kind, pulled.want.key, dict(pulled.values)
    if not values:
        return
    if kind == "apple.product_text":
        code = key["locale"]
        product.setdefault("locales", {})[code] = values | (
            {} if APPLE.locales.knows(code) else {APPLE.key: {"locale": code}}
        )
    elif kind == "apple.review_screenshot":
        product.setdefault("review", {})["screenshot"] = values["files"][0]
    elif kind == "apple.introductory_offer":
        sales = values.pop("sales", None)
        product |= {name: part for name, part in (("introductory", values), ("sales", sales)) if part}
    elif kind in _OFFERS:
        product.setdefault(_OFFERS[kind], {})[key["offer"]] = values
    elif kind in _CODES:
        section, name = _CODES[kind]
        if campaign := product.get("offer_codes", {}).get(key["offer"]):
            campaign.setdefault(section, {})[key[name]] = values
    else:
        note = values.pop("review_note", None)
        product |= values | ({"review": {"note": note}} if note else {})


def _worth_saying(own: Block, products: Container[str]) -> Block:
    """Most apps are free and everywhere, which needs no line."""
    if "price" in own and not Money.of(own["price"]).amount:
        own = {name: value for name, value in own.items() if name not in ("price", "prices", "base_territory", "sales")}
    promoted = [
        each for each in own.get("promoted", ()) if (each if isinstance(each, str) else each["product"]) in products
    ]
    whole = len(promoted) == len(own.get("promoted", ()))
    return {name: value for name, value in own.items() if value != "all" and (name != "promoted" or whole)}
