import json

import pytest

from support import media
from support.apple_release import CONTACT
from support.world import APP


def lines(world):
    return [json.loads(line) for line in (world.folder / "trace.jsonl").read_text().splitlines()]


@pytest.fixture
def app(world):
    media.png(world.folder / "a.png", (750, 1334), "a")
    media.png(world.folder / "b.png", (540, 960), "b")
    texts = {"description": "Tides", "screenshots": {"iphone-4.7": ["a.png"], "phone": ["b.png"]}}
    review = CONTACT | {"first_name": "Zqfirst", "email": "zq@example.com", "notes": "Write to zq@example.com"}
    apple = {"bundle_id": APP, "review": review, "testflight": {"groups": {"Beta": {"testers": ["zq2@example.com"]}}}}
    world.write({"version": "1.1", "apple": apple, "play": {"package": APP}, "listing": {"locales": {"en-US": texts}}})
    return world


def test_each_try_is_one_line_without_files_or_people(app):
    app.store.fault("lose_before", method="GET", path="/v1/apps$")
    app.apply("--allow", "publish", "--trace", "trace.jsonl").expect(0)
    traced, path = lines(app), app.folder / "trace.jsonl"
    assert sorted((each["method"], each.get("status", 0)) for each in traced) == sorted(
        (each["method"], each["status"]) for each in app.store.requests()
    )
    assert [each["error"][:7] for each in traced if "error" in each] == ["Unclear"]
    assert "Google's sign-in service" in {each["service"] for each in traced}
    sizes = {each["request"]["bytes"] for each in traced if "bytes" in each.get("request", {})}
    assert sizes == {(app.folder / name).stat().st_size for name in ("a.png", "b.png")}
    assert '"description": "Tides"' in path.read_text() and "zq" not in path.read_text().lower()
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_a_kill_loses_no_finished_try_and_the_next_run_adds_its_own(app):
    app.store.fault("hang_before", path=":commit")
    app.killed_at_fault("apply", "--yes", "--only", "tide/play", "--trace", "trace.jsonl")
    before = lines(app)
    assert len(before) == len(app.store.requests()) - 1
    app.run("doctor", "--trace", "trace.jsonl").expect(0)
    after = lines(app)
    app.run("doctor").expect(0)
    assert after[: len(before)] == before and len(after) > len(before) and lines(app) == after


@pytest.mark.parametrize("name", ["storeplan.yaml", "a.png", "other.yml", "--yes", ".", "no/folder.jsonl"])
def test_no_other_file_is_touched(app, name):
    before = {path: path.read_bytes() for path in app.folder.iterdir()}
    app.apply("--trace", name).expect(2)
    assert {path: path.read_bytes() for path in app.folder.iterdir()} == before and app.store.requests() == []
