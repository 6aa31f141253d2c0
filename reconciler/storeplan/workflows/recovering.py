"""Finds in git the images that a run replaced."""

import hashlib
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from storeplan.core.assets import identity
from storeplan.core.change import FieldShape
from storeplan.core.edit import Edit
from storeplan.state.git import Checkout

_MOST_COMMITS = 20
_MEDIA = (".png", ".jpg", ".jpeg", ".mp4", ".m4v", ".mov")


def with_recovered(edit: Edit, checkout: Checkout, folder: Path, scratch: Path) -> Edit:
    """Looks in the folders that the set is read from now, or else below the manifest's `folder`."""
    if edit.spec.shape != FieldShape.ASSETS:
        return edit
    lacking = set(map(identity, edit.value or ())) - set(map(identity, edit.declared))
    places = {(folder / file["path"]).parent for file in edit.declared} or {folder}
    # A store's name for a file shows its sort, where that is not an image or a video.
    suffixes = {*_MEDIA, *(Path(file.get("name") or "").suffix.lower() for file in edit.value or ())} - {""}
    found: dict[str, tuple[Path, Path]] = {}
    for commit, files in groupby(checkout.versions(places, _MOST_COMMITS) if lacking else (), lambda each: each[0]):
        if lacking <= found.keys():
            break
        if not (names := [name for _, name in files if Path(name).suffix.lower() in suffixes]):
            continue
        (then := scratch / commit).mkdir(exist_ok=True)
        checkout.export(commit, names, then)
        for name in (each for each in names if (then / each).is_file() and not (then / each).is_symlink()):
            content = (then / name).read_bytes()
            for method in ("md5", "sha256"):  # The App Store's and Google Play's.
                if (checksum := hashlib.new(method, content, usedforsecurity=False).hexdigest()) in lacking:
                    found.setdefault(checksum, (checkout.root / name, then / name))
    return replace(edit, recovered=found)
