"""fastlane's deliver and supply, where `FASTLANE` names an installed one."""

import pytest
from deepdiff import DeepDiff

from peers.clients import assert_pulled_unchanged
from support import fastlane, media, namespace
from support.world import APP

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (fastlane.FASTLANE and namespace.available()), reason="needs FASTLANE and a namespace"),
]

LOCALES = {"en-US": ("en-US", "Tides"), "de-DE": ("de-DE", "Gezeiten & Dünung"), "ja": ("ja-JP", "潮汐と波")}
APP_TEXTS = {
    "copyright": "2027 Example",
    "primary_category": "WEATHER",
    "secondary_category": "SPORTS",
    "review_information/first_name": "App",
    "review_information/last_name": "Review",
    "review_information/phone_number": "+1 555 555 0100",
    "review_information/email_address": "review@example.com",
    "review_information/notes": "No sign-in is needed.",
}
# What the store makes up, or a tool chooses and no customer sees.
UNSEEN = {"id", "url", "createdDate", "assetToken", "imageAsset", "uploadOperations", "fileName"}


def write_texts(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.txt").write_text(f"{text}\n")


def deliver_folders(world):
    metadata = world.folder / "fastlane/metadata"
    write_texts(metadata, APP_TEXTS)
    for locale, (_, word) in LOCALES.items():
        texts = dict.fromkeys(("name", "subtitle", "promotional_text", "release_notes"), word)
        texts |= {f"{name}_url": f"https://example.com/{name}" for name in ("support", "marketing", "privacy")}
        write_texts(metadata / locale, texts | {"description": f"{word}\n\n  - “{word}”", "keywords": "tide,surf"})
        for name, size in (("1", media.IPHONE), ("2", media.IPHONE), ("10", media.IPHONE), ("pad", (2064, 2752))):
            media.png(world.folder / f"fastlane/screenshots/{locale}/{name}.png", size, locale + name)
    world.write({"version": "1.1", "apple": {"bundle_id": APP}, "listing": {"from": ["fastlane"]}})


def supply_folders(world):
    for locale, word in LOCALES.values():
        folder = world.folder / "fastlane/metadata/android" / locale
        write_texts(folder, {"title": word, "short_description": word, "full_description": f"{word}\n\n<b>{word}</b>"})
        media.png(folder / "images/icon.png", (512, 512), locale, alpha=True)
        media.png(folder / "images/featureGraphic.png", (1024, 500), locale)
        for name in "123":
            media.png(folder / f"images/phoneScreenshots/{name}.png", media.PHONE, locale + name)
    world.write({"play": {"package": APP}, "listing": {"from": ["fastlane"]}})


def run(world, words):
    world.namespace.run(words, world.folder, fastlane.settings()).expect(0)


def seen(value):
    if isinstance(value, dict):
        return {name: seen(each) for name, each in value.items() if name not in UNSEEN}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        keys = [key for key in ("locale", "screenshotDisplayType") if key in value[0]]
        return {each[keys[0]]: seen(each) for each in value} if keys else [*map(seen, value)]
    return value


def texts(world):
    root = world.folder / "fastlane/metadata"
    found = {path.relative_to(root).as_posix(): path.read_text().strip() for path in root.rglob("*.txt")}
    return {name: text for name, text in found.items() if text}


def images(world):
    return sum(1 for _ in (world.folder / "fastlane").rglob("*.png"))


def test_deliver_and_storeplan_leave_the_same_store(world):
    deliver_folders(world)
    run(world, fastlane.deliver_push(world.namespace, world.folder, APP, "1.1"))
    theirs = seen(world.store.apple(APP))
    world.run("plan", "--check").expect(0)
    assert "Gezeiten & Dünung" in assert_pulled_unchanged(world, "--bundle-id", APP)
    world.reset()
    world.apply("--allow", "overwrite").expect(0)
    assert DeepDiff(theirs, seen(world.store.apple(APP)), verbose_level=2) == {}


def test_deliver_downloads_what_storeplan_pushed(world):
    world.store.advance(2 * 86400)  # deliver tells the latest version by the day on which it was made.
    deliver_folders(world)
    world.apply("--allow", "overwrite").expect(0)
    reader = world.beside()
    for command in ("download_metadata", "download_screenshots"):
        run(reader, fastlane.deliver(world.namespace, reader.folder, APP, command))
    assert (texts(reader), images(reader)) == (texts(world), images(world))


def test_supply_and_storeplan_leave_the_same_store(world):
    supply_folders(world)
    run(world, fastlane.supply_push(world.namespace, APP))
    theirs = seen(world.store.play(APP))
    world.run("plan", "--check").expect(0)
    assert "Gezeiten & Dünung" in assert_pulled_unchanged(world, "--package", APP)
    world.reset()
    world.apply("--allow", "overwrite").expect(0)
    # The one difference: supply sends the line break that ends a file, even in a title.
    assert theirs["listings"]["en-US"]["title"] == "Tides\n"
    theirs["listings"] = {
        language: {name: text.removesuffix("\n") for name, text in listing.items()}
        for language, listing in theirs["listings"].items()
    }
    assert DeepDiff(theirs, seen(world.store.play(APP)), verbose_level=2) == {}


def test_supply_downloads_what_storeplan_pushed(world):
    supply_folders(world)
    world.apply("--allow", "overwrite").expect(0)
    reader = world.beside()
    run(reader, fastlane.supply(world.namespace, APP, "init"))
    assert (texts(reader), images(reader)) == (texts(world), images(world))
