"""Accessibility declarations, webhooks, analytics requests, and answers to customers."""

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import catalog, family
from storeplan_sandbox.apple.rules.base import Rules
from storeplan_sandbox.apple.service_table import DEVICE_PLATFORM, FEATURES
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Call, Json

WEBHOOK_LIMIT = 10


def _siblings(store: AppleStore, row: Row, same: str | None = None) -> list[Row]:
    """The app's other rows of this type, or those among them that agree on one attribute."""
    others = (each for each in store.related(store.one(row, "app"), row.type) if each is not row)
    return [each for each in others if same is None or each[same] == row[same]]


class Declarations(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        drafted = any(each["state"] == "DRAFT" for each in _siblings(store, row, "deviceFamily"))
        if drafted and store.settings.second_accessibility_draft == "refuse":
            raise errors.invalid("deviceFamily", "The device family already has a draft.", "INVALID.DUPLICATE")
        catalog.fill(row, state="DRAFT", **dict.fromkeys(FEATURES, False))
        store.add(row)

    def _check_draft(self, row: Row) -> None:
        if row["state"] != "DRAFT":
            raise errors.state("Only a draft declaration can be changed or deleted.")

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check_draft(row)
        if change.attrs.pop("publish", None):
            if not family.live_version(store, store.one(row, "app"), DEVICE_PLATFORM[row["deviceFamily"]]):
                raise errors.state(f"The app has no live version for {row['deviceFamily']}.")
            for other in _siblings(store, row, "deviceFamily"):
                if other["state"] == "PUBLISHED":
                    other.attrs["state"] = "REPLACED"
            row.attrs["state"] = "PUBLISHED"
        super().update(store, row, change.without_nulls())

    def delete(self, store: AppleStore, row: Row) -> None:
        self._check_draft(row)
        store.remove(row)


class Webhooks(Rules):
    """Nothing is ever delivered."""

    def _check(self, store: AppleStore, row: Row, attrs: Json) -> None:
        for name in ("name", "url"):
            taken = any(other[name] == attrs.get(name) for other in _siblings(store, row))
            if taken and store.settings.unique_webhooks:
                raise errors.invalid(name, f"Another webhook already has this {name}.", "INVALID.DUPLICATE")
        if "eventTypes" in attrs:
            attrs["eventTypes"] = sorted(set(attrs["eventTypes"]))

    def create(self, store: AppleStore, row: Row) -> None:
        if len(_siblings(store, row)) >= WEBHOOK_LIMIT:
            raise errors.state(f"An app can have at most {WEBHOOK_LIMIT} webhooks.")
        self._check(store, row, row.attrs)
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check(store, row, change.attrs)
        super().update(store, row, change)


class Pings(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        family.count(store.one(row, "webhook"), "pings")


class ReportRequests(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        settings, others = store.settings, _siblings(store, row, "accessType")
        taken = any(settings.stopped_analytics_blocks or not each["stoppedDueToInactivity"] for each in others)
        if taken and settings.second_analytics_request == "refuse":
            raise errors.state("You already have such an entity")
        row.attrs["stoppedDueToInactivity"] = False
        store.add(row)


def response_state(store: AppleStore, response: Row) -> str:
    return "PUBLISHED" if response.hidden["published_at"] <= store.conditions.now() else "PENDING_PUBLISH"


class Reviews(Rules):
    def _published(self, store: AppleStore, row: Row) -> list[Row]:
        return [each for each in store.related(row, "response") if response_state(store, each) == "PUBLISHED"]

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        hidden = name == "response" and not store.settings.pending_response_visible
        return self._published(store, row) if hidden else store.related(row, name)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        return row.attrs | {"publishedResponse": True if self._published(store, row) else None}


class Responses(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        review = store.one(row, "review")
        if store.related(review, "response") and store.settings.second_review_response == "refuse":
            raise errors.invalid_link("review", "The review already has a response.")
        row.attrs["lastModifiedDate"] = store.timestamp()
        row.hidden["published_at"] = store.conditions.now() + store.settings.response_publish_seconds
        store.attach(review, "response", [row], replace=True)
        family.count(review, "replies")

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        return row.attrs | {"state": response_state(store, row)}
