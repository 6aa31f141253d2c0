"""A product must leave RevenueCat's current offering before it goes off sale, or the paywall shows what is not sold."""

from storeplan.api import Map, Role
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.roles import OFF_THE_PAYWALL
from storeplan_providers.model.selling.layers import Layers

_WAY_OUT = "Put another product into its package, or make another offering `current`."


def before_retiring(app: Layers, name: str, product: Product) -> tuple[Role, ...]:
    """What the change that takes the product off sale has to await."""
    tree, store = app.blocks[0], app.store.key
    if not product.is_retired or "revenuecat" not in tree:
        return ()
    if tree.child("revenuecat").get(store) is False or tree["products"][product.key].get("revenuecat") is False:
        return ()
    shown = _is_in_current(tree, product.key, store)
    if shown:
        message = f"`{product.key}` is not on sale, and the current offering shows it."
        app.found.warn("retired-in-offering", message, product.fields["on_sale"].origin, _WAY_OUT)
    address = f"{name}/revenuecat/product/{product.key}/{store}"
    return (Role(address, OFF_THE_PAYWALL, if_selected=not shown, takes=_WAY_OUT, comes_by_waiting=False),)


def _is_in_current(tree: Map, key: str, store: str) -> bool:
    """Whether the offering that the manifest makes current has the product on that store."""
    block = tree.child("revenuecat")
    packages = block.child("offerings").child(str(block.get("current", ""))).child("packages")
    held = (each.get(store, each.get("product")) if isinstance(each, Map) else each for each in packages.values())
    return key in map(str, held)
