"""Everyday git does not turn our values into the console's, and an old commit puts nothing back."""

import shutil
import time

import pytest

from listings.shop import applied, needs, on_play, play_console, play_text
from products.play_shop import TEXT, set_in_console
from support.world import APP, World

OVERWRITE = {"description": ["overwrite"]}


@pytest.fixture(autouse=True)
def dated(monkeypatch):
    """Sets the date of the next commits, in minutes from now. Until it is called they are an hour old."""

    def date(minutes):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) + 60 * minutes} +0000")

    date(-60)
    return date


def committed(world, text):
    on_play(world, description=text)
    return world.commit()


def shipped(world, text):
    commit = committed(world, text)
    applied(world)
    return commit


def next_job(world, *options):
    """A fresh clone of the branch, with the state that the last job left."""
    job = world.beside()
    world.git("clone", "--single-branch", *options, world.folder.as_uri(), job.folder)
    shutil.copytree(world.folder / ".storeplan", job.folder / ".storeplan")
    return job


def rewrite(world, how):
    """Replaces the two newest commits."""
    if how == "amend":
        world.git("commit", "--amend", "-m", "Reworded")
    elif how == "squash":
        world.git("reset", "--soft", "HEAD~2")
        world.git("commit", "-m", "Squashed")
    else:
        branch = world.git("branch", "--show-current")
        world.git("checkout", "--detach", "HEAD~2")
        (world.folder / "README").write_text("Tide")
        onto = world.commit()
        world.git("rebase", onto, branch)


@pytest.mark.parametrize("where", ["here", "elsewhere"])
@pytest.mark.parametrize("how", ["amend", "squash", "rebase"])
def test_what_a_rewritten_commit_wrote_is_still_ours(world, dated, how, where):
    shipped(world, "One")
    committed(world, "Two")
    shipped(world, "Three")
    dated(5)
    rewrite(world, how)
    committed(world, "Four")
    job = world if where == "here" else next_job(world)
    assert "Changed in git" in job.run("drift").expect(3).out
    job.apply().expect(0)
    assert play_text(world)["fullDescription"] == "Four"
    play_console(world, fullDescription="Three")
    assert needs(job.plan()) == OVERWRITE


def test_an_amended_value_is_ours_where_it_was_amended_and_else_gets_the_true_reason(world, dated):
    shipped(world, "One")
    lost = shipped(world, "Typo")
    dated(5)
    on_play(world, description="Mended")
    world.git("commit", "--amend", "-am", "Mended")
    said = next_job(world).apply().expect(3).out
    assert "not in this history" in said and lost[:12] in said and "console" not in said
    world.apply().expect(0)


def test_a_branch_that_is_behind_puts_nothing_back(world, dated):
    old = shipped(world, "Old")
    shipped(world, "New")
    dated(5)
    world.git("checkout", "-b", "feature", old)
    world.commit()
    for job in (world, next_job(world)):
        for base in ((), ("--base", old)):
            assert "not in this history" in job.apply(*base).expect(3).out
    assert world.sent() == []


def test_old_jobs_that_run_again_in_order_put_nothing_back(world):
    first, second, _ = (shipped(world, text) for text in ("Kept", "Dropped", "Kept"))
    world.git("checkout", first)
    world.apply().expect(0)
    world.git("checkout", second)
    for base in ((), ("--base", first)):
        said = world.apply(*base).expect(3).out
        assert "a newer commit" in said and "console" not in said
    assert world.sent() == []


def test_a_shallow_clone_knows_its_parent(world):
    shipped(world, "One")
    committed(world, "Two")
    next_job(world, "--depth=1").apply().expect(0)
    assert play_text(world)["fullDescription"] == "Two"


def test_a_shallow_clone_that_cannot_tell_says_so(world):
    shipped(world, "One")
    committed(world, "Two")
    committed(world, "Three")
    job = next_job(world, "--depth=1")
    said = job.apply().expect(3).out
    assert "git fetch --unshallow" in said and "console" not in said
    job.git("fetch", "--unshallow")
    job.apply().expect(0)


def test_the_base_reaches_into_a_submodule(world):
    texts = world.beside()
    (texts.folder / "en.txt").write_text("One")
    texts.commit()
    world.commit()
    world.git("-c", "protocol.file.allow=always", "submodule", "add", texts.folder, "texts")
    base = shipped(world, {"file": "texts/en.txt"})
    inner = World(world.store, world.folder / "texts")
    for text in ("Two", "Three"):
        (inner.folder / "en.txt").write_text(text)
        inner.commit()
        world.commit()
        shutil.rmtree(world.folder / ".storeplan")
        world.apply("--base", base).expect(0)
        assert play_text(world)["fullDescription"] == text


@pytest.mark.parametrize("renamed", ["store", "texts"])
def test_the_base_reaches_across_a_renamed_folder(world, renamed):
    def declare(text, store, texts):
        (world.folder / texts).mkdir(exist_ok=True)
        (world.folder / texts / "en.txt").write_text(text)
        on_play(World(world.store, world.folder / store), description={"file": f"../{texts}/en.txt"})
        return world.commit()

    folders = {"store": "store", "texts": "texts"}
    base = declare("One", **folders)
    world.apply("store").expect(0)
    world.git("mv", renamed, "moved")
    folders[renamed] = "moved"
    declare("Two", **folders)
    world.git_clone().apply(folders["store"], "--base", base).expect(0)
    assert play_text(world)["fullDescription"] == "Two"


def test_what_was_pulled_stays_ours_when_the_checkout_is_moved(world):
    shipped(world, "Ours")
    play_console(world, fullDescription="Theirs")
    world.run("pull").expect(0)
    moved = World(world.store, world.folder.rename(world.folder.with_name("moved")))
    on_play(moved, description="Next")
    moved.apply().expect(0)


def test_drift_finds_its_own_base(world):
    for description, short in (("One", "Old"), ("Two", "Applied")):
        on_play(world, description=description, short_description=short, name=description)
        base = world.commit()
        applied(world, "--allow", "overwrite")
    on_play(world, description="Two", short_description="Not applied", name="Two")
    world.commit()
    play_console(world, fullDescription="One")
    job = world.git_clone()
    drift = job.run("drift", "--format", "json").expect(3).json
    assert {each["field"]: each["side"] for each in drift["fields"]} == {
        "description": "store",
        "short_description": "git",
    }
    assert f"--base {base[:12]}" in job.run("drift").out
    # A guess replaces nothing, on either side.
    job.run("pull").expect(3)
    job.apply().expect(3)
    assert (job.git("status", "--short"), world.sent()) == ("", [])


@pytest.mark.parametrize("base", [(), ("--base", "HEAD~1")], ids=["state", "state-and-base"])
def test_a_price_from_the_console_is_guarded_with_a_base_as_without(world, base):
    def priced(amount):
        product = {"type": "subscription", "period": "P1Y", "existing_subscribers": "keep", "locales": TEXT}
        world.write({"play": {"package": APP}, "products": {"pro": product | {"price": f"{amount} USD"}}})
        world.commit()

    priced("29.99")
    applied(world, "--allow", "price,publish")
    set_in_console(world, "IN", 799)
    priced("34.99")
    world.apply("--allow", "price,price-jump", *base).expect(3)
    assert world.sent() == []
