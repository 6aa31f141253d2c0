"""Products that were made through `inappproducts`, the API from before purchase options."""

from storeplan_sandbox.play import errors
from storeplan_sandbox.play.products import money
from storeplan_sandbox.play.products.base import Handler
from storeplan_sandbox.play.store import PlayStore
from storeplan_sandbox.wire import Json, SandboxError

NOT_FOR_THIS_APP = "Please migrate to the new publishing API."
_MICROS = 10**6


class LegacyProducts(Handler):
    def list(self) -> Json:
        held = self.catalogue.legacy
        if not held:
            raise errors.refusal(403, NOT_FOR_THIS_APP)
        skus = sorted(sku for sku in held if sku > self.call.query.get("token", ""))
        size = self.settings.page_size or len(held)
        page = {
            "kind": "androidpublisher#inappproductsListResponse",
            "inappproduct": [held[sku] for sku in skus[:size]],
        }
        return page | {"tokenPagination": {"nextPageToken": skus[size - 1]}} if skus[size:] else page


def make_legacy(store: PlayStore, package: str, product_id: str) -> None:
    """Turns a one-time product into one that is yet to be migrated."""
    store.app(package)
    catalogue = store.catalogues[package]
    if not (product := catalogue.one_time_products.get(product_id)):
        raise SandboxError(f"{package} has no one-time product {product_id}. Make it first.")
    configs = product["purchaseOptions"][0].get("regionalPricingAndAvailabilityConfigs", ())
    catalogue.legacy[product_id] = {
        "packageName": package,
        "sku": product_id,
        "status": "active",
        "purchaseType": "managedUser",
        "listings": {
            each["languageCode"]: {"title": each["title"], "description": each["description"]}
            for each in product["listings"]
        },
        "prices": {each["regionCode"]: _price(each["price"]) for each in configs if "price" in each},
    }
    if not store.conditions.settings.play_lists_legacy_products:
        del catalogue.one_time_products[product_id]


def _price(price: Json) -> Json:
    return {"priceMicros": str(int(money.amount_of(price) * _MICROS)), "currency": price["currencyCode"]}
