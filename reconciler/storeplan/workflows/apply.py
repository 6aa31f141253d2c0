"""Plan under the locks, check the approvals, and send the differences."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from storeplan.applying.session import Run
from storeplan.core.change import Plan
from storeplan.core.outcome import Result
from storeplan.core.want import Target
from storeplan.manifest.load import Manifest
from storeplan.planning.approvals import Grant
from storeplan.plugins import has_watched
from storeplan.state.database import StateFault
from storeplan.state.runs import Runs
from storeplan.workflows.apply_run import Applying, with_state_fault
from storeplan.workflows.check import check
from storeplan.workflows.consent import Consent
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import Project, opened

Ask = Callable[[Plan, Sequence[Grant]], Sequence[Grant] | None]


def apply(options: Options, watcher: Watcher, consent: Consent, ask: Ask | None = None) -> Result:
    """`ask` shows the plan to a person, and returns all the grants, or None for no. No lock is held meanwhile."""
    manifest, targets = check(options, watcher)
    return apply_targets(manifest, targets, options, watcher, consent, ask)


def apply_targets(
    manifest: Manifest, targets: Sequence[Target], options: Options, watcher: Watcher, consent: Consent, ask: Ask | None
) -> Result:
    with opened(manifest.files.folder, targets, options, watcher) as project:

        def execute(consent: Consent, asking: bool, shown: bool) -> Result:
            applying = Applying(project, manifest, consent, asking, shown)
            return project.execute(partial(_apply_with_rules, project, manifest, applying, consent.yes))

        asking = ask is not None and not consent.yes
        result = execute(consent, asking, shown=False)
        if ask and asking and not result.run:
            grants = ask(replace(result.plan, changes=consent.in_reach(result.plan.changes)), consent.grants)
            if grants is not None:
                # The stores are read again under the locks. Nothing beyond the plan that was shown is sent.
                return execute(replace(consent, yes=True, grants=grants, plan=result.plan), asking=False, shown=True)
        return result


async def _apply_with_rules(project: Project, manifest: Manifest, applying: Applying, yes: bool, run: Run) -> Result:
    """Looks at the guarded releases first, then applies, and then fires the rules."""
    if not manifest.has_rules and not has_watched(manifest):
        return await applying.work(run, None)
    # Imported here, because a manifest without rules should not pay for loading them.
    from storeplan.rules.applied import Announcer
    from storeplan.workflows.automation import automated
    from storeplan.workflows.lookout import Outlook, look, worth_a_look

    with automated(project, manifest, run) as runtime:
        outlook = Outlook()
        if yes and (addresses := await worth_a_look(project, runtime)):
            applying.start(run)
            outlook = await look(project, runtime, addresses)
        result = await applying.work(run, Announcer(runtime) if manifest.has_rules else None)
        notes, problems = (*outlook.halts, *result.notes), (*outlook.failed_halts, *result.problems)
        result = replace(result, notes=notes, problems=problems)
        if not applying.started:
            return result
        # Every lock has been given up by now.
        try:
            await runtime.deliver()
            result = replace(result, firings=tuple(runtime.fired()), interrupted=run.network.stop.asked)
            Runs(run.database).amend(run.id, result.exit)
        except StateFault as fault:
            return with_state_fault(result, fault)
        return result
