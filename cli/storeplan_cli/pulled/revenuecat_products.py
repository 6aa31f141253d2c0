"""Arranges what was pulled from RevenueCat around the products that the stores have."""

from collections.abc import Iterator, Mapping, Sequence

from storeplan.api import Json
from storeplan.core.want import Pulled
from storeplan_cli.pulled.values import Block
from storeplan_providers.model.selling.pairing import Sold, SoldByStore
from storeplan_providers.model.stores import APPLE, PLAY


class Paywalls:
    """One app's part of a project. `identifiers` are the app's, by store."""

    def __init__(self, pulled: Sequence[Pulled], identifiers: Mapping[str, str]) -> None:
        self._pulled = pulled
        self._identifiers = identifiers
        self._apps = {each.want.key["store"]: each.values for each in self._own("app")}
        self._products = {(each.want.key["store"], each.want.key["identifier"]): each for each in self._own("product")}

    def offered_together(self) -> Iterator[tuple[str, str]]:
        for package in self._of("package"):
            if len(held := self._held(package)) == 2:
                yield held[APPLE.key], held[PLAY.key]

    def settle_types(self, sold: Sequence[Sold]) -> None:
        """Play does not know whether the app consumes a product, and RevenueCat does."""
        for each in sold:
            known = self._products.get((each.store, each.identifier))
            if known and each.store == PLAY.key and "period" not in each.values:
                fitting = [kind for kind in known.values["types"] if kind != "subscription"]
                if fitting and each.values["type"] not in fitting:
                    each.values["type"] = fitting[0]

    def fragment(self, entries: Mapping[str, SoldByStore]) -> tuple[Block | None, dict[str, Block]]:
        """The `revenuecat` block, unless the project lacks the app, and what each product gains."""
        if not self._apps:
            return None, {}
        gains: dict[str, Block] = {}
        keys: dict[tuple[str, str], str] = {}
        for key, entry in entries.items():
            known = self._known(entry)
            gains[key] = _product(known) if known else {"revenuecat": False}
            keys |= {(each.want.key["store"], each.want.key["identifier"]): key for each in known}
        apps = {store: self._apps.get(store, False) for store in self._identifiers}
        block: Block = {store: values for store, values in apps.items() if values != {}}
        used = {name for each in gains.values() for name in each.get("entitlements", ())}
        names = {each.want.key["entitlement"]: each.values for each in self._of("entitlement")}
        block |= {"entitlements": {key: names[key] for key in sorted(used)}} if any(map(names.get, used)) else {}
        offerings = self._offerings(keys)
        block |= {"offerings": offerings} if offerings else {}
        current = next((each.values.get("offering") for each in self._of("current")), None)
        return block | ({"current": current} if current in offerings else {}), gains

    def _known(self, entry: SoldByStore) -> list[Pulled]:
        """Nothing unless RevenueCat has the product for each store, as that type: a manifest cannot say "for one"."""
        kind = next(iter(entry.values())).values["type"]
        known = []
        for sold in (each for store, each in entry.items() if store in self._apps):
            found = self._products.get((sold.store, sold.identifier))
            if not found and sold.values.get("legacy_compatible"):
                found = self._products.get((sold.store, sold.id))
            if not found or kind not in found.values["types"]:
                return []
            known.append(found)
        return known

    def _offerings(self, keys: Mapping[tuple[str, str], str]) -> Block:
        """Those that show something of this app. The others may be another app's."""
        packages: dict[str, Block] = {}
        for each in self._of("package"):
            if held := {store: keys[store, name] for store, name in self._held(each).items() if (store, name) in keys}:
                key = each.want.key["package"]
                package: Block = {} if each.values["name"] == key else {"name": each.values["name"]}
                if len(held) == len(self._apps) and len(products := set(held.values())) == 1:
                    held = {"product": products.pop()}
                written = held["product"] if "product" in held and not package else package | held
                packages.setdefault(each.want.key["offering"], {})[key] = written
        return {
            key: {name: value for name, value in each.values.items() if _survives(value)} | {"packages": packages[key]}
            for each in self._of("offering")
            if (key := each.want.key["offering"]) in packages
        }

    def _held(self, package: Pulled) -> dict[str, str]:
        products = package.values["products"]
        return {app[0]: products[app] for app in self._identifiers.items() if products.get(app)}

    def _of(self, kind: str) -> list[Pulled]:
        return [each for each in self._pulled if each.want.kind == f"revenuecat.{kind}"]

    def _own(self, kind: str) -> list[Pulled]:
        return [
            each for each in self._of(kind) if self._identifiers.get(each.want.key["store"]) == each.want.key["app"]
        ]


def _product(known: Sequence[Pulled]) -> Block:
    """What holds on every store."""
    entitlements = set.intersection(*(set(each.values["entitlements"]) for each in known))
    name, *others = {each.values["name"] for each in known}
    return ({"entitlements": sorted(entitlements)} if entitlements else {}) | (
        {"revenuecat": {"name": name}} if name and not others and _survives(name) else {}
    )


def _survives(value: Json) -> bool:
    """A manifest reads 1.5 as text, and keeps text of several lines in a file."""
    if isinstance(value, dict | list):
        return all(map(_survives, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) and "\n" not in str(value)
