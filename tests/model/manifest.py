"""A manifest that can be edited at random, and the facts that it asks for."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from model.facts import (
    BETA_GROUP,
    BETA_TEXT,
    CERTIFICATE,
    MAPS,
    PROFILE,
    Key,
    Rollout,
    beta_build_key,
    device_key,
    tester_key,
)
from storeplan_providers.apple.signing import keys
from support import binaries, media
from support.apple_release import CONTACT, RECENT_ANSWERS
from support.world import APP

LOCALES = ("en-US", "de-DE", "ja")
TESTERS = ("ann@example.com", "bo@example.com", "cy@example.com")
DEVICES = ("00008030-001A2B3C4D5E6F70", "00008030-001A2B3C4D5E6F71")
PLAY_CODES = {"ja": "ja-JP"}
SLOTS = {"iphone-4.7": (750, 1334), "phone": (540, 960), "iphone-6.9": media.IPHONE}
HOMES = {
    "name": ("apple/info", "play/listing"),
    "subtitle": ("apple/info",),
    "privacy_url": ("apple/info",),
    "description": ("apple/ios/listing", "play/listing"),
    "short_description": ("play/listing",),
    "keywords": ("apple/ios/listing",),
    "promotional_text": ("apple/ios/listing",),
    "release_notes": ("apple/ios/listing",),
    "support_url": ("apple/ios/listing",),
}
_SORTS = {"pro": {"type": "subscription", "group": "Pro", "period": "P1Y"}, "coins": {"type": "consumable"}}


@cache
def signing_key():
    return keys.SigningKey.new().pem().decode()


def full_text():
    """All that a review asks of a locale."""
    words = {"name": "Tide", "description": "Tides", "keywords": "tide", "release_notes": "Fixes"}
    return words | {"support_url": "https://example.com/help", "privacy_url": "https://example.com/privacy"}


def picture(folder, slot, name):
    return media.png(folder / slot / f"{name}.png", SLOTS[slot], name)


def checksum(folder, slot, name):
    return hashlib.new("sha256" if slot == "phone" else "md5", picture(folder, slot, name).read_bytes()).hexdigest()


def place(home, locale):
    return f"{home}/{PLAY_CODES.get(locale, locale) if home.startswith('play') else locale}"


def set_key(locale, slot):
    return Key(f"{place('play/images' if slot == 'phone' else 'apple/ios/screenshots', locale)}/{slot}", "files")


@dataclass
class Product:
    price: str = "4.99"
    german: str | None = None
    name: str = "Tide Pro"


@dataclass
class Manifest:
    number: int = 2  # Of the version, and of its builds.
    texts: dict = field(default_factory=lambda: {"en-US": full_text()})
    sets: dict = field(default_factory=lambda: {("en-US", "iphone-6.9"): ["a"]})
    products: dict = field(default_factory=dict)
    apple: dict = field(default_factory=dict)  # By number: any of `submit`, `phased` and `beta`.
    play: dict = field(default_factory=dict)  # By number: the percentage, with 0 for a draft.
    testers: list | None = None  # Of the TestFlight group, if there is one.
    beta_text: str | None = None
    devices: dict = field(default_factory=dict)  # Their names. With none, there is no signing.
    maps: bool = False

    @property
    def version(self):
        return f"{self.number}.0"

    def write(self, world):
        locales = {locale: dict(text) for locale, text in self.texts.items()}
        for (locale, slot), names in self.sets.items():
            files = [str(picture(world.folder, slot, name).relative_to(world.folder)) for name in names]
            locales[locale].setdefault("screenshots", {})[slot] = files
        general = {"copyright": "Example", "content_rights": "DOES_NOT_USE_THIRD_PARTY_CONTENT", "review": CONTACT}
        general["age_rating"] = RECENT_ANSWERS
        app = {
            "version": self.version,
            "apple": {"bundle_id": APP, "categories": {"primary": "WEATHER"}, **general, **self._beta_and_signing()},
            "play": {"package": APP},
            "listing": {"locales": locales},
            "products": {key: _product(world.folder, key, each) for key, each in self.products.items()},
            "releases": self._releases(world.folder),
        }
        world.write({key: value for key, value in app.items() if value})

    def _beta_and_signing(self):
        testflight = {}
        if self.testers is not None:
            testflight["groups"] = {"Beta": {"testers": self.testers, "prune": True}}
        if self.beta_text:
            testflight["locales"] = {"en-US": {"description": self.beta_text}}
        signing = {
            "devices": self.devices,
            "capabilities": {"maps": self.maps},
            "certificates": {"distribution": {"key": {"env": "SIGNING_KEY"}}},
            "profiles": ["ad_hoc"],
        }
        return ({"testflight": testflight} if testflight else {}) | ({"signing": signing} if self.devices else {})

    def _releases(self, folder):
        releases = {f"{number}.0": {} for number in sorted({*self.apple, *self.play})}
        for number, terms in self.apple.items():
            if not (file := folder / f"{number}.ipa").exists():
                binaries.ipa(file, APP, f"{number}.0", number, uses_encryption=False)
            said = {
                "submit": {"submit": True},
                "phased": {"phased": True},
                "beta": {"testflight": {"groups": ["Beta"]}},
            }
            releases[f"{number}.0"]["apple"] = {"ipa": file.name} | {k: v for t in terms for k, v in said[t].items()}
        for number, percent in self.play.items():
            if not (file := folder / f"{number}.aab").exists():
                binaries.aab(file, APP, number, f"{number}.0")
            rollout = f"{percent}%" if percent else "draft"
            releases[f"{number}.0"]["play"] = {"track": "production", "bundle": file.name, "rollout": rollout}
        return releases

    def facts(self, folder):
        """None asks for an empty field."""
        facts = {Key("apple/ios/version", "version"): self.version}
        for locale, text in self.texts.items():
            facts |= {Key(place(home, locale), name): value for name, value in text.items() for home in HOMES[name]}
        for (locale, slot), names in self.sets.items():
            facts[set_key(locale, slot)] = tuple(checksum(folder, slot, name) for name in names)
        for key, product in self.products.items():
            facts[Key(f"apple/product/{key}", "id")] = key
            for address in (f"apple/product/{key}", f"play/product/{key}"):
                facts[Key(f"{address}/locale/en-US", "name")] = product.name
                facts[Key(f"{address}/locale/en-US", "description")] = "Every forecast"
                amounts = {"US": product.price, "DE": product.german}
                facts |= {Key(f"{address}/price", "prices", at): Decimal(each) for at, each in amounts.items() if each}
        return facts | self._release_facts() | self._beta_and_signing_facts()

    def _beta_and_signing_facts(self):
        facts = {BETA_TEXT: self.beta_text} if self.beta_text else {}
        if self.testers is not None:
            facts |= {BETA_GROUP: True} | {tester_key(each): each in self.testers or None for each in TESTERS}
        if self.devices:
            facts |= {device_key(udid): name for udid, name in self.devices.items()}
            facts |= {CERTIFICATE: True, MAPS: self.maps or None, PROFILE: tuple(sorted(self.devices))}
        return facts

    def _release_facts(self):
        facts = {}
        if (terms := self.apple.get(self.number)) is not None:
            facts[Key(f"apple/ios/build/{self.version}", "build")] = str(self.number)
            if terms != ["beta"]:  # A build for TestFlight alone goes into no version.
                facts[Key(f"apple/ios/attach/{self.version}", "build")] = str(self.number)
            keys_of_terms = {
                "submit": Key(f"apple/ios/submission/{self.version}", "submit"),
                "phased": Key(f"apple/ios/release/{self.version}", "phased"),
                "beta": beta_build_key(self.version),
            }
            facts |= {keys_of_terms[name]: True for name in terms}
        # The newest entry that is not a draft counts, and a draft that is newer still.
        newest = max((number for number, percent in self.play.items() if percent), default=None)
        for number in {newest, max(self.play, default=None)} - {None}:
            facts[Key(f"play/releases/{number}.0/production", "rollout")] = Rollout(self.play[number] / 100)
        return facts


def _product(folder, key, product):
    media.png(folder / "review.png", (640, 920), "review")
    own = {
        "price": f"{product.price} USD",
        "territories": ["US", "DE"],
        "locales": {"en-US": {"name": product.name, "description": "Every forecast"}},
        "review": {"screenshot": "review.png"},
    }
    own |= {"existing_subscribers": "keep"} if key == "pro" else {}
    return _SORTS[key] | own | ({"prices": {"DE": f"{product.german} EUR"}} if product.german else {})
