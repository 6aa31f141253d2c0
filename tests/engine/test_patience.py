"""A store that fails for a while is waited for."""

import pytest

from listings.shop import apple_shots, checksums, on_apple, on_play, play_shots, shots, text
from releases.play_desk import build, held, on_track, release, ship
from storeplan.transport.stop import Stop
from storeplan_providers.model.locales import PLAY_LOCALES
from support.sandbox_apple import apple_products
from support.world import APP


@pytest.fixture
def pauses(monkeypatch):
    """With the default patience, and no time spent on it. Has the seconds of each pause that was asked for."""
    asked, sleep = [], Stop.sleep

    async def skip(stop, seconds):
        asked.append(seconds)
        await sleep(stop, 0)

    monkeypatch.delenv("STOREPLAN_PATIENCE")
    monkeypatch.setattr(Stop, "sleep", skip)
    return asked


@pytest.mark.parametrize("method", ["GET", "PATCH"])
def test_ten_failures_in_a_row_are_waited_out_and_the_user_is_told(world, pauses, method):
    on_apple(world, None, promotional_text="Sale")
    world.store.fault("status", status=503, method=method, times=10)
    ran = world.apply().expect(0)
    assert text(world)["promotionalText"] == "Sale"
    assert "answered 503" in ran.err and "Trying again for up to" in ran.err


def test_a_pause_is_as_long_as_the_store_asks(world, pauses):
    on_apple(world, None, promotional_text="Sale")
    world.store.fault("status", status=503, method="PATCH", retry_after=40)
    world.apply().expect(0)
    assert pauses == [40]


@pytest.mark.parametrize("effect", ["status", "lose_before"])
def test_a_sign_in_that_fails_is_tried_again(world, effect):
    on_play(world, description="Tides")
    world.store.fault(effect, status=503, path="^/token$", times=3)
    world.apply().expect(0)
    assert world.store.faults_fired() == 3


def test_a_patience_that_is_no_number_is_named(world):
    on_play(world, description="Tides")
    assert "STOREPLAN_PATIENCE is not a number" in world.apply(env={"STOREPLAN_PATIENCE": "3m"}).expect(2).err
    assert world.store.requests() == []


@pytest.mark.parametrize("effect", ["status", "status_after", "lose_before", "lose_after"])
def test_a_failed_play_image_is_sent_again_in_the_same_edit(world, effect):
    block = shots(world, "abcd", "phone")
    on_play(world, screenshots=block)
    world.store.fault(effect, status=503, path="^/upload", skip=1, times=3)
    world.apply().expect(0)
    assert play_shots(world) == checksums(world, block)
    assert len(world.sent("POST", "^/upload")) == (4 if effect.endswith("after") else 7)
    assert sum(each["path"].endswith("/edits") for each in world.store.requests()) == 1


def test_a_play_image_that_always_fails_costs_the_others_no_second_upload(world):
    on_play(
        world,
        {"de-DE": {"name": "Gezeiten", "screenshots": shots(world, "cd", "phone")}},
        screenshots=shots(world, "ab", "phone"),
    )
    world.store.fault("status", status=500, path="^/upload.*de-DE", times=None)
    assert "c.png" in world.apply().expect(5).out
    assert (len(world.sent("POST", "^/upload.*en-US")), world.store.play(APP)["commits"]) == (2, 0)


@pytest.mark.parametrize(
    ("effect", "status", "code"), [("status", 503, 0), ("status_after", 500, 0), ("status", 504, 5)]
)
def test_an_app_store_image_is_sent_again_only_after_the_stores_own_failure_and_the_lag(world, effect, status, code):
    block = shots(world, "ab")
    on_apple(world, screenshots=block)
    world.store.configure(list_lag=0.3)
    world.store.fault(effect, status=status, method="POST", path="/appScreenshots$")
    world.apply().expect(code)
    assert len(world.sent("POST", "/appScreenshots$")) == (3 if status == 503 else 2)
    assert apple_shots(world) == checksums(world, block)[bool(code) :]


@pytest.mark.parametrize(
    ("effect", "status", "code", "sent", "groups"),
    [
        ("status", 500, 5, 1, 0),
        ("lose_before", None, 5, 1, 0),
        ("status", 503, 0, 2, 1),
        ("status_after", 503, 0, 1, 1),
    ],
)
def test_a_create_that_could_never_be_deleted_is_sent_again_only_after_a_503(world, effect, status, code, sent, groups):
    product = {"type": "subscription", "group": "Pro", "period": "P1Y", "price": "39.99 USD"}
    world.write({"apple": {"bundle_id": APP}, "products": {"pro.yearly": product}})
    # The lists take longer to catch up than storeplan expects.
    world.store.configure(list_lag=0.3)
    world.store.fault(effect, status=status, method="POST", path="/subscriptionGroups$")
    world.apply("--only", "*/group/Pro", env={"STOREPLAN_LIST_LAG": "0.2"}).expect(code)
    assert len(world.sent("POST", "/subscriptionGroups$")) == sent
    assert len(apple_products(world.store, APP)["groups"]) == groups


def test_a_commit_waits_for_its_bundle(world, monkeypatch):
    async def pass_in_the_sandbox(_, seconds):
        world.store.advance(seconds)

    monkeypatch.delenv("STOREPLAN_PATIENCE")
    monkeypatch.setattr(Stop, "sleep", pass_in_the_sandbox)
    world.store.configure(play_bundle_seconds=100)
    build(world)
    release(world)
    assert "still processing the bundle. Committing again in 15 s" in ship(world).err
    commits = world.sent("POST", ":commit$")
    assert [each["status"] for each in commits] == [400, 400, 400, 200]
    assert len({each["path"] for each in commits}) == held(world)["counts"]["uploads"] == 1
    assert on_track(world)["412"] == "inProgress 0.2"


def test_a_bundle_that_stays_in_processing_costs_five_commits(world):
    world.store.configure(play_bundle_seconds=3600)
    build(world)
    release(world)
    assert "nothing went live" in ship(world, code=5).out
    store = world.store.play(APP)
    assert (len(world.sent("POST", ":commit$")), store["commits"], store["open_edits"]) == (5, 0, 0)


def test_no_other_refusal_of_a_commit_is_repeated(world):
    build(world)
    release(world)
    world.store.fault("status", status=400, path=":commit$")
    ship(world, code=1)
    assert len(world.sent("POST", ":commit$")) == 1


def test_play_may_be_silent_over_a_bundle_for_five_minutes(world, monkeypatch):
    allowed, cutting_short = [], Stop.cutting_short
    monkeypatch.setattr(Stop, "cutting_short", lambda stop, most: allowed.append(most) or cutting_short(stop, most))
    build(world)
    release(world)
    ship(world)
    assert sorted(set(allowed)) == [120, 300]


def test_the_first_writes_of_a_push_go_ten_at_a_time(world):
    texts = {"name": "Tide", "short_description": "Tides", "description": "Tides"}
    on_play(world, dict.fromkeys([each for each in PLAY_LOCALES.codes if each != "en-US"][:16], texts))
    world.store.configure(max_concurrent_writes=14, latency_ms=100)
    world.apply().expect(0)
    assert {each["status"] for each in world.sent()} == {200}


def test_a_track_that_failed_is_made_again_in_the_same_edit(world):
    build(world)
    release(world, "100%", track="friends", app={"play": {"tracks": {"friends": {}}}})
    world.store.fault("status", status=503, method="POST", path="/tracks$")
    ship(world)
    assert (on_track(world, "friends"), held(world)["counts"]["uploads"]) == ({"412": "completed"}, 1)
    assert sum(each["path"].endswith("/edits") for each in world.store.requests()) == 1
