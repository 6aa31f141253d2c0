"""What the stores never take back, for `undo` to say."""

from storeplan.api import Want
from storeplan.plugins import kinds
from storeplan_providers.play.products.offered import Offered

_ID = "A product's id is taken for good. To stop selling it, take it off sale."
_SUBMITTED = "It was sent to review. While that lasts, `storeplan withdraw` takes it out."
_MIGRATED = "Subscribers who were moved to the higher price have been told so, and may have left."
_UPLOADED = "An uploaded build stays in the store."
_RELEASED = "Those who have the release keep it. `storeplan halt` stops a staged rollout."
_SALE = "To call a sale off, give it `active: false`. To change it back, edit its line under `sales`."
_RESCHEDULED = "Put the old `price_start` or `existing_subscribers` back by hand, before the price starts."

_CREATED = {"apple.product": _ID, "play.product": _ID}
# By kind, and by kind and field.
_ALWAYS = {
    "apple.submission": _SUBMITTED,
    "apple.beta_review": "It was sent to beta review.",
    "apple.build": _UPLOADED,
    "apple.accessibility_label": "A published declaration stays until another is published.",
    "play.ladder": "Its rungs stay approved. To stop climbing, write the share that it is to stay at as `rollout`.",
    "apple.price sales": _SALE,
    "apple.introductory_offer sales": _SALE,
    "apple.price schedule": _RESCHEDULED,
    "apple.subscription_price schedule": _RESCHEDULED,
    "play.release build": _RELEASED,
    "play.release rollout": _RELEASED,
    "play.product_price migration": _MIGRATED,
    "play.product_price removed_sales": "Put the sale's lines back, and the next apply turns it on again.",
}


def lasting(want: Want, field: str, created: bool) -> str:
    """The kind's own answer. The tables above stand in for the kinds that do not state theirs yet."""
    kind = kinds(want.address.split("/")[1])[want.kind]
    if created:
        own = kind.why_creation_lasts(want)
    else:
        own = kind.why_change_lasts(want, field) if field else kind.lasting_side_effect(want)
    if own:
        return own
    if created and isinstance(want.source, Offered):
        return f"An offer stays in the store. To end it, write `{'active' if want.source.sale else 'on_sale'}: false`."
    if created:
        return _RELEASED if want.kind == "play.release" else _CREATED.get(want.kind) or _ALWAYS.get(want.kind, "")
    if field:
        return _ALWAYS.get(want.kind) or _ALWAYS.get(f"{want.kind} {field}", "")
    migrates = want.kind == "apple.subscription_price" and want.options.get("existing_subscribers") == "migrate"
    return "If the price rose, existing subscribers have been told so, and may have left." * migrates
