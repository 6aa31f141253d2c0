"""Manifests with products on Google Play alone, and what the sandbox holds of them."""

from decimal import Decimal

from support import clock
from support.world import APP

ROOT = f"/androidpublisher/v3/applications/{APP}"
SELL = ("--allow", "price,publish")
OPTION_REGIONS = "regionalPricingAndAvailabilityConfigs"
TEXT = {"en-US": {"name": "Tide Pro", "description": "Every forecast"}}


def _said(product):
    return {key: value for key, value in product.items() if value is not ...}


def yearly(**changes):
    """A key that is given as `...` is left out."""
    return _said({"type": "subscription", "period": "P1Y", "price": "39.99 USD", "locales": TEXT} | changes)


def coins(**changes):
    return _said({"type": "consumable", "price": "4.99 USD", "locales": TEXT} | changes)


def declare(world, **products):
    world.write({"play": {"package": APP}, "products": products})


def selling(world, **products):
    """Puts them on sale, and starts counting requests afresh."""
    declare(world, **products)
    world.apply(*SELL).expect(0)
    world.check_traffic()


def truth(world):
    return world.store.play_products(APP)


def plan_of(world, product="pro", plan="p1y"):
    return truth(world)["subscriptions"][product]["basePlans"][plan]


def option_of(world, product="coins", option="buy"):
    return truth(world)["one_time_products"][product]["purchaseOptions"][option]


def regions(holder):
    return holder.get("regionalConfigs") or holder[OPTION_REGIONS]


def prices(holder):
    return {region: config["price"] for region, config in regions(holder).items()}


def open_in(holder):
    configs = regions(holder).items()
    return {
        name
        for name, each in configs
        if each.get("newSubscriberAvailability") or each.get("availability") == "AVAILABLE"
    }


def in_console(world, path, field, change):
    """`change` edits in place what Play has at a path such as `subscriptions/pro`."""
    resource = world.store.play_api("GET", f"{ROOT}/{path}")
    change(resource[field])
    query = f"updateMask={field}&regionsVersion.version=2026/01"
    world.store.play_api("PATCH", f"{ROOT}/{path.replace('oneTimeP', 'onetimep')}?{query}", resource)


def set_in_console(world, region, units, product="pro"):
    def change(plans):
        config = next(each for each in plans[0]["regionalConfigs"] if each["regionCode"] == region)
        config["price"] = {"currencyCode": config["price"]["currencyCode"], "units": str(units)}

    in_console(world, f"subscriptions/{product}", "basePlans", change)


def calls(world):
    """Each request to Play's API since the last count, as the last part of its path."""
    return [each["path"].rpartition("/")[2] for each in world.store.requests() if each["path"].startswith(ROOT)]


def blocks(world, *arguments):
    """The reasons for which the plan's changes are blocked, by address below the products."""
    changes = world.plan(*arguments)["changes"]
    return {each["address"].partition("/product/")[2]: each["blocked"]["reason"] for each in changes if each["blocked"]}


def day(ahead):
    return clock.today(ahead).isoformat()


def pass_days(world, days):
    world.store.advance(days * 86400)


def number(amount):
    return Decimal(amount.split()[0])


def rows(world, address, field="prices", *arguments):
    """The plan's rows for one field of the change at `tide/play/product/ADDRESS`, by territory."""
    (change,) = (each for each in world.plan(*arguments)["changes"] if each["address"].endswith(f"/product/{address}"))
    (found,) = (each for each in change["fields"] if each["name"] == field)
    return {row["territory"]: row for row in found["detail"]}


def on_offer(world, region="US"):
    """What a new customer there can get right now, by offer id: "free P1W", "30% off" or an amount."""
    now, found = clock.now().strftime("%Y-%m-%dT%H:%M:%SZ"), {}
    held = truth(world)
    for name, offer in (held["offers"] | held["one_time_offers"]).items():
        days = offer.get("discountedOffer", offer)
        running = days.get("startTime", "") <= now < days.get("endTime", "9")
        if offer["state"] != "ACTIVE" or not running or region not in open_in(offer):
            continue
        phase = offer["phases"][0] if "phases" in offer else offer
        cost = regions(phase)[region]
        if "relativeDiscount" in cost:
            words = f"{cost['relativeDiscount']:.0%} off"
        elif "absoluteDiscount" in cost:
            words = f"{cost['absoluteDiscount']} off"
        else:
            words = cost.get("price") or f"free {phase['duration']}"
        found[name.rpartition("/")[2]] = words
    return found
