"""Translations whose source has changed since they did, by git's history."""

import csv
import json

import pytest
import yaml

from listings import shop
from releases.play_desk import build, held, ship
from releases.test_release_notes import SUPPLY, changelogs
from storeplan_providers.model.apple_vocabulary import HOW_OFTEN, WHETHER
from support import apple_release
from support.world import APP

PLAY = {"track": "production", "bundle": "app.aab", "rollout": "20%"}


def warnings(world):
    found = world.run("validate", "--format", "json").expect(0).json["diagnostics"]
    return [each["message"] for each in found if each["code"].startswith("stale-")]


def app_of(world):
    return yaml.safe_load((world.folder / "storeplan.yaml").read_text("utf-8"))["apps"]["tide"]


def write_listing(world, english, german="Gezeiten", french="Marées", **more):
    texts = {"en-US": english, "de": german, "fr": french}
    locales = {code: {"description": text} for code, text in texts.items()}
    world.write({"apple": {"bundle_id": APP}, "play": {"package": APP}, "listing": {"locales": locales, **more}})


def write_notes(world, english, german, version="2.1", **release):
    build(world, 6, version)
    locales = {"en-US": {"release_notes": english}, "de": {"release_notes": german}}
    releases = {version: {"play": PLAY, **release}}
    world.write({"play": {"package": APP}, "listing": {"locales": locales}, "releases": releases})


def play_notes(world):
    releases = [each for each in held(world)["tracks"]["production"] if each["name"] != "1.0"]
    return {each["language"]: each["text"] for release in releases for each in release["releaseNotes"]}


def test_each_translation_is_named_until_it_changes_or_is_checked(world):
    write_listing(world, "Tides")
    world.commit()
    assert warnings(world) == []
    write_listing(world, "Tides and swell")
    both = ["`description` has changed in en-US since it was translated into de, fr."]
    assert warnings(world) == both
    world.commit()
    assert warnings(world) == both
    assert "translated into de, fr" in " ".join(world.run("plan").text.split())
    write_listing(world, "Tides and swell", "Gezeiten und Wellen")
    world.commit()
    assert warnings(world) == ["`description` has changed in en-US since it was translated into fr."]
    write_listing(world, "Tides and swell", "Gezeiten und Wellen", translations_checked="2027-01-02")
    world.commit()
    assert warnings(world) == []
    write_listing(world, "Tides, swell and wind", "Gezeiten und Wellen", translations_checked="2027-01-02")
    assert warnings(world) == both


def test_moving_and_reformatting_a_text_is_no_change(world):
    write_listing(world, "Tides")
    world.commit()
    manifest = world.folder / "storeplan.yaml"
    manifest.write_bytes(
        b"# Tide\r\n" + manifest.read_bytes().replace(b": Tides\n", b': "Tides"  # Short.\n').replace(b"\n", b"\r\n")
    )
    world.commit()
    assert warnings(world) == []
    (world.folder / "en.txt").write_text("Tides\n")
    write_listing(world, {"file": "en.txt"})
    world.commit()
    (world.folder / "en.txt").write_bytes(b"\xef\xbb\xbfTides\r\n\r\n")
    assert warnings(world) == []
    (world.folder / "en.txt").write_text("Waves\n")
    assert len(warnings(world)) == 1


def test_a_line_added_to_a_long_text_is_a_change(world):
    text = "format: 1\napps:\n  tide:\n    play: {package: com.example.tide}\n    listing:\n      locales:\n"
    text += "        de: {description: Gezeiten}\n        en-US:\n          description: |\n            Tides\n"
    for ending, stale in (("            Swell\n", 0), ("", 1)):
        (world.folder / "storeplan.yaml").write_text(text + ending)
        world.commit()
        assert len(warnings(world)) == stale


def test_a_source_that_goes_back_to_an_old_text_leaves_its_translation_stale(world):
    for english, german in (("Fixes", "Korrekturen"), ("Maps", "Karten"), ("Fixes", "Karten")):
        write_notes(world, english, german)
        world.commit()
    assert warnings(world) == ["The release notes of 2.1 have changed in en-US since they were written in de."]


@pytest.mark.parametrize(
    ("german", "line", "sent"),
    [
        ("Karten", {}, "Karten"),
        ("Diagramme", {"notes_confirmed": ["de"]}, "Diagramme"),
        ("Diagramme", {"notes_confirmed": True}, "Diagramme"),
        ("Diagramme", {"notes_from_default": ["de"]}, "Maps"),
        ("Diagramme", {"notes_from_default": True}, "Maps"),
    ],
)
def test_stale_notes_hold_a_first_rollout_until_they_are_settled(world, german, line, sent):
    write_notes(world, "Charts", "Diagramme", "2.0")
    world.commit()
    write_notes(world, "Maps", "Diagramme")
    world.commit()
    assert "`notes_from_default: [de]`" in " ".join(ship(world, code=3).text.split())
    assert play_notes(world) == {}
    write_notes(world, "Maps", german, **line)
    ship(world)
    assert play_notes(world) == {"en-US": "Maps", "de-DE": sent}
    world.assert_settled()


def test_a_rollout_that_has_started_is_not_held(world):
    write_notes(world, "Mpas", "Karten")
    world.commit()
    ship(world)
    write_notes(world, "Maps", "Karten", play=PLAY | {"rollout": "50%"})
    ship(world)
    assert play_notes(world) == {"en-US": "Maps", "de-DE": "Karten"}


@pytest.mark.parametrize("keeps_old_entry", [True, False])
def test_notes_copied_from_the_last_release_are_stale(world, keeps_old_entry):
    releases = {"2.0": {"release_notes": {"en-US": "Charts", "de": "Diagramme", "fr": "Graphiques"}, "play": PLAY}}
    world.write({"play": {"package": APP}, "releases": releases})
    world.commit()
    new = {"2.1": {"release_notes": {"en-US": "Maps", "de": "Diagramme", "fr": "Cartes"}, "play": dict(PLAY)}}
    world.write({"play": {"package": APP}, "releases": releases | new if keeps_old_entry else new})
    world.commit()
    assert warnings(world) == ["The release notes of 2.1 have changed in en-US since they were written in de-DE."]


def test_the_listings_old_notes_are_stale_beside_a_releases_own(world):
    write_notes(world, "Charts", "Diagramme", "2.0")
    world.commit()
    write_notes(world, "Charts", "Diagramme", release_notes={"en-US": "Maps"})
    assert len(warnings(world)) == 1


def test_missing_history_holds_nothing(world):
    for english in ("Charts", "Maps"):
        write_notes(world, english, "Diagramme")
        world.commit()
    shallow = world.beside()
    world.git("clone", "--depth", "1", world.folder.as_uri(), shallow.folder)
    assert (len(warnings(world)), warnings(shallow)) == (1, [])
    ship(shallow)
    assert play_notes(world) == {"en-US": "Maps", "de-DE": "Diagramme"}


def test_stale_notes_hold_a_submission(world):
    def write(english, **line):
        apple_release.write_complete(world, {"2.0": apple_release.SHIP}, text={"release_notes": english})
        app = app_of(world)
        app["listing"]["locales"]["de"] = apple_release.TEXT | {"name": "Gezeiten", "release_notes": "Diagramme"}
        app["releases"]["2.0"] |= line
        world.write(app)

    apple_release.ipa(world)
    write("Charts")
    world.commit()
    write("Maps")
    assert "since they were written in de." in " ".join(ship(world, code=3).text.split())
    assert apple_release.submissions(world) == []
    write("Maps", notes_from_default=["de"])
    ship(world)
    assert [state for state, _ in apple_release.submissions(world)] == ["WAITING_FOR_REVIEW"]
    assert shop.text(world, "de-DE")["whatsNew"] == "Maps"


def test_the_translators_sheet_marks_stale_texts_and_carries_a_releases_notes_both_ways(world):
    def write(english):
        locales = {"en-US": {"description": english}, "de": {"description": "Gezeiten"}, "fr": {}}
        releases = {"2.1": {"release_notes": {"en-US": english, "de": "Diagramme"}}}
        stores = {"apple": {"bundle_id": APP}, "play": {"package": APP}}
        world.write({**stores, "listing": {"locales": locales}, "releases": releases})

    write("Charts")
    world.commit()
    write("Maps")
    sheet = world.folder / "texts.csv"
    assert "Marked as stale: 2 texts." in world.run("export", "--to", "csv", "--out", sheet).expect(0).text
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["item"], row["locale"]): row for row in csv.DictReader(file)}
    assert [key for key, row in rows.items() if "Stale" in row["note"]] == [("listing", "de"), ("release 2.1", "de")]
    rows["release 2.1", "de"]["text"], rows["release 2.1", "fr"]["text"] = "Karten", "Cartes"
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows["listing", "de"]))
        writer.writeheader()
        writer.writerows(rows.values())
    world.run("import", "--from", sheet).expect(0)
    assert app_of(world)["releases"]["2.1"]["release_notes"] == {"en-US": "Maps", "de": "Karten", "fr": "Cartes"}


@pytest.mark.parametrize(("changed", "code"), [("default", 3), ("code6", 3), ("code1", 0)])
def test_stale_changelogs_hold_a_promotion_that_has_no_binary(world, changed, code):
    build(world, 6, "2.1")
    for locale in ("en-US", "de-DE"):
        changelogs(world, locale, **{"code1": f"First in {locale}", changed: f"Charts in {locale}"})
    beta = {"track": "beta", "bundle": "app.aab"}
    world.write({**SUPPLY, "releases": {"2.1": {"play": beta}}})
    ship(world)
    (world.folder / "app.aab").unlink()
    world.commit()
    changelogs(world, **{changed: "Maps"})
    world.write({**SUPPLY, "releases": {"2.1": {"play": [beta, {"track": "production", "rollout": "20%"}]}}})
    ship(world, code=code)
    assert len(held(world)["tracks"]["production"]) == (1 if code else 2)


def test_default_txt_is_no_translation_of_a_builds_changelog(world):
    build(world, 6, "2.1")
    changelogs(world, code6="Mpas")
    changelogs(world, "de-DE", default="Korrekturen")
    world.write({**SUPPLY, "releases": {"2.1": {"play": PLAY}}})
    world.commit()
    changelogs(world, code6="Maps")
    ship(world)
    assert play_notes(world) == {"en-US": "Maps", "de-DE": "Korrekturen"}


@pytest.mark.parametrize(("english", "german", "stale"), [("Fixes", "Karten", 1), ("Bug fixes", "Korrekturen", 0)])
def test_the_texts_of_another_app_in_the_file_are_not_this_apps_history(world, english, german, stale):
    def write(**apps):
        for name, texts in apps.items():
            locales = {code: {"release_notes": text} for code, text in zip(("en-US", "de"), texts, strict=True)}
            store = {"package": f"com.example.{name}"}
            apps[name] = {"play": store, "listing": {"locales": locales}, "releases": {"2.1": {"play": dict(PLAY)}}}
        (world.folder / "storeplan.yaml").write_text(yaml.safe_dump({"format": 1, "apps": apps}))
        world.commit()

    write(tide=("Maps", "Karten"), surf=("Fixes", "Korrekturen"))
    write(tide=(english, german), surf=("Fixes", "Korrekturen"))
    assert len(warnings(world)) == stale


def test_stale_notes_are_seen_in_an_eas_file(world):
    world.write({"apple": {"bundle_id": APP}, "listing": {"from": "store.config.json"}})
    for english in ("Charts", "Maps"):
        info = {"en-US": {"releaseNotes": english}, "de-DE": {"releaseNotes": "Diagramme"}}
        config = {"configVersion": 0, "apple": {"info": info}}
        (world.folder / "store.config.json").write_text(json.dumps(config, indent="\t"))
        world.commit()
    assert len(warnings(world)) == 1


def test_a_renamed_app_keeps_its_history(world):
    write_listing(world, "Tides")
    world.commit()
    write_listing(world, "Tides and swell")
    world.commit()
    manifest = world.folder / "storeplan.yaml"
    manifest.write_text(manifest.read_text("utf-8").replace("  tide:", "  surf:"), "utf-8")
    assert len(warnings(world)) == 1


def test_a_first_version_sends_no_notes_and_so_is_not_held_by_them(world):
    world.reset(new=True)
    apple_release.ipa(world, "1.0")
    rating = dict.fromkeys(HOW_OFTEN, "NONE") | dict.fromkeys(WHETHER, False)
    selling = {"age_rating": rating, "price": "free", "territories": ["US"]}
    for english in ("Charts", "Maps"):
        apple_release.write_complete(world, {"1.0": apple_release.SHIP}, selling, {"release_notes": english})
        app = app_of(world)
        app["listing"]["locales"]["de"] = apple_release.TEXT | {"name": "Gezeiten", "release_notes": "Diagramme"}
        world.write(app)
        world.commit()
    assert apple_release.blocks(world) == {}


def test_a_templates_stale_notes_are_named_unless_the_app_has_its_own_translation(world):
    def write(english, **own):
        locales = {"en-US": {"release_notes": english}, "de": {"release_notes": "Diagramme"}}
        shared = {"play": {"package": "com.example.${app}"}, "listing": {"locales": locales}}
        templates = {"base": {**shared, "releases": {"2.1": {"play": PLAY}}}}
        app = {"template": "base", "listing": {"locales": own}}
        world.write(app, templates=templates)
        world.commit()

    write("Charts for ${app}")
    write("Maps for ${app}")
    assert len(warnings(world)) == 1
    write("Maps for ${app}", de={"release_notes": "Karten"})
    assert warnings(world) == []
