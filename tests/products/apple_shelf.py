"""Manifests for the App Store's product tests, and the sandbox's truth in a form that is short to assert."""

from decimal import Decimal

import yaml

from support import media
from support.sandbox_apple import apple_products, set_product_state
from support.world import APP

ALLOW = "--allow", "price,publish"
YEARLY = {"type": "subscription", "group": "Pro", "period": "P1Y", "price": "39.99 USD"}
COINS = {"type": "consumable", "price": "1.99 USD"}


def write(world, yearly=None, coins=None, apple=None, **app):
    """Each product is what differs from the usual one. A value of ... takes a key out."""
    products = {
        key: {name: value for name, value in (usual | own).items() if value is not ...}
        for key, usual, own in (("pro.yearly", YEARLY, yearly), ("coins", COINS, coins))
        if own is not None
    }
    world.write({"apple": {"bundle_id": APP, **(apple or {})}, "products": products, **app})


def complete(world):
    media.png(world.folder / "review.png", (640, 920), "review")
    locales = {"en-US": {"name": "Tide Pro", "description": "Every forecast"}}
    return {"locales": locales, "review": {"screenshot": "review.png"}}


def applied(world, yearly=None, coins=None, state=None, allow=ALLOW, **more):
    write(world, yearly, coins, **more)
    ran = world.apply(*allow).expect(0)
    for key, own in (("pro.yearly", yearly), ("coins", coins)):
        if state and own is not None:
            set_product_state(world.store, APP, key, state)
    world.check_traffic()
    return ran


def truth(world):
    return apple_products(world.store, APP)


def subscription(world):
    return truth(world)["groups"][0]["subscriptions"][0]


def purchase(world):
    return truth(world)["purchases"][0]


def amounts(prices):
    return {each["territory"]: each["customerPrice"] and Decimal(each["customerPrice"]) for each in prices}


def timeline(prices, territory):
    own = (each for each in prices if each["territory"] == territory)
    return [(f"{Decimal(each['customerPrice']).normalize():f}", each["startDate"]) for each in own]


def texts(owner):
    """For each version, the names by locale."""
    return [{each["locale"]: each["name"] for each in version["localizations"]} for version in owner["versions"]]


def change(plan, ending):
    return next(each for each in plan["changes"] if each["address"].endswith(ending))


def said(ran):
    """What a command printed, on one line."""
    return " ".join(ran.text.split())


def rows(plan, ending, field="prices"):
    """The rows of one field of a change, by territory."""
    (own,) = (each for each in change(plan, ending)["fields"] if each["name"] == field)
    return {row["territory"]: row for row in own["detail"]}


def holding(listed, territory, on):
    """The row that a new customer gets in that territory on that day, or None."""
    own = [each for each in listed if each["territory"] in (territory, None) and (each["startDate"] or "") <= on]
    own = [each for each in own if on < (each.get("endDate") or "never")]
    return max(own, key=lambda each: each["startDate"] or "", default=None)


def in_console(world, type, attributes, included=(), **links):
    """Makes a resource as someone in App Store Connect. A link is a type and an id, or a list of those."""

    def linkage(link):
        return [linkage(each) for each in link] if isinstance(link, list) else {"type": link[0], "id": link[1]}

    relationships = {name: {"data": linkage(link)} for name, link in links.items()}
    data = {"type": type, "relationships": relationships} | ({"attributes": attributes} if attributes else {})
    return world.store.apple_api("POST", f"/v1/{type}", {"data": data} | ({"included": included} if included else {}))


def point(world, product, amount, territory="USA"):
    """The type and id of a price point of a product from `truth`."""
    path = "/v1/subscriptions" if "subscriptionPeriod" in product else "/v2/inAppPurchases"
    listed = world.store.apple_api(
        "GET", f"{path}/{product['id']}/pricePoints?filter[territory]={territory}&limit=8000"
    )
    found = next(each for each in listed["data"] if Decimal(each["attributes"]["customerPrice"]) == Decimal(amount))
    return found["type"], found["id"]


def pulled(world):
    """What a new checkout pulls, once its plan is seen to be empty."""
    other = world.beside()
    other.run("pull", "--bundle-id", APP).expect(0)
    assert other.plan()["changes"] == []
    return other, next(iter(yaml.safe_load((other.folder / "storeplan.yaml").read_text())["apps"].values()))
