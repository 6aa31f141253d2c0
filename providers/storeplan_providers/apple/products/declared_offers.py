"""The wants of a product's offers and codes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from storeplan.api import Declared, Json, Origin, Want
from storeplan_providers.apple.products.code_limits import batch_problem, custom_code_problem
from storeplan_providers.apple.products.declared_terms import EVERYWHERE, Parts, described, priced, sold
from storeplan_providers.model.apps import App
from storeplan_providers.model.catalogue import Fields, Offer, Product

_KINDS = {
    "promotional": ("promotional_offer", "offer"),
    "win_back": ("win_back_offer", "offer"),
    "code": ("offer_code", "campaign"),
}


def offer_wants(app: App, product: Product, parent: Want) -> Iterator[Want]:
    def want(kind: str, path: str, origin: Origin, fields: Fields, options: Mapping[str, Json], **key: str) -> Want:
        return Want(f"apple.{kind}", f"{parent.address}/{path}", origin, fields, {**parent.key, **key}, options)

    if origin := product.ends_introductory:
        yield want("introductory_offer", "offer/introductory", origin, {"terms": Declared(None, origin)}, {})
    for offer in product.offers:
        if offer.kind == "introductory":
            yield want("introductory_offer", "offer/introductory", offer.origin, *_parts(app, product, offer))
            continue
        kind, word = _KINDS[offer.kind]
        if (word, offer.id) == ("offer", "introductory"):
            message = "`introductory` is kept for the introductory offer."
            app.found.error("same-id-twice", message, offer.origin, "Give this one another id.")
            continue
        yield want(kind, path := f"{word}/{offer.id}", offer.origin, *_parts(app, product, offer), offer=offer.id)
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
            yield replace(batch, options={"environment": environment})


def _warn_of_count(app: App, problem: str | None, origin: Origin) -> None:
    """Only a warning, since the codes may exist already, or have expired. A plan that would make them refuses."""
    if problem:
        app.found.warn("code-count", problem, origin, "Change `count`.")


def _parts(app: App, product: Product, offer: Offer) -> Parts:
    (phase,), territories = offer.phases, offer.territories or product.territories
    fields, options = sold(offer.territories)
    fields = {"terms": Declared(described(phase.mode, phase.duration, phase.count), offer.origin), **fields}
    options |= {"mode": phase.mode, "duration": phase.duration, "count": phase.count, "defaults": dict(offer.defaults)}
    within = territories.among(EVERYWHERE) if territories else list(EVERYWHERE)
    if product.territories:
        options["sold_in"] = product.territories.among(EVERYWHERE)
    if pricing := phase.pricing:
        prices, pricing_options = priced(pricing, within=set(within))
        fields, options = fields | prices, options | pricing_options
        if pricing.base_territory not in (None, *within):
            # The base price is what shows, with no state, that the converted ones are done.
            message = f"The offer's price is for {pricing.base_territory}, where the offer is not made."
            remedy = "Write it for one of the offer's territories, and name that in `base_territory`."
            app.found.error("bad-offer", message, pricing.origin, remedy)
        elif offer.territories and not pricing.base and (bare := sorted(set(within) - pricing.prices.keys())):
            message = f"The offer has no price for {', '.join(bare[:8])}{' and more' * (len(bare) > 8)}."
            app.found.error("bad-offer", message, pricing.origin, "Add a `price` for Apple to convert.")
    return {**fields, **offer.fields}, options
