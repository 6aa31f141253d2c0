"""An app that was never published or priced, from its first `pull` to App Review."""

import re

import yaml

from support import media
from support.apple_release import CONTACT, SHIP, TEXT, blocks, ipa, submissions, version
from support.sandbox_apple import apple_products
from support.world import APP

SELL = "--allow", "price,publish"


def pulled(world):
    world.reset(new=True)
    world.run("pull", "--bundle-id", APP).expect(0)
    return yaml.safe_load((world.folder / "storeplan.yaml").read_text())["apps"]["tide"]


def test_a_new_app_goes_from_pull_to_a_submission_by_what_the_plan_asks_for(world):
    app = pulled(world)
    assert world.run("validate").expect(0).text.count("\n") == 1  # Nothing but that it is valid.
    assert world.plan()["changes"] == []

    ipa(world, "1.0.0", 1)
    app["releases"] = {"1.0.0": {"apple": SHIP}}
    world.write(app)
    asked = blocks(world)["ios/submission/1.0.0"]
    questions = re.search(r"`apple.age_rating` with (.*) \(NONE.*\) and (.*) \(true or false\)", asked)
    app["apple"] |= {
        "age_rating": dict.fromkeys(questions[1].split(", "), "NONE") | dict.fromkeys(questions[2].split(", "), False),
        "copyright": "2027 Example",
        "content_rights": "DOES_NOT_USE_THIRD_PARTY_CONTENT",
        "categories": {"primary": "WEATHER"},
        "review": CONTACT,
        "price": "1.99 USD",
        "territories": ["US", "DE"],
    }
    assert set(re.findall(r"`apple\.(\w+)", asked)) == app["apple"].keys() - {"bundle_id", "default_locale", "signing"}
    shot = media.png(world.folder / "shot.png").name
    app["listing"]["locales"]["en-US"] |= TEXT | {"screenshots": {"iphone-6.9": shot}}
    world.write(app)

    world.apply(*SELL).expect(0)
    assert submissions(world) == [("WAITING_FOR_REVIEW", ["1.0"])]
    assert version(world)["build"] == "1"
    sold = apple_products(world.store, APP)
    assert [each["customerPrice"] for each in sold["priceSchedule"]["prices"]] == ["1.99"]
    assert sorted(sold["availability"]["territories"]) == ["DEU", "USA"]
    assert "waiting for review" in world.run("status").expect(0).out
    world.assert_settled()


def test_a_first_release_below_apples_own_number_is_not_passed_over(world):
    app = pulled(world)
    ipa(world, "0.9", 1)
    world.write(app | {"releases": {"0.9": {"apple": {"ipa": "build/app.ipa"}}}})
    assert "Set it to 0.9 in App Store Connect" in world.apply().expect(3).out

    row = {"type": "appStoreVersions", "id": version(world)["id"], "attributes": {"versionString": "0.9"}}
    world.store.apple_api("PATCH", f"/v1/appStoreVersions/{row['id']}", {"data": row})
    world.apply().expect(0)
    assert (version(world)["versionString"], version(world)["build"]) == ("0.9", "1")
