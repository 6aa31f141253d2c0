"""For the first `pull`: joins what the stores sell, and what RevenueCat says of it, into one list of products."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from storeplan.api import Diagnostic, PulledApp, Target, Values, merged
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.paying.repricing import territories
from storeplan_providers.model.products import catalogue
from storeplan_providers.model.selling.joining import declarations
from storeplan_providers.model.selling.pairing import Sold, SoldByStore, paired, sold_on
from storeplan_providers.model.stores import APPLE, STORES


class PulledPaywalls(Protocol):
    """What RevenueCat has for the app."""

    def offered_together(self) -> Iterable[tuple[str, str]]:
        """The App Store and Play identifiers that share a package."""

    def settle_types(self, sold: Sequence[Sold]) -> None:
        """Corrects the types that Play could only guess."""

    def fragment(self, entries: Mapping[str, SoldByStore]) -> tuple[Values | None, dict[str, Values]]:
        """The `revenuecat` block, or None if the project lacks the app. And by key, what to add to each product."""


class PulledProducts:
    """Collects what each store sells, and writes `products` once it has them all."""

    def __init__(self, app: PulledApp) -> None:
        self._app = app
        self._fragments: dict[str, Values] = {}
        self._revenuecat: tuple[Target, PulledPaywalls] | None = None

    def add(self, target: Target, fragment: Values) -> None:
        """`fragment` is what would stand under `apps.APP` if the app were on this store alone."""
        self._app.drop_refused(target, fragment)
        self._fragments[target.store] = fragment

    def add_paywalls(self, target: Target, paywalls: PulledPaywalls) -> None:
        self._revenuecat = target, paywalls

    def finish(self) -> None:
        app = self._app
        stores = [store for store in STORES if store in self._fragments]
        by_key = self._paired([each for store in stores for each in sold_on(store, self._fragments[store])])
        products = declarations(by_key, app.declared, stores)
        for store in stores:
            rest = {key: value for key, value in self._fragments[store].items() if key != "products"}
            app.values = merged(app.values, rest)
        _rename_promoted(app.values, by_key)
        revenuecat = self._revenuecat_block(*self._revenuecat, by_key, products) if self._revenuecat else None
        app.found += _pin_warnings(products)
        if products:
            app.values["products"] = products
        if revenuecat is not None:
            app.values["revenuecat"] = revenuecat

    def _paired(self, sold: Sequence[Sold]) -> dict[str, SoldByStore]:
        offered_together: Iterable[tuple[str, str]] = ()
        if self._revenuecat:
            _, paywalls = self._revenuecat
            paywalls.settle_types(sold)
            offered_together = paywalls.offered_together()
        return paired(sold, self._app.declared, self._declared_products(), offered_together)

    def _declared_products(self) -> dict[str, Sequence[Product]]:
        """By store, those that the manifest has already."""
        manifest, name = self._app.manifest, self._app.name
        if manifest is None or name not in manifest.tree.child("apps"):
            return {}
        return {key: own.products for key, store in STORES.items() if (own := catalogue(manifest, name, store))}

    def _revenuecat_block(
        self, target: Target, paywalls: PulledPaywalls, by_key: Mapping[str, SoldByStore], products: Values
    ) -> Values | None:
        """Also adds entitlements and names to `products`."""
        block, additions = paywalls.fragment(by_key)
        if block is None:
            message = f"The RevenueCat project has no app for `{target.app}`, so nothing was pulled from it."
            remedy = "Check that the key is the right project's."
            self._app.found.append(Diagnostic("not-pulled", message, None, remedy, "warning"))
            return None
        # What the manifest declares and RevenueCat lacks is still to be applied. So it is not switched off here.
        is_declared = "revenuecat" in self._app.declared
        for key, addition in additions.items():
            is_pending = is_declared and key in self._app.declared.child("products")
            if addition and not (is_pending and addition.get("revenuecat") is False):
                products.setdefault(key, {}).update(addition)
        if is_declared:
            block = {key: value for key, value in block.items() if value is not False}
        return {"account": target.account} | block if target.account else block


def _pin_warnings(products: Values) -> Iterator[Diagnostic]:
    """A live price that is not today's conversion of the base is pinned, even if only exchange rates have moved."""
    for key, product in products.items():
        blocks = [product, *(product[store] for store in STORES if product.get(store))]
        pins = {territory for block in blocks for territory in block.get("prices", ())}
        if pins and any("price" in block for block in blocks):
            message = (
                f"`{key}` has its price pinned under `prices` in {territories(sorted(pins))}. "
                "Those are not what the store converts the base price to today, and will not follow a new one."
            )
            remedy = (
                "Remove those that nobody set on purpose: they stay as they are until the base changes. "
                "`storeplan prices adjust` moves the base and the pins together."
            )
            yield Diagnostic("pinned-prices", message, None, remedy, "warning")


def _rename_promoted(app: Values, by_key: Mapping[str, SoldByStore]) -> None:
    """The App Store names promoted purchases by their ids, and a manifest by their keys."""
    keys = {sold[APPLE.key].key: key for key, sold in by_key.items() if APPLE.key in sold}
    if promoted := app.get(APPLE.key, {}).get("promoted"):
        app[APPLE.key]["promoted"] = [
            each | {"product": keys[each["product"]]} if isinstance(each, dict) else keys[each] for each in promoted
        ]
