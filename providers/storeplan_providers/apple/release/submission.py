"""One submission to App Review: a version with what is declared for it, or such things without a version."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from storeplan.api import (
    CREATE_PERMANENT,
    CREATE_UNIQUE,
    ONCE,
    SET,
    UNKNOWN,
    Approval,
    Block,
    Field,
    Forbidden,
    Job,
    Json,
    Kind,
    Landing,
    Later,
    Once,
    Ordering,
    PerField,
    Refused,
    Repeat,
    Seen,
    Standing,
    Want,
    together,
)
from storeplan_providers.apple.release import reviews
from storeplan_providers.apple.release.builds import build_for, sibling
from storeplan_providers.apple.release.items import BY_PLATFORM, REJECTED, SOURCES, WITHDRAWN, Item
from storeplan_providers.apple.release.readiness import doubts, lacking
from storeplan_providers.apple.release.reviews import CANCELING, DRAFT, SENT, UNRESOLVED, Submission
from storeplan_providers.apple.release.status import standings
from storeplan_providers.apple.release.terms import own_row, settled
from storeplan_providers.apple.states import EDITABLE
from storeplan_providers.apple.versions import version_for
from storeplan_providers.apple.view import AppleView

_GROUP_ALONE = "SUBSCRIPTION_GROUP_SUBMISSION_NOT_ALLOWED"
_SHARED_CONTENT = ("apple.app", "apple.info", "apple.categories", "apple.age_rating")
_VERSION_CONTENT = ("apple.version", "apple.review", "apple.listing", "apple.screenshots", "apple.previews")


class _Items(Field):
    def canon(self, value: Json) -> Json:
        return sorted(value) if isinstance(value, list) else value

    def fills(self, live: Json, wanted: Json) -> bool:
        return True

    def within(self, live: Json, wanted: Json, approved: Json) -> bool:
        return set(wanted) <= set(approved)


@dataclass(frozen=True)
class _Parcel:
    """What would be sent. The version, if there is one, is the first item."""

    items: Sequence[Item]
    reused: Submission | None
    foreign: Sequence[str]
    left_out: Sequence[Item]
    block: Block | None

    @property
    def labels(self) -> list[str]:
        return [*(each.label for each in self.items), *self.foreign]


class Submit(Kind[AppleView]):
    name, label = "apple.submission", "submission"
    address_form = "PLATFORM/submission/VERSION"
    contracts = (CREATE_UNIQUE, CREATE_PERMANENT, ONCE, SET)
    again = "What was rejected is not submitted again unchanged."
    fields = (_Items("submit", title="submission to App Review", needs=Approval.PUBLISH),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        if "version" in want.key and not await _is_due(view, want):
            return settled(await version_for(view, want), want) or Seen(want.values, Landing.REVIEW)
        parcel = await _parcel(view, want)
        if not parcel.items:
            return Seen(want.values, Landing.REVIEW)
        cautions = [f"The open submission also holds {each}, which goes to review too." for each in parcel.foreign]
        cautions += [f"Another submission holds {each.label}, so this one does not." for each in parcel.left_out]
        seen = Seen(
            {},
            parcel.block or _not_ready(parcel.items) or Landing.REVIEW,
            cautions=tuple(cautions),
            order=Ordering(
                after=tuple(address for each in parcel.items for address in each.addresses),
                repeat=_repeat(parcel.items[1:] if "version" in want.key else parcel.items, "version" in want.key),
            ),
            per_field=PerField(resolved={"submit": parcel.labels}),
        )
        seen = await _with_version(view, want, seen, parcel) if "version" in want.key else seen
        return seen.with_order(repeat=_each_on_its_own(parcel.items, seen.order.repeat))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        # Two submissions of one run must not both take the same draft.
        async with view.kept("submitting", asyncio.Lock):
            async for _ in job.steps.polling(job.steps.list_lag):
                parcel = await _parcel(view, job.want)
                if not (unseen := [each.label for each in parcel.items if not each.target]):
                    break
                view.forget()
            if unseen:
                raise Later(f"The store shows nothing to review for {', '.join(unseen)} yet. Run this again.")
            if not set(parcel.labels) <= set(job.values["submit"]):
                raise Later("The submission now holds more than the plan showed. Plan again.")
            try:
                await _send(view, job, parcel.reused, parcel.items)
            except Refused as refusal:
                if _GROUP_ALONE not in str(refusal) or not any(each.lone_group for each in parcel.items):
                    raise
                await _without_lone_groups(view, job, parcel)
        return job.values

    async def status(self, view: AppleView, may_open: bool) -> list[Standing]:
        return await standings(view)


async def _send(view: AppleView, job: Job, reused: Submission | None, items: Sequence[Item]) -> None:
    targets = [each.target for each in items if each.target]
    await reviews.send(view, job.steps, job.want.key["platform"], reused, targets)


async def _without_lone_groups(view: AppleView, job: Job, parcel: _Parcel) -> None:
    """Reports differ on whether Apple reviews a group's text by itself. If it does not, the rest need not wait."""
    lone = ", ".join(each.label for each in parcel.items if each.lone_group)
    block = Block(
        f"Apple reviews the text of {lone} only together with one of its subscriptions, so it was not sent.",
        "It goes with the next change to a subscription's text.",
    )
    if not (rest := [each for each in parcel.items if not each.lone_group]):
        raise Forbidden(block)

    async def describe() -> str:
        return str(block)

    draft = parcel.reused or (await _parcel(view, job.want)).reused
    # A draft that was not planned on holds nothing that anyone has approved.
    await _send(view, job, draft and (parcel.reused or replace(draft, entries=())), rest)
    job.steps.report(job.want.address, describe)


async def _is_due(view: AppleView, want: Want) -> bool:
    """Whether a release's version is yet to go to review, or has come back from it."""
    version = await version_for(view, want)
    if settled(version, want):
        return False
    row = own_row(version)
    if row is None or row["appVersionState"] in (*EDITABLE, DRAFT):
        return True
    unresolved = (
        each for each in await reviews.open_submissions(view, want.key["platform"]) if each.state == UNRESOLVED
    )
    return any(each.entry(row) for each in unresolved)


async def _carried(view: AppleView, want: Want) -> list[str]:
    """Products belong to no platform. They go with the first version that is due, or else on their own."""

    async def assign() -> dict[tuple[str, str], str]:
        own = sorted(
            (each for each in view.target.wants if each.kind == Submit.name), key=lambda each: "version" not in each.key
        )
        due = [each for each in own if "version" not in each.key or await _is_due(view, each)]
        return {
            (sort, each.key["platform"] if sort in BY_PLATFORM else ""): each.address
            for each in reversed(due)
            for sort in each.options["with"]
        }

    carriers = await view.kept("carriers", lambda: Once(assign)).get()
    return [sort for (sort, _), address in carriers.items() if address == want.address]


async def _parcel(view: AppleView, want: Want) -> _Parcel:
    others = [item for sort in await _carried(view, want) for item in await SOURCES[sort](view)]
    others = [item for item in others if item.platform in (None, want.key["platform"])]
    version = [await _version_item(view, want)] if "version" in want.key else []
    if not version and not others:
        return _Parcel((), None, (), (), None)
    open_ones = await reviews.open_submissions(view, want.key["platform"])
    reused = _to_reuse(open_ones, version or others, bool(version))
    left_out = [item for item in others if any(each.entry(item.target) for each in open_ones if each is not reused)]
    items = [*version, *(item for item in others if item not in left_out)]
    ours = {item.target.id for item in items if item.target}
    strangers = [each for each in (reused.entries if reused else ()) if not (each.target and each.target.id in ours)]
    foreign = await together(each.label(view) for each in strangers)
    block = _in_the_way(open_ones, items, bool(version)) or _closed_to(reused, items, want.address)
    return _Parcel(items, reused, foreign, left_out, block)


def _to_reuse(open_ones: Sequence[Submission], items: Sequence[Item], with_version: bool) -> Submission | None:
    usable = [each for each in open_ones if each.state in (UNRESOLVED, DRAFT) and (with_version or not each.version)]
    if with_version:
        # A version has a place in the queue of its own, and cannot join products that were rejected without it.
        usable = [each for each in usable if each.state == DRAFT or each.version]
    holding = [each for each in usable if any(each.entry(item.target) for item in items)]
    return next(iter(holding + sorted(usable, key=lambda each: each.state == DRAFT)), None)


def _closed_to(reused: Submission | None, items: Sequence[Item], address: str) -> Block | None:
    """A rejected submission can be sent again, but Apple lets nothing join it."""
    if reused is None or reused.state != UNRESOLVED:
        return None
    if not (new := [item.label for item in items if not reused.entry(item.target)]):
        return None
    return Block(
        f"The submission that App Review rejected takes no new items, so {', '.join(new)} cannot join it.",
        f"To send everything together, run `storeplan withdraw`, and then apply with `--resend {address}`. "
        "`storeplan resubmit` sends only what it holds.",
    )


def _in_the_way(open_ones: Sequence[Submission], items: Sequence[Item], with_version: bool) -> Block | None:
    if any(each.state == CANCELING for each in open_ones):
        return Block("Apple is still cancelling the last submission.", "Apply again shortly.", True, soon=True)
    if with_version:
        return None
    if first := [each for each in items if each.needs_version]:
        rule = "Until the app is released, everything" if first[-1].on_its_own else "The first product of its kind"
        reason = f"{rule} is reviewed with a version, so {', '.join(each.label for each in first)} cannot go alone."
        return Block(reason, "Add a release with `submit: true`.")
    if any(each.state in SENT and not each.version for each in open_ones):
        return Block("Apple reviews one submission without a version at a time.", "Wait for that review to end.", True)
    return None


def _not_ready(items: Sequence[Item]) -> Block | None:
    if lacks := [text for each in items for text in each.lacks]:
        return Block(
            f"A review also needs: {'; '.join(lacks)}.", "Add that to the manifest, or set it in App Store Connect."
        )
    return None


def _repeat(items: Sequence[Item], with_version: bool) -> Repeat | None:
    """A version that goes to review takes withdrawn products along, but not rejected ones that are unchanged."""
    items = [each for each in items if not each.on_its_own]
    if back := [each for each in items if each.state in REJECTED]:
        return _rejected(back)
    taken = [each.label for each in items if each.state == WITHDRAWN]
    return Repeat(_withdrawn(taken), ()) if taken and not with_version else None


def _each_on_its_own(items: Sequence[Item], repeat: Repeat | None) -> Repeat | None:
    for item in (each for each in reversed(items) if each.on_its_own):
        if item.state in REJECTED:
            repeat = _rejected([item])._replace(also=repeat)
        elif item.state == WITHDRAWN:
            repeat = Repeat(_withdrawn([item.label]), item.addresses, repeat)
    return repeat


def _rejected(items: Sequence[Item]) -> Repeat:
    reason = f"App Review rejected {', '.join(each.label for each in items)}, and this apply changes nothing in it."
    build = "" if items[0].on_its_own else " or with a new build"
    way_out = f"Correct it in the manifest{build}, or send it as it is with `storeplan resubmit`."
    return Repeat(Block(reason, way_out), tuple(address for each in items for address in each.addresses))


def _withdrawn(labels: Sequence[str]) -> Block:
    return Block(f"Someone withdrew {', '.join(labels)} from review.", "Send it again with `storeplan resubmit`.")


async def _version_item(view: AppleView, want: Want) -> Item:
    version, build = await version_for(view, want), await build_for(view, want)
    row, platform = own_row(version), want.key["platform"]
    content = [
        each.address
        for each in view.target.wants
        if each.kind in _SHARED_CONTENT or (each.kind in _VERSION_CONTENT and each.key["platform"] == platform)
    ]
    lacks = await lacking(view, want, version) + ["`non_exempt_encryption`"] * (not build.answered)
    label = f"version {version.name} (build {build.number or UNKNOWN})"
    state = row["appVersionState"] if row else None
    return Item(label, row, state, (*content, sibling(view, want, "attach")), tuple(lacks))


async def _with_version(view: AppleView, want: Want, seen: Seen, parcel: _Parcel) -> Seen:
    version, build, item = await version_for(view, want), await build_for(view, want), parcel.items[0]
    selling = [view.address("price"), view.address("availability"), sibling(view, want, "release")]
    # An approved app that has no pre-order yet would go on sale.
    selling += [each.address for each in view.target.wants if each.kind == "apple.pre_order"]
    seen = seen.with_order(depends_on=(*version.depends_on, *build.depends_on), after=(*seen.order.after, *selling))
    seen = replace(seen, cautions=(*seen.cautions, *await doubts(view)))
    if isinstance(version.gate, Block) and not version.meant:
        return replace(seen, gate=version.gate)
    # Stale notes cannot reach anyone through a first version, which takes none.
    if want.hold and not version.is_first and not isinstance(seen.gate, Block):
        seen = replace(seen, gate=Block(want.hold.message, want.hold.remedy))
    if (block := build.block or build.mismatch) and not isinstance(seen.gate, Block):
        seen = replace(seen, gate=block)
    if not item.target or item.state not in EDITABLE:
        return seen
    sent = await reviews.last_sent(view, want.key["platform"], item.target)
    since = sent or await reviews.last_sent(view, want.key["platform"])
    uploaded = build.row["uploadedDate"] if build.row else None
    if not build.row or (since and uploaded and datetime.fromisoformat(uploaded) > datetime.fromisoformat(since)):
        return seen.with_order(repeat=None)  # No reviewer has seen this build.
    entry = parcel.reused.entry(item.target) if parcel.reused else None
    if item.state in REJECTED or (entry and entry.rejected):
        return seen.with_order(repeat=_rejected([item]))
    # An edit may put a withdrawn version back into preparation, so its state alone does not tell.
    if item.state == WITHDRAWN or (sent and not entry):
        return seen.with_order(repeat=Repeat(_withdrawn([item.label]), (sibling(view, want, "attach"),)))
    return seen
