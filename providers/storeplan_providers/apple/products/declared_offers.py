"""The wants of a product's offers and codes."""

from collections.abc import Iterator
from dataclasses import replace

from storeplan.api import Declared, Origin, Want, WantOptions
from storeplan_providers.apple.products.code_limits import batch_problem, custom_code_problem
from storeplan_providers.apple.products.declared_terms import (
    EVERYWHERE,
    named_in,
    price_parts,
    terms_in_words,
    territory_parts,
    with_sales,
)
from storeplan_providers.apple.products.options import CodeBatchOptions, OfferOptions
from storeplan_providers.model.apps import App
from storeplan_providers.model.catalogue import Fields, Offer, Pricing, Product

_MOST_NAMED = 8
# By sort of offer: its kind, and the word for it in an address.
_KINDS = {
    "promotional": ("promotional_offer", "offer"),
    "win_back": ("win_back_offer", "offer"),
    "code": ("offer_code", "campaign"),
}


def offer_wants(app: App, product: Product, parent: Want) -> Iterator[Want]:
    def want(kind: str, path: str, origin: Origin, fields: Fields, options: WantOptions, **key: str) -> Want:
        return Want(f"apple.{kind}", f"{parent.address}/{path}", origin, fields, {**parent.key, **key}, options)

    if introductory := _introductory(app, product, parent):
        yield introductory
    for offer in (each for each in product.offers if each.kind != "introductory"):
        kind, word = _KINDS[offer.kind]
        if (word, offer.id) == ("offer", "introductory"):
            message = "`introductory` is kept for the introductory offer."
            app.found.error("same-id-twice", message, offer.origin, "Give this one another id.")
            continue
        path = f"{word}/{offer.id}"
        yield replace(want(kind, path, offer.origin, *_parts(app, product, offer), offer=offer.id), source=offer)
        for each in offer.custom_codes:
            fields = {"count": Declared(each.count, each.origin), **each.fields}
            _warn_of_count(app, custom_code_problem(each.count), each.origin)
            fields |= {"expires": Declared(each.expires, each.origin)} if each.expires else {}
            yield want("custom_code", f"{path}/code/{each.key}", each.origin, fields, {}, offer=offer.id, code=each.key)
        for each in offer.batches:
            fields = {"count": Declared(each.count, each.origin), **each.fields}
            environment = fields.pop("environment", Declared("production", each.origin)).value
            _warn_of_count(app, batch_problem(each.count, environment), each.origin)
            fields["file"] = Declared(f"{each.count:,} codes, kept private", each.origin)
            batch = want(
                "code_batch", f"{path}/batch/{each.key}", each.origin, fields, {}, offer=offer.id, day=each.key
            )
            yield batch.with_options(CodeBatchOptions(environment=environment))


def _introductory(app: App, product: Product, parent: Want) -> Want | None:
    """The standing offer and the sales are one resource, since a territory has one introductory offer at a time."""
    if product.type != "subscription":
        return None
    want = Want("apple.introductory_offer", f"{parent.address}/offer/introductory", product.origin, {}, parent.key)
    if offer := next((each for each in product.offers if each.kind == "introductory"), None):
        fields, options = _parts(app, product, offer)
        want = replace(want, origin=offer.origin, fields=fields, options=options, source=offer)
    elif origin := product.ends_introductory:
        want = replace(want, origin=origin, fields={"terms": Declared(None, origin)})
    elif product.sales:
        want = replace(want, origin=product.sales[0].origin)
    else:
        return None
    return with_sales(want, product.sales)


def _warn_of_count(app: App, problem: str | None, origin: Origin) -> None:
    """Only a warning, since the codes may exist already, or have expired. A plan that would make them refuses."""
    if problem:
        app.found.warn("code-count", problem, origin, "Change `count`.")


def _parts(app: App, product: Product, offer: Offer) -> tuple[Fields, OfferOptions]:
    (phase,) = offer.phases
    fields = {"terms": Declared(terms_in_words(phase.mode, phase.duration, phase.count), offer.origin)}
    options = OfferOptions(mode=phase.mode, duration=phase.duration, count=phase.count, defaults=dict(offer.defaults))
    territory_fields, territory_options = territory_parts(offer.territories)
    fields |= territory_fields
    options = {**territory_options, **options}
    if product.territories:
        options["sold_in"] = named_in(product.territories)
    if phase.discount is not None:
        fields["prices"] = Declared({}, phase.origin)
        options["discount"] = str(phase.discount)
    if phase.pricing:
        within = _territories_of(product, offer, phase.pricing)
        _check_pricing(app, offer, phase.pricing, within)
        price_fields, pricing_options = price_parts(phase.pricing, within)
        fields |= price_fields
        options = {**options, **pricing_options}
    return {**fields, **offer.fields}, options


def _territories_of(product: Product, offer: Offer, pricing: Pricing) -> set[str]:
    """Where the offer is made. "Everywhere" includes the territories with a price that are newer than our table."""
    territories = offer.territories or product.territories
    newer = pricing.prices.keys() - EVERYWHERE.keys()
    if territories is None:
        return {*EVERYWHERE, *newer}
    if territories.everywhere:
        return {*named_in(territories), *territories.among(newer)}
    return set(named_in(territories))


def _check_pricing(app: App, offer: Offer, pricing: Pricing, within: set[str]) -> None:
    if pricing.base_territory and pricing.base_territory not in within:
        # With no state, only the base territory's live price shows that the converted prices were written too.
        message = f"The offer's price is for {pricing.base_territory}, where the offer is not made."
        remedy = "Write it for one of the offer's territories, and name that in `base_territory`."
        app.found.error("bad-offer", message, pricing.origin, remedy)
    elif offer.territories and not pricing.base and (unpriced := sorted(within - pricing.prices.keys())):
        more = " and more" if len(unpriced) > _MOST_NAMED else ""
        message = f"The offer has no price for {', '.join(unpriced[:_MOST_NAMED])}{more}."
        app.found.error("bad-offer", message, pricing.origin, "Add a `price` for Apple to convert.")
