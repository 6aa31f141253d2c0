"""fastlane supply's `metadata/android` folder, which F-Droid reads too."""

from pathlib import Path

from storeplan.api import Map
from storeplan_providers.formats.reading import SourceReading, place, put
from storeplan_providers.model.play_slots import SLOTS

LOCALE_FILES = {
    "title.txt": "name",
    "short_description.txt": "short_description",
    "full_description.txt": "description",
    "video.txt": "video",
}
_SINGLE = {slot.wire.casefold(): slot.key for slot in SLOTS.values() if slot.key}
_SETS = {slot.wire.casefold(): name for name, slot in SLOTS.items() if not slot.key}


def read(reading: SourceReading, root: Path) -> None:
    for folder in reading.folders(root):
        locale, block = folder.name, reading.locale(folder.name, place(folder))
        others = reading.texts(folder, LOCALE_FILES, block, locale)
        reading.strays(others, LOCALE_FILES, locale)
        for path in filter(Path.is_dir, others):
            if path.name.casefold() == "images":
                _images(reading, path, block, locale)
            elif path.name.casefold() == "changelogs":
                _changelogs(reading, path, block, locale)


def _images(reading: SourceReading, folder: Path, block: Map, locale: str) -> None:
    for path in reading.entries(folder):
        name = path.stem.casefold()
        if name in _SETS and path.is_dir():
            for image in reading.images(path, "screenshots", locale):
                reading.media(image, block, f"screenshots/{_SETS[name]}", locale)
        elif name in _SINGLE and not path.is_dir():
            if reading.admitted(path, _SINGLE[name], locale):
                reading.media(path, block, _SINGLE[name], locale)
        elif name == "promographic":
            reading.skip(path, "Google Play no longer has a promo graphic.")
        elif name != "thumbs":
            known = ", ".join(slot.wire for slot in SLOTS.values())
            reading.doubt(path, "Google Play has no such image type.", f"supply reads {known}.", locale=locale)


def _changelogs(reading: SourceReading, folder: Path, block: Map, locale: str) -> None:
    """supply gives a build the notes in `VERSION_CODE.txt`, or else those in `default.txt`."""
    for path in reading.entries(folder):
        if path.suffix.lower() != ".txt":
            continue
        if path.stem.casefold() == "default":
            reading.text(path, block, "release_notes", locale)
        elif path.stem.isascii() and path.stem.isdecimal():
            reading.text(path, block, f"changelogs/{path.stem}", locale)
            if path.stem not in block.child("changelogs"):
                # The file is blank. Its build then gets no notes, and not those of `default.txt`.
                put(block, f"changelogs/{path.stem}", None, place(path))
        else:
            reading.skip(path, "supply reads only `VERSION_CODE.txt` and `default.txt` here.")
