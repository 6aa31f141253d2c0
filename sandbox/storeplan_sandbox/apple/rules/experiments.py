"""Product page tests. No state says that one is running: it is APPROVED, and has a start date."""

from datetime import datetime

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import family, library, pages
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row, instant

TREATMENT_LIMIT = 3
LONGEST_SECONDS = 90 * 86400
TREATMENTS, TEST = "appStoreVersionExperimentTreatments", "appStoreVersionExperimentV2"


def running(test: Row) -> bool:
    return test["state"] == "APPROVED" and test["startDate"] is not None


def _others(store: AppleStore, test: Row) -> list[Row]:
    return [each for each in store.related(store.one(test, "app"), "appStoreVersionExperimentsV2") if each is not test]


def _rival(store: AppleStore, test: Row) -> Row | None:
    return next((each for each in _others(store, test) if running(each) and each["platform"] == test["platform"]), None)


def _begin(store: AppleStore, test: Row) -> None:
    test.attrs |= {"state": "APPROVED", "startDate": store.timestamp(), "endDate": None}
    family.count(test, "starts")


def approve(store: AppleStore, test: Row) -> None:
    test.attrs["state"] = "APPROVED"
    if (test.hidden.pop("queued", False) or store.settings.test_starts == "on_approval") and not _rival(store, test):
        _begin(store, test)


def tick(store: AppleStore) -> None:
    for test in filter(running, store.rows["appStoreVersionExperiments"].values()):
        end = datetime.fromisoformat(test["startDate"]).timestamp() + LONGEST_SECONDS
        if end <= store.conditions.now():
            test.attrs |= {"state": "COMPLETED", "endDate": instant(end)}


class Tests(Rules):
    def _check(self, store: AppleStore, row: Row, name: str, share: int) -> None:
        pages.check_name(store, row, _others(store, row), name)
        if not 0 < share < 100:
            raise errors.invalid("trafficProportion", "The traffic proportion must be from 1 to 99.")

    def create(self, store: AppleStore, row: Row) -> None:
        control = family.live_version(store, store.one(row, "app"), row["platform"])
        if control is None:
            raise errors.state(f"The app has no {row['platform']} version that is ready for distribution.")
        self._check(store, row, row["name"], row["trafficProportion"])
        if store.settings.one_unstarted_test and any(not each["startDate"] for each in _others(store, row)):
            raise errors.state("Cannot create a new experiment while another one has not started.")
        row.attrs |= {"state": values.DRAFT, "reviewRequired": True}
        row.links["latestControlVersion"], row.hidden["controlVersions"] = control.id, [control.id]
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        started = change.attrs.pop("started", None)
        if change.attrs:
            if row["startDate"]:
                raise errors.state("An experiment cannot be changed once it has started.")
            wanted = row.attrs | change.attrs
            self._check(store, row, wanted["name"], wanted["trafficProportion"])
        if started:
            self._start(store, row)
        elif started is False:
            if not running(row):
                raise errors.state("Only a running experiment can be stopped.")
            row.attrs |= {"state": "STOPPED", "endDate": store.timestamp()}
        super().update(store, row, change)

    def _start(self, store: AppleStore, row: Row) -> None:
        restarting = row["state"] == "STOPPED" and store.settings.stopped_test_restarts
        if row["startDate"] and not restarting:
            raise errors.state("The experiment has already been started.")
        if rival := _rival(store, row):
            raise errors.state(f"The experiment with id '{rival.id}' is already running.")
        if restarting or row["state"] == "APPROVED":
            _begin(store, row)
        elif store.settings.test_starts == "queued":
            row.hidden["queued"] = True
        else:
            raise errors.state("The experiment must be approved before it can start.")

    def delete(self, store: AppleStore, row: Row) -> None:
        if row["startDate"] or row["state"] not in (*values.EDITABLE, "APPROVED"):
            raise errors.state("An experiment cannot be deleted in review, or once it has started.")
        store.remove(row)


class Treatments(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        if "appStoreVersionExperiment" in row.links:
            raise errors.invalid_link("appStoreVersionExperiment", f"The experiment must be linked as '{TEST}'.")
        if TEST not in row.links:
            raise errors.refusal(errors.required_link(TEST))
        self._check(store, row, row["name"])
        if len(store.related(store.one(row, TEST), TREATMENTS)) >= TREATMENT_LIMIT:
            raise errors.state(f"An experiment can have at most {TREATMENT_LIMIT} treatments.")
        store.add(row)

    def _check(self, store: AppleStore, row: Row, name: str | None) -> None:
        pages.check_editable(store.one(row, TEST))
        pages.check_name(store, row, store.related(store.one(row, TEST), TREATMENTS), name)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check(store, row, change.attrs.get("name"))
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        pages.check_editable(store.one(row, TEST))
        store.remove(row)


class TreatmentLocalizations(library.Placing):
    def create(self, store: AppleStore, row: Row) -> None:
        treatment = store.one(row, "appStoreVersionExperimentTreatment")
        family.check_new_locale(store, treatment, row["locale"])
        pages.check_editable(store.one(treatment, TEST))
        store.add(row)
        original = family.localizations(store, store.one(treatment, TEST, "latestControlVersion")).get(row["locale"])
        if original and store.settings.treatment_copies_media:
            family.copy_media(store, original, row)

    def delete(self, store: AppleStore, row: Row) -> None:
        pages.check_editable(store.one(row, "appStoreVersionExperimentTreatment", TEST))
        store.remove(row)
