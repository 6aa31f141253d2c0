"""Whose a live value is, and what each approval covers."""

import pytest

from listings.shop import APPLE, PLAY, applied, needs, on_apple, on_both, on_play, play_console, play_text, shots, text
from support.apple_release import CONTACT
from support.world import APP

OVERWRITE = {"description": ["overwrite"]}


def test_a_console_edit_holds_back_that_field_alone(world):
    on_play(world, description="Ours", short_description="Old")
    applied(world)
    play_console(world, fullDescription="Theirs")
    on_play(world, description="Ours", short_description="New")
    assert "--allow overwrite" in world.apply().expect(3).out
    assert (play_text(world)["fullDescription"], play_text(world)["shortDescription"]) == ("Theirs", "New")
    world.apply("--allow", "overwrite:tide/apple/*").expect(3)
    world.apply("--allow", "delete,overwrite:tide/play/listing/en-*").expect(0)
    assert play_text(world)["fullDescription"] == "Ours"


def test_an_empty_apply_records_the_baseline_and_a_plan_does_not(world):
    play_console(world, fullDescription="Same")
    for command, expected in (("plan", OVERWRITE), ("apply", {})):
        on_play(world, description="Same")
        world.run(command).expect(0)
        on_play(world, description="Next")
        assert needs(world.plan()) == expected


def test_what_the_journal_shows_as_sent_is_ours(world):
    on_apple(world, description="First")
    applied(world)
    on_apple(world, description="Second")
    world.store.fault("status_after", status=400, method="PATCH")
    world.apply().expect(1)
    on_apple(world, description="Third")
    assert (text(world)["description"], needs(world.plan())) == ("Second", {})


def test_refilling_what_someone_emptied_is_an_overwrite(world):
    on_play(world, description="Ours")
    applied(world)
    base = world.commit()
    play_console(world, fullDescription=None)
    assert needs(world.plan()) == needs(world.git_clone().plan("--base", base)) == OVERWRITE


@pytest.mark.parametrize("folder", [".", "store"])
def test_git_history_from_the_base_on_is_ours(world, folder):
    inner = type(world)(world.store, world.folder / folder)
    commits = []
    for edition in ("One", "Two", "Three"):
        (inner.folder / f"{edition}.txt").write_text(edition)
        on_play(inner, description={"file": f"{edition}.txt"})
        commits.append(world.commit())
        (inner.folder / f"{edition}.txt").unlink()
    play_console(world, fullDescription="Two")
    runner = world.git_clone()
    assert needs(runner.plan(folder)) == needs(runner.plan(folder, "--base", commits[2])) == OVERWRITE
    assert needs(runner.plan(folder, "--base", commits[1])) == {}
    runner.apply(folder, "--base", commits[0]).expect(0)
    assert (play_text(world)["fullDescription"], runner.git("status", "--short")) == ("Three", "")
    assert "not a commit" in runner.run("plan", folder, "--base", "nowhere").expect(2).err


def test_an_old_job_reverts_nothing(world):
    world.extra_env |= {"OLD_PASSWORD": "old", "NEW_PASSWORD": "new"}

    def release(edition, files, **english):
        review = {"review": CONTACT | {"demo_password": {"env": f"{edition}_PASSWORD"}}}
        on_apple(world, apple=review, description=edition, screenshots=shots(world, files), **english)
        commit = world.commit()
        applied(world, "--allow", "delete")
        return commit

    old, new = release("OLD", "abc", keywords="tide"), release("NEW", "ab", keywords=None)
    world.git("checkout", old)
    for _ in range(2):
        world.apply().expect(3)
    assert world.sent() == []
    world.git("checkout", new)
    release("OLD", "abc", keywords="tide")
    assert text(world)["description"] == "OLD"


def test_a_missing_class_stops_the_app_on_both_stores(world):
    on_both(world, screenshots=shots(world, "ab"))
    applied(world)
    on_both(world, description="New", screenshots=shots(world, "a"))
    assert "`--yes --allow delete`" in world.run("apply").expect(4).out
    assert "`--allow delete`" in world.apply("--allow", "delete:tide/play").expect(4).out
    assert world.sent() == []


@pytest.mark.parametrize(
    ("allow", "message"), [("all", "`--sandbox` only"), ("delet", "`delete`"), ("delete:", "empty pattern")]
)
def test_a_bad_approval_is_bad_usage(world, allow, message):
    on_play(world, description="Tides")
    assert message in world.apply("--allow", allow).expect(2).err
    assert world.store.requests() == []


def test_apps_end_independently_and_the_gravest_exit_wins(world):
    for name in ("fine", "quota"):
        world.store.add_app(f"com.example.{name}")
    world.store.fault("status", status=403, path="example.quota/.*:commit", times=None)
    listing = {"locales": {"en-US": {"description": "Tides", "screenshots": shots(world, "ab", "phone")}}}
    world.write({"play": PLAY, "listing": listing})
    applied(world)
    apps = {
        name: {"play": {"package": f"com.example.{name}"}, "listing": listing} for name in ("fine", "quota", "absent")
    }
    apps["blocked"] = {"apple": APPLE, "listing": {"locales": {"en-US": {"keywords": "tide"}}}}
    apps["unapproved"] = {"play": PLAY, "listing": {"locales": {"en-US": {"screenshots": {"phone": []}}}}}
    for name, code in (("unapproved", 4), ("absent", 1), ("quota", 5), ("blocked", 3), ("fine", 0)):
        world.write(None, apps=apps)
        world.apply().expect(code)
        assert world.store.play("com.example.fine")["commits"] == 1
        del apps[name]
    assert world.store.play(APP)["commits"] == 1
