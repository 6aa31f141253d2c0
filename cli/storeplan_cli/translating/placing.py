"""Hands translations to the write-back, which proves each on a copy of the manifest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from storeplan.api import Diagnostics, Field, Keys, Manifest, Origin, Target, Want
from storeplan.core.edit import Edit
from storeplan.plugins import declare
from storeplan_cli.translating.sheet import Line
from storeplan_cli.translating.texts import KINDS, Book, Text
from storeplan_cli.write_back.drafting import Search
from storeplan_cli.write_back.site import Patch, Site
from storeplan_cli.write_back.trial import Trial
from storeplan_cli.write_back.ways import Value
from storeplan_providers.model.locale_names import spelling
from storeplan_providers.model.stores import STORES

# What a new locale brings along from the defaults.
_MEDIA = ("apple.screenshots", "apple.previews", "play.images")


class Translation(NamedTuple):
    line: Line
    texts: Sequence[Text]
    everywhere: bool  # They are all the stores and platforms that have the field.


def place(
    manifest: Manifest, changed: Sequence[Translation], apps: Sequence[str], locales: Sequence[str], found: Diagnostics
) -> Mapping[Path, bytes | None]:
    def read(manifest: Manifest) -> list[Target]:
        """With a want for each text that is missing too, so that filling one in is a change like any other."""
        targets = declare(manifest)
        texts = [text.want for app in apps for text in Book(manifest, targets, app, locales).texts()]
        others = [
            _without_notes(want) if target.app in apps else want
            for target in targets
            for want in target.wants
            if target.app not in apps or want.kind not in (*KINDS, *_MEDIA)
        ]
        return [Target("", "", "", Origin(""), (*texts, *others))]

    site = Site(manifest, read(manifest))
    with TemporaryDirectory() as scratch:
        search = Search(site, Trial(manifest, Path(scratch), read))
        search.settle([unit for each in changed for unit in _units(site, each)])
    for line, texts, _ in changed:
        for reason in filter(None, (search.refused.get((text.want.address, line.field)) for text in texts)):
            found.error("cannot-edit", f"{line.cell}: {reason}", line.origin)
    return site.contents(search.patch)


def _units(site: Site, translation: Translation) -> Sequence[Sequence[Value]]:
    """A row's stores stay together where one line is likely to serve them all, which saves trials."""
    values = [_Translated(site, translation, text) for text in translation.texts]
    first = values[0]
    if all(each.origin == first.origin for each in values) and (
        site.hearers(first.origin) == {each.edit.want.address for each in values} or any(first.for_all(len(values)))
    ):
        return [values]
    return [[each] for each in values]


def _without_notes(want: Want) -> Want:
    kept = {name: each for name, each in want.fields.items() if (want.kind, name) != ("play.release", "notes")}
    return replace(want, fields=kept)


class _Translated(Value):
    def __init__(self, site: Site, translation: Translation, text: Text) -> None:
        field, words = text.subject.field, translation.line.words
        value = [each.strip() for each in words.split("\n") if each.strip()] if field == "benefits" else words
        super().__init__(site, Edit(text.want, Field(field), value, text.declared.value))
        self._translation, self._text = translation, text

    def for_all(self, count: int) -> Iterator[Patch]:
        if self._text.keys:
            yield self.at(self._text.keys)
        elif self._translation.everywhere and count == len(self._translation.texts) and (keys := self._shared_block()):
            yield self.at((*keys, *self.leaf))

    def overrides(self) -> Iterator[Patch]:
        return iter(()) if self._text.keys else super().overrides()

    def _shared_block(self) -> Keys | None:
        """The locale's block for both stores, if it has one or is new on both."""
        noun, _, name = self._text.subject.item.partition(" ")
        keys = ("apps", self.app, *((f"{noun}s", name) if name else (noun,)), "locales")
        if not (locales := self.site.value_at(keys)):
            return None
        written = spelling(self._text.want.key["locale"], locales, STORES[self._text.store])
        if not written and any(text.listed for text in self._translation.texts):
            return None
        return *keys, written or self._text.subject.language
