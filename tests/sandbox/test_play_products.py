"""Play's one-time products, subscriptions, offers and prices."""

import json
from decimal import Decimal

import pytest

from support.sandbox import ControlError, Sandbox

APP = "com.example.tide"
ROOT = f"/androidpublisher/v3/applications/{APP}"
VERSION = "2026/01"
LISTINGS = [{"languageCode": "en-US", "title": "Pro", "description": "Every forecast"}]
OPTION_REGIONS = "regionalPricingAndAvailabilityConfigs"
RENEWING = "autoRenewingBasePlanType"
PLAN = "subscriptions/pro/basePlans/yearly"
TOLERANT = "PRODUCT_UPDATE_LATENCY_TOLERANCE_LATENCY_TOLERANT"


def money(text):
    amount, code = text.split()
    units, nanos = divmod(int(Decimal(amount) * 10**9), 10**9)
    return {"currencyCode": code, "units": str(units), "nanos": nanos}


def priced(prices, **same):
    return [{"regionCode": region, "price": money(price), **same} for region, price in prices.items()]


def option(name="buy", availability="AVAILABLE", **prices):
    regions = priced(prices or {"US": "0.99 USD", "DE": "2 EUR"}, availability=availability)
    return {"purchaseOptionId": name, "buyOption": {"legacyCompatible": True}, OPTION_REGIONS: regions}


def plan(name="yearly", period="P1Y", terms=None, **prices):
    regions = priced(prices or {"US": "39.99 USD", "DE": "44.99 EUR"}, newSubscriberAvailability=True)
    terms = {"billingPeriodDuration": period, **(terms or {})}
    return {"basePlanId": name, RENEWING: terms, "regionalConfigs": regions}


def offer(duration="P1W", **way):
    phase = {
        "duration": duration,
        "recurrenceCount": 1,
        "regionalConfigs": [{"regionCode": "US", **(way or {"free": {}})}],
    }
    targeting = {"acquisitionRule": {"scope": {"thisSubscription": {}}}}
    return {"phases": [phase], "regionalConfigs": [{"regionCode": "US"}], "targeting": targeting}


def upsert(play, path, body, version=VERSION):
    query = f"allowMissing=true&updateMask={','.join(body)}&regionsVersion.version={version}"
    return play.send("PATCH", f"{path}?{query}", body)


def sell(play, *options, name="coins", version=VERSION):
    return upsert(play, f"onetimeproducts/{name}", {"listings": LISTINGS, "purchaseOptions": options}, version)


def subscribe(play, *plans, name="pro"):
    return upsert(play, f"subscriptions/{name}", {"listings": LISTINGS, "basePlans": plans})


def batch(play, names, **more):
    product = {"packageName": APP, "listings": LISTINGS, "purchaseOptions": [option()]}
    same = {"allowMissing": True, "updateMask": "listings", "regionsVersion": {"version": VERSION}, **more}
    requests = [{"oneTimeProduct": product | {"productId": name}, **same} for name in names]
    return play.send("POST", "oneTimeProducts:batchUpdate", {"requests": requests})


def convert(play, price):
    return play.send("POST", "pricing:convertRegionPrices", {"price": money(price)})


def plans(sandbox):
    return sandbox.play_products(APP)["subscriptions"]["pro"]["basePlans"]


@pytest.fixture
def on_sale(play):
    subscribe(play, plan()).raise_for_status()
    play.send("POST", f"{PLAN}:activate", {}).raise_for_status()


def test_conversion_adds_tax_and_local_endings_and_follows_the_rates(sandbox, play):
    answer = convert(play, "39.99 USD").json()
    prices = {region: each["price"] for region, each in answer["convertedRegionPrices"].items()}
    assert (len(prices), answer["regionVersion"]) == (174, {"version": VERSION})
    assert [prices["US"], prices["DE"]] == [money("39.99 USD"), money("41.99 EUR")]
    assert [prices["IN"], prices["JP"]] == [
        {"currencyCode": "INR", "units": "4199"},
        {"currencyCode": "JPY", "units": "6600"},
    ]
    assert answer["convertedRegionPrices"]["DE"]["taxAmount"] == money("6.70 EUR")
    assert answer["convertedOtherRegionsPrice"]["eurPrice"] == money("34.99 EUR")
    sandbox.shift_play_rates(1.5)
    later = convert(play, "39.99 USD").json()["convertedRegionPrices"]
    assert [later["US"]["price"], later["DE"]["price"]] == [money("39.99 USD"), money("62.99 EUR")]
    assert "must be between" in play.said(convert(play, "1000 USD"))
    assert sandbox.writes() == []
    with pytest.raises(ControlError, match="between"):
        sandbox.shift_play_rates(0)


@pytest.mark.parametrize("price", ["0.05 USD", "4.99 EUR", "999.99 USD"])
def test_every_converted_price_can_be_written(play, price):
    converted = convert(play, price).json()["convertedRegionPrices"]
    regions = [
        {"regionCode": key, "price": each["price"], "availability": "AVAILABLE"} for key, each in converted.items()
    ]
    assert sell(play, option() | {OPTION_REGIONS: regions}).json()["purchaseOptions"][0][OPTION_REGIONS] == regions


def test_a_product_is_read_back_without_zeros_and_activated_apart(sandbox, play):
    made = sell(play, option() | {"state": "ACTIVE"}).json()["purchaseOptions"][0]
    assert made["state"] == "DRAFT"
    assert [each["price"] for each in made[OPTION_REGIONS]] == [
        {"currencyCode": "EUR", "units": "2"},
        {"currencyCode": "USD", "nanos": 990000000},
    ]
    target = {"packageName": APP, "productId": "coins", "purchaseOptionId": "buy"}
    requests = {"requests": [{"activatePurchaseOptionRequest": target}]}
    assert "does not match" in play.said(
        play.send("POST", "oneTimeProducts/x/purchaseOptions:batchUpdateStates", requests)
    )
    play.send("POST", "oneTimeProducts/-/purchaseOptions:batchUpdateStates", requests).raise_for_status()
    query = f"updateMask=listings&regionsVersion.version={VERSION}"
    play.send("PATCH", f"onetimeproducts/coins?{query}", {"listings": [LISTINGS[0] | {"title": "New"}]})
    truth = sandbox.play_products(APP)["one_time_products"]["coins"]
    assert (truth["listings"]["en-US"]["title"], truth["purchaseOptions"]["buy"]["state"]) == ("New", "ACTIVE")
    assert truth["purchaseOptions"]["buy"][OPTION_REGIONS]["DE"] == {"price": "2.00 EUR", "availability": "AVAILABLE"}


def test_what_a_product_write_is_refused_for(sandbox, play):
    sell(play, option())
    before = sandbox.play_products(APP)
    path, version = "onetimeproducts/coins", f"regionsVersion.version={VERSION}"
    for response, complaint in [
        (play.send("GET", "inappproducts"), "403 Please migrate"),
        (play.send("GET", path), "404 Method not found"),
        (play.send("PATCH", f"{path}?updateMask=listings", {}), "400 Regions Version must be specified."),
        (play.send("PATCH", f"{path}2?allowMissing=true&{version}", {}), "at least one path"),
        (play.send("PATCH", f"{path}?updateMask=*&{version}", {}), "'*'"),
        (play.send("PATCH", f"{path}2?updateMask=listings&{version}", {}), "404 The one-time product"),
        (sell(play, option(US="1 USD")), "Regional configs were removed from the purchase option: DE"),
        (sell(play, option("other")), "existing purchase options. Missing: buy"),
        (sell(play, option(), option("other")), "legacy compatible"),
        (sell(play, option(CN="1 USD")), "Region code CN is not billable"),
        (sell(play, option(US="1000 USD")), "Price for US must be between"),
        (sell(play, option(JP="99.5 JPY")), "must be rounded"),
        (sell(play, option(DE="1 USD")), "Expected EUR but got USD"),
        (sell(play, option() | {"price": 1}), 'Unknown name "price"'),
        (sell(play, option(availability="NO_LONGER_AVAILABLE"), name="new"), "after it was AVAILABLE"),
        (sell(play, option(), name="Coins"), "Invalid one-time product ID"),
        (subscribe(play, plan(), name="coins"), "Product ID already in use"),
        (upsert(play, path, {"listings": [LISTINGS[0] | {"languageCode": "de-DE"}]}), "default language"),
        (upsert(play, path, {"listings": [LISTINGS[0] | {"title": "x" * 56}]}), "longer than 55"),
        (upsert(play, path, {"offerTags": [{"tag": "No"}]}), "offer tags"),
    ]:
        assert complaint in play.said(response)
    assert sandbox.play_products(APP) == before
    sandbox.configure(play_drops_omitted_regions=True)
    assert len(sell(play, option(US="1 USD")).json()["purchaseOptions"][0][OPTION_REGIONS]) == 1


def test_an_old_regions_version_refuses_the_price_that_it_reads_back(sandbox, play):
    made = sell(play, option(BG="9.78 BGN"), version="2022/02").json()
    assert made["purchaseOptions"][0][OPTION_REGIONS][0]["price"] == {"currencyCode": "EUR", "units": "5"}
    assert play.said(sell(play, *made["purchaseOptions"], version="2022/02")) == (
        "400 Invalid currency for region code BG at the specified regions version 2022/02. Expected BGN but got EUR."
    )
    assert sell(play, *made["purchaseOptions"]).json()["regionsVersion"] == {"version": VERSION}


def test_a_deleted_id_stays_taken_for_a_while(sandbox, play):
    sell(play, option())
    assert play.send("DELETE", "oneTimeProducts/coins").is_success
    assert play.send("GET", "oneTimeProducts").json() == {}
    assert "already in use" in play.said(sell(play, option()))
    sandbox.advance(8 * 86400)
    assert sell(play, option()).is_success


def test_batches_and_pages(sandbox, play):
    names = [f"p{number:03}" for number in range(101)]
    assert "between 1 and 100" in play.said(batch(play, names))
    assert "different" in play.said(batch(play, ["a", "a"]))
    batch(play, names[:100]).raise_for_status()
    sandbox.clear_requests()
    first = play.send("GET", "oneTimeProducts").json()
    last = play.send("GET", f"oneTimeProducts?pageToken={first['nextPageToken']}").json()
    assert [each["productId"] for page in (first, last) for each in page["oneTimeProducts"]] == names[:100]
    assert (len(first["oneTimeProducts"]), "nextPageToken" in last) == (50, False)
    got = play.send("GET", "oneTimeProducts:batchGet?productIds=p007&productIds=p002").json()
    assert [each["productId"] for each in got["oneTimeProducts"]] == ["p007", "p002"]
    assert sandbox.writes() == []


@pytest.mark.parametrize(("atomic", "left"), [(True, []), (False, ["a"])])
def test_a_batch_that_fails_half_way(sandbox, play, atomic, left):
    sandbox.configure(play_atomic_batches=atomic)
    assert batch(play, ["a", "B", "c"]).status_code == 400
    assert list(sandbox.play_products(APP)["one_time_products"]) == left


def test_only_urgent_product_writes_count_against_the_hour(sandbox, play):
    sandbox.configure(play_hourly_product_writes=2)
    assert [batch(play, "ab").status_code, batch(play, "c").status_code] == [200, 403]
    assert batch(play, "cde", latencyTolerance=TOLERANT).is_success


def test_base_plans_get_defaults_and_only_drafts_can_go(sandbox, play, on_sale):
    assert plans(sandbox)["yearly"][RENEWING] == {
        "billingPeriodDuration": "P1Y",
        "gracePeriodDuration": "P14D",
        "resubscribeState": "RESUBSCRIBE_STATE_ACTIVE",
        "prorationMode": "SUBSCRIPTION_PRORATION_MODE_CHARGE_ON_NEXT_BILLING_DATE",
    }
    elsewhere = {"otherRegionsConfig": {"usdPrice": money("1 USD"), "eurPrice": money("1 EUR")}}
    yearly = plan() | elsewhere
    subscribe(play, yearly, plan("a", "P1M"), plan("b", "P1M")).raise_for_status()
    for response, complaint in [
        (subscribe(play, plan()), "is missing the other regions config"),
        (subscribe(play, plan(US="1 USD") | elsewhere), "removed from the base plan: DE"),
        (subscribe(play, plan(period="P1M") | elsewhere), "immutable"),
        (subscribe(play, plan("a", "P1M")), "Missing: yearly"),
        (subscribe(play, yearly, plan("c", "P5M")), "not supported"),
        (subscribe(play, yearly, plan("c", "P1W", {"gracePeriodDuration": "P8D"})), "between P0D and P7D"),
        (subscribe(play, yearly, plan("c", "P1M", {"accountHoldDuration": "P1D"})), "The sum"),
        (play.send("POST", "subscriptions/pro/basePlans/a:deactivate", {}), "A draft"),
        (play.send("DELETE", PLAN), "Only a draft"),
        (play.send("DELETE", "subscriptions/pro"), "has been published"),
    ]:
        assert complaint in play.said(response)
    play.send("DELETE", "subscriptions/pro/basePlans/a")
    assert list(plans(sandbox)) == ["b", "yearly"]
    subscribe(play, yearly)
    off = {"deactivateBasePlanRequest": {"packageName": APP, "productId": "pro", "basePlanId": "yearly"}}
    play.send("POST", "subscriptions/-/basePlans:batchUpdateStates", {"requests": [off]})
    assert {name: each["state"] for name, each in plans(sandbox).items()} == {"yearly": "INACTIVE"}


@pytest.mark.parametrize(
    ("reading", "status", "title"), [("409", 409, "Pro"), ("400", 400, "Pro"), ("overwrite", 200, "2")]
)
def test_a_second_create(sandbox, play, reading, status, title):
    sandbox.configure(play_duplicate_create=reading)
    path = f"subscriptions?productId=pro&regionsVersion.version={VERSION}"
    play.send("POST", path, {"listings": LISTINGS}).raise_for_status()
    assert play.send("POST", path, {"listings": [LISTINGS[0] | {"title": "2"}]}).status_code == status
    assert play.send("GET", "subscriptions/pro").json()["listings"][0]["title"] == title


@pytest.mark.parametrize(
    ("style", "sent", "read"), [("as_sent", "P7D", "P7D"), ("days", "P1W", "P7D"), ("weeks", "P7D", "P1W")]
)
def test_a_week_may_be_respelled(sandbox, play, style, sent, read):
    sandbox.configure(play_durations=style)
    assert subscribe(play, plan(period=sent)).json()["basePlans"][0][RENEWING]["billingPeriodDuration"] == read
    assert upsert(play, f"{PLAN}/offers/trial", offer(sent)).json()["phases"][0]["duration"] == read
    assert subscribe(play, plan(period="P1W")).is_success


def test_subscribers_keep_their_price_until_they_are_migrated(sandbox, play, on_sale):
    def request(before):
        migration = {"regionCode": "US", "oldestAllowedPriceVersionTime": before}
        named = {"packageName": APP, "productId": "pro", "basePlanId": "yearly"}
        return named | {"regionsVersion": {"version": VERSION}, "regionalPriceMigrations": [migration]}

    subscribe(play, plan(US="49.99 USD", DE="54.99 EUR"))
    assert "Invalid timestamp" in play.said(play.send("POST", f"{PLAN}:migratePrices", request("2020-01-01")))
    play.send("POST", f"{PLAN}:migratePrices", request("2020-01-01T00:00:00Z")).raise_for_status()
    assert sandbox.play_products(APP)["legacy_prices"] == {"pro/yearly": {"US": ["39.99 USD"], "DE": ["44.99 EUR"]}}
    for _ in range(2):
        sent = {"requests": [request("2999-01-01T00:00:00Z")]}
        assert play.send("POST", "subscriptions/-/basePlans:batchMigratePrices", sent).json() == {"responses": [{}]}
    truth = sandbox.play_products(APP)
    assert truth["legacy_prices"] == {"pro/yearly": {"DE": ["44.99 EUR"]}}
    moved = {"plan": "pro/yearly", "region": "US", "from": ["39.99 USD"], "to": "49.99 USD", "increase": None}
    assert truth["migrations"] == [moved]


def test_offers(sandbox, play, on_sale):
    made = play.send("POST", f"{PLAN}/offers?offerId=trial&regionsVersion.version={VERSION}", offer()).json()
    named = {"packageName": APP, "productId": "pro", "basePlanId": "yearly", "offerId": "trial"}
    assert made == offer() | named | {"state": "DRAFT"}
    half = offer("P3M", relativeDiscount=0.5) | named | {"offerId": "half"}
    update = {
        "subscriptionOffer": half,
        "allowMissing": True,
        "updateMask": "phases",
        "regionsVersion": {"version": VERSION},
    }
    everywhere = "subscriptions/-/basePlans/-/offers"
    play.send("POST", f"{everywhere}:batchUpdate", {"requests": [update]}).raise_for_status()
    play.send("POST", f"{everywhere}:batchUpdateStates", {"requests": [{"activateSubscriptionOfferRequest": named}]})
    listed = play.send("GET", everywhere).json()["subscriptionOffers"]
    assert [(each["offerId"], each["state"]) for each in listed] == [("half", "DRAFT"), ("trial", "ACTIVE")]
    assert play.send("POST", f"{everywhere}:batchGet", {"requests": [named]}).json() == {
        "subscriptionOffers": listed[1:]
    }
    assert not sandbox.requests()[-1]["write"]
    assert play.send("POST", f"{PLAN}/offers/trial:deactivate", {}).json()["state"] == "INACTIVE"
    assert [play.send("DELETE", f"{PLAN}/offers/{name}").status_code for name in ("trial", "half")] == [400, 204]
    assert list(sandbox.play_products(APP)["offers"]) == ["pro/yearly/trial"]


def test_what_an_offer_is_refused_for(sandbox, play):
    prepaid = {"basePlanId": "once", "prepaidBasePlanType": {"billingPeriodDuration": "P3D"}}
    subscribe(play, plan(), prepaid).raise_for_status()
    for sent, complaint in [
        (offer(free=None), "Exactly one of free"),
        (offer(free={}, price=money("1 USD")), "Exactly one of free"),
        (offer(relativeDiscount=1), "strictly between"),
        (offer("P3M", absoluteDiscount=money("10 USD")), "must be between"),
        (offer("soon"), "Invalid duration"),
        (offer() | {"phases": offer()["phases"] * 3}, "one or two phases"),
        (offer() | {"regionalConfigs": [{"regionCode": "US"}, {"regionCode": "DE"}]}, "Every phase"),
        (offer() | {"regionalConfigs": [{"regionCode": "FR"}]}, "no price for FR"),
        (offer() | {"targeting": {"acquisitionRule": {"scope": {}}}}, "The scope"),
    ]:
        assert complaint in play.said(upsert(play, f"{PLAN}/offers/x", sent))
    assert "auto-renewing" in play.said(upsert(play, "subscriptions/pro/basePlans/once/offers/x", offer()))
    assert play.send("GET", "subscriptions/-/basePlans/yearly/offers").status_code == 400
    upsert(play, f"{PLAN}/offers/x", offer("P3M", absoluteDiscount=money("9 USD"))).raise_for_status()
    play.send("DELETE", "subscriptions/pro")
    assert sandbox.play_products(APP)["offers"] == {}


def test_someone_in_the_console_is_not_logged_and_ends_edits(sandbox, play, on_sale):
    edit = play.edit()
    sandbox.clear_requests()
    sandbox.configure(play_minute_limit=0)
    sandbox.play_api("POST", f"{ROOT}/{PLAN}:deactivate", {})
    assert (plans(sandbox)["yearly"]["state"], sandbox.requests()) == ("INACTIVE", [])
    sandbox.configure(play_minute_limit=None)
    assert "outside of this Edit" in play.said(play.send("GET", edit))


def test_products_outlive_the_process_and_older_state_loads(tmp_path, clients):
    def truth(sandbox):
        return sandbox.play_products(APP), sandbox.revenuecat(), convert(clients(sandbox)[1], "5 USD").json()

    with Sandbox.start(tmp_path, "--app", APP) as first:
        empty, play = truth(first), clients(first)[1]
        subscribe(play, plan()).raise_for_status()
        first.shift_play_rates(1.1)
        project = first.revenuecat_api("GET", "/v2/projects")["items"][0]["id"]
        first.revenuecat_api("POST", f"/v2/projects/{project}/entitlements", {"lookup_key": "a", "display_name": "A"})
        before = truth(first)
    with Sandbox.start(tmp_path) as second:
        assert (truth(second), second.env["REVENUECAT_API_KEY"]) == (before, first.env["REVENUECAT_API_KEY"])
    state = json.loads((tmp_path / "state.json").read_text())
    del state["revenuecat"], state["play"]["catalogues"], state["play"]["rate_shift"]
    (tmp_path / "state.json").write_text(json.dumps(state))
    with Sandbox.start(tmp_path) as third:
        assert truth(third) == empty
