"""Places edits in a manifest: finds for each the first patch that changes its value and no other.

Say that `defaults` gives ten locales one subtitle, and the German one was edited in a console. Changing that line would
change all ten, so German gets an override. If all ten got the same edit, the shared line changes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from storeplan.core.change import FieldShape
from storeplan.core.diagnostic import BadInput
from storeplan.core.edit import Edit
from storeplan.core.evidence import Slot
from storeplan.editing.index import ManifestIndex, Patch
from storeplan.editing.media import NewMediaSet
from storeplan.editing.result import Placed, SkippedEdit
from storeplan.editing.trial import Trial, trial_of
from storeplan.editing.values import NewValue
from storeplan.manifest.load import Manifest
from storeplan.plugins import declare, kind_of

Group = Sequence[NewValue]  # Values that one patch is to write together.

_NO_PLACE = "There is no line that sets this value and no other. Change it by hand."
_NO_CLEARING = "It would be empty, which a manifest cannot say of it. To leave it to the store, remove its line."
_NO_FILES = "Not all of its files can be had, from the store or from git. Put them back by hand."


def place(manifest: Manifest, found: Sequence[Edit | SkippedEdit]) -> Placed:
    """Nothing is written yet. What the caller has skipped already is passed on, to be reported with the rest."""
    edits = [each for each in found if isinstance(each, Edit)]
    skipped = [each for each in found if isinstance(each, SkippedEdit)]
    if not edits:
        return Placed(skipped=skipped)
    index = ManifestIndex(manifest, declare(manifest))
    values: list[NewValue] = []
    for edit in edits:
        own = _values_of(index, edit)
        if not own:
            advice = kind_of(edit.want).field[edit.field].by_hand or _NO_PLACE
            skipped.append(SkippedEdit(edit.want.address, edit.field, advice))
        elif isinstance(own[0], NewMediaSet) and own[0].lacks_files:
            skipped.append(SkippedEdit(edit.want.address, edit.field, _NO_FILES))
        else:
            values += own
    with trial_of(manifest) as trial:
        while True:
            search = PatchSearch(index, trial)
            search.settle(_grouped(index, values))
            skipped += [SkippedEdit(*slot, reason) for slot, reason in search.refused.items()]
            # A field is written whole or not at all. If only some parts of one were taken, start again without it.
            if not any(each.slot in search.refused for each in search.taken):
                break
            values = [each for each in values if each.slot not in search.refused]
    contents = dict(sorted(search.patch.contents(manifest).items()))
    return Placed(contents, list(dict.fromkeys(each.slot for each in search.taken)), skipped)


def _values_of(index: ManifestIndex, edit: Edit) -> list[NewValue]:
    kind = kind_of(edit.want)
    spec = kind.field[edit.field]
    if spec.shape == FieldShape.ASSETS:
        return [NewMediaSet(index, edit, spec)]
    parts = kind.parts_of(edit, index.manifest.tree["apps"][edit.app])
    if parts is not None:
        return [NewValue(index, edit, spec, part) for part in parts]
    # No manifest has a store's whole table of prices as one value.
    return [] if spec.shape == FieldShape.PRICES else [NewValue(index, edit, spec)]


def _grouped(index: ManifestIndex, values: Sequence[NewValue]) -> list[Group]:
    """The users of one line go together if all of them are to get the same value. Then the line can stay shared."""
    alike = defaultdict(list)
    for each in values:
        alike[index.source_of(each.part.origin), repr(each.part.value), each.part.keys[-1]].append(each)
    groups: list[Group] = []
    for group in alike.values():
        groups += [group] if _are_only_users(index, group) else [[each] for each in group]
    return groups


def _are_only_users(index: ManifestIndex, group: Group) -> bool:
    return index.users_of(group[0].part.origin) <= {each.edit.want.address for each in group}


class PatchSearch:
    """Builds up `patch`. Each trial reads the whole manifest, so it tries all groups at once, and then by halves."""

    def __init__(self, index: ManifestIndex, trial: Trial) -> None:
        self._index, self._trial = index, trial
        self.patch = Patch()
        self.taken: list[NewValue] = []
        self.refused: dict[Slot, str] = {}

    def settle(self, groups: Sequence[Group]) -> None:
        if len(groups) == 1:
            self._settle_one(groups[0])
        elif groups:
            best = Patch.joined(next(self._patches(group), Patch()) for group in groups)
            if self._take(best, list(chain(*groups))) is not None:
                self.settle(groups[: len(groups) // 2])
                self.settle(groups[len(groups) // 2 :])

    def _settle_one(self, group: Group) -> None:
        reasons = []
        for patch in self._patches(group):
            if (reason := self._take(patch, group)) is None:
                return
            reasons.append(reason)
        if len(group) > 1:
            self.settle([[each] for each in group])
        else:
            self.refused[group[0].slot] = next((each for each in reasons if each != _NO_PLACE), _NO_PLACE)

    def _patches(self, group: Group) -> Iterator[Patch]:
        if _are_only_users(self._index, group):
            yield from group[0].in_place()
        yield from group[0].shared_line(len(group))
        if len(group) == 1:
            yield from group[0].overrides()

    def _take(self, patch: Patch, group: Group) -> str | None:
        """Adds the patch if it does just what is meant. Otherwise returns the reason why not."""
        patch, values = Patch.joined([self.patch, patch]), [*self.taken, *group]
        try:
            after, errors = self._trial.result_with(patch.contents(self._index.manifest))
        except BadInput as fault:
            after, errors = {}, list(fault.diagnostics)
        if errors and errors[0].code in ("unknown-key", "cannot-edit"):
            return _NO_PLACE
        if errors:
            return f"A manifest may not hold it. {errors[0].message}" if group[-1].part.value else _NO_CLEARING
        meant = {slot for each in values for slot in each.touches}
        others_before, others_after = (
            {slot: value for slot, value in declared.items() if slot not in meant}
            for declared in (self._trial.before.values, after)
        )
        is_met = all(each.slot in after and each.part.is_met(after[each.slot]) for each in values)
        if not is_met or others_before != others_after:
            return _NO_PLACE
        self.patch, self.taken = patch, values
        return None
