"""The Asset Library. Files in sets show as placements too, but a file that was placed directly is in no set."""

import hashlib
from collections.abc import Iterator

from storeplan_sandbox import images
from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.library_table import IMAGES, PLACEMENTS, VIDEOS
from storeplan_sandbox.apple.page_table import EVENT_SLOTS, SET_OWNERS
from storeplan_sandbox.apple.rules import media
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json, SandboxError

_LOCALIZATIONS = (*(f"{owner}s" for owner in SET_OWNERS), "appEventLocalizations")


def _slot(kind: str) -> Json:
    """The placement type and group for a screenshot's display type, a preview type or an event's asset type."""
    if kind in EVENT_SLOTS:
        return {"placementType": f"{kind}_ASSET", "placementGroup": "DEFAULT_PROFILE"}
    prefix = "IMESSAGE_" if kind.startswith("IMESSAGE_") else ""
    screen = kind.removeprefix(prefix).removeprefix("APP_")
    return {
        "placementType": "APP_PREVIEW" if screen == kind else f"{prefix}APP_SCREENSHOT",
        "placementGroup": f"{prefix}{values.PLACEMENT_GROUPS.get(screen, screen)}_PROFILE",
    }


def _placement(kind: str, file: Row) -> Json:
    return _slot(kind) | {"mediaType": "IMAGE" if file.type == IMAGES else "VIDEO", "state": "ACTIVE"}


def place(store: AppleStore, localization_id: str, kind: str, name: str, content: bytes) -> None:
    """As another tool would, through the library. Whatever is no image counts as a video."""
    text = next(filter(None, (store.find(each, localization_id) for each in _LOCALIZATIONS)), None)
    if text is None or kind not in (*values.DISPLAY_TYPES, *values.PREVIEW_TYPES, *EVENT_SLOTS):
        raise SandboxError("Name a localization's id, and a display type, preview type or event asset type.")
    digest, header = hashlib.md5(content).hexdigest(), images.read_header(content)
    store.blobs.put(digest, content)
    file = store.add(Row(IMAGES if header else VIDEOS, {"fileName": name, "fileSize": len(content)}))
    file.hidden = {"parts": {"0": digest}, "ready_at": 0, "failures": []}
    if header:
        file.hidden |= {"width": header.width, "height": header.height}
    links = {text.type.removesuffix("s"): text.id, "image" if header else "video": file.id}
    store.add(Row(PLACEMENTS, _placement(kind, file), links, hidden={"kind": kind}))


def placed_kinds(store: AppleStore, text: Row) -> set[str]:
    """The display types, preview types and event asset types that have a directly placed file."""
    return {each.hidden["kind"] for each in store.related(text, "placements")}


def check_role(store: AppleStore, name: str, call: Call) -> None:
    asked = "placements" in (name, *call.query.get("include", "").split(","))
    if asked and not call.console and not store.settings.key_reads_library:
        raise errors.usual(403)


def _mirrored(store: AppleStore, text: Row) -> Iterator[Row]:
    """A placement for each file that the localization has outside the library. These rows are not stored."""
    for child in (each for each in store.children(text) if each.type != PLACEMENTS):
        kind = child["screenshotDisplayType"] or child["previewType"] or child["appEventAssetType"]
        for asset in [child] if child["appEventAssetType"] else store.children(child):
            file_type = IMAGES if asset.type in media.IMAGE_TYPES else VIDEOS
            file = Row(file_type, asset.attrs, id=asset.id, hidden=asset.hidden)
            listed_at = max(child.listed_at, asset.listed_at)
            yield Row(PLACEMENTS, _placement(kind, file), {}, f"placed-{asset.id}", listed_at, {"file": file})


class Placing(Rules):
    """A localization that has media."""

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name != "placements":
            return super().related(store, row, name)
        placements = [*_mirrored(store, row), *store.related(row, name)]
        for position, each in enumerate(placements):
            each.attrs["placementGroupPosition"] = position
        return placements[::-1]  # Reversed, so that a client has to sort them to get their order.


class Placements(Rules):
    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if "file" in row.hidden:
            return [row.hidden["file"]] if name.upper() == row["mediaType"] else []
        return super().related(store, row, name)


class Files(Rules):
    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        if (state := media.delivery_state(store, row)) != "COMPLETE":
            return row.attrs | {"state": state}
        shown = row.attrs | {"state": "PREPARE_FOR_SUBMISSION"}
        if row.type == VIDEOS:
            return shown | {"videoAsset": media.video_url(row, call)}
        return shown | {"imageAsset": media.image_asset(row, call)}
