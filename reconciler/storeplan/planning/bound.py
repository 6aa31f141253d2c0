"""An approved plan is an upper bound on what a later look at the store may send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from storeplan.core.change import UNKNOWN, Approval, Block, Change, FieldChange, FieldShape
from storeplan.core.faults import Stale
from storeplan.core.field import Field
from storeplan.core.kind import Kind
from storeplan.core.want import Json

OUTSIDE = Block("It is not in the approved plan.", "Plan again to include it.")


def bound(
    fresh: Iterable[Change], approved: Iterable[Change], kinds: Mapping[str, Kind[Any]], ahead: bool = False
) -> list[Change]:
    """The fresh changes, with everything that was not approved blocked. Raises `Stale` if the store has moved on.

    With `ahead`, the approval was given at an earlier commit, perhaps before the build existed. Such a change is judged
    only once it can be sent, and what the approval left `UNKNOWN` is then taken from the fresh change.
    """
    by_address = {change.address: change for change in approved if not change.blocked}
    bounded = []
    for change in fresh:
        old = by_address.get(change.address)
        if any(each.preapproved for each in change.fields):
            change, old = _with_preapproved(change, old, ahead)
            if not change.fields:
                continue
        cannot_be_sent = change.blocked or (change.fields and not change.sendable)
        if old is None:
            bounded.append(replace(change, blocked=change.blocked or OUTSIDE))
        elif ahead and cannot_be_sent:
            bounded.append(change)
        else:
            old = _caught_up(old, change) if ahead else old
            bounded.append(_bounded_change(change, old, kinds[change.kind].field, ahead))
    return bounded


def _bounded_change(fresh: Change, old: Change, specs: Mapping[str, Field], ahead: bool) -> Change:
    if fresh.action == "create" and old.action == "update":
        raise Stale(f"{fresh.address} is no longer in the store.")
    if fresh.generation != old.generation:
        raise Stale(f"{fresh.address} was planned for {old.generation}, and now belongs to {fresh.generation}.")
    # A plan saved by an older release lacks the derived fields. Leave those out instead of blocking them.
    planned = {each.name for each in old.fields}
    kept = [each for each in fresh.fields if each.name in planned or each.essential or not specs[each.name].derived]
    return replace(fresh, fields=tuple(_bounded_field(each, old, specs[each.name], ahead) for each in kept))


def _with_preapproved(fresh: Change, old: Change | None, ahead: bool) -> tuple[Change, Change | None]:
    """Adjusts the fresh change and the approved one for a step that an earlier apply approved, and that is now due.

    A pipeline (`ahead`) takes the step whatever its plans show. A saved plan without it leaves it to the next apply.
    """
    due = {each.name: each for each in fresh.fields if each.preapproved}
    if ahead:
        others = [each for each in old.fields if each.name not in due] if old else []
        steps = [replace(each, blocked=None) for each in due.values()]
        return fresh, replace(old if old and others else fresh, blocked=None, fields=(*others, *steps))
    shown = {each.name: each.after for each in old.sendable} if old else {}
    kept = tuple(each for each in fresh.fields if each.name not in due or shown.get(each.name) == each.after)
    return replace(fresh, fields=kept), old


def _caught_up(old: Change, fresh: Change) -> Change:
    """The approved change with its `UNKNOWN` parts filled in. Prose is left alone: it may contain those words."""
    now = {each.name: each.after for each in fresh.sendable if each.shape != FieldShape.TEXT}
    fields = (replace(each, after=filled(each.after, now.get(each.name, each.after))) for each in old.fields)
    return replace(old, fields=tuple(fields), generation=filled(old.generation, fresh.generation))


def filled(approved: Json, fresh: Json) -> Json:
    """The approved value, with what it left `UNKNOWN` taken from the fresh one where all the rest agrees."""
    if approved == UNKNOWN:
        return fresh
    if isinstance(approved, list) and isinstance(fresh, list):
        return [_filled_entry(old, fresh) for old in approved]
    if _has_unknown(approved) and isinstance(fresh, str):
        before, _, after = approved.partition(UNKNOWN)
        if re.fullmatch(rf"{re.escape(before)}\S+{re.escape(after)}", fresh):
            return fresh
    return approved


def _filled_entry(approved: Json, fresh: list[Json]) -> Json:
    if not _has_unknown(approved):
        return approved
    return next((each for each in fresh if filled(approved, each) == each), approved)


def _has_unknown(value: Json) -> bool:
    return isinstance(value, str) and UNKNOWN in value


def _bounded_field(fresh: FieldChange, old: Change, spec: Field, ahead: bool) -> FieldChange:
    approved = next((each for each in old.sendable if each.name == fresh.name), None)
    if approved is None:
        return replace(fresh, blocked=fresh.blocked or OUTSIDE)
    check_start(old, approved, spec, fresh.before, fresh.after)
    settled = set(spec.excused(spec.canon(approved.before), spec.canon(fresh.before), spec.canon(fresh.after)))
    # `overwrite` was judged when people read the plan, so it is not asked for again. The exception is a pipeline: its
    # pull request was planned without the state, and only this run can see that someone has put an old value back.
    if not (ahead and spec.readable and spec.canon(fresh.before) == spec.canon(approved.before)):
        settled.add(Approval.OVERWRITE)
    needs = {*approved.needs, *(each for each in fresh.needs if each not in settled)}
    return replace(fresh, needs=tuple(approval for approval in Approval if approval in needs))


def check_start(change: Change, planned: FieldChange, spec: Field, live_value: Json, wanted: Json) -> None:
    """Raises `Stale` unless the live value is where the change starts, or where it stopped when it was cut off."""
    before, live, after = map(spec.canon, (planned.before, live_value, planned.after))
    if not spec.within(live, spec.canon(wanted), after):
        raise Stale(f"{change.address}: `{planned.name}` would now get another value than the plan showed.")
    live = spec.contested(spec.contested(live, spec.canon(wanted)), spec.canon(planned.midway))
    if not spec.readable or spec.alike(live, before) or spec.alike(live, after) or spec.between(before, live, after):
        return
    if change.predicted and (spec.resets or live == spec.canon(None)):
        return  # The plan could only guess whether the store would copy it.
    raise Stale(f"{change.address}: `{planned.name}` has changed in the store since the plan was made.")
