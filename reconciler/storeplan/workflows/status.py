"""Where each app stands in each store. It publishes nothing, and disturbs no running apply."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from storeplan.applying.session import Run, Session
from storeplan.core.change import Problem
from storeplan.core.diagnostic import BadInput
from storeplan.core.faults import Later, Unknown
from storeplan.core.kind import Kind, Standing
from storeplan.core.shared import together
from storeplan.core.want import Json
from storeplan.manifest.load import Manifest
from storeplan.workflows.check import identified
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.plan import problem_of
from storeplan.workflows.project import Project, opened


@dataclass(frozen=True, slots=True)
class Report:
    """One app on one store."""

    app: str
    store: str
    title: str
    endpoint: str
    standings: tuple[Standing, ...] = ()
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class Looked:
    """`run` is empty unless rules fired."""

    reports: list[Report]
    lacking: Sequence[Problem] = ()  # Of the apps whose credentials are missing.
    run: str = ""
    firings: tuple[Json, ...] = ()
    problem: Problem | None = None
    interrupted: bool = False


def status(options: Options, watcher: Watcher) -> Looked:
    manifest, targets = identified(options)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> Looked:
            async with project.ready(run, writing=False) as (sessions, lacking):
                looked = Looked(await together(_report(project, session) for session in sessions), lacking)
            if run.network.stop.asked:
                raise KeyboardInterrupt
            return await _with_rules(project, manifest, run, sessions, looked) if manifest.has_rules else looked

        return project.execute(work)


async def read_status(project: Project, run: Run) -> list[Report]:
    """Fires no rule."""
    async with project.sessions(run, writing=False) as sessions:
        return await together(_report(project, session) for session in sessions)


async def _with_rules(
    project: Project, manifest: Manifest, run: Run, sessions: list[Session], looked: Looked
) -> Looked:
    from storeplan.rules.watched import watch
    from storeplan.workflows.automation import automated, concluded

    read = [
        (session, each.standings) for session, each in zip(sessions, looked.reports, strict=True) if not each.problem
    ]
    try:
        with automated(project, manifest, run) as runtime:
            begun, unread = await watch(runtime, read)
            looked = replace(looked, problem=next((problem_of(*each) for each in unread), None))
            if not begun:
                return looked
            await runtime.deliver()
            return replace(
                looked, run=run.id, firings=tuple(concluded(runtime).firings), interrupted=run.network.stop.asked
            )
    except BadInput:
        message = "The manifest has errors, so no rule fires until they are mended. `storeplan validate` shows them."
        return replace(looked, problem=Problem("rules", "failed", message))


async def _report(project: Project, session: Session) -> Report:
    target, service = session.target, session.service
    report = Report(target.app, target.store, service.title, project.endpoint(service))
    undisturbing = not service.reads_disturb
    if not undisturbing:
        with suppress(Later):
            session.lock.acquire("status", force=False)
            undisturbing = True

    async def of(kind: Kind[Any]) -> list[Standing]:
        try:
            return await kind.status(session.view, undisturbing)
        except Unknown as unknown:
            return [Standing("unknown", str(unknown), attention=True)]

    try:
        found = await together(map(of, session.kinds.values()))
    except Exception as error:
        return replace(report, problem=problem_of(session, error))
    finally:
        await session.close()
    return replace(report, standings=tuple(standing for own in found for standing in own))
