"""What holds between the apps of one run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from storeplan.core.change import FieldChange, Problem
from storeplan.core.diagnostic import BadInput, Diagnostics
from storeplan.core.want import Target
from storeplan.planning.diff import Difference
from storeplan.plugins import kinds
from storeplan.workflows.reading import StoreReading


def app_of(address: str) -> str:
    return address.partition("/")[0]


def set_aside(faults: Mapping[str, BadInput], targets: Iterable[Target]) -> list[Problem]:
    """Bad input that only some apps have, by address, fails those apps alone. Raises it if it spares none."""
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


def refuse_mix_ups(readings: Sequence[StoreReading], all_targets: Callable[[], Sequence[Target]]) -> None:
    """An app that is to lose the very name which another is to get most likely has the other's identifier.

    One that is to get a name which another app has too most likely has the other's values.
    """
    renames = [
        (reading, (change.kind, change.key.get("locale")), each)
        for reading in readings
        if reading.session.target.origin.app
        for change in (*reading.found.changes, *reading.found.renames)
        for each in change.fields
        if each.name == reading.session.kinds[change.kind].names_app and each.before
    ]
    takers = defaultdict(list)
    for reading, place, rename in renames:
        takers[place, rename.after].append(reading)
    read = {address for each in readings if not each.problem for address in each.session.wants}
    owners = _owners(all_targets()) if renames else {}
    for reading, place, rename in renames:
        for taker in (each for each in takers[place, rename.before] if each is not reading):
            remedy = "If the name is meant to move, give it to its new app in a later change."
            _refuse([reading, taker], rename.before, taker.session.target.app, remedy)
        # A name that several apps declare tells none of them apart.
        if len(own := owners.get((place, rename.before), [])) == 1 and own[0] not in read:
            _refuse([reading], rename.before, app_of(own[0]), f"If they are right, have the run read {own[0]} too.")
    for reading, place, rename in renames:
        app = reading.session.target.app
        if others := [app_of(each) for each in owners.get((place, rename.after), []) if app_of(each) != app]:
            _refuse_namesake(reading, rename, others[0])


def _refuse_namesake(reading: StoreReading, rename: FieldChange, other: str) -> None:
    target = reading.session.target
    message = (
        f"`{target.app}` would be renamed from “{rename.before}” to “{rename.after}” ({rename.origin}), which is also "
        f"the name of `{other}`. Check both apps' values. If they are meant to share it, rename it in the console."
    )
    reading.found = Difference()
    reading.problem = reading.problem or Problem(target.address, "failed", message)


def _owners(targets: Iterable[Target]) -> dict[tuple[object, str], list[str]]:
    """The addresses that declare each name."""
    owners: dict[tuple[object, str], list[str]] = defaultdict(list)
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
