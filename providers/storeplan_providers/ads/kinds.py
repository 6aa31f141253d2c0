"""Campaigns, ad groups and keywords. They are found by name and changed, never made or deleted."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace

from storeplan.api import (
    SET,
    Approval,
    Batch,
    Block,
    Change,
    Fault,
    Job,
    Json,
    Kind,
    Landing,
    Refused,
    Request,
    Seen,
    Step,
    Want,
    counted,
    known,
    together,
)
from storeplan_providers.ads.declared import path_of
from storeplan_providers.ads.finding import Found, find, own_campaigns, own_groups, promoted
from storeplan_providers.ads.service import reason
from storeplan_providers.ads.spending import Amount, Status, for_rise, number, shown, wire
from storeplan_providers.ads.view import AdsView

_BULK = 1000
_AUTOMATIC = Block(
    "The campaign bids automatically, so Apple Ads takes no bids for it.",
    "Remove `bid`, or switch the campaign to manual bids in Apple Ads.",
)


class _Spender(Kind[AdsView]):
    @abstractmethod
    def values(self, found: Found, currency: str) -> dict[str, Json]: ...

    @abstractmethod
    async def send(self, view: AdsView, job: Job, found: Found) -> None:
        """Writes the answer into the row."""

    async def observe(self, view: AdsView, want: Want) -> Seen:
        currency = await view.currency(want.options.get("currency", ""))
        if isinstance(found := await find(view, want.key), Block):
            return Seen({}, found, exists=False)
        seen = Seen(self.values(found, currency), Landing.LIVE)
        if found.automatic and "bid" in self.field:
            return replace(seen, values={**seen.values, "bid": None}).with_per_field(gates={"bid": _AUTOMATIC})
        if (seen.values.get("status"), want.values.get("status")) == ("paused", "enabled"):
            # It must not start spending at an amount that the manifest does not give.
            seen = seen.with_per_field(essential=("daily_budget", "bid"))
        return await self.refine(view, want, found, seen)

    async def refine(self, view: AdsView, want: Want, found: Found, seen: Seen) -> Seen:
        """A first bid is measured against the ad group's, which held until then."""
        if "bid" not in want.fields or seen.values["bid"]:
            return seen
        return seen.with_per_field(
            needs={"bid": for_rise(_default_bid(found, await view.currency()), want.values["bid"])}
        )

    async def apply(self, view: AdsView, job: Job) -> Mapping[str, Json]:
        if isinstance(found := await find(view, job.want.key), Block):
            raise Fault(str(found))
        await self.send(view, job, found)
        stored = self.values(found, await view.currency())
        # The engine would let a text that the store has rewritten pass with a note. Money must be what was approved.
        if wrong := [name for name, value in job.values.items() if stored[name] != value]:
            raise Fault(f"Apple Ads accepted {job.values[wrong[0]]}, but shows {stored[wrong[0]] or 'nothing'}.")
        return stored

    def stage(self, change: Change) -> int:
        """All that spends less goes first, so no stop leaves more spending than the old state or the new one has."""
        pauses = any(each.name == "status" and each.after == "paused" for each in change.sendable)
        return int(Approval.PRICE in change.needs and not pauses)

    def surveyed(self, view: AdsView, campaign: Json, /, **key: str) -> Want:
        return replace(view.want(self.name, path_of(key), **key), options={"promotes": promoted(campaign)})


class Campaign(_Spender):
    name = "ads.campaign"
    label = "Campaign"
    address_form = "CAMPAIGN"
    fields = (Amount("daily_budget"), Status("status"))

    def values(self, found: Found, currency: str) -> dict[str, Json]:
        budget = (found.campaign.get("dailyBudget") or {}).get("value")
        return {"daily_budget": shown(budget, currency), "status": _state(found.campaign)}

    async def refine(self, view: AdsView, want: Want, found: Found, seen: Seen) -> Seen:
        """Apple may refuse a budget that is below an ad group's bid, so such a bid comes down first."""
        if not (budget := want.values.get("daily_budget")):
            return seen
        above = []
        for group in view.wants.get((want.key["campaign"],), ()):
            bid = (await AD_GROUP.observe(view, group)).values.get("bid")
            above += [group.address] if bid and number(bid) > number(budget) >= number(group.values["bid"]) else []
        needs = {} if seen.values["daily_budget"] else {"daily_budget": [Approval.PRICE]}
        return seen.with_order(follows=tuple(above)).with_per_field(needs=needs)

    async def send(self, view: AdsView, job: Job, found: Found) -> None:
        budget = job.values.get("daily_budget")
        body = _status(job) | ({"dailyBudget": {"value": wire(budget)}} if budget else {})
        await _put(job, "campaigns", found.campaign, body)

    async def survey(self, view: AdsView) -> list[Want]:
        return [self.surveyed(view, row, campaign=name) for name, row in await own_campaigns(view)]


class AdGroup(_Spender):
    name = "ads.ad_group"
    label = "Ad group"
    address_form = "CAMPAIGN/GROUP"
    fields = (Amount("bid"),)

    def values(self, found: Found, currency: str) -> dict[str, Json]:
        return {"bid": _default_bid(found, currency)}

    def stage(self, change: Change) -> int:
        """A bid rises last: after the budget that it must fit in, and the keywords that would rise with it."""
        return 2 * super().stage(change)

    async def refine(self, view: AdsView, want: Want, found: Found, seen: Seen) -> Seen:
        seen = await super().refine(view, want, found, seen)
        if want.fields and seen.values["bid"] != want.values["bid"] and (same := await self._same(view, want, found)):
            caution = f"The unchanged bid of {counted(len(same), 'keyword')} is sent first, so that it does not follow."
            return replace(seen, cautions=(caution,))
        return seen

    async def _same(self, view: AdsView, want: Want, found: Found) -> list[Json]:
        """Declared keywords that show the ad group's bid, which may mean that they have none of their own."""
        currency = await view.currency()
        bid, rows = _default_bid(found, currency), []
        for keyword in view.wants.get((want.key["campaign"], want.key["ad_group"]), ()):
            if bid and keyword.values.get("bid") == bid and isinstance(own := await find(view, keyword.key), Found):
                rows += [own.keyword] if shown(own.keyword.get("bid"), currency) == bid else []
        return rows

    async def send(self, view: AdsView, job: Job, found: Found) -> None:
        pins = replace(_KEYWORDS, key="unchanged bids")
        same = await self._same(view, job.want, found)
        await together(job.steps.batched(pins, {"id": row["id"], "bid": wire(job.before["bid"])}) for row in same)
        # Apple may take the strategy as a whole.
        old = found.group.get("bidStrategy") or {}
        strategy = {name: old[name] for name in ("bidStrategyType", "bidStrategyGoal") if old.get(name)}
        await _put(job, "adgroups", found.group, {"bidStrategy": strategy | {"bid": wire(job.values["bid"])}})

    async def survey(self, view: AdsView) -> list[Want]:
        return [self.surveyed(view, found.campaign, **key) for key, found in await own_groups(view)]


class Keyword(_Spender):
    name = "ads.keyword"
    label = "Keyword"
    address_form = "CAMPAIGN/GROUP/MATCH/TEXT"
    fields = (Amount("bid"), Status("status"))

    def values(self, found: Found, currency: str) -> dict[str, Json]:
        return {"bid": shown(found.keyword.get("bid"), currency), "status": _state(found.keyword)}

    async def send(self, view: AdsView, job: Job, found: Found) -> None:
        bid = {"bid": wire(job.values["bid"])} if "bid" in job.values else {}
        row = await job.steps.batched(_KEYWORDS, {"id": found.keyword["id"], **bid, **_status(job)})
        if row["id"] != found.keyword["id"]:
            raise Fault("Apple Ads did not say what became of this keyword. Run this again.")
        found.keyword.update(row)

    async def survey(self, view: AdsView) -> list[Want]:
        groups = await own_groups(view)
        lists = await together(view.keywords(found.campaign, found.group) for _, found in groups)
        return [
            self.surveyed(view, found.campaign, **key, match=match, keyword=text)
            for (key, found), by_match in zip(groups, lists, strict=True)
            for match, named in by_match.items()
            for text in named
        ]


def _state(row: Json) -> str:
    return known(row["status"], ("ENABLED", "PAUSED"), "its status").lower()


def _default_bid(found: Found, currency: str) -> str | None:
    return shown((found.group.get("bidStrategy") or {}).get("bid"), currency)


def _status(job: Job) -> dict[str, Json]:
    return {"status": job.values["status"].upper()} if "status" in job.values else {}


async def _put(job: Job, path: str, row: Json, body: Json) -> None:
    row.update((await job.steps.send(Step(Request("PUT", f"/v1/{path}/{row['id']}", json=body), SET)))["result"])


def _bulk_step(items: list[Json]) -> Step:
    body = {
        "allowPartialSuccess": True,
        "items": [{"correlationId": at, "data": each} for at, each in enumerate(items)],
    }
    return Step(Request("POST", "/v1/keywords/bulk-update", json=body), SET)


def _bulk_results(body: Json) -> list[Json]:
    """An item fails inside a good answer."""
    return [
        each["result"] if each.get("success") else Refused(f"Apple Ads refused it: {reason(each.get('error'))}")
        for each in sorted(body["result"], key=lambda each: each["correlationId"])
    ]


_KEYWORDS = Batch("keywords", _BULK, _bulk_step, _bulk_results)
AD_GROUP = AdGroup()
KINDS = (Campaign(), AD_GROUP, Keyword())
