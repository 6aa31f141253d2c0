"""The ways in which one value could be written, best first: where it stands, or as an override."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from storeplan.api import Json, Keys, Map, Origin, tidy
from storeplan.core.edit import Edit
from storeplan.editing.side_files import SideFiles, fits_a_file
from storeplan.manifest.templates import literal
from storeplan_cli.write_back import places
from storeplan_cli.write_back.site import Patch, Site
from storeplan_providers.model.locale_names import spelling
from storeplan_providers.model.stores import PLAY
from storeplan_providers.model.versions import rank
from storeplan_providers.play.notes import locale_of


class Value:
    """One thing to write: a whole field, unless a subclass says otherwise."""

    def __init__(self, site: Site, edit: Edit) -> None:
        self.site, self.edit = site, edit
        self.slot = edit.want.address, edit.spec.name
        self.app = edit.want.address.partition("/")[0]
        self.origin: Origin = edit.origin
        self.new: Json = edit.value if edit.pulled is None else edit.pulled
        if self.new is None:
            self.new = places.layout_of(edit.want).nothing
        self.leaf = places.leaf(edit)
        self.touches = {self.slot}  # The fields that may change with it.

    def is_met(self, declared: Json) -> bool:
        if self.new != self.edit.value:  # Only the store can resolve the short form. The plan afterwards does.
            return bool(declared != self.edit.declared)
        return bool(self.edit.spec.canon(declared) == self.edit.spec.canon(self.new))

    def in_place(self) -> Iterator[Patch]:
        if self.origin.template:
            return
        keys = self.site.keys_at(self.app, self.origin)
        if keys and self._is_set_at(keys):
            yield self.at(keys)
        elif not keys and not self.origin.column and isinstance(self.new, str) and fits_a_file(tidy(self.new)):
            path = Path(self.origin.file)
            if path.suffix.lower() != ".json":
                text = literal(tidy(self.new)) if self.origin.app else tidy(self.new)
                yield Patch(files={path: _refilled(path.read_bytes().decode(), text).encode()})

    def _is_set_at(self, keys: Keys) -> bool:
        """A field that follows from another key, as an attached build does from `ipa`, has that key's origin."""
        return bool(keys[-1] == self.leaf[-1] or self.site.value_at(keys) == self.edit.declared)

    def for_all(self, count: int) -> Iterator[Patch]:
        """One new line for this value and the others that go with it, `count` in all."""
        return iter(())

    def overrides(self) -> Iterator[Patch]:
        for block in places.blocks(self.edit.want, self.slot[1], self.site.manifest.tree):
            yield self.at((*block, *self.leaf))

    def at(self, keys: Keys) -> Patch:
        old, new = self.site.value_at(keys), self.new
        if isinstance(new, str) and "\n" in new and not isinstance(old, str) and fits_a_file(tidy(new)):
            templated = self.site.manifest.tree["apps"][self.app].origin.app
            text = literal(tidy(new)) if templated else tidy(new)
            path, content = SideFiles(self.site.manifest.files.folder).add_text(keys[1:], text), f"{text}\n".encode()
            return Patch({keys: {"file": self.site.name_at(keys, path)}}, {path: content})
        return Patch({keys: _in_the_form_of(old, new)})


class Price(Value):
    """One territory of a table."""

    def __init__(self, site: Site, edit: Edit, territory: str) -> None:
        super().__init__(site, edit)
        self._territory = territory
        self.origin, self.new = edit.declared.at.get(territory, edit.origin), edit.value.get(territory, False)
        self.leaf = ("price",) if territory == edit.want.options.get("base") else ("prices", territory)

    def is_met(self, declared: Json) -> bool:
        return bool((declared or {}).get(self._territory, False) == self.new)

    def _is_set_at(self, keys: Keys) -> bool:
        return self._territory not in (*self.edit.want.options.get("by_policy", ()), *self.edit.pinned)


def prices(site: Site, edit: Edit) -> list[Value]:
    """What the manifest fixes, or is to. The other territories count as done while the base has its declared price."""
    moved = [each for each in edit.declared if edit.value.get(each) != edit.replaces.get(each)]
    if edit.want.options.get("base") in moved:  # A policy would derive its prices anew.
        moved += [each for each in edit.want.options.get("by_policy", ()) if each in edit.declared]
    return [Price(site, edit, each) for each in dict.fromkeys([*moved, *edit.pinned])]


class Note(Value):
    """One entry of a Google Play release's notes, which stands in the release, in the listing or in a changelog."""

    def __init__(self, site: Site, edit: Edit, entry: str) -> None:
        super().__init__(site, edit)
        self._entry, self._code, self._goal = entry, locale_of(entry), edit.spec.canon(edit.value)
        self.origin, self.new, self.leaf = edit.declared.at[entry], self._goal.get(self._code), ("release_notes",)

    def is_met(self, declared: Json) -> bool:
        """All locales share one field, so that the others must be guarded here."""
        now, old = self.edit.spec.canon(declared), self.edit.spec.canon(self.edit.declared)
        return now.get(self._entry) == self.new and all(
            now.get(entry) in (old.get(entry), self._goal.get(locale_of(entry))) for entry in {*now, *old}
        )

    def _is_set_at(self, keys: Keys) -> bool:
        return True

    def overrides(self) -> Iterator[Patch]:
        tree = self.site.manifest.tree
        written = spelling(self._code, tree["apps"][self.app].child("listing").child("locales"), PLAY)
        key = {"locale": self._code, "written_as": written or self._code}
        listing = replace(self.edit.want, kind="play.listing", key=key)
        for block in places.blocks(listing, "release_notes", tree):
            yield self.at((*block, *self.leaf))
        track = ("apps", self.app, "releases", self.edit.want.key["version"], "play")
        if isinstance(self.site.value_at(track), Map):
            yield self.at((*track, *self.leaf, written or self._code))


def notes(site: Site, edit: Edit) -> list[Value]:
    """Only of the locales that the manifest gives notes to."""
    new, old = edit.spec.canon(edit.value), edit.spec.canon(edit.replaces)
    # The entry in force is the one with the text that the plan would send. A build's own comes before a general one.
    in_force = {}
    for entry in sorted(edit.declared, key=lambda each: rank(each.partition("/")[2])):
        if (edit.declared[entry] or None) == old.get(locale_of(entry)):
            in_force[locale_of(entry)] = entry
    return [Note(site, edit, entry) for code, entry in in_force.items() if new.get(code) != old.get(code)]


def _refilled(old: str, text: str) -> str:
    """With the old file's byte-order mark, its line ends, and the blank space around its text."""
    head, tail = old[: len(old) - len(old.lstrip("\ufeff").lstrip())], old[len(old.rstrip()) :]
    return head + (text.replace("\n", "\r\n") if "\r\n" in old else text) + tail


def _in_the_form_of(old: Any, new: Json) -> Json:
    """Keywords stay a list, unless the store's have spaces that a list would drop."""
    if isinstance(old, bool) and new is None:
        return False
    if isinstance(old, list) and isinstance(new, str) and not re.search(r"\s,|,\s|,,|^,|,$", new):
        return new.split(",")
    return new
