"""What binds an approval to a plan, and what the jobs do when merges do not come one by one."""

import json
import re

import pytest
import yaml

from support.world import APP

pytestmark = pytest.mark.slow
both = pytest.mark.parametrize("hosted", ["github", "gitlab"], indirect=True)
TEXT = {"name": "Tide", "short_description": "Tides", "description": "Swell"}


def declare(world, testers=None, **text):
    tracks = {"tracks": {"alpha": {"testers": testers}}} if testers else {}
    world.write({"play": {"package": APP, **tracks}, "listing": {"locales": {"en-US": TEXT | text}}})


def begin(hosted):
    declare(hosted.world)
    hosted.world.apply("--allow", "overwrite").expect(0)
    hosted.start()
    hosted.job("apply").expect(0)
    hosted.world.check_traffic()
    return hosted.world, hosted.forge


def live(world):
    listing = world.store.play(APP)["listings"]["en-US"]
    return listing["title"], listing["shortDescription"], listing["fullDescription"]


def commits(world):
    return len(world.sent("POST", ":commit"))


@both
def test_a_label_holds_for_one_plan_and_only_from_a_writer(hosted):
    world, forge = begin(hosted)
    declare(world, ["a@googlegroups.com"])
    number = hosted.reviewed("publish")
    assert forge.labels == {"storeplan:publish"}
    (world.folder / "README").write_text("The same plan")
    hosted.job("plan", hosted.propose(number)).expect(0)
    assert forge.labels_of(number) == ["storeplan:publish"]

    declare(world, ["b@googlegroups.com"], name="Tide 2")
    hosted.job("plan", hosted.propose(number)).expect(0)
    assert forge.labels_of(number) == [] and "since the plan has changed" in forge.comment(number)
    forge.label(number, "storeplan:publish", "triage")
    hosted.merge(number)
    assert re.search(rf"add `storeplan:publish` to [#!]{number}", hosted.job("apply").expect(4).text)
    forge.label(number, "storeplan:publish", "write")
    hosted.job("apply", None, "--approvers", "maintain").expect(4)
    assert commits(world) == 0
    hosted.job("apply").expect(0)
    hosted.job("apply").expect(0)
    assert (live(world)[0], commits(world)) == ("Tide 2", 1)


@both
def test_two_merges_and_a_dropped_run_and_then_the_older_job(hosted):
    world, _ = begin(hosted)
    declare(world, name="Tide 2")
    first = hosted.reviewed()
    world.git("switch", "main")
    declare(world, description="Waves")
    second = hosted.reviewed()
    hosted.merge(first, "rebase")
    older = world.git("rev-parse", "HEAD")
    hosted.merge(second, "merge")
    hosted.job("finish").expect(0)
    assert "A later commit" in hosted.job("apply", commit=older).expect(0).text
    assert (live(world), commits(world)) == (("Tide 2", "Tides", "Waves"), 1)


def test_a_branch_that_is_behind_is_planned_as_merged(hosted):
    world, forge = begin(hosted)
    declare(world, description="Waves")
    behind = hosted.propose()
    world.git("switch", "main")
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    hosted.job("plan", behind).expect(0)
    assert "Waves" in forge.comment(behind) and "overwrite" not in forge.comment(behind)


def test_a_direct_push_is_red_until_a_request_shows_it(hosted):
    world, _ = begin(hosted)
    declare(world, name="Pushed")
    world.commit()
    hosted.push()
    for _ in range(2):
        assert "came with no pull request" in hosted.job("apply").expect(4).text
    assert commits(world) == 0
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    assert live(world)[0] == "Pushed"


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("pushed", "before its last commit was planned"),
        ("edited", "not the one that its comment shows"),
        ("expired", "has expired"),
        ("copied", "merged with no plan"),
    ],
)
def test_only_the_plan_that_was_shown_is_applied(hosted, fault, said):
    world, forge = begin(hosted)
    declare(world, name="Tide 2")
    number = hosted.reviewed()
    if fault == "pushed":
        hosted.propose(number)
    elif fault == "edited":
        forge.artifacts[-1].files["plan.json"] += b" "
    elif fault == "expired":
        forge.artifacts.pop()
    else:
        forge.comments[-1].user = "write"
    hosted.merge(number)
    assert said in hosted.job("apply").expect(4).text
    assert commits(world) == 0


def test_a_stale_plan_is_red_and_a_new_request_is_the_way_out(hosted):
    world, _ = begin(hosted)
    declare(world, name="Tide 2", description="Waves")
    number = hosted.reviewed()
    world.store.play_console(APP, listings={"en-US": {"title": "Marketing's"}})
    hosted.merge(number)
    assert re.search("stale.*empty commit", hosted.job("apply").expect(4).text)
    assert commits(world) == 0
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    assert live(world) == ("Marketing's", "Tides", "Waves")


@both
def test_a_console_edit_survives_a_merge_and_keeps_one_issue(hosted):
    world, forge = begin(hosted)
    world.store.play_console(APP, listings={"en-US": {"title": "Marketing's"}})
    declare(world, description="Waves")
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    assert live(world) == ("Marketing's", "Tides", "Waves")
    hosted.job("drift").expect(0)
    hosted.job("drift").expect(0)
    (issue,) = forge.issues
    assert issue.state == "open" and "Marketing" in issue.body
    world.store.play_console(APP, listings={"en-US": {"title": "Tide"}})
    world.store.fault("status", path="/edits$", status=400, times=None)
    hosted.job("drift").expect(1)
    world.store.clear_faults()
    assert issue.state == "open"
    hosted.job("drift").expect(0)
    assert [each.state for each in forge.issues] == ["closed"]


def test_finish_sends_what_waited_and_nothing_else_and_only_once(hosted):
    world, _ = begin(hosted)
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    world.store.set_play_review(APP, "in_review")
    hosted.job("apply").expect(0)
    hosted.job("finish").expect(0)
    assert live(world)[0] == "Tide"
    world.store.set_play_review(APP, "none")
    world.store.play_console(APP, listings={"en-US": {"fullDescription": "Marketing's"}})
    hosted.job("finish").expect(0)
    assert live(world) == ("Tide 2", "Tides", "Marketing's")
    world.store.play_console(APP, listings={"en-US": {"title": "Tide"}})
    hosted.job("apply").expect(0)
    assert live(world)[0] == "Tide"


@both
def test_state_comes_only_from_the_default_branch(hosted):
    world, forge = begin(hosted)
    (state,) = forge.artifacts
    assert sorted(state.files) == ["ledger.json", "state.db"]
    event = "pull_request" if hosted.kind == "github" else "merge_request_event"
    for other in ({"fork": True}, {"event": event}, {"branch": "other"}):
        values = {name: value for name, value in vars(state.run).items() if name != "id"}
        forge.add(
            forge.artifacts, name=state.name, run=forge.add(forge.runs, **values | other), files={"ledger.json": "{"}
        )
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
    state.files["ledger.json"] = json.dumps({"format": 2})
    assert "has format 2" in hosted.job("finish").expect(2).text
    world.git("add", "--force", ".storeplan/state.db")
    assert "is in git" in hosted.job("plan", hosted.propose()).expect(2).text


def test_a_key_is_not_made_on_a_runner(hosted):
    hosted.world.write({"apple": {"bundle_id": APP}})
    hosted.start()
    hosted.world.write({"apple": {"bundle_id": APP, "signing": {"certificates": {"distribution": {}}}}})
    hosted.merge(hosted.reviewed())
    assert "would be lost with the runner" in hosted.job("apply").text
    assert hosted.world.store.writes() == []


@both
def test_a_fork_gets_no_keys_and_its_faults_are_marked(hosted):
    world, forge = begin(hosted)
    hosted.real = True
    declare(world, name="x" * 31)
    ran = hosted.job("plan", hosted.propose(fork=True)).expect(2)
    if hosted.kind == "github":
        assert re.search(r"(?m)^::error file=storeplan.yaml,line=9,", ran.text)
    else:
        (finding,) = json.loads(forge.artifacts[-1].files["code-quality.json"])
        assert finding["location"] == {"path": "storeplan.yaml", "lines": {"begin": 9}}
    assert forge.comments == [] and world.store.requests() == []


def test_a_manifest_reads_no_secret_and_a_faulty_push_voids_the_plan(hosted):
    world, forge = begin(hosted)
    declare(world, name="Tide 2")
    number = hosted.reviewed()
    declare(world, description={"file": ".git/config"})
    assert "title=hidden-file" in hosted.job("plan", hosted.propose(number)).expect(2).text
    assert "No plan" in forge.comment(number) and "Tide 2" not in forge.comment(number)


@both
def test_text_is_never_a_command(hosted):
    world, forge = begin(hosted)
    world.store.play_console(APP, listings={"en-US": {"fullDescription": "a\n::error::b\n##[error]c\n/merge\nd"}})
    declare(world, description="e\n::add-mask::f\n/close\n")
    ran = hosted.job("plan", number := hosted.propose()).expect(0)
    assert "add-mask" in ran.out and not re.search(r"(?m)^\s*/", forge.comment(number))
    if hosted.kind == "github":
        first, *_, last = ran.out.splitlines()
        assert ran.err == "" and last == f"::{first.removeprefix('::stop-commands::')}::"
        declare(world, **{"50%\n::warning::g": "h"})
        after = hosted.job("plan", hosted.propose(number)).expect(2).out.splitlines()
        assert re.fullmatch(r"::\w{32}::", after[-2]) and "50%25↵::warning::g" in after[-1]


@pytest.mark.parametrize(("hosted", "kept"), [("github", 1), ("gitlab", 0)], indirect=["hosted"])
def test_a_spent_approval_stays_spent_when_state_falls_back_or_is_lost(hosted, kept):
    world, forge = begin(hosted)
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    world.store.play_console(APP, listings={"en-US": {"title": "Tide"}})
    for lost in [each for each in forge.artifacts if each.name == "storeplan-state"][kept:]:
        forge.artifacts.remove(lost)
    assert "no reviewed plan has them" in hosted.job("apply").expect(4).text
    assert (live(world)[0], commits(world)) == ("Tide", 1)


def test_a_label_that_comes_while_the_comment_changes_is_for_the_old_plan(hosted):
    world, forge = begin(hosted)
    declare(world, ["a@googlegroups.com"])
    number = hosted.reviewed()
    declare(world, ["b@googlegroups.com"])
    forge.on_comment = lambda: forge.label(number, "storeplan:publish")
    hosted.job("plan", hosted.propose(number)).expect(0)
    assert forge.labels_of(number) == []
    hosted.merge(number)
    hosted.job("apply").expect(4)
    assert commits(world) == 0


def test_a_revert_that_was_planned_too_early_is_red(hosted):
    world, _ = begin(hosted)
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    declare(world)
    revert = hosted.reviewed()
    hosted.job("apply").expect(0)
    hosted.merge(revert)
    assert "no reviewed plan has them" in hosted.job("apply").expect(4).text
    assert live(world)[0] == "Tide 2"


def test_an_app_that_cannot_be_read_stops_no_other(hosted):
    world, forge = begin(hosted)

    def fleet(**text):
        declare(world, **text)
        manifest = yaml.safe_load((path := world.folder / "storeplan.yaml").read_text())
        manifest["apps"]["reef"] = manifest["apps"]["tide"] | {"play": {"package": "com.example.gone"}}
        path.write_text(json.dumps(manifest))
        hosted.job("plan", number := hosted.propose()).expect(1)
        hosted.merge(number)
        hosted.job("apply").expect(1)
        return forge.comment(number)

    assert "sends nothing to the apps under Problems" in fleet(name="Tide 2")
    assert live(world)[0] == "Tide 2"
    # The base stays behind while an app fails, and that must not make an earlier value ours again.
    world.store.play_console(APP, listings={"en-US": {"title": "Tide"}})
    fleet(name="Tide 2", description="Waves")
    assert live(world) == ("Tide", "Tides", "Waves")


def test_the_job_that_sends_knows_of_an_edit_that_the_plan_could_not(hosted):
    world, forge = begin(hosted)
    declare(world, name="Tide 2")
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    world.store.play_console(APP, listings={"en-US": {"title": "Tide"}})
    # As with shared state, which a request's job does not get, and a base that stayed behind.
    files = forge.artifacts[-1].files
    files["ledger.json"] = json.dumps(json.loads(files["ledger.json"]) | {"base": world.git("rev-parse", "HEAD^")})
    state = files.pop("state.db")
    declare(world, name="Tide 2", description="Waves")
    number = hosted.reviewed()
    assert b'"Tide 2"' in forge.artifacts[-1].files["plan.json"] and "overwrite" not in forge.comment(number)
    files["state.db"] = state
    hosted.merge(number)
    hosted.job("apply").expect(0)
    assert live(world) == ("Tide", "Tides", "Waves")
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
