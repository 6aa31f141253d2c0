"""Offers on Google Play, and pulling a catalogue back."""

import pytest
import yaml

from products.play_shop import ROOT, SELL, TEXT, coins, declare, open_in, prices, regions, selling, truth, yearly
from support.world import APP

FEW = ["US", "DE", "IN"]


def offer_of(world, name="introductory"):
    return truth(world)["offers"][f"pro/p1y/{name}"]


def amounts_off(world):
    configs = regions(truth(world)["one_time_offers"]["coins/buy/sale"])
    return {region: each["absoluteDiscount"] for region, each in configs.items()}


@pytest.mark.usual_readings("play_durations")
def test_a_trial_is_made_changed_and_ended(world):
    selling(world, pro=yearly(introductory={"trial": "P1W", "end": "2031-01-01"}))
    offer = offer_of(world)
    assert (offer["state"], offer["endTime"], len(open_in(offer))) == ("ACTIVE", "2031-01-01T00:00:00Z", 174)
    assert offer["targeting"] == {"acquisitionRule": {"scope": {"thisSubscription": {}}}}
    (phase,) = offer["phases"]
    assert (phase["duration"], regions(phase)["DE"], phase["otherRegionsConfig"]) == ("P1W", {"free": {}}, {"free": {}})

    declare(world, pro=yearly(introductory={"price": "9.99 USD", "duration": "P6M"}))
    world.apply().expect(4)
    world.apply("--allow", "price").expect(0)
    (phase,) = offer_of(world)["phases"]
    assert (phase["duration"], prices(phase)["US"], prices(phase)["DE"]) == ("P6M", "9.99 USD", "9.99 EUR")
    assert offer_of(world)["endTime"] == "2031-01-01T00:00:00Z"
    world.store.shift_play_rates(1.3)
    world.assert_settled()

    declare(world, pro=yearly(introductory=None), other=yearly(introductory=None))
    world.apply(*SELL).expect(4)
    world.apply("--allow", "price,publish,delete").expect(0)
    assert {name: each["state"] for name, each in truth(world)["offers"].items()} == {
        "pro/p1y/introductory": "INACTIVE"
    }
    world.assert_settled()


def test_two_phases_follow_the_offers_territories(world):
    def offered(territories):
        phases = [{"price": "0.99 USD", "duration": "P1M"}, {"discount": "25%", "periods": 2}]
        return {"offers": {"back": {"phases": phases, "territories": territories, "eligibility": "new_to_app"}}}

    selling(world, pro=yearly(territories=FEW, play=offered(["DE"])))
    assert open_in(offer_of(world, "back")) == {"DE"}
    declare(world, pro=yearly(territories=[*FEW, "JP"], play=offered(["JP"])))
    world.apply(*SELL).expect(0)
    offer = offer_of(world, "back")
    assert open_in(offer) == {"JP"}
    assert prices(offer["phases"][0]) == {"DE": "0.99 EUR", "JP": "160 JPY", "US": "0.99 USD"}
    assert (offer["phases"][1]["recurrenceCount"], regions(offer["phases"][1])["JP"]) == (2, {"relativeDiscount": 0.25})
    world.assert_settled()


@pytest.mark.usual_readings("play_durations")
def test_an_offer_that_a_person_deactivated_stays_off(world):
    selling(world, pro=yearly(territories=FEW, introductory={"trial": "P1W"}))
    body = {"packageName": APP, "productId": "pro", "basePlanId": "p1y", "offerId": "introductory"}
    world.store.play_api("POST", f"{ROOT}/subscriptions/pro/basePlans/p1y/offers/introductory:deactivate", body)
    declare(world, pro=yearly(territories=FEW, introductory={"trial": "P2W"}))
    world.apply(*SELL).expect(0)
    assert (offer_of(world)["state"], offer_of(world)["phases"][0]["duration"]) == ("INACTIVE", "P2W")


def test_a_one_time_offer_keeps_its_price_when_the_products_moves(world):
    def offered(price):
        return {"offers": {"sale": {"price": price, "redemption_limit": 2}}}

    selling(world, coins=coins(territories=["US", "DE"], play=offered("1.99 USD")))
    assert amounts_off(world) == {"DE": "3.10 EUR", "US": "3.00 USD"}
    declare(world, coins=coins(territories=["US", "DE"], price="5.99 USD", play=offered("1.99 USD")))
    world.apply("--allow", "price").expect(0)
    assert amounts_off(world) == {"DE": "4.20 EUR", "US": "4.00 USD"}
    assert truth(world)["one_time_offers"]["coins/buy/sale"]["discountedOffer"] == {"redemptionLimit": "2"}
    world.assert_settled()
    declare(world, coins=coins(territories=["US", "DE"], price="5.99 USD", play=offered("0.19 USD")))
    assert "--allow price-jump" in world.apply("--allow", "price").expect(4).text


def test_pull_gives_back_what_was_declared(world):
    back = {"phases": [{"trial": "P3D"}, {"discount": "12.5%", "periods": 2}], "territories": ["DE"], "tags": ["x"]}
    back["eligibility"] = "developer"
    legacy = {"legacy_compatible": True}
    products = {
        "coins": coins(
            territories=["DE", "US"],
            play={"multi_quantity": True, **legacy, "offers": {"sale": {"price": "1.99 USD", "on_sale": False}}},
        ),
        "pro-month": yearly(
            period="P1M",
            price="4.99 USD",
            prices={"BG": "3.99 EUR"},
            introductory={"price": "0.99 USD", "periods": 3, "start": "2030-01-01"},
            play={"id": "pro", "base_plan": "month", "grace_period": "P7D", **legacy, "offers": {"back": back}},
        ),
        "pro-p1y": yearly(
            territories={"except": ["FR"]},
            locales=...,
            play={"id": "pro", "base_plan": "p1y", "prepaid": True, "on_sale": False},
        ),
    }
    selling(world, **products)
    other = world.beside()
    other.run("pull", "--package", APP, "--app", "tide").expect(0)
    pulled = {}
    for path in other.folder.rglob("*.yaml"):
        pulled |= yaml.load(path.read_text(), yaml.BaseLoader).get("apps", {}).get("tide", {}).get("products", {})
    assert pulled == yaml.load(yaml.safe_dump(products), yaml.BaseLoader)
    assert pulled["coins"]["locales"] == TEXT
    assert other.clone().plan()["changes"] == []
