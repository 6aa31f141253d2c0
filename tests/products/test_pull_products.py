"""`pull` into an empty folder or an existing manifest, after which a plan is empty."""

import yaml

from storeplan.manifest.load import load
from support.world import APP

SELL = ("--allow", "price,publish")
IDS = ("--bundle-id", APP, "--package", APP, "--no-media")
STORES = {"apple": {"bundle_id": APP}, "play": {"package": APP}}
TEXT = {"en-US": {"name": "Tide Pro", "description": "Every forecast"}}
YEARLY = {"type": "subscription", "group": "Pro", "period": "P1Y", "price": "39.99 USD", "locales": TEXT}
COINS = {"type": "consumable", "price": "4.99 USD", "locales": TEXT}


def selling(world, products, stores=STORES, **more):
    world.write({**stores, "products": products, **more})
    world.apply(*SELL).expect(0)
    world.check_traffic()


def pulled(world, *arguments):
    """What the manifest then says of the app."""
    world.run("pull", *arguments).expect(0)
    assert world.clone().plan()["changes"] == []
    assert world.store.writes() == []
    return load(world.folder).tree["apps"]["tide"]


def test_what_the_stores_agree_on_is_declared_once(world):
    text = TEXT | {"no": {"name": "Tide Pro", "description": "Alle varsler", "play": {"name": "Pro"}}}
    yearly = YEARLY | {"prices": {"IN": "999 INR"}, "introductory": {"trial": "P1W"}, "entitlements": ["pro"]}
    products = {"pro.yearly": yearly | {"locales": text}, "coins": COINS | {"play": {"price": "3.99 USD"}}}
    offering = {"name": "Paywall", "metadata": {"rows": 2}, "packages": {"big": "coins", "$rc_annual": "pro.yearly"}}
    selling(world, products, revenuecat={"offerings": {"default": offering}})
    app = pulled(world.beside(), *IDS, "--revenuecat")
    yearly, coins = app["products"]["pro.yearly"], app["products"]["coins"]
    assert (yearly["price"], yearly["period"], yearly["entitlements"]) == ("39.99 USD", "P1Y", ["pro"])
    assert (list(yearly["prices"]), yearly["introductory"]["trial"]) == (["IN"], "P1W")
    assert yearly["locales"]["en-US"] == TEXT["en-US"]
    assert yearly["locales"]["no"] == {
        "description": "Alle varsler",
        "apple": {"name": "Tide Pro"},
        "play": {"name": "Pro"},
    }
    assert (coins["type"], coins["apple"]["price"], coins["play"]["price"]) == ("consumable", "4.99 USD", "3.99 USD")
    assert app["revenuecat"]["offerings"] == {"default": offering}
    assert list(app["revenuecat"]["offerings"]["default"]["packages"]) == ["big", "$rc_annual"]


def test_revenuecat_is_read_only_when_asked(world):
    selling(world, {"coins": COINS}, revenuecat={})
    assert "revenuecat" not in pulled(world.beside(), *IDS)
    assert not any(each["path"].startswith("/v2/projects") for each in world.store.requests())


def test_packages_pair_products_whose_ids_differ(world):
    products = {
        f"pro.{plan}": YEARLY | {"period": period, "entitlements": ["pro"], "play": {"id": "pro", "base_plan": plan}}
        for plan, period in (("monthly", "P1M"), ("yearly", "P1Y"))
    }
    packages = {"$rc_monthly": "pro.monthly", "$rc_annual": "pro.yearly"}
    selling(world, products, revenuecat={"offerings": {"default": {"packages": packages}}})
    app = pulled(world.beside(), *IDS, "--revenuecat")
    assert {key: each["play"]["base_plan"] for key, each in app["products"].items()} == {
        "pro.monthly": "monthly",
        "pro.yearly": "yearly",
    }
    assert app["revenuecat"]["offerings"]["default"]["packages"] == packages


def test_what_one_service_lacks_is_left_out_there(world):
    products = {"Gems": COINS | {"play": False}, "coins": COINS | {"apple": False}}
    products["tip"] = COINS | {"revenuecat": False}
    packages = {"some": {"apple": "Gems", "play": "coins"}, "more": {"play": "coins"}}
    selling(world, products, revenuecat={"offerings": {"default": {"packages": packages}}})
    app = pulled(world.beside(), *IDS, "--revenuecat")
    assert app["products"]["tip"]["revenuecat"] is False
    assert app["products"]["Gems"]["play"]["id"] == "coins"
    assert app["revenuecat"]["offerings"]["default"]["packages"] == {"some": "Gems", "more": {"play": "Gems"}}


def test_revenuecat_tells_a_consumable_on_play_and_which_offering_is_current(world):
    world.store.configure(revenuecat_one_time_only=False)
    block = {"current": "default", "offerings": {"default": {"packages": {"some": "coins"}}}}
    selling(world, {"coins": COINS}, {"play": STORES["play"]}, revenuecat=block)
    app = pulled(world.beside(), "--package", APP, "--revenuecat")
    assert (app["products"]["coins"]["type"], app["revenuecat"]["current"]) == ("consumable", "default")


def test_a_manifest_gains_only_the_products_that_it_lacks(world):
    gold = COINS | {"apple": {"id": "Coins"}, "play": {"id": "coins"}}
    selling(world, {"gold": gold, "pro": YEARLY | {"entitlements": ["pro"]}}, revenuecat={})
    world.write({**STORES, "products": {"gold": gold}, "revenuecat": {}})
    products = pulled(world, "--add", "--no-media")["products"]
    assert (set(products), products["gold"], products["pro"]["entitlements"]) == ({"gold", "pro"}, gold, ["pro"])
    assert "nothing for `tide` that the manifest lacks" in world.run("pull", "--add", "--no-media").expect(0).text


def test_a_store_that_is_new_to_the_app_gets_no_product_that_it_lacks(world):
    selling(world, {"coins": COINS, "gems": COINS | {"play": False}})
    world.write({"apple": STORES["apple"], "products": {"coins": COINS, "gems": COINS}})
    products = pulled(world, "--app", "tide", "--package", APP)["products"]
    assert (set(products), products["gems"]["play"]) == ({"coins", "gems"}, False)


def test_a_value_that_a_manifest_may_not_hold_stays_unmanaged(world, monkeypatch):
    from storeplan_providers.model.selling.wording import PRODUCT_TEXT
    from storeplan_providers.model.text import Rule

    selling(world, {"coins": COINS}, {"play": STORES["play"]})
    monkeypatch.setitem(PRODUCT_TEXT["play"], "description", Rule(5))
    other = world.beside()
    assert "description` of tide/play was not pulled" in other.run("pull", "--package", APP).expect(0).text
    written = yaml.safe_load((other.folder / "storeplan.yaml").read_text())
    assert written["apps"]["tide"]["products"]["coins"]["locales"] == {"en-US": {"name": "Tide Pro"}}
    assert other.plan()["changes"] == []


def test_a_project_without_the_app_adds_nothing(world):
    assert "has no app for `tide`" in world.run("pull", *IDS, "--revenuecat").expect(0).text
    assert not {"revenuecat", "products"} & set(load(world.folder).tree["apps"]["tide"])
