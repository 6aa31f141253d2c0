"""Holds declared territories and currencies against the store's own, which outrank our tables.

Our tables go stale between releases. So a manifest may name a territory or a currency that they lack, and a plan
settles the matter with what the store answers. Kinds call these functions in `observe`, which is before any write.
"""

from collections.abc import Awaitable, Callable, Collection, Container, Mapping
from dataclasses import replace
from typing import NamedTuple

from storeplan.api import BadInput, Diagnostic, Origin, bad_input
from storeplan_providers.model.catalogue import Price, Pricing
from storeplan_providers.model.stores import Store
from storeplan_providers.model.territories import ALPHA_3, CURRENCIES

Currencies = Mapping[str, str]  # By territory.
AskStore = Callable[[], Awaitable[Currencies]]  # Every territory in which the store sells. It costs a request.

_MISPLACED = "Correct it. If it is meant for the other store only, move it into that store's block."


class Settled(NamedTuple):
    pricing: Pricing  # Every price is in the currency that the store charges.
    notes: tuple[str, ...]  # One for each declared price that is left unmanaged. They belong in `Seen.notes`.


def currencies_of(amounts: Mapping[str, str]) -> dict[str, str]:
    """From prices such as `{"DE": "4.99 EUR"}`."""
    return {code: amount.rpartition(" ")[2] for code, amount in amounts.items()}


async def settle_prices(
    pricing: Pricing, store: Store, live: Mapping[str, str], ask: AskStore, within: Container[str] | None = None
) -> Settled:
    """The pricing in the store's own currencies. Raises `BadInput` for a price that the store cannot take.

    The `live` prices show most currencies for free. The store is asked only about a declared price that they do not
    cover, and only if it is `within` the territories that will be written, or is news to our tables.
    """
    ours, shown = CURRENCIES[store.key], currencies_of(live)
    for code, price in pricing.prices.items():
        will_be_written = within is None or code in within
        if code not in shown and (will_be_written or ours.get(code) != price.money.currency):
            return in_currencies(pricing, store, {**shown, **await ask()})
    return in_currencies(pricing, store, {**ours, **shown})


def in_currencies(pricing: Pricing, store: Store, currencies: Currencies) -> Settled:
    """The pricing for a store that sells in exactly these territories and currencies. No amount is relabelled."""
    ours = CURRENCIES[store.key]
    prices: dict[str, Price] = {}
    notes, typos = [], []
    for code, price in pricing.prices.items():
        if currencies.get(code) == price.money.currency:
            prices[code] = price
        elif price.source == "policy":
            continue
        elif ours.get(code) == price.money.currency:
            notes.append(_outdated(store, code, price, currencies.get(code)))
        else:
            typos.append(_typo(store, code, price, currencies.get(code)))
    if typos:
        raise BadInput(*typos)
    changed = {code: currency for code, currency in currencies.items() if ours.get(code) != currency}
    if changed and pricing.by_policy_in:
        prices = {**pricing.by_policy_in(changed), **prices}
    base = pricing.base_territory
    if base and (base not in prices or prices[base].source != "base"):
        base = None
    return Settled(replace(pricing, prices=prices, base_territory=base), tuple(notes))


def _outdated(store: Store, code: str, price: Price, currency: str | None) -> str:
    if currency is None:
        return f"{store.title} no longer sells in {code}, so `{price.money}` ({price.origin}) is not used. Remove it."
    return (
        f"{code} now pays in {currency} on {store.title}, so `{price.money}` ({price.origin}) is not used. "
        f"Work out the price in {currency} and write that. storeplan never relabels an amount."
    )


def _typo(store: Store, code: str, price: Price, currency: str | None) -> Diagnostic:
    if currency is None:
        return Diagnostic("unknown-territory", f"{store.title} does not sell in {code}.", price.origin, _MISPLACED)
    message = f"{code} pays in {currency} on {store.title}, and this price is in {price.money.currency}."
    return Diagnostic("wrong-currency", message, price.origin, _MISPLACED)


async def confirm_territories(
    named: Collection[str], excepted: bool, origin: Origin, store: Store, live: Container[str], ask: AskStore
) -> None:
    """Raises `BadInput` for a territory that neither our tables nor the store has.

    `excepted` says that they are named under `except`, where any ISO code may stand, sold in or not. `live` has the
    territories that the store has shown already.
    """
    ours: Container[str] = ALPHA_3 if excepted else CURRENCIES[store.key]
    doubtful = {code for code in named if code not in ours and code not in live}
    if doubtful and (unknown := sorted(doubtful - (await ask()).keys())):
        raise bad_input(
            "unknown-territory", f"{store.title} does not sell in {', '.join(unknown)}.", origin, _MISPLACED
        )
