"""Writes Xcode's StoreKit configuration, which holds one storefront's prices."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from storeplan.api import Diagnostics, Json, Origin, bad_input
from storeplan_providers.formats.storekit import MODES, TYPES
from storeplan_providers.model.catalogue import Catalogue, Offer, Pricing, Product, Wording
from storeplan_providers.model.money import Money
from storeplan_providers.model.paying.offers import targets
from storeplan_providers.model.territories import ALPHA_3, CURRENCIES, territory

_TYPE_NAMES = {ours: theirs for theirs, ours in TYPES.items()}
_MODE_NAMES = {ours: theirs for theirs, ours in MODES.items()}


def configuration(app: str, sold: Catalogue, named: str | None, found: Diagnostics) -> bytes:
    bases = Counter(each.pricing.base_territory for each in sold.products if each.pricing and each.pricing.base)
    code = territory(named) if named else next((base for base, _ in bases.most_common(1)), "US")
    if code is None or code not in CURRENCIES["apple"]:
        raise bad_input("unknown-territory", f"`{named}` is not a territory of the App Store.", remedy="Try US.")
    writer = _Writer(code, found)
    groups = [
        {
            "id": _internal("group", group.name),
            "localizations": _localizations(group.locales),
            "name": group.name,
            "subscriptions": [
                writer.subscription(each, group.name)
                for each in sold.products
                if each.group and each.group.value == group.name
            ],
        }
        for group in sold.groups
    ]
    locale = next((code for each in sold.products for code in each.locales), "en-US")
    tree = {
        "identifier": _internal("app", app),
        "nonRenewingSubscriptions": [writer.product(each) for each in sold.products if each.type == "non_renewing"],
        "products": [writer.product(each) for each in sold.products if each.type.endswith("consumable")],
        "settings": {"_locale": _xcode_locale(locale), "_storefront": ALPHA_3[code]},
        "subscriptionGroups": groups,
        "version": {"major": 3, "minor": 0},
    }
    return (json.dumps(tree, indent=2, ensure_ascii=False, sort_keys=True, separators=(",", " : ")) + "\n").encode()


@dataclass(frozen=True, slots=True)
class _Writer:
    territory: str
    found: Diagnostics

    def product(self, product: Product) -> dict[str, Json]:
        values = _values(product)
        for offer in product.offers:
            if offer.kind == "win_back" or product.type != "subscription":
                self.found.note("not-exported", f"The offer `{offer.id}` is left out of the file.", offer.origin)
        for sale in product.sales:
            self.found.note("not-exported", f"The sale `{sale.name}` is left out: the file has no days.", sale.origin)
        return {
            "displayPrice": self._price(_amounts(product.pricing), f"`{product.key}`", product.origin),
            "familyShareable": values.get("family_sharing", False),
            "internalID": _internal("product", product.id),
            "localizations": _localizations(product.locales),
            "productID": product.id,
            "referenceName": values["reference_name"],
            "type": _TYPE_NAMES[product.type],
        }

    def subscription(self, product: Product, group: str) -> dict[str, Json]:
        def offers(kind: str) -> list[Json]:
            return [self._offer(offer, product) for offer in product.offers if offer.kind == kind]

        return self.product(product) | {
            "adHocOffers": offers("promotional"),
            "codeOffers": offers("code"),
            "groupNumber": _values(product).get("level", 1),
            "introductoryOffer": next(iter(offers("introductory")), None),
            "recurringSubscriptionPeriod": product.period and product.period.value,
            "subscriptionGroupID": _internal("group", group),
        }

    def _offer(self, offer: Offer, product: Product) -> dict[str, Json]:
        (phase,), values = offer.phases, _values(offer)
        entry: dict[str, Json] = {
            "internalID": _internal(product.id, offer.kind, offer.id),
            "numberOfPeriods": phase.count,
            "paymentMode": _MODE_NAMES[phase.mode],
            "subscriptionPeriod": phase.duration,
        }
        if phase.mode != "free":
            shares = targets(_amounts(product.pricing), phase, product.period.value if product.period else None)
            prices = shares | _amounts(phase.pricing)
            entry["displayPrice"] = self._price(prices, f"The offer `{offer.id}`", offer.origin)
        if offer.kind == "promotional":
            entry |= {"offerID": offer.id, "referenceName": values["reference_name"]}
        elif offer.kind == "code":
            entry |= {
                "eligibility": values["customers"],
                "isStackable": values["with_introductory"],
                "referenceName": offer.id,
            }
        return entry

    def _price(self, amounts: Mapping[str, str], what: str, origin: Origin) -> str:
        if self.territory in amounts:
            return Money.of(amounts[self.territory]).number
        message = f"{what} has no price in {self.territory} that is known offline."
        self.found.error("no-price", message, origin, "Give it one, or choose another storefront with `--territory`.")
        return ""


def _amounts(pricing: Pricing | None) -> dict[str, str]:
    return pricing.amounts if pricing else {}


def _values(thing: Product | Offer) -> dict[str, Json]:
    return {**thing.defaults, **{name: declared.value for name, declared in thing.fields.items()}}


def _localizations(locales: Mapping[str, Wording]) -> list[Json]:
    def text(wording: Wording, key: str) -> str:
        return (wording.fields[key].value or "") if key in wording.fields else ""

    return [
        {"description": text(each, "description"), "displayName": text(each, "name"), "locale": _xcode_locale(code)}
        for code, each in locales.items()
    ]


def _xcode_locale(code: str) -> str:
    return code.replace("-", "_")


def _internal(*names: str) -> str:
    """Xcode's ids only have to differ. These stay the same from one export to the next."""
    return hashlib.sha256("\0".join(names).encode()).hexdigest()[:8].upper()
