"""For the first `pull`: arranges what the App Store sells as a manifest would say it."""

from collections.abc import Sequence

from storeplan.api import Layout, Map, Pulled, PulledApp, Target, Values, put_at
from storeplan_providers.model.money import Money
from storeplan_providers.model.stores import APPLE

_NEEDING_TERRITORIES = {"price", "prices", "promotional_offers", "win_back_offers", "offer_codes"}


def arrange_products(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """Writes as if the app were on the App Store alone. `PulledProducts` then joins that with the other stores."""
    from storeplan_providers.model.selling.pulling import PulledProducts  # Only `pull` needs it.

    values: Values = {APPLE.key: {}, "groups": {}, "products": {}}
    for each in pulled:
        if _can_be_declared(each, values):
            _put(values, each, app.layout_of(each.want))
    for product in values["products"].values():
        if "territories" not in product and product.keys() & _NEEDING_TERRITORIES:
            product["territories"] = []  # With no such line, an apply would put it on sale everywhere.
    values["products"] = dict(sorted(values["products"].items()))
    _drop_needless(values[APPLE.key], values["products"])
    app.joint(PulledProducts).add(target, {name: part for name, part in values.items() if part})


def _can_be_declared(pulled: Pulled, values: Values) -> bool:
    """`values` has what was pulled before it, which includes its parents."""
    key = pulled.want.key
    if key.get("type") == "subscription" and "period" not in key:
        return False
    if "/" in key.get("group", "") or "/" in key.get("offer", "") or key.get("offer") == "introductory":
        return False  # These names could not stand in an address.
    if "code" in key or "day" in key:
        return key["offer"] in values["products"].get(key["product"], {}).get("offer_codes", {})
    return True


def _put(values: Values, pulled: Pulled, layout: Layout) -> None:
    want, fields = pulled.want, dict(pulled.values)
    if "product" in want.key:
        product = values["products"].setdefault(want.key["product"], {})
    elif "group" in want.key:
        values["groups"].setdefault(want.key["group"], {"locales": {}})
    if "product" in want.key and "locale" in want.key and fields and not APPLE.locales.knows(want.key["locale"]):
        fields[APPLE.key] = {"locale": want.key["locale"]}
    # A subscription's sales are read with its introductory offer, but they stand beside that.
    sales = fields.pop("sales", None) if "product" in want.key else None
    for name, value in fields.items():
        keys = (*_shared_block(pulled, layout), *layout.keys_of(want, name))
        put_at(values, keys, layout.as_written(want, name, value))
    if sales:
        product["sales"] = sales


def _shared_block(pulled: Pulled, layout: Layout) -> tuple[str, ...]:
    """The layout's first block. A product's values go above its `apple:` block, since there is no other store yet."""
    for pattern in layout.blocks:
        if keys := layout.filled(pattern.replace("/{store}", ""), pulled.want, Map(pulled.want.origin)):
            return keys
    return (APPLE.key,)


def _drop_needless(own: Values, products: Values) -> None:
    """Most apps are free and on sale everywhere, which needs no line. `own` is the app's `apple:` block."""
    if "price" in own and not Money.of(own["price"]).amount:
        for name in ("price", "prices", "base_territory", "sales"):
            own.pop(name, None)
    if own.get("territories") == "all":
        del own["territories"]
    promoted = [each if isinstance(each, str) else each["product"] for each in own.get("promoted", ())]
    if not products.keys() >= set(promoted):
        del own["promoted"]  # Without one of its products, the list would change the order.
