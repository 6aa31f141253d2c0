"""The jobs that write: `apply` and `finish`. Both cover every merge since the last job, in case one was dropped."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from storeplan.core.diagnostic import Diagnostic, Severity
from storeplan.core.faults import Fault
from storeplan.core.outcome import Exit, Outcome, Result, exit_for, firing_statuses
from storeplan.core.text import counted
from storeplan.pipelines import approval, binaries, tending
from storeplan.pipelines.approval import PlanItem, ReviewedPlan
from storeplan.pipelines.job import SUMMARY_LIMIT, CiJob, JobResult
from storeplan.pipelines.ledger import Ledger, NoPlan, restore, save
from storeplan.pipelines.review import as_it_stands, label_of, note_spent, reviewed_plan
from storeplan.reports.ink import Ink
from storeplan.reports.markdown import markdown
from storeplan.reports.markup import prose
from storeplan.reports.result import result_lines, result_outline
from storeplan.workflows.apply import apply
from storeplan.workflows.schedule import tend

_RENEW_AFTER = 3 * 86400  # Artifacts expire, so an idle pipeline hands its state on now and then.
_MOST_NAMED = 5
_BEHIND = "A later commit has been applied, and it includes this one. Nothing was sent."


def apply_merges(job: CiJob) -> JobResult:
    if not (ledger := _begin(job)):
        return JobResult(lines=[_BEHIND])
    try:
        tending.take_over(job, ledger)
        return _deliver(job, ledger, merging=True)
    finally:
        save(job, ledger)


def finish(job: CiJob) -> JobResult:
    if not (ledger := _begin(job)):
        return JobResult(lines=[_BEHIND])
    must_save = True
    try:
        signed = tending.take_over(job, ledger)
        tended = tend(job.options(job.known(ledger.base)), job.watcher)
        tending.note_what_is_watched(job, ledger, tended)
        ending, stalled = tending.ending_of(tended), tending.has_stalled_ladder(tended)
        if tended.interrupted:
            return ending
        if ledger.seen != job.checkout.base("HEAD") or ledger.pending or tended.rung_due or stalled:
            return ending.then(_deliver(job, ledger, merging=False, stalled=stalled))
        if not tended.looked:
            job.forge.report_idle()
        must_save = signed or tended.looked or time.time() - ledger.saved > _RENEW_AFTER
        return ending.then(JobResult(lines=["Nothing is waiting to be sent."]))
    finally:
        if must_save:
            save(job, ledger)


def _begin(job: CiJob) -> Ledger | None:
    """Restores the ledger. Returns None if a later commit has been applied, as when an old job is run again."""
    job.check_default_branch()
    job.check_checkout()
    ledger = restore(job)
    is_behind = ledger.seen and ledger.seen != job.checkout.commit and job.checkout.leads_to(ledger.seen)
    return None if is_behind else ledger


def _deliver(job: CiJob, ledger: Ledger, merging: bool, stalled: bool = False) -> JobResult:
    head = job.checkout.base("HEAD")
    has_news = merging or ledger.seen != head
    doubts = _take_up(job, ledger)
    plans = [as_it_stands(job, each) for each in ledger.pending]
    items = approval.sendable(approval.in_force(plans))
    result = apply(job.options(ledger.base), job.watcher, approval.consent_for(items))
    left = approval.unfinished(items, result)
    plans = [approval.spent_but_for(left, each) for each in plans]
    ledger.pending = [each for each in plans if each.is_open]
    if not result.problems and not result.interrupted and not approval.unreviewed(result):
        ledger.doubtful, doubts = [], []
        ledger.base = ledger.base if left else head
    lacking = _lacking_files(result, left)
    faults = list(_faults(job, result, left, doubts if has_news else [], unreviewed_is_red=merging or stalled))
    faults += binaries.after_apply(ledger, lacking) if merging else binaries.after_finish(job, ledger, lacking)
    ending = _ending(result, faults)
    ending.found += _record_in_comments(job, plans)
    return ending


def _record_in_comments(job: CiJob, plans: Sequence[ReviewedPlan]) -> Iterator[Diagnostic]:
    """Records in each request's comment what was sent. A failure, such as a locked conversation, is only a warning."""
    for each in plans:
        try:
            note_spent(job, each)
        except Fault as fault:
            message = f"The comment on {job.mention(each.number)} does not record what was sent. {fault}"
            yield Diagnostic("unrecorded", message, severity="warning")


def _take_up(job: CiJob, ledger: Ledger) -> list[str]:
    """Adds the plans of the requests merged since the last job. Returns why other commits have none."""
    head = job.checkout.base("HEAD")
    start = job.known(ledger.seen) or job.known(job.forge.before) or job.checkout.resolve("HEAD^") or head
    ledger.seen = start
    # The forge may tie a commit to its request a moment late, so the doubtful ones are asked for again.
    commits = [*filter(job.known, ledger.doubtful), *job.checkout.commits_after(start, [])]
    taken, doubts, doubtful = {each.number for each in ledger.pending}, [], []
    for commit in commits:
        request = job.forge.merged_by(commit)
        try:
            if not request:
                raise NoPlan(f"Commit {commit[:12]} came with no {job.forge.noun}.")
            if request.number not in taken:
                taken.add(request.number)
                ledger.pending.append(reviewed_plan(job, request))
        except NoPlan as why:
            doubtful.append(commit)
            doubts.append(str(why))
    # Last, since the ledger is saved also if the forge fails halfway.
    ledger.base, ledger.seen, ledger.doubtful = job.known(ledger.base) or start, head, doubtful
    return doubts


def _lacking_files(result: Result, left: Sequence[PlanItem]) -> list[Outcome]:
    waiting = {each.change.address for each in left}
    return [each for each in result.outcomes if each.block and each.block.lacks_file and each.change.address in waiting]


def _ending(result: Result, faults: Sequence[Diagnostic]) -> JobResult:
    code = result.exit
    # What only has to wait leaves the job green, since `finish` comes back for it. A problem with no address means
    # that the state was lost, which waiting does not mend.
    if code in (Exit.DIFFERENCES, Exit.LATER) and all(each.address for each in result.problems):
        code = exit_for(firing_statuses(result.firings))
    if code is not Exit.INTERRUPTED and any(each.severity == "error" for each in faults):
        code = Exit.REFUSED
    failed = [each for each in result.problems if each.status in ("failed", "later")]
    failed_changes = [each for each in result.outcomes if each.status in ("failed", "later")]
    found = [
        *(_trouble(each.address, each.status, each.message) for each in failed),
        *(_trouble(each.change.address, each.status, each.message) for each in failed_changes),
    ]
    said = [f"{each.message} {each.remedy}".strip() for each in faults]
    # The engine's messages about approvals name `--allow`. A pipeline uses labels, so `faults` replaces them.
    shown = replace(result, problems=tuple(failed))
    report = markdown(replace(result_outline(shown), approvals={}), SUMMARY_LIMIT)
    summary = "\n\n".join([*(f"> {prose(each)}" for each in said), report])
    return JobResult(code, summary, [*result_lines(shown, Ink()), *said], [*faults, *found])


def _trouble(address: str, status: str, message: str) -> Diagnostic:
    waits = address and status != "failed"
    return Diagnostic(status, f"{address}: {message}".removeprefix(": "), severity="warning" if waits else "error")


def _faults(
    job: CiJob, result: Result, left: Sequence[PlanItem], doubts: Sequence[str], unreviewed_is_red: bool
) -> Iterator[Diagnostic]:
    anew = f"Open a {job.forge.noun} (an empty commit will do), read its plan, and merge it."
    for problem in (each for each in result.problems if each.status in ("stale", "unapproved")):
        own = [each for each in left if each.change.app == problem.address.partition("/")[0]]
        labels = sorted(
            {f"`{label_of(need)}` to {job.mention(each.source.number)}" for each in own for need in each.lacking}
        )
        if problem.status == "stale":
            yield Diagnostic("stale", f"{problem.address}: {problem.message.removesuffix(' Plan again.')}", remedy=anew)
        elif labels:
            remedy = f"Have someone with the role `{job.approvers}` add {', '.join(labels)}, and run this job again."
            yield Diagnostic(
                "unapproved", f"{problem.address}: A label is missing, so nothing was written.", None, remedy
            )
        else:
            message = f"{problem.address}: A change now needs a class that its plan did not, so nothing was written."
            yield Diagnostic("unapproved", message, remedy=anew)
    if outside := approval.unreviewed(result):
        named = ", ".join(each.address for each in outside[:_MOST_NAMED])
        if len(outside) > _MOST_NAMED:
            named += ", …"
        message = f"Not sent, since no reviewed plan has them: {counted(len(outside), 'change')} ({named})."
        severity: Severity = "error" if doubts or unreviewed_is_red else "warning"
        yield Diagnostic("unreviewed", " ".join([message, *doubts[-_MOST_NAMED:]]), None, anew, severity)
    waiting = {each.change.address for each in left}
    if waiting and not result.problems:
        message = f"Left for the finish job: {counted(len(waiting), 'approved change')}."
        yield Diagnostic("waiting", message, severity="note")
