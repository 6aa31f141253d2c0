"""Retries follow each request's contract, and tokens stay with their service."""

from dataclasses import replace

import pytest

from listings.shop import apple_shots, applied, checksums, infos, on_apple, shots, text
from storeplan_providers.apple.service import AppStoreConnect
from support.world import APP


@pytest.mark.parametrize("status", [401, 429, 503])
def test_a_read_and_an_update_are_repeated(world, status):
    on_apple(world, None, promotional_text="Sale")
    for method in ("GET", "PATCH"):
        world.store.fault("status", status=status, method=method)
    world.apply().expect(0)
    assert (world.store.faults_fired(), text(world)["promotionalText"]) == (2, "Sale")


def test_a_repeated_delete_that_finds_nothing_is_done(world):
    on_apple(world, screenshots=shots(world, "a"))
    applied(world)
    on_apple(world, screenshots={"iphone-4.7": []})
    world.store.fault("lose_after", method="DELETE")
    world.apply("--allow", "delete").expect(0)
    assert ([each["status"] for each in world.sent()], apple_shots(world)) == ([0, 404], [])
    world.assert_settled()


def test_a_long_wait_is_left_to_the_next_run(world):
    on_apple(world, description="Tides")
    world.store.fault("status", status=429, writes=True, retry_after=900)
    assert "Run this again after" in world.apply().expect(5).out
    assert len(world.sent()) == 1


def test_a_next_link_to_another_origin_is_not_followed(world, monkeypatch):
    follow = AppStoreConnect.next_page

    def astray(*arguments):
        request = follow(*arguments)
        return request and replace(request, path=request.path.replace("127.0.0.1", "localhost"))

    monkeypatch.setattr(AppStoreConnect, "next_page", astray)
    on_apple(world, description="Tides")
    applied(world)
    world.store.configure(page_size=1)
    assert "another host" in world.run("plan").expect(1).out
    assert not [each for each in world.store.requests() if "cursor" in each["query"]]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_an_apply_within_the_list_lag_of_the_last_doubles_nothing(world, elsewhere):
    on_apple(world)
    applied(world)
    world.store.configure(list_lag=0.6)
    block = shots(world, "ab")
    on_apple(world, locales={"de-DE": {"name": "Gezeiten"}}, screenshots=block)
    # The fourth read is the one after the writes.
    world.store.fault("status", status=400, method="GET", path="/appScreenshotSets$", skip=3)
    world.apply().expect(1)
    world.check_traffic()
    (world.clone() if elsewhere else world).apply().expect(0)
    assert elsewhere or world.sent() == []
    assert (apple_shots(world), list(infos(world))) == (checksums(world, block), ["en-US", "de-DE"])
    assert len(world.store.apple(APP)["versions"]) == 2
