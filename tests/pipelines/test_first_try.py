"""What the forges demand of a pipeline on its first day, and what they show to strangers."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pipelines.test_jobs import TEXT, begin, both, declare, live
from releases import play_desk
from releases.play_desk import on_track
from releases.test_signing import DAY, SUPPLIED
from releases.test_signing import write as write_signing
from storeplan_providers.apple.signing.keys import SigningKey
from support.hosted import FIRST_RELEASE
from support.sandbox_releases import play_review
from support.world import APP

pytestmark = pytest.mark.slow
STATE_KEY = {"STOREPLAN_STATE_KEY": "k" * 64}


def use_the_first_releases_workflows(hosted):
    shutil.copytree(FIRST_RELEASE, hosted.world.folder / ".github/workflows", dirs_exist_ok=True)
    hosted.world.commit()
    hosted.push()
    hosted.real = True


def test_the_plan_job_makes_its_label_and_signs_in_to_google_with_no_key(hosted):
    world, forge = begin(hosted)
    hosted.real, hosted.secrets = True, {"GOOGLE_APPLICATION_CREDENTIALS": None}
    hosted.variables = {"GOOGLE_WORKLOAD_IDENTITY_PROVIDER": "projects/1", "GOOGLE_SERVICE_ACCOUNT": "a@example.com"}
    declare(world, ["a@googlegroups.com"])
    hosted.reviewed()
    assert forge.labels == {"storeplan:publish"}
    assert "/v1/token" in [each["path"] for each in world.store.requests()]


def test_the_first_releases_workflows_still_deliver(hosted):
    world, forge = begin(hosted)
    use_the_first_releases_workflows(hosted)
    declare(world, ["a@googlegroups.com"], name="Tide 2")
    number = hosted.reviewed("publish")
    assert "lacks `storeplan:publish`, and this job may not make labels" in forge.comment(number)
    hosted.merge(number)
    hosted.job("apply").expect(0)
    assert live(world)[0] == "Tide 2"


def test_a_job_with_no_work_installs_nothing(hosted):
    world, forge = begin(hosted)
    hosted.real = True
    assert "Nothing is waiting" in hosted.job("finish").expect(0).text
    assert hosted.job("finish").expect(0).text == ""
    (world.folder / "README").write_text("Unrelated")
    assert "Installed" not in hosted.job("plan", hosted.propose()).expect(0).text
    assert forge.comments == []
    world.git("switch", "main")
    hosted.merge(hosted.reviewed())  # An empty one asks for a fresh plan.
    assert len(forge.comments) == 1
    assert "Installed the locked wheels" in hosted.job("finish").expect(0).text


def test_a_change_in_a_place_that_the_workflow_does_not_watch_is_never_lost_quietly(hosted):
    world, _ = begin(hosted)
    (world.folder / "swell.txt").write_text("Waves")
    declare(world, description={"file": "swell.txt"})
    number, hosted.real = hosted.propose(), True
    assert "now reads `swell.txt`" in hosted.job("plan", number).expect(0).text
    hosted.merge(number)
    hosted.real = False
    hosted.job("apply").expect(0)
    (world.folder / "swell.txt").write_text("Surf")
    hosted.real = True
    hosted.merge(hosted.reviewed())
    hosted.real = False
    assert "merged with no plan" in hosted.job("finish").expect(4).text


def release_during_a_review(hosted):
    world, _ = begin(hosted)
    play_desk.release(world, "20%")
    hosted.build = play_desk.build
    hosted.merge(hosted.reviewed("publish"))
    world.store.configure(play_review_holds=True)
    world.store.play_console(APP, listings={"en-US": {"title": "Tide 1"}})
    other = world.beside()
    play_desk.build(other, 300, "2.0")
    play_desk.declare(other, {"2.0": {"track": "production", "bundle": "app.aab", "rollout": "100%"}})
    play_desk.ship(other)
    hosted.job("apply").expect(0)
    assert "412" not in on_track(world)
    return world, hosted.forge


@both
def test_finish_starts_the_apply_job_once_a_review_no_longer_blocks_its_upload(hosted):
    world, forge = release_during_a_review(hosted)
    hosted.job("finish").expect(0)
    assert forge.started == []
    play_review(world.store, APP, "approve")
    for _ in range(2):
        hosted.job("finish").expect(0)
        assert forge.started == ["storeplan-apply"]
    hosted.job("apply").expect(0)
    assert on_track(world)["412"] == "inProgress 0.2"


def test_finish_is_red_if_it_may_not_start_the_apply_job(hosted):
    world, forge = release_during_a_review(hosted)
    play_review(world.store, APP, "approve")
    forge.permissions = {"actions": "read", "contents": "read", "pull-requests": "write"}
    assert "Run the last apply job again by hand" in hosted.job("finish").expect(4).text


def test_an_accounts_variables_come_out_of_one_secret(hosted):
    world, _ = begin(hosted)
    key = json.loads(Path(world.env["GOOGLE_APPLICATION_CREDENTIALS"]).read_text())
    world.extra_env["STOREPLAN_ACCOUNT_ACME"] = json.dumps({"GOOGLE_ACME_APPLICATION_CREDENTIALS": key})
    world.write({"play": {"package": APP, "account": "ACME"}, "listing": {"locales": {"en-US": TEXT | {"name": "A"}}}})
    hosted.everywhere = dict(world.extra_env)
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    assert live(world)[0] == "A"
    for bad in ("hunter2", json.dumps({"STOREPLAN_PLAY_URL": "hunter2"})):
        hosted.everywhere = {"STOREPLAN_ACCOUNT_ACME": bad}
        said = hosted.job("apply").expect(2).text
        assert "The secret STOREPLAN_ACCOUNT_ACME" in said and "hunter2" not in said


@pytest.mark.parametrize("hosted", ["gitlab"], indirect=True)
def test_a_schedule_that_runs_the_projects_own_jobs_is_red(hosted):
    _, forge = begin(hosted)
    forge.other_jobs = ["deploy"]
    assert "also runs other jobs of the project: deploy" in hosted.job("finish").expect(4).text


def with_a_review_password(hosted, **variables):
    world, forge = hosted.world, hosted.forge
    forge.private, hosted.everywhere = False, {"REVIEW_WORD": "hunter2", **variables}
    world.write({"apple": {"bundle_id": APP}})
    hosted.start()
    contact = {"first_name": "A", "last_name": "B", "email": "a@example.com", "phone": "+1 555 0100 000"}
    review = contact | {"demo_user": "demo", "demo_password": {"env": "REVIEW_WORD"}}
    world.write({"apple": {"bundle_id": APP, "review": review}, "version": "2.0"})
    hosted.merge(hosted.reviewed("overwrite"))
    return hosted.job("apply").expect(0)


def holds_a_hash(artifact):
    return any(re.search(rb'"[0-9a-f]{32}", "[0-9a-f]{128}"', content) for content in artifact.files.values())


def test_a_public_artifact_lets_nobody_test_a_guess_at_a_password(hosted, tmp_path):
    assert "STOREPLAN_STATE_KEY" in with_a_review_password(hosted).text
    assert not any(map(holds_a_hash, hosted.forge.artifacts))
    (tmp_path / "state.db").write_bytes(hosted.forge.artifacts[-1].files["state.db"])
    with closing(sqlite3.connect(tmp_path / "state.db")) as state:
        assert state.execute("SELECT count(*) FROM marks").fetchone()[0] > 0
    hosted.world.check_traffic()
    hosted.job("apply").expect(0)
    assert hosted.world.store.writes() == []


def test_with_a_key_the_state_is_encrypted_and_a_new_password_is_sent(hosted):
    with_a_review_password(hosted, **STATE_KEY)
    assert sorted(hosted.forge.artifacts[-1].files) == ["ledger.json", "state.db.encrypted"]
    assert not any(map(holds_a_hash, hosted.forge.artifacts))
    hosted.everywhere["REVIEW_WORD"] = "hunter3"
    hosted.world.check_traffic()
    hosted.merge(hosted.reviewed())
    hosted.job("apply").expect(0)
    assert len(hosted.world.sent("PATCH", "appStoreReviewDetails")) == 1
    hosted.everywhere["STOREPLAN_STATE_KEY"] = "x" * 64
    assert "is missing or is another" in hosted.job("finish").expect(2).text


def test_a_certificate_is_made_and_renewed_with_no_key_in_any_requests_job(hosted):
    world, forge = hosted.world, hosted.forge
    world.write({"apple": {"bundle_id": APP}})
    hosted.start()
    hosted.shared = {"SIGNING_KEY": SigningKey.new().pem().decode()}
    write_signing(world, certificates=SUPPLIED)
    for days, made in ((0, 1), (0, 1), (350, 2), (0, 2)):
        world.store.advance(days * DAY)
        hosted.merge(number := hosted.reviewed())
        hosted.job("apply").expect(0)
        assert [len(world.sent("POST", each)) for each in ("certificates", "profiles")] == [made, made]
    assert "No changes" in forge.comment(number)
