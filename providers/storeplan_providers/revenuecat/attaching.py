"""Attaches products to entitlements and packages.

RevenueCat does not say whether attaching adds to the attached products or replaces them. To be right either way, the
first request names the attached products as well as the new ones. If that is refused, a second names only the new.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from storeplan.api import Batch, Json, Refused, Step, Steps
from storeplan_providers.revenuecat.project import RevenueCatObject, RevenueCatProject

_MOST = 50


async def attach(project: RevenueCatProject, steps: Steps, holder: RevenueCatObject, link: Json) -> None:
    """`link` is the product's body, and for a package its `criteria`."""
    try:
        await steps.batched(_batch(project, holder, carrying=True), link)
    except Refused as refusal:
        if refusal.status not in (400, 409, 422):
            raise
        if link["id"] not in await project.linked_now(holder):
            await steps.batched(_batch(project, holder, carrying=False), link)
        project.wrote(holder).links[link["id"]] = link


def _batch(project: RevenueCatProject, holder: RevenueCatObject, carrying: bool) -> Batch:
    step = partial(_step, project, holder, carrying)
    return Batch(f"{holder.id} {carrying}", _MOST, step, lambda _: [None] * _MOST, partial(_in_turn, project, holder))


def _step(project: RevenueCatProject, holder: RevenueCatObject, carrying: bool, new: list[Json]) -> Step:
    links = {each["id"]: each for each in new}
    if carrying and len(whole := project.wrote(holder).links | links) <= _MOST:
        links = whole
    if holder.key.sort == "entitlement":
        return project.linking(holder, "attach", {"product_ids": list(links)})
    products = [{"product_id": id, "eligibility_criteria": each["criteria"]} for id, each in links.items()]
    return project.linking(holder, "attach", {"products": products})


@asynccontextmanager
async def _in_turn(project: RevenueCatProject, holder: RevenueCatObject, new: list[Json]) -> AsyncIterator[None]:
    """One request at a time for each holder, since each has to name what the one before it attached."""
    async with project.locks[holder.id, "links"]:
        yield
        project.wrote(holder).links.update({each["id"]: each for each in new})
