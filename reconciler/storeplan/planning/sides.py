"""On which side each difference of a plan arose: in git, in the store, or in both."""

from collections.abc import Iterator
from typing import NamedTuple

from storeplan.core.change import Approval, Change, Doubt, FieldChange, FieldShape
from storeplan.core.drift import EXISTENCE, Drifted, Side
from storeplan.core.evidence import Evidence
from storeplan.core.field import Field
from storeplan.core.kind import Observed
from storeplan.core.want import Json


class _Agreement(NamedTuple):
    """Where the manifest and the store last agreed."""

    value: Json
    declared_still: bool  # The manifest still declares that value.
    certain: bool  # Nothing of ours has touched the field since, so any other live value is someone else's.


def classify(change: Change, observed: Observed, evidence: Evidence) -> Iterator[Drifted]:
    if not observed.kind.in_store:
        return
    if observed.seen.unknown:
        yield Drifted(change, _existence(change), "unknown")
        return
    for each in change.fields or [_existence(change)]:
        spec = observed.kind.field.get(each.name)
        if each.doubt is Doubt.UNREADABLE:
            continue  # What cannot be read back has not drifted. A note says that it cannot be verified.
        if each.preapproved:
            continue  # The manifest allows both values, and the next apply takes the step.
        if spec and spec.has_lapsed(each.before):
            yield Drifted(change, each, "due")
            continue
        agreement = _agreement(spec, observed, evidence) if spec and spec.readable else None
        block = each.blocked or change.blocked
        waits = bool(block and (block.waiting_helps or block.in_review))
        side = _side(each, agreement, waits or evidence.has_base or evidence.knows_app)
        yield Drifted(change, each, side, agreement.value if agreement else None, waits and side == "git")


def _existence(change: Change) -> FieldChange:
    """Stands in for the fields of a resource that has none."""
    return FieldChange(EXISTENCE, change.label, FieldShape.VALUE, None, True, change.origin, change.landing)


def _side(each: FieldChange, agreement: _Agreement | None, informed: bool) -> Side:
    if agreement and agreement.declared_still and agreement.certain:
        return "store"
    if Approval.OVERWRITE not in each.needs:
        # With no evidence at all, a value that was never sent looks like one that someone has removed.
        return "git" if informed else "unknown"
    if not agreement or each.doubt:
        return "unknown"
    return "store" if agreement.declared_still else "both"


def _agreement(spec: Field, observed: Observed, evidence: Evidence) -> _Agreement | None:
    _, want, seen = observed
    slot = want.address, spec.name
    if baseline := evidence.baseline(slot):
        live, wanted = spec.canon(seen.values.get(spec.name)), spec.canon(seen.wanted(want, spec.name))
        # Of a table, only the entries that differ from the store's matter.
        still = spec.alike(spec.contested(wanted, live), baseline.value)
        if baseline.counts or still:
            untouched = len(evidence.marks[slot]) == 1 and baseline.generation == seen.generation
            moved = not seen.predicted and not spec.alike(baseline.stored, live)
            return _Agreement(baseline.value, still, untouched and moved)
    if slot in evidence.at_base:
        value = spec.canon(evidence.at_base[slot])
        return _Agreement(value, value == spec.canon(want.fields[spec.name].value), False)
    return None
