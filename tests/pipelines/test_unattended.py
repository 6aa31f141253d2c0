"""One merged request, and then only scheduled jobs: reviews, a ladder, its guard, and messages that arrive once."""

import json
import os
from itertools import pairwise, product

import pytest

from pipelines.test_jobs import TEXT, begin, declare, live
from releases import play_desk
from releases.play_desk import on_track
from support.sandbox_messages import texts
from support.sandbox_releases import play_review, play_vitals
from support.world import APP

pytestmark = pytest.mark.slow
DAY = 86400
RUNGS = ["inProgress 0.05", "inProgress 0.2", "inProgress 0.5", "completed"]
LADDER = {"rollout": ["5%", "20%", "50%", "100%"], "soak": "1d", "halt_if": {"crash_rate": "1%"}}
LIVE = "tide 2.10 (412) is live on Google Play (production)."


def tell(*events, text="{{ event.attrs.text }}"):
    return [{"name": "tell", "on": list(events), "actions": [{"kind": "slack.send_message", "args": {"text": text}}]}]


def merge_a_ladder(hosted):
    """Ends with the release in review."""
    world, _ = begin(hosted)
    world.store.configure(play_review_holds=True)
    release = {"play": {"track": "production", "bundle": "app.aab", **LADDER}}
    rules = tell("release.live", "release.rejected", "release.halted")
    world.write({"play": {"package": APP}, "releases": {"2.10": release}}, rules=rules)
    hosted.build = play_desk.build
    hosted.merge(hosted.reviewed("publish"))
    hosted.job("apply").expect(0)
    play_vitals(world.store, APP, 412, crash_rate=0.002)
    return world


def share(world):
    return on_track(world)["412"]


def later(hosted, seconds, *codes):
    hosted.world.store.advance(seconds)
    return hosted.job("finish").expect(*codes or (0,))


def approve(world):
    """Play reviews the release, and lets its later rungs through."""
    play_review(world.store, APP, "approve")
    world.store.configure(play_review_holds=False)


def test_a_release_goes_through_review_and_four_rungs_and_is_announced_once(hosted):
    world = merge_a_ladder(hosted)
    later(hosted, 2 * DAY)
    assert (share(world), texts(world.store, "slack")) == (RUNGS[0], [])
    approve(world)
    later(hosted, 0)
    for before, after in pairwise(RUNGS):
        later(hosted, DAY - 600)
        assert share(world) == before
        later(hosted, 601)
        assert share(world) == after
    later(hosted, DAY)
    assert texts(world.store, "slack") == [LIVE]
    assert [each.state for each in hosted.forge.issues] == ["closed"]
    assert play_desk.held(world)["counts"]["uploads"] == 1


def test_a_rising_crash_rate_halts_and_says_why(hosted):
    world = merge_a_ladder(hosted)
    approve(world)
    later(hosted, 0)
    later(hosted, DAY + 1)
    play_vitals(world.store, APP, 412, crash_rate=0.025)
    said = later(hosted, DAY + 1).text
    assert "::warning title=halted::" in said and "2.5%" in hosted.summary.read_text()
    play_vitals(world.store, APP, 412, crash_rate=0.002)
    later(hosted, 2 * DAY)
    assert share(world) == "halted 0.2"
    _, halted = texts(world.store, "slack")
    assert "was halted" in halted and "2.5%" in halted


def newest_states(hosted):
    return [each for each in hosted.forge.artifacts if each.name == "storeplan-state"][::-1]


# `make test-unattended` tries each mishap at each job, on both forges.
MISHAPS = [("gitlab", "killed", 0), ("github", "its artifact lost", 1), ("github", "all artifacts lost", 2)]
if os.environ.get("EVERY_MISHAP"):
    MISHAPS = list(product(("github", "gitlab"), [each[1] for each in MISHAPS], range(4)))


@pytest.mark.parametrize(("hosted", "mishap", "which"), MISHAPS, indirect=["hosted"])
def test_a_mishap_at_any_job_never_widens_early_and_never_announces_twice(hosted, mishap, which):
    """The jobs are those that announce the release, and that climb to each further rung."""
    world = merge_a_ladder(hosted)
    approve(world)
    for number in range(4):
        before = RUNGS.index(share(world))
        world.store.advance(DAY + 1 if number else 0)
        if number == which and mishap == "killed":
            hosted.killed("finish", path=":commit$" if number else "^/services/")
        else:
            hosted.job("finish").expect(0, 4)
        climbed = RUNGS.index(share(world))
        assert climbed == number if number <= which else climbed - before <= 1
        if number == which:
            lost = {"killed": 0, "its artifact lost": 1, "all artifacts lost": None}[mishap]
            for each in newest_states(hosted)[:lost]:
                hosted.forge.artifacts.remove(each)
            # Whatever the older state says, this rung has only just begun.
            for seconds in (0, DAY - 600):
                ran = later(hosted, seconds, 0, 4, 5)
                assert RUNGS.index(share(world)) == climbed
            if mishap == "all artifacts lost" and climbed < 3:
                assert ran.code == 4 and "no reviewed plan has them" in ran.text
                hosted.merge(hosted.reviewed("publish"))
                hosted.job("apply").expect(0)
    for _ in range(3):
        if share(world) != "completed":
            later(hosted, DAY + 1)
    assert (share(world), texts(world.store, "slack")) == ("completed", [LIVE])


def test_a_halt_that_only_a_lost_job_saw_starts_the_time_again(hosted):
    world = merge_a_ladder(hosted)
    approve(world)
    later(hosted, 0)
    world.run("halt", "--yes").expect(0)
    later(hosted, DAY + 1)
    hosted.forge.artifacts.remove(newest_states(hosted)[0])
    world.run("resume", "--yes").expect(0)
    later(hosted, 0)
    assert share(world) == RUNGS[0]
    later(hosted, DAY + 1)
    assert share(world) == RUNGS[1]


def test_the_approval_covers_no_other_build(hosted):
    world = merge_a_ladder(hosted)
    approve(world)
    later(hosted, 0)
    other = world.beside()
    play_desk.build(other, 413)
    play_desk.release(other, "5%")
    other.apply("--allow", "publish,overwrite").expect(0)
    play_vitals(world.store, APP, 413, crash_rate=0.002)
    for seconds in (0, 2 * DAY):
        assert "no reviewed plan has them" in later(hosted, seconds, 4).text
    assert on_track(world)["413"] == RUNGS[0]


def test_a_ladder_goes_to_the_build_that_is_made_again_after_a_review(hosted):
    world, _ = begin(hosted)
    world.store.set_play_review(APP, "in_review")
    world.write(
        {
            "play": {"package": APP},
            "releases": {"2.10": {"play": {"track": "production", "bundle": "app.aab", **LADDER}}},
        }
    )
    hosted.merge(hosted.reviewed("publish"))
    for code, review in ((411, "in_review"), (412, "none")):
        world.store.set_play_review(APP, review)
        hosted.build = lambda machine, code=code: play_desk.build(machine, code)
        hosted.job("apply").expect(0)
    play_vitals(world.store, APP, 412, crash_rate=0.002)
    later(hosted, 0)
    later(hosted, DAY + 1)
    assert share(world) == RUNGS[1]


def test_a_rung_that_is_due_is_no_part_of_another_requests_plan(hosted):
    world = merge_a_ladder(hosted)
    approve(world)
    later(hosted, 0)
    number = hosted.reviewed("publish")
    world.store.advance(DAY + 1)
    hosted.job("plan", hosted.propose(number)).expect(0)
    assert "20%" in hosted.forge.comment(number) and hosted.forge.labels_of(number) == ["storeplan:publish"]


def test_a_rejection_is_told(hosted):
    world = merge_a_ladder(hosted)
    play_review(world.store, APP, "reject")
    later(hosted, 0)
    later(hosted, 3600)
    assert texts(world.store, "slack") == ["tide 2.10 (412) was rejected on Google Play (production)."]


def merge_an_edit_that_tells(hosted):
    world, _ = begin(hosted)
    listing = {"locales": {"en-US": TEXT | {"name": "Tide 2"}}}
    world.write({"play": {"package": APP}, "listing": listing}, rules=tell("apply.succeeded", text="Applied"))
    hosted.merge(hosted.reviewed())
    return world


def test_a_message_that_slack_turned_away_is_sent_by_the_next_job(hosted):
    world = merge_an_edit_that_tells(hosted)
    world.store.fault("status", path="^/services/", status=429, times=None, retry_after=600)
    hosted.job("apply").expect(5)
    world.store.clear_faults()
    later(hosted, 3600)
    later(hosted, 3600)
    assert texts(world.store, "slack") == ["Applied"]


def test_a_job_that_may_not_keep_the_record_still_tells(hosted):
    world = merge_an_edit_that_tells(hosted)
    hosted.forge.permissions = {"actions": "read", "contents": "read", "pull-requests": "write"}
    assert "title=no-record" in hosted.job("apply").expect(0).text
    assert texts(world.store, "slack") == ["Applied"]


def test_a_public_artifact_holds_no_answer_of_a_private_server(hosted):
    world, forge = begin(hosted)
    forge.private = False
    request = {"kind": "http.request", "args": {"url": "https://hooks.example.com/deploy"}}
    listing = {"locales": {"en-US": TEXT | {"name": "Tide 2"}}}
    rules = [{"name": "deploy", "on": "apply.succeeded", "actions": [request]}]
    world.write({"play": {"package": APP}, "listing": listing}, rules=rules)
    hosted.merge(hosted.reviewed())
    assert "answered 200" in hosted.job("apply").expect(0).text
    assert b'{"status": 200' not in newest_states(hosted)[0].files["state.db"]


def test_a_scheduled_flow_is_advanced_as_far_as_it_can_go_unasked(hosted):
    world, _ = begin(hosted)
    steps = [
        {"name": "rest", "wait": {"for": "1d"}},
        {"name": "note", "action": {"kind": "log.write", "args": {"message": "Rested"}}},
        {"name": "sign-off", "ask": "Go on?"},
    ]
    world.write({"play": {"package": APP}}, flows={"ship": steps}, scheduled_flows=["ship"])
    hosted.merge(hosted.reviewed())
    assert "done    note" not in later(hosted, 0).text
    said = later(hosted, DAY + 1).text
    assert "done    note" in said and "::warning title=needs-a-person::The flow `ship`" in said


def test_a_ledger_of_the_first_release_is_taken_up(hosted):
    world, _ = begin(hosted)
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    world.store.set_play_review(APP, "in_review")
    hosted.job("apply").expect(0)
    files = newest_states(hosted)[0].files
    ledger = json.loads(files["ledger.json"])
    kept = ("base", "seen", "doubtful", "pending", "saved")
    files["ledger.json"] = json.dumps({"format": 1} | {name: ledger[name] for name in kept})
    world.store.set_play_review(APP, "none")
    later(hosted, 0)
    assert live(world)[0] == "Tide 2"
