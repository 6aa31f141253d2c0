"""Which changes spend more."""

from decimal import Decimal

from storeplan.api import Approval, Field, Json
from storeplan_providers.model.money import Money


class Amount(Field):
    """A budget or a bid."""

    asks = (Approval.PRICE, Approval.PRICE_JUMP)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        """Where there was no amount before, the kind decides. A first bid, say, is compared with the ad group's."""
        return for_rise(live, wanted) if live and wanted else set()


class Status(Field):
    asks = (Approval.PRICE,)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PRICE} if wanted == "enabled" else set()

    def fills(self, live: Json, wanted: Json) -> bool:
        """Everything starts enabled, so pausing needs `overwrite` only if someone has enabled it since a pause."""
        return live in (None, wanted) or wanted == "paused"


def for_rise(old: str | None, new: str) -> set[Approval]:
    if old is None:
        return {Approval.PRICE}
    if number(new) > number(old) * Decimal("1.5"):
        return {Approval.PRICE, Approval.PRICE_JUMP}
    return {Approval.PRICE} if number(new) > number(old) else set()


def number(amount: str) -> Decimal:
    return Money.of(amount).amount


def shown(money: Json, currency: str) -> str | None:
    return str(Money(Decimal(money["amount"]), currency)) if money and money.get("amount") else None


def wire(amount: str) -> Json:
    money = Money.of(amount)
    return {"amount": money.number, "currency": money.currency}
