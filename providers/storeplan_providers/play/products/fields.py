"""Fields that Play's price and offer kinds compare in a way of their own."""

from dataclasses import dataclass

from storeplan.api import Approval, Field, FieldShape, Json
from storeplan_providers.model.price_table import Prices


@dataclass(frozen=True)
class Task(Field):
    """Names work that the other fields call for. Nobody sets it in a console, so it never needs `overwrite`."""

    def alike(self, live: Json, known: Json) -> bool:
        return True


@dataclass(frozen=True)
class TaskWithPrices(Task):
    """Its detail has a row for each territory."""

    shape = FieldShape.PRICES


@dataclass(frozen=True)
class AmountsOff(Prices):
    """A jump is judged by what customers pay, which the amounts alone do not tell."""

    asks = (Approval.PRICE,)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PRICE}
