"""A git, a disk or a file that is out of order is named, and never leads to a wrong write."""

import pytest

from listings.shop import applied, on_play, play_text
from releases.play_desk import build, release
from support import disks
from support.broken_git import BROKEN_GITS
from support.world import APP

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 12345\n"


@pytest.mark.parametrize(("breaking", "cause"), BROKEN_GITS.values(), ids=BROKEN_GITS)
def test_a_repository_that_cannot_be_read_is_an_error(world, breaking, cause):
    on_play(world, description="Tides")
    world.commit()
    env = breaking(world)
    for _ in ("with no state", "with the folder that the first run left"):
        said = world.apply("--allow", "overwrite", env=env).expect(2).err
        assert "unreadable-git" in said and cause in said
    assert world.sent() == []


def test_a_repository_with_no_commit_yet_is_no_error(world):
    world.git("init")
    on_play(world, description="Tides")
    applied(world)
    assert play_text(world)["fullDescription"] == "Tides"


@pytest.mark.parametrize("content", ["", "state.db\n"])
def test_no_key_is_saved_where_git_would_take_it(world, content):
    world.write({"apple": {"bundle_id": APP, "signing": {"certificates": {"distribution": {}}}}})
    world.commit()
    (world.folder / ".storeplan").mkdir()
    (world.folder / ".storeplan/.gitignore").write_text(content)
    applied(world)
    assert any(b"PRIVATE KEY" in each.read_bytes() for each in world.folder.glob(".storeplan/private/**/*.*"))
    assert world.git("add", "-A", "--dry-run") == ""


@pytest.mark.parametrize("role", ["text", "folder", "mapping", "bundle", "form"])
def test_a_pointer_to_a_large_file_is_never_sent(world, role):
    build(world)
    name = {"bundle": "app.aab", "folder": "metadata/android/en-US/full_description.txt"}.get(role, "named.txt")
    (world.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (world.folder / name).write_text(POINTER)
    if role == "text":
        on_play(world, description={"file": name})
    elif role == "folder":
        world.write({"play": {"package": APP}, "listing": {"from": ["metadata"]}})
    elif role == "form":
        world.write({"play": {"package": APP, "data_safety": name}})
    else:
        release(world, **{role: name})
    said = world.apply("--allow", "publish,overwrite").expect(2).err
    assert "lfs-pointer" in said and name in said
    assert world.store.requests() == []


@pytest.mark.slow
@disks.needs_mounts
@pytest.mark.parametrize(
    ("breakage", "advice"),
    [(disks.FULL, "room|Free some space"), (disks.READ_ONLY, "may write"), (disks.NO_FILE_MAY_GROW, "file size")],
    ids=["full", "read-only", "limited"],
)
def test_a_state_that_cannot_be_written_is_not_called_damaged(world, breakage, advice):
    on_play(world, description="First")
    applied(world)
    on_play(world, description="Second")
    said = disks.run_on(world, breakage, world.folder / ".storeplan", "apply", "--yes").expect(1, 2).text
    assert any(each in said for each in advice.split("|")) and "away" not in said, said
    assert world.sent() == []
