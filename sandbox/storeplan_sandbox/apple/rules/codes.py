"""Offer code campaigns, their custom codes and their batches of one-time codes."""

import base64
import hashlib
import re
from datetime import UTC, date, datetime

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import catalog, family, offers, price_points
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

MOST_ACTIVE = 10
CODES_A_QUARTER = 1_000_000
_BATCH_SIZES = {"PRODUCTION": (500, 25_000), "SANDBOX": (10, 10_000)}
_CUSTOM_SIZES = 1, 25_000


def _campaigns(store: AppleStore, products: list[Row]) -> list[Row]:
    return [campaign for product in products for campaign in store.related(product, "offerCodes")]


def _check_room(store: AppleStore, product: Row) -> None:
    """Purchases share their app's allowance, and each subscription has its own."""
    sharing = store.related(store.one(product, "app"), "inAppPurchasesV2") if "app" in product.links else [product]
    if sum(bool(campaign["active"]) for campaign in _campaigns(store, sharing)) >= MOST_ACTIVE:
        raise errors.state(f"There can be no more than {MOST_ACTIVE} active offers.")


def _codes(store: AppleStore, campaign: Row) -> list[Row]:
    return [*store.related(campaign, "customCodes"), *store.related(campaign, "oneTimeUseCodes")]


def _for_production(codes: Row) -> bool:
    return bool(codes["environment"] != "SANDBOX")


class Campaigns(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        product, prices = catalog.product_of(store, row), members["prices"]
        names = [other["name"] for other in _campaigns(store, [product])]
        if store.settings.unique_offer_code_names and row["name"] in names:
            raise errors.invalid("name", "An offer with this name already exists.", "INVALID.DUPLICATE")
        offers.check_prices(product, row, prices)
        if row["offerMode"] == "FREE_TRIAL" and any(map(price_points.point_of, prices)):
            raise errors.invalid_link("prices", "For a free trial, subscriptionPricePoint must be null.")
        _check_room(store, product)
        catalog.fill(row, active=True, autoRenewEnabled=True)
        store.attach(store.add(row), "prices", prices)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if change.attrs.get("active") and not row["active"]:
            raise errors.state("An offer that has been deactivated cannot be activated again.")
        super().update(store, row, change)
        if not row["active"]:
            for codes in _codes(store, row):
                codes.attrs["active"] = False

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        total = sum(codes["numberOfCodes"] for codes in _codes(store, row))
        real = sum(codes["numberOfCodes"] for codes in _codes(store, row) if _for_production(codes))
        return row.attrs | {"totalNumberOfCodes": total, "productionCodeCount": real, "sandboxCodeCount": total - real}


def _app(store: AppleStore, codes: Row) -> Row:
    return catalog.app_of(store, catalog.product_of(store, store.one(codes, "offerCode")))


def _codes_of_app(store: AppleStore, app: Row) -> list[Row]:
    return [codes for campaign in _campaigns(store, catalog.products(store, app)) for codes in _codes(store, campaign)]


def _quarter(instant: str) -> tuple[str, int]:
    return instant[:4], (int(instant[5:7]) - 1) // 3


def _mint(store: AppleStore, row: Row, least: int, most: int) -> None:
    campaign, app = store.one(row, "offerCode"), _app(store, row)
    if not least <= row["numberOfCodes"] <= most:
        raise errors.invalid("numberOfCodes", f"The number of codes must be from {least} to {most}.")
    if row["expirationDate"] and row["expirationDate"] <= store.today():
        raise errors.invalid("expirationDate", "The expiration date must be in the future.")
    if not campaign["active"]:
        raise errors.state("Codes cannot be created for an offer that is not active.")
    now = datetime.fromtimestamp(store.conditions.now(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if _for_production(row):
        if not (family.is_live(store, app) and catalog.approved(catalog.product_of(store, campaign))):
            raise errors.state("Codes need an app that is ready for distribution and an approved product.")
        recent = (codes for codes in _codes_of_app(store, app) if _quarter(codes["createdDate"]) == _quarter(now))
        if sum(codes["numberOfCodes"] for codes in (row, *recent) if _for_production(codes)) > CODES_A_QUARTER:
            raise errors.state(f"An app can have no more than {CODES_A_QUARTER} codes a quarter.")
    row.attrs |= {"active": True, "createdDate": now}
    store.add(row)


class _Codes(Rules):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if change.attrs.get("active") and not store.one(row, "offerCode")["active"]:
            raise errors.state("The codes of an offer that has been deactivated cannot be activated again.")
        super().update(store, row, change)


class CustomCodes(_Codes):
    def create(self, store: AppleStore, row: Row) -> None:
        if not re.fullmatch("[A-Za-z0-9]{1,64}", row["customCode"]):
            raise errors.invalid("customCode", "A custom code has at most 64 characters, which are letters and digits.")
        code = row["customCode"].upper()
        for other in _codes_of_app(store, _app(store, row)):
            same_campaign = other.links["offerCode"] == row.links["offerCode"]
            extends = same_campaign and store.settings.second_custom_code == "extend"
            if (other["customCode"] or "").upper() == code and not extends:
                raise errors.invalid("customCode", "This custom code has already been used.", "INVALID.DUPLICATE")
        _mint(store, row, *_CUSTOM_SIZES)


class Batches(_Codes):
    def create(self, store: AppleStore, row: Row) -> None:
        today, expiry = date.fromisoformat(store.today()), date.fromisoformat(row["expirationDate"])
        months_ahead = (expiry.year - today.year) * 12 + expiry.month - today.month
        if months_ahead > 6 or (months_ahead == 6 and expiry.day > today.day):
            raise errors.invalid("expirationDate", "The expiration date must be within six months.")
        catalog.fill(row, environment="PRODUCTION")
        _mint(store, row, *_BATCH_SIZES[row["environment"]])

    def csv(self, store: AppleStore, row: Row) -> str:
        """The codes follow from the batch's random id, so they need no storing and never change."""
        digests = (hashlib.sha256(f"{row.id}:{index}".encode()).digest() for index in range(row["numberOfCodes"]))
        link = f"https://apps.apple.com/redeem?ctx=offercodes&id={_app(store, row).id}&code="
        return "".join(f"{code},{link}{code}\n" for code in (base64.b32encode(each).decode()[:18] for each in digests))
