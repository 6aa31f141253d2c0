"""The rule for every command that writes a user's file: all or nothing, and nothing that a person wrote is lost."""

import hashlib
import json
import os
import signal
from functools import partial
from pathlib import Path

import pytest

from support.editing import GERMAN, HEAD, die_at_rename, live, on_play, pulled, put, read
from support.forked import finished
from support.media import png
from support.world import APP

SELLING = (
    GERMAN
    + """\
    products:
      coins:
        type: consumable
        price: 0.99 USD
        locales: {en-US: {name: Coins, description: Some coins}}
"""
)
KEY = "-----BEGIN PRIVATE KEY-----\nMIGT\n-----END PRIVATE KEY-----\n"


def copies(world):
    """What `.storeplan/replaced` holds, by each file's name in the checkout."""
    top = world.folder / ".storeplan/replaced"
    files = (each for each in top.rglob("*") if each.is_file())
    return {Path(*each.relative_to(top).parts[1:]).as_posix(): each.read_bytes().decode() for each in files}


def visible(world):
    files = (each for each in world.folder.rglob("*") if each.is_file())
    named = {each.relative_to(world.folder): each for each in files}
    return {name: path.read_bytes() for name, path in named.items() if name.parts[0] not in (".git", ".storeplan")}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("prices.csv", ["prices", "export", "prices.csv"]),
        ("tide.storekit", ["export", "--to", "storekit"]),
        ("texts.csv", ["export", "--to", "csv", "--force"]),
        ("fastlane/metadata/de-DE/name.txt", ["export", "--to", "fastlane", "--force"]),
    ],
)
def test_an_export_keeps_a_copy_of_what_git_cannot_give_back(world, name, arguments):
    put(world, "storeplan.yaml", SELLING)
    put(world, name, "In git")
    world.commit()
    assert "is kept in" not in world.run(*arguments).expect(0).text
    assert read(world, name) != "In git" and copies(world) == {}
    put(world, name, "A day's work")
    assert "is kept in .storeplan/replaced/" in world.run(*arguments).expect(0).err
    assert copies(world) == {name: "A day's work"}
    assert ".storeplan" not in world.git("status", "--short")


def test_a_sheet_and_a_price_change_keep_the_uncommitted_manifest(world):
    put(world, "storeplan.yaml", SELLING)
    world.commit()
    world.run("export", "--to", "csv").expect(0)
    put(world, "texts.csv", read(world, "texts.csv").replace("Kurz", "Knapp"))
    put(world, "storeplan.yaml", mine := SELLING.replace("Kurz", "Meins"))
    world.run("import", "--from", "texts.csv", "--theirs", "--dry-run").expect(0)
    assert (read(world), copies(world)) == (mine, {})
    world.run("import", "--from", "texts.csv", "--theirs").expect(0)
    assert "Knapp" in read(world) and copies(world) == {"storeplan.yaml": mine}
    assert "is kept in" in world.run("prices", "adjust", "100%").expect(0).err


@pytest.mark.parametrize("name", ["AuthKey.p8", "credentials.json"])
def test_a_private_key_is_neither_copied_nor_replaced(world, name):
    put(world, "storeplan.yaml", SELLING)
    put(world, name, KEY)
    assert "is a credential" in world.run("export", "--to", "storekit", "--out", name).expect(2).err
    assert (read(world, name), copies(world)) == (KEY, {})


def test_a_pipe_or_device_is_not_replaced_by_a_file(world):
    put(world, "storeplan.yaml", SELLING)
    os.mkfifo(world.folder / "pipe")
    assert "not an ordinary file" in world.run("export", "--to", "storekit", "--out", "pipe").expect(2).err
    assert (world.folder / "pipe").is_fifo()


def test_a_pull_that_is_killed_between_two_renames_changes_nothing(world, tmp_path):
    shots = [png(world.folder / f"shots/{number}.png", (1080, 1920), number) for number in (1, 2, 3)]
    images = [each.read_bytes() for each in shots]
    manifest = HEAD + "    listing: {locales: {en-US: {screenshots: {phone: shots/*.png}}}}\n"
    live(world, manifest.replace(f"    apple: {{bundle_id: {APP}}}\n", ""))
    before = visible(world)
    other = world.clone()
    for path, image in zip(shots, [*images[1:], images[0]], strict=True):
        (other.folder / "shots" / path.name).write_bytes(image)
    other.apply("--allow", "overwrite").expect(0)

    output = tmp_path / "output"
    code = finished(["pull"], world.folder, {**os.environ, **world.env}, output, output, partial(die_at_rename, 2))
    assert code == -signal.SIGKILL, output.read_text()
    assert shots[0].read_bytes() == shots[1].read_bytes()
    world.run("validate").expect(0)
    assert visible(world) == before
    pulled(world)
    assert [each.read_bytes() for each in shots] == [*images[1:], images[0]]


def test_a_journal_that_came_with_a_pull_request_reaches_nothing(world):
    put(world, "storeplan.yaml", GERMAN)
    put(world, "../elsewhere.txt", "Known")
    put(world, "..storeplan.storeplan-old", "Planted")
    files = {"../elsewhere.txt": hashlib.sha256(b"Known").hexdigest(), ".storeplan": None, "never-written": "0"}
    put(world, ".storeplan-edit.json", json.dumps({"files": files, "new_folders": ["..", "\0"]}))
    world.run("validate").expect(0)
    assert read(world, "../elsewhere.txt") == "Known" and not (world.folder / ".storeplan").exists()


def test_pull_keeps_the_comment_of_a_folded_block(world):
    live(world, GERMAN.replace("description: Lang", "description: >  # Agreed with legal.\n            Lang"))
    on_play(world, fullDescription="Eins\nZwei")
    world.store.add_apple_locale(APP, "de-DE", description="Eins\nZwei")
    pulled(world)
    assert "# Agreed with legal." in read(world) and "Zwei" in read(world)


@pytest.mark.parametrize(
    "written",
    [
        "\n          - US  # Home.\n          # Since the audit:\n          - DE  # Has a licence.\n",
        " [\n          US,  # Home.\n          # Since the audit:\n          DE,  # Has a licence.\n        ]\n",
    ],
)
def test_undo_of_a_territory_keeps_the_comments(world, written):
    head = SELLING.replace(f"    play: {{package: {APP}}}\n", "").replace("          short_description: Kurz\n", "")
    live(world, head + "        territories: [US]\n", "overwrite,price,publish")
    put(world, "storeplan.yaml", f"{head}        territories:{written}")
    run = world.apply("--allow", "price,publish", "--format", "json").expect(0).json["run"]
    world.run("undo", run).expect(0)
    after = read(world).removeprefix(head)
    assert "DE" not in after
    assert all(comment in after for comment in ("# Home.", "# Since the audit:", "# Has a licence."))
