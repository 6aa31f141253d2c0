"""The table's rows for what the store shows besides the listing: custom product pages, tests and in-app events."""

from storeplan_sandbox.apple import values
from storeplan_sandbox.apple.library_table import placements
from storeplan_sandbox.apple.schema import ALL_OPERATIONS, ASSET, Attr, Rel, Type, any_of, parent, text, unseen, words

# Each link that a screenshot or preview set can hang from, with the way from there to what goes to review.
SET_OWNERS = {
    "appStoreVersionLocalization": ("appStoreVersion",),
    "appCustomProductPageLocalization": ("appCustomProductPageVersion",),
    "appStoreVersionExperimentTreatmentLocalization": (
        "appStoreVersionExperimentTreatment",
        "appStoreVersionExperimentV2",
    ),
}
_IN_REVIEW = "READY_FOR_REVIEW WAITING_FOR_REVIEW IN_REVIEW ACCEPTED APPROVED REJECTED"
_PAGE_STATES = (*words(_IN_REVIEW), values.DRAFT, values.REPLACED)
TEST_FILTERS = {"state": (*words(_IN_REVIEW), values.DRAFT, "COMPLETED", "STOPPED")}
_EVENT_STATES = words(f"DRAFT {_IN_REVIEW} PUBLISHED PAST ARCHIVED")
EVENT_SLOTS = ("EVENT_CARD", "EVENT_DETAILS_PAGE")
_BADGES = words("LIVE_EVENT PREMIERE CHALLENGE COMPETITION NEW_SEASON MAJOR_UPDATE SPECIAL_EVENT")
_PURPOSES = words("APPROPRIATE_FOR_ALL_USERS ATTRACT_NEW_USERS KEEP_ACTIVE_USERS_INFORMED BRING_BACK_LAPSED_USERS")
_DEEP_LINK = Attr("cu", "uri", any_scheme=True)
_INSTANT = Attr(kind="date-time")
_KEYWORD_FILTERS = any_of("platform locale")
KEYWORDS = Rel("appKeywords", many=True, filters=_KEYWORD_FILTERS, verbs=("GET", "POST", "DELETE"))


def media_sets(owner: str) -> dict[str, Rel]:
    others = dict.fromkeys(SET_OWNERS.keys() - {owner}, ())
    kinds = {
        "appScreenshotSets": {"screenshotDisplayType": values.DISPLAY_TYPES},
        "appPreviewSets": {"previewType": values.PREVIEW_TYPES},
    }
    sets = {name: Rel(name, many=True, via=owner, filters={**kind, **others}) for name, kind in kinds.items()}
    return sets | placements(owner)


def _event_asset(attrs: dict[str, Attr]) -> Type:
    common = {name: attr for name, attr in ASSET.items() if name != "sourceFileChecksum"}
    slot = {"appEventAssetType": Attr("C", enum=EVENT_SLOTS)}
    return Type(ALL_OPERATIONS, common | slot | attrs, {"appEventLocalization": parent("appEventLocalizations")})


PAGE_APP_RELS = {
    "appCustomProductPages": Rel("appCustomProductPages", many=True, via="app", filters=any_of("visible")),
    "appStoreVersionExperimentsV2": Rel("appStoreVersionExperiments", many=True, via="app", filters=TEST_FILTERS),
    "appEvents": Rel("appEvents", many=True, via="app", filters={"id": (), "eventState": _EVENT_STATES}),
    "searchKeywords": Rel(
        "appKeywords", many=True, linkage=False, filters=_KEYWORD_FILTERS, required_filter="platform"
    ),
}

PAGE_TYPES = {
    "appKeywords": Type((), {}),
    "appCustomProductPages": Type(
        ALL_OPERATIONS,
        {"name": Attr("Cu"), "url": Attr(kind="uri"), "visible": Attr("u", "boolean")},
        {
            "app": parent("apps"),
            "appCustomProductPageVersions": Rel(
                "appCustomProductPageVersions",
                "c",
                many=True,
                via="appCustomProductPage",
                inline=True,
                filters={"state": _PAGE_STATES},
            ),
            "appStoreVersionTemplate": unseen("appStoreVersions", "c"),
            "customProductPageTemplate": unseen("appCustomProductPages", "c"),
        },
    ),
    "appCustomProductPageVersions": Type(
        words("GET_INSTANCE CREATE UPDATE"),
        {"version": Attr(), "state": Attr(), "deepLink": _DEEP_LINK},
        {
            "appCustomProductPage": parent("appCustomProductPages"),
            "appCustomProductPageLocalizations": Rel(
                "appCustomProductPageLocalizations",
                "c",
                many=True,
                via="appCustomProductPageVersion",
                inline=True,
                filters=any_of("locale"),
            ),
        },
    ),
    "appCustomProductPageLocalizations": Type(
        ALL_OPERATIONS,
        {"locale": Attr("C"), "promotionalText": text("cu", 170)},
        {
            "appCustomProductPageVersion": parent("appCustomProductPageVersions"),
            **media_sets("appCustomProductPageLocalization"),
            "searchKeywords": KEYWORDS,
        },
    ),
    "appStoreVersionExperiments": Type(
        ALL_OPERATIONS,
        {
            "name": text("Cu", 64),
            "platform": Attr("C", enum=values.PLATFORMS),
            "trafficProportion": Attr("Cu", "integer"),
            "started": Attr("u", "boolean"),
            "state": Attr(),
            "reviewRequired": Attr(kind="boolean"),
            "startDate": _INSTANT,
            "endDate": _INSTANT,
        },
        {
            "app": parent("apps"),
            "latestControlVersion": parent("appStoreVersions", ""),
            "controlVersions": Rel("appStoreVersions", many=True, routed=False, held=True),
            "appStoreVersionExperimentTreatments": Rel(
                "appStoreVersionExperimentTreatments", many=True, via="appStoreVersionExperimentV2"
            ),
        },
        version="v2",
    ),
    "appStoreVersionExperimentTreatments": Type(
        ALL_OPERATIONS,
        {"name": Attr("Cu"), "appIconName": Attr("cu"), "appIcon": Attr(kind="object"), "promotedDate": _INSTANT},
        {
            "appStoreVersionExperiment": parent("appStoreVersionExperiments", "c"),
            "appStoreVersionExperimentV2": parent("appStoreVersionExperiments", "c"),
            "appStoreVersionExperimentTreatmentLocalizations": Rel(
                "appStoreVersionExperimentTreatmentLocalizations",
                many=True,
                via="appStoreVersionExperimentTreatment",
                filters=any_of("locale"),
            ),
        },
    ),
    "appStoreVersionExperimentTreatmentLocalizations": Type(
        words("GET_INSTANCE CREATE DELETE"),
        {"locale": Attr("C")},
        {
            "appStoreVersionExperimentTreatment": parent("appStoreVersionExperimentTreatments"),
            **media_sets("appStoreVersionExperimentTreatmentLocalization"),
        },
    ),
    "appEvents": Type(
        ALL_OPERATIONS,
        {
            "referenceName": text("Cu", 64),
            "badge": Attr("cu", enum=_BADGES),
            "eventState": Attr(),
            "deepLink": _DEEP_LINK,
            "purchaseRequirement": Attr("cu"),
            "primaryLocale": Attr("cu"),
            "priority": Attr("cu", enum=("HIGH", "NORMAL")),
            "purpose": Attr("cu", enum=_PURPOSES),
            "territorySchedules": Attr("cu", "array"),
            "archivedTerritorySchedules": Attr(kind="array"),
        },
        {"app": unseen("apps"), "localizations": Rel("appEventLocalizations", many=True, via="appEvent")},
    ),
    "appEventLocalizations": Type(
        ALL_OPERATIONS,
        {
            "locale": Attr("C"),
            "name": text("cu", 30),
            "shortDescription": text("cu", 50),
            "longDescription": text("cu", 120),
        },
        {
            "appEvent": parent("appEvents"),
            "appEventScreenshots": Rel("appEventScreenshots", many=True, via="appEventLocalization"),
            "appEventVideoClips": Rel("appEventVideoClips", many=True, via="appEventLocalization"),
            **placements("appEventLocalization"),
        },
    ),
    "appEventScreenshots": _event_asset({"imageAsset": Attr(kind="object"), "assetToken": Attr()}),
    "appEventVideoClips": _event_asset(
        {
            "previewFrameTimeCode": Attr("cu"),
            "videoUrl": Attr(),
            **dict.fromkeys(words("previewFrameImage previewImage videoDeliveryState"), Attr(kind="object")),
        }
    ),
}
