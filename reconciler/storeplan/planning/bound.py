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
    """The fresh changes, with all that was not approved blocked. What is done already is not among them.

    What was approved `ahead` is judged only once it can be sent, and takes the build that it could not name.
    """
    by_address = {change.address: change for change in approved if not change.blocked}
    bounded = []
    for change in fresh:
        old = by_address.get(change.address)
        if any(each.preapproved for each in change.fields):
            change, old = _with_preapproved(change, old, ahead)
            if not change.fields:
                continue
        if old is None:
            bounded.append(replace(change, blocked=change.blocked or OUTSIDE))
            continue
        if ahead and (change.blocked or (change.fields and not change.sendable)):
            bounded.append(change)
            continue
        old = _caught_up(old, change) if ahead else old
        if change.action == "create" and old.action == "update":
            raise Stale(f"{change.address} is no longer in the store.")
        if change.generation != old.generation:
            raise Stale(f"{change.address} was planned for {old.generation}, and now belongs to {change.generation}.")
        specs, planned = kinds[change.kind].field, {each.name for each in old.fields}
        # A plan from an older release lacks the fields that only spell out what others come to.
        shown = (
            each for each in change.fields if each.name in planned or each.essential or not specs[each.name].derived
        )
        fields = tuple(_bounded(each, old, specs[each.name], ahead) for each in shown)
        bounded.append(replace(change, fields=fields))
    return bounded


def _with_preapproved(fresh: Change, old: Change | None, ahead: bool) -> tuple[Change, Change | None]:
    """The fresh change and the approved one, where time has made a step due that was approved long ago.

    A pipeline takes that step whatever its plans show. A saved plan without it leaves it to the next apply.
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
    now = {
        each.name: each.after for each in fresh.sendable if each.shape != FieldShape.TEXT
    }  # People's words stay words.
    fields = (replace(each, after=filled(each.after, now.get(each.name, each.after))) for each in old.fields)
    return replace(old, fields=tuple(fields), generation=filled(old.generation, fresh.generation))


def filled(approved: Json, fresh: Json) -> Json:
    """The approved value, with what it left `UNKNOWN` taken from the fresh one where all the rest agrees."""
    if approved == UNKNOWN:
        return fresh
    if isinstance(approved, list) and isinstance(fresh, list):
        return [next((new for new in fresh if filled(old, new) == new), old) if _open(old) else old for old in approved]
    if _open(approved) and isinstance(fresh, str):
        return fresh if re.fullmatch(r"\S+".join(map(re.escape, approved.split(UNKNOWN, 1))), fresh) else approved
    return approved


def _open(value: Json) -> bool:
    return isinstance(value, str) and UNKNOWN in value


def _bounded(fresh: FieldChange, old: Change, spec: Field, ahead: bool) -> FieldChange:
    approved = next((each for each in old.sendable if each.name == fresh.name), None)
    if approved is None:
        return replace(fresh, blocked=fresh.blocked or OUTSIDE)
    check_start(old, approved, spec, fresh.before, fresh.after)
    settled = {*spec.excused(*map(spec.canon, (approved.before, fresh.before, fresh.after)))}
    # Whose the value is was judged when people read the plan, and it has not moved since. But a request's job gets no
    # shared state, so the job that sends may know that a value was put back.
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
