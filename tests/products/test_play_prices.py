"""Prices on Google Play, and the guards around them."""

import pytest

from products.play_shop import (
    SELL,
    blocks,
    calls,
    coins,
    day,
    declare,
    in_console,
    option_of,
    pass_days,
    plan_of,
    prices,
    selling,
    set_in_console,
    truth,
    yearly,
)

MIGRATE = ("--allow", "price,migrate")


@pytest.mark.parametrize("drops", [False, True])
def test_pitfall_31_one_region_leaves_the_others_and_unlisted_plans(world, drops):
    world.store.configure(play_drops_omitted_regions=drops)
    selling(world, pro=yearly(), monthly=yearly(period="P1M", play={"id": "pro"}), coins=coins())
    before = truth(world)
    declare(world, pro=yearly(price=..., prices={"US": "35.99 USD"}), coins=coins(price=..., prices={"US": "5.99 USD"}))
    world.apply("--allow", "price").expect(0)
    before["subscriptions"]["pro"]["basePlans"]["p1y"]["regionalConfigs"]["US"]["price"] = "35.99 USD"
    option = before["one_time_products"]["coins"]["purchaseOptions"]["buy"]
    option["regionalPricingAndAvailabilityConfigs"]["US"]["price"] = "5.99 USD"
    assert truth(world) == before | {"legacy_prices": {"pro/p1y": {"US": ["39.99 USD"]}}}


def test_pitfall_32_writes_use_the_version_that_the_conversion_reports(world):
    declare(world, coins=coins(prices={"BG": "3.99 EUR"}))
    world.apply(*SELL).expect(0)
    assert prices(option_of(world))["BG"] == "3.99 EUR"
    assert truth(world)["one_time_products"]["coins"]["regionsVersion"] == {"version": "2026/01"}
    declare(world, coins=coins(prices={"BG": "7.99 BGN"}))
    assert "retired-currency" in world.apply(*SELL).expect(2).text


def test_pitfall_34_every_page_is_read_and_a_failed_one_fails_the_plan(world):
    selling(world, **{f"c{number}": coins(territories=["US"]) for number in range(7)})
    world.store.configure(page_size=2)
    world.assert_settled()
    assert calls(world) == ["oneTimeProducts"] * 4
    world.store.fault("status", status=400, path="/oneTimeProducts$", skip=2)
    world.apply(*SELL).expect(1)
    assert world.sent() == []


def test_a_slipped_decimal_point_writes_nothing(world):
    selling(world, pro=yearly())
    declare(world, pro=yearly(price="399.99 USD", existing_subscribers="keep"))
    assert "--allow price-jump" in world.apply("--allow", "price").expect(4).text
    assert world.sent() == []


def test_rates_move_no_price_until_that_is_asked_for(world):
    selling(world, coins=coins(prices={"IN": "199 INR"}))
    before = prices(option_of(world))
    world.store.shift_play_rates(1.2)
    world.assert_settled()
    world.apply("--allow", "price", "--reconvert").expect(0)
    after = prices(option_of(world))
    assert (before["DE"], after["DE"]) == ("5.19 EUR", "6.29 EUR")
    assert (after["US"], after["IN"]) == ("4.99 USD", "199.00 INR")


def test_a_base_price_with_tax_is_what_customers_pay(world):
    selling(world, coins=coins(price="9.99 EUR", base_territory="DE"))
    assert [prices(option_of(world))[region] for region in ("DE", "LU", "US")] == ["9.99 EUR", "9.99 EUR", "9.49 USD"]


@pytest.mark.parametrize(
    ("changes", "written"),
    [({"price": "1999 USD"}, "price: 1999 USD"), ({"prices": {"DE": "4.99 EUR", "IN": "3 INR"}}, "IN: 3 INR")],
)
def test_a_price_outside_the_range_is_named_by_its_line(world, changes, written):
    declare(world, pro=yearly(), coins=coins(**changes))
    line = [each.strip() for each in (world.folder / "storeplan.yaml").read_text().splitlines()].index(written) + 1
    shown = world.apply(*SELL).expect(2).text
    assert "outside Google Play's range" in shown and f"storeplan.yaml:{line}:" in shown
    assert world.sent() == []


def test_a_price_from_the_console_needs_overwrite_only_where_it_would_be_replaced(world):
    selling(world, pro=yearly())
    set_in_console(world, "DE", 40)
    declare(world, pro=yearly(prices={"IN": "2999 INR"}))
    world.apply("--allow", "price").expect(0)
    set_in_console(world, "DE", 41)
    declare(world, pro=yearly(price="29.99 USD"))
    world.apply("--allow", "price").expect(3)
    assert prices(plan_of(world))["DE"] == "41.00 EUR"


def test_a_start_date_holds_a_change_back_until_that_day(world):
    selling(world, coins=coins(price_start=day(30)))
    declare(world, coins=coins(price="5.99 USD", price_start=day(30)))
    assert "cannot schedule" in blocks(world)["coins/price"]
    pass_days(world, 30)
    world.apply("--allow", "price").expect(0)
    assert prices(option_of(world))["US"] == "5.99 USD"


def test_a_rise_needs_a_choice_and_only_risen_regions_are_migrated(world):
    selling(world, pro=yearly(territories=["US", "DE", "IN"]))
    declare(world, pro=yearly(price="44.99 USD"))
    assert "existing subscribers" in blocks(world)["pro/price"]
    declare(world, pro=yearly(price="44.99 USD", existing_subscribers="keep"))
    world.apply("--allow", "price").expect(0)
    assert truth(world)["migrations"] == []

    moved = {"DE": "50 EUR", "IN": "3999 INR"}
    declare(world, pro=yearly(price="44.99 USD", prices=moved, existing_subscribers="migrate"))
    assert "--allow migrate" in world.apply("--allow", "price").expect(4).text
    world.apply(*MIGRATE).expect(0)
    assert [(each["region"], each["to"]) for each in truth(world)["migrations"]] == [("DE", "50.00 EUR")]
    assert "offerTags" not in plan_of(world)
    world.assert_settled()


def test_subscribers_who_kept_their_price_are_moved_later_only_on_request(world):
    address = "tide/play/product/pro/price"
    selling(world, pro=yearly(territories=["US"]))
    declare(world, pro=yearly(price="44.99 USD", territories=["US"], existing_subscribers="keep"))
    assert f"`--resend {address}`" in world.apply("--allow", "price").expect(0).text
    world.apply("--resend", address, *MIGRATE).expect(0)
    declare(world, pro=yearly(price="44.99 USD", territories=["US"], existing_subscribers="migrate"))
    world.apply(*MIGRATE).expect(0)
    assert "--allow migrate" in world.apply("--resend", address).expect(4).text
    assert truth(world)["migrations"] == []
    world.apply("--resend", address, "--allow", "migrate").expect(0)
    assert [(each["region"], each["to"]) for each in truth(world)["migrations"]] == [("US", "44.99 USD")]
    assert len(world.sent(path=":migratePrices")) == 1
    world.assert_settled()


def rising(world, **changes):
    selling(world, pro=yearly(play={"tags": ["main"]}))
    rise = {"prices": {"AE": "199 AED", "ZW": "45 USD"}, "existing_subscribers": "migrate", "play": {"tags": ["main"]}}
    declare(world, pro=yearly(**rise | changes))


def test_a_runner_with_no_state_finishes_a_migration_that_was_cut_off(world):
    rising(world)
    world.run("plan", "--out", world.folder / "plan.json").expect(0)
    world.store.fault("hang_after", path=":batchUpdate$")
    world.killed_at_fault("apply", "--yes", *MIGRATE)
    assert (prices(plan_of(world))["AE"], truth(world)["migrations"]) == ("199.00 AED", [])

    runner = world.clone()
    runner.apply("--allow", "price").expect(4)
    runner.apply("--plan", runner.folder / "plan.json", *MIGRATE).expect(0)
    assert [each["region"] for each in truth(world)["migrations"]] == ["AE", "ZW"]
    assert plan_of(world)["offerTags"] == [{"tag": "main"}]
    world.assert_settled()


def test_a_migration_with_no_answer_is_not_sent_again_unasked(world):
    rising(world)
    world.store.fault("lose_after", path=":migratePrices")
    world.apply(*MIGRATE).expect(5)
    assert "may have moved the subscribers already" in world.apply().expect(4).text
    manifest = world.folder / "storeplan.yaml"
    manifest.write_text(manifest.read_text().replace("migrate", "keep"))
    world.clone().apply().expect(0)
    assert len(world.sent(path=":migratePrices")) == 1
    assert plan_of(world)["offerTags"] == [{"tag": "main"}]


def test_a_migration_needs_room_for_its_tags(world):
    rising(world, play={})
    tags = [{"tag": f"t{number}"} for number in range(20)]
    in_console(world, "subscriptions/pro", "basePlans", lambda plans: plans[0].update(offerTags=tags))
    assert "too few are free" in blocks(world)["pro/price"]


def test_a_repricing_that_was_killed_half_way_finishes_on_a_runner_with_no_state(world):
    selling(world, pro=yearly(), coins=coins())
    base = world.commit()
    declare(world, pro=yearly(price="34.99 USD"), coins=coins(price="3.99 USD"))
    world.commit()
    world.store.fault("hang_before", path="/oneTimeProducts:batchUpdate$")
    world.killed_at_fault("apply", "--yes", "--allow", "price")
    assert prices(option_of(world))["US"] == "4.99 USD"
    world.git_clone().apply("--allow", "price", "--base", base).expect(0)
    assert (prices(plan_of(world))["DE"], prices(option_of(world))["DE"]) == ("36.99 EUR", "4.19 EUR")
    world.assert_settled()
