"""What the stores hold, flattened from the sandbox's ground truth. Nothing here comes from storeplan."""

from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from support.sandbox_apple import apple_products
from support.sandbox_releases import apple_releases, apple_signing, play_releases
from support.world import APP

EDITABLE = ("PREPARE_FOR_SUBMISSION", "READY_FOR_REVIEW", "REJECTED", "METADATA_REJECTED", "DEVELOPER_REJECTED")
APPLE_NAMES = {
    "whatsNew": "release_notes",
    "promotionalText": "promotional_text",
    "supportUrl": "support_url",
    "privacyPolicyUrl": "privacy_url",
}
PLAY_NAMES = {"title": "name", "shortDescription": "short_description", "fullDescription": "description"}
_SLOTS = {"APP_IPHONE_47": "iphone-4.7", "APP_IPHONE_67": "iphone-6.9", "phoneScreenshots": "phone"}
_TERRITORIES = {"USA": "US", "DEU": "DE"}
_PLAY_REGIONS = ("regionalConfigs", "regionalPricingAndAvailabilityConfigs")


class Key(NamedTuple):
    address: str  # Below the app.
    field: str
    part: str = ""  # A price's territory.


BETA_TEXT = Key("apple/testflight/info/en-US", "description")
BETA_GROUP = Key("apple/testflight/group/Beta", "exists")
CERTIFICATE = Key("apple/signing/certificate/distribution", "exists")
MAPS = Key(f"apple/signing/capabilities/{APP}", "maps")
# Its value is the devices for which there must be a profile. Older profiles stay, so it is no fact of the store's.
PROFILE = Key(f"apple/signing/profile/{APP}/ios/ad_hoc", "devices")


def device_key(udid):
    return Key(f"apple/signing/device/{udid}", "name")


def tester_key(email):
    return Key("apple/testflight/group/Beta/tester", "member", email)


def beta_build_key(version):
    return Key(f"apple/ios/testflight/{version}/group/Beta", "handed_out")


class Rollout(NamedTuple):
    share: float
    halted: bool = False


class Truth:
    """`facts` has no entry for what is empty. `doubled` names whatever exists twice.

    `superseded` holds each price that has a later one on its timeline, with its key.
    """

    def __init__(self, store):
        self.facts, self.doubled, self.superseded = {}, [], set()
        self.apple, self.play = store.apple(APP), store.play(APP)
        self.version = self.apple["versions"][-1]
        self.shop, self.releases = apple_products(store, APP), apple_releases(store, APP)
        self.tracks = play_releases(store, APP)["tracks"]
        self.signing = apple_signing(store)
        self._apple_listing()
        self._apple_releases()
        self._apple_products()
        self._testflight()
        self._signing()
        self._play_listing()
        self._play_products(store.play_products(APP))

    def get(self, key):
        return self.facts.get(key)

    @property
    def products(self):
        return [*self.shop["purchases"], *(each for group in self.shop["groups"] for each in group["subscriptions"])]

    @property
    def in_review(self):
        return any(each["state"] in ("WAITING_FOR_REVIEW", "IN_REVIEW") for each in self.releases["submissions"])

    def _put(self, address, field, value, part=""):
        if value not in (None, "", ()):
            self.facts[Key(address, field, part)] = value

    def _once(self, what, keys):
        self.doubled += [(what, key) for key, count in Counter(keys).items() if count > 1]

    def _texts(self, address, row, names):
        for name, value in row.items():
            if name not in ("id", "locale", "language") and isinstance(value, str):
                self._put(address, names.get(name, name), value)

    def _apple_listing(self):
        self._once("version", (each["versionString"] for each in self.apple["versions"]))
        self._put("apple/ios/version", "version", self.version["versionString"])
        for folder, owner in (("apple/info", self.apple["infos"][-1]), ("apple/ios/listing", self.version)):
            self._once(folder, (each["locale"] for each in owner["localizations"]))
            for row in owner["localizations"]:
                self._texts(f"{folder}/{row['locale']}", row, APPLE_NAMES)
        for row in self.version["localizations"]:
            self._once("set", (each["screenshotDisplayType"] for each in row["screenshotSets"]))
            for each in row["screenshotSets"]:
                address = f"apple/ios/screenshots/{row['locale']}/{_SLOTS[each['screenshotDisplayType']]}"
                files = [asset["sourceFileChecksum"] for asset in each["assets"]]
                self._put(address, "files", tuple(files))
                self._once(address, filter(None, files))

    def _apple_releases(self):
        told = self.releases
        self._once("upload", (each["cfBundleVersion"] for each in told["uploads"] if each["state"] == "COMPLETE"))
        self._once("open submission", ("iOS" for each in told["submissions"] if each["state"] != "COMPLETE"))
        for each in told["builds"]:
            self._put(f"apple/ios/build/{each['version']}", "build", each["build"])
        newest = told["versions"][-1]
        name = newest["versionString"]
        self._put(f"apple/ios/attach/{name}", "build", newest["build"])
        self._put(f"apple/ios/release/{name}", "phased", bool(newest["phasedRelease"]) or None)
        self._put(f"apple/ios/submission/{name}", "submit", newest["state"] not in EDITABLE or None)

    def _testflight(self):
        told = self.releases
        self._once("beta group", (each["name"] for each in told["groups"]))
        self._once("tester", (each["email"] for each in told["testers"]))
        self._once("beta text", (each["locale"] for each in told["betaLocalizations"]))
        for row in told["betaLocalizations"]:
            self._put(*BETA_TEXT[:2], row["description"])
        for group in told["groups"]:
            self.facts[BETA_GROUP] = True
            self.facts |= dict.fromkeys(map(tester_key, group["testers"]), True)
            self.facts |= {beta_build_key(each.split()[0]): True for each in group["builds"]}

    def _signing(self):
        told = self.signing
        self._once("device", (each["udid"] for each in told["devices"]))
        self._once("certificate", (each["certificateType"] for each in told["certificates"]))
        self.facts |= {device_key(each["udid"]): each["name"] for each in told["devices"]}
        if told["certificates"]:
            self.facts[CERTIFICATE] = True
        if any(each["capabilityType"] == "MAPS" for bundle in told["bundleIds"] for each in bundle["capabilities"]):
            self.facts[MAPS] = True
        self.profiles = [tuple(each["devices"]) for each in told["profiles"] if each["profileState"] == "ACTIVE"]
        self._once("profile", self.profiles)

    def _apple_products(self):
        self._once("group", (each["referenceName"] for each in self.shop["groups"]))
        self._once("product", (each["productId"] for each in self.products))
        for product in self.products:
            address = f"apple/product/{product['productId']}"
            self._put(address, "id", product["productId"])
            for row in _product_texts(product["versions"]):
                self._texts(f"{address}/locale/{row['locale']}", row, {})
            rows = product.get("prices") or (product.get("priceSchedule") or {}).get("prices", ())
            self._once(f"{address}/price", ((each["territory"], each["startDate"]) for each in rows))
            for row in sorted(rows, key=lambda row: row["startDate"] or ""):
                territory = _TERRITORIES.get(row["territory"], row["territory"])
                key = Key(f"{address}/price", "prices", territory)
                self.superseded |= {(key, self.facts[key])} if key in self.facts else set()
                self.facts[key] = Decimal(row["customerPrice"])

    def _play_listing(self):
        for language, row in self.play["listings"].items():
            self._texts(f"play/listing/{language}", row, PLAY_NAMES)
        for language, sets in self.play["images"].items():
            for kind, images in sets.items():
                files = tuple(each["sha256"] for each in images)
                self._put(f"play/images/{language}/{_SLOTS[kind]}", "files", files)
                self._once(f"play/images/{language}", files)
        for track, releases in self.tracks.items():
            self._once(track, (code for each in releases for code in each["versionCodes"]))
            for each in releases:
                share = each.get("userFraction") or int(each["status"] == "completed")
                self._put(
                    f"play/releases/{each['name']}/{track}", "rollout", Rollout(share, each["status"] == "halted")
                )

    def _play_products(self, shop):
        for key, product in (shop["subscriptions"] | shop["one_time_products"]).items():
            for language, row in product["listings"].items():
                self._texts(f"play/product/{key}/locale/{language}", row, PLAY_NAMES)
            plans = product.get("basePlans") or product["purchaseOptions"]
            self._once("plan", [key] * len(plans))
            for region, config in (
                each for plan in plans.values() for name in _PLAY_REGIONS for each in plan.get(name, {}).items()
            ):
                self._put(f"play/product/{key}/price", "prices", Decimal(config["price"].split()[0]), region)


def _product_texts(versions):
    """Apple starts a new version empty. Until it says anything of its own, the approved text stands."""

    def wording(version):
        return {(row["locale"], row["name"], row.get("description")) for row in version["localizations"]}

    if len(versions) > 1 and wording(versions[-1]) <= wording(versions[-2]):
        return versions[-2]["localizations"]
    return versions[-1]["localizations"] if versions else ()
