"""What RevenueCat's wants carry besides their fields."""

from typing import NotRequired

from storeplan.api import Want, WantOptions


class InProject(WantOptions):
    # Every declared want has it, so that a saved plan goes stale if the manifest names another project.
    project: NotRequired[str | None]


class NameOptions(InProject):
    name: str  # The display name to create it with, if the manifest declares none.
    follows: NotRequired[list[str]]  # For an offering or package: the addresses of those to be made before it.


class PackageOptions(NameOptions):
    products: dict[str, str]  # By store, the address of the RevenueCat product that it holds.


class StoreProductOptions(InProject):
    store: str
    app: str  # The bundle id or package name.
    identifier: str  # As RevenueCat has it, such as `pro:p1y` on Google Play.
    legacy: str  # The bare id under which RevenueCat may have a Play subscription from before 2023. Otherwise empty.
    sold_at: str  # The address of the store's resource that puts the product on sale.


class OrderOptions(InProject):
    of_all_apps: list[str]  # The keys of the offering's packages in order, over all apps of the project.


class CurrentOptions(InProject):
    packages: list[str]  # The addresses of the offering's packages.
    sold_at: list[str]  # The `sold_at` of every product in them, over all apps of the project.


def product_options(want: Want) -> StoreProductOptions:
    return want.options_as(StoreProductOptions)


def package_products(want: Want) -> dict[str, str]:
    return want.options_as(PackageOptions)["products"]
