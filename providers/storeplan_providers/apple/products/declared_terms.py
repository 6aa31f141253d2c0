"""Turns declared prices, territories and sales into the fields and options of a want."""

from collections.abc import Container, Sequence
from dataclasses import replace

from storeplan.api import Declared, Want
from storeplan_providers.apple.products.options import PriceOptions, SaleOption, TerritoryOptions, sale_options
from storeplan_providers.model.catalogue import Pricing, Sale, Territories
from storeplan_providers.model.territories import CURRENCIES

EVERYWHERE = CURRENCIES["apple"]


class _Sales(dict[str, SaleOption]):
    """The option `sales`. Plans and the journal keep only the mapping. Kinds also get the sales, with their lines."""

    declared: Sequence[Sale] = ()


def named_in(territories: Territories) -> list[str]:
    """The territories that are meant. One that is listed but newer than our table is kept, and a plan checks it."""
    return territories.among({*EVERYWHERE, *territories.listed})


def with_implied(want: Want, name: str, sales: Sequence[Sale] = ()) -> Want:
    """Adds a field that the manifest has no value for. The kind works the value out from the store's answers."""
    field = Declared({}, sales[0].origin if sales else want.origin)
    return replace(want, fields={**want.fields, name: field}, implied=(*want.implied, name))


def with_sales(want: Want, sales: Sequence[Sale]) -> Want:
    """Adds the field `sales` even if there are none, so that a sale whose line was removed can be taken back."""
    want = with_implied(want, "sales", sales)
    if not sales:
        return want
    option = _Sales({sale.name: _as_option(sale) for sale in sales})
    option.declared = sales
    options = want.options_as(PriceOptions).copy()
    options["sales"] = option
    return want.with_options(options)


def _as_option(sale: Sale) -> SaleOption:
    phase, territories = sale.phase, sale.territories
    return SaleOption(
        start=sale.start,
        end=sale.end,
        active=sale.active,
        terms=terms_in_words(phase.mode, phase.duration, phase.count),
        costs=phase.pricing.amounts if phase.pricing else str(phase.discount),
        territories=[territories.everywhere, sorted(territories.listed)] if territories else None,
    )


def sales_of(want: Want) -> Sequence[Sale]:
    option = sale_options(want)
    return option.declared if isinstance(option, _Sales) else ()


def territory_parts(territories: Territories | None) -> tuple[dict[str, Declared], TerritoryOptions]:
    """The fields and options that say where something is sold."""
    if territories is None:
        return {}, {}
    fields = {"territories": Declared(named_in(territories), territories.origin)}
    if territories.everywhere:
        return fields, {"except": sorted(territories.listed)}
    return fields, {}


def price_parts(pricing: Pricing, within: Container[str] | None = None) -> tuple[dict[str, Declared], PriceOptions]:
    """The fields and options that say what something costs. `within` limits the territories."""
    options = PriceOptions()
    if pricing.base_territory:
        options["base"] = pricing.base_territory
    if pricing.by_policy:
        options["by_policy"] = pricing.by_policy
    if pricing.start:
        options["start"] = pricing.start.value
    if pricing.existing_subscribers:
        options["existing_subscribers"] = pricing.existing_subscribers
    return {"prices": pricing.table(within)}, options


def terms_in_words(mode: str, duration: str | None, count: int) -> str:
    """An offer's terms, as plans show and compare them."""
    if duration is None:
        return "free" if mode == "free" else "a lower price"
    length = duration if count == 1 else f"{count} times {duration}"
    if mode == "free":
        return f"free for {length}"
    if mode == "up_front":
        return f"{length}, paid up front"
    return f"{length}, paid as it goes"
