"""Prices and territories as the fields and options of a want."""

from collections.abc import Container, Sequence
from dataclasses import replace

from storeplan.api import Declared, Json, Want
from storeplan_providers.model.catalogue import Pricing, Sale, Territories
from storeplan_providers.model.territories import CURRENCIES

Parts = tuple[dict[str, Declared], dict[str, Json]]
EVERYWHERE = CURRENCIES["apple"]


class _Sales(dict[str, Json]):
    """The option `sales`, as plans and the journal keep it. It also has the sales themselves, with their lines."""

    declared: Sequence[Sale] = ()


def named_in(territories: Territories) -> list[str]:
    """A listed territory may be newer than our table. A plan asks the store about those."""
    return territories.among({*EVERYWHERE, *territories.listed})


def with_sales(want: Want, sales: Sequence[Sale], *implied: str) -> Want:
    """Adds fields that only the store's answers can fill in, such as the one for `sales`."""
    fields = {name: Declared({}, sales[0].origin if sales and name == "sales" else want.origin) for name in implied}
    option = _Sales({sale.name: _as_option(sale) for sale in sales})
    option.declared = sales
    options = {**want.options, "sales": option} if sales else want.options
    return replace(want, fields={**want.fields, **fields}, options=options, implied=(*want.implied, *implied))


def _as_option(sale: Sale) -> Json:
    phase, places = sale.phase, sale.territories
    return {
        "start": sale.start,
        "end": sale.end,
        "active": sale.active,
        "terms": described(phase.mode, phase.duration, phase.count),
        "costs": phase.pricing.amounts if phase.pricing else str(phase.discount),
        "territories": places and [places.everywhere, sorted(places.listed)],
    }


def sales_of(want: Want) -> Sequence[Sale]:
    option = want.options.get("sales")
    return option.declared if isinstance(option, _Sales) else ()


def sold(territories: Territories | None) -> Parts:
    if territories is None:
        return {}, {}
    fields = {"territories": Declared(named_in(territories), territories.origin)}
    return fields, {"except": sorted(territories.listed)} if territories.everywhere else {}


def priced(pricing: Pricing, with_base: bool = False, within: Container[str] | None = None) -> Parts:
    fields = {"prices": pricing.table(within)}
    if with_base and pricing.base_territory:
        fields["base_territory"] = Declared(pricing.base_territory, pricing.origin)
    options = {
        "base": pricing.base_territory,
        "by_policy": pricing.by_policy,
        "start": pricing.start and pricing.start.value,
        "existing_subscribers": pricing.existing_subscribers,
    }
    return fields, {name: value for name, value in options.items() if value}


def described(mode: str, duration: str | None, count: int) -> str:
    """An offer's terms, as plans show and compare them."""
    if duration is None:
        return "free" if mode == "free" else "a lower price"
    length = duration if count == 1 else f"{count} times {duration}"
    return {"free": f"free for {length}", "up_front": f"{length}, paid up front"}.get(
        mode, f"{length}, paid as it goes"
    )
