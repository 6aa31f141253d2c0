"""Screenshots and previews: one ordered set per locale and display type. Pages and tests subclass these."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from storeplan.api import (
    CREATE_REMOVABLE,
    CREATE_UNIQUE,
    REVERSIBLE,
    SET,
    Asset,
    AssetList,
    Block,
    Change,
    Diagnostic,
    Forbidden,
    Job,
    Json,
    Kind,
    Landing,
    Later,
    Layout,
    Ordering,
    PerField,
    Reviewed,
    Seen,
    Step,
    Table,
    Want,
    asset_identity,
    asset_requests,
    describe_assets,
    did_you_mean,
    together,
)
from storeplan_providers.apple import jsonapi, library
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.listing import survey_locales, version_locale
from storeplan_providers.apple.pulled_listing import arrange_listing
from storeplan_providers.apple.records import Home, Place
from storeplan_providers.apple.uploads import MediaSet, Medium
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_displays import (
    MAX_PREVIEWS,
    MAX_SCREENSHOTS,
    SLOT_OF_TYPE,
    display_of,
    is_apples_name,
)
from storeplan_providers.model.downloads import Remote, download_set
from storeplan_providers.model.layouts import InListing

_PROCESSING = Block(
    "Apple is still processing a file here, and does not yet say which.", "Run this again shortly.", True, soon=True
)
_APPLES_FRAMES = (None, "00:00:05:00", "00:00:05:01")  # Where the poster frame stands until someone sets it.


class _Live(NamedTuple):
    locale: Place
    home: Home | None
    set: Row | None
    rows: list[Row]


class MediaKind(Kind[AppleView]):
    medium: Medium
    slot_of_type: Mapping[str, str]

    @abstractmethod
    def slot_type(self, slot: str) -> str:
        """Apple's name for it."""

    @abstractmethod
    def spot(self, slot: str) -> library.LibrarySlot: ...

    @abstractmethod
    def url(self, row: Row) -> str | None: ...

    def picture(self, row: Row) -> str | None:
        """The URL of an image that reports can show."""
        return None

    async def locale(self, view: AppleView, want: Want) -> Place:
        return await version_locale(view, want)

    async def locales(self, view: AppleView) -> list[Want]:
        return await survey_locales(view)

    def locale_address(self, view: AppleView, want: Want) -> str:
        return view.address(f"{want.key['platform']}/listing/{want.key['locale']}")

    def address(self, view: AppleView, locale: Want, slot: str) -> str:
        return view.address(f"{locale.key['platform']}/{self.label}/{locale.key['locale']}/{slot}")

    async def assets(self, view: AppleView, want: Want, rows: Sequence[Row]) -> list[Asset]:
        return [self.medium.asset(row, want.values.get("files") or []) for row in rows]

    async def held(self, view: AppleView, locale: Row | None, slot: str, owner: Row | None = None) -> list[Row]:
        """The files of any locale: those of its set, or else those that the library has placed there."""
        if locale is None:
            return []
        media_set = await self._home(view, locale, slot).find()
        rows = await self.medium.rows(view, media_set) if media_set else []
        return rows or await library.placed(view, locale, owner, self.spot(slot))

    async def slots(self, view: AppleView, locale: Row | None, platform: str) -> list[str]:
        """Those that a locale could have files in: the platform's, and any other that the store has a set for."""
        known = [slot for slot in self.slot_of_type.values() if display_of(slot).platform == platform]
        sets = await self.medium.home(view, locale, "").rows.all() if locale else []
        return known + sorted({row[self.medium.slot_attribute] for row in sets} - self.slot_of_type.keys())

    def values(self, rows: Sequence[Row], want: Want) -> dict[str, Json]:
        wanted = want.values.get("files") or []
        return {"files": describe_assets((self.medium.asset(row, wanted) for row in rows), wanted)}

    async def observe(self, view: AppleView, want: Want) -> Seen:
        locale, _, media_set, rows = await self._live(view, want)
        wanted = want.values.get("files") or []
        assets = await self.assets(view, want, rows)
        unnamed = any(asset.state == "processing" and len(asset.checksums) == 1 for asset in assets)
        gate = library.CANNOT_CHANGE if library.is_placed(rows) and isinstance(locale.gate, Landing) else locale.gate
        return Seen(
            self.values(rows, want) | {"files": describe_assets(assets, wanted)},
            _PROCESSING if unnamed else gate,
            exists=media_set is not None or bool(rows) or not wanted,
            faults=() if media_set else await self._unknown_type(view, want),
            predicted=locale.predicted,
            generation=locale.generation,
            order=Ordering(
                depends_on=locale.depends_on if locale.row else (*locale.depends_on, self.locale_address(view, want))
            ),
            per_field=PerField(details={"files": list(map(self.picture, rows))}),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        return self.values(await self.sync(view, job), job.want)

    async def sync(self, view: AppleView, job: Job) -> list[Row]:
        # The locales that Apple copies into a new version take a while to show.
        async for _ in job.steps.polling(job.steps.list_lag):
            locale, home, media_set, rows = await self._live(view, job.want)
            if home or not locale.home:
                break
            locale.home.rows.forget()
        if home is None:
            raise Later("The store does not show this locale yet. Run this again.")
        if library.is_placed(rows):
            raise Forbidden(library.CANNOT_CHANGE)
        if media_set is None:
            media_set, found = await home.create(view, job.steps, self.medium.sets, {})
            rows = await self.medium.rows(view, media_set) if found else []
        wanted = job.want.values["files"]
        files = MediaSet(view, job, self.medium, home, media_set, wanted)
        await files.sync(await self.assets(view, job.want, rows), wanted, job.before.get("files"))
        return files.rows

    def requests(self, change: Change) -> int:
        return asset_requests(change, per_upload=3, can_reorder=True) + (change.action == "create")

    async def survey(self, view: AppleView) -> list[Want]:
        async def filled(locale: Want) -> list[Want]:
            slots = await self.slots(view, (await self.locale(view, locale)).row, locale.key.get("platform", "ios"))
            wants = [
                replace(
                    locale, kind=self.name, address=self.address(view, locale, slot), key={**locale.key, "slot": slot}
                )
                for slot in slots
            ]
            return [want for want in wants if (await self._live(view, want)).rows]

        return [want for wants in await together(map(filled, await self.locales(view))) for want in wants]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        rows = (await self._live(view, want)).rows
        return await pull_files(view, want, [(self.medium.asset(row, ()), self.url(row)) for row in rows], folder)

    def _home(self, view: AppleView, locale: Row, slot: str) -> Home:
        return self.medium.home(view, locale, self.slot_type(slot))

    async def _unknown_type(self, view: AppleView, want: Want) -> list[Diagnostic]:
        """A type that our table lacks is taken for a typo, unless the app's listing has a set of it in some locale."""
        slot = want.key["slot"]
        if not is_apples_name(slot) or "files" not in want.fields:
            return []
        locales = await together(version_locale(view, each) for each in await survey_locales(view))
        shown = {name for each in await together(self.slots(view, each.row, "") for each in locales) for name in each}
        if slot in shown:
            return []
        remedy = did_you_mean(slot, shown, "If Apple has added it, upload a first file to it in App Store Connect.")
        message = f"The App Store shows no {self.label} of the type `{slot}` for this app."
        return [Diagnostic("unknown-key", message, want.fields["files"].origin, remedy)]

    async def _live(self, view: AppleView, want: Want) -> _Live:
        locale = await self.locale(view, want)
        if locale.row is None:
            return _Live(locale, None, None, [])
        home = self._home(view, locale.row, want.key["slot"])
        rows = await self.held(view, locale.row, want.key["slot"], locale.home.parent if locale.home else None)
        return _Live(locale, home, await home.find(), rows)


async def pull_files(
    view: AppleView, want: Want, files: Sequence[tuple[Asset, str | None]], folder: Path
) -> dict[str, Json]:
    """Each file comes with its URL, if it has one."""
    remotes = []
    for asset, url in files:
        if asset.state == "processing":
            raise Later(f"Apple is still processing `{asset.name}` in {want.address}. Run this again shortly.")
        if asset.state == "ready":
            if not url:
                return {}  # A set is managed whole or not at all: a part of it would plan deletions.
            remotes.append(Remote(asset.name, url, asset.checksums[0]))
    return {"files": await download_set(view.reader, remotes, folder, "md5")} if remotes else {}


class Screenshots(MediaKind):
    name, label = "apple.screenshots", "screenshots"
    address_form = "PLATFORM/screenshots/LOCALE/SLOT"
    layout: Layout = InListing({"files": "screenshots/{slot}"}, arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    contracts = (CREATE_UNIQUE, CREATE_REMOVABLE, SET)
    fields = (AssetList("files", title="screenshots"),)
    medium = Medium("appScreenshot", "screenshotDisplayType", "assetDeliveryState", MAX_SCREENSHOTS)
    slot_of_type = SLOT_OF_TYPE["screenshots"]

    def slot_type(self, slot: str) -> str:
        return display_of(slot).screenshot_type

    def spot(self, slot: str) -> library.LibrarySlot:
        return library.LibrarySlot.of_screenshots(self.slot_type(slot))

    def url(self, row: Row) -> str | None:
        image = row["imageAsset"] or {}
        url = image.get("templateUrl") or ""
        for name, value in (("{w}", image.get("width")), ("{h}", image.get("height")), ("{f}", "png")):
            url = url.replace(name, str(value))
        return url or None

    def picture(self, row: Row) -> str | None:
        return self.url(row)


class Previews(MediaKind):
    name, label = "apple.previews", "previews"
    address_form = "PLATFORM/previews/LOCALE/SLOT"
    layout: Layout = InListing({"files": "previews/{slot}"}, arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    contracts = (CREATE_UNIQUE, CREATE_REMOVABLE, SET)
    fields = (AssetList("files", title="previews", essential=True), Table("poster_frames"))
    medium = Medium("appPreview", "previewType", "videoDeliveryState", MAX_PREVIEWS)
    slot_of_type = SLOT_OF_TYPE["previews"]

    def slot_type(self, slot: str) -> str:
        return display_of(slot).preview_type or ""

    def spot(self, slot: str) -> library.LibrarySlot:
        return library.LibrarySlot.of_previews(self.slot_type(slot))

    def url(self, row: Row) -> str | None:
        """A streaming playlist is no file that could be uploaded again."""
        url = row["videoUrl"] or ""
        return None if url.partition("?")[0].endswith(".m3u8") else url or None

    def values(self, rows: Sequence[Row], want: Want) -> dict[str, Json]:
        values, wanted = super().values(rows, want), want.values.get("poster_frames") or {}
        frames = {
            checksum: frame
            for row, file in zip(rows, values["files"], strict=True)
            if (checksum := asset_identity(file)) in wanted
            and ((frame := row["previewFrameTimeCode"]) == wanted[checksum] or frame not in _APPLES_FRAMES)
        }
        return {**values, "poster_frames": frames or None}

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        rows = await self.sync(view, job)
        # Apple takes a poster frame only once the video is processed.
        for row, file in zip(rows, job.want.values["files"], strict=True):
            frame = job.values.get("poster_frames", {}).get(asset_identity(file))
            if frame and frame != row["previewFrameTimeCode"]:
                answer = await job.steps.send(Step(jsonapi.patch(row, {"previewFrameTimeCode": frame}), SET))
                row.attributes["previewFrameTimeCode"] = jsonapi.row_of(answer)["previewFrameTimeCode"]
        return self.values(rows, job.want)

    def requests(self, change: Change) -> int:
        return super().requests(change) + sum(len(each.after) for each in change.fields if each.name == "poster_frames")

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        values = await super().pull(view, want, folder)
        rows = [row for row in (await self._live(view, want)).rows if self.medium.asset(row, ()).state == "ready"]
        for index, path in enumerate(values.get("files", ())):
            if (frame := rows[index]["previewFrameTimeCode"]) not in _APPLES_FRAMES:
                values["files"][index] = {"file": path, "poster_frame": frame}
        return values


KINDS = (Screenshots(), Previews())
