"""`init`, `import` and the writer behind them."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from offline.project import Project, fate, snapshot
from storeplan.api import BadInput
from storeplan.manifest.load import load
from storeplan_cli.writing import write_app
from support.media import png

TRICKY = [
    "no",
    "1.10",
    "null",
    "~",
    "0",
    "012",
    "true",
    ": ",
    " #",
    '"',
    "'",
    "\\",
    " \n",
    "\r",
    "\x85",
    "\u2028",
    "\ufeff",
]
TEXT = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), max_size=4).map("".join)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(text=TEXT, words=st.lists(TEXT, max_size=3))
@example(text='Say "hi": C:\\ #1 \nNext  line', words=["no", "9.90", "a,b", "?", "x:"])
def test_what_is_written_reads_back_exactly(text: str, words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_app(Path(folder), "1.10", {"listing": {"locales": {"no": {"description": text, "keywords": words}}}})
        manifest = load(Path(folder))
        block = manifest.tree["apps"]["1.10"]["listing"]["locales"]["no"]
        if isinstance(read := block["description"], dict):
            read = manifest.files.text(Path(folder, read["file"]), block.origin).removesuffix("\n")
        assert (read, block["keywords"], list(manifest.found)) == (text, words, [])


@pytest.mark.parametrize(
    "root",
    [
        "# Ours\nformat: 1  # one\n# The apps\napps: {tide: {version: 2}}",
        "\ufeffformat: 1\r\napps:\r\n  tide: {version: 2} # é\r\n",
        "---\napps: {tide: {version: 2}}\nformat: 1\n...\n",
        "format: 1\ninclude: []\napps: {tide: {version: 2}}\n",
        "format: 1\ninclude: 'more.yaml' # 潮\napps: {tide: {version: 2}}\n",
        "format: 1\ninclude:\n  # 潮\n  - more.yaml\napps: {tide: {version: 2}}\n",
        '{"x-潮": "🌊", "format": 1, "include": ["more.yaml"], "apps": {"tide": {"version": 2}}}',
        '{"format": 1, "apps": {"tide": {"version": 2}}}',
    ],
)
def test_extending_adds_to_the_root_and_removes_nothing(project: Project, root: str) -> None:
    project.write({"storeplan.yaml": root, "more.yaml": "{}"})
    written = write_app(project.folder, "tide", {"version": "3", "play": {"package": "a.b"}})
    remaining = iter(Path("storeplan.yaml").read_bytes().decode())
    assert all(character in remaining for character in root)
    manifest = load(project.folder)
    assert (manifest.tree["apps"]["tide"], list(manifest.found)) == ({"version": 2, "play": {"package": "a.b"}}, [])
    assert [each.code for each in written.conflicts] == ["already-set"]


def test_import_never_overrides_what_the_manifest_says(project: Project) -> None:
    project.app("listing: {locales: {pl: {name: Ours}, de: {play: false}}}")
    project.write(
        {"pl-PL/title.txt": "Theirs", "pl-PL/full_description.txt": "A\nB", "de/title.txt": "Tide"}, "android"
    )
    project.write({"text/tide/play/pl-PL/description.txt": "Mine", "storeplan.tide.yaml": "# Mine"})
    report = project.imported("android")
    assert [(each["code"], each["line"]) for each in report["diagnostics"]] == [("already-set", 6)]
    assert project.declared().under("play") == ["listing/pl-PL"]
    assert project.declared()["play/listing/pl-PL"] == {"name": "Ours", "description": "A\nB"}
    assert Path("text/tide/play/pl-PL/description.txt").read_text() == "Mine"
    assert Path("storeplan.tide.yaml").read_text() == "# Mine"


def test_a_failed_write_leaves_nothing_behind(project: Project) -> None:
    project.app("")
    project.write({"media": "a file where a folder is needed"})
    before = snapshot(project.folder)
    block = {"description": "A\nB", "icon": png(Path("../icon.png").resolve(), (512, 512))}
    with pytest.raises(BadInput, match="`media` cannot be written"):
        write_app(project.folder, "tide", {"listing": {"locales": {"en-US": block}}})
    assert snapshot(project.folder) == before


def test_an_import_from_elsewhere_is_self_contained(project: Project) -> None:
    project.write(
        {"Appfile": 'package_name("com.example.surf") # ours', "metadata/android/de/title.txt": "Surf"},
        "../old/fastlane",
    )
    project.write({"../old/fastlane/metadata/android/de/notes.md": "?"})
    for number in (1, 2):
        png(Path(f"../old/fastlane/metadata/android/de/images/phoneScreenshots/{number}.png"), (400, 800), number)
    before = snapshot(Path("../old"))
    result = project.run("import", "--from", "../old", "--app-version", "1.10")
    assert result.exit_code == 0
    assert "de to de-DE (3 files)" in result.stdout
    assert "android/de/notes.md" in result.stdout
    assert "4 files: 0 imported, 3 renamed, 0 blank, 1 skipped." in result.stdout
    assert snapshot(Path("../old")) == before
    Path("../old").rename("../gone")
    app = project.declared()
    assert [(each.app, each.identifier) for each in app.targets] == [("surf", "com.example.surf")]
    assert (app.names("play/images/de-DE/phone"), app.found) == (["1.png", "2.png"], [])
    assert load(project.folder).tree["apps"]["surf"]["version"] == "1.10"


def test_a_store_without_an_identifier_can_be_added_later(project: Project) -> None:
    project.write({"en-US/name.txt": "Apple's", "android/en-US/title.txt": "Play's"}, "fastlane/metadata")
    status, reason = fate(project.imported("fastlane", "--bundle-id", "com.example.tide"), "title.txt")
    assert (status, "Google Play" in reason) == ("skipped", True)
    assert fate(project.imported("fastlane", "--package", "com.example.other"), "title.txt")[0] == "imported"
    app = project.declared()
    assert [each.address for each in app.targets] == ["tide/apple", "tide/play"]
    assert (app["apple/info/en-US"], app["play/listing/en-US"]) == ({"name": "Apple's"}, {"name": "Play's"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["import", "--from", "nowhere"], "does not exist"),
        (["import", "--from", "empty"], "no listing"),
        (["import", "--from", "blank"], "nothing to import"),
        (["import", "--from", "android", "--app", "a/b"], "cannot name an app"),
        (["import", "--from", "android", "--package", "nodots"], "not an identifier"),
        (["import", "--from", "android", "--app", "tide", "--package", "com.example.other"], "is com.example.tide"),
        (["init"], "already exists"),
    ],
)
def test_bad_usage_writes_nothing(project: Project, arguments: list[str], words: str) -> None:
    project.write({"android/en-US/title.txt": "Tide", "empty/README": "", "blank/en-US/title.txt": ""})
    project.app("")
    before = snapshot(project.folder)
    result = project.run(*arguments)
    assert (result.exit_code, snapshot(project.folder)) == (2, before)
    assert words in result.stderr


def test_init_in_an_empty_folder_validates_and_manages_nothing(project: Project) -> None:
    result = project.run("init", "new")
    assert "storeplan validate new" in result.stdout
    assert project.run("validate", "new").exit_code == 0
    assert [want.values for want in Project(Path("new")).declared().wants.values()] == [{}]
    text = Path("new/storeplan.yaml").read_text()
    assert json.loads(Path("new", text.splitlines()[0].rpartition("=")[2]).read_text())["title"] == "storeplan manifest"


def test_init_names_the_version_that_the_listing_is_for(project: Project) -> None:
    project.write({"fastlane/metadata/en-US/name.txt": "Tide"})
    assert project.run("init", "--app", "tide", "--app-version", "2.10").exit_code == 0
    assert project.declared().wants["apple/ios/version"].values == {"version": "2.10"}


def test_init_reads_a_project_in_place(project: Project) -> None:
    project.write(
        {
            "fastlane/Appfile": '# app_identifier("com.example.old")\napp_identifier "com.example.tide"\n',
            "fastlane/metadata/en-US/name.txt": "Tide",
            "app/build.gradle.kts": '  applicationId = "com.example.droid"\n  applicationIdSuffix = ".dev"\n',
            "app/src/main/play/listings/en-US/title.txt": "Tide for Android",
        }
    )
    png(Path("fastlane/screenshots/en-US/1.png"), (1280, 800))
    assert project.run("init").exit_code == 0
    assert load(project.folder).tree["apps"] == {
        "tide": {
            "apple": {"bundle_id": "com.example.tide", "platforms": ["macos"]},
            "play": {"package": "com.example.droid"},
            "listing": {"from": ["fastlane/metadata", "app/src/main/play"]},
        }
    }
    assert project.declared().found == []
