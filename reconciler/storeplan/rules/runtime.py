"""Hands events to the rules that want them."""

import os
from collections.abc import Callable
from datetime import datetime, timedelta

from storeplan.core import clock
from storeplan.core.action import LINEAGE_VARIABLE, Occurrence, Stores
from storeplan.core.diagnostic import bad_input
from storeplan.core.faults import Later
from storeplan.core.want import Json
from storeplan.rules import evidence
from storeplan.rules.book import EventRule, RuleBook
from storeplan.rules.call import RunContext
from storeplan.rules.chain import Chain, Mode
from storeplan.rules.events import event_body
from storeplan.rules.templates import TemplateFault
from storeplan.state.firings import IN_DOUBT, NO_EFFECT, Attempt, Firings
from storeplan.state.outbox import Posted

MAX_LINEAGE = 5
RETRY_FOR = timedelta(days=3)  # After that an event is old news, and only `retry` sends it.


class Runtime:
    """`stores` makes an action's access to the stores. It is given the lineage: the rules that led to the action."""

    def __init__(
        self, setting: RunContext, book: RuleBook, stores: Callable[["Runtime", tuple[str, ...]], Stores]
    ) -> None:
        self.setting = setting
        self.book = book
        self.outbox = setting.outbox
        self.lineage = _inherited()
        self._stores = stores
        self._journal = Firings(setting.run.database)
        self._at_work: set[str] = set()  # Events whose rules are running. One of their actions may deliver others.
        self._delivered: set[str] = set()

    def body(self, name: str, occurrence: Occurrence) -> Json:
        body = event_body(name, occurrence, self.setting.run.id, self.setting.sandbox)
        return body | {"id": self.outbox.mark + body["id"]}

    def post(self, name: str, occurrence: Occurrence, lineage: tuple[str, ...] = ()) -> bool:
        """Joins the caller's transaction. False if no rule listens, or it was posted before."""
        return self.book.listens(name) and self.outbox.add(self.body(name, occurrence), lineage or self.lineage)

    def fired(self) -> list[Json]:
        return self._journal.of_run(self.setting.run.id)

    async def deliver(self, admit: Callable[[Posted], bool] = lambda _: True) -> None:
        """This run's events, those that a dead run left, and those that their actions cause in turn."""
        stop = self.setting.run.network.stop
        while not stop.asked:
            waiting = [each for each in self.outbox.due() if each.id not in self._at_work and admit(each)]
            if not (claimed := list(filter(self.outbox.claim, waiting))):
                return
            for event in claimed:
                if event.id not in self._delivered:
                    await self._deliver(event, Mode.DELIVER)

    def loose_ends(self) -> list[tuple[Posted, EventRule, list[Attempt]]]:
        """The recent events whose rules have not ended well, with those of their actions that are not done."""
        found = []
        for event_id, name in self._journal.unfinished():
            event, rule = self.outbox.get(event_id), self.book.rules.get(name)
            recent = clock.now() - datetime.fromisoformat(event.body["at"]) < RETRY_FOR
            if rule and recent and self.outbox.is_ours(event.id) and event.id not in self._at_work:
                attempts = self._journal.evidence(event.id, name).values()
                found.append((event, rule, [each for each in attempts if each.status != "done"]))
        return found

    async def retry_recent(self, wanted: Callable[[EventRule], bool] = lambda _: True) -> None:
        """Runs again what had no effect in an earlier run, and what is unfinished and safe to repeat."""
        tried = {(each["event"]["id"], each["rule"]) for each in self.fired()}
        for event, rule, attempts in self.loose_ends():
            unchanged = all(each.digest == rule.digest for each in attempts)
            worth_it = unchanged and any(map(_can_run_again, attempts)) and (event.id, rule.name) not in tried
            if wanted(rule) and worth_it and self.outbox.claim(event):
                await self.chain(event, rule.name, rule, Mode.SCHEDULED)

    def events_of(self, run: str) -> list[Posted]:
        events = self.outbox.of_run(run)
        if not all(self.outbox.is_ours(event.id) for event in events):
            message = f"Of run {run} and this one, only one goes to stand-ins on this machine."
            raise bad_input("other-addresses", message, remedy="Set the STOREPLAN_…_URL variables as they were then.")
        return events

    def claim(self, run: str) -> list[Posted]:
        events = self.events_of(run)
        if not all(map(self.outbox.claim, events)):
            raise Later(f"Another run is still at work on the rules of {run}. Run this again when it has ended.")
        return events

    async def repeat(self, events: list[Posted], mode: Mode) -> None:
        for event in events:
            if event.due and mode is Mode.RETRY:
                await self._deliver(event, mode)
                continue
            for name, status in self._journal.rules_of(event.id).items():
                rule = self.book.rules.get(name)
                if recorded := self._journal.evidence(event.id, name):
                    was_cut_off = any(each.status == "open" for each in recorded.values())
                    if mode is Mode.REPLAY or status != "done" or was_cut_off:
                        await self.chain(event, name, rule, mode)
                elif rule and mode is Mode.RETRY and status != "skipped":
                    await self._offer(event, rule, mode)
        await self.deliver(lambda event: event.body["run"] == self.outbox.run)

    async def chain(self, event: Posted, name: str, rule: EventRule | None, mode: Mode) -> str:
        self._at_work.add(event.id)
        try:
            return await Chain(self.setting, self.stores_for(event, name), event, name, rule, mode).run()
        finally:
            self._at_work.discard(event.id)

    def stores_for(self, event: Posted, name: str) -> Stores:
        return self._stores(self, (*event.lineage, name))

    async def _deliver(self, event: Posted, mode: Mode) -> None:
        stop, ended = self.setting.run.network.stop, self._journal.rules_of(event.id)
        # A rule that was cut off stays open even after a replay, which repeats only the actions that had begun.
        ended |= dict.fromkeys(self._journal.cut_off(event.id), "open")
        for rule in self.book.rules.values():
            status = ended.get(rule.name, "open")
            if not stop.asked and (status == "open" or (mode is Mode.RETRY and status != "done")):
                await self._offer(event, rule, mode)
        if not stop.asked:
            self.outbox.delivered(event)
            self._delivered.add(event.id)

    async def _offer(self, event: Posted, rule: EventRule, mode: Mode) -> None:
        try:
            if not rule.wants(event.body):
                return None
        except TemplateFault as fault:
            return self._remark(event, rule, "failed", f"Its condition cannot be evaluated: {fault}.")
        if rule.name in event.lineage:
            return self._remark(event, rule, "skipped", "Its own actions caused this event.")
        if len(event.lineage) >= MAX_LINEAGE:
            message = f"{MAX_LINEAGE} rules have set each other off, which is the limit: {', '.join(event.lineage)}."
            return self._remark(event, rule, "failed", message)
        await self.chain(event, rule.name, rule, mode)
        return None

    def _remark(self, event: Posted, rule: EventRule, status: str, message: str) -> None:
        self._journal.end(self._journal.start(self.setting.run.id, event.id, rule.name, rule.digest), status, message)


def _can_run_again(attempt: Attempt) -> bool:
    return attempt.status in NO_EFFECT or (attempt.status in IN_DOUBT and not evidence.unsafe(attempt))


def _inherited() -> tuple[str, ...]:
    """The rules that led to this process, if a rule's `command.run` started it. They keep rules from looping."""
    return tuple(filter(None, os.environ.get(LINEAGE_VARIABLE, "").split(",")))
