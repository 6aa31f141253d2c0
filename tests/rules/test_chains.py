"""Rules, follow-ups and the local actions, through `emit`."""

import json
import subprocess
import sys

import pytest
from filelock import FileLock

from rules.rulebook import PLAY, act, actions, append, declare, emit, last_run, python, rule, statuses, tamper, written

JSON = ("--format", "json")
FAILS = python("raise SystemExit('no luck')")


def test_a_second_delivery_fires_nothing(world):
    declare(world, rule(append("{{ event.subject_ref }}")))
    emit(world, subject="one").expect(0)
    assert "delivered before" in emit(world, subject="one").expect(0).out
    emit(world, id="2", subject="two").expect(0)
    assert written(world) == ["one", "two"]


def test_a_rehearsal_leaves_nothing_for_a_real_run(world):
    real = dict.fromkeys(world.store.env)  # No credentials and no stand-ins. These rules only write a file.
    declare(world, rule(append("{{ event.subject_ref }}")))
    rehearsal = emit(world, "--format", "json", subject="rehearsed").expect(0).json["run"]
    tamper(world, "UPDATE events SET due = 1")
    tamper(world, "DELETE FROM actions")
    tamper(world, "DELETE FROM firings")
    emit(world, env=real, subject="real").expect(0)
    assert written(world) == ["rehearsed", "real"]
    assert "stand-ins" in world.run("retry", rehearsal, env=real).expect(2).err


def test_a_command_that_is_stopped_takes_its_children_along(world):
    child = "import fcntl, time; fcntl.flock(held := open('held', 'w'), fcntl.LOCK_EX); time.sleep(30)"
    declare(
        world,
        rule(python("import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])", child, timeout=2)),
    )
    assert "was stopped" in emit(world).expect(5).out
    assert (world.folder / "held").exists()
    FileLock(world.folder / "held").acquire(timeout=5)


@pytest.mark.parametrize("when", ["event.attrs.data.stars < 3", "{{ event.attrs.data.stars < 3 }}"])
def test_a_condition_decides(world, when):
    declare(world, rule(append("{{ event.attrs.data.stars }}"), when=when))
    assert "No rule wants" in emit(world, stars=5).expect(0).out
    emit(world, id="2", stars=1).expect(0)
    assert "no field `stars`" in emit(world, id="3").expect(1).out
    assert written(world) == ["1"]


def test_a_follow_up_reads_its_own_parent_and_runs_shows_the_tree(world):
    inner = act(
        "log.write", message="{{ result.outputs.message }} two", on_success=[append("{{ result.outputs.message }}")]
    )
    declare(world, rule(act("log.write", message="one", on_success=[inner], on_error=[append("never")])))
    emit(world).expect(0)
    assert written(world) == ["one two"]
    assert world.run("runs", last_run(world)).out.splitlines()[2:] == [
        "Rule tell on custom (1): done",
        "  done log.write: one",
        "   └─ on_success done log.write: one two",
        "       └─ on_success done file.out: Appended 8 bytes to out.log.",
    ]


def test_on_error_recovers_but_the_rule_has_failed(world):
    declare(world, rule(FAILS | {"on_error": [append("{{ result.status }}: {{ result.message }}")]}))
    assert emit(world, *JSON).expect(1).json["rules"][0]["status"] == "failed"
    assert written(world) == ["failed: `python3` exited with 1. no luck"]


@pytest.mark.parametrize("mode", ["sequential", "parallel"])
def test_a_failed_follow_up_fails_the_chain_and_stops_what_follows(world, mode):
    chain = append("first", on_success=[FAILS]), append("second")
    declare(world, rule(*chain, stop_on_error=True, execution_mode=mode))
    ran = emit(world, *JSON).expect(1)
    assert statuses(ran) == {"1": "done", "1.on_success.1": "failed", "2": "skipped"}
    assert (ran.json["rules"][0]["status"], written(world)) == ("partial", ["first"])


def test_without_stop_on_error_the_rest_runs(world):
    declare(world, rule(FAILS, append("second")))
    assert statuses(emit(world, *JSON).expect(1)) == {"1": "failed", "2": "done"}


def test_parallel_actions_overlap(world):
    waits = python("import os, time\nwhile not os.path.exists('out.log'): time.sleep(0.01)", timeout=20)
    declare(world, rule(waits, append("second"), execution_mode="parallel"))
    emit(world).expect(0)


def test_a_command_gets_text_as_text_and_only_the_secrets_that_it_is_given(world):
    script = "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ), sys.stdin.read()], open('got', 'w'))"
    script += "; print(os.environ['TOKEN'])"
    said = "{{ event.attrs.data.text }}"
    env = {"TOKEN": {"env": "MY_TOKEN"}, "FORGED": "{{ event.attrs.data.ref }}"}
    declare(world, rule(python(script, said, f"--note={said}", env=env, stdin=said)))
    text = "-rf $(id); {{ 7 * 7 }}"
    ran = emit(world, *JSON, text=text, ref={"env": "ASC_KEY_ID"}, env={"MY_TOKEN": "hunter2hunter2"}).expect(0)
    arguments, environ, given = json.loads((world.folder / "got").read_text())
    assert (arguments, given) == ([f" {text}", f"--note={text}"], text)
    assert (environ["TOKEN"], environ["FORGED"]) == ("hunter2hunter2", '{"env": "ASC_KEY_ID"}')
    assert not environ.keys() & world.env.keys()
    assert actions(ran)[0]["outputs"]["stdout"] == "[redacted]\n"
    assert not any(b"hunter2" in each.read_bytes() for each in (world.folder / ".storeplan").glob("state.db*"))


def test_a_command_that_outlasts_its_time_has_an_unknown_outcome(world):
    declare(world, rule(python("import time; time.sleep(60)", timeout="0.05")))
    assert statuses(emit(world, *JSON).expect(5)) == {"1": "unknown"}


def test_the_sandbox_runs_no_command(world):
    declare(world, rule(python("open('ran', 'w')")))
    assert "Sandbox: `python3` was not run." in emit(world, "--sandbox").expect(0).out
    assert not (world.folder / "ran").exists()


def test_a_rule_cannot_set_itself_off_through_a_command(world):
    again = "import subprocess, sys; _, python, event = sys.argv\n"
    again += "subprocess.run([python, '-m', 'storeplan', 'emit', 'custom'], input=event.encode())"
    declare(world, rule(append("fired"), python(again, sys.executable, '{"id": "{{ event.subject_ref }}x"}')))
    emit(world).expect(0)
    assert written(world) == ["fired"]
    assert "Its own actions caused this event" in world.run("runs", last_run(world)).out


def test_at_most_five_rules_set_each_other_off(world):
    again = "import subprocess, sys; _, python, event = sys.argv\n"
    again += "sys.exit(subprocess.run([python, '-m', 'storeplan', 'emit', 'custom'], input=event.encode()).returncode)"
    steps = (
        append("{{ event.subject_ref }}"),
        python(again, sys.executable, '{"id": {{ event.subject_ref | int + 1 }}}'),
    )
    declare(world, *(rule(*steps, name=f"r{n}", when=f"event.subject_ref == '{n}'") for n in range(1, 8)))
    emit(world).expect(1)
    assert written(world) == ["1", "2", "3", "4", "5"]
    assert "the limit: r1, r2, r3, r4, r5." in world.run("runs", last_run(world)).out


@pytest.mark.parametrize("path", ["../out", "link/out", ".git/hooks/pre-commit", "storeplan.yaml", "key.p8"])
def test_files_and_commands_stay_inside_the_repository(world, path):
    (world.folder / "link").symlink_to(world.folder.parent)
    program = act("command.run", argv=[f"./{path}"])
    declare(world, rule(act("file.out", path=path, content="x"), python("", cwd=path), program))
    ran = emit(world, *JSON).expect(1)
    assert set(statuses(ran).values()) == {"refused"}
    assert not any("cannot be started" in each["message"] for each in actions(ran))
    assert not (world.folder.parent / "out").exists()


def test_an_event_cannot_choose_the_folder(world):
    declare(world, rule(act("file.out", path="notes/{{ event.attrs.data.name }}", content="x")))
    emit(world, name="../../up").expect(0)
    assert [each.name for each in (world.folder / "notes").iterdir()] == ["_._.._up"]


def test_long_text_from_an_event_does_not_stall_redaction(world):
    declare(world, rule(act("log.write", message="{{ event.attrs.data.text }}")))
    text = "?" * 400_000 + " " + "eyJ-" * 20_000
    assert actions(emit(world, *JSON, text=text).expect(0))[0]["message"] == text


def _nested(depth):
    return act("log.write", message="x", on_success=[_nested(depth - 1)] if depth else None)


@pytest.mark.parametrize(
    ("faulty", "line", "said"),
    [
        (rule(append("x"), on="apply.suceeded"), 8, "Did you mean `apply.succeeded`?"),
        (rule(act("file.ot")), 10, "Did you mean `file.out`?"),
        (rule(act("log.write", mesage="x")), 12, "Did you mean `message`?"),
        (rule(act("log.write", message="{{ event.ap }}"), on="apply.failed"), 12, "Did you mean `event.app`?"),
        (rule(act("log.write", message="{{ result.message }}")), 12, "There is no `result.message` here"),
        (rule(act("log.write", message="{{ event.id")), 12, "bad-template"),
        (rule(act("log.write", message={"env": "HOME"})), 12, "cannot come from the environment"),
        (rule(act("file.out", mode="add", path="a", content="b")), 12, "one of replace, append"),
        (rule(act("store.apply", allow="all", only="tide")), 12, "`all` is not an approval"),
        (rule(act("store.apply", allow="{{ event.id }}", only="tide")), 12, "takes no template"),
        (rule(act("command.run", argv=["sh", "-c", "echo {{ event.id }}"])), 12, "as code"),
        (rule(act("command.run", argv=["bash", "-eo", "pipefail", "-c", "echo {{ event.id }}"])), 12, "as code"),
        (rule(act("command.run", argv=["env", "A=1", "sh", "-c", "echo {{ event.id }}"])), 12, "as code"),
        (rule(python("print('{{ event.id }}')")), 12, "as code"),
        (rule(act("slack.send_message", account=1, text="x")), 12, "capital letters"),
        (rule(act("command.run", timeout=10**6, argv=["true"])), 12, "up to 86400"),
        (rule(act("log.write", message="x"), when="{{ event.id }} == 1"), 13, "one expression"),
        (rule(act("log.write", message="x"), stop=True), 13, "`stop` is not a known key"),
        (rule(_nested(9)), 46, "8 levels"),
        ({"name": "tell", "on": "custom"}, 7, "needs `actions`"),
    ],
)
def test_validate_names_the_line(world, faulty, line, said):
    declare(world, faulty)
    text = world.run("validate").expect(2).text
    assert said in text
    assert f"storeplan.yaml:{line}:" in text


@pytest.mark.parametrize(
    "payload", ["{", "[]", '{"id": NaN}', '{"id": "\\ud800"}', "[" * 60 + "]" * 60, " " * 1_000_001], ids=range(6)
)
def test_a_bad_event_is_bad_input(world, payload):
    declare(world, rule(append("x")))
    (world.folder / "event.json").write_text(payload)
    world.run("emit", "custom", "event.json").expect(2)
    assert written(world) == []


def test_an_outsider_cannot_forge_a_built_in_event(world):
    declare(world, rule(append("x"), on="apply.succeeded"))
    emit(world, event="apply.succeeded").expect(2)


def test_a_manifest_without_rules_loads_none_of_this(world):
    world.write(PLAY)
    script = """
import sys
from storeplan_cli.main import cli
for command in (["validate"], ["plan"], ["apply", "--yes"], ["status"]):
    try:
        cli(command)
    except SystemExit as ended:
        assert not ended.code
unwanted = "jinja2", "storeplan.rules", "storeplan_providers.actions"
assert not [each for each in sys.modules if each.startswith(unwanted)]
"""
    subprocess.run([sys.executable, "-c", script], cwd=world.folder, env=world.env, check=True)
