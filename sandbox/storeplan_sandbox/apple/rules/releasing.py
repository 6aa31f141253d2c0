"""From approval to every user: manual, scheduled and phased release."""

from datetime import datetime

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import family
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row, instant

DAY = 86400
PHASED_DAYS = 7
PAUSE_DAYS = 30
PENDING = ("PENDING_DEVELOPER_RELEASE", "PENDING_APPLE_RELEASE")
_STATE = "phasedReleaseState"


def approve(store: AppleStore, version: Row) -> None:
    version.hidden["approved_at"] = store.conditions.now()
    _release_when_due(store, version)


def _release_when_due(store: AppleStore, version: Row) -> None:
    due = version.hidden["approved_at"]
    if version["releaseType"] == "SCHEDULED" and version["earliestReleaseDate"]:
        due = max(due, datetime.fromisoformat(version["earliestReleaseDate"]).timestamp())
    if version["releaseType"] == "MANUAL":
        family.move(store, version, "PENDING_DEVELOPER_RELEASE")
    elif store.conditions.now() < due:
        family.move(store, version, "PENDING_APPLE_RELEASE")
    else:
        family.move(store, version, values.LIVE, at=due)


def tick(store: AppleStore) -> None:
    for version in store.rows["appStoreVersions"].values():
        if version["appVersionState"] == "PENDING_APPLE_RELEASE" and "approved_at" in version.hidden:
            _release_when_due(store, version)
    for phased in store.rows["appStoreVersionPhasedReleases"].values():
        version = store.one(phased, "appStoreVersion")
        if phased[_STATE] == "INACTIVE" and version["appVersionState"] in values.RELEASED:
            start = version.hidden["released_at"]
            phased.attrs |= {_STATE: "ACTIVE", "startDate": instant(start)}
            phased.hidden = {"counted_to": start, "ran": 0, "paused": 0}
        if phased[_STATE] in ("ACTIVE", "PAUSED"):
            _count_time(phased, store.conditions.now())
            if version["appVersionState"] == values.REPLACED:
                phased.attrs[_STATE] = "COMPLETE"


def _count_time(phased: Row, now: float) -> None:
    clock = phased.hidden
    passed, clock["counted_to"] = now - clock["counted_to"], now
    if phased[_STATE] == "PAUSED":
        paused = min(passed, PAUSE_DAYS * DAY - clock["paused"])
        clock["paused"] += paused
        passed -= paused
        if passed > 0:
            phased.attrs[_STATE] = "ACTIVE"
    clock["ran"] += passed
    day = int(clock["ran"] // DAY) + 1
    phased.attrs |= {"currentDayNumber": min(day, PHASED_DAYS), "totalPauseDuration": round(clock["paused"]) // DAY}
    if day > PHASED_DAYS:
        phased.attrs[_STATE] = "COMPLETE"


class Requests(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        version = store.one(row, "appStoreVersion")
        if version["appVersionState"] != "PENDING_DEVELOPER_RELEASE":
            raise errors.state("The version is not pending developer release.")
        family.move(store, version, values.LIVE)
        family.count(store.one(version, "app"), "release_requests")


class PhasedReleases(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        version = store.one(row, "appStoreVersion")
        if family.is_first(store, version) or version["appVersionState"] in values.RELEASED:
            raise errors.state("Only an update that has not been released can have a phased release.")
        if store.related(version, "appStoreVersionPhasedRelease"):
            raise errors.invalid_link("appStoreVersion", "The version already has a phased release.")
        if row[_STATE] not in (None, "INACTIVE", "ACTIVE"):
            raise errors.invalid(_STATE, "A phased release cannot start in this state.")
        row.attrs = {_STATE: "INACTIVE", "currentDayNumber": 0, "totalPauseDuration": 0}
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        now, wanted = row[_STATE], change.attrs.get(_STATE) or row[_STATE]
        if change.attrs.get(_STATE) == now and now in ("ACTIVE", "PAUSED"):
            raise errors.state(f"The phased release is {now} already.")
        if wanted != now and (now in ("INACTIVE", "COMPLETE") or wanted == "INACTIVE"):
            raise errors.state(f"A phased release cannot go from {now} to {wanted}.")
        if wanted == "PAUSED" and row["totalPauseDuration"] >= PAUSE_DAYS:
            raise errors.state(f"A phased release can be paused for {PAUSE_DAYS} days in all.")
        row.attrs[_STATE] = wanted

    def delete(self, store: AppleStore, row: Row) -> None:
        if row[_STATE] != "INACTIVE":
            raise errors.state("A phased release that has started cannot be deleted.")
        store.remove(row)
