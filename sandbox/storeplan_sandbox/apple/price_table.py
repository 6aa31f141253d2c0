"""The table's rows for territories, prices and availability. A type without operations is created inline."""

from storeplan_sandbox.apple import values
from storeplan_sandbox.apple.schema import BY_TERRITORY, Attr, Filters, Rel, Type, parent, unseen, words

_POST_AND_READ = words("GET_INSTANCE CREATE")
_AMOUNTS = dict.fromkeys(words("customerPrice proceeds"), Attr())
_INTERVAL = {"startDate": Attr("c", "date"), "endDate": Attr("c", "date"), "manual": Attr(kind="boolean")}
_TERRITORY = parent("territories", "")
_BY_PLAN = "territory subscription upfrontPricePointId planType"


def _equalizations(target: str, filters: str, verbs: tuple[str, ...] = ("GET",)) -> Rel:
    return Rel(target, many=True, filters=dict.fromkeys(words(filters), ()), linkage=False, verbs=verbs)


def _schedule(owner: dict[str, Rel], prices: str, filters: Filters) -> Type:
    rels = {
        "baseTerritory": Rel("territories", "C"),
        "manualPrices": Rel(prices, "C", many=True, via="schedule", inline=True, filters=filters),
        "automaticPrices": Rel(prices, many=True, filters=filters),
    }
    return Type(_POST_AND_READ, {}, owner | rels)


def _availability(owner: str) -> Type:
    return Type(
        _POST_AND_READ,
        {"availableInNewTerritories": Attr("C", "boolean")},
        {owner: unseen(f"{owner}s"), "availableTerritories": Rel("territories", "C", many=True)},
    )


PRICE_TYPES = {
    "territories": Type(("GET_COLLECTION",), {"currency": Attr()}),
    "appPricePoints": Type(
        ("GET_INSTANCE",),
        _AMOUNTS,
        {
            "app": parent("apps", ""),
            "territory": _TERRITORY,
            "equalizations": _equalizations("appPricePoints", "territory"),
        },
        version="v3",
        generated=True,
    ),
    "inAppPurchasePricePoints": Type(
        (),
        _AMOUNTS,
        {
            "territory": _TERRITORY,
            "equalizations": _equalizations("inAppPurchasePricePoints", "territory inAppPurchaseV2"),
        },
        page_max=8000,
        generated=True,
    ),
    "subscriptionPricePoints": Type(
        ("GET_INSTANCE",),
        {**_AMOUNTS, "proceedsYear2": Attr()},
        {
            "territory": _TERRITORY,
            "equalizations": _equalizations("subscriptionPricePoints", _BY_PLAN),
            "adjustedEqualizations": _equalizations("subscriptionPricePoints", _BY_PLAN, verbs=()),
        },
        page_max=8000,
        generated=True,
    ),
    "appPriceSchedules": _schedule(
        {"app": parent("apps")}, "appPrices", {**BY_TERRITORY, "startDate": (), "endDate": ()}
    ),
    "appPrices": Type((), _INTERVAL, {"appPricePoint": parent("appPricePoints"), "territory": _TERRITORY}),
    "inAppPurchasePriceSchedules": _schedule(
        {"inAppPurchase": unseen("inAppPurchases")}, "inAppPurchasePrices", BY_TERRITORY
    ),
    "inAppPurchasePrices": Type(
        (),
        _INTERVAL,
        {
            "inAppPurchaseV2": unseen("inAppPurchases", "c"),
            "inAppPurchasePricePoint": parent("inAppPurchasePricePoints"),
            "territory": _TERRITORY,
        },
    ),
    "subscriptionPrices": Type(
        words("CREATE DELETE"),
        {
            "startDate": Attr("c", "date"),
            "preserveCurrentPrice": Attr("c", "boolean"),
            "preserved": Attr(kind="boolean"),
            "planType": Attr("c", enum=values.PLAN_TYPES),
        },
        {
            "subscription": unseen("subscriptions"),
            "territory": parent("territories", "c"),
            "subscriptionPricePoint": parent("subscriptionPricePoints"),
            "additionalPriceTiers": Rel("subscriptionPriceTiers", "c", many=True, via="price", inline=True),
        },
    ),
    "subscriptionPriceTiers": Type(
        ("GET_COLLECTION",),
        {"minQuantity": Attr("C", "integer")},
        {"price": unseen("subscriptionPrices", ""), "subscriptionPricePoint": parent("subscriptionPricePoints")},
        filters={"subscription": (), **BY_TERRITORY},
        required_filter="subscription",
        filter_paths={"subscription": "price.subscription", "territory": "price.territory"},
    ),
    "subscriptionPriceChangePreviews": Type(
        ("CREATE",),
        {"proposedChanges": Attr("c", "array"), "changeResults": Attr(kind="array")},
        {"subscription": unseen("subscriptions")},
    ),
    "appAvailabilities": Type(
        _POST_AND_READ,
        {"availableInNewTerritories": Attr("C", "boolean")},
        {
            "app": unseen("apps"),
            "territoryAvailabilities": Rel("territoryAvailabilities", "C", many=True, via="availability", inline=True),
        },
        version="v2",
    ),
    "territoryAvailabilities": Type(
        ("UPDATE",),
        {
            "available": Attr("cu", "boolean"),
            "releaseDate": Attr("cu", "date"),
            "preOrderEnabled": Attr("cu", "boolean"),
            "preOrderPublishDate": Attr(kind="date"),
            "contentStatuses": Attr(kind="array"),
        },
        {"territory": parent("territories")},
    ),
    "inAppPurchaseAvailabilities": _availability("inAppPurchase"),
    "subscriptionAvailabilities": _availability("subscription"),
    "subscriptionPlanAvailabilities": Type(
        words("GET_INSTANCE CREATE UPDATE"),
        {"availableInNewTerritories": Attr("cu", "boolean"), "planType": Attr("C", enum=values.PLAN_TYPES)},
        {
            "subscription": unseen("subscriptions"),
            "availableTerritories": Rel("territories", "Cu", many=True, verbs=("GET", "PATCH")),
        },
    ),
}
