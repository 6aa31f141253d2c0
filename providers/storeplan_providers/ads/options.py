"""What the wants of Apple Ads carry besides their fields."""

from typing import NotRequired

from storeplan.api import WantOptions


class AdsOptions(WantOptions):
    currency: NotRequired[str]  # Of a declared want: the currency that the manifest gives the account.
    promotes: NotRequired[str]  # Of a surveyed want: Apple's id of the app that its campaign is for.
