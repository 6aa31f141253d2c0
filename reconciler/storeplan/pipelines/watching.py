"""The job on a schedule: one issue for as long as the stores and the manifest differ."""

from dataclasses import replace

from storeplan.core.diagnostic import Diagnostic
from storeplan.core.drift import Drift, Drifted
from storeplan.core.outcome import Exit
from storeplan.pipelines.approval import in_force
from storeplan.pipelines.job import COMMENT_LIMIT, SUMMARY_LIMIT, CiJob, JobResult
from storeplan.pipelines.ledger import Ledger, restore, save
from storeplan.pipelines.review import as_it_stands
from storeplan.reports.drift import drift_lines
from storeplan.reports.ink import Ink
from storeplan.reports.markdown import drift_markdown
from storeplan.workflows.drift import drift as find_drift


def watch(job: CiJob) -> JobResult:
    job.check_default_branch()
    job.check_checkout()
    ledger = restore(job)
    if ledger.seen and job.checkout.leads_to(ledger.seen) and ledger.seen != job.checkout.commit:
        return JobResult(lines=["A later commit has been applied, so this one is not compared."])
    drift = _excusing(job, ledger, find_drift(job.options(job.known(ledger.base) or "HEAD"), job.watcher))
    if drift.run:  # Rules have fired, and must not again for the same drift.
        save(job, ledger)
    ending = JobResult(summary=drift_markdown(drift, SUMMARY_LIMIT), lines=drift_lines(drift, Ink()))
    ending.exit = Exit.DONE if drift.exit is Exit.DIFFERENCES else drift.exit
    ending.found = [Diagnostic(each.status, f"{each.address}: {each.message}") for each in drift.plan.problems]
    if drift.remains:
        ending.found.append(
            Diagnostic("drift", "The stores differ from the manifest. See the issue.", severity="warning")
        )
    # A store that could not be read is not known to be clean.
    if drift.remains or not drift.plan.problems:
        _keep_issue(job, drift)
    return ending


def _excusing(job: CiJob, ledger: Ledger, drift: Drift) -> Drift:
    """Marks as waiting what is approved and left for `finish`, so that it is not reported as drift."""
    items = in_force(as_it_stands(job, each) for each in ledger.pending)
    coming = {each.slot for each in items if not each.lacking}

    def excused(each: Drifted) -> bool:
        return each.side == "git" and (each.change.address, each.field.name if each.change.fields else "") in coming

    return replace(drift, fields=tuple(replace(each, waiting=each.waiting or excused(each)) for each in drift.fields))


def _keep_issue(job: CiJob, drift: Drift) -> None:
    mark = f"<!-- {job.name}-drift -->"
    old = next((each for each in job.forge.issues() if each.body.startswith(mark)), None)
    body = f"{mark}\n{drift_markdown(drift, COMMENT_LIMIT)}".strip()
    if drift.remains or old:
        job.forge.put_issue(old, f"{job.name}: the stores differ from the manifest", body, close=not drift.remains)
