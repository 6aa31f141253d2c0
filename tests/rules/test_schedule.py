"""What a scheduled run does besides applying."""

import shutil

import pytest

from releases.ladder_desk import DAY, LIMITS, after, app_with, rates, reach, started
from releases.play_desk import build
from rules.rulebook import PLAY, act, append, declare, emit, listed, rule, written
from rules.test_flow_safety import ANNOUNCE, APPLY, GUARD
from rules.test_flows import start
from storeplan.core.outcome import Exit
from storeplan.reports.ink import Ink
from storeplan.reports.schedule import tended_lines
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.schedule import tend
from support.sandbox_messages import texts
from support.sandbox_releases import play_review
from support.world import APP

SLACK = act("slack.send_message", text="{{ event.name }}")


@pytest.fixture
def tick(world, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    return lambda watcher=None: tend(Options(world.folder), watcher or Watcher())


def test_with_nothing_to_look_after_it_reads_no_store(world, tick):
    declare(world, rule(append("x")), app=listed("Eins"), flows={"ship": [ANNOUNCE]})
    assert (tick().looked, world.store.requests()) == (False, [])


def test_it_follows_a_review_tells_when_a_rung_is_due_and_halts_over_a_limit(world, tick):
    world.store.configure(play_review_holds=True)
    started(world, {"rules": [rule(SLACK, on=["release.live", "release.halted"])]}, halt_if=LIMITS)
    play_review(world.store, APP, "approve")
    rates(world)
    assert not tick().rung_due
    world.store.advance(DAY)
    assert (tick().rung_due, after(world, 0)) == (True, "inProgress 0.2")
    world.store.set_play_review(APP, "none")
    rates(world, crash_rate=0.04)
    assert "crash rate was 4%" in "\n".join(tended_lines(tick(), Ink()))
    assert (tick().exit, reach(world)) == (Exit.DONE, "halted 0.2")
    assert texts(world.store, "slack") == ["release.live", "release.halted"]


def test_it_retries_what_had_no_effect_for_three_days(world, tick):
    declare(world, rule(append("first"), SLACK))
    world.store.fault("status", path="services", status=404, times=None)
    emit(world, id="old").expect(1)
    world.store.advance(2 * DAY)
    emit(world, id="new").expect(1)
    assert tick().exit is Exit.FAILED
    world.store.advance(2 * DAY)
    world.store.clear_faults()
    assert (tick().exit, tick().looked) == (Exit.DONE, False)
    assert (texts(world.store, "slack"), written(world)) == (["custom"], ["first"] * 2)


def test_it_leaves_an_unknown_outcome_to_a_person(world, tick):
    declare(world, rule(SLACK))
    world.store.fault("lose_before", path="services")
    run = emit(world, "--format", "json").expect(5).json["run"]
    (said,) = tick().unsettled
    assert (f"storeplan settle {run}" in said, texts(world.store, "slack")) == (True, [])
    world.run("settle", run, "not-done").expect(0)
    assert (tick().unsettled, texts(world.store, "slack")) == ([], ["custom"])


def test_it_advances_a_flow_that_was_begun_and_starts_no_other(world, tick):
    flow = [{"name": "pause", "wait": {"for": "1d"}}, ANNOUNCE]
    world.write(PLAY, flows={"ship": flow, "other": [{"name": "note", "action": append("x")}]})
    start(world).expect(5)
    assert tick().exit is Exit.DONE
    world.store.advance(DAY)
    assert (tick().exit, tick().looked) == (Exit.DONE, False)
    assert (texts(world.store, "slack"), written(world)) == (["It is out."], [])


def test_a_scheduled_flow_runs_once_for_each_build(world, tick):
    def release(version, code):
        flow = [{"name": "start", "apply": APPLY}, {"name": "tell", "action": act("slack.send_message", text=version)}]
        world.write(app_with(version, rollout="100%", soak=None), flows={"ship": flow}, scheduled_flows=["ship"])
        (world.folder / "app.aab").unlink(missing_ok=True)
        assert tick().exit is Exit.DONE
        build(world, code, version)
        assert tick().exit is tick().exit is Exit.DONE

    release("2.10", 412)
    release("2.11", 500)
    release("2.10", 412)
    assert (texts(world.store, "slack"), reach(world, "500")) == (["2.10", "2.11"], "completed")


def test_a_scheduled_flow_has_to_exist(world):
    world.write(PLAY, scheduled_flows=["ship"])
    assert "There is no flow `ship`" in world.run("validate").expect(2).text


def test_a_caller_with_an_older_state_can_keep_a_message_from_going_twice(world, tick, tmp_path):
    class Remembering(Watcher):
        def first_time(self, token):
            tokens.append(token)
            return tokens.count(token) == 1

    tokens = []
    started(world, {"rules": [rule(SLACK, on="release.live")]})
    shutil.copytree(world.folder / ".storeplan", tmp_path / "older")
    tick(Remembering())
    shutil.rmtree(world.folder / ".storeplan")
    shutil.copytree(tmp_path / "older", world.folder / ".storeplan")
    assert tick(Remembering()).unsettled
    assert texts(world.store, "slack") == ["release.live"]


def test_a_look_at_another_app_does_not_lift_a_guards_hold(world, tick):
    world.store.add_app("com.example.surf")
    build(world)
    pause = {"name": "pause", "wait": {"for": "1d"}}
    surf = [
        pause,
        {"name": "note", "action": append("x")},
        {"name": "out", "wait": {"at": "surf/play", "topic": "live"}},
    ]
    widen = {"name": "everyone", "apply": {**APPLY, "release": "2.10", "rollout": "100%"}}
    apps = {"tide": app_with(rollout="10%", soak=None), "surf": {"play": {"package": "com.example.surf"}}}
    world.write(
        None, apps=apps, rules=[GUARD], flows={"surf": surf, "ship": [{"name": "start", "apply": APPLY}, pause, widen]}
    )
    for name in ("surf", "ship"):
        world.run("flow", "run", name, "--apply").expect(5)
    world.store.advance(DAY)
    world.store.fault("status", path=f"{APP}/reviews", status=400, times=None)
    tick()
    assert (written(world), reach(world)) == (["x"], "inProgress 0.1")
    world.store.clear_faults()
    tick()
    assert reach(world) == "completed"
