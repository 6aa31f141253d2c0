"""The comment on a request, and the labels that approve its plan."""

import hashlib
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from storeplan.core.change import Approval
from storeplan.pipelines.approval import ReviewedPlan
from storeplan.pipelines.forge import ForgePost, Labelling, PullRequest
from storeplan.pipelines.job import CiJob
from storeplan.pipelines.ledger import NoPlan, plan_from

PLAN_FILE = "plan.json"


class Receipt(NamedTuple):
    """The comment's hidden first line, which says what it shows. `file` is empty while there is no valid plan."""

    head: str = ""  # The commit that was planned.
    plan: str = ""  # Its `plan_id`.
    since: int = 0  # Labellings up to this id came before the plan, and do not approve it.
    run: str = ""  # The run whose artifact has the saved plan.
    file: str = ""  # The checksum of that saved plan.
    spent: str = ""  # `ReviewedPlan.spent`, compressed.


def label_of(approval: Approval) -> str:
    return f"storeplan:{approval}"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def receipt_line(job: CiJob, receipt: Receipt) -> str:
    return f"<!-- {job.name}-plan {' '.join(f'{key}={value}' for key, value in receipt._asdict().items())} -->"


def comment_of(job: CiJob, number: int) -> tuple[ForgePost | None, Receipt]:
    """Store text stands further down in the comment, so only its very start is read."""
    pattern = rf"<!-- {job.name}-plan head=(\w*) plan=(\w*) since=(\d+) run=(\d*) file=(\w*) spent=(\w*) -->"
    for post in job.forge.comments(number):
        if found := re.match(pattern, post.body):
            return post, Receipt(found[1], found[2], int(found[3]), found[4], found[5], found[6])
    return None, Receipt()


def present(labellings: Sequence[Labelling]) -> dict[Approval, Labelling]:
    last = {each.label.casefold(): each for each in sorted(labellings)}
    return {each: found for each in Approval if (found := last.get(label_of(each))) and found.added}


def as_it_stands(job: CiJob, reviewed: ReviewedPlan) -> ReviewedPlan:
    """Every job reads the request afresh, so taking a label off takes back what has not been sent."""
    granted = (
        approval
        for approval, each in present(job.forge.labellings(reviewed.number)).items()
        if each.id > reviewed.since and job.forge.has_role(each.user, job.approvers)
    )
    spent = _unpacked(comment_of(job, reviewed.number)[1].spent)
    return replace(reviewed, granted=frozenset(granted), spent=reviewed.spent | spent)


def note_spent(job: CiJob, reviewed: ReviewedPlan) -> None:
    """Writes into the comment which items are spent. The ledger is not enough, since an older one can come back."""
    post, receipt = comment_of(job, reviewed.number)
    if post and reviewed.spent != _unpacked(receipt.spent):
        packed = zlib.compress(f"{reviewed.spent:x}".encode()).hex()
        rest = post.body.partition("-->")[2]
        job.forge.put_comment(reviewed.number, post, receipt_line(job, receipt._replace(spent=packed)) + rest)


def _unpacked(spent: str) -> int:
    try:
        return int(zlib.decompress(bytes.fromhex(spent)), 16) if spent else 0
    except (ValueError, zlib.error):
        return -1  # Every bit is set: a comment that someone has garbled approves nothing.


def reviewed_plan(job: CiJob, request: PullRequest) -> ReviewedPlan:
    """The plan that the comment showed for the very commit that was merged."""
    _, receipt = comment_of(job, request.number)
    name = job.mention(request.number)
    if not receipt.file:
        raise NoPlan(f"{name} was merged with no plan. One from a fork never has one.")
    if receipt.head != request.head:
        raise NoPlan(f"{name} was merged before its last commit was planned.")
    content = (job.forge.artifact(receipt.run, f"{job.name}-plan") or {}).get(PLAN_FILE)
    if content is None:
        raise NoPlan(f"The saved plan of {name} has expired or was deleted.")
    if checksum(content) != receipt.file:
        raise NoPlan(f"The saved plan of {name} is not the one that its comment shows.")
    return ReviewedPlan(request.number, receipt.since, plan_from(content, name))
