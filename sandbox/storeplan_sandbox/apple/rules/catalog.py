"""How an app's products hang together, and what state each is in."""

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.rules import media
from storeplan_sandbox.apple.store import AppleStore, Row

# The names under which a row may link to its product.
_PRODUCT_LINKS = ("subscription", "inAppPurchaseV2", "inAppPurchase")


def product_of(store: AppleStore, row: Row) -> Row:
    return store.one(row, next(name for name in _PRODUCT_LINKS if name in row.links))


def app_of(store: AppleStore, product: Row) -> Row:
    return store.one(product, "group", "app") if product.type == "subscriptions" else store.one(product, "app")


def products(store: AppleStore, app: Row) -> list[Row]:
    groups = store.related(app, "subscriptionGroups")
    subscriptions = (row for group in groups for row in store.related(group, "subscriptions"))
    return [*store.related(app, "inAppPurchasesV2"), *subscriptions]


def plan(store: AppleStore, subscription: Row, plan_type: str = "UPFRONT") -> Row | None:
    """The availability of that plan."""
    return next(
        (row for row in store.related(subscription, "planAvailabilities") if row["planType"] == plan_type), None
    )


def approved(product: Row) -> bool:
    return product["state"] in values.PRODUCT_APPROVED


def check_not_in_review(product: Row, what: str) -> None:
    if product["state"] in values.PRODUCT_IN_REVIEW:
        raise errors.state(f"{what} while the product is in review.")


def state(store: AppleStore, product: Row) -> str:
    """A stored state is the reviewer's. Without one, the state follows from what the product has."""
    return str(product["state"] or ("READY_TO_SUBMIT" if complete(store, product) else "MISSING_METADATA"))


def complete(store: AppleStore, product: Row) -> bool:
    shots, versions = store.related(product, "appStoreReviewScreenshot"), store.related(product, "versions")
    if not shots or media.delivery_state(store, shots[0]) != "COMPLETE":
        return False
    if not versions or not store.related(versions[-1], "localizations"):
        return False
    if product.type == "inAppPurchases":
        return all(store.related(product, name) for name in ("iapPriceSchedule", "inAppPurchaseAvailability"))
    priced = {row.links["territory"] for row in store.related(product, "prices") if row["planType"] == "UPFRONT"}
    return len(priced) == len(store.currencies) and plan(store, product) is not None


def fill(row: Row, **defaults: object) -> None:
    """Gives attributes that are absent or null the values that Apple reads back for them."""
    row.attrs |= {name: value for name, value in defaults.items() if row[name] is None}
