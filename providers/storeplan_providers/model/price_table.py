"""Prices by territory as one field, and which of them a change moves. Both stores compare prices through this."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from storeplan.api import Approval, Block, FieldShape, Json, Table, Want
from storeplan_providers.model.paying.moves import Move, detail
from storeplan_providers.model.paying.repricing import out_of_step

Amounts = Mapping[str, str]  # From a two-letter territory to canonical money, such as "39.99 USD".

NO_CHOICE = Block(
    "The price rises, and the manifest does not say what existing subscribers are to pay.",
    "Add `existing_subscribers: keep` or `migrate` to the product.",
)


@dataclass(frozen=True)
class Prices(Table):
    """Declared: the territories that the manifest fixes. In `Seen.resolved`: the whole table afterwards."""

    essential: bool = True

    shape = FieldShape.PRICES

    asks: ClassVar[tuple[Approval, ...]] = (Approval.PRICE, Approval.PRICE_JUMP)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        jumps = any(abs(new - old) * 2 > old for old, new in _moves(live, wanted))
        return {Approval.PRICE, *([Approval.PRICE_JUMP] * jumps)}

    def carried(self, live: Json, declared: Json) -> Json:
        return {territory: amount for territory, amount in live.items() if declared and territory not in declared}

    def derives_rest(self, want: Want) -> bool:
        """Without a base price, only the territories under `prices` are managed."""
        return self.name == "prices" and bool(want.options.get("base") or any(want.options.get("bases", ())[:1]))

    def unlike_derived(self, want: Want, live: Json, wanted: Json) -> Json:
        if self.name != "prices" or not (base := want.options.get("base")):
            return {}
        converted = {each: amount for each, amount in wanted.items() if each not in want.values["prices"]}
        return {each: live[each] for each in out_of_step(live, converted, base, wanted.get(base))}

    def rows(self, live: Json, wanted: Json) -> Json:
        return detail(Move(each, amount, wanted.get(each, "converted from the base")) for each, amount in live.items())


def to_derive(live: Amounts, fixed: Amounts, base: str | None, sold_in: Collection[str], reconvert: bool) -> set[str]:
    """The territories whose price has to be converted from the base now.

    While the base territory has its declared price, the others count as done whatever exchange rates have become. That
    needs no state, provided that a write which takes several requests sets the base territory last.
    """
    if base is None:
        return set()
    free = set(sold_in) - fixed.keys()
    return free if reconvert or live.get(base) != fixed[base] else free - live.keys()


def _moves(live: Amounts, wanted: Amounts) -> list[tuple[Decimal, Decimal]]:
    """Amounts in two currencies cannot be compared."""
    pairs = (
        (old.split(), wanted[territory].split()) for territory, old in live.items() if wanted.get(territory, old) != old
    )
    return [(Decimal(old[0]), Decimal(new[0])) for old, new in pairs if old[1] == new[1]]
