"""A campaign's custom codes and batches of one-time codes. Neither can be deleted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from storeplan.api import (
    CREATE_PERMANENT,
    REVERSIBLE,
    SAVE,
    SET,
    Approval,
    Block,
    Create,
    Field,
    Gate,
    Job,
    Json,
    Kept,
    Kind,
    Landing,
    Ordering,
    PerField,
    Request,
    Reviewed,
    Seen,
    Skip,
    Step,
    Want,
    bad_input,
    known,
    shown,
    together,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products import shop
from storeplan_providers.apple.products.availability import is_retired
from storeplan_providers.apple.products.code_limits import (
    BATCH_SIZES,
    batch_problem,
    custom_code_problem,
    next_batch_size,
)
from storeplan_providers.apple.products.layouts import (
    IN_CAMPAIGN,
    selling_layout,
)
from storeplan_providers.apple.products.offers import ActiveField, OfferCodeCampaign, customers
from storeplan_providers.apple.products.options import CodeBatchOptions
from storeplan_providers.apple.products.shop import day, if_future
from storeplan_providers.apple.products.terms import RETIRED, open_to
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.view import AppleView

_CAMPAIGNS = OfferCodeCampaign()
_UNAPPROVED = Block("Codes need an approved product of an app that is on sale.", "Apply again after the review.", True)
_INACTIVE = Block("A withdrawn campaign can have no new codes.", "Declare them in a new campaign, under another name.")
_VOID = Skip("The campaign is withdrawn, and all its codes with it.")
_TOO_EARLY = Block("One-time codes expire within six months of being made.", "Apply again nearer the day.", True)
_EXPIRED = Skip("These codes' last day has passed, so they are not made.")
_FEWER = Block("Codes that were made cannot be deleted.", "Put `count` back. `active: false` withdraws them all.")
_FIXED = Block("A custom code's count and expiry are permanent.", "Put the old value back, or declare another code.")


class _Parent(NamedTuple):
    """The campaign that codes belong to."""

    row: Row | None
    address: str
    gate: Gate  # For making codes.
    withdrawn: bool  # Already, or by this manifest.
    customers: str  # Who can redeem its codes.

    @property
    def switch_gates(self) -> dict[str, Gate]:
        return {"active": _VOID} if self.withdrawn else {}

    @property
    def depends_on(self) -> tuple[str, ...]:
        return () if self.row else (self.address,)


async def _campaign(view: AppleView, want: Want, expires: str | None) -> _Parent:
    owner = await shop.owner_of(view, want)
    row = await _CAMPAIGNS.home(view, owner.row, want.key["offer"]).find() if owner.row else None
    address = f"{owner.address}/campaign/{want.key['offer']}"
    declared = view.wants[address].values if address in view.wants else {}
    withdrawn = declared.get("active") is False or (row is not None and not row["active"])
    gate: Gate = Landing.LIVE
    if expires and not if_future(expires):
        gate = _EXPIRED
    elif row is None and is_retired(view, owner):
        gate = RETIRED
    elif withdrawn:
        gate = _INACTIVE if row else _VOID
    elif not owner.approved and _wanted_environment(want) != "sandbox":
        gate = _UNAPPROVED
    whom = customers((_CAMPAIGNS.values(row) if row else declared).get("customers") or ())
    return _Parent(row, address, owner.gate if isinstance(owner.gate, Block) else gate, withdrawn, whom)


def _refuse_count(want: Want, problem: str | None) -> None:
    """Before any write, since the campaign that is made for the codes cannot be deleted."""
    if problem:
        raise bad_input("code-count", problem, want.fields["count"].origin, "Change `count`. Nothing was sent.")


async def _survey(view: AppleView, relationship: str) -> list[tuple[Want, list[Row]]]:
    async def codes(want: Want) -> tuple[Want, list[Row]]:
        row = (await _campaign(view, want, None)).row
        return want, await view.children(row, relationship).all() if row else []

    return await together(map(codes, await _CAMPAIGNS.survey(view)))


def _untouched(active: bool | None) -> frozenset[str]:
    """For `PerField.unset`. All codes start out active, so `active: true` in the store is nobody's choice."""
    return frozenset(["active"] if active else [])


def _active(want: Want, rows: Sequence[Row]) -> bool | None:
    """If the rows disagree, this gives the value that is not the declared one, so that the plan shows a change."""
    states = {bool(row["active"]) for row in rows}
    return min(states, key=lambda each: each == want.values.get("active", False), default=None)


async def _switch(job: Job, rows: Sequence[Row]) -> None:
    for row in rows:
        if "active" in job.values and bool(row["active"]) != job.values["active"]:
            answer = await job.steps.send(Step(jsonapi.patch(row, {"active": job.values["active"]}), SET))
            row.attributes.update(jsonapi.row_of(answer).attributes)


class _AnyCase(Home):
    def holds(self, row: Row) -> bool:
        return bool(row["customCode"].upper() == self.key["customCode"].upper())


def _custom_home(view: AppleView, want: Want, campaign: Row) -> Home:
    key = {"customCode": want.key["code"]}
    return _AnyCase(view.children(campaign, "customCodes"), "offerCode", campaign, key, CREATE_PERMANENT)


def _custom_values(want: Want, rows: Sequence[Row]) -> dict[str, Json]:
    if not rows:
        return {}
    expiries = [row["expirationDate"] for row in rows]
    return {
        "count": sum(row["numberOfCodes"] for row in rows),
        "expires": max(expiries) if all(expiries) else None,
        "active": _active(want, rows),
    }


class CustomCode(Kind[AppleView]):
    """Creating a code twice may add a second row, and so double its redemptions.

    A create is therefore never resent, and the redemptions of all rows with that code are added up.
    """

    name, label = "apple.custom_code", "custom code"
    address_form = "product/KEY/campaign/NAME/code/CODE"
    layout = selling_layout(IN_CAMPAIGN + "/custom_codes/{code}")
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    contracts = (CREATE_PERMANENT, SET)
    asks = (Approval.PUBLISH,)
    fields = (
        Field("count", title="redemptions of the code", needs=Approval.PRICE),
        Field("expires", title="code's expiry"),
        ActiveField("active"),
    )

    async def observe(self, view: AppleView, want: Want) -> Seen:
        parent = await _campaign(view, want, want.values.get("expires"))
        rows = await _custom_home(view, want, parent.row).held() if parent.row else []
        needs = {"count": [Approval.PUBLISH]}
        if rows:
            values = _custom_values(want, rows)
            gates = {"count": _FIXED, "expires": _FIXED, **parent.switch_gates}
            return Seen(
                values, Landing.LIVE, per_field=PerField(gates=gates, unset=_untouched(values["active"]), needs=needs)
            )
        if "count" in want.fields and not isinstance(parent.gate, Skip):
            _refuse_count(want, custom_code_problem(want.values["count"]))
        return Seen(
            {},
            parent.gate,
            exists=False,
            cautions=(open_to(parent.customers, want.values.get("expires")),),
            order=Ordering(depends_on=parent.depends_on, follows=(parent.address,)),
            per_field=PerField(needs=needs),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        campaign = (await _campaign(view, job.want, None)).row
        assert campaign
        home = _custom_home(view, job.want, campaign)
        if not await home.held():
            attributes = {"numberOfCodes": job.values["count"]}
            if job.values.get("expires"):
                attributes["expirationDate"] = job.values["expires"]
            made = await home.create(view, job.steps, f"{campaign.type.removesuffix('s')}CustomCodes", attributes)
            home.rows.put(made.thing)
        rows = await home.held()
        await _switch(job, rows)
        return _custom_values(job.want, rows)

    async def survey(self, view: AppleView) -> list[Want]:
        return [
            replace(want, kind=self.name, address=f"{want.address}/code/{code}", key={**want.key, "code": code})
            for want, rows in await _survey(view, "customCodes")
            for code in {row["customCode"].upper(): row["customCode"] for row in rows}.values()
        ]


def _environment(row: Row) -> str:
    return str(row["environment"] or "production").lower()


def _wanted_environment(want: Want) -> str:
    """A custom code has no such option, and is always for real customers."""
    return want.options_as(CodeBatchOptions).get("environment", "production")


def _alike(want: Want, row: Row) -> bool:
    environment = _wanted_environment(want)
    return bool((row["expirationDate"], _environment(row)) == (want.key["day"], environment))


async def _batches(view: AppleView, want: Want, campaign: Row | None) -> list[Row]:
    rows = await view.children(campaign, "oneTimeUseCodes").all() if campaign else []
    for row in (row for row in rows if row["expirationDate"] == want.key["day"]):
        known(row["environment"] or "PRODUCTION", ("PRODUCTION", "SANDBOX"), "a batch's environment")
    return [row for row in rows if _alike(want, row)]


def _file(want: Want, batch: Row) -> str:
    words = want.key["id"], want.key["offer"], want.key["day"], batch.id
    return f"offer-codes/{re.sub(r'[^A-Za-z0-9._-]+', '_', '-'.join(each[:60] for each in words))}.csv"


def _values(want: Want, batches: Sequence[Row]) -> dict[str, Json]:
    return {"count": sum(row["numberOfCodes"] for row in batches) or None, "active": _active(want, batches)}


def _too_few_more(want: Want, have: int) -> Block | None:
    least = BATCH_SIZES[_wanted_environment(want)].least
    if want.values["count"] - have >= least:
        return None
    reason = f"There are {have:,} codes, and the App Store makes at least {least} more at a time."
    return Block(reason, f"Set `count` to {have + least:,} or more, or back to {have:,}.")


@dataclass(frozen=True)
class _Total(Field):
    """The number of codes, which several batches may have to reach."""

    def between(self, before: Json, live: Json, after: Json) -> bool:
        return bool((before or 0) <= (live or 0) <= (after or 0))


def _too_early(expires: str) -> bool:
    now, then = date.fromisoformat(day()), date.fromisoformat(expires)
    return ((then.year - now.year) * 12 + then.month - now.month, then.day) > (6, now.day)


class CodeBatch(Kind[AppleView]):
    """Every create makes more codes. So what is compared is the total number of codes that expire on one day."""

    name, label = "apple.code_batch", "one-time codes"
    address_form = "product/KEY/campaign/NAME/batch/DAY"
    layout = selling_layout(IN_CAMPAIGN + "/one_time_codes/{day}")
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    contracts = (CREATE_PERMANENT, SET, SAVE)
    asks = (Approval.PUBLISH,)
    again = "Codes that exist count towards the number."
    fields = (
        _Total("count", title="one-time codes", essential=True, needs=Approval.PRICE),
        ActiveField("active"),
        Kept("file", title="file of codes"),
    )

    async def observe(self, view: AppleView, want: Want) -> Seen:
        parent = await _campaign(view, want, want.key["day"])
        batches = await _batches(view, want, parent.row)
        values = _values(want, batches)
        minting = _TOO_EARLY if _too_early(want.key["day"]) else parent.gate
        if values["count"] and values["count"] >= want.values.get("count", 0):
            minting = _FEWER
        elif batches and isinstance(minting, Skip):
            return Seen(values, minting)
        elif batches:
            minting = _too_few_more(want, values["count"]) or minting
        elif "count" in want.fields and not isinstance(minting, Skip):
            _refuse_count(want, batch_problem(want.values["count"], _wanted_environment(want)))
        saved = all((view.private / _file(want, row)).is_file() for row in batches)
        if batches and saved and values["count"] == want.values.get("count"):
            values["file"] = want.values["file"]
        return Seen(
            values,
            Landing.LIVE if batches else minting,
            exists=bool(batches),
            cautions=() if parent.withdrawn else (open_to(parent.customers, want.key["day"]),),
            per_field=PerField(
                gates={"count": minting, **parent.switch_gates},
                unset=_untouched(values["active"]),
                needs={"count": [] if _wanted_environment(want) == "sandbox" else [Approval.PUBLISH]},
            ),
            order=Ordering(depends_on=parent.depends_on, follows=(parent.address,)),
        )

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        campaign = (await _campaign(view, job.want, None)).row
        assert campaign
        batches = await _batches(view, job.want, campaign)
        while (_values(job.want, batches)["count"] or 0) < job.values.get("count", 0):
            await _mint(view, job, campaign)
            batches = await _batches(view, job.want, campaign)
        if not job.values.keys().isdisjoint(("count", "file")):
            await _save(view, job, batches)
        await _switch(job, batches)
        return _values(job.want, batches)

    async def survey(self, view: AppleView) -> list[Want]:
        """A manifest has one entry for each day. If a day has both real and sandbox codes, the real ones are taken."""
        return [
            replace(
                want,
                kind=self.name,
                address=f"{want.address}/batch/{expires}",
                key={**want.key, "day": expires},
                options=CodeBatchOptions(
                    environment=min(_environment(row) for row in rows if row["expirationDate"] == expires)
                ),
            )
            for want, rows in await _survey(view, "oneTimeUseCodes")
            for expires in sorted({row["expirationDate"] for row in rows})
            if if_future(expires)
        ]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        batches = await _batches(view, want, (await _campaign(view, want, None)).row)
        values = {"count": _values(want, batches)["count"]}
        values |= {} if any(row["active"] for row in batches) else {"active": False}
        return values | ({"environment": "sandbox"} if _wanted_environment(want) == "sandbox" else {})


async def _mint(view: AppleView, job: Job, campaign: Row) -> None:
    want, rows = job.want, view.children(campaign, "oneTimeUseCodes")
    held = await _batches(view, want, campaign)
    have, type = _values(want, held)["count"] or 0, f"{campaign.type.removesuffix('s')}OneTimeUseCodes"
    environment, ids = _wanted_environment(want), {row.id for row in held}
    attributes = {
        "numberOfCodes": next_batch_size(job.values["count"] - have, environment),
        "expirationDate": want.key["day"],
    }
    request = jsonapi.post(type, attributes | {"environment": environment.upper()}, {"offerCode": campaign.link})
    create = Create(
        request,
        CREATE_PERMANENT,
        f"{type}/{campaign.id}/{want.key['day']}/{environment}/{have}",
        jsonapi.row_of,
        find=lambda: rows.first(lambda row: _alike(want, row) and row.id not in ids, fresh=True),
        fetch=lambda id: jsonapi.fetch(view.reader, Row(type, id).path),
    )
    rows.put((await job.steps.create(create)).thing)


async def _save(view: AppleView, job: Job, batches: Sequence[Row]) -> None:
    """One file for each batch, so that codes which were handed out are not mixed with new ones."""
    paths = []
    for row in batches:
        content = await view.reader.content(Request("GET", f"{row.path}/values", headers={"Accept": "text/csv"}))
        paths.append(shown(await job.steps.save(_file(job.want, row), content)))

    async def describe() -> str:
        return f"The codes are in {', '.join(paths)}. Keep them private."

    job.steps.report(job.want.address, describe)
