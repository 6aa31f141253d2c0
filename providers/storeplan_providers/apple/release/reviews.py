"""Review submissions on the wire: which are open, what they hold, and sending one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from storeplan.api import (
    CREATE_PERMANENT,
    CREATE_UNIQUE,
    ONCE,
    SET,
    Create,
    Later,
    Refused,
    Request,
    Step,
    Steps,
    Unclear,
    together,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import PAGE, Row, Rows
from storeplan_providers.apple.states import MARKETING_DRAFT, SUBMISSION_DRAFT, SUBMISSION_OPEN, WITH_REVIEW
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_vocabulary import PLATFORMS

VERSIONS = "appStoreVersions"
# The relationships through which an item can point at what is reviewed, each with what a person calls that.
# Apple shows only those that a request includes, so every request includes them all.
_TARGETS = {
    "appStoreVersion": "version",
    "inAppPurchaseVersion": "product",
    "subscriptionVersion": "product",
    "subscriptionGroupVersion": "group",
    "appCustomProductPageVersion": "custom product page",
    "appStoreVersionExperimentV2": "product page test",
    "appEvent": "event",
    "backgroundAssetVersion": "asset pack",
    "gameCenterAchievementVersion": "Game Center achievement",
    "gameCenterActivityVersion": "Game Center activity",
    "gameCenterChallengeVersion": "Game Center challenge",
    "gameCenterLeaderboardSetVersion": "Game Center leaderboard set",
    "gameCenterLeaderboardVersion": "Game Center leaderboard",
}
# These are versions of something else, and are labelled with that owner's name.
_NAMED_BY_OWNER = (
    "inAppPurchaseVersion",
    "subscriptionVersion",
    "subscriptionGroupVersion",
    "appCustomProductPageVersion",
)
# These have no state for having been withdrawn, and are simply drafts again.
_BACK_TO_DRAFT = ("appCustomProductPageVersion", "appStoreVersionExperimentV2", "appEvent")
_TEST, _TEST_BY_OLDER_NAME = "appStoreVersionExperimentV2", "appStoreVersionExperiment"


@dataclass(frozen=True)
class SubmissionItem:
    """One item of a submission. `target` is what is reviewed."""

    row: Row
    relationship: str
    target: Row | None

    @property
    def rejected(self) -> bool:
        return bool(self.row["state"] == "REJECTED")

    async def label(self, view: AppleView) -> str:
        if not (row := self.target):
            return f"item {self.row.id}"
        if self.relationship in _NAMED_BY_OWNER:
            owner = self.relationship.removesuffix("Version")
            again = await jsonapi.fetch(view.reader, row.path, {"include": owner})
            row = next(iter((again and again.included(owner)) or ()), row)
        names = (row[each] for each in ("versionString", "productId", "referenceName", "name"))
        return f"{_TARGETS[self.relationship]} {next(filter(None, names), row.id)}"


@dataclass(frozen=True)
class Submission:
    row: Row
    entries: Sequence[SubmissionItem]

    @property
    def state(self) -> str:
        return str(self.row["state"])

    @property
    def version(self) -> Row | None:
        return next((each.target for each in self.entries if each.target and each.target.type == VERSIONS), None)

    def entry(self, target: Row | None) -> SubmissionItem | None:
        """The item that points at `target`, if the submission has one."""
        return next((each for each in self.entries if target and each.target and each.target.id == target.id), None)

    async def labels(self, view: AppleView) -> str:
        return ", ".join(sorted(await together(each.label(view) for each in self.entries))) or "nothing"


async def history(view: AppleView, platform: str) -> Rows:
    params = {"filter[platform]": PLATFORMS[platform], "include": "appStoreVersionForReview"}
    return view.filtered(f"{(await view.app()).path}/reviewSubmissions", params)


async def open_submissions(view: AppleView, platform: str) -> list[Submission]:
    rows = await (await history(view, platform)).all()
    return await together(_read(view, row) for row in rows if row["state"] in SUBMISSION_OPEN)


async def last_sent(view: AppleView, platform: str, version: Row | None = None) -> str | None:
    """When `version` last went to review. Without one, when anything did.

    A cancelled submission may not say what it held, so None does not prove that the version was never sent.
    """
    rows = await (await history(view, platform)).all()
    if version:
        rows = [row for row in rows if row.linked_id("appStoreVersionForReview") == version.id]
    return max((row["submittedDate"] for row in rows if row["submittedDate"]), default=None)


async def taken_back(view: AppleView, platform: str) -> list[SubmissionItem]:
    """The pages, tests and events that were withdrawn from the last two submissions, which can overlap in time."""
    sent = [row for row in await (await history(view, platform)).all() if row["submittedDate"]]
    last = sorted(sent, key=lambda row: datetime.fromisoformat(row["submittedDate"]))[-2:]
    lists = await together(_items(view, row).all() for row in last)
    removed = [_item_of(item) for rows in lists for item in rows if item["state"] == "REMOVED"]
    by_target = {}
    for item in removed:
        if item.target is None or item.relationship not in _BACK_TO_DRAFT:
            continue
        if (item.target["state"] or item.target["eventState"]) in MARKETING_DRAFT:
            by_target[item.target.id] = item
    return list(by_target.values())


def _items(view: AppleView, submission: Row) -> Rows:
    path = f"{submission.path}/items"
    return view.gathered(path, partial(_read_items, view, path))


async def _read_items(view: AppleView, path: str) -> list[Row]:
    """Apple is reported to refuse a request that includes tests by their newer name. The older one then serves."""

    async def including(names: Iterable[str]) -> list[Row]:
        return await jsonapi.read_all(view.reader, Request("GET", path, {"include": ",".join(names), "limit": PAGE}))

    try:
        return await including(_TARGETS)
    except Refused as refusal:
        if refusal.status != 400:
            raise
    rows = await including(_TEST_BY_OLDER_NAME if name == _TEST else name for name in _TARGETS)
    for row in rows:
        row.relationships[_TEST] = row.relationships.get(_TEST_BY_OLDER_NAME)
    return rows


async def _read(view: AppleView, row: Row) -> Submission:
    entries = [_item_of(item) for item in await _items(view, row).all() if item["state"] != "REMOVED"]
    return Submission(row, entries)


def _item_of(item: Row) -> SubmissionItem:
    name = next((each for each in _TARGETS if item.linked_id(each)), "")
    return SubmissionItem(item, name, next(iter(item.included(name) or ()), None))


async def send(view: AppleView, steps: Steps, platform: str, reused: Submission | None, targets: Sequence[Row]) -> None:
    """Adds the missing `targets` to a submission, marks its rejected items as resolved, and submits it.

    `reused` is the open submission as the user was shown it, or None to start a new one. If someone has added an item
    since, nothing is submitted.
    """
    row = reused.row if reused else await _start(view, steps, platform)
    missing = [each for each in targets if not (reused and reused.entry(each))]
    shown = [each.row for each in reused.entries] if reused else []
    added: list[Row] = []
    refusals: list[str] = []

    async def add(target: Row) -> None:
        try:
            added.append(await _add(view, steps, row, target))
        except Refused as refusal:
            refusals.append(str(refusal))

    # The version goes first, since a first product may need it there.
    await together(add(each) for each in missing if each.type == VERSIONS)
    await together(add(each) for each in missing if each.type != VERSIONS)
    try:
        if refusals:
            raise Refused(" ".join(dict.fromkeys(refusals)))
        await _submit(view, steps, row, [*added, *shown], targets)
    except Refused:
        # An item in a draft submission is locked, which would keep the next apply from putting it right.
        await together(remove(steps, item) for item in added)
        raise
    finally:
        view.forget()


async def remove(steps: Steps, item: Row) -> None:
    """Takes an item out of a draft submission."""
    await steps.send(Step(Request("DELETE", item.path), SET, removes=item.id))


async def _start(view: AppleView, steps: Steps, platform: str) -> Row:
    """Creates a draft submission. That counts as permanent: a draft cannot be deleted, and Apple allows only a few."""
    rows = await history(view, platform)
    earlier = {row.id for row in await rows.all()}

    def ours(row: Row | None) -> bool:
        return row is not None and row["state"] == SUBMISSION_DRAFT and row.id not in earlier

    async def fetch(id: str) -> Row | None:
        return row if ours(row := await jsonapi.fetch(view.reader, f"/v1/reviewSubmissions/{id}")) else None

    request = jsonapi.post("reviewSubmissions", {"platform": PLATFORMS[platform]}, {"app": (await view.app()).link})
    key = f"reviewSubmissions/{platform}"
    row, _ = await steps.create(
        Create(request, CREATE_PERMANENT, key, jsonapi.row_of, lambda: rows.first(ours, True), fetch)
    )
    return row


async def _add(view: AppleView, steps: Steps, submission: Row, target: Row) -> Row:
    name = _TEST if target.type == "appStoreVersionExperiments" else target.type.removesuffix("s")
    request = jsonapi.post("reviewSubmissionItems", {}, {"reviewSubmission": submission.link, name: target.link})

    async def find() -> Row | None:
        items = _items(view, submission)
        return await items.first(lambda row: row.linked_id(name) == target.id and row["state"] != "REMOVED", True)

    key = f"reviewSubmissionItems/{submission.id}/{target.id}"
    return (await steps.create(Create(request, CREATE_UNIQUE, key, jsonapi.row_of, find, looked=True))).thing


async def _submit(view: AppleView, steps: Steps, row: Row, expected: Sequence[Row], targets: Sequence[Row]) -> None:
    _items(view, row).forget()
    shown = {each.id for each in expected}
    ours = {each.id for each in targets}
    entries = (await _read(view, row)).entries
    for each in entries:
        if each.row.id not in shown and not (each.target and each.target.id in ours):
            raise Refused(f"Someone has just added {await each.label(view)} to the submission. Nothing was sent.")
    await together(_resolve(view, steps, row, each.row) for each in entries if each.rejected)
    await move(view, steps, row, "submitted")


async def _resolve(view: AppleView, steps: Steps, submission: Row, item: Row) -> None:
    try:
        await steps.send(Step(jsonapi.patch(item, {"resolved": True}), SET))
    except Refused:
        # A request that is repeated after a lost answer is refused, because the first one worked.
        if await _items(view, submission).first(lambda row: row.id == item.id and row["state"] == "REJECTED", True):
            raise


async def move(view: AppleView, steps: Steps, submission: Row, how: str) -> None:
    """Sends or cancels a submission: `how` is `submitted` or `canceled`.

    The request is never repeated, because a second one could undo a verdict that came in between. If it fails or its
    answer is lost, a read tells whether it worked.
    """
    try:
        await steps.send(Step(jsonapi.patch(submission, {how: True}), ONCE))
    except (Refused, Unclear) as fault:
        now = await jsonapi.fetch(view.reader, submission.path)
        if now and now["state"] != submission["state"] and (now["state"] in WITH_REVIEW) == (how == "submitted"):
            return
        if isinstance(fault, Unclear):
            raise Later(f"{fault} The store does not show it. Run this again.") from None
        raise
