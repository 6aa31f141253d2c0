"""Uploading a build, its processing, and what can be done with it afterwards."""

import re
from dataclasses import astuple
from typing import Any

from storeplan_sandbox import files
from storeplan_sandbox.apple import errors, packages
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.release_table import UPLOAD_FILES
from storeplan_sandbox.apple.rules import family, media
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row, instant
from storeplan_sandbox.wire import Call, Json

BUILD_SECONDS = 90 * 86400
MAX_BYTES = 20 * 2**30
NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18}){0,2}")
_ALGORITHMS = {"MD5": "md5", "SHA_256": "sha256"}
_USED = "The bundle version must be higher than the previously uploaded version: '{}'."


def _key(upload: Row) -> tuple[str, str, str]:
    return upload["platform"], upload["cfBundleShortVersionString"], upload["cfBundleVersion"]


def key(store: AppleStore, build: Row) -> tuple[str, str, str]:
    train = store.one(build, "preReleaseVersion")
    return train["platform"], train["version"], build["version"]


def train_of(version: str) -> str:
    """1.2 and 1.2.0 are one train of builds, which goes by the spelling that was uploaded first."""
    return re.sub(r"(\.0){1,2}$", "", version)


def _in_train(platform: str, version: str, build: str) -> tuple[str, str, str]:
    return platform, train_of(version), build


def is_used(store: AppleStore, app: Row, wanted: tuple[str, str, str]) -> bool:
    arriving = (each for each in store.related(app, "buildUploads") if each["state"] == "PROCESSING")
    return _in_train(*wanted) in [
        *(_in_train(*_key(upload)) for upload in arriving if not upload.hidden["failures"]),
        *(_in_train(*key(store, build)) for build in store.related(app, "builds")),
    ]


def is_for(store: AppleStore, row: Row, platform: str, version: str) -> bool:
    """Whether a build or a train is of that version."""
    train = store.one(row, "preReleaseVersion") if row.type == "builds" else row
    return (train["platform"], train_of(train["version"])) == (platform, train_of(version))


def add(store: AppleStore, app: Row, identity: packages.Identity, uploaded_at: float, listed_at: float = 0) -> Row:
    """A valid build, with everything that Apple makes along with one."""

    def made(type_name: str, attrs: Json, **links: str) -> Row:
        return store.add(Row(type_name, attrs, links, listed_at=listed_at))

    trains = store.related(app, "preReleaseVersions")
    train = next((each for each in trains if is_for(store, each, identity.platform, identity.version)), None)
    train = train or made(
        "preReleaseVersions", {"version": identity.version, "platform": identity.platform}, app=app.id
    )
    attrs = {
        "version": identity.build,
        "processingState": "VALID",
        "buildAudienceType": "APP_STORE_ELIGIBLE",
        "uploadedDate": instant(uploaded_at),
        "expirationDate": instant(uploaded_at + BUILD_SECONDS),
        "expired": False,
        "usesNonExemptEncryption": identity.uses_encryption,
    }
    build = made("builds", attrs, app=app.id, preReleaseVersion=train.id)
    build.hidden["expires"] = uploaded_at + BUILD_SECONDS
    made("buildBetaDetails", {"autoNotifyEnabled": True}, build=build.id)
    made("betaBuildLocalizations", {"locale": app["primaryLocale"]}, build=build.id)
    return build


def tick(store: AppleStore) -> None:
    """Halfway through the processing time an upload ends and its build appears. At the end the build is valid."""
    now = store.conditions.now()
    for upload in store.rows["buildUploads"].values():
        hidden = upload.hidden
        if upload["state"] != "PROCESSING":
            continue
        halfway = (hidden["sent_at"] + hidden["valid_at"]) / 2
        if now < halfway:
            continue
        upload.attrs["state"] = "FAILED" if hidden["failures"] else "COMPLETE"
        if not hidden["failures"]:
            identity, listed_at = packages.Identity(*hidden["identity"]), halfway + store.settings.list_lag
            build = add(store, store.one(upload, "app"), identity, hidden["sent_at"], listed_at)
            build.attrs["processingState"] = "PROCESSING"
            build.hidden["valid_at"] = hidden["valid_at"]
            store.relink(build, "buildUpload", upload.id)
            store.relink(upload, "build", build.id)
    for build in store.rows["builds"].values():
        if build["processingState"] == "PROCESSING" and build.hidden["valid_at"] <= now:
            build.attrs["processingState"] = "VALID"
        if build.hidden["expires"] <= now:
            build.attrs["expired"] = True


def usable(build: Row) -> bool:
    return build["processingState"] == "VALID" and not build["expired"]


def check_attachable(store: AppleStore, version: Row, build_id: str | None, version_string: str) -> None:
    build = store.find("builds", build_id or "")
    if build and not (
        usable(build)
        and build.links["app"] == version.links["app"]
        and is_for(store, build, version["platform"], version_string)
    ):
        raise errors.invalid_link("build", "The specified pre-release build could not be added.")


class Uploads(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        app, settings = store.one(row, "app"), store.settings
        for name in ("cfBundleShortVersionString", "cfBundleVersion"):
            if not NUMBER.fullmatch(row[name]):
                raise errors.invalid(name, "The value must be a period-separated list of at most three integers.")
        if settings.used_build_number == "refuse" and is_used(store, app, _key(row)):
            raise errors.invalid("cfBundleVersion", _USED.format(row["cfBundleVersion"]), "INVALID.DUPLICATE")
        waiting = [_key(each) for each in store.related(app, "buildUploads") if each["state"] == "AWAITING_UPLOAD"]
        if settings.second_open_upload == "refuse" and _key(row) in waiting:
            raise errors.invalid("cfBundleVersion", "An upload of this build is under way.", "INVALID.DUPLICATE")
        row.attrs |= {"state": "AWAITING_UPLOAD", "createdDate": store.timestamp()}
        store.add(row)

    def delete(self, store: AppleStore, row: Row) -> None:
        if row["state"] not in ("AWAITING_UPLOAD", "FAILED"):
            raise errors.state("The upload cannot be deleted in its current state.")
        store.remove(row)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        failures = row.hidden["failures"] if row["state"] == "FAILED" else []
        return row.attrs | {"state": {"state": row["state"], "errors": failures, "warnings": [], "infos": []}}


class UploadFiles(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        upload = store.one(row, "buildUpload")
        slot = next(name for name, kind in UPLOAD_FILES.items() if kind == row["assetType"])
        if upload["state"] != "AWAITING_UPLOAD" or slot in upload.links:
            raise errors.state(f"The upload takes no further file of type {row['assetType']}.")
        uti = "com.apple.pkg" if upload["platform"] == "MAC_OS" else "com.apple.ipa"
        if slot == "assetFile" and row["uti"] != uti:
            raise errors.invalid("uti", f"A build for {upload['platform']} must be a {uti}.")
        media.reserve(store, row, MAX_BYTES)
        store.relink(upload, slot, row.id)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if "ready_at" in row.hidden:
            raise errors.state(media.ALREADY_UPLOADED)
        if change.attrs.get("sourceFileChecksums") and not store.settings.build_takes_checksum:
            raise errors.invalid("sourceFileChecksums", "The checksum's algorithm is not supported.")
        _check_checksums(change.attrs.get("sourceFileChecksums") or {})
        if uploaded := change.attrs.pop("uploaded", None):
            media.check_all_there(store, row)
        super().update(store, row, change)
        if uploaded:
            row.hidden |= {"ready_at": store.conditions.now(), "failures": []}
            if row["assetType"] == "ASSET":
                self._process(store, row, store.one(row, "buildUpload"))
            # Nothing reads a build twice, so its parts need not outlive this process.
            row.hidden["parts"] = {}

    def _process(self, store: AppleStore, row: Row, upload: Row) -> None:
        app, now = store.one(upload, "app"), store.conditions.now()
        parts = [store.blobs.path(digest) for digest in media.digests(row)]
        sums = files.hashes(parts, *_ALGORITHMS.values())
        with store.blobs.scratch() as whole:
            with whole.open("wb") as file:
                file.writelines(files.blocks(parts))
            identity = packages.read(whole, row["uti"])
        claimed = (row["sourceFileChecksums"] or {}).get("file")
        problems = {}
        if claimed and claimed["hash"].lower() != sums[_ALGORITHMS[claimed["algorithm"]]]:
            problems["CHECKSUM_MISMATCH"] = "The checksum does not match the uploaded file."
        if identity is None:
            problems["INVALID_PACKAGE"] = "The file is not a valid application archive."
        elif identity.bundle_id != app["bundleId"]:
            problems["BUNDLE_ID_MISMATCH"] = f"The bundle identifier {identity.bundle_id} is not that of the app."
        elif (identity.platform, identity.version, identity.build) != _key(upload):
            problems["VERSION_MISMATCH"] = "The platform, version and build number are not those of the upload."
        elif is_used(store, app, _key(upload)):
            problems["REDUNDANT_BINARY"] = _USED.format(identity.build)
        family.count(app, "uploads")
        upload.attrs |= {"state": "PROCESSING", "uploadedDate": store.timestamp()}
        upload.hidden = {
            "sent_at": now,
            "valid_at": now + store.settings.processing_seconds,
            "failures": [{"code": code, "description": text} for code, text in problems.items()],
            "identity": identity and astuple(identity),
            "md5": sums["md5"],
        }

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        settings, state = store.settings, media.delivery_state(store, row)
        shown: Json = row.attrs | {
            "assetDeliveryState": {"state": state, "errors": [], "warnings": []},
            "assetToken": row.id,
        }
        if not settings.build_checksums_readable:
            shown["sourceFileChecksums"] = None
        if state == "AWAITING_UPLOAD" and (call.method == "POST" or settings.build_operations != "once"):
            shown["uploadOperations"] = operations = media.operations(row, call)
            for index, operation in enumerate(operations):
                operation |= {"partNumber": index + 1, "expiration": instant(row.hidden["expires"])}
                if settings.build_operations == "tagged" and (digest := row.hidden["parts"].get(str(index))):
                    operation["entityTag"] = digest
        return shown


def _check_checksums(checksums: dict[str, Any]) -> None:
    algorithms = {"file": ("MD5", "SHA_256"), "composite": ("MD5",)}
    for name, checksum in checksums.items():
        has_hash = isinstance(checksum, dict) and isinstance(checksum.get("hash"), str)
        if not has_hash or checksum.get("algorithm") not in algorithms.get(name, ()):
            raise errors.invalid("sourceFileChecksums", "A checksum is an object with a hash and an algorithm.", "TYPE")
