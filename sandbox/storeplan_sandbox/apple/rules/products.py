"""What all products share, in-app purchases, and review screenshots."""

import re

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import catalog, media
from storeplan_sandbox.apple.rules.price_points import Priced
from storeplan_sandbox.apple.rules.product_versions import Versioned
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

_LEAST_SCREENSHOT = 640, 920


class AppleProducts(Versioned, Priced):
    def check(self, store: AppleStore, row: Row, attrs: Json) -> None:
        """Refuses attributes that this product cannot be given."""
        if "name" in attrs:
            others = (other for other in catalog.products(store, catalog.app_of(store, row)) if other is not row)
            if any(other["name"] == attrs["name"] for other in others):
                detail = "This name is already being used by another in-app purchase associated with this app."
                raise errors.invalid("name", detail, "INVALID.DUPLICATE")
        if row["familySharable"] and not attrs.get("familySharable", True):
            raise errors.invalid("familySharable", "Family Sharing cannot be turned off.", "INVALID.UNMODIFIABLE")

    def create(self, store: AppleStore, row: Row) -> None:
        if not re.fullmatch(r"[A-Za-z0-9._]{1,100}", row["productId"]):
            detail = "A product ID has at most 100 characters, which are letters, digits, periods and underscores."
            raise errors.invalid("productId", detail)
        if row["productId"] in store.spent_ids:
            raise errors.invalid("productId", "This product ID has already been used", "INVALID.DUPLICATE")
        self.check(store, row, row.attrs)
        store.spent_ids.add(row["productId"])
        super().create(store, row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self.check(store, row, change.attrs)
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        catalog.check_not_in_review(row, "It cannot be deleted")
        super().delete(store, row)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        flags = {name: bool(row[name]) for name in ("familySharable", "contentHosting")}
        return row.attrs | flags | {"state": catalog.state(store, row)}


class Purchases(AppleProducts):
    def check(self, store: AppleStore, row: Row, attrs: Json) -> None:
        super().check(store, row, attrs)
        if attrs.get("familySharable") and row["inAppPurchaseType"] != "NON_CONSUMABLE":
            raise errors.invalid("familySharable", "Only a non-consumable can be shared with a family.")


class ReviewScreenshots(media.Screenshots):
    def _check_open(self, store: AppleStore, row: Row, action: str) -> None:
        catalog.check_not_in_review(catalog.product_of(store, row), f"Can't {action} Screenshot")

    def delete(self, store: AppleStore, row: Row) -> None:
        product = catalog.product_of(store, row)
        submitted = product["state"] is not None
        ready = store.settings.review_screenshot_locks == "ready" and catalog.complete(store, product)
        if media.delivery_state(store, row) == "COMPLETE" and (submitted or ready):
            detail = "The media asset cannot be deleted in the current state."
            raise errors.error(409, "ENTITY_ERROR.MEDIA_ASSET_DELETE_NOT_ALLOWED", detail)
        super().delete(store, row)

    def _check_room(self, store: AppleStore, row: Row) -> None:
        if store.related(catalog.product_of(store, row), "appStoreReviewScreenshot"):
            raise errors.state("A review screenshot already exists. Delete it first.")

    def _fits(self, store: AppleStore, row: Row, width: int, height: int) -> bool:
        if store.settings.review_screenshot_one_size:
            return (width, height) == (1242, 2208)
        large = all(side >= least for side, least in zip(sorted((width, height)), _LEAST_SCREENSHOT, strict=True))
        return large or any(f"{width}x{height}" in sizes for sizes in values.SCREEN_SIZES.values())
