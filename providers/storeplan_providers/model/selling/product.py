"""One product on one store, apart from its text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from storeplan.api import Declared, Json
from storeplan_providers.model.assets import Assets, Flaw, not_an_image
from storeplan_providers.model.catalogue import Product
from storeplan_providers.model.media import Media
from storeplan_providers.model.periods import days
from storeplan_providers.model.selling.layers import APPLE_ID, PLAY_ID, PLAY_PART_ID, PLAY_SUBSCRIPTION_ID, Layers
from storeplan_providers.model.selling.offers import ends_introductory, read_offers
from storeplan_providers.model.selling.places import read_territories
from storeplan_providers.model.selling.pricing import read_pricing
from storeplan_providers.model.selling.sales import read_sales
from storeplan_providers.model.selling.wording import REFERENCE_NAME
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.text import Rule

PERIODS = {
    "apple": ("P1W", "P1M", "P2M", "P3M", "P6M", "P1Y"),
    "play": ("P1W", "P4W", "P1M", "P2M", "P3M", "P4M", "P6M", "P8M", "P1Y"),
}
_PREPAID_PERIODS = ("P1D", "P3D", *PERIODS["play"])
_SUBSCRIPTION_KEYS = (
    *("period", "group", "level", "existing_subscribers", "introductory", "promotional_offers", "win_back_offers"),
    *("base_plan", "prepaid", "grace_period", "account_hold"),
)
_NOTE = {"note": Rule(4000)}


def read_product(layers: Layers, key: str, assets: Assets) -> Product | None:
    layers.require("type", "subscription`, `consumable`, `non_consumable` or `non_renewing")
    pricing, territories = read_pricing(layers), read_territories(layers)
    if not (kind := layers.get("type")):
        return None
    period = None
    if kind.value == "subscription":
        layers.require("period", "P1M")
        layers.refuse(["purchase_option", "multi_quantity"], "is for one-time products")
        prepaid = layers.get("prepaid")
        period = layers.period("period", _PREPAID_PERIODS if prepaid and prepaid.value else PERIODS[layers.store.key])
    else:
        layers.refuse(_SUBSCRIPTION_KEYS, "is for subscriptions")
    named = layers.word("id") or Declared(key, layers.origin)
    product = Product(
        key, named.value, kind.value, layers.origin, period, None, {}, {}, {}, territories, pricing, None, (), None
    )
    product = _on_apple(layers, product, named, assets) if layers.store is APPLE else _on_play(layers, product, named)
    product = replace(
        product,
        defaults={name: value for name, value in product.defaults.items() if name not in product.fields},
        offers=read_offers(layers, product),
        ends_introductory=ends_introductory(layers),
    )
    return replace(product, sales=read_sales(layers, product))


def _other_id(layers: Layers, example: str) -> str:
    key = layers.store.key
    return f"Give it another there, as in `{key}: {{id: {example}}}`, or leave it out with `{key}: false`."


def _on_apple(layers: Layers, product: Product, named: Declared, assets: Assets) -> Product:
    remedy = _other_id(layers, re.sub(r"[^A-Za-z0-9._]", "_", product.id)[:100])
    layers.check_id(named, "a product's id", APPLE_ID, remedy)
    if "-" in product.id:
        message = f"`{product.id}` holds `-`, which Apple's help allows in an id but its API has refused."
        layers.found.warn("doubtful-id", message, named.origin, remedy)
    fields = layers.values("level", "family_sharing", "on_sale") | layers.texts.fields(layers.blocks, REFERENCE_NAME)
    if product.type == "subscription":
        layers.require("group", "Pro")
    elif product.type != "non_consumable" and "family_sharing" in fields and fields["family_sharing"].value:
        layers.refuse(["family_sharing"], "is for subscriptions and non-consumables")
    screenshot = None
    if review := layers.under("review"):
        if note := layers.texts.fields(review.blocks, _NOTE):
            fields["review_note"] = note["note"]
        if block := next((block for block in reversed(review.blocks) if "screenshot" in block), None):
            screenshot = Declared(False, block.at["screenshot"])
            if block["screenshot"]:
                screenshot = assets.fields(block, "screenshot", layers.what, 1, _screenshot_flaws)["files"]
    # Reference names have to differ, and the end of a long id is where it differs.
    defaults = {"reference_name": product.id[-64:]}
    return replace(product, group=layers.word("group"), fields=fields, defaults=defaults, screenshot=screenshot)


def _screenshot_flaws(media: Media) -> Iterator[Flaw]:
    if flaw := not_an_image(media):
        yield flaw
    elif min(media.size) < 640:
        remedy = "Use a screenshot of the size that the app's listing takes."
        yield Flaw("wrong-size", f"is {media.pixels}, which is small for a review screenshot", remedy, certain=False)


def _on_play(layers: Layers, product: Product, named: Declared) -> Product:
    renews = product.type == "subscription"
    remedy = _other_id(layers, re.sub(r"[^a-z0-9._]", "_", product.id.lower())[-40:].lstrip("._"))
    layers.check_id(named, "a product's id", PLAY_SUBSCRIPTION_ID if renews else PLAY_ID, remedy)
    fields = layers.values("on_sale", "prepaid", "legacy_compatible", "multi_quantity", "tags")
    if plan := layers.word("base_plan" if renews else "purchase_option"):
        layers.check_id(plan, "a base plan's id" if renews else "a purchase option's id", PLAY_PART_ID, "Rename it.")
        fields["plan"] = plan
    if product.period:
        fields |= _recovery(layers, days(product.period.value))
    defaults: dict[str, Json] = {"plan": product.period.value.lower() if product.period else "buy", "on_sale": True}
    return replace(product, fields=fields, defaults=defaults)


def _recovery(layers: Layers, period_days: int) -> dict[str, Declared]:
    """The time that a subscriber whose payment failed is given. Google Play takes it in days."""
    fields, total = {}, 0
    for key, most in (("grace_period", min(30, period_days)), ("account_hold", 60)):
        if said := layers.period(key):
            total += (length := days(said.value))
            fields[key] = Declared(f"P{length}D", said.origin)
            if length > most:
                layers.found.error(
                    "bad-period", f"`{key}` can be at most {most} days here.", said.origin, "Shorten it."
                )
    if len(fields) == 2 and not 30 <= total <= 60:
        message = f"`grace_period` and `account_hold` make {total} days, and Google Play takes 30 to 60."
        layers.found.error("bad-period", message, fields["account_hold"].origin, "Change one of them.")
    return fields
