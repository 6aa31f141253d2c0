"""A release's build on TestFlight: What to Test, and the groups that get it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from storeplan.api import (
    NO_BLOCK,
    REVERSIBLE,
    SET,
    UNKNOWN,
    Approval,
    Block,
    Field,
    Gate,
    Job,
    Json,
    Kind,
    Landing,
    Ordering,
    PerField,
    Refused,
    Request,
    Reviewed,
    Seen,
    Skip,
    Step,
    Text,
    Want,
    did_you_mean,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.records import Home, Place, Record
from storeplan_providers.apple.release.builds import ReleaseBuild, build_for
from storeplan_providers.apple.testflight.groups import group_address, group_of, groups
from storeplan_providers.apple.view import AppleView

_FALSE_404_SECONDS = 10.0
_UNANSWERED = Block(
    "The build has no answer on export compliance, so nobody can test it.",
    "Set `non_exempt_encryption` in the release.",
)
INTERNAL_ONLY = Block("The build was exported for internal testing only.", "Upload one that is not.")


@dataclass(frozen=True)
class BetaBuild:
    """A release's build, and what its state allows."""

    build: ReleaseBuild
    name: str
    gate: Gate

    @property
    def row(self) -> Row | None:
        """The build's row, but only once the build is valid."""
        return None if self.build.block else self.build.row

    def seen(self, there: bool, block: Block | None = None, landing: Landing = Landing.LIVE) -> Seen:
        """For a change that hands the build to someone. `there` says that they have it already."""
        block = block or self.build.mismatch or (None if self.build.answered else _UNANSWERED)
        gate = (block or landing) if isinstance(self.gate, Landing) else self.gate
        return Seen(
            {"build": self.name} if there else {},
            gate,
            there,
            generation=self.name,
            order=Ordering(depends_on=self.build.depends_on),
            per_field=PerField(resolved={"build": self.name}),
        )


async def beta_for(view: AppleView, want: Want) -> BetaBuild:
    build, version = await build_for(view, want), want.key["version"]
    name = f"{version} ({build.number or UNKNOWN})"
    if build.row and build.row["expired"]:
        return BetaBuild(build, name, Skip(f"Build {name} has expired, so TestFlight leaves it alone."))
    if build.past and (build.block or not build.row):
        return BetaBuild(build, name, Skip(f"Version {version} is over, so TestFlight leaves it alone."))
    return BetaBuild(build, name, build.block or Landing.LIVE)


def siblings(view: AppleView, want: Want, *kinds: str) -> list[Want]:
    """The wants of these kinds that are for the whole app, or for the same release."""
    release = {name: want.key[name] for name in ("platform", "version")}
    return [
        each
        for each in view.wants.values()
        if each.kind in kinds and all(each.key.get(name, value) == value for name, value in release.items())
    ]


def submissions(view: AppleView, build: Row) -> Rows:
    return view.children(build, "betaAppReviewSubmission", single=True)


async def submission_of(view: AppleView, build: Row | None) -> Row | None:
    return await submissions(view, build).first(bool) if build else None


class WhatToTest(Record):
    name, label, type = "apple.what_to_test", "What to Test", "betaBuildLocalizations"
    address_form = "PLATFORM/testflight/VERSION/what-to-test/LOCALE"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    fields = (Text("what_to_test", "whatsNew", label, resets=True),)

    async def locate(self, view: AppleView, want: Want) -> Place:
        beta = await beta_for(view, want)
        place = Place(None, beta.gate, depends_on=beta.build.depends_on, generation=beta.name)
        if not beta.row:
            return replace(place, predicted=True)
        home = Home(
            view.children(beta.row, "betaBuildLocalizations"), "build", beta.row, {"locale": want.key["locale"]}
        )
        return replace(place, row=await home.find(), home=home)


class Distribution(Kind[AppleView]):
    name, label = "apple.distribution", "build for a group"
    address_form = "PLATFORM/testflight/VERSION/group/NAME"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    fields = (Field("build", title=label, needs=Approval.PUBLISH),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        beta, group = await beta_for(view, want), await group_of(view, want)
        declared = view.wants.get(group_address(view, want))
        internal = group["isInternalGroup"] if group else declared and declared.values.get("internal")
        block = None
        if not group and not declared:
            names = [row["name"] for row in await (await groups(view)).all()]
            way_out = did_you_mean(want.key["group"], names, "Declare it under `testflight.groups`.")
            block = Block(f"TestFlight has no group “{want.key['group']}”.", way_out)
        elif not internal and beta.row and beta.row["buildAudienceType"] == "INTERNAL_ONLY":
            block = INTERNAL_ONLY
        seen = beta.seen(bool(group and beta.row and await _has_build(view, group, beta.row)), block)
        unreviewed = not (internal or seen.exists or siblings(view, want, "apple.beta_review"))
        if unreviewed and not await submission_of(view, beta.row):
            seen = replace(seen, cautions=("An external group gets a build after beta review. Add `submit: true`.",))
        if declared and not group:
            seen = seen.with_order(depends_on=(*seen.order.depends_on, declared.address))
        return seen.with_order(
            # The mail that announces the build quotes What to Test.
            after=tuple(each.address for each in siblings(view, want, WhatToTest.name)),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        build, group = (await beta_for(view, job.want)).row, await group_of(view, job.want)
        assert build and group
        request = Request("POST", f"{group.path}/relationships/builds", json=jsonapi.links(build.type, [build.id]))
        # For a build that has just arrived, Apple may answer that there is none.
        async for _ in job.steps.polling(max(job.steps.list_lag, _FALSE_404_SECONDS)):
            try:
                await job.steps.send(Step(request, SET))
            except Refused as refusal:
                if (last := refusal).status != 404:
                    raise
            else:
                view.children(group, "builds").put(build)
                return job.values
        raise last


async def _has_build(view: AppleView, group: Row, build: Row) -> bool:
    return bool(
        group["hasAccessToAllBuilds"] or await view.children(group, "builds").first(lambda row: row.id == build.id)
    )
