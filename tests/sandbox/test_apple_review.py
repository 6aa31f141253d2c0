"""Review submissions, and release."""

from datetime import timedelta

import pytest
from click.testing import CliRunner

from storeplan_sandbox.cli import command
from support import clock
from support.apple_shop import APP, said
from support.sandbox_releases import apple_review

DAY = 86400


@pytest.fixture
def ready(desk, picture):
    return lambda **fields: desk.ready_version(picture(1242, 2688), **fields)


def state(desk):
    return desk.releases()["versions"][1]["state"]


def blockers(response):
    found = response.json()["errors"][0]["meta"]["associatedErrors"].values()
    return {(each.get("source", {}).get("pointer") or each["code"]).rpartition("/")[2] for row in found for each in row}


def test_all_blockers_come_together(sandbox, apple, desk):
    sandbox.configure(app_privacy_published=False)
    assert blockers(desk.add(desk.submission(), apple.version())) == {
        *("copyright", "build", "appStoreReviewDetail", "description", "keywords", "supportUrl", "whatsNew"),
        *("contentRightsDeclaration", "primaryCategory", "privacyPolicyUrl"),
        *("sharedLocation", "datingAndRelationships"),
        *("STATE_ERROR.SCREENSHOT_REQUIRED.APP_IPHONE_65", "STATE_ERROR.APP_DATA_USAGES_REQUIRED"),
    }


def test_drafts_stay_and_an_item_is_in_one(apple, desk, ready):
    version = ready()
    first, second, *_ = (desk.submission() for _ in range(5))
    assert "LIMIT_EXCEEDED" in said(desk.post("reviewSubmissions", app=desk.app))
    assert "not in cancellable state" in said(desk.patch(first, canceled=True))
    item = desk.add(first, version).json()["data"]
    assert first["id"] in said(desk.add(second, version))
    desk.patch(apple.text_of(version), keywords=None)
    assert blockers(desk.patch(first, submitted=True)) == {"keywords"}
    desk.delete(item).raise_for_status()
    assert state(desk) == "PREPARE_FOR_SUBMISSION"


def test_rejection_resubmission_and_manual_release(sandbox, desk, ready):
    version = ready(releaseType="MANUAL")
    submission = desk.submission(version)
    assert [desk.patch(submission, submitted=True).status_code for _ in range(2)] == [200, 409]
    apple_review(sandbox, APP, "reject")
    assert (desk.releases()["submissions"][0]["state"], state(desk)) == ("UNRESOLVED_ISSUES", "REJECTED")
    assert "resolved or removed" in said(desk.patch(submission, submitted=True))
    desk.patch(desk.data(submission, "/items")[0], resolved=True).raise_for_status()
    desk.patch(submission, submitted=True).raise_for_status()
    assert "not pending" in said(desk.post("appStoreVersionReleaseRequests", appStoreVersion=version))
    CliRunner().invoke(command, ["review", f"--dir={sandbox.directory}", "approve", APP, "--store=apple"])
    assert state(desk) == "PENDING_DEVELOPER_RELEASE"
    desk.create("appStoreVersionReleaseRequests", appStoreVersion=version)
    assert (state(desk), desk.releases()["counts"]["submissions"]) == ("READY_FOR_DISTRIBUTION", 2)
    assert len(sandbox.apple(APP)["infos"]) == 1


def test_withdrawing_before_and_after_approval(sandbox, desk, ready):
    version = ready(releaseType="MANUAL")
    sandbox.configure(processing_seconds=60)
    submission = desk.submission(version)
    desk.patch(submission, submitted=True)
    assert desk.patch(submission, canceled=True).json()["data"]["attributes"]["state"] == "CANCELING"
    assert "being canceled" in said(desk.post("reviewSubmissions", app=desk.app))
    sandbox.advance(60)
    assert state(desk) == "DEVELOPER_REJECTED"
    submission = desk.submission(version)
    desk.patch(submission, submitted=True)
    apple_review(sandbox, APP, "approve")
    assert "not in cancellable state" in said(desk.patch(submission, canceled=True))
    desk.delete(desk.data(version, "/appStoreVersionSubmission")).raise_for_status()
    assert state(desk) == "DEVELOPER_REJECTED"


def test_a_scheduled_phased_release_follows_the_clock(sandbox, apple, desk, ready):
    def progress(days):
        sandbox.advance(days * DAY)
        told = desk.data(version, "/appStoreVersionPhasedRelease")["attributes"]
        return told["phasedReleaseState"], told["currentDayNumber"], told["totalPauseDuration"]

    version = ready(releaseType="SCHEDULED", earliestReleaseDate=(clock.now() + timedelta(2)).isoformat())
    phased = desk.create("appStoreVersionPhasedReleases", appStoreVersion=version)
    desk.patch(desk.submission(version), submitted=True)
    apple_review(sandbox, APP, "approve")
    assert (progress(1), state(desk)) == (("INACTIVE", 0, 0), "PENDING_APPLE_RELEASE")
    assert desk.patch(phased, phasedReleaseState="PAUSED").status_code == 409
    assert progress(2.5) == ("ACTIVE", 2, 0)
    desk.patch(phased, phasedReleaseState="PAUSED")
    assert [progress(10), progress(21), progress(5)] == [("PAUSED", 2, 10), ("ACTIVE", 3, 30), ("COMPLETE", 7, 30)]
    assert desk.patch(phased, phasedReleaseState="ACTIVE").status_code == desk.delete(phased).status_code == 409
    assert desk.data(apple.version("1.2"), "/appStoreVersionPhasedRelease") is None


def test_a_first_subscription_needs_its_group_and_an_app_version(sandbox, desk, ready, picture):
    group = desk.group()
    pro = desk.subscription(group=group)
    (own, _), (groups, _) = desk.write(pro), desk.write(group)
    submission = desk.submission(groups)
    assert blockers(desk.patch(submission, submitted=True)) == {"STATE_ERROR.SUBSCRIPTION_GROUP_SUBMISSION_NOT_ALLOWED"}
    assert blockers(desk.add(submission, own)) == {"STATE_ERROR.MISSING_METADATA"}
    desk.delete(desk.data(submission, "/items")[0])
    desk.screenshot(pro, picture())
    desk.price_everywhere(pro)
    desk.add(submission, own).raise_for_status()
    assert blockers(desk.patch(submission, submitted=True)) == {
        "STATE_ERROR.FIRST_PRODUCT_REQUIRES_APP_VERSION",
        "STATE_ERROR.SUBSCRIPTION_SUBMISSION_REQUIRES_GROUP_VERSION",
    }
    for target in (groups, ready()):
        desk.add(submission, target).raise_for_status()
    desk.patch(submission, submitted=True).raise_for_status()
    assert desk.state(pro) == "WAITING_FOR_REVIEW"
    apple_review(sandbox, APP, "approve")
    desk.patch(desk.submission(desk.write(pro, "Plus")[0]), submitted=True).raise_for_status()
    assert desk.state(pro) == "APPROVED"
    assert "already in progress" in said(desk.patch(desk.submission(desk.write(group)[0]), submitted=True))
