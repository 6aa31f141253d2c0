"""A manifest that is fit for App Review, and the sandbox's truth about releases in a form that is short to assert."""

from support import binaries, media
from support.sandbox_releases import apple_releases
from support.world import APP

PUBLISH = "--allow", "publish"
SHIP = {"ipa": "build/app.ipa", "submit": True}
CONTACT = {"first_name": "Test", "last_name": "Contact", "phone": "+1 555 0100", "email": "review@example.com"}
# The two questions that an app which is live in the sandbox has not answered yet.
RECENT_ANSWERS = {"shared_location": False, "dating_and_relationships": False}
TEXT = {
    "description": "Tides and swell",
    "keywords": "tide",
    "release_notes": "Faster charts",
    "support_url": "https://example.com/help",
    "privacy_url": "https://example.com/privacy",
}


def ipa(world, version="2.0", build=7, **more):
    return binaries.ipa(world.folder / "build/app.ipa", APP, version, build, **{"uses_encryption": False, **more})


def write(world, releases, apple=None, **app):
    """`releases` has each version's `apple` block."""
    entries = {version: {"apple": block} for version, block in releases.items()}
    world.write({"apple": {"bundle_id": APP, **(apple or {})}, **app, "releases": entries})


def write_complete(world, releases, apple=None, text=None, **app):
    media.png(world.folder / "shot.png")
    general = {
        "copyright": "2027 Example",
        "content_rights": "DOES_NOT_USE_THIRD_PARTY_CONTENT",
        "categories": {"primary": "WEATHER"},
        "age_rating": RECENT_ANSWERS,
        "review": CONTACT,
    }
    locale = TEXT | {"screenshots": {"iphone-6.9": "shot.png"}} | (text or {})
    write(world, releases, general | (apple or {}), listing={"locales": {"en-US": locale}}, **app)


def products(world, *keys):
    media.png(world.folder / "review.png", (640, 920), "review")
    shared = {
        "price": "1.99 USD",
        "territories": ["US"],
        "locales": {"en-US": {"name": "Tide Pro", "description": "Every forecast"}},
        "review": {"screenshot": "review.png"},
    }
    yearly = {"type": "subscription", "group": "Pro", "period": "P1Y"}
    return {key: (yearly if key == "pro" else {"type": "consumable"}) | shared for key in keys}


def submitted(world, **release):
    ipa(world)
    write_complete(world, {"2.0": SHIP | release})
    world.apply(*PUBLISH).expect(0)
    world.check_traffic()


def truth(world):
    return apple_releases(world.store, APP)


def version(world):
    return truth(world)["versions"][-1]


def submissions(world):
    return [(each["state"], sorted(item["name"] for item in each["items"])) for each in truth(world)["submissions"]]


def blocks(world, *arguments):
    """The reason and the way out of each blocked change, by its address below the store."""
    blocked = (each for each in world.plan(*arguments)["changes"] if each["blocked"])
    return {each["address"].split("/", 2)[2]: "{reason} {way_out}".format(**each["blocked"]) for each in blocked}
