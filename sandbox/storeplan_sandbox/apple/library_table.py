"""The table's rows for the Asset Library, as far as a client needs them to see what fills a slot."""

from storeplan_sandbox.apple.schema import Attr, Rel, Type, parent, words

PLACEMENTS, IMAGES, VIDEOS = "appAssetLibraryPlacements", "appAssetLibraryImages", "appAssetLibraryVideos"
_FILE = {"fileName": Attr(), "fileSize": Attr(kind="integer"), "state": Attr()}

LIBRARY_TYPES = {
    PLACEMENTS: Type(
        (),
        dict.fromkeys(words("placementType placementGroup mediaType state"), Attr()),
        {"image": parent(IMAGES, ""), "video": parent(VIDEOS, "")},
    ),
    IMAGES: Type((), {**_FILE, "imageAsset": Attr(kind="object")}),
    VIDEOS: Type((), {**_FILE, "videoAsset": Attr(), "previewFrameTimeCode": Attr()}),
}


def placements(owner: str) -> dict[str, Rel]:
    return {"placements": Rel(PLACEMENTS, many=True, via=owner, verbs=(), sort=("placementGroupPosition",))}
