import zipfile

from convergence.scenarios import Scenario
from releases.play_desk import FORM, build, declare, notes
from support.sandbox_releases import play_releases
from support.world import APP


def truth(store):
    # The counts include what was sent in edits that were dropped.
    return {key: value for key, value in play_releases(store, APP).items() if key != "counts"}


def first_build(world):
    build(world)
    with zipfile.ZipFile(world.folder / "symbols.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("x86/libtide.so"), "symbols")
    entry = {"track": "production", "bundle": "app.aab", "rollout": "20%", "symbols": "symbols.zip"}
    declare(world, {"2.10": entry}, {"tracks": {"crew": {"testers": ["crew@example.com"]}}}, **notes(en="Faster"))


def last_rung(world):
    build(world)
    declare(world, {"2.10": {"track": "production", "bundle": "app.aab", "rollout": ["5%", "100%"], "soak": "1h"}})
    world.apply("--allow", "publish").expect(0)
    world.store.advance(3600)


def new_form(world):
    declare(world, {}, {"data_safety": "form.csv"})
    (world.folder / "form.csv").write_text(FORM)
    world.apply("--allow", "overwrite").expect(0)
    (world.folder / "form.csv").write_text(FORM.replace("false", "true"))


SCENARIOS = [
    Scenario("play-release", ("play.release", "play.symbols", "play.track"), first_build, truth, "publish"),
    Scenario("play-rung", ("play.release",), last_rung, truth),
    Scenario("play-form", ("play.data_safety",), new_form, truth),
]
