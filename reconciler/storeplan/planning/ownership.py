"""Whose a live value is. Replacing one that is not known to be ours needs `overwrite`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from storeplan.core.change import Approval
from storeplan.core.evidence import Evidence, Mark, Slot
from storeplan.core.field import Field
from storeplan.core.kind import Observed, Seen
from storeplan.core.want import Json


def may_replace(field: Field, slot: Slot, seen: Seen, wanted: Json, evidence: Evidence) -> bool:
    if not field.readable:
        # Nothing shows what the store has, but a baseline from a newer commit shows that this would revert it.
        baseline = evidence.baseline(slot)
        return not (seen.exists and baseline and not baseline.counts and baseline.value != wanted)
    whole = field.canon(seen.values.get(field.name))
    live = field.contested(whole, wanted)
    marks = evidence.marks.get(slot, ())
    # Writes that were cut off one after another each leave some entries of a table.
    rest = reduce(field.contested, (mark.value for mark in marks if mark.counts and not mark.agreed), live)
    history = [field.canon(value) for value in (*evidence.history.get(slot, ()), *seen.recalled.get(field.name, ()))]
    if (
        field.alike(live, wanted)
        or any(mark.counts and _explains(field, mark, part) for mark in marks for part in (live, rest))
        or any(field.follows_from(live, value) or field.between(value, live, wanted) for value in history)
    ):
        return True
    if field.name in seen.unset:
        # Unless we have seen another value there, which someone has since taken back.
        baseline = evidence.baseline(slot)
        return not baseline or baseline.generation != seen.generation
    return field.fills(live, wanted) and not _emptied(field, slot, seen, whole, evidence)


def since_baselines(evidence: Evidence, observed: Iterable[Observed]) -> Evidence:
    """For state no older than the base. Only someone else can have put back a value from before a baseline."""
    history = dict(evidence.history)
    for kind, want, seen in observed:
        for name in want.fields:
            slot = want.address, name
            if (mark := evidence.baseline(slot)) and mark.counts and mark.generation == seen.generation:
                held = [kind.field[name].canon(value) for value in history.get(slot, ())]
                if mark.value in held:
                    history[slot] = history[slot][held.index(mark.value) :]
    return replace(evidence, history=history)


def by_others(field: Field, slot: Slot, live: Json, declared: Json, evidence: Evidence) -> dict[str, Json]:
    """The entries that someone else has changed, and that we only carry along.

    Entries that moved together with a declared one are taken to follow from it, whoever applied it.
    """
    carried, baseline = field.carried(live, declared), evidence.baseline(slot)
    known = evidence.baseline(_others_slot(slot))
    theirs = {key: value for key, value in carried.items() if known and known.value.get(key) == value}
    if carried and baseline:
        unexplained = reduce(field.contested, (mark.value for mark in evidence.marks[slot]), live)
        moved = {key: value for key, value in unexplained.items() if key in baseline.value}
        theirs |= moved if moved.keys() <= carried.keys() else {}
    return theirs


def others_mark(slot: Slot, theirs: Json, evidence: Evidence) -> dict[Slot, Mark]:
    """Keeps what `by_others` has found, so that no later baseline makes those entries ours."""
    known = evidence.baseline(own := _others_slot(slot))
    return {own: Mark(True, theirs, None)} if theirs != (known.value if known else {}) else {}


def replaces_others(field: Field, slot: Slot, live: Json, wanted: Json, evidence: Evidence) -> bool:
    known = evidence.baseline(_others_slot(slot))
    return bool(known and known.value.items() & field.contested(live, wanted).items())


def _others_slot(slot: Slot) -> Slot:
    return slot[0], f"{slot[1]} (by others)"


def excused(field: Field, slot: Slot, live: Json, wanted: Json, evidence: Evidence) -> set[Approval]:
    """Finishing a write of ours needs no class that starting it did not."""
    marks = evidence.marks.get(slot, ())
    history = [field.canon(value) for value in evidence.history.get(slot, ())]
    starts = [mark.other for mark in marks if mark.counts and not mark.agreed and mark.value == wanted]
    # A live value that was once declared is where a write ended, however much it looks like one in progress.
    starts += [] if live in history else history
    return {approval for start in starts for approval in field.excused(start, live, wanted)}


def _explains(field: Field, mark: Mark, live: Json) -> bool:
    if field.alike(live, mark.value):
        return True
    if mark.agreed:
        return field.alike(live, mark.other)
    return not field.alike(live, mark.other) and field.between(mark.other, live, mark.value)


def _emptied(field: Field, slot: Slot, seen: Seen, live: Json, evidence: Evidence) -> bool:
    """Whether what is missing was once there, in this same generation."""
    if baseline := evidence.baseline(slot):
        if baseline.generation != seen.generation:
            return False
        # A baseline that does not count here may be a newer commit's, which took the value out on purpose.
        return not field.fills(baseline.value, live) or (not baseline.counts and field.alike(live, baseline.value))
    if slot in evidence.at_base and not seen.predicted and not field.resets:
        return not field.fills(field.canon(evidence.at_base[slot]), live)
    return False
