"""StoreKit and Gradle Play Publisher files, in and out."""

import json
from collections import Counter
from pathlib import Path

import pytest

from offline.project import APPLE, IDS, Project, fate, snapshot
from offline.selling import amounts, declare_product, product, sold, values
from support.spec import SHARED, needs_shared


def storekit(name: str) -> Path:
    return next((SHARED / "corpus").rglob(f"{name}*.storekit"))


def codes(report: dict) -> list[str]:
    return sorted(each["code"] for each in report["diagnostics"])


@needs_shared
def test_simplenote(project: Project) -> None:
    report = project.imported(storekit("TestConfiguration"), *IDS)
    assert [
        (each.id, each.group.value, each.period.value, each.fields["level"].value, each.pricing.table().value)
        for each in sold(project, "apple").products
    ] == [
        ("com.codality.NotationalFlow.sustainer200", "sustainer", "P1Y", 1, {"US": "199.99 USD"}),
        ("com.codality.NotationalFlow.sustainer20", "sustainer", "P1M", 1, {"US": "19.99 USD"}),
    ]
    assert codes(report) == ["bad-id", "bad-id", "empty-text", "empty-text", "no-storefront"]
    assert sold(project, "play").products == ()


@needs_shared
def test_purchase_tester(project: Project) -> None:
    project.imported(storekit("PurchaseTester"), *IDS)
    assert project.declared().codes() == []
    apple = sold(project, "apple")
    one_time = {each.type: each.pricing.table().value["US"] for each in apple.products if not each.group}
    assert one_time == {"consumable": "1.99 USD", "non_consumable": "199.99 USD", "non_renewing": "20.99 USD"}
    assert (len(apple.products), len(apple.groups)) == (16, 6)
    kinds = Counter(offer.kind for each in apple.products for offer in each.offers)
    assert kinds == {"introductory": 4, "promotional": 5, "code": 8}
    (paid,) = product(project, "apple", "P2").offers[0].phases
    assert (paid.mode, paid.duration, paid.pricing.table().value) == ("up_front", "P2M", {"US": "2.99 USD"})
    (free,) = product(project, "apple", "com.revenuecat.purchaseTester.annual_39.99.2_week_intro").offers[0].phases
    assert (free.mode, free.duration) == ("free", "P2W")
    assert list(product(project, "apple", "greenie_annual").locales) == ["en-GB"]
    on_play = {each.id for each in sold(project, "play").products}
    assert on_play == {each.id for each in apple.products if each.id == each.id.lower()}
    before = snapshot(project.folder)
    assert "already-set" not in codes(project.imported(storekit("PurchaseTester"), *IDS))
    assert snapshot(project.folder) == before


@needs_shared
def test_an_empty_storekit_file_takes_nothing_away(project: Project) -> None:
    declare_product(project, "price: 1 USD")
    before = snapshot(project.folder)
    assert project.imported(storekit("SampleCat"), "--app", "tide")["counts"]["blank"] == 1
    assert snapshot(project.folder) == before


def test_a_storekit_export_imports_back_the_same(project: Project) -> None:
    project.app(
        """
        groups: {Pro: {locales: {de: {name: Tide Pro}}}}
        products:
          coins: {type: consumable, price: 0.99 EUR, base_territory: DE, reference_name: Coins}
          pro:
            type: subscription
            group: Pro
            level: 2
            period: P1M
            price: 4.99 EUR
            base_territory: DE
            family_sharing: true
            locales: {zh-Hans: {name: 专业版, description: 全部}}
            introductory: {trial: P1W}
            promotional_offers: {half: {price: 2.49 EUR, base_territory: DE, periods: 3}}
            offer_codes: {Spring: {trial: P1M, customers: [new]}}
        """,
        APPLE,
    )
    assert project.run("export", "--to", "storekit").exit_code == 0
    tree = json.loads(Path("tide.storekit").read_text())
    (pro,) = tree["subscriptionGroups"][0]["subscriptions"]
    assert (tree["settings"]["_storefront"], pro["displayPrice"], pro["groupNumber"]) == ("DEU", "4.99", 2)
    assert (pro["adHocOffers"][0]["paymentMode"], pro["adHocOffers"][0]["numberOfPeriods"]) == ("payAsYouGo", 3)
    assert project.run("import", "copy", "--from", "tide.storekit", *IDS[:4]).exit_code == 0
    assert project.run("export", "copy", "--to", "storekit", "--out", "-").stdout == Path("tide.storekit").read_text()
    assert "no-price" in project.run("export", "--to", "storekit", "--territory", "JP").stderr


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"products": 3}', '{"subscriptionGroups": [{"name": []}]}'])
def test_a_damaged_storekit_file_writes_nothing(project: Project, content: str) -> None:
    project.write({"a.storekit": content})
    result = project.run("import", "--from", "a.storekit", *IDS)
    assert (result.exit_code, "a.storekit:1" in result.stderr, Path("storeplan.yaml").exists()) == (2, True, False)


def test_an_offer_that_cannot_be_imported_is_listed(project: Project) -> None:
    offer = {"offerID": "back", "paymentMode": "free", "subscriptionPeriod": "P1M"}
    entry = {"productID": "pro", "type": "RecurringSubscription", "displayPrice": "5", "winbackOffers": [offer]}
    group = {"name": "Pro", "subscriptions": [entry | {"recurringSubscriptionPeriod": "P1M"}]}
    project.write({"ios/a.storekit": {"subscriptionGroups": [group]}})
    messages = [each["message"] for each in project.imported(".", *IDS)["diagnostics"]]
    assert any(each.startswith("An offer of `pro` is left out") for each in messages)
    assert (amounts(project, "apple"), product(project, "apple").offers) == ({"US": "5 USD"}, ())


def micros(amount: int, currency: str) -> dict[str, str]:
    return {"priceMicros": str(amount), "currency": currency}


def test_pitfall_32_old_currencies_are_flagged_and_never_relabelled(project: Project) -> None:
    prices = {"US": micros(990000, "USD"), "BG": micros(1890000, "BGN"), "HR": micros(7000000, "HRK")}
    old = {
        "sku": "pro",
        "status": "active",
        "defaultPrice": prices["US"],
        "prices": prices | {"JP": micros(10**8, "JPY")},
    }
    project.write({"app/src/main/play/products/pro.json": old})
    flagged = [each for each in project.imported(".", *IDS)["diagnostics"] if each["code"] == "retired-currency"]
    assert [each["message"].split("`")[1] for each in flagged] == ["1.89 BGN", "7 HRK"]
    assert amounts(project, "play") == {"US": "0.99 USD", "JP": "100 JPY"}
    assert sold(project, "apple").products == ()
    assert declare_product(project, "prices: {BG: 1.89 BGN}").codes() == ["retired-currency"]
    assert declare_product(project, "prices: {BG: 0.99 EUR}").found == []


def base_plan(name: str, period: str, units: int) -> dict:
    regions = [
        {"regionCode": "US", "newSubscriberAvailability": True, "price": {"currencyCode": "USD", "units": str(units)}},
        {"regionCode": "DE", "price": {"currencyCode": "EUR", "nanos": 990000000}},
    ]
    terms = {"billingPeriodDuration": period, "gracePeriodDuration": "P3D"}
    return {"basePlanId": name, "state": "ACTIVE", "autoRenewingBasePlanType": terms, "regionalConfigs": regions}


def test_gradle_subscriptions(project: Project) -> None:
    listings = [{"languageCode": "en-US", "title": "Pro", "benefits": ["Alerts"]}]
    plans = [base_plan("month", "P1M", 5), base_plan("year", "P1Y", 40)]
    files = {"pro.json": {"productId": "pro", "listings": listings, "basePlans": plans}, "pro.metadata.json": {}}
    project.write(files | {"bad.json": {"productId": "bad"}}, "app/src/main/play/subscriptions")
    report = project.imported("app/src/main/play", *IDS)
    assert [fate(report, name)[0] for name in (*files, "bad.json")] == ["imported", "skipped", "skipped"]
    year = product(project, "play", "pro.year")
    assert (year.id, year.period.value, year.territories.listed) == ("pro", "P1Y", {"US"})
    assert values(year.fields) == {"on_sale": True, "plan": "year", "grace_period": "P3D"}
    assert year.pricing.table().value == {"US": "40 USD", "DE": "0.99 EUR"}
    assert values(year.locales["en-US"].fields) == {"name": "Pro", "benefits": ["Alerts"]}
    assert project.declared().codes() == []


def test_a_play_file_does_not_change_a_product_on_the_app_store(project: Project) -> None:
    declare_product(project, "")
    project.write({"play/subscriptions/pro.json": {"productId": "pro", "basePlans": [base_plan("month", "P1M", 5)]}})
    project.imported("play", "--app", "tide")
    assert (amounts(project, "apple"), amounts(project, "play")["US"]) == ({}, "5 USD")
    assert project.imported("play", "--app", "tide")["created"] == []


def test_gradle_purchase_options(project: Project) -> None:
    region = {"regionCode": "JP", "availability": "AVAILABLE", "price": {"currencyCode": "JPY", "units": "120"}}
    buy = {"purchaseOptionId": "buy", "buyOption": {"multiQuantityEnabled": True}, "state": "INACTIVE"}
    options = [
        buy | {"regionalPricingAndAvailabilityConfigs": [region]},
        {"purchaseOptionId": "rent", "rentOption": {}},
    ]
    project.write({"play/products/film.json": {"productId": "film", "purchaseOptions": options}})
    assert codes(project.imported("play", *IDS)) == ["not-read", "type-unknown"]
    (film,) = sold(project, "play").products
    assert (film.id, film.territories.listed, film.pricing.table().value) == ("film", {"JP"}, {"JP": "120 JPY"})
    assert values(film.fields) == {"on_sale": False, "multi_quantity": True, "plan": "buy"}


def test_a_storekit_export_has_each_offer_as_a_share_of_the_storefronts_price(project: Project) -> None:
    project.app(
        """
        products:
          pro:
            type: subscription
            group: Pro
            period: P1M
            price: 10 USD
            prices: {IN: 200 INR}
            introductory: {discount: 25%, duration: P6M}
            promotional_offers: {half: {price: 5 USD, periods: 3}}
            sales: {spring: {start: 2040-03-01, end: 2040-03-05, discount: 40%, periods: 1}}
        """,
        APPLE,
    )
    result = project.run("export", "--to", "storekit", "--territory", "IN")
    assert result.exit_code == 0 and "The sale `spring` is left out" in result.stderr
    (pro,) = json.loads(Path("tide.storekit").read_text())["subscriptionGroups"][0]["subscriptions"]
    assert (pro["introductoryOffer"]["displayPrice"], pro["adHocOffers"][0]["displayPrice"]) == ("900", "100")
