"""What RevenueCat's own client says of the service, beyond its API description."""

import pytest

from products.test_revenuecat import BOTH, ONLY, app, applied, console, packages

LIFETIME = {"lifetime": {"type": "non_consumable", "entitlements": ["pro"]}, "coins": {"type": "consumable"}}


@pytest.mark.usual_readings("revenuecat_folds_types")
@pytest.mark.parametrize("one_time_only", [True, False])
def test_one_time_products_are_made_with_the_type_that_is_taken(world, one_time_only):
    world.store.configure(revenuecat_one_time_only=one_time_only)
    world.write(app({"$rc_lifetime": "lifetime"}, LIFETIME))
    ran = world.apply(*ONLY).expect(0)
    types = sorted(each["type"] for each in world.store.revenuecat()["products"])
    assert types == (["one_time"] * 4 if one_time_only else ["consumable"] * 2 + ["non_consumable"] * 2)
    for text in (ran.text, world.run("plan", *ONLY).expect(0).text):
        assert ("Mark it as non-consumable" in " ".join(text.split())) == one_time_only
    world.assert_settled(*ONLY)


@pytest.fixture
def unnumbered(world):
    """An offering from the dashboard, whose packages have no position."""
    world.store.configure(revenuecat_null_positions=True)
    offering = console(world, "offerings", {"lookup_key": "default", "display_name": "default"})
    for key in ("$rc_weekly", "$rc_monthly", "$rc_six_month"):
        made = console(world, f"offerings/{offering['id']}/packages", {"lookup_key": key, "display_name": key})
        assert made["position"] is None


def test_a_rename_moves_no_package_that_has_no_position(world, unnumbered):
    world.write(app({"$rc_monthly": {"product": "pro.monthly", "name": "Monthly"}}))
    world.apply(*ONLY, "--allow", "overwrite").expect(0)
    shown = [(each["display_name"], each["position"]) for each in packages(world).values()]
    assert shown == [("$rc_weekly", 1), ("Monthly", 2), ("$rc_six_month", 3)]
    world.assert_settled(*ONLY)


def test_a_new_package_goes_after_those_that_have_no_position(world, unnumbered):
    applied(world, BOTH)
    assert list(packages(world)) == ["$rc_weekly", "$rc_monthly", "$rc_six_month", "$rc_annual"]
    world.assert_settled(*ONLY)
