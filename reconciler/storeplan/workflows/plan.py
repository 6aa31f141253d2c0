"""Read the stores and say what differs. Publishes nothing."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from storeplan.applying.recovery import read_settled
from storeplan.applying.session import Run, Session
from storeplan.core.change import Change, Note, Plan, PlannedTarget, Problem, Selection
from storeplan.core.diagnostic import BadInput
from storeplan.core.evidence import Evidence, Slot
from storeplan.core.faults import Later
from storeplan.core.field import Secret
from storeplan.core.kind import Earlier, Observed, observe
from storeplan.core.shared import together
from storeplan.core.want import Json, Target
from storeplan.manifest.files import shown
from storeplan.manifest.load import Manifest
from storeplan.planning.diff import Difference, diff
from storeplan.planning.doubts import doubts_sent
from storeplan.planning.graph import spread_blocks, taken_on_trust, with_others, with_roles
from storeplan.planning.planfile import declared_digest
from storeplan.planning.selection import matches
from storeplan.plugins import declare
from storeplan.transport.redaction import explain
from storeplan.workflows.check import check
from storeplan.workflows.fleet import leave_out, refuse_mix_ups, set_aside
from storeplan.workflows.git_evidence import GitEvidence
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened

_MOST_AT_ONCE = 100  # Stores of apps being read. A run of more keeps only what differs, which bounds its memory.
_MOST_SURVEYS = 12  # A survey asks for every image slot of every locale at once, and all that waits takes memory.


def plan(options: Options, watcher: Watcher) -> Plan:
    """Raises `KeyboardInterrupt` if it was stopped."""
    manifest, targets = check(options, watcher)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> Plan:
            planner = Planner(project, manifest, run, "plan")
            async with planner.sessions(run, writing=False) as sessions:
                readings = await planner.read(sessions)
            if run.network.stop.asked:
                raise KeyboardInterrupt
            made = planner.assemble(
                readings, spread_blocks(change for each in readings for change in each.found.changes)
            )
            if not manifest.has_rules:
                return made
            from storeplan.rules.applied import Announcer
            from storeplan.workflows.automation import automated

            with automated(project, manifest, run) as runtime:
                return replace(made, notes=(*made.notes, *Announcer(runtime).forecast(differences(readings), made)))

        return project.execute(work)


@dataclass
class Reading:
    session: Session
    found: Difference = field(default_factory=Difference)
    problem: Problem | None = None


def differences(readings: Sequence[Reading]) -> list[tuple[Session, Sequence[Change]]]:
    return [(each.session, each.found.changes) for each in readings if not each.problem]


def problem_of(session: Session, error: Exception) -> Problem:
    return Problem(session.target.address, "later" if isinstance(error, Later) else "failed", explain(error))


class Planner:
    def __init__(
        self, project: Project, manifest: Manifest, run: Run, command: str, approved: Plan | None = None
    ) -> None:
        self._approved = {change.address: change for change in approved.changes} if approved else {}
        self._project = project
        self._manifest = manifest
        self._command = command
        self._is_bound = approved is not None
        self._git = GitEvidence(manifest, run, project.options.base)
        self.lacking: list[Problem] = []

    @asynccontextmanager
    async def sessions(
        self, run: Run, writing: bool, selection: Selection | None = None
    ) -> AsyncIterator[list[Session]]:
        """Those of the apps that have their credentials. What the others lack is among the plan's problems."""
        async with self._project.ready(run, writing, selection) as (sessions, self.lacking):
            yield sessions

    async def read(
        self,
        sessions: Sequence[Session],
        promised: frozenset[Slot] = frozenset(),
        also: Callable[[Reading], Awaitable[None]] | None = None,
    ) -> list[Reading]:
        """A store that cannot be read gets a problem, and does not hold up the others.

        `also` surveys each reading while it is still whole.
        """
        most = min(_MOST_AT_ONCE, _MOST_SURVEYS) if also else _MOST_AT_ONCE
        done, turns = 0, asyncio.Semaphore(most)
        faults: dict[str, BadInput] = {}
        known = {each.target.app for each in sessions if each.journal.had_entries or each.baselines.exist()}

        async def one(session: Session) -> Reading:
            nonlocal done
            try:
                async with turns:
                    reading = Reading(session, await self._compare(session, promised, session.target.app in known))
                    if also:
                        await also(reading)
                    address = session.target.address
                    reading.found.notes += [Note(address, "skipped", note) for note in sorted(session.view.notes)]
                    if len(sessions) > most:
                        await self._lighten(reading)
                return reading
            except BadInput as fault:
                faults[session.target.address] = fault
                return Reading(session)
            except Exception as error:
                return Reading(session, problem=problem_of(session, error))
            finally:
                done += 1
                self._project.watcher.progress("Reading the stores", done, len(sessions))

        self._project.watcher.progress("Reading the stores", 0, len(sessions))
        readings = await together(map(one, sessions))
        leave_out(readings, set_aside(faults, self._project.targets))
        refuse_mix_ups(readings, self._all_targets)
        _relate(readings, self._project.options.selection.resend)
        return readings

    def assemble(self, readings: Sequence[Reading], changes: Sequence[Change]) -> Plan:
        sendable: dict[str, list[Change]] = {}
        for change in changes:
            if not change.blocked:
                sendable.setdefault(f"{change.app}/{change.store}", []).append(change)
        targets, notes = [], []
        for each in readings:
            target, service = each.session.target, each.session.service
            own = sendable.get(target.address, [])
            commits = any(each.session.kinds[change.kind].staged for change in own)
            requests = sum(change.requests for change in own) + commits * service.commit_requests
            digest = declared_digest(each.session.wants.values())
            endpoint = self._project.endpoint(service)
            targets.append(PlannedTarget(target.address, target.identifier, service.title, endpoint, digest, requests))
            notes += each.found.notes
            if commits and service.commit_caution:
                notes.append(Note(target.address, "caution", service.commit_caution))
        problems = (*self.lacking, *(each.problem for each in readings if each.problem))
        selection = self._project.options.selection
        made = Plan(shown(self._manifest.path), selection, tuple(targets), tuple(changes), tuple(notes), problems)
        self._project.watcher.compared(made)
        return made

    def _all_targets(self) -> Sequence[Target]:
        chosen = self._project.options.selection
        return declare(self._manifest) if chosen.only or chosen.skip else self._project.targets

    async def _lighten(self, reading: Reading) -> None:
        session, found = reading.session, reading.found
        if self._command in ("plan", "drift"):
            await session.retire()
            drifted = {*found.by_others, *(change.address for change in found.changes)}
            kept = drifted if self._command == "drift" else set()
            reading.found = replace(_only_of(found, kept), agreed={})
        elif not found.changes:
            await session.rest()
            reading.found = _only_of(found, set(found.by_others))

    def _earlier(self, session: Session, address: str) -> list[Earlier]:
        found = session.baselines.earlier(address)
        found += self._git.earlier(session.target, address)
        if change := self._approved.get(address):
            # What the plan takes back was judged on evidence that this checkout may lack.
            specs = session.kinds[change.kind].field
            replaced = {
                each.name: (spec := specs[each.name]).contested(spec.canon(each.before), spec.canon(each.after))
                for each in change.sendable
            }
            found.append(Earlier(replaced, {}, replaced))
        return found

    def _diff(self, target: Target, observed: list[Observed], by_state: Evidence) -> Difference:
        """First by the state alone, since that shows which of git's slow answers can matter."""
        compare = partial(
            diff, observed, resend=self._project.options.selection.resend, may_go_along=self._may_go_along
        )
        found = compare(by_state)
        if (with_git := self._git.added(target, found)) is not by_state:
            found = compare(with_git)
        # A guess is good enough for a report, but not for a command that replaces anything.
        if self._command == "drift" and (guess := self._git.guessed(target, found)):
            evidence, note = guess
            found = compare(evidence)
            found.notes.append(note)
        return found

    def _may_go_along(self, secret: Json) -> bool:
        """A plan shows it also where the variable is not set, as on a pull request. An approved plan says it all."""
        if self._command == "apply":
            return not self._is_bound and bool(Secret.reveal(secret))
        return self._command == "plan"

    async def _compare(self, session: Session, promised: frozenset[Slot], knows_app: bool) -> Difference:
        options, applying = self._project.options, self._command == "apply"
        opens_unit = any(session.kinds[want.kind].staged for want in session.wants.values())
        if applying or (session.service.reads_disturb and opens_unit):
            await session.take_lock(self._command, options.force_unlock)
        # Every store has to be asked for media locale by locale.
        with_media = {want.key.get("locale") for want in session.wants.values() if "files" in want.fields}
        session.run.network.expect(session.service.origin, len(with_media))
        session.view.earlier = partial(self._earlier, session)
        observed = await read_settled(session, holds_lock=applying)
        evidence = Evidence(session.baselines.read(), promised=promised, knows_app=knows_app)
        found = self._diff(session.target, observed, evidence)
        evidence = found.evidence
        found.unselected = {each.address for each in diff(await _unselected_parts(session, found), evidence).changes}
        if found.changes and session.target.origin.app:
            found.renames = diff(await _unselected_name(session, may_open=applying or opens_unit), evidence).changes
        if self._command in ("plan", "apply"):
            found.faults += doubts_sent(self._manifest.found, found.changes, found.observed)
            if found.faults:
                raise BadInput(*dict.fromkeys(found.faults))
            found.changes = await _with_commit_block(session, found.changes)
        return found


async def _with_commit_block(session: Session, changes: list[Change]) -> list[Change]:
    """A change that is blocked anyway keeps its own reason, which waiting may not end."""
    staged = {each.address for each in spread_blocks(changes) if session.kinds[each.kind].staged and not each.blocked}
    if staged and (block := await session.view.commit_block()):
        return [replace(each, blocked=block) if each.address in staged else each for each in changes]
    return changes


def _relate(readings: Sequence[Reading], resend: tuple[str, ...]) -> None:
    """Gives each change what follows from the other changes, in any store."""
    seen = {each.want.address: each.seen for reading in readings for each in reading.found.observed}
    changing = {change.address for reading in readings for change in reading.found.changes}
    changing.update(*(reading.found.unselected for reading in readings))
    selected = {address for reading in readings for address in reading.session.wants}
    for reading in readings:
        own = (
            with_others(each, seen[each.address], changing, matches(each.address, resend))
            for each in reading.found.changes
        )
        reading.found.changes = [with_roles(change, seen, changing, selected) for change in own]
        for change in reading.found.changes:
            reading.found.notes += taken_on_trust(seen[change.address], change.address, selected)


def _only_of(found: Difference, kept: set[str]) -> Difference:
    """Without the live values and the evidence of any other address."""
    observed = [
        each if each.want.address in kept else each._replace(seen=replace(each.seen, values={}))
        for each in found.observed
    ]
    return replace(found, observed=observed, unverified=[], evidence=found.evidence.about(kept))


async def _unselected_name(session: Session, may_open: bool) -> list[Observed]:
    """Mixed-up identifiers show by the app's name, also in a run that is to send only images."""
    naming = [want for want in session.target.wants if session.kinds[want.kind].names_app in want.fields]
    if not naming or any(want.address in session.wants for want in naming):
        return []
    kind = session.kinds[naming[0].kind]
    return [await observe(kind, session.view, naming[0])] if may_open or not kind.staged else []


async def _unselected_parts(session: Session, found: Difference) -> list[Observed]:
    """`--only` and `--skip` must not let a submission go out with a listing that is not as declared."""
    going = {change.address for change in found.changes if change.sendable}
    parts = {part for each in found.observed if each.want.address in going for part in each.seen.order.after}
    wants = (want for want in session.target.wants if want.address in parts and want.address not in session.wants)
    return await together(observe(session.kinds[want.kind], session.view, want) for want in wants)
