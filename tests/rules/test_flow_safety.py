"""A flow's progress belongs to one build, a halt undoes its waiting, and lost state repeats nothing."""

import json
import shutil

import pytest

from releases.ladder_desk import DAY, LIMITS, app_with, in_console, rates, reach
from releases.play_desk import build, on_track
from rules.rulebook import PLAY, act, append, emit, rule, tamper, written
from rules.test_flows import advance, start
from rules.test_store_events import review
from support import apple_release
from support.sandbox_messages import texts
from support.sandbox_releases import apple_review, play_review
from support.world import APP

APPLY = {"only": "tide/play", "allow": ["publish"]}
ANNOUNCE = {"name": "tell", "action": act("slack.send_message", text="It is out.")}
GUARD = rule(
    act("store.halt", only="{{ event.app }}"),
    name="halt-on-crashes",
    on="customer_review.received",
    when="event.attrs.rating == 1",
)


def steps(version="2.10", wait=None):
    healthy = {"at": "tide/play", "topic": "rollout", "facts": {"state": "inProgress"}, "for": "1d"}
    return [
        {"name": "start", "apply": APPLY},
        {"name": "a-day", "wait": wait or healthy},
        {"name": "sign-off", "ask": "Release it to everyone?"},
        {"name": "everyone", "apply": {**APPLY, "release": version, "rollout": "100%"}},
        ANNOUNCE,
    ]


def declare(world, version="2.10", code=412, wait=None, entry=None, **top):
    build(world, code, version)
    app = app_with(version, rollout="10%", soak=None, **(entry or {}))
    world.write(app, flows={"ship": steps(version, wait)}, **top)


def up_to_the_sign_off(world, **top):
    declare(world, **top)
    advance(world).expect(5)
    world.store.advance(DAY)
    assert "Answer at a terminal" in advance(world).expect(4).out


@pytest.mark.parametrize(("version", "code"), [("2.10", 413), ("2.11", 500)])
def test_another_build_does_not_inherit_the_progress(world, version, code):
    up_to_the_sign_off(world)
    declare(world, version, code)
    said = advance(world, "--yes").expect(4).out
    assert "begun for 2.10 (build 412" in said and f"now means {version} (build {code}" in said
    assert "start again without `--resume`" in said and "Go on with" not in said
    assert on_track(world) == {"1": "completed", "412": "inProgress 0.1"}
    start(world, "--yes").expect(5)
    assert on_track(world) == {"1": "completed", str(code): "inProgress 0.1"}


def test_a_finished_flow_does_not_pass_for_the_next_release(world):
    for version, code, ending in (("2.10", 412, 0), ("2.11", 500, 4)):
        build(world, code, version)
        world.write(app_with(version, rollout="100%", soak=None), flows={"ship": [{"name": "start", "apply": APPLY}]})
        advance(world).expect(ending)
    assert on_track(world) == {"412": "completed"}


def test_a_build_that_took_the_name_in_the_console_does_not_inherit_it_either(world):
    up_to_the_sign_off(world)
    (world.folder / "app.aab").unlink()
    in_console(world, 0.1, code="413")
    advance(world, "--yes").expect(4)
    assert reach(world, "413") == "inProgress 0.1"


def test_the_flow_goes_on_without_the_binary_and_beside_builds_for_testers(world):
    up_to_the_sign_off(world)
    (world.folder / "app.aab").unlink()
    build(world, 500, "2.11", "next.aab")
    app = app_with(rollout="10%", soak=None)
    app["releases"]["2.11"] = {"play": {"track": "internal", "bundle": "next.aab"}}
    world.write(app, flows={"ship": steps()})
    advance(world, "--yes").expect(0)
    assert (reach(world), texts(world.store, "slack")) == ("completed", ["It is out."])


def test_an_app_store_flow_belongs_to_its_build_and_waits_for_its_version(world):
    def declare_with(build):
        apple_release.ipa(world, build=build)
        apple_release.write_complete(world, {"2.0": apple_release.SHIP})
        flow = [{"name": "submit", "apply": APPLY | {"only": "tide"}}, {"name": "out", "wait": live}, ANNOUNCE]
        with (world.folder / "storeplan.yaml").open("a") as file:
            file.write(f"flows: {json.dumps({'ship': flow})}\n")

    live = {"at": "tide/apple", "topic": "live"}
    declare_with(7)
    advance(world).expect(5)
    apple_review(world.store, APP, "approve")
    declare_with(8)
    assert "now means 2.0 (build 8)" in advance(world).expect(4).out
    declare_with(7)
    advance(world).expect(0)
    assert texts(world.store, "slack") == ["It is out."]


@pytest.mark.parametrize("wait", [None, {"for": "1d"}])
def test_a_halt_that_no_run_of_the_flow_saw_starts_the_day_again(world, wait):
    declare(world, wait=wait)
    advance(world).expect(5)
    world.run("halt", "--yes").expect(0)
    world.store.advance(DAY)
    world.run("resume", "--yes").expect(0)
    advance(world, "--yes").expect(5)
    assert reach(world) == "inProgress 0.1"
    world.store.advance(DAY)
    advance(world, "--yes").expect(0)
    assert reach(world) == "completed"


def test_a_sign_off_from_before_a_halt_is_asked_for_again(world):
    up_to_the_sign_off(world)
    world.store.fault("status", path=":commit", status=403)
    advance(world, "--yes").expect(5)
    world.run("halt", "--yes").expect(0)
    world.run("resume", "--yes").expect(0)
    assert "finished before a halt" in advance(world).expect(5).out
    world.store.advance(DAY)
    advance(world).expect(4)
    assert reach(world) == "inProgress 0.1"
    advance(world, "--yes").expect(0)


def test_time_in_review_counts_only_where_the_wait_asks_for_it(world):
    world.store.configure(play_review_holds=True)
    declare(world)
    advance(world).expect(5)
    world.store.advance(DAY)
    play_review(world.store, APP, "approve")
    advance(world, "--yes").expect(5)
    assert reach(world) == "inProgress 0.1"


def test_a_guard_halts_before_the_flow_widens(world):
    up_to_the_sign_off(world, rules=[GUARD])
    review(world, "play", "It crashes")
    advance(world, "--yes").expect(5)
    assert reach(world) == "halted 0.1"


def test_a_guard_that_cannot_look_or_halt_holds_the_widening(world):
    up_to_the_sign_off(world, rules=[GUARD])
    world.store.fault("status", path="/reviews", status=400, times=None)
    assert "could not be read" in advance(world, "--yes").expect(5).out
    world.store.clear_faults()
    review(world, "play", "It crashes")
    world.store.set_play_review(APP, "in_review")
    assert "has not halted what it was to" in advance(world).expect(1).out
    world.store.set_play_review(APP, "none")
    advance(world).expect(5)
    assert reach(world) == "halted 0.1"


@pytest.mark.parametrize("by", ["ladder", "manifest", "rule"])
def test_a_guard_comes_before_any_other_widening_too(world, by):
    widen = rule(act("store.apply", **APPLY, release="2.10", rollout="50%"))
    build(world)
    world.write(app_with() if by == "ladder" else app_with(rollout="5%", soak=None), rules=[GUARD, widen])
    world.apply("--allow", "publish").expect(0)
    world.store.advance(DAY)
    review(world, "play", "It crashes")
    if by == "manifest":
        world.write(app_with(rollout="50%", soak=None), rules=[GUARD])
    (emit(world) if by == "rule" else world.apply("--allow", "publish")).expect(1, 3)
    assert reach(world) == "halted 0.05"


def test_a_flow_waits_on_the_rates_and_halts_over_them(world):
    healthy = {"at": "tide/play", "topic": "vitals", "facts": {"state": "healthy"}}
    declare(world, wait=healthy, entry={"halt_if": LIMITS})
    assert "no figures" in advance(world).expect(5).out
    rates(world)
    advance(world).expect(4)
    rates(world, crash_rate=0.03)
    assert "crash rate was 3%" in advance(world, "--yes").expect(5).out
    assert reach(world) == "halted 0.1"


@pytest.mark.parametrize("flow", [[ANNOUNCE], [{"name": "start", "apply": APPLY}, ANNOUNCE]])
def test_with_no_record_nothing_lasting_is_repeated_unasked(world, flow):
    build(world)
    world.write(app_with(rollout="100%", soak=None), flows={"ship": flow})
    start(world).expect(0)
    shutil.rmtree(world.folder / ".storeplan")
    assert "--repeat tell" in advance(world, "--yes").expect(4).out
    advance(world, "--pass", "tell").expect(0)
    assert texts(world.store, "slack") == ["It is out."]
    shutil.rmtree(world.folder / ".storeplan")
    advance(world, "--repeat", "tell").expect(0)
    assert len(texts(world.store, "slack")) == 2


def test_a_flow_that_was_killed_after_shipping_still_announces(world):
    build(world)
    world.write(app_with(rollout="100%", soak=None), flows={"ship": [{"name": "start", "apply": APPLY}, ANNOUNCE]})
    world.store.fault("hang_after", path=":commit")
    world.killed_at_fault("flow", "run", "ship", "--apply", "--resume")
    advance(world).expect(0)
    assert texts(world.store, "slack") == ["It is out."]


def test_a_steps_unknown_outcome_can_be_settled(world):
    world.write(PLAY, flows={"ship": [ANNOUNCE, {"name": "note", "action": append("noted")}]})
    world.store.fault("lose_before", path="services")
    run = start(world, "--format", "json").expect(5).json["run"]
    world.run("settle", run, "not-done").expect(0)
    advance(world).expect(0)
    assert (texts(world.store, "slack"), written(world)) == (["It is out."], ["noted"])


@pytest.mark.parametrize(("code", "ends"), [(412, "completed"), (413, None)])
def test_progress_as_the_first_release_stored_it_goes_on_for_a_build_that_the_store_has(world, code, ends):
    declare(world)
    advance(world).expect(5)
    keys = "json_object('begun', 'old', 'finished', value -> 'finished', 'since', unixepoch() - 86400)"
    tamper(world, "DELETE FROM memory WHERE key NOT LIKE '%:flow ship'")
    tamper(world, f"UPDATE memory SET value = {keys}")
    declare(world, code=code)
    advance(world, "--yes").expect(0 if ends else 4)
    assert reach(world, str(code)) == ends


def test_leave_to_repeat_one_step_does_not_cover_the_next(world):
    again = {"name": "again", "action": act("slack.send_message", text="Once more.")}
    world.write(PLAY, flows={"ship": [ANNOUNCE, again]})
    start(world).expect(0)
    shutil.rmtree(world.folder / ".storeplan")
    assert "--repeat again" in advance(world, "--repeat", "tell").expect(4).out
    advance(world, "--pass", "again").expect(0)
    assert texts(world.store, "slack") == ["It is out.", "Once more.", "It is out."]
