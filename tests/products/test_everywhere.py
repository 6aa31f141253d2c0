"""One declaration on all three services."""

import json

import pytest

from support import media
from support.sandbox_apple import apple_products, set_product_state
from support.world import APP

SELL = ("--allow", "price,publish")
YEARLY = {
    "type": "subscription",
    "group": "Pro",
    "period": "P1Y",
    "price": "39.99 USD",
    "prices": {"IN": "999 INR"},
    "existing_subscribers": "keep",
    "locales": {"en-US": {"name": "Tide Pro", "description": "Every forecast"}},
    "review": {"screenshot": "paywall.png"},
    "entitlements": ["pro"],
}


def declare(world, revenuecat=None, more=None, **changes):
    media.png(world.folder / "paywall.png", (750, 1334), "paywall")
    world.write(
        {
            "apple": {"bundle_id": APP},
            "play": {"package": APP},
            "products": {"pro.yearly": YEARLY | changes} | (more or {}),
            "revenuecat": {"offerings": {"default": {"packages": {"$rc_annual": "pro.yearly"}}}} | (revenuecat or {}),
        }
    )


def selling(world, **options):
    declare(world, **options)
    world.apply(*SELL).expect(0)
    set_product_state(world.store, APP, "pro.yearly", "APPROVED")
    world.check_traffic()


def at_apple(world):
    return apple_products(world.store, APP)["groups"][0]["subscriptions"][0]


def on_play(world, plan="p1y"):
    return world.store.play_products(APP)["subscriptions"]["pro.yearly"]["basePlans"][plan]


def prices(world):
    """The last price of each territory on each store."""
    apple = {each["territory"]: each["customerPrice"] for each in at_apple(world)["prices"]}
    return apple | {region: each["price"] for region, each in on_play(world)["regionalConfigs"].items()}


def test_one_apply_reaches_all_three_and_a_second_writes_nothing(world):
    declare(world)
    world.apply(*SELL).expect(0)
    assert (at_apple(world)["state"], len(at_apple(world)["prices"])) == ("READY_TO_SUBMIT", 175)
    assert on_play(world)["state"] == "ACTIVE"
    live = prices(world)
    assert (live["USA"], float(live["IND"]), live["US"], float(live["IN"].split()[0])) == (
        "39.99",
        999,
        "39.99 USD",
        999,
    )
    truth = world.store.revenuecat()
    for holder in (truth["entitlements"][0], truth["offerings"][0]["packages"][0]):
        assert [each["store_identifier"] for each in holder["products"]] == ["pro.yearly", "pro.yearly:p1y"]
    world.assert_settled()


def test_one_pattern_selects_a_product_everywhere(world):
    declare(world)
    changes = world.plan("--only", "*/product/pro.yearly")["changes"]
    assert {each["store"] for each in changes} == {"apple", "play", "revenuecat"}


def test_pitfall_31_one_territory_moves_alone(world):
    monthly = YEARLY | {"period": "P1M", "price": "4.99 USD", "apple": False, "play": {"id": "pro.yearly"}}
    selling(world, more={"pro.monthly": monthly})
    before, unlisted = prices(world), on_play(world, "p1m")
    declare(world, prices={"IN": "899 INR"})
    world.apply("--allow", "price,migrate").expect(0)
    assert {place for place, price in prices(world).items() if price != before[place]} == {"IN", "IND"}
    assert on_play(world, "p1m") == unlisted
    world.assert_settled()


def test_a_slip_writes_nothing_on_any_service(world):
    selling(world)
    declare(world, {"entitlements": {"plus": {}}}, price="399.99 USD")
    assert "--allow price-jump" in world.apply("--allow", "price").expect(4).text
    assert world.store.writes() == []


@pytest.mark.parametrize("knowing", [("--base", "HEAD~"), ("--allow", "overwrite")], ids=["base", "overwrite"])
def test_a_killed_repricing_finishes_with_no_state(world, knowing):
    selling(world)
    before = prices(world)
    world.commit()
    declare(world, price="44.99 USD")
    world.commit()
    world.store.fault("hang_before", method="POST", path="/subscriptionPrices$", skip=80, times=None)
    world.killed_at_fault("apply", "--yes", "--allow", "price")
    world.store.clear_requests()  # The kill can cut one off in mid-body.
    assert prices(world)["USA"] == "39.99"
    world.git_clone().apply("--allow", "price", *knowing).expect(0)
    after = prices(world)
    assert (after["USA"], after["US"]) == ("44.99", "44.99 USD")
    assert {place for place in after if after[place] == before[place]} == {"IN", "IND"}
    assert len(at_apple(world)["prices"]) == 175 + 174
    world.assert_settled()


@pytest.mark.usual_readings("revenuecat_first_offering_is_current")
def test_an_offering_becomes_current_only_once_its_products_are_on_sale(world):
    declare(world, {"current": "default"})
    said = world.apply(*SELL).expect(3).text
    assert "tide/apple/product/pro.yearly is not on sale" in said and "play/product/pro.yearly is not" not in said
    assert "has to be submitted and approved" in said
    (offering,) = world.store.revenuecat()["offerings"]
    assert not offering["is_current"] and len(offering["packages"][0]["products"]) == 2
    set_product_state(world.store, APP, "pro.yearly", "APPROVED")
    assert "--allow publish" in world.apply().expect(4).text
    world.check_traffic()
    world.apply("--allow", "publish").expect(0)
    assert [each["body"] for each in world.store.writes()] == [{"is_current": True}]
    world.assert_settled()


@pytest.mark.usual_readings("revenuecat_first_offering_is_current")
def test_a_failed_activation_keeps_the_offering_from_becoming_current(world):
    declare(world, {"current": "default", "apple": False}, apple=False)
    world.store.fault("status", status=400, path="(activate|batchUpdateStates)$", times=None)
    world.apply(*SELL).expect(1)
    assert not world.store.revenuecat()["offerings"][0]["is_current"]
    world.store.clear_faults()
    world.apply(*SELL).expect(0)
    assert world.store.revenuecat()["offerings"][0]["is_current"]


def test_the_current_offering_keeps_its_product_until_the_next_is_on_sale(world):
    selling(world)
    declare(world, {"current": "default"})
    world.apply("--allow", "publish").expect(0)
    swapped = {"offerings": {"default": {"packages": {"$rc_annual": "pro.next"}}}}
    declare(world, swapped, {"pro.next": YEARLY})
    assert "pro.next is not on sale" in world.apply("--allow", "price,publish,delete").expect(3).text
    assert "pro.next" not in json.dumps(world.store.revenuecat()["offerings"])


def in_revenuecat(world):
    truth = world.store.revenuecat()
    holders = (*truth["entitlements"], *truth["offerings"][0]["packages"], truth)
    return {each["store_identifier"] for holder in holders for each in holder["products"]}


def test_revenuecat_gets_no_identifier_that_play_blocks(world):
    declare(world, play={"base_plan": "annual"})
    world.apply(*SELL, "--skip", "*/revenuecat").expect(0)
    declare(world)
    (change,) = (each for each in world.plan()["changes"] if each["address"].endswith("pro.yearly/play"))
    assert "has the base plan `annual`" in change["blocked"]["reason"]
    world.apply(*SELL).expect(3)
    assert in_revenuecat(world) == {"pro.yearly"}
    declare(world, play={"base_plan": "annual"})
    world.apply(*SELL).expect(0)
    assert in_revenuecat(world) == {"pro.yearly", "pro.yearly:annual"}


@pytest.mark.parametrize("failing", [{"method": "POST", "path": "^/v1/subscriptions$"}, {"path": "^/v1/apps$"}])
def test_revenuecat_gets_no_identifier_that_apple_refuses_or_cannot_show(world, failing):
    declare(world)
    world.store.fault("status", status=403, times=None, **failing)
    world.apply(*SELL).expect(1)
    assert in_revenuecat(world) == {"pro.yearly:p1y"}


def test_a_product_that_only_revenuecat_has_joins_no_package(world):
    declare(world, {"offerings": {"default": {}}}, price="39.99 USD", locales={})
    assert "left out of this run" in world.apply("--only", "*/revenuecat").expect(0).out
    declare(world, locales={})
    world.apply(*SELL).expect(3)
    assert world.store.revenuecat()["offerings"][0]["packages"] == []


def test_a_policy_is_folded_in_the_plan_of_each_store(world):
    product = {name: YEARLY[name] for name in ("type", "group", "period", "price", "prices", "locales")}
    app = {"apple": {"bundle_id": APP}, "play": {"package": APP}, "products": {"pro": product | {"policy": "fair"}}}
    world.write(app, price_policies={"fair": {"index": "world-bank-2024", "territories": ["IN", "BR", "DE", "PK"]}})
    fields = [each for change in world.plan()["changes"] for each in change["fields"] if each["name"] == "prices"]
    assert [[row["territory"] for row in each["detail"] if row["declared"]] for each in fields] == [["IN", "US"]] * 2
