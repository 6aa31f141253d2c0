"""What one app has in RevenueCat, derived from its products. `fields` and `defaults` are as in `catalogue`."""

from collections.abc import Mapping
from dataclasses import dataclass

from storeplan.api import Declared, Json, Origin
from storeplan_providers.model.catalogue import Fields, Product


@dataclass(frozen=True, slots=True)
class Named:
    """Anything here may declare a `name`, and all but an `Item` have a default for it."""

    key: str
    origin: Origin
    fields: Fields
    defaults: Mapping[str, Json]


@dataclass(frozen=True, slots=True)
class StoreApp(Named):
    """`key` is the store's."""

    identifier: str


@dataclass(frozen=True, slots=True)
class Item(Named):
    """One product on one store. `identifier` is `subscription:base-plan` for a subscription on Play."""

    store: str
    identifier: str
    product: Product


@dataclass(frozen=True, slots=True)
class Entitlement(Named):
    items: tuple[Item, ...]
    listed: bool  # Under `revenuecat.entitlements`, and not only named by a product.


@dataclass(frozen=True, slots=True)
class Package(Named):
    position: int  # From 1.
    items: tuple[Item, ...]  # At most one for each store.


@dataclass(frozen=True, slots=True)
class Offering(Named):
    """Its fields may also hold `metadata`."""

    packages: tuple[Package, ...]


@dataclass(frozen=True, slots=True)
class Storefront:
    origin: Origin
    project: Declared | None
    account: str
    apps: tuple[StoreApp, ...]
    items: tuple[Item, ...]
    entitlements: tuple[Entitlement, ...]
    offerings: tuple[Offering, ...]
    current: Declared | None  # The key of one of `offerings`.
