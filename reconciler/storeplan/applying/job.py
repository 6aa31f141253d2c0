"""One change: read again, send what still differs, check what the store made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from storeplan.applying.sender import Sender
from storeplan.applying.session import Session
from storeplan.core.change import Block, Change, FieldChange, FieldShape, Note
from storeplan.core.evidence import AS_DECLARED, Baseline, SentValue, Slot
from storeplan.core.faults import Fault, Forbidden, Later
from storeplan.core.field import Field, Secret
from storeplan.core.kind import Earlier, Job, Observed, Remember
from storeplan.core.seen import Skip
from storeplan.core.want import Json
from storeplan.planning.bound import check_start
from storeplan.state.runs import Runs
from storeplan.transport.redaction import protect


@dataclass
class WriteResult:
    sent: bool = False
    agreed: dict[Slot, Baseline] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


async def carry_out(session: Session, change: Change) -> WriteResult:
    """The caller records `agreed` once the change is live, which for a staged one is after the commit."""
    observed = await _visible(session, change)
    # Only the plan shows details, and all changes wait for their turn at once.
    observed = observed._replace(seen=observed.seen.with_per_field(details={}))
    kind, want, seen = observed
    wanted = {each.name: seen.wanted(want, each.name) for each in change.sendable}
    due = still_due(change, observed)
    stored = seen.values
    sending = bool(due) or not seen.exists
    if sending:
        claims = {
            (change.address, each.name): SentValue(
                spec.canon(wanted[each.name]), spec.canon(seen.values.get(each.name))
            )
            for each in due
            if (spec := kind.field[each.name]).readable
        }
        if kind.remembers and (seen.exists or kind.remembers is Remember.CREATES_AND_UPDATES):
            moves = {
                name: kind.field[name].contested(mark.value, mark.started_from) for (_, name), mark in claims.items()
            }
            claims[change.address, AS_DECLARED] = SentValue(Earlier(want.values, want.options, moves), None)
        passed = {
            (change.address, name): SentValue(value, {}) for name, value in seen.per_field.midway.items() if value
        }
        values = {each.name: _revealed(kind.field[each.name], wanted[each.name]) for each in due}
        before = {each.name: each.before for each in due}
        Runs(session.run.database).begin(session.run.id, change)
        sender = Sender(session, change.address, passed, claims)
        stored = await kind.apply(session.view, Job(want, values, before, sender, session.run.folder))
    written = WriteResult(sending)
    for each in change.sendable:
        if not isinstance(seen.per_field.gates.get(each.name), Skip):
            _verify(
                change, replace(each, after=wanted[each.name]), kind.field[each.name], stored.get(each.name), written
            )
    return written


def still_due(change: Change, observed: Observed) -> list[FieldChange]:
    """The approved fields that are not at their new value. Raises if one has moved elsewhere or is now forbidden."""
    kind, want, seen = observed
    if isinstance(seen.gate, Block) and not seen.exists:
        raise Forbidden(seen.gate)
    due = []
    for each in change.sendable:
        spec, gate = kind.field[each.name], seen.gate_of(each.name)
        live, wanted = seen.values.get(each.name), seen.wanted(want, each.name)
        if isinstance(gate, Skip) or (seen.exists and spec.readable and spec.canon(live) == spec.canon(wanted)):
            continue
        if isinstance(gate, Block):
            raise Forbidden(gate)
        check_start(change, each, spec, live, wanted)
        due.append(each)
    return due


async def _visible(session: Session, change: Change) -> Observed:
    """What the store makes under a new parent may take as long as any create to show in its lists."""

    def there(observed: Observed) -> bool:
        seen = observed.seen
        return isinstance(seen.gate, Block) or (not seen.predicted and (seen.exists or change.action == "create"))

    if there(observed := await session.observe(change.address)):
        return observed
    async for _ in session.run.network.stop.polling(session.list_lag):
        session.view.forget()
        if there(observed := await session.observe(change.address)):
            return observed
    raise Later("The store does not show it where the plan expected it. Run this again.")


def _revealed(spec: Field, value: Json) -> Json:
    return protect(Secret.reveal(value) or "") or None if isinstance(spec, Secret) else value


def _verify(change: Change, planned: FieldChange, spec: Field, stored_value: Json, written: WriteResult) -> None:
    sent = spec.canon(planned.after)
    stored = spec.canon(stored_value) if spec.readable else sent
    if spec.shape == FieldShape.TEXT and isinstance(sent, dict) and stored != sent and stored.keys() == sent.keys():
        for key in (key for key in sent if stored[key] != sent[key]):
            message = f"The store changed the {spec.label} for {key}. Sent: {sent[key]!r}. Stored: {stored[key]!r}."
            written.notes.append(Note(change.address, "store-changed", message))
    elif stored != sent:
        if not isinstance(stored, str) or not isinstance(sent, str):
            raise Fault(f"The store accepted the {spec.label}, but shows {_quoted(stored)} instead of {_quoted(sent)}.")
        if stored == spec.canon(planned.before) and _letters(stored) != _letters(sent):
            raise Fault(f"The store accepted the {spec.label}, but still shows the old value.")
        message = f"The store changed the {spec.label}. Sent: {_quoted(sent)}. Stored: {_quoted(stored)}."
        written.notes.append(Note(change.address, "store-changed", message))
    written.agreed[change.address, planned.name] = Baseline(sent, stored, generation=change.generation)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _quoted(value: Json) -> str:
    return (
        "nothing"
        if value is None
        else f"{len(value)} other entries"
        if isinstance(value, list | Mapping)
        else repr(value)
    )
