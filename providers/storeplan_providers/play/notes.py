"""The notes of a Google Play release: what the manifest offers, and which of that a given build gets.

fastlane keeps notes by version code, and a pull request's runner may lack the binary that tells the code. So a want
holds all that could apply, and the choice is made once the build is known. Its entries are:

    en-US       the notes in that locale
    en-US/412   the notes if the build has version code 412
    en-US/new   notes for a release that is not on its track yet and has no others. They never rewrite a release
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from storeplan.api import Declared, Json, Map
from storeplan_providers.model.apps import App
from storeplan_providers.model.listing import Locale
from storeplan_providers.model.release_notes import (
    FIELD,
    NotesReader,
    as_block,
    default_locale_among,
    has_one_numbering,
    newest_version,
)
from storeplan_providers.model.source import Unreadable
from storeplan_providers.model.stale import Staleness
from storeplan_providers.model.text import Texts
from storeplan_providers.model.versions import is_same, rank
from storeplan_providers.play.offline_rules import RELEASE_NOTES

RULE = RELEASE_NOTES[FIELD]
_NEW = "new"


def locale_of(entry: str) -> str:
    return entry.partition("/")[0]


def depends_on_build(entry: str) -> bool:
    return entry.partition("/")[2].isdecimal()


def chosen_entries(offered: Mapping[str, Json], codes: Sequence[str]) -> dict[str, str]:
    """By locale, the entry that a release with these version codes gets. Entries for new releases are left out."""
    chosen = {}
    for locale in dict.fromkeys(map(locale_of, offered)):
        candidates = [*(f"{locale}/{code}" for code in sorted(codes, key=int, reverse=True)), locale]
        if entry := next((each for each in candidates if each in offered), None):
            chosen[locale] = entry
    return chosen


def is_sent(entry: str, offered: Mapping[str, Json], codes: Sequence[str]) -> bool:
    """Whether a new release with these version codes gets the entry. False while that depends on an unknown build."""
    locale = locale_of(entry)
    if not codes and any(depends_on_build(each) for each in offered if locale_of(each) == locale):
        return False
    return entry == chosen_entries(offered, codes).get(locale, f"{locale}/{_NEW}")


def notes_for(offered: Mapping[str, Json], codes: Sequence[str], is_new: bool, live: Mapping[str, Json]) -> Json:
    """All of a release's notes, by locale. A locale that the manifest says nothing of keeps its `live` notes."""
    chosen = chosen_entries(offered, codes)
    notes = {}
    for entry, text in offered.items():
        if is_new and entry.endswith(f"/{_NEW}") and locale_of(entry) not in chosen:
            notes[locale_of(entry)] = text
    notes.update(live)
    for locale, entry in chosen.items():
        # A blank changelog sets nothing, whereas `null` in a manifest clears.
        if offered[entry] or not depends_on_build(entry):
            notes[locale] = offered[entry]
    return notes


class ReleaseNotes:
    """One app's notes on Google Play."""

    def __init__(self, app: App, texts: Texts, staleness: Staleness) -> None:
        self._app, self._texts, self._staleness = app, texts, staleness
        self._reader = NotesReader(app.tree, app.listing, texts, app.found)
        self._newest = newest_version(app.tree)
        # Where the stores number their versions apart, the App Store's higher number says nothing about Play's.
        self._newest_on_play = ""
        if not has_one_numbering(app.tree) and "apple" in app.tree.child("releases").child(self._newest):
            on_play = (version for version, release in app.tree.child("releases").items() if "play" in release)
            self._newest_on_play = max(on_play, key=rank, default="")

    def check_unsent(self) -> None:
        """Where the newest version has no release on Google Play, faults in the listing's notes only warn."""
        app, releases = self._app, self._app.tree.child("releases")
        if any("play" in release and is_same(version, self._newest) for version, release in releases.items()):
            return
        rules = {FIELD: replace(RULE, sent=False)}
        fields = [self._texts.fields(locale.blocks(), rules, code) for code, locale in app.listing.locales.items()]
        first = next((each[FIELD] for each in fields if each), None)
        if first and not self._newest_on_play:
            message = f"The release notes of `{app.name}` are not sent to Google Play, which takes them with a release."
            remedy = "Add their version under `releases`, or write `unmanaged: [release_notes]` under `listing.play`."
            app.found.note("notes-not-sent", message, first.origin, remedy)

    def offered(self, version: str, block: Map, codes: Sequence[str], address: str) -> Map | None:
        """The entries for one track's `block` of a release. `codes` is empty if the build is not known offline."""
        app, release = self._app, self._app.tree["releases"][version]
        own = self._reader.own([release, block], RULE)
        entries: dict[str, Declared] = {}
        for code, locale in app.listing.locales.items():
            if code not in own:
                lines = self._listing_lines(locale, block["track"], version)
                entries |= self._read(dict(lines), codes, code)
        entries |= own
        default = default_locale_among([*app.listing.locales, *own], app.default_code())
        entries = self._with_fallbacks(release, entries, default)
        self._watch(version, entries, codes, default, default in own, address)
        if not entries:
            return None
        offered = Map(next(iter(entries.values())).origin)
        for entry, (text, origin) in entries.items():
            offered.put(entry, text, origin)
        return offered

    def _listing_lines(self, locale: Locale, track: str, version: str) -> Iterator[tuple[str, Map]]:
        """The listing's entries for a locale, from the last block back. It stops at notes that are for any build."""
        given: set[str] = set()
        for block in reversed(locale.blocks()):
            changelogs = block.child("changelogs")
            for key in changelogs.keys() - given:
                if key.isdecimal():
                    given.add(key)
                    yield f"{locale.code}/{int(key)}", as_block(changelogs[key], changelogs.at[key])
            if track in changelogs:
                general = as_block(changelogs[track], changelogs.at[track])
            elif FIELD in block:
                general = as_block(block[FIELD], block.at[FIELD])
            else:
                continue
            if is_same(version, self._newest):
                yield locale.code, general
                return
            # The tool that owns a folder gives its notes to whatever it uploads.
            if locale.is_from_folder(block) or version == self._newest_on_play:
                yield f"{locale.code}/{_NEW}", general
                return

    def _read(self, lines: Mapping[str, Map], codes: Sequence[str], locale: str) -> dict[str, Declared]:
        """Only the entry that is known to be sent is held to the store's rules. Old changelogs are often too long."""
        sent = chosen_entries(lines, codes).get(locale)
        if not codes and any(map(depends_on_build, lines)):
            sent = None
        entries = {}
        for entry in sorted(lines):
            line = lines[entry]
            if entry == sent:
                declared = self._texts.fields([line], {FIELD: RULE}, locale).get(FIELD)
            elif isinstance(line[FIELD], Unreadable):
                declared = Declared(None, line.origin) if depends_on_build(entry) else None
            else:
                declared = self._texts.unchecked(line, FIELD)
            if declared:
                entries[entry] = declared
        return entries

    def _with_fallbacks(self, release: Map, entries: dict[str, Declared], default: str | None) -> dict[str, Declared]:
        """A locale that falls back takes all of the default locale's entries in place of its own."""
        locales = [*self._app.listing.locales, *map(locale_of, entries)]
        of_default = {entry: text for entry, text in entries.items() if locale_of(entry) == default}
        falling_back = self._reader.falling_back(release, locales, default, bool(of_default))
        kept = {entry: text for entry, text in entries.items() if locale_of(entry) not in falling_back}
        for locale in falling_back:
            kept |= {locale + entry.removeprefix(default or ""): text for entry, text in of_default.items()}
        return kept

    def _watch(
        self,
        version: str,
        entries: Mapping[str, Declared],
        codes: Sequence[str],
        default: str | None,
        is_own: bool,
        address: str,
    ) -> None:
        """Without a binary, both the general notes and the highest changelog are watched. The plan finds the build."""
        if version == self._newest_on_play:
            entries = {entry.removesuffix(f"/{_NEW}"): text for entry, text in entries.items()}
        builds = [codes]
        numbered = [entry.partition("/")[2] for entry in entries if depends_on_build(entry)]
        if numbered and not codes:
            builds.append([max(numbered, key=int)])
        for build in builds:
            chosen = chosen_entries(entries, build)
            if default is None or default not in chosen:
                continue
            # A build's changelog and the notes for any build are not translations of each other.
            by_build = depends_on_build(chosen[default])
            notes = {
                locale: entries[entry]
                for locale, entry in chosen.items()
                if is_own or depends_on_build(entry) == by_build
            }
            self._staleness.watch_notes(self._reader, version, notes, default, is_own, address)
