"""A manifest's products across its apps and stores, for the commands that move them in and out."""

from storeplan.api import Manifest
from storeplan_cli.naming import chosen_apps
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.products import catalogue
from storeplan_providers.model.stores import STORES

Shelves = dict[tuple[str, str], dict[str, Product]]  # By app and product, then by store.


def shelves(manifest: Manifest, app: str | None) -> Shelves:
    found: Shelves = {}
    for name in chosen_apps(manifest, app):
        for key, store in STORES.items():
            for product in sold.products if (sold := catalogue(manifest, name, store)) else ():
                found.setdefault((name, product.key), {})[key] = product
    return found
