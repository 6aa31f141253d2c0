"""One app's way into its ad account. Each list is read once, and is kept by the names that a manifest uses."""

from collections.abc import Mapping
from functools import cached_property

from storeplan.api import Json, Once, Reader, Refused, Request, Target, View, Want, bad_input, counted, tidy
from storeplan_providers.ads.options import AdsOptions

Named = dict[str, list[Json]]  # Apple may allow two of one name.
_PAGE = 1000


class AdsView(View):
    def __init__(self, target: Target, reader: Reader) -> None:
        super().__init__(target, reader)
        self._account = Once(self._read_account)
        self._lists: dict[tuple[str, int], Once[dict[tuple[int, str], Named]]] = {}
        self._page = {"pageSize": _PAGE}

    def declared_under(self, *names: str) -> list[Want]:
        """The ad groups that the manifest declares for a campaign, or the keywords for a campaign and ad group."""
        return self._by_parent.get(names, [])

    @cached_property
    def _by_parent(self) -> dict[tuple[str, ...], list[Want]]:
        below: dict[tuple[str, ...], list[Want]] = {}
        for want in self.target.wants:
            if "keyword" in want.key:
                below.setdefault((want.key["campaign"], want.key["ad_group"]), []).append(want)
            elif "ad_group" in want.key:
                below.setdefault((want.key["campaign"],), []).append(want)
        return below

    async def scope(self) -> str:
        return f"The ad account {self.team}"

    def forget(self) -> None:
        self._lists.clear()

    async def identify(self) -> str:
        declared = self.target.wants[0].options_as(AdsOptions)["currency"] if self.target.wants else ""
        currency = await self.currency(declared)
        campaigns = counted(sum(map(len, (await self.campaigns()).values())), "campaign")
        return f"opens the ad account {self.team}, which is in {currency} and has {campaigns}."

    async def currency(self, declared: str = "") -> str:
        """The account's. Raises `BadInput` if the manifest says another."""
        currency = str((await self._account.get())["currency"])
        if declared and declared != currency:
            message = f"The ad account {self.team} is in {currency}, and the manifest says {declared}."
            remedy = f"Check that this is the right account. If so, work out each amount in {currency}."
            raise bad_input("wrong-currency", message, self.target.origin, remedy)
        return currency

    async def campaigns(self) -> Named:
        return (await self._list("campaigns", 0)).get((0, ""), {})

    async def ad_groups(self, campaign: Json) -> Named:
        return (await self._list("adgroups", campaign["id"])).get((0, ""), {})

    async def keywords(self, campaign: Json, group: Json) -> dict[str, Named]:
        """By match type."""
        lists = await self._list("keywords", campaign["id"])
        return {
            match: lists[group["id"], match]
            for match in ("exact", "broad", "phrase", "category")
            if (group["id"], match) in lists
        }

    async def _read_account(self) -> Json:
        return (await self.reader.read(Request("GET", f"/v1/ad-accounts/{self.team}")))["result"]

    async def _list(self, path: str, campaign: int) -> Mapping[tuple[int, str], Named]:
        """A campaign's ad groups or keywords, or with `campaign` 0 the account's campaigns.

        They are grouped by ad group id and match type. Only keywords have those, so the other rows are under `(0, "")`.
        """

        async def load() -> dict[tuple[int, str], Named]:
            lists: dict[tuple[int, str], Named] = {}
            for row in await self._query(path, campaign):
                named = lists.setdefault((row.get("adGroupId", 0), row.get("matchType", "").lower()), {})
                named.setdefault(tidy(row.get("text") or row["name"]), []).append(row)
            return lists

        return await self._lists.setdefault((path, campaign), Once(load)).get()

    async def _query(self, path: str, campaign: int) -> list[Json]:
        page = self._page
        filters = {"filters": [{"field": "campaignId", "operator": "EQUALS", "value": campaign}]} if campaign else {}
        body = {**filters, "pagination": {"offset": 0, "fetchTotalCount": True, **page}}
        try:
            pages = [each async for each in self.reader.pages(Request("POST", f"/v1/{path}/query", json=body))]
        except Refused as refusal:
            if refusal.status not in (200, 400) or not page:
                raise
            # Apple does not say how large a page may be. It refused ours, so ask for its usual, small ones.
            self._page = {}
            return await self._query(path, campaign)
        return list({row["id"]: row for each in pages for row in each["result"] or ()}.values())
