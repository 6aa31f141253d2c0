"""Every convergence scenario against stores that have gained fields, states and enum values.

Without `--every-value`, a seeded few of the scenarios run, each with a few of its values.
"""

import random
import re
from collections import Counter
from functools import cache

import pytest

from convergence.scenarios import comparable, every_scenario
from support import spec
from support.specs.apple_newer import apple_spec
from support.world import APP

pytestmark = [pytest.mark.slow, spec.needs_shared]

SAMPLE = 3
EVERYTHING = "publish,price,price-jump,migrate,delete,overwrite"
EDIT = r"/edits/[^/]+$"
# These say which thing a row is. Under another value it is another thing, and the one that we want is rightly missing.
KEYS = {
    *("id", "object", "currency", "currencyCode", "platform", "screenshotDisplayType", "previewType", "planType"),
    *("deviceFamily", "capabilityType", "certificateType", "profileType", "accessType", "appEventAssetType"),
    *("matchType", "key", "territory", "territories", "targetSubscriptionPlanType"),
}


def pytest_generate_tests(metafunc):
    if "scenario" not in metafunc.fixturenames:
        return
    scenarios = list({each.prepare: each for each in every_scenario()}.values())
    if not metafunc.config.getoption("every_value"):
        scenarios = random.Random(metafunc.function.__name__).sample(scenarios, SAMPLE)
    metafunc.parametrize("scenario", scenarios, ids=lambda each: each.name)


def test_unknown_fields_change_nothing(world, scenario):
    writes, truth = undisturbed(world, scenario)
    said = readings_of(world)
    world.store.configure(unknown_fields=True)
    assert readings_of(world) == said

    start(world, scenario, unknown_fields=True)
    world.apply("--allow", scenario.allow).expect(0)
    assert comparable(scenario.truth(world.store)) == truth
    assert deletions(world) == writes
    world.assert_settled()


def test_an_unknown_value_harms_nothing(world, scenario, pytestconfig):
    deleted, truth = undisturbed(world, scenario)
    world.plan()
    values = sorted(enum_values(world.store.requests()))
    if not pytestconfig.getoption("every_value"):
        values = random.Random(scenario.name).sample(values, min(SAMPLE, len(values)))
    problems = []
    for field, value in values:
        try:
            harmless(world, scenario, field, value, deleted, truth)
        except AssertionError as error:
            problems.append(f"{field}={value}: {str(error)[:1500]}")
    assert not problems, "\n\n".join(problems)


def test_the_live_information_is_not_taken_for_that_in_review(world):
    scenario = next(each for each in every_scenario() if each.name == "apple-submission")
    harmless(world, scenario, "state", "READY_FOR_DISTRIBUTION", *undisturbed(world, scenario))


def harmless(world, scenario, field, value, deleted, truth):
    """On the way to what is declared, and once it is there."""
    allow = ("--allow", scenario.allow)
    start(world, scenario, unknown_values={field: value})
    judged(world.apply(*allow, "--format", "json"))
    assert not deletions(world) - deleted, "more was deleted than otherwise"
    world.store.configure(unknown_values={})
    world.apply(*allow).expect(0)
    assert comparable(scenario.truth(world.store)) == truth, "the store ends up differently"

    world.store.configure(unknown_values={field: value})
    world.check_traffic()
    world.run("status").expect(0)
    world.run("drift").expect(0, 3)
    declared = (world.folder / "storeplan.yaml").read_text()
    world.run("pull").expect(0, 3)
    assert (world.folder / "storeplan.yaml").read_text() == declared, "a guess was pulled"
    world.beside().run("pull", "--bundle-id", APP, "--package", APP, "--no-media").expect(0)
    ran = judged(world.clone().apply("--allow", EVERYTHING, "--format", "json"))
    assert not deletions(world), ran.text
    assert comparable(scenario.truth(world.store)) == truth, f"a settled store was changed\n{ran.text}"


def judged(ran):
    """Here a value that was just written can read back as the unknown one, and saying so is right."""
    outcomes = ran.expect(0, 1, 3, 5).json["outcomes"]
    failures = [each["message"] for each in outcomes if each["status"] == "failed"]
    assert all(re.search("store accepted the|storeplan does not know", each) for each in failures), failures
    assert failures or ran.code != 1, ran.err
    assert all(each["message"] for each in outcomes if each["status"] == "blocked")
    return ran


def start(world, scenario, **settings):
    world.reset()
    scenario.prepare(world)
    world.check_traffic()
    world.store.configure(**settings)


def undisturbed(world, scenario):
    start(world, scenario)
    world.apply("--allow", scenario.allow).expect(0)
    return deletions(world), comparable(scenario.truth(world.store))


def deletions(world):
    writes = (each for each in world.store.writes() if each["method"] == "DELETE" or "detach" in each["path"])
    return Counter(re.sub(r"[^/]*\d[^/]*", "", each["path"]) for each in writes if not re.search(EDIT, each["path"]))


def readings_of(world):
    """What each command that only reads makes of the store."""
    twin = world.clone()
    said = [world.run(command).expect(0).out for command in ("plan", "status", "drift")]
    twin.run("pull").expect(0)
    return said, (twin.folder / "storeplan.yaml").read_text()


def enum_values(log):
    """Each field of the answers with each value of an enum that it had."""
    return {
        (field, value)
        for request in log
        for field, value in leaves(request["answer"])
        if field not in KEYS and (field, request["service"]) != ("type", "apple")
        if not value.isdecimal() and not value.endswith("_store")
        if (re.fullmatch("[A-Z_]{4,}", value) if request["service"] == "ads" else value in enums(request["service"]))
    }


def leaves(value, name=""):
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list):
        for each in value:
            yield from leaves(each, name)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from leaves(each, key)


@cache
def enums(service):
    """Apple Ads has no description here, and writes its values in capitals."""
    documents = {
        "apple": lambda: apple_spec()["components"],
        "play": spec.play_spec,
        "revenuecat": spec.revenuecat_spec,
    }
    return {value for field, value in leaves(documents.get(service, dict)()) if field == "enum"}
