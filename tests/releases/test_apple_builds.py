"""Reading, uploading and attaching builds."""

import hashlib
import zipfile

import pytest

from support import binaries
from support.apple_release import blocks, ipa, truth, version, write, write_complete
from support.sandbox_releases import add_build
from support.world import APP

FILE = {"ipa": "build/app.ipa"}
PART = 20_000


def large(world):
    world.store.configure(upload_part_bytes=PART)
    write(world, {"2.0": FILE})
    return ipa(world, padding=50 * PART)


def bytes_sent(world):
    return sum(each["bytes"] for each in world.sent("PUT"))


def uploads(world):
    return [(each["cfBundleVersion"], each["state"], each["md5"]) for each in truth(world)["uploads"]]


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


def damage(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 0xFF
    path.write_bytes(content)


def test_a_build_is_uploaded_once_and_is_recognised_without_its_file(world):
    path = large(world)
    world.apply().expect(0)
    assert uploads(world) == [("7", "COMPLETE", md5(path))]
    assert (version(world)["versionString"], version(world)["build"]) == ("2.0", "7")
    world.assert_settled()
    path.unlink()
    add_build(world.store, APP, "2.0", 9)
    world.assert_settled()


def test_a_missing_file_blocks_only_what_needs_it(world):
    write(world, {"2.0": FILE})
    world.run("validate").expect(0)
    assert list(blocks(world)) == ["ios/build/2.0", "ios/attach/2.0"]
    assert "`build/app.ipa` is not here" in world.apply().expect(3).text
    assert version(world)["versionString"] == "2.0"


def test_every_platform_gets_its_own_build(world):
    ipa(world)
    binaries.pkg(world.folder / "app.pkg", APP, "2.0", 8)
    binaries.ipa(world.folder / "tv.ipa", APP, "2.0", 9, platform="TV_OS", xml=True)
    add_build(world.store, APP, "2.0", "1.10", "VISION_OS")
    release = FILE | {"pkg": "app.pkg", "tvos": {"ipa": "tv.ipa"}, "visionos": {"build": "1.10"}}
    write(world, {"2.0": release}, {"platforms": ["ios", "macos", "tvos", "visionos"]})
    world.apply().expect(0)
    attached = {each["platform"]: each["build"] for each in truth(world)["versions"] if each["versionString"] == "2.0"}
    assert attached == {"IOS": "7", "MAC_OS": "8", "TV_OS": "9", "VISION_OS": "1.10"}


@pytest.mark.parametrize(
    ("make", "release", "said"),
    [
        (lambda path: binaries.ipa(path, "com.example.other", "2.0", 7), {}, "is com.example.other"),
        (lambda path: binaries.ipa(path, APP, "2.1", 7), {}, "is version 2.1, and the release is 2.0"),
        (lambda path: binaries.ipa(path, APP, "2.0", 7), {"build": 8}, "is build 7, and `build` is 8"),
        (lambda path: binaries.ipa(path, APP, "2.0", 7, platform="TV_OS"), {}, "is built for tvos"),
        (lambda path: ipa_cut_short(path), {}, "is not a whole .ipa"),
        (lambda path: binaries.aab(path, APP, 7, "2.0"), {}, "exactly one app"),
        (
            lambda path: binaries.ipa(path, APP, "2.0", 7, uses_encryption=True),
            {"non_exempt_encryption": False},
            "contradicts",
        ),
    ],
)
def test_a_wrong_binary_is_refused_offline(world, make, release, said):
    make(world.folder / "build/app.ipa")
    write(world, {"2.0": FILE | release})
    text = world.apply().expect(2).text
    assert said in text and "storeplan.yaml:9:" in text
    assert world.store.requests() == []


def ipa_cut_short(path):
    path.write_bytes(binaries.ipa(path, APP, "2.0", 7).read_bytes()[:-40])


def test_a_pkg_that_is_cut_short_is_refused_offline(world):
    path = binaries.pkg(world.folder / "app.pkg", APP, "2.0", 8, padding=1000)
    path.write_bytes(path.read_bytes()[:-1])
    write(world, {"2.0": {"pkg": "app.pkg"}}, {"platforms": ["macos"]})
    assert "is not a whole .pkg" in world.run("validate").expect(2).text


@pytest.mark.parametrize(("sort", "platform"), [("ipa", "ios"), ("pkg", "macos")])
def test_damage_inside_an_archive_is_found_before_the_upload(world, sort, platform):
    damage(getattr(binaries, sort)(world.folder / f"app.{sort}", APP, "2.0", 7, padding=9000), 5000)
    write(world, {"2.0": {sort: f"app.{sort}"}}, {"platforms": [platform]})
    text = world.apply().expect(2).text
    assert "does not match its checksum" in text and "storeplan.yaml:" in text
    assert world.sent() == []


@pytest.mark.parametrize("effect", ["lose_before", "hang_before"])
@pytest.mark.usual_readings("build_operations")
def test_a_cut_at_nine_tenths_costs_little(world, effect):
    path = large(world)
    size = path.stat().st_size
    world.store.fault(effect, method="PUT", skip=45, times=1 if effect == "lose_before" else None)
    if effect == "hang_before":
        world.killed_at_fault("apply", "--yes")
    world.apply().expect(0)
    assert size < bytes_sent(world) <= size * 1.15
    assert uploads(world) == [("7", "COMPLETE", md5(path))]


@pytest.mark.parametrize("why", ["other bytes", "expired addresses", "addresses shown once", "no journal"])
def test_an_upload_that_cannot_be_resumed_is_sent_whole(world, why):
    path = large(world)
    world.store.configure(upload_part_bytes=10 * PART, build_operations="once" if "once" in why else "readable")
    world.store.fault("status", method="PATCH", path="buildUploadFiles", status=401, times=None)
    world.apply().expect(1)
    world.store.clear_faults()
    if why == "other bytes":
        ipa(world, padding=50 * PART, seed=1)
    if why == "expired addresses":
        world.store.advance(30 * 86400)
    (world if why == "addresses shown once" else world.clone()).apply().expect(0)
    assert uploads(world) == [("7", "COMPLETE", md5(path))]


@pytest.mark.usual_readings("build_takes_checksum")
def test_a_failed_upload_is_reported_and_only_another_file_is_tried(world, monkeypatch):
    ipa(world)
    write(world, {"2.0": FILE})
    with monkeypatch.context() as patch:
        patch.setattr("storeplan_providers.apple.release.transfer._checked_md5", lambda path, file: "0" * 32)
        assert "CHECKSUM_MISMATCH" in world.apply().expect(1).text
    world.check_traffic()
    assert "CHECKSUM_MISMATCH" in world.apply().expect(3).text
    assert world.store.writes() == []
    ipa(world, seed=1)
    world.apply().expect(0)
    assert version(world)["build"] == "7"


def test_processing_blocks_and_wait_sits_through_it(world):
    ipa(world, uses_encryption=None)
    write(world, {"2.0": FILE | {"non_exempt_encryption": True}})
    world.store.configure(processing_seconds=1000)
    assert "Build 7 of 2.0 is being processed" in world.apply().expect(3).text
    assert list(blocks(world)) == ["ios/export-compliance/2.0", "ios/attach/2.0"]
    world.store.advance(998)
    world.apply("--wait", "30s").expect(0)
    assert (version(world)["build"], truth(world)["builds"][0]["usesNonExemptEncryption"]) == ("7", True)
    assert truth(world)["counts"]["uploads"] == 1


def test_a_changed_binary_makes_a_saved_plan_stale_and_is_not_sent_under_a_used_number(world):
    ipa(world)
    write(world, {"2.0": FILE})
    saved = world.folder / "plan.json"
    world.run("plan", "--out", saved).expect(0)
    ipa(world, seed=1)
    world.apply("--plan", saved).expect(4)
    world.apply().expect(0)
    ipa(world, seed=2)
    assert "needs a higher build number" in world.apply().expect(0).text
    assert truth(world)["counts"]["uploads"] == 1


def test_a_higher_build_is_ordinary_and_a_lower_one_needs_overwrite(world):
    for number in (7, 10):
        add_build(world.store, APP, "2.0", number)
        write(world, {"2.0": {"build": number}})
        world.clone().apply().expect(0)
    write(world, {"2.0": {"build": 7}})
    assert "--allow overwrite" in world.clone().apply().expect(3).text
    assert version(world)["build"] == "10"


def test_a_new_build_needs_no_overwrite_on_a_runner_that_knows_only_git(world):
    (world.folder / ".gitignore").write_text("build\n")
    write(world, {"2.0": FILE | {"non_exempt_encryption": False}})
    base = world.commit()
    for number in (7, 8):
        ipa(world, build=number, uses_encryption=None)
        world.clone().apply("--base", base).expect(0)
    assert [each["usesNonExemptEncryption"] for each in truth(world)["builds"]] == [False, False]
    assert version(world)["build"] == "8"


def test_a_renamed_draft_gives_up_its_old_build_of_the_same_number(world):
    for name in ("2.0", "2.1"):
        ipa(world, name, 1)
        write(world, {name: FILE})
        world.apply().expect(0)
    attached = world.store.apple_api("GET", f"/v1/appStoreVersions/{version(world)['id']}/build")["data"]["id"]
    assert [each["version"] for each in truth(world)["builds"] if each["id"] == attached] == ["2.1"]


@pytest.mark.parametrize(("own", "made"), [(None, "2.10"), ("2.9", "2.10"), ("3.0", "3.0")])
def test_the_higher_of_the_newest_release_and_version_is_made(world, own, made):
    write(world, {"2.10": {"release": "manual"}, "2.9": FILE}, **({"version": own} if own else {}))
    world.apply().expect(0)
    assert (version(world)["versionString"], version(world)["releaseType"] == "MANUAL") == (made, made == "2.10")


def test_a_release_that_the_store_has_passed_is_no_difference(world):
    write(world, {"0.9": FILE | {"submit": True, "phased": True, "non_exempt_encryption": False}})
    assert world.plan()["changes"] == []


def test_the_stores_build_does_not_go_out_in_place_of_a_file_with_other_content(world):
    ipa(world)
    write(world, {"2.0": FILE | {"testflight": {}}})
    world.apply().expect(0)
    with zipfile.ZipFile(world.folder / "build/app.ipa", "a") as archive:
        archive.writestr("Payload/fix.txt", "A fix that came after the upload")
    release = {"submit": True, "testflight": {"groups": ["Team"]}}
    team = {"testflight": {"groups": {"Team": {"internal": True}}}}
    write_complete(world, {"2.0": FILE | release}, team)
    assert "write `build: 7` in place of `ipa`" in world.apply("--allow", "publish").expect(3).out
    assert (version(world)["build"], truth(world)["submissions"], truth(world)["builds"][0]["groups"]) == (None, [], [])
    write_complete(world, {"2.0": {"build": 7} | release}, team)
    world.apply("--allow", "publish").expect(0)
    assert version(world)["state"] == "WAITING_FOR_REVIEW"
