"""RevenueCat's side of an app: its products, what they unlock, and the paywalls that show them."""

import json
from collections.abc import Callable, Iterator, Mapping

from storeplan.api import Declared, Diagnostics, Manifest, Map, Origin, did_you_mean, tidy
from storeplan_providers.model.catalogue import Catalogue
from storeplan_providers.model.selling.app import no_such_product
from storeplan_providers.model.selling.typos import entitlement_typo
from storeplan_providers.model.storefront import Entitlement, Item, Offering, Package, StoreApp, Storefront
from storeplan_providers.model.stores import PLAY, STORES, Store

_MAX_KEY, _MAX_NAME, _MAX_METADATA = 200, 1000, 4000
_STORE_NAMES = {"apple": "App Store", "play": "Play Store"}
_STANDARD_PACKAGES = {
    "$rc_weekly": "P1W",
    "$rc_monthly": "P1M",
    "$rc_two_month": "P2M",
    "$rc_three_month": "P3M",
    "$rc_six_month": "P6M",
    "$rc_annual": "P1Y",
    "$rc_lifetime": None,
}


def read_storefront(manifest: Manifest, name: str, sold_on: Callable[[Store], Catalogue | None]) -> Storefront:
    """`sold_on` gives what the app sells on a store."""
    return _Reader(manifest, name, sold_on).storefront()


class _Reader:
    def __init__(self, manifest: Manifest, name: str, sold_on: Callable[[Store], Catalogue | None]) -> None:
        self._name = name
        self._found = manifest.found
        self._sold_on = sold_on
        self._tree: Map = manifest.tree["apps"][name]
        self._block, self._products = self._tree.child("revenuecat"), self._tree.child("products")
        self._stores = [
            store for store in STORES.values() if store.key in self._tree and self._block.get(store.key) is not False
        ]
        self._items = {(item.key, item.store): item for item in self._read_items()}

    def storefront(self) -> Storefront:
        block, origin = self._block, self._tree.at["revenuecat"]
        apps = tuple(
            StoreApp(
                store.key,
                block.at.get(store.key, origin),
                *_named(block.child(store.key), f"{self._name} ({_STORE_NAMES[store.key]})", self._found),
                self._tree[store.key].get(store.id_key, ""),
            )
            for store in self._stores
        )
        offerings = block.child("offerings")
        current = Declared(str(block["current"]), block.at["current"]) if "current" in block else None
        if current and current.value not in offerings:
            remedy = did_you_mean(current.value, offerings, "Declare it under `offerings`.")
            self._found.error("unknown-offering", f"`{current.value}` is not an offering.", current.origin, remedy)
            current = None
        return Storefront(
            origin,
            Declared(block["project"], block.at["project"]) if "project" in block else None,
            block.get("account", ""),
            apps,
            tuple(self._items.values()),
            tuple(self._entitlements()),
            tuple(self._offering(key, each, offerings.at[key]) for key, each in offerings.items()),
            current,
        )

    def _read_items(self) -> Iterator[Item]:
        for store in self._stores:
            sold = self._sold_on(store)
            for product in sold.products if sold else ():
                block = self._products[product.key]
                if block.get("revenuecat") is not False:
                    planned = store is PLAY and product.type == "subscription"
                    identifier = f"{product.id}:{product.plan}" if planned else product.id
                    fields, _ = _named(block.child("revenuecat"), "", self._found)
                    yield Item(product.key, product.origin, fields, {}, store.key, identifier, product)

    def _entitlements(self) -> Iterator[Entitlement]:
        declared = self._block.child("entitlements")
        origins = dict(declared.at)
        items: dict[str, dict[tuple[str, str], Item]] = {key: {} for key in declared}
        for place, item in self._items.items():
            for written, origin in self._products[item.key].listed("entitlements"):
                key = str(written)
                if len(key) > _MAX_KEY or "/" in key:
                    message = f"An entitlement's key has at most {_MAX_KEY} characters, and no `/`."
                    self._found.error("bad-id", message, origin, "Rename it.")
                    continue
                if key not in origins and (fault := entitlement_typo(key, origin, origins)):
                    self._found.warn(fault.code, fault.message, origin, fault.remedy)
                origins.setdefault(key, origin)
                items.setdefault(key, {})[place] = item
        for key, linked in items.items():
            fields, defaults = _named(declared.child(key), key, self._found)
            yield Entitlement(key, origins[key], fields, defaults, tuple(linked.values()), key in declared)

    def _offering(self, key: str, block: Map, origin: Origin) -> Offering:
        fields, defaults = _named(block, key, self._found)
        if "metadata" in block:
            text = json.dumps(block["metadata"], ensure_ascii=False, separators=(",", ":"))
            fields["metadata"] = Declared(json.loads(text), block.at["metadata"])
            if len(text) > _MAX_METADATA:
                message = f"`metadata` has {len(text):,} characters as JSON, and RevenueCat takes {_MAX_METADATA:,}."
                self._found.error("too-long", message, block.at["metadata"], "Shorten it.")
        packages = block.child("packages")
        listed = tuple(self._package(name, packages, position) for position, name in enumerate(packages, 1))
        return Offering(key, origin, fields, defaults, listed)

    def _package(self, key: str, packages: Map, position: int) -> Package:
        origin, block = packages.at[key], packages.child(key)
        if not isinstance(packages[key], Map):
            block.put("product", packages[key], origin)
        items, faulty = [], False
        for store in self._stores:
            said = store.key if store.key in block else "product"
            if block.get(said, False) is False:
                continue
            name = str(block[said])
            if item := self._items.get((name, store.key)):
                items.append(item)
                self._check_fit(key, item, block.at[said])
            elif name not in self._products:
                faulty = True
                no_such_product(name, block.at[said], self._tree, self._found)
            elif all(self._products[name].get(each) is not False for each in (store.key, "revenuecat")):
                faulty = True  # The product's own fault is reported where it stands.
            elif said == "product":
                message = f"`{key}` is empty on {store.title}, since `{name}` is left out there."
                remedy = f"Write `{{product: {name}, {store.key}: OTHER}}`, or `{store.key}: false` if that is meant."
                self._found.warn("empty-package", message, origin, remedy)
        if not items and not faulty:
            message = f"`{key}` leads to no product on any store."
            self._found.error("unknown-product", message, origin, "Name a product that is in RevenueCat.")
        return Package(key, origin, *_named(block, key, self._found), position, tuple(items))

    def _check_fit(self, key: str, item: Item, origin: Origin) -> None:
        product = item.product
        if product.type != "consumable" and "entitlements" not in self._products[item.key]:
            message = f"`{item.key}` is in a package and has no entitlement, so buying it unlocks nothing."
            remedy = "Add `entitlements: [NAME]` to it, or `entitlements: []` if that is meant."
            self._found.warn("no-entitlement", message, product.origin, remedy)
        period = product.period.value if product.period else None
        if product.type != "non_renewing" and _STANDARD_PACKAGES.get(key, period) != period:
            message = f"`{key}` holds `{item.key}`, which {f'lasts {period}' if period else 'is not a subscription'}."
            self._found.warn("package-mismatch", message, origin, "Check the product, or choose another package key.")


def _named(block: Map, default: str, found: Diagnostics) -> tuple[dict[str, Declared], Mapping[str, str]]:
    """The fields and the defaults of something that has a display name."""
    if "name" not in block:
        return {}, {"name": default}
    name = Declared(tidy(str(block["name"])), block.at["name"])
    if not 0 < len(name.value) <= _MAX_NAME:
        found.error("bad-value", f"A name in RevenueCat has 1 to {_MAX_NAME:,} characters.", name.origin, "Correct it.")
    return {"name": name}, {}
