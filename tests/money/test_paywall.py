"""What RevenueCat shows and unlocks stays in step with what the stores sell."""

import pytest

from money import shop

UNLOCKS = {"entitlements": ["pro"]}
REVENUECAT = "--only", "tide/revenuecat"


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
