"""The commands that read prices and exchange rates from the stores."""

import csv
from decimal import Decimal

import pytest

from money import shop
from money.books import STORES, day
from money.shop import applied, selling

FAIR = {"price_policies": {"fair": {"index": "world-bank-2024", "floor": "30%", "ceiling": "100%"}}}


def live_sheet(world):
    rows = csv.DictReader(world.run("prices", "export", "--live").expect(0).out.splitlines())
    return {(row["product"], row["store"], row["territory"]): row for row in rows}


@pytest.mark.slow
def test_the_live_sheet_has_todays_scheduled_older_and_sale_prices(world):
    keep = {"existing_subscribers": "keep"}
    sale = {"start": day("apple", 50), "end": day("apple", 54), "price": "49.99 USD"}
    selling(world, {"price": "24.99 USD"}, {"sales": {"spring": sale}})
    applied(world, keep)
    shop.pass_days(world, 5)
    shop.write(world, keep | {"price": "34.99 USD", "price_start": day("apple", 30)})  # `life` is no longer declared.
    world.apply("--allow", "price").expect(3)
    world.check_traffic()

    sheet = live_sheet(world)
    assert world.store.writes() == []
    columns = "price", "scheduled price", "scheduled start", "existing subscribers", "older prices"
    assert [sheet["pro", "apple", "US"][each] for each in columns] == [
        "29.99",
        "34.99",
        day("apple", 30),
        "keep",
        "24.99",
    ]
    assert Decimal(sheet["pro", "apple", "US"]["proceeds"]) < Decimal("29.99")
    assert sheet["pro", "play", "US"]["older prices"].endswith("not told")
    for store in STORES:
        assert Decimal(sheet["pro", store, "JP"]["price"]) == shop.regular(world, store)["JP"]
        columns = "price", "sale price", "sale start", "sale end"
        assert [sheet["life", store, "US"][each] for each in columns] == ["79.99", "49.99", sale["start"], sale["end"]]

    before = shop.manifest(world)
    world.run("prices", "export", "--live", "live.xlsx").expect(0)
    world.run("prices", "import", "live.xlsx").expect(0)
    assert shop.manifest(world) == before


def test_no_live_sheet_is_written_unless_every_store_was_read(world):
    shop.write(world, {})
    world.store.fault("status", status=400, path="/androidpublisher/", times=None)
    assert "Nothing was written" in world.run("prices", "export", "--live", "live.csv").expect(1).err
    assert not (world.folder / "live.csv").exists()


@pytest.mark.slow
def test_no_price_is_set_from_a_stale_rate_and_one_command_renews_them(world):
    selling(world, {})
    shop.shift_rates(world, 1.5)
    shop.write(world, {"policy": "fair", "existing_subscribers": "keep"}, **FAIR)
    for store in STORES:
        refused = world.apply("--allow", shop.ALL, "--only", f"tide/{store}").expect(2).err
        assert "error[stale-rate]" in refused and "storeplan prices rates" in refused
    before = shop.manifest(world)
    assert "by the policy" in world.run("prices", "rates", "--dry-run").expect(0).out
    assert shop.manifest(world) == before and world.store.writes() == []

    world.run("prices", "rates").expect(0)
    assert "those of today" in world.run("prices", "rates").expect(0).out
    converted = {store: shop.regular(world, store)["IN"] * Decimal("1.5") for store in STORES}
    world.apply("--allow", shop.ALL).expect(0)
    for store in STORES:  # India is at the floor, which is before tax.
        assert Decimal("0.23") < shop.regular(world, store, 2)["IN"] / converted[store] < Decimal("0.35")

    shop.shift_rates(world, 1.5)
    world.assert_settled()  # What is live stays, whatever the rates become.


def test_the_live_sheet_has_a_subscriptions_sale_on_both_stores(world):
    sale = {"start": day("apple", 50), "end": day("apple", 54), "price": "19.99 USD", "duration": "P1Y"}
    selling(world, {"sales": {"spring": sale}})
    sheet = live_sheet(world)
    for store in STORES:
        cells = [sheet["pro", store, "US"][each] for each in ("price", "sale price", "sale start", "sale end")]
        assert cells == ["29.99", "19.99", sale["start"], sale["end"]]
