"""An event's schedules: as a manifest writes them, as they are compared, and on the wire.

A value is a list of `{"territories", "publish", "start", "end"}` with times in UTC, no two with the same times.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime

from storeplan.api import Declared, Diagnostics, Json, Map, Origin, Seq, counted
from storeplan_providers.apple.marketing.vocabulary import (
    EARLIEST_PUBLISHING,
    LONGEST_EVENT,
    SHORTEST_EVENT,
    STARTS_WITHIN,
)
from storeplan_providers.model.moments import HOW_TO_WRITE, in_utc, moment
from storeplan_providers.model.selling.places import known
from storeplan_providers.model.territories import ALPHA_2, ALPHA_3, CURRENCIES

TIMES = {"publish": "publishStart", "start": "eventStart", "end": "eventEnd"}
_EVERYWHERE = frozenset(CURRENCIES["apple"])

Times = tuple[str, ...]


def declared_schedules(block: Map, found: Diagnostics) -> dict[str, Declared]:
    by_territory: dict[str, Times] = {}
    for schedule, origin in block.listed("schedules"):
        if not isinstance(schedule, Map):
            continue
        times, places = _times(schedule, found), _territories(schedule, found)
        if twice := sorted(places & by_territory.keys()):
            more = " and more" if len(twice) > 5 else ""
            message = f"{', '.join(twice[:5])}{more} would have two schedules."
            remedy = "Leave those out of one, as in `territories: {except: [US]}`."
            found.error("bad-value", message, schedule.at.get("territories", origin), remedy)
        if times:
            by_territory |= dict.fromkeys(places, times)
    starts = sorted(datetime.fromisoformat(start) for _, start, _ in by_territory.values())
    if starts and starts[-1] - starts[0] > STARTS_WITHIN:
        message = f"The event's starts are {_length(starts[-1], starts[0])} apart, and Apple may allow only 48 hours."
        found.warn("bad-value", message, block.at["schedules"], "Move them closer, or declare two events.")
    return {"schedules": Declared(_grouped(by_territory), block.at["schedules"])} if by_territory else {}


def from_wire(schedules: Json) -> Json:
    by_territory = {
        ALPHA_2[place]: tuple(in_utc(datetime.fromisoformat(each[wire])) for wire in TIMES.values())
        for each in schedules or ()
        if all(map(each.get, TIMES.values()))
        for place in each.get("territories") or ()
        if ALPHA_2.get(place) in _EVERYWHERE
    }
    return _grouped(by_territory) or None


def to_wire(value: Json) -> Json:
    return [
        {"territories": sorted([*(ALPHA_3[place] for place in _places(each["territories"])), *each.get("newer", ())])}
        | {wire: each[name] for name, wire in TIMES.items()}
        for each in value
    ]


def keeping_newer_territories(value: Json, stored: Json) -> Json:
    """Adds to a schedule for `all`, or for all with exceptions, the event's territories that our tables lack.

    `stored` is what Apple has now. A write replaces all schedules, so it would otherwise take the event out of a
    storefront that opened after this release.
    """
    places = [place for each in stored or () for place in each.get("territories") or ()]
    newer = [place for place in places if ALPHA_2.get(place) not in _EVERYWHERE]
    return [each if isinstance(each["territories"], list) else each | {"newer": newer} for each in value]


def all_over(value: Json, now: datetime) -> bool:
    return all(each["end"] <= in_utc(now) for each in value or ())


def newly_past(live: Json, wanted: Json, now: datetime) -> str | None:
    """Names a time that the change would set although it has passed. Apple lets such a time stay, but not be set."""
    had = {(name, each[name]) for each in live or () for name in TIMES}
    new = ((name, each[name]) for each in wanted or () for name in TIMES if (name, each[name]) not in had)
    return next((f"`{name}` time {time}" for name, time in new if time < in_utc(now)), None)


def fixed_by_publishing(live: Json, wanted: Json, now: datetime) -> str | None:
    """Why a published event cannot take this change, or None if it can."""
    old, new = _by_territory(live), _by_territory(wanted)
    if old.keys() != new.keys():
        return "The event is published, so its territories are fixed."
    for place, before in old.items():
        if before["start"] <= in_utc(now) and any(new[place][name] != before[name] for name in ("publish", "start")):
            return "The event has started, so only its `end` can change."
    return None


def _by_territory(value: Json) -> dict[str, Json]:
    return {place: schedule for schedule in value or () for place in _places(schedule["territories"])}


def _grouped(by_territory: Mapping[str, Times]) -> list[Json]:
    places: dict[Times, set[str]] = {}
    for place, times in by_territory.items():
        places.setdefault(times, set()).add(place)
    return [
        {**dict(zip(TIMES, times, strict=True)), "territories": _shortest(places[times])} for times in sorted(places)
    ]


def _shortest(places: set[str]) -> Json:
    """The shortest way in which a manifest can name these territories."""
    missing = sorted(_EVERYWHERE - places)
    if not missing:
        return "all"
    return {"except": missing} if len(missing) < len(places) else sorted(places)


def _places(territories: Json) -> set[str]:
    if isinstance(territories, list):
        return set(territories)
    return set(_EVERYWHERE.difference(() if territories == "all" else territories["except"]))


def _territories(schedule: Map, found: Diagnostics) -> set[str]:
    said = schedule.get("territories")
    if not isinstance(said, Seq):
        left_out = said.listed("except") if isinstance(said, Map) else []
        return set() if "territories" in schedule.faulty else _places({"except": _codes(left_out, found)})
    if not said:
        found.error(
            "bad-value", "A schedule needs a territory.", schedule.at["territories"], "Name one, or write `all`."
        )
    return set(_codes(schedule.listed("territories"), found))


def _codes(written: Iterable[tuple[str, Origin]], found: Diagnostics) -> list[str]:
    codes = []
    for name, origin in written:
        if (code := known(name, origin, found)) in _EVERYWHERE:
            codes.append(str(code))
        elif code:
            found.error("unknown-territory", f"`{name}` is not a territory of the App Store.", origin, "Remove it.")
    return codes


def _times(schedule: Map, found: Diagnostics) -> Times | None:
    given = {name: moment(schedule[name]) for name in TIMES if name in schedule}
    for name in (name for name, time in given.items() if time is None):
        message = f"`{name}` is not a time with a zone, or is one that its zone skips or has twice."
        found.error("bad-value", message, schedule.at[name], HOW_TO_WRITE)
    start, end = given.get("start"), given.get("end")
    publish = given.get("publish", start)
    if not (publish and start and end):
        return None
    if not SHORTEST_EVENT <= end - start <= LONGEST_EVENT:
        lasts = "ends before it starts" if end < start else f"lasts {_length(end, start)}"
        message = f"The event {lasts}, and the App Store takes from 15 minutes to 31 days."
        found.error("wrong-length", message, schedule.at["end"], "Move `start` or `end`.")
    if publish > start or start - publish > EARLIEST_PUBLISHING:
        when = "after" if publish > start else f"{_length(start, publish)} before"
        message = f"The event is published {when} it starts, and the App Store allows up to 14 days before."
        found.error(
            "bad-value", message, schedule.at["publish"], "Move `publish`, or remove it to publish at the start."
        )
    return tuple(map(in_utc, (publish, start, end)))


def _length(later: datetime, earlier: datetime) -> str:
    """Words a length of time, down to the minute: when the clocks change, 31 calendar days can be an hour too long."""
    days, minutes = divmod(int((later - earlier).total_seconds()) // 60, 24 * 60)
    parts = zip((days, *divmod(minutes, 60)), ("day", "hour", "minute"), strict=True)
    return " and ".join(counted(*each) for each in parts if each[0]) or "no time"
