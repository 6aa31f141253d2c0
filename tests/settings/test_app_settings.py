"""Pre-orders, accessibility declarations, webhooks, server notifications and the analytics request."""

import pytest
import yaml

from storeplan_providers.apple.products.shop import day
from support.apple_release import SHIP, ipa, write_complete
from support.sandbox_apple import set_apple_territory
from support.sandbox_growth import apple_growth, stop_analytics
from support.world import APP

DAY = 86400
ALLOW = ("--allow", "publish")
HOOK = {"url": "https://example.com/hook", "events": ["BUILD_UPLOAD_STATE_UPDATED"]}
SIGNED = HOOK | {"secret": {"env": "WEBHOOK_SECRET"}}


@pytest.fixture
def world(world):
    world.extra_env["WEBHOOK_SECRET"] = "first hush"
    return world


def declare(world, **apple):
    world.write({"apple": {"bundle_id": APP, **apple}})


def truth(world, part):
    return apple_growth(world.store, APP)[part]


def writes(world, *arguments, code=0):
    """The writes of one apply, as method and type. The next apply makes none."""
    world.check_traffic()
    world.apply(*arguments).expect(code)
    sent = [f"{each['method']} {each['path'].split('/')[2]}" for each in world.store.writes()]
    world.check_traffic()
    world.apply(*arguments).expect(code)
    assert world.store.writes() == []
    return sent


def announce(world, **dates):
    world.reset(new=True)
    declare(world, territories=["US", "DE"], pre_orders=dates)
    return writes(world, *ALLOW)


def dates(world):
    return {code: each["releaseDate"] for code, each in truth(world, "preOrders").items()}


@pytest.mark.newer_store("ETH")
def test_a_territory_that_our_tables_lack_takes_a_pre_order_and_is_not_opened_without_one(world):
    world.reset(new=True)
    declare(world, territories="all", pre_orders={"ET": day(30)})
    assert "does not sell in ET" in world.apply(*ALLOW).expect(2).text
    set_apple_territory(world.store, "ETH", "ETB")
    declare(world, territories="all", pre_orders={"all": day(30)})
    assert f"ET: {day(30)}" in world.apply(*ALLOW).expect(3).text
    assert world.store.writes() == []
    declare(world, territories=["US", "ET"], pre_orders={"all": day(30), "ET": day(40)})
    writes(world, *ALLOW)
    assert dates(world) == {"USA": day(30), "ETH": day(40)}


def test_pre_orders_need_publish_and_only_the_territory_that_differs_is_sent(world):
    world.reset(new=True)
    declare(world, territories=["US", "DE"], pre_orders={"all": day(30), "deu": day(40)})
    world.apply("--allow", "publish:*/availability").expect(4)
    assert writes(world, *ALLOW) == ["POST appAvailabilities", *["PATCH territoryAvailabilities"] * 2]
    assert dates(world) == {"USA": day(30), "DEU": day(40)}
    declare(world, territories=["US", "DE"], pre_orders={"all": day(30), "DE": day(50)})
    assert writes(world, *ALLOW) == ["PATCH territoryAvailabilities"]
    assert dates(world) == {"USA": day(30), "DEU": day(50)}
    world.assert_settled()


@pytest.mark.parametrize("stays", [False, True])
def test_a_released_pre_order_is_no_drift_and_never_starts_again(world, stays):
    announce(world, US=day(3))
    world.store.configure(released_pre_order_stays_enabled=stays)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    world.store.advance(5 * DAY)
    assert truth(world, "preOrders")["USA"]["released"]
    world.run("drift").expect(0)
    for date in (day(3), day(60), None):
        declare(world, territories=["US", "DE"], pre_orders={"US": date})
        assert writes(world, "--allow", "publish,delete,overwrite") == []
    assert "has been released there" in world.run("plan").text
    declare(world, territories=["DE"])
    assert writes(world, *ALLOW) == ["PATCH territoryAvailabilities"]


@pytest.mark.slow
def test_a_date_that_has_passed_is_left_out_and_one_out_of_range_is_blocked(world):
    assert announce(world, US=day(-1)) == ["POST appAvailabilities"]
    for ahead, reason in ((1, "at least 2 days"), (181, "at most 180 days")):
        declare(world, territories=["US", "DE"], pre_orders={"US": day(ahead)})
        assert reason in world.apply(*ALLOW).expect(3).text
    assert dates(world) == {}


@pytest.mark.slow
def test_a_date_in_the_past_does_not_hide_a_pre_order_that_is_still_open(world):
    announce(world, US=day(30))
    declare(world, territories=["US", "DE"], pre_orders={"US": day(-335)})
    assert "at least 2 days" in world.apply(*ALLOW).expect(3).text
    assert dates(world) == {"USA": day(30)}


@pytest.mark.slow
def test_a_live_app_does_not_go_on_sale_where_its_pre_order_is_to_open(world):
    announce(world)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    declare(world, territories=["US", "DE", "JP"], pre_orders={"JP": day(300)})
    assert writes(world, *ALLOW, "--only", "*/availability", code=3) == []
    assert writes(world, *ALLOW) == ["PATCH territoryAvailabilities"]
    assert truth(world, "preOrders") == {"JPN": {"releaseDate": day(300), "published": True, "released": False}}


@pytest.mark.slow
def test_a_territory_on_pre_order_is_closed_only_by_cancelling(world):
    announce(world, DE=day(30))
    declare(world, territories=["US"])
    assert "pre_orders: {DE: null}" in world.apply(*ALLOW).expect(3).text
    declare(world, territories=["US"], pre_orders={"DE": None})
    world.apply(*ALLOW).expect(4)
    assert writes(world, "--allow", "publish,delete") == ["PATCH territoryAvailabilities"]
    assert dates(world) == {}


@pytest.mark.slow
def test_no_submission_goes_out_while_its_pre_order_is_blocked(world):
    def submission(ahead):
        write_complete(world, {"2.0": SHIP})
        manifest = yaml.safe_load((world.folder / "storeplan.yaml").read_text())["apps"]["tide"]
        manifest["apple"] |= {"territories": ["US", "DE", "JP"], "pre_orders": {"JP": day(ahead)}}
        world.write(manifest)
        return next(each for each in world.plan()["changes"] if each["kind"] == "apple.submission")

    announce(world)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    ipa(world)
    assert "tide/apple/pre-order/JP" in submission(30)["parts"]
    assert submission(1)["blocked"]


def test_a_pull_passes_over_what_the_key_may_not_list(world):
    world.store.fault("status", status=403, path="webhooks|analyticsReportRequests", times=None)
    said = " ".join(world.run("pull", "--bundle-id", APP).expect(0).err.split())
    for label in ("webhook", "ongoing analytics request"):
        assert f"Every {label} of tide/apple is left out. The App Store answered 403" in said
    world.store.fault("status", status=403, path="appEvents", times=None)
    world.beside().run("pull", "--bundle-id", APP).expect(1)


def declarations(world):
    return [
        (each["state"], sorted(name[8:] for name in each if each[name] is True))
        for each in truth(world, "accessibility")
    ]


@pytest.mark.parametrize("second", ["refuse", "accept"])
def test_a_declaration_is_drafted_then_published_and_a_change_carries_the_rest_along(world, second):
    world.store.configure(second_accessibility_draft=second)
    declare(world, accessibility={"iphone": {"voiceover": True}})
    assert writes(world) == ["POST accessibilityDeclarations"]
    declare(world, accessibility={"iphone": {"voiceover": True, "larger_text": True, "publish": True}})
    world.apply().expect(4)
    assert writes(world, *ALLOW) == ["PATCH accessibilityDeclarations"] * 2
    declare(world, accessibility={"iphone": {"voiceover": False, "captions": True, "publish": True}})
    assert writes(world, *ALLOW) == ["POST accessibilityDeclarations", "PATCH accessibilityDeclarations"]
    assert declarations(world) == [("REPLACED", ["LargerText", "Voiceover"]), ("PUBLISHED", ["Captions", "LargerText"])]


def test_publishing_waits_for_the_release_and_leaves_another_draft_alone(world):
    world.reset(new=True)
    declare(world, accessibility={"ipad": {"captions": True, "publish": True}})
    assert writes(world, *ALLOW, code=3) == ["POST accessibilityDeclarations"]
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    assert writes(world, *ALLOW) == ["PATCH accessibilityDeclarations"]
    declare(other := world.beside(), accessibility={"ipad": {"voiceover": True}})
    other.apply().expect(0)
    assert writes(world, *ALLOW) == []
    assert declarations(world) == [("PUBLISHED", ["Captions"]), ("DRAFT", ["Captions", "Voiceover"])]


@pytest.mark.parametrize("unique", [False, True])
def test_a_webhook_names_its_host_and_its_secret_is_sent_only_when_it_changes(world, unique):
    world.store.configure(unique_webhooks=unique)
    declare(world, webhooks={"CI": SIGNED})
    refused = world.apply().expect(4).text
    assert "events to example.com, signed with the secret in WEBHOOK_SECRET" in " ".join(refused.split())
    world.store.fault(method="POST", path="/webhooks", effect="lose_after")
    assert writes(world, *ALLOW).count("POST webhooks") == 1
    world.extra_env["WEBHOOK_SECRET"] = "second hush"
    world.apply().expect(4)
    assert writes(world, *ALLOW) == ["PATCH webhooks"]
    declare(world, webhooks={"CI": SIGNED | {"enabled": False}})
    assert writes(world) == ["PATCH webhooks"]
    assert [(each["secret"], each["enabled"]) for each in truth(world, "webhooks")] == [("second hush", False)]
    assert not any(b"hush" in path.read_bytes() for path in world.folder.rglob("*") if path.is_file())


@pytest.mark.slow
@pytest.mark.usual_readings("unique_webhooks")
def test_two_webhooks_of_one_name_are_left_alone(world):
    declare(world, webhooks={"CI": SIGNED, "Other": SIGNED})
    world.apply(*ALLOW).expect(0)
    other = next(each for each in truth(world, "webhooks") if each["name"] == "Other")
    renamed = {"type": "webhooks", "id": other["id"], "attributes": {"name": "CI"}}
    world.store.apple_api("PATCH", f"/v1/webhooks/{other['id']}", {"data": renamed})
    declare(world, webhooks={"CI": SIGNED | {"enabled": False}})
    assert writes(world, *ALLOW, code=3) == []


def test_no_secret_is_set_on_a_webhook_that_points_elsewhere(world):
    declare(other := world.beside(), webhooks={"CI": SIGNED | {"url": "https://example.org/theirs"}})
    other.apply(*ALLOW, env={"WEBHOOK_SECRET": "theirs"}).expect(0)
    declare(world, webhooks={"CI": SIGNED})
    assert writes(world, *ALLOW, "--resend", "*", code=3) == []
    declare(world, webhooks={"New": HOOK})
    assert "needs a secret" in world.apply(*ALLOW).expect(3).text


def test_a_notification_url_needs_publish_and_gets_a_version(world):
    declare(
        world, server_notifications={"url": HOOK["url"], "sandbox_url": "https://example.org/", "sandbox_version": 1}
    )
    assert "purchases to example.org" in " ".join(world.apply().expect(4).text.split())
    assert writes(world, *ALLOW) == ["PATCH apps"]
    assert list(truth(world, "notifications").values()) == [HOOK["url"], "V2", "https://example.org/", "V1"]
    declare(world, server_notifications={"url": None})
    world.apply().expect(4)
    assert writes(world, "--allow", "delete") == ["PATCH apps"]
    assert truth(world, "notifications")["subscriptionStatusUrl"] is None


@pytest.mark.parametrize(("second", "blocks"), [("refuse", False), ("accept", False), ("refuse", True)])
def test_the_analytics_request_is_made_once_and_again_when_stopped(world, second, blocks):
    world.store.configure(second_analytics_request=second, stopped_analytics_blocks=blocks)
    declare(world, analytics=True)
    create = "POST analyticsReportRequests"
    assert writes(world) == [create]
    stop_analytics(world.store, APP)
    assert writes(world) == ([create, "DELETE analyticsReportRequests", create] if blocks else [create])
    assert [each["stoppedDueToInactivity"] for each in truth(world, "analytics")] == [True] * (not blocks) + [False]


def everything(world, ahead, url, captions):
    declare(
        world,
        territories=["DE", "JP", "US"],
        pre_orders={"JP": day(ahead)},
        accessibility={"iphone": {"voiceover": True, "captions": captions, "publish": True}, "ipad": {}},
        webhooks={"CI": SIGNED | {"url": url, "enabled": False}},
        server_notifications={"url": url},
        analytics=True,
    )
    return yaml.safe_load((world.folder / "storeplan.yaml").read_text())["apps"]["tide"]["apple"]


@pytest.mark.slow
def test_pull_writes_it_all_and_later_brings_in_edits(world):
    announce(world)
    world.store.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    declared = everything(world, 30, HOOK["url"], True)
    world.apply(*ALLOW).expect(0)
    (fresh := world.beside()).run("pull", "--bundle-id", APP, "--app", "tide").expect(0)
    pulled = yaml.load((fresh.folder / "storeplan.yaml").read_text(), yaml.BaseLoader)["apps"]["tide"]["apple"]
    assert pulled["pre_orders"] == {"JP": day(30)} and declared.keys() <= pulled.keys()
    assert pulled["accessibility"] == {
        "iphone": dict.fromkeys(("voiceover", "captions", "publish"), "true"),
        "ipad": {},
    }
    assert pulled["webhooks"] == {"CI": HOOK | {"enabled": "false"}}
    fresh.clone().run("plan", "--check").expect(0)

    edited = everything(world, 40, "https://example.com/moved", False)
    world.apply(*ALLOW).expect(0)
    fresh.run("drift").expect(3)
    fresh.run("pull").expect(0)
    fresh.run("plan", "--check").expect(0)
    text = (fresh.folder / "storeplan.yaml").read_text()
    assert edited["pre_orders"]["JP"] in text and text.count("/moved") == 2 and "captions: false" in text


@pytest.mark.parametrize(
    ("apple", "said"),
    [
        ({"pre_orders": {"US": "2027-02-30"}}, "is not a day"),
        ({"pre_orders": {"XX": "2027-03-01"}}, "is not a territory"),
        ({"pre_orders": {"all": "2027-03-01"}}, "and it has none"),
        ({"pre_orders": {"US": "2027-03-01", "USA": "2027-03-02"}}, "has a pre-order at"),
        ({"territories": ["DE"], "pre_orders": {"US": "2027-03-01"}}, "`territories` leave out"),
        ({"accessibility": {"mac": {}}}, "not among the platforms"),
        ({"webhooks": {f"Hook {n}": HOOK for n in range(11)}}, "can have 10 webhooks"),
        ({"webhooks": {"CI": HOOK | {"events": ["BUILD_UPLOADED"]}}}, "BUILD_UPLOAD_STATE_UPDATED"),
        ({"webhooks": {"CI": HOOK | {"secret": "hush"}}}, "only ever a reference"),
        ({"webhooks": {"CI": HOOK | {"secret": {"env": "ASC_PRIVATE_KEY"}}}}, "kept for credentials"),
        ({"webhooks": {"CI": HOOK | {"secret": {"env": "NPM_TOKEN"}}}}, "starts with WEBHOOK_SECRET"),
        ({"webhooks": {"CI": HOOK | {"url": "https://example.com@example.org/"}}}, "not a plain https address"),
        ({"server_notifications": {"url": "http://example.com"}}, "not a plain https address"),
        ({"review": {"demo_password": {"env": "SLACK_WEBHOOK_URL"}}}, "kept for credentials"),
    ],
)
def test_bad_input_is_refused_offline_with_its_line(world, apple, said):
    declare(world, **apple)
    text = world.apply(*ALLOW).expect(2).text
    assert said in " ".join(text.split()) and "storeplan.yaml:" in text
    assert world.store.requests() == []


@pytest.mark.slow
def test_a_manifest_without_these_neither_asks_for_them_nor_imports_them(world):
    declare(world, copyright="2027 Example")
    world.extra_env["PYTHONVERBOSE"] = "1"
    _, imported = world.spawn("plan").communicate()
    assert "storeplan_providers.apple.listing" in imported and "apple.settings" not in imported
    asked = " ".join(each["path"] for each in world.store.requests()).lower()
    assert "versions" in asked and not any(word in asked for word in ("webhook", "analytic", "accessib", "availab"))


@pytest.mark.parametrize("path", ["/hook?key=Zq7", "/in/Zq7aBcDeFgHiJkLmNoP"])
def test_a_token_in_an_address_from_the_console_reaches_no_manifest_or_plan(world, path):
    app = {"type": "apps", "id": world.store.apple(APP)["app"]["id"]}
    attributes = {"subscriptionStatusUrl": f"https://example.com{path}", "subscriptionStatusUrlVersion": "V2"}
    world.store.apple_api("PATCH", f"/v1/apps/{app['id']}", {"data": app | {"attributes": attributes}})
    manifest = world.folder / "storeplan.yaml"
    assert "seems to hold a token" in world.run("pull", "--bundle-id", APP).expect(0).text
    assert "Zq7" not in manifest.read_text()

    def declare(url):
        world.write({"apple": {"bundle_id": APP, "server_notifications": {"url": url}}})

    declare("https://example.com/ours?key=first")
    for command in (["plan"], ["drift"], ["pull", "--theirs"]):
        assert "Zq7" not in world.run(*command).text
        assert "key=first" in manifest.read_text()
    world.apply("--allow", "publish,overwrite").expect(0)
    declare("https://example.com/ours?key=second")
    world.apply("--allow", "publish").expect(0)
    world.assert_settled()
