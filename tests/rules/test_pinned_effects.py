"""A replay does what the first run did, or nothing. What is in doubt is settled by a person."""

import pytest

from releases.ladder_desk import app_with, in_console, reach
from releases.play_desk import build, on_track
from rules.rulebook import act, actions, append, declare, emit, python, rule, statuses, tamper, written
from storeplan.api import Event, Occurrence
from storeplan.rules import events
from support.sandbox_messages import texts
from support.world import APP

JSON = ("--format", "json")
SHIP = rule(act("store.apply", only="tide", allow=["publish"]))
HALT = rule(act("store.halt", only="tide"))
TELEGRAM = act("telegram.send_message", chat_id=1, text="Hi", on_success=[append("told")])


def release(world, version="2.0", rollout="10%", **more):
    declare(world, SHIP, app=app_with(version, rollout=rollout, soak=None, **more))


def blockers(world, run, *command):
    world.check_traffic()
    ran = world.run(*command, run, *JSON).expect(4)
    assert world.sent("POST", ":commit") == []
    return [list(each["blockers"]) for each in actions(ran)]


@pytest.mark.parametrize(
    ("code", "version", "rollout"), [(500, "3.0", "100%"), (412, "2.0", "100%"), (413, "2.0", "10%")]
)
def test_a_replayed_apply_ships_nothing_but_what_it_shipped(world, code, version, rollout):
    build(world, 412, "2.0")
    release(world)
    run = emit(world, *JSON).expect(0).json["run"]
    build(world, code, version)
    release(world, version, rollout)
    assert blockers(world, run, "replay") == blockers(world, run, "replay", "--dry-run") == [["effect-changed"]]
    assert on_track(world) == {"1": "completed", "412": "inProgress 0.1"}


def test_a_replayed_apply_does_not_widen_a_build_that_has_taken_the_name(world):
    in_console(world, 0.05, name="2.0")
    release(world, bundle=None)
    run = emit(world, *JSON).expect(0).json["run"]
    in_console(world, 0.05, code="413", name="2.0")
    assert blockers(world, run, "replay") == [["effect-changed"]]


def test_a_retried_apply_ships_nothing_but_what_it_was_to(world):
    build(world, 412, "2.0")
    release(world)
    world.store.fault("status", path=":commit", status=403)
    run = emit(world, *JSON).expect(5).json["run"]
    release(world, rollout="100%")
    assert blockers(world, run, "retry") == [["effect-changed"]]
    release(world)
    world.run("retry", run).expect(0)
    assert reach(world) == "inProgress 0.1"


@pytest.mark.parametrize("rolling", [True, False])
def test_a_replayed_halt_leaves_a_newer_release_alone(world, rolling):
    declare(world, HALT)
    if rolling:
        in_console(world, 0.1)
    run = emit(world, *JSON).expect(0).json["run"]
    in_console(world, 0.2, code="500", name="3.0")
    assert blockers(world, run, "replay") == blockers(world, run, "replay", "--dry-run") == [["effect-changed"]]
    assert reach(world, "500") == "inProgress 0.2"


def test_a_replayed_halt_halts_its_own_release_again(world):
    declare(world, HALT)
    in_console(world, 0.1)
    run = emit(world, *JSON).expect(0).json["run"]
    in_console(world, 0.5)
    assert "would run store.halt" in world.run("replay", run, "--dry-run").expect(0).out
    assert reach(world) == "inProgress 0.5"
    world.run("replay", run).expect(0)
    assert reach(world) == "halted 0.5"


def test_a_store_action_from_before_effects_were_pinned_opens_and_is_not_replayed(world):
    declare(world, HALT)
    run = emit(world, *JSON).expect(0).json["run"]
    tamper(world, "DELETE FROM memory")
    assert "done store.halt" in world.run("runs", run).expect(0).out
    assert blockers(world, run, "replay") == [["effect-changed"]]


def test_a_dry_run_and_the_history_show_what_a_replay_then_does(world):
    whole = act("file.out", path="whole", content="x", on_success=[append("{{ result.outputs.path }}")])
    declare(world, rule(whole, act("slack.send_message", text="Hi")))
    run = emit(world, *JSON).expect(0).json["run"]
    (world.folder / "whole").unlink()
    expected = [[], ["unsafe-contract"], ["unsafe-contract"]]
    assert blockers(world, run, "replay", "--dry-run") == expected
    assert not (world.folder / "whole").exists()
    assert len(world.run("runs", *JSON).json["runs"]) == 1
    (shown,) = world.run("runs", run, *JSON).expect(0).json["runs"]
    assert [list(each["blockers"]) for each in shown["rules"][0]["actions"]] == expected
    assert blockers(world, run, "replay") == expected


def test_the_history_names_blockers_that_come_from_the_manifest_and_needs_none(world):
    declare(world, rule(append("x")))
    run = emit(world, *JSON).expect(0).json["run"]

    def shown():
        return list(world.run("runs", run, *JSON).expect(0).json["runs"][0]["rules"][0]["actions"][0]["blockers"])

    declare(world, rule(append("y")))
    assert shown() == ["chain-changed", "unsafe-contract"]
    (world.folder / "storeplan.yaml").unlink()
    assert shown() == ["unsafe-contract"]


@pytest.mark.parametrize(("effect", "outcome"), [("lose_after", "done"), ("lose_before", "not-done")])
def test_an_unknown_outcome_is_settled_by_hand(world, effect, outcome):
    declare(world, rule(TELEGRAM))
    world.store.fault(effect, path="sendMessage")
    ran = emit(world).expect(5)
    run = world.run("runs", *JSON).json["runs"][0]["id"]
    assert f"storeplan settle {run}" in ran.out
    world.run("retry", run).expect(4)
    world.run("settle", run, outcome).expect(0)
    world.run("retry", run).expect(0)
    world.run("retry", run).expect(0)
    assert (texts(world.store, "telegram"), written(world)) == (["Hi"], ["told"])
    assert "in doubt" in world.run("settle", run, "not-done").expect(2).err


def test_of_several_unknown_outcomes_one_is_named(world):
    declare(world, rule(TELEGRAM, TELEGRAM))
    world.store.fault("lose_before", path="sendMessage", times=2)
    run = emit(world, *JSON).expect(5).json["run"]
    assert "`--action tell:2`" in world.run("settle", run, "not-done").expect(2).err
    world.run("settle", run, "not-done", "--action", "tell:2").expect(0)
    assert statuses(world.run("retry", run, *JSON).expect(4)) == {"1": "blocked", "2": "done", "2.on_success.1": "done"}


def test_an_events_negative_number_is_no_option(world):
    script = "import sys; open('out.log', 'w').write(repr(sys.argv[1:]))"
    declare(world, rule(python(script, "{{ event.attrs.data.low }}", "{{ event.attrs.data.high }}")))
    emit(world, low=-9, high=9).expect(0)
    assert written(world) == ["[' -9', '9']"]


def test_a_plugins_mistake_in_an_event_is_not_blamed_on_storeplan(world, monkeypatch):
    class Careless(Event):
        def receive(self, payload):
            return Occurrence(key=APP, attrs={})

    declare(world, rule(append("x")))
    monkeypatch.setattr(events, "outside", lambda _: Careless())
    said = emit(world).expect(2).err
    assert "bad-plugin" in said and "subject_ref" in said


@pytest.mark.parametrize(
    "argv",
    [
        ["awk", "/{{ event.id }}/"],
        ["awk", "-F", ",", "/{{ event.id }}/"],
        ["sed", "-e", "s/a/{{ event.id }}/"],
        ["sed", "-e", "1d", "-e", "s/a/{{ event.id }}/"],
        ["jq", ".{{ event.id }}"],
        ["jq", "--arg", "a", "b", ".{{ event.id }}"],
    ],
)
def test_an_events_text_is_no_script_of_a_text_tool(world, argv):
    declare(world, rule(act("command.run", argv=argv)))
    assert "as code" in world.run("validate").expect(0).text
    assert "as code" in emit(world, "--sandbox").expect(1).out


@pytest.mark.parametrize(
    "argv",
    [
        ["awk", "-v", "id={{ event.id }}", "1"],
        ["jq", "--arg", "id", "{{ event.id }}", "."],
        ["sed", "1d", "{{ event.id }}"],
    ],
)
def test_a_text_tool_takes_an_events_text_as_data(world, argv):
    declare(world, rule(act("command.run", argv=argv)))
    assert "was not run" in emit(world, "--sandbox").expect(0).out


def test_only_a_plain_word_of_an_event_goes_on_to_another_shell(world):
    declare(world, rule(act("command.run", argv=["ssh", "builder", "deploy", "{{ event.attrs.data.tag }}"])))
    assert "was not run" in emit(world, "--sandbox", tag="v2.10-rc1").expect(0).out
    assert "to a shell" in emit(world, "--sandbox", id="2", tag="two words").expect(1).out
