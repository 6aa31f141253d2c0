"""Which products and subscription groups are due for App Review."""

from collections.abc import Sequence
from dataclasses import replace

from storeplan.api import Want, together
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.readiness import parts, undeclared
from storeplan_providers.apple.products.texts import GroupText, ProductText, reviewable_version
from storeplan_providers.apple.records import as_declared
from storeplan_providers.apple.review_items import ItemSort, ReviewItem
from storeplan_providers.apple.states import PRODUCT_APPROVED, UNSENT, WITHDRAWN
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.roles import REVIEWABLE


async def _due_items(view: AppleView, declared: Sequence[Want]) -> list[ReviewItem]:
    """`declared` has the wants of products and of groups."""
    found = await together(_due(view, want) for want in declared)
    due = [(want, item) for want, item in zip(declared, found, strict=True) if item]
    groups_of_due_products = {want.key.get("group") for want, _ in due if _is_product(want)}
    items = []
    for want, item in due:
        group = want.key.get("group")
        if group in groups_of_due_products:
            items.append(item)
        elif await _has_approved_subscription(view, group):  # Apple refuses a new group that comes without one.
            items.append(replace(item, lone_group=True))
    return items


PRODUCTS = ItemSort("products", _due_items)


def _is_product(want: Want) -> bool:
    """Otherwise it is a group."""
    return "id" in want.key


async def _has_approved_subscription(view: AppleView, group: str | None) -> bool:
    products = await shop.survey_products(view, "")
    return group in {want.key.get("group") for want, row in products if row["state"] in PRODUCT_APPROVED}


async def _due(view: AppleView, want: Want) -> ReviewItem | None:
    owner, is_product = await shop.owner_of(view, want), _is_product(want)
    version = await reviewable_version(view, owner.row) if owner.row else None
    if version and version["state"] not in UNSENT:
        return None
    seen = await view.kinds[want.kind].observe(view, want)
    ready = REVIEWABLE in seen.roles.held | seen.roles.coming
    if not version and owner.row and ready and not await _reworded(view, want):
        return None
    label = f"product {want.key['id']}" if is_product else f"group {want.key['group']}"
    return ReviewItem(
        label,
        version,
        version["state"] if version else None,
        addresses=(want.address, *seen.roles.members[REVIEWABLE]),
        lacks=() if ready else (f"{' and '.join(undeclared(view, want.address))} for {label}",),
        needs_version=is_product and await _is_first_of_its_sort(view, want),
    )


async def _is_first_of_its_sort(view: AppleView, product: Want) -> bool:
    """Apple reviews an app's first subscription, and its first other purchase, only together with a version."""
    is_subscription = "group" in product.key
    alike = [row for other, row in await shop.survey_products(view, "") if ("group" in other.key) == is_subscription]
    return not any(row["state"] in PRODUCT_APPROVED for row in alike)


async def _reworded(view: AppleView, want: Want) -> bool:
    """Whether applying the manifest's text will start a new version."""
    kind = ProductText() if _is_product(want) else GroupText()
    for text in parts(view, want.address).get("locale", ()):
        seen = await kind.observe(view, text)
        if not seen.exists or not as_declared(kind, text, seen.values):
            return True
    return False


async def withdrawn_products(view: AppleView) -> list[ReviewItem]:
    """For `resubmit`, which reads no manifest: the products and groups that were taken back from review."""
    groups = [(f"group {row['referenceName']}", row) for row in await (await shop.groups(view)).all()]
    products = [(f"product {row['productId']}", row) for _, row in await shop.survey_products(view, "")]
    owners = groups + products
    versions = await together(reviewable_version(view, row) for _, row in owners)
    return [
        ReviewItem(label, version, WITHDRAWN, ())
        for (label, _), version in zip(owners, versions, strict=True)
        if version and version["state"] == WITHDRAWN
    ]
