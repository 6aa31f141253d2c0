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
from storeplan.plugins import declare, kind_of
from storeplan_cli.translating.sheet import Line
from storeplan_cli.translating.texts import TEXT_KINDS, AppTexts, SheetText
from storeplan_providers.model.layouts import InListing
from storeplan_providers.model.locale_names import spelling
from storeplan_providers.model.stores import STORES


class Translation(NamedTuple):
    line: Line
    texts: Sequence[SheetText]
    everywhere: bool  # Whether `texts` covers every store and platform that has the field.


def place(
    manifest: Manifest, changed: Sequence[Translation], apps: Sequence[str], locales: Sequence[str], found: Diagnostics
) -> Contents:
    def read(manifest: Manifest) -> list[Target]:
        """The wants, with one for each text that is missing too. So filling one in is a change like any other."""
        targets = declare(manifest)
        books = {app: AppTexts(manifest, targets, app, locales) for app in apps}
        wants = [text.want for book in books.values() for text in book.texts()]
        for target in targets:
            wants += _other_wants(target, books[target.app]) if target.app in books else target.wants
        return [Target("", "", "", Origin(""), tuple(wants))]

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


def _other_wants(target: Target, texts: AppTexts) -> Iterator[Want]:
    """What no translation may change. The listing's media may, since a new locale gets them from the defaults."""
    if target.store not in TEXT_KINDS:
        yield from target.wants
        return
    with_text, repeats_notes = texts.kind_names(target.store), TEXT_KINDS[target.store].repeats_notes
    for want in target.wants:
        if want.kind not in with_text and not isinstance(kind_of(want).layout, InListing):
            yield replace(want, fields={n: each for n, each in want.fields.items() if (want.kind, n) != repeats_notes})


class _Translated(NewValue):
    def __init__(self, index: ManifestIndex, translation: Translation, text: SheetText) -> None:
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
