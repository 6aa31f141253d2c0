"""Price schedules and subscription prices on the App Store."""

import pytest

from products.apple_shelf import ALLOW, amounts, applied, change, purchase, subscription, timeline, truth, write
from support.apple_shop import day
from support.sandbox_apple import set_product_state, shift_apple_rates
from support.world import APP

KEEP = {"existing_subscribers": "keep"}
WITH_CUTS = "--allow", "price,publish,migrate"  # A cut reaches existing subscribers.


def scheduled(world):
    return [each for each in subscription(world)["prices"] if each["startDate"]]


def manual(world, territory):
    return timeline(purchase(world)["priceSchedule"]["prices"], territory)


def test_pitfall_33_first_prices_go_in_one_table_after_the_availability(world):
    write(world, {"price": "2.99 USD", "territories": ["US", "DE", "FR"]})
    assert "Missing metadata" in world.apply(*ALLOW).expect(0).out
    assert len(subscription(world)["prices"]) == 175
    assert world.sent("POST", "subscriptionPrices") == []
    assert len(world.sent("PATCH", "/subscriptions/")) == 1


def test_pitfall_34_every_page_of_prices_is_read_or_the_plan_fails(world):
    world.store.configure(page_size=50)
    applied(world, {"prices": {"ZA": "499.99 ZAR"}})
    assert len(subscription(world)["prices"]) == 175
    world.assert_settled()
    world.store.fault(path="/prices$", effect="status", status=403, skip=2)
    world.apply(*ALLOW).expect(1)
    assert world.store.writes() == []


@pytest.mark.parametrize("state", [None, "APPROVED"])
def test_one_territory_changes_alone_whatever_rates_have_become(world, state):
    applied(world, {"prices": {"IN": "999 INR"}}, state=state)
    before = amounts(subscription(world)["prices"])
    shift_apple_rates(world.store, 1.3)
    world.assert_settled()
    write(world, {"prices": {"IN": "899 INR"}})
    assert ("migrate" in change(world.plan(), "/price")["needs"]) == bool(state)
    ran = world.apply(*WITH_CUTS).expect(0)
    assert len(world.store.writes()) == 1
    assert amounts(subscription(world)["prices"]) == before | {"IND": 899}
    assert ("reaches existing subscribers" in ran.out) == bool(state)


def test_reconvert_moves_derived_prices_only(world):
    applied(world, {**KEEP, "prices": {"IN": "999 INR"}})
    before = amounts(subscription(world)["prices"])
    shift_apple_rates(world.store, 1.2)
    world.apply(*ALLOW, "--reconvert").expect(0)
    after = amounts(subscription(world)["prices"])
    assert after["DEU"] > before["DEU"] and (after["IND"], after["USA"]) == (999, before["USA"])


def test_a_slip_of_the_finger_writes_nothing(world):
    applied(world, KEEP, {}, state="APPROVED")
    # India's price was derived so far, so the manifest has no old value for it.
    for yearly, coins in (({"price": "399.99 USD"}, {}), ({}, {"prices": {"IN": "1699 INR"}})):
        write(world, KEEP | yearly, coins)
        assert "price-jump" in world.apply("--allow", "price").expect(4).out
    assert world.store.writes() == []


@pytest.mark.parametrize(("choice", "flags"), [("keep", "price"), ("migrate", "price,migrate")])
def test_a_rise_needs_a_choice_about_existing_subscribers(world, choice, flags):
    applied(world, {}, state="APPROVED")
    rise = {"price": ..., "prices": {"US": "44.99 USD"}, "price_start": day(9)}
    write(world, rise)
    assert "existing_subscribers" in world.apply(*ALLOW).expect(3).out
    write(world, rise | {"existing_subscribers": choice})
    if choice == "migrate":
        world.apply(*ALLOW).expect(4)
    assert world.store.writes() == []
    assert f"39.99 USD → 44.99 USD (+12.5%), from {day(9)}" in world.apply("--allow", flags).expect(0).out
    prices = subscription(world)["prices"]
    assert timeline(prices, "USA") == [("39.99", None), ("44.99", day(9))]
    assert [each["territory"] for each in prices if each["preserved"]] == ["USA"] * (choice == "keep")
    world.assert_settled()


def test_a_killed_repricing_finishes_with_no_state_and_a_revert_takes_it_back(world):
    applied(world, KEEP, state="APPROVED")
    original, base = subscription(world)["prices"], world.commit()
    write(world, {**KEEP, "price": "44.99 USD"})
    world.commit()
    world.store.fault(method="POST", path="subscriptionPrices", effect="hang_before", skip=60, times=200)
    world.killed_at_fault("apply", "--yes", *ALLOW)
    assert 0 < len(scheduled(world)) <= 60 and "USA" not in amounts(scheduled(world))
    runner = world.git_clone()
    runner.apply(*ALLOW, "--base", base).expect(0)
    assert [each["startDate"] for each in scheduled(world)] == [day(2)] * 175
    runner.assert_settled()
    shift_apple_rates(world.store, 1.3)
    write(runner, KEEP)
    runner.apply(*ALLOW).expect(0)
    assert subscription(world)["prices"] == original
    assert world.sent("POST") == []


@pytest.mark.parametrize("second", ["refuse", "overwrite"])
def test_a_scheduled_change_is_replaced_and_judged_against_todays_price(world, second):
    world.store.configure(second_future_price=second)
    applied(world, {}, state="APPROVED")
    applied(world, {**KEEP, "price": ..., "prices": {"US": "49.99 USD"}})
    write(world, {"price": ..., "prices": {"US": "44.99 USD"}})
    world.apply(*ALLOW).expect(3)
    applied(world, {**KEEP, "price": ..., "prices": {"US": "44.99 USD"}})
    assert timeline(subscription(world)["prices"], "USA") == [("39.99", None), ("44.99", day(2))]


@pytest.mark.parametrize("earliest", [1, 2])
def test_tomorrow_is_the_start_where_the_store_allows_it(world, earliest):
    world.store.configure(earliest_price_days=earliest)
    applied(world, {}, state="APPROVED")
    ran = applied(
        world, {"prices": {"IN": "2999 INR", "JP": "5000 JPY"}, "price_start": day(1), **KEEP}, allow=WITH_CUTS
    )
    assert [each["startDate"] for each in scheduled(world)] == [day(earliest)] * 2
    assert (f"start on {day(2)}" in ran.out) == (earliest == 2)
    world.assert_settled()


def test_a_price_that_has_begun_meanwhile_is_followed_and_not_taken_back(world):
    applied(world, {}, state="APPROVED")
    applied(world, {"price": ..., "prices": {"US": "34.99 USD"}}, allow=WITH_CUTS)
    world.store.advance(5 * 86400)
    world.extra_env["STOREPLAN_CLOCK"] = ""  # The store's day has turned, and this machine's has not.
    applied(world, {"price": ..., "prices": {"US": "39.99 USD"}})
    prices = subscription(world)["prices"]
    assert [amount for amount, _ in timeline(prices, "USA")] == ["39.99", "34.99", "39.99"]
    assert [each["customerPrice"] for each in prices if each["preserved"]] == ["34.99"]


def test_a_price_snaps_to_a_price_point_and_stays_there(world):
    own = {"price": "4.98 USD"}
    ran = applied(world, own, own)
    assert ran.out.count("4.99 USD, the price point nearest to 4.98 USD") == 2
    assert manual(world, "USA") == timeline(subscription(world)["prices"], "USA") == [("4.99", None)]
    world.assert_settled()


def test_a_policy_is_snapped_everywhere_and_settles(world):
    yearly = {"type": "subscription", "group": "Pro", "period": "P1Y", "price": "39.99 USD", "policy": "fair"}
    policy = {
        "index": "world-bank-2024",
        "floor": "30%",
        "rates": {"TRY": 42},
        "territories": ["IN", "BR", "TR", "DE", "FR", "EG", "NG", "PK", "ID", "VN", "AR"],
    }
    app = {"apple": {"bundle_id": "com.example.tide"}, "products": {"pro.yearly": yearly}}
    world.write(app, price_policies={"fair": policy})
    world.apply(*ALLOW).expect(0)
    prices = amounts(subscription(world)["prices"])
    assert len(prices) == 175 and prices["ARG"] < prices["USA"] == prices["ECU"]
    world.assert_settled()


@pytest.mark.parametrize("exists", [False, True])
def test_a_price_out_of_range_names_its_line_before_any_write(world, exists):
    if exists:
        applied(world, coins={})
    write(world, coins={"prices": {"DE": "1.99 EUR", "CA": "0.10 CAD"}})
    lines = (world.folder / "storeplan.yaml").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "CAD" in text)
    ran = world.apply(*ALLOW).expect(2)
    assert "price-out-of-range" in ran.err and f"storeplan.yaml:{line}:" in ran.err
    assert world.store.writes() == []


@pytest.mark.parametrize("new_ids", [False, True])
def test_a_schedule_carries_unmanaged_and_future_prices_along(world, new_ids):
    world.store.configure(new_schedule_ids=new_ids)
    applied(world, coins={"prices": {"IN": "149 INR"}})
    colleague = world.clone()
    write(colleague, coins={"prices": {"IN": "129 INR", "JP": "300 JPY"}, "price_start": day(10)})
    colleague.apply("--allow", "price,overwrite").expect(0)
    applied(world, coins={"price": "2.49 USD", "price_start": day(5)})
    assert manual(world, "USA") == [("1.99", None), ("2.49", day(5))]
    assert (manual(world, "IND"), manual(world, "JPN")) == ([("149", None), ("129", day(10))], [("300", day(10))])
    world.assert_settled()
    applied(world, coins={})
    assert (manual(world, "USA"), len(manual(world, "IND"))) == ([("1.99", None)], 2)
    world.apply("--allow", "price,price-jump", "--reconvert").expect(0)
    assert list(amounts(purchase(world)["priceSchedule"]["prices"])) == ["USA"]


def test_the_base_territory_can_change_alone(world):
    applied(world, coins={"prices": {"DE": "1.99 EUR"}})
    applied(world, coins={"price": "1.99 EUR", "base_territory": "DE", "prices": {"US": "1.99 USD"}})
    assert purchase(world)["priceSchedule"]["baseTerritory"] == "DEU"
    world.assert_settled()


def test_a_price_that_someone_else_set_needs_overwrite(world):
    applied(world, coins={})
    colleague = world.clone()
    write(colleague, coins={"price": "2.49 USD"})
    colleague.apply("--allow", "price,overwrite").expect(0)
    assert change(world.plan(), "coins/price")["needs"] == ["price", "overwrite"]
    world.apply(*ALLOW).expect(3)
    assert manual(world, "USA") == [("2.49", None)]


def test_a_saved_plan_prices_products_that_it_has_yet_to_make(world):
    write(world, {"introductory": {"price": "9.99 USD", "duration": "P6M"}}, {})
    saved = world.folder / "plan.json"
    world.run("plan", "--out", saved).expect(0)
    world.apply("--plan", saved, *ALLOW).expect(0)
    assert len(subscription(world)["introductoryOffers"]) == 175 and len(truth(world)["purchases"]) == 1
    world.assert_settled()


def rerun(world, knowing, base):
    """The same checkout with its state, or a fresh one with git's history or a saved plan."""
    world.commit()
    runner = world if knowing == "state" else world.git_clone()
    if knowing == "plan":
        world.run("plan", "--out", saved := runner.folder / "plan.json").expect(0)
        return runner.apply(*ALLOW, "--plan", saved)
    return runner.apply(*ALLOW, *(["--base", base] if knowing == "git" else []))


def test_a_killed_repricing_of_snapped_amounts_finishes_from_git(world):
    def priced(usd, eur, inr):
        return {**KEEP, "price": f"{usd} USD", "prices": {"DE": f"{eur} EUR", "IN": f"{inr} INR"}}

    half = {"duration": "P6M", "territories": ["US"]}
    applied(world, priced(39.97, 41.03, 2993) | {"introductory": half | {"price": "9.97 USD"}}, {"price": "1.98 USD"})
    set_product_state(world.store, APP, "pro.yearly", "APPROVED")
    base = world.commit()
    write(world, priced(44.97, 46.03, 3493) | {"introductory": half | {"price": "8.97 USD"}}, {"price": "2.48 USD"})
    world.store.fault(method="POST", path="subscriptionPrices", effect="hang_before", skip=1, times=200)
    world.killed_at_fault("apply", "--yes", *ALLOW, "--only", "*/pro.yearly/price")
    world.store.clear_requests()  # The kill can cut one off in mid-body.
    rerun(world, "git", base).expect(0)
    coming = [timeline(scheduled(world), each) for each in ("USA", "DEU", "IND")]
    assert coming == [[(amount, day(2))] for amount in ("44.95", "46", "3495")]
    assert manual(world, "USA") == [("2.49", None)]
    world.assert_settled()


def test_git_does_not_explain_the_next_price_point(world):
    applied(world, coins={"price": "2.09 USD"})
    write(world, coins={"price": "1.98 USD"})
    base = world.commit()
    write(world, coins={"price": "2.48 USD"})
    assert "overwrite" in rerun(world, "git", base).expect(3).out


@pytest.mark.parametrize("knowing", ["state", "git", "plan", "nothing"])
def test_removing_a_line_takes_its_scheduled_change_back(world, knowing):
    applied(world, KEEP, {"prices": {"JP": "300 JPY"}}, state="APPROVED")
    original, later = truth(world), {"price_start": day(9)}
    coins = {"prices": {"IN": "148 INR", "JP": "350 JPY"}, **later}
    applied(world, {**KEEP, "prices": {"IN": "2993 INR"}, **later}, coins, allow=WITH_CUTS)
    base = world.commit()
    write(world, KEEP, {})
    said = rerun(world, knowing, base).expect(0).out
    if knowing == "nothing":
        assert said.count("does not lead to: IN") == 2 and world.store.writes() == []
        return
    assert subscription(world)["prices"] == original["groups"][0]["subscriptions"][0]["prices"]
    assert (manual(world, "IND"), manual(world, "JPN")) == ([], [("300", None)])
    world.assert_settled()


def test_a_line_removed_from_a_scheduled_repricing_follows_the_base(world):
    applied(world, KEEP, state="APPROVED")
    applied(world, {**KEEP, "price": "44.99 USD", "prices": {"EC": "34.99 USD"}}, allow=WITH_CUTS)
    applied(world, {**KEEP, "price": "44.99 USD"})
    assert timeline(subscription(world)["prices"], "ECU") == [("39.99", None), ("44.99", day(2))]
    world.assert_settled()


@pytest.mark.parametrize("knowing", ["state", "git"])
def test_reverting_a_repricing_that_was_cut_off_takes_it_back(world, knowing):
    applied(world, KEEP, state="APPROVED")
    original = subscription(world)["prices"]
    write(world, {**KEEP, "price": "44.99 USD"})
    base = world.commit()
    world.store.fault(method="POST", path="subscriptionPrices", effect="hang_before", skip=9, times=200)
    world.killed_at_fault("apply", "--yes", *ALLOW)
    world.store.clear_requests()
    assert scheduled(world)
    write(world, KEEP)
    assert "takes back a scheduled change" in rerun(world, knowing, base).expect(0).out
    assert subscription(world)["prices"] == original


def test_a_scheduled_reconversion_outlasts_the_next_move_of_rates(world):
    applied(world, KEEP, state="APPROVED")
    shift_apple_rates(world.store, 1.2)
    world.apply(*ALLOW, "--reconvert").expect(0)
    assert scheduled(world) and world.plan()["notes"] == []
    shift_apple_rates(world.store, 1.3)
    assert world.plan()["changes"] == []
