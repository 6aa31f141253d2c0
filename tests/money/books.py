"""What each customer pays on each day, worked out from the sandbox's truth. Nothing here comes from storeplan."""

from decimal import Decimal

from support import clock
from support.sandbox_apple import apple_products
from support.world import APP

PLACES = {"US": "USA", "DE": "DEU", "GB": "GBR", "IN": "IND", "JP": "JPN"}
STORES = ("apple", "play")
TRIAL = "a free trial"
_OPTION_REGIONS = "regionalPricingAndAvailabilityConfigs"


def amount(text):
    """Of `4.99` or `4.99 USD`."""
    return None if text is None else Decimal(text.split()[0])


def day(store, ahead=0):
    return clock.today(ahead, clock.CALIFORNIA if store == "apple" else clock.UTC).isoformat()


def books(sandbox):
    """By store and product. `pro` is a yearly subscription, and `life` is bought once."""
    apple, play = apple_products(sandbox, APP, True), sandbox.play_products(APP)
    found = {}
    for group in apple["groups"]:
        found |= {("apple", each["productId"]): AppleSubscription(each) for each in group["subscriptions"]}
    found |= {("apple", each["productId"]): ApplePurchase(each) for each in apple["purchases"]}
    found |= {("play", name): PlaySubscription(play, name) for name in play["subscriptions"]}
    found |= {("play", name): PlayPurchase(play, name) for name in play["one_time_products"]}
    return found


def _covers(start, end, when):
    return (start or "")[:10] <= when and (not end or when < end[:10])


class Book:
    """One product on one store. A day may be today or any later one, on which nobody has run anything."""

    keeps_sales_apart = True

    def regular(self, place, when):
        raise NotImplementedError

    def offers(self, place, when):
        """What a new customer can get instead of the regular price: amounts, and TRIAL."""
        return []

    def subscribers(self, place, when):
        """What those who have subscribed so far pay, by the price that they pay today."""
        return {}


class AppleSubscription(Book):
    def __init__(self, truth):
        self._truth, self._today = truth, day("apple")

    def rows(self, place):
        own = (each for each in self._truth["prices"] if each["territory"] == PLACES[place])
        return sorted(own, key=lambda each: each["startDate"] or "")

    def regular(self, place, when):
        begun = [each for each in self.rows(place) if _covers(each["startDate"], None, when)]
        return amount(begun[-1]["customerPrice"]) if begun else None

    def offers(self, place, when):
        own = (each for each in self._truth["introductoryOffers"] if each["territory"] in (PLACES[place], None))
        return [
            amount(each["customerPrice"]) or TRIAL for each in own if _covers(each["startDate"], each["endDate"], when)
        ]

    def subscribers(self, place, when):
        now = self._cohorts(place, self._today)
        return dict(zip(now, self._cohorts(place, when), strict=False))

    def _cohorts(self, place, when):
        """Somebody subscribed at each price. A cut reaches all, and a rise may reach those on the last price."""
        paying, last = [], None
        for row in (each for each in self.rows(place) if _covers(each["startDate"], None, when)):
            price = amount(row["customerPrice"])
            moves = not row["preserveCurrentPrice"]
            paying = [price if each > price or (moves and each == last) else each for each in paying] + [price]
            last = price
        return paying


class ApplePurchase(Book):
    """A sale is a stretch of the one schedule, so the store knows only what is charged."""

    keeps_sales_apart = False

    def __init__(self, truth):
        self._prices = (truth["priceSchedule"] or {}).get("prices", [])

    def charged(self, place, when):
        own = [each for each in self._prices if each["territory"] == PLACES[place]]
        holding = [each for each in own if _covers(each["startDate"], each["endDate"], when)]
        holding.sort(key=lambda each: bool(each.get("manual")))
        return amount(holding[-1]["customerPrice"]) if holding else None


class PlaySubscription(Book):
    def __init__(self, truth, name):
        self._plan = truth["subscriptions"][name]["basePlans"]["p1y"]
        self._offers = [each for key, each in truth["offers"].items() if key.startswith(f"{name}/")]
        self._older = truth["legacy_prices"].get(f"{name}/p1y", {})

    def regular(self, place, when):
        return amount(self._plan["regionalConfigs"].get(place, {}).get("price"))

    def offers(self, place, when):
        found = []
        for offer in self._offers:
            running = offer["state"] == "ACTIVE" and _covers(offer.get("startTime"), offer.get("endTime"), when)
            if running and offer["regionalConfigs"].get(place, {}).get("newSubscriberAvailability"):
                terms = offer["phases"][0]["regionalConfigs"][place]
                found.append(TRIAL if "free" in terms else _lowered(self.regular(place, when), terms))
        return found

    def subscribers(self, place, when):
        return {each: each for each in [*map(amount, self._older.get(place, ())), self.regular(place, when)] if each}


class PlayPurchase(Book):
    def __init__(self, truth, name):
        self._option = truth["one_time_products"][name]["purchaseOptions"]["buy"]
        self._offers = [each for key, each in truth["one_time_offers"].items() if key.startswith(f"{name}/")]

    def regular(self, place, when):
        return amount(self._option[_OPTION_REGIONS].get(place, {}).get("price"))

    def offers(self, place, when):
        found = []
        for offer in self._offers:
            days, terms = offer["discountedOffer"], offer[_OPTION_REGIONS].get(place, {})
            running = offer["state"] == "ACTIVE" and _covers(days.get("startTime"), days.get("endTime"), when)
            if running and terms.get("availability") == "AVAILABLE":
                found.append(_lowered(self.regular(place, when), terms))
        return found

    def charged(self, place, when):
        return min([self.regular(place, when), *self.offers(place, when)], key=lambda each: each or 0)


def _lowered(regular, terms):
    if "relativeDiscount" in terms:
        return regular * (1 - Decimal(str(terms["relativeDiscount"])))
    return regular - amount(terms["absoluteDiscount"]) if "absoluteDiscount" in terms else amount(terms["price"])
