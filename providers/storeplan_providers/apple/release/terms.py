"""What a version goes out with: its build, its time and whether it is phased."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from storeplan.api import (
    CREATE_UNIQUE,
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
    Later,
    Ordering,
    PerField,
    Request,
    Reviewed,
    Seen,
    Skip,
    Step,
    Want,
    known,
    now,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.release.builds import build_for, lists
from storeplan_providers.apple.versions import Version, version_for, versions
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_vocabulary import numbers
from storeplan_providers.model.moments import in_utc

_TYPES = {"automatic": "AFTER_APPROVAL", "manual": "MANUAL"}
_NOT_PHASED = Skip("A first version has no users to update, so it is not phased.")


def settled(version: Version, want: Want) -> Seen | None:
    """What to report for a release that is history: it is released, or the store is past it. Otherwise None."""
    if version.is_released:
        return Seen(want.values, Landing.LIVE)
    if version.is_placeholder:
        return None
    if version.row and numbers(later := version.row["versionString"]) > numbers(version.name):
        return Seen(want.values, Skip(f"The store is at version {later}, so release {version.name} is not acted on."))
    return None


def own_row(version: Version) -> Row | None:
    """The store's version, if it is the one that the manifest means."""
    return version.row if version.meant else None


async def made_row(view: AppleView, want: Want) -> Row:
    """The release's version during an apply, when it has to exist."""
    if row := own_row(await version_for(view, want)):
        return row
    raise Later("The store does not show the version yet. Run this again.")


async def attached(view: AppleView, version: Row) -> Row | None:
    return await view.children(version, "build", single=True).first(bool)


def phasing(view: AppleView, version: Row) -> Home:
    return Home(view.children(version, "appStoreVersionPhasedRelease", single=True), "appStoreVersion", version)


def release_time(version: Row) -> str | None:
    sort = known(version["releaseType"], (None, "SCHEDULED", *_TYPES.values()), "the version's type of release")
    if sort == "SCHEDULED" and version["earliestReleaseDate"]:
        return in_utc(datetime.fromisoformat(version["earliestReleaseDate"]))
    return next((word for word, wire in _TYPES.items() if wire == sort), None)


class _BuildNumber(Field):
    def fills(self, live: Json, wanted: Json) -> bool:
        """Attaching a higher build needs no `overwrite`, and going back to a lower one does.

        Git holds no binaries, so a CI runner could never show that the build it replaces was ours.
        """
        return numbers(live or "") <= numbers(wanted or "")


class BuildAttachment(Kind[AppleView]):
    name, label = "apple.attachment", "version's build"
    address_form = "PLATFORM/attach/VERSION"
    layout = NO_BLOCK
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    fields = (_BuildNumber("build", title="version's build", resets=True),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        version = await version_for(view, want)
        if over := settled(version, want):
            return over
        build, row = await build_for(view, want), own_row(version)
        current = await attached(view, row) if row else None
        live = current["version"] if current else None
        if live and live == build.number and not (build.row and current and build.row.id == current.id):
            # A draft that was given a new version number keeps its old build, which may have the same build number.
            live = None
        gate = version.gate
        if not isinstance(gate, Block):
            gate = build.block or build.mismatch or gate
        is_left_over = current is not None and not await _is_of(view, current, want)
        if build.row and build.row["expired"]:
            gate = Block(f"Build {build.number} has expired.", "Upload one with a higher build number.")
        return Seen(
            {"build": live},
            gate,
            predicted=version.to_create,
            order=Ordering(depends_on=(*version.depends_on, *build.depends_on)),
            per_field=PerField(
                unset=frozenset(["build"] if is_left_over else []),
                resolved={"build": build.number or UNKNOWN},
            ),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        version, build = await made_row(view, job.want), (await build_for(view, job.want)).row
        if build is None:
            raise Later("The store does not show the build yet. Run this again.")
        await job.steps.send(Step(Request("PATCH", f"{version.path}/relationships/build", json=build.link), SET))
        now = await view.children(version, "build", single=True).first(bool, fresh=True)
        return {"build": now and now["version"]}


async def _is_of(view: AppleView, build: Row, want: Want) -> bool:
    """Whether a build belongs to the release's version."""
    return any(row.id == build.id for row in await (await lists(view, want))[0].all())


class _Phased(Field):
    asks = (Approval.DELETE,)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.DELETE} if live else set()


class ReleaseTerms(Kind[AppleView]):
    name, label = "apple.release", "release"
    address_form = "PLATFORM/release/VERSION"
    layout = NO_BLOCK
    reviewed = Reviewed.BEFORE_VERSION
    undo = REVERSIBLE
    contracts = (CREATE_UNIQUE, SET)
    fields = (Field("release", resets=True), _Phased("phased", title="phased release", resets=True))

    async def observe(self, view: AppleView, want: Want) -> Seen:
        version = await version_for(view, want)
        if over := settled(version, want):
            return over
        gates: dict[str, Gate] = {"phased": _NOT_PHASED} if version.is_first else {}
        when = want.values.get("release")
        if when and when not in _TYPES and datetime.fromisoformat(when) < now():
            gates["release"] = Block(f"The release time {when} has passed.", "Set a later one, or `automatic`.")
        seen = Seen(
            {"phased": False},
            version.gate,
            True,
            predicted=version.to_create,
            per_field=PerField(gates=gates),
            order=Ordering(depends_on=version.depends_on),
        )
        if row := own_row(version):
            seen = replace(seen, values={"release": release_time(row), "phased": bool(await phasing(view, row).find())})
        placeholders = {"release": "automatic", "phased": False}
        return seen.with_per_field(
            unset=frozenset(name for name, each in placeholders.items() if seen.values.get(name) == each)
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        row = await made_row(view, job.want)
        if when := job.values.get("release"):
            attributes = {"releaseType": _TYPES.get(when, "SCHEDULED")}
            date = {"earliestReleaseDate": None if when in _TYPES else when}
            answer = await job.steps.send(Step(jsonapi.patch(row, attributes | date), SET))
            row.attributes.update(jsonapi.row_of(answer).attributes)
            (await versions(view)).put(row)
        home = phasing(view, row)
        phased = await home.find()
        if job.values.get("phased"):
            # Apple starts it when the version is released.
            made = await home.create(
                view, job.steps, "appStoreVersionPhasedReleases", {"phasedReleaseState": "INACTIVE"}
            )
            home.rows.put(phased := made.thing)
        elif phased and "phased" in job.values:
            await job.steps.send(Step(Request("DELETE", phased.path), SET, removes=phased.id))
            phased = None
        return {"release": release_time(row), "phased": bool(phased)}


KINDS = (BuildAttachment(), ReleaseTerms())
