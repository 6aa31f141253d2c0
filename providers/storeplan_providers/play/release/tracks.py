"""What an edit shows of tracks and binaries, and the one way in which a track is written."""

from collections.abc import Callable, Iterable

from storeplan.api import SET, Json, Request, Step, Steps, together
from storeplan_providers.play.release.names import STANDARD_TRACKS, stage, version_of
from storeplan_providers.play.view import PlayView

# The states of a committed release that has not reached its users.
WAITING = {
    "NOT_SENT_FOR_REVIEW": "saved, not sent for review",
    "IN_REVIEW": "in review",
    "APPROVED_NOT_PUBLISHED": "approved, not published",
    "NOT_APPROVED": "rejected",
}


def codes_of(release: Json) -> list[str]:
    return sorted(release.get("versionCodes", ()), key=int)


def highest_code(codes: Iterable[str]) -> int:
    return max(map(int, codes), default=0)


def version(release: Json) -> str:
    return version_of(release.get("name") or ", ".join(codes_of(release)) or "an empty draft")


def with_status(releases: Iterable[Json], *statuses: str) -> list[Json]:
    return [each for each in releases if each["status"] in statuses]


async def all_tracks(view: PlayView) -> dict[str, list[Json]]:
    return {each["track"]: each.get("releases", []) for each in (await view.read("tracks")).get("tracks", ())}


async def track_exists(view: PlayView, track: str) -> bool:
    """A form factor's standard tracks are not listed until they are used."""
    return track in await all_tracks(view) or stage(track) in STANDARD_TRACKS


async def checksums(view: PlayView) -> dict[str, str]:
    """The SHA-256 of each bundle and APK, by version code."""
    bundles, apks = await together(map(view.read, ("bundles", "apks")))
    held = (*bundles.get("bundles", ()), *apks.get("apks", ()))
    return {str(each["versionCode"]): each.get("binary", each).get("sha256", "") for each in held}


async def waiting(view: PlayView, track: str) -> list[Json]:
    return [each for each in await view.review_states(track) or () if each["state"] in WAITING]


def with_release(releases: list[Json], old: Json, new: Json) -> list[Json]:
    """The track's releases with `new` in place of `old`. A write replaces the whole list, so the others are kept.

    A track holds one release of each status. Starting or completing a rollout also ends any other, even a halted one.
    """
    displaced = {new["status"]}
    if new["status"] in ("inProgress", "completed") and (old or {}).get("status") != new["status"]:
        displaced |= {"inProgress", "halted"}
    return [new, *(each for each in releases if each != old and each["status"] not in displaced)]


async def write_track(view: PlayView, steps: Steps, track: str, change: Callable[[list[Json]], list[Json]]) -> Json:
    """Returns the track's releases afterwards."""
    async with view.turn:
        body = {"track": track, "releases": change((await all_tracks(view)).get(track, []))}
        stored = await steps.send(Step(Request("PUT", await view.in_edit("tracks", track), json=body), SET))
        await remember(view, stored)
        return stored.get("releases", [])


async def remember(view: PlayView, track: Json) -> None:
    """Puts a track that was just written into the view's copy of the edit."""
    listed = await view.read("tracks")
    listed["tracks"] = [*(each for each in listed.get("tracks", ()) if each["track"] != track["track"]), track]
