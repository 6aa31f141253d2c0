"""Sets up the rules' runtime for a command, and carries out their store actions inside the same run."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from storeplan.applying.session import Run
from storeplan.core.change import Selection
from storeplan.core.decision import Decision, Verdict
from storeplan.core.outcome import Exit, Result, exit_for, firing_statuses
from storeplan.core.release import Build
from storeplan.core.want import Json, Target
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map
from storeplan.planning.approvals import parse_grants
from storeplan.planning.planfile import declared_digest
from storeplan.planning.selection import selects
from storeplan.plugins import identify
from storeplan.rules.applied import Announcer
from storeplan.rules.book import read_book
from storeplan.rules.call import RunContext
from storeplan.rules.runtime import Runtime
from storeplan.state.outbox import Outbox
from storeplan.state.runs import Runs
from storeplan.transport.routes import is_loopback
from storeplan.workflows.apply_run import Applying
from storeplan.workflows.builds import read_builds
from storeplan.workflows.check import check
from storeplan.workflows.consent import Consent
from storeplan.workflows.decide import Deciding
from storeplan.workflows.lookout import look, worth_a_look
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, narrowed


@dataclass(frozen=True, slots=True)
class Fired:
    """What the rules of one command did."""

    run: str
    firings: Sequence[Json] = ()
    interrupted: bool = False
    remark: str = ""

    @property
    def exit(self) -> Exit:
        return Exit.INTERRUPTED if self.interrupted else exit_for(firing_statuses(self.firings))


@contextmanager
def automated(project: Project, manifest: Manifest, run: Run) -> Iterator[Runtime]:
    """Raises `BadInput` if the manifest has any error, since what is left of a faulty rule may do something else."""
    book = read_book(manifest)
    manifest.found.raise_errors()
    turn = asyncio.Lock()
    with Outbox(run.database, run.id, _is_rehearsal(project)) as outbox:
        setting = RunContext(
            run, manifest, outbox, project.environ, project.options.sandbox, project.watcher.first_time
        )
        yield Runtime(setting, book, lambda runtime, lineage: _Stores(project, runtime, lineage, turn))


def _is_rehearsal(project: Project) -> bool:
    overrides = (url for name, url in project.environ.items() if re.fullmatch(r"STOREPLAN_\w+_URL", name))
    return any(map(is_loopback, overrides))


def concluded(runtime: Runtime, remark: str = "") -> Fired:
    """Ends a run that had nothing but rules to do."""
    run = runtime.setting.run
    fired = Fired(run.id, runtime.fired(), run.network.stop.asked, remark)
    Runs(run.database).end(run.id, fired.exit, Counter(firing_statuses(fired.firings)))
    return fired


@dataclass(frozen=True)
class _Stores:
    project: Project
    runtime: Runtime
    lineage: tuple[str, ...]
    turn: asyncio.Lock  # Parallel store actions would find each other's locks.

    def identified(self, selection: Selection) -> list[Target]:
        return [each for each in identify(self.runtime.setting.manifest) if selects(selection, each.address)]

    def authority(self, targets: Sequence[Target]) -> str:
        return " ".join(self.project.service(each, writing=True).fingerprint for each in targets)

    def selected(self, selection: Selection) -> Sequence[Target]:
        return self._checked(selection, None)[1].targets

    def declared(self, selection: Selection) -> str:
        wants = [want for target in self.selected(selection) for want in target.wants]
        return declared_digest(want for want in wants if selects(selection, want.address))

    async def builds(self, selection: Selection) -> Sequence[Build]:
        async with self.turn:
            return await read_builds(self._checked(selection, None)[1], self._fresh())

    async def apply(self, selection: Selection, allow: Sequence[str], edit: Callable[[Map], None] | None) -> Result:
        manifest, project = self._checked(selection, edit)
        consent = Consent(True, parse_grants(allow, sandbox=False))
        is_step = "/" in self.lineage[-1]  # A flow has just looked by itself.
        if not is_step and (addresses := await worth_a_look(project, self.runtime)):
            await look(project, self.runtime, addresses)
        async with self.turn:
            applying = Applying(project, manifest, consent, asking=False, nested=True)
            return await applying.work(self._fresh(), Announcer(self.runtime, self.lineage))

    async def decide(self, targets: Sequence[Target], decision: Decision, acting: bool = True) -> Sequence[Verdict]:
        deciding = Deciding(narrowed(self.project, Selection(), targets), decision, acting, nested=True)
        async with self.turn:
            return (await deciding(self._fresh())).verdicts

    def _checked(self, selection: Selection, edit: Callable[[Map], None] | None) -> tuple[Manifest, Project]:
        manifest, targets = check(Options(self.project.options.location, selection), Watcher(), edit)
        return manifest, narrowed(self.project, selection, targets)

    def _fresh(self) -> Run:
        run = self.runtime.setting.run
        run.common.clear()
        return run
