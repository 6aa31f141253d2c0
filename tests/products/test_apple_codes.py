"""The limits of offer codes, and what about them can never be taken back."""

import pytest

from products.apple_shelf import ALLOW, applied, purchase, said, write
from support.apple_shop import day
from support.world import APP

US = {"territories": ["US"]}


def gift(**campaign):
    return {**US, "offer_codes": {"Gift": {"free": True, "customers": ["non_spender"], **campaign}}}


def batch(count, **more):
    return gift(one_time_codes={day(30): {"count": count, **more}})


def campaign(world):
    (only,) = purchase(world)["offerCodes"]
    return only


@pytest.fixture
def approved(world):
    applied(world, coins=US, state="APPROVED")


def test_withdrawing_a_campaign_is_final_and_the_plan_says_so(world, approved):
    codes = {"custom_codes": {"GIFT": {"count": 50, "active": True}}}
    applied(world, coins=gift(**codes))
    write(world, coins=gift(active=False, **codes))
    assert "is final. All its codes stop working" in said(world.apply("--allow", "delete").expect(0))
    assert not campaign(world)["customCodes"][0]["active"]
    world.assert_settled()
    write(world, coins=gift(active=True, **codes))
    assert "under another name" in said(world.apply(*ALLOW).expect(3))
    assert world.store.writes() == []


def test_a_campaign_that_is_declared_as_withdrawn_is_not_made(world, approved):
    applied(world, coins=gift(active=False, custom_codes={"GIFT": {"count": 50}}))
    assert purchase(world)["offerCodes"] == []


@pytest.mark.parametrize(
    "coins", [batch(100), batch(5, environment="sandbox"), gift(custom_codes={"GIFT": {"count": 25_001}})]
)
def test_a_count_that_the_store_refuses_stops_before_the_campaign_is_made(world, approved, coins):
    write(world, coins=coins)
    assert "code-count" in world.run("validate").expect(0).text
    ran = world.apply(*ALLOW).expect(2)
    assert "code-count" in ran.err and "storeplan.yaml:" in ran.err
    assert world.store.writes() == []


def test_a_rise_too_small_for_a_batch_is_blocked_with_the_least_count(world, approved):
    applied(world, coins=batch(500))
    write(world, coins=batch(600))
    assert "Set `count` to 1,000 or more" in said(world.apply(*ALLOW).expect(3))
    assert world.store.writes() == []


def test_more_codes_than_a_batch_holds_come_in_several_also_after_a_crash(world, approved):
    write(world, coins=batch(10_005, environment="sandbox"))
    world.store.fault("hang_before", method="POST", path="OneTimeUseCodes$", skip=1)
    world.killed_at_fault("apply", "--yes", *ALLOW)
    world.store.clear_requests()
    world.apply(*ALLOW).expect(0)
    assert [each["numberOfCodes"] for each in campaign(world)["oneTimeUseCodes"]] == [10, 9995]
    world.assert_settled()


def test_a_custom_code_is_not_sent_again_after_a_lost_answer(world, approved):
    applied(world, coins=gift())
    world.store.configure(second_custom_code="extend", list_lag=0.5)
    write(world, coins=gift(custom_codes={"GIFT": {"count": 50}}))
    world.store.fault("lose_after", method="POST", path="CustomCodes$")
    world.apply(*ALLOW).expect(0)
    assert [each["numberOfCodes"] for each in campaign(world)["customCodes"]] == [50]


def test_every_row_of_an_extended_custom_code_counts(world, approved):
    world.store.configure(second_custom_code="extend")
    applied(world, coins=gift(custom_codes={"GIFT": {"count": 50}}))
    link = {"offerCode": {"data": {"type": "inAppPurchaseOfferCodes", "id": campaign(world)["id"]}}}
    more = {"type": "inAppPurchaseOfferCodeCustomCodes", "attributes": {"customCode": "GIFT", "numberOfCodes": 25}}
    world.store.apple_api("POST", "/v1/inAppPurchaseOfferCodeCustomCodes", {"data": more | {"relationships": link}})
    other = world.beside()
    other.run("pull", "--bundle-id", APP).expect(0)
    assert "count: 75" in (other.folder / "storeplan.yaml").read_text()
    write(world, coins=gift(custom_codes={"GIFT": {"count": 75, "active": False}}))
    world.apply("--allow", "delete").expect(0)
    assert [each["active"] for each in campaign(world)["customCodes"]] == [False, False]
