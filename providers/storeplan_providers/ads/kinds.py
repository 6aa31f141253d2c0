"""Campaigns, ad groups and keywords. They are found by name and changed, never made or deleted."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace

from storeplan.api import (
    REVERSIBLE,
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
    Layout,
    Refused,
    Request,
    Reviewed,
    Seen,
    Step,
    Want,
    counted,
    known,
    together,
)
from storeplan_providers.ads.declared import path_of
from storeplan_providers.ads.finding import AdRows, find, own_campaigns, own_groups, promoted
from storeplan_providers.ads.options import AdsOptions
from storeplan_providers.ads.pulled import arrange_ads
from storeplan_providers.ads.service import reason
from storeplan_providers.ads.spending import Amount, Status, for_rise, number, shown, wire
from storeplan_providers.ads.view import AdsView

_BULK = 1000
_CUTS, _RISES, _GROUP_BID_RISES = 0, 1, 2  # The stages in which changes are sent.
_AUTOMATIC = Block(
    "The campaign bids automatically, so Apple Ads takes no bids for it.",
    "Remove `bid`, or switch the campaign to manual bids in Apple Ads.",
)


class _Spender(Kind[AdsView]):
    reviewed = Reviewed.NO
    undo = REVERSIBLE

    @abstractmethod
    def values(self, found: AdRows, currency: str) -> dict[str, Json]: ...

    @abstractmethod
    async def send(self, view: AdsView, job: Job, found: AdRows) -> None:
        """Sends the change, and updates the row in `found` from the answer."""

    async def observe(self, view: AdsView, want: Want) -> Seen:
        currency = await view.currency(want.options_as(AdsOptions).get("currency", ""))
        if isinstance(found := await find(view, want.key), Block):
            return Seen({}, found, exists=False)
        seen = Seen(self.values(found, currency), Landing.LIVE)
        if found.automatic and "bid" in self.field:
            return replace(seen, values={**seen.values, "bid": None}).with_per_field(gates={"bid": _AUTOMATIC})
        if (seen.values.get("status"), want.values.get("status")) == ("paused", "enabled"):
            # It must not start spending at an amount that the manifest does not give.
            seen = seen.with_per_field(essential=("daily_budget", "bid"))
        return await self.refine(view, want, found, seen)

    async def refine(self, view: AdsView, want: Want, found: AdRows, seen: Seen) -> Seen:
        """Adds what is particular to the kind. By default, a first bid is compared with the ad group's."""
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
        """Whatever spends less goes first. A run that stops halfway then never spends more than before or after."""
        pauses = any(each.name == "status" and each.after == "paused" for each in change.sendable)
        return _RISES if Approval.PRICE in change.needs and not pauses else _CUTS

    def surveyed(self, view: AdsView, campaign: Json, /, **key: str) -> Want:
        return view.want(self.name, path_of(key), **key).with_options(AdsOptions(promotes=promoted(campaign)))


class AdCampaign(_Spender):
    name = "ads.campaign"
    label = "Campaign"
    address_form = "CAMPAIGN"
    layout = Layout("ads/campaigns/{campaign}", arrange=arrange_ads)
    fields = (Amount("daily_budget"), Status("status"))

    def values(self, found: AdRows, currency: str) -> dict[str, Json]:
        budget = (found.campaign.get("dailyBudget") or {}).get("value")
        return {"daily_budget": shown(budget, currency), "status": _state(found.campaign)}

    async def refine(self, view: AdsView, want: Want, found: AdRows, seen: Seen) -> Seen:
        """Apple may refuse a budget that is below an ad group's bid, so such a bid comes down first."""
        if not (budget := want.values.get("daily_budget")):
            return seen
        above = []
        for group in view.declared_under(want.key["campaign"]):
            bid = (await AD_GROUP.observe(view, group)).values.get("bid")
            if bid and number(bid) > number(budget) >= number(group.values["bid"]):
                above.append(group.address)
        needs = {} if seen.values["daily_budget"] else {"daily_budget": [Approval.PRICE]}
        return seen.with_order(follows=tuple(above)).with_per_field(needs=needs)

    async def send(self, view: AdsView, job: Job, found: AdRows) -> None:
        budget = job.values.get("daily_budget")
        body = _status(job) | ({"dailyBudget": {"value": wire(budget)}} if budget else {})
        await _put(job, "campaigns", found.campaign, body)

    async def survey(self, view: AdsView) -> list[Want]:
        return [self.surveyed(view, row, campaign=name) for name, row in await own_campaigns(view)]


class AdGroup(_Spender):
    name = "ads.ad_group"
    label = "Ad group"
    address_form = "CAMPAIGN/GROUP"
    layout = Layout("ads/campaigns/{campaign}/ad_groups/{ad_group}", arrange=arrange_ads)
    fields = (Amount("bid"),)

    def values(self, found: AdRows, currency: str) -> dict[str, Json]:
        return {"bid": _default_bid(found, currency)}

    def stage(self, change: Change) -> int:
        """A bid rises last: after the budget that it must fit in, and the keywords that would rise with it."""
        return _GROUP_BID_RISES if super().stage(change) == _RISES else _CUTS

    async def refine(self, view: AdsView, want: Want, found: AdRows, seen: Seen) -> Seen:
        seen = await super().refine(view, want, found, seen)
        if (
            want.fields
            and seen.values["bid"] != want.values["bid"]
            and (same := await self._keywords_at_group_bid(view, want, found))
        ):
            caution = f"The unchanged bid of {counted(len(same), 'keyword')} is sent first, so that it does not follow."
            return replace(seen, cautions=(caution,))
        return seen

    async def _keywords_at_group_bid(self, view: AdsView, want: Want, found: AdRows) -> list[Json]:
        """Declared keywords that show the ad group's bid, which may mean that they have none of their own."""
        currency = await view.currency()
        bid, rows = _default_bid(found, currency), []
        for keyword in view.declared_under(want.key["campaign"], want.key["ad_group"]):
            if not bid or keyword.values.get("bid") != bid:
                continue
            own = await find(view, keyword.key)
            if isinstance(own, AdRows) and shown(own.keyword.get("bid"), currency) == bid:
                rows.append(own.keyword)
        return rows

    async def send(self, view: AdsView, job: Job, found: AdRows) -> None:
        # A keyword with no bid of its own would follow the group's. So first give each the bid that it is to keep.
        pins = replace(_KEYWORDS, key="unchanged bids")
        same = await self._keywords_at_group_bid(view, job.want, found)
        await together(job.steps.batched(pins, {"id": row["id"], "bid": wire(job.before["bid"])}) for row in same)
        # Apple may replace the whole strategy, so its other parts are sent along.
        old = found.group.get("bidStrategy") or {}
        strategy = {name: old[name] for name in ("bidStrategyType", "bidStrategyGoal") if old.get(name)}
        await _put(job, "adgroups", found.group, {"bidStrategy": strategy | {"bid": wire(job.values["bid"])}})

    async def survey(self, view: AdsView) -> list[Want]:
        return [self.surveyed(view, found.campaign, **key) for key, found in await own_groups(view)]


class Keyword(_Spender):
    name = "ads.keyword"
    label = "Keyword"
    address_form = "CAMPAIGN/GROUP/MATCH/TEXT"
    layout = Layout("ads/campaigns/{campaign}/ad_groups/{ad_group}/keywords/{match}/{keyword}", arrange=arrange_ads)
    fields = (Amount("bid"), Status("status"))

    def values(self, found: AdRows, currency: str) -> dict[str, Json]:
        return {"bid": shown(found.keyword.get("bid"), currency), "status": _state(found.keyword)}

    async def send(self, view: AdsView, job: Job, found: AdRows) -> None:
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


def _default_bid(found: AdRows, currency: str) -> str | None:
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
    """The request as a whole succeeds even if some keywords are refused, so each has a result of its own."""
    return [
        each["result"] if each.get("success") else Refused(f"Apple Ads refused it: {reason(each.get('error'))}")
        for each in sorted(body["result"], key=lambda each: each["correlationId"])
    ]


_KEYWORDS = Batch("keywords", _BULK, _bulk_step, _bulk_results)
AD_GROUP = AdGroup()
KINDS = (AdCampaign(), AD_GROUP, Keyword())
