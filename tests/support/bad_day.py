"""A first push to both stores on a bad day, judged by what the stores hold afterwards. A benchmark uses it too."""

import hashlib
import re
import subprocess
import time
from dataclasses import dataclass, field

from storeplan_providers.model.locales import APPLE_LOCALES, PLAY_LOCALES
from support import binaries, media
from support.sandbox_apple import apple_products
from support.sandbox_releases import apple_releases, play_releases
from support.world import APP

VERSION, BUILD = "2.0", 7
MOST_UPLOADS = 1.1  # Times those that are needed.
PRICES = {"coins": "0.99", "lifetime": "79.99", "pro.monthly": "4.99", "pro.yearly": "39.99"}
_SIZES = {"iphone-4.7": (750, 1334), "phone": (540, 960)}
_OUT_OF_QUOTA = re.compile(r"quota is used up|daily quota")


@dataclass
class Push:
    needed: int  # Uploads.
    exits: list[int] = field(default_factory=list)
    output: str = ""
    seconds: float = 0
    requests: int = 0
    errors: int = 0
    uploads: int = 0
    faults: list[str] = field(default_factory=list)  # Empty if it met every goal.


def push(world, locales, images):
    """Applies, and once more if the first run asks for that. Only a quota is a good reason for it to ask."""
    texts = _declare(world, locales, images)
    # Each image and the build on both stores, and each product's screenshot for Apple's reviewer.
    result = Push(needed=2 * (locales * images + 1) + len(PRICES))
    started = time.monotonic()
    if _apply(world, result) == 5:
        if not _OUT_OF_QUOTA.search(result.output):
            result.faults.append("a second run, not for a quota")
        world.store.advance(3600)
        _apply(world, result)
    result.seconds = time.monotonic() - started
    requests = world.store.requests()
    result.requests, result.uploads = len(requests), sum(map(_carries_a_file, requests))
    result.errors = sum(each["status"] in (500, 503) for each in requests)
    if result.exits[-1]:
        result.faults.append(f"exit {result.exits[-1]}")
    if result.uploads > MOST_UPLOADS * result.needed:
        result.faults.append("too many uploads")
    checks = {**_listings(world, texts), **_products(world), **_builds(world)}
    result.faults += [f"wrong: {name}" for name, (held, wanted) in checks.items() if held != wanted]
    return result


def _apply(world, result):
    arguments = ("apply", "--yes", "--allow", "price,publish,overwrite", "--wait", "10m")
    with world.spawn(*arguments, stderr=subprocess.STDOUT) as process:
        result.output += process.communicate()[0]
    result.exits.append(process.returncode)
    return process.returncode


def _carries_a_file(request):
    """Whatever the answer was."""
    return request["service"] == "upload" or ("/upload/" in request["path"] and request["bytes"] > 0)


def _declare(world, locales, images):
    shared = [code for code in APPLE_LOCALES.codes if PLAY_LOCALES.resolve(code)]
    codes = sorted(shared, key=lambda code: (code != "en-US", code))[:locales]
    assert len(codes) == locales
    texts = {}
    for code in codes:
        pictures = {slot: [f"{slot}/{code}-{number}.png" for number in range(images)] for slot in _SIZES}
        for slot, names in pictures.items():
            for name in names:
                media.png(world.folder / name, _SIZES[slot], name)
        words = {"name": "Tide", "short_description": f"Tides, {code}", "description": f"Tides and swell, {code}"}
        texts[code] = words | {"screenshots": pictures}
    media.png(world.folder / "paywall.png", (750, 1334), "paywall")
    binaries.ipa(world.folder / "app.ipa", APP, VERSION, BUILD, uses_encryption=False)
    binaries.aab(world.folder / "app.aab", APP, BUILD, VERSION)
    terms = {
        "coins": {"type": "consumable"},
        "lifetime": {"type": "non_consumable"},
        "pro.monthly": {"type": "subscription", "group": "Pro", "period": "P1M"},
        "pro.yearly": {"type": "subscription", "group": "Pro", "period": "P1Y"},
    }
    for name, product in terms.items():
        product["price"], product["review"] = f"{PRICES[name]} USD", {"screenshot": "paywall.png"}
        product["locales"] = {"en-US": {"name": name.title(), "description": "Every forecast"}}
    release = {"apple": {"ipa": "app.ipa"}, "play": {"track": "internal", "bundle": "app.aab"}}
    stores = {"apple": {"bundle_id": APP}, "play": {"package": APP}}
    world.write(
        stores | {"version": VERSION, "listing": {"locales": texts}, "products": terms, "releases": {VERSION: release}}
    )
    return texts


def _listings(world, texts):
    """Like the next two: for each thing, what the store holds and what it should. Lists, so that a duplicate shows."""

    def sums(code, slot):
        files = (world.folder / name for name in texts[code]["screenshots"][slot])
        return [hashlib.new("sha256" if slot == "phone" else "md5", file.read_bytes()).hexdigest() for file in files]

    apple, play = world.store.apple(APP), world.store.play(APP)
    on_apple = [
        (
            each["locale"],
            each["description"],
            [[shot["sourceFileChecksum"] for shot in group["assets"]] for group in each["screenshotSets"]],
        )
        for each in apple["versions"][-1]["localizations"]
    ]
    on_play = [
        (
            language,
            listing.get("fullDescription"),
            [each["sha256"] for each in play["images"].get(language, {}).get("phoneScreenshots", ())],
        )
        for language, listing in play["listings"].items()
    ]
    return {
        "App Store versions": ([each["versionString"] for each in apple["versions"]], ["1.0", VERSION]),
        "App Store listings": (
            sorted(on_apple),
            sorted((code, text["description"], [sums(code, "iphone-4.7")]) for code, text in texts.items()),
        ),
        "Play listings": (
            sorted(on_play),
            sorted(
                (PLAY_LOCALES.resolve(code), text["description"], sums(code, "phone")) for code, text in texts.items()
            ),
        ),
        "Play commits": (play["commits"], 1),
    }


def _products(world):
    apple, play = apple_products(world.store, APP), world.store.play_products(APP)
    subscriptions = [each for group in apple["groups"] for each in group["subscriptions"]]
    on_apple = [
        (
            each["productId"],
            [
                price["customerPrice"]
                for price in (each.get("priceSchedule") or each).get("prices", ())
                if price["territory"] == "USA"
            ],
            each["state"],
        )
        for each in (*apple["purchases"], *subscriptions)
    ]
    on_play = [
        (name, offer["state"], offer[regions]["US"]["price"])
        for sort, offers, regions in (
            ("one_time_products", "purchaseOptions", "regionalPricingAndAvailabilityConfigs"),
            ("subscriptions", "basePlans", "regionalConfigs"),
        )
        for name, product in play[sort].items()
        for offer in product.get(offers, {}).values()
    ]
    return {
        "App Store groups": ([each["referenceName"] for each in apple["groups"]], ["Pro"]),
        "App Store products": (
            sorted(on_apple),
            [(name, [price], "READY_TO_SUBMIT") for name, price in PRICES.items()],
        ),
        "Play products": (sorted(on_play), [(name, "ACTIVE", f"{price} USD") for name, price in PRICES.items()]),
    }


def _builds(world):
    apple, play = apple_releases(world.store, APP), play_releases(world.store, APP)
    uploads = [each["cfBundleVersion"] for each in apple["uploads"] if each["cfBundleShortVersionString"] == VERSION]
    return {
        "App Store build": ((uploads, apple["versions"][-1]["build"]), ([str(BUILD)], str(BUILD))),
        "Play release": ([each["versionCodes"] for each in play["tracks"].get("internal", ())], [[str(BUILD)]]),
    }
