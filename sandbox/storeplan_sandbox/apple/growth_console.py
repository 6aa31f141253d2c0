"""Describes pages, tests, events and the app's services as they really are, and does what only Apple can to them."""

from storeplan_sandbox.apple import console
from storeplan_sandbox.apple.plain_table import PLAIN_APP_RELS
from storeplan_sandbox.apple.rules import experiments, family, media, pages, pre_orders
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES
from storeplan_sandbox.wire import Json, SandboxError

# These differ between two stores that were given the same requests.
_VOLATILE = {"appCustomProductPages": ("url",), "appStoreVersionExperiments": ("startDate", "endDate")}


def stop_analytics(store: AppleStore, bundle_id: str) -> None:
    requests = store.related(console.app_named(store, bundle_id), "analyticsReportRequests")
    going = [each for each in requests if each["accessType"] == "ONGOING" and not each["stoppedDueToInactivity"]]
    if not going:
        raise SandboxError(f"{bundle_id} has no ongoing analytics request.")
    for request in going:
        request.attrs["stoppedDueToInactivity"] = True


def _described(row: Row) -> Json:
    moving = _VOLATILE.get(row.type, ())
    steady = {name: row[name] for name in TYPES[row.type].attrs if name not in (*moving, "started", "publish")}
    return {"id": row.id} | steady | ({"volatile": {name: row[name] for name in moving}} if moving else {})


def _sorted(store: AppleStore, owner: Row, name: str, key: str) -> list[Row]:
    """Those that share a key stay oldest first."""
    return sorted(store.related(owner, name), key=lambda row: str(row[key]))


def describe(store: AppleStore, bundle_id: str) -> Json:
    app = console.app_named(store, bundle_id)
    return {
        "pages": [_page(store, each) for each in _sorted(store, app, "appCustomProductPages", "name")],
        "tests": [_test(store, each) for each in _sorted(store, app, "appStoreVersionExperimentsV2", "name")],
        "events": [_event(store, each) for each in _sorted(store, app, "appEvents", "referenceName")],
        "preOrders": _pre_orders(store, app),
        "accessibility": [*map(_described, _sorted(store, app, "accessibilityDeclarations", "deviceFamily"))],
        "webhooks": [
            _described(each) | {"pings": each.hidden.get("pings", 0)}
            for each in _sorted(store, app, "webhooks", "name")
        ],
        "notifications": {name: app[name] for name in TYPES["apps"].attrs if name.startswith("subscriptionStatus")},
        "analytics": [*map(_described, store.related(app, "analyticsReportRequests"))],
        "reviewAttachments": _review_attachments(store, app),
        **{name: [_with_members(each) for each in store.related(app, name)] for name in PLAIN_APP_RELS},
    }


def _with_members(row: Row) -> Json:
    return _described(row) | {name: row.hidden.get(name, []) for name, rel in TYPES[row.type].rels.items() if rel.held}


def _review_attachments(store: AppleStore, app: Row) -> list[Json]:
    return [
        {"platform": version["platform"], "version": version["versionString"]} | _file(store, attachment)
        for version in store.related(app, "appStoreVersions")
        for details in store.related(version, "appStoreReviewDetail")
        for attachment in store.related(details, "appStoreReviewAttachments")
    ]


def _texts(store: AppleStore, owner: Row) -> Json:
    texts = family.localizations(store, owner)
    return {locale: _text(store, texts[locale]) for locale in sorted(texts)}


def _text(store: AppleStore, text: Row) -> Json:
    if text.type == "appEventLocalizations":
        kinds = {"screenshots": "appEventScreenshots", "videoClips": "appEventVideoClips"}
        return _described(text) | {
            key: [_file(store, each) for each in _sorted(store, text, name, "appEventAssetType")]
            for key, name in kinds.items()
        }
    words = {"keywords": text.hidden.get("searchKeywords", [])} if text.type == pages.TEXTS else {}
    shots = _sorted(store, text, "appScreenshotSets", "screenshotDisplayType")
    previews = _sorted(store, text, "appPreviewSets", "previewType")
    sets = {"screenshotSets": shots, "previewSets": previews}
    return _described(text) | words | {key: [console.describe_set(store, each) for each in sets[key]] for key in sets}


def _file(store: AppleStore, asset: Row) -> Json:
    state = media.delivery_state(store, asset)
    shown = (name for name in ("appEventAssetType", "fileName", "previewFrameTimeCode") if name in asset.attrs)
    digest = None if state == "AWAITING_UPLOAD" else media.checksum(store, asset)
    return {"id": asset.id, "state": state, "md5": digest} | {name: asset[name] for name in shown}


def _page(store: AppleStore, page: Row) -> Json:
    versions = store.related(page, pages.VERSIONS)
    return _described(page) | {
        "versions": [_described(each) | {"localizations": _texts(store, each)} for each in versions]
    }


def _test(store: AppleStore, test: Row) -> Json:
    treatments = _sorted(store, test, experiments.TREATMENTS, "name")
    return _described(test) | {
        "running": experiments.running(test),
        "starts": test.hidden.get("starts", 0),
        "treatments": [_described(each) | {"localizations": _texts(store, each)} for each in treatments],
    }


def _event(store: AppleStore, event: Row) -> Json:
    return _described(event) | {"localizations": _texts(store, event)}


def _pre_orders(store: AppleStore, app: Row) -> Json:
    """The territories that have one, or were released from one."""
    owners = store.related(app, "appAvailabilityV2")
    places = (place for owner in owners for place in store.related(owner, "territoryAvailabilities"))
    return {
        place.links["territory"]: {
            "releaseDate": place["releaseDate"],
            "published": place["preOrderPublishDate"] is not None,
            "released": not pre_orders.is_open(place),
        }
        for place in places
        if place["preOrderEnabled"] or place["preOrderPublishDate"]
    }
