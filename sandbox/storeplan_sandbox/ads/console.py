"""The campaigns that an app starts with, and the truth about the account."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from storeplan_sandbox.ads.store import ACCOUNT_ID, AdsStore, money_of
from storeplan_sandbox.ads.table import CAMPAIGNS, GROUPS, KEYWORDS, Kind
from storeplan_sandbox.wire import Json, Refusal, SandboxError

_BUDGET = Decimal(50)


def seed(store: AdsStore, apple_id: str, bundle_id: str, name: str) -> None:
    """An app that has ever had a campaign is left alone."""
    campaigns = store.rows[CAMPAIGNS].values()
    if any(row["promotedObjectId"] == apple_id for row in campaigns):
        return
    taken = any(row["name"] == f"{name} US" for row in campaigns)
    campaign = store.create(CAMPAIGNS, _campaign(f"{bundle_id if taken else name} US", apple_id, _BUDGET))
    parent = store.create(GROUPS, _group(store, "Brand", campaign["id"]))["id"]
    for text, match, bid in ((name.lower(), "EXACT", "1.5"), (f"{name.lower()} app", "BROAD", "0.8")):
        store.create(KEYWORDS, {"adGroupId": parent, "text": text, "matchType": match, "bid": {"amount": bid}})


def provide(store: AdsStore, apple_id: str, names: Any, least_budget: str) -> None:
    """Creates whatever `names` lists and the account lacks.

    Each entry is `[campaign]`, `[campaign, ad group]` or `[campaign, ad group, match type, keyword]`.
    """
    there = ((kind, row) for kind, rows in store.rows.items() for row in rows.values() if not row["deleted"])
    ids: dict[object, int] = {_key(kind, row): row["id"] for kind, row in there}

    def made(kind: Kind, body: Json) -> int:
        if (key := _key(kind, body)) not in ids:
            ids[key] = store.create(kind, body)["id"]
        return ids[key]

    try:
        budget = max(_BUDGET, Decimal(least_budget))
        for campaign, *below in names:
            with suppress(Refusal):  # No real account could have it either.
                parent = made(CAMPAIGNS, _campaign(campaign, apple_id, budget))
                if below:
                    parent = made(GROUPS, _group(store, below[0], parent))
                if below[1:]:
                    made(KEYWORDS, {"adGroupId": parent, "matchType": str(below[1]).upper(), "text": below[2]})
    except (TypeError, ValueError, IndexError, InvalidOperation) as error:
        raise SandboxError("Give lists like [campaign, ad group, match type, keyword], and an amount.") from error


def _key(kind: Kind, row: Json) -> tuple[object, ...]:
    return kind, row[kind.parent], row.get("name"), row.get("text"), row.get("matchType")


def _campaign(name: str, apple_id: str, budget: Decimal) -> Json:
    return {
        "adAccountId": ACCOUNT_ID,
        "name": name,
        "billingEvent": "TAPS",
        "promotedObjectType": "APPSTORE_APP",
        "promotedObjectId": apple_id,
        "dailyBudget": {"value": {"amount": str(budget)}},
        "targeting": {"countryOrRegion": {"include": ["US"]}},
    }


def _group(store: AdsStore, name: str, campaign: int) -> Json:
    bid = {} if store.automatic(campaign) else {"bidStrategy": {"bid": {"amount": "1"}}}
    return {"name": name, "pricingModel": "CPT", "campaignId": campaign, **bid}


def describe(store: AdsStore) -> Json:
    """Oldest first, and without what is deleted."""

    def plain(row: Json, money_name: str, *names: str) -> Json:
        amount = money_of(row).get("amount")
        return {name: row[name] for name in ("id", *names, "status")} | {
            money_name: amount and f"{Decimal(amount):.2f}"
        }

    def group(row: Json) -> Json:
        keywords = [plain(each, "bid", "text", "matchType") for each in store.under(KEYWORDS, row["id"])]
        return plain(row, "bid", "name") | {"keywords": keywords}

    def campaign(row: Json) -> Json:
        return plain(row, "dailyBudget", "name", "promotedObjectId") | {
            "bidStrategyType": row["bidStrategy"]["bidStrategyType"],
            "adGroups": [group(each) for each in store.under(GROUPS, row["id"])],
        }

    campaigns = [campaign(row) for row in store.under(CAMPAIGNS, ACCOUNT_ID)]
    return {"currency": store.conditions.settings.ads_currency, "campaigns": campaigns}
