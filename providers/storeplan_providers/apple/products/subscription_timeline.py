"""A subscription's prices as the store has them: a row for each territory and day from which a price holds."""

from storeplan.api import Once
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products.timelines import PriceRow, Timelines, amount_of, entries
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.calendar import Calendar, Existing, Stretch
from storeplan_providers.model.paying.moves import is_cut, is_rise


def listed_prices(view: AppleView, product: Row) -> Once[list[PriceRow]]:
    return entries(view, product, f"{product.path}/prices", tiers=True)


def calendars_of(lines: Timelines, today: str) -> dict[str, Calendar]:
    return {territory: _calendar([each for each in line if each.point], today) for territory, line in lines.items()}


def _calendar(line: list[PriceRow], today: str) -> Calendar:
    begun = [entry for entry in line if (entry.start or "") <= today]
    first = max(len(begun) - 1, 0)
    regular = []
    for at in range(first, len(line)):
        entry = line[at]
        existing = _existing(line[at - 1], entry) if at else None
        regular.append(Stretch(amount_of(entry), entry.start, None, existing, entry.proceeds))
    return Calendar(tuple(regular), older=_older(begun))


def _existing(before: PriceRow, entry: PriceRow) -> Existing | None:
    """A row does not say whom it reaches. The row before it says whether its subscribers keep it."""
    if is_cut(amount_of(before), amount_of(entry)):
        return "migrate"
    if is_rise(amount_of(before), amount_of(entry)):
        return "keep" if before.preserved else "migrate"
    return None


def _older(begun: list[PriceRow]) -> tuple[str, ...]:
    """The preserved prices, less those that a later cut has brought down."""
    kept = (
        amount_of(entry)
        for at, entry in enumerate(begun[:-1])
        if entry.preserved and all(is_rise(amount_of(entry), amount_of(later)) for later in begun[at + 1 :])
    )
    return tuple(dict.fromkeys(kept))
