"""What a report says and in which order, whatever its format: changes grouped across locales, riskiest first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from storeplan.core.change import Approval, Change, Doubt, FieldChange, Landing, Note, Plan, Problem
from storeplan.core.diagnostic import Diagnostic
from storeplan.core.text import counted
from storeplan.reports.fleet import AppRow, planned_rows
from storeplan.reports.spans import Line, TextSpan
from storeplan.reports.values import value_lines

LANDINGS = {
    Landing.LIVE: "live at once",
    Landing.RELEASE: "live with the release, without a review",
    Landing.REVIEW: "goes to review",
    Landing.DRAFT: "goes to review with the next submission",
}
WHY_ASKED = {
    Approval.OVERWRITE: "replaces a value that is not known to be ours; without it, only that value is held back",
    Approval.DELETE: "removes something",
    Approval.PUBLISH: "reaches reviewers or the public",
    Approval.PRICE: "sets a price, or spends more on ads",
    Approval.PRICE_JUMP: "moves a price by more than half",
    Approval.MIGRATE: "moves existing subscribers to a higher price",
}
PROBLEMS = {"failed": "failed", "later": "run again later", "stale": "refused", "unapproved": "refused"}
_MONEY = {Approval.MIGRATE, Approval.PRICE_JUMP, Approval.PRICE}

Mood = Literal["plain", "good", "warning", "bad"]


class ValueChange(NamedTuple):
    """A move from one value to another. A field that changed on two sides has two."""

    field: FieldChange | None
    name: str = ""
    sides: tuple[str, str] = ("Before", "After")

    def lines(self, full: bool) -> tuple[Line, ...]:
        if not self.field:
            return ((TextSpan(self.name),),)
        lines = value_lines(self.field, full)
        return tuple((TextSpan(f"{self.name}: "), *line) for line in lines) if self.name else lines


class ReportEntry(NamedTuple):
    """One field of a change, or a change that has none."""

    change: Change
    field: FieldChange | None
    reason: tuple[str, ...] = ()  # Why it is held back or went wrong, and the way out.
    seen_as: tuple[ValueChange, ...] = ()

    @property
    def views(self) -> tuple[ValueChange, ...]:
        return self.seen_as or ((ValueChange(self.field),) if self.field else ())

    @property
    def locale(self) -> str:
        written = self.change.key.get("written_as")
        return self.change.key.get("locale", "") + (f" (from {written})" if written else "")


class GroupKey(NamedTuple):
    """All that the entries of a group share. The pattern is their address with `*` for the locale."""

    pattern: str
    label: str
    sign: str
    landing: Landing
    needs: tuple[Approval, ...]
    reason: tuple[str, ...]

    @property
    def stake(self) -> str:
        """Money and deletions stand on top, and no report leaves them out."""
        if _MONEY.intersection(self.needs):
            return "Money"
        return "Deletions" if Approval.DELETE in self.needs else ""

    @property
    def rank(self) -> tuple[int, int]:
        return (0, list(Approval).index(self.needs[0])) if self.needs else (1, list(Landing).index(self.landing))


class ReportGroup(NamedTuple):
    shared: GroupKey
    entries: list[ReportEntry]

    @property
    def by_locale(self) -> bool:
        return "locale" in self.entries[0].change.key

    @property
    def title(self) -> str:
        several = len(self.entries) > 1 and self.by_locale
        return f"{self.shared.label}, {counted(len(self.entries), 'locale')}" if several else self.shared.label

    @property
    def where(self) -> str:
        return self.shared.pattern if len(self.entries) > 1 else self.entries[0].change.address

    def rows(self, full: bool) -> dict[tuple[Line, ...], list[ReportEntry]]:
        """Locales that change alike share a row."""
        alike = defaultdict(list)
        for entry in self.entries:
            alike[tuple(line for view in entry.views for line in view.lines(full))].append(entry)
        return alike


class Section(NamedTuple):
    title: str
    groups: Sequence[ReportGroup]
    mood: Mood = "plain"
    asks: bool = False  # Its groups still need their approvals.


class ReportRemark(NamedTuple):
    where: str
    message: str
    more: tuple[str, ...] = ()  # Other addresses of which the same is said.


@dataclass(frozen=True)
class Outline:
    title: str
    plan: Plan
    summary: Sequence[str]  # The verdict comes first.
    sections: Sequence[Section]
    approvals: Mapping[Approval, int] = field(default_factory=dict)  # How many changes need each.
    problems: Sequence[Problem] = ()
    remarks: Mapping[str, Sequence[ReportRemark]] = field(default_factory=dict)  # Under their headings.
    apps: Sequence[AppRow] = ()


def stand_ins(endpoints: Iterable[str]) -> list[str]:
    """Every report opens with this, so that a rehearsal is never taken for the real thing."""
    return [
        "Sandbox: nothing here reaches a real store."
        if each == "sandbox"
        else f"Sandbox or other stand-in at {each}, in place of the real store."
        for each in dict.fromkeys(endpoints)
        if each
    ]


def entries_of(change: Change) -> list[ReportEntry]:
    return [entry_of(change, each) for each in change.fields or (None,)]


def entry_of(change: Change, own: FieldChange | None) -> ReportEntry:
    if not (block := (own and own.blocked) or change.blocked):
        return ReportEntry(change, own)
    waiting = "Waiting helps." if block.waiting_helps else "Waiting will not help."
    return ReportEntry(change, own, (block.reason, f"{block.way_out} {waiting}"))


def grouped(entries: Iterable[ReportEntry]) -> list[ReportGroup]:
    """Riskiest first, and those with one reason together."""
    groups: dict[GroupKey, list[ReportEntry]] = defaultdict(list)
    for entry in entries:
        change, own, reason, _ = entry
        locale = change.key.get("locale")
        pattern = f"{change.address}/".replace(f"/{locale}/", "/*/")[:-1] if locale else change.address
        if own is None:
            sign = "+" if change.action == "create" else "~"
            groups[GroupKey(pattern, change.label, sign, change.landing, (), reason)].append(entry)
        else:
            key = GroupKey(pattern, own.label, "~" if entry.seen_as else _sign(own), own.landing, own.needs, reason)
            groups[key].append(entry)
    reasons = {reason: place for place, reason in enumerate(dict.fromkeys([(), *(each.reason for each in groups)]))}
    order = sorted(groups, key=lambda shared: (reasons[shared.reason], shared.rank))
    return [ReportGroup(shared, groups[shared]) for shared in order]


def _sign(change: FieldChange) -> str:
    if change.after in (None, []):
        return "-"
    if change.before in (None, [], {}, change.after):
        return "+"
    return "~"


def remarks_of(notes: Iterable[Note]) -> list[ReportRemark]:
    addresses = defaultdict(list)
    for note in notes:
        addresses[note.message].append(note.address)
    return [ReportRemark(where[0], message, tuple(where[1:])) for message, where in addresses.items()]


def approvals_of(changes: Iterable[Change]) -> dict[Approval, int]:
    asked = Counter(approval for change in changes for approval in change.needs)
    return {each: asked[each] for each in Approval if each in asked}


def plan_outline(plan: Plan, stakes_apart: bool = True) -> Outline:
    """With `stakes_apart`, money and deletions get sections of their own. Otherwise they open "Needs approval"."""
    parts: dict[tuple[str, Mood], list[ReportGroup]] = defaultdict(list)
    for group in grouped(entry for change in plan.changes for entry in entries_of(change)):
        shared = group.shared
        if shared.reason:
            parts["Blocked", "warning"].append(group)
        elif shared.stake and stakes_apart:
            parts[shared.stake, "bad"].append(group)
        elif shared.needs:
            parts["Needs approval", "warning"].append(group)
        else:
            parts[LANDINGS[shared.landing].capitalize(), "plain"].append(group)
    sections = [Section(title, own, mood, asks=title != "Blocked") for (title, mood), own in parts.items()]
    notes = {"Notes": remarks_of(plan.notes)}
    approvals = approvals_of(plan.changes)
    return Outline("Plan", plan, _summary(plan), sections, approvals, plan.problems, notes, planned_rows(plan))


def diagnostics_outline(verdict: str, found: Iterable[Diagnostic]) -> Outline:
    remarks: dict[str, list[ReportRemark]] = {"Errors": [], "Warnings": [], "Notes": []}
    for each in sorted(found, key=lambda each: each.origin or ()):
        remark = ReportRemark(str(each.origin or each.code), f"{each.message} {each.remedy}".strip())
        remarks[f"{each.severity.capitalize()}s"].append(remark)
    return Outline("Check", Plan(""), [verdict], (), remarks=remarks)


def unverified_line(plan: Plan) -> str:
    """A warning about values that cannot be read back, may never have been sent, and are not in the plan. Or empty."""
    changing = {each.address for each in plan.changes if any(own.doubt is Doubt.UNREADABLE for own in each.fields)}
    count = sum(note.code == "never-sent" and note.address not in changing for note in plan.notes)
    return (
        f"storeplan cannot verify {counted(count, 'value')} that the store may not have: see the notes."
        if count
        else ""
    )


def _summary(plan: Plan) -> list[str]:
    if not plan.changes:
        if plan.problems:
            return ["The plan is incomplete, because a store could not be read or planned."]
        if doubt := unverified_line(plan):
            return [f"Nothing to send. {doubt}"]
        if any(note.code == "cannot-verify" for note in plan.notes):
            return ["No changes. The stores match the manifest, as far as they can be read."]
        return ["No changes. The stores match the manifest."]
    counts = Counter(change.action for change in plan.changes if not change.blocked)
    blocked = sum(bool(change.blocked or any(each.blocked for each in change.fields)) for change in plan.changes)
    parts = [f"{counts[action]:,} to {action}" for action in ("create", "update")] + [f"{blocked:,} blocked"]
    lines = [f"Plan: {', '.join(parts)}."]
    requests = Counter[str]()
    for target in plan.targets:
        requests[target.title] += target.requests
    if total := requests.total():
        shares = ", ".join(f"{title} {number:,}" for title, number in requests.items() if number)
        lines.append(f"After reading, apply needs about {counted(total, 'request')} ({shares}).")
    return lines
