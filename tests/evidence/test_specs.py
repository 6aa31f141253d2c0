"""The check of all traffic against the stores' specs: nothing escapes it, it can fail, and it allows nothing idly."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from convergence import scenario_apple_marketing, scenario_apple_products, scenario_listings, scenario_revenuecat
from convergence import scenario_play_releases as play_releases
from convergence import scenario_signing as signing
from products.play_shop import declare, yearly
from storeplan_providers.apple.states import OTHER_STATES, STATES
from support import media, spec, specs, tape
from support.apple_release import write_complete
from support.specs.apple_newer import apple_spec
from support.specs.departures import DEPARTURES
from support.world import APP

pytestmark = spec.needs_shared

PLAY = f"/androidpublisher/v3/applications/{APP}"
SELF = {"self": "https://api.appstoreconnect.apple.com/v1/apps"}
NO_APPS = {"object": "list", "items": [], "url": "/v2/projects/p/apps"}
SWITCH = {"packageName": APP, "productId": "pro", "basePlanId": "yearly"}


def version(**attributes):
    return {"data": {"type": "appStoreVersions", "id": "1", "attributes": attributes}, "links": SELF}


def release(**fields):
    return {"track": "beta", "releases": [fields]}


@pytest.mark.parametrize(
    ("service", "path", "status", "answer", "complaint"),
    [
        ("apple", "/v1/appStoreVersions/1", 200, version(createdDate="2027-01-02T03:04:05-08:00"), None),
        ("apple", "/v1/appStoreVersions/1", 200, version(createdDate="2027-01-02 03:04"), "date-time"),
        ("apple", "/v1/appStoreVersions/1", 200, version(platform="ANDROID"), "ANDROID"),
        ("apple", "/v1/appStoreVersions/1", 200, version(colour="blue"), "colour"),
        ("apple", "/v1/appStoreVersions/1", 204, None, "status 204"),
        ("apple", "/v1/apps", 200, {"data": None, "links": SELF}, "array"),
        ("apple", "/v1/apps", 200, {"data": [], "links": SELF | {"next": SELF["self"] + "?page=2"}}, "parameter page"),
        ("apple", "/v1/apps", 409, {"errors": [{"status": "409", "code": "A", "title": "A"}]}, "detail"),
        ("play", f"{PLAY}/edits/1/tracks/beta", 200, release(versionCodes=["2"]), None),
        ("play", f"{PLAY}/edits/1/tracks/beta", 200, release(versionCodes=["2.0"]), "int64"),
        ("play", f"{PLAY}/edits/1/tracks/beta", 204, None, "missing"),
        ("play", f"{PLAY}/edits/1/tracks/beta", 404, {"error": {"code": 404, "message": "No"}}, "status"),
        ("reporting", f"/v1beta1/apps/{APP}/anrRateMetricSet", 200, {"freshnessInfo": {"freshnesses": []}}, None),
        ("reporting", f"/v1beta1/apps/{APP}/anrRateMetricSet", 200, {"freshnessInfo": {"latest": 1}}, "latest"),
        ("revenuecat", "/v2/projects/p/apps", 200, NO_APPS, None),
        ("revenuecat", "/v2/projects/p/apps", 200, NO_APPS | {"total": 0}, "total"),
        ("revenuecat", "/v2/projects/p/apps", 200, NO_APPS | {"next_page": "/v2/projects/p/apps?page=2"}, "page"),
    ],
)
def test_a_bad_answer_is_found(service, path, status, answer, complaint):
    exchange = {"service": service, "method": "GET", "path": path, "status": status, "answer": answer}
    found = specs.answer_violations(exchange)
    assert complaint in found[0] if complaint else found == []


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "complaint"),
    [
        ("POST", "subscriptions/pro/basePlans/yearly:activate", {}, SWITCH, None),
        ("POST", "subscriptions/pro/basePlans/yearly:activate", {}, {}, "required"),
        ("PATCH", "onetimeproducts/coins", {"regionsVersion.version": "2025/03"}, None, "updateMask is missing"),
        ("GET", "subscriptions", {"pageSize": "many"}, None, "pageSize"),
    ],
)
def test_what_google_requires_in_words_is_required(method, path, query, body, complaint):
    exchange = {"service": "play", "method": method, "path": f"{PLAY}/{path}", "query": query, "body": body}
    found = specs.request_violations(exchange)
    assert complaint in found[0] if complaint else found == []


def test_the_states_that_we_judge_are_those_of_the_spec():
    listed = {}
    for schema in apple_spec()["components"]["schemas"].values():
        properties = schema.get("properties", {})
        fields = properties.get("attributes", {}).get("properties", {})
        if state := fields.get("state") or fields.get("eventState"):
            listed.setdefault(properties["type"]["enum"][0], set()).update(state.get("enum", ()))
    assert {name: set(states) for name, (_, states) in STATES.items()} == {name: listed[name] for name in STATES}


def test_the_other_states_are_those_of_the_spec():
    schemas = apple_spec()["components"]["schemas"]
    listed = {place: set() for place in OTHER_STATES}
    for schema in schemas.values():
        properties = schema.get("properties", {})
        for name, field in properties.get("attributes", {}).get("properties", {}).items():
            place = properties.get("type", {}).get("enum", [None])[0], name
            if place in listed and not schema.get("deprecated"):
                listed[place].update(schemas.get(field.get("$ref", "").rpartition("/")[2], field)["enum"])
    listed["subscriptions", "state"] |= listed["inAppPurchases", "state"]  # One list serves both sorts of product.
    assert {place: set(states) for place, states in OTHER_STATES.items()} == listed


CARELESS = """
import pytest
from support.sandbox import Sandbox

BAD = ("api", "apple", "GET", "/v1/apps?colour=blue")

def test_cleared(world):
    world.run(*BAD)
    world.store.clear_requests()
    world.reset()

def test_embedded(world):
    world.run(*BAD, "--sandbox")

def test_own_sandbox(world, tmp_path):
    with Sandbox.start(tmp_path / "own") as own:
        world.run(*BAD, env=own.env)

@pytest.mark.other_clients
def test_beside_other_clients(world):
    world.run(*BAD)

@pytest.mark.bad_requests
def test_on_purpose(world):
    world.run(*BAD)
"""


@pytest.mark.slow
def test_no_test_escapes_the_check_unless_it_says_so(tmp_path):
    (tmp_path / "test_careless.py").write_text(CARELESS)
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "-rE", "-q", f"--basetemp={tmp_path / 'inner'}"]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    failed = {line.split()[1].partition("::test_")[2] for line in said.splitlines() if line.startswith("ERROR ")}
    assert failed == {"cleared", "embedded", "own_sandbox", "beside_other_clients"}, said
    assert "GET /v1/apps: unknown parameter colour" in said


def apply(prepare, **settings):
    def traffic(world):
        prepare(world)
        world.store.configure(**settings)
        world.apply("--allow", "overwrite,delete,price,publish,migrate").expect(0)
        world.plan()

    return traffic


def listing(world):
    scenario_listings.edit_of_the_draft(world)
    world.store.fault("status", status=503, path="/edits$")


def newest_slot(world):
    media.png(world.folder / "duo.png", (1398, 2034))
    write_complete(world, {}, text={"screenshots": {"iphone-duo": "duo.png"}}, version="2.0")


def repriced(world):
    declare(world, pro=yearly(territories=["US"]))
    world.apply("--allow", "price,publish").expect(0)
    declare(world, pro=yearly(territories=["US"], price="34.99 USD"))


# What makes each departure necessary.
TRAFFIC = {
    "apple.cursor apple.null-attribute apple.null-data apple.clear-link play.errors": apply(listing, page_size=1),
    "apple.age-rating apple.iphone-duo apple.placements": apply(newest_slot),
    "apple.win-back-price": apply(scenario_apple_products.offers),
    "apple.price-tiers apple.price-preview": apply(scenario_apple_products.repriced),
    "apple.included-test": apply(scenario_apple_marketing.approved),
    "apple.csr": apply(signing.first_push),
    "play.masked": apply(repriced),
    "play.resumable": apply(play_releases.first_build),
    "play.no-content revenuecat.last-page": apply(
        scenario_revenuecat.first_push, play_empty_list="204", revenuecat_next_page="absent"
    ),
}


def test_every_departure_has_its_traffic():
    assert sorted(" ".join(TRAFFIC).split()) == sorted(DEPARTURES)


@pytest.mark.slow
@pytest.mark.parametrize("departures", TRAFFIC)
def test_real_traffic_needs_each_departure(world, departures):
    TRAFFIC[departures](world)
    exchanges = list(map(json.loads, tape.take()))

    def broken(allowed):
        checks = (specs.request_violations, specs.answer_violations)
        return next((found for each in exchanges for check in checks if (found := check(each, allowed))), None)

    assert broken(specs.ALL) is None
    assert [name for name in departures.split() if not broken(specs.ALL - {name})] == []
