"""Faults that other tools' users reported, as far as they can be caught offline."""

import os
import subprocess
import sys

from offline.project import APPLE, PLAY, Project
from storeplan_providers.model.locales import PLAY_LOCALES
from support.media import png


def test_pitfall_05_the_tenth_screenshot_stays_last(project: Project) -> None:
    names = [f"{number}_screen.png" for number in range(1, 11)]
    for name in names:
        png(project.folder / "fastlane/screenshots/en-US" / name, (750, 1334), name)
    address = "apple/ios/screenshots/en-US/iphone-4.7"
    assert project.locale("screenshots: {iphone-4.7: fastlane/screenshots/en-US/*.png}").names(address) == names
    assert project.app("listing: {from: fastlane}", APPLE).names(address) == names


def test_pitfall_12_each_store_gets_its_own_code(project: Project) -> None:
    app = project.app("listing: {defaults: {name: Tide}, locales: {pl: {}, he: {}, no: {}, zh-Hans: {}}}")
    assert app.under("apple/info") == ["he", "no", "pl", "zh-Hans"]
    assert app.under("play/listing") == ["iw-IL", "no-NO", "pl-PL", "zh-CN"]
    assert app.wants["play/listing/iw-IL"].key == {"locale": "iw-IL", "written_as": "he"}
    assert app.wants["apple/info/he"].key == {"locale": "he"}
    assert app.found == []


def test_pitfall_12_two_sources_for_one_target_are_refused(project: Project) -> None:
    project.write({"pl/title.txt": "One", "pl_PL/title.txt": "Two"}, "android")
    assert project.app("listing: {locales: {pl: {name: One}, pl-PL: {name: Two}}}", PLAY).codes() == [
        "locale-collision"
    ]
    assert project.app("listing: {from: android}", PLAY).codes() == ["locale-collision"]
    settled = project.app("listing: {from: android, locales: {pl_PL: {play: false}}}", PLAY)
    assert (settled["play/listing/pl-PL"], settled.found) == ({"name": "One"}, [])


def test_pitfall_13_folders_that_are_not_locales(project: Project) -> None:
    project.write(
        {
            "en-AU/name.txt": "Tide",
            "android/en-US/title.txt": "Tide for Android",
            "default/subtitle.txt": "Swell",
            "review_information/first_name.txt": "Example",
            "fonts/a.ttf": "",
            "drafts/name.txt": "Old",
        },
        "fastlane/metadata",
    )
    app = project.app("listing: {from: [fastlane/metadata]}")
    assert app.under("apple/info") == ["en-AU"]
    assert app["apple/info/en-AU"] == {"name": "Tide", "subtitle": "Swell"}
    assert app["apple/ios/review"] == {"first_name": "Example"}
    assert app["play/listing/en-US"] == {"name": "Tide for Android"}
    assert [(each.severity, each.origin.file) for each in app.found] == [("warning", "fastlane/metadata/drafts")]


def test_pitfall_14_new_languages_are_known_and_newer_ones_can_be_named(project: Project) -> None:
    locales = "bn-BD: {}, sl-SI: {}, ur-PK: {}, cy: {apple: {locale: cy-GB}}"
    app = project.app(f"default_locale: cy\nlisting: {{defaults: {{name: Tide}}, locales: {{{locales}}}}}", APPLE)
    assert app.under("apple/info") == ["bn-BD", "cy-GB", "sl-SI", "ur-PK"]
    assert app["apple/app"] == {"default_locale": "cy-GB"}
    assert (app.codes(), app.codes("warning")) == ([], ["unlisted-locale"])


def test_pitfall_16_characters_are_counted_after_trimming(project: Project) -> None:
    project.write(
        {"ar-SA/keywords.txt": "م" * 91, "ar-SA/subtitle.txt": "x" * 30 + "\n", "ja/keywords.txt": "潮" * 101}, "m"
    )
    app = project.app("listing: {from: m}", APPLE)
    (fault,) = app.found
    assert (fault.code, str(fault.origin)) == ("too-long", "m/ja/keywords.txt:1")
    assert app["apple/ios/listing/ja"]["keywords"] == "潮" * 101


def test_pitfall_17_encodings(project: Project) -> None:
    text = "Mareas\nMenú\n"
    project.write(
        {
            "es-ES/description.txt": text.encode(),
            "es-MX/description.txt": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "ca/description.txt": text.encode("latin-1"),
        },
        "m",
    )
    app = project.app("listing: {from: m}", APPLE)
    assert app["apple/ios/listing/es-ES"] == app["apple/ios/listing/es-MX"] == {"description": "Mareas\nMenú"}
    assert "apple/ios/listing/ca" not in app.wants
    done = subprocess.run(
        [sys.executable, "-c", "from storeplan_cli.main import main; main()", "validate"],
        env=os.environ | {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        capture_output=True,
    )
    assert done.returncode == 2
    assert b"m/ca/description.txt:2:4" in done.stderr
    assert b"es-" not in done.stderr


def test_pitfall_18_an_emoji_is_flagged_for_apple_alone(project: Project) -> None:
    project.write({"notes.txt": "\n• Fixes\u200c\n\U0001f6a8 Security"})
    fault = project.locale("release_notes: {file: notes.txt}").one("forbidden-character")
    assert (fault.severity, str(fault.origin)) == ("error", "notes.txt:3")
    assert fault.message == "`release_notes` for en-US holds U+1F6A8, which the App Store refuses."
    own_text = project.locale("description: {file: notes.txt}, apple: {description: • Fixes\u200c}")
    assert own_text.found == []
    assert own_text["play/listing/en-US"]["description"].endswith("\U0001f6a8 Security")


def test_pitfall_19_absent_set_and_cleared_are_three_states(project: Project) -> None:
    project.write(
        {"promotional_text.txt": " \n", "keywords.txt": "tide", "marketing_url.txt": "https://a.b"}, "m/en-US"
    )
    app = project.app("listing: {from: m, locales: {en-US: {marketing_url: null, subtitle: ''}}}", APPLE)
    assert app["apple/ios/listing/en-US"] == {"keywords": "tide", "marketing_url": None}
    assert app["apple/info/en-US"] == {"subtitle": None}
    assert app.found == []


def test_pitfall_38_every_long_text_is_reported_at_once(project: Project) -> None:
    codes = sorted(PLAY_LOCALES.codes)[:44]
    texts = {f"{code}/full_description.txt": "x" * (4001 if code in codes[:10] else 4000) for code in codes}
    project.write(texts, "android")
    project.app("listing: {from: android}", PLAY)
    result = project.run("validate")
    assert result.exit_code == 2
    assert [code for code in codes if f"android/{code}/full_description.txt:1" in result.stderr] == codes[:10]
