"""The countries of a halted rollout. Play takes them only on a release that is in progress, so a halt loses them."""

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
    """Also that it had no limit, which nothing else can tell afterwards."""
    if can_be_limited(track, release):
        name, limit = _name(view, track, release), release.get("countryTargeting", {})
        view.common[name] = limit  # So that the halt names the countries, also where they cannot be saved.
        with suppress(OSError, Forbidden):
            await steps.save(name, json.dumps(limit).encode())


def forget(view: PlayView, track: str, release: Json) -> None:
    _file(view, track, release).unlink(missing_ok=True)


def before_halt(view: PlayView, track: str, release: Json) -> Json:
    """Play's `countryTargeting`, which is empty for everywhere. None if that is not known."""
    if limit := release.get("countryTargeting"):
        return limit
    if (name := _name(view, track, release)) in view.common:
        return view.common[name]
    try:
        return json.loads(_file(view, track, release).read_bytes())
    except (OSError, ValueError):
        return None


def to_resume_in(view: PlayView, track: str, release: Json, asked: Sequence[str] | None) -> Json:
    """In the same form. `asked` is empty for everywhere. Unasked, any known limit wins over none."""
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
    # A rollout that has moved since was resumed by someone else, perhaps in other countries.
    rollout = f"{quote(track, safe='')}-{highest_code(codes_of(release))}-{release.get('userFraction')}"
    return f"halts/{view.target.identifier}/{rollout}.json"


def _file(view: PlayView, track: str, release: Json) -> Path:
    return view.private / _name(view, track, release)
