"""Versions, app infos and their text."""

import pytest

from storeplan_sandbox.apple.values import FREQUENCY_QUESTIONS, RECENT_QUESTIONS, YES_NO_QUESTIONS
from support.apple_desk import CONTACT
from support.sandbox import ControlError

APP = "com.example.tide"
INVALID = "409 ENTITY_ERROR.ATTRIBUTE.INVALID"


def locales(owner):
    return [row["locale"] for row in owner["localizations"]]


def test_a_live_app_takes_only_promotional_text_and_copyright(sandbox, apple):
    (version,) = apple.related(apple.app(), "appStoreVersions")
    (info,) = apple.related(apple.app(), "appInfos")
    text = apple.text_of(version)
    assert apple.codes(apple.patch(text, promotionalText="A", keywords="b", description="c")) == ["409 STATE_ERROR"] * 2
    assert apple.read(text)["promotionalText"] is None
    assert apple.patch(text, promotionalText="Sale").is_success
    assert apple.patch(version, copyright="Tide Ltd").is_success
    assert apple.codes(apple.patch(version, versionString="2")) == ["409 STATE_ERROR"]
    name = apple.related(info, "appInfoLocalizations")[0]
    assert apple.codes(apple.patch(name, name="Ebb")) == [f"{INVALID}.INVALID_STATE"]


@pytest.mark.parametrize(
    ("state", "text", "media"),
    [
        ("REJECTED", True, True),
        ("WAITING_FOR_REVIEW", True, False),
        ("IN_REVIEW", False, False),
        ("PENDING_DEVELOPER_RELEASE", False, False),
    ],
)
def test_what_each_state_allows(sandbox, apple, state, text, media):
    localization = apple.text_of(apple.version())
    sandbox.set_version_state(APP, state)
    name = apple.related(apple.related(apple.app(), "appInfos")[1], "appInfoLocalizations")[0]
    assert apple.patch(localization, description="New").is_success == text
    assert apple.patch(name, subtitle="New").is_success == text
    assert apple.post("appScreenshotSets", localization, screenshotDisplayType="APP_IPHONE_67").is_success == media
    another = apple.post("appStoreVersions", apple.app(), platform="IOS", versionString="1.2")
    assert apple.codes(another) == ["409 ENTITY_ERROR.RELATIONSHIP.INVALID"]


def test_a_repeated_version_gets_two_errors(apple):
    version = apple.version()
    again = apple.post("appStoreVersions", apple.app(), platform="IOS", versionString="1.1")
    assert apple.codes(again) == ["409 ENTITY_ERROR.RELATIONSHIP.INVALID", f"{INVALID}.DUPLICATE"]
    assert apple.codes(apple.patch(version, versionString="1.0")) == [f"{INVALID}.DUPLICATE"]


@pytest.mark.parametrize("copies", [True, False])
def test_a_new_version_starts_as_a_copy(sandbox, apple, picture, copies):
    sandbox.configure(copy_review_detail=copies, copy_whats_new=copies)
    version = apple.version()
    text = apple.text_of(version)
    apple.patch(text, description="Tides", whatsNew="Fixes")
    apple.create("appStoreReviewDetails", version, notes="Hello", **CONTACT)
    shot = apple.upload(apple.create("appScreenshotSets", text, screenshotDisplayType="APP_IPHONE_35"), picture())
    sandbox.set_version_state(APP, "READY_FOR_DISTRIBUTION")
    apple.version("1.2")

    truth = sandbox.apple(APP)
    assert [row["appStoreState"] for row in truth["versions"]] == [
        "REPLACED_WITH_NEW_VERSION",
        "READY_FOR_SALE",
        "PREPARE_FOR_SUBMISSION",
    ]
    assert [info["state"] for info in truth["infos"]] == ["READY_FOR_DISTRIBUTION", "PREPARE_FOR_SUBMISSION"]
    (copy,) = truth["versions"][2]["localizations"]
    assert (copy["description"], copy["whatsNew"]) == ("Tides", "Fixes" if copies else None)
    assert bool(truth["versions"][2]["reviewDetail"]) == copies
    (asset,) = copy["screenshotSets"][0]["assets"]
    assert asset["state"] == "COMPLETE" and asset["id"] != shot["id"]


def test_deleting_the_draft_takes_its_info_along(sandbox, apple):
    before = sandbox.apple(APP)
    assert apple.delete(apple.version()).status_code == 204
    assert sandbox.apple(APP) == before


@pytest.mark.parametrize("platform", ["MAC_OS", "TV_OS", "VISION_OS"])
def test_a_platforms_first_version_has_no_release_notes(apple, platform):
    text = apple.text_of(apple.version("7.4", platform))
    answer = apple.patch(text, description="Tides", whatsNew="Fixes")
    assert answer.json()["errors"][0]["detail"] == "Attribute 'whatsNew' cannot be edited at this time"
    assert apple.read(text)["description"] is None


@pytest.mark.parametrize("twins", [True, False])
def test_localizations_come_in_pairs(sandbox, apple, twins):
    sandbox.configure(create_twin_localization=twins)
    version = apple.version()
    apple.create("appStoreVersionLocalizations", version, locale="de-DE")
    apple.create("appInfoLocalizations", apple.related(apple.app(), "appInfos")[1], locale="ja", name="潮汐")
    truth = sandbox.apple(APP)
    assert locales(truth["versions"][1]) == ["en-US", "de-DE", "ja"][: 2 + twins]
    assert [row["name"] for row in truth["infos"][1]["localizations"]] == ["Tide"] * (1 + twins) + ["潮汐"]
    assert locales(truth["infos"][0]) == ["en-US"]
    assert apple.codes(apple.post("appStoreVersionLocalizations", version, locale="de-DE")) == [f"{INVALID}.DUPLICATE"]
    assert apple.codes(apple.post("appStoreVersionLocalizations", version, locale="de")) == [INVALID]


def test_a_taken_name_leaves_nothing_behind(sandbox, apple):
    sandbox.take_name("tide", "fr-FR")
    version = apple.version()
    info = apple.related(apple.app(), "appInfos")[1]
    before = sandbox.apple(APP)
    taken = [f"{INVALID}.DUPLICATE.DIFFERENT_ACCOUNT"]
    assert apple.codes(apple.post("appStoreVersionLocalizations", version, locale="fr-FR")) == taken
    assert apple.codes(apple.post("appInfoLocalizations", info, locale="fr-FR", name="Tide")) == taken
    assert sandbox.apple(APP) == before
    assert apple.post("appInfoLocalizations", info, locale="fr-FR", name="Marée").is_success


def test_text_is_limited_and_normalised(sandbox, apple):
    text = apple.text_of(apple.version())
    assert apple.codes(apple.patch(text, keywords="潮" * 101)) == [f"{INVALID}.TOO_LONG"]
    assert apple.codes(apple.patch(text, whatsNew="🚨 Fixes")) == [f"{INVALID}.INVALID_CHARACTERS"]
    assert apple.codes(apple.patch(text, supportUrl="tide.example")) == ["409 ENTITY_ERROR.ATTRIBUTE.TYPE"]
    sandbox.configure(rewrite_text={"...": "…"})
    apple.patch(text, keywords="ع" * 100, description="• a\u200cb... \n").raise_for_status()
    assert apple.read(text)["description"] == "• a\u200cb…"


def test_the_primary_locale_must_exist(sandbox, apple):
    apple.version()
    app = apple.app()
    assert apple.codes(apple.patch(app, primaryLocale="xx-XX")) == [INVALID]
    sandbox.add_apple_locale(APP, "xx-XX", name="Ebb", description="Low")
    english, unknown = apple.related(apple.related(app, "appInfos")[1], "appInfoLocalizations")
    assert apple.patch(app, primaryLocale="xx-XX").json()["data"]["attributes"]["name"] == "Ebb"
    assert (apple.delete(unknown).status_code, apple.delete(english).status_code) == (409, 204)


def test_categories(sandbox, apple):
    apple.version()
    live, draft = (info["id"] for info in apple.related(apple.app(), "appInfos"))

    def choose(info=draft, **slots):
        links = {slot: {"data": name and {"type": "appCategories", "id": name}} for slot, name in slots.items()}
        body = {"data": {"type": "appInfos", "id": info, "relationships": links}}
        return apple.send("PATCH", f"appInfos/{info}", body).status_code

    assert choose(live, primaryCategory="WEATHER") == 409
    assert choose(primaryCategory="TIDES") == 409
    assert choose(primaryCategory="GAMES_WORD") == 409
    assert choose(primaryCategory="NEWS", secondaryCategory="NEWS") == 409
    assert choose(primaryCategory="NEWS", primarySubcategoryOne="GAMES_WORD") == 409
    assert choose(primaryCategory="GAMES", primarySubcategoryOne="GAMES_WORD", secondaryCategory="NEWS") == 200
    assert apple.data(f"appInfos/{draft}/primarySubcategoryOne")["id"] == "GAMES_WORD"
    assert choose(primaryCategory="WEATHER", secondaryCategory=None) == 200
    assert sandbox.apple(APP)["infos"][1]["categories"] == {"primaryCategory": "WEATHER"}


def test_an_age_rating_is_first_answered_in_full(sandbox, apple):
    sandbox.add_app("org.fresh", new=True)
    (info,) = apple.related(apple.app("org.fresh"), "appInfos")
    rating = apple.related(info, "ageRatingDeclaration")
    assert apple.codes(apple.patch(rating, gambling=False)) == ["409 ENTITY_ERROR.ATTRIBUTE.REQUIRED"] * 24
    answers = dict.fromkeys(FREQUENCY_QUESTIONS, "NONE") | dict.fromkeys(YES_NO_QUESTIONS + RECENT_QUESTIONS, False)
    assert apple.patch(rating, **answers).is_success
    assert apple.patch(rating, gambling=True).is_success
    assert apple.codes(apple.patch(rating, socialMedia=True)) == [INVALID]


def test_the_review_password_is_kept_and_never_shown(sandbox, apple):
    version = apple.version()
    assert apple.related(version, "appStoreReviewDetail") is None
    refused = apple.post("appStoreReviewDetails", version, contactFirstName="A")
    assert apple.codes(refused) == ["409 ENTITY_ERROR.ATTRIBUTE.REQUIRED"] * 3
    detail = apple.create("appStoreReviewDetails", version, demoAccountPassword="hunter2", **CONTACT)
    assert "hunter2" not in str((detail, apple.read(detail)))
    assert sandbox.apple(APP)["versions"][1]["reviewDetail"]["demoAccountPassword"] == "hunter2"
    assert apple.post("appStoreReviewDetails", version, notes="Again").status_code == 409
    assert apple.codes(apple.patch(detail, contactPhone="555 0100")) == [INVALID]


def test_the_console_is_bound_by_rules_but_not_by_faults(sandbox):
    sandbox.fault("status", status=500)
    (app,) = sandbox.apple_api("GET", "/v1/apps")["data"]
    with pytest.raises(ControlError, match="403"):
        sandbox.apple_api("DELETE", f"/v1/apps/{app['id']}")
    assert (sandbox.requests(), sandbox.faults_fired()) == ([], 0)


@pytest.mark.parametrize("taken", [True, False])
def test_a_client_can_create_both_halves_of_a_new_locale(sandbox, apple, taken):
    sandbox.configure(twin_takes_create=taken)
    version = apple.version()
    info = apple.related(apple.app(APP), "appInfos")[-1]
    apple.create("appInfoLocalizations", info, locale="de-DE", name="Gezeiten")
    answers = [apple.post("appStoreVersionLocalizations", version, locale="de-DE", keywords="ebbe") for _ in range(2)]
    assert [each.status_code for each in answers] == [201 if taken else 409, 409]
    stored = sandbox.apple(APP)["versions"][-1]["localizations"]
    assert [each["keywords"] for each in stored if each["locale"] == "de-DE"] == ["ebbe" if taken else None]
