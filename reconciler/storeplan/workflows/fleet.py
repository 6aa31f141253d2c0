"""What holds between the apps of one run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from storeplan.core.change import FieldChange, Problem
from storeplan.core.diagnostic import BadInput, Diagnostics
from storeplan.core.want import Target
from storeplan.planning.diff import Difference
from storeplan.plugins import kinds
from storeplan.workflows.reading import StoreReading

_Place = tuple[str, str | None]  # Where an app has a name: a kind, and a locale.
_Owners = dict[tuple[_Place, str], list[str]]  # By place and name: the addresses that declare it.


def app_of(address: str) -> str:
    return address.partition("/")[0]


def set_aside(faults: Mapping[str, BadInput], targets: Iterable[Target]) -> list[Problem]:
    """Turns bad input, given by address, into problems of those apps alone. If every app has some, it is raised."""
    if {target.app for target in targets} <= set(map(app_of, faults)):
        found = Diagnostics()
        found.extend(each for fault in faults.values() for each in fault.diagnostics)
        found.raise_errors()
    return [Problem(address, "failed", _sentences(fault)) for address, fault in faults.items()]


def _sentences(fault: BadInput) -> str:
    said = (
        " ".join(filter(None, (each.message, each.origin and each.origin.file and f"({each.origin})", each.remedy)))
        for each in fault.diagnostics
    )
    return " ".join([*said, "Nothing is written for this app."])


def leave_out(readings: Sequence[StoreReading], problems: Sequence[Problem]) -> None:
    """Bad input stops an app on all its stores."""
    by_address = {each.address: each for each in problems}
    by_app = {app_of(each.address): each for each in problems}
    for reading in readings:
        if cause := by_app.get((target := reading.session.target).app):
            reading.found = Difference()
            message = f"It is left out along with {cause.address}."
            reading.problem = by_address.get(target.address) or Problem(target.address, "failed", message)


class _Rename(NamedTuple):
    reading: StoreReading
    place: _Place
    change: FieldChange


def refuse_mix_ups(readings: Sequence[StoreReading], all_targets: Callable[[], Sequence[Target]]) -> None:
    """Stops the apps whose identifiers or values were probably mixed up, which shows by the apps' names.

    If app A would lose the very name that app B declares, A most likely has B's identifier.
    If A would get a name that B declares too, A most likely has B's values.
    """
    renames = _renames(readings)
    if not renames:
        return
    owners = _owners(all_targets())
    _refuse_wrong_identifiers(renames, readings, owners)
    for reading, place, rename in renames:
        app = reading.session.target.app
        if others := [app_of(each) for each in owners.get((place, rename.after), []) if app_of(each) != app]:
            _refuse_namesake(reading, rename, others[0])


def _renames(readings: Sequence[StoreReading]) -> list[_Rename]:
    """The changes to the name of an app that is made from a template or has values of its own."""
    return [
        _Rename(reading, (change.kind, change.key.get("locale")), each)
        for reading in readings
        if reading.session.target.origin.app
        for change in (*reading.found.changes, *reading.found.renames)
        for each in change.fields
        if each.name == reading.session.kinds[change.kind].names_app and each.before
    ]


def _refuse_wrong_identifiers(renames: Sequence[_Rename], readings: Sequence[StoreReading], owners: _Owners) -> None:
    takers = defaultdict(list)  # The apps that are to get each name.
    for reading, place, rename in renames:
        takers[place, rename.after].append(reading)
    read = {address for each in readings if not each.problem for address in each.session.wants}
    for reading, place, rename in renames:
        for taker in (each for each in takers[place, rename.before] if each is not reading):
            remedy = "If the name is meant to move, give it to its new app in a later change."
            _refuse([reading, taker], rename.before, taker.session.target.app, remedy)
        # An app that this run did not read may declare the old name. That proves nothing if several declare it.
        if len(own := owners.get((place, rename.before), [])) == 1 and own[0] not in read:
            _refuse([reading], rename.before, app_of(own[0]), f"If they are right, have the run read {own[0]} too.")


def _refuse_namesake(reading: StoreReading, rename: FieldChange, other: str) -> None:
    target = reading.session.target
    message = (
        f"`{target.app}` would be renamed from “{rename.before}” to “{rename.after}” ({rename.origin}), which is also "
        f"the name of `{other}`. Check both apps' values. If they are meant to share it, rename it in the console."
    )
    reading.found = Difference()
    reading.problem = reading.problem or Problem(target.address, "failed", message)


def _owners(targets: Iterable[Target]) -> _Owners:
    owners: _Owners = defaultdict(list)
    for target in targets:
        for want in target.wants:
            if name := want.fields.get(kinds(target.store)[want.kind].names_app):
                owners[(want.kind, want.key.get("locale")), name.value].append(want.address)
    return owners


def _refuse(readings: Sequence[StoreReading], name: str, owner: str, remedy: str) -> None:
    target = readings[0].session.target
    message = (
        f"{target.identifier} is called “{name}” in the store, which is the name of `{owner}`, "
        f"but the manifest gives it to `{target.app}`. Check both apps' identifiers. {remedy}"
    )
    for each in readings:
        each.found = Difference()
        each.problem = each.problem or Problem(each.session.target.address, "failed", message)
