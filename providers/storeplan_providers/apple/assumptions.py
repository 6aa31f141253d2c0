"""What `doctor --deep` holds the App Store's answers against. Words that no other code names are added here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from storeplan.api import Assumptions, Json, Kind, Request, Vocabulary, Want
from storeplan_providers.apple import versions
from storeplan_providers.apple.jsonapi import PAGE
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.readiness import INCOMPLETE
from storeplan_providers.apple.records import Coded
from storeplan_providers.apple.release import builds, reviews
from storeplan_providers.apple.signing.team import team_of
from storeplan_providers.apple.testflight.groups import Group
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model import apple_vocabulary as vocabulary
from storeplan_providers.model.apple_displays import DISPLAYS
from storeplan_providers.model.locales import APPLE_LOCALES
from storeplan_providers.model.territories import ALPHA_3, CURRENCIES

_TERRITORIES = {ALPHA_3[code]: currency for code, currency in CURRENCIES["apple"].items()}
_REVIEWED = (*versions.STATES, "APPROVED", "PENDING_RELEASE", "REPLACED_WITH_NEW_INFO", "REPLACED_WITH_NEW_VERSION")
_UNSOLD = (INCOMPLETE, "WAITING_FOR_UPLOAD", "PROCESSING_CONTENT", "READY_TO_SUBMIT", "DEVELOPER_ACTION_NEEDED")
_STATES = {
    "appStoreVersions.attributes.appVersionState": (*versions.STATES, "REPLACED_WITH_NEW_VERSION"),
    r"(appInfos|(inAppPurchase|subscription|subscriptionGroup)Versions).attributes.state": _REVIEWED,
    "(inAppPurchases|subscriptions).attributes.state": (*shop.APPROVED, *shop.IN_REVIEW, *_UNSOLD, "REJECTED"),
    "reviewSubmissions.attributes.state": (
        *(reviews.DRAFT, reviews.UNRESOLVED, reviews.CANCELING, *reviews.SENT),
        *("COMPLETING", "COMPLETE"),
    ),
    "reviewSubmissionItems.attributes.state": (reviews.DRAFT, "ACCEPTED", "APPROVED", "REJECTED", "REMOVED"),
    r"(\w+DeliveryState|state).state": ("AWAITING_UPLOAD", "UPLOAD_COMPLETE", "PROCESSING", "COMPLETE", "FAILED"),
    "(appCustomProductPageVersions|appStoreVersionExperiments).attributes.state": (*_REVIEWED, "COMPLETED", "STOPPED"),
    "eventState": (*_REVIEWED, "DRAFT", "PUBLISHED", "PAST", "ARCHIVED"),
    "processingState": ("PROCESSING", "VALID", "FAILED", "INVALID"),
    "betaReviewState": (*reviews.SENT, "APPROVED", "REJECTED"),
    "phasedReleaseState": ("INACTIVE", "ACTIVE", "PAUSED", "COMPLETE"),
    "profileState": ("ACTIVE", "INVALID"),
}
# Code that serves several types asks each for the attributes of all.
_ASKED_IN_VAIN = (
    r"\w+(Prices|Offers).attributes.(planType|targetSubscriptionPlanType|offerMode|endDate)",
    "subscriptionGroupLocalizations.attributes.description",
    "(subscription|inAppPurchase)Localizations.attributes.customAppName",
    "subscriptions.attributes.inAppPurchaseType",
    "certificates.attributes.profileState",
    "appEvent(Screenshots|VideoClips).attributes.(sourceFileChecksum|imageAsset|videoUrl)",
    "inAppPurchases.attributes.(subscriptionPeriod|groupLevel)",
)


def assumptions(kinds: Iterator[Kind[Any]]) -> Assumptions:
    coded: dict[str, list[Json]] = {"duration": list(shop.DURATIONS.values())}
    for spec in (each for kind in kinds for each in kind.fields if isinstance(each, Coded) and each.codes):
        coded.setdefault(spec.wire, []).extend(spec.codes.values())
    vocabularies = [
        *(Vocabulary("state", where, known) for where, known in _STATES.items()),
        *(Vocabulary("value", f"attributes.{wire}", known) for wire, known in coded.items()),
        *(
            Vocabulary("answer", f"ageRatingDeclarations.attributes.{vocabulary.AGE_RATING[name]}", known)
            for name, known in vocabulary.ANSWERS.items()
        ),
        Vocabulary("locale", "attributes.(locale|primaryLocale)", APPLE_LOCALES.codes),
        Vocabulary("platform", "(appStore|preRelease)Versions.attributes.platform", vocabulary.PLATFORMS.values()),
        Vocabulary("category", "appCategories.id", (*vocabulary.CATEGORIES, *vocabulary.SUBCATEGORIES)),
        Vocabulary("display type", "screenshotDisplayType", {each.screenshot_type for each in DISPLAYS.values()}),
        Vocabulary("display type", "previewType", {each.preview_type for each in DISPLAYS.values()}),
        Vocabulary("territory", "territories.id", _TERRITORIES),
        Vocabulary("currency", "^territories", {" ".join(each) for each in _TERRITORIES.items()}, _currency),
    ]
    probes = {
        "apple.version": _every_version,
        "apple.availability": _territories,
        "apple.build": _builds,
        "apple.tester": _testers,
        "apple.device": _devices,
    }
    return Assumptions(vocabularies, "type", rf"(?!({'|'.join(_ASKED_IN_VAIN)})$)\w+\.attributes\..*", probes, _total)


def _currency(territory: Json) -> str | None:
    currency = territory["attributes"]["currency"]
    return f"{territory['id']} {currency}" if territory["id"] in _TERRITORIES else None


def _total(page: Json) -> tuple[int, int | None]:
    total = ((page.get("meta") or {}).get("paging") or {}).get("total")
    return len(page["data"]), total if isinstance(total, int) else None


async def _first_page(view: AppleView, path: str) -> list[Want]:
    await anext(view.reader.pages(Request("GET", path, {"limit": PAGE})))
    return []


async def _every_version(view: AppleView) -> list[Want]:
    """The kinds ask for versions by state, and so would never see one in a state that they do not know."""
    return await _first_page(view, f"{(await view.app()).path}/appStoreVersions")


async def _territories(view: AppleView) -> list[Want]:
    return await _first_page(view, "/v1/territories")


async def _builds(view: AppleView) -> list[Want]:
    for platform in await versions.platforms(view):
        if row := next(filter(None, await versions.latest(view, platform)), None):
            for rows in await builds.lists(view, view.want("", "", platform=platform, version=row["versionString"])):
                await rows.all()
    return []


async def _testers(view: AppleView) -> list[Want]:
    return [replace(each, kind="apple.tester", options={"email": ""}) for each in (await Group().survey(view))[:1]]


async def _devices(view: AppleView) -> list[Want]:
    return [view.want("apple.device", "", udid=row["udid"]) for row in await (await team_of(view)).devices.all()]
