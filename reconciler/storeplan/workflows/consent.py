"""What of a fresh plan may be sent, given what people have approved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from storeplan.core.change import Approval, Block, Change, FieldShape, Plan, Problem
from storeplan.core.diagnostic import BadInput, Diagnostics, Origin, bad_input
from storeplan.core.evidence import Slot
from storeplan.core.faults import Stale
from storeplan.core.field import Secret
from storeplan.core.want import Target
from storeplan.planning.approvals import Grant, hold_back_overwrites, ungranted
from storeplan.planning.bound import bound
from storeplan.planning.graph import spread_blocks
from storeplan.workflows.fleet import app_of, set_aside
from storeplan.workflows.reading import StoreReading


@dataclass(frozen=True)
class Consent:
    """`yes` covers ordinary changes. `plan`, if given, is the most that may be sent.

    With `wait`, what is blocked only by a store's processing is approved with the rest, and sent if that ends in time.
    With `ahead`, `plan` gathers what was approved at earlier commits, so it is judged by its changes alone.
    """

    yes: bool = False
    grants: Sequence[Grant] = ()
    plan: Plan | None = None
    wait: float = 0
    ahead: bool = False

    def in_reach(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        """The changes, without the blocks that this apply will sit through."""

        def left(block: Block | None) -> Block | None:
            return None if self.wait and block and block.soon else block

        return tuple(
            replace(
                change,
                blocked=left(change.blocked),
                fields=tuple(replace(each, blocked=left(each.blocked)) for each in change.fields),
            )
            if self.wait
            else change
            for change in changes
        )

    @property
    def promised(self) -> frozenset[Slot]:
        changes = self.in_reach(self.plan.changes) if self.plan else ()
        return frozenset((change.address, each.name) for change in changes for each in change.sendable)


class Gatekeeper:
    """Collects the reasons for which whole apps are refused."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self.problems: list[Problem] = []

    def refuses(self, app: str) -> bool:
        return any(problem.address.partition("/")[0] == app for problem in self.problems)

    def check_targets(self, saved: Plan, now: Plan) -> None:
        current = {target.address: target for target in now.targets}
        failed = {app_of(problem.address) for problem in now.problems}
        for old in (each for each in saved.targets if app_of(each.address) not in failed):
            new = current.get(old.address)
            if new and (made_for := _world(old.endpoint)) != (goes_to := _world(new.endpoint)):
                message = f"The plan was made for {made_for}, and this apply goes to {goes_to}."
                raise bad_input("bad-plan", message, remedy="Plan again, the way that you mean to apply.")
            if self._consent.ahead:
                if new and new.identifier != old.identifier:
                    self._stale(old.address, f"It was made for {old.identifier}, and the app is now {new.identifier}.")
            elif not new or (new.identifier, new.digest) != (old.identifier, old.digest):
                changed = "The manifest, or a file that it names, has changed since the plan was made"
                self._stale(old.address, f"{changed}, or another version of storeplan made it.")

    def within_bounds(self, app: str, readings: Sequence[StoreReading]) -> list[Change]:
        changes = [change for each in readings for change in each.found.changes]
        if saved := self._consent.plan:
            kinds = {
                want.kind: each.session.kinds[want.kind] for each in readings for want in each.session.target.wants
            }
            try:
                changes = bound(changes, self._consent.in_reach(saved.changes), kinds, self._consent.ahead)
            except Stale as stale:
                self._stale(app, str(stale))
                return []
        return spread_blocks(changes)

    def all_approved(
        self, changes: Mapping[str, Sequence[Change]], targets: Iterable[Target]
    ) -> dict[str, list[Change]]:
        approved, faults = {}, {}
        for app, own in changes.items():
            try:
                approved[app] = self.approved(app, own)
            except BadInput as fault:
                faults[app] = fault
        self.problems += set_aside(faults, targets)
        return approved

    def approved(self, app: str, changes: Sequence[Change]) -> list[Change]:
        """Raises `BadInput` for a secret that is to be sent and is not there."""
        consent = self._consent
        changes = hold_back_overwrites(changes, consent.grants)
        reach = hold_back_overwrites(consent.in_reach(changes), consent.grants) if consent.wait else changes
        missing = {approval for change in reach for approval in ungranted(change, consent.grants)}
        flags = [] if consent.yes or all(change.blocked for change in reach) else ["--yes"]
        if missing:
            flags.append(f"--allow {','.join(approval for approval in Approval if approval in missing)}")
        if flags:
            message = f"The plan needs approval, so nothing was written. Read it, then apply with `{' '.join(flags)}`."
            self.problems.append(Problem(app, "unapproved", message))
            return []
        _check_secrets(reach)
        return changes

    def _stale(self, address: str, why: str) -> None:
        self.problems.append(Problem(address, "stale", f"The plan is stale, so nothing was written. {why} Plan again."))


def _world(endpoint: str) -> str:
    return {"": "the real stores", "sandbox": "the embedded sandbox"}.get(endpoint, "a stand-in for the stores")


def _check_secrets(changes: Sequence[Change]) -> None:
    found = Diagnostics()
    for each in (each for change in changes for each in change.sendable):
        if each.shape == FieldShape.SECRET and each.after and not Secret.reveal(each.after):
            message = f"The {each.label} is to be sent, but the variable {each.after['env']} is not set."
            found.error("missing-secret", message, Origin(each.origin), "Set it for this apply. Nothing was sent.")
    found.raise_errors()
