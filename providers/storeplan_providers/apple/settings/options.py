"""What a pre-order's want carries besides its date."""

from typing import NotRequired

from storeplan.api import WantOptions


class PreOrderOptions(WantOptions):
    stays: NotRequired[bool]  # The app's `territories` include this one, so it stays available without the pre-order.
    everywhere: NotRequired[bool]  # The manifest has `pre_orders: {all: DATE}`.
