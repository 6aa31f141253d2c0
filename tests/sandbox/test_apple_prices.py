"""Price points, schedules and subscription prices."""

import base64
import json
from decimal import Decimal

import pytest

from storeplan_sandbox.apple import money
from support.apple_shop import day, document, new, place, said
from support.sandbox_apple import shift_apple_rates


def table(rows, *fields):
    return [tuple(row[field] for field in ("territory", "customerPrice", *fields)) for row in rows]


def test_ladders_have_local_endings():
    assert len(money.CURRENCY_OF) == 175
    assert all(600 < len(money.ladder(currency)) < 900 for currency in money.CURRENCY_OF.values())
    usual = {"USD": "0.99 39.99 399.99 5", "JPY": "160 480 5800", "INR": "99 499", "BRL": "19.90", "KRW": "5500"}
    for currency, amounts in usual.items():
        assert set(map(Decimal, amounts.split())) <= set(money.ladder(currency))
    assert Decimal("4.98") not in money.ladder("USD")
    assert not any(amount % 1 for currency in ("JPY", "KRW", "TWD", "CLP") for amount in money.ladder(currency))


def test_price_points_belong_to_one_owner_and_come_in_pages(shop):
    coins, gems = shop.purchase(), shop.purchase("gems")
    assert shop.attributes(shop.app, "/appPricePoints?filter[territory]=USA&limit=1")[0]["customerPrice"] == "0.0"
    assert shop.attributes(coins, "/pricePoints?filter[territory]=USA&limit=1")[0]["customerPrice"] == "0.29"
    assert shop.data(coins, "/pricePoints?filter[territory]=US") == []
    assert shop.point(coins, "499.0", "IND")["id"] != shop.point(gems, "499.0", "IND")["id"]
    everything = shop.get(coins, "/pricePoints?limit=5")
    assert everything["meta"]["paging"]["total"] > 100_000
    assert "next" in everything["links"]
    assert shop.ask(coins, "/pricePoints?limit=8001").status_code == 400
    assert shop.ask(shop.app, "/appPricePoints?limit=201").status_code == 400


def test_equalizations_follow_the_rates(sandbox, shop):
    point = shop.point(shop.subscription(), "9.99")
    assert shop.get(point, "/equalizations?limit=1")["meta"]["paging"]["total"] == 174

    def equalized():
        return [row["customerPrice"] for row in shop.attributes(point, "/equalizations?filter[territory]=DEU,ECU,JPN")]

    assert equalized() == ["10.99", "9.99", "1600.0"]
    shift_apple_rates(sandbox, 1.5)
    assert equalized() == ["16.49", "9.99", "2400.0"]
    assert shop.ask(point, "/adjustedEqualizations").status_code == 400
    assert len(shop.data(point, "/adjustedEqualizations?filter[planType]=MONTHLY&limit=2")) == 2


def schedule(shop, coins, *prices, owner=None):
    rows = [
        new("inAppPurchasePrices", inAppPurchasePricePoint=shop.point(owner or coins, amount, territory), **dates)
        for territory, amount, dates in prices
    ]
    return shop.post("inAppPurchasePriceSchedules", inAppPurchase=coins, baseTerritory=place("USA"), manualPrices=rows)


def test_a_schedule_is_replaced_whole_and_fills_in_the_rest(sandbox, shop):
    coins = shop.purchase()
    assert shop.ask(coins, "/iapPriceSchedule").status_code == 404
    schedule(shop, coins, ("USA", "0.99", {}), ("FRA", "2.99", {})).raise_for_status()
    prices = ("USA", "4.99", {"startDate": day()}), ("USA", "9.99", {"startDate": day(5)})
    made = schedule(shop, coins, *prices, ("DEU", "3.99", {"endDate": day(2)})).json()["data"]
    assert made["id"] == coins["id"]
    rows = shop.truth(automatic=True)["purchases"][0]["priceSchedule"]["prices"]
    assert table([row for row in rows if row["territory"] in ("DEU", "USA")], "startDate", "endDate", "manual") == [
        ("DEU", "3.99", None, day(2), True),
        ("DEU", "5.49", day(2), day(5), False),
        ("DEU", "10.99", day(5), None, False),
        ("USA", "4.99", None, day(5), True),
        ("USA", "9.99", day(5), None, True),
    ]
    assert not any(row["manual"] for row in rows if row["territory"] == "FRA")
    spelled = [json.loads(base64.urlsafe_b64decode(row["id"] + "==")) for row in rows if row["territory"] == "DEU"]
    assert [(each["s"], each["t"], list(each)) for each in spelled] == [
        (coins["id"], "DEU", ["s", "t", "p", "sd", "ed"])
    ] * 3
    assert [(each["sd"] > 0, each["ed"] > 0) for each in spelled] == [(False, True), (True, True), (True, False)]
    sandbox.advance(6 * 86400)
    shift_apple_rates(sandbox, 2)
    assert len(shop.data(made, "/manualPrices")) == 1
    moved = shop.get(made, "/automaticPrices?filter[territory]=DEU&include=inAppPurchasePricePoint")["included"]
    assert [row["attributes"]["customerPrice"] for row in moved] == ["21.99"]
    sandbox.configure(new_schedule_ids=True)
    assert schedule(shop, coins, ("USA", "0.99", {})).json()["data"]["id"] != coins["id"]


def test_schedules_that_are_refused(shop):
    coins = shop.purchase()
    for dates in ({"startDate": day(-1)}, {"startDate": day(1)}, {"endDate": day(9)}):
        assert "INVALID_START_DATE" in said(schedule(shop, coins, ("USA", "0.99", dates)))
    for end in (day(2), day(4)):
        prices = ("USA", "0.99", {"endDate": end}), ("USA", "1.99", {"startDate": day(3)})
        assert "INVALID_START_DATE" in said(schedule(shop, coins, *prices))
    assert "BASE_TERRITORY_INTERVAL_REQUIRED" in said(schedule(shop, coins, ("DEU", "0.99", {})))
    assert "ENTITY_ERROR.NOT_FOUND" in said(schedule(shop, coins, ("USA", "0.99", {}), owner=shop.purchase("gems")))
    assert shop.truth()["purchases"][0]["priceSchedule"] is None


def test_an_app_starts_free_and_inline_ids_have_one_form(shop):
    assert table(shop.truth()["priceSchedule"]["prices"]) == [("USA", "0.0")]
    price = new("appPrices", appPricePoint=shop.point(shop.app, "2.99", "DEU"))
    body = document(new("appPriceSchedules", app=shop.app, baseTerritory=place("DEU"), manualPrices=[price]))
    for extra, code in (
        (place("DEU"), "INCLUDED.INVALID_ID"),
        (body["included"][0] | {"id": "${x}"}, "INCLUDED.INVALID "),
    ):
        assert code in said(shop.send("POST", "appPriceSchedules", body | {"included": [*body["included"], extra]}))
    assert "RELATIONSHIP.INVALID" in said(shop.send("POST", "appPriceSchedules", {"data": body["data"]}))
    shop.send("POST", "appPriceSchedules", body).raise_for_status()
    assert table(shop.truth()["priceSchedule"]["prices"]) == [("DEU", "2.99")]


def test_a_subscription_needs_availability_and_then_all_175_prices(sandbox, shop, picture):
    pro = shop.subscription(on_sale=False)
    shop.write(pro)
    shop.screenshot(pro, picture())
    base = shop.price(pro, "2.99")
    assert "processing the pricing information" in said(shop.set_prices(pro, base))
    shop.sell(pro)
    assert [shop.post("subscriptionPrices", **base).status_code for _ in range(2)] == [500, 500]
    others = [
        base | {"subscriptionPricePoint": point, "territory": point["relationships"]["territory"]["data"]}
        for point in shop.data(base["subscriptionPricePoint"], "/equalizations?include=territory&limit=8000")
    ]
    assert shop.set_prices(pro, *others).json()["data"]["attributes"]["state"] == "MISSING_METADATA"
    assert shop.set_prices(pro, base, *others).json()["data"]["attributes"]["state"] == "READY_TO_SUBMIT"
    for wrong in ((base, base), (base | {"territory": place("DEU")},)):
        assert shop.set_prices(pro, *wrong).status_code == 409
    assert len(shop.subscription_truth()["prices"]) == 175
    shop.set_prices(pro, base)
    assert table(shop.subscription_truth()["prices"], "planType") == [("USA", "2.99", "UPFRONT")]
    blank = document(new("subscriptionPrices", **others[0]) | {"attributes": {}})
    assert "processing the pricing information" in said(shop.send("POST", "subscriptionPrices", blank))
    assert "UNSUPPORTED_TERRITORY" in said(shop.post("subscriptionPrices", **others[0]))
    shop.create("subscriptionPrices", **shop.price(pro, "2.99", "DEU"))
    shop.review(pro, "IN_REVIEW")
    assert "in review" in said(shop.set_prices(pro, base))


@pytest.fixture
def live(shop):
    pro = shop.subscription(on_sale=False)
    shop.sell(pro, codes=["USA"])
    shop.set_prices(pro, shop.price(pro, "4.99")).raise_for_status()
    shop.review(pro)
    return pro


@pytest.mark.parametrize("days", [1, 2])
def test_an_approved_price_changes_only_from_a_date(sandbox, shop, live, days):
    sandbox.configure(earliest_price_days=days)
    dearer = shop.price(live, "5.99")
    for refused in (shop.post("subscriptionPrices", **dearer), shop.set_prices(live, dearer)):
        assert "STATE_ERROR Initial price cannot be created again" in said(refused)
    assert f"on or after {day(days)}" in said(shop.post("subscriptionPrices", **dearer, startDate=day(days - 1)))
    change = shop.create("subscriptionPrices", **dearer, startDate=day(days), preserveCurrentPrice=True)
    assert [row["preserved"] for row in shop.attributes(live, "/prices")] == [True, False]
    assert "Only future price changes" in said(shop.delete(shop.data(live, "/prices")[0]))
    assert shop.delete(change).status_code == 204
    assert table(shop.subscription_truth()["prices"], "preserved") == [("USA", "4.99", False)]
    change = shop.create("subscriptionPrices", **shop.price(live, "3.99"), startDate=day(2), preserveCurrentPrice=True)
    assert [row["preserved"] for row in shop.attributes(live, "/prices")] == [False, False]
    sandbox.advance(3 * 86400)
    assert shop.delete(change).status_code == 409


def test_each_reading_of_a_second_change(sandbox, shop, live):
    first, second = shop.price(live, "5.99", startDate=day(3)), shop.price(live, "6.99", startDate=day(4))
    assert shop.set_prices(live, first).status_code == 409
    sandbox.configure(dated_inline_prices="add")
    shop.set_prices(live, first).raise_for_status()
    assert "more than one future prices" in said(shop.post("subscriptionPrices", **second))
    sandbox.configure(second_future_price="overwrite")
    shop.create("subscriptionPrices", **second)
    rows = shop.subscription_truth()["prices"]
    assert table(rows, "startDate") == [("USA", "4.99", None), ("USA", "6.99", day(4))]
    ids = [{"type": "subscriptionPrices", "id": row["id"]} for row in rows]
    path = f"subscriptions/{live['id']}/relationships/prices"
    assert [shop.send("DELETE", path, {"data": each}).status_code for each in (ids, ids[1:])] == [409, 204]
    assert len(shop.data(live, "/prices")) == 1


def test_each_reading_of_a_first_price(sandbox, shop):
    sandbox.configure(prices_need_availability=False, first_price_by_post="accept")
    pro = shop.subscription(on_sale=False)
    shop.create("subscriptionPrices", **shop.price(pro, "2.99"))
    assert table(shop.subscription_truth()["prices"]) == [("USA", "2.99")]


@pytest.mark.parametrize(
    ("tiers", "code"),
    [
        ({1: "3.99"}, "INVALID_PRICE_TIER_QUANTITY"),
        ({9: "3.99", 5: "2.99"}, "PRICE_TIERS_NOT_ASCENDING"),
        ({5: "5.99"}, "PRICE_TIERS_NOT_DECREASING"),
        ({seats: f"{6 - seats}.99" for seats in range(2, 7)}, "TOO_MANY_PRICE_TIERS"),
    ],
)
def test_volume_tiers_rise_in_seats_and_fall_in_price(shop, live, tiers, code):
    rows = [
        new("subscriptionPriceTiers", minQuantity=seats, subscriptionPricePoint=shop.point(live, amount))
        for seats, amount in tiers.items()
    ]
    price = shop.price(live, "5.99", startDate=day(3), additionalPriceTiers=rows)
    assert code in said(shop.post("subscriptionPrices", **price))
