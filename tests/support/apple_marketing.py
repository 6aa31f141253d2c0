"""A page, a test and an event as a manifest declares them, each complete enough for review."""

from datetime import timedelta

from support import clock, media
from support.sandbox_growth import apple_growth
from support.world import APP

SLOT = "iphone-3.5"  # The smallest pictures.
DAY = 86400


def at(days):
    """Noon of the day that is so many after the first, however far the sandbox's clock has been moved."""
    noon = clock.started().replace(hour=12, minute=0, second=0, microsecond=0)
    return f"{noon + timedelta(days):%Y-%m-%dT%H:%M:%SZ}"


def shots(world, *seeds):
    return {SLOT: [media.png(world.folder / f"{seed}.png", (640, 960), seed).name for seed in seeds]}


def previews(world):
    media.video(world.folder / "clip.mp4")
    return {"iphone-6.9": {"file": "clip.mp4", "poster_frame": "00:00:02:00"}}


def page(world, **locale):
    text = {"promotional_text": "Waves", "screenshots": shots(world, "a", "b")} | locale
    return {"deep_link": "tide://surf", "locales": {"en-US": text}}


def experiment(world, **more):
    blue = {"icon": "Blue", "locales": {"en-US": {"screenshots": shots(world, "b", "c")}}}
    return {"traffic": "30%", "treatments": {"Blue": blue}} | more


def event(world, **more):
    media.png(world.folder / "card.png", (1920, 1080))
    media.video(world.folder / "details.mp4", (1080, 1920))
    text = {"name": "Regatta", "short_description": "Sail", "long_description": "Sail with us"}
    return {
        "badge": "live_event",
        "deep_link": "tide://regatta",
        "schedules": [{"publish": at(2), "start": at(3), "end": at(5)}],
        "locales": {"en-US": text | {"card": "card.png", "details_video": "details.mp4"}},
    } | more


def write(world, **apple):
    world.write({"apple": {"bundle_id": APP, **apple}})


def truth(world):
    return apple_growth(world.store, APP)
