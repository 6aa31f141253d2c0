"""Flows, and the staged rollout that ships as an example."""

import shutil
from pathlib import Path

import pytest

from releases.play_desk import on_track
from rules.rulebook import PLAY, act, append, last_run, written
from support.sandbox_messages import texts
from support.sandbox_releases import play_review
from support.world import APP

ROLLOUT = Path(__file__).parents[2] / "manifests/sign-off"


def declare(world, **steps):
    world.write(PLAY, flows={"ship": [{"name": name, **step} for name, step in steps.items()]})


def start(world, *more, name="ship"):
    return world.run("flow", "run", name, "--apply", *more)


def advance(world, *more, name="ship"):
    return world.run("flow", "run", name, "--apply", "--resume", *more)


@pytest.fixture
def a_day_passes(world):
    return lambda: world.store.advance(86_401)


def test_a_schedule_advances_the_staged_rollout(world, a_day_passes):
    shutil.copytree(ROLLOUT, world.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".storeplan"))

    def tick(code, *more):
        advance(world, *more, name="rollout").expect(code)
        return on_track(world)["412"]

    assert "to do" in world.run("flow", "run", "rollout").expect(0).out
    assert world.store.requests() == []
    assert tick(5) == tick(5) == "inProgress 0.1"
    a_day_passes()
    assert tick(5) == "inProgress 0.5"
    world.run("halt", "--yes").expect(0)
    a_day_passes()
    assert tick(5) == "halted 0.5"
    world.run("resume", "--yes").expect(0)
    world.store.set_play_review(APP, "none")
    assert tick(5) == "inProgress 0.5"
    a_day_passes()
    assert tick(4) == "inProgress 0.5"
    assert tick(0, "--pass", "sign-off") == "completed"
    world.check_traffic()
    assert (tick(0), world.store.requests()) == ("completed", [])
    world.assert_settled()


def test_time_in_review_does_not_count(world, a_day_passes):
    shutil.copytree(ROLLOUT, world.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".storeplan"))
    world.store.configure(play_review_holds=True)
    advance(world, name="rollout").expect(5)
    a_day_passes()
    play_review(world.store, APP, "approve")
    assert "Waiting until" in advance(world, name="rollout").expect(5).out
    assert on_track(world)["412"] == "inProgress 0.1"


def test_resume_skips_finished_steps_and_refuses_if_they_changed(world):
    declare(world, one={"action": append("one")}, sure={"ask": "Sure?"}, two={"action": append("two")})
    advance(world).expect(4)
    declare(world, one={"action": append("uno")}, sure={"ask": "Sure?"}, two={"action": append("two")})
    assert "`one` has been changed" in advance(world, "--yes").expect(4).out
    declare(world, one={"action": append("one")}, sure={"ask": "Really?"}, two={"action": append("due")})
    advance(world, "--yes").expect(0)
    assert written(world) == ["one", "due"]
    world.run("flow", "run", "ship", "--apply", "--yes").expect(0)
    assert written(world) == ["one", "due", "one", "due"]


def test_a_step_that_was_refused_can_be_corrected(world):
    declare(world, one={"action": append("one", path="../out")}, two={"action": append("two")})
    advance(world).expect(1)
    declare(world, one={"action": append("one")}, two={"action": append("two")})
    advance(world).expect(0)
    assert written(world) == ["one", "two"]


def test_a_step_with_an_unknown_outcome_waits_for_a_person(world):
    declare(world, tell={"action": act("telegram.send_message", chat_id=1, text="Hi")}, two={"action": append("two")})
    world.store.fault("lose_after", path="sendMessage")
    start(world).expect(5)
    assert "unattributed" in world.run("replay", last_run(world)).expect(4).out
    assert "--pass tell" in advance(world).expect(4).out
    advance(world, "--pass", "tell").expect(0)
    assert (texts(world.store, "telegram"), written(world)) == (["Hi"], ["two"])


def test_wait_sits_through_a_short_wait(world):
    declare(world, pause={"wait": {"for": "1s"}}, two={"action": append("two")})
    advance(world, "--wait", "1m").expect(0)
    assert written(world) == ["two"]


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ({}, "exactly one of"),
        ({"wait": {"for": "soon"}}, "with its unit"),
        ({"wait": {"at": "tide/ply", "topic": "live"}}, "Did you mean `tide/play`?"),
        ({"apply": {"only": "tide", "rollout": "50%"}}, "go together"),
    ],
)
def test_a_faulty_step_is_bad_input(world, step, said):
    declare(world, one=step)
    assert said in advance(world).expect(2).err


def test_a_corrected_step_cannot_repeat_an_unknown_request_without_its_key(world):
    def request(**more):
        return {"action": act("http.request", url="https://hooks.example.com/in", **more)}

    declare(world, tell=request(idempotency_key="one"))
    world.store.fault("lose_after", path="_http", times=None)
    start(world).expect(5)
    tries = world.store.faults_fired()
    world.store.clear_faults()
    for change, blocker in (({}, "contract-changed"), ({"idempotency_key": "two"}, "no-identity")):
        declare(world, tell=request(**change))
        assert blocker in advance(world).expect(4).out
    assert len(world.sent("POST", "_http")) == tries
    declare(world, tell=request(idempotency_key="one", method="POST"))
    advance(world).expect(0)
