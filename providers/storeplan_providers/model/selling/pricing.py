"""Settles `price`, `prices` and `policy` into the amounts that one store is to have."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from storeplan.api import BadInput, Declared, Diagnostics, Origin, bad_input, did_you_mean
from storeplan_providers.model.catalogue import Price, Pricing
from storeplan_providers.model.money import SLIP, Money, NotMoney, payable, read_money
from storeplan_providers.model.paying.repricing import past_start
from storeplan_providers.model.selling.layers import Layers
from storeplan_providers.model.selling.places import ASKED_LATER, known, read_territories, sold_in
from storeplan_providers.model.selling.policies import Policy, read_policy
from storeplan_providers.model.stores import APPLE, STORES, Store
from storeplan_providers.model.territories import ALPHA_3, CHARGED, CURRENCIES, FORMER, home_of, may_be_own

PRICE_KEYS = ("price", "prices", "base_territory", "policy")
# A policy's prices in these territories and currencies, or with None in those of our table.
_Deriving = Callable[[Mapping[str, str] | None], dict[str, Price]]


def read_pricing(layers: Layers, may_be_free: bool = False) -> Pricing | None:
    """None if no price is declared, or none is valid. Faults are reported to `layers.found`."""
    said = layers.get("price") or layers.get("prices")
    if "price" not in layers:
        layers.refuse(["base_territory"], "needs a `price`")
        if (policy := layers.get("policy")) and policy.value:
            layers.refuse(["policy"], "needs a `price` to start from")
    if said is None:
        layers.refuse(["price_start"], "needs a `price` or `prices`")
        return None
    prices = _by_hand(layers)
    base = _base(layers, said, may_be_free) if "price" in layers else None
    by_policy = None
    if base:
        code, price = base
        if code in prices and prices[code].money != price.money:
            message = f"{code} is the base territory, where `price` is {price.money} ({price.origin})."
            remedy = f"Remove this line, or give {layers.store.title} its own `price` in a `{layers.store.key}:` block."
            layers.found.error("priced-twice", message, prices[code].origin, remedy)
        _check_slips(prices, price.money, layers.found)
        by_policy = _by_policy(layers, code, price.money)
        prices = (by_policy(None) if by_policy else {}) | prices | {code: price}
        if _is_former(layers, code, price.money, price.origin):
            del prices[code]
            base = None
    if not prices:
        return None
    existing = layers.get("existing_subscribers")
    start, choice = layers.day("price_start"), existing.value if existing else None
    pricing = Pricing(said.origin, base[0] if base else None, prices, start, choice, by_policy, _rates(layers))
    if start:
        layers.warn_of(past_start(pricing, layers.store.day(), can_schedule=layers.store is APPLE))
    return pricing


def _rates(layers: Layers) -> Mapping[str, Decimal]:
    said = layers.get("policy")
    policy = layers.policies.get(said.value) if said else None
    return policy.index.rates if policy else {}


@lru_cache(maxsize=65536)
def _checked(written: str, may_be_free: bool) -> Money:
    """A catalogue repeats few amounts many times over."""
    money = read_money(written)
    return money if may_be_free and not money.amount else payable(money)


def _money(written: object, origin: Origin, found: Diagnostics, may_be_free: bool = False) -> Money | None:
    try:
        return _checked(str(written), may_be_free)
    except NotMoney as fault:
        found.error(fault.code, fault.message, origin, fault.remedy)
        return None


def _check_slips(prices: Mapping[str, Price], base: Money, found: Diagnostics) -> None:
    """Warns of a price that is twenty times off the base. That is a lost decimal point or a wrong currency."""
    if not (usual := base.dollars):
        return
    least, most = usual / SLIP, usual * SLIP
    for code, (money, origin, _) in prices.items():
        if (worth := money.dollars) and not least < worth < most:
            message = f"`{money}` in {code} is about {worth:,.2f} USD, and the base price is {base}."
            found.warn("odd-price", message, origin, "Check the amount.")


def _by_policy(layers: Layers, code: str, base: Money) -> _Deriving | None:
    if not (said := layers.get("policy")) or not said.value or not base.amount:
        return None
    if said.value not in layers.policies:
        layers.policies[said.value] = _policy(layers, said)
    if not (policy := layers.policies[said.value]):
        return None
    if code not in policy.index.levels or base.currency not in policy.index.rates:
        message = (
            f"The index of `{said.value}` lacks the base price's territory ({code}) or currency ({base.currency})."
        )
        layers.found.error("unknown-index", message, said.origin, "Choose another base, or add the figure.")
        return None

    def derive(currencies: Mapping[str, str] | None) -> dict[str, Price]:
        amounts = policy.derive(code, base) if currencies is None else policy.derive_in(currencies, code, base)
        return {each: Price(money, said.origin, "policy") for each, money in amounts.items()}

    return derive


def _policy(layers: Layers, said: Declared) -> Policy | None:
    policies, currencies = layers.manifest.tree.child("price_policies"), CURRENCIES[layers.store.key]
    try:
        if said.value not in policies:
            remedy = did_you_mean(
                said.value, policies, "Declare it under `price_policies`, at the top of the manifest."
            )
            raise bad_input("unknown-policy", f"`{said.value}` is not a price policy.", said.origin, remedy)
        block = policies[said.value]
        where = read_territories(replace(layers, stack=[(block, tuple(STORES.values()))]))
        policy = read_policy(layers.manifest, block, policies.at[said.value], currencies)
        return replace(policy, among=where.among) if where else policy
    except BadInput as fault:
        layers.found.extend(fault.diagnostics)
        return None


def _base(layers: Layers, said: Declared, may_be_free: bool) -> tuple[str, Price] | None:
    """The base territory and its price. Without `base_territory`, that is the home of the price's currency."""
    found, currencies = layers.found, CURRENCIES[layers.store.key]
    named = layers.get("base_territory")
    code = known(named.value, named.origin, found) if named else None
    written = f"0 {currencies.get(code or 'US', 'USD')}" if may_be_free and said.value == "free" else said.value
    if not (money := _money(written, said.origin, found, may_be_free)) or (named and not code):
        return None
    # A store's own price in another currency does not inherit the shared price's territory.
    strongest = next(block for block in reversed(layers.blocks) if "price" in block or "base_territory" in block)
    if code is None or ("base_territory" not in strongest and not _has_charged(layers.store, code, money)):
        code = home_of(money.currency)
    if code and _has_charged(layers.store, code, money):
        return code, Price(money, said.origin, "base")
    if home := _new_home(code if named else None, money.currency, currencies):
        _warn_of_currency(layers, home, money, said.origin)
        return home, Price(money, said.origin, "base")
    _refuse_base(layers, code, money, said)
    return None


def _has_charged(store: Store, code: str, money: Money) -> bool:
    return money.currency in (CURRENCIES[store.key].get(code), FORMER[store.key].get(code))


def _refuse_base(layers: Layers, code: str | None, money: Money, said: Declared) -> None:
    store, found = layers.store, layers.found
    paying = [each for each, currency in CURRENCIES[store.key].items() if currency == money.currency]
    if not paying:
        message = f"No territory pays in {money.currency} on {store.title}."
        remedy = f"Correct the currency, or give {store.title} its own `price` in a nested `{store.key}:` block."
        found.error("wrong-currency", message, said.origin, remedy)
    elif code:
        message = f"The base territory {code} does not pay in {money.currency} on {store.title}."
        found.error("wrong-currency", message, said.origin, f"Use a `base_territory` that does, such as {paying[0]}.")
    else:
        message = f"Several territories pay in {money.currency}, so `{money}` does not say which is the base."
        remedy = f"Add one, such as `base_territory: {'DE' if 'DE' in paying else paying[0]}`."
        found.error("no-base-territory", message, said.origin, remedy)


def _new_home(named: str | None, currency: str, currencies: Mapping[str, str]) -> str | None:
    """The base territory for a price in a national currency that our table lacks for this store."""
    home = named or currency[:2]
    is_new = home in ALPHA_3 and may_be_own(home, currency) and not currencies.get(home, "").startswith(home)
    return home if is_new else None


def _by_hand(layers: Layers) -> dict[str, Price]:
    """The prices that are pinned under `prices`. For each territory, the strongest block that names it wins."""
    currencies, found = CURRENCIES[layers.store.key], layers.found
    prices: dict[str, Price] = {}
    settled: set[str] = set()
    for block, others in reversed(layers.stack):
        table = block.child("prices")
        spelt: dict[str, str] = {}
        for name, written in table.items():
            origin = table.at[name]
            if not (code := name if name in currencies else sold_in(layers, name, origin, others)):
                continue
            if spelt.setdefault(code, name) != name:
                message = f"`{name}` and `{spelt[code]}` (line {table.at[spelt[code]].line}) are one territory."
                found.error("priced-twice", message, origin, "Keep one of them.")
            elif code in settled or written is False or not (money := _money(written, origin, found)):
                continue
            elif _is_for_store(layers, code, money, origin, others):
                prices[code] = Price(money, origin, "hand")
        settled.update(spelt)
    return prices


def _is_for_store(layers: Layers, code: str, money: Money, origin: Origin, others: tuple[Store, ...]) -> bool:
    """Whether the price goes to this store. One that our table rules out is reported here."""
    store, needed = layers.store, CURRENCIES[layers.store.key].get(code)
    if needed is None or needed == money.currency:
        return True
    if _is_former(layers, code, money, origin):
        return False
    if right := next((other for other in others if CURRENCIES[other.key].get(code) == money.currency), None):
        message = f"`{money}` sets {code} on {right.title} only: {store.title} charges {needed} there."
        remedy = f"Add `{store.key}: {{prices: {{{code}: AMOUNT {needed}}}}}`, or move this price under `{right.key}:`."
        layers.found.warn("one-store-price", message, origin, remedy)
        return False
    # Stores move a territory to its own currency. A move to a foreign one is rare, and has never been from the euro.
    may_be_foreign = not others and money.currency in CHARGED and needed != "EUR"
    if may_be_own(code, money.currency) or may_be_foreign:
        _warn_of_currency(layers, code, money, origin)
        return True
    message = f"{code} pays in {needed} on {store.title}, and this price is in {money.currency}."
    remedy = f"Work out the price in {needed} and write that. storeplan never relabels an amount."
    layers.found.error("wrong-currency", message, origin, remedy)
    return False


def _warn_of_currency(layers: Layers, code: str, money: Money, origin: Origin) -> None:
    message = f"{code} does not pay in {money.currency} on {layers.store.title}, as far as storeplan knows."
    layers.found.warn("wrong-currency", message, origin, ASKED_LATER)


def _is_former(layers: Layers, code: str, money: Money, origin: Origin) -> bool:
    """Warns of a price in the currency that the store charged there before."""
    store = layers.store
    if FORMER[store.key].get(code) != money.currency:
        return False
    needed = CURRENCIES[store.key][code]
    message = f"{code} now pays in {needed} on {store.title}, so `{money}` is not used there."
    remedy = f"Work out the price in {needed}, and write that under `{store.key}:`. storeplan never relabels an amount."
    layers.found.warn("former-currency", message, origin, remedy)
    return True
