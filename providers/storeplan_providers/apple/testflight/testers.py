"""A group's testers. Adding one sends mail, so neither way of adding is ever repeated without a look."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial

from storeplan.api import (
    CREATE_REMOVABLE,
    NO_BLOCK,
    REVERSIBLE,
    SET,
    Approval,
    Create,
    Fault,
    Field,
    Job,
    Json,
    Kind,
    Landing,
    Made,
    Ordering,
    Refused,
    Request,
    Reviewed,
    Seen,
    Step,
    Want,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.fields import Surplus
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.testflight.groups import group_address, group_of
from storeplan_providers.apple.testflight.options import OtherTestersOptions, TesterOptions
from storeplan_providers.apple.testflight.people import masked
from storeplan_providers.apple.view import AppleView


def _members(view: AppleView, group: Row) -> Rows:
    return view.children(group, "betaTesters")


def _has_address(email: str) -> Callable[[Row], bool]:
    return lambda row: (row["email"] or "").lower() == email.lower()


async def _needed_group(view: AppleView, want: Want) -> Row:
    if group := await group_of(view, want):
        return group
    raise Fault(f"TestFlight no longer shows the group “{want.key['group']}”. Run this again.")


def _pruned(view: AppleView, want: Want) -> dict[str, str]:
    """The group's testers whom we had listed and then pruned: by their address, the mask under which they went."""
    key = _pruned_key(want)
    return view.kept(key, lambda: view.memory.recall(key) or {})


def _pruned_key(want: Want) -> str:
    return f"pruned testers {want.key['group']}"


def _forget_pruning(view: AppleView, want: Want) -> None:
    """The tester is back in the group. If they go missing again, that was not our doing."""
    pruned = _pruned(view, want)
    if pruned.pop(want.address, None):
        view.memory.remember(_pruned_key(want), pruned)


def _was_pruned_by_us(view: AppleView, want: Want) -> bool:
    """Pruning by a later commit does not count, so that an old job which is run again invites nobody back."""
    if not (mask := _pruned(view, want).get(want.address)):
        return False
    removals = [each for each in view.tried(f"{group_address(view, want)}/others") if mask in each.before["testers"]]
    return bool(removals) and removals[-1].counts


class Tester(Kind[AppleView]):
    name, label = "apple.tester", "tester"
    address_form = "testflight/group/NAME/tester/MASK"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    contracts = (CREATE_REMOVABLE,)
    again = "Nobody is invited twice."
    fields = (Field("tester", title="invitation", needs=Approval.PUBLISH),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        if not (group := await group_of(view, want)):
            return Seen(
                {}, Landing.LIVE, False, predicted=True, order=Ordering(depends_on=(group_address(view, want),))
            )

        async def addresses() -> set[str]:
            return {(row["email"] or "").lower() for row in await _members(view, group).all()}

        there = (
            want.options_as(TesterOptions)["email"].lower() in await view.once(("testers", group.id), addresses).get()
        )
        if there:
            _forget_pruning(view, want)
            return Seen(want.values, Landing.LIVE)
        ours = ["tester"] if _was_pruned_by_us(view, want) else []
        return Seen({}, Landing.LIVE, exists=False).with_per_field(ours=ours)

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        group, email = await _needed_group(view, job.want), job.want.options_as(TesterOptions)["email"]
        members, mask = _members(view, group), job.want.values["tester"]
        # Only this app's testers can be linked: another app has its own record of the same person. The address is
        # compared here and not by a filter, which may be case-sensitive.
        known = view.filtered("/v1/betaTesters", {"filter[apps]": (await view.app()).id})
        # Someone who is in two groups is made once, and then linked.
        async with view.kept(("tester", mask), asyncio.Lock):
            tester, found = await known.first(_has_address(email)), True
            if not tester:
                tester, found = await self._create(job, group, f"betaTesters/{mask}", known)
                known.put(tester)
            try:
                if found:
                    await self._link(view, job, group, tester)
            except Refused as refusal:
                if not (group["isInternalGroup"] and refusal.status in (409, 422)):
                    raise
                # An internal group is reported to refuse a link to a known tester, and to take a create.
                tester, _ = await self._create(job, group, f"betaTesters/{group.id}/{mask}", members)
            members.put(tester)
        _forget_pruning(view, job.want)
        return job.want.values

    async def _create(self, job: Job, group: Row, key: str, shown_in: Rows) -> Made[Row]:
        attributes = {name: value for name, value in job.want.options_as(TesterOptions).items() if value}
        request = jsonapi.post("betaTesters", attributes, {"betaGroups": jsonapi.links(group.type, [group.id])})
        find = partial(shown_in.first, _has_address(job.want.options_as(TesterOptions)["email"]), fresh=True)
        return await job.steps.create(Create(request, CREATE_REMOVABLE, key, jsonapi.row_of, find, looked=True))

    async def _link(self, view: AppleView, job: Job, group: Row, tester: Row) -> None:
        async def find() -> Row | None:
            # Look in the tester's few groups. The group's list of testers may be thousands long.
            own = await view.children(tester, "betaGroups").first(lambda row: row.id == group.id, fresh=True)
            return own and tester

        request = Request(
            "POST", f"{group.path}/relationships/betaTesters", json=jsonapi.links(tester.type, [tester.id])
        )
        await job.steps.create(Create(request, CREATE_REMOVABLE, f"{group.id}/{tester.id}", lambda _: tester, find))


class OtherTesters(Kind[AppleView]):
    """Removes the testers whom the manifest does not list. Those who joined by the public link stay."""

    name, label = "apple.other_testers", "testers who are not listed"
    address_form = "testflight/group/NAME/others"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    fields = (Surplus("testers", title=label),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        group = await group_of(view, want)
        others = await self._others(view, want, group) if group else {}
        # Someone who moves to another group joins that first, or Apple would drop them and invite them anew.
        joining = (address for address, each in view.wants.items() if each.kind == Tester.name)
        return Seen({"testers": sorted(others)}, Landing.LIVE, order=Ordering(follows=tuple(joining)))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        group = await _needed_group(view, job.want)
        others = await self._others(view, job.want, group)
        leaving = {mask: row for mask, row in others.items() if mask in job.before["testers"]}
        # Only for those who were listed once. The state has no hash of anyone else's address, and is to get none.
        once_listed, pruned = view.agreed("tester"), _pruned(view, job.want)
        for mask, row in leaving.items():
            address = f"{group_address(view, job.want)}/tester/{masked(row['email'])}"
            if address in once_listed:
                pruned[address] = mask
        view.memory.remember(_pruned_key(job.want), pruned)
        links = jsonapi.links("betaTesters", (row.id for row in leaving.values()))
        await job.steps.send(Step(Request("DELETE", f"{group.path}/relationships/betaTesters", json=links), SET))
        return {"testers": []}

    async def _others(self, view: AppleView, want: Want, group: Row) -> dict[str, Row]:
        kept = set(want.options_as(OtherTestersOptions)["kept"])
        return {
            masked(row["email"], tag=row.id[:8]): row
            for row in await _members(view, group).all()
            if row["email"] and row["inviteType"] != "PUBLIC_LINK" and row["email"].lower() not in kept
        }
