"""Drift in the entries of a table that the manifest does not name, such as a converted price changed in a console.

A plan leaves such an entry alone, so it has no change for it. It is drift all the same, and `pull` can declare it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from storeplan.core.change import Change, FieldChange, Landing
from storeplan.core.drift import Drifted
from storeplan.core.evidence import Evidence
from storeplan.core.kind import Observed
from storeplan.core.want import Json
from storeplan.planning.diff import diff
from storeplan.planning.sides import classify

Entries = Mapping[str, Json]


def drifted(
    observed: Observed, change: Change | None, evidence: Evidence, by_others: Mapping[str, Entries]
) -> Iterator[Drifted]:
    """`by_others` has, by field, the entries that someone else has set. The rest of a change is judged without them."""
    for name, entries in by_others.items():
        yield _in_the_store(observed, name, entries, evidence)
    if change and by_others:
        observed = _without(observed, by_others)
        needs = {each.name: each.needs for rest in diff([observed], evidence).changes for each in rest.fields}
        fields = tuple(replace(each, needs=needs[each.name]) for each in change.fields if each.name in needs)
        change = replace(change, fields=fields) if fields else None
    if change:
        yield from classify(change, observed, evidence)


def _in_the_store(observed: Observed, name: str, entries: Entries, evidence: Evidence) -> Drifted:
    kind, want, _ = observed
    spec, baseline = kind.field[name], evidence.baseline((want.address, name))
    # Once an apply has carried an entry along, the baseline has the new value and the old one is not known.
    known = baseline.value if baseline else {}
    ours = {key: known[key] for key, value in entries.items() if known.get(key, value) != value}
    origin = str(want.fields[name].origin)
    own = FieldChange(
        name, spec.label, spec.shape, entries, ours, origin, Landing.LIVE, detail=spec.rows(entries, ours)
    )
    store = want.address.split("/")[1]
    change = Change(want.address, store, kind.name, kind.label, "update", want.key, origin, (own,), Landing.LIVE)
    return Drifted(change, own, "store", ours, undeclared=True)


def _without(observed: Observed, by_others: Mapping[str, Entries]) -> Observed:
    _, want, seen = observed

    def rest(name: str, table: Entries) -> Entries:
        return {key: value for key, value in table.items() if key not in by_others[name]}

    values = {name: rest(name, seen.values[name]) for name in by_others}
    resolved = {name: rest(name, seen.wanted(want, name)) for name in by_others}
    seen = replace(seen, values={**seen.values, **values})
    return observed._replace(seen=seen.with_per_field(resolved={**seen.per_field.resolved, **resolved}))
