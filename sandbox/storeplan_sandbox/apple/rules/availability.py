"""Where an app or a product is on sale."""

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import catalog, family, placeholders, pre_orders, price_points
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

_LIST = "availableTerritories"


def sell_everywhere(store: AppleStore, app: Row) -> None:
    row = Row("appAvailabilities", {"availableInNewTerritories": True}, {"app": app.id})
    places = [Row("territoryAvailabilities", {"available": True}, {"territory": each}) for each in store.currencies]
    AppAvailabilities().create_with(store, row, {"territoryAvailabilities": places})


class AppAvailabilities(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        row.id, places = row.links["app"], members["territoryAvailabilities"]
        if store.find(row.type, row.id):
            raise errors.invalid_link(
                "app", f"An 'appAvailabilities' with a relationship to '{row.id}' already exists."
            )
        if sorted(place.links["territory"] for place in places) != list(store.currencies):
            detail = f"Each of the {len(store.currencies)} territories must be listed exactly once."
            raise errors.invalid_link("territoryAvailabilities", detail)
        for place in places:
            pre_orders.check(store, store.one(row, "app"), Row(place.type, {}), place.attrs)
        row.hidden = {"since": store.today(), "pre_orders": any(map(pre_orders.is_open, places))}
        store.attach(store.add(row), "territoryAvailabilities", places)

    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        return store.find(type_name, row_id) or placeholders.of_app(store, type_name, row_id)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == "territoryAvailabilities":
            placeholders.check_real(row)
        return store.related(row, name)


class TerritoryAvailabilities(Rules):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        owner = store.rows["appAvailabilities"][row.links["availability"]]
        app = store.one(owner, "app")
        pre_orders.check(store, app, row, change.attrs)
        if pre_orders.on_sale(store, app, row):
            row.hidden["sold"] = True
        elif change.attrs.get("preOrderEnabled") is False:
            row.attrs["preOrderPublishDate"] = None
        super().update(store, row, change)
        if pre_orders.is_open(row):
            owner.hidden["pre_orders"] = True

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        owner = store.rows["appAvailabilities"][row.links["availability"]]
        app = store.one(owner, "app")
        shipped = pre_orders.on_sale(store, app, row)
        waiting = "AVAILABLE_FOR_SALE_UNRELEASED_APP" if row["available"] else "CANNOT_SELL"
        if pre_orders.is_open(row):
            waiting = "AVAILABLE_FOR_PREORDER" if family.is_live(store, app) else "PREORDER_ON_UNRELEASED_APP"
        return {
            "available": bool(row["available"]),
            "preOrderEnabled": bool(row["preOrderEnabled"]),
            "preOrderPublishDate": row["preOrderPublishDate"],
            "releaseDate": row["releaseDate"] or (owner.hidden["since"] if shipped else None),
            "contentStatuses": ["AVAILABLE" if shipped else waiting],
        }


def _ids(territories: list[Row]) -> list[str]:
    return sorted({territory.id for territory in territories})


class _Listed(Rules):
    """Holds its territories as a list of ids, which is far smaller than a row for each."""

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        return [store.rows["territories"][territory] for territory in row.hidden[_LIST]]


class PurchaseAvailabilities(_Listed):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        row.id, row.hidden[_LIST] = row.links["inAppPurchase"], _ids(members[_LIST])
        store.attach(store.one(row, "inAppPurchase"), "inAppPurchaseAvailability", [row], replace=True)


def _offer_in(store: AppleStore, plan: Row, territories: list[str]) -> None:
    if plan["planType"] == "MONTHLY" and price_points.NO_MONTHLY_PLANS in territories:
        raise errors.invalid_link(_LIST, f"Monthly plans are not offered in {price_points.NO_MONTHLY_PLANS}.")
    if not territories and plan.hidden.get(_LIST) and catalog.approved(store.one(plan, "subscription")):
        raise errors.error(403, "FORBIDDEN_ERROR", "Only the Account Holder can remove a subscription from sale.")
    plan.hidden[_LIST] = territories


class PlanAvailabilities(_Listed):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        subscription = store.one(row, "subscription")
        if catalog.plan(store, subscription, row["planType"]):
            raise errors.invalid("planType", "An availability for this plan type already exists.", "INVALID.DUPLICATE")
        if row["planType"] == "MONTHLY" and subscription["subscriptionPeriod"] != "ONE_YEAR":
            raise errors.invalid("planType", "Only a yearly subscription can be paid monthly.")
        _offer_in(store, row, _ids(members[_LIST]))
        catalog.fill(row, availableInNewTerritories=False)
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if _LIST in change.members:
            _offer_in(store, row, _ids(change.members[_LIST]))
        super().update(store, row, change)

    def reorder(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        if unknown := set(ids).difference(store.currencies):
            raise errors.invalid_link(name, f"There is no resource of type 'territories' with id '{min(unknown)}'")
        _offer_in(store, row, sorted(set(ids)))


def as_old(store: AppleStore, subscription: Row) -> list[Row]:
    """The deprecated availability is the up-front plan's under another name."""
    plan = catalog.plan(store, subscription)
    return [Row("subscriptionAvailabilities", plan.attrs, id=subscription.id, hidden=plan.hidden)] if plan else []


class OldAvailabilities(_Listed):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        plan = catalog.plan(store, store.one(row, "subscription"))
        if plan is None:
            plan = Row("subscriptionPlanAvailabilities", {"planType": "UPFRONT"}, row.links, listed_at=row.listed_at)
        _offer_in(store, plan, _ids(members[_LIST]))
        plan.attrs |= row.attrs
        store.add(plan)
        row.id, row.hidden = row.links["subscription"], plan.hidden

    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        subscription = store.find("subscriptions", row_id)
        return next(iter(as_old(store, subscription)), None) if subscription else None
