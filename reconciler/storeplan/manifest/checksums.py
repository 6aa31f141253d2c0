"""`checksums.json`: which file in a store each pulled file stands for.

The stores serve re-encoded media, so a pulled file never has the checksum that the store reports. This file lies beside
the media and is committed with them, so that a fresh clone knows that there is nothing to upload.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from storeplan.core.diagnostic import Origin, bad_input
from storeplan.core.text import natural
from storeplan.manifest.files import Files, shown

FILE_NAME = "checksums.json"
_MAX_BYTES = 20_000_000


class PulledFile(NamedTuple):
    name: str
    checksum: str  # Of the local bytes.
    store_checksum: str


def read_checksums(files: Files, folder: Path) -> list[PulledFile]:
    path = folder / FILE_NAME
    if not path.exists():
        return []
    origin = Origin(shown(path), 1)
    try:
        content = json.loads(files.text(path, origin, _MAX_BYTES))
        entries = [PulledFile(*(each[key] for key in PulledFile._fields)) for each in content["files"]]
        if content["format"] == 1 and all(isinstance(part, str) for entry in entries for part in entry):
            return entries
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    remedy = "Restore it from git, or delete it; without it, the files beside it are uploaded once more."
    raise bad_input("bad-checksums", "This is not a list of checksums as `storeplan pull` writes it.", origin, remedy)


def store_checksum(entries: Iterable[PulledFile], name: str, checksum: str) -> str | None:
    """Goes by content, so that a pulled file may be renamed and an edited one no longer matches."""
    matching = sorted((each for each in entries if each.checksum == checksum), key=lambda each: each.name != name)
    return matching[0].store_checksum if matching else None


def as_text(entries: Iterable[PulledFile]) -> str:
    """A later entry replaces an earlier one of the same name."""
    by_name = {each.name: each for each in entries}
    content = {"format": 1, "files": [by_name[name]._asdict() for name in sorted(by_name, key=natural)]}
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def record_checksums(folder: Path, entries: Iterable[PulledFile]) -> Path:
    """Writes or extends the folder's file."""
    path, draft = folder / FILE_NAME, folder / f".{FILE_NAME}.new"
    draft.write_text(as_text([*read_checksums(Files(folder), folder), *entries]), encoding="utf-8", newline="\n")
    draft.replace(path)
    return path
