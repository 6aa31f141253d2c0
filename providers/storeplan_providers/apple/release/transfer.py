"""Sends one binary through the build-upload API: reserve, send the parts, commit."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from storeplan.api import CREATE_REMOVABLE, SET, Create, Fault, Job, Json, Refused, Request, Step, known, together
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.release.options import BuildFile, BuildOptions
from storeplan_providers.apple.states import FILE_STATES
from storeplan_providers.apple.uploads import part_step
from storeplan_providers.apple.view import AppleView
from storeplan_providers.formats import apple_binaries
from storeplan_providers.model.apple_vocabulary import PLATFORMS

_MOST_PARTS_AT_ONCE = 8
_FINGERPRINT = re.compile(r"\.([0-9a-f]{24})\.(?:ipa|pkg)$")


def state(upload: Row) -> str:
    return str(known((upload["state"] or {}).get("state"), FILE_STATES, "the state of an upload"))


def errors(upload: Row) -> str:
    return jsonapi.processing_errors(upload["state"])


async def fingerprint(view: AppleView, upload: Row) -> str | None:
    """The fingerprint of an upload's file. We put it in the file's name, so another tool's upload has none."""
    names = (row["fileName"] or "" for row in await view.children(upload, "buildUploadFiles").all())
    return next((found[1] for name in names if (found := _FINGERPRINT.search(name))), None)


class Transfer:
    def __init__(self, view: AppleView, job: Job, uploads: Rows) -> None:
        self._view, self._job, self._uploads = view, job, uploads
        self._file = job.want.options_as(BuildOptions)["file"]
        self._path = job.folder / self._file["path"]
        self._number = job.want.values["build"]
        self._dropped: set[str] = set()

    async def run(self) -> Row:
        """The upload, as the store reports it after the commit."""
        try:
            checksum = await asyncio.to_thread(_checked_md5, self._path, self._file)
        except apple_binaries.Broken as broken:
            raise Fault(f"`{self._file['path']}` ({self._job.want.origin}) {broken}. Nothing was uploaded.") from None
        upload = await self._reserve()
        if not await self._try_to_finish(upload, checksum):
            await self._drop(upload)
            upload = await self._reserve()
            await self._send_file(upload, checksum)
        # Apple has been seen to answer 404 for an upload that it has just taken.
        now = await jsonapi.fetch(self._view.reader, upload.path, {"include": "build"})
        if now is None or state(now) == "AWAITING_UPLOAD":
            now = replace(upload, attributes=upload.attributes | {"state": {"state": "PROCESSING"}})
        self._uploads.put(now)
        # A run that was killed may have left a reservation, which the lagging list hid when this run first looked.
        # Its build number is taken now, so it can never become a build. Delete it.
        while state(now) != "FAILED" and (spare := await self._uploads.first(self._is_spare, fresh=True)):
            with suppress(Refused):
                await self._drop(spare)
        return now

    def _is_spare(self, row: Row) -> bool:
        same = row["cfBundleVersion"] == self._number
        return same and state(row) == "AWAITING_UPLOAD" and row.id not in self._dropped

    async def _drop(self, upload: Row) -> None:
        self._dropped.add(upload.id)
        await self._job.steps.send(Step(Request("DELETE", upload.path), SET, removes=upload.id))

    async def _reserve(self) -> Row:
        """Finds this build's upload, or creates one."""
        key = self._job.want.key

        def ours(row: Row | None) -> bool:
            if row is None or row.id in self._dropped:
                return False
            return row["cfBundleVersion"] == self._number and state(row) != "FAILED"

        async def fetch(id: str) -> Row | None:
            return row if ours(row := await jsonapi.fetch(self._view.reader, f"/v1/buildUploads/{id}")) else None

        attributes = {
            "cfBundleShortVersionString": key["version"],
            "cfBundleVersion": self._number,
            "platform": PLATFORMS[key["platform"]],
        }
        request = jsonapi.post("buildUploads", attributes, {"app": (await self._view.app()).link})
        name = f"buildUploads/{key['platform']}/{key['version']}/{self._number}"
        made = await self._job.steps.create(
            Create(request, CREATE_REMOVABLE, name, jsonapi.row_of, lambda: self._uploads.first(ours, True), fetch)
        )
        return made.thing

    async def _try_to_finish(self, upload: Row, checksum: str) -> bool:
        """False if the upload has to start over: it holds other bytes, or its addresses are lost or have expired."""
        if state(upload) != "AWAITING_UPLOAD":
            return True
        files = await self._view.children(upload, "buildUploadFiles").all()
        if files and await fingerprint(self._view, upload) != self._file["fingerprint"]:
            return False
        try:
            await self._send_file(upload, checksum)
        except Refused as refusal:
            if refusal.status in (0, 401):
                raise
            return False
        return True

    async def _send_file(self, upload: Row, checksum: str) -> None:
        file, steps = self._file, self._job.steps
        name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', self._path.stem)[:80]}.{file['fingerprint']}.{file['sort']}"
        key = {"assetType": "ASSET"}
        home = Home(self._view.children(upload, "buildUploadFiles"), "buildUpload", upload, key, CREATE_REMOVABLE)
        attributes = {"fileName": name, "fileSize": file["size"], "uti": f"com.apple.{file['sort']}"}
        row, _ = await home.create(self._view, steps, "buildUploadFiles", attributes)
        home.rows.put(row)
        if not _awaited(row):
            return
        if not row["uploadOperations"]:
            raise Refused("The App Store did not say where to send the file.", 409)
        await self._send_parts(row, checksum)
        try:
            await self._commit(row, {"sourceFileChecksums": {"file": {"hash": checksum, "algorithm": "MD5"}}})
        except Refused as refusal:
            # The spec has the checksum, but Apple is reported to refuse some. Other clients send none.
            if "sourceFileChecksums" not in str(refusal.body):
                raise
            await self._commit(row, {})

    async def _commit(self, file: Row, attributes: Json) -> None:
        commit = {"uploaded": True, **attributes}
        await jsonapi.patch_once(self._view.reader, self._job.steps, file, commit, lambda now: not _awaited(now))

    async def _send_parts(self, file: Row, checksum: str) -> None:
        operations = file["uploadOperations"]
        # If the run is cut off, the parts in flight have to be sent again. So keep them to a tenth of the file.
        lanes = asyncio.Semaphore(max(2, min(_MOST_PARTS_AT_ONCE, len(operations) // 10)))
        faults: list[Fault] = []

        async def send(operation: Json) -> None:
            key = f"{file.id}/{checksum}/{operation['offset']}+{operation['length']}"
            async with lanes:
                try:
                    if not faults:
                        await self._job.steps.send(replace(part_step(self._path, operation), key=key))
                except Fault as fault:
                    faults.append(fault)

        await together(map(send, operations))
        if faults:
            raise faults[0]


def _awaited(file: Row) -> bool:
    delivery = known((file["assetDeliveryState"] or {}).get("state"), FILE_STATES, "the state of an upload's file")
    return delivery in (None, "AWAITING_UPLOAD")


def _checked_md5(path: Path, file: BuildFile) -> str:
    if apple_binaries.read(path, file["sort"]).fingerprint != file["fingerprint"]:
        raise apple_binaries.Broken("has changed since the plan was made")
    apple_binaries.verify(path, file["sort"])
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
