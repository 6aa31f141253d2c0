"""What only Apple's reviewers or another tool can do to a release, and a description of releases and signing."""

import hashlib
from base64 import b64decode

from cryptography import x509
from cryptography.hazmat.primitives import serialization

from storeplan_sandbox.apple import packages, values
from storeplan_sandbox.apple.console import app_named
from storeplan_sandbox.apple.rules import (
    RULES,
    builds,
    family,
    page_review,
    readiness,
    signing,
    submissions,
    testflight,
    tick,
)
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES, WRITE_ONLY
from storeplan_sandbox.wire import Json, SandboxError

COUNTS = ("uploads", "submissions", "beta_submissions", "beta_notifications", "release_requests")
# The states of the submission, of what it holds, and of its items.
_VERDICTS: dict[str, tuple[str, str, str | None]] = {
    "start": ("IN_REVIEW", "IN_REVIEW", None),
    "approve": ("COMPLETE", "APPROVED", "APPROVED"),
    "reject": (submissions.UNRESOLVED, "REJECTED", "REJECTED"),
}


def _states(verdict: str) -> tuple[str, str, str | None]:
    if verdict not in _VERDICTS:
        raise SandboxError(f"There is no verdict {verdict!r}. The verdicts are: {', '.join(_VERDICTS)}.")
    return _VERDICTS[verdict]


def review(store: AppleStore, bundle_id: str, verdict: str, platform: str | None) -> int:
    """Gives every submission that is with Apple the verdict, and returns how many there were."""
    states = _states(verdict)
    waiting = [
        each
        for each in store.related(app_named(store, bundle_id), "reviewSubmissions")
        if each["state"] in submissions.WITH_APPLE and platform in (None, each["platform"])
    ]
    for submission in waiting:
        submissions.advance(store, submission, *states)
    return len(waiting)


def beta_review(store: AppleStore, bundle_id: str, verdict: str) -> None:
    state = _states(verdict)[1]
    waiting = testflight.in_review(store, store.related(app_named(store, bundle_id), "builds"))
    if not waiting:
        raise SandboxError(f"{bundle_id} has no build in beta review.")
    for build in waiting:
        store.one(build, "betaAppReviewSubmission").attrs["betaReviewState"] = state


def join_by_link(store: AppleStore, bundle_id: str, email: str) -> None:
    """Makes one of the app's testers someone who came by a public link."""
    for tester in testflight.testers_of(store, app_named(store, bundle_id).id):
        if tester["email"] == email:
            tester.attrs["inviteType"] = "PUBLIC_LINK"
            return
    raise SandboxError(f"{bundle_id} has no tester {email}.")


def add_build(store: AppleStore, identity: packages.Identity) -> None:
    app = app_named(store, identity.bundle_id)
    well_numbered = builds.NUMBER.fullmatch(identity.version) and builds.NUMBER.fullmatch(identity.build)
    if identity.platform not in values.PLATFORMS or not well_numbered:
        raise SandboxError(f"A build has numbers such as 1.2 and 34, and is for one of: {', '.join(values.PLATFORMS)}.")
    if builds.is_used(store, app, (identity.platform, identity.version, identity.build)):
        raise SandboxError(f"{identity.bundle_id} already has build {identity.build} of {identity.version}.")
    builds.add(store, app, identity, store.conditions.now())


def _described(row: Row, *volatile: str) -> Json:
    attrs = {name: attr for name, attr in TYPES[row.type].attrs.items() if name not in WRITE_ONLY}
    moving = {name: row[name] for name, attr in attrs.items() if attr.kind == "date-time" or name in volatile}
    steady = {name: row[name] for name in attrs if name not in moving}
    return {"id": row.id} | steady | ({"volatile": moving} if moving else {})


def _sorted_by(rows: list[Json], *keys: str) -> list[Json]:
    """Sorted, so that two stores compare equal whatever order they were filled in."""
    return sorted(rows, key=lambda row: [str(row[key]) for key in keys])


def describe(store: AppleStore, bundle_id: str) -> Json:
    app = app_named(store, bundle_id)
    details = store.related(app, "betaAppReviewDetail")
    uploads = [_described(each) | _outcome(each) for each in store.related(app, "buildUploads")]
    testers = [
        _described(each) | {"groups": sorted(group["name"] for group in store.related(each, "betaGroups"))}
        for each in testflight.testers_of(store, app.id)
    ]
    invitations = app.hidden.get("invitations", {})
    return {
        "uploads": _sorted_by(uploads, "platform", "cfBundleShortVersionString", "cfBundleVersion"),
        "builds": _sorted_by(
            [_build(store, each) for each in store.related(app, "builds")], "platform", "version", "build"
        ),
        "versions": [_version(store, each) for each in store.related(app, "appStoreVersions")],
        "submissions": [_submission(store, each) for each in store.related(app, "reviewSubmissions")],
        "groups": _sorted_by([_group(store, each) for each in store.related(app, "betaGroups")], "name"),
        "testers": _sorted_by(testers, "email"),
        "betaLocalizations": _sorted_by([*map(_described, store.related(app, "betaAppLocalizations"))], "locale"),
        "betaReviewDetail": _described(details[0]) if details else None,
        "invitations": invitations,
        "counts": {name: app.hidden.get(name, 0) for name in COUNTS} | {"invitations": sum(invitations.values())},
    }


def _outcome(upload: Row) -> Json:
    return {"md5": upload.hidden.get("md5"), "errors": [each["code"] for each in upload.hidden.get("failures", ())]}


def _build(store: AppleStore, build: Row) -> Json:
    notes = family.localizations(store, build)
    return {
        "id": build.id,
        **dict(zip(("platform", "version", "build"), builds.key(store, build), strict=True)),
        **{name: build[name] for name in ("processingState", "expired", "usesNonExemptEncryption")},
        **testflight.beta_states(store, build),
        "autoNotifyEnabled": store.one(build, "buildBetaDetail")["autoNotifyEnabled"],
        "betaReviewState": testflight.review_state(store, build),
        "whatsNew": {locale: notes[locale]["whatsNew"] for locale in sorted(notes)},
        "groups": sorted(group["name"] for group in testflight.groups_of(store, build)),
        "individualTesters": sorted(each["email"] for each in store.related(build, "individualTesters")),
    }


def _version(store: AppleStore, version: Row) -> Json:
    return {
        "id": version.id,
        **{name: version[name] for name in ("platform", "versionString", "releaseType", "earliestReleaseDate")},
        "state": version["appVersionState"],
        "build": next((each["version"] for each in store.related(version, "build")), None),
        "phasedRelease": next(map(_described, store.related(version, "appStoreVersionPhasedRelease")), None),
    }


def _submission(store: AppleStore, submission: Row) -> Json:
    items = []
    for item in store.related(submission, "items"):
        target = submissions.target_of(store, item)
        about = {"type": target.type, "name": _name_of(store, target)} if target else {"type": None, "name": None}
        items.append(_described(item) | about)
    return _described(submission) | {"items": _sorted_by(items, "type", "name", "state")}


def _name_of(store: AppleStore, target: Row) -> str | None:
    """What a person calls something that is under review. None if its product has been deleted."""
    if target.type in page_review.TYPES:
        return str(target["referenceName"] or page_review.named(store, target)["name"])
    owner = readiness.owner_of(store, target)
    if owner is None:
        return None
    return str(target["versionString"] or owner["productId"] or owner["referenceName"])


def _group(store: AppleStore, group: Row) -> Json:
    held = (builds.key(store, each) for each in RULES[group.type].related(store, group, "builds"))
    return {name: value for name, value in _described(group).items() if name not in ("publicLink", "publicLinkId")} | {
        "builds": sorted(f"{version} ({number})" for _, version, number in held),
        "testers": sorted(each["email"] for each in store.related(group, "betaTesters")),
    }


def describe_signing(store: AppleStore) -> Json:
    tick(store)
    rows = store.rows
    bundles = [
        _described(each)
        | {
            "capabilities": _sorted_by(
                [*map(_described, store.related(each, "bundleIdCapabilities"))], "capabilityType"
            )
        }
        for each in rows["bundleIds"].values()
    ]
    profiles = [
        _described(each, "uuid", "profileContent")
        | {
            "bundleId": store.one(each, "bundleId")["identifier"],
            "expired": signing.expired(store, each),
            "certificates": [{"id": one.id} for one in store.related(each, "certificates")],
            "devices": sorted(device["udid"] for device in store.related(each, "devices")),
        }
        for each in rows["profiles"].values()
    ]
    return {
        "bundleIds": _sorted_by(bundles, "identifier"),
        "devices": _sorted_by([*map(_described, rows["devices"].values())], "udid"),
        "certificates": _sorted_by(
            [_certificate(store, each) for each in rows["certificates"].values()], "certificateType"
        ),
        "profiles": _sorted_by(profiles, "name"),
        "revoked": [{"id": each.id, **each.attrs} for each in rows["revocations"].values()],
    }


def _certificate(store: AppleStore, row: Row) -> Json:
    described: Json = _described(row, "serialNumber", "certificateContent") | {"expired": signing.expired(store, row)}
    key = x509.load_der_x509_certificate(b64decode(row["certificateContent"])).public_key()
    der = key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    described["volatile"]["publicKeySha256"] = hashlib.sha256(der).hexdigest()
    return described
