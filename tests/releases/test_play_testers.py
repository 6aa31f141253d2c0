"""Tracks that take no Google Groups."""

import pytest

from releases.play_desk import build, declare, held, notes, on_track, ship
from support.world import APP

CREW = {"testers": ["crew@example.com"]}


def declare_with_testers(world, *tracks):
    build(world)
    release = {"track": "alpha", "bundle": "app.aab"}
    declare(world, {"2.10": release}, {"tracks": dict.fromkeys(tracks, CREW)}, **notes(en="Faster"))


@pytest.mark.parametrize("track", ["internal", "beta"])
def test_groups_for_internal_or_open_testing_are_blocked_in_the_plan(world, track):
    declare_with_testers(world, track)
    assert "takes no Google Groups" in world.run("plan").expect(0).out
    ship(world, code=3)
    assert on_track(world, "alpha") == {"412": "completed"}
    assert world.sent("PUT", "/testers/") == []


@pytest.mark.parametrize("refused_on", ["write", "commit"])
def test_a_track_with_email_lists_costs_neither_the_release_nor_other_tracks(world, refused_on):
    world.store.configure(play_email_list_track="alpha", play_refuses_groups_on=refused_on)
    declare_with_testers(world, "alpha", "crew")
    for _ in range(2):
        assert "set to e-mail lists" in ship(world, code=3).text
        assert on_track(world, "alpha") == {"412": "completed"}
        assert held(world)["testers"] == {"crew": ["crew@example.com"]}
        assert world.store.play(APP)["commits"] == 1
    world.store.configure(play_email_list_track="")
    ship(world)
    assert held(world)["testers"]["alpha"] == ["crew@example.com"]
