"""Lists lag, so a create waits for them unless the journal is known to hold every write."""

import shutil

import pytest

from listings.shop import APPLE, apple_shots, applied, on_apple, shots
from storeplan.transport.stop import Stop
from support import postgres
from support.sandbox_apple import apple_products
from support.sandbox_growth import apple_growth
from support.world import APP

LAG = 1.5
HOOK = {
    "url": "https://example.com/hook",
    "events": ["BUILD_UPLOAD_STATE_UPDATED"],
    "secret": {"env": "WEBHOOK_SECRET"},
}
# How to declare it, and how many of it the store has.
THINGS = {
    "group": (
        lambda world: world.write({"apple": APPLE, "groups": {"Pro": {}}, "products": {"pro": SUBSCRIPTION}}),
        lambda world: len(apple_products(world.store, APP)["groups"]),
    ),
    "webhook": (
        lambda world: world.write({"apple": APPLE | {"webhooks": {"CI": HOOK}}}),
        lambda world: len(apple_growth(world.store, APP)["webhooks"]),
    ),
    "page": (
        lambda world: world.write({"apple": APPLE | {"pages": {"Surf": {"locales": {"en-US": PAGE_TEXT}}}}}),
        lambda world: len(apple_growth(world.store, APP)["pages"]),
    ),
    "published-declaration": (
        lambda world: world.write(
            {"apple": APPLE | {"accessibility": {"iphone": {"voiceover": True, "publish": True}}}}
        ),
        lambda world: len(apple_growth(world.store, APP)["accessibility"]),
    ),
    "screenshot": (lambda world: on_apple(world, screenshots=shots(world, "a")), lambda world: len(apple_shots(world))),
}
SUBSCRIPTION = {"type": "subscription", "group": "Pro", "period": "P1Y"}
PAGE_TEXT = {"promotional_text": "Swell"}


@pytest.mark.slow
@pytest.mark.parametrize("state", ["old", "none"])
@pytest.mark.parametrize("thing", THINGS)
def test_a_job_right_after_another_makes_nothing_twice(world, thing, state):
    declare, count = THINGS[thing]
    world.extra_env["WEBHOOK_SECRET"] = "hush-hush"
    on_apple(world, description="Tides", screenshots={"iphone-4.7": []})
    applied(world)
    declare(world)
    second = world.clone()
    if state == "old":
        shutil.copytree(world.folder / ".storeplan", second.folder / ".storeplan")
    # The first job does not wait, so that the second starts well within the lag.
    world.store.configure(list_lag=LAG)
    world.apply("--allow", "publish", env={"STOREPLAN_LIST_LAG": "0"}).expect(0, 5)
    second.apply("--allow", "publish").expect(0)
    assert count(world) == 1


@pytest.mark.parametrize("shared", [False, pytest.param(True, marks=postgres.MARKS)])
def test_only_a_shared_journal_spares_the_wait(world, shared, monkeypatch):
    waits = []

    async def noted(_, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Stop, "sleep", noted)
    world.extra_env |= {"WEBHOOK_SECRET": "hush-hush", "STOREPLAN_LIST_LAG": "600"}
    world.write({"apple": APPLE | {"copyright": "2027 Example"}})
    applied(world)
    assert waits == [], "An update cannot be made twice."
    THINGS["webhook"][0](world)
    said = applied(world, "--allow", "publish").err
    assert (len(waits), "so that nothing is made twice" in said) == ((0, False) if shared else (1, True))
