"""What `prices rates` does: writes the stores' exchange rates of today into the policies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import geometric_mean
from typing import Any

from storeplan.api import Keys, Target, View, Want, bad_input, did_you_mean
from storeplan.workflows.check import check as checked
from storeplan.workflows.options import Options, Watcher
from storeplan_cli.repricing.preview import Repriced, repriced
from storeplan_cli.repricing.reading import read_all, source_of
from storeplan_providers.model.paying.rates import Rates, figure
from storeplan_providers.model.selling.policies import read_policy
from storeplan_providers.model.stores import STORES


@dataclass(frozen=True, slots=True)
class Renewed:
    rates: list[str]  # A line for each rate that changes.
    repriced: Repriced


def renew_rates(options: Options, names: Sequence[str]) -> Renewed:
    manifest, targets = checked(options, Watcher())
    policies = manifest.tree.child("price_policies")
    for name in names:
        if name not in policies:
            remedy = did_you_mean(name, policies, "Give its name under `price_policies`.")
            raise bad_input("unknown-policy", f"`{name}` is not a price policy.", remedy=remedy)
    # A store's rates are the same for all of its apps, so one of them is asked.
    asked = {each.store: each for each in reversed(targets) if each.store in STORES and _price_want(each)}
    if not policies or not asked:
        remedy = "Declare one under `price_policies`, and name it in a product's `policy`."
        raise bad_input("unknown-policy", "The manifest has no price policy in use.", remedy=remedy)
    today = _between(read_all(manifest, list(asked.values()), options, _read))
    values: dict[Keys, Any] = {}
    lines = []
    for name in names or policies:
        used = read_policy(manifest, policies[name], policies.at[name], {}).index.rates
        # A currency that the policy has no rate for is left to the stores' conversion, and stays so.
        new = {currency: figure(today[currency]) for currency in sorted(used.keys() & today.keys() - {"USD"})}
        changed = {currency: rate for currency, rate in new.items() if Decimal(rate) != used[currency]}
        lines += [f"  {name} {each}: {used[each]:f} -> {rate}" for each, rate in changed.items()]
        if changed and isinstance(policies[name].get("rates"), str):
            # The policy names a published table. All of it is written out, since the stores give only some rates.
            kept = {currency: f"{rate:f}" for currency, rate in sorted(used.items()) if currency != "USD"}
            values["price_policies", name, "rates"] = kept | changed
        else:
            values |= {("price_policies", name, "rates", currency): rate for currency, rate in changed.items()}
    return Renewed(lines, repriced(manifest, values))


def _price_want(target: Target) -> Want | None:
    return next((want for want in target.wants if "prices" in want.fields and source_of(want)), None)


async def _read(view: View) -> Rates:
    want = _price_want(view.target)
    source = want and source_of(want)
    assert want and source
    return await source.rates(view, want)


def _between(stores: Sequence[Rates]) -> Rates:
    """One policy serves both stores, so where their rates differ it gets the one that is equally far from each."""
    told = defaultdict(list)
    for rates in stores:
        for currency, rate in rates.items():
            told[currency].append(rate)
    return {currency: Decimal(geometric_mean(rates)) for currency, rates in told.items()}
