"""Chooses for each edit the first way that changes its value and no other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from storeplan.api import BadInput, Manifest, Map
from storeplan.core.change import FieldShape
from storeplan.core.edit import Edit
from storeplan.editing.result import SkippedEdit
from storeplan.plugins import declare
from storeplan.workflows.rewriting import Draft
from storeplan_cli.write_back.media import Media
from storeplan_cli.write_back.play_offers import offer_key
from storeplan_cli.write_back.site import Patch, Site
from storeplan_cli.write_back.trial import Trial
from storeplan_cli.write_back.ways import Value, notes, prices

_NO_PLACE = "There is no line that sets this value and no other. Change it by hand."
_NO_CLEARING = "It would be empty, which a manifest cannot say of it. To leave it to the store, remove its line."
_NO_FILES = "Not all of its files can be had, from the store or from git. Put them back by hand."


def draft(manifest: Manifest, edits: Sequence[Edit], scratch: Path) -> Draft:
    site = Site(manifest, declare(manifest))
    values, left = [], []
    for edit in edits:
        own = _values(site, edit)
        if not own or any(isinstance(each, Media) and each.lacks_files for each in own):
            left.append(SkippedEdit(edit.want.address, edit.spec.name, _NO_FILES if own else _NO_PLACE))
        else:
            values += own
    trial = Trial(manifest, scratch)
    while True:
        search = Search(site, trial)
        search.settle(_together(site, values))
        left += [SkippedEdit(*slot, reason) for slot, reason in search.refused.items()]
        # A table is written whole or not at all, and it may have shared a line with another.
        if not any(each.slot in search.refused for each in search.taken):
            break
        values = [each for each in values if each.slot not in search.refused]
    contents = site.contents(search.patch)
    return Draft(contents, [each.edit for each in search.taken], left)


def _values(site: Site, edit: Edit) -> list[Value]:
    if edit.spec.shape == FieldShape.ASSETS:
        return [Media(site, edit)]
    if edit.spec.shape == FieldShape.PRICES:
        # An amount off is not the price that the manifest gives.
        is_price = isinstance(edit.declared, Map) and edit.spec.name != "amounts_off"
        return prices(site, edit) if is_price and edit.value else []
    if (edit.want.kind, edit.spec.name) == ("play.release", "notes"):
        return notes(site, edit)
    return [offer_key(site, edit) or Value(site, edit)]


def _together(site: Site, values: Sequence[Value]) -> list[list[Value]]:
    """All who hear one line go together if they are all to get the same value, so that the line can stay shared."""
    alike = defaultdict(list)
    for each in values:
        alike[site.spot(each.origin), repr(each.new), each.leaf[-1]].append(each)
    return [
        unit for own in alike.values() for unit in ([own] if _own_their_place(site, own) else ([each] for each in own))
    ]


def _own_their_place(site: Site, unit: Sequence[Value]) -> bool:
    return site.hearers(unit[0].origin) <= {each.edit.want.address for each in unit}


class Search:
    """A trial reads the whole manifest, so edits are tried all at once, and by halves only where that fails."""

    def __init__(self, site: Site, trial: Trial) -> None:
        self._site, self._trial = site, trial
        self.patch = Patch()
        self.taken: list[Value] = []
        self.refused: dict[tuple[str, str], str] = {}

    def settle(self, units: Sequence[Sequence[Value]]) -> None:
        if len(units) == 1:
            self._settle_one(units[0])
        elif units:
            best = Patch.joined(next(self._ways(unit), Patch()) for unit in units)
            if self._fault(best, list(chain(*units))):
                self.settle(units[: len(units) // 2])
                self.settle(units[len(units) // 2 :])

    def _settle_one(self, unit: Sequence[Value]) -> None:
        faults = []
        for patch in self._ways(unit):
            if not (fault := self._fault(patch, unit)):
                return
            faults.append(fault)
        if len(unit) > 1:
            self.settle([[each] for each in unit])
        else:
            self.refused[unit[0].slot] = next((each for each in faults if each != _NO_PLACE), _NO_PLACE)

    def _ways(self, unit: Sequence[Value]) -> Iterator[Patch]:
        if _own_their_place(self._site, unit):
            yield from unit[0].in_place()
        yield from unit[0].for_all(len(unit))
        if len(unit) == 1:
            yield from unit[0].overrides()

    def _fault(self, patch: Patch, values: Sequence[Value]) -> str:
        """Takes the patch on, and returns nothing, if it does just what it is meant to."""
        patch, values = Patch.joined([self.patch, patch]), [*self.taken, *values]
        try:
            declared, errors = self._trial.outcome(self._site.contents(patch, unchanged_too=True))
        except BadInput as fault:
            declared, errors = {}, list(fault.diagnostics)
        if errors and errors[0].code in ("unknown-key", "cannot-edit"):
            return _NO_PLACE
        if errors:
            return _NO_CLEARING if not values[-1].new else f"A manifest may not hold it. {errors[0].message}"
        before, meant = self._trial.values, {slot for each in values for slot in each.touches}
        if (
            declared.keys() - meant != before.keys() - meant
            or any(declared[slot] != before[slot] for slot in before.keys() - meant)
            or not all(each.slot in declared and each.is_met(declared[each.slot]) for each in values)
        ):
            return _NO_PLACE
        self.patch, self.taken = patch, values
        return ""
