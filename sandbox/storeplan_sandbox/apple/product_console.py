"""What only Apple can do to a product or to the exchange rates, and a description of an app's products."""

import re
from collections.abc import Iterable

from storeplan_sandbox.apple import values
from storeplan_sandbox.apple.console import app_named
from storeplan_sandbox.apple.rules import catalog, media, price_points, product_versions, schedules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES
from storeplan_sandbox.wire import Json, SandboxError

# Where each state of a product takes the version that is under way.
_VERSION_STATE_OF = {
    **dict.fromkeys(values.PRODUCT_UNSUBMITTED, values.DRAFT),
    **dict.fromkeys(values.PRODUCT_APPROVED, "APPROVED"),
    **dict.fromkeys(("DEVELOPER_ACTION_NEEDED", "REJECTED"), "REJECTED"),
    "WAITING_FOR_REVIEW": "WAITING_FOR_REVIEW",
    "IN_REVIEW": "IN_REVIEW",
    "PENDING_BINARY_APPROVAL": "ACCEPTED",
}
# Attributes that tell when something happened, or that only answers fill in.
_NOT_DESCRIBED = {
    *("createdDate", "contentHosting", "contentStatuses", "preOrderPublishDate", "state"),
    *("totalNumberOfCodes", "productionCodeCount", "sandboxCodeCount"),
}


def set_state(store: AppleStore, bundle_id: str, product_id: str, state: str) -> None:
    """MISSING_METADATA and READY_TO_SUBMIT both withdraw the product. Which it then shows depends on what it has."""
    if state not in values.PRODUCT_STATES:
        raise SandboxError(f"There is no product state {state!r}. The states are: {', '.join(values.PRODUCT_STATES)}.")
    products = {row["productId"]: row for row in catalog.products(store, app_named(store, bundle_id))}
    if product_id not in products:
        raise SandboxError(f"{bundle_id} has no product {product_id}.")
    product = products[product_id]
    product.attrs["state"] = None if state in values.PRODUCT_UNSUBMITTED else state
    with_group = product.type == "subscriptions" and catalog.approved(product)
    for owner in (product, store.one(product, "group")) if with_group else (product,):
        if version := product_versions.inflight(store, owner):
            if catalog.approved(product):
                for older in store.related(owner, "versions"):
                    older.attrs["state"] = values.REPLACED
            version.attrs["state"] = _VERSION_STATE_OF[state]


def shift_rates(store: AppleStore, factor: float) -> None:
    if not 0.01 <= store.rate_shift * factor <= 100:
        raise SandboxError("Rates can move to between a hundredth and a hundred times what they were at first.")
    store.rate_shift *= factor


def set_territory(store: AppleStore, territory: str, currency: str) -> None:
    """Opens a storefront, or gives one another currency. Either way Apple converts the prices that there are."""
    if not (re.fullmatch("[A-Z]{3}", territory) and re.fullmatch("[A-Z]{3}", currency)):
        raise SandboxError("A territory and a currency are each three capital letters, such as ETH and ETB.")
    is_new = territory not in store.currencies
    store.set_currencies({territory: currency})
    if is_new:
        _open_storefront(store, territory)
        return
    for type_name in filter(price_points.names_points, list(store.rows)):
        for row in store.rows[type_name].values():
            if (point := price_points.point_of(row)) and point.territory == territory:
                store.relink(row, price_points.link_name(type_name), store.equalized(point, territory).id)


def _open_storefront(store: AppleStore, territory: str) -> None:
    for availability in store.rows["appAvailabilities"].values():
        attrs = {"available": bool(availability["availableInNewTerritories"])}
        entry = Row("territoryAvailabilities", attrs, {"territory": territory})
        store.attach(availability, "territoryAvailabilities", [entry])
    for type_name in ("inAppPurchaseAvailabilities", "subscriptionPlanAvailabilities"):
        for availability in store.rows[type_name].values():
            if availability["availableInNewTerritories"]:
                listed = availability.hidden["availableTerritories"]
                availability.hidden["availableTerritories"] = sorted([*listed, territory])
    for price in list(store.rows["subscriptionPrices"].values()):
        if (point := price_points.point_of(price)) and point.territory == "USA":
            links = {"territory": territory, "subscriptionPricePoint": store.equalized(point, territory).id}
            store.add(Row(price.type, dict(price.attrs), price.links | links))


def describe(store: AppleStore, bundle_id: str, automatic: bool) -> Json:
    """Lists are sorted, so that two stores compare equal whatever order they were filled in."""
    return _Describer(store, automatic).app(app_named(store, bundle_id))


def _flat(row: Row) -> Json:
    """An unset flag reads as false."""
    attrs = {name: attr for name, attr in TYPES[row.type].attrs.items() if name not in _NOT_DESCRIBED}
    return {"id": row.id} | {
        name: bool(row[name]) if attr.kind == "boolean" else row[name] for name, attr in attrs.items()
    }


def _sorted(rows: Iterable[Json], *keys: str) -> list[Json]:
    return sorted(rows, key=lambda row: [str(row.get(key) or "") for key in keys])


def _prices(rows: list[Row]) -> list[Json]:
    priced = ((row, price_points.point_of(row)) for row in rows)
    described = (
        {"territory": row.links.get("territory"), "customerPrice": point and point.amounts()["customerPrice"]}
        | _flat(row)
        for row, point in priced
    )
    return _sorted(described, "territory", "planType", "startDate")


def _territories(availability: Row) -> Json:
    return _flat(availability) | {"territories": availability.hidden["availableTerritories"]}


class _Describer:
    def __init__(self, store: AppleStore, automatic: bool) -> None:
        self._store = store
        self._related = store.related
        self._automatic = automatic

    def _only(self, row: Row, name: str) -> Row | None:
        return next(iter(self._related(row, name)), None)

    def app(self, app: Row) -> Json:
        grace = self._only(app, "subscriptionGracePeriod")
        promoted = self._related(app, "promotedPurchases")
        return {
            "priceSchedule": self._schedule(self._only(app, "appPriceSchedule")),
            "availability": self._app_availability(self._only(app, "appAvailabilityV2")),
            "purchases": _sorted(map(self._purchase, self._related(app, "inAppPurchasesV2")), "productId"),
            "groups": _sorted(map(self._group, self._related(app, "subscriptionGroups")), "referenceName"),
            "order": [catalog.product_of(self._store, row)["productId"] for row in promoted],
            "gracePeriod": grace and _flat(grace),
        }

    def _schedule(self, schedule: Row | None) -> Json | None:
        if schedule is None:
            return None
        rows = schedules.unexpired(self._store, schedule)
        rows += schedules.automatic(self._store, schedule) if self._automatic else []
        return {"id": schedule.id, "baseTerritory": schedule.links["baseTerritory"], "prices": _prices(rows)}

    def _app_availability(self, availability: Row | None) -> Json | None:
        if availability is None:
            return None
        places = self._related(availability, "territoryAvailabilities")
        return _flat(availability) | {
            "territories": sorted(row.links["territory"] for row in places if row["available"])
        }

    def _versions(self, owner: Row) -> list[Json]:
        return [
            _flat(row)
            | {
                "state": row["state"],
                "localizations": _sorted(map(_flat, self._related(row, "localizations")), "locale"),
            }
            for row in self._related(owner, "versions")
        ]

    def _product(self, product: Row) -> Json:
        shot, promotion = self._only(product, "appStoreReviewScreenshot"), self._only(product, "promotedPurchase")
        return _flat(product) | {
            "state": catalog.state(self._store, product),
            "versions": self._versions(product),
            "screenshot": shot and self._screenshot(shot),
            "promoted": promotion and _flat(promotion),
            "offerCodes": _sorted(map(self._campaign, self._related(product, "offerCodes")), "name"),
        }

    def _screenshot(self, shot: Row) -> Json:
        described = {name: shot[name] for name in ("fileName", "sourceFileChecksum")}
        return {"id": shot.id, "state": media.delivery_state(self._store, shot)} | described

    def _purchase(self, product: Row) -> Json:
        availability = self._only(product, "inAppPurchaseAvailability")
        return self._product(product) | {
            "priceSchedule": self._schedule(self._only(product, "iapPriceSchedule")),
            "availability": availability and _territories(availability),
        }

    def _group(self, group: Row) -> Json:
        subscriptions = _sorted(map(self._subscription, self._related(group, "subscriptions")), "productId")
        return _flat(group) | {"versions": self._versions(group), "subscriptions": subscriptions}

    def _subscription(self, product: Row) -> Json:
        upfront, monthly = (catalog.plan(self._store, product, plan) for plan in ("UPFRONT", "MONTHLY"))
        return self._product(product) | {
            "prices": self._tiered_prices(self._related(product, "prices")),
            "availability": upfront and _territories(upfront),
            "monthlyAvailability": monthly and _territories(monthly),
            "introductoryOffers": _prices(self._related(product, "introductoryOffers")),
            "promotionalOffers": _sorted(map(self._offer, self._related(product, "promotionalOffers")), "offerCode"),
            "winBackOffers": _sorted(map(self._offer, self._related(product, "winBackOffers")), "offerId"),
        }

    def _tiered_prices(self, prices: list[Row]) -> list[Json]:
        tiers = {
            price.id: {
                str(tier["minQuantity"]): self._store.one(tier, "subscriptionPricePoint")["customerPrice"]
                for tier in self._related(price, "additionalPriceTiers")
            }
            for price in prices
        }
        return [described | {"tiers": tiers[described["id"]]} for described in _prices(prices)]

    def _offer(self, offer: Row) -> Json:
        return _flat(offer) | {"prices": _prices(self._related(offer, "prices"))}

    def _campaign(self, campaign: Row) -> Json:
        batches = map(_flat, self._related(campaign, "oneTimeUseCodes"))
        return self._offer(campaign) | {
            "customCodes": _sorted(map(_flat, self._related(campaign, "customCodes")), "customCode"),
            "oneTimeUseCodes": _sorted(batches, "expirationDate", "numberOfCodes", "environment"),
        }
