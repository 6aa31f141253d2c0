"""What RevenueCat shows and unlocks stays in step with what the stores sell."""

import pytest

from money import shop
from money.shop import selling
from support.sandbox_apple import apple_products
from support.world import APP

UNLOCKS = {"entitlements": ["pro"]}
REVENUECAT = "--only", "tide/revenuecat"


def paywall(product, current=True):
    block = {"offerings": {"default": {"packages": {"main": product}}}} | ({"current": "default"} if current else {})
    return {"revenuecat": block}


def on_sale(world):
    (apple,) = apple_products(world.store, APP)["groups"][0]["subscriptions"]
    play = world.store.play_products(APP)["subscriptions"]["pro"]["basePlans"]["p1y"]
    return [bool(apple["availability"]["territories"]), play["state"] == "ACTIVE"]


@pytest.mark.slow
def test_a_product_leaves_the_current_offering_before_it_goes_off_sale(world):
    selling(world, UNLOCKS, UNLOCKS, app=paywall("pro"))
    world.apply("--allow", "publish").expect(0)
    retired = UNLOCKS | {"on_sale": False}

    shop.write(world, retired, UNLOCKS, app=paywall("pro"))
    assert "retired-in-offering" in world.run("validate").expect(0).text
    for only in ("tide", "tide/play"):
        assert "current offering" in world.apply("--allow", shop.ALL, "--only", only).expect(3).out
    shop.write(world, retired, UNLOCKS, app={"revenuecat": {}})  # Only the dashboard knows what is current.
    world.apply("--allow", shop.ALL).expect(3)
    assert on_sale(world) == [True, True]

    shop.write(world, retired, UNLOCKS, app=paywall("life"))
    world.check_traffic()
    # Apple's API cannot take an approved subscription off sale, and the run must not pass for done.
    assert "App Store Connect" in world.apply("--allow", "delete,publish").expect(3).out
    assert on_sale(world) == [True, False]
    paths = [each["path"] for each in world.store.writes()]
    assert ["/v2/projects/" in path for path in paths] == sorted(
        ("/v2/projects/" in path for path in paths), reverse=True
    )


def entitlements(world):
    return sorted(each["lookup_key"] for each in world.store.revenuecat()["entitlements"])


@pytest.mark.parametrize("typo", ["por", "Pro", "pros", "pra"])
@pytest.mark.parametrize("beside", [UNLOCKS, None])
def test_a_near_miss_is_never_made_an_entitlement(world, typo, beside):
    shop.write(world, UNLOCKS, app={"revenuecat": {}})
    world.apply(*REVENUECAT).expect(0)
    shop.write(world, beside, {"entitlements": [typo]}, app={"revenuecat": {}})
    assert ("unknown-entitlement" in world.run("validate").expect(0).text) == bool(beside)
    assert "error[unknown-entitlement]" in world.apply("--allow", shop.ALL, *REVENUECAT).expect(2).err
    assert entitlements(world) == ["pro"]


def test_a_further_entitlement_is_listed_or_approved(world):
    shop.write(world, {"entitlements": ["tier1"]}, app={"revenuecat": {}})
    world.apply(*REVENUECAT).expect(0)
    shop.write(world, {"entitlements": ["tier1", "tier2"]}, app={"revenuecat": {}})
    world.apply(*REVENUECAT).expect(4)
    world.apply("--allow", "publish", *REVENUECAT).expect(0)
    shop.write(
        world, {"entitlements": ["tier1", "tier2", "tiers"]}, app={"revenuecat": {"entitlements": {"tiers": {}}}}
    )
    world.apply(*REVENUECAT).expect(0)
    assert entitlements(world) == ["tier1", "tier2", "tiers"]
    world.assert_settled(*REVENUECAT)


def test_a_near_miss_is_not_made_a_subscription_group_unless_it_is_listed(world):
    selling(world, {})
    monthly = {"type": "subscription", "group": "Por", "period": "P1M", "play": False}
    shop.write(world, {}, monthly)
    assert "warning[unknown-group]" in world.run("validate").expect(0).text
    assert "error[unknown-group]" in world.apply("--allow", shop.ALL).expect(2).err
    assert world.store.writes() == []
    shop.write(world, {}, monthly, app={"groups": {"Por": {}}})
    world.run("plan").expect(0)
