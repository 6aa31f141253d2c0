"""The events of an apply. Each is written in the transaction that records its cause."""

import secrets
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from storeplan.applying.session import Session
from storeplan.core.action import Occurrence
from storeplan.core.change import Approval, Change, Note, Plan
from storeplan.core.outcome import Outcome, Result
from storeplan.core.price_rows import price_rows
from storeplan.core.text import counted
from storeplan.core.want import Json
from storeplan.planning.planfile import declared_digest, digest
from storeplan.rules.book import EventRule
from storeplan.rules.runtime import Runtime
from storeplan.rules.templates import TemplateFault
from storeplan.state.outbox import Held

Read = tuple[Session, Sequence[Change]]  # A store that was read, and what differs there.
FORECAST_SECONDS = 10.0  # Each condition is bounded, but a manifest chooses how many there are to evaluate.


@dataclass
class Announcer:
    """Turns what an apply finds and does into events.

    Each change is "held" in the outbox before it is sent. If the apply is killed, the next one finds what is held,
    and announces those changes that did reach the store.
    """

    runtime: Runtime
    lineage: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._outbox = self.runtime.outbox
        self._key = secrets.token_hex(8)
        self._held: dict[str, Held] = {}
        self._done: dict[str, dict[str, Json]] = defaultdict(dict)  # By app, then address.

    def forecast(self, read: Sequence[Read], plan: Plan) -> list[Note]:
        """Which rules would fire if the whole plan were applied. Writes nothing."""
        coming = {"drift.found": [each for one in read for each in self._drift(*one)[0]], **_events_of_applying(plan)}
        deadline = time.monotonic() + FORECAST_SECONDS
        notes = []
        for rule in self.runtime.book.rules.values():
            if rule.name in self.lineage:
                continue  # A rule never fires for what its own actions cause.
            for name in rule.on:
                if text := self._forecast_of(rule, name, coming.get(name, ()), deadline):
                    notes.append(Note(f"rules/{rule.name}", "rule", f"Rule {rule.name} {text}"))
        return notes

    def _forecast_of(self, rule: EventRule, name: str, coming: Sequence[Occurrence], deadline: float) -> str:
        """The end of a sentence about the rule, or nothing if it would not fire."""
        try:
            times = sum(_wanted(rule, self.runtime.body(name, each), deadline) for each in coming)
        except TimeoutError:
            return f"may fire on {name}. The rules' conditions take too long to tell."
        except TemplateFault as fault:
            return f"would fail on {name}, because its condition cannot be evaluated: {fault}."
        kinds = ", ".join(each.kind for each in rule.actions)
        return f"would fire {counted(times, 'time')} on {name}: {kinds}." if times else ""

    def drifted(self, read: Sequence[Read]) -> None:
        for session, changes in read:
            drifted, known = self._drift(session, changes)
            for each in drifted:
                self._post("drift.found", each)
            if self.runtime.book.listens("drift.found"):
                self._outbox.remember(_drift_key(session), known)

    def found(self, read: Sequence[Read]) -> None:
        """Drift, and the changes that an apply which was cut off turns out to have made."""
        abandoned = self._outbox.abandoned()
        self.drifted(read)
        for session, changes in read:
            differing = {change.address for change in changes}
            for held in (each for each in abandoned if each.address in session.wants):
                if held.address not in differing and held.digest == _declared(session, held.address):
                    self._hold(held)
                    self._made(held.key, held.attrs)
                else:
                    self._outbox.release([held.address])

    def intend(self, session: Session, change: Change) -> None:
        attrs = _attrs(change, [each.name for each in change.sendable])
        self._hold(Held(change.address, f"{self._key} {change.address}", _declared(session, change.address), attrs))

    def ended(self, outcome: Outcome) -> None:
        if outcome.status == "done":
            self._made(f"{self._key} {outcome.change.address}", _attrs(outcome.change, outcome.fields))

    def finish(self, result: Result) -> None:
        """An app whose apply is unfinished gets no event yet. The apply that finishes it reports all of its changes."""
        for app in dict.fromkeys(target.address.partition("/")[0] for target in result.plan.targets):
            attrs = {
                "app": app,
                "changes": list(self._done[app].values()),
                "blocked": list(_messages(result, app, "blocked", "skipped")),
            }
            unfinished = _messages(result, app, "later", "stale", "unapproved")
            if failed := _messages(result, app, "failed"):
                attrs["failures"] = [{"address": address, "message": message} for address, message in failed.items()]
                attrs["message"] = next(iter(failed.values()))
                self._post("apply.failed", Occurrence(f"{self._key} {app}", app, attrs))
            elif unfinished or result.interrupted:
                continue
            elif attrs["changes"]:
                self._post("apply.succeeded", Occurrence(f"{self._key} {app}", app, attrs))
            self._outbox.release(each for each in self._held if each.startswith(f"{app}/") and each not in unfinished)

    def _hold(self, held: Held) -> None:
        self._held[held.address] = held
        self._outbox.hold(held)

    def _made(self, key: str, attrs: Json) -> None:
        self._done[attrs["app"]][attrs["address"]] = attrs
        self._post("change.applied", Occurrence(key, attrs["address"], attrs))

    def _post(self, name: str, occurrence: Occurrence) -> None:
        self.runtime.post(name, occurrence, self.lineage)

    def _drift(self, session: Session, changes: Sequence[Change]) -> tuple[list[Occurrence], dict[str, str]]:
        """An event for each newly found edit in a console, and a digest by address of all such edits known by now."""
        before = self._outbox.recall(_drift_key(session)) or {}
        known = {address: value for address, value in before.items() if address not in session.wants}
        new = []
        for change in changes:
            foreign = (each for each in change.fields if Approval.OVERWRITE in each.needs and not each.doubt)
            if live := {each.name: each.before for each in foreign}:
                known[change.address] = digest(live)
                if before.get(change.address) != known[change.address]:
                    attrs = _attrs(change, list(live)) | {"live": live}
                    new.append(Occurrence(f"{self._key} {change.address}", change.address, attrs))
        return new, known


def _events_of_applying(plan: Plan) -> dict[str, list[Occurrence]]:
    """By name, the events that the plan would cause if all that is not blocked were applied."""
    applied, succeeded = [], []
    for app in dict.fromkeys(change.app for change in plan.changes):
        own = [change for change in plan.changes if change.app == app]
        changes = [_attrs(change, [each.name for each in change.sendable]) for change in own if not change.blocked]
        if changes:
            blocked = [change.address for change in own if change.blocked]
            applied += [Occurrence("", each["address"], each) for each in changes]
            succeeded.append(Occurrence("", app, {"app": app, "changes": changes, "blocked": blocked}))
    return {"change.applied": applied, "apply.succeeded": succeeded}


def _messages(result: Result, app: str, *statuses: str) -> dict[str, str]:
    """By address, the messages of the app's changes and problems that ended with one of these statuses."""
    endings = [(each.change.address, each.status, each.message) for each in result.outcomes]
    endings += [(each.address, each.status, each.message) for each in result.problems]
    return {
        address: message
        for address, status, message in endings
        if status in statuses and address.partition("/")[0] == app
    }


def _wanted(rule: EventRule, event: Json, deadline: float) -> bool:
    if time.monotonic() > deadline:
        raise TimeoutError
    return rule.wants(event)


def _attrs(change: Change, fields: Sequence[str]) -> Json:
    where = {"app": change.app, "store": change.store, "address": change.address}
    attrs = {**where, "kind": change.kind, "action": change.action, "fields": list(fields)}
    if prices := price_rows(each for each in change.fields if each.name in fields):
        attrs["prices"] = prices
    return attrs


def _declared(session: Session, address: str) -> str:
    return declared_digest([session.wants[address]])


def _drift_key(session: Session) -> str:
    return f"drift {session.scope.key}"
