"""An event's schedules: as a manifest writes them, as they are compared, and on the wire.

A value is a list of `{"territories", "publish", "start", "end"}` with times in UTC, no two with the same times.
Its `territories` are a list, `all` or `{"except": [...]}`. What the last two cover depends on the store, which may
have more storefronts than our tables. So the functions here take that as `everywhere`.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from storeplan.api import Declared, Diagnostics, Json, Map, Seq, counted
from storeplan_providers.apple.marketing.vocabulary import (
    EARLIEST_PUBLISHING,
    LONGEST_EVENT,
    SHORTEST_EVENT,
    STARTS_WITHIN,
)
from storeplan_providers.model.moments import HOW_TO_WRITE, in_utc, moment
from storeplan_providers.model.selling.places import sold_by
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.territories import CURRENCIES, from_apple_code, to_apple_code

TIMES = {"publish": "publishStart", "start": "eventStart", "end": "eventEnd"}
KNOWN = frozenset(CURRENCIES["apple"])


class Times(NamedTuple):
    publish: str
    start: str
    end: str


def declared_schedules(block: Map, found: Diagnostics) -> dict[str, Declared]:
    schedules = [
        (schedule, origin, _territories(schedule, found))
        for schedule, origin in block.listed("schedules")
        if isinstance(schedule, Map)
    ]
    everywhere = KNOWN.union(*(_named(territories) for _, _, territories in schedules))
    by_territory: dict[str, Times] = {}
    elsewhere: Times | None = None  # The times for a storefront that neither our tables nor the manifest name.
    for schedule, origin, territories in schedules:
        times, places = _times(schedule, found), _places(territories, everywhere)
        if twice := sorted(places & by_territory.keys()):
            more = " and more" if len(twice) > 5 else ""
            message = f"{', '.join(twice[:5])}{more} would have two schedules."
            remedy = "Leave those out of one, as in `territories: {except: [US]}`."
            found.error("bad-value", message, schedule.at.get("territories", origin), remedy)
        if times:
            by_territory |= dict.fromkeys(places, times)
            if not isinstance(territories, list):
                elsewhere = times
    starts = sorted(datetime.fromisoformat(start) for _, start, _ in by_territory.values())
    if starts and starts[-1] - starts[0] > STARTS_WITHIN:
        message = f"The event's starts are {_length(starts[-1], starts[0])} apart, and Apple may allow only 48 hours."
        found.warn("bad-value", message, block.at["schedules"], "Move them closer, or declare two events.")
    value = [
        times._asdict() | {"territories": _all_but(everywhere - places) if times == elsewhere else sorted(places)}
        for times, places in _grouped(by_territory)
    ]
    return {"schedules": Declared(value, block.at["schedules"])} if value else {}


def stored_in(stored: Json) -> set[str]:
    """The territories of the schedules that Apple has."""
    return {from_apple_code(place) for each in stored or () for place in each.get("territories") or ()}


def listed_in(value: Json) -> set[str]:
    return {place for each in value or () if isinstance(each["territories"], list) for place in each["territories"]}


def named_in(value: Json) -> set[str]:
    """The territories that are listed, and those under `except`."""
    return {place for each in value or () for place in _named(each["territories"])}


def from_wire(stored: Json, everywhere: Collection[str] = KNOWN) -> Json:
    by_territory = {
        from_apple_code(place): Times(*(in_utc(datetime.fromisoformat(each[wire])) for wire in TIMES.values()))
        for each in stored or ()
        if all(map(each.get, TIMES.values()))
        for place in each.get("territories") or ()
    }
    return _shortest(by_territory, everywhere) or None


def resolved(value: Json, everywhere: Collection[str]) -> Json:
    """The declared value as it will read once the store has it."""
    return _shortest(_by_territory(value, everywhere), everywhere)


def spelt_out(value: Json, everywhere: Collection[str]) -> Json:
    """The value with a list of territories in each schedule."""
    return [each | {"territories": sorted(_places(each["territories"], everywhere))} for each in value]


def to_wire(value: Json) -> Json:
    """`value` has been spelt out."""
    return [
        {"territories": sorted(map(to_apple_code, each["territories"]))}
        | {wire: each[name] for name, wire in TIMES.items()}
        for each in value
    ]


def alike(one: Json, other: Json) -> bool:
    """Whether they differ only by a new storefront. When one opens, `all` begins to read as all except that one."""
    everywhere = KNOWN | listed_in(one) | listed_in(other)
    return _by_territory(one, everywhere) == _by_territory(other, everywhere)


def all_over(value: Json, now: datetime) -> bool:
    return all(each["end"] <= in_utc(now) for each in value or ())


def newly_past(live: Json, wanted: Json, now: datetime) -> str | None:
    """Names a time that the change would set although it has passed. Apple lets such a time stay, but not be set."""
    had = {(name, each[name]) for each in live or () for name in TIMES}
    new = ((name, each[name]) for each in wanted or () for name in TIMES if (name, each[name]) not in had)
    return next((f"`{name}` time {time}" for name, time in new if time < in_utc(now)), None)


def fixed_by_publishing(live: Json, wanted: Json, everywhere: Collection[str], now: datetime) -> str | None:
    """Why a published event cannot take this change, or None if it can."""
    old, new = _by_territory(live, everywhere), _by_territory(wanted, everywhere)
    if old.keys() != new.keys():
        return "The event is published, so its territories are fixed."
    for place, before in old.items():
        if before.start <= in_utc(now) and (new[place].publish, new[place].start) != (before.publish, before.start):
            return "The event has started, so only its `end` can change."
    return None


def _by_territory(value: Json, everywhere: Collection[str]) -> dict[str, Times]:
    return {
        place: Times(each["publish"], each["start"], each["end"])
        for each in value or ()
        for place in _places(each["territories"], everywhere)
    }


def _grouped(by_territory: Mapping[str, Times]) -> list[tuple[Times, set[str]]]:
    places: dict[Times, set[str]] = {}
    for place, times in by_territory.items():
        places.setdefault(times, set()).add(place)
    return sorted(places.items())


def _shortest(by_territory: Mapping[str, Times], everywhere: Collection[str]) -> list[Json]:
    """The shortest way in which a manifest can write these schedules."""
    value = []
    for times, places in _grouped(by_territory):
        missing = {*everywhere, *by_territory} - places
        territories = _all_but(missing) if len(missing) < len(places) else sorted(places)
        value.append(times._asdict() | {"territories": territories})
    return value


def _all_but(missing: Collection[str]) -> Json:
    return {"except": sorted(missing)} if missing else "all"


def _named(territories: Json) -> list[str]:
    if territories == "all":
        return []
    return list(territories if isinstance(territories, list) else territories["except"])


def _places(territories: Json, everywhere: Collection[str]) -> set[str]:
    if isinstance(territories, list):
        return set(territories)
    return set(everywhere).difference(_named(territories))


def _territories(schedule: Map, found: Diagnostics) -> Json:
    said = schedule.get("territories")
    if "territories" in schedule.faulty:
        return []
    if not isinstance(said, Seq):
        left_out = said.listed("except") if isinstance(said, Map) else []
        return _all_but([code for each in left_out if (code := sold_by(APPLE, *each, found, excepted=True))])
    if not said:
        found.error(
            "bad-value", "A schedule needs a territory.", schedule.at["territories"], "Name one, or write `all`."
        )
    return [code for each in schedule.listed("territories") if (code := sold_by(APPLE, *each, found))]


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
    return Times(in_utc(publish), in_utc(start), in_utc(end))


def _length(later: datetime, earlier: datetime) -> str:
    """Words a length of time, down to the minute: when the clocks change, 31 calendar days can be an hour too long."""
    days, minutes = divmod(int((later - earlier).total_seconds()) // 60, 24 * 60)
    parts = zip((days, *divmod(minutes, 60)), ("day", "hour", "minute"), strict=True)
    return " and ".join(counted(*each) for each in parts if each[0]) or "no time"
