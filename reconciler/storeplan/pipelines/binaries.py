"""An approved change that lacks its binary.

A store that is reviewing may refuse a whole edit, and the upload goes with it. Only the apply job has the binary, so
`finish` starts that job again once the store would take it.
"""

from collections.abc import Sequence

from storeplan.core import clock
from storeplan.core.diagnostic import Diagnostic
from storeplan.core.faults import Refused
from storeplan.core.outcome import Outcome
from storeplan.pipelines.job import CiJob
from storeplan.pipelines.ledger import Ledger
from storeplan.workflows.check import check
from storeplan.workflows.look import look
from storeplan.workflows.options import Watcher

# A store does not show every review, so a new run can be refused again. Each costs a build and a rationed commit.
_SECONDS_BETWEEN_STARTS = 3 * 3600
_ADD_IT = (
    "Build or download it in the apply job, before storeplan's step. A key is a secret of that job's environment. "
    "The approval stands."
)


def after_apply(ledger: Ledger, lacking: Sequence[Outcome]) -> list[Diagnostic]:
    ledger.apply_lacked_binary = bool(lacking)
    return [Diagnostic("no-binary", reason, remedy=_ADD_IT) for reason in _reasons(lacking)]


def after_finish(job: CiJob, ledger: Ledger, lacking: Sequence[Outcome]) -> list[Diagnostic]:
    if not lacking:
        return []
    if ledger.apply_lacked_binary:  # That job is red, and says so.
        return [Diagnostic("no-binary", reason, None, _ADD_IT, "warning") for reason in _reasons(lacking)]
    now = clock.now().timestamp()
    if now - ledger.apply_started < _SECONDS_BETWEEN_STARTS or _all_in_review(job, lacking):
        message = "A release needs its binary again. The apply job will be started when the store can take it."
        return [Diagnostic("waiting", message, severity="note")]
    try:
        job.forge.start_apply(job.name)
    except Refused as refusal:
        message = f"A release needs its binary again, and the apply job could not be started. {refusal}"
        remedy = "Run the last apply job again by hand. `storeplan init --ci` writes workflows that may start it."
        return [Diagnostic("no-binary", message, remedy=remedy)]
    ledger.apply_started = now
    return [Diagnostic("waiting", "Started the apply job, since a release needs its binary again.", severity="note")]


def _reasons(lacking: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(each.block.reason for each in lacking if each.block))


def _all_in_review(job: CiJob, lacking: Sequence[Outcome]) -> bool:
    """Whether each of these stores shows that it would refuse a commit for now."""
    addresses = {f"{each.change.app}/{each.change.store}" for each in lacking}
    _, targets = check(job.options(None), Watcher())
    targets = [each for each in targets if each.address in addresses]
    return all(look(job.folder, targets, job.options(None), job.watcher, lambda view: view.commit_block()).results)
