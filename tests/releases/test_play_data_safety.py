"""The form that Play takes and never gives back."""

import csv
import io
from collections import Counter

import pytest

from releases.play_desk import FORM, declare, held
from support.spec import SHARED, needs_shared
from support.world import APP

RESEND = ("--resend", "*/data-safety")


def form(world, text=FORM, **app):
    (world.folder / "form.csv").write_bytes(text.encode())
    declare(world, {}, {"data_safety": "form.csv"}, **app)


def posts(world):
    return held(world)["counts"]["data_safety_posts"]


def test_pitfall_10_it_is_sent_on_request_or_change_and_never_called_in_sync(world):
    form(world)
    world.apply(*RESEND).expect(0)
    assert held(world)["data_safety"] == FORM
    assert "cannot verify" in world.clone().run("plan", "--check").expect(3).out
    assert "as far as they can be read" in world.apply().expect(0).out
    assert posts(world) == 1
    form(world, FORM.replace("LOCATION,,", "LOCATION,true,"))
    world.apply().expect(0)
    assert posts(world) == 2


def test_pitfall_10_a_runner_with_no_state_goes_by_git(world):
    declare(world, {})
    without = world.commit()
    form(world)
    first = world.commit()
    form(world, FORM.replace("Do you collect data?", "Erhebst du Daten?"))
    for base, sent in ((first, 0), (without, 1)):
        world.commit()
        world.git_clone().apply("--base", base).expect(0)
        assert posts(world) == sent


def test_with_neither_state_nor_base_it_is_held_back_until_it_is_allowed(world):
    form(world)
    for text in (FORM, FORM, FORM.replace("LOCATION,,", "LOCATION,true,")):
        form(world, text)
        said = world.apply().expect(3).out
        assert "--allow overwrite" in said and "No changes" not in said and "console" not in said
    assert posts(world) == 0
    world.apply("--allow", "overwrite").expect(0)
    assert "No changes" in world.apply().expect(0).out
    assert posts(world) == 1


def test_a_saved_plan_does_not_lift_the_need_for_overwrite(world):
    form(world, listing={"locales": {"en-US": {"description": "Tides"}}})
    world.run("plan", "--out", "plan.json").expect(0)
    world.apply("--plan", "plan.json").expect(3)
    world.apply().expect(3)
    assert posts(world) == 0


def test_unchanged_since_the_base_it_counts_as_sent(world):
    form(world)
    base = world.commit()
    world.apply("--base", base).expect(0)
    world.apply().expect(0)
    assert posts(world) == 0


def test_it_is_no_drift(world):
    form(world)
    assert "cannot verify" in world.run("drift").expect(0).out


def test_old_state_does_not_hide_that_the_form_was_changed_back(world):
    form(world)
    world.commit()
    world.apply(*RESEND).expect(0)
    form(world, FORM.replace("LOCATION,,", "LOCATION,true,"))
    base = world.commit()
    world.git_clone().apply("--base", "HEAD~1").expect(0)
    form(world)
    world.commit()
    for _ in range(2):
        world.apply("--base", base).expect(0)
        assert (held(world)["data_safety"], posts(world)) == (FORM, 3)


@pytest.mark.parametrize("saved", [True, False])
def test_a_form_that_was_held_back_is_sent_once_the_base_shows_it_to_be_new(world, saved):
    declare(world, {})
    base = world.commit()
    form(world)
    world.apply().expect(3)
    world.run("plan", "--base", base, "--out", "plan.json").expect(0)
    for _ in range(2):
        world.apply(*(("--plan", "plan.json") if saved else ("--base", base))).expect(0)
        assert posts(world) == 1


@pytest.mark.parametrize("store", ["play", "apple"])
def test_it_is_sent_when_it_is_new_to_a_checkout_that_knows_the_app(world, store):
    apple = {"apple": {"bundle_id": APP, "copyright": "2027 Example"}} if store == "apple" else {}
    declare(world, {}, {} if apple else {"contact": {"email": "help@example.com"}}, **apple)
    world.apply().expect(0)
    form(world, **apple)
    world.apply().expect(0)
    assert posts(world) == 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FORM.replace("true", "TRUE").replace("false", "FALSE") + "\r\n,,,,\r\n",
        "Data safety\n\n" + FORM.replace(",", ";").replace("Location; ", "Location, ").replace("\r", ""),
    ],
)
def test_a_form_that_a_spreadsheet_saved_is_sent_as_play_wants_it(world, text):
    form(world, text)
    world.apply(*RESEND).expect(0)
    assert held(world)["data_safety"] == FORM


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (FORM.replace("false", "FALSCH"), "form.csv:3:3"),
        (FORM.replace("Response value", "Answer"), "form.csv:1"),
        (FORM.replace("PRECISE", "APPROX"), "form.csv:4"),
        (FORM.splitlines()[0], "form.csv:1"),
    ],
)
def test_a_faulty_form_is_refused_with_its_line(world, text, place):
    form(world, text)
    assert f"{place}\n" in world.run("validate").expect(2).err


@needs_shared
def test_a_real_form_arrives_whole(world):
    text = (SHARED / "corpus/M66B__FairEmail/data_safety_export.csv").read_bytes().decode()
    form(world, text)
    assert "764 rows: 69 true, 12 false" in world.apply(*RESEND).expect(0).out
    rows = list(csv.reader(io.StringIO(held(world)["data_safety"])))[1:]
    assert (len({row[0] for row in rows}), Counter(row[2] for row in rows)) == (208, {"true": 69, "false": 12, "": 683})
    assert ["PSL_DATA_TYPES_CONTACTS", "PSL_CONTACTS", "true"] in [row[:3] for row in rows]
    assert [row[:4] for row in rows] == [row[:4] for row in csv.reader(io.StringIO(text))][1:]
