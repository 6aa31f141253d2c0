"""A manifest with a rollout ladder, and the share that the sandbox has of it."""

from releases.play_desk import build, on_track
from support.sandbox_releases import play_console_release, play_vitals
from support.world import APP

DAY = 86_400
RUNGS = ["5%", "20%", "50%", "100%"]
LIMITS = {"crash_rate": "1%", "anr_rate": "0.4%"}
PUBLISH = ("--allow", "publish")


def app_with(version="2.10", **more):
    entry = {"track": "production", "bundle": "app.aab", "rollout": RUNGS, "soak": "1d", **more}
    entry = {key: value for key, value in entry.items() if value is not None}
    return {"play": {"package": APP}, "releases": {version: {"play": entry}}}


def ladder(world, top=None, **more):
    build(world)
    world.write(app_with(**more), **(top or {}))


def started(world, top=None, **more):
    ladder(world, top, **more)
    world.apply(*PUBLISH).expect(0)


def reach(world, code="412", track="production"):
    return on_track(world, track).get(code)


def after(world, seconds, *arguments, code=0):
    """Applies, with no approval unless one is given, once that much time has passed."""
    world.store.advance(seconds)
    world.apply(*arguments).expect(code)
    return reach(world)


def rates(world, code=412, **figures):
    play_vitals(world.store, APP, code, **{"crash_rate": 0.002, "anr_rate": 0.001, **figures})


def in_console(world, fraction, status="inProgress", code="412", name="2.10"):
    staged = {"name": name, "versionCodes": [code], "status": status, "userFraction": fraction}
    play_console_release(
        world.store, APP, "production", [{"name": "1.0", "versionCodes": ["1"], "status": "completed"}, staged]
    )
