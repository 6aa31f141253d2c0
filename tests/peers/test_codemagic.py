"""codemagic-cli-tools, through its two command lines. Its own uploads need Xcode or Java, so it makes none."""

import base64
import json
from functools import partial

import pytest
from cryptography.hazmat.primitives import serialization

from peers.clients import PEER_TEST, PeerFailed, assert_pulled_unchanged, driver
from support import apple_release, binaries
from support.apple_desk import signing_key
from support.sandbox_releases import add_build, apple_review, apple_signing, play_releases
from support.world import APP

pytestmark = PEER_TEST
UDID = "00008030-001A2B3C4D5E6F70"
BETA = {
    "locales": {"en-US": {"description": "Tides and swell", "feedback_email": "beta@example.com"}},
    "review": {"first_name": "App", "last_name": "Support", "phone": "+1 555 0100", "email": "review@example.com"},
    "groups": {"Beta": {"testers": ["tester@example.com"]}},
}
TESTING = {"what_to_test": {"en-US": "Try the charts"}, "groups": ["Beta"], "submit": True}


@pytest.fixture(scope="module")
def codemagic(namespace):
    with driver(namespace, "codemagic") as call:
        yield call


@pytest.fixture
def asc(codemagic):
    return partial(codemagic, "app-store-connect")


@pytest.fixture
def app(world, asc):
    (found,) = asc("apps", "list", "--bundle-id-identifier", APP, "--strict-match-identifier")
    return found["id"]


def values(rows, name):
    return [row["attributes"][name] for row in rows]


def only_build(asc, app):
    (build,) = asc("builds", "list", "--app-id", app, "--build-version-number", 7, "--pre-release-version", "2.0")
    return build["id"]


def test_its_version_and_text_are_pulled_unchanged(world, asc, app):
    add_build(world.store, APP, "2.0", 7, uses_encryption=False)
    options = ("--platform", "IOS", "--version-string", "2.0", "--release-type", "MANUAL")
    version = asc("app-store-versions", "create", only_build(asc, app), *options)["id"]
    asc("app-store-versions", "modify", version, "--copyright", "2027 Example")
    (english,) = asc("app-store-versions", "localizations", version, "--locale", "en-US")
    asc("app-store-version-localizations", "modify", english["id"], "--whats-new", "Faster\n\nand smaller")
    german = asc("app-store-version-localizations", "create", version, "de-DE", "-d", "Ebbe & Flut", "-k", "ebbe,flut")
    with pytest.raises(PeerFailed, match="409"):
        asc("app-store-version-localizations", "create", version, "de-DE")
    phased = asc("app-store-version-phased-releases", "enable", version)
    assert asc("app-store-versions", "phased-release", version)["id"] == phased["id"]
    pulled = assert_pulled_unchanged(world, "--bundle-id", APP)
    assert all(text in pulled for text in ("2027 Example", "Faster\n\nand smaller", "Ebbe & Flut", "ebbe,flut"))
    apple_release.write(world, {"2.0": {"build": 7, "release": "manual", "phased": True}})
    world.run("plan", "--check").expect(0)
    asc("app-store-version-phased-releases", "cancel", phased["id"])
    assert apple_release.version(world)["phasedRelease"] is None
    asc("app-store-version-localizations", "delete", german["id"])
    assert values(asc("app-store-versions", "localizations", version), "locale") == ["en-US"]


def test_it_reads_our_submission_and_cancels_it(world, asc, app):
    apple_release.submitted(world, phased=True)
    (version,) = asc("apps", "app-store-versions", app, "--version-string", "2.0")
    assert [version["attributes"][name] for name in ("appStoreState", "copyright")] == [
        "WAITING_FOR_REVIEW",
        "2027 Example",
    ]
    text = asc("app-store-versions", "localizations", version["id"])
    assert values(text, "description") == [apple_release.TEXT["description"]]
    assert asc("builds", "app-store-version", only_build(asc, app))["id"] == version["id"]
    assert asc("get-latest-app-store-build-number", app) == "7"
    (submission,) = asc("apps", "list-review-submissions", app, "--review-submission-state", "WAITING_FOR_REVIEW")
    assert values(asc("review-submissions", "items", submission["id"]), "state") == ["READY_FOR_REVIEW"]
    asc("apps", "cancel-review-submissions", app)
    assert apple_release.version(world)["state"] == "DEVELOPER_REJECTED"


def test_its_submission_is_the_one_that_we_would_make(world, asc, app):
    apple_release.ipa(world)
    apple_release.write_complete(world, {"2.0": {"ipa": "build/app.ipa", "release": "automatic"}})
    world.apply("--allow", "publish").expect(0)
    notes = ("--whats-new", "From elsewhere", "--release-type", "AFTER_APPROVAL")
    asc(
        "builds",
        "submit-to-app-store",
        only_build(asc, app),
        *notes,
        "--phased-release",
        "--cancel-previous-submissions",
    )
    assert apple_release.submissions(world)[-1][0] == "WAITING_FOR_REVIEW"
    release = {"ipa": "build/app.ipa", "release": "automatic", "phased": True, "submit": True}
    apple_release.write_complete(world, {"2.0": release}, text={"release_notes": "From elsewhere"})
    world.run("plan", "--check").expect(0)
    apple_review(world.store, APP, "approve")
    # The version before it still reads as released too.
    released = asc("apps", "app-store-versions", app, "--state", "READY_FOR_SALE")
    (version,) = [each for each in released if each["attributes"]["versionString"] == "2.0"]
    phased = asc("app-store-versions", "phased-release", version["id"])
    asc("app-store-version-phased-releases", "set-state", phased["id"], "--state", "PAUSED")
    assert apple_release.version(world)["phasedRelease"]["phasedReleaseState"] == "PAUSED"


def test_it_follows_pages_and_makes_a_submission_step_by_step(world, asc, app):
    apple_release.ipa(world)
    apple_release.write_complete(world, {"2.0": {"ipa": "build/app.ipa", "release": "manual"}})
    world.apply("--allow", "publish").expect(0)
    for number in (8, 9):
        add_build(world.store, APP, "2.1", number)
    world.store.configure(page_size=1)
    assert sorted(values(asc("apps", "builds", app), "version")) == ["7", "8", "9"]
    assert asc("get-latest-testflight-build-number", app) == "9"
    (version,) = asc("apps", "app-store-versions", app, "--state", "PREPARE_FOR_SUBMISSION")
    submission = asc("review-submissions", "create", app, "--platform", "IOS")["id"]
    item = asc("review-submission-items", "create", submission, "--version-id", version["id"])
    asc("review-submission-items", "delete", item["id"])
    asc("review-submission-items", "create", submission, "--version-id", version["id"])
    asc("review-submissions", "confirm", submission)
    apple_review(world.store, APP, "reject")
    assert asc("review-submissions", "get", submission)["attributes"]["state"] == "UNRESOLVED_ISSUES"
    assert "rejected" in world.run("status").out.lower()


def write_testflight(world, testing):
    apple_release.ipa(world)
    release = {"ipa": "build/app.ipa", "testflight": testing}
    apple_release.write(world, {"2.0": release}, {"testflight": BETA})


def test_its_testflight_release_is_the_one_that_we_would_make(world, asc, app):
    write_testflight(world, {"what_to_test": {"en-US": "Nothing yet"}})
    world.apply("--allow", "publish").expect(0)
    build = only_build(asc, app)
    asc("builds", "add-beta-test-info", build, "--locale", "en-US", "--whats-new", "Try the charts")
    asc("builds", "submit-to-testflight", build, "--expire-build-submitted-for-review")
    asc("beta-groups", "add-build", build, "--beta-group", "Beta")
    write_testflight(world, TESTING)
    world.run("plan", "--check").expect(0)


def test_it_reads_our_testflight_release_and_ends_it(world, asc, app):
    write_testflight(world, TESTING)
    world.apply("--allow", "publish").expect(0)
    build = only_build(asc, app)
    assert values(asc("beta-build-localizations", "list", build), "whatsNew") == ["Try the charts"]
    assert values(asc("beta-app-review-submissions", "list", build), "betaReviewState") == ["WAITING_FOR_REVIEW"]
    assert asc("builds", "beta-details", build)["attributes"]["externalBuildState"] == "WAITING_FOR_BETA_REVIEW"
    assert values(asc("apps", "pre-release-versions", app), "version") == ["2.0"]
    assert asc("get-latest-testflight-build-number", app) == asc("get-latest-build-number", app) == "7"
    asc("beta-groups", "remove-build", build, "--beta-group", "Beta")
    asc("apps", "expire-builds", app)
    (ended,) = apple_release.truth(world)["builds"]
    assert (ended["groups"], ended["expired"]) == ([], True)


@pytest.fixture
def signing(world):
    """A manifest, and the options with which the peer uses the same key."""
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    world.extra_env["SIGNING_KEY"] = pem = signing_key().private_bytes(*form).decode()
    (world.folder / "key.pem").write_text(pem)
    wanted = {
        "profiles": ["app_store", "ad_hoc"],
        "capabilities": {"push_notifications": True},
        "extensions": {f"{APP}.widget": {"profiles": ["app_store"]}},
        "devices": {UDID: "QA phone"},
        "certificates": {"distribution": {"key": {"env": "SIGNING_KEY"}}},
    }
    world.write({"apple": {"bundle_id": APP, "signing": wanted}})
    key = ("--certificate-key", f"@file:{world.folder / 'key.pem'}", "--strict-match-identifier")
    return (*key, "--profiles-dir", world.folder / "profiles", "--certificates-dir", world.folder / "certificates")


def test_its_signing_files_are_the_ones_that_we_would_make(world, asc, signing):
    (bundle,) = asc("bundle-ids", "list", "--bundle-id-identifier", APP)
    asc("bundle-ids", "enable-capabilities", bundle["id"], "--capability", "Push Notifications", "HealthKit")
    asc("bundle-ids", "disable-capabilities", bundle["id"], "--capability", "HealthKit")
    asc("devices", "register", "--name", "QA phone", "--udid", UDID)
    for identifier, kind in ((APP, "IOS_APP_STORE"), (APP, "IOS_APP_ADHOC"), (f"{APP}.widget", "IOS_APP_STORE")):
        asc("fetch-signing-files", identifier, "--type", kind, "--create", *signing)
    held = apple_signing(world.store)
    assert (len(held["certificates"]), len(held["profiles"])) == (1, 3)
    world.run("plan", "--check").expect(0)


def test_it_fetches_our_signing_files(world, asc, signing):
    world.apply().expect(0)
    world.store.clear_requests()
    asc("fetch-signing-files", APP, "--type", "IOS_APP_ADHOC", *signing)
    assert world.store.writes() == []
    (profile,) = asc("profiles", "list", "--type", "IOS_APP_ADHOC", "--state", "ACTIVE")
    (saved,) = (world.folder / "profiles").iterdir()
    assert saved.read_bytes() == base64.b64decode(profile["attributes"]["profileContent"])
    assert UDID.encode() in saved.read_bytes() and len([*(world.folder / "certificates").glob("*.p12")]) == 1
    assert values(asc("devices", "list", "--status", "ENABLED"), "udid") == [UDID]
    (certificate,) = asc("certificates", "list", "--type", "DISTRIBUTION")
    asc("certificates", "delete", certificate["id"])
    assert asc("profiles", "get", profile["id"])["attributes"]["profileState"] == "INVALID"


def test_it_reads_and_promotes_our_play_release(world, codemagic):
    def play(*words):
        return codemagic("google-play", *words, "--package-name", APP)

    def write(*entries):
        notes = {"locales": {"en-US": {"release_notes": "Faster"}}}
        world.write({"play": {"package": APP}, "listing": notes, "releases": {"2.10": {"play": [*entries]}}})

    binaries.aab(world.folder / "app.aab", APP, 7, "2.10")
    internal = {"track": "internal", "bundle": "app.aab"}
    write(internal)
    world.apply("--allow", "publish").expect(0)
    notes = [{"language": "en-US", "text": "Faster"}]
    (release,) = play("tracks", "get", "--track", "internal")["releases"]
    assert (release["name"], release["versionCodes"], release["releaseNotes"]) == ("2.10", ["7"], notes)
    assert play("get-latest-build-number") == 7
    assert 7 in [each["versionCode"] for each in play("bundles", "list")]
    staged = ("--release-status", "inProgress", "--user-fraction", "0.1")
    play("tracks", "promote-release", "--source-track", "internal", "--target-track", "production", *staged)
    play("tracks", "set-release", "--track", "beta", "-c", 7, "--release-name", "2.10", "-n", json.dumps(notes))
    assert {"beta", "production"} < play_releases(world.store, APP)["served"].keys()
    write(internal, {"track": "beta"}, {"track": "production", "rollout": "10%"})
    world.run("plan", "--check").expect(0)
