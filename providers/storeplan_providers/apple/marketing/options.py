"""What the wants of pages and events carry besides their fields."""

from typing import NotRequired

from storeplan.api import WantOptions


class PageOptions(WantOptions):
    locale: NotRequired[str]  # The first of the page's locales. Apple creates a page only together with one.


class EventOptions(WantOptions):
    locales: NotRequired[list[str]]  # All that are declared. A new event's primary locale is chosen from them.
