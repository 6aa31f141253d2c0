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
    unfinished: dict[str, Block] = field(default_factory=dict)  # By field: why the store took only a part of it.


async def carry_out(session: Session, change: Change) -> WriteResult:
    """The caller records `agreed` once the change is live. For a staged change, that is after the commit."""
    observed = await _visible(session, change)
    # Details are only for showing a plan. Dropping them saves memory while many changes wait for their turn.
    observed = observed._replace(seen=observed.seen.with_per_field(details={}))
    kind, want, seen = observed
    due = still_due(change, observed)
    must_send = bool(due) or not seen.exists
    stored = await _send(session, change, observed, due) if must_send else seen.values
    written = WriteResult(sent=must_send)
    for each in change.sendable:
        if isinstance(block := stored.get(each.name), Block):
            written.unfinished[each.name] = block
        elif not isinstance(seen.per_field.gates.get(each.name), Skip):
            sent = replace(each, after=seen.wanted(want, each.name))
            _verify(change, sent, kind.field[each.name], stored.get(each.name), written)
    return written


async def _send(session: Session, change: Change, observed: Observed, due: list[FieldChange]) -> Mapping[str, Json]:
    """Has the kind make the change. Returns the values as the store reports them afterwards."""
    kind, want, seen = observed
    midway = {
        (change.address, name): SentValue(value, started_from={})
        for name, value in seen.per_field.midway.items()
        if value
    }
    sender = Sender(session, change.address, midway, _claims(observed, due))
    values = {each.name: _revealed(kind.field[each.name], seen.wanted(want, each.name)) for each in due}
    before = {each.name: each.before for each in due}
    Runs(session.run.database).begin(session.run.id, change)
    return await kind.apply(session.view, Job(want, values, before, sender, session.run.folder))


def _claims(observed: Observed, due: list[FieldChange]) -> dict[Slot, SentValue]:
    """What to record before the first request, so that the next run knows as ours whatever a crash leaves."""
    kind, want, seen = observed
    claims, moves = {}, {}
    for each in due:
        spec = kind.field[each.name]
        if spec.readable:
            wanted, live = spec.canon(seen.wanted(want, each.name)), spec.canon(seen.values.get(each.name))
            claims[want.address, each.name] = SentValue(wanted, started_from=live)
            moves[each.name] = spec.contested(wanted, live)
    if kind.remembers and (seen.exists or kind.remembers is Remember.CREATES_AND_UPDATES):
        claims[want.address, AS_DECLARED] = SentValue(Earlier(want.values, want.options, moves), started_from=None)
    return claims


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
    """Reads the resource again. What the store makes under a new parent may be late in its lists, so this waits."""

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
    if not isinstance(spec, Secret):
        return value
    return protect(Secret.reveal(value) or "") or None


def _verify(change: Change, planned: FieldChange, spec: Field, stored_value: Json, written: WriteResult) -> None:
    """Checks what the store made of one field. Text that it rewrote gets a note; any other difference is a fault."""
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
    if value is None:
        return "nothing"
    if isinstance(value, list | Mapping):
        return f"{len(value)} other entries"
    return repr(value)
