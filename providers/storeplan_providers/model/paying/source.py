"""What a store's price kinds tell the commands that read prices outside a plan."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from storeplan.api import Want
from storeplan_providers.model.paying.calendar import Calendars
from storeplan_providers.model.paying.rates import Rates


@runtime_checkable
class PriceSource(Protocol):
    """Each method only reads, opens no edit, and gives nothing for a product that the store does not have."""

    async def calendars(self, view: Any, want: Want) -> Calendars:
        """Every territory in which the product has a price, converted ones included, with its sales and proceeds."""

    async def converted(self, view: Any, want: Want, base: str, amount: str) -> Mapping[str, str]:
        """The prices that the store would give the other territories today, for that amount in the territory `base`."""

    async def rates(self, view: Any, want: Want) -> Rates:
        """The store's own exchange rates of today."""
