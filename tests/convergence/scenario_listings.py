from convergence.scenarios import Scenario
from support import media
from support.apple_release import CONTACT, RECENT_ANSWERS
from support.world import APP


def listing(world, edition):
    """Every listing kind. The second edition changes each value, and drops, adds and moves files."""
    shots = ["a", "b", "c"] if edition == 1 else ["c", "d", "a"]
    for name in shots:
        media.png(world.folder / f"iphone/{name}.png", (750, 1334), name)
        media.png(world.folder / f"phone/{name}.png", (540, 960), name)
    media.video(world.folder / f"preview-{edition}.mp4", seed=edition)
    world.extra_env["DEMO_PASSWORD"] = f"password {edition}"

    def locale(name):
        return {
            "name": f"{name} {edition}",
            "subtitle": f"Subtitle {edition}",
            "short_description": f"Short {edition}",
            "description": f"Description {edition}",
            "apple": {"release_notes": f"Notes {edition}"},
        }

    pictures = {
        "screenshots": {
            "iphone-4.7": [f"iphone/{name}.png" for name in shots],
            "phone": [f"phone/{name}.png" for name in shots],
        },
        "previews": {"iphone-6.9": [{"file": f"preview-{edition}.mp4", "poster_frame": f"00:00:0{edition}:00"}]},
    }
    world.write(
        {
            "version": f"1.{edition}",
            "apple": {
                "bundle_id": APP,
                "copyright": f"202{edition} Example",
                "content_rights": "USES_THIRD_PARTY_CONTENT" if edition == 1 else "DOES_NOT_USE_THIRD_PARTY_CONTENT",
                "categories": {"primary": "WEATHER", "secondary": "SPORTS" if edition == 1 else None},
                "age_rating": {"contests": "INFREQUENT" if edition == 1 else "FREQUENT", **RECENT_ANSWERS},
                "review": CONTACT | {"demo_user": f"user{edition}", "demo_password": {"env": "DEMO_PASSWORD"}},
            },
            "play": {"package": APP, "contact": {"email": f"help{edition}@example.com"}},
            "listing": {"locales": {"en-US": locale("Tide"), "de-DE": locale("Gezeiten") | pictures}},
        }
    )


def first_push(world):
    listing(world, 1)


def edit_of_the_draft(world):
    listing(world, 1)
    world.apply("--allow", "overwrite").expect(0)
    listing(world, 2)


def next_version(world):
    """Everything that is changed here is first copied by Apple."""
    edit_of_the_draft(world)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")


_COPIED = ("apple.info", "apple.listing", "apple.review", "apple.screenshots", "apple.previews")
_EVERY = (*_COPIED, "apple.version", "play.listing", "play.images")

SCENARIOS = [
    Scenario("first-push", (*_EVERY, "apple.app", "apple.categories", "apple.age_rating", "play.details"), first_push),
    Scenario("draft-edit", ("apple.version", "apple.screenshots", "play.images"), edit_of_the_draft),
    Scenario("next-version", ("apple.version", *_COPIED), next_version),
]
