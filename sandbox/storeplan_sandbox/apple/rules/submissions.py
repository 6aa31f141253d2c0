"""Review submissions and their items, from the draft to the verdict."""

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.release_table import REVIEWED
from storeplan_sandbox.apple.rules import catalog, family, page_review, readiness, releasing
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call

DRAFT, UNRESOLVED = "READY_FOR_REVIEW", "UNRESOLVED_ISSUES"
WITH_APPLE = ("WAITING_FOR_REVIEW", "IN_REVIEW")
OPEN_LIMIT = 5
_VERSION = "appStoreVersions"
_TEST = "appStoreVersionExperimentV2"
# Until a product is approved, it follows its version into these states. Otherwise `catalog.state` works one out.
_PRODUCT_STATE_OF = {state: state for state in (*WITH_APPLE, "APPROVED")} | {"REJECTED": "DEVELOPER_ACTION_NEEDED"}


def target_of(store: AppleStore, item: Row) -> Row | None:
    """None once it has been deleted."""
    return next((row for name in REVIEWED if name in item.links for row in store.related(item, name)), None)


def _contents(store: AppleStore, submission: Row) -> dict[Row, Row]:
    """Each item that still counts, with its target."""
    items = (item for item in store.related(submission, "items") if item["state"] != "REMOVED")
    return {item: target for item in items if (target := target_of(store, item))}


def _version_in(store: AppleStore, submission: Row) -> Row | None:
    return next((each for each in _contents(store, submission).values() if each.type == _VERSION), None)


def _open(store: AppleStore, app: Row) -> list[Row]:
    return [each for each in store.related(app, "reviewSubmissions") if each["state"] != "COMPLETE"]


def _move(store: AppleStore, target: Row, state: str) -> None:
    if target.type == _VERSION:
        if state == "APPROVED":
            releasing.approve(store, target)
        else:
            family.move(store, target, state)
        return
    if target.type in page_review.TYPES:
        page_review.move(store, target, state)
        return
    owner = readiness.owner_of(store, target)
    if owner and state == "APPROVED":
        for older in store.related(owner, "versions"):
            older.attrs["state"] = values.REPLACED
    target.attrs["state"] = state
    if owner and owner.type != "subscriptionGroups" and not catalog.approved(owner):
        owner.attrs["state"] = _PRODUCT_STATE_OF.get(state)


def advance(store: AppleStore, submission: Row, state: str, targets: str, items: str | None = None) -> None:
    """Puts the submission, its targets and its items each in their state."""
    submission.attrs["state"] = state
    for item, target in _contents(store, submission).items():
        item.attrs["state"] = items or item["state"]
        _move(store, target, targets)


def tick(store: AppleStore) -> None:
    for submission in store.rows["reviewSubmissions"].values():
        if submission["state"] == "CANCELING" and submission.hidden["canceled_at"] <= store.conditions.now():
            advance(store, submission, "COMPLETE", "DEVELOPER_REJECTED", "REMOVED")


def _cancel(store: AppleStore, submission: Row) -> None:
    submission.attrs["state"] = "CANCELING"
    submission.hidden["canceled_at"] = store.conditions.now() + store.settings.processing_seconds


class Submissions(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        others = _open(store, store.one(row, "app"))
        if any(other["state"] == "CANCELING" for other in others):
            raise errors.state("Another review submission is being canceled. Try again later.")
        if len(others) >= OPEN_LIMIT:
            detail = f"The app has reached the limit of {OPEN_LIMIT} concurrent review submissions."
            raise errors.error(409, "STATE_ERROR.CONCURRENT_REVIEW_SUBMISSION_LIMIT_EXCEEDED", detail)
        row.attrs["state"] = DRAFT
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        platform = change.attrs.get("platform") or row["platform"]
        if platform != row["platform"] and (row["state"] != DRAFT or _version_in(store, row)):
            raise errors.invalid("platform", "The platform can no longer be changed.", "INVALID.INVALID_STATE")
        if change.attrs.get("canceled"):
            self._cancel(store, row)
        elif change.attrs.get("submitted"):
            self._submit(store, row, platform)
        row.attrs["platform"] = platform

    def _cancel(self, store: AppleStore, row: Row) -> None:
        version = _version_in(store, row)
        if version and version["appVersionState"] in releasing.PENDING and store.settings.cancels_approved_submission:
            family.move(store, version, "DEVELOPER_REJECTED")
        elif row["state"] in (*WITH_APPLE, UNRESOLVED):
            _cancel(store, row)
        else:
            raise errors.error(409, "STATE_ERROR.ENTITY_STATE_INVALID", "Resource is not in cancellable state")

    def _submit(self, store: AppleStore, row: Row, platform: str | None) -> None:
        app, contents, version = store.one(row, "app"), _contents(store, row), _version_in(store, row)
        if row["state"] not in (DRAFT, UNRESOLVED):
            raise errors.state("The review submission has already been submitted.")
        if platform is None:
            raise errors.refusal(errors.required("platform"))
        if not contents:
            raise errors.state("The review submission has no items.")
        if any(item["state"] == "REJECTED" for item in contents):
            raise errors.state("Every rejected item must be resolved or removed first.")
        for other in _open(store, app):
            sent = other is not row and other["state"] != DRAFT and other["platform"] == platform
            if sent and bool(_version_in(store, other)) == bool(version):
                raise errors.state(f"The review submission with id '{other.id}' is already in progress.")
        readiness.check(store, row, list(contents.values()), together=True)
        advance(store, row, "WAITING_FOR_REVIEW", "WAITING_FOR_REVIEW")
        row.attrs["submittedDate"] = store.timestamp()
        family.count(app, "submissions")

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name != "appStoreVersionForReview":
            return store.related(row, name)
        version = _version_in(store, row)
        if not version and _contents(store, row):  # Items that go without a version are reviewed against the live one.
            version = family.live_version(store, store.one(row, "app"), row["platform"])
        return [version] if version else []

    def before_read(self, store: AppleStore, row: Row, name: str, call: Call) -> None:
        if _TEST in call.query.get("include", "").split(",") and not store.settings.review_items_include_tests:
            detail = f"'{_TEST}' is not a valid relationship name"
            raise errors.error(400, "PARAMETER_ERROR.INVALID", detail, parameter="include")


class Items(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        submission, target = store.one(row, "reviewSubmission"), target_of(store, row)
        if target is None or len(row.links) != 2:
            raise errors.invalid_link("appStoreVersion", "An item must name exactly one thing to review.")
        if "appStoreVersionExperiment" in row.links:
            raise errors.invalid_link("appStoreVersionExperiment", "Link it as 'appStoreVersionExperimentV2'.")
        app = store.one(submission, "app")
        for other in _open(store, app):
            if target in _contents(store, other).values():
                detail = f"{target.type} with id {target.id} was already added to reviewSubmission with id {other.id}"
                raise errors.error(409, "STATE_ERROR.ITEM_PART_OF_ANOTHER_SUBMISSION", detail)
        reopened = submission["state"] == UNRESOLVED and store.settings.rejected_submission_takes_items
        if submission["state"] != DRAFT and not reopened:
            raise errors.state("The review submission does not take items in its current state.")
        self._check_target(store, submission, target)
        readiness.check(store, target, [target], together=False)
        if target.type == _VERSION:
            submission.attrs["platform"] = target["platform"]
        row.attrs["state"] = DRAFT
        store.add(row)
        _move(store, target, DRAFT)

    def _check_target(self, store: AppleStore, submission: Row, target: Row) -> None:
        name, owner = target.type.removesuffix("s"), readiness.owner_of(store, target)
        app = catalog.app_of(store, owner) if owner and owner.type != "apps" else owner
        if app is None or app.id != submission.links["app"]:
            raise errors.invalid_link(name, "The item does not belong to the app of the submission.")
        if target["platform"] and submission["platform"] not in (None, target["platform"]):
            raise errors.invalid_link(name, "The item is not for the platform of the submission.")
        if (target["appVersionState"] or target["state"]) not in values.EDITABLE and not page_review.editable(target):
            raise errors.error(409, "STATE_ERROR.ENTITY_STATE_INVALID", "The item is not in a state to be reviewed.")

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if change.attrs.get("removed"):
            self._take_out(store, row)
        elif change.attrs.get("resolved"):
            target = target_of(store, row)
            if row["state"] != "REJECTED" or target is None:
                raise errors.state("Only a rejected item can be resolved.")
            readiness.check(store, target, [target], together=False)
            row.attrs["state"] = DRAFT
            _move(store, target, DRAFT)

    def delete(self, store: AppleStore, row: Row) -> None:
        if store.one(row, "reviewSubmission")["state"] != DRAFT:
            raise errors.state("An item cannot be deleted once it has been submitted.")
        self._take_out(store, row)
        store.remove(row)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == "appStoreVersionExperiment" and not store.settings.review_items_include_tests:
            name = _TEST  # The older name is then the only one under which a test shows.
        return store.related(row, name)

    def _take_out(self, store: AppleStore, row: Row) -> None:
        submission, target = store.one(row, "reviewSubmission"), target_of(store, row)
        if submission["state"] not in (DRAFT, UNRESOLVED):
            raise errors.state("The item cannot be removed in the current state of its submission.")
        if target and row["state"] == DRAFT:
            _move(store, target, values.DRAFT)
        row.attrs["state"] = "REMOVED"
        if submission["state"] == UNRESOLVED and not _contents(store, submission):
            submission.attrs["state"] = "COMPLETE"


class OldSubmissions(Rules):
    """Deprecated, and the only call that withdraws a version after its approval."""

    def find(self, store: AppleStore, type_name: str, row_id: str) -> Row | None:
        version = store.find(_VERSION, row_id)
        return version and next(iter(family.old_submission(version)), None)

    def delete(self, store: AppleStore, row: Row) -> None:
        version = store.one(row, "appStoreVersion")
        for submission in _open(store, store.one(version, "app")):
            if _version_in(store, submission) is version:
                _cancel(store, submission)
                return
        if not store.settings.withdraws_approved_version:
            raise errors.usual(403)
        family.move(store, version, "DEVELOPER_REJECTED")
