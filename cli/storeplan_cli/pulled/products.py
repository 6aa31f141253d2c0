"""Makes one declaration of each product out of what the stores have, beside those that the manifest has already."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from storeplan.api import Map, Origin
from storeplan_cli.pulled.values import Block, joined_locales
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.money import Money
from storeplan_providers.model.stores import APPLE, PLAY, STORES
from storeplan_providers.model.territories import CURRENCIES

_SAID_ONCE = (("type",), ("period",), ("price", "base_territory"), ("territories",), ("sales",))
_TERMS = ("trial", "discount", "price", "base_territory", "prices", "periods", "duration")
_APPLE_ALONE = ("group", "level", "reference_name", "family_sharing", "review")


@dataclass(frozen=True)
class Existing:
    """The app as the manifest has it, with its products by store."""

    tree: Map = field(default_factory=lambda: Map(Origin("")))
    products: Mapping[str, Iterable[Product]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sold:
    """One product on one store. `values` is all that it says there, with nothing left in a store's block."""

    store: str
    key: str
    values: Block

    @property
    def id(self) -> str:
        return str(self.values.get("id", self.key))

    @property
    def plan(self) -> str:
        values = self.values
        return str(values.get("base_plan") or values.get("purchase_option") or values.get("period", "buy").lower())

    @property
    def identifier(self) -> str:
        """As RevenueCat has it."""
        return f"{self.id}:{self.plan}" if self.store == PLAY.key and "period" in self.values else self.id

    def is_declared_as(self, product: Product) -> bool:
        if product.id != self.id or self.store == APPLE.key:
            return product.id == self.id
        if "plan" in product.fields:
            return product.plan == self.plan
        return (product.period and product.period.value) == self.values.get("period")


Entry = dict[str, Sold]  # One product of the manifest, by store.


def sold_on(store: str, fragment: Block) -> list[Sold]:
    return [Sold(store, key, _flat(block, store)) for key, block in fragment.get("products", {}).items()]


def paired(sold: list[Sold], existing: Existing, offered_together: Iterable[tuple[str, str]]) -> dict[str, Entry]:
    """By the key that each is to have. `offered_together` has App Store and Play identifiers that share a package."""
    entries: dict[str, Entry] = {}
    rest = []
    for each in sold:
        keys = (product.key for product in existing.products.get(each.store, ()) if each.is_declared_as(product))
        if key := next((key for key in keys if each.store not in entries.get(key, ())), None):
            entries.setdefault(key, {})[each.store] = each
        else:
            rest.append(each)
    declared = existing.tree.child("products")
    partners = {play: apple for apple, play in offered_together}
    for each in rest:
        wanted = (each.id, partners.get(each.identifier))
        key = _twin(each, wanted, entries, declared) if each.store == PLAY.key else None
        if key is None and each.key in declared and each.store not in existing.tree:
            key = each.key  # The store is new to the app, and has a product that the manifest knows from the other.
        if key is None:
            key = each.key
            while key in entries or key in declared:
                key = f"{key}-{each.store}"
        entries.setdefault(key, {})[each.store] = each
    return entries


def _twin(play: Sold, ids: tuple[str | None, ...], entries: Mapping[str, Entry], declared: Map) -> str | None:
    for key, entry in entries.items():
        alone = entry.get(APPLE.key) if len(entry) == 1 and key not in declared else None
        if alone and alone.id in ids and alone.values.get("period") == play.values.get("period"):
            return key
    return None


def declarations(entries: Mapping[str, Entry], existing: Existing, pulled_from: Iterable[str]) -> Block:
    """What goes under `products`. One that is declared already gains only a store that is new to the app."""
    declared = existing.tree.child("products")
    new_stores = [store for store in pulled_from if store not in existing.tree]
    stores = [store for store in STORES if store in existing.tree or store in new_stores]
    products = {key: _declaration(key, entry, stores) for key, entry in entries.items() if key not in declared}
    for key, block in declared.items():
        for store in (store for store in new_stores if store not in block):
            own = entries.get(key, {}).get(store)
            # Play only guesses the type of a one-time product.
            values = own and {
                name: each for name, each in _own(key, own).items() if name != "type" or "type" not in block
            }
            products.setdefault(key, {})[store] = values or False
    return products


def _declaration(key: str, entry: Entry, stores: list[str]) -> Block:
    own = {store: _own(key, each) for store, each in entry.items()}
    if len(own) == 2:
        own[PLAY.key]["type"] = own[APPLE.key]["type"]  # Play does not know whether the app consumes a product.
    shared = _lifted(list(own.values()), _SAID_ONCE)
    tables = [values.setdefault("prices", {}) for values in own.values()]
    # A currency that is news to our tables is taken only from a line that one store reads.
    usual = [code for code, price in tables[0].items() if len(own) == 1 or _is_as_listed(code, price)]
    shared["prices"] = _lifted(tables, [(code,) for code in usual])
    offers = [values.setdefault("introductory", {}) for values in own.values()]
    if terms := _lifted(offers, [_TERMS]):
        shared["introductory"] = terms | _lifted(offers, [("territories",), ("start",), ("end",)])
    shared |= _lifted([own.get(APPLE.key, {})], [_APPLE_ALONE])
    texts = {store: own.get(store, {}).pop("locales", {}) for store in STORES}
    shared["locales"] = joined_locales(texts, list(own))
    return _filled(shared | {store: _filled(own[store]) if store in own else False for store in stores})


def _is_as_listed(code: str, price: str) -> bool:
    return all(table.get(code) == Money.of(price).currency for table in CURRENCIES.values())


def _lifted(blocks: list[Block], groups: Iterable[tuple[str, ...]]) -> Block:
    """Takes out what all blocks agree on. The keys of a group go together or not at all."""
    shared: Block = {}
    for names in groups:
        first, *others = ({name: block[name] for name in names if name in block} for block in blocks)
        if all(each == first for each in others):
            shared |= first
    for block in blocks:
        for name in shared:
            del block[name]
    return shared


def _filled(block: Block) -> Block:
    return {name: value for name, value in block.items() if value != {}}


def _own(key: str, sold: Sold) -> Block:
    values = {name: value for name, value in sold.values.items() if name != "id"}
    return ({"id": sold.id} if sold.id != key else {}) | values


def _flat(block: Block, store: str) -> Block:
    """A store's block beats what stands around it."""
    values = {name: value for name, value in block.items() if name not in STORES}
    for name, value in block.get(store, {}).items():
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    if values.get("introductory"):
        values["introductory"] = _flat(values["introductory"], store)
    if "locales" in values:
        values["locales"] = {code: _flat(text, store) for code, text in values["locales"].items()}
    return values
