"""From an app's catalogue to the resources that it wants on the App Store."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from storeplan.api import Declared, Json, Origin, Want
from storeplan_providers.apple.products.declared_offers import offer_wants
from storeplan_providers.apple.products.declared_terms import priced, sold
from storeplan_providers.model.apps import App
from storeplan_providers.model.catalogue import Catalogue, Fields, Group, Product, Promoted, Wording


def product_wants(app: App, catalogue: Catalogue) -> Iterator[Want]:
    if catalogue.territories:
        fields, options = sold(catalogue.territories)
        yield replace(app.want("availability", "availability", fields, {}), options=options)
    if catalogue.pricing:
        fields, options = priced(catalogue.pricing, with_base=True)
        yield replace(app.want("price", "price", fields, {}), options=options)
    if catalogue.grace_period:
        yield app.want("grace_period", "grace-period", catalogue.grace_period, {})
    for group in catalogue.groups:
        yield from _group(app, group)
    for product in catalogue.products:
        yield from _product(app, product)
    if catalogue.promoted and catalogue.promoted_at:
        yield _promoted(app, catalogue.promoted, catalogue.promoted_at)


def _locales(app: App, kind: str, path: str, key: Mapping[str, str], locales: Mapping[str, Wording]) -> Iterator[Want]:
    for code, wording in locales.items():
        if wording.fields:
            yield app.want(kind, f"{path}/locale/{code}", wording.fields, {**key, **wording.key}, wording.origin)


def _group(app: App, group: Group) -> Iterator[Want]:
    path, key = f"group/{group.name}", {"group": group.name}
    yield app.want("group", path, {}, key, group.origin)
    yield from _locales(app, "group_text", path, key, group.locales)
    if group.defaults:
        code = group.defaults["locale"]
        want = app.want("group_text", f"{path}/locale/{code}", {}, key | {"locale": code}, group.origin)
        yield replace(want, options={"name": group.defaults["name"]})


def _product(app: App, product: Product) -> Iterator[Want]:
    renews, path = product.type == "subscription", f"product/{product.key}"
    identity = {"id": Declared(product.id, product.origin), "type": Declared(product.type, product.origin)}
    if renews:
        if not (product.period and product.group):
            return
        identity |= {"period": product.period, "group": product.group}
    key = {"product": product.key, **{name: declared.value for name, declared in identity.items()}}

    def want(kind: str, below: str, fields: Fields, options: Mapping[str, Json]) -> Want:
        origin = None if fields else product.origin
        return replace(app.want(kind, path + below, fields, key, origin), options=options)

    yield (own := want("product", "", {**identity, **product.fields}, product.defaults))
    yield from _locales(app, "product_text", path, key, product.locales)
    if product.screenshot and product.screenshot.value:
        yield want("review_screenshot", "/screenshot", {"files": product.screenshot}, {})
    if product.territories or product.pricing or product.offers:
        yield want("availability", "/availability", *sold(product.territories))
    if product.pricing:
        yield want("subscription_price" if renews else "price", "/price", *priced(product.pricing, not renews))
    yield from offer_wants(app, product, own)


def _promoted(app: App, promoted: tuple[Promoted, ...], origin: Origin) -> Want:
    fields = {"products": Declared([each.product.id for each in promoted], origin)}
    for name in ("enabled", "visible"):
        if said := {each.product.id: each.fields[name].value for each in promoted if name in each.fields}:
            fields[name] = Declared(said, origin)
    options = {"keys": {each.product.id: each.product.key for each in promoted}}
    return replace(app.want("promoted", "promoted", fields, {}), options=options)
