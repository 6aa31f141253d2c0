"""A ladder is approved once for a build, and each apply climbs at most one rung of it."""

import json
import shutil
from pathlib import Path

import pytest

from releases.ladder_desk import DAY, PUBLISH, after, app_with, in_console, ladder, rates, reach, started
from releases.play_desk import build, newest, on_track
from storeplan_providers.play.release.climbing import review_state
from support.sandbox_messages import texts
from support.sandbox_releases import play_console_release, play_review
from support.world import APP

LADDER = "tide/play/releases/2.10/production/ladder"


def test_one_approval_covers_the_ladder_and_each_rung_serves_its_time(world):
    ladder(world)
    assert "5%, 20%, 50%, 100%; 1d at each" in world.run("plan").expect(0).out
    world.apply().expect(4)
    assert "It can go to 20% from" in world.apply(*PUBLISH).expect(0).out
    assert after(world, DAY - 60) == "inProgress 0.05"
    assert after(world, 60) == after(world, 0) == "inProgress 0.2"
    assert after(world, 10 * DAY) == after(world, 0) == "inProgress 0.5"
    assert after(world, DAY) == "completed"
    assert len(world.sent("POST", ":commit")) == 4
    world.assert_settled()


def test_the_example_reaches_everyone_on_a_schedule_and_says_so_once(world):
    example = Path(__file__).parents[2] / "manifests/rollout"
    shutil.copytree(example, world.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".storeplan"))
    world.apply(*PUBLISH).expect(0)
    rates(world)
    assert [after(world, DAY) for _ in range(3)] == ["inProgress 0.2", "inProgress 0.5", "completed"]
    assert texts(world.store, "slack") == ["tide 2.10 (412) is live on Google Play (production)."]


def test_a_soaking_rung_is_no_difference_and_a_due_one_is_no_drift(world):
    started(world)
    world.run("plan", "--check").expect(0)
    manifest = (world.folder / "storeplan.yaml").read_text()
    world.store.advance(DAY)
    (change,) = world.plan()["changes"]
    assert ([(each["before"], each["after"]) for each in change["fields"]], change["needs"]) == ([("5%", "20%")], [])
    world.run("plan", "--check").expect(3)
    for checkout in (world, world.clone()):
        checkout.run("drift").expect(0)
        checkout.run("pull", "--theirs").expect(0)
        assert (checkout.folder / "storeplan.yaml").read_text() == manifest
    assert reach(world) == "inProgress 0.05"


def test_undo_says_that_a_ladder_and_its_rungs_stay(world):
    ladder(world)
    run = world.apply(*PUBLISH, "--format", "json").expect(0).json["run"]
    manifest = (world.folder / "storeplan.yaml").read_text()
    said = world.run("undo", run).text
    assert "Its rungs stay approved" in said and "storeplan halt" in said
    assert (world.folder / "storeplan.yaml").read_text() == manifest


@pytest.mark.parametrize("managed", [False, True])
def test_the_time_starts_when_users_have_the_release(world, managed):
    world.store.configure(play_review_holds=True, play_managed_publishing=managed)
    started(world)
    assert after(world, 2 * DAY) == "inProgress 0.05"
    play_review(world.store, APP, "approve")
    if managed:
        assert after(world, 0) == after(world, 2 * DAY) == "inProgress 0.05"
        play_review(world.store, APP, "publish")
    assert after(world, 2 * DAY) == after(world, DAY - 60) == "inProgress 0.05"
    assert after(world, 60) == "inProgress 0.2"


@pytest.mark.parametrize(("verdict", "first_seen_after"), [("approve", 3600), ("approve", DAY), ("publish", DAY)])
def test_a_rungs_own_review_is_no_soak_although_play_shows_it_late(world, verdict, first_seen_after):
    started(world)
    holds = {"play_review_holds": verdict == "approve", "play_managed_publishing": verdict == "publish"}
    world.store.configure(play_reviews_widening=True, play_review_lag_seconds=600, **holds)
    assert after(world, DAY) == after(world, first_seen_after) == "inProgress 0.2"
    world.store.advance(DAY)
    play_review(world.store, APP, verdict)
    assert after(world, 0) == after(world, DAY - 60) == "inProgress 0.2"
    assert after(world, 60) == "inProgress 0.5"


def test_a_rung_that_was_not_committed_is_not_called_the_last(world):
    ladder(world)
    world.store.fault("status", status=400, path=":commit")
    assert "no rung left" not in world.apply(*PUBLISH).expect(1).text


def test_the_time_does_not_start_while_the_review_state_cannot_be_read(world):
    world.store.fault("status", path="/releases$", status=403, times=None)
    started(world)
    assert after(world, DAY) == "inProgress 0.05"
    world.store.clear_faults()
    assert (after(world, 0), after(world, DAY)) == ("inProgress 0.05", "inProgress 0.2")


def test_the_quiet_apps_of_a_fleet_leave_the_quota_to_the_one_with_news(world):
    quiet = {f"quiet{number}": {"play": {"package": f"com.example.quiet{number}"}} for number in range(9)}
    for each in quiet.values():
        world.store.add_app(each["play"]["package"])
    build(world)
    (world.folder / "storeplan.yaml").write_text(json.dumps({"format": 1, "apps": quiet | {"tide": app_with()}}))
    world.store.configure(play_review_holds=True)
    world.apply(*PUBLISH).expect(0)
    world.run("status").expect(0)
    play_review(world.store, APP, "approve")
    world.store.configure(play_release_reads=5)
    said = world.run("status").expect(0).out
    assert "It can go to 20%" in said and "quota" not in said


def test_a_ladder_on_a_test_track_goes_by_that_tracks_review(world):
    play_console_release(world.store, APP, "beta", [{"name": "1.0", "versionCodes": ["1"], "status": "completed"}])
    world.store.configure(play_review_holds=True)
    started(world, track="beta")
    after(world, 2 * DAY)
    play_review(world.store, APP, "approve")
    after(world, 0)
    assert reach(world, track="beta") == "inProgress 0.05"
    after(world, DAY)
    assert reach(world, track="beta") == "inProgress 0.2"


@pytest.mark.parametrize("where", ["here", "console"])
def test_a_halt_starts_the_time_again(world, where):
    started(world)
    world.store.advance(DAY - 60)
    if where == "here":
        world.run("halt", "--yes").expect(0)
        world.store.advance(DAY)
        world.run("resume", "--yes").expect(0)
    else:
        in_console(world, 0.05, "halted")
        assert after(world, DAY, code=3) == "halted 0.05"
        in_console(world, 0.05)
    assert after(world, 0) == after(world, DAY - 60) == "inProgress 0.05"
    assert after(world, 60) == "inProgress 0.2"


def test_drift_names_resume_and_not_overwrite_for_a_halt(world):
    started(world)
    in_console(world, 0.05, "halted")
    said = world.run("drift").expect(3).out
    assert "`storeplan resume`" in said and "--allow overwrite" not in said


def test_a_share_raised_in_the_console_stays_and_serves_its_own_time(world):
    started(world)
    world.store.advance(DAY)
    in_console(world, 0.3)
    assert after(world, 0) == after(world, DAY - 60) == "inProgress 0.3"
    world.run("drift").expect(0)
    assert after(world, 60) == "inProgress 0.5"


def test_lost_state_starts_the_time_again_and_asks_again(world):
    started(world)
    world.store.advance(DAY)
    shutil.rmtree(world.folder / ".storeplan")
    assert "no approval of its ladder" in world.apply().expect(4).out
    assert after(world, 0, *PUBLISH) == after(world, DAY - 60) == "inProgress 0.05"
    assert after(world, 60) == "inProgress 0.2"


def test_a_rollout_that_someone_else_began_is_not_climbed_unasked(world):
    world.write(app_with(bundle=None))
    in_console(world, 0.05)
    assert after(world, 0, code=4) == after(world, DAY, code=4) == "inProgress 0.05"
    assert after(world, 0, "--skip", LADDER, *PUBLISH, code=3) == "inProgress 0.05"
    assert after(world, 0, *PUBLISH) == "inProgress 0.2"


def test_another_build_needs_its_own_approval_and_starts_at_the_first_rung(world):
    started(world)
    after(world, DAY)
    build(world, 413)
    after(world, DAY, code=4)
    after(world, 0, *PUBLISH)
    after(world, DAY - 60)
    assert on_track(world) == {"1": "completed", "413": "inProgress 0.05"}


def test_a_later_run_needs_no_binary(world):
    started(world)
    (world.folder / "app.aab").unlink()
    assert after(world, DAY) == "inProgress 0.2"


@pytest.mark.parametrize("change", [{"soak": "1h"}, {"rollout": ["5%", "100%"]}, {"halt_if": None}])
def test_other_terms_need_a_new_approval(world, change):
    limits = {"halt_if": {"crash_rate": "1%"}}
    started(world, **limits)
    ladder(world, **limits | change)
    assert after(world, DAY, code=4) == "inProgress 0.05"
    rates(world)
    assert after(world, 0, code=4) == "inProgress 0.05"
    assert after(world, 0, *PUBLISH) in ("inProgress 0.2", "completed")


def test_a_saved_plan_climbs_only_the_rung_that_it_shows(world):
    ladder(world)
    world.run("plan", "--out", "first.json").expect(0)
    assert after(world, 0, "--plan", "first.json", *PUBLISH) == "inProgress 0.05"
    assert after(world, DAY, "--plan", "first.json", *PUBLISH) == "inProgress 0.05"
    world.run("plan", "--out", "second.json").expect(0)
    assert after(world, 0, "--plan", "second.json") == after(world, DAY, "--plan", "second.json") == "inProgress 0.2"


def test_the_last_rung_lifts_the_limit_to_countries(world):
    ladder(world, rollout=["5%", "20%", "100%"], countries=["NZ"])
    assert "no longer limited to its countries" in world.apply(*PUBLISH).expect(0).out
    after(world, DAY)
    assert newest(world)["countryTargeting"] == {"countries": ["NZ"]}
    assert after(world, DAY) == "completed"
    world.assert_settled()


@pytest.mark.parametrize("effect", ["lose_after", "hang_before", "hang_after"])
def test_a_first_rung_that_is_cut_off_is_finished_and_not_skipped(world, effect):
    ladder(world)
    world.store.fault(effect, path=":commit")
    if effect == "lose_after":
        world.apply(*PUBLISH).expect(0)
    else:
        world.killed_at_fault("apply", "--yes", *PUBLISH)
    assert after(world, 0, *PUBLISH) == after(world, DAY - 60) == "inProgress 0.05"
    assert after(world, 60) == "inProgress 0.2"


def test_a_halt_in_the_middle_of_a_climb_stands(world):
    started(world)
    world.store.advance(DAY)
    world.store.fault("hang_before", path=":commit")
    world.killed_at_fault("apply", "--yes")
    in_console(world, 0.05, "halted")
    assert after(world, 0, code=3) == "halted 0.05"


def test_status_shows_the_next_rung(world):
    started(world)
    assert "It can go to 20% from" in world.run("status").expect(0).out
    world.store.advance(DAY)
    (report,) = world.run("status", "--format", "json").json["status"]
    (facts,) = [each["facts"] for each in report["standings"] if each["topic"] == "ladder"]
    assert (facts["next"], facts["due"], facts["approved"], reach(world)) == ("20%", True, True, "inProgress 0.05")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"rollout": ["20%", "5%"]}, "above the one before it"),
        ({"rollout": ["5%", "5 %"]}, "above the one before it"),
        ({"rollout": [5, 20]}, "has no unit"),
        ({"rollout": ["5%", "120%"]}, "at most 100%"),
        ({"rollout": ["draft", "5%"]}, "A rung is a percentage"),
        ({"rollout": []}, "or a ladder such as"),
        ({"soak": 24}, "with its unit"),
        ({"halt_if": {}}, "has no limit"),
        ({"halt_if": {"crash_rate": 0.01}}, "with its `%` sign"),
        ({"halt_if": {"crash_rat": "1%"}}, "crash_rate"),
    ],
)
def test_a_faulty_ladder_is_found_offline(world, keys, said):
    ladder(world, **keys)
    text = world.run("validate").expect(2).text
    assert said in text and "storeplan.yaml:" in text


@pytest.mark.parametrize("listed", [("IN_REVIEW", "PUBLISHED"), ("PUBLISHED", "IN_REVIEW")])
def test_a_rung_in_review_is_not_taken_for_published_in_whatever_order_play_lists_them(listed):
    release = {"versionCodes": ["412"]}
    assert review_state([release | {"state": state} for state in listed], release) == "IN_REVIEW"
