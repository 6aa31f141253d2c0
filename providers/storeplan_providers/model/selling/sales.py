"""The sales of a product, or of the app's own price, on one store."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from storeplan.api import Declared
from storeplan_providers.model.catalogue import Offer, Product, Sale
from storeplan_providers.model.paying.sales import stage
from storeplan_providers.model.selling.layers import PLAY_PART_ID, Layers
from storeplan_providers.model.selling.offers import INTRODUCTORY_ID, check_within
from storeplan_providers.model.selling.places import read_territories
from storeplan_providers.model.selling.terms import amount_faults, read_phase
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.territories import CURRENCIES


def read_sales(layers: Layers, product: Product) -> tuple[Sale, ...]:
    """`product` has its price, territories and offers."""
    sales = sorted(_sales(layers, product), key=lambda sale: sale.start)
    _check_overlaps(layers, sales)
    if layers.store is not APPLE:
        _check_ids(layers, sales, product.offers)
    return tuple(sales)


def _sales(layers: Layers, product: Product) -> Iterator[Sale]:
    for name, each in layers.named("sales", "The sale"):
        if not product.pricing:
            message = f"{each.what} needs a regular price to come back to."
            each.found.error("bad-sale", message, each.origin, f"Give {layers.what} a `price`.")
        elif "prepaid" in product.fields and product.fields["prepaid"].value:
            message = "A prepaid plan cannot have offers on Google Play, so it cannot have a sale."
            each.found.error("bad-sale", message, each.origin, "Remove the sale, or write `play: false` in it.")
        elif sale := _sale(each, str(name), product):
            yield sale


def _sale(layers: Layers, name: str, product: Product) -> Sale | None:
    if layers.store is not APPLE:
        layers.check_id(Declared(name, layers.origin), "a sale's name", PLAY_PART_ID, "Rename it.")
    layers.require("start", "2027-11-26")
    layers.require("end", "2027-11-30")
    start, end = layers.day("start"), layers.day("end")
    territories, phase = read_territories(layers), read_phase(layers, product, is_sale=True)
    check_within(layers, territories, product)
    if not (start and end and phase):
        return None
    if end.value <= start.value:
        message = f"{layers.what} ends on {end.value}, which is not after its start on {start.value}."
        remedy = "Correct one of the two days. `end` is the first day at the regular price."
        layers.found.error("bad-sale", message, end.origin, remedy)
        return None
    active = layers.get("active")
    sale = Sale(name, layers.origin, start.value, end.value, phase, territories, active.value if active else True)
    if stage(sale, layers.store.day()) != "over":
        layers.found.extend(amount_faults(layers, phase, product))
    return sale


def _check_overlaps(layers: Layers, sales: Sequence[Sale]) -> None:
    named = (code for sale in sales if sale.territories for code in sale.territories.listed)
    everywhere = {*CURRENCIES[layers.store.key], *named}
    for first, second in combinations([sale for sale in sales if sale.active], 2):
        if second.start < first.end and set(first.among(everywhere)) & set(second.among(everywhere)):
            message = (
                f"The sale `{second.name}` starts on {second.start}, and `{first.name}` ({first.origin}) "
                f"runs until {first.end}."
            )
            layers.found.error("sales-overlap", message, second.origin, "Let one end before the other starts.")


def _check_ids(layers: Layers, sales: Sequence[Sale], offers: Sequence[Offer]) -> None:
    """On Google Play a sale is an offer, which has the sale's name as its id."""
    taken = {INTRODUCTORY_ID, *(offer.id for offer in offers)}
    for sale in sales:
        if sale.name in taken:
            message = f"`{sale.name}` is the id of an offer, and on Google Play a sale is an offer too."
            layers.found.error("same-id-twice", message, sale.origin, "Give the sale another name.")
