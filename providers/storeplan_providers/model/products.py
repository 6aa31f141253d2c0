"""The way in to what a manifest sells. Faults go to `manifest.found`, and what is faulty is left out of the result.

The readers are imported on first use, so a manifest with only listings does not pay for them.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from storeplan.api import BadInput, Diagnostics, Manifest, Target
from storeplan_providers.model.stores import Store

if TYPE_CHECKING:
    from storeplan_providers.model.catalogue import Catalogue
    from storeplan_providers.model.storefront import Storefront

_STORE_KEYS = (
    "price",
    "prices",
    "base_territory",
    "policy",
    "price_start",
    "sales",
    "territories",
    "grace_period",
    "promoted",
)
# A manifest can be neither hashed nor weakly held. Its diagnostics can, and live just as long.
_catalogues: "WeakKeyDictionary[Diagnostics, dict[tuple[str, str], Catalogue]]" = WeakKeyDictionary()


def catalogue(manifest: Manifest, app: str, store: Store) -> "Catalogue | None":
    """None if the app is not on the store, or says nothing about selling."""
    tree = manifest.tree["apps"][app]
    if store.key not in tree or not (
        tree.get("products") or tree.get("groups") or any(key in tree[store.key] for key in _STORE_KEYS)
    ):
        return None
    known = _catalogues.setdefault(manifest.found, {})
    if (app, store.key) not in known:
        from storeplan_providers.model.selling.app import read_catalogue

        known[app, store.key] = read_catalogue(manifest, app, store)
    return known[app, store.key]


def storefront(manifest: Manifest, app: str) -> "Storefront | None":
    """None if the app has no `revenuecat` block."""
    if "revenuecat" not in manifest.tree["apps"][app]:
        return None
    from storeplan_providers.model.selling.offerings import read_storefront

    return read_storefront(manifest, app, lambda store: catalogue(manifest, app, store))


def check_products(manifest: Manifest, store: Store) -> None:
    """Finds every fault in what the manifest's apps sell on this store."""
    for app in manifest.tree.child("apps"):
        catalogue(manifest, app, store)
        storefront(manifest, app)


def for_status(manifest: Manifest, target: Target, with_products: Callable[[Manifest, Target], Target]) -> Target:
    """`status` has to tell of a sale that is overdue, so an app with sales gets the wants of what it sells."""
    app = manifest.tree["apps"][target.app]
    products = [app.child("products").child(key) for key in app.child("products")]
    blocks = [*products, *(block.child(target.store) for block in (app, *products))]
    if not any("sales" in block for block in blocks):
        return target
    try:
        return with_products(manifest, target)
    except BadInput:  # `status` must work whatever is wrong with the manifest.
        return target
