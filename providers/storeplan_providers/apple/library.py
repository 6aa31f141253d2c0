"""Reads what the Asset Library has placed in a slot.

A file that was placed through the library shows in no set, so an empty set does not prove an empty slot. Files in sets
show as placements too, which is why only slots without any are looked up here.
"""

from collections.abc import Sequence
from typing import NamedTuple

from storeplan.api import Block, Refused
from storeplan_providers.apple.jsonapi import INCLUDED, Row
from storeplan_providers.apple.view import AppleView

CANNOT_CHANGE = Block(
    "This slot was filled through Apple's Asset Library, which storeplan reads but does not write to.",
    "Take those files out of the slot in App Store Connect, or `storeplan pull` them into the manifest.",
)
_UNREADABLE = (
    "This key cannot read the Asset Library, so files that were placed there are not seen, and their slots look empty. "
    "A key with the App Manager role can."
)
_ASSETS = {"IMAGE": "image", "VIDEO": "video"}
# A screen's group, where that is not named after its display type.
_GROUPS = {
    "IPHONE_67": "IPHONE_DYNAMIC_ISLAND_LARGE",
    "IPHONE_65": "IPHONE_FACE_ID_LARGE",
    "IPHONE_61": "IPHONE_DYNAMIC_ISLAND_MEDIUM",
    "IPHONE_58": "IPHONE_FACE_ID_MEDIUM",
    "IPHONE_55": "IPHONE_HOME_BUTTON_LARGE",
    "IPHONE_47": "IPHONE_HOME_BUTTON_MEDIUM",
    "IPHONE_40": "IPHONE_HOME_BUTTON_40",
    "IPHONE_35": "IPHONE_HOME_BUTTON_35",
    "IPAD_PRO_3GEN_129": "IPAD_13",
    "IPAD_PRO_3GEN_11": "IPAD_11",
    "IPAD_PRO_129": "IPAD_129",
    "DESKTOP": "MAC",
    "APPLE_TV": "TV",
    "APPLE_VISION_PRO": "VISION_PRO",
}


class LibrarySlot(NamedTuple):
    """A slot, in the library's words."""

    placement_type: str
    group: str
    media_type: str

    @classmethod
    def of_screenshots(cls, display_type: str) -> "LibrarySlot":
        prefix, _, screen = display_type.partition("APP_")  # The prefix is `IMESSAGE_`, or nothing.
        return cls(f"{prefix}APP_SCREENSHOT", f"{prefix}{_GROUPS.get(screen, screen)}_PROFILE", "IMAGE")

    @classmethod
    def of_previews(cls, preview_type: str) -> "LibrarySlot":
        return cls("APP_PREVIEW", f"{_GROUPS.get(preview_type, preview_type)}_PROFILE", "VIDEO")

    @classmethod
    def of_event(cls, asset_type: str, is_video: bool) -> "LibrarySlot":
        return cls(f"{asset_type}_ASSET", "DEFAULT_PROFILE", "VIDEO" if is_video else "IMAGE")

    def holds(self, placement: Row) -> bool:
        return self == (placement["placementType"], placement["placementGroup"], placement["mediaType"])


def is_placed(files: Sequence[Row]) -> bool:
    return any(row.type.startswith("appAssetLibrary") for row in files)


async def placed(view: AppleView, locale: Row, owner: Row | None, spot: LibrarySlot) -> list[Row]:
    """The files in order, in the form of a set's files. With the locale's `owner`, one read serves all its locales."""
    try:
        outline = await _outline(view, locale, owner) if owner else None
        if outline is not None and not any(map(spot.holds, outline)):
            return []
        params = {"include": ",".join(_ASSETS.values()), "sort": "placementGroupPosition"}
        placements = await view.filtered(f"{locale.path}/placements", params).all()
    except Refused as refusal:
        if refusal.status not in (400, 403, 404):
            raise
        view.notes.add(_UNREADABLE)
        return []
    return [_as_in_a_set(each) for each in placements if spot.holds(each)]


async def _outline(view: AppleView, locale: Row, owner: Row) -> list[Row] | None:
    """A locale's placements without their files, or None if it has too many to be included."""
    params: dict[str, str | int] = {
        "include": "placements",
        "limit[placements]": INCLUDED,
        f"fields[{locale.type}]": "locale,placements",
    }
    name = "localizations" if owner.type == "appEvents" else locale.type
    row = await view.filtered(f"{owner.path}/{name}", params).having("locale", locale["locale"])
    return row.included("placements") if row else []


def _as_in_a_set(placement: Row) -> Row:
    file = next(iter(placement.included(_ASSETS[placement["mediaType"]]) or ()), placement)
    unfinished = file["state"] in ("AWAITING_UPLOAD", "UPLOAD_COMPLETE", "FAILED")
    delivery = {"state": file["state"] if unfinished else "COMPLETE"}
    attributes = {"assetDeliveryState": delivery, "videoDeliveryState": delivery, "videoUrl": file["videoAsset"]}
    return Row(file.type, file.id, file.attributes | attributes)
