"""What `init` writes."""

import os
from pathlib import Path
from typing import Any

from storeplan.api import Diagnostics, Files, bad_input, shown
from storeplan.manifest.load import FILE_NAME
from storeplan.manifest.swapping import settle_interrupted
from storeplan_cli.naming import app_name, placeholder
from storeplan_cli.writing import write_app
from storeplan_providers.formats.apple_readers import APPLE_READERS, platforms_of
from storeplan_providers.formats.identifiers import identifiers
from storeplan_providers.formats.layouts import SourceLayout, layouts
from storeplan_providers.formats.reading import read
from storeplan_providers.model.media import Inspector
from storeplan_providers.model.stores import APPLE, STORES

# In comments, because whatever a manifest declares is sent, and sample text must never reach a real listing.
_EXAMPLE = """\
    # Only what is written here is managed; the rest of the listing is left alone.
    # version: 1.1
    # listing:
    #   locales:
    #     en-US:
    #       name: My app
    #       subtitle: For the App Store
    #       short_description: For Google Play
    #       description: {file: text/en-US.txt}
    #       screenshots:
    #         iphone-6.9: shots/en-US/iphone/*.png
    #         phone: shots/en-US/android/*.png
"""


def start(
    folder: Path, app: str | None, given: dict[str, str], version: str | None
) -> tuple[Path, list[str], Diagnostics]:
    """The manifest's path, what it names under `listing.from`, and what the user should look at."""
    settle_interrupted(folder)
    if os.path.lexists(folder / FILE_NAME):
        remedy = "Edit it, or add to it with `storeplan import` or `storeplan pull`."
        raise bad_input("manifest-exists", f"`{shown(folder / FILE_NAME)}` already exists.", remedy=remedy)
    files, found = Files(folder), Diagnostics()
    present = [layout for layout in layouts(folder) if layout.path.is_relative_to(folder)]
    known = identifiers(files, folder, present) | given
    name = app or app_name(known, folder)
    # Identifiers on the command line say which stores are meant. Otherwise the project's files do.
    stores = set(given) or set(known) | {layout.store.key for layout in present} or set(STORES)
    values: dict[str, Any] = {"version": version} if version else {}
    values |= {
        key: {store.id_key: known.get(key) or placeholder(store, name, found)}
        for key, store in STORES.items()
        if key in stores
    }
    present = [layout for layout in present if layout.store.key in stores]
    inspector = Inspector("md5")
    apple = [read(layout, APPLE_READERS, files, inspector) for layout in present if layout.store is APPLE]
    if (platforms := platforms_of(apple)) != ["ios"]:
        values["apple"]["platforms"] = platforms
    if sources := _fewest(present, folder):
        values["listing"] = {"from": sources}
    example = _EXAMPLE.replace("    # version: 1.1\n", "") if version else _EXAMPLE
    return write_app(folder, name, values, "" if sources else example).manifest, sources, found


def _fewest(present: list[SourceLayout], folder: Path) -> list[str]:
    """Paths that bring in all of these layouts, without those that an earlier one brings along."""
    names, covered = [], set[SourceLayout]()
    for layout in present:
        if layout not in covered:
            names.append(layout.path.relative_to(folder).as_posix())
            covered.update(layouts(layout.path))
    return names
