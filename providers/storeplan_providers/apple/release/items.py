"""What can go to review beside a version. A new sort is one function in `SOURCES`, and its name in the schema."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from storeplan.api import Want, together
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.product import Group, Product
from storeplan_providers.apple.products.readiness import parts, undeclared
from storeplan_providers.apple.products.texts import GroupText, ProductText, reviewable_version
from storeplan_providers.apple.records import as_declared
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.roles import REVIEWABLE

REJECTED = ("REJECTED", "METADATA_REJECTED", "INVALID_BINARY")
WITHDRAWN = "DEVELOPER_REJECTED"
UNSENT = ("PREPARE_FOR_SUBMISSION", "READY_FOR_REVIEW", WITHDRAWN, *REJECTED)


@dataclass(frozen=True)
class Item:
    label: str
    target: Row | None  # What the review item points at. None while this run is yet to make it.
    state: str | None
    addresses: tuple[str, ...]  # The wants that shape it.
    lacks: tuple[str, ...] = ()
    needs_version: bool = False  # It cannot go to review without one.
    lone_group: bool = False  # None of its subscriptions goes with it, which Apple may refuse.
    on_its_own: bool = False  # It is no part of the app or its products, so only a change to itself answers a verdict.
    platform: str | None = None  # Only that platform's submission takes it.


async def _products(view: AppleView) -> list[Item]:
    declared = [want for want in view.target.wants if want.kind in (Group.name, Product.name)]
    found = await together(_pending(view, want) for want in declared)
    pending = [(want, item) for want, item in zip(declared, found, strict=True) if item]
    going = {want.key.get("group") for want, _ in pending if "id" in want.key}
    if all(want.key.get("group") in going for want, _ in pending):
        return [item for _, item in pending]
    # Apple refuses a new group without one of its subscriptions.
    sold = {
        want.key.get("group") for want, row in await shop.survey_products(view, "") if row["state"] in shop.APPROVED
    }
    return [
        replace(item, lone_group=want.key.get("group") not in going)
        for want, item in pending
        if want.key.get("group") in going or ("group" in want.key and want.key["group"] in sold)
    ]


async def _pending(view: AppleView, want: Want) -> Item | None:
    owner, is_product = await shop.owner_of(view, want), want.kind == Product.name
    version = await reviewable_version(view, owner.row) if owner.row else None
    if version and version["state"] not in UNSENT:
        return None
    seen = await (Product() if is_product else Group()).observe(view, want)
    ready = REVIEWABLE in seen.roles.held | seen.roles.coming
    if not version and owner.row and ready and not await _reworded(view, want):
        return None
    label = f"product {want.key['id']}" if is_product else f"group {want.key['group']}"
    lacks = () if ready else (f"{' and '.join(undeclared(view, want.address))} for {label}",)
    alike = [
        row for other, row in await shop.survey_products(view, "") if ("group" in other.key) == ("group" in want.key)
    ]
    first = is_product and not any(row["state"] in shop.APPROVED for row in alike)
    addresses = want.address, *seen.roles.members[REVIEWABLE]
    return Item(label, version, version["state"] if version else None, addresses, lacks, first)


async def _reworded(view: AppleView, want: Want) -> bool:
    """Whether applying the manifest's text will start a new version."""
    kind = ProductText() if want.kind == Product.name else GroupText()
    for text in parts(view, want.address).get("locale", ()):
        seen = await kind.observe(view, text)
        if not seen.exists or not as_declared(kind, text, seen.values):
            return True
    return False


async def withdrawn(view: AppleView) -> list[Item]:
    """For `resubmit`, which reads no manifest: the products and groups that were taken back from review."""
    groups = [(f"group {row['referenceName']}", row) for row in await (await shop.groups(view)).all()]
    owners = groups + [(f"product {row['productId']}", row) for _, row in await shop.survey_products(view, "")]
    found = await together(reviewable_version(view, row) for _, row in owners)
    pairs = zip(owners, found, strict=True)
    return [Item(label, row, WITHDRAWN, ()) for (label, _), row in pairs if row and row["state"] == WITHDRAWN]


async def _marketing(sort: str, view: AppleView) -> list[Item]:
    if not (declared := [want for want in view.target.wants if want.kind == f"apple.{sort}"]):
        return []
    from storeplan_providers.apple.marketing.review import items

    return await items(view, sort, declared)


SOURCES: Mapping[str, Callable[[AppleView], Awaitable[Sequence[Item]]]] = {
    "products": _products,
    **{f"{sort}s": partial(_marketing, sort) for sort in ("page", "test", "event")},
}
BY_PLATFORM = ("tests",)
