"""An outline as text for a terminal or a log."""

from collections.abc import Iterable, Sequence
from textwrap import indent, wrap

from storeplan.core.change import Note, Plan, Problem
from storeplan.reports.ink import Ink, plain
from storeplan.reports.outline import (
    LANDINGS,
    PROBLEMS,
    WHY_ASKED,
    ReportGroup,
    ReportRemark,
    Section,
    plan_outline,
    remarks_of,
    stand_ins,
)
from storeplan.reports.spans import inked

_COLOURS = {"plain": None, "good": "green", "warning": "yellow", "bad": "red"}
_LOCALE_COLUMN = 22
_LOCALE_LINE = 74


def sandbox_lines(sandbox: bool, ink: Ink) -> list[str]:
    return endpoint_lines(["sandbox"], ink) if sandbox else []


def endpoint_lines(endpoints: Iterable[str], ink: Ink) -> list[str]:
    return [ink(each, "magenta") for each in stand_ins(endpoints)]


def plan_lines(plan: Plan, ink: Ink, full: bool = False) -> list[str]:
    outline = plan_outline(plan, stakes_apart=False)
    lines = endpoint_lines((target.endpoint for target in plan.targets), ink)
    lines += [line for section in outline.sections for line in section_lines(section, ink, full)]
    lines += note_lines(plan.notes, ink) + problem_lines(plan.problems, ink)
    verdict, *rest = outline.summary
    if plan.changes:
        verdict = ink(verdict, bold=True)
    elif not plan.problems:
        verdict = ink(verdict, "green")
    lines += ["", verdict]
    lines += rest + [f"{ink(f'--allow {each}', 'yellow')}: {WHY_ASKED[each]}." for each in outline.approvals]
    return lines if lines[0] else lines[1:]


def section_lines(section: Section, ink: Ink, full: bool) -> list[str]:
    lines = ["", ink(section.title, _COLOURS[section.mood], bold=True)]
    reason: tuple[str, ...] = ()
    for group in section.groups:
        if group.shared.reason not in (reason, ()):
            reason = group.shared.reason
            lines += [f"  {ink(plain(reason[0]), 'yellow')}", *(f"  {plain(each)}" for each in reason[1:])]
        lines += _group_lines(group, section.asks, ink, full)
    return lines


def remark_lines(title: str, remarks: Sequence[ReportRemark], ink: Ink) -> list[str]:
    lines = ["", ink(title, bold=True)] if remarks else []
    for where, message, more in remarks:
        others = f" and {len(more):,} more" if more else ""
        lines.append(f"  {ink(plain(where) + others, dim=True)}: {plain(message)}")
    return lines


def note_lines(notes: Sequence[Note], ink: Ink) -> list[str]:
    return remark_lines("Notes", remarks_of(notes), ink)


def problem_lines(problems: Sequence[Problem], ink: Ink) -> list[str]:
    lines = [""] if problems else []
    for each in problems:
        where = f"{each.address}: " if each.address else ""
        lines.append(f"{ink(where + PROBLEMS[each.status], 'red', bold=True)}: {plain(each.message)}")
    return lines


def _group_lines(group: ReportGroup, asks: bool, ink: Ink, full: bool) -> list[str]:
    shared = group.shared
    sign = ink(shared.sign, {"+": "green", "-": "red", "~": "yellow"}[shared.sign], bold=True)
    head = f"  {sign} {ink(group.title, bold=True)}  {ink(plain(group.where), dim=True)}"
    if shared.needs and asks:
        head += f"  {ink('needs ' + ', '.join(shared.needs), 'yellow')}; {LANDINGS[shared.landing]}"
    alike: dict[str, list[str]] = {}
    for lines, entries in group.rows(full).items():
        text = "\n".join(inked(line, ink) for line in lines)
        alike.setdefault(text, []).extend(plain(each.locale) for each in entries)
    rows = _columns({text: ", ".join(names) for text, names in alike.items()}, ink) if group.by_locale else alike
    return [head, *(indent(row, " " * 6) for row in rows if row)]


def _columns(locales_by_text: dict[str, str], ink: Ink) -> list[str]:
    """A list of locales that is too long for the first column stands above its value."""
    width = max((len(each) for each in locales_by_text.values() if len(each) <= _LOCALE_COLUMN), default=0)
    rows = []
    for text, locales in locales_by_text.items():
        beside = locales if len(locales) <= width else ""
        if not beside:
            rows += [ink(line, "cyan") for line in wrap(locales, _LOCALE_LINE, break_on_hyphens=False)]
        rows.append(f"{ink(beside, 'cyan')}{' ' * (width - len(beside))}  {text}".rstrip())
    return rows
