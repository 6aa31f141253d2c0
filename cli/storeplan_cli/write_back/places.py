"""Where each kind's fields may stand in a manifest.

A field whose origin is its own key or text file needs no entry to be edited in place. An entry says where to override
it when that place is shared, is a template's, or is no YAML at all.
"""

from collections.abc import Iterator

from storeplan.api import NO_BLOCK, Json, Keys, Layout, Map, Want
from storeplan.core.edit import Edit
from storeplan.plugins import kinds
from storeplan_providers.model.layouts import ByLocale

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
    **{
        (f"apple.{owner}_{sort}", "files"): f"{sort}/{{slot}}"
        for owner in ("page", "test")
        for sort in ("screenshots", "previews")
    },
    ("apple.event_media", "files"): "{slot}",
    ("apple.review_screenshot", "files"): "review/screenshot",
    ("apple.product", "review_note"): "review/note",
    ("apple.pre_order", "release_date"): "{territory}",
}
# How a manifest says "none", by kind, where that is not `null`.
NOTHING: dict[str, Json] = {"apple.capabilities": False, "play.track": []}


def layout_of(want: Want) -> Layout:
    """The kind's own. The tables above stand in for the kinds that do not state theirs yet."""
    layout = kinds(want.address.split("/")[1])[want.kind].layout
    if layout is not NO_BLOCK:
        return layout
    keys = {field: path for (kind, field), path in LEAVES.items() if kind == want.kind}
    one_file = want.kind in ("apple.event_media", "apple.review_screenshot")
    return ByLocale(*BLOCKS.get(want.kind, ()), keys=keys, one_file=one_file, nothing=NOTHING.get(want.kind))


def leaf(edit: Edit) -> Keys:
    return layout_of(edit.want).keys_of(edit.want, edit.spec.name)


def blocks(want: Want, field: str, tree: Map) -> Iterator[Keys]:
    """From the top of the manifest."""
    name = want.address.partition("/")[0]
    for keys in layout_of(want).blocks_of(want, field, tree["apps"][name]):
        yield "apps", name, *keys
