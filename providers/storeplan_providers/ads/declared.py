"""From a manifest's `ads` blocks to wants."""

import re
from collections.abc import Iterator, Mapping

from storeplan.api import Declared, Diagnostics, Manifest, Map, Origin, Target, Want, tidy
from storeplan_providers.ads.options import AdsOptions
from storeplan_providers.model.money import NotMoney, read_money


def path_of(key: Mapping[str, str]) -> str:
    """A want's address below `APP/ads/`. A `/` in a name is escaped, so that the name stays one part of it."""
    return "/".join(each.replace("%", "%25").replace("/", "%2F") for each in key.values())


def declare(manifest: Manifest) -> list[Target]:
    targets, found = [], manifest.found
    owners: dict[tuple[str, str], Origin] = {}
    for name, app in manifest.tree.child("apps").items():
        if "ads" not in app:
            continue
        block, account = app["ads"], app["ads"].get("account", "")
        if "apple" not in app and "apple" not in app.faulty:
            remedy = "Give the app `apple: {bundle_id: …}`, or remove `ads`."
            found.error("ads-without-app", "Apple Ads promotes apps on the App Store.", app.at["ads"], remedy)
        for campaign, at in block.child("campaigns").at.items():
            if (first := owners.setdefault((account, tidy(campaign)), at)) != at:
                message = f"The campaign `{campaign}` is declared here and at {first}."
                found.error("set-twice", message, at, "A campaign promotes one app. Keep it under that one.")
        if bundle_id := app.child("apple").get("bundle_id"):
            wants = tuple(_Block(name, block, found).wants())
            targets.append(Target(name, "ads", bundle_id, block.at.get("currency", app.at["ads"]), wants, account))
    return targets


class _Block:
    def __init__(self, app: str, block: Map, found: Diagnostics) -> None:
        self._app = app
        self._block = block
        self._found = found
        self._currency = block.get("currency", "").upper()

    def wants(self) -> Iterator[Want]:
        for campaign, key, at in self._named(self._block.child("campaigns"), {}, "campaign"):
            yield from self._want("campaign", campaign, key, at)
            for group, inner, group_at in self._named(campaign.child("ad_groups"), key, "ad_group"):
                yield from self._want("ad_group", group, inner, group_at)
                for match, keywords in group.child("keywords").items():
                    for each in self._named(keywords, inner | {"match": match}, "keyword"):
                        yield from self._want("keyword", *each)

    def _named(self, entries: Map, above: dict[str, str], noun: str) -> Iterator[tuple[Map, dict[str, str], Origin]]:
        seen: dict[str, Origin] = {}
        for name, at in entries.at.items():
            if (first := seen.setdefault(tidy(name), at)) != at:
                self._found.error("set-twice", f"`{name}` is set here and at {first}.", at, "Keep one of them.")
            else:
                yield entries.child(name), above | {noun: tidy(name)}, at

    def _want(self, kind: str, block: Map, key: dict[str, str], at: Origin) -> Iterator[Want]:
        fields = {}
        for name in ("daily_budget", "bid"):
            if name in block and (amount := self._amount(str(block[name]), block.at[name])):
                fields[name] = Declared(amount, block.at[name])
        if "status" in block:
            fields["status"] = Declared(block["status"], block.at["status"])
        if fields:
            yield Want(
                f"ads.{kind}", f"{self._app}/ads/{path_of(key)}", at, fields, key, AdsOptions(currency=self._currency)
            )

    def _amount(self, written: str, at: Origin) -> str | None:
        if not self._currency:
            if "currency" not in self._block.faulty:
                message = "Budgets and bids need the ad account's currency."
                self._found.error("no-currency", message, self._block.origin, "Add `currency: USD`, say, under `ads`.")
            return None
        try:
            money = read_money(f"{written} {self._currency}" if re.fullmatch("[0-9.,]+", written) else written)
        except NotMoney as fault:
            self._found.error(fault.code, fault.message, at, fault.remedy)
            return None
        if money.currency != self._currency:
            message = f"`{written}` is not in the ad account's currency, {self._currency}."
            remedy = f"Work out the amount in {self._currency}. storeplan never relabels an amount."
            self._found.error("wrong-currency", message, at, remedy)
        elif not money.amount:
            self._found.error("bad-price", "Apple Ads takes no amount of 0.", at, "To stop, write `status: paused`.")
        return str(money)
