"""One-time products and their purchase options."""

from collections.abc import Sequence

from storeplan_sandbox.play.errors import invalid
from storeplan_sandbox.play.products import checks, money
from storeplan_sandbox.play.products.product import Parts, Products
from storeplan_sandbox.wire import Json

_TAX_DEFAULTS = {"withdrawalRightType": "WITHDRAWAL_RIGHT_DIGITAL_CONTENT"}


class OneTimeProducts(Products):
    noun = "one-time product"
    plural = "oneTimeProducts"
    message = "OneTimeProduct"
    id_pattern = r"[a-z0-9][a-z0-9_.]*"
    required_text = ("title", "description")
    parts = "purchaseOptions"
    part_noun = "purchase option"
    regional = "regionalPricingAndAvailabilityConfigs"
    elsewhere = "newRegionsConfig"

    @property
    def _held(self) -> dict[str, Json]:
        return self.catalogue.one_time_products

    def _settled(self, new: Json, old: Json, mask: Sequence[str], version: money.Version) -> Json:
        settled = super()._settled(new, old, mask, version)
        self.catalogue.legacy.pop(new["productId"], None)  # A write through this API migrates it for good.
        return settled | {"regionsVersion": {"version": version.name}}

    def _check_parts(self, parts: dict[str, Json], before: dict[str, Json]) -> None:
        if missing := sorted(before.keys() - parts.keys()):
            raise invalid(f"Product must list all of its existing purchase options. Missing: {', '.join(missing)}")
        if not parts:
            raise invalid("A one-time product needs at least one purchase option.")
        if sum("legacyCompatible" in part.get("buyOption", ()) for part in parts.values()) > 1:
            raise invalid("At most one purchase option can be legacy compatible.")

    def _settled_part(self, part: Json, old: Json) -> Json:
        if checks.one_of(part, "buyOption", "rentOption") == "rentOption" and "rentalPeriod" not in part["rentOption"]:
            raise invalid("A rent option needs a rental period.")
        before = checks.keyed(old, self.regional)
        for config in part.get(self.regional, ()):
            check_availability(config["regionCode"], config, before.get(config["regionCode"]))
            if config["availability"] != "NO_LONGER_AVAILABLE" and "price" not in config:
                raise invalid(f"Price for {config['regionCode']} must be set.")
        if self.elsewhere in part:
            check_availability("new regions", part[self.elsewhere], old.get(self.elsewhere))
        return part | {"taxAndComplianceSettings": _TAX_DEFAULTS | part.get("taxAndComplianceSettings", {})}


def check_availability(place: str, config: Json, old: Json | None) -> None:
    if "availability" not in config:
        raise invalid(f"Availability for {place} must be specified.")
    was_sold = old is not None and old["availability"] in ("AVAILABLE", "NO_LONGER_AVAILABLE")
    if config["availability"] == "NO_LONGER_AVAILABLE" and not was_sold:
        raise invalid(f"Availability for {place} can only be NO_LONGER_AVAILABLE after it was AVAILABLE.")


class PurchaseOptions(Parts):
    parent = OneTimeProducts
    ids = ("productId", "purchaseOptionId")
    noun = parent.part_noun
    plural = parent.plural
    request_name = "PurchaseOption"
