"""The three-way comparison of what is declared, what is live and what was last agreed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from storeplan.core.change import Approval, Block, Change, FieldChange, Landing, Note
from storeplan.core.diagnostic import Diagnostic
from storeplan.core.evidence import Evidence, Mark, Slot
from storeplan.core.field import Field, Kept
from storeplan.core.kind import Observed, Skip
from storeplan.core.want import Json
from storeplan.planning import unreadable
from storeplan.planning.ownership import by_others, excused, may_replace, others_mark, replaces_others
from storeplan.planning.selection import matches


@dataclass
class Difference:
    observed: list[Observed] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    changes: list[Change] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    faults: list[Diagnostic] = field(default_factory=list)  # Why these changes must not be sent as declared.
    agreed: dict[Slot, Mark] = field(default_factory=dict)  # The baselines that an apply records before it writes.
    # By address and field: the entries of a table that are not declared, and that someone else has set.
    by_others: dict[str, dict[str, Json]] = field(default_factory=dict)
    unselected: set[str] = field(default_factory=set)  # Parts of these changes that differ, and are not in this run.
    renames: list[Change] = field(default_factory=list)  # What would become of the app's name, were it in this run.


def diff(observed: Iterable[Observed], evidence: Evidence, resend: tuple[str, ...] = ()) -> Difference:
    found = Difference(observed := list(observed), evidence)
    managed = {address for address, _ in evidence.marks}
    for each in observed:
        kind, want, seen = each
        if seen.unknown:
            found.changes.append(_change(each, seen.unknown, ()))
            continue
        fields = []
        for name in want.fields:
            spec = kind.field[name]
            gate = seen.gates.get(name, seen.gate)
            if isinstance(gate, Skip):
                found.notes.append(Note(want.address, "skipped", gate.reason))
            elif (
                _differs(each, spec, evidence, found)
                if spec.readable
                else _due(each, spec, evidence, managed, resend, found)
            ):
                fields.append(_field_change(each, spec, gate, evidence))
        if (fields or not seen.exists) and not isinstance(seen.gate, Skip):
            found.changes.append(_change(each, seen.gate, tuple(fields)))
            found.notes += [Note(want.address, "caution", caution) for caution in seen.cautions]
            found.faults += seen.faults
        found.notes += [Note(want.address, "caution", note) for note in seen.notes]
    return found


def _differs(each: Observed, spec: Field, evidence: Evidence, found: Difference) -> bool:
    _, want, seen = each
    slot = want.address, spec.name
    wanted, live = spec.canon(seen.wanted(want, spec.name)), spec.canon(seen.values.get(spec.name))
    if not seen.exists:
        return bool(wanted != spec.canon(None) or wanted != live)
    baseline = evidence.baseline(slot)
    theirs = by_others(spec, slot, live, want.fields[spec.name].value, evidence)
    found.agreed |= others_mark(slot, theirs, evidence)
    if theirs and spec.derives_rest(want):
        found.by_others.setdefault(want.address, {})[spec.name] = theirs
    # The second case is a value that the store is known to keep in a form of its own.
    if wanted == live or (baseline and (wanted, live) == (baseline.value, baseline.other)):
        found.agreed[slot] = Mark(True, wanted, wanted if wanted == live else live, seen.generation)
        return False
    return True


def _due(
    each: Observed, spec: Field, evidence: Evidence, managed: set[str], resend: tuple[str, ...], found: Difference
) -> bool:
    """Whether to send a field that cannot be read back."""
    _, want, seen = each
    slot = want.address, spec.name
    wanted = spec.canon(seen.wanted(want, spec.name))
    if not seen.exists or matches(want.address, resend):
        return True
    if isinstance(spec, Kept) and seen.values.get(spec.name) == wanted:
        return False
    if unreadable.has_changed(each, spec, wanted, evidence, managed) or unreadable.companion_changes(each, spec):
        return True
    baseline = evidence.baseline(slot)
    found.notes.append(unreadable.unverified(want.address, spec, baseline))
    if not baseline:
        found.agreed[slot] = unreadable.on_trust(spec, wanted, seen.generation)
    return False


def _field_change(each: Observed, spec: Field, gate: Landing | Block, evidence: Evidence) -> FieldChange:
    kind, want, seen = each
    value, origin = seen.wanted(want, spec.name), want.fields[spec.name].origin
    before: Json = seen.values.get(spec.name) if spec.readable else None
    live, wanted = spec.canon(before), spec.canon(value)
    needs = spec.approvals(live, wanted) - excused(spec, (want.address, spec.name), live, wanted, evidence)
    needs |= set(seen.needs.get(spec.name, ()))
    # A password must not be sent while the user name that it goes with is held back.
    replaced = [spec, kind.field[spec.goes_with]] if unreadable.companion_changes(each, spec) else [spec]
    if not all(
        may_replace(own, (want.address, own.name), seen, own.canon(seen.wanted(want, own.name)), evidence)
        for own in replaced
    ):
        needs.add(Approval.OVERWRITE)
    if not want.reconvert and replaces_others(spec, (want.address, spec.name), live, wanted, evidence):
        needs.add(Approval.OVERWRITE)
    preapproved = spec.name in seen.preapproved
    if preapproved:
        needs.clear()
    return FieldChange(
        spec.name,
        spec.label,
        spec.shape,
        None if before == "" else before,
        _bare(value),
        str(origin),
        landing=gate if isinstance(gate, Landing) else Landing.DRAFT,
        needs=tuple(approval for approval in Approval if approval in needs),
        blocked=gate if isinstance(gate, Block) else None,
        essential=spec.essential or spec.name in seen.essential,
        detail=seen.details.get(spec.name),
        midway=seen.midway.get(spec.name),
        preapproved=preapproved,
    )


def _bare(value: Json) -> Json:
    """Without the manifest's own list and mapping types, which `asdict` would copy as empty."""
    if isinstance(value, dict):
        return {key: _bare(each) for key, each in value.items()}
    return list(map(_bare, value)) if isinstance(value, list) else value


def _change(each: Observed, gate: Landing | Block, fields: tuple[FieldChange, ...]) -> Change:
    kind, want, seen = each
    change = Change(
        want.address,
        want.address.split("/")[1],
        kind.name,
        kind.label,
        "update" if seen.exists else "create",
        want.key,
        str(want.origin),
        fields,
        landing=gate if isinstance(gate, Landing) else Landing.DRAFT,
        blocked=gate if isinstance(gate, Block) and not seen.exists else None,
        depends_on=seen.depends_on,
        follows=seen.follows,
        awaits=tuple(role.address for role in seen.awaits),
        predicted=seen.predicted,
        generation=seen.generation,
    )
    return replace(change, blocked=seen.unknown) if seen.unknown else replace(change, requests=kind.requests(change))
