"""A secret cannot be read back, so a run that has no record of it must not say that the store has it."""

import pytest

from listings.shop import APPLE, applied, version
from support import apple_release
from support.sandbox_growth import apple_growth
from support.world import APP

VARIABLE = "WEBHOOK_SECRET_CI"
PASSWORD = {"demo_user": "reviewer", "demo_password": {"env": VARIABLE}}


def declare(world, notes="Sign in", events=("BUILD_UPLOAD_STATE_UPDATED",)):
    hook = {"url": "https://example.com/hook", "events": list(events), "secret": {"env": VARIABLE}}
    review = apple_release.CONTACT | PASSWORD | {"notes": notes}
    world.write({"version": "1.1", "apple": APPLE | {"review": review, "webhooks": {"CI": hook}}})


def stored(world):
    (hook,) = apple_growth(world.store, APP)["webhooks"]
    return version(world)["reviewDetail"]["demoAccountPassword"], hook["secret"]


@pytest.fixture
def rotated(world):
    """A checkout with no state, in which the secret is another than the store has."""
    world.extra_env[VARIABLE] = "first-secret"
    declare(world)
    applied(world, "--allow", "publish")
    world.commit()
    fresh = world.clone()
    fresh.extra_env[VARIABLE] = "second-secret"
    return fresh


@pytest.mark.parametrize("base", [(), ("--base", "HEAD")], ids=["alone", "with-a-base"])
def test_no_apply_says_no_changes_until_it_is_sent(rotated, base):
    for command in (("apply", "--yes"), ("apply", "--yes"), ("plan",), ("plan", "--format", "markdown")):
        said = rotated.run(*command, *base).expect(0).out
        assert "No changes" not in said and "Nothing to send. storeplan cannot verify 2 values" in said
    assert rotated.sent() == []
    rotated.apply("--allow", "publish", "--resend", "*").expect(0)
    assert stored(rotated) == ("second-secret",) * 2
    assert "No changes" in rotated.apply(*base).expect(0).out


@pytest.mark.parametrize("saved", [False, True])
def test_it_goes_with_any_other_write_to_its_resource(rotated, saved):
    rotated.apply().expect(0)
    declare(rotated, "Sign in first", ("BUILD_UPLOAD_STATE_UPDATED", "APP_STORE_VERSION_APP_VERSION_STATE_UPDATED"))
    rotated.run("plan", "--out", "plan.json", env={VARIABLE: None}).expect(0)
    rotated.apply("--allow", "publish", *(("--plan", "plan.json") if saved else ())).expect(0)
    assert stored(rotated) == ("second-secret",) * 2
    assert "No changes" in rotated.apply().expect(0).out


def test_it_does_not_go_with_a_write_that_is_held_back(rotated):
    declare(rotated, "Other notes")
    rotated.apply().expect(3)
    assert rotated.sent() == []


def test_a_write_goes_without_it_where_its_variable_is_not_set(rotated):
    declare(rotated, "Other notes")
    said = rotated.apply("--allow", "overwrite", env={VARIABLE: None}).expect(0).out
    assert "cannot verify 2 values" in said.splitlines()[-1]
    assert stored(rotated) == ("first-secret",) * 2


def test_a_change_after_it_was_left_unsent_is_noticed(rotated):
    rotated.apply().expect(0)
    rotated.apply("--allow", "publish", env={VARIABLE: "third-secret"}).expect(0)
    assert stored(rotated) == ("third-secret",) * 2


def test_a_variable_that_is_not_set_proves_nothing(world, rotated):
    said = world.apply(env={VARIABLE: None}).expect(0).out
    assert "No changes" not in said and f"{VARIABLE} is not set" in said


def test_the_password_goes_with_each_new_submission(world):
    world.extra_env[VARIABLE] = "first-secret"
    apple_release.ipa(world)
    review = {"review": apple_release.CONTACT | PASSWORD}
    apple_release.write_complete(world, {"2.0": {"ipa": "build/app.ipa"}}, review)
    applied(world)
    fresh = world.clone()
    fresh.extra_env[VARIABLE] = "second-secret"
    apple_release.write_complete(fresh, {"2.0": apple_release.SHIP}, review)
    fresh.apply("--allow", "publish").expect(0)
    assert version(world)["reviewDetail"]["demoAccountPassword"] == "second-secret"
    paths = [each["path"] for each in world.sent()]
    assert "appStoreReviewDetails" in paths[0] and "reviewSubmissions" in paths[-1]
    fresh.assert_settled()
