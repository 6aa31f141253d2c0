"""The one ad account: its campaigns, ad groups and keywords, and the rules for writing them."""

from datetime import UTC, datetime
from decimal import Decimal

from storeplan_sandbox.ads import errors, table
from storeplan_sandbox.ads.table import CAMPAIGNS, GROUPS, KEYWORDS, KINDS, Kind
from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.wire import Json

ORG_ID = 40669820
ACCOUNT_ID = 123456789
_FIRST_IDS = {CAMPAIGNS: 542370001, GROUPS: 642370001, KEYWORDS: 742370001}
_ABOVE = {GROUPS: CAMPAIGNS, KEYWORDS: GROUPS}


class AdsStore:
    """A write replaces a row and never alters it, so a shallow copy of a table can undo a failed bulk call."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.rows: dict[Kind, dict[int, Json]] = {kind: {} for kind in KINDS.values()}

    def under(self, kind: Kind, parent: int) -> list[Json]:
        return [row for row in self.rows[kind].values() if row[kind.parent] == parent and not row["deleted"]]

    def get(self, kind: Kind, identifier: int, deleted: bool = False) -> Json:
        row = self.rows[kind].get(identifier)
        if row is None or (row["deleted"] and not deleted):
            raise errors.missing(kind.noun, identifier)
        return row

    def create(self, kind: Kind, body: Json) -> Json:
        table.check(kind, "create", body)
        row = {"id": _FIRST_IDS[kind] + len(self.rows[kind]), "adAccountId": ACCOUNT_ID, "status": "ENABLED"}
        if kind is CAMPAIGNS:
            if body["adAccountId"] != ACCOUNT_ID:
                raise errors.usual(403)
            manual = {"bidStrategyType": "MANUAL_CPT", "bidStrategyGoal": "TAP"}
            row |= {"paymentModel": "PAYG", "bidStrategy": manual}
        elif kind is GROUPS:
            strategy = self.get(CAMPAIGNS, body["campaignId"])["bidStrategy"]
            inherited = {name: value for name, value in strategy.items() if name != "bid"}
            row |= {"automatedKeywordsOptIn": False, "bidStrategy": inherited}
        else:
            row |= {"campaignId": self.get(GROUPS, body["adGroupId"])["campaignId"], "matchType": "BROAD"}
        return self._write(kind, row | {"creationTime": self._now(), "deleted": False}, body, new=True)

    def update(self, kind: Kind, identifier: int, body: Json) -> Json:
        row = self.get(kind, identifier)
        table.check(kind, "update", body)
        bid_alone = "bidStrategy" in body and body["bidStrategy"].keys() <= {"bid"}
        if bid_alone and self.conditions.settings.ads_bid_needs_strategy:
            raise errors.invalid("MISSING_REQUIRED_FIELD", "bidStrategy.bidStrategyType is required.")
        return self._write(kind, row, body)

    def delete(self, kind: Kind, identifier: int) -> Json:
        row = self.rows[kind][identifier] = self.get(kind, identifier) | {"deleted": True}
        for below in (below for below, above in _ABOVE.items() if above is kind):
            for child in self.under(below, identifier):
                self.delete(below, child["id"])
        return row

    def automatic(self, campaign: int) -> bool:
        return self.rows[CAMPAIGNS][campaign]["bidStrategy"]["bidStrategyType"] in table.AUTOMATIC

    def _write(self, kind: Kind, old: Json, body: Json, new: bool = False) -> Json:
        row: Json = _merged(old, body) | {"modificationTime": self._now()}
        if money := money_of(body):
            self._check_money(money)
            if kind is not CAMPAIGNS and self.automatic(row["campaignId"]):
                if kind is GROUPS or self.conditions.settings.ads_automatic_keyword_bid == "refuse":
                    raise errors.invalid("BID_NOT_ALLOWED", "A bid cannot be set under an automatic bid strategy.")
                row = _merged(row, {"bid": old.get("bid")})
            self._check_floor(kind, row)
        if new or "name" in body:
            self._check_unique(kind, row)
        self.rows[kind][row["id"]] = row
        return row

    def _check_money(self, money: Json) -> None:
        currency = self.conditions.settings.ads_currency
        if money.get("currency", currency) != currency:
            raise errors.invalid("INVALID_CURRENCY", f"The currency must be the ad account's, {currency}.")
        if not Decimal(money["amount"]):
            raise errors.invalid("INVALID_AMOUNT", "The amount must be greater than zero.")

    def _check_floor(self, kind: Kind, row: Json) -> None:
        if kind is KEYWORDS or not self.conditions.settings.ads_budget_floor:
            return
        campaign = row if kind is CAMPAIGNS else self.rows[CAMPAIGNS][row["campaignId"]]
        groups = self.under(GROUPS, row["id"]) if kind is CAMPAIGNS else [row]
        budget = Decimal(money_of(campaign)["amount"])
        if any(Decimal(money_of(group).get("amount", 0)) > budget for group in groups):
            raise errors.invalid("BID_EXCEEDS_DAILY_BUDGET", "The daily budget must be at least each ad group's bid.")

    def _check_unique(self, kind: Kind, row: Json) -> None:
        if kind is not GROUPS and self.conditions.settings.ads_allows_duplicates:
            return
        key = ("text", "matchType") if kind is KEYWORDS else ("name",)
        for other in self.under(kind, row[kind.parent]):
            if other["id"] != row["id"] and all(other[name] == row[name] for name in key):
                code = "DUPLICATE_KEYWORD" if kind is KEYWORDS else "DUPLICATE_NAME"
                raise errors.invalid(code, f"Another {kind.noun} is already '{row[key[0]]}'.")

    def _now(self) -> str:
        return datetime.fromtimestamp(self.conditions.now(), UTC).isoformat(timespec="milliseconds")[:23]

    def dump(self) -> Json:
        tables = {kind.path: list(rows.values()) for kind, rows in self.rows.items()}
        return {"tables": tables, "currency": self.conditions.settings.ads_currency}

    def load(self, saved: Json) -> None:
        self.conditions.settings = self.conditions.settings.changed({"ads_currency": saved["currency"]})
        for path, rows in saved["tables"].items():
            self.rows[KINDS[path]] = {row["id"]: row for row in rows}


def money_of(row: Json) -> Json:
    """A campaign's daily budget, or the bid of an ad group or keyword. Empty if there is none."""
    return row.get("dailyBudget", {}).get("value") or row.get("bidStrategy", row).get("bid") or {}


def _merged(old: Json, changes: Json) -> Json:
    """Omitted fields stay, at any depth. An array replaces the old one, and null clears."""
    merged = dict(old)
    for name, value in changes.items():
        before = old.get(name)
        merged[name] = _merged(before, value) if isinstance(value, dict) and isinstance(before, dict) else value
    return {name: value for name, value in merged.items() if value is not None}
