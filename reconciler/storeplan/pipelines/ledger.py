"""What one job on the default branch leaves for the next, as files for an artifact."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from storeplan.core.change import Plan
from storeplan.core.diagnostic import BadInput, bad_input
from storeplan.pipelines import state_file
from storeplan.pipelines.approval import ReviewedPlan
from storeplan.pipelines.job import CiJob
from storeplan.planning import planfile

FORMAT = 1
_LEDGER = "ledger.json"
_ADDED_LATER = ("apply_lacked_binary", "apply_started", "watching", "signed")  # The first release had none of these.


@dataclass
class Ledger:
    base: str = ""  # The last commit that was applied with nothing left over.
    seen: str = ""  # The last commit whose request was looked up.
    doubtful: list[str] = field(default_factory=list)  # Commits for which no reviewed plan was found yet.
    pending: list[ReviewedPlan] = field(default_factory=list)  # Oldest first.
    saved: float = 0
    apply_lacked_binary: bool = False  # The last apply job lacked a binary, so starting it again would not help.
    apply_started: float = 0  # When `finish` last started the apply job.
    watching: bool = False  # A ladder or a flow is under way, so each job signs the record. See `take_over`.
    signed: str = ""  # The run that had last signed the record when this was saved.


class NoPlan(Exception):
    """Why a merged request approves nothing."""


def plan_from(content: bytes, whose: str = "a request") -> Plan:
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "plan.json")).write_bytes(content)
        try:
            return planfile.read(path)
        except BadInput as fault:
            raise NoPlan(f"The saved plan of {whose} is refused. {fault}") from None


def restore(job: CiJob) -> Ledger:
    """Puts the journal and the baselines in place too."""
    files = job.forge.newest_state(f"{job.name}-state") or {}
    state_file.put_back(job, files)
    if _LEDGER not in files:
        return Ledger()
    remedy = "Use the storeplan that wrote it, or delete that artifact."
    try:
        body = json.loads(files[_LEDGER])
        if body["format"] != FORMAT:
            message = f"The pipeline's state has format {body['format']}, and this storeplan reads format {FORMAT}."
            raise bad_input("bad-state", message, remedy=remedy)
        pending = [
            ReviewedPlan(number, since, plan_from(files[f"plan-{number}.json"]), int(spent, 16))
            for number, since, spent in body["pending"]
        ]
        later = {name: body[name] for name in _ADDED_LATER if name in body}
        return Ledger(body["base"], body["seen"], body["doubtful"], pending, body["saved"], **later)
    except (ValueError, LookupError, TypeError, NoPlan):
        raise bad_input(
            "bad-state", "The pipeline's state artifact is damaged, or from another version.", remedy=remedy
        ) from None


def save(job: CiJob, ledger: Ledger) -> None:
    """Fills the artifact's folder file by file. Copying the state's folder would publish the keys under `private/`."""
    for old in job.out.glob("plan-*.json"):
        old.unlink()
    for each in ledger.pending:
        planfile.save(each.plan, job.out / f"plan-{each.number}.json")
    state_file.hand_on(job)
    pending = [(each.number, each.since, f"{each.spent:x}") for each in ledger.pending]
    body = {**vars(ledger), "format": FORMAT, "pending": pending, "saved": time.time()}
    (job.out / _LEDGER).write_text(json.dumps(body), encoding="utf-8")
