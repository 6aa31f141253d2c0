"""Xcode's StoreKit configuration files."""

from pathlib import Path
from typing import Any

from storeplan.api import BadInput, Map, Origin, bad_input, tidy
from storeplan_providers.formats.json_tree import objects, read_json, typed, whole
from storeplan_providers.formats.reading import SourceReading
from storeplan_providers.model.periods import period
from storeplan_providers.model.source import FileOutcome
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.territories import CURRENCIES, home_of, territory

TYPES = {
    "Consumable": "consumable",
    "NonConsumable": "non_consumable",
    "NonRenewingSubscription": "non_renewing",
    "RecurringSubscription": "subscription",
}
MODES = {"free": "free", "payUpFront": "up_front", "payAsYouGo": "as_you_go"}
_LISTS = ("products", "nonRenewingSubscriptions", "subscriptionGroups")


def read(reading: SourceReading, path: Path) -> None:
    tree = read_json(reading.files, path)
    if not any(key in tree for key in _LISTS):
        raise bad_input(
            "bad-value", "This is not a StoreKit configuration.", tree.origin, "Check that it is the right file."
        )
    entries = [(entry, "") for key in _LISTS[:2] for entry in objects(tree, key)]
    groups = {typed(group, "name", str): group for group in objects(tree, "subscriptionGroups")}
    entries += [
        (entry, group["name"])
        for group in objects(tree, "subscriptionGroups")
        for entry in objects(group, "subscriptions")
    ]
    reading.source.ledger[path] = FileOutcome("imported" if entries else "blank")
    if not entries:
        return
    reader = _Reader(reading, _storefront(reading, tree))
    for entry, group in entries:
        try:
            reader.product(entry, group)
        except BadInput as fault:
            reading.leave_out("This product", fault)
    for name, block in groups.items():
        if locales := {code: text for code, text in reader.locales(block, ("name",)).items() if text}:
            reading.declare("groups", name, {"locales": locales}, block.at["name"])


def _storefront(reading: SourceReading, tree: Map) -> str:
    settings = tree.child("settings")
    if not (written := typed(settings, "_storefront", str, "")):
        message = "The file names no storefront, so its prices are taken to be in USD, as Xcode takes them."
        reading.warn("no-storefront", message, settings.origin, "Check each `price` in the manifest.")
        return "US"
    if (code := territory(written)) is None or code not in CURRENCIES["apple"]:
        message = f"`{written}` is not a storefront of the App Store."
        raise bad_input("unknown-territory", message, settings.at["_storefront"], "Choose one in Xcode's editor.")
    return code


class _Reader:
    def __init__(self, reading: SourceReading, storefront: str) -> None:
        self._reading, self._storefront, self._currency = reading, storefront, CURRENCIES["apple"][storefront]

    def product(self, entry: Map, group: str) -> None:
        name, kind = typed(entry, "productID", str), typed(entry, "type", str)
        origin = entry.at["productID"]
        if kind not in TYPES:
            raise bad_input("bad-value", f"`{kind}` is not a type of product.", entry.at["type"])
        values: dict[str, Any] = {"type": TYPES[kind]} | _reference_name(entry, name)
        if group:
            values |= {"group": group, "period": typed(entry, "recurringSubscriptionPeriod", str)}
            values |= {"level": level} if (level := whole(entry, "groupNumber", 0)) else {}
        values |= self._price(entry)
        if entry.get("familyShareable") is True:
            values["family_sharing"] = True
        if locales := self.locales(entry, ("name", "description")):
            values["locales"] = locales
        gaps = [
            key for key in ("name", "description") if not locales or any(key not in each for each in locales.values())
        ]
        if gaps:
            message = f"`{name}` has no {' and no '.join(gaps).replace('name', 'display name')} in the file."
            self._reading.warn("empty-text", message, origin, "Add it under `locales`, unless the store has it.")
        if group:
            values |= self._offers(entry, values["period"])
        self._reading.declare("products", name, values, origin)

    def locales(self, entry: Map, keys: tuple[str, ...]) -> dict[str, dict[str, str]]:
        locales = {}
        for each in objects(entry, "localizations"):
            written = typed(each, "locale", str)
            texts = {key: tidy(typed(each, "displayName" if key == "name" else key, str, "")) for key in keys}
            if code := APPLE.locales.resolve(written):
                locales[code] = {key: text for key, text in texts.items() if text}
            else:
                message = f"`{written}` is not a locale of the App Store, so its text is left out."
                self._reading.warn("unknown-locale", message, each.at["locale"], "Correct it, and run this again.")
        return locales

    def _price(self, entry: Map) -> dict[str, str]:
        price = {"price": f"{typed(entry, 'displayPrice', (str, int))} {self._currency}"}
        return price if home_of(self._currency) == self._storefront else price | {"base_territory": self._storefront}

    def _offers(self, entry: Map, length: str) -> dict[str, Any]:
        values = Map(entry.origin)
        first = [entry["introductoryOffer"]] if isinstance(entry.get("introductoryOffer"), Map) else []
        listed = [("introductory", offer) for offer in first or objects(entry, "introductoryOffers")]
        listed += [
            (key, offer) for key in ("adHocOffers", "codeOffers", "winbackOffers") for offer in objects(entry, key)
        ]
        for key, offer in listed:
            try:
                self._offer(values, key, offer, length)
            except BadInput as fault:
                self._reading.leave_out(f"An offer of `{entry['productID']}`", fault)
        return values

    def _offer(self, values: Map, key: str, offer: Map, length: str) -> None:
        origin = next(iter(offer.at.values()), offer.origin)
        if key == "winbackOffers":
            raise bad_input("bad-offer", "The file does not say who may have a win-back offer.", origin)
        terms = self._terms(offer, length, origin)
        if key == "introductory":
            holder, name = values, key
        elif key == "adHocOffers":
            name = typed(offer, "offerID", str)
            holder, terms = values.setdefault("promotional_offers", {}), _reference_name(offer, name) | terms
        else:
            name = typed(offer, "referenceName", str)
            terms |= {"customers": offer["eligibility"]} if typed(offer, "eligibility", list, []) else {}
            terms["with_introductory"] = typed(offer, "isStackable", bool, False)
            holder = values.setdefault("offer_codes", {})
        if holder.setdefault(name, terms) is not terms:
            raise bad_input("bad-offer", f"It is a second `{name}`.", origin)

    def _terms(self, offer: Map, length: str, origin: Origin) -> dict[str, Any]:
        mode, duration = MODES.get(typed(offer, "paymentMode", str)), typed(offer, "subscriptionPeriod", str)
        count = whole(offer, "numberOfPeriods", 1)
        if mode == "as_you_go" and period(duration) == period(length):
            return self._price(offer) | {"periods": count}
        if mode == "up_front" and count == 1:
            return self._price(offer) | {"duration": duration}
        if mode == "free" and count == 1:
            return {"trial": duration}
        message = f"The App Store has no `{offer['paymentMode']}` offer of {count} times {duration} for {length}."
        raise bad_input("bad-offer", message, origin)


def _reference_name(entry: Map, default: str) -> dict[str, Any]:
    name = tidy(typed(entry, "referenceName", str, ""))
    return {"reference_name": name} if name not in ("", default) else {}
