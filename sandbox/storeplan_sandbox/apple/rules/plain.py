"""The rules of the types in plain_table.py."""

from storeplan_sandbox.apple import errors, values
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.plain_table import PLAIN_TYPES
from storeplan_sandbox.apple.rules import media
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row


class LicenseAgreements(Rules):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        if store.related(store.one(row, "app"), "endUserLicenseAgreement"):
            raise errors.refusal(errors.relationship("app", "INVALID", "The app already has a license agreement."))
        row.hidden["territories"] = sorted(each.id for each in members["territories"])
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        if "territories" in change.members:
            row.hidden["territories"] = sorted(each.id for each in change.members["territories"])
        super().update(store, row, change)


class ReviewAttachments(media.Assets):
    def _check_open(self, store: AppleStore, row: Row, action: str) -> None:
        if store.one(row, "appStoreReviewDetail", "appStoreVersion")["appVersionState"] not in values.TEXT_EDITABLE:
            raise errors.state("The attachment cannot be changed in the version's current state.")

    def _check_room(self, store: AppleStore, row: Row) -> None:
        if store.related(store.one(row, "appStoreReviewDetail"), row.type):
            raise errors.state("There can be max of 1 attachment.")


PLAIN_RULES = dict.fromkeys(PLAIN_TYPES, Rules()) | {
    "endUserLicenseAgreements": LicenseAgreements(),
    "appStoreReviewAttachments": ReviewAttachments(),
}
