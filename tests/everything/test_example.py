"""The example that uses every kind, from its first apply to a pull of what that made."""

import re
import shlex

import pytest

from convergence.conduct import check_run, registered
from everything.example import ALLOW, EXAMPLE, STAGES, UNPUBLISHED, approve, begin, copy_to
from storeplan.api import Kind
from storeplan.manifest.load import load
from storeplan.plugins import declare
from support.sandbox_apple import apple_products
from support.sandbox_growth import apple_growth, customer_reviews
from support.sandbox_releases import apple_releases
from support.world import APP

WAITING = {
    "apple/product/pro.yearly/offer/back": "needs an approved subscription",
    "apple/product/pro.yearly/campaign/Spring/code/SPRING": "need an approved product",
    "apple/product/pro.yearly/campaign/Spring/batch": "need an approved product",
    "apple/test/Swell first/run": "once App Review has approved it",
    "apple/ios/testflight/1.1/older": "review",
    "revenuecat/current": "not on sale",
    "apple/reply": "no such review",
    "play/reply": "does not show this review",
}
# A pulled manifest must declare every other kind.
_LEFT_OUT = {
    "It belongs to one version": (
        "apple.build apple.compliance apple.attachment apple.release apple.submission apple.what_to_test "
        "apple.distribution apple.beta_review apple.beta_expiry play.release play.ladder play.symbols"
    ),
    "It is sent once": "apple.reply play.reply",
    "Testers' addresses are personal data": "apple.tester apple.other_testers",
    "It is the whole team's, or needs a private key": "apple.device apple.certificate apple.revocation apple.profile",
    "The store does not give it back": "play.data_safety apple.review_attachment",
}
NOT_PULLED = {name for names in _LEFT_OUT.values() for name in names.split()}


def test_it_declares_every_kind():
    used = {want.kind for target in declare(load(EXAMPLE)) for want in target.wants}
    assert used == set(registered())


def test_every_kind_is_surveyed_or_has_a_reason_not_to_be():
    unsurveyed = {name for name, kind in registered().items() if type(kind).survey is Kind.survey}
    assert unsurveyed == NOT_PULLED | {"revenuecat.order"}  # That one follows from how the packages are listed.


@pytest.mark.slow
def test_every_kind_lands_and_then_nothing_is_written(world):
    begin(world)
    first = applied(world, STAGES[0])
    blocked = {re.sub(r"^tide/|/[-\da-f]{10,}$", "", each["address"]): each["blocked"] for each in first}
    blocked = {address: block for address, block in blocked.items() if block}
    assert blocked.keys() == WAITING.keys()
    for address, reason in WAITING.items():
        assert reason in blocked[address]["reason"]
        assert blocked[address]["waiting_helps"] == ("reply" not in address)
    assert_nothing_is_written(world, 3)

    approve(world)
    second = applied(world, STAGES[1])
    assert {each["kind"] for each in first + second if not each["blocked"]} == set(registered())
    assert_what_waited_has_landed(world.store)
    assert_nothing_is_written(world, 0)
    assert "No drift." in world.run("drift").expect(0).out

    empty = world.beside()
    empty.run("pull", "--bundle-id", APP, "--package", APP, "--revenuecat", "--ads").expect(0)
    empty.run("pull", "--bundle-id", UNPUBLISHED).expect(0)
    assert empty.clone().plan()["changes"] == []
    pulled = {want.kind for target in declare(load(empty.folder)) for want in target.wants}
    assert pulled == registered().keys() - NOT_PULLED
    assert world.store.writes() == []


def applied(world, stage):
    changes = world.plan()["changes"]
    run = world.apply(*stage.arguments, "--format", "json").expect(stage.code).json["run"]
    steps = world.run("runs", run, "--format", "json").json["runs"][0]["steps"]
    check_run(changes, [each for each in steps if each["scope"].partition(":")[0] in {c["store"] for c in changes}])
    return changes


def assert_nothing_is_written(world, code):
    world.check_traffic()
    world.clone().apply(*ALLOW, "--skip", "*/data-safety").expect(code)
    world.apply(*ALLOW).expect(code)
    assert world.store.writes() == []


def assert_what_waited_has_landed(store):
    (yearly,) = apple_products(store, APP)["groups"][0]["subscriptions"]
    (campaign,) = yearly["offerCodes"]
    assert [each["offerId"] for each in yearly["winBackOffers"]] == ["back"]
    assert [each["numberOfCodes"] for each in campaign["customCodes"] + campaign["oneTimeUseCodes"]] == [500, 500]
    assert [(each["running"], each["starts"]) for each in apple_growth(store, APP)["tests"]] == [(True, 1)]
    assert [each["expired"] for each in apple_releases(store, APP)["builds"]] == [True, False]
    assert [each["is_current"] for each in store.revenuecat()["offerings"]] == [True]
    assert [each["replies"] for reviews in customer_reviews(store, APP).values() for each in reviews] == [1, 1]


@pytest.mark.slow
def test_its_readme_works_with_nothing_set(world):
    copy_to(world.folder)
    readme = (EXAMPLE / "README.md").read_text(encoding="utf-8")
    commands = re.findall(r"^storeplan (.+)$", readme, re.MULTILINE)
    env = dict.fromkeys(world.store.env) | dict(re.findall(r"^export (\w+)=(\S+)", readme, re.MULTILINE))
    ran = [world.run(*shlex.split(each), env=env) for each in commands]
    assert [each.code for each in ran] == [3] + [0] * (len(ran) - 1), [each.text for each in ran if each.code]
    assert "done swell/apple/pre-order/US" in ran[0].text and "done log.write: tide has changed" in ran[0].text
    assert "7 done, 0 failed, 0 skipped, 0 blocked" in ran[5].text
    assert (world.folder / "site/tide/index.html").exists()
    assert world.store.requests() == []
