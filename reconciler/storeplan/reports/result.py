"""How an apply ended: as text, as an outline and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from storeplan.core.change import Change, Problem
from storeplan.core.outcome import Outcome, Result, Status
from storeplan.core.text import counted
from storeplan.core.want import Json
from storeplan.planning.planfile import to_json
from storeplan.reports.firings import fired_lines, firing_remarks
from storeplan.reports.fleet import applied_rows, applied_table
from storeplan.reports.ink import Ink, plain
from storeplan.reports.outline import (
    Mood,
    Outline,
    ReportEntry,
    ReportGroup,
    Section,
    approvals_of,
    entries_of,
    grouped,
    plan_outline,
    remarks_of,
    unverified_line,
)
from storeplan.reports.plan import endpoint_lines, note_lines, problem_lines

STATUSES: dict[Status, tuple[str, str]] = {
    "done": ("done", "green"),
    "failed": ("failed", "red"),
    "skipped": ("skipped", "yellow"),
    "blocked": ("blocked", "yellow"),
    "later": ("unfinished", "yellow"),
    "stale": ("stale", "red"),
    "unapproved": ("not approved", "red"),
}
_ALWAYS_COUNTED = ("done", "failed", "skipped", "blocked")
_MOST_LISTED = 8
_MOODS: dict[str, Mood] = {"green": "good", "yellow": "warning", "red": "bad"}


def outcome_line(outcome: Outcome, ink: Ink) -> str:
    word, colour = STATUSES[outcome.status]
    return f"{ink(word, colour)} {_subject(outcome)}"


def result_lines(result: Result, ink: Ink, full: bool = False, told: Collection[Problem] = ()) -> list[str]:
    """`told` are the problems that were shown with the plan."""
    problems = [replace(each, message="See above.") if each in told else each for each in result.problems]
    lines = []
    for status, (word, colour) in STATUSES.items():
        reasons = defaultdict(list)
        for outcome in result.outcomes:
            if outcome.status == status and status != "done":
                reasons[outcome.message].append(outcome)
        lines += ["", ink(word.capitalize(), colour, bold=True)] if reasons else []
        for message, outcomes in reasons.items():
            listed = outcomes if full or status == "failed" else outcomes[:_MOST_LISTED]
            lines += [f"  {_subject(each)}  {ink(plain(_origin(each)), dim=True)}".rstrip() for each in listed]
            lines += [f"  and {len(outcomes) - len(listed):,} more"] if len(outcomes) > len(listed) else []
            lines.append(f"      {plain(message)}")
    lines += note_lines(result.notes, ink) + problem_lines(problems, ink)
    lines += ["", *endpoint_lines((target.endpoint for target in result.plan.targets), ink)] if result.outcomes else []
    if result.interrupted:
        lines.append(ink(_interrupted(result), "yellow", bold=True))
    if result.outcomes:
        lines.append(f"{ink(_applied(result), bold=True)} {_cost(result)}")
        if doubt := unverified_line(result.plan):
            lines.append(ink(doubt, "yellow", bold=True))
    return lines + fired_lines(result.firings, ink, result.run) + applied_table(result, ink)


def result_outline(result: Result) -> Outline:
    ended = {outcome.change.address for outcome in result.outcomes}
    unsent = [change for change in result.plan.changes if change.address not in ended]
    refused = [each.change for each in result.outcomes if each.status == "unapproved"]
    return Outline(
        "Apply",
        result.plan,
        _summary(result, unsent),
        _sections(result, unsent),
        approvals_of([*refused, *unsent]),
        list(dict.fromkeys([*result.problems, *result.plan.problems])),
        {"Notes": remarks_of([*result.notes, *result.plan.notes]), "Rules": firing_remarks(result.firings)},
        applied_rows(result),
    )


def _sections(result: Result, unsent: Sequence[Change]) -> list[Section]:
    """What went wrong comes first, then what was done."""
    entries: dict[Status, list[ReportEntry]] = defaultdict(list)
    for outcome in result.outcomes:
        reason = (outcome.message,) if outcome.message and outcome.status != "done" else ()
        named = [each for each in outcome.change.fields if each.name in outcome.fields] or outcome.change.fields
        entries[outcome.status] += [ReportEntry(outcome.change, each, reason) for each in named or (None,)]
    sections = [
        Section(word.capitalize(), grouped(entries[status]), _MOODS[colour], asks=status == "unapproved")
        for status, (word, colour) in STATUSES.items()
        if status != "done"
    ]
    sections.append(Section("Not sent", grouped(each for own in unsent for each in entries_of(own)), asks=True))
    done: dict[str, list[ReportGroup]] = defaultdict(list)
    for group in grouped(entries["done"]):
        done[f"Done: {group.shared.stake.lower()}" if group.shared.stake else "Done"].append(group)
    sections += [Section(title, groups, "good") for title, groups in done.items()]
    return [section for section in sections if section.groups]


def _summary(result: Result, unsent: Sequence[Change]) -> list[str]:
    summary = [_interrupted(result)] if result.interrupted else []
    if result.outcomes:
        summary += filter(None, [_applied(result), _cost(result), unverified_line(result.plan)])
    if summary:
        return summary
    if unsent or result.problems:
        return ["Nothing was applied."]
    return list(plan_outline(result.plan).summary)


def result_json(result: Result) -> Json:
    plan = to_json(result.plan)
    del plan["digest"]  # This is a report, not a plan to apply.
    return {
        **plan,
        "run": result.run or None,
        "exit": int(result.exit),
        "outcomes": [
            {"address": each.change.address, "status": each.status, "fields": each.fields, "message": each.message}
            for each in result.outcomes
        ],
        "notes": [asdict(note) for note in (*result.plan.notes, *result.notes)],
        "problems": [asdict(problem) for problem in result.problems],
        "rules": result.firings,
        "requests_sent": result.requests,
    }


def _interrupted(result: Result) -> str:
    state = "What is done stays done" if result.outcomes else "Nothing was written"
    return f"Interrupted. {state}; run the same command again to finish."


def _applied(result: Result) -> str:
    counts = Counter(outcome.status for outcome in result.outcomes)
    tally = ", ".join(
        f"{counts[each]:,} {STATUSES[each][0]}" for each in STATUSES if counts[each] or each in _ALWAYS_COUNTED
    )
    return f"Applied: {tally}."


def _cost(result: Result) -> str:
    return f"{counted(result.requests, 'request')}; run {result.run}."


def _subject(outcome: Outcome) -> str:
    fields = f" ({', '.join(outcome.fields)})" if outcome.fields else ""
    return plain(outcome.change.address + fields)


def _origin(outcome: Outcome) -> str:
    if outcome.status in ("skipped", "later"):
        return ""  # Nothing is wrong with those lines.
    origins = [each.origin for each in outcome.change.fields if each.name in outcome.fields]
    return ", ".join(list(dict.fromkeys(origins))[:3]) or outcome.change.origin
