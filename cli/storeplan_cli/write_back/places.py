"""Where each kind's fields may stand in a manifest.

A field whose origin is its own key or text file needs no entry to be edited in place. An entry says where to override
it when that place is shared, is a template's, or is no YAML at all.
"""

from collections.abc import Iterator
from string import Formatter

from storeplan.api import Json, Map, Want
from storeplan.core.edit import Edit
from storeplan_cli.merging import spelling
from storeplan_cli.yaml_edit import Keys
from storeplan_providers.model.play_slots import SLOTS
from storeplan_providers.model.stores import STORES

_LISTING = (
    "listing/locales/{locale}",
    "listing/locales/{locale}/{store}",
    "listing/{store}/locales/{locale}",
    "listing/locales/{locale}/{store}/{platform}",
    "listing/{store}/locales/{locale}/{platform}",
)
_PRODUCT = ("products/{product}/{store}",)
_PRODUCT_TEXT = ("products/{product}/locales/{locale}/{store}", "products/{product}/{store}/locales/{locale}")
_PAGE_LOCALE = ("apple/pages/{page}/locales/{locale}",)
_TREATMENT = "apple/tests/{test}/treatments/{treatment}"
_EVENT_LOCALE = ("apple/events/{event}/locales/{locale}",)
_EXTENSION = "apple/signing/extensions/{identifier}"
_APP_OR_PRODUCT = (*_PRODUCT, "{store}")

# The blocks under `apps.APP`, in the order in which they are tried. A `{name}` is one of the want's keys, and a block
# is passed over if the want lacks that key.
BLOCKS: dict[str, tuple[str, ...]] = {
    "apple.app": ("apple",),
    "apple.categories": ("apple/categories",),
    "apple.age_rating": ("apple/age_rating",),
    "apple.version": ("apple", "apple/{platform}"),
    "apple.review": ("apple/review", "apple/{platform}/review"),
    "apple.info": _LISTING,
    "apple.listing": _LISTING,
    "apple.screenshots": _LISTING,
    "apple.previews": _LISTING,
    "apple.group_text": ("groups/{group}/locales/{locale}",),
    "apple.product": _PRODUCT,
    "apple.product_text": _PRODUCT_TEXT,
    "apple.review_screenshot": _PRODUCT,
    "apple.availability": _APP_OR_PRODUCT,
    "apple.price": _APP_OR_PRODUCT,
    "apple.subscription_price": _PRODUCT,
    "apple.introductory_offer": ("products/{product}/apple/introductory",),
    "apple.promotional_offer": ("products/{product}/promotional_offers/{offer}",),
    "apple.win_back_offer": ("products/{product}/win_back_offers/{offer}",),
    "apple.offer_code": ("products/{product}/offer_codes/{offer}",),
    "apple.grace_period": ("apple/grace_period",),
    "apple.beta_info": ("apple/testflight/locales/{locale}",),
    "apple.beta_details": ("apple/testflight/review",),
    "apple.beta_group": ("apple/testflight/groups/{group}",),
    "apple.bundle_id": ("apple/signing", _EXTENSION),
    "apple.capabilities": ("apple/signing/capabilities", f"{_EXTENSION}/capabilities"),
    "apple.pre_order": ("apple/pre_orders",),
    "apple.accessibility": ("apple/accessibility/{device}",),
    "apple.webhook": ("apple/webhooks/{webhook}",),
    "apple.server_notifications": ("apple/server_notifications",),
    "apple.page": ("apple/pages/{page}",),
    **dict.fromkeys(("apple.page_text", "apple.page_screenshots", "apple.page_previews"), _PAGE_LOCALE),
    **dict.fromkeys(("apple.test", "apple.test_run"), ("apple/tests/{test}",)),
    "apple.test_treatment": (_TREATMENT,),
    **dict.fromkeys(("apple.test_screenshots", "apple.test_previews"), (f"{_TREATMENT}/locales/{{locale}}",)),
    "apple.event": ("apple/events/{event}",),
    **dict.fromkeys(("apple.event_text", "apple.event_media"), _EVENT_LOCALE),
    "play.details": ("play",),
    "play.listing": _LISTING,
    "play.images": _LISTING,
    "play.product": _PRODUCT,
    "play.product_locale": _PRODUCT_TEXT,
    "play.product_price": _PRODUCT,
    "play.offer": tuple(
        f"products/{{product}}/play/{block}" for block in ("offers/{offer}", "introductory", "sales/{offer}")
    ),
    "play.track": ("play/tracks/{track}",),
    "ads.campaign": ("ads/campaigns/{campaign}",),
    "ads.ad_group": ("ads/campaigns/{campaign}/ad_groups/{ad_group}",),
    "ads.keyword": ("ads/campaigns/{campaign}/ad_groups/{ad_group}/keywords/{match}/{keyword}",),
    "revenuecat.offering": ("revenuecat/offerings/{offering}",),
}
# The keys inside such a block, by kind and field, where they are not the field's name.
LEAVES: dict[tuple[str, str], str] = {
    ("apple.screenshots", "files"): "screenshots/{slot}",
    ("apple.previews", "files"): "previews/{slot}",
    **{
        (f"apple.{owner}_{sort}", "files"): f"{sort}/{{slot}}"
        for owner in ("page", "test")
        for sort in ("screenshots", "previews")
    },
    ("apple.event_media", "files"): "{slot}",
    ("apple.review_screenshot", "files"): "review/screenshot",
    ("apple.product", "review_note"): "review/note",
    ("apple.pre_order", "release_date"): "{territory}",
    ("play.images", "files"): "screenshots/{slot}",
    **{("play.details", f"contact_{name}"): f"contact/{name}" for name in ("email", "phone", "website")},
}
# How a manifest says "none", by kind, where that is not `null`.
NOTHING: dict[str, Json] = {"apple.capabilities": False, "play.track": []}
_ON_BOTH_STORES = ("name", "description", "release_notes")


def leaf(edit: Edit) -> Keys:
    want = edit.want
    if want.kind == "play.images" and (single := SLOTS[want.key["slot"]].key):
        return (single,)
    return _filled(LEAVES.get((want.kind, edit.spec.name), edit.spec.name), dict(want.key))


def blocks(want: Want, field: str, tree: Map) -> Iterator[Keys]:
    """From the top of the manifest."""
    name, store = want.address.split("/")[:2]
    app, names = tree["apps"][name], {"store": store, **want.key}
    patterns = list(BLOCKS.get(want.kind, ()))
    if patterns == list(_LISTING):
        # Each of these would fail its trial, which takes time.
        if want.key.get("written_as", want.key["locale"]) not in app.child("listing").child("locales"):
            patterns = [each for each in patterns if not each.startswith("listing/locales")]
        elif field in _ON_BOTH_STORES and STORES.keys() <= app.keys():
            del patterns[0]
    for pattern in patterns:
        if all(key in names for _, key, _, _ in Formatter().parse(pattern) if key):
            yield "apps", name, *_filled(pattern, names | _locale(want, pattern, names, app))


def _locale(want: Want, pattern: str, names: dict[str, str], app: Map) -> dict[str, str]:
    """A locale goes by the name that its mapping already has for it."""
    above, named, _ = pattern.partition("/{locale}")
    if not named:
        return {}
    for key in _filled(above, names):
        app = app.child(key)
    code = want.key["locale"]
    return {"locale": spelling(code, app, STORES[names["store"]]) or want.key.get("written_as", code)}


def _filled(pattern: str, names: dict[str, str]) -> Keys:
    return tuple(part.format_map(names) for part in pattern.split("/"))
