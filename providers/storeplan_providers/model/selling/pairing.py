"""For the first `pull`: works out which of the stores' products are the same product, and what its key is to be."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from storeplan.api import Map, Values
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.stores import APPLE, PLAY, STORES


@dataclass(frozen=True)
class Sold:
    """One pulled product on one store."""

    store: str
    key: str  # As that store's arranger named it.
    values: Values  # All that the manifest would say of it there, with no `apple:` or `play:` block inside.

    @property
    def id(self) -> str:
        return str(self.values.get("id", self.key))

    @property
    def plan(self) -> str:
        """On Play, the id of its base plan or purchase option."""
        values = self.values
        return str(values.get("base_plan") or values.get("purchase_option") or values.get("period", "buy").lower())

    @property
    def identifier(self) -> str:
        """As RevenueCat has it."""
        return f"{self.id}:{self.plan}" if self.store == PLAY.key and "period" in self.values else self.id

    def is_declared_as(self, product: Product) -> bool:
        if product.id != self.id:
            return False
        if self.store == APPLE.key:
            return True
        if "plan" in product.fields:
            return product.plan == self.plan
        return (product.period.value if product.period else None) == self.values.get("period")


SoldByStore = dict[str, Sold]  # One product of the manifest.


def sold_on(store: str, fragment: Values) -> list[Sold]:
    return [Sold(store, key, _flat(block, store)) for key, block in fragment.get("products", {}).items()]


def _flat(block: Values, store: str) -> Values:
    """Moves the values of the store's own block up, where they replace the shared ones."""
    values = {name: value for name, value in block.items() if name not in STORES}
    for name, value in block.get(store, {}).items():
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    if values.get("introductory"):
        values["introductory"] = _flat(values["introductory"], store)
    if "locales" in values:
        values["locales"] = {code: _flat(text, store) for code, text in values["locales"].items()}
    return values


def paired(
    sold: Iterable[Sold],
    app: Map,
    known: Mapping[str, Iterable[Product]],
    offered_together: Iterable[tuple[str, str]],
) -> dict[str, SoldByStore]:
    """The products by the key that each is to have in the manifest.

    `app` is what the manifest has under `apps.APP` so far, and `known` are its products by store. `offered_together`
    has the App Store and Play identifiers that share a RevenueCat package.
    """
    products: dict[str, SoldByStore] = {}
    undeclared = []
    for each in sold:
        keys = (product.key for product in known.get(each.store, ()) if each.is_declared_as(product))
        if key := next((key for key in keys if each.store not in products.get(key, ())), None):
            products.setdefault(key, {})[each.store] = each
        else:
            undeclared.append(each)
    partners = {play: apple for apple, play in offered_together}
    for each in undeclared:
        key = _apple_twin(each, partners, products, app) or _own_key(each, products, app)
        products.setdefault(key, {})[each.store] = each
    return products


def _apple_twin(sold: Sold, partners: Mapping[str, str], products: Mapping[str, SoldByStore], app: Map) -> str | None:
    """For a Play product: the key of a new App Store product with the same period, and the same id or package."""
    if sold.store != PLAY.key:
        return None
    for key, stores in products.items():
        if stores.keys() != {APPLE.key} or key in app.child("products"):
            continue
        apple = stores[APPLE.key]
        same_period = apple.values.get("period") == sold.values.get("period")
        if same_period and apple.id in (sold.id, partners.get(sold.identifier)):
            return key
    return None


def _own_key(sold: Sold, products: Mapping[str, SoldByStore], app: Map) -> str:
    key, declared = sold.key, app.child("products")
    if key in declared and sold.store not in app:
        return key  # The store is new to the app, and the manifest knows this product from the other store.
    while key in products or key in declared:
        key = f"{key}-{sold.store}"
    return key
