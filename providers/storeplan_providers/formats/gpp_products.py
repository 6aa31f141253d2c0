"""Gradle Play Publisher's `products` and `subscriptions` folders, whose files are the Play API's own JSON."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from storeplan.api import BadInput, Map, Origin, bad_input, tidy
from storeplan_providers.formats.json_tree import objects, read_json, typed, whole
from storeplan_providers.formats.reading import SourceReading
from storeplan_providers.model.money import Money
from storeplan_providers.model.source import FileOutcome
from storeplan_providers.model.territories import CURRENCIES, RETIRED, home_of

_Products = Iterator[tuple[str, dict[str, Any]]]


def read(reading: SourceReading, folder: Path) -> None:
    for path in reading.entries(folder):
        if path.name.endswith(".metadata.json"):
            reading.skip(path, "storeplan asks Google Play for the current regions version.")
        elif path.suffix == ".json":
            try:
                tree = read_json(reading.files, path)
                products = _legacy(reading, tree) if "sku" in tree else _current(reading, tree)
                for key, values in list(products):  # The whole file is read before any of it is taken.
                    reading.declare("products", key, values, tree.origin)
                reading.source.ledger[path] = FileOutcome("imported")
            except BadInput as fault:
                reading.skip(path, fault.diagnostics[0].message)
                reading.leave_out("This file", fault)


def _legacy(reading: SourceReading, tree: Map) -> _Products:
    """An `inappproducts` resource, as versions before the one-time product model wrote it."""
    if tree.get("purchaseType") == "subscription":
        message = "A subscription in this old form does not name its base plan."
        raise bad_input("bad-value", message, tree.at["purchaseType"], "`storeplan pull` reads it from the store.")
    name, regions, listings = typed(tree, "sku", str), tree.child("prices"), tree.child("listings")
    prices = _prices(reading, ((code, _money(regions.child(code)), regions.at[code]) for code in regions))
    values: dict[str, Any] = {"type": _one_time(reading, name, tree.at["sku"])}
    if "defaultPrice" in tree:
        base = _money(tree.child("defaultPrice"))
        home = home_of(base.currency) or ""
        if not prices or prices.get(home) == str(base):
            values["price"] = str(base)
            prices.pop(home, None)
    locales = {code: _text(listings.child(code)) for code in listings}
    values |= _present({"prices": prices, "locales": locales})
    yield name, values | ({"on_sale": tree["status"] == "active"} if "status" in tree else {})


def _current(reading: SourceReading, tree: Map) -> _Products:
    """Each base plan or purchase option is a product of the manifest."""
    name, renews = typed(tree, "productId", str), "basePlans" in tree
    plans = objects(tree, "basePlans" if renews else "purchaseOptions")
    if not plans:
        raise bad_input("bad-value", f"`{name}` has no base plan and no purchase option.", tree.origin)
    locales = {typed(each, "languageCode", str): _text(each) for each in objects(tree, "listings")}
    kind = "subscription" if renews else _one_time(reading, name, tree.at["productId"])
    for plan in plans:
        try:
            values, own = _base_plan(plan) if renews else _purchase_option(plan)
            regions = objects(plan, "regionalConfigs" if renews else "regionalPricingAndAvailabilityConfigs")
            values |= _present(_regional(reading, regions) | {"locales": locales})
        except BadInput as fault:
            reading.leave_out(f"A plan of `{name}`", fault)
            continue
        values |= {"on_sale": plan["state"] == "ACTIVE"} if "state" in plan else {}
        own |= _present({"tags": [typed(tag, "tag", str) for tag in objects(plan, "offerTags")]})
        if len(plans) == 1:
            yield name, {"type": kind} | values | {"play": own}
        else:
            key = f"{name}.{own['base_plan' if renews else 'purchase_option']}"
            yield key, {"type": kind} | values | {"play": {"id": name} | own}


def _base_plan(plan: Map) -> tuple[dict[str, Any], dict[str, Any]]:
    prepaid = "prepaidBasePlanType" in plan
    terms = typed(plan, "prepaidBasePlanType" if prepaid else "autoRenewingBasePlanType", Map)
    own = {
        "base_plan": typed(plan, "basePlanId", str),
        "prepaid": prepaid,
        "grace_period": typed(terms, "gracePeriodDuration", str, ""),
        "account_hold": typed(terms, "accountHoldDuration", str, ""),
        "legacy_compatible": typed(terms, "legacyCompatible", bool, False),
    }
    return {"period": typed(terms, "billingPeriodDuration", str)}, _present(own)


def _purchase_option(option: Map) -> tuple[dict[str, Any], dict[str, Any]]:
    terms = typed(option, "buyOption", Map)
    own = {
        "purchase_option": typed(option, "purchaseOptionId", str),
        "legacy_compatible": typed(terms, "legacyCompatible", bool, False),
        "multi_quantity": typed(terms, "multiQuantityEnabled", bool, False),
    }
    return {}, _present(own)


def _one_time(reading: SourceReading, name: str, origin: Origin) -> str:
    message = f"Google Play does not record whether `{name}` is used up, so it is written as `non_consumable`."
    reading.warn("type-unknown", message, origin, "If it can be bought again, make it `consumable`.")
    return "non_consumable"


def _regional(reading: SourceReading, regions: list[Map]) -> dict[str, Any]:
    priced = (each for each in regions if "price" in each)
    prices = _prices(
        reading, ((typed(each, "regionCode", str), _money(each.child("price")), each.at["price"]) for each in priced)
    )
    selling = (
        each for each in regions if each.get("newSubscriberAvailability") or each.get("availability") == "AVAILABLE"
    )
    codes = [typed(each, "regionCode", str) for each in selling]
    return {"prices": prices, "territories": sorted(code for code in codes if code in CURRENCIES["play"])}


def _prices(reading: SourceReading, regions: Iterable[tuple[str, Money, Origin]]) -> dict[str, str]:
    prices = {}
    for code, money, origin in regions:
        if (currency := CURRENCIES["play"].get(code)) == money.currency:
            prices[code] = str(money)
        elif currency:
            message = f"`{money}` is left out: {code} pays in {currency} on Google Play now."
            remedy = f"The store's price there stays. To manage it, work it out in {currency} and add it to `prices`."
            reading.warn("retired-currency" if money.currency in RETIRED else "wrong-currency", message, origin, remedy)
        else:
            reading.warn("unknown-territory", f"`{money}` is left out: Google Play does not sell in {code}.", origin)
    return dict(sorted(prices.items()))


def _money(price: Map) -> Money:
    if "priceMicros" in price:
        return Money(Decimal(whole(price, "priceMicros", 0)).scaleb(-6), typed(price, "currency", str))
    return Money(
        Decimal(whole(price, "units", 0)) + Decimal(whole(price, "nanos", 0)).scaleb(-9),
        typed(price, "currencyCode", str),
    )


def _text(listing: Map) -> dict[str, Any]:
    texts = {
        "name": tidy(typed(listing, "title", str, "")),
        "description": tidy(typed(listing, "description", str, "")),
    }
    return _present(texts | {"benefits": typed(listing, "benefits", list, [])})


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
