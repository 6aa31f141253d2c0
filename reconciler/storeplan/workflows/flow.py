"""Runs a flow's steps in order, and remembers how far it has come, so that a schedule can advance it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from storeplan.applying.session import Run
from storeplan.core import clock
from storeplan.core.action import Occurrence
from storeplan.core.change import Selection
from storeplan.core.diagnostic import bad_input, did_you_mean
from storeplan.core.faults import Interrupted, Later
from storeplan.core.outcome import FIRING_STATUSES, Exit, Status, exit_for, firing_statuses
from storeplan.core.want import Json
from storeplan.plugins import identify
from storeplan.rules.book import FlowStep, Rule, read_book
from storeplan.rules.chain import Mode
from storeplan.rules.events import FLOW_STEP
from storeplan.rules.runtime import Runtime
from storeplan.rules.templates import as_text
from storeplan.state.runs import Runs
from storeplan.transport.redaction import redact
from storeplan.workflows.automation import automated, narrowed
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened
from storeplan.workflows.status import read_status

_POLL_SECONDS = 180  # Play gives a dozen looks at review states in half an hour.


@dataclass(frozen=True, slots=True)
class Orders:
    """`passed` names steps that a person counts as finished. `wait` is how long to sit through waits."""

    apply: bool = False
    resume: bool = False
    passed: Sequence[str] = ()
    wait: float = 0
    ask: Callable[[str], bool] | None = None


@dataclass(frozen=True, slots=True)
class StepReport:
    name: str
    what: str
    status: Status | None = None  # None if it was not reached.
    message: str = ""


@dataclass(frozen=True, slots=True)
class FlowResult:
    flow: str
    steps: Sequence[StepReport]
    run: str = ""  # Empty for a preview, and where nothing was left to do.
    firings: Sequence[Json] = ()
    interrupted: bool = False

    @property
    def exit(self) -> Exit:
        statuses = [*(each.status for each in self.steps if each.status), *firing_statuses(self.firings)]
        return Exit.INTERRUPTED if self.interrupted else exit_for(statuses)


def run_flow(options: Options, watcher: Watcher, name: str, orders: Orders) -> FlowResult:
    manifest, targets = check(options, watcher)
    flows = read_book(manifest).flows
    _known("flow", name, list(flows))
    for passed in orders.passed:
        _known("step", passed, [step.name for step in flows[name]])
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> FlowResult:
            with automated(project, manifest, run) as runtime:
                if not orders.apply:
                    return _Flow(project, runtime, name, orders).preview()
                if not (lock := runtime.outbox.lock(f"flow {name}")).acquire():
                    raise Later(f"Another run is at work on the flow `{name}`. Run this again later.")
                try:
                    return await _Flow(project, runtime, name, orders).run()
                finally:
                    lock.release()

        return project.execute(work)


def _known(sort: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        remedy = did_you_mean(name, known, f"There are {', '.join(known)}." if known else "Add one under `flows:`.")
        raise bad_input(f"unknown-{sort}", f"There is no {sort} `{name}`.", remedy=remedy)


class _Flow:
    def __init__(self, project: Project, runtime: Runtime, name: str, orders: Orders) -> None:
        self._project = project
        self._runtime = runtime
        self._run = runtime.setting.run
        self._name = name
        self._orders = orders
        self._steps = runtime.book.flows[name]
        earlier = runtime.outbox.recall(f"flow {name}") if orders.resume else None
        # `finished` has the name and digest of each step. `since` is when the current wait's state was first seen.
        self._progress = earlier or {"begun": self._run.id, "finished": [], "since": None}

    def preview(self) -> FlowResult:
        reports = [StepReport(step.name, _describe(step)) for step in self._steps]
        for index, (name, digest) in enumerate(self._progress["finished"]):
            if index >= len(reports) or self._steps[index].digest != digest:
                why = (
                    f"The finished step `{name}` has been changed, moved or removed, so nothing was run. "
                    "Put it back, or start again without `--resume`."
                )
                return FlowResult(self._name, [*reports[:index], StepReport(name, "", "stale", why)])
            reports[index] = replace(reports[index], status="done", message="Finished earlier.")
        return FlowResult(self._name, reports)

    async def run(self) -> FlowResult:
        result, run = self.preview(), self._run
        start = len(self._progress["finished"])
        if result.exit or (start == len(self._steps) and not self._runtime.outbox.due()):
            return result
        runs, reports = Runs(run.database), list(result.steps)
        runs.start(run.id, f"flow {self._name}", run.checkout.commit)
        self._save()
        await self._runtime.deliver()
        with suppress(Interrupted):
            for index, step in enumerate(self._steps[start:], start):
                run.network.stop.check()
                status, message = await self._step(step)
                reports[index] = replace(reports[index], status=status, message=message)
                runs.remark(run.id, f"step {step.name}", status, message)
                if status == "done":
                    self._save(finished=[*self._progress["finished"], [step.name, step.digest]], since=None)
                await self._runtime.deliver()
                if status != "done":
                    break
        result = FlowResult(self._name, reports, run.id, self._runtime.fired(), run.network.stop.asked)
        runs.end(run.id, result.exit, Counter(each.status for each in reports[start:] if each.status))
        return result

    def _save(self, **changes: Json) -> None:
        self._progress |= changes
        with self._run.database:
            self._runtime.outbox.remember(f"flow {self._name}", self._progress)

    async def _step(self, step: FlowStep) -> tuple[Status, str]:
        by_hand = f"`--resume --pass {step.name}`"
        if step.name in self._orders.passed:
            return "done", "Passed by hand."
        if step.rule:
            status = FIRING_STATUSES[await self._act(step, step.rule)]
            return status, f"If its work is done, go on with {by_hand}." if status == "stale" else ""
        if not step.question:
            return await self._wait(step)
        if self._orders.ask and self._orders.ask(step.question):
            return "done", "Answered yes."
        return "unapproved", f"Answer at a terminal, or with {by_hand}."

    async def _act(self, step: FlowStep, rule: Rule) -> str:
        outbox = self._runtime.outbox
        attrs = {"flow": self._name, "step": step.name}
        key = f"{self._progress['begun']} {rule.name}"
        body = self._runtime.body(FLOW_STEP, Occurrence(key, rule.name, attrs))
        with self._run.database:
            outbox.add(body, self._runtime.lineage, due=False)
        return await self._runtime.chain(outbox.get(body["id"]), rule.name, rule, Mode.RESUME)

    async def _wait(self, step: FlowStep) -> tuple[Status, str]:
        deadline, pause = time.monotonic() + self._orders.wait, 0.25
        while True:
            status, message = await self._look(step) if "topic" in step.wait else ("done", "")
            if status == "done":
                now = self._run.database.now() + clock.ahead().total_seconds()
                self._save(since=self._progress["since"] or now)
                if (ends := self._progress["since"] + step.seconds) <= now:
                    return "done", message
                status, message = (
                    "later",
                    f"{message} Waiting until {datetime.fromtimestamp(ends, UTC):%Y-%m-%d %H:%M} UTC.".strip(),
                )
            if status != "later" or (left := deadline - time.monotonic()) <= 0:
                return status, message
            self._run.say(f"{step.name}: {message}")
            await self._run.network.stop.sleep(min(pause, left))
            pause = min(pause * 4, _POLL_SECONDS)

    async def _look(self, step: FlowStep) -> tuple[Status, str]:
        wait = step.wait
        targets = [each for each in identify(self._runtime.setting.manifest) if each.address == wait["at"]]
        (report,) = await read_status(narrowed(self._project, Selection(), targets), self._run)
        if problem := report.problem:
            return problem.status, problem.message
        if unread := [each.text for each in report.standings if each.topic == "unread"]:
            return "later", unread[0]
        seen = [
            each for each in report.standings if each.topic == wait["topic"] and wait.get("part") in (None, each.part)
        ]
        message = f"The store shows: {', '.join(each.text for each in seen) or 'nothing'}."
        if any(_fits(each.facts, wait.get("facts", {})) for each in seen):
            return "done", message
        self._save(since=None)
        return "later", message


def _fits(facts: Json, wanted: Json) -> bool:
    """A list in the manifest is a choice."""
    return all(
        as_text(facts.get(name)) in map(as_text, value if isinstance(value, list) else [value])
        for name, value in wanted.items()
    )


def _describe(step: FlowStep) -> str:
    def pairs(values: Json) -> str:
        return ", ".join(f"{name}: {as_text(value)}" for name, value in values.items())

    if step.rule:
        return redact(f"{step.rule.actions[0].kind} ({pairs(step.rule.actions[0].args)})")
    if step.question:
        return f"ask “{step.question}”"
    wait = step.wait
    state = f" for {wait['topic']} at {wait['at']} ({pairs(wait.get('facts', {})) or 'any'})" if "topic" in wait else ""
    return f"wait{state}" + (f"{' to hold' if state else ''} for {wait['for']}" if "for" in wait else "")
