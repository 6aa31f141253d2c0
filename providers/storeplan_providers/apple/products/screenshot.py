"""A product's review screenshot: an asset set with room for one file, which the product holds itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Asset,
    AssetList,
    Block,
    Change,
    Fault,
    Forbidden,
    Gate,
    Job,
    Json,
    Kind,
    Ordering,
    PerField,
    Reviewed,
    Seen,
    Want,
    asset_requests,
    describe_assets,
)
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.media import Screenshots
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.layouts import (
    IN_PRODUCT,
    selling_layout,
)
from storeplan_providers.apple.products.readiness import report_state
from storeplan_providers.apple.products.shop import Owner
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.uploads import Medium, SingleFile
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.downloads import Remote, download_set

_LOCKED = Block(
    "The App Store no longer lets its API replace this product's review screenshot.",
    "Replace it in App Store Connect, under the product's Review Information, or remove `review.screenshot`.",
)


def _held(view: AppleView, product: Row) -> Rows:
    return view.children(product, "appStoreReviewScreenshot", single=True)


@dataclass(frozen=True)
class _ReviewMedium(Medium):
    product: str

    @property
    def holder(self) -> str:
        return self.product

    async def listed(self, view: AppleView, media_set: Row) -> list[Row]:
        _held(view, media_set).forget()
        return await _held(view, media_set).all()


_MEDIA = {
    f"{stem}s": _ReviewMedium(f"{stem}AppStoreReviewScreenshot", "", "assetDeliveryState", 1, holder)
    for stem, holder in (("inAppPurchase", "inAppPurchaseV2"), ("subscription", "subscription"))
}


async def _assets(view: AppleView, product: Row, wanted: Json) -> list[Asset]:
    return [_MEDIA[product.type].asset(row, wanted) for row in await _held(view, product).all()]


def _gate(owner: Owner, assets: list[Asset]) -> Gate:
    """Apple keeps the screenshot that it has approved. Reports differ on earlier states, so there apply tries."""
    if owner.approved and not owner.block and any(asset.state == "ready" for asset in assets):
        return _LOCKED
    return owner.gate_outside_review("screenshot")


class ReviewScreenshot(Kind[AppleView]):
    name, label = "apple.review_screenshot", "review screenshot"
    address_form = "product/KEY/screenshot"
    layout = selling_layout(IN_PRODUCT, keys={"files": "review/screenshot"}, one_file=True)
    reviewed = Reviewed.WITH_ITEM
    undo = REVERSIBLE
    contracts = (CREATE_REMOVABLE, SET)
    fields = (AssetList("files", title="review screenshot"),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        owner, wanted = await shop.owner_of(view, want), want.values.get("files") or []
        assets = await _assets(view, owner.row, wanted) if owner.row else []
        rows = await _held(view, owner.row).all() if owner.row else []
        return Seen(
            {"files": describe_assets(assets, wanted)},
            _gate(owner, assets),
            exists=owner.row is not None,
            per_field=PerField(details={"files": list(map(Screenshots().picture, rows))}),
            order=Ordering(depends_on=owner.depends_on),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        owner = await shop.owner_of(view, job.want)
        wanted = job.want.values["files"]
        product, medium = owner.made, _MEDIA[owner.made.type]
        report_state(view, job, owner)
        slot = SingleFile(view, job, medium, Home(_held(view, product), medium.holder, product), product, wanted)
        try:
            assets = await slot.sync(await _assets(view, product, wanted), wanted, job.before.get("files"))
        except Fault as fault:
            if "MEDIA_ASSET_DELETE_NOT_ALLOWED" in str(fault):
                raise Forbidden(_LOCKED) from None
            raise
        return {"files": describe_assets(assets, wanted)}

    def requests(self, change: Change) -> int:
        return asset_requests(change, per_upload=3, can_reorder=False)

    async def survey(self, view: AppleView) -> list[Want]:
        return [want for want, _ in await shop.survey_products(view, self.name, "/screenshot")]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        product = (await shop.owner_of(view, want)).made
        for row in await _held(view, product).all():
            asset = _MEDIA[product.type].asset(row, ())
            if asset.state == "ready" and (url := Screenshots().url(row)):
                remote = Remote(asset.name, url, asset.checksums[0])
                return {"files": await download_set(view.reader, [remote], folder, "md5")}
        return {}
