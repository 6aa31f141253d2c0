"""Offers and their codes."""

import pytest

from support.apple_shop import CAMPAIGN, LAPSE, TRIAL, day, new, place, said

PAID = TRIAL | {"offerMode": "PAY_UP_FRONT"}


def test_one_introductory_offer_at_a_time(shop):
    pro, kind = shop.subscription(on_sale=False), "subscriptionIntroductoryOffers"
    where = {"subscription": pro, "territory": place("USA")}
    assert "set up availabilities first" in said(shop.post(kind, **where, **TRIAL))
    shop.sell(pro)
    assert "REQUIRED" in said(shop.post(kind, **where, **PAID))
    trial = shop.create(kind, **where, **TRIAL)
    assert trial["attributes"]["startDate"] == day()
    later = shop.price(pro, "0.99", startDate=day(7), **PAID)
    assert "overlap" in said(shop.post(kind, **later))
    shop.patch(trial, endDate=day(7)).raise_for_status()
    shop.create(kind, **later)
    assert "overlap" in said(shop.patch(trial, endDate=day(8)))
    told = [(row["customerPrice"], row["startDate"]) for row in shop.subscription_truth()["introductoryOffers"]]
    assert told == [(None, None), ("0.99", day(7))]


@pytest.mark.parametrize(("reading", "again", "left"), [("add", 409, ["DEU", "USA"]), ("replace", 200, ["DEU"])])
def test_inline_introductory_offers(sandbox, shop, reading, again, left):
    sandbox.configure(inline_intro_offers=reading)
    pro = shop.subscription()
    offers = [new("subscriptionIntroductoryOffers", territory=place(code), **TRIAL) for code in ("USA", "DEU", "DEU")]
    assert [shop.patch(pro, introductoryOffers=[offer]).status_code for offer in offers] == [200, 200, again]
    assert [row["territory"] for row in shop.subscription_truth()["introductoryOffers"]] == left
    path = f"subscriptions/{pro['id']}/relationships/introductoryOffers"
    shop.send("DELETE", path, {"data": shop.send("GET", path).json()["data"]}).raise_for_status()
    assert shop.data(pro, "/introductoryOffers") == []


def test_promotional_offers(shop):
    pro, kind = shop.subscription(), "subscriptionPromotionalOfferPrices"
    fields = {"subscription": pro, "offerCode": "half", "prices": shop.offer_prices(kind, pro, "1.99"), **PAID}
    offer = shop.create("subscriptionPromotionalOffers", name="Half", **fields)
    assert "DUPLICATE" in said(shop.post(offer["type"], name="Other", **fields))
    assert shop.patch(offer, prices=[new(kind, territory=place("DEU"))]).status_code == 409
    shop.patch(offer, prices=shop.offer_prices(kind, pro, "2.99", "DEU")).raise_for_status()
    assert [len(shop.data(pro, f"/promotionalOffers?filter[territory]={code}")) for code in ("USA", "DEU")] == [0, 1]
    assert (
        shop.get(offer, "/prices?include=subscriptionPricePoint")["included"][0]["attributes"]["customerPrice"]
        == "2.99"
    )


def test_win_back_offers_need_approval_and_spend_their_id(shop):
    pro = shop.subscription()
    assert "approved subscription" in said(shop.win_back(pro))
    shop.review(pro)
    offer = shop.win_back(pro).json()["data"]
    for wrong in (
        {LAPSE: {"minimum": 5, "maximum": 4}},
        {LAPSE: {"minimum": "5"}},
        {"endDate": day()},
        {"endDate": "1/2"},
    ):
        assert shop.patch(offer, **wrong).status_code == 409
    shop.patch(offer, priority="HIGH").raise_for_status()
    (told,) = shop.subscription_truth()["winBackOffers"]
    assert (told["priority"], told["prices"][0]["customerPrice"]) == ("HIGH", "1.99")
    shop.delete(offer).raise_for_status()
    assert "DUPLICATE" in said(shop.win_back(pro))


def test_campaigns_are_never_deleted_and_ten_are_active(sandbox, shop):
    pro, kind = shop.subscription(), "subscriptionOfferCodes"
    fields = CAMPAIGN | {"subscription": pro, "prices": [new("subscriptionOfferCodePrices", territory=place("USA"))]}
    for wrong in (shop.offer_prices("subscriptionOfferCodePrices", pro, "1.99"), []):
        assert "RELATIONSHIP.INVALID" in said(shop.post(kind, **fields | {"prices": wrong}))
    assert shop.post(kind, **fields | {"customerEligibilities": ["ANYONE"]}).status_code == 409
    first, *_ = [shop.create(kind, **fields) for _ in range(10)]
    assert "10 active" in said(shop.post(kind, **fields))
    assert shop.delete(first).status_code == 403
    shop.patch(first, active=False).raise_for_status()
    shop.create(kind, **fields)
    assert "cannot be activated again" in said(shop.patch(first, active=True))
    sandbox.configure(unique_offer_code_names=True)
    assert "DUPLICATE" in said(shop.post(kind, **fields))


@pytest.mark.parametrize("owner", ["subscription", "inAppPurchase"])
def test_codes(shop, owner):
    product = shop.subscription() if owner == "subscription" else shop.purchase()
    campaign = shop.campaign(product)
    custom, batch = f"{owner}OfferCodeCustomCodes", f"{owner}OfferCodeOneTimeUseCodes"
    codes = {"offerCode": campaign, "numberOfCodes": 500, "expirationDate": day(30)}
    assert "approved product" in said(shop.post(batch, **codes))
    shop.create(batch, **codes, environment="SANDBOX")
    shop.review(product)
    for wrong in ({"numberOfCodes": 499}, {"expirationDate": day(190)}, {"expirationDate": day()}):
        assert "ATTRIBUTE.INVALID" in said(shop.post(batch, **codes | wrong))
    one, two = shop.create(batch, **codes), shop.create(batch, **codes)
    files = [shop.ask(each, "/values") for each in (one, one, two)]
    assert files[0].headers["content-type"].startswith("text/csv")
    assert files[0].text == files[1].text
    assert len({line.partition(",")[0] for file in files for line in file.text.splitlines()}) == 1000
    shop.create(custom, **codes, customCode="SPRING")
    assert "DUPLICATE" in said(shop.post(custom, **codes, customCode="spring"))
    counts = shop.data(campaign, "?include=customCodes,oneTimeUseCodes,prices")["attributes"]
    assert (counts["productionCodeCount"], counts["sandboxCodeCount"]) == (1500, 500)
    large = codes | {"numberOfCodes": 25_000}
    assert [shop.post(batch, **large).status_code for _ in range(40)] == [201] * 39 + [409]
