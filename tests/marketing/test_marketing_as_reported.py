"""Pages, tests and events under the rules that live clients and Apple's help report."""

import pytest

from support import media
from support.apple_marketing import DAY, at, event, experiment, page, truth, write
from support.apple_release import PUBLISH, blocks, submissions
from support.sandbox_apple import set_apple_territory
from support.sandbox_releases import apple_review
from support.world import APP


def test_a_pages_new_keyword_is_looked_up_for_its_platform(world):
    world.store.add_apple_locale(APP, "en-US", keywords="surf,tide")
    write(world, pages={"Surf": page(world, keywords=["surf"])})
    assert "may refuse" not in world.apply().expect(0).text
    assert len(world.sent("POST", "searchKeywords")) == 1
    world.assert_settled()


def test_a_new_page_starts_with_the_primary_locale_wherever_that_is_listed(world):
    world.store.configure(new_page_needs_primary_locale=True)
    german = {"de-DE": {"promotional_text": "Wellen"}}
    write(world, pages={"Surf": {"locales": german}})
    assert "Add en-US to the page's `locales`" in world.apply().expect(3).text
    assert truth(world)["pages"] == []
    write(world, pages={"Surf": {"locales": german | {"en-US": {"promotional_text": "Waves"}}}})
    world.apply().expect(0)
    assert len(truth(world)["pages"]) == 1
    world.assert_settled()


def test_a_test_is_submitted_shown_and_withdrawn_where_its_include_is_refused(world):
    world.store.configure(review_items_include_tests=False)
    write(world, tests={"Icon": experiment(world)}, submit=["tests"])
    world.store.fault("lose_after", method="POST", path="reviewSubmissionItems")
    world.apply(*PUBLISH).expect(0)
    assert submissions(world) == [("WAITING_FOR_REVIEW", ["Icon"])]
    assert "product page test Icon" in world.run("status").expect(0).out
    world.run("withdraw", "--yes").expect(0)
    assert submissions(world) == [("COMPLETE", ["Icon"])]


def test_starts_that_are_far_apart_get_a_warning(world):
    first = {"start": at(3), "end": at(9), "territories": ["US"]}
    write(world, events={"Sail": event(world, schedules=[first, first | {"start": at(5), "territories": ["DE"]}])})
    assert "48 hours" not in world.run("validate").expect(0).text
    write(world, events={"Sail": event(world, schedules=[first, first | {"start": at(6), "territories": ["DE"]}])})
    assert "starts are 3 days apart" in world.run("validate").expect(0).text


@pytest.mark.parametrize(
    ("days", "change", "reason"),
    [(2, {"territories": ["US", "DE"]}, "its territories are fixed"), (4, {"start": 6}, "only its `end` can change")],
)
def test_a_published_event_takes_only_dates_that_are_still_to_come(world, days, change, reason):
    schedule = {"publish": at(1), "start": at(3), "end": at(8), "territories": ["US"]}

    def declare(changed):
        write(world, events={"Sail": event(world, schedules=[schedule | changed])}, submit=["events"])

    declare({})
    world.apply(*PUBLISH).expect(0)
    apple_review(world.store, APP, "approve")
    world.store.advance(days * DAY)
    declare({"start": at(change["start"])} if "start" in change else change)
    assert reason in blocks(world)["event/Sail"]
    declare({"end": at(9)})
    world.apply(*PUBLISH).expect(0)
    world.assert_settled()


def ends_by_territory(world):
    schedules = truth(world)["events"][0]["territorySchedules"]
    return {place: each["eventEnd"] for each in schedules for place in each["territories"]}


@pytest.mark.newer_store("ETH")
def test_an_event_follows_the_store_into_a_territory_that_our_tables_lack(world):
    def schedule(*schedules):
        write(world, events={"Sail": event(world, schedules=list(schedules))})

    short, long = {"start": at(3), "end": at(5)}, {"start": at(3), "end": at(6)}
    schedule(short | {"territories": ["US", "ET"]})
    assert "does not sell in ET" in world.apply().expect(2).text
    schedule(short)
    world.apply().expect(0)

    set_apple_territory(world.store, "ETH", "ETB")
    world.apply().expect(0)
    assert len(ends_by_territory(world)) == 176
    schedule(short | {"territories": {"except": ["ET"]}}, long | {"territories": ["ET"]})
    world.apply().expect(0)
    assert ends_by_territory(world)["ETH"] > ends_by_territory(world)["USA"]
    world.assert_settled()
    other = world.beside()
    other.run("pull", "--bundle-id", APP, "--app", "tide").expect(0)
    assert other.clone().plan()["changes"] == []

    schedule(short | {"territories": {"except": ["ET"]}})
    world.apply().expect(0)
    assert "ETH" not in ends_by_territory(world)


@pytest.mark.newer_store("ETH")
def test_a_new_event_for_all_has_a_territory_that_our_tables_lack(world):
    set_apple_territory(world.store, "ETH", "ETB")
    write(world, events={"Sail": event(world)})
    world.apply().expect(0)
    assert "ETH" in ends_by_territory(world)
    world.assert_settled()


@pytest.mark.newer_store("ETH")
def test_a_published_event_for_all_is_not_held_up_by_a_storefront_that_opens(world):
    def declare(end):
        write(world, events={"Sail": event(world, schedules=[{"start": at(3), "end": at(end)}])}, submit=["events"])

    declare(8)
    world.apply(*PUBLISH).expect(0)
    apple_review(world.store, APP, "approve")
    world.store.advance(4 * DAY)
    set_apple_territory(world.store, "ETH", "ETB")
    world.assert_settled()
    declare(9)
    world.apply(*PUBLISH).expect(0)
    assert len(ends_by_territory(world)) == 175
    world.assert_settled()


def test_an_events_image_makes_way_for_its_video(world):
    world.store.configure(event_slot_takes_both=False, latency_ms=5)
    media.video(world.folder / "card.mp4", (1920, 1080))

    def declare(**slots):
        write(world, events={"Sail": {"locales": {"en-US": {"name": "Regatta", **slots}}}})

    event(world)  # Makes the files.
    declare(card="card.png")
    world.apply().expect(0)
    declare(card="card.png", card_video="card.mp4")
    assert "Apple may take only one" in world.run("validate").text
    assert "`card: null` removes it" in world.run("plan").expect(0).out
    declare(card=None, card_video="card.mp4")
    world.check_traffic()
    world.apply("--allow", "delete").expect(0)
    assert [each["method"] for each in world.sent(path="/v1/appEvent")][:2] == ["DELETE", "POST"]
    world.assert_settled()
