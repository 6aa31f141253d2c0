"""Which release notes go with which release.

A release can have notes of its own. The listing's notes describe the newest version only, so that writing the notes of
2.1 never changes what people read about 2.0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from storeplan.api import Declared, Diagnostics, Map, Origin
from storeplan_providers.model.listing import Listing
from storeplan_providers.model.source import suggestion
from storeplan_providers.model.stores import STORES
from storeplan_providers.model.text import Rule, Texts
from storeplan_providers.model.versions import rank

FIELD = "release_notes"
# An entry with `testflight` is only for TestFlight, unless it has one of these keys too.
APP_STORE_KEYS = ("submit", "release", "phased")


def newest_version(app: Map) -> str:
    """The version that the listing's notes describe. Empty if the app names none."""
    versions = [version for version, release in app.child("releases").items() if _is_published(release)]
    if app.get("version") is not None:
        versions.append(str(app["version"]))
    return max(versions, key=rank, default="")


def has_one_numbering(app: Map) -> bool:
    """Whether a version's name means the same on both stores."""
    if any("apple" in release and "play" in release for release in app.child("releases").values()):
        return True
    return "version" in app and "version" not in app.child("apple")


def _is_published(release: Map) -> bool:
    """False for an entry that only gathers notes, or only goes to TestFlight, which has notes of its own."""
    if "play" in release:
        return True
    if "apple" not in release:
        return False
    apple = release.child("apple")
    blocks = [apple, *(apple.child(key) for key in apple if key != "testflight")]  # With each platform's.
    only_testflight = any("testflight" in block for block in blocks)
    return not only_testflight or any(key in block for block in blocks for key in APP_STORE_KEYS)


def default_locale_among(codes: Sequence[str], declared: str | None) -> str | None:
    """The locale that the others are translated from."""
    if declared:
        return declared
    english = [code for code in codes if code.startswith("en-")]
    if "en-US" in english:
        return "en-US"
    return next(iter(english or codes), None)


@dataclass(frozen=True)
class NotesReader:
    """Reads what the entries under `releases` say about notes, for one app on one store."""

    app: Map
    listing: Listing
    texts: Texts
    found: Diagnostics

    def own(self, blocks: Sequence[Map], rule: Rule) -> dict[str, Declared]:
        """The notes that a release has of its own, by locale. Of two `blocks`, the later wins."""
        by_locale: dict[str, list[Map]] = {}
        for block in blocks:
            for code, line in self.lines(block):
                by_locale.setdefault(code, []).append(line)
        notes = {}
        for code, lines in by_locale.items():
            if fields := self.texts.fields(lines, {FIELD: rule}, code):
                notes[code] = fields[FIELD]
        return notes

    def lines(self, block: Map) -> Iterator[tuple[str, Map]]:
        """Each locale that the block has notes for, with a block that holds only those notes."""
        if FIELD not in block:
            return
        if not is_by_locale(block[FIELD]):
            if len(block.child(FIELD)) > 1:
                remedy = "Put the file under a locale, as in `en-US: {file: PATH}`."
                self.found.error("bad-value", "`file` stands beside locales here.", block.at[FIELD], remedy)
            for locale in self.listing.locales or [self._only_locale()]:
                yield locale, as_block(block[FIELD], block.at[FIELD])
            return
        table = block[FIELD]
        taken: dict[str, str] = {}
        for written, origin in table.at.items():
            code = self._code(written, origin)
            if code is None:
                continue
            if (first := taken.setdefault(code, written)) != written:
                message = f"`{written}` and `{first}` both mean {code}."
                self.found.error("locale-collision", message, origin, "Remove one.")
            yield code, as_block(table[written], origin)

    def named(self, release: Map, key: str, everyone: Sequence[str]) -> set[str]:
        """The locales that a line such as `notes_confirmed: [de, fr]` names. `true` stands for `everyone`."""
        if isinstance(release.get(key, False), bool):
            return set(everyone) if release.get(key) else set()
        codes = (self._code(str(written), origin) for written, origin in release.listed(key))
        return {code for code in codes if code}

    def falling_back(self, release: Map, locales: Sequence[str], default: str | None, has_notes: bool) -> list[str]:
        """The locales that are to get the default locale's notes. `has_notes` says whether it has any."""
        codes = self.named(release, "notes_from_default", locales)
        if codes and not has_notes:
            message = f"There are no release notes in {default} on {self.listing.store.title} to fall back to."
            remedy = "Write them, or set `default_locale` to a locale that has them."
            self.found.warn("no-default-notes", message, release.at["notes_from_default"], remedy)
            return []
        return sorted(codes - {default})

    def _only_locale(self) -> str:
        """For an app whose manifest has no listing."""
        store_block = self.app.child(self.listing.store.key)
        written = store_block.get("default_locale") or self.app.get("default_locale") or "en-US"
        return self.listing.code_of(written) or "en-US"

    def _code(self, written: str, origin: Origin) -> str | None:
        """None for a locale that this store lacks or that the listing leaves out of it."""
        store = self.listing.store
        if code := self.listing.code_of(written):
            return None if self.listing.leaves_out(code) else code
        elsewhere = any(other.locales.resolve(written) for other in STORES.values() if other.key in self.app)
        if not elsewhere and written not in self.app.child("listing").child("locales"):
            message = f"`{written}` is not a locale of {store.title}."
            self.found.error("unknown-locale", message, origin, suggestion(store, written))
        return None


def is_by_locale(notes: object) -> bool:
    """The other form is one text, or one `{file: PATH}`, for every locale."""
    return isinstance(notes, Map) and "file" not in notes


def as_block(text: object, origin: Origin) -> Map:
    block = Map(origin)
    block.put(FIELD, text, origin)
    return block
