"""What the plans of merged pull requests allow, taken together. Nothing here reads or writes.

Merging a request approves the plan in its comment, field by field: each field is a `PlanItem`. An item that needs a
class, such as `publish`, also needs that label. An item stays approved until it is "spent": it was sent, or someone
has overruled it. Until then it is pending, and each later job tries it again.
"""

import glob
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from storeplan.core.change import UNKNOWN, Approval, Change, FieldChange, Plan
from storeplan.core.evidence import Slot
from storeplan.core.outcome import Result
from storeplan.planning.approvals import NOT_OURS, Grant
from storeplan.planning.bound import OUTSIDE, filled
from storeplan.planning.planfile import digest
from storeplan.planning.selection import matches
from storeplan.workflows.consent import Consent


@dataclass(frozen=True)
class ReviewedPlan:
    """A request's plan.

    `since` is the id of the last labelling before this plan appeared. Only later labels approve it.
    `spent` is a bit set: bit N is set once the plan's Nth item approves nothing any more.
    """

    number: int
    since: int
    plan: Plan
    spent: int = 0
    granted: frozenset[Approval] = frozenset()

    @property
    def is_open(self) -> bool:
        return any(_items(self))


class PlanItem(NamedTuple):
    """One field of a reviewed plan. A change with no fields is one item with none."""

    source: ReviewedPlan
    change: Change
    field: FieldChange | None
    place: int

    @property
    def slot(self) -> Slot:
        return self.change.address, self.field.name if self.field else ""

    @property
    def needs(self) -> set[Approval]:
        return set(self.field.needs if self.field else ())

    @property
    def lacking(self) -> set[Approval]:
        return self.needs - self.source.granted

    @property
    def promised(self) -> bool:
        """Whether a merge approves it. That is so unless its block takes a person's decision, as a halt does."""
        return all(block.passes for block in (self.change.blocked, self.field and self.field.blocked) if block)

    def covers(self, later: "PlanItem") -> bool:
        """Whether the later plan only shows again what this one has approved."""
        old, new = self._values(), later._values()
        same = all(filled(was, now) == now for was, now in zip(old, new, strict=True))
        return same and self.promised and not self.lacking and later.needs <= self.needs

    def _values(self) -> list[object]:
        return [self.change.generation, self.field and self.field.before, self.field and self.field.after]


def _items(reviewed: ReviewedPlan) -> Iterator[PlanItem]:
    """The items that are not spent. A ladder's rung that was due anyway is left out: an earlier request approved it."""
    pairs = ((change, each) for change in reviewed.plan.changes for each in change.fields or [None])
    for place, (change, field) in enumerate(pairs):
        is_spent = reviewed.spent >> place & 1
        if not is_spent and not (field and field.preapproved):
            yield PlanItem(reviewed, change, field, place)


def plan_id(plan: Plan) -> str:
    """A digest of what would be sent, and where. Labels count while it stays the same, as it does when lines move."""
    items = sorted(_items(ReviewedPlan(0, 0, plan)), key=lambda each: each.slot)
    targets = sorted((each.address, each.identifier, each.endpoint) for each in plan.targets)
    return digest([targets, [(each.slot, each._values(), sorted(each.needs), each.promised) for each in items]])[:32]


def in_force(plans: Iterable[ReviewedPlan]) -> list[PlanItem]:
    """`plans` come oldest first. A later plan replaces an earlier one's field, unless it only shows it again."""
    chosen: dict[Slot, PlanItem] = {}
    identifiers: dict[str, str] = {}
    for reviewed in plans:
        # What was approved for one app does not pass to another that takes its name.
        now = {target.address: target.identifier for target in reviewed.plan.targets}
        if moved := [glob.escape(name) for name in now if identifiers.get(name, now[name]) != now[name]]:
            chosen = {slot: item for slot, item in chosen.items() if not matches(slot[0], moved)}
        identifiers |= now
        for item in _items(reviewed):
            if not ((old := chosen.get(item.slot)) and old.covers(item)):
                chosen[item.slot] = item
    return [each for each in chosen.values() if each.promised]


def sendable(items: Iterable[PlanItem]) -> list[PlanItem]:
    """Leaves out the fields that lack the label `overwrite`. Any other missing label makes the apply refuse the app."""
    return [each for each in items if Approval.OVERWRITE not in each.lacking]


def consent_for(items: Sequence[PlanItem]) -> Consent:
    changes = _changes(
        item._replace(change=replace(item.change, blocked=None), field=item.field and replace(item.field, blocked=None))
        for item in items
    )
    targets = {
        target.address: target
        for item in items
        for target in item.source.plan.targets
        if item.change.address.startswith(f"{target.address}/")
    }
    grants = dict.fromkeys(Grant(need, glob.escape(item.change.address)) for item in items for need in item.needs)
    lacking = [(need, item.change.address) for item in items for need in item.lacking]
    # A grant for an address also covers the addresses below it. It is dropped if one of those lacks its own label.
    safe = [
        grant
        for grant in grants
        if not any(need == grant.approval and matches(address, [grant.pattern]) for need, address in lacking)
    ]
    return Consent(True, safe, Plan("", targets=tuple(targets.values()), changes=changes), ahead=True)


def _changes(items: Iterable[PlanItem]) -> tuple[Change, ...]:
    changes: dict[str, Change] = {}
    for _, change, field, _ in items:
        earlier = changes[change.address].fields if change.address in changes else ()
        changes[change.address] = replace(change, fields=(*earlier, *filter(None, [field])))
    return tuple(changes.values())


def unfinished(items: Sequence[PlanItem], result: Result) -> list[PlanItem]:
    """The items that stay approved. A change that was made is not among them, or it could undo a later console edit."""
    unread = [glob.escape(problem.address) for problem in result.problems]
    ended = {
        (outcome.change.address, name): outcome
        for outcome in result.outcomes
        for name in outcome.fields or [each.name for each in outcome.change.fields] or [""]
    }

    def is_left(item: PlanItem) -> bool:
        if not (outcome := ended.get(item.slot)):
            return result.interrupted or matches(item.change.address, unread)
        live = next((each.before for each in outcome.change.fields if each.name == item.slot[1]), None)
        # Someone has stepped in, as with a halt. What was approved before that does not outlive it.
        overruled = outcome.block and not outcome.block.passes and item.field and live != item.field.before
        return outcome.status != "done" and not overruled and outcome.block not in NOT_OURS.values()

    left = {each.slot for each in items if is_left(each)}
    addresses = {address for address, _ in left}

    def awaits_its_build(item: PlanItem) -> bool:
        """A ladder approved before its build was known stays approved while its release does: the build may change."""
        return item.change.generation == UNKNOWN and item.change.address.rpartition("/")[0] in addresses

    return [each for each in items if each.slot in left or awaits_its_build(each)]


def spent_but_for(left: Sequence[PlanItem], reviewed: ReviewedPlan) -> ReviewedPlan:
    """The plan with every item marked as spent, except those in `left`."""
    kept = {each.place for each in left if each.source is reviewed}
    newly = sum(1 << each.place for each in _items(reviewed) if each.place not in kept)
    return replace(reviewed, spent=reviewed.spent | newly)


def unreviewed(result: Result) -> list[Change]:
    """What git asks for and no plan has shown. A value that someone set in a console is for `drift` to report."""
    return [
        change
        for change in result.plan.changes
        if any(
            OUTSIDE in (each.blocked, change.blocked) and each.blocked in (None, OUTSIDE)
            for each in change.fields
            if Approval.OVERWRITE not in each.needs
        )
        or (not change.fields and change.blocked == OUTSIDE)
    ]
