"""An age question, a territory and a currency that the stores add after a release need no new one."""

import pytest
import yaml

from products.play_shop import coins, open_in, option_of, prices
from support.apple_release import RECENT_ANSWERS
from support.sandbox_apple import apple_products, set_apple_territory
from support.world import APP


@pytest.mark.newer_store("aiCompanion", "SSD")
def test_a_new_question_territory_and_currency_are_declared_applied_and_pulled(world):
    world.store.configure(added_age_question="aiCompanion")
    set_apple_territory(world.store, "SSD", "SSP")
    world.store.set_play_region("SS", "SSP")
    apple = {"bundle_id": APP, "age_rating": RECENT_ANSWERS | {"ai_companion": True}}
    apple["license_agreement"] = {"text": "Sail at your own risk.", "territories": ["US", "SS"]}
    product = coins(territories=["US", "SS"], prices={"SS": "199 SSP"})
    world.write({"apple": apple, "play": {"package": APP}, "version": "2.0", "products": {"coins": product}})
    world.run("validate").expect(0)
    world.apply("--allow", "price,publish").expect(0)

    assert world.store.apple(APP)["infos"][-1]["ageRating"]["aiCompanion"] is True
    assert (open_in(option_of(world)), prices(option_of(world))["SS"]) == ({"US", "SS"}, "199.00 SSP")
    (purchase,) = apple_products(world.store, APP)["purchases"]
    assert sorted(purchase["availability"]["territories"]) == ["SSD", "USA"]
    assert [each["customerPrice"] for each in purchase["priceSchedule"]["prices"] if each["territory"] == "SSD"] == [
        "199.0"
    ]
    world.assert_settled()

    other = world.beside()
    other.run("pull", "--bundle-id", APP, "--package", APP, "--app", "tide").expect(0)
    app = yaml.load((other.folder / "storeplan.yaml").read_text(), yaml.BaseLoader)["apps"]["tide"]
    assert app["apple"]["age_rating"]["ai_companion"] == "true"
    assert app["apple"]["license_agreement"]["territories"] == ["SS", "US"]
    pulled = app["products"]["coins"]
    for store in ("apple", "play"):
        assert (pulled | pulled[store])["prices"]["SS"] == "199 SSP"
    assert pulled["territories"] == ["SS", "US"]
    assert other.clone().plan()["changes"] == []
