"""Finds the name under which a manifest has a locale."""

from storeplan.api import Map
from storeplan_providers.model.stores import Store


def spelling(code: str, locales: Map, store: Store) -> str | None:
    """The key of `locales` that means this code on this store, such as `de` for `de-DE`."""

    def meaning(name: str) -> str | None:
        block = locales.child(name)
        return block.child(store.key).get("locale") or block.get("locale") or store.locales.resolve(name)

    return code if code in locales else next((name for name in locales if meaning(name) == code), None)
