"""An app's values as the files of fastlane deliver and supply."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from storeplan.api import Want
from storeplan_providers.formats import deliver, supply
from storeplan_providers.model.apple_displays import display_of
from storeplan_providers.model.apple_vocabulary import AGE_RATING, CATEGORY_KEYS, camel
from storeplan_providers.model.media import IMAGE_SUFFIXES
from storeplan_providers.model.play_slots import SLOTS

_LOCALE = {key: f"metadata/{{locale}}/{name}" for name, key in deliver.LOCALE_FILES.items()}
# By kind and field.
_TEXT_FILES: dict[str, dict[str, str]] = {
    "apple.info": _LOCALE,
    "apple.listing": _LOCALE,
    "apple.version": {"copyright": "metadata/copyright.txt"},
    "apple.categories": {key: f"metadata/{key}_category.txt" for key in CATEGORY_KEYS},
    "apple.review": {
        key.removeprefix("review/"): f"metadata/review_information/{name}" for name, key in deliver.REVIEW_FILES.items()
    },
    "play.listing": {
        **{key: f"metadata/android/{{locale}}/{name}" for name, key in supply.LOCALE_FILES.items()},
        "release_notes": "metadata/android/{locale}/changelogs/{changelog}.txt",
    },
}
_MEDIA = ("apple.screenshots", "apple.previews", "play.images")
_SUFFIXES = {mime: suffix for suffix, mime in sorted(IMAGE_SUFFIXES.items())}


class Fastlane:
    """Paths are relative to the `fastlane` folder. `left` has the addresses of what has no place there, by reason."""

    def __init__(self, folder: Path, wants: Iterable[Want]) -> None:
        self._folder = folder
        self.texts: dict[str, str] = {}
        self.media: dict[str, Path] = {}
        self.left: dict[str, list[str]] = defaultdict(list)
        for want in wants:
            if want.kind in _MEDIA:
                self._media(want)
            elif want.kind == "apple.age_rating":
                answers = {AGE_RATING.get(name) or camel(name): value for name, value in want.values.items()}
                self.texts["app_rating_config.json"] = json.dumps(answers, indent=2)
            elif want.kind in _TEXT_FILES:
                self._texts(want, _TEXT_FILES[want.kind])
            elif want.kind in ("apple.app", "play.details"):
                self._leave(want, want.fields)
            else:
                self.left[want.kind.replace(".", " ").replace("_", " ")].append(want.address)

    def _leave(self, want: Want, fields: Iterable[str], why: str = "") -> None:
        for name in fields:
            self.left[f"`{name}`{why}"].append(want.address)

    def _texts(self, want: Want, files: Mapping[str, str]) -> None:
        for name, value in want.values.items():
            if name not in files:
                self._leave(want, [name], ", since it is a secret" if name == "demo_password" else "")
            elif value is None:
                self._leave(want, [name], " as cleared, since a blank file sets nothing")
            elif self.texts.setdefault(files[name].format_map(want.key), value) != value:
                self._leave(want, [name], " where it differs from the first platform's")

    def _media(self, want: Want) -> None:
        files = want.values["files"]
        self._leave(want, want.fields.keys() - {"files"})
        if not files:
            self.left["an emptied set of images"].append(want.address)
        for number, file in enumerate(files, 1):
            suffix = _SUFFIXES.get(file["mime"]) or Path(file["path"]).suffix.lower()
            self.media[_stem(want, number) + suffix] = self._folder / file["path"]


def _stem(want: Want, number: int) -> str:
    """A media file's path, without its suffix. Apple's type is in the name, for deliver to tell equal sizes apart."""
    locale, slot = want.key["locale"], want.key["slot"]
    if want.kind == "play.images":
        return f"metadata/android/{locale}/images/{SLOTS[slot].wire}" + ("" if SLOTS[slot].key else f"/{number:02}")
    if want.kind == "apple.previews":
        return f"app-previews/{locale}/{number:02}_{display_of(slot).preview_type}"
    device = ""
    if slot.lower().startswith("imessage"):
        device = "iMessage/"
    elif slot == "apple-tv":
        device = "appleTV/"
    return f"screenshots/{device}{locale}/{number:02}_{display_of(slot).screenshot_type}"
