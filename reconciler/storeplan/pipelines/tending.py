"""What the scheduled job does besides applying: it looks at reviews and rollouts, tells, retries and advances flows."""

from contextlib import closing

from storeplan.core.diagnostic import Diagnostic
from storeplan.core.outcome import Exit, exit_for, firing_statuses
from storeplan.core.watching import Tended
from storeplan.pipelines.job import CiJob, JobResult
from storeplan.pipelines.ledger import Ledger
from storeplan.reports.ink import Ink
from storeplan.reports.markup import prose
from storeplan.reports.schedule import tended_lines
from storeplan.state.connection import connect
from storeplan.state.soaks import restart_all


def take_over(job: CiJob, ledger: Ledger) -> bool:
    """Call it before looking at a store. Returns whether the ledger now has to be saved.

    If a later job's state is missing, that job may have seen a halt, so all waiting starts again.
    """
    missed_a_job = job.record.last_run not in ("", ledger.signed)
    if missed_a_job:
        with closing(connect(job.folder)) as database, database:
            restart_all(database)
        job.watcher.say("An earlier job left no state, so every ladder and flow starts its present wait again.")
    if missed_a_job or ledger.watching:
        _sign(job, ledger)
    return missed_a_job or ledger.watching


def note_what_is_watched(job: CiJob, ledger: Ledger, tended: Tended) -> None:
    standings = [each for report in tended.reports for each in report.standings]
    watching = bool(tended.flows) or any(each.topic in ("ladder", "rollout") for each in standings)
    if watching and not ledger.watching:
        _sign(job, ledger)
    # A store that could not be read may still be rolling out.
    ledger.watching = watching or (ledger.watching and bool(tended.problems))


def _sign(job: CiJob, ledger: Ledger) -> None:
    job.record.sign()
    ledger.signed = job.record.last_run


def has_stalled_ladder(tended: Tended) -> bool:
    """Whether one is under way whose approval this state lacks."""
    ladders = (each for report in tended.reports for each in report.standings if each.topic == "ladder")
    return not all(each.facts["approved"] for each in ladders)


def ending_of(tended: Tended) -> JobResult:
    """A store that asks for a later run leaves the job green, since the next one comes within the hour."""
    halts = [Diagnostic("halted", f"{each.address}: {each.message}", severity="warning") for each in tended.halts]
    found = [*halts, *(Diagnostic("unsettled", each, severity="warning") for each in tended.unsettled)]
    for flow in tended.flows:
        for step in (each for each in flow.steps if each.status == "unapproved"):
            message = f"The flow `{flow.flow}` stands at `{step.name}`. {step.message}"
            found.append(Diagnostic("needs-a-person", message, severity="warning"))
    for each in tended.problems:
        message = f"{each.address}: {each.message}"
        found.append(Diagnostic(each.status, message, severity="warning" if each.status == "later" else "error"))
    statuses = [*(each for each in tended.statuses if each != "later"), *firing_statuses(tended.firings)]
    summary = "\n\n".join(f"> {prose(each.message)}" for each in found)
    code = Exit.INTERRUPTED if tended.interrupted else exit_for(statuses)
    return JobResult(code, summary, tended_lines(tended, Ink()) if tended.looked else [], found)
