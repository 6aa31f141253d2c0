"""Groups, testers, test information and beta review, and builds as TestFlight treats them."""

import re
import secrets
from collections.abc import Iterable

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import builds, family, versions
from storeplan_sandbox.apple.rules.base import Members, Rules
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.apple.table import TYPES
from storeplan_sandbox.wire import Call, Json

IN_BETA_REVIEW = ("WAITING_FOR_REVIEW", "IN_REVIEW")
MAX_TESTERS = 10_000
_FORBIDDEN = re.compile(
    "[<\u0300-\u036f\u20d0-\u20ff\u2400-\u245f\u2500-\u259f\u2600-\u27ef\u2800-\u28ff\u2980-\u2bff\ue000-\uf8ff"
    "\ufe00-\ufe0f\ufffd\U00010000-\U0010ffff]"
)
_EXTERNAL_STATE_OF = {
    None: "READY_FOR_BETA_SUBMISSION",
    "WAITING_FOR_REVIEW": "WAITING_FOR_BETA_REVIEW",
    "IN_REVIEW": "IN_BETA_REVIEW",
    "REJECTED": "BETA_REJECTED",
    "APPROVED": "BETA_APPROVED",
}


def _unprocessable(code: str, detail: str) -> Exception:
    return errors.error(422, f"ENTITY_UNPROCESSABLE.{code}", detail)


def _check_testable(build: Row) -> None:
    if not builds.usable(build):
        raise _unprocessable("BUILD_NOT_TESTABLE", "The build is still processing, or has expired.")
    if build["usesNonExemptEncryption"] is None:
        raise _unprocessable("MISSING_EXPORT_COMPLIANCE", "The build is missing export compliance.")


def review_state(store: AppleStore, build: Row) -> str | None:
    return next((each["betaReviewState"] for each in store.related(build, "betaAppReviewSubmission")), None)


def groups_of(store: AppleStore, build: Row) -> list[Row]:
    groups = store.related(store.one(build, "app"), "betaGroups")
    return [group for group in groups if group["hasAccessToAllBuilds"] or build.id in group.hidden.get("builds", ())]


def _invite(store: AppleStore, tester: Row) -> None:
    tester.attrs["state"] = "INVITED"
    mailed = store.one(tester, "apps").hidden.setdefault("invitations", {})
    mailed[tester["email"]] = mailed.get(tester["email"], 0) + 1


def _app_id(row: Row) -> str:
    return str(row.hidden["apps"][0] if row.type == "betaTesters" else row.links["app"])


def _sides(row: Row, name: str, other: Row) -> tuple[Row, str, Row]:
    """A many-to-many link is stored in only one of its two rows. Returns that row, its key there, and the other."""
    inverse = TYPES[row.type].rels[name].inverse
    return (other, inverse, row) if inverse else (row, name, other)


class _Linked(Rules):
    """Groups, testers and builds, which are linked many to many, from either side."""

    def check_links(self, row: Row, members: Members) -> None:
        for name, others in members.items():
            for holder, _, member in (_sides(row, name, other) for other in others):
                if _app_id(holder) != _app_id(member):
                    noun = "Build" if member.type == "builds" else "Tester"
                    raise errors.state(f"{noun}(s) cannot be assigned")
                if member.type == "builds":
                    _check_testable(member)
                    if holder["hasAccessToAllBuilds"]:
                        raise _unprocessable(
                            "GROUP_HAS_ALL_BUILDS", "Builds cannot be assigned to this internal group."
                        )

    def link(self, store: AppleStore, row: Row, members: Members) -> None:
        sides = [_sides(row, name, other) for name, others in members.items() for other in others]
        joins_team = any(holder["isInternalGroup"] and member.type == "betaTesters" for holder, _, member in sides)
        if joins_team and not store.settings.internal_group_takes_links:
            raise errors.state("Tester(s) cannot be assigned")
        self.join(store, row, members)

    def join(self, store: AppleStore, row: Row, members: Members) -> None:
        self.check_links(row, members)
        for name, others in members.items():
            for holder, kept, member in (_sides(row, name, other) for other in others):
                if member.id not in holder.hidden.setdefault(kept, []):
                    holder.hidden[kept].append(member.id)
                    if member.type == "betaTesters":
                        _invite(store, member)

    def detach(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        if name == "apps":
            if _app_id(row) in ids:
                store.remove(row)
            return
        for other in store.related(row, name):
            if other.id in ids:
                holder, kept, member = _sides(row, name, other)
                holder.hidden[kept].remove(member.id)


class Builds(_Linked):
    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        change = change.without_nulls()
        if row["processingState"] != "VALID":
            raise errors.state("The build cannot be changed while it is processing.")
        if "usesNonExemptEncryption" in change.attrs and row["usesNonExemptEncryption"] is not None:
            raise errors.invalid("usesNonExemptEncryption", "You cannot update when the value is already set.")
        if row["expired"] and change.attrs.get("expired") is False:
            raise errors.invalid("expired", "An expired build cannot be restored.")
        super().update(store, row, change)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        return groups_of(store, row) if name == "betaGroups" else store.related(row, name)


class BetaGroups(_Linked):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        given = {name: value for name, value in row.attrs.items() if value is not None}
        internal = bool(row["isInternalGroup"])
        if row["hasAccessToAllBuilds"] and not internal:
            raise errors.invalid("hasAccessToAllBuilds", "Only an internal group can have access to all builds.")
        flags = ("hasAccessToAllBuilds",) if internal else ("publicLinkEnabled", "publicLinkLimitEnabled")
        usual = {"isInternalGroup": False, "feedbackEnabled": True, "createdDate": store.timestamp()}
        row.attrs = dict.fromkeys(flags, False) | usual | given
        self._check(store, row, row.attrs)
        self.join(store, row, members)
        row.hidden["link"] = secrets.token_hex(4)
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check(store, row, row.attrs | change.attrs)
        super().update(store, row, change)

    def _check(self, store: AppleStore, row: Row, attrs: Json) -> None:
        others = (each for each in store.related(store.one(row, "app"), "betaGroups") if each is not row)
        if any(other["name"] == attrs["name"] for other in others):
            raise errors.invalid("name", "A group with this name already exists.", "INVALID.DUPLICATE")
        if attrs["isInternalGroup"] and any(value for name, value in attrs.items() if name.startswith("publicLink")):
            raise errors.invalid("publicLinkEnabled", "An internal group cannot have a public link.")
        limit = attrs.get("publicLinkLimit")
        if (limit is not None or attrs.get("publicLinkLimitEnabled")) and not 0 < (limit or 0) <= MAX_TESTERS:
            raise errors.invalid("publicLinkLimit", f"The limit must be between 1 and {MAX_TESTERS}.")

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        everything = name == "builds" and row["hasAccessToAllBuilds"]
        return store.related(store.one(row, "app") if everything else row, name)

    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        code = row.hidden["link"]
        public = {"publicLinkId": code, "publicLink": f"{call.origin}/join/{code}"}
        return row.attrs | (public if row["publicLinkEnabled"] else {})


def testers_of(store: AppleStore, app_id: str) -> list[Row]:
    return [tester for tester in store.rows["betaTesters"].values() if _app_id(tester) == app_id]


class Testers(_Linked):
    def create_with(self, store: AppleStore, row: Row, members: Members) -> None:
        """One address has a record of its own for each app."""
        owners = [owner for each in members.values() for owner in each]
        if not owners:
            raise errors.refusal(errors.required_link("betaGroups"))
        if not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", row["email"]):
            raise errors.invalid("email", "The email address is not valid.")
        row.hidden["apps"] = [_app_id(owners[0])]
        row.attrs |= {"inviteType": "EMAIL", "appDevices": []}
        known = (each for each in testers_of(store, _app_id(row)) if each["email"].lower() == row["email"].lower())
        twin = next(known, None)
        only_way = any(owner["isInternalGroup"] for owner in owners) and not store.settings.internal_group_takes_links
        if twin and store.settings.duplicate_tester == "refuse" and not only_way:
            raise errors.invalid("email", "A tester with this email address already exists.", "INVALID.DUPLICATE")
        self.join(store, twin or row, members)
        if twin:
            row.id, row.attrs = twin.id, twin.attrs
        else:
            store.add(row)


class Invitations(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        testers = store.related(row, "betaTester")
        if not testers or _app_id(testers[0]) != row.links["app"]:
            raise errors.invalid_link("betaTester", "The tester is not a tester of this app.")
        _invite(store, testers[0])


class BetaLocalizations(Rules):
    def __init__(self, owner: str, prose: str) -> None:
        self._owner = owner
        self._prose = prose

    def create(self, store: AppleStore, row: Row) -> None:
        family.check_new_locale(store, store.one(row, self._owner), row["locale"])
        self._check(row.attrs)
        store.add(row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check(change.attrs)
        super().update(store, row, change)

    def _check(self, attrs: Json) -> None:
        if found := _FORBIDDEN.findall(attrs.get(self._prose) or ""):
            detail = f"'{self._prose}' can't contain the following character(s): {', '.join(dict.fromkeys(found))}."
            raise errors.invalid(self._prose, detail, "INVALID.INVALID_CHARACTERS")

    def delete(self, store: AppleStore, row: Row) -> None:
        if self._owner == "app":
            family.check_not_primary(store.one(row, "app"), row)
        store.remove(row)


def beta_states(store: AppleStore, build: Row) -> Json:
    groups = groups_of(store, build)
    internal = "IN_BETA_TESTING" if any(each["isInternalGroup"] for each in groups) else "READY_FOR_BETA_TESTING"
    external = _EXTERNAL_STATE_OF[review_state(store, build)]
    reaches = store.related(build, "individualTesters") or any(not each["isInternalGroup"] for each in groups)
    told = store.one(build, "buildBetaDetail")["autoNotifyEnabled"] or build.hidden.get("notified")
    if build["expired"]:
        internal = external = "EXPIRED"
    elif build["processingState"] != "VALID":
        internal = external = "PROCESSING"
    elif build["usesNonExemptEncryption"] is None:
        internal = external = "MISSING_EXPORT_COMPLIANCE"
    elif external == "BETA_APPROVED" and reaches and told:
        external = "IN_BETA_TESTING"
    return {"internalBuildState": internal, "externalBuildState": external}


class BuildDetails(Rules):
    def show(self, store: AppleStore, row: Row, call: Call) -> Json:
        return row.attrs | beta_states(store, store.one(row, "build"))


class Notifications(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        build = store.one(row, "build")
        if beta_states(store, build)["externalBuildState"] != "BETA_APPROVED":
            raise errors.state("The build is not waiting for its testers to be notified.")
        build.hidden["notified"] = True
        family.count(store.one(build, "app"), "beta_notifications")


class BetaReviewDetails(versions.ReviewDetails):
    def check_open(self, store: AppleStore, row: Row, attrs: Json) -> None:
        """Unlike a version's, these can always change."""


class BetaSubmissions(Rules):
    def create(self, store: AppleStore, row: Row) -> None:
        build = store.one(row, "build")
        app = store.one(build, "app")
        _check_testable(build)
        if review_state(store, build) not in (None, "REJECTED"):
            raise _unprocessable("INVALID_QC_STATE", "The build has already been submitted for beta review.")
        if in_review(store, store.related(store.one(build, "preReleaseVersion"), "builds")):
            raise _unprocessable(
                "ANOTHER_BUILD_IN_REVIEW", "Another build in the same train is already in beta review."
            )
        if not all(each["description"] for each in store.related(app, "betaAppLocalizations")):
            raise _unprocessable("MISSING_BETA_APP_DESCRIPTION", "Every beta app localization needs a description.")
        details = store.related(app, "betaAppReviewDetail")
        if missing := versions.missing_contact(store, details[0] if details else None):
            raise _unprocessable("MISSING_REVIEW_DETAILS", f"The beta app review detail needs: {', '.join(missing)}.")
        row.attrs = {"betaReviewState": "WAITING_FOR_REVIEW", "submittedDate": store.timestamp()}
        store.attach(build, "betaAppReviewSubmission", [row], replace=True)
        family.count(app, "beta_submissions")


def in_review(store: AppleStore, among: Iterable[Row]) -> list[Row]:
    return [build for build in among if not build["expired"] and review_state(store, build) in IN_BETA_REVIEW]
