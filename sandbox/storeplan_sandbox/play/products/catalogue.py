"""One app's products. A stored value is replaced, never changed, so answers and snapshots can share it."""

import copy
from dataclasses import dataclass, field
from typing import Any

from storeplan_sandbox.play.products.money import as_text, exchanged
from storeplan_sandbox.wire import Json

# The lists whose order means nothing, each with the field that names an entry.
KEYED_BY = {
    "listings": "languageCode",
    "purchaseOptions": "purchaseOptionId",
    "basePlans": "basePlanId",
    "regionalConfigs": "regionCode",
    "regionalPricingAndAvailabilityConfigs": "regionCode",
}


@dataclass
class Catalogue:
    one_time_products: dict[str, Json] = field(default_factory=dict)
    subscriptions: dict[str, Json] = field(default_factory=dict)
    # By "product/plan/offer".
    offers: dict[str, Json] = field(default_factory=dict)
    one_time_offers: dict[str, Json] = field(default_factory=dict)
    # Until when the id of a deleted product stays taken.
    reserved: dict[str, float] = field(default_factory=dict)
    # By "product/plan" and region: [since when, price] of each price that subscribers pay. The last is on sale.
    cohorts: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    migrations: list[Json] = field(default_factory=list)
    # Products that were made through `inappproducts` and are not migrated, in that API's form.
    legacy: dict[str, Json] = field(default_factory=dict)

    def snapshot(self) -> Json:
        return {name: copy.copy(value) for name, value in vars(self).items()}

    def restore(self, snapshot: Json) -> None:
        vars(self).update(snapshot)

    def follow(self, currencies: dict[str, str]) -> None:
        """Play shows each price in its region's current currency, and none where it has stopped selling."""
        for held in (self.one_time_products, self.subscriptions, self.offers, self.one_time_offers):
            held.update(_in_currencies(held, currencies))

    def describe(self) -> Json:
        legacy = {
            plan: {region: [price for _, price in paid[:-1]] for region, paid in regions.items() if paid[1:]}
            for plan, regions in self.cohorts.items()
        }
        return {
            "one_time_products": _plain(self.one_time_products),
            "subscriptions": _plain(self.subscriptions),
            "offers": _plain(self.offers),
            "one_time_offers": _plain(self.one_time_offers),
            "legacy_prices": {plan: regions for plan, regions in legacy.items() if regions},
            "migrations": self.migrations,
            "legacy_products": sorted(self.legacy),
        }


def _in_currencies(value: Any, currencies: dict[str, str], code: str = "") -> Any:
    """`code` is the currency of the region that `value` stands in."""
    if isinstance(value, list):
        kept = (each for each in value if not _region(each) or _region(each) in currencies)
        return [_in_currencies(each, currencies, code) for each in kept]
    if not isinstance(value, dict):
        return value
    if "currencyCode" in value:
        return exchanged(value, code or value["currencyCode"])
    code = currencies.get(_region(value), code)
    return {name: _in_currencies(each, currencies, code) for name, each in value.items()}


def _region(value: Any) -> str:
    return value.get("regionCode", "") if isinstance(value, dict) else ""


def _plain(value: Any, name: str = "") -> Any:
    """Google's JSON, with prices as "4.99 USD" and unordered lists as objects."""
    if isinstance(value, dict):
        return as_text(value) if "currencyCode" in value else {key: _plain(item, key) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if name not in KEYED_BY:
        return [_plain(item) for item in value]
    return {entry.pop(KEYED_BY[name]): entry for entry in map(_plain, value)}
