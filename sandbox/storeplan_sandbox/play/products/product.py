"""What one-time products and subscriptions share: listings, one space of ids, and parts that are priced by region."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.base import Key, Resources, Switched
from storeplan_sandbox.play.store import App
from storeplan_sandbox.wire import Json

RESERVED_SECONDS = 7 * 86400


class Products(Resources):
    ids = ("productId",)
    required_text: ClassVar[Key]
    # The field that holds the base plans or purchase options, and these fields' names within one of them.
    parts: ClassVar[str]
    part_noun: ClassVar[str]
    regional: ClassVar[str]
    elsewhere: ClassVar[str]

    @abstractmethod
    def _check_parts(self, parts: dict[str, Json], before: dict[str, Json]) -> None: ...

    @abstractmethod
    def _settled_part(self, part: Json, old: Json) -> Json: ...

    @property
    def _app(self) -> App:
        return self.store.apps[self.path["packageName"]]

    def delete(self) -> None:
        product_id = self.get()["productId"]
        del self._held[product_id]
        self.catalogue.reserved[product_id] = self.store.conditions.now() + RESERVED_SECONDS

    def _settled(self, new: Json, old: Json, mask: Sequence[str], version: money.Version) -> Json:
        catalogue, product_id = self.catalogue, new["productId"]
        held = product_id in catalogue.one_time_products or product_id in catalogue.subscriptions
        if not old and (held or catalogue.reserved.get(product_id, 0) > self.store.conditions.now()):
            raise invalid(f"Product ID already in use: {product_id}.")
        if not old and self.settings.play_products_need_billing and not self._app.has_billing():
            raise invalid("Can't create product. To fix, request billing permission.")
        if "listings" in mask:
            new["listings"] = self._listings(checks.keyed(new, "listings"))
        if self.parts not in mask:
            return new
        sent, before = checks.keyed(new, self.parts), checks.keyed(old, self.parts)
        self._check_parts(sent, before)
        parts = [self._part(name, part, before.get(name, {}), version) for name, part in sent.items()]
        return checks.with_list(new, self.parts, parts)

    def _listings(self, listings: dict[str, Json]) -> list[Json]:
        default = self._app.content.details["defaultLanguage"]
        if default not in listings:
            raise invalid(f"The listings must include the app's default language, {default}.")
        for language, listing in listings.items():
            if language not in self.store.languages:
                raise invalid(f"The requested language is not currently supported: {language}.")
            checks.check_listing(listing, self.required_text)
        return [
            listing | {name: self.settings.rewritten(listing[name]) for name in {"title", "description"} & set(listing)}
            for listing in listings.values()
        ]

    def _part(self, name: str, part: Json, old: Json, version: money.Version) -> Json:
        checks.check_id(name, checks.PART_ID, self.part_noun)
        checks.check_tags(part)
        regions, before = checks.keyed(part, self.regional), checks.keyed(old, self.regional)
        for region, config in regions.items():
            money.currency_of(region, version)
            if "price" in config:
                regions[region] = config | {"price": money.regional(config["price"], region, version)}
                if self.settings.play_low_ceiling != "none":
                    money.check_ceiling(regions[region]["price"], region)
        # An old version has no way to name a region that came later, so that one stays as it is.
        regions |= {region: config for region, config in before.items() if region not in version.currencies}
        if (removed := sorted(before.keys() - regions.keys())) and not self.settings.play_drops_omitted_regions:
            raise invalid(f"Regional configs were removed from the {self.part_noun}: {', '.join(removed)}")
        if self.elsewhere in part:
            money.check_elsewhere(part[self.elsewhere])
        elif self.elsewhere in old:
            raise invalid(f"The {self.part_noun} {name} is missing the other regions config.")
        part = checks.with_list(part, self.regional, regions.values()) | {"state": old.get("state", "DRAFT")}
        return self._settled_part(part, old)


class Parts(Switched):
    """Base plans and purchase options. They live inside their product, and calls on them answer with it."""

    parent: ClassVar[type[Products]]

    @property
    def _products(self) -> Products:
        return self.parent(self.store, self.call, self.path, self.body)

    def _siblings(self, key: Key) -> dict[str, Json]:
        return checks.keyed(self._products._find(key[:1]), self.parent.parts)

    def _find(self, key: Key) -> Json:
        siblings = self._siblings(key)
        if key[1] not in siblings:
            raise self._missing(key)
        return siblings[key[1]]

    def _replace(self, key: Key, changed: Json) -> Json:
        return self._keep(key, self._siblings(key) | {key[1]: changed})

    def _keep(self, key: Key, parts: dict[str, Json]) -> Json:
        product = checks.with_list(self._products._find(key[:1]), self.parent.parts, parts.values())
        return self._products._replace(key[:1], product)
