"""Plan under the locks, check the approvals, and send the differences."""

import glob
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from storeplan.applying.applier import Applier
from storeplan.applying.session import Run
from storeplan.core.change import Change, Note, Plan, Problem, Selection
from storeplan.core.faults import Interrupted, Later
from storeplan.core.outcome import Outcome, Result
from storeplan.core.shared import together
from storeplan.core.want import Target
from storeplan.manifest.load import Manifest
from storeplan.planning.approvals import Grant
from storeplan.plugins import has_watched
from storeplan.state.database import StateFault
from storeplan.state.runs import Runs
from storeplan.transport.redaction import explain
from storeplan.workflows.check import check
from storeplan.workflows.consent import Consent, Gatekeeper
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.plan import Planner, Reading, differences
from storeplan.workflows.project import Project, opened

if TYPE_CHECKING:
    from storeplan.rules.applied import Announcer

Ask = Callable[[Plan, Sequence[Grant]], Sequence[Grant] | None]


def apply(options: Options, watcher: Watcher, consent: Consent, ask: Ask | None = None) -> Result:
    """`ask` puts the plan to a person, and returns all grants or None for no. No lock is held while it waits."""
    manifest, targets = check(options, watcher)
    return apply_targets(manifest, targets, options, watcher, consent, ask)


def apply_targets(
    manifest: Manifest, targets: Sequence[Target], options: Options, watcher: Watcher, consent: Consent, ask: Ask | None
) -> Result:
    with opened(manifest.files.folder, targets, options, watcher) as project:
        asking = ask is not None and not consent.yes
        result = project.execute(Applying(project, manifest, consent, asking))
        if ask and asking and not result.run:
            grants = ask(replace(result.plan, changes=consent.in_reach(result.plan.changes)), consent.grants)
            if grants is None:
                return result
            approved = replace(consent, yes=True, grants=grants, plan=result.plan)
            result = project.execute(Applying(project, manifest, approved, asking=False, shown=True))
        return result


class Applying:
    """With `asking`, a plan that has anything to send ends the run unrecorded, and its result has no run id.

    A `nested` apply is an action inside a run that has begun.
    """

    def __init__(
        self,
        project: Project,
        manifest: Manifest,
        consent: Consent,
        asking: bool,
        shown: bool = False,
        nested: bool = False,
    ) -> None:
        self._project = project
        self._manifest = manifest
        self._consent = consent
        self._asking = asking
        self._shown = shown
        self._nested = self._started = nested
        self._announcer: Announcer | None = None

    async def __call__(self, run: Run) -> Result:
        if not self._manifest.has_rules and not has_watched(self._manifest):
            return await self.work(run, None)
        from storeplan.rules.applied import Announcer
        from storeplan.workflows.automation import automated
        from storeplan.workflows.lookout import Outlook, look, worth_a_look

        with automated(self._project, self._manifest, run) as runtime:
            outlook = Outlook()
            if self._consent.yes and (addresses := await worth_a_look(self._project, runtime)):
                self._start(run)
                outlook = await look(self._project, runtime, addresses)
            result = await self.work(run, Announcer(runtime) if self._manifest.has_rules else None)
            notes, problems = (*outlook.halts, *result.notes), (*outlook.failed_halts, *result.problems)
            result = replace(result, notes=notes, problems=problems)
            if not self._started:
                return result
            # Every lock has been given up by now.
            try:
                await runtime.deliver()
                result = replace(result, firings=tuple(runtime.fired()), interrupted=run.network.stop.asked)
                Runs(run.database).amend(run.id, result.exit)
            except StateFault as fault:
                return _unrecorded(result, fault)
            return result

    async def work(self, run: Run, announcer: "Announcer | None") -> Result:
        self._announcer = announcer
        result = await self._pass(run, self._consent, self._project.options.selection)
        if not self._started:
            return result
        if self._consent.wait and any(map(self._awaited, result.outcomes)):
            result = await self._wait(run, result)
        runs = Runs(run.database)
        for outcome in filter(self._awaited, result.outcomes):
            runs.add(run.id, outcome)
        result = replace(result, requests=run.network.requests, interrupted=run.network.stop.asked)
        try:
            with run.database:
                if announcer:
                    announcer.finish(result)
                if not self._nested:
                    runs.finish(result)
        except StateFault as fault:
            return _unrecorded(result, fault)
        return result

    def _start(self, run: Run) -> None:
        if not self._started:
            Runs(run.database).start(run.id, "apply", run.checkout.commit)
            self._started = True

    async def _wait(self, run: Run, result: Result) -> Result:
        """Each further pass takes the locks anew, reads only what is left, and is bound by the first plan."""
        consent = replace(self._consent, yes=True, plan=result.plan)
        earlier = result.problems
        with suppress(Interrupted):
            async for _ in run.network.stop.polling(self._consent.wait):
                left = [outcome for outcome in result.outcomes if self._awaited(outcome)]
                if not left:
                    break
                if (block := left[0].block) and not run.network.stop.asked:
                    run.say(f"Waiting: {block.reason}")
                addresses = {outcome.change.address for outcome in left}
                # What a change depends on is read again, since it may have failed while this one was blocked.
                needed = addresses.union(*((*each.change.awaits, *each.change.depends_on) for each in left))
                selection = replace(self._project.options.selection, only=tuple(map(glob.escape, needed)), resend=())
                later = await self._pass(run, consent, selection, addresses)
                # Someone else's lock, or a read that failed, is no reason to stop waiting.
                unread = tuple(f"{problem.address}/" for problem in later.problems)
                kept = [each for each in result.outcomes if each not in left or each.change.address.startswith(unread)]
                if later.interrupted:
                    break
                outcomes, notes = (*kept, *later.outcomes), (*result.notes, *later.notes)
                result = replace(result, outcomes=outcomes, notes=notes, problems=(*earlier, *later.problems))
                if any(problem.status in ("stale", "unapproved") for problem in later.problems):
                    break
        return result

    async def _pass(self, run: Run, consent: Consent, selection: Selection, only: set[str] | None = None) -> Result:
        planner, gate = Planner(self._project, self._manifest, run, "apply", consent.plan), Gatekeeper(consent)
        async with planner.sessions(run, writing=True, selection=selection) as sessions:
            if only is not None:
                sessions = [session for session in sessions if session.wants]
            elif consent.plan:
                gate.check_targets(consent.plan, planner.assemble([Reading(session) for session in sessions], []))
            readings = await planner.read(
                [each for each in sessions if not gate.refuses(each.target.app)], consent.promised
            )
            for each in readings if only is not None else ():
                each.found.changes = [change for change in each.found.changes if change.address in (only or ())]
            apps = {app: list(group) for app, group in groupby(readings, lambda each: each.session.target.app)}
            changes = {app: gate.within_bounds(app, group) for app, group in apps.items()}
            plan = planner.assemble(readings, [change for own in changes.values() for change in own])
            if run.network.stop.asked:
                return Result(run.id, plan, interrupted=True)
            if self._announcer and only is None:
                plan = replace(plan, notes=(*plan.notes, *self._announcer.forecast(differences(readings), plan)))
            if not self._shown and not (gate.problems and not plan.changes):
                self._project.watcher.planned(plan)
            self._shown = True
            if self._asking and any(not change.blocked for change in consent.in_reach(plan.changes)):
                return Result("", plan, problems=(Problem("", "unapproved", "Not approved. Nothing was sent."),))
            approved = gate.all_approved(changes, self._project.targets)
            self._start(run)
            going = [(apps[app], own) for app, own in approved.items() if not gate.refuses(app)]
            self._announce(run, going, whole=only is None)
            outcomes, notes = await self._send(run, going)
        order = {change.address: index for index, change in enumerate(plan.changes)}
        outcomes.sort(key=lambda outcome: order[outcome.change.address])
        return Result(run.id, plan, tuple(outcomes), tuple(notes), (*plan.problems, *gate.problems))

    def _announce(self, run: Run, apps: list[tuple[list[Reading], list[Change]]], whole: bool) -> None:
        if not self._announcer:
            return
        with run.database:
            if whole:
                self._announcer.found(differences([each for readings, _ in apps for each in readings]))
            for readings, changes in apps:
                sessions = {each.session.target.store: each.session for each in readings}
                for change in changes:
                    if not change.blocked:
                        self._announcer.intend(sessions[change.store], change)

    async def _send(self, run: Run, apps: list[tuple[list[Reading], list[Change]]]) -> tuple[list[Outcome], list[Note]]:
        runs, watcher = Runs(run.database), self._project.watcher
        outcomes: list[Outcome] = []
        total = sum(change.requests for _, own in apps for change in own if not change.blocked)
        sessions = {each.session.target.address: each.session for readings, _ in apps for each in readings}
        advanced: set[str] = set()
        done = 0

        def report(outcome: Outcome) -> None:
            outcomes.append(outcome)
            if not self._awaited(outcome):
                # The outcome's commit carries its event. If the state is lost, the end of the run says so.
                with suppress(StateFault), run.database.soon():
                    if self._announcer:
                        self._announcer.ended(outcome)
                    change = outcome.change
                    runs.add(run.id, outcome, sessions[f"{change.app}/{change.store}"].wants[change.address].values)
                watcher.ended(outcome)

        def advance(change: Change) -> None:
            nonlocal done
            done += change.requests * (change.address not in advanced)
            advanced.add(change.address)
            watcher.progress("Applying", done, total)

        async def one(readings: list[Reading], changes: list[Change]) -> list[Note]:
            for each in readings:
                each.session.baselines.record(each.found.agreed)
            applier = Applier({each.session.target.store: each.session for each in readings}, changes, report, advance)
            await applier.run()
            await together(each.session.close() for each in readings)
            return applier.notes

        watcher.progress("Applying", 0, total)
        return outcomes, [note for own in await together(one(*app) for app in apps) for note in own]

    def _awaited(self, outcome: Outcome) -> bool:
        return bool(self._consent.wait and outcome.block and outcome.block.soon)


def _unrecorded(result: Result, fault: StateFault) -> Result:
    """What was done before the state was lost is still shown."""
    problem = Problem("", "later" if isinstance(fault, Later) else "failed", explain(fault))
    return replace(result, problems=tuple(dict.fromkeys((*result.problems, problem))))
