"""From a call in the table to its handler."""

import re
from collections.abc import Callable
from typing import Any

from storeplan_sandbox.play.products.base import Handler, Pricing
from storeplan_sandbox.play.products.legacy import LegacyProducts
from storeplan_sandbox.play.products.offers import Offers
from storeplan_sandbox.play.products.one_time import OneTimeProducts, PurchaseOptions
from storeplan_sandbox.play.products.one_time_offers import OneTimeOffers
from storeplan_sandbox.play.products.subscriptions import BasePlans, Subscriptions
from storeplan_sandbox.wire import Json

_HANDLERS: dict[str, type[Handler]] = {
    "inappproducts": LegacyProducts,
    "monetization": Pricing,
    "onetimeproducts": OneTimeProducts,
    "purchaseOptions": PurchaseOptions,
    "subscriptions": Subscriptions,
    "basePlans": BasePlans,
    "offers": Offers,
}


def handler_of(method_id: str) -> tuple[type[Handler], Callable[[Any], Json | None]]:
    *_, resource, verb = method_id.split(".")
    kind = OneTimeOffers if ".purchaseOptions.offers." in method_id else _HANDLERS[resource]
    return kind, getattr(kind, re.sub("([A-Z])", r"_\1", verb).lower())
