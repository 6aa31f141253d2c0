"""RevenueCat alone: every command here leaves the stores out."""

import json
import signal
import time

import pytest
import yaml

from support.world import APP

ONLY = ("--only", "*/revenuecat")
YEARLY = {"type": "subscription", "group": "Pro", "period": "P1Y", "entitlements": ["pro"]}
MONTHLY = YEARLY | {"period": "P1M"}
BOTH = {"$rc_monthly": "pro.monthly", "$rc_annual": "pro.yearly"}
ON_APPLE, ON_PLAY = f"app_store:{APP}", f"play_store:{APP}"


def app(packages=BOTH, products=None, identifier=APP, **block):
    return {
        "apple": {"bundle_id": identifier},
        "play": {"package": identifier},
        "products": products or {"pro.yearly": YEARLY, "pro.monthly": MONTHLY},
        "revenuecat": {"offerings": {"default": {"packages": packages}}, **block},
    }


def applied(world, *arguments, **options):
    world.write(app(*arguments, **options))
    world.apply(*ONLY).expect(0)
    world.check_traffic()


def fleet(world, **apps):
    (world.folder / "storeplan.yaml").write_text(yaml.safe_dump({"format": 1, "apps": apps}, sort_keys=False))


def console(world, path, body=None, method="POST"):
    return world.store.revenuecat_api(method, f"/v2/projects/{project_id(world)}/{path}", body)


def project_id(world):
    return world.store.revenuecat_api("GET", "/v2/projects")["items"][0]["id"]


def held(holder):
    return [each["store_identifier"] for each in holder["products"]]


def packages(world):
    (offering,) = world.store.revenuecat()["offerings"]
    return {each["lookup_key"]: each for each in sorted(offering["packages"], key=lambda each: each["position"])}


def product_id(world, identifier, on=ON_PLAY):
    products = world.store.revenuecat()["products"]
    return next(each["id"] for each in products if (each["app"], each["store_identifier"]) == (on, identifier))


@pytest.mark.usual_readings("revenuecat_first_offering_is_current", "revenuecat_one_time_only")
def test_one_declaration_gives_each_store_its_own_identifier(world):
    lifetime = {"type": "non_consumable", "entitlements": ["pro"], "apple": {"id": "Lifetime"}}
    applied(world, {"$rc_annual": "pro.yearly"}, {"pro.yearly": YEARLY, "lifetime": lifetime})
    truth = world.store.revenuecat()
    assert [(each["app"], each["store_identifier"], each["type"]) for each in truth["products"]] == [
        (ON_APPLE, "Lifetime", "one_time"),
        (ON_APPLE, "pro.yearly", "subscription"),
        (ON_PLAY, "lifetime", "one_time"),
        (ON_PLAY, "pro.yearly:p1y", "subscription"),
    ]
    assert held(truth["entitlements"][0]) == ["Lifetime", "pro.yearly", "lifetime", "pro.yearly:p1y"]
    assert held(packages(world)["$rc_annual"]) == ["pro.yearly", "pro.yearly:p1y"]
    assert not truth["offerings"][0]["is_current"]
    world.assert_settled(*ONLY)


@pytest.mark.parametrize("named", [False, True])
def test_four_lists_read_it(world, named):
    applied(world, **({"project": project_id(world)} if named else {}))
    assert world.plan(*ONLY)["changes"] == []
    read = sorted(each["path"].rpartition("/")[2] for each in world.store.requests())
    assert read == ["apps", "entitlements", "offerings", "products", *["projects"] * (not named)]


@pytest.mark.parametrize("style", ["null", "absent", "absolute", "bare"])
def test_pitfall_34_every_page_is_read_also_of_expanded_children(world, style):
    applied(world)
    world.store.configure(page_size=1, revenuecat_next_page=style)
    world.assert_settled(*ONLY)


@pytest.mark.parametrize("setting", ["keeps_position", "folds_types", "first_offering_is_current", "unique_names"])
def test_either_reading_of_what_is_not_documented_settles(world, setting):
    world.store.configure(**{f"revenuecat_{setting}": True})
    products = {"pro.yearly": YEARLY, "pro.monthly": MONTHLY, "coins": {"type": "consumable"}}
    applied(world, BOTH, products | {"pass": {"type": "non_renewing"}})
    assert list(packages(world)) == list(BOTH)
    world.assert_settled(*ONLY)


def test_pitfall_02_an_unclear_create_is_not_doubled_where_keys_may_repeat(world):
    world.store.configure(revenuecat_duplicates="all", list_lag=0.3)
    world.store.fault("status_after", status=500, method="POST", path="/(apps|entitlements|offerings)$", times=4)
    applied(world)
    truth = world.store.revenuecat()
    assert [len(truth[each]) for each in ("apps", "entitlements", "offerings", "products")] == [2, 1, 1, 4]


def test_packages_trade_places_around_one_that_is_not_declared(world):
    applied(world, {"$rc_monthly": "pro.monthly"})
    offering = world.store.revenuecat()["offerings"][0]["id"]
    console(world, f"offerings/{offering}/packages", {"lookup_key": "theirs", "display_name": "Theirs"})
    applied(world)
    applied(world, dict(reversed(BOTH.items())))
    assert {key: each["position"] for key, each in packages(world).items()} == {
        "$rc_annual": 1,
        "theirs": 2,
        "$rc_monthly": 3,
    }


def test_an_order_from_the_dashboard_needs_overwrite(world):
    applied(world)
    console(world, f"packages/{packages(world)['$rc_monthly']['id']}", {"display_name": "M", "position": 9})
    assert "--allow overwrite" in world.apply(*ONLY).expect(3).text
    assert world.store.writes() == []


def test_nothing_is_detached_by_omission(world):
    applied(world)
    before = world.store.revenuecat()
    world.write(app({}, {"pro.yearly": YEARLY | {"entitlements": []}}))
    world.apply(*ONLY).expect(0)
    assert world.store.revenuecat() == before
    applied(world, {}, {"pro.yearly": YEARLY | {"entitlements": ["plus"]}}, entitlements={"plus": {}})
    assert [len(each["products"]) for each in world.store.revenuecat()["entitlements"]] == [2, 4]


@pytest.mark.usual_readings("revenuecat_attach")
def test_a_link_that_someone_removed_needs_overwrite(world):
    applied(world)
    entitlement = world.store.revenuecat()["entitlements"][0]["id"]
    gone = {"product_ids": [product_id(world, "pro.yearly:p1y")]}
    console(world, f"entitlements/{entitlement}/actions/detach_products", gone)
    world.apply(*ONLY).expect(3)
    world.apply(*ONLY, "--allow", "overwrite").expect(0)
    (write,) = world.store.writes()
    assert write["path"].endswith("/attach_products") and write["body"]["product_ids"][-1:] == gone["product_ids"]
    assert len(world.store.revenuecat()["entitlements"][0]["products"]) == 4


@pytest.mark.usual_readings("revenuecat_first_offering_is_current", "revenuecat_attach")
def test_swapping_a_product_needs_delete(world):
    applied(world, {"best": "pro.yearly"})
    world.write(app({"best": {"product": "pro.yearly", "play": "pro.monthly"}}))
    assert "pro.yearly:p1y → pro.monthly:p1m" in world.apply(*ONLY).expect(4).text
    assert world.store.writes() == []
    world.apply(*ONLY, "--allow", "delete").expect(0)
    assert held(packages(world)["best"]) == ["pro.yearly", "pro.monthly:p1m"]
    assert len(world.store.writes()) == 2


def test_a_product_for_old_android_sdks_stays_in_its_package(world):
    applied(world, {"best": {"apple": "pro.yearly"}})
    old = {"product_id": product_id(world, "pro.monthly:p1m"), "eligibility_criteria": "google_sdk_lt_6"}
    console(world, f"packages/{packages(world)['best']['id']}/actions/attach_products", {"products": [old]})
    applied(world, {"best": "pro.yearly"})
    criteria = [each["eligibility_criteria"] for each in packages(world)["best"]["products"]]
    assert criteria == ["all", "google_sdk_lt_6", "google_sdk_ge_6"]


def test_a_play_subscription_under_its_bare_id_is_adopted(world):
    play = console(world, "apps", {"name": "Tide", "type": "play_store", "play_store": {"package_name": APP}})
    console(world, "products", {"app_id": play["id"], "store_identifier": "pro.yearly", "type": "subscription"})
    applied(world, {"$rc_annual": "pro.yearly"}, {"pro.yearly": YEARLY})
    assert held(packages(world)["$rc_annual"]) == ["pro.yearly", "pro.yearly"]
    world.assert_settled(*ONLY)


def test_a_type_is_explained_and_never_replaced(world):
    world.store.configure(revenuecat_one_time_only=False)
    applied(world, {}, {"coins": {"type": "consumable"}})
    world.write(app({}, {"coins": {"type": "non_consumable"}}))
    assert "another type, which cannot be changed" in world.apply(*ONLY).expect(3).text
    assert world.store.writes() == []


def test_names_and_metadata_are_updated_and_an_unclear_update_is_repeated(world):
    applied(world)
    offering = {"name": "Paywall", "metadata": {"colour": "blue"}, "packages": {"$rc_annual": {"name": "A year"}}}
    offering["packages"]["$rc_annual"]["product"] = "pro.yearly"
    world.write(app(offerings={"default": offering}, entitlements={"pro": {"name": "Pro"}}, play={"name": "Tide"}))
    world.store.fault("lose_after", writes=True)
    world.apply(*ONLY, "--allow", "overwrite").expect(0)
    truth = world.store.revenuecat()
    assert [each["name"] for each in truth["apps"]] == ["tide (App Store)", "Tide"]
    assert truth["entitlements"][0]["display_name"] == "Pro"
    assert (truth["offerings"][0]["display_name"], truth["offerings"][0]["metadata"]) == ("Paywall", {"colour": "blue"})
    assert [each["display_name"] for each in packages(world).values()] == ["$rc_monthly", "A year"]
    assert len(world.store.writes()) == 5


def test_a_locked_object_is_tried_again(world):
    world.store.fault("status", status=423, writes=True, times=3)
    applied(world)
    assert world.store.faults_fired() == 3
    world.assert_settled(*ONLY)


def test_it_waits_at_the_limit_that_the_headers_name(world):
    world.write(app())
    world.store.configure(revenuecat_minute_limit=8)
    with world.spawn("apply", "--yes", *ONLY) as process:
        while len(world.store.requests()) < 8 and process.poll() is None:
            time.sleep(0.02)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert [each["status"] < 300 for each in world.store.requests()] == [True] * 8


@pytest.mark.usual_readings("revenuecat_attach")
def test_apps_share_a_project_without_making_anything_twice(world):
    world.store.configure(revenuecat_duplicates="all", latency_ms=5)
    extra = {"$rc_weekly": "pro.weekly", "$rc_annual": "pro.yearly"}
    products = {"pro.weekly": YEARLY | {"period": "P1W"}, "pro.yearly": YEARLY}
    fleet(
        world,
        tide=app(),
        surf=app(extra, products, "com.example.surf", project=project_id(world), entitlements={"pro": {"name": "Pro"}}),
    )
    world.apply(*ONLY).expect(0)
    (entitlement,) = world.store.revenuecat()["entitlements"]
    assert (entitlement["display_name"], len(entitlement["products"])) == ("Pro", 8)
    assert [len(each["products"]) for each in packages(world).values()] == [2, 2, 4]
    assert len(world.store.requests()) - len(world.store.writes()) == 5
    world.assert_settled(*ONLY)


def test_apps_of_one_project_have_to_agree(world):
    other = app(dict(reversed(BOTH.items())), None, "com.example.surf", entitlements={"pro": {"name": "Plus"}})
    fleet(world, tide=app(entitlements={"pro": {"name": "Pro"}}), surf=other)
    said = world.run("validate").expect(2).text
    assert "`name` differs from storeplan.yaml:" in said and "in another order" in said
    other["revenuecat"]["account"] = "SURF"
    fleet(world, tide=app(entitlements={"pro": {"name": "Pro"}}), surf=other)
    world.run("validate").expect(0)


def test_the_lock_follows_the_project(world):
    world.write(app())
    other = world.beside()
    fleet(other, surf=app(identifier="com.example.surf", project=project_id(world)))
    world.store.fault("hang_before", writes=True)
    with world.spawn("apply", "--yes", *ONLY) as process:
        try:
            world.store.wait_for_fault()
            assert f"{project_id(world)} on RevenueCat is locked" in other.apply(*ONLY).expect(5).text
        finally:
            process.kill()
    world.store.clear_faults()
    other.apply(*ONLY).expect(0)


def test_credentials(world):
    key = world.env["REVENUECAT_API_KEY"]
    world.write(app(account="ACME"))
    assert "REVENUECAT_ACME_API_KEY" in world.run("plan", *ONLY).expect(2).text
    assert "secret key" in world.run("plan", *ONLY, env={"REVENUECAT_ACME_API_KEY": "appl_public"}).expect(2).text
    assert world.store.requests() == []
    wrong = world.run("doctor", env={"REVENUECAT_ACME_API_KEY": "sk_wrong"}).expect(1)
    assert "RevenueCat answered 401" in wrong.text and "sk_wrong" not in wrong.text
    world.extra_env = {"REVENUECAT_ACME_API_KEY": key, "REVENUECAT_API_KEY": ""}
    assert f"opens the project {project_id(world)}" in world.run("doctor").expect(0).text
    said = world.apply(*ONLY).expect(0).text + json.dumps(world.plan(*ONLY))
    assert key not in said
    assert not any(key.encode() in path.read_bytes() for path in world.folder.rglob("*") if path.is_file())


def test_another_project_is_refused_except_in_a_rehearsal(world):
    world.write(app(project="proj0other"))
    assert "this project's V2 secret key" in world.apply(*ONLY).expect(1).text
    world.apply(*ONLY, "--sandbox").expect(0)
    assert world.store.writes() == []


def test_a_number_in_the_dashboards_metadata_stays_a_number(world):
    applied(world)
    (offering,) = world.store.revenuecat()["offerings"]
    console(world, f"offerings/{offering['id']}", {"metadata": {"off": 0.5, "steps": [0.25], "since": "2.10"}})
    metadata = {"off": "0.5", "steps": ["0.25"], "since": "2.10"}
    world.write(app(offerings={"default": {"metadata": metadata, "packages": BOTH}}))
    assert world.plan(*ONLY)["changes"] == []
    world.apply(*ONLY).expect(0)
    applied(world, offerings={"default": {"metadata": metadata | {"off": "0.75"}, "packages": BOTH}})
    assert world.store.revenuecat()["offerings"][0]["metadata"] == {"off": 0.75, "steps": [0.25], "since": "2.10"}


def test_an_entitlement_that_stays_attached_is_named(world):
    applied(world)
    world.write(app({}, {"pro.yearly": YEARLY | {"entitlements": ["plus"]}}, entitlements={"plus": {}}))
    assert "It also unlocks pro" in world.run("plan", *ONLY).expect(0).out
