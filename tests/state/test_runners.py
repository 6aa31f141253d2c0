"""Many machines that have nothing in common but PostgreSQL."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from convergence import test_convergence as convergence
from convergence.scenario_listings import first_push
from convergence.scenarios import comparable
from listings.shop import applied, needs, on_apple, on_play, play_console, play_text, shots
from releases.play_desk import on_track, rolling_out
from rules.rulebook import append, declare, emit, listed, rule, written
from storeplan.core.contract import SET
from storeplan.core.faults import Later
from storeplan.state.connection import connect
from storeplan.state.database import StateLost
from storeplan.state.journal import Journal, Scope
from storeplan.state.runs import Runs
from support import forked, postgres
from support.world import APP

pytestmark = postgres.MARKS
ALLOW = "--allow", "overwrite,delete"


def truth(world):
    return comparable({"apple": world.store.apple(APP), "play": world.store.play(APP)})


def started(stack, runner, *arguments):
    process = forked._context().Process(target=forked._main, args=(arguments, runner.folder, os.environ | runner.env))
    process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    return process


@pytest.mark.parametrize(
    ("effect", "path"), [("hang_after", "/appScreenshots$"), ("hang_before", "/appStoreVersions$")]
)
def test_eight_runners_race_one_apply_and_the_winner_is_killed(world, effect, path):
    def prepare():
        first_push(world)
        with (world.folder / "storeplan.yaml").open("a") as manifest:
            action = "{kind: file.out, args: {path: out.log, content: done, mode: append}}"
            manifest.write(f"rules: [{{name: tell, on: change.applied, actions: [{action}]}}]\n")

    prepare()
    changes = len(world.apply(*ALLOW, "--format", "json").expect(0).json["outcomes"])
    expected = truth(world)
    world.check_traffic()
    world.reset()
    (world.folder / "out.log").unlink()
    prepare()
    world.store.configure(list_lag=0.3)
    world.store.fault(effect, method="POST", path=path)
    runners, codes = [world.runner() for _ in range(8)], []
    with ExitStack() as stack:
        racing = [started(stack, each, "apply", "--yes", *ALLOW) for each in runners]
        world.store.wait_for_fault(60)
        ((pid,),) = world.database.sql("SELECT (holder::json->>'pid')::int FROM locks WHERE key LIKE 'App Store%'")
        (winner,) = (each for each in racing if each.pid == pid)
        winner.kill()
        # Each loser does as its exit code says, and runs again.
        for _ in range(10):
            for each in racing:
                each.join()
            codes += [each.exitcode for each in racing]
            if 0 in codes:
                break
            racing = [started(stack, each, "apply", "--yes", *ALLOW) for each in runners]
    assert set(codes) == {-signal.SIGKILL, 5, 0}
    world.store.advance(1)
    world.apply(*ALLOW).expect(0)
    assert truth(world) == expected
    assert world.database.sql("SELECT path FROM steps WHERE status = 'open'") == []
    assert sum("".join(written(each)).count("done") for each in (world, *runners)) == changes
    world.assert_settled()


def test_the_tables_are_made_once_by_many_first_runs(world, monkeypatch):
    monkeypatch.setenv("STOREPLAN_STATE", world.database.url)
    with ThreadPoolExecutor(8) as pool:
        for each in list(pool.map(connect, [world.beside().folder for _ in range(8)])):
            each.close()
    assert len(world.database.sql("SELECT * FROM format")) == 1


@pytest.mark.parametrize(("loss", "said"), [("lock", "has taken the lock"), ("database", "was lost")])
def test_a_runner_that_loses_its_lock_or_its_database_sends_nothing_more(world, loss, said):
    on_apple(world, description="Tides", screenshots=shots(world, "a"))
    other = world.runner()
    world.store.fault("status", status=429, method="POST", path="/appScreenshotSets", retry_after=1, times=None)
    with world.spawn("apply", "--yes") as holder:
        world.store.wait_for_fault()
        try:
            told = other.apply("--only", "*/listing/*").expect(5).out
            assert f"process {holder.pid}" in told and str(world.folder) in told
            if loss == "database":
                world.database.disconnect()
            other.apply("--only", "*/listing/*", *["--force-unlock"] * (loss == "lock")).expect(0)
            world.check_traffic()
        finally:
            world.store.clear_faults()
        out, err = holder.communicate()
    assert holder.returncode == 5 and said in out and "Traceback" not in err
    assert world.sent("POST") == []
    other.apply().expect(0)
    world.assert_settled()


def test_a_database_that_hangs_is_given_up(world, monkeypatch):
    relay = postgres.Relay(world.database)
    monkeypatch.setenv("STOREPLAN_STATE", relay.url)
    with closing(connect(world.folder)) as database:
        monkeypatch.setattr(database._link, "_answer_seconds", 0.2)
        relay.frozen = True
        for _ in range(2):
            with pytest.raises(StateLost, match="no answer"):
                database.query("SELECT 1")


def test_a_wrong_password_is_not_repeated(world):
    on_play(world, description="Tides")
    said = world.apply(env={"STOREPLAN_STATE": postgres.url(world.database.port, password="wr0ng")}).expect(1).text
    assert "authentication failed" in said and "wr0ng" not in said


def test_a_user_with_few_rights_needs_only_an_empty_schema(world):
    on_play(world, description="Tides")
    world.database.sql("CREATE ROLE modest LOGIN PASSWORD 'm0dest'")
    env = {"STOREPLAN_STATE": postgres.url(world.database.port, password="m0dest").replace("tide:", "modest:")}
    assert "permission denied" in world.apply(env=env).expect(1).err
    world.database.sql("CREATE SCHEMA storeplan AUTHORIZATION modest")
    world.apply(env=env).expect(0)


def test_a_halt_that_loses_its_database_on_the_way_still_halts(world, monkeypatch):
    rolling_out(world, 0.2)
    world.write({"play": {"package": APP}})
    start = Runs.start

    def losing(*arguments):
        start(*arguments)
        world.database.disconnect()

    monkeypatch.setattr(Runs, "start", losing)
    assert "is not recorded" in world.run("halt", "--yes").expect(1).out
    assert on_track(world)["411"] == "halted 0.2"


def test_a_write_takes_at_most_two_round_trips(world, monkeypatch):
    monkeypatch.setattr("storeplan.state.postgres_locks._FRESH_SECONDS", 3600)
    locales = ["de-DE", "fr-FR", "es-ES", "it-IT", "nl-NL", "pl-PL", "pt-PT", "ja-JP", "ko-KR"]

    def trips(text, count):
        entry = {"name": "Tide", "short_description": "Tide", "description": text}
        on_play(world, dict.fromkeys(locales[:count], entry))
        relay = postgres.Relay(world.database)
        world.apply(env={"STOREPLAN_STATE": relay.url}).expect(0)
        return relay.trips

    trips("First", 9)
    one, nine = trips("Second", 1), trips("Third", 9)
    assert one <= 22 and one < nine <= one + 8 * 2


def test_all_runners_go_by_the_databases_clock(world, monkeypatch):
    monkeypatch.setenv("STOREPLAN_STATE", world.database.url)
    real, scope = time.time, Scope("play:app", "tide/play")
    with closing(connect(world.folder)) as right:
        right.lock("key", "The app").acquire("apply", force=False)
        before = right.now()
        monkeypatch.setattr(time, "time", lambda: real() + 86400)
        with closing(connect(world.folder)) as ahead:
            (journal := Journal(ahead, scope, "run", "key")).intend("tide/play/a", "PUT /", "a", SET)
            assert abs(journal.open_entries()[0].at - before) < 600
            with pytest.raises(Later, match="is locked by"):
                ahead.lock("key", "The app").acquire("apply", force=False)


def test_a_new_runner_knows_what_another_applied_but_not_what_one_pulled(world):
    on_play(world, description="First", short_description="Short")
    applied(world, "--allow", "overwrite")
    play_console(world, fullDescription="Typed in the console")
    laptop = world.beside()
    laptop.database = world.database
    laptop.run("pull", "--package", APP).expect(0)
    runner = world.runner()
    on_play(runner, description="Second", short_description="Shorter")
    assert needs(runner.plan()) == {"description": ["overwrite"]}
    runner.apply().expect(3)
    assert [play_text(world)[each] for each in ("fullDescription", "shortDescription")] == [
        "Typed in the console",
        "Shorter",
    ]


def test_clones_share_events_and_runs_and_other_repositories_do_not(world):
    declare(world, rule(append("fired")), app=listed("Kurz"))
    remotes = ["https://ci:t0ken@git.example.com/Tide/app.git", "git@git.example.com:tide/app", "ssh://git/swell/app"]
    checkouts = [world.runner() for _ in remotes]
    stranger = checkouts[-1]
    for each, remote in zip(checkouts, remotes, strict=True):
        each.commit()
        each.git("remote", "add", "origin", remote)
        emit(each).expect(0)
    assert [written(each) for each in checkouts] == [["fired"], [], ["fired"]]
    assert world.database.sql("SELECT DISTINCT project FROM runs ORDER BY 1") == [("swell/app:.",), ("tide/app:.",)]
    runs = [each.run("runs", "--format", "json").json["runs"] for each in checkouts]
    assert runs[0] == runs[1] and [len(each) for each in runs] == [2, 2, 1]
    stranger.run("replay", runs[0][0]["id"]).expect(2)
    assert runs[0][0]["id"] in stranger.run("runs", env={"STOREPLAN_PROJECT": "tide/app:."}).out


@pytest.mark.parametrize("fault", convergence.FAULTS)
def test_a_seeded_sample_of_the_convergence_suite(world, fault):
    cases = [each.values for each in convergence.CASES if fault not in each.values[0].without]
    config = SimpleNamespace(getoption=lambda _: False)
    convergence.test_a_disturbed_apply_converges(world, *random.Random(fault).choice(cases), fault, config)
