"""Budgets, bids and statuses in Apple Ads."""

import json
import re

import pytest

from support.sandbox_ads import Ads, advertise
from support.world import APP

RAISE = ("--allow", "price,overwrite")
OTHER_READINGS = {
    "ads_bad_secret_status": 401,
    "ads_page_limit": 100,
    "ads_bulk_limit": 1,
    "ads_failed_bulk_status": 400,
    "ads_budget_floor": False,
    "ads_bid_needs_strategy": True,
    "ads_automatic_keyword_bid": "ignore",
    "ads_shows_inherited_bid": True,
    "ads_allows_duplicates": True,
    "ads_amounts": "padded",
    "page_size": 1,
}
both_readings = pytest.mark.parametrize("settings", [{}, pytest.param(OTHER_READINGS, marks=pytest.mark.slow)])


@pytest.fixture
def ads(world):
    return Ads(world.store)


def held(ads):
    keywords = {each["text"]: (each["bid"], each["status"]) for each in ads.group()["keywords"]}
    return ads.campaign()["dailyBudget"], ads.campaign()["status"], ads.group()["bid"], keywords


def written(world):
    return [each["path"].split("/")[2] for each in world.store.writes()]


def in_the_console(ads, **body):
    ads.api("PUT", f"/v1/campaigns/{ads.campaign()['id']}", body)


@both_readings
def test_bid_budget_and_pause_are_sent_once(world, ads, settings):
    world.store.configure(**settings)
    advertise(world, "60 USD", "paused", "1.1", {"bid": "1.25 usd"}, {"status": "paused"})
    world.apply(*RAISE).expect(0)
    assert held(ads) == ("60.00", "PAUSED", "1.10", {"tide": ("1.25", "ENABLED"), "tide app": ("0.80", "PAUSED")})
    assert written(world).count("campaigns") == written(world).count("adgroups") == 1
    assert [each["status"] for each in world.sent("POST", "bulk-update")] == ([400, 200, 200] if settings else [200])
    world.check_traffic()
    world.apply().expect(0)
    assert written(world) == []


def test_spending_less_is_ordinary_and_spending_more_is_not(world, ads):
    advertise(world, "50 USD", group="1 USD", tide={"bid": "1.50 USD"})
    world.apply().expect(0)
    advertise(world, "10 USD", "paused", "0.50 USD", {"bid": "0.10 USD", "status": "paused"})
    world.apply().expect(0)
    assert held(ads) == ("10.00", "PAUSED", "0.50", {"tide": ("0.10", "PAUSED"), "tide app": ("0.80", "ENABLED")})
    world.check_traffic()
    advertise(world, "15 USD", "enabled", "0.76 USD", {"bid": "0.11 USD", "status": "enabled"})
    needs = {(each["kind"], one["name"]): one["needs"] for each in world.plan()["changes"] for one in each["fields"]}
    assert needs.pop(("ads.ad_group", "bid")) == ["price-jump", "price"]
    assert list(needs.values()) == [["price"]] * 4
    assert "--allow price-jump" in world.apply("--allow", "price").expect(4).text
    assert written(world) == []


def test_a_pause_by_hand_outlasts_an_old_manifest(world, ads):
    advertise(world, "50 USD", "enabled")
    world.apply().expect(0)
    in_the_console(ads, status="PAUSED")
    advertise(world, "40 USD", "enabled")
    for checkout in (world, world.clone()):
        checkout.apply("--allow", "price").expect(3)
        assert held(ads)[:2] == ("40.00", "PAUSED")
    world.apply(*RAISE).expect(0)
    assert ads.campaign()["status"] == "ENABLED"


@pytest.mark.parametrize(("by_hand", "declared"), [("70", "50 USD"), ("40", "30 USD")])
def test_a_budget_set_by_hand_is_not_lowered_unasked(world, ads, by_hand, declared):
    advertise(world, "50 USD")
    world.apply().expect(0)
    in_the_console(ads, dailyBudget={"value": {"amount": by_hand}})
    advertise(world, declared)
    for checkout in (world, world.clone()):
        checkout.apply().expect(3)
    assert written(world) == []


@pytest.mark.slow
def test_a_pause_goes_through_alone_but_not_again_after_a_start_by_hand(world, ads):
    advertise(world, "40 USD", "paused")
    world.apply().expect(3)
    assert held(ads)[:2] == ("50.00", "PAUSED")
    in_the_console(ads, status="ENABLED")
    world.apply().expect(3)
    world.commit()
    world.git_clone().apply("--base", "HEAD").expect(3)
    assert held(ads)[:2] == ("50.00", "ENABLED")


def test_a_campaign_does_not_start_at_a_budget_that_the_manifest_does_not_give(world, ads):
    advertise(world, "50 USD", "paused")
    world.apply().expect(0)
    in_the_console(ads, dailyBudget={"value": {"amount": "5000"}})
    advertise(world, "50 USD", "enabled")
    world.apply("--allow", "price").expect(3)
    assert held(ads)[:2] == ("5000.00", "PAUSED")
    world.apply(*RAISE).expect(0)
    assert held(ads)[:2] == ("50.00", "ENABLED")


def test_nothing_rises_until_all_has_fallen(world, ads):
    ads.add_campaign("Tide DE", "20")
    advertise(world, "30 USD", group="1.20 USD", tide={"bid": "1.60 USD"}, others={"Tide DE": {"daily_budget": 30}})
    world.store.fault("status", status=400, method="PUT", path=f"campaigns/{ads.campaign()['id']}")
    assert "1 failed, 3 skipped" in world.apply(*RAISE).expect(1).out
    assert written(world) == ["campaigns"]
    world.check_traffic()
    world.apply(*RAISE).expect(0)
    first, *_, last = world.store.writes()
    assert (first["path"], last["path"]) == (
        f"/v1/campaigns/{ads.campaign()['id']}",
        f"/v1/adgroups/{ads.group()['id']}",
    )


@pytest.mark.slow
def test_a_bid_always_fits_in_its_budget(world, ads):
    for budget, bid, order in (
        ("0.50", "0.40", ["adgroups", "campaigns"]),
        ("9.00", "2.00", ["campaigns", "adgroups"]),
    ):
        advertise(world, budget, group=bid)
        world.apply("--allow", "price,price-jump,overwrite").expect(0)
        assert (written(world), held(ads)[0], held(ads)[2]) == (order, budget, bid)
        world.check_traffic()


@pytest.mark.slow
@pytest.mark.parametrize("shows", [False, True])
def test_a_keyword_without_a_bid_of_its_own_ends_at_the_declared_one(world, ads, shows):
    world.store.configure(ads_shows_inherited_bid=shows)
    for text in ("same", "more"):
        ads.add_keyword(ads.group()["id"], text)
    keywords = {"exact": {"same": {"bid": 1}, "more": {"bid": 2}}}
    advertise(world, others={"Tide US": {"ad_groups": {"Brand": {"bid": "1.40", "keywords": keywords}}}})
    needs = {each["key"].get("keyword"): each["fields"][0]["needs"] for each in world.plan()["changes"]}
    assert needs["more"][:2] == ["price-jump", "price"] and not needs.get("same")
    world.apply("--allow", "price,price-jump,overwrite").expect(0)
    assert (ads.keyword("same")["bid"], ads.keyword("more")["bid"], written(world)[-1]) == ("1.00", "2.00", "adgroups")
    world.assert_settled()


@pytest.mark.slow
def test_one_keyword_fails_inside_a_good_answer(world, ads):
    advertise(world, tide={"bid": "1 USD"}, tide_app={"bid": "0.70 USD"})
    world.store.fault("status", status=429, retry_after=1, path="bulk-update", times=None)
    with world.spawn("apply", "--yes", *RAISE) as process:
        world.store.wait_for_fault()
        ads.api("DELETE", f"/v1/keywords/{ads.keyword('tide')['id']}")
        world.store.clear_faults()
        out, _ = process.communicate()
    assert (process.returncode, ads.keyword("tide app")["bid"]) == (1, "0.70")
    assert "KEYWORD_NOT_FOUND" in out and "1 done, 1 failed" in out


@both_readings
def test_what_is_absent_or_automatic_is_blocked_and_the_rest_applied(world, ads, settings):
    world.store.configure(**settings)
    ads.add_keyword(ads.add_group(ads.add_campaign("Auto", automatic=True), "All"), "surf")
    group = {"bid": 1, "keywords": {"exact": {"surf": {"bid": 1, "status": "paused"}}}}
    advertise(world, "45 USD", others={"Tide UK": {"status": "paused"}, "Auto": {"ad_groups": {"All": group}}})
    said = world.apply(*RAISE).expect(3).out
    assert "no campaign “Tide UK”. Did you mean `Tide US`?" in said and "bids automatically" in said
    surf = ads.keyword("surf", group="All", campaign="Auto")
    assert (sorted(written(world)), surf["bid"], surf["status"]) == (["campaigns", "keywords"], None, "PAUSED")


def test_a_name_that_two_have_is_blocked(world, ads):
    world.store.configure(ads_allows_duplicates=True)
    ads.add_campaign("Tide US")
    advertise(world, "45 USD")
    assert "has 2 campaigns “Tide US”" in world.apply().expect(3).out
    assert written(world) == []


def test_another_currency_is_refused_before_any_write(world):
    advertise(world, "45 EUR", group="1,5", tide={"bid": 0})
    lines = (world.folder / "storeplan.yaml").read_text().splitlines()
    found = world.run("validate", "--format", "json").expect(2).json["diagnostics"]
    assert {each["code"]: lines[each["line"] - 1].strip() for each in found} == {
        "wrong-currency": "daily_budget: 45 EUR",
        "ambiguous-price": "bid: 1,5",
        "bad-price": "bid: 0",
    }
    assert world.store.requests() == []
    advertise(world, "45 EUR", "paused", currency="EUR")
    said = world.apply().expect(2).err
    assert "is in USD, and the manifest says EUR" in said and "storeplan.yaml:7" in said
    assert written(world) == []
    world.store.configure(ads_currency="EUR")
    world.apply(*RAISE).expect(0)


@pytest.mark.slow
def test_pull_takes_this_apps_campaigns_and_then_their_edits(world, ads):
    ads.add_campaign("Another app", app_id="1")
    ads.add_keyword(ads.add_group(ads.add_campaign("A/B: 100%", automatic=True), "2027"), "no", "PHRASE")
    world.run("pull", "--bundle-id", APP, "--ads", "--no-media").expect(0)
    text = (world.folder / "storeplan.yaml").read_text()
    assert "daily_budget: 50 USD" in text and "A/B: 100%" in text and "Another app" not in text
    assert world.plan("--only", "tide/ads")["changes"] == []
    in_the_console(ads, status="PAUSED")
    ads.api("PUT", f"/v1/keywords/{ads.keyword()['id']}", {"bid": {"amount": "1.75"}})
    ads.add_keyword(ads.group()["id"], "swell", bid="0.3")
    drift = world.run("drift", "--only", "tide/ads", "--format", "json").expect(3).json
    assert [each["side"] for each in drift["fields"]] == ["store", "store"]
    assert [each["address"] for each in drift["unmanaged"]] == ["tide/ads/Tide US/Brand/exact/swell"]
    world.run("pull", "--only", "tide/ads").expect(0)
    edited = text.replace("1.50 USD", "1.75 USD").replace("status: enabled", "status: paused", 1)
    assert (world.folder / "storeplan.yaml").read_text() == edited
    world.run("pull", "--add", "--no-media").expect(0)
    assert "swell" in (world.folder / "storeplan.tide.yaml").read_text()
    assert (world.plan("--only", "tide/ads")["changes"], written(world)) == ([], [])


@pytest.mark.slow
def test_doctor_and_an_apps_own_account(world):
    world.write({"apple": {"bundle_id": APP}, "ads": {"account": "ACME"}})
    assert "APPLE_ADS_ACME_CLIENT_ID" in world.run("doctor").expect(2).out
    own = {name.replace("ADS_", "ADS_ACME_"): value for name, value in world.env.items() if "APPLE_ADS_" in name}
    assert "which is in USD and has 1 campaign" in world.run("doctor", env=own).expect(0).out
    assert "gave no token" in world.run("doctor", env=own | {"APPLE_ADS_ACME_KEY_ID": "x"}).expect(1).out
    assert "403" in world.run("doctor", env=own | {"APPLE_ADS_ACME_ACCOUNT_ID": "1"}).expect(1).out


@pytest.mark.slow
def test_the_lock_is_the_ad_accounts(world):
    advertise(world, "45 USD")
    other = world.beside()
    other.write({"apple": {"bundle_id": "com.example.other"}, "ads": {"campaigns": {"Other": {"status": "paused"}}}})
    world.store.fault("hang_before", method="PUT", path="campaigns")
    with world.spawn("apply", "--yes", *RAISE) as process:
        try:
            world.store.wait_for_fault()
            assert "The ad account" in other.apply("--only", "tide/ads").expect(5).text
        finally:
            process.kill()


@pytest.mark.slow
def test_the_embedded_sandbox_has_what_the_manifest_names(world):
    group = {"bid": 150, "keywords": {"broad": {"波": {"bid": 200, "status": "paused"}}}}
    advertise(world, "4500", currency="JPY", others={"潮/JP": {"ad_groups": {"Waves": group}}})
    for done in (3, 0):
        applied = world.apply("--sandbox", "--only", "tide/ads", "--allow", "all", "--format", "json").expect(0)
        assert [each["status"] for each in applied.json["outcomes"]] == ["done"] * done
    assert '"JPY"' in world.run("api", "ads", "GET", "/v1/ad-accounts/123456789", "--sandbox").expect(0).out
    assert world.store.requests() == []


def test_a_raw_query_is_a_read_and_comes_whole(world, ads):
    world.store.configure(page_size=1)
    query = {"filters": [{"field": "adGroupId", "operator": "EQUALS", "value": ads.group()["id"]}]}
    (world.folder / "query.json").write_text(json.dumps(query))
    world.store.fault("lose_after", path="keywords/query")
    found = world.run("api", "ads", "POST", "/v1/keywords/query", "--body", "query.json").expect(0).json
    assert [each["text"] for each in found["result"]] == ["tide", "tide app"]
    assert world.run("api", "ads", "GET", "/v1/acls").expect(0).json["result"]["acls"]
    world.run("api", "ads", "POST", "/v1/keywords", "--body", "query.json").expect(4)


@pytest.mark.slow
def test_a_manifest_without_ads_or_replies_neither_asks_for_nor_loads_them(world):
    world.write({"apple": {"bundle_id": APP}, "listing": {"locales": {"en-US": {"name": "Tide"}}}})
    world.extra_env["PYTHONPROFILEIMPORTTIME"] = "1"
    with world.spawn("plan") as process:
        loaded = set(re.findall(r"storeplan_providers\.\S+", process.communicate()[1]))
    assert process.returncode == 0 and "storeplan_providers.apple.declared" in loaded
    assert not [each for each in loaded if re.search(r"ads\.(?!provider)|reply_|apple\.replies", each)]
    assert not [each for each in world.store.requests() if re.search("oauth2|query|customerReviews", each["path"])]


def test_an_error_inside_a_200_is_a_refusal(world, ads):
    world.store.configure(ads_errors_in_200=True, ads_budget_floor=True, ads_page_limit=100)
    advertise(world, "0.5 USD")
    before = held(ads)
    ran = world.apply(*RAISE).expect(1)
    assert "Apple Ads answered 200: " in ran.text and "budget" in ran.text
    assert held(ads)[0] == before[0]
