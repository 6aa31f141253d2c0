"""The approval of a ladder, and what `status` tells of ladders and limits.

Google Play knows nothing of ladders. Applying a ladder sends no request: it records in the state that the ladder was
approved for one build. The release's kind then climbs it (see `climbing`).
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from storeplan.api import (
    NO_BLOCK,
    SAVE,
    UNKNOWN,
    Alarm,
    Approval,
    BadInput,
    Change,
    Field,
    Job,
    Json,
    Kind,
    Landing,
    Reviewed,
    Seen,
    Skip,
    Standing,
    Undo,
    Want,
)
from storeplan_providers.play.release import climbing, tracks
from storeplan_providers.play.release.binaries import binaries_of
from storeplan_providers.play.release.finding import find, holds, is_named
from storeplan_providers.play.release.names import EVERYONE
from storeplan_providers.play.release.options import (
    release_beside,
    release_options,
)
from storeplan_providers.play.release.policy import Limits, RolloutPolicy, policy_of
from storeplan_providers.play.release.status import facts_of
from storeplan_providers.play.release.tracks import version, with_status
from storeplan_providers.play.release.vitals import Health, vitals_of
from storeplan_providers.play.view import PlayView


@dataclass(frozen=True)
class _Terms(Field):
    def fills(self, live: Json, wanted: Json) -> bool:
        """Only storeplan records an approval, so changing one never needs `overwrite`."""
        return True


class Ladder(Kind[PlayView]):
    name, label, in_store = "play.ladder", "rollout ladder", False
    address_form = "releases/VERSION/TRACK/ladder"
    layout = NO_BLOCK
    reviewed = Reviewed.NO
    undo = Undo(never="Its rungs stay approved. To stop climbing, write the share that it is to stay at as `rollout`.")
    contracts = (SAVE,)
    again = "It is kept in the state. Each apply climbs at most one rung."
    fields = (
        _Terms("ladder", essential=True, resets=True, needs=Approval.PUBLISH),
        _Terms("halt_if", title="limits", essential=True, resets=True, needs=Approval.PUBLISH),
    )

    async def observe(self, view: PlayView, want: Want) -> Seen:
        release = release_beside(want, view.target)
        found = await find(view, release)
        status = found.release["status"] if found.release else None
        if isinstance(found.stop, Skip) or status in ("completed", "halted"):
            return Seen(want.values, Landing.LIVE)  # There is nothing to climb, and the release says why.
        if found.awaits_file:
            build = UNKNOWN
        elif not found.codes:
            build = ""
        else:
            build = climbing.build_name(found.codes, found.checksums)
        approved = climbing.approved_ladder(view, release, build)
        cautions = [f"`publish` approves every rung for this build: {want.values['ladder']}. Later applies climb them."]
        if status == "inProgress" and not approved:
            cautions.append("The rollout is under way, and this state has no approval of its ladder.")
        if release.values.get("countries") and release_options(release)["policy"]["rungs"][-1] == EVERYONE:
            cautions.append("At 100% the release is no longer limited to its countries.")
        return Seen(
            RolloutPolicy.from_json(approved).terms if approved else {},
            found.stop or (Landing.LIVE if status == "inProgress" else Landing.REVIEW),
            generation=build,
            cautions=tuple(cautions),
        )

    async def apply(self, view: PlayView, job: Job) -> Mapping[str, Json]:
        release = release_beside(job.want, view.target)
        found = await find(view, release)
        climbing.approve(view, release, climbing.build_name(found.codes, found.checksums))
        return job.values

    async def status(self, view: PlayView, may_open: bool) -> list[Standing]:
        if not may_open:  # Rollouts can be read only inside an edit.
            return []
        found = []
        for want in view.target.wants:
            if policy := policy_of(want):
                for release in await _staged(view, want):
                    if policy.limits:
                        found.append(await _vitals_standing(view, want, policy.limits, release))
                    if policy.rungs and release["status"] == "inProgress":
                        found.append(await _ladder_standing(view, want, policy, release))
        return found

    def requests(self, change: Change) -> int:
        return 0


async def _staged(view: PlayView, want: Want) -> list[Json]:
    """The releases of this version that are rolling out or halted.

    They are found by name as well as by version code. The local file may be a newer build by now, and `halt_if` must
    still watch the build that users have.
    """
    codes = release_options(want)["codes"]
    with suppress(BadInput):
        codes = [each.code for each in binaries_of(want, view.target.identifier)] or codes
    staged = with_status((await tracks.all_tracks(view)).get(want.key["track"], ()), "inProgress", "halted")
    return [each for each in staged if is_named(want, each) or holds(each, codes)]


async def _vitals_standing(view: PlayView, want: Want, limits: Limits, release: Json) -> Standing:
    vitals = await vitals_of(view, climbing.own_codes(want, release), limits)
    track, facts, alarm = want.key["track"], facts_of(release), None
    if vitals.health is Health.OVER_LIMIT:
        also = ("apple",) if limits.pause_app_store else ()
        running = release["status"] == "inProgress"
        alarm = Alarm(want.key["version"], track, facts["build"], vitals.text, vitals.figures, running, also)
    return Standing(
        "vitals",
        f"{version(release)} on {track}: {vitals.text}",
        track,
        attention=vitals.health in (Health.OVER_LIMIT, Health.UNREADABLE, Health.STALE),
        facts=facts | {"state": vitals.health.value, **vitals.figures},
        alarm=alarm,
    )


async def _ladder_standing(view: PlayView, want: Want, policy: RolloutPolicy, release: Json) -> Standing:
    climbing.halts_of(view, want.key["track"], release).saw(halted=False)
    progress = await climbing.progress_of(view, want, policy, release)
    unapproved = bool(progress.next_rung) and not await climbing.is_approved(view, want, release)
    facts = facts_of(release) | {
        "next": progress.next_rung,
        "served_at": progress.served_at and progress.served_at.isoformat(timespec="seconds"),
        "due": progress.due,
        "approved": not unapproved,
    }
    remark = " This state has no approval of its ladder." if unapproved else ""
    return Standing("ladder", progress.text + remark, want.key["track"], unapproved, facts)
