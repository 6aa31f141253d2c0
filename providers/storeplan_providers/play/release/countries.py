"""The countries of a halted rollout.

Play accepts a list of countries only on a release that is in progress, so halting one loses the list. We save it in a
local file at the halt, so that `resume` does not send the release to the whole world.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from storeplan.api import Block, Forbidden, Json, Steps
from storeplan_providers.play.release.names import stage
from storeplan_providers.play.release.tracks import codes_of, highest_code, version
from storeplan_providers.play.view import PlayView


def can_be_limited(track: str, release: Json) -> bool:
    return stage(track) == "production" and "userFraction" in release


async def remember(view: PlayView, steps: Steps, track: str, release: Json) -> None:
    """Saves the countries before a halt. "No limit" is saved too, since a missing file means "not known"."""
    if can_be_limited(track, release):
        name, limit = _name(view, track, release), release.get("countryTargeting", {})
        view.common[name] = limit  # The halt's message names the countries even if the file cannot be written.
        with suppress(OSError, Forbidden):
            await steps.save(name, json.dumps(limit).encode())


def forget(view: PlayView, track: str, release: Json) -> None:
    _file(view, track, release).unlink(missing_ok=True)


def before_halt(view: PlayView, track: str, release: Json) -> Json:
    """The release's `countryTargeting` before it was halted: empty for all countries, and None if not known."""
    if limit := release.get("countryTargeting"):
        return limit
    if (name := _name(view, track, release)) in view.common:
        return view.common[name]
    try:
        return json.loads(_file(view, track, release).read_bytes())
    except (OSError, ValueError):
        return None


def to_resume_in(view: PlayView, track: str, release: Json, asked: Sequence[str] | None) -> Json:
    """The `countryTargeting` to resume with, which is empty for all countries.

    `asked` comes from `--countries` and decides. Without it, the saved countries and the manifest's are both looked
    at. If only one of the two has a limit, that limit is used.
    """
    if asked is not None:
        return _limit(asked)
    key = {"version": version(release), "track": track}
    declared = [
        each.values["countries"] for each in view.target.wants if each.key == key and "countries" in each.fields
    ]
    known = [each for each in (before_halt(view, track, release), *map(_limit, declared)) if each is not None]
    if not known:
        raise Forbidden(
            Block(
                f"Google Play does not say which countries {version(release)} on {track} reached before its halt, "
                "and this checkout did not halt it.",
                "Resume it with `--countries all`, or with its own, as in `--countries DE,FR`.",
            )
        )
    return next(filter(None, known), {})


def _limit(countries: Sequence[str] | None) -> Json:
    return {"countries": list(countries)} if countries else {}


def _name(view: PlayView, track: str, release: Json) -> str:
    # The share is part of the name. If it has changed, someone else resumed the rollout, perhaps in other countries.
    rollout = f"{quote(track, safe='')}-{highest_code(codes_of(release))}-{release.get('userFraction')}"
    return f"halts/{view.target.identifier}/{rollout}.json"


def _file(view: PlayView, track: str, release: Json) -> Path:
    return view.private / _name(view, track, release)
