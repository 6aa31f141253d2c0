"""Bundle ids, devices, certificates and profiles, through the command line."""

import base64
import json
import re
import stat

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import pkcs12

from storeplan_providers.apple.signing.keys import SigningKey
from support.sandbox_releases import apple_signing
from support.world import APP

DAY = 86400
PHONE, TABLET = "00008030-001A2B3C4D5E6F70", "ab" * 20
WIDGET = f"{APP}.widget"
PASSWORD = {"STOREPLAN_P12_PASSWORD": "open sesame"}
SUPPLIED = {"distribution": {"key": {"env": "SIGNING_KEY"}}}


def write(world, bundle_id=APP, **signing):
    world.write({"apple": {"bundle_id": bundle_id, "signing": {"profiles": ["app_store"], **signing}}})


def write_apps(world, **blocks):
    apps = {name: {"apple": {"bundle_id": f"com.example.{name}", "signing": each}} for name, each in blocks.items()}
    (world.folder / "storeplan.yaml").write_text(yaml.safe_dump({"format": 1, "apps": apps}))


def truth(world, name):
    return apple_signing(world.store)[name]


def keys(world):
    return sorted(world.folder.glob(".storeplan/private/signing/*/*.pem"))


def serial(world):
    (certificate,) = truth(world, "certificates")
    return certificate["volatile"]["serialNumber"]


def active(world):
    return [each for each in truth(world, "profiles") if each["profileState"] == "ACTIVE"]


def assert_idle(world, code=0):
    world.check_traffic()
    ran = world.apply().expect(code)
    assert world.store.writes() == []
    return ran


def test_everything_is_made_before_the_app_has_a_record(world):
    new = "com.example.unborn"
    capabilities = {"push_notifications": True, "icloud": True, "data_protection": "complete"}
    extensions = {f"{new}.widget": {"name": "Widget", "profiles": ["app_store"]}}
    devices = {PHONE: "QA phone", TABLET: {"name": "Gone", "enabled": False}}
    profiles = ["app_store", "ad_hoc", "development"]
    write(world, new, profiles=profiles, capabilities=capabilities, extensions=extensions, devices=devices)
    # With latency the sandbox loses one of two capabilities that are sent at once.
    world.store.configure(latency_ms=15)
    world.apply().expect(0)

    bundles = {each["identifier"]: each for each in truth(world, "bundleIds")}
    held = [each["capabilityType"] for each in bundles[new]["capabilities"]]
    assert held == ["DATA_PROTECTION", "ICLOUD", "PUSH_NOTIFICATIONS"]
    assert bundles[f"{new}.widget"]["name"] == "Widget"
    assert [each["udid"] for each in truth(world, "devices")] == [PHONE]
    assert [each["certificateType"] for each in truth(world, "certificates")] == ["DEVELOPMENT", "DISTRIBUTION"]
    assert sorted((each["bundleId"], each["profileType"], each["devices"]) for each in active(world)) == [
        (new, "IOS_APP_ADHOC", [PHONE]),
        (new, "IOS_APP_DEVELOPMENT", [PHONE]),
        (new, "IOS_APP_STORE", []),
        (f"{new}.widget", "IOS_APP_STORE", []),
    ]
    assert_idle(world)


def test_each_platform_gets_the_profiles_that_it_has(world):
    mac, television = "A1B2C3D4-0000-4000-8000-00AABBCCDDEE", "cd" * 20
    devices = {mac: {"name": "Mini", "platform": "macos"}, television: {"name": "Lounge", "platform": "tvos"}}
    signing = {"profiles": ["app_store", "ad_hoc", "development"], "devices": devices}
    world.write({"apple": {"bundle_id": APP, "platforms": ["macos", "tvos"], "signing": signing}})
    world.apply().expect(0)
    assert sorted((each["profileType"], each["devices"]) for each in active(world)) == [
        ("MAC_APP_DEVELOPMENT", [mac]),
        ("MAC_APP_STORE", []),
        ("TVOS_APP_ADHOC", [television]),
        ("TVOS_APP_DEVELOPMENT", [television]),
        ("TVOS_APP_STORE", []),
    ]
    assert_idle(world)
    world.run("export", "--to", "signing", "--out", "out", env=PASSWORD).expect(0)
    suffixes = sorted(each.suffix for each in (world.folder / "out").glob("*provision*"))
    assert suffixes == [".mobileprovision"] * 3 + [".provisionprofile"] * 2


def test_status_says_so_when_the_key_may_not_read_signing(world):
    write(world)
    world.store.fault("status", status=403, path="/v1/(certificates|profiles)", times=None)
    said = world.run("status").expect(0).out
    assert "1.0" in said and "expiry is not checked" in said


def test_a_listing_without_an_app_record_says_how_to_sign_first(world):
    world.write({"apple": {"bundle_id": "com.example.unborn", "copyright": "2027", "signing": {}}})
    assert "--only tide/apple/signing" in world.apply().expect(1).text
    world.apply("--only", "tide/apple/signing").expect(0)
    assert len(world.sent("POST", "bundleIds")) == 1


@pytest.mark.parametrize("effect", ["hang_before", "hang_after"])
def test_the_key_is_safe_before_its_request_leaves_and_serves_the_next_run(world, effect):
    write(world)
    world.commit()
    world.store.fault(effect, method="POST", path="/certificates")
    world.killed_at_fault("apply", "--yes")
    (key,) = keys(world)
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert world.git("status", "--porcelain") == ""

    ran = world.apply().expect(0)
    assert keys(world) == [key] and len(truth(world, "certificates")) == 1
    line = key.read_text().splitlines()[5]
    state = b"".join(path.read_bytes() for path in world.folder.glob(".storeplan/state.db*"))
    assert line not in ran.text and line.encode() not in state
    assert_idle(world)


def test_a_lost_answer_finds_the_certificate_by_its_public_key(world):
    write(world)
    world.store.configure(list_lag=0.3)
    world.store.fault("lose_after", method="POST", path="/certificates")
    world.apply().expect(0)
    assert len(world.sent("POST", "certificates")) == len(active(world)) == 1


def test_a_certificate_whose_key_is_elsewhere_is_blocked_and_never_replaced(world):
    write(world)
    world.apply().expect(0)
    runner = world.clone()
    assert f"({serial(world)}) is not on this machine" in assert_idle(runner, 3).text
    assert [each["kind"] for each in runner.plan()["changes"]] == ["apple.certificate"]
    world.store.advance(350 * DAY)
    assert_idle(runner, 3)
    assert keys(runner) == []


@pytest.mark.parametrize("encode", [bytes, base64.b64encode, lambda pem: pem.replace(b"\n", b"\\n")])
def test_a_runner_supplies_the_key_as_a_secret(world, encode):
    write(world)
    world.apply().expect(0)
    runner = world.clone()
    write(runner, certificates=SUPPLIED)
    runner.extra_env["SIGNING_KEY"] = encode(keys(world)[0].read_bytes()).decode()
    assert_idle(runner)


def test_a_missing_or_broken_secret_makes_no_key_in_its_place(world):
    write(world, certificates=SUPPLIED)
    assert "SIGNING_KEY holds no key" in assert_idle(world, 3).text
    world.extra_env["SIGNING_KEY"] = "hunter2"
    text = assert_idle(world, 1).text
    assert "does not hold an RSA key" in text and "hunter2" not in text
    assert keys(world) == []


def test_a_certificate_can_be_used_without_its_key_or_passed_over(world):
    write(world, profiles=[], certificates={"distribution": {}})
    world.apply().expect(0)
    other, theirs = world.clone(), serial(world)
    write(other, certificates={"distribution": {"serial": theirs.lower()}})
    other.apply().expect(0)
    assert (serial(world), len(active(world))) == (theirs, 1)
    assert "is not on this machine" in other.run("export", "--to", "signing", env=PASSWORD).expect(3).text
    write(other, certificates={"distribution": {"ignore": [theirs]}})
    other.apply().expect(0)
    assert (len(truth(world, "certificates")), truth(world, "revoked")) == (2, [])
    assert_idle(other.clone(), 3)


def test_revoking_needs_delete_and_the_successor_gets_a_new_key(world):
    world.store.configure(distribution_certificate_limit=1)
    write(world)
    world.apply().expect(0)
    (old,) = truth(world, "certificates")
    write(world, revoke=[serial(world)])
    assert "--allow delete" in assert_idle(world, 4).text
    run = world.apply("--allow", "delete", "--format", "json").expect(0).json["run"]
    assert "A revoked certificate stays revoked" in world.run("undo", run).expect(3).text
    (new,) = truth(world, "certificates")
    assert new["volatile"]["publicKeySha256"] != old["volatile"]["publicKeySha256"]
    assert [each["certificates"] for each in active(world)] == [[{"id": new["id"]}]]
    assert_idle(world)


@pytest.mark.parametrize("unverified", [True, False])
@pytest.mark.usual_readings("signing_shows_expiry")
def test_status_warns_and_apply_renews_before_expiry(world, unverified):
    world.store.configure(profiles_end_with_certificates=unverified, expired_profiles_turn_invalid=unverified)
    write(world)
    world.apply().expect(0)
    world.store.advance(330 * DAY)
    assert "expires" not in world.run("status").text
    assert_idle(world)

    world.store.advance(10 * DAY)
    text = world.run("status").text
    assert re.search(r"The certificate .* expires on \d{4}-", text) and re.search(r"The profile .* expires on", text)
    world.apply().expect(0)
    assert (len(truth(world, "certificates")), len(active(world)), len(keys(world))) == (2, 2, 1)
    assert truth(world, "revoked") == [] and "expires" not in world.run("status").text
    assert_idle(world)
    world.store.advance(60 * DAY)
    assert_idle(world)


def test_a_profile_that_cannot_outlive_its_certificate_is_not_made_again_and_again(world):
    write(world)
    world.apply().expect(0)
    write(world, certificates={"distribution": {"serial": serial(world)}})
    world.store.advance(350 * DAY)
    assert_idle(world)


@pytest.mark.parametrize("invalidates", [True, False])
def test_each_new_profile_of_a_day_gets_a_name_of_its_own(world, invalidates):
    world.store.configure(capabilities_invalidate_profiles=invalidates)
    long = f"{APP}.{'very.' * 12}long"
    for capabilities in ({}, {"maps": True}, {"maps": True, "wallet": True}):
        write(world, profiles=[], extensions={long: {"profiles": ["app_store"], "capabilities": capabilities}})
        world.apply().expect(0)
        assert_idle(world)
    names = {each["name"] for each in truth(world, "profiles")}
    assert len(names) == 3 and all(re.search(r"long ios app store \d{4}-\d\d-\d\d", name) for name in names)


def test_profiles_follow_their_devices_in_the_same_apply(world):
    for devices, holds in (
        ({PHONE: "A"}, [PHONE]),
        ({PHONE: "A", TABLET: "B"}, [PHONE, TABLET]),
        ({PHONE: {"name": "A", "enabled": False}, TABLET: "B"}, [TABLET]),
    ):
        write(world, profiles=["ad_hoc"], devices=devices)
        if holds == [TABLET]:
            assert_idle(world, 4)
        world.apply("--allow", "delete").expect(0)
        assert holds in [each["devices"] for each in active(world)]
        assert_idle(world)


def test_apps_of_one_team_share_one_certificate_and_one_device(world):
    block = {"profiles": ["ad_hoc"], "devices": {PHONE: "QA"}}
    write_apps(world, tide=block, swell=block, surf=block)
    world.store.configure(list_lag=0.3)
    world.apply().expect(0)
    assert [len(world.sent("POST", each)) for each in ("certificates", "devices", "profiles")] == [1, 1, 3]
    assert len(keys(world)) == 1
    assert_idle(world)


def test_another_app_of_the_team_waits_for_the_lock(world):
    write(world)
    other = world.beside()
    write(other, "com.example.swell")
    world.store.fault("hang_before", method="POST", path="/certificates")
    with world.spawn("apply", "--yes") as process:
        try:
            world.store.wait_for_fault()
            assert "The team on App Store is locked" in other.apply().expect(5).text
        finally:
            process.kill()


def test_faults_are_found_offline(world):
    one = {"devices": {PHONE: "QA", "12": "Short"}, "certificates": {"distribution": {"key": {"env": "HOME"}}}}
    write_apps(world, tide=one, swell={"devices": {PHONE: "Other"}}, surf={"profiles": ["ad_hoc"]})
    text = world.run("validate").expect(2).text
    for words in ("A UDID is", "starts with SIGNING_", "error[apps-disagree]", "error[no-devices]"):
        assert words in text


def test_a_demo_password_cannot_name_the_signing_key(world):
    world.write({"apple": {"bundle_id": APP, "review": {"demo_password": {"env": "SIGNING_KEY"}}}})
    assert "credential-variable" in world.run("validate").expect(2).text


def test_export_gives_a_build_machine_the_key_and_the_profiles(world):
    key = SigningKey.new()
    world.extra_env["SIGNING_KEY"] = key.pem().decode()
    write(world, extensions={WIDGET: {}}, certificates=SUPPLIED)
    world.commit()
    out = world.folder / "out"
    export = ("export", "--to", "signing", "--out", out)
    assert "STOREPLAN_P12_PASSWORD is not set" in world.run(*export).expect(2).text
    assert "storeplan apply" in world.run(*export, env=PASSWORD).expect(3).text and not out.exists()
    world.apply().expect(0)
    world.store.advance(350 * DAY)
    world.check_traffic()

    assert "open sesame" not in world.run(*export, env=PASSWORD).expect(0).text
    assert world.store.writes() == [] and world.git("status", "--porcelain") == ""
    content = (out / "distribution.p12").read_bytes()
    private, certificate, _ = pkcs12.load_key_and_certificates(content, b"open sesame")
    assert private.public_key() == certificate.public_key() == key.private.public_key()
    triple_des, aes = bytes.fromhex("2a864886f70d010c0103"), bytes.fromhex("60864801650304012a")
    assert triple_des in content and aes not in content
    stored = {each["name"]: each["volatile"] for each in active(world)}
    index = json.loads((out / "profiles.json").read_text())
    assert [each["identifier"] for each in index] == [APP, WIDGET]
    for each in index:
        assert (out / each["file"]).read_bytes() == base64.b64decode(stored[each["name"]]["profileContent"])
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.glob("[!.]*")} == {0o600}


def test_a_missing_expiry_date_is_read_from_the_certificate(world):
    world.store.configure(signing_shows_expiry=False)
    write(world)
    world.apply().expect(0)
    assert_idle(world)
    world.store.advance(340 * DAY)
    assert "The certificate" in world.run("status").expect(0).out
    world.apply().expect(0)
    assert len(truth(world, "certificates")) == 2
