import json
import re
import resource

import pytest

from fleet.customers import FLEET, NAMES, edit, on_play, open_accounts, write_fleet
from support import binaries
from support.apple_release import CONTACT
from support.sandbox_releases import play_releases

OVERWRITE = ("--allow", "overwrite")


@pytest.fixture
def fleet(world):
    write_fleet(world)
    open_accounts(world)
    return world


def table(ran):
    rows = ran.out[ran.out.rindex("\nApp ") :].splitlines()[2:-1]
    return dict(re.split(r"  +", row)[:2] for row in rows)


def titles(world):
    return [on_play(world, name)["title"] for name in NAMES]


def test_a_failed_app_stops_no_other_and_the_next_run_sends_only_what_is_left(fleet):
    fleet.store.fault("status", path="com.example.bolt/edits/.*:commit", status=400)

    ran = fleet.apply(*OVERWRITE).expect(1)

    assert table(ran) == {"acme": "applied", "cove": "applied", "bolt": "failed"}
    assert ran.out.endswith("3 apps: 2 applied, 1 failed.\n")
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove Shop"]
    fleet.check_traffic()
    assert table(fleet.apply(*OVERWRITE).expect(0)) == {"acme": "no change", "bolt": "applied", "cove": "no change"}
    assert {each["path"].split("/")[4] for each in fleet.sent()} == {"com.example.bolt"}
    fleet.assert_settled()


def test_an_app_that_lacks_a_credential_fails_alone_on_all_its_stores(fleet):
    lacking = {"ASC_BOLT_KEY_ID": None}
    for command in (["status"], ["drift"], ["plan", "--out", "plan.json"]):
        assert "ASC_BOLT_KEY_ID" in fleet.run(*command, env=lacking).expect(1).text
    fleet.run("plan", "--only", "bolt", env=lacking).expect(2)

    assert table(fleet.apply(*OVERWRITE, "--plan", "plan.json", env=lacking).expect(1))["bolt"] == "failed"
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove Shop"]
    # The plan never held this app's changes, so having the key now does not send them.
    assert table(fleet.apply(*OVERWRITE, "--plan", "plan.json").expect(3))["bolt"] == "blocked"
    assert titles(fleet)[1] == "Bolt"


def test_a_credential_that_is_gone_by_the_apply_is_a_failure_and_no_stale_plan(fleet):
    fleet.run("plan", "--out", "plan.json").expect(0)

    fleet.apply(*OVERWRITE, "--plan", "plan.json", env={"GOOGLE_ACME_APPLICATION_CREDENTIALS": "{}"}).expect(1)

    assert titles(fleet) == ["Acme", "Bolt Shop", "Cove Shop"]


def test_an_app_on_the_wrong_account_is_not_written(fleet):
    edit(fleet, "account: BOLT", "account: ACME")

    ran = fleet.apply(*OVERWRITE).expect(1)

    assert "This key sees no app with the bundle id com.example.bolt" in ran.out
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove Shop"]


def test_a_missing_secret_fails_its_own_app(fleet):
    review = json.dumps(CONTACT | {"demo_password": {"env": "BOLT_PASSWORD"}})
    write_fleet(fleet, bolt=f"apple: {{review: {review}}}\n")

    assert "BOLT_PASSWORD" in fleet.apply(*OVERWRITE).expect(1).out
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove Shop"]


def test_swapped_identifiers_brand_neither_app(fleet):
    fleet.apply(*OVERWRITE).expect(0)
    fleet.check_traffic()
    edit(fleet, "Acme Shop, id: acme, account: ACME", "Acme Shop, id: bolt, account: BOLT")
    edit(fleet, "Bolt Shop, id: bolt, account: BOLT", "Bolt Shop, id: acme, account: ACME")

    ran = fleet.clone().apply(*OVERWRITE).expect(1)

    assert table(ran) == {"cove": "no change", "acme": "failed", "bolt": "failed"}
    assert "which is the name of `bolt`" in fleet.apply(*OVERWRITE, "--only", "acme").expect(1).out
    fleet.apply(*OVERWRITE, "--only", "*/apple/ios/listing").expect(1)
    fleet.apply(*OVERWRITE, env={"ASC_ACME_KEY_ID": None}).expect(1)
    assert fleet.sent() == []


def test_swapped_identifiers_get_no_product_from_a_run_that_selects_only_products(world):
    def declare(**packages):
        coin = {"type": "consumable", "price": "0.99 USD", "locales": {"en-US": {"name": "Coin", "description": "One"}}}
        template = {
            "play": {"package": "com.example.${id}"},
            "listing": {"locales": {"en-US": {"name": "${app} shop"}}},
            "products": {"${app}.coin": coin},
        }
        apps = {app: {"template": "shop", "values": {"id": package}} for app, package in packages.items()}
        world.write(None, apps=apps, templates={"shop": template})

    for name in ("acme", "bolt"):
        world.store.add_app(f"com.example.{name}")
    declare(acme="acme", bolt="bolt")
    world.apply(*OVERWRITE, "--only", "*/listing").expect(0)
    world.check_traffic()
    declare(acme="bolt", bolt="acme")
    world.apply("--allow", "price,publish", "--only", "*/product").expect(1)
    assert world.sent() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    [
        "listing: {locales: {en-US: {screenshots: {phone: nowhere/*.png}}}}",
        "listing: {locales: {en-US: {name: A name that is far too long for any store}}}",
        "listing: {locales: {en-US: {name: '${unset}'}}}",
        "lsting: {}",
    ],
)
def test_an_error_in_one_app_stops_only_the_runs_that_could_touch_it(fleet, fault):
    write_fleet(fleet, bolt=f"{fault}\n")
    assert "`--skip bolt`" in fleet.apply(*OVERWRITE).expect(2).err or "lsting" in fault
    for reaching in ("--only=*/play", "--only=b*", "--skip=bolt/apple"):
        fleet.apply(*OVERWRITE, reaching).expect(2)
    assert fleet.store.requests() == []

    assert "leaves out have" in fleet.apply(*OVERWRITE, "--only", "acme").expect(0).err
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove"]
    fleet.apply(*OVERWRITE, "--skip", "bolt").expect(0)
    assert titles(fleet) == ["Acme Shop", "Bolt", "Cove Shop"]
    fleet.store.play_console("com.example.cove", listings={"en-US": {"shortDescription": "Edited"}})
    fleet.run("pull", "--skip", "bolt").expect(0)
    fleet.run("drift", "--skip", "bolt").expect(0)


def test_an_identifier_that_two_apps_have_stops_both_whichever_is_selected(fleet):
    edit(fleet, "id: acme, account: ACME", "id: bolt, account: BOLT")

    for app in ("acme", "bolt"):
        assert "same-app-twice" in fleet.apply(*OVERWRITE, "--only", app).expect(2).err
    assert fleet.store.requests() == []


@pytest.mark.slow
def test_a_missing_binary_holds_up_its_own_app_alone(fleet):
    release = '    releases: {1.1: {play: {track: internal, bundle: "${app}.aab"}}}\n'
    write_fleet(fleet, FLEET.replace("    listing:\n", f"{release}    listing:\n"))
    for name in ("acme", "cove"):
        binaries.aab(fleet.folder / f"{name}.aab", f"com.example.{name}", 7, "1.1")

    ran = fleet.apply("--allow", "overwrite,publish").expect(3)

    assert table(ran) == {"acme": "applied", "cove": "applied", "bolt": "blocked"} and "`bolt.aab`" in ran.out
    released = [len(play_releases(fleet.store, f"com.example.{name}")["tracks"]["internal"]) for name in NAMES]
    assert released == [1, 0, 1]


def test_apps_of_one_account_share_its_quota_and_other_accounts_go_on(fleet):
    fleet.apply(*OVERWRITE).expect(0)
    fleet.check_traffic()
    fleet.run("plan", "--only", "acme/apple").expect(0)
    fleet.store.configure(apple_hourly_limit=len(fleet.store.requests()))
    fleet.store.give_app("com.example.bolt", "ACME")
    edit(fleet, "account: BOLT", "account: ACME")

    results = table(fleet.run("plan").expect(5))

    assert results["cove"] == "no change" and "unfinished" in (results["acme"], results["bolt"])


def test_play_edits_of_one_account_do_not_collide(world):
    write_fleet(world, FLEET.replace(', account: "${account}"', ""))
    for name in NAMES:
        world.store.add_app(f"com.example.{name}")

    world.apply(*OVERWRITE).expect(0)

    assert titles(world) == ["Acme Shop", "Bolt Shop", "Cove Shop"]
    assert len([each for each in world.store.requests() if each["path"].endswith("/edits")]) == 3


@pytest.mark.slow
def test_a_large_fleet_fits_in_the_open_files_that_macos_allows(world):
    names = [f"app{number}" for number in range(90)]
    write_fleet(world)
    apps = "".join(
        f"  {name}: {{template: shop, values: {{brand: {name}, id: {name}, account: {name.upper()}}}}}\n"
        for name in names
    )
    (world.folder / "storeplan.yaml").write_text(FLEET + apps)
    for name in names:
        world.store.add_app(f"com.example.{name}")
        world.extra_env |= world.store.give_app(f"com.example.{name}", name.upper())
    world.store.configure(latency_ms=100)

    process = world.spawn(
        "apply", "--yes", *OVERWRITE, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    )
    out, err = process.communicate()

    assert process.returncode == 0, out[-2000:] + err[-2000:]
    assert out.endswith("90 apps: 90 applied.\n")


@pytest.mark.slow
def test_a_fleet_too_large_to_be_kept_whole_gives_the_same_answers(fleet, monkeypatch):
    fleet.apply(*OVERWRITE).expect(0)
    fleet.store.play_console("com.example.bolt", listings={"en-US": {"shortDescription": "Edited"}})
    whole = fleet.run("drift").expect(3).out
    monkeypatch.setattr("storeplan.workflows.planner._MOST_AT_ONCE", 2)

    assert fleet.run("drift").expect(3).out == whole and "1 changed in the store" in whole
    assert [change["address"] for change in fleet.plan()["changes"]] == ["bolt/play/listing/en-US"]
    fresh = fleet.clone()
    assert table(fresh.apply(*OVERWRITE).expect(0)) == {"acme": "no change", "bolt": "applied", "cove": "no change"}
    # The apps with no change got their baselines too.
    edit(fresh, "Shop here", "Buy here")
    fresh.apply().expect(0)
    assert {on_play(fleet, name)["shortDescription"] for name in NAMES} == {"Buy here"}


def test_an_app_is_not_renamed_to_another_apps_name(fleet):
    fleet.apply(*OVERWRITE).expect(0)
    fleet.check_traffic()
    edit(fleet, "brand: Acme Shop", "brand: Bolt Shop")

    assert fleet.run("validate").expect(0).text.count("`bolt` and `acme` are both called “Bolt Shop”") == 1
    ran = fleet.apply(*OVERWRITE).expect(1)

    assert table(ran) == {"acme": "failed", "bolt": "no change", "cove": "no change"}
    assert "from “Acme Shop” to “Bolt Shop” (storeplan.yaml:" in ran.out
    fleet.apply(*OVERWRITE, "--only", "acme/apple/ios/listing").expect(1)
    assert fleet.sent() == []
