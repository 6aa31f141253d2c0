"""How changes depend on one another, and how a block spreads from a field to its change and on to what needs it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from storeplan.core.change import Block, Change, Landing, Note
from storeplan.core.seen import Role, Seen


def with_others(change: Change, seen: Seen, changing: Container[str], resent: bool) -> Change:
    """Applies `Ordering.repeat` and `Ordering.after`. `changing` has the addresses of all of this run's changes."""
    repeat = None if resent else seen.order.repeat
    while repeat and any(address in changing for address in repeat.unless):
        repeat = repeat.also
    if repeat:
        change = replace(change, blocked=change.blocked or repeat.block)
    return _with_parts(change, [address for address in seen.order.after if address in changing])


def _with_parts(change: Change, parts: Sequence[str]) -> Change:
    if not parts:
        return change
    depends_on = tuple(dict.fromkeys((*change.depends_on, *parts)))
    return replace(change, depends_on=depends_on, parts=tuple(dict.fromkeys((*change.parts, *parts))))


def _left_out(role: Role, selected: Container[str]) -> bool:
    return role.if_selected and role.address not in selected


def taken_on_trust(seen: Seen, address: str, selected: Container[str]) -> list[Note]:
    return [
        Note(address, "caution", f"{role.address} is left out of this run, so it may not be {role.name}.")
        for role in seen.order.awaits
        if _left_out(role, selected)
    ]


def with_roles(change: Change, seen: Mapping[str, Seen], changing: Container[str], selected: Container[str]) -> Change:
    """A role that is not held yet becomes a dependency if this run's changes will bring it, and else a block."""
    roles = [role for role in seen[change.address].order.awaits if not _left_out(role, selected)]
    awaited = [role for role in roles if role.name not in _seen_for(seen, role).roles.held]
    # Apps are approved and applied apart, so no change can count on another app's.
    lacking = [
        role
        for role in awaited
        if role.name not in _seen_for(seen, role).roles.coming or not role.address.startswith(f"{change.app}/")
    ]
    if not lacking:
        parts = [each for role in roles for each in _bringing(role, seen, changing)]
        return _with_parts(change, parts)
    facts = (
        f"{role.address} {'is not' if role.address in seen else 'was not read, so may not be'} {role.name}"
        for role in lacking
    )
    steps = [*dict.fromkeys(role.takes for role in lacking if role.takes), "Apply again once that has changed."]
    waiting_helps = all(role.address in seen and role.comes_by_waiting for role in lacking)
    block = Block(f"{'; '.join(facts)}.", " ".join(steps), waiting_helps)
    return replace(change, blocked=change.blocked or block)


def _bringing(role: Role, seen: Mapping[str, Seen], changing: Container[str]) -> list[str]:
    """The addresses whose changes bring a role about, or keep it.

    If the role is not held, that includes the members which this run did not read, since they may be what is lacking.
    """
    held = role.name in _seen_for(seen, role).roles.held
    if role.name not in _seen_for(seen, role).roles.members:
        return [] if held else [role.address]
    members = role.address, *_seen_for(seen, role).roles.members[role.name]
    return [each for each in members if each in changing or not (held or each in seen)]


def _seen_for(seen: Mapping[str, Seen], role: Role) -> Seen:
    return seen.get(role.address) or Seen({}, Landing.DRAFT)


def spread_blocks(changes: Iterable[Change]) -> list[Change]:
    by_address = {change.address: change for change in changes}
    graph = {address: (*change.depends_on, *change.follows) for address, change in by_address.items()}
    for address in TopologicalSorter(graph).static_order():
        if change := by_address.get(address):
            by_address[address] = _spread(change, by_address)
    return list(by_address.values())


def _spread(change: Change, by_address: dict[str, Change]) -> Change:
    block = change.blocked or _own_block(change) or _inherited_block(change, by_address)
    held = [each for address in change.parts if address in by_address for each in _blocks(by_address[address])]
    lasting = next((each for each in held if not each.soon), None)
    if lasting and block and block.soon:
        # Show the lasting block, so that `--wait` does not wait for processing that would not free the change.
        return replace(change, blocked=lasting, fields=tuple(replace(each, blocked=None) for each in change.fields))
    block = block or lasting or next(iter(held), None)
    return change if block is change.blocked else replace(change, blocked=block)


def _blocks(change: Change) -> list[Block]:
    return [block for block in (change.blocked, *(each.blocked for each in change.fields)) if block]


def _own_block(change: Change) -> Block | None:
    blocked = [each for each in change.fields if each.blocked]
    if essential := [each for each in blocked if each.essential]:
        return essential[0].blocked
    return blocked[0].blocked if blocked and len(blocked) == len(change.fields) else None


def _inherited_block(change: Change, by_address: dict[str, Change]) -> Block | None:
    for address in change.depends_on:
        if address not in by_address:
            return Block(f"It needs {address}, which this run does not make.", "Apply that too.")
        if block := by_address[address].blocked:
            return block
    return None
