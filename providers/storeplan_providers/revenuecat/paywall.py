"""Whether the current offering shows a product that is to go off sale."""

from dataclasses import replace

from storeplan.api import Roles, Seen, Want
from storeplan_providers.model.roles import OFF_THE_PAYWALL
from storeplan_providers.revenuecat.options import (
    product_options,
)
from storeplan_providers.revenuecat.project import RevenueCatObject
from storeplan_providers.revenuecat.view import RevenueCatView


async def with_paywall_role(view: RevenueCatView, want: Want, product: RevenueCatObject | None, seen: Seen) -> Seen:
    """Adds whether the product is off the paywall now, and whether it will be once the manifest is applied.

    A store waits for that before it takes the product off sale, so that no paywall shows what cannot be bought.
    """
    project, store = await view.project(), want.key["store"]
    offerings = {each.key.name: each for each in await project.all("offering")}
    now = [name for name, each in offerings.items() if each.body.get("is_current")]
    current = view.wants.get(view.address("current"))
    afterwards = [current.values["offering"]] if current else now

    async def holding(names: list[str]) -> set[str]:
        """The addresses of the packages of those offerings that have the product."""
        return {
            view.address(f"offering/{name}/package/{package.key.name}")
            for name in names
            if product and name in offerings
            for package in await project.all("package", offerings[name].id)
            if product.id in package.links
        }

    declared = {
        address: each.values[store]
        for address, each in view.wants.items()
        if each.kind == "revenuecat.package" and each.key["offering"] in afterwards and store in each.fields
    }
    held = await holding(afterwards)
    stays = product_options(want)["identifier"] in declared.values() or not held <= declared.keys()
    role = frozenset([OFF_THE_PAYWALL])
    return replace(
        seen,
        roles=Roles(
            held=frozenset() if stays or await holding(now) else role,
            coming=frozenset() if stays else role,
            members={OFF_THE_PAYWALL: (*sorted(held), *([current.address] if current else []))},
        ),
    )
