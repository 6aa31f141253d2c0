"""The release notes that stand outside a listing's own fields: in a release's entry, or among the changelogs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from storeplan.api import Keys, Map
from storeplan_providers.model.listing import Listing
from storeplan_providers.model.release_notes import FIELD, NotesReader, as_block, is_by_locale, newest_version
from storeplan_providers.model.stores import PLAY
from storeplan_providers.model.versions import rank


@dataclass(frozen=True)
class NotesTable:
    """One text in each locale that has it."""

    item: str  # As the sheet names it, such as `release 2.11`.
    lines: Mapping[str, Map]  # By the store's locale code, a block with only those notes.
    # Where a new locale's line goes, below the app's name. `{}` stands for the locale.
    keys: Keys


def notes_tables(reader: NotesReader) -> Iterator[NotesTable]:
    """Of the newest release and of any entry after it. Older notes are not worth a translator's time."""
    store, releases = reader.listing.store.key, reader.app.child("releases")
    for version in releases:
        if rank(version) < rank(newest_version(reader.app)):
            continue
        release = releases.child(version)
        for item, block, keys in (
            (f"release {version}", release, ("releases", version)),
            (f"release {version} {store}", release.child(store), ("releases", version, store)),
        ):
            if is_by_locale(block.get(FIELD)):
                yield NotesTable(item, dict(reader.lines(block)), (*keys, FIELD, "{}"))
    if store == PLAY.key:
        yield from _changelogs(reader.listing)


def _changelogs(listing: Listing) -> Iterator[NotesTable]:
    """Those of each track, and of the highest version code."""
    by_name: dict[str, dict[str, Map]] = {}
    for code, locale in listing.locales.items():
        for changelogs in (block.child("changelogs") for block in locale.blocks()):
            for name, text in changelogs.items():
                by_name.setdefault(name, {})[code] = as_block(text, changelogs.at[name])
    newest = max((name for name in by_name if name.isdecimal()), key=int, default="")
    for name, lines in by_name.items():
        if name == newest or not name.isdecimal():
            yield NotesTable(f"changelog {name}", lines, ("listing", "play", "locales", "{}", "changelogs", name))
