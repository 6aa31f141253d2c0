import json
import re

import pytest

from convergence.scenarios import every_scenario
from storeplan.workflows.deep import listener
from support.meddler import meddling
from support.world import APP

APPLE, PLAY = {"apple": {"bundle_id": APP}}, {"play": {"package": APP}}
REVENUECAT = {**PLAY, "revenuecat": {}}


def examine(world, *codes):
    ran = world.run("doctor", "--deep", "--out", "report.json").expect(*codes)
    report = json.loads((world.folder / "report.json").read_text())
    return ran, {each["store"]: each for each in report["stores"]}


def oddities(stores):
    return [tuple(odd.values()) for store in stores.values() for odd in store["oddities"]]


def answering(path, change):
    def after(exchange):
        if re.search(path, exchange.path.partition("?")[0]) and exchange.status == 200:
            change(exchange)

    return after


def first(**attributes):
    return lambda exchange: exchange.body["data"][0]["attributes"].update(attributes)


def test_ids_alone_are_enough_and_nothing_is_published(world):
    world.write(APPLE | REVENUECAT)
    before = world.store.apple(APP), world.store.play(APP), world.store.revenuecat()
    ran, stores = examine(world, 0)
    assert world.store.writes() == []
    assert (world.store.apple(APP), world.store.play(APP), world.store.revenuecat()) == before
    sent = [each for each in world.store.requests() if each["path"] != "/token"]
    assert f"Used {len(sent)} requests" in ran.err
    assert [each["method"] for each in sent if re.search(r"/edits(/[^/]+)?$", each["path"])] == ["POST", "DELETE"]
    read = {name for store in stores.values() for name, area in store["areas"].items() if area["verdict"] == "ok"}
    assert {"apple.listing", "apple.beta_group", "apple.profile", "play.images", "revenuecat.app"} <= read
    assert stores["apple"]["shapes"]["apps.attributes"]["bundleId"] == "string"
    assert stores["play"]["endpoints"]["GET /androidpublisher/v3/applications/*/edits/*/details"] == {"200": 1}


def _info_locales(exchange):
    return [each for each in exchange.body["included"] if each["type"] == "appInfoLocalizations"]


def _regions(exchange):
    return exchange.body["convertedRegionPrices"]


def _usa(exchange):
    return next(each for each in exchange.body["data"] if each["id"] == "USA")


_WATCH = {"type": "appScreenshotSets", "id": "1", "attributes": {"screenshotDisplayType": "APP_WRIST"}}
_WATCH["relationships"] = {"appScreenshots": {"data": []}}
ODD = {
    "locale": (APPLE, "/v1/apps$", first(primaryLocale="tlh"), "unknown locale", "tlh"),
    "state": (APPLE, "/appStoreVersions$", first(appVersionState="ON_HOLD"), "unknown state", "ON_HOLD"),
    "currency": (
        *(APPLE, "/v1/territories$", lambda each: _usa(each)["attributes"].update(currency="XBT")),
        *("unknown currency", "USA XBT"),
    ),
    "territory": (APPLE, "/v1/territories$", lambda each: _usa(each).update(id="ATL"), "unknown territory", "ATL"),
    "display type": (
        *(APPLE, "/appScreenshotSets$", lambda each: each.body["data"].append(_WATCH) or each.body.pop("meta")),
        *("unknown display type", "APP_WRIST"),
    ),
    "enum": (
        *(APPLE, "/subscriptionGracePeriod$", lambda each: each.body["data"]["attributes"].update(duration="A_YEAR")),
        *("unknown value", "A_YEAR"),
    ),
    "missing": (
        *(APPLE, "/appInfos$", lambda each: _info_locales(each)[0]["attributes"].pop("subtitle")),
        *("missing field", "appInfoLocalizations.attributes.subtitle"),
    ),
    "mistyped": (
        *(PLAY, "/listings$", lambda each: each.body["listings"][0].update(title=7)),
        *("wrong type", "title"),
    ),
    "mixed": (
        *(PLAY, "convertRegionPrices$", lambda each: _regions(each)["US"]["price"].update(units=1)),
        *("mixed types", "number and string"),
    ),
    "play currency": (
        *(PLAY, "convertRegionPrices$", lambda each: _regions(each)["DE"]["price"].update(currencyCode="CHF")),
        *("unknown currency", "DE CHF"),
    ),
    "play state": (
        *(
            PLAY,
            "/production/releases$",
            lambda each: each.body["releases"][0].update(releaseLifecycleState="X"),
        ),
        *("unknown state", "releaseLifecycleState"),
    ),
    "rate headers": (APPLE, "", lambda each: each.headers.pop("x-rate-limit"), "rate headers", ""),
    "unread pages": (PLAY, "/listings$", lambda each: each.body.update(nextPageToken="2"), "paging", "only the first"),
    "another link": (
        *(APPLE, "/betaGroups$", lambda each: each.body["links"].update(nextPage="/more")),
        *("paging", "does not follow"),
    ),
    "short list": (
        *(APPLE, "/v1/territories$", lambda each: each.body["data"].pop()),
        *("paging", "174 rows, and says it has 175"),
    ),
    "endless list": (
        *(REVENUECAT, "/offerings$", lambda each: each.body.update(next_page=each.path.partition("?")[0])),
        *("paging", "an earlier one again"),
    ),
}


@pytest.mark.parametrize("name", [pytest.param(each, marks=[pytest.mark.slow] * (each != "state")) for each in ODD])
def test_each_odd_answer_is_named(world, name):
    app, path, change, check, words = ODD[name]
    world.write(app)
    with meddling(world) as meddler:
        meddler.after = answering(path, change)
        ran, stores = examine(world, 3)
    assert [each for each in oddities(stores) if each[0] == check and words in " ".join(each)], oddities(stores)
    assert f"odd    {check}" in ran.out


def test_a_wrong_clock_is_named(world):
    world.write(PLAY)
    world.store.configure(clock_skew_seconds=45)
    ((check, _, detail),) = oddities(examine(world, 3)[1])
    assert check == "clock" and re.fullmatch(r"this machine is 4\d seconds behind the store", detail)


def test_it_goes_on_past_an_answer_that_breaks_the_code_and_names_the_field(world):
    world.write(PLAY)
    with meddling(world) as meddler:
        meddler.after = answering("/listings$", lambda each: each.body["listings"][0].pop("language"))
        areas = examine(world, 1)[1]["play"]["areas"]
    (error,) = areas["play.listing"]["errors"]
    assert error["last_read"].endswith("listings[].language (absent)")
    assert error["in"].startswith("storeplan_providers.play.listing:")
    assert areas["play.product"]["verdict"] == areas["play.details"]["verdict"] == "ok"
    assert not world.store.play(APP)["open_edits"]


@pytest.mark.slow
@pytest.mark.parametrize(("testflight", "verdict", "code"), [({}, "denied", 0), ({"groups": {"A": {}}}, "failed", 1)])
def test_a_missing_right_fails_only_where_the_manifest_needs_it(world, testflight, verdict, code):
    world.write({"apple": {"bundle_id": APP, "testflight": testflight}})
    world.store.fault("status", path="/betaGroups", status=403, times=None)
    area = examine(world, code)[1]["apple"]["areas"]["apple.beta_group"]
    assert (area["verdict"], area["errors"][0]["status"]) == (verdict, 403)
    assert area["errors"][0]["endpoint"] == "GET /v1/apps/*/betaGroups"


def test_missing_credentials_of_one_store_leave_the_other_examined(world):
    world.write(APPLE | PLAY)
    world.extra_env["ASC_KEY_ID"] = ""
    ran, stores = examine(world, 2)
    assert "ASC_KEY_ID" in ran.out and stores["apple"]["requests"] == 0 and stores["play"]["requests"] > 5


@pytest.mark.slow
def test_it_leaves_a_running_applys_edit_alone(world):
    world.write(PLAY | {"listing": {"locales": {"en-US": {"short_description": "Tides"}}}})
    world.store.fault("hang_before", path=":commit")
    with world.spawn("apply", "--yes") as applying:
        try:
            world.store.wait_for_fault()
            assert examine(world, 5)[1]["play"]["requests"] == 0
        finally:
            applying.kill()


def test_long_lists_are_sampled(world, monkeypatch):
    world.write(APPLE)
    world.store.configure(page_size=5)
    monkeypatch.setattr(listener, "MOST_FOR_A_STORE", 40)
    ran, stores = examine(world, 0)
    assert stores["apple"]["requests"] == len(world.store.requests()) == 40
    assert stores["apple"]["areas"]["apple.availability"]["sampled"] and "Too long to read whole" in ran.out


def test_the_report_replaces_only_an_earlier_report(world):
    world.write(PLAY)
    (world.folder / "report.json").write_text('{"mine": 1}')
    assert "is not a doctor's report" in world.run("doctor", "--deep", "--out", "report.json").expect(2).err
    world.run("doctor", "--deep", "--out", "storeplan.yaml").expect(2)
    assert world.store.requests() == [] and (world.folder / "report.json").read_text() == '{"mine": 1}'
    for _ in range(2):
        printed = world.run("doctor", "--deep", "--format", "json").expect(0).json
    assert json.loads((world.folder / ".storeplan/doctor.json").read_text()) == printed


@pytest.mark.slow
def test_the_report_holds_nothing_that_people_wrote(world):
    people = {"first_name": "Zqfirst", "last_name": "Zqlast", "phone": "+1 555 0100", "email": "zqmail@example.com"}
    text = {"name": "Zqname", "description": "zqtext", "short_description": "zqshort"}
    product = {"type": "subscription", "group": "zqgroup", "period": "P1Y", "locales": {"en-US": {"name": "Zqpro"}}}
    testflight = {"review": people, "groups": {"zqbeta": {"testers": ["Zq Tester <zqtester@example.com>"]}}}
    world.write(
        {
            "version": "1.1",
            "apple": {"bundle_id": APP, "review": people, "testflight": testflight},
            "play": {"package": APP, "tracks": {"zqtrack": {"testers": ["zqcrew@example.com"]}}},
            "listing": {"locales": {"en-US": text}},
            "products": {"zqpro": product | {"price": "9.99 USD", "territories": ["US"], "entitlements": ["zqent"]}},
            "revenuecat": {"offerings": {"zqoffering": {"packages": {"zqpackage": "zqpro"}}}},
        }
    )
    world.apply("--allow", "overwrite,price,publish").expect(0, 3)

    def refuse(exchange):
        if "/betaTesters" in exchange.path:
            exchange.status, exchange.body = 400, {"errors": [{"code": "NO", "detail": "zqtester is not allowed"}]}

    with meddling(world) as meddler:
        meddler.before = refuse
        ran, _ = examine(world, 1)
    report = (world.folder / "report.json").read_text().lower()
    assert "zqtester is not" in ran.out and '"no"' in report
    assert not re.findall(r"zq\w*|tide|example|555|127\.0|[0-9a-f]{8}|/tmp", report)


# Of each module, the one that writes the most kinds.
WIDEST = {each.prepare.__module__: each for each in sorted(every_scenario(), key=lambda each: len(each.kinds))}


@pytest.mark.slow
@pytest.mark.parametrize("scenario", WIDEST.values(), ids=lambda each: each.name)
def test_a_store_that_follows_its_spec_is_not_odd(world, scenario):
    scenario.prepare(world)
    world.apply("--allow", scenario.allow).expect(0, 3)
    world.check_traffic()
    assert [each for each in oddities(examine(world, 0, 3)[1]) if each[0] != "clock"] == []  # Some move it.
    assert world.store.writes() == []
