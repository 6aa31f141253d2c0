"""Products, groups, text, screenshots and availability on the App Store."""

import pytest
import yaml

from products.apple_shelf import (
    ALLOW,
    amounts,
    applied,
    complete,
    purchase,
    subscription,
    texts,
    timeline,
    truth,
    write,
)
from support import media
from support.apple_shop import day
from support.world import APP

PRO = {"en-US": {"name": "Tide Pro"}, "de-DE": {"name": "Gezeiten Pro"}, "ja": {"name": "タイド"}}


@pytest.mark.parametrize("has_version", [False, True])
def test_one_apply_leaves_a_subscription_ready_to_submit(world, has_version):
    world.store.configure(new_product_has_version=has_version, list_lag=0.2)
    ran = applied(world, {**complete(world), "prices": {"IN": "999 INR"}, "level": 2, "family_sharing": True})
    made = subscription(world)
    assert (made["state"], made["subscriptionPeriod"], made["groupLevel"]) == ("READY_TO_SUBMIT", "ONE_YEAR", 2)
    assert made["familySharable"] and len(made["availability"]["territories"]) == 175
    prices = amounts(made["prices"])
    assert (len(made["prices"]), str(prices["USA"]), prices["IND"]) == (175, "39.99", 999)
    assert (texts(made), texts(truth(world)["groups"][0])) == ([{"en-US": "Tide Pro"}], [{"en-US": "Pro"}])
    assert "Ready to submit" in ran.out
    world.store.advance(1)
    world.assert_settled()


def test_each_type_of_purchase_is_made_and_told_what_it_lacks(world):
    types = {
        "consumable": "CONSUMABLE",
        "non_consumable": "NON_CONSUMABLE",
        "non_renewing": "NON_RENEWING_SUBSCRIPTION",
    }
    products = {each: {"type": each, "price": "4.99 USD", **complete(world)} for each in types}
    products["non_renewing"]["review"] = {"note": "Tap Buy."}
    world.write({"apple": {"bundle_id": APP}, "products": products})
    ran = world.apply("--allow", "price").expect(0)
    made = truth(world)["purchases"]
    assert {each["productId"]: each["inAppPurchaseType"] for each in made} == types
    assert [each["state"] for each in made] == ["READY_TO_SUBMIT", "READY_TO_SUBMIT", "MISSING_METADATA"]
    assert made[2]["reviewNote"] == "Tap Buy."
    assert "non_renewing: Its state on the App Store is now “Missing metadata”. A review also needs `review." in ran.out


def test_pitfall_02_a_group_that_was_made_behind_a_500_is_not_made_again(world):
    write(world, {"price": ...})
    world.store.configure(list_lag=60)
    world.store.fault(method="POST", path="subscriptionGroups$", effect="status_after", status=500)
    world.apply(env={"STOREPLAN_LIST_LAG": "0.2"}).expect(5)
    world.store.advance(60)
    world.store.configure(list_lag=0)
    world.apply().expect(0)
    assert len(world.sent("POST", "subscriptionGroups$")) == 1
    assert [len(each["subscriptions"]) for each in truth(world)["groups"]] == [1]


@pytest.mark.parametrize("edit", [{"period": "P1M"}, {"type": "consumable", "period": ..., "group": ...}])
def test_what_is_permanent_blocks_the_product_and_its_price(world, edit):
    applied(world, {})
    write(world, {**edit, "price": "29.99 USD"})
    assert "permanent" in world.apply("--allow", "price,publish,overwrite").expect(3).out
    assert world.store.writes() == []


def test_a_new_id_for_the_same_name_is_explained(world):
    applied(world, coins={"reference_name": "Coins"})
    write(world, coins={"reference_name": "Coins", "apple": {"id": "coins2"}})
    assert "Ids are permanent" in world.apply(*ALLOW).expect(3).out
    assert world.store.writes() == []


def test_family_sharing_goes_on_and_never_off(world):
    applied(world, {"price": ...})
    applied(world, {"price": ..., "family_sharing": True})
    write(world, {"price": ..., "family_sharing": False})
    assert "cannot be turned off" in world.apply().expect(3).out
    assert subscription(world)["familySharable"]


@pytest.mark.parametrize("inherits", [False, True])
def test_approved_text_changes_in_one_new_version_that_keeps_every_locale(world, inherits):
    world.store.configure(new_version_inherits_locales=inherits)
    applied(world, coins={"locales": PRO}, state="APPROVED")
    world.assert_settled()
    write(world, coins={"locales": {"en-US": {"name": "Tide Plus"}, "de-DE": {"name": "Gezeiten Plus"}}})
    assert "cannot be deleted" in world.apply().expect(0).out
    assert len(world.sent("POST", "Versions$")) == 1
    applied(world, coins={"locales": {"en-US": {"name": "Tide Max"}}})
    old = {code: each["name"] for code, each in PRO.items()}
    assert texts(purchase(world)) == [old, {"en-US": "Tide Max", "de-DE": "Gezeiten Plus", "ja": "タイド"}]


def test_a_product_in_review_holds_its_text_screenshot_and_prices(world):
    applied(world, complete(world), state="IN_REVIEW")
    write(world, {**complete(world), "locales": {"en-US": {"name": "Plus"}}, "price": "34.99 USD", "level": 1})
    media.png(world.folder / "review.png", (640, 920), "another")
    assert [each["blocked"]["waiting_helps"] for each in world.plan()["changes"]] == [True] * 3
    world.apply(*ALLOW).expect(3)
    assert world.store.writes() == []


def test_a_screenshot_is_replaced_and_a_refused_one_is_reported(world):
    applied(world, coins=complete(world))
    old = purchase(world)["screenshot"]
    media.png(world.folder / "review.png", (640, 920), "another")
    world.apply().expect(0)
    new = purchase(world)["screenshot"]
    assert new["state"] == "COMPLETE" and new["sourceFileChecksum"] != old["sourceFileChecksum"]
    world.store.configure(review_screenshot_one_size=True)
    media.png(world.folder / "review.png", (640, 920), "a third")
    assert "could not process review.png" in world.apply().expect(1).out


def test_territories_need_publish_and_change_only_where_declared(world):
    applied(world, {"territories": ["US", "DE"]}, {"territories": ["US"]})
    write(world, {"territories": ["US", "FR"]}, {})
    world.apply("--allow", "price").expect(4)
    world.apply("--allow", "publish").expect(0)
    assert len(world.store.writes()) == 1
    assert subscription(world)["availability"]["territories"] == ["FRA", "USA"]
    assert purchase(world)["availability"]["territories"] == ["USA"]


def test_the_apps_own_price_territories_and_grace_period(world):
    world.reset(new=True)
    grace = {"duration": "P16D", "renewals": "paid_to_paid"}
    applied(world, apple={"price": "free", "territories": {"except": ["CN"]}, "grace_period": grace})
    assert amounts(truth(world)["priceSchedule"]["prices"]) == {"USA": 0}
    write(world, apple={"price": "2.99 USD", "territories": {"except": ["RU"]}, "grace_period": grace})
    world.apply("--allow", "price,price-jump,publish").expect(0)
    now = truth(world)
    assert len(world.sent("PATCH", "territoryAvailabilities")) == 2
    assert {"CHN", "RUS"} & set(now["availability"]["territories"]) == {"CHN"}
    assert timeline(now["priceSchedule"]["prices"], "USA") == [("2.99", None)]
    assert (now["gracePeriod"]["optIn"], now["gracePeriod"]["duration"]) == (True, "SIXTEEN_DAYS")
    world.assert_settled()


def test_a_plan_with_no_change_takes_a_few_requests_for_each_product(world):
    applied(world, {**complete(world), "territories": "all", "introductory": {"trial": "P1W"}}, complete(world))
    assert world.plan()["changes"] == []
    paths = [each["path"] for each in world.store.requests()]
    # The app, five lists, the group's text, four reads for the subscription and two for the purchase.
    assert len(paths) == 13 and not [each for each in paths if "oints" in each]


def test_a_pull_declares_all_that_is_sold_and_plans_nothing(world):
    half = {"price": "19.99 USD", "duration": "P6M", "territories": ["US", "DE"]}
    yearly = {**complete(world), "prices": {"IN": "999 INR"}, "introductory": {"trial": "P1W", "end": day(40)}}
    coins = {"base_territory": "DE", "price": "1.99 EUR", "territories": {"except": ["CN"]}}
    applied(world, yearly, coins, state="APPROVED", groups={"Pro": {"locales": {}}})
    yearly |= {
        "promotional_offers": {"half": half},
        "win_back_offers": {"back": {**half, "paid_months": 3, "lapsed_months": [2, 12]}},
    }
    codes = {"custom_codes": {"GIFT": {"count": 5}}, "one_time_codes": {day(30): {"count": 500}}}
    coins |= {"offer_codes": {"Gift": {"free": True, "customers": ["non_spender"], **codes}}}
    apple = {"promoted": ["coins", {"product": "pro.yearly", "enabled": False}], "grace_period": {"duration": "P3D"}}
    applied(world, yearly, coins, apple=apple, groups={"Pro": {"locales": {}}})
    other = world.beside()
    other.run("pull", "--bundle-id", APP).expect(0)
    assert other.plan()["changes"] == []
    (app,) = yaml.safe_load((other.folder / "storeplan.yaml").read_text())["apps"].values()
    pulled, gift = (app["products"][key] | app["products"][key].get("apple", {}) for key in ("pro.yearly", "coins"))
    assert (pulled["price"], pulled["prices"]) == ("39.99 USD", {"IN": "999 INR"})
    assert pulled["introductory"]["trial"] == "P1W" and pulled["win_back_offers"]["back"]["lapsed_months"] == [2, 12]
    assert pulled["promotional_offers"]["half"]["territories"] == ["DE", "US"]
    assert gift["offer_codes"]["Gift"]["custom_codes"]["GIFT"]["count"] == 5
    assert app["apple"]["promoted"] == apple["promoted"] and "price" not in app["apple"]


def test_an_id_in_two_apps_of_an_account_is_named_before_and_after_it_is_refused(world):
    def app(identifier, **apple):
        return {"apple": {"bundle_id": identifier, **apple}, "products": {"coins": {"type": "consumable"}}}

    world.store.add_app(f"{APP}2")
    world.write({}, apps={"tide": app(APP), "twin": app(f"{APP}2", account="OTHER")})
    assert "same-product-id" not in world.run("validate").expect(0).err
    world.write({}, apps={"tide": app(APP), "twin": app(f"{APP}2")})
    assert "`twin` and `tide` both have the product id `coins`" in world.run("validate").expect(0).err
    world.apply("--only", "tide").expect(0)
    assert "may belong to another app" in world.apply().expect(1).out


@pytest.mark.usual_readings("new_product_has_version")
def test_a_checkout_with_no_state_makes_no_second_group_while_lists_lag(world):
    write(world, yearly={})
    world.store.configure(list_lag=1.5)
    world.apply("--only", "*/group", env={"STOREPLAN_LIST_LAG": "0"}).expect(0)
    world.clone().apply("--only", "*/group", env={"STOREPLAN_LIST_LAG": "1.5"}).expect(0)
    assert len(truth(world)["groups"]) == 1


@pytest.mark.parametrize("state", [None, "APPROVED"])
def test_a_draft_that_the_list_of_versions_leaves_out_is_found(world, state):
    def named(name):
        return {"price": ..., "locales": {"en-US": {"name": name}, "de-DE": {"name": "Gezeiten"}}}

    world.store.configure(lists_inflight_version=False)
    applied(world, named("Tide Pro"), state=state)
    applied(world, named("Tide Plus"))
    world.assert_settled()
    applied(world, named("Tide Max"))
    approved = [{"de-DE": "Gezeiten", "en-US": "Tide Pro"}] if state else []
    assert texts(subscription(world)) == [*approved, {"de-DE": "Gezeiten", "en-US": "Tide Max"}]


def test_an_empty_draft_that_no_list_shows_is_taken_from_the_refusal(world):
    world.store.configure(lists_inflight_version=False, new_product_has_version=True)
    applied(world, {"price": ..., "locales": {"en-US": {"name": "Tide Pro"}}})
    assert texts(subscription(world)) == [{"en-US": "Tide Pro"}]
    world.assert_settled()
