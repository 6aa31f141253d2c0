"""The text of products and groups.

Apple keeps it in versions. An approved version cannot be changed, so a change needs a new one, which cannot be deleted.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from storeplan.api import (
    CREATE_UNIQUE,
    REVERSIBLE,
    Block,
    Conflict,
    Create,
    Job,
    Json,
    Landing,
    Made,
    Refused,
    Reviewed,
    Seen,
    Steps,
    Text,
    Want,
    together,
)
from storeplan_providers.apple import jsonapi, states
from storeplan_providers.apple.jsonapi import INCLUDED, Row, Rows
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.layouts import (
    selling_layout,
)
from storeplan_providers.apple.products.options import GroupTextOptions
from storeplan_providers.apple.products.readiness import report_state
from storeplan_providers.apple.products.shop import Owner
from storeplan_providers.apple.records import Home, Place, Record, as_declared
from storeplan_providers.apple.view import AppleView

_SETTLED = (states.APPROVED, states.REPLACED)
_IN_FLIGHT = re.compile(r"inflight version with id '([\w-]+)'")
_WORDING = ("name", "description", "customAppName")
_NEW_VERSION = (
    "The text is approved, so a change goes into a new version, with all other locales as they are. "
    "That version needs a review and cannot be deleted."
)


@dataclass(frozen=True)
class TextVersions:
    """The version that is not approved yet, if any, with its texts and the approved texts by locale."""

    pending: Row | None
    drafted: Mapping[str, Row]
    approved: Mapping[str, Row]
    count: int = 0

    @property
    def to_copy(self) -> list[Row]:
        """The approved texts that the new version lacks.

        Apple may create a version empty, and we then copy the approved texts into it. As long as it holds only such
        copies, the copying is taken to be unfinished.
        """
        copies = all(_wording(row) == _wording(self.approved.get(code)) for code, row in self.drafted.items())
        return [row for code, row in self.approved.items() if copies and code not in self.drafted]

    @property
    def texts(self) -> dict[str, Row]:
        return {**{row["locale"]: row for row in self.to_copy}, **self.drafted}


def _wording(row: Row | None) -> dict[str, Json]:
    return {name: row[name] for name in _WORDING if row and row[name]}


def _stem(owner: Row) -> str:
    return owner.type.removesuffix("s")


def _versions(view: AppleView, owner: Row) -> Rows:
    return view.children(owner, "versions", {"include": "localizations", "limit[localizations]": INCLUDED})


def _newest(versions: Sequence[Row], settled: bool) -> Row | None:
    own = (row for row in versions if (row["state"] in _SETTLED) == settled)
    return max(own, key=lambda row: int(row["version"] or 0), default=None)


def _home(view: AppleView, version: Row, locale: str) -> Home:
    return Home(view.children(version, "localizations"), "version", version, {"locale": locale})


def _text_type(version: Row) -> str:
    return version.type.replace("Versions", "Localizations")


async def _texts(view: AppleView, version: Row | None) -> dict[str, Row]:
    return {row["locale"]: row for row in await view.children(version, "localizations").all()} if version else {}


def _declared_texts(view: AppleView, owner: Row) -> list[Want]:
    def index() -> dict[tuple[str, str], list[Want]]:
        found = defaultdict(list)
        for want in view.target.wants:
            if want.kind == ProductText.name:
                found["productId", want.key["id"]].append(want)
            elif want.kind == GroupText.name:
                found["referenceName", want.key["group"]].append(want)
        return found

    attribute = "referenceName" if owner.type == "subscriptionGroups" else "productId"
    return view.kept("declared texts", index).get((attribute, owner[attribute]), [])


async def _all_versions(view: AppleView, owner: Row) -> list[Row]:
    """By one report the list can leave out the version that is under way.

    Looking for that costs a request. So it is done only where a draft is likely: when no text is approved, or when the
    approved text is not the declared one. What this run has just made has no draft to hide.
    """
    rows = _versions(view, owner)
    versions = await rows.all()
    if _newest(versions, settled=False) or not view.knows(owner.id):
        return versions
    approved = await _texts(view, _newest(versions, settled=True))
    if approved and all(_says(approved.get(want.key["locale"]), want) for want in _declared_texts(view, owner)):
        return versions
    # It is not put into the list, where its state would outlast a submission.
    unlisted = await view.once(("unlisted version", owner.id), lambda: _unlisted_version(view, owner)).get()
    return [*versions, unlisted] if unlisted else versions


def _says(text: Row | None, want: Want) -> bool:
    kind = GroupText() if want.kind == GroupText.name else ProductText()
    return as_declared(kind, want, kind.values(text) if text else {})


async def _unlisted_version(view: AppleView, owner: Row) -> Row | None:
    """Finds the draft through the deprecated list of localizations, in which a draft's texts have the same ids."""
    type = f"{_stem(owner)}Localizations"
    try:
        texts = await view.children(owner, type).all()
    except Refused:
        return None  # The list is deprecated, and may go.
    for drafted in (row for row in texts if row["state"] != states.APPROVED):
        text = await jsonapi.fetch(view.reader, Row(type, drafted.id).path, {"include": "version"})
        return next(iter(text.included("version") or ()), None) if text else None
    return None


async def reviewable_version(view: AppleView, owner: Row) -> Row | None:
    """A product's or group's version that is not approved yet: a draft, a rejected one or one in review."""
    return _newest(await _all_versions(view, owner), settled=False)


async def text_versions(view: AppleView, owner: Owner) -> TextVersions:
    versions = await _all_versions(view, owner.row) if owner.row else []
    pending, approved = _newest(versions, settled=False), _newest(versions, settled=True)
    return TextVersions(pending, await _texts(view, pending), await _texts(view, approved), len(versions))


async def _open_draft(view: AppleView, steps: Steps, owner: Owner) -> None:
    """Makes sure that there is a draft with all approved texts. Whichever locale gets here first does the work."""
    async with view.kept(("draft", owner.address), asyncio.Lock):
        now = await text_versions(view, owner)
        draft = now.pending or await _new_version(view, steps, owner.made, now.count + 1)

        async def copy(row: Row) -> None:
            home = _home(view, draft, row["locale"])
            home.rows.put((await home.create(view, steps, row.type, _wording(row))).thing)

        await together(map(copy, (await text_versions(view, owner)).to_copy))


async def _new_version(view: AppleView, steps: Steps, owner: Row, number: int) -> Row:
    rows, type = _versions(view, owner), f"{_stem(owner)}Versions"
    request = jsonapi.post(type, {}, {_stem(owner): owner.link})

    async def find() -> Row | None:
        return await rows.first(lambda row: row["state"] in states.PRODUCT_VERSION_EDITABLE, fresh=True)

    # Apple refuses a second version while one is under way.
    try:
        row, _ = await steps.create(Create(request, CREATE_UNIQUE, f"{type}/{owner.id}/{number}", jsonapi.row_of, find))
    except Conflict as conflict:
        named = _IN_FLIGHT.search(str(conflict))
        unlisted = await jsonapi.fetch(view.reader, Row(type, named[1]).path) if named else None
        if unlisted is None:
            raise
        row = unlisted
    rows.put(row)
    return row


class _Texts(Record):
    async def locate(self, view: AppleView, want: Want) -> Place:
        owner, locale = await shop.owner_of(view, want), want.key["locale"]
        now = await text_versions(view, owner)
        row, name = now.texts.get(locale), want.values.get("name") or want.options_as(GroupTextOptions).get("name")
        gate = owner.block or _block(now.pending, row is not None or bool(name), locale) or Landing.DRAFT
        if "name" in want.options:
            row = next(iter(now.texts.values()), None)  # Any name is better than the default.
        home = _home(view, now.pending, locale) if now.pending else None
        return Place(row, gate, home, depends_on=owner.depends_on, required={"name": name})

    async def observe(self, view: AppleView, want: Want) -> Seen:
        now = await text_versions(view, await shop.owner_of(view, want))
        renewed = now.to_copy or (now.approved and not now.pending)
        return replace(await super().observe(view, want), cautions=(_NEW_VERSION,) if renewed else ())

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        owner = await shop.owner_of(view, job.want)
        report_state(view, job, owner)
        await _open_draft(view, job.steps, owner)
        return await super().apply(view, job)

    async def create(self, view: AppleView, job: Job, home: Home, attributes: Mapping[str, Json]) -> Made[Row]:
        return await home.create(view, job.steps, _text_type(home.parent), attributes)

    async def _locales(self, view: AppleView, owners: Sequence[Want]) -> list[Want]:
        async def below(want: Want) -> list[Want]:
            return [
                replace(want, address=f"{want.address}/locale/{code}", key={**want.key, "locale": code})
                for code in (await text_versions(view, await shop.owner_of(view, want))).texts
            ]

        return [want for own in await together(map(below, owners)) for want in own]


def _block(pending: Row | None, named: bool, locale: str) -> Block | None:
    if pending and pending["state"] == states.IN_DRAFT_SUBMISSION:
        return Block("This text is in a draft submission.", "Send it, or take it out of the submission.")
    if pending and pending["state"] not in states.PRODUCT_VERSION_EDITABLE:
        return Block("This text is in review, and cannot be changed.", "Wait for the review to end.", True)
    return None if named else Block(f"{locale} is new here, and has no `name`.", "Give it one.")


class ProductText(_Texts):
    name, label = "apple.product_text", "product text"
    address_form = "product/KEY/locale/LOCALE"
    layout = selling_layout(
        "products/{product}/locales/{locale}/{store}", "products/{product}/{store}/locales/{locale}"
    )
    reviewed = Reviewed.WITH_ITEM
    undo = REVERSIBLE
    fields = (Text("name", "name", "product name"), Text("description", "description", "product description"))

    async def survey(self, view: AppleView) -> list[Want]:
        return await self._locales(view, [want for want, _ in await shop.survey_products(view, self.name)])


class GroupText(_Texts):
    name, label = "apple.group_text", "display name, the same as the group's"
    address_form = "group/NAME/locale/LOCALE"
    layout = selling_layout("groups/{group}/locales/{locale}")
    reviewed = Reviewed.WITH_ITEM
    undo = REVERSIBLE
    fields = (Text("name", "name", "group's display name"), Text("app_name", "customAppName", "group's app name"))

    async def survey(self, view: AppleView) -> list[Want]:
        names = dict.fromkeys(row["referenceName"] for row in await (await shop.groups(view)).all())
        return await self._locales(view, [view.want(self.name, f"group/{name}", group=name) for name in names])
