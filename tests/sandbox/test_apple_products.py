"""Products, their versions and their availability."""

import pytest

from support.apple_shop import APP, Shop, new, place, said
from support.sandbox import ControlError, Sandbox
from support.sandbox_apple import apple_products, shift_apple_rates


def test_a_product_id_is_spent_forever_and_a_name_until_deletion(shop):
    group, coins = shop.group(), shop.purchase()
    version, _ = shop.write(coins)
    assert "name is already being used" in said(shop.post("subscriptions", group=group, name="coins", productId="b"))
    assert shop.delete(coins).status_code == 204
    assert "DUPLICATE This product ID" in said(shop.post("subscriptions", group=group, name="a", productId="coins"))
    assert shop.post("subscriptions", group=group, name="coins", productId="a-b").status_code == 409
    assert shop.post("subscriptions", group=group, name="coins", productId="b").status_code == 201
    assert shop.data(version, "?include=inAppPurchase")["relationships"]["inAppPurchase"] == {"data": None}
    assert shop.delete(group).status_code == 409


def test_what_cannot_be_changed(shop):
    assert shop.patch(shop.purchase(), familySharable=True).status_code == 409
    pro = shop.subscription()
    assert shop.patch(pro, familySharable=True, subscriptionPeriod="ONE_MONTH", groupLevel=2).status_code == 200
    shop.review(pro)
    for change in ({"familySharable": False}, {"subscriptionPeriod": "ONE_YEAR"}):
        assert "UNMODIFIABLE" in said(shop.patch(pro, **change))
    assert shop.patch(pro, groupLevel=0).status_code == 409


@pytest.mark.parametrize("last", range(4))
def test_a_purchase_is_ready_with_all_four_parts_and_no_fewer(shop, picture, last):
    coins = shop.purchase()
    price = new("inAppPurchasePrices", inAppPurchasePricePoint=shop.point(coins, "0.99"))
    sale = {"availableInNewTerritories": False, "availableTerritories": [place("USA")]}
    steps = [
        lambda: shop.write(coins),
        lambda: shop.screenshot(coins, picture()),
        lambda: shop.create("inAppPurchaseAvailabilities", inAppPurchase=coins, **sale),
        lambda: shop.create(
            "inAppPurchasePriceSchedules", inAppPurchase=coins, baseTerritory=place("USA"), manualPrices=[price]
        ),
    ]
    for step in steps[last + 1 :] + steps[: last + 1]:
        assert shop.state(coins) == "MISSING_METADATA"
        step()
    assert [row["id"] for row in shop.data(shop.app, "/inAppPurchasesV2?filter[state]=READY_TO_SUBMIT")] == [
        coins["id"]
    ]


def test_review_screenshots(sandbox, shop, http, picture):
    coins = shop.purchase()
    assert shop.data(coins, "/appStoreReviewScreenshot") is None
    small = shop.screenshot(coins, picture(100, 100))
    assert shop.data(small)["attributes"]["assetDeliveryState"]["errors"][0]["code"] == "IMAGE_INCORRECT_DIMENSIONS"
    second = shop.post(small["type"], inAppPurchaseV2=coins, fileName="b.png", fileSize=1)
    assert "already exists" in said(second)
    shop.delete(small)
    image = shop.data(shop.screenshot(coins, picture()))["attributes"]["imageAsset"]
    assert http.get(image["templateUrl"].format(w=64, h=96, f="png")).status_code == 200
    sandbox.configure(review_screenshot_one_size=True)
    shop.screenshot(shop.subscription(), picture())
    assert shop.subscription_truth()["screenshot"]["state"] == "FAILED"


@pytest.mark.parametrize("inherits", [False, True])
def test_approved_text_changes_through_a_new_version(sandbox, shop, inherits):
    sandbox.configure(new_version_inherits_locales=inherits)
    group = shop.group()
    pro = shop.subscription(group=group)
    shop.write(group)
    version, text = shop.write(pro)
    assert f"inflight version with id '{version['id']}'" in said(shop.post(version["type"], subscription=pro))
    assert "DUPLICATE" in said(shop.post(text["type"], version=version, locale="en-US", name="Again"))
    assert "last localization" in said(shop.delete(text))
    assert shop.patch(text, description="").status_code == shop.patch(text, description="x" * 56).status_code == 409
    shop.review(pro)
    assert "UNMODIFIABLE" in said(shop.patch(text, name="Plus"))
    assert shop.attributes(group, "/versions") == [{"version": 1, "state": "APPROVED"}]
    draft = shop.create(version["type"], subscription=pro)
    assert len(shop.data(draft, "/localizations")) == inherits
    old = shop.get(pro, "?include=subscriptionLocalizations")["included"]
    assert [row["attributes"]["state"] for row in old] == ["APPROVED", "PREPARE_FOR_SUBMISSION"][: 1 + inherits]
    assert old[0]["id"] == text["id"] == shop.apple.data(f"subscriptionLocalizations/{text['id']}")["id"]
    shop.review(pro)
    assert [row["state"] for row in shop.subscription_truth()["versions"]] == ["REPLACED_WITH_NEW_VERSION", "APPROVED"]


def test_settings_for_new_products_and_groups(sandbox, shop):
    assert [shop.data(shop.group(), "/versions") for _ in range(2)] == [[], []]
    assert [group["referenceName"] for group in shop.truth()["groups"]] == ["Pro", "Pro"]
    sandbox.configure(unique_group_names=True, new_product_has_version=True)
    assert "DUPLICATE" in said(shop.post("subscriptionGroups", app=shop.app, referenceName="Pro"))
    assert len(shop.data(shop.purchase(), "/versions")) == 1
    for wrong in ({"earliest_price_days": 3}, {"second_future_price": "merge"}):
        with pytest.raises(ControlError):
            sandbox.configure(**wrong)


def test_lists_lag_and_the_truth_does_not(sandbox, shop):
    sandbox.configure(list_lag=60)
    pro = shop.subscription()
    shop.set_prices(pro, shop.price(pro, "4.99")).raise_for_status()
    lists = [(shop.app, "/subscriptionGroups"), (pro, "/prices"), (pro, "/planAvailabilities")]
    assert [len(shop.data(*each)) for each in lists] == [0, 0, 0]
    assert len(shop.subscription_truth()["prices"]) == 1
    sandbox.advance(61)
    assert [len(shop.data(*each)) for each in lists] == [1, 1, 1]


def test_an_apps_availability_is_created_once_and_whole(sandbox, shop):
    assert len(shop.truth()["availability"]["territories"]) == 175
    sandbox.add_app("com.example.fresh", new=True)
    app = shop.apple.app("com.example.fresh")
    sandbox.configure(unset_app_availability="absent")
    assert shop.ask(app, "/appAvailabilityV2").status_code == 404
    schedule = shop.data(app, "/appPriceSchedule")
    assert schedule["id"] == app["id"] and "type 'null'" in said(shop.ask(schedule, "/manualPrices"))
    places = shop.apple.data("territories?limit=200")
    rows = [new("territoryAvailabilities", available=each["id"] == "DEU", territory=each) for each in places]
    fields = {"app": app, "availableInNewTerritories": False}
    assert "exactly once" in said(shop.post("appAvailabilities", territoryAvailabilities=rows[1:], **fields))
    made = shop.create("appAvailabilities", territoryAvailabilities=rows, **fields)
    assert made["id"] == app["id"]
    assert said(shop.post("appAvailabilities", territoryAvailabilities=rows, **fields)).endswith("already exists.")
    shop.patch(shop.data(made, "/territoryAvailabilities?limit=1")[0], available=True).raise_for_status()
    assert apple_products(sandbox, "com.example.fresh")["availability"]["territories"] == ["AFG", "DEU"]


def test_both_kinds_of_subscription_availability_are_one(shop):
    pro = shop.subscription(on_sale=False)
    assert shop.ask(pro, "/subscriptionAvailability").status_code == 404
    for code in ("FRA", "USA"):
        fields = {"availableInNewTerritories": True, "availableTerritories": [place(code)]}
        old = shop.create("subscriptionAvailabilities", subscription=pro, **fields)
    (plan,) = shop.data(pro, "/planAvailabilities")
    assert [row["id"] for row in shop.data(plan, "/availableTerritories")] == ["USA"]
    shop.patch(plan, availableTerritories=[place("JPN")]).raise_for_status()
    assert shop.attributes(old, "/availableTerritories") == [{"currency": "JPY"}]
    for plan_type, refusal in (("UPFRONT", "DUPLICATE"), ("MONTHLY", "not offered in USA")):
        assert refusal in said(shop.post(plan["type"], subscription=pro, planType=plan_type, **fields))
    shop.review(pro)
    emptied = shop.send("PATCH", f"{plan['type']}/{plan['id']}/relationships/availableTerritories", {"data": []})
    assert "Account Holder" in said(emptied)


def test_promotions_keep_an_order_and_go_with_their_product(shop):
    coins, pro = shop.purchase(), shop.subscription()
    fields = {"app": shop.app, "visibleForAllUsers": True}
    rows = [
        shop.create("promotedPurchases", **fields, **link)
        for link in ({"inAppPurchaseV2": coins}, {"subscription": pro})
    ]
    assert "already exists" in said(shop.post("promotedPurchases", subscription=pro, **fields))
    assert shop.post("promotedPurchases", **fields).status_code == 409
    order = {"data": [{"type": row["type"], "id": row["id"]} for row in reversed(rows)]}
    shop.send("PATCH", f"apps/{shop.app['id']}/relationships/promotedPurchases", order).raise_for_status()
    assert shop.truth()["order"] == ["pro.yearly", "coins"]
    shop.delete(pro)
    assert shop.truth()["order"] == ["coins"]


def test_the_grace_period_has_the_apps_id(shop):
    grace = shop.data(shop.app, "/subscriptionGracePeriod")
    assert (grace["id"], grace["attributes"]["optIn"]) == (shop.app["id"], False)
    shop.patch(grace, optIn=True, duration="THREE_DAYS").raise_for_status()
    assert shop.truth()["gracePeriod"]["duration"] == "THREE_DAYS"


def test_the_includes_that_read_a_catalogue(shop, picture):
    """The fixture checks each of these answers against the spec."""
    group, coins = shop.group(), shop.purchase()
    pro = shop.subscription(group=group)
    shop.set_prices(pro, shop.price(pro, "4.99"))
    for owner in (group, coins, pro):
        _, text = shop.write(owner)
        assert (
            shop.get(owner, "/versions?include=localizations&limit[localizations]=50")["included"][0]["id"]
            == text["id"]
        )
    shop.screenshot(coins, picture())
    reads = [
        (
            shop.app,
            "/inAppPurchasesV2",
            "appStoreReviewScreenshot,iapPriceSchedule,inAppPurchaseLocalizations,versions",
            3,
        ),
        (shop.app, "/subscriptionGroups", "subscriptions,subscriptionGroupLocalizations", 2),
        (shop.app, "/appPriceSchedule", "app,baseTerritory,manualPrices,automaticPrices", 13),
        (group, "/subscriptions", "planAvailabilities,subscriptionAvailability,prices,winBackOffers,images", 3),
        (pro, "/prices", "subscriptionPricePoint,territory&fields[subscriptionPricePoints]=customerPrice", 2),
        (coins, "", "pricePoints&limit[pricePoints]=60", 60),
    ]
    for row, tail, include, count in reads:
        assert len(shop.get(row, f"{tail}?include={include}")["included"]) == count, tail
    assert shop.apple.send("GET", f"inAppPurchases/{coins['id']}/versions").status_code == 404


def test_products_survive_a_restart_and_not_a_reset(tmp_path, clients):
    with Sandbox.start(tmp_path, "--app", APP) as first:
        shop = Shop(clients(first)[0])
        pro = shop.subscription()
        shop.set_prices(pro, shop.price(pro, "4.99"))
        shop.delete(shop.purchase())
        before = shop.truth()
    with Sandbox.start(tmp_path) as second:
        shop = Shop(clients(second)[0])
        assert shop.truth() == before
        assert "already been used" in said(shop.post("subscriptions", group=shop.group(), name="a", productId="coins"))
        shift_apple_rates(second, 100)
        second.reset()
        second.add_app(APP)
        Shop(clients(second)[0]).purchase()
        # Out of range, had the first shift been kept.
        shift_apple_rates(second, 100)
