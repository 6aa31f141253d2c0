"""State and saved plans that the first release wrote still open whole, and still count."""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from everything.example import edit
from listings.shop import needs, play_console, play_text, text
from storeplan.planning import planfile

RELEASED = Path(__file__).parent / "released"
COMMIT = "7b01d33e6e7bb1a6df1a1dfbfe49ca991537b1c5"
RUN = "20270102-124413-47ddb7a5"
ALLOW = "--allow", "overwrite,price,publish"


@pytest.fixture
def upgraded(world, monkeypatch):
    """The checkout, its state and the stores, as the release left them."""
    shutil.copytree(RELEASED / "checkout", world.folder, dirs_exist_ok=True)
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2027-01-01T00:00:00Z")
    assert world.commit() == COMMIT
    world.extra_env["DEMO_PASSWORD"] = "first-password"
    other = world.clone()
    other.apply(*ALLOW).expect(0)
    world.check_traffic()
    # Evidence about a stand-in is filed under the fingerprint of its keys, and each sandbox makes its own.
    fingerprints = other.run("runs", "--format", "json").json["runs"][0]["credentials"]
    dump = (RELEASED / "state.sql").read_text(encoding="utf-8")
    for app, fingerprint in fingerprints.items():
        dump = re.sub(rf"'{app}:\w+'", f"'{app}:{fingerprint}'", dump)
    (world.folder / ".storeplan").mkdir()
    (world.folder / ".storeplan/.gitignore").write_text("*\n")
    with closing(sqlite3.connect(world.folder / ".storeplan/state.db")) as database:
        database.executescript(dump)
    return world


def edit_as_for_the_plans(world):
    for old, new in (("First text", "Second text"), ("79.99", "89.99"), ("39.99", "44.99")):
        edit(world, old, new)


def overwritten(plan):
    return {each["address"] for each in plan["changes"] if "overwrite" in each["needs"]}


def test_the_history_is_whole_and_nothing_is_sent_again(upgraded):
    (run,) = upgraded.run("runs", RUN, "--format", "json").expect(0).json["runs"]
    assert (run["actor"], run["commit"], run["exit"], run["counts"]) == ("release-bot", COMMIT, 0, {"done": 21})
    assert len(run["outcomes"]) == 21 and len(run["steps"]) >= 21
    assert [each["status"] for each in run["rules"]] == ["done"]
    assert "79.99 USD" in upgraded.run("runs", RUN).expect(0).out
    upgraded.apply().expect(0)
    assert upgraded.sent() == []


def test_the_baselines_count(upgraded):
    edit_as_for_the_plans(upgraded)
    upgraded.commit()
    plan = upgraded.plan()
    assert len(plan["changes"]) == 6 and overwritten(plan) == set()
    assert overwritten(upgraded.clone().plan()) >= {each["address"] for each in plan["changes"]}
    play_console(upgraded, fullDescription="Theirs")
    assert overwritten(upgraded.plan()) == {"tide/play/listing/en-US"}


def test_a_change_to_what_cannot_be_read_back_is_noticed(upgraded):
    upgraded.extra_env["DEMO_PASSWORD"] = "second-password"
    edit(upgraded, "false", "true", "data-safety.csv")
    plan = upgraded.plan()
    assert [field["name"] for each in plan["changes"] for field in each["fields"]] == ["demo_password", "answers"]
    assert needs(plan) == {}


def test_a_saved_plan_opens_whole(tmp_path):
    def holds(now, then):
        """Later versions may add keys."""
        if isinstance(then, dict):
            return all(holds(now[key], each) for key, each in then.items())
        if isinstance(then, list):
            return len(now) == len(then) and all(map(holds, now, then))
        return now == then

    path = tmp_path / "plan.json"
    path.write_bytes(gzip.decompress((RELEASED / "plan.json.gz").read_bytes()))
    saved = json.loads(path.read_bytes())
    del saved["digest"], saved["format"]
    assert len(saved["changes"]) == 6
    assert holds(planfile.to_json(planfile.read(path)), saved)


def test_a_saved_plan_is_applied(upgraded):
    edit_as_for_the_plans(upgraded)
    upgraded.apply("--plan", RELEASED / "plan-of-listings.json").expect(0)
    assert (text(upgraded)["description"], play_text(upgraded)["fullDescription"]) == ("Second text",) * 2
