"""From a manifest to what its apps want in RevenueCat."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from storeplan.api import Declared, Json, Manifest, Origin, Target, Want
from storeplan_providers.model.products import storefront
from storeplan_providers.model.roles import on_sale_address
from storeplan_providers.model.storefront import Entitlement, Item, Named, Offering, Storefront
from storeplan_providers.model.stores import STORES
from storeplan_providers.revenuecat.sharing import SharedByApps


def declare(manifest: Manifest) -> list[Target]:
    """Faults go to `manifest.found`."""
    apps = manifest.tree.child("apps")
    fronts = {name: front for name in apps if (front := storefront(manifest, name))}
    targets = []
    for name, shared in SharedByApps.by_app(fronts, manifest.found).items():
        front = fronts[name]
        identifiers = {key: apps[name].child(key).get(store.id_key) for key, store in STORES.items()}
        wants = tuple(_App(name, front, shared).wants())
        project = front.project.value if front.project else ""
        targets.append(Target(name, "revenuecat", known_as(identifiers), front.origin, wants, front.account, project))
    return targets


def known_as(identifiers: Mapping[str, str | None]) -> str:
    """Evidence is kept per app, under its identifier on the first store that it is on."""
    return next(filter(None, map(identifiers.get, STORES)), "")


@dataclass(frozen=True)
class _App:
    name: str
    front: Storefront
    shared: SharedByApps

    def wants(self) -> Iterator[Want]:
        front = self.front
        for app in front.apps:
            yield self._named("app", f"app/{app.key}", app, {"store": app.key, "app": app.identifier})
        # By identifier, since the purchase options of one Play product are one product here.
        unlocked: dict[tuple[str, str], set[str]] = {}
        for each in front.entitlements:
            yield self._entitlement(each)
            for item in each.items:
                unlocked.setdefault((item.store, item.identifier), set()).add(each.key)
        for item in front.items:
            yield self._product(item, unlocked.get((item.store, item.identifier)))
        for offering in front.offerings:
            yield from self._offering(offering)

    def _entitlement(self, entitlement: Entitlement) -> Want:
        want = self._named(
            "entitlement", f"entitlement/{entitlement.key}", entitlement, {"entitlement": entitlement.key}
        )
        if self.shared.entitlements[entitlement.key]:
            return want
        fields = {**want.fields, "key": Declared(entitlement.key, entitlement.origin)}
        return replace(want, fields=fields, implied=("key",), source=tuple(self.shared.entitlements))

    def _product(self, item: Item, entitlements: set[str] | None) -> Want:
        product = item.product
        values = {"identifier": item.identifier, "type": product.type}
        fields = {name: Declared(value, item.origin) for name, value in values.items()} | dict(item.fields)
        if entitlements:
            fields["entitlements"] = Declared(sorted(entitlements), item.origin)
        said = product.fields.get("legacy_compatible")
        want = self._want(
            "product",
            _path(item),
            item.origin,
            fields,
            {"product": item.key, "store": item.store},
            store=item.store,
            app=next(app.identifier for app in self.front.apps if app.key == item.store),
            identifier=item.identifier,
            legacy=product.id if (said.value if said else product.defaults.get("legacy_compatible")) else "",
            sold_at=on_sale_address(self.name, item.store, item.key),
        )
        return replace(want, source=product)

    def _offering(self, offering: Offering) -> Iterator[Want]:
        path, key, current = f"offering/{offering.key}", {"offering": offering.key}, self.front.current
        first = [self._address(f"offering/{current.value}")] if current and current.value != offering.key else []
        yield self._named("offering", path, offering, key, follows=first)
        packages: list[str] = []
        for each in offering.packages:
            links = {item.store: Declared(item.identifier, each.origin) for item in each.items}
            want = self._want(
                "package",
                own := f"{path}/package/{each.key}",
                each.origin,
                {**each.fields, **links},
                key | {"package": each.key},
                name=self.shared.name(own, each),
                products={item.store: self._address(_path(item)) for item in each.items},
                # A new package goes last whatever its position says, so they are made in turn.
                follows=packages[:],
            )
            packages.append(want.address)
            yield want
        if len(packages) > 1:
            fields = {"packages": Declared([each.key for each in offering.packages], offering.origin)}
            yield self._want(
                "order", f"{path}/order", offering.origin, fields, key, of_all_apps=self.shared.order[offering.key]
            )
        if current and current.value == offering.key:
            sold_at = self.shared.sold_at[offering.key]
            yield self._want(
                "current", "current", current.origin, {"offering": current}, {}, packages=packages, sold_at=sold_at
            )

    def _named(self, kind: str, path: str, named: Named, key: dict[str, str], **options: Json) -> Want:
        return self._want(kind, path, named.origin, named.fields, key, name=self.shared.name(path, named), **options)

    def _want(
        self, kind: str, path: str, at: Origin, fields: Mapping[str, Declared], key: dict[str, str], /, **options: Json
    ) -> Want:
        # With the project among its options, a saved plan goes stale if another is named.
        options["project"] = self.front.project and self.front.project.value
        return Want(f"revenuecat.{kind}", self._address(path), at, fields, key, options)

    def _address(self, path: str) -> str:
        return f"{self.name}/revenuecat/{path}"


def _path(item: Item) -> str:
    return f"product/{item.key}/{item.store}"
