"""The key comes from a variable, so that a checkout with no state has it too. test_signing.py covers made keys."""

from functools import cache

from convergence.scenarios import Scenario
from storeplan_providers.apple.signing.keys import SigningKey
from support.sandbox_releases import apple_signing
from support.world import APP

_UDID = "00008030-001A2B3C4D5E6F70"
_SUPPLIED = {"distribution": {"key": {"env": "SIGNING_KEY"}}}


@cache
def _key():
    return SigningKey.new().pem().decode()


def _write(world, **signing):
    world.extra_env["SIGNING_KEY"] = _key()
    world.write({"apple": {"bundle_id": APP, "signing": signing}})


def first_push(world):
    extensions = {f"{APP}.widget": {"profiles": []}}
    _write(world, profiles=["ad_hoc"], devices={_UDID: "QA"}, extensions=extensions, certificates=_SUPPLIED)


def changed(world):
    capabilities = {"maps": True, "data_protection": "complete"}
    _write(world, capabilities=capabilities, certificates=_SUPPLIED)
    world.apply().expect(0)
    serial = apple_signing(world.store)["certificates"][0]["volatile"]["serialNumber"]
    _write(world, capabilities={"maps": False, "data_protection": "unless_open", "icloud": True}, revoke=[serial])


def _truth(store):
    truth = apple_signing(store)
    for each in (each for rows in truth.values() for each in rows):
        each.pop("volatile", None)
    for profile in truth["profiles"]:
        del profile["name"]  # It holds the day.
    return truth


SCENARIOS = [
    Scenario("signing", ("apple.bundle_id", "apple.device", "apple.profile"), first_push, _truth),
    # That fault has the store act twice on one request, and Apple issues as many certificates for a key as it is asked.
    Scenario("signing", ("apple.certificate",), first_push, _truth, without=("conflict",)),
    Scenario("changed-signing", ("apple.capabilities", "apple.revocation"), changed, _truth),
]
