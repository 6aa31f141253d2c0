"""All that `pull` writes about selling: the stores' products as one list, and RevenueCat's view of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from storeplan.api import Diagnostic, Target
from storeplan.core.want import Pulled
from storeplan.manifest.load import load
from storeplan_cli.pulled import apple_products, play_products
from storeplan_cli.pulled.products import Entry, Existing, declarations, paired, sold_on
from storeplan_cli.pulled.revenuecat_products import Paywalls
from storeplan_cli.pulled.trial import passing
from storeplan_cli.pulled.values import Block
from storeplan_providers.model.paying.repricing import territories
from storeplan_providers.model.products import catalogue
from storeplan_providers.model.stores import APPLE, STORES

_FRAGMENTS = {"apple": apple_products.fragment, "play": play_products.fragment}


def existing_app(root: Path, name: str) -> Existing:
    manifest = load(root) if root.is_file() else None
    if not manifest or name not in manifest.tree.child("apps"):
        return Existing()
    sold = {key: own.products for key, store in STORES.items() if (own := catalogue(manifest, name, store))}
    return Existing(manifest.tree["apps"][name], sold)


def add_selling(app: Block, targets: Sequence[Target], pulled: Sequence[Pulled], old: Existing) -> list[Diagnostic]:
    """Adds to `app`, which is what goes under `apps.APP`. Returns a warning for each thing that had to be left out."""
    stores = [each for each in targets if each.store in STORES]
    fragments, warnings = {}, []
    for target in stores:
        own = [each for each in pulled if each.want.address.startswith(f"{target.address}/")]
        fragments[target.store] = _FRAGMENTS[target.store](own)
        warnings += passing(target, fragments[target.store])
    paywalls = Paywalls(pulled, {each.store: each.identifier for each in stores})
    sold = [each for store, fragment in fragments.items() for each in sold_on(store, fragment)]
    paywalls.settle_types(sold)
    entries = paired(sold, old, paywalls.offered_together())
    products = declarations(entries, old, fragments)
    for store, fragment in fragments.items():
        app[store] |= fragment.get(store, {})
        app |= {key: value for key, value in fragment.items() if key not in (store, "products")}
    _rename_promoted(app, entries)
    for target in (each for each in targets if each not in stores):
        warnings += _add_revenuecat(app, products, *paywalls.fragment(entries), target, old)
    warnings += _pinned(products)
    if products:
        app |= {"products": products} | ({"revenuecat": app.pop("revenuecat")} if "revenuecat" in app else {})
    return warnings


def _pinned(products: Block) -> list[Diagnostic]:
    """A live price that is not today's conversion of the base gets a pin, also where only the rates have moved."""
    notes = []
    for key, block in products.items():
        blocks = [block, *(block[store] for store in STORES if block.get(store))]
        pins = [territory for each in blocks for territory in each.get("prices", ())]
        if pins and any("price" in each for each in blocks):
            message = (
                f"`{key}` has its price pinned under `prices` in {territories(sorted(set(pins)))}. "
                "Those are not what the store converts the base price to today, and will not follow a new one."
            )
            remedy = (
                "Remove those that nobody set on purpose: they stay as they are until the base changes. "
                "`storeplan prices adjust` moves the base and the pins together."
            )
            notes.append(Diagnostic("pinned-prices", message, None, remedy, "warning"))
    return notes


def _add_revenuecat(
    app: Block, products: Block, block: Block | None, gains: Mapping[str, Block], target: Target, old: Existing
) -> list[Diagnostic]:
    if block is None:
        message = f"The RevenueCat project has no app for `{target.app}`, so nothing was pulled from it."
        return [Diagnostic("not-pulled", message, None, "Check that the key is the right project's.", "warning")]
    declared = old.tree.child("products")
    for key, gain in gains.items():
        # What the manifest already asks of RevenueCat is a change that is still to be applied.
        if key in declared and "revenuecat" in old.tree and gain.get("revenuecat") is False:
            continue
        if gain:
            products.setdefault(key, {}).update(gain)
    kept = {key: value for key, value in block.items() if value is not False or "revenuecat" not in old.tree}
    app["revenuecat"] = ({"account": target.account} if target.account else {}) | kept
    return []


def _rename_promoted(app: Block, entries: Mapping[str, Entry]) -> None:
    keys = {entry[APPLE.key].key: key for key, entry in entries.items() if APPLE.key in entry}
    if promoted := app.get(APPLE.key, {}).get("promoted"):
        app[APPLE.key]["promoted"] = [
            each | {"product": keys[each["product"]]} if isinstance(each, dict) else keys[each] for each in promoted
        ]
