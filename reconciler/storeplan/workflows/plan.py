"""Read the stores and say what differs. Publishes nothing."""

from dataclasses import replace

from storeplan.applying.session import Run
from storeplan.core.change import Plan
from storeplan.planning.graph import spread_blocks
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.planner import Keep, Planner, Purpose
from storeplan.workflows.project import opened
from storeplan.workflows.reading import differences

# A plan shows a secret that would go along with a write even where its variable is not set, as on a pull request.
_PLANNING = Purpose("plan", Keep.CHANGES, judges_sending=True, may_go_along=lambda secret: True)


def plan(options: Options, watcher: Watcher) -> Plan:
    """Raises `KeyboardInterrupt` if it was stopped."""
    manifest, targets = check(options, watcher)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> Plan:
            planner = Planner(project, manifest, run, _PLANNING)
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
