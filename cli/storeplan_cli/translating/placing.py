"""Places the translations of a sheet in the manifest, and verifies each on a copy of its files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from storeplan.api import Diagnostics, Field, Keys, Manifest, Origin, Target, Want
from storeplan.core.edit import Edit
from storeplan.editing.commit import Contents
from storeplan.editing.index import ManifestIndex, Patch
from storeplan.editing.placing import PatchSearch
from storeplan.editing.trial import trial_of
from storeplan.editing.values import NewValue
from storeplan.plugins import declare
from storeplan_cli.translating.sheet import Line
from storeplan_cli.translating.texts import KINDS, Book, Text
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
) -> Contents:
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

    index = ManifestIndex(manifest, read(manifest))
    with trial_of(manifest, read) as trial:
        search = PatchSearch(index, trial)
        search.settle([group for each in changed for group in _groups(index, each)])
    for line, texts, _ in changed:
        for reason in filter(None, (search.refused.get((text.want.address, line.field)) for text in texts)):
            found.error("cannot-edit", f"{line.cell}: {reason}", line.origin)
    return search.patch.contents(manifest)


def _groups(index: ManifestIndex, translation: Translation) -> Sequence[Sequence[NewValue]]:
    """A row's stores stay together where one line is likely to serve them all, which saves trials."""
    values = [_Translated(index, translation, text) for text in translation.texts]
    first = values[0]
    if all(each.part.origin == first.part.origin for each in values) and (
        index.users_of(first.part.origin) == {each.edit.want.address for each in values}
        or any(first.shared_line(len(values)))
    ):
        return [values]
    return [[each] for each in values]


def _without_notes(want: Want) -> Want:
    kept = {name: each for name, each in want.fields.items() if (want.kind, name) != ("play.release", "notes")}
    return replace(want, fields=kept)


class _Translated(NewValue):
    def __init__(self, index: ManifestIndex, translation: Translation, text: Text) -> None:
        field, words = text.subject.field, translation.line.words
        value = [each.strip() for each in words.split("\n") if each.strip()] if field == "benefits" else words
        super().__init__(index, Edit(text.want, field, value, text.declared.value), Field(field))
        self._translation, self._text = translation, text

    def shared_line(self, count: int) -> Iterator[Patch]:
        if self._text.keys:
            yield self.at(self._text.keys)
        elif self._translation.everywhere and count == len(self._translation.texts) and (keys := self._shared_block()):
            yield self.at((*keys, *self.part.keys))

    def overrides(self) -> Iterator[Patch]:
        return iter(()) if self._text.keys else super().overrides()

    def _shared_block(self) -> Keys | None:
        """The locale's block for both stores, if it has one or is new on both."""
        noun, _, name = self._text.subject.item.partition(" ")
        keys = ("apps", self.edit.app, *((f"{noun}s", name) if name else (noun,)), "locales")
        if not (locales := self.index.value_at(keys)):
            return None
        written = spelling(self._text.want.key["locale"], locales, STORES[self._text.store])
        if not written and any(text.listed for text in self._translation.texts):
            return None
        return *keys, written or self._text.subject.language
