"""Whether a staged release may widen now, and to which share.

With `rollout: [5%, 20%, 100%]` and `soak: 1d`, a release at 5% goes to 20% when all of this holds:

- Play shows it as published, and a day has passed since a run first saw that.
- Its builds, share and countries have not changed in that day, and no run has seen it halted or in review.
- Its crash and ANR rates are within `halt_if`, and no rule that could halt it has failed to run.
- The ladder was approved for this very build. Otherwise the step needs `publish` like any other.
"""

from dataclasses import dataclass
from datetime import datetime

from storeplan.api import Block, Halts, Json, Soak, Want, duration, moment_in_words
from storeplan_providers.play.release import tracks
from storeplan_providers.play.release.finding import ReleaseMatch
from storeplan_providers.play.release.names import DRAFT, rollout_of, share
from storeplan_providers.play.release.options import (
    release_options,
)
from storeplan_providers.play.release.policy import RolloutPolicy, policy_of
from storeplan_providers.play.release.tracks import codes_of, highest_code, version
from storeplan_providers.play.release.vitals import Health, vitals_of
from storeplan_providers.play.view import PlayView


@dataclass(frozen=True)
class LadderProgress:
    """Where a rollout that is under way stands on its ladder."""

    text: str
    next_rung: str | None = None
    served_at: datetime | None = None  # When the soak ends. None if it has not begun.
    due: bool = False  # Whether the next rung may be taken now.


@dataclass(frozen=True)
class Widening:
    """The share that a release is to have after this run."""

    rollout: str
    block: Block | None = None  # Why a guard does not let it go there.
    preapproved: bool = False  # Whether the ladder's approval covers the step.
    note: str = ""


async def widening(view: PlayView, want: Want, found: ReleaseMatch) -> Widening:
    declared, policy, release = want.values["rollout"], policy_of(want), found.release
    if release is None or release["status"] == "draft" or declared == DRAFT:
        return Widening(declared)
    live = rollout_of(release | {"status": "inProgress"})  # The bare share, also of a halted release.
    halts_of(view, want.key["track"], release).saw(release["status"] == "halted")
    if share(declared) > share(live):
        running = release["status"] == "inProgress"
        return Widening(declared, await _guard_block(view, policy, release, want) if running else None)
    if not policy or not policy.rungs:
        return Widening(declared)
    if release["status"] != "inProgress":
        return Widening(live)
    progress = await progress_of(view, want, policy, release)
    if progress.due and progress.next_rung:
        return Widening(progress.next_rung, None, await is_approved(view, want, release), progress.text)
    return Widening(live, note=progress.text)


async def progress_of(view: PlayView, want: Want, policy: RolloutPolicy, release: Json) -> LadderProgress:
    """Also starts the soak, the first time that users are seen to have the release at this share."""
    track, live = want.key["track"], rollout_of(release)
    stands = f"{version(release)} is at {live} on {track}"
    if not (rung := policy.rung_above(live)):
        return LadderProgress(f"{stands}, the top of its ladder.")
    soak = Soak(view.memory, track)
    subject = [codes_of(release), live, release.get("countryTargeting"), list(halts_of(view, track, release).record)]
    # Play allows very few reads of review states, so they are read here only to begin the soak and to end it.
    if soak.since(subject) is None:
        if (states := await view.review_states(track)) is None:
            return LadderProgress(
                f"{stands}. {rung} waits, since Play's quota for review states is spent for now.", rung
            )
        if (state := review_state(states, release)) != "PUBLISHED":
            return _not_published(release, state, policy, rung)
    served_at = soak.saw(subject) + duration(policy.soak)
    if served_at > view.memory.now():
        return LadderProgress(f"{stands}. It can go to {rung} from {moment_in_words(served_at)}.", rung, served_at)
    if block := await _guard_block(view, policy, release, want):
        return LadderProgress(f"{stands}, and has served its time. {block}", rung, served_at)
    # Just after a commit, Play may still have listed the share before this one as published.
    if (state := review_state(await view.review_states(track) or [], release)) in tracks.WAITING:
        soak.interrupt()
        return _not_published(release, state, policy, rung)
    return LadderProgress(
        f"{stands}, and has served its {policy.soak}. The next rung is {rung}.", rung, served_at, due=True
    )


def _not_published(release: Json, state: str | None, policy: RolloutPolicy, rung: str) -> LadderProgress:
    held = tracks.WAITING.get(state or "", "not shown as published")
    return LadderProgress(
        f"{version(release)} is {held}. Its {policy.soak} at {rollout_of(release)} starts when users have it.", rung
    )


def end_soak_if_waiting(view: PlayView, track: str, releases: list[Json], states: list[Json]) -> None:
    """Time in review is no soak. So the time starts again if these review states show the rollout as waiting."""
    if any(review_state(states, each) in tracks.WAITING for each in tracks.with_status(releases, "inProgress")):
        Soak(view.memory, track).interrupt()


def review_state(states: list[Json], release: Json) -> str | None:
    """While a new share is reviewed, Play may list the build twice: as published, and as waiting. Waiting counts."""
    own = [each["state"] for each in states if highest_code(codes_of(each)) == highest_code(codes_of(release))]
    waiting = [state for state in own if state in tracks.WAITING]
    return next(iter(waiting or own), None)


async def countries_block(view: PlayView, want: Want, release: Json) -> Block | None:
    """More countries give a running rollout more users, so the guards hold that back as they do a higher share."""
    if not release or release["status"] != "inProgress" or "countries" not in want.fields:
        return None
    live, wanted = release.get("countryTargeting", {}).get("countries"), want.values["countries"]
    if not live or (wanted and set(wanted) <= set(live)):  # No list means all countries.
        return None
    return await _guard_block(view, policy_of(want), release, want)


async def _guard_block(view: PlayView, policy: RolloutPolicy | None, release: Json, want: Want) -> Block | None:
    if view.guard_block or not (policy and policy.limits):
        return view.guard_block
    vitals = await vitals_of(view, own_codes(want, release), policy.limits)
    if vitals.health is Health.HEALTHY:
        return None
    reason = f"`halt_if` keeps {version(release)} from widening. {vitals.text}"
    if vitals.health is Health.OVER_LIMIT:
        return Block(reason, "`storeplan apply --yes` halts it, as does `storeplan halt`.")
    return Block(reason, "It widens once the figures are there and within the limits.", waiting_helps=True)


def halts_of(view: PlayView, track: str, release: Json) -> Halts:
    """The record of this build's halts. Each halt and each resume starts the soak again."""
    return Halts(view.memory, track, str(highest_code(codes_of(release))))


def own_codes(want: Want, release: Json) -> list[str]:
    """The release's version codes, without those of the older builds that it retains."""
    return [code for code in codes_of(release) if code not in release_options(want)["retain"]] or codes_of(release)


def build_name(codes: list[str], checksums: dict[str, str]) -> str:
    code = str(highest_code(codes))
    return f"version code {code} (SHA-256 {checksums.get(code, '')[:16]})"


def approved_ladder(view: PlayView, want: Want, build: str) -> Json:
    """The policy that was approved for this build on the want's track, or None."""
    return view.memory.recall(_approval_key(want, build))


def approve(view: PlayView, want: Want, build: str) -> None:
    view.memory.remember(_approval_key(want, build), release_options(want)["policy"])


async def is_approved(view: PlayView, want: Want, release: Json) -> bool:
    build = build_name(codes_of(release), await tracks.checksums(view))
    return bool(approved_ladder(view, want, build) == release_options(want)["policy"])


def _approval_key(want: Want, build: str) -> str:
    return f"ladder {want.key['track']} {build}"
