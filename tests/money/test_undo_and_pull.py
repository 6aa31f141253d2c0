"""Sales and scheduled prices come back into the manifest, from an earlier run or from a console."""

import pytest

from money import shop
from money.books import books, day
from money.shop import applied, selling

WEEK_FREE = {"introductory": {"trial": "P1W"}}


def sale(start, end, **more):
    return {"start": day("apple", start), "end": day("apple", end), "price": "19.99 USD", **more}


def both(standing=WEEK_FREE, **sales):
    """The subscription and the purchase, with the same sales."""
    if not sales:
        return standing, {}
    yearly = {name: each | {"duration": "P1Y"} for name, each in sales.items()}
    return standing | {"sales": yearly}, {"sales": sales}


def charged(world):
    """What a new customer in the US is asked for on each of the next days, by store and product."""
    found = {}
    for (store, product), book in books(world.store).items():
        asked = book.offers if product == "pro" else book.charged
        found[store, product] = [asked("US", day("apple", ahead)) for ahead in range(15, 45)]
    return found


def undo_last_run(world):
    return world.run("undo", world.run("runs", "--format", "json").json["runs"][0]["id"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (both({}), both({}, spring=sale(20, 24))),
        (both(spring=sale(20, 24)), both(spring=sale(30, 34))),
        (both(spring=sale(20, 24)), both(spring=sale(20, 24, active=False))),
    ],
    ids=["new", "moved", "called off"],
)
def test_undo_takes_back_what_a_run_did_to_a_sale(world, before, after):
    selling(world, *before)
    earlier = charged(world)
    applied(world, *after, allow="price,publish,delete")
    assert charged(world) != earlier
    undo_last_run(world).expect(0)
    assert shop.manifest(world).count("sales:") == 2  # Neither store has got an override.
    world.apply("--allow", "price,publish,delete").expect(0)
    assert charged(world) == earlier


def test_undo_brings_back_a_scheduled_prices_day_and_whom_it_reaches(world):
    rise = {"play": False, "price": "32.99 USD"}
    selling(world, {"play": False})
    applied(world, rise | {"price_start": day("apple", 30), "existing_subscribers": "keep"})
    first = shop.manifest(world)
    applied(world, rise | {"price_start": day("apple", 20), "existing_subscribers": "migrate"}, allow="price,migrate")
    undo_last_run(world).expect(3)  # Subscribers may have been told.
    assert shop.manifest(world) == first


@pytest.mark.parametrize("edited", [sale(32, 36), sale(30, 34, price="14.99 USD"), sale(30, 34, active=False)])
def test_a_console_edit_of_a_sale_is_pulled_for_the_app_store_alone(world, edited):
    selling(world, *both(spring=sale(20, 24), summer=sale(30, 34)))
    console = world.clone()
    shop.write(console, *both(spring=sale(20, 24), summer=edited))
    console.apply("--allow", shop.ALL, "--only", "tide/apple").expect(0)
    world.run("pull").expect(0)
    assert world.plan()["changes"] == []


def test_a_later_sale_that_is_off_on_google_play_stays_on_the_app_store(world):
    selling(world, *both(spring=sale(20, 24), summer=sale(30, 34)))
    console = world.clone()
    shop.write(console, *both(spring=sale(20, 24), summer=sale(30, 34, active=False)))
    console.apply("--allow", shop.ALL, "--only", "tide/play/product/life").expect(0)
    world.run("pull").expect(0)
    assert world.plan()["changes"] == []


def test_undo_of_a_rise_says_that_a_discount_follows_by_itself(world):
    sales = {"sales": {"spring": {"start": day("apple", 20), "end": day("apple", 24), "discount": "30%"}}}
    selling(world, life=sales)
    applied(world, life=sales | {"play": False, "price": "89.99 USD"})
    assert "follows the regular price by itself" in undo_last_run(world).out
    assert "price: 79.99 USD" in shop.manifest(world)
