"""All that a scheduled run does besides applying: it looks, halts, tells, retries and advances flows."""

from collections import Counter

from storeplan.applying.session import Run
from storeplan.core.change import Problem
from storeplan.core.faults import Later
from storeplan.core.watching import Tended
from storeplan.plugins import has_watched, watched
from storeplan.rules import evidence
from storeplan.rules.customer_reviews import REVIEWED
from storeplan.rules.runtime import Runtime
from storeplan.rules.watched import RELEASE_EVENTS
from storeplan.state.firings import IN_DOUBT
from storeplan.state.runs import Runs
from storeplan.workflows.automation import automated
from storeplan.workflows.check import check
from storeplan.workflows.flow import Flow, Orders
from storeplan.workflows.lookout import Outlook, look
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened


def tend(options: Options, watcher: Watcher) -> Tended:
    """It reads only the stores that a rule, a ladder, a limit or a flow has a use for."""
    manifest, targets = check(options, watcher)
    if not (manifest.has_rules or "flows" in manifest.tree or has_watched(manifest)):
        return Tended()
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> Tended:
            with automated(project, manifest, run) as runtime:
                return await _tend(project, runtime)

        return project.execute(work)


async def _tend(project: Project, runtime: Runtime) -> Tended:
    run = runtime.setting.run
    flows = _flows_to_advance(project, runtime)
    listening = runtime.book.listens(REVIEWED, *RELEASE_EVENTS)
    addresses = {each.address for each in watched(runtime.setting.manifest) if listening or each.wants}
    for flow in flows.values():
        addresses |= flow.addresses
    if not (addresses or flows or runtime.outbox.due() or runtime.loose_ends()):
        return Tended()
    runs = Runs(run.database)
    runs.start(run.id, "schedule", run.checkout.commit)
    outlook = await look(project, runtime, addresses) if addresses else Outlook()
    await runtime.retry_recent()
    await runtime.deliver()
    results, problems = [], [*outlook.failed_halts, *outlook.unread]
    for name, flow in flows.items():
        try:
            results.append(await flow.advance(outlook))
        except Later as later:
            problems.append(Problem(f"flow {name}", "later", str(later)))
    tended = Tended(
        run.id,
        outlook.reports,
        [*outlook.halts, *(note for each in results for note in each.halts)],
        [*problems, *(problem for each in results for problem in each.failed_halts)],
        runtime.fired(),
        results,
        _unsettled(runtime),
        run.network.stop.asked,
    )
    runs.end(run.id, tended.exit, Counter(tended.statuses))
    return tended


def _flows_to_advance(project: Project, runtime: Runtime) -> dict[str, Flow]:
    """Those that someone has begun, and those under `scheduled_flows` that have something to do."""
    flows = {}
    for name in runtime.book.flows:
        flow = Flow(project, runtime, name, Orders(apply=True, resume=True))
        if flow.is_under_way or (name in runtime.book.scheduled and flow.has_work):
            flows[name] = flow
    return flows


def _unsettled(runtime: Runtime) -> list[str]:
    return [
        f"`{each.kind}` of the rule `{rule.name}` may or may not have had its effect. {each.message} "
        f"Look at the destination, then run `storeplan settle {event.body['run']} done`, or with `not-done`."
        for event, rule, attempts in runtime.loose_ends()
        for each in attempts
        if each.status in IN_DOUBT and evidence.unsafe(each)
    ]
