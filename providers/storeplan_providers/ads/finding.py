"""Finds rows by the names that a manifest gives them."""

from collections.abc import Mapping
from typing import NamedTuple

from storeplan.api import Block, Json, counted, did_you_mean, together
from storeplan_providers.ads.view import AdsView, Named

_MOST_SUGGESTED_FROM = 300  # Among more names than this, looking for a likely typo takes too long.


class AdRows(NamedTuple):
    """The row that was looked for, and the rows that it stands under. Those below it are None."""

    campaign: Json
    group: Json = None
    keyword: Json = None

    @property
    def automatic(self) -> bool:
        strategies = (each.get("bidStrategy") or {} for each in (self.campaign, self.group or {}))
        return any(not (each.get("bidStrategyType") or "MANUAL").startswith("MANUAL") for each in strategies)


async def find(view: AdsView, key: Mapping[str, str]) -> AdRows | Block:
    campaign = _one(await view.campaigns(), key["campaign"], "The ad account", "campaign")
    if isinstance(campaign, Block):
        return campaign
    if "ad_group" not in key:
        return AdRows(campaign)
    group = _one(await view.ad_groups(campaign), key["ad_group"], f"“{key['campaign']}”", "ad group")
    if isinstance(group, Block):
        return group
    if "keyword" not in key:
        return AdRows(campaign, group)
    keywords = (await view.keywords(campaign, group)).get(key["match"], {})
    keyword = _one(keywords, key["keyword"], f"“{key['ad_group']}”", f"{key['match']} keyword")
    return keyword if isinstance(keyword, Block) else AdRows(campaign, group, keyword)


def _one(named: Named, name: str, holder: str, noun: str) -> Json | Block:
    rows = named.get(name, [])
    if len(rows) > 1:
        return Block(f"{holder} has {counted(len(rows), noun)} “{name}”.", "Rename or delete all but one in Apple Ads.")
    if rows:
        return rows[0]
    near = did_you_mean(name, named) if len(named) <= _MOST_SUGGESTED_FROM else ""
    return Block(f"{holder} has no {noun} “{name}”.", f"{near} storeplan makes none: add it in Apple Ads.".lstrip())


async def own_campaigns(view: AdsView) -> list[tuple[str, Json]]:
    """The campaigns that promote the same app as the declared ones do, with their names. All, if none is declared."""
    campaigns = await view.campaigns()
    declared = {want.key["campaign"] for want in view.target.wants}
    apps = {promoted(row) for name in declared for row in campaigns.get(name, ())}
    own = {name: [row for row in rows if not apps or promoted(row) in apps] for name, rows in campaigns.items()}
    return [(name, row) for name, rows in own.items() for row in rows]


async def own_groups(view: AdsView) -> list[tuple[dict[str, str], AdRows]]:
    campaigns = await own_campaigns(view)
    lists = await together(view.ad_groups(row) for _, row in campaigns)
    return [
        ({"campaign": campaign, "ad_group": name}, AdRows(row, rows[0]))
        for (campaign, row), named in zip(campaigns, lists, strict=True)
        for name, rows in named.items()
    ]


def promoted(campaign: Json) -> str:
    return str(campaign.get("promotedObjectId"))
