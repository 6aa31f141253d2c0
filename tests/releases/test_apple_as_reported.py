"""Where App Store Connect is reported to behave otherwise than its spec suggests: versions, builds and review."""

import pytest

from support.apple_release import (
    PUBLISH,
    SHIP,
    ipa,
    products,
    submissions,
    submitted,
    truth,
    version,
    write,
    write_complete,
)
from support.sandbox_releases import add_build, apple_review
from support.world import APP

SELL = "--allow", "publish,price"
FILE = {"ipa": "build/app.ipa"}


def release_in_console(world, *numbers, platform="IOS"):
    app = {"data": {"type": "apps", "id": world.store.apple(APP)["app"]["id"]}}
    for number in numbers:
        world.store.advance(60)
        attributes = {"platform": platform, "versionString": number}
        document = {"data": {"type": "appStoreVersions", "attributes": attributes, "relationships": {"app": app}}}
        world.store.apple_api("POST", "/v1/appStoreVersions", document)
        world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION", platform)


@pytest.mark.usual_readings("upload_list_404_every")
def test_a_false_404_for_the_uploads_fails_no_plan_and_repeats_no_upload(world):
    ipa(world)
    write(world, {"2.0": FILE})
    for _ in range(4):
        world.apply().expect(0)
    assert 404 in [each["status"] for each in world.store.requests() if each["path"].endswith("/buildUploads")]
    assert truth(world)["counts"]["uploads"] == 1


@pytest.mark.slow
def test_uploads_that_stay_unreadable_are_not_taken_for_none(world):
    world.store.configure(upload_list_404_every=1)
    ipa(world)
    write(world, {"2.0": FILE})
    assert "keeps answering 404" in world.apply().expect(5).text
    assert world.store.writes() == []


@pytest.mark.parametrize(("first", "ours"), [("2.0.0", "2.0"), ("2.0", "2.0.0"), ("2", "2.0.0")])
def test_a_build_is_found_under_another_spelling_of_its_version(world, first, ours):
    add_build(world.store, APP, first, 6, uses_encryption=False)
    ipa(world, ours, 7)
    write_complete(world, {ours: SHIP})
    world.apply(*PUBLISH).expect(0)
    assert (version(world)["state"], version(world)["build"]) == ("WAITING_FOR_REVIEW", "7")
    world.assert_settled()


def test_another_tools_build_is_found_under_another_spelling(world):
    add_build(world.store, APP, "2.0.0", 6, uses_encryption=False)
    write_complete(world, {"2.0": {"build": 6, "submit": True}})
    world.apply(*PUBLISH).expect(0)
    assert version(world)["build"] == "6"


def test_a_build_goes_without_a_checksum_where_apple_refuses_one(world):
    world.store.configure(build_takes_checksum=False)
    ipa(world)
    write(world, {"2.0": FILE})
    world.apply().expect(0)
    assert [each["state"] for each in truth(world)["uploads"]] == ["COMPLETE"]
    assert len(world.sent("POST", "buildUploads$")) == 1


def test_the_live_version_is_the_latest_and_not_the_highest(world):
    release_in_console(world, "1.25", "1.3")
    world.write({"version": "1.3", "apple": {"bundle_id": APP, "copyright": "2027 Example"}})
    world.apply().expect(0)
    assert [each["copyright"] for each in world.store.apple(APP)["versions"]] == [None, None, "2027 Example"]
    assert "1.25" not in world.run("status").expect(0).out


@pytest.mark.usual_readings("old_versions")
def test_a_plan_reads_no_texts_of_a_long_history(world):
    release_in_console(world, "3.0", platform="MAC_OS")
    release_in_console(world, *(f"1.{minor}" for minor in range(1, 12)))
    world.write({"apple": {"bundle_id": APP, "platforms": ["ios", "macos"], "copyright": "2027 Example"}})
    world.check_traffic()
    world.apply().expect(0)
    changed = [each["versionString"] for each in world.store.apple(APP)["versions"] if each["copyright"]]
    assert changed == ["3.0", "1.11"]
    with_texts = [
        each["query"] for each in world.store.requests() if "Localizations" in each["query"].get("include", "")
    ]
    assert with_texts and all(int(each["limit"]) < 5 or "filter[id]" in each for each in with_texts)


def submit_a_product_alone(world):
    ipa(world)
    write_complete(world, {"2.0": SHIP}, products=products(world, "coins"))
    world.apply(*SELL).expect(0)
    apple_review(world.store, APP, "approve")
    sold = products(world, "coins", "gems")
    write_complete(world, {}, {"submit": ["products"]}, products=sold)
    world.apply(*SELL).expect(0)
    return sold


def test_products_that_went_alone_do_not_count_as_a_versions_review(world):
    sold = submit_a_product_alone(world)
    path = f"/v1/apps/{world.store.apple(APP)['app']['id']}/reviewSubmissions?include=appStoreVersionForReview"
    named = world.store.apple_api("GET", path)["data"][0]["relationships"]["appStoreVersionForReview"]["data"]
    assert named["id"] == version(world)["id"]

    assert "product gems waiting for review" in world.run("status").out
    ipa(world, "2.1", 8)
    write_complete(world, {"2.1": SHIP}, products=sold)
    world.apply(*SELL).expect(0)
    assert submissions(world)[1:] == [("WAITING_FOR_REVIEW", ["gems"]), ("WAITING_FOR_REVIEW", ["2.1"])]


def test_a_version_does_not_join_products_that_were_rejected_without_it(world):
    sold = submit_a_product_alone(world)
    apple_review(world.store, APP, "reject")
    ipa(world, "2.1", 8)
    write_complete(world, {"2.1": SHIP}, products=sold)
    assert "Another submission holds product gems" in world.apply(*SELL).expect(0).text
    assert submissions(world)[1:] == [("UNRESOLVED_ISSUES", ["gems"]), ("WAITING_FOR_REVIEW", ["2.1"])]


def test_halt_and_resume_succeed_after_a_lost_answer(world):
    submitted(world, phased=True)
    apple_review(world.store, APP, "approve")
    for command, state in (("halt", "PAUSED"), ("resume", "ACTIVE")):
        world.store.fault("lose_after", method="PATCH", path="PhasedReleases")
        world.run(command, "--yes").expect(0)
        assert version(world)["phasedRelease"]["phasedReleaseState"] == state
    assert [each["status"] for each in world.sent(path="PhasedReleases")] == [0, 409, 0, 409]


def test_an_approved_version_that_apple_does_not_give_back_gets_advice(world):
    submitted(world, release="manual")
    apple_review(world.store, APP, "approve")
    world.store.configure(withdraws_approved_version=False)
    assert "cancel its release there" in world.run("withdraw", "--yes").expect(3).out
    assert version(world)["state"] == "PENDING_DEVELOPER_RELEASE"
