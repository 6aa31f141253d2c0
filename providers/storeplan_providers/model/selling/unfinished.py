"""Keys that a manifest may hold, and that a store's provider cannot apply yet."""

from storeplan_providers.model.selling.layers import Layers

_UNFINISHED = (
    ("apple", "discount"),
    ("apple", "sales"),
)


def refuse_unfinished(layers: Layers, key: str) -> None:
    if (layers.store.key, key) in _UNFINISHED:
        layers.refuse([key], f"cannot be applied on {layers.store.title} yet")
