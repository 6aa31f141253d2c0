"""The options of this package's wants: what a manifest declares, but what is never compared with the store."""

from typing import TypedDict

from storeplan.api import Earlier, Json, Want, WantOptions


class SaleOption(TypedDict):
    """One sale, as plans and the journal keep it."""

    start: str
    end: str
    active: bool
    terms: str
    costs: dict[str, str] | str  # The prices by territory, or the discount.
    territories: list[Json] | None  # Whether it means "all except", and then the territories that it lists.


class PriceOptions(WantOptions, total=False):
    base: str  # The territory from whose price Apple converts the others.
    by_policy: list[str]  # The territories whose price comes from a policy.
    start: str
    existing_subscribers: str
    sales: dict[str, SaleOption]  # By name.


# `except` is there, perhaps empty, whenever the manifest means all territories and not a list of them.
TerritoryOptions = TypedDict("TerritoryOptions", {"except": list[str]}, total=False)


class OfferOptions(PriceOptions, TerritoryOptions, total=False):
    mode: str
    duration: str | None
    count: int
    discount: str
    sold_in: list[str]  # Where its product is on sale.
    defaults: dict[str, Json]  # What a new offer gets for the fields that are not declared.


class ProductOptions(WantOptions, total=False):
    reference_name: str  # For a new product that declares none.


class GroupTextOptions(WantOptions, total=False):
    name: str  # For a group that would otherwise have no display name at all.


class CodeBatchOptions(WantOptions):
    environment: str  # `production` or `sandbox`.


class PromotedOptions(WantOptions):
    keys: dict[str, str]  # Each product's key in the manifest, by its id.


def price_options(declaration: Want | Earlier) -> PriceOptions:
    return declaration.options_as(PriceOptions)


def offer_options(declaration: Want | Earlier) -> OfferOptions:
    return declaration.options_as(OfferOptions)


def sale_options(declaration: Want | Earlier) -> dict[str, SaleOption]:
    return price_options(declaration).get("sales", {})
