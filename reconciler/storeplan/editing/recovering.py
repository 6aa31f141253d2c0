"""Finds in git the images that a run replaced."""

import hashlib
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from storeplan.core.assets import identity
from storeplan.core.edit import Edit, RecoveredFile
from storeplan.state.git import Checkout

_MOST_COMMITS = 20
_MEDIA = (".png", ".jpg", ".jpeg", ".mp4", ".m4v", ".mov")
_CHECKSUM_METHODS = ("md5", "sha256")  # Those that stores use.


def with_recovered(edit: Edit, checkout: Checkout, folder: Path, scratch: Path) -> Edit:
    """For an edit of a set of media. It looks in the folders that the set is read from, or else below `folder`."""
    lacking = set(map(identity, edit.value or ())) - set(map(identity, edit.declared))
    if not lacking:
        return edit
    places = {(folder / file["path"]).parent for file in edit.declared} or {folder}
    # The store's name for a file shows its type, where that is not an image or a video.
    suffixes = {*_MEDIA, *(Path(file.get("name") or "").suffix.lower() for file in edit.value)} - {""}
    found: dict[str, RecoveredFile] = {}
    for commit, files in groupby(checkout.versions(places, _MOST_COMMITS), lambda each: each[0]):
        if lacking <= found.keys():
            break
        if not (names := [name for _, name in files if Path(name).suffix.lower() in suffixes]):
            continue
        (scratch / commit).mkdir(exist_ok=True)
        checkout.export(commit, names, scratch / commit)
        for name in names:
            copy = scratch / commit / name
            for checksum in lacking & _checksums(copy):
                found.setdefault(checksum, RecoveredFile(checkout.root / name, copy))
    return replace(edit, recovered=found)


def _checksums(path: Path) -> set[str]:
    if not path.is_file() or path.is_symlink():
        return set()
    content = path.read_bytes()
    return {hashlib.new(method, content, usedforsecurity=False).hexdigest() for method in _CHECKSUM_METHODS}
