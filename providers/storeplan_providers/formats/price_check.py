"""The `check` cell of an exported price, which tells an import whether the price was edited, and from what."""

import hashlib
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

# The letter in front keeps a spreadsheet from reading it as a number.
_WRITTEN = re.compile(r"x([0-9a-f]{6})([0-9a-f]{6})([0-9a-f]{6})")


class Check(NamedTuple):
    """Three short digests, taken when the row was exported."""

    place: str  # The row's app, product, store and territory.
    cell: str  # The amount in the row.
    declared: str  # The manifest's price for that place, if it had one.

    @classmethod
    def of(cls, place: Sequence[str], amount: Decimal | None, declared: str | None) -> "Check":
        return cls(_digest("/".join(place).casefold()), _digest(_plain(amount)), _digest(declared or ""))

    @classmethod
    def read(cls, written: str, place: Sequence[str]) -> "Check | None":
        """None for a row that was not exported. That includes a copied row with another product or territory."""
        match = _WRITTEN.fullmatch(written.casefold())
        return cls(*match.groups()) if match and match[1] == _digest("/".join(place).casefold()) else None

    def held(self, amount: Decimal) -> bool:
        return self.cell == _digest(_plain(amount))

    def was_declared(self, price: str | None) -> bool:
        return self.declared == _digest(price or "")

    def __str__(self) -> str:
        return "x" + "".join(self)


def _plain(amount: Decimal | None) -> str:
    """A spreadsheet may save 9.90 as 9.9."""
    return "" if amount is None else f"{amount.normalize():f}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
