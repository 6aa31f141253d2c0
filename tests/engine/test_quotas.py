"""The pace follows what the store answers, and running out leaves a listing fit to be seen."""

import asyncio
from types import SimpleNamespace

import pytest

from listings.shop import apple_shots, applied, checksums, on_apple, on_play, play_shots, shots
from storeplan.core.faults import Throttled
from storeplan.transport import pacing
from storeplan_providers.model.locales import APPLE_LOCALES, PLAY_LOCALES

LOCALES = [code for code in APPLE_LOCALES.codes if PLAY_LOCALES.resolve(code) and code != "en-US"][:15]


@pytest.mark.parametrize("store", ["apple", "play"])
def test_a_store_that_takes_eight_writes_at_once_costs_no_failure_and_few_refusals(world, store):
    block = shots(world, "abcd", *["phone"] * (store == "play"))
    texts = {"name": "Tide", "description": "Tides", "screenshots": block}
    texts |= {"short_description": "Tides"} if store == "play" else {}
    (on_play if store == "play" else on_apple)(world, locales=dict.fromkeys(LOCALES, texts))
    world.store.configure(max_concurrent_writes=8, latency_ms=30)
    world.apply().expect(0)
    answers = [each["status"] for each in world.sent()]
    assert 0 < answers.count(429) < len(answers) / 2
    last = LOCALES[-1]
    held = play_shots(world, language=PLAY_LOCALES.resolve(last)) if store == "play" else apple_shots(world, last)
    assert held == checksums(world, block)


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "writes"), [("a", "k", 4), ("abcdefghij", "klmnopqrst", 9)])
def test_wherever_the_quota_ends_a_set_keeps_its_pictures(world, old, new, writes):
    for done in range(writes):
        world.reset()
        on_apple(world, screenshots=shots(world, old))
        applied(world)
        on_apple(world, screenshots=shots(world, new))
        world.store.fault("status", status=429, writes=True, retry_after=900, skip=done, times=None)
        world.apply().expect(1, 5)
        assert len(list(filter(None, apple_shots(world)))) >= max(1, len(old) - 2)
        world.store.clear_faults()


def test_a_minute_limit_that_no_header_states_is_met_when_it_reopens(monkeypatch):
    clock, taken = SimpleNamespace(now=0.0), []

    async def sleep(seconds):
        clock.now += seconds

    async def send(pacer):
        while True:
            async with pacer.turn(pacer.writes) as started:
                clock.now += 0.001
            if sum(at > started - 60 for at in taken) < 100:
                taken.append(clock.now)
                return pacer.accepted()
            pacer.throttled(Throttled("Too many"), pacer.writes, started)

    async def job():
        pacer = pacing.Pacer("A store", SimpleNamespace(sleep=sleep))
        for _ in range(350):
            await send(pacer)

    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock.now))
    asyncio.run(job())
    assert 180 < clock.now < 183
