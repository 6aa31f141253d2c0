"""Good endings for prices: 4.99 rather than 5.03."""

from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

from storeplan_providers.model.money import Money, decimals


class Ending(NamedTuple):
    """The amounts that are `rest` more than a multiple of `step`."""

    step: Decimal
    rest: Decimal

    @classmethod
    def written(cls, text: str) -> "Ending":
        """`.99` comes every 1, `9` every 10 and `00` every 100."""
        whole = text.partition(".")[0]
        return cls(Decimal(10) ** (0 if text.startswith("0.") else len(whole)), Decimal(text))

    @classmethod
    def usual(cls, amount: Decimal, currency: str) -> "Ending":
        if amount < 100 and decimals(currency):
            step = Decimal("0.1") if amount < 3 else Decimal("0.5") if amount < 10 else Decimal(1)
            return cls(step, step - Decimal("0.01"))
        if amount < 100:
            return cls(Decimal(1), Decimal(0))
        step = Decimal(10) ** (amount.adjusted() - 1)
        # Amounts in the thousands of units are paid in round figures.
        return cls(step, step - 1 if decimals(currency) and amount < 10_000 else Decimal(0))

    def around(self, amount: Decimal) -> list[Decimal]:
        """The amount's two neighbours with this ending, as far as they are above nothing."""
        below = ((amount - self.rest) / self.step).to_integral_value(ROUND_FLOOR) * self.step + self.rest
        return [each for each in (below, below + self.step) if each > 0]


def moved_by(old: Money, share: Decimal) -> Money:
    """The price with a good ending that is nearest to the move, and never on the other side of the old price."""
    exact = old.amount * (1 + share)
    cents = old.amount % 1
    # From ten up a price keeps its cents, or its lack of them: 199.99 becomes 239.99, and 59 becomes 71.
    keeps_cents = exact >= 10 and (cents > 0 or exact < 100)
    ending = Ending(Decimal(1), cents) if keeps_cents else Ending.usual(exact, old.currency)
    fitting = [each for each in ending.around(exact) if (each - old.amount) * share > 0]
    return Money(min([old.amount, *fitting], key=lambda each: abs(each - exact)), old.currency)
