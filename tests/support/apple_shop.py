"""A bare client for the App Store's products, on top of the one in conftest."""

import hashlib

from support import clock
from support.sandbox_apple import apple_products, set_product_state

APP = "com.example.tide"
VERSIONS = {"appPricePoints": "v3"} | dict.fromkeys(
    (
        "inAppPurchases",
        "appAvailabilities",
        "appStoreVersionExperiments",
        "inAppPurchaseLocalizations",
        "subscriptionLocalizations",
        "subscriptionGroupLocalizations",
    ),
    "v2",
)
TRIAL = {"duration": "ONE_WEEK", "offerMode": "FREE_TRIAL", "numberOfPeriods": 1}
CAMPAIGN = TRIAL | {"name": "Launch", "customerEligibilities": ["NEW"], "offerEligibility": "REPLACE_INTRO_OFFERS"}
LAPSE = "customerEligibilityTimeSinceLastSubscribedInMonths"


def day(ahead=0):
    return clock.today(ahead, clock.CALIFORNIA).isoformat()


def place(code):
    return {"type": "territories", "id": code}


def _bare(row):
    return {"type": row["type"], "id": row["id"]}


def new(kind, **fields):
    """A resource. Fields that hold resources are its relationships, and those without an id are created inline."""
    links = {name: value for name, value in fields.items() if _is_link(value)}
    attributes = {name: value for name, value in fields.items() if name not in links}
    return {"type": kind} | ({"attributes": attributes} if attributes else {}) | {"_links": links}


def _is_link(value):
    return all(map(_is_link, value)) if isinstance(value, list) else isinstance(value, dict) and "type" in value


def document(resource):
    included = []

    def link(row):
        if "id" not in row:
            row = finish(row | {"id": f"${{{len(included)}}}"})
            included.append(row)
        return _bare(row)

    def finish(row):
        links = row.pop("_links")
        linked = {name: {"data": [*map(link, v)] if isinstance(v, list) else link(v)} for name, v in links.items()}
        return row | ({"relationships": linked} if linked else {})

    data = finish(dict(resource))
    return {"data": data} | ({"included": included} if included else {})


def said(response):
    error = response.json()["errors"][0]
    return f"{response.status_code} {error['code']} {error['detail']}"


class Shop:
    def __init__(self, apple):
        self.apple = apple
        self.sandbox = apple.sandbox
        self.app = apple.app()

    def send(self, method, path, body=None):
        url = f"{self.sandbox.url}/{VERSIONS.get(path.partition('/')[0], 'v1')}/{path}"
        return self.apple.http.request(method, url, json=body, headers=self.apple.headers)

    def ask(self, row, tail=""):
        return self.send("GET", f"{row['type']}/{row['id']}{tail}")

    def get(self, row, tail=""):
        return self.ask(row, tail).raise_for_status().json()

    def data(self, row, tail=""):
        return self.get(row, tail)["data"]

    def attributes(self, row, tail):
        return [each["attributes"] for each in self.data(row, tail)]

    def post(self, kind, **fields):
        return self.send("POST", kind, document(new(kind, **fields)))

    def create(self, kind, **fields):
        response = self.post(kind, **fields)
        assert response.status_code == 201, response.text
        return response.json()["data"]

    def patch(self, row, **fields):
        return self.send("PATCH", f"{row['type']}/{row['id']}", document(new(row["type"], **fields) | _bare(row)))

    def delete(self, row):
        return self.send("DELETE", f"{row['type']}/{row['id']}")

    def truth(self, automatic=False):
        return apple_products(self.sandbox, APP, automatic)

    def subscription_truth(self):
        return self.truth()["groups"][0]["subscriptions"][0]

    def state(self, product):
        return self.data(product)["attributes"]["state"]

    def review(self, product, state="APPROVED"):
        set_product_state(self.sandbox, APP, product["attributes"]["productId"], state)

    def purchase(self, product_id="coins", kind="CONSUMABLE"):
        return self.create(
            "inAppPurchases", app=self.app, name=product_id, productId=product_id, inAppPurchaseType=kind
        )

    def group(self, name="Pro"):
        return self.create("subscriptionGroups", app=self.app, referenceName=name)

    def subscription(self, product_id="pro.yearly", group=None, on_sale=True):
        fields = {"name": product_id, "productId": product_id, "subscriptionPeriod": "ONE_YEAR"}
        row = self.create("subscriptions", group=group or self.group(), **fields)
        if on_sale:
            self.sell(row)
        return row

    def sell(self, subscription, plan="UPFRONT", codes=("DEU", "JPN")):
        fields = {"planType": plan, "availableTerritories": [place(each) for each in codes]}
        return self.create("subscriptionPlanAvailabilities", subscription=subscription, **fields)

    def write(self, owner, name="Pro"):
        """A version with one localization."""
        kind = owner["type"].removesuffix("s")
        version = self.create(f"{kind}Versions", **{kind: owner})
        return version, self.create(f"{kind}Localizations", version=version, locale="en-US", name=name)

    def screenshot(self, product, data):
        kind = product["type"].removesuffix("s")
        owner = {"subscription" if kind == "subscription" else "inAppPurchaseV2": product}
        shot = self.create(f"{kind}AppStoreReviewScreenshots", fileName="a.png", fileSize=len(data), **owner)
        self.apple.send_parts(shot, data)
        self.patch(shot, uploaded=True, sourceFileChecksum=hashlib.md5(data).hexdigest()).raise_for_status()
        return shot

    def point(self, owner, amount, territory="USA"):
        """Looked up in the console, which keeps 800 rows out of the log that every test ends by checking."""
        name, limit = ("appPricePoints", 200) if owner["type"] == "apps" else ("pricePoints", 8000)
        path = f"/{VERSIONS.get(owner['type'], 'v1')}/{owner['type']}/{owner['id']}/{name}"
        rows = self.sandbox.apple_api("GET", f"{path}?filter[territory]={territory}&limit={limit}")["data"]
        return next(row for row in rows if row["attributes"]["customerPrice"] == amount)

    def price(self, subscription, amount, territory="USA", **attributes):
        point = self.point(subscription, amount, territory)
        return {
            "subscription": subscription,
            "subscriptionPricePoint": point,
            "territory": place(territory),
        } | attributes

    def offer_prices(self, kind, subscription, amount, territory="USA"):
        point = self.point(subscription, amount, territory)
        return [new(kind, territory=place(territory), subscriptionPricePoint=point)]

    def win_back(self, subscription):
        return self.post(
            "winBackOffers",
            subscription=subscription,
            prices=self.offer_prices("winBackOfferPrices", subscription, "1.99"),
            referenceName="Back",
            offerId="back",
            duration="ONE_MONTH",
            offerMode="PAY_UP_FRONT",
            periodCount=1,
            customerEligibilityPaidSubscriptionDurationInMonths=3,
            startDate=day(1),
            priority="NORMAL",
            **{LAPSE: {"minimum": 2, "maximum": 12}},
        )

    def campaign(self, product):
        """An offer code campaign that is free in the USA."""
        kind = product["type"].removesuffix("s")
        if kind == "subscription":
            price, fields = "subscriptionOfferCodePrices", CAMPAIGN
        else:
            price, fields = "inAppPurchaseOfferPrices", {"name": "Launch", "customerEligibilities": ["NON_SPENDER"]}
        prices = [new(price, territory=place("USA"))]
        return self.create(f"{kind}OfferCodes", prices=prices, **{kind: product}, **fields)

    def set_prices(self, subscription, *prices):
        return self.patch(subscription, prices=[new("subscriptionPrices", **price) for price in prices])
