"""The job for a request: plan it, and keep its one comment up to date."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from storeplan.core.change import Approval, Plan
from storeplan.core.diagnostic import BadInput, Diagnostic, bad_input
from storeplan.core.faults import Fault
from storeplan.core.outcome import exit_for
from storeplan.core.text import counted
from storeplan.manifest.places import places_read
from storeplan.pipelines.approval import PlanItem, ReviewedPlan, in_force, plan_id
from storeplan.pipelines.forge import PullRequest
from storeplan.pipelines.job import COMMENT_LIMIT, SUMMARY_LIMIT, CiJob, JobResult
from storeplan.pipelines.ledger import restore
from storeplan.pipelines.review import (
    PLAN_FILE,
    Receipt,
    as_it_stands,
    checksum,
    comment_of,
    label_of,
    present,
    receipt_line,
)
from storeplan.planning import planfile
from storeplan.reports.ink import Ink
from storeplan.reports.markdown import plan_markdown
from storeplan.reports.markup import table
from storeplan.reports.outline import WHY_ASKED
from storeplan.reports.plan import plan_lines
from storeplan.workflows.check import check
from storeplan.workflows.fleet import app_of
from storeplan.workflows.options import Watcher
from storeplan.workflows.plan import plan as make_plan

_WHO = {"write": "write access", "maintain": "a maintainer's role", "admin": "an administrator's role"}


def propose(job: CiJob) -> JobResult:
    request = job.forge.trigger()
    target = f"refs/remotes/origin/{job.forge.default_branch}"
    if job.forge.request(request.number) != request:
        return _overtaken(job)
    try:
        job.check_checkout()
        _merge(job, target)
        ledger = restore(job)
        plan = make_plan(job.options(job.known(ledger.base) or target), job.watcher)
    except (BadInput, Fault):
        with suppress(Fault):  # The first fault is the one to report.
            _without_plan(job, request, "### No plan\n\nThe job's log and its annotations say why.")
        raise
    ending = JobResult(summary=plan_markdown(plan, SUMMARY_LIMIT), lines=plan_lines(plan, Ink()))
    ending.exit = exit_for(problem.status for problem in plan.problems)
    ending.found = [Diagnostic(each.status, f"{each.address}: {each.message}") for each in plan.problems]
    if unwatched := _unwatched(job):
        message = f"The manifest now reads {', '.join(unwatched)}, where a change alone would not be planned."
        remedy = "Run `storeplan init --ci` again, and commit the result."
        ending.found.append(Diagnostic("unwatched", message, None, remedy, "warning"))
    whole = _of_whole_apps(plan)
    if plan.problems and not whole.targets:
        _without_plan(job, request, f"**The plan is incomplete.** Run the job again.\n\n{_shown(plan)}")
        return ending
    # If the request was merged while this job ran, nobody has read this plan, so it must not count as reviewed.
    if job.forge.request(request.number) != request:
        return _overtaken(job)
    _with_plan(job, request, whole, [as_it_stands(job, each) for each in ledger.pending])
    return ending


def _unwatched(job: CiJob) -> list[str]:
    """The places in git that the manifest reads, and that the workflow's list of paths lacks."""
    if not (watched := os.environ.get("STOREPLAN_CI_PATHS", "").splitlines()):
        return []
    manifest, _ = check(job.options(None), Watcher())
    unlisted = (each for each in places_read(manifest) if each not in watched)
    return [f"`{each}`" for each in unlisted if job.checkout.tracks(manifest.files.root / each)]


def _of_whole_apps(plan: Plan) -> Plan:
    """The plan without the apps that could be read only in part, or not at all. The other apps go ahead."""
    failed = {app_of(each.address) for each in plan.problems}
    targets = tuple(each for each in plan.targets if app_of(each.address) not in failed)
    return replace(plan, targets=targets, changes=tuple(each for each in plan.changes if each.app not in failed))


def _overtaken(job: CiJob) -> JobResult:
    return JobResult(lines=[f"The {job.forge.noun} is closed or has a newer commit, so its comment is left alone."])


def _merge(job: CiJob, target: str) -> None:
    """Merges the default branch in, so that the plan shows what merging brings. A forge may have checked out less."""
    tip = job.checkout.base(target)
    if not job.checkout.descends_from(tip):
        if not job.checkout.merge(tip):
            message = f"The branch cannot be merged with {job.forge.default_branch}."
            raise bad_input("merge-conflict", message, remedy="Resolve the conflicts, and push.")
        job.check_checkout()


def _shown(plan: Plan) -> str:
    return plan_markdown(plan, COMMENT_LIMIT, approvals=False)


def _without_plan(job: CiJob, request: PullRequest, text: str) -> None:
    """The labels stay, and count again if the same plan comes back."""
    if job.forge.request(request.number) == request:
        post, old = comment_of(job, request.number)
        job.forge.put_comment(request.number, post, f"{receipt_line(job, old._replace(file=''))}\n{text}")


def _with_plan(job: CiJob, request: PullRequest, plan: Plan, pending: list[ReviewedPlan]) -> None:
    forge, number = job.forge, request.number
    planfile.save(plan, job.out / PLAN_FILE)
    own = ReviewedPlan(number, 0, plan)
    items = [each for each in in_force([*pending, own]) if each.source is own]
    label_notes = _offer_labels(job, items)
    post, old = comment_of(job, number)
    labellings = forge.labellings(number)
    since = old.since if old.plan == plan_id(plan) else max((each.id for each in labellings), default=0)
    void = [approval for approval, each in present(labellings).items() if each.id <= since]
    receipt = Receipt(request.head, plan_id(plan), since, forge.run, checksum((job.out / PLAN_FILE).read_bytes()))
    parts = [
        receipt_line(job, receipt),
        *_asked(job, items, void),
        *label_notes,
        _shown(plan),
        *_footing(items, request),
    ]
    if plan.problems:
        parts.insert(1, "**Merging sends nothing to the apps under Problems.** The others are planned in full.")
    forge.put_comment(number, post, "\n\n".join(parts))
    if old.plan != receipt.plan and (late := forge.labellings(number)) != labellings:
        # These labels were added while the comment still showed the previous plan, so they do not approve this one.
        receipt = receipt._replace(since=max((each.id for each in late), default=since))
        forge.put_comment(number, comment_of(job, number)[0], "\n\n".join([receipt_line(job, receipt), *parts[1:]]))
        void = list(present(late))
    for approval in void:
        forge.remove_label(number, label_of(approval))


def _offer_labels(job: CiJob, items: list[PlanItem]) -> list[str]:
    """Makes the labels that the plan needs. Returns what the comment has to say if that was refused."""
    description = f"Approves this class in the plan that the {job.forge.noun} shows"
    labels = sorted({label_of(need) for each in items for need in each.needs})
    if missing := [f"`{each}`" for each in labels if not job.forge.offer_label(each, description)]:
        way_out = "Make them by hand, or run `storeplan init --ci` again, which gives the job that right."
        return [f"**The repository lacks {', '.join(missing)}, and this job may not make labels.** {way_out}"]
    return []


def _asked(job: CiJob, items: list[PlanItem], void: list[Approval]) -> list[str]:
    changes = Counter(need for need, _ in {(need, each.change.address) for each in items for need in each.needs})
    parts = []
    if changes:
        rows = [(f"`{label_of(each)}`", f"{changes[each]:,}", WHY_ASKED[each]) for each in Approval if changes[each]]
        parts.append("\n".join(table(("Label needed", "Changes", "Each of them"), rows)))
        parts.append(f"Someone with {_WHO[job.approvers]} adds each before the merge. It holds for this plan alone.")
    if changes[Approval.OVERWRITE]:
        parts[-1] += f" Without `{label_of(Approval.OVERWRITE)}` the stores keep those values, and the rest is applied."
    if void:
        parts.append(f"**Taken off, since the plan has changed:** {', '.join(f'`{label_of(each)}`' for each in void)}.")
    return parts


def _footing(items: list[PlanItem], request: PullRequest) -> list[str]:
    blocks = {
        each.change.address: block
        for each in items
        if (block := (each.field and each.field.blocked) or each.change.blocked)
    }
    files = sum(block.lacks_file for block in blocks.values())
    later = []
    if files:
        later.append(f"{counted(files, 'change')} once the job has the binary or key")
    if len(blocks) > files:
        later.append(f"{counted(len(blocks) - files, 'change')} once the store is ready")
    parts = [f"**Merging also approves what is blocked only for now:** {', and '.join(later)}."] if later else []
    return [*parts, f"<sub>Planned at {request.head[:12]}.</sub>"]
