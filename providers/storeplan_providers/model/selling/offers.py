"""A product's offers on one store."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from storeplan.api import Declared, Json, Origin
from storeplan_providers.model.catalogue import Codes, Offer, OfferKind, Phase, Product, Territories
from storeplan_providers.model.paying.offers import audience_fault
from storeplan_providers.model.selling.layers import APPLE_ID, PLAY_PART_ID, IdForm, Layers
from storeplan_providers.model.selling.places import read_territories
from storeplan_providers.model.selling.terms import TERM_KEYS, read_phase
from storeplan_providers.model.selling.wording import REFERENCE_NAME
from storeplan_providers.model.stores import APPLE

INTRODUCTORY_ID = "introductory"
SUBSCRIBERS = ["new", "existing", "expired"]
_SPENDERS = ["non_spender", "active_spender", "churned_spender"]
_CUSTOM_CODE = IdForm(r"[A-Za-z0-9]{1,64}", "up to 64 letters and digits")
_PLAIN = (
    *("on_sale", "tags", "eligibility", "redemption_limit", "paid_months", "lapsed_months", "wait_months"),
    *("priority", "promoted", "customers", "with_introductory", "auto_renew", "active"),
)


def read_offers(layers: Layers, product: Product) -> tuple[Offer, ...]:
    offers = [offer for offer in (_apple if layers.store is APPLE else _play)(layers, product) if offer]
    first: dict[str, Offer] = {}
    for offer in offers:
        layers.warn_of(audience_fault(offer))
        has_id = offer.kind in ("promotional", "win_back") or layers.store is not APPLE
        if has_id and (other := first.setdefault(offer.id, offer)) is not offer:
            message = f"`{offer.id}` is also the id of the offer at {other.origin}."
            layers.found.error("same-id-twice", message, offer.origin, "Give one of them another id.")
    return tuple(offers)


def ends_introductory(layers: Layers) -> Origin | None:
    if not (said := layers.get("introductory")):
        return None
    if said.value and layers.store.key in said.value:
        said = Declared(said.value[layers.store.key], said.value.at[layers.store.key])
    return said.origin if said.value is None else None


def _apple(layers: Layers, product: Product) -> Iterator[Offer | None]:
    for name, each in layers.named("offer_codes", "The campaign"):
        yield _campaign(each, name, product)
    if product.type != "subscription":
        return
    if introductory := layers.under("introductory", f"The introductory offer of {layers.what}"):
        yield _offer(introductory, "introductory", INTRODUCTORY_ID, product, {})
    for name, each in layers.named("promotional_offers", "The offer"):
        each.check_id(Declared(name, each.origin), "an offer's id", APPLE_ID, "Rename it.")
        yield _offer(each, "promotional", name, product, {"reference_name": name[:64]})
    for name, each in layers.named("win_back_offers", "The offer"):
        each.check_id(Declared(name, each.origin), "an offer's id", APPLE_ID, "Rename it.")
        each.require("paid_months", "3")
        each.require("lapsed_months", "[2, 12]")
        if (lapsed := each.get("lapsed_months")) and lapsed.value != sorted(lapsed.value):
            each.found.error("bad-offer", "`lapsed_months` starts with the least.", lapsed.origin, "Swap the two.")
        yield _offer(each, "win_back", name, product, {"reference_name": name[:64], "priority": "normal"})


def _play(layers: Layers, product: Product) -> Iterator[Offer | None]:
    renews = product.type == "subscription"
    named: list[tuple[OfferKind, Declared, Layers]] = [
        ("play", Declared(name, each.origin), each) for name, each in layers.named("offers", "The offer")
    ]
    if renews and (each := layers.under("introductory", f"The introductory offer of {layers.what}")):
        named.insert(0, ("introductory", each.word("id") or Declared(INTRODUCTORY_ID, each.origin), each))
    for kind, name, each in named:
        each.check_id(name, "an offer's id", PLAY_PART_ID, "Rename it.")
        defaults: dict[str, Json] = {"on_sale": True}
        if renews:
            each.refuse(["redemption_limit"], "is for one-time products")
            defaults["eligibility"] = "new_to_subscription" if kind == "introductory" else "developer"
        else:
            each.refuse(["eligibility", "phases"], "is for subscriptions")
        if "prepaid" in product.fields and product.fields["prepaid"].value:
            message = "A prepaid plan cannot have offers on Google Play."
            each.found.error("bad-offer", message, each.origin, "Remove the offer, or write `play: false` in it.")
        yield _offer(each, kind, name.value, product, defaults)


def _offer(layers: Layers, kind: OfferKind, name: str, product: Product, defaults: Mapping[str, Json]) -> Offer | None:
    fields = layers.values(*_PLAIN) | layers.texts.fields(layers.blocks, REFERENCE_NAME)
    fields |= {key: day for key in ("start", "end") if (day := layers.day(key))}
    if "start" in fields and "end" in fields and fields["end"].value <= fields["start"].value:
        message = f"{layers.what} does not end after it starts."
        layers.found.error("bad-offer", message, fields["end"].origin, "Correct one of the two days.")
    territories, phases = read_territories(layers), _phases(layers, product)
    check_within(layers, territories, product)
    if not all(phases):
        return None
    unsaid = {key: value for key, value in defaults.items() if key not in fields}
    return Offer(kind, name, layers.origin, tuple(filter(None, phases)), territories, fields, unsaid)


def check_within(layers: Layers, territories: Territories | None, product: Product) -> None:
    if territories and product.territories:
        named = set() if territories.everywhere else territories.listed
        if beyond := sorted(named - set(product.territories.among(named))):
            message = f"{layers.what} is for {', '.join(beyond)}, where `{product.key}` is not sold."
            layers.found.error("bad-offer", message, territories.origin, "Make the two `territories` agree.")


def _phases(layers: Layers, product: Product) -> list[Phase | None]:
    if "phases" not in layers:
        return [read_phase(layers, product)]
    layers.refuse(TERM_KEYS, "belongs in one of the `phases`")
    listed = layers.blocks[-1].listed("phases")
    phases = [read_phase(replace(layers, origin=at, stack=[(block, ())]), product) for block, at in listed]
    if phases[1:] and phases[1] and phases[1].mode == "free":
        layers.found.error("bad-offer", "Only the first phase can be a trial.", phases[1].origin, "Put it first.")
    return phases or [None]


def _campaign(layers: Layers, name: str, product: Product) -> Offer | None:
    renews = product.type == "subscription"
    customers = SUBSCRIBERS if renews else _SPENDERS
    defaults: dict[str, Json] = {"customers": customers} | ({"with_introductory": False} if renews else {})
    if not renews:
        layers.refuse(["with_introductory", "auto_renew"], "is for subscriptions")
    if (said := layers.get("customers")) and (wrong := [each for each in said.value if each not in customers]):
        message = f"`{wrong[0]}` is not a kind of customer for this type of product."
        layers.found.error("bad-offer", message, said.origin, f"Use any of {', '.join(customers)}.")
    custom, batches = [], []
    for code, each in layers.named("custom_codes", "The code"):
        each.check_id(Declared(code, each.origin), "a custom code", _CUSTOM_CODE, "Choose another.")
        expires = each.day("expires")
        custom.append(_codes(each, code, expires.value if expires else None))
    for day, each in layers.named("one_time_codes", "The batch"):
        if each.is_day(day, each.origin):
            batches.append(_codes(each, day, day))
    offer = _offer(layers, "code", name, product, defaults)
    return offer and replace(offer, custom_codes=tuple(filter(None, custom)), batches=tuple(filter(None, batches)))


def _codes(layers: Layers, key: str, expires: str | None) -> Codes | None:
    layers.require("count", "500")
    count = layers.get("count")
    return Codes(key, layers.origin, count.value, expires, layers.values("active", "environment")) if count else None
