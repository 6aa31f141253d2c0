"""What is written for one app goes into that app, and never into the template."""

import pytest

from fleet.customers import FLEET, NAMES, edit, open_accounts, write_fleet
from storeplan.manifest.load import load
from storeplan.plugins import declare
from support.editing import changed_lines, put
from support.media import png


def descriptions(world):
    wants = (want for target in declare(load(world.folder)) for want in target.wants)
    return [want.values["description"] for want in wants if want.kind == "play.listing"]


def assert_template_untouched(world):
    assert (world.folder / "storeplan.yaml").read_text().startswith(FLEET)
    assert (world.folder / "about.txt").read_text() == "All about\n${brand}.\n"


def test_a_pull_writes_the_apps_own_override(world):
    write_fleet(world)
    open_accounts(world)
    world.apply("--allow", "overwrite").expect(0)
    world.store.add_apple_locale("com.example.bolt", "en-US", subtitle="Only ${5} today")
    world.store.play_console("com.example.bolt", listings={"en-US": {"fullDescription": "New\nfor ${you}"}})

    world.run("pull", "--only", "bolt").expect(0)

    assert_template_untouched(world)
    assert "subtitle: Only $${5} today" in (world.folder / "storeplan.yaml").read_text()
    assert descriptions(world) == ["All about\nAcme Shop.", "New\nfor ${you}", "All about\nCove Shop."]
    assert world.plan()["changes"] == []


def test_a_translation_becomes_the_apps_own_override(world):
    write_fleet(world)
    world.run("export", "--to", "csv").expect(0)
    edit(world, 'Cove Shop.","All about\nCove Shop."', 'Cove Shop.",Cosy', "texts.csv")

    world.run("import", "--from", "texts.csv").expect(0)

    assert_template_untouched(world)
    assert descriptions(world) == ["All about\nAcme Shop.", "All about\nBolt Shop.", "Cosy"]


@pytest.mark.slow
def test_files_at_a_path_with_a_placeholder_are_changed_in_place(world):
    own = """\
          description: {file: "${app}/about.txt"}
          screenshots: {phone: "${app}/*.png"}
      from: ["${app}/metadata"]
"""
    write_fleet(world, FLEET.replace("          description: {file: about.txt}\n", own))
    open_accounts(world)
    for name in NAMES:
        put(world, f"{name}/about.txt", "About\n")
        put(world, f"{name}/metadata/en-US/keywords.txt", "shop\n")
        for number in "12":
            png(world.folder / name / f"{number}.png", (1080, 1920), name + number)
    world.commit()
    world.apply("--allow", "overwrite").expect(0)
    world.store.add_apple_locale("com.example.bolt", "en-US", description="New", keywords="buy")
    world.store.play_console("com.example.bolt", listings={"en-US": {"fullDescription": "New"}})

    world.run("pull").expect(0)

    assert changed_lines(world) == ["-About", "+New", "-shop", "+buy"]
    assert world.git("diff", "--name-only").split() == ["bolt/about.txt", "bolt/metadata/en-US/keywords.txt"]
    world.commit()
    png(world.folder / "cove/2.png", (1080, 1920), "other")
    run = world.apply("--format", "json").expect(0).json["run"]
    assert "files: 2 → 2; added cove/2.png; removed 1" in world.run("runs", run).out
    world.run("undo", run).expect(0)
    assert world.git("status", "--short") == ""


def test_one_app_is_not_exported_into_folders_that_others_read(world):
    write_fleet(world, FLEET.replace("    listing:\n", "    listing:\n      from: [fastlane/metadata]\n"))
    put(world, "fastlane/metadata/en-US/keywords.txt", "shop\n")

    assert "`bolt`" in world.run("export", "--to", "fastlane", "--app", "cove").expect(2).err
    assert len(list(world.folder.glob("fastlane/**/*.txt"))) == 1
