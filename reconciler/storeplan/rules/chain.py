"""One rule's actions and follow-ups for one event. First runs, replays and retries differ only in what they repeat."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from storeplan.core.action import Stores
from storeplan.core.shared import together
from storeplan.core.want import Json
from storeplan.rules import evidence
from storeplan.rules.book import EventRule, Invocation
from storeplan.rules.call import ActiveCall, RunContext, terms
from storeplan.state.firings import NO_EFFECT, Attempt, Firings
from storeplan.state.outbox import Posted

_CUT_OFF = "The run ended before its outcome was known."
_SETTLE = "Look at the destination, and say what you found with `storeplan settle`."


class Mode(Enum):
    """What is done with an action that the journal has already."""

    DELIVER = auto()  # It runs again only if it was cut off, and that is safe.
    RETRY = auto()  # Only if it had no effect.
    REPLAY = auto()  # If nothing blocks it, however it ended.
    RESUME = auto()  # If it had no effect, or is unfinished and nothing blocks it.
    SCHEDULED = auto()  # As RESUME, but what is not safe to repeat is left alone, and does not count as blocked.


class Chain:
    def __init__(
        self, setting: RunContext, stores: Stores, event: Posted, name: str, rule: EventRule | None, mode: Mode
    ) -> None:
        self._setting = setting
        self._stores = stores
        self._event = event
        self._name = name
        self._rule = rule
        self._mode = mode
        self._journal = Firings(setting.run.database)
        self._earlier = self._journal.evidence(event.id, name)
        if rule and mode is Mode.RESUME:
            # A step may be corrected after it has failed. What may have had an effect is then judged as in a replay.
            self._earlier = {
                position: each
                for position, each in self._earlier.items()
                if each.digest == rule.digest or evidence.may_have_acted(each)
            }
        self._firing = 0
        self._ended: list[Attempt] = []
        self._blocked = False

    async def run(self) -> str:
        """How it ended. An interrupted one stays `open`."""
        rule = self._rule
        self._begin()
        if rule is None or any(self._belongs_to_older_rule(each, rule) for each in self._earlier.values()):
            self._block_all()
        elif rule.parallel:
            await together(self._run_action(each, None, False) for each in rule.actions)
        else:
            await self._in_order(rule.actions, None, False, rule.stop_on_error)
        if self._setting.run.network.stop.asked:
            return "open"
        return self._end(self._status())

    def _begin(self) -> None:
        digest = self._rule.digest if self._rule else ""
        self._firing = self._journal.start(self._setting.run.id, self._event.id, self._name, digest)

    def _end(self, status: str) -> str:
        self._journal.end(self._firing, status)
        return status

    def _record(self, attempt: Attempt) -> None:
        self._journal.add(self._firing, attempt)

    async def _perform(self, call: ActiveCall, attempt: Attempt) -> Attempt:
        with self._setting.run.database:
            seq = self._journal.add(self._firing, attempt)
            call.record_effect()
        if attempt.status == "open":
            attempt = await call.perform(attempt, self._journal.tries(self._event.id, self._name, attempt.position))
            self._journal.conclude(seq, attempt)
        return attempt

    def _belongs_to_older_rule(self, earlier: Attempt, rule: EventRule) -> bool:
        return earlier.digest != rule.digest and (self._mode is not Mode.RESUME or bool(evidence.unsafe(earlier)))

    def _status(self) -> str:
        if self._blocked:
            return "blocked"
        statuses = {each.status for each in self._ended} - {"skipped"}
        if statuses <= {"done"}:
            return "done"
        if "partial" in statuses or any(_had_effect(each) for each in self._ended):
            return "partial"
        if statuses & {"failed", "refused"}:
            return "failed"
        return "unknown" if "unknown" in statuses else "later"

    def _block_all(self) -> None:
        now = {each.position: each for top in self._rule.actions for each in top.walk()} if self._rule else {}
        for each in self._earlier.values():
            if each.status == "done" and self._mode is Mode.RETRY:
                self._keep(each)
                continue
            found = evidence.chain_changed() if self._rule else evidence.unattributed(self._name)
            if self._mode is Mode.REPLAY:
                if each.position in now:
                    found |= evidence.contract_changed(each, terms(now[each.position]))
                found |= evidence.unsafe(each)
            self._block(each, found)

    async def _in_order(self, invocations: Sequence[Invocation], result: Json, fresh: bool, stop: bool) -> bool:
        all_well = True
        for each in invocations:
            if all_well or not stop:
                if not await self._run_action(each, result, fresh):
                    all_well = False
            elif each.position not in self._earlier and not self._setting.run.network.stop.asked:
                message = "Not started, because an earlier action failed."
                self._record(Attempt(each.position, each.kind, "skipped", terms(each), message=message))
        return all_well

    async def _run_action(self, invocation: Invocation, result: Json, fresh: bool) -> bool:
        """Runs an action and its follow-ups, and returns whether all ended well. `fresh`: its parent has just run."""
        earlier = self._earlier.get(invocation.position)
        if self._setting.run.network.stop.asked or (self._mode is Mode.REPLAY and not earlier and not fresh):
            return False
        assert self._rule
        context = {"event": self._rule.store_words.translate(self._event.body)}
        if result:
            context["result"] = result
        call = ActiveCall(self._setting, invocation, context, (*self._event.lineage, self._name), self._stores)
        call.pins.binding = self._mode is not Mode.RESUME
        call.pins.complete = self._mode is Mode.REPLAY and bool(earlier)
        attempt = call.prepare(earlier)
        if earlier and (standing := self._outcome_that_stands(earlier, attempt, call.blockers)):
            attempt, fresh = standing, False
        else:
            attempt, fresh = await self._perform(call, attempt), True
            if attempt.status == "blocked":
                self._blocked = True
                return False
            self._ended.append(attempt)
        done = attempt.status == "done"
        own = {"kind": attempt.kind, "status": attempt.status, "message": attempt.message, "outputs": attempt.outputs}
        follow_ups = invocation.on_success if done else invocation.on_error
        return await self._in_order(follow_ups, own, fresh, stop=False) and done

    def _outcome_that_stands(self, earlier: Attempt, now: Attempt, other_effect: evidence.Blockers) -> Attempt | None:
        """The earlier outcome if it stands, or None if the action is to run again."""
        mode, status = self._mode, earlier.status
        found = evidence.blockers(earlier, now) | other_effect
        if mode is Mode.REPLAY or (self._rule and earlier.digest != self._rule.digest):
            return self._block(earlier, found) if found else None
        if status == "done":
            return self._keep(earlier)
        if mode is Mode.DELIVER and status != "later":
            return None if status == "open" and not found else self._keep(earlier)
        if status in NO_EFFECT:
            return self._block(earlier, other_effect) if other_effect else None
        if mode in (Mode.RESUME, Mode.SCHEDULED) and not found:
            return None
        if mode is Mode.SCHEDULED:
            return self._keep(earlier)
        if mode is Mode.RETRY:
            why = f"The journal has it as {_settled(earlier).status}, which does not show that it had no effect."
            found = {"may-have-had-effect": f"{why} {_SETTLE if found else '`replay` can repeat it.'}"}
        return self._block(earlier, found)

    def _keep(self, earlier: Attempt) -> Attempt:
        settled = _settled(earlier)
        if earlier.status == "open":
            self._record(settled)
        else:
            message = "" if earlier.status == "done" else f"It ended as {earlier.status}. {earlier.message}"
            self._record(replace(earlier, status="kept", message=message))
        self._ended.append(settled)
        return settled

    def _block(self, earlier: Attempt, found: evidence.Blockers) -> Attempt:
        self._blocked = True
        self._record(replace(earlier, status="blocked", message="", blockers=found))
        return _settled(earlier)


def _settled(earlier: Attempt) -> Attempt:
    return replace(earlier, status="unknown", message=_CUT_OFF) if earlier.status == "open" else earlier


def _had_effect(attempt: Attempt) -> bool:
    """An action under `on_error` does not count: reporting a failure is not part of the rule's work."""
    return attempt.status == "done" and attempt.contract["effect"] != "none" and "on_error" not in attempt.position
