"""Reads the price schedule of an app or a purchase, and works out which rows are regular prices and which are sales.

A "window" is a row that holds for some days only: a sale, or the regular price that keeps a territory out of one.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from storeplan.api import Later, Want
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.products.options import price_options
from storeplan_providers.apple.products.placeholders import unless_placeholder
from storeplan_providers.apple.products.points import amounts
from storeplan_providers.apple.products.sale_days import KnownSale, known_sales, sale_of
from storeplan_providers.apple.products.shop import day, if_future
from storeplan_providers.apple.products.timelines import PriceRow, Timelines, amount_of, entries, last, timelines
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.calendar import Calendar, Stretch
from storeplan_providers.model.paying.moves import is_cut
from storeplan_providers.model.territories import from_apple_code

# A running price with an end is either a sale, or the old price before a scheduled rise. Only its length tells which.
_LONGEST_SALE_DAYS = 92


@dataclass(frozen=True)
class PriceSchedule:
    """Only the prices that were set. Apple derives those of the other territories from the base's, sales included."""

    row: Row | None = None
    base: str | None = None
    lines: Timelines = field(default_factory=dict)  # The regular prices, as if there were no sale.
    windows: Sequence[PriceRow] = ()  # Prices that hold for some days only.
    known: Sequence[KnownSale] = ()
    price_start: str | None = None  # The manifest's. The store cannot show a change that falls within a sale.

    @property
    def table(self) -> dict[str, str]:
        return amounts(last(self.lines))


def _held(view: AppleView, owner: Row) -> Rows:
    name = "appPriceSchedule" if owner.type == "apps" else "iapPriceSchedule"
    return view.children(owner, name, {"include": "baseTerritory"}, single=True)


async def manual_prices(view: AppleView, owner: Row, fresh: bool = False) -> tuple[Row | None, Timelines]:
    """The schedule and its rows, or None if the owner has never had a price."""
    row = await _held(view, owner).first(bool, fresh)
    if row is None:
        return None, {}
    manual = entries(view, owner, f"{row.path}/manualPrices")
    listed = await unless_placeholder(manual.fresh() if fresh else manual.get())
    return (None, {}) if listed is None else (row, timelines(listed))


async def read_schedule(view: AppleView, owner: Row | None, want: Want, fresh: bool = False) -> PriceSchedule:
    row, lines = await manual_prices(view, owner, fresh) if owner else (None, {})
    if owner is None or row is None:
        return PriceSchedule(known=known_sales(view, want, store_has_dates=False))
    if len(lines) > 1 and not row.linked_id("baseTerritory"):
        # The list of purchases cannot include the base territory. With a single price it is obvious, but not here.
        row = await _held(view, owner).first(bool, fresh=True) or row
    has_dates = any(entry.end for line in lines.values() for entry in line)
    known, price_start = known_sales(view, want, has_dates), price_options(want).get("start")
    rises = (
        {price_start, *(price_options(each).get("start") for each in view.earlier(want.address))}
        if has_dates
        else set()
    )
    settled = _set_by_us(view, want) if has_dates and not any(map(if_future, rises)) else {}
    windows = [
        entry
        for line in lines.values()
        for entry in line
        if _is_window(entry, line, known, rises) or _undercuts(entry, line, settled)
    ]
    base = from_apple_code(row.linked_id("baseTerritory")) or next(iter(lines), None)
    return PriceSchedule(row, base, _without(lines, windows, price_start), windows, known, price_start)


def check_listed(schedule: PriceSchedule, want: Want) -> None:
    """Raises `Later` if the schedule's prices are not listed yet. Writing from an empty list would delete them."""
    if schedule.row and not schedule.lines:
        raise Later(f"The store does not list the prices of {want.address} yet. Run this again.")


def _is_window(
    entry: PriceRow, line: list[PriceRow], known: Sequence[KnownSale], rises: Collection[str | None]
) -> bool:
    """Whether the row is a window. `rises` are the days on which our manifests have started a regular price."""
    if entry.end is None:
        return False
    if sale_of(entry, known) and (if_future(entry.start) or entry.end not in rises):
        return True
    if line[-1].end:
        # Apple derives this territory's price afterwards.
        return bool(entry.start or sale_of(entry, known))
    if sale_of(entry, known):
        # It ends on the day of a new regular price. A sale is cheaper than that.
        return is_cut(amount_of(line[-1]), amount_of(entry))
    return _is_dip(entry, entry.end, line, rises)


def _set_by_us(view: AppleView, want: Want) -> dict[str, str]:
    """By territory, the price to which a run of ours has last changed it."""
    found: dict[str, str] = {}
    for run in view.tried(want.address):
        if run.counts and run.done:
            before, after = run.before.get("prices") or {}, run.after.get("prices") or {}
            found |= {territory: amount for territory, amount in after.items() if before.get(territory) != amount}
    return found


def _undercuts(entry: PriceRow, line: list[PriceRow], settled: Mapping[str, str]) -> bool:
    """Whether it is a sale that someone has started at once, which leaves it with no start day.

    In the store, that looks like a price before a rise. It is a sale if the price after it was ours, and had begun.
    """
    if entry.start or not entry.end or entry.end > day(_LONGEST_SALE_DAYS):
        return False
    after = next((amount_of(each) for each in line if each.start == entry.end), None)
    return after is not None and after == settled.get(entry.territory) and is_cut(after, amount_of(entry))


def _is_dip(entry: PriceRow, end: str, line: list[PriceRow], rises: Collection[str | None]) -> bool:
    """Whether it looks like a sale that someone else has made: a lower price between higher ones."""
    later = [each for each in line if (each.start or "") >= end]
    if not any(is_cut(amount_of(each), amount_of(entry)) for each in later):
        return False
    if if_future(entry.start):
        earlier = [each for each in line if each.end and each.end <= str(entry.start)]
        return any(is_cut(amount_of(each), amount_of(entry)) for each in earlier)
    if entry.start is None or end in rises:
        return False
    return (date.fromisoformat(end) - date.fromisoformat(entry.start)).days <= _LONGEST_SALE_DAYS


def _without(lines: Timelines, windows: Collection[PriceRow], price_start: str | None) -> dict[str, list[PriceRow]]:
    """The regular prices: `lines` with the windows taken out, and the gaps closed."""
    taken = set(windows)
    regular = {territory: _closed_up(line, taken, price_start) for territory, line in lines.items()}
    return {territory: line for territory, line in regular.items() if line}


def _closed_up(line: list[PriceRow], windows: Collection[PriceRow], price_start: str | None) -> list[PriceRow]:
    """One territory's regular prices, as if it had no sales.

    For example, the rows 9.99, 4.99 (a sale) and 9.99 become one row of 9.99. If the price after a sale is another, the
    store does not show on which day of the sale it changed. That is then `price_start`, or else the day on which the
    sale ends.
    """
    found: list[PriceRow] = []
    sale_from: str | None = None  # Where the sales began that run right up to this entry. Empty if one is running.
    for before, entry in zip([None, *line], line, strict=False):
        if before not in windows or (before and before.end != entry.start):
            sale_from = None
        if entry in windows:
            if sale_from is None:
                sale_from = if_future(entry.start) or ""
            continue
        follows_on = bool(found) and found[-1].end == (entry.start if sale_from is None else sale_from)
        if follows_on and amount_of(found[-1]) == amount_of(entry):
            found[-1] = found[-1]._replace(end=entry.end)
        elif follows_on and sale_from is not None:
            within = price_start and sale_from <= price_start <= str(entry.start)
            found[-1] = found[-1]._replace(end=price_start if within else entry.start)
            found.append(entry._replace(start=found[-1].end))
        else:
            found.append(entry._replace(start=None) if sale_from == "" else entry)
    return found


async def all_calendars(view: AppleView, owner: Row, schedule: PriceSchedule) -> dict[str, Calendar]:
    """Every territory's prices, including those that Apple derives from the base."""
    if schedule.row is None:
        return {}
    _, manual = await manual_prices(view, owner)
    automatic = await entries(view, owner, f"{schedule.row.path}/automaticPrices").get()
    of_base = [each for each in schedule.windows if each.territory == schedule.base]
    windows = [*schedule.windows, *(each for each in automatic if any(_within(each, sale) for sale in of_base))]
    lines = timelines([*(entry for line in manual.values() for entry in line), *automatic])
    return as_calendars(_without(lines, windows, schedule.price_start), windows)


def _within(entry: PriceRow, window: PriceRow) -> bool:
    starts_within = (if_future(entry.start) or "") >= (if_future(window.start) or "")
    return starts_within and entry.end is not None and entry.end <= str(window.end)


def as_calendars(lines: Mapping[str, list[PriceRow]], windows: Sequence[PriceRow] = ()) -> dict[str, Calendar]:
    def stretch(entry: PriceRow) -> Stretch:
        return Stretch(amount_of(entry), entry.start, entry.end, proceeds=entry.proceeds)

    def calendar(territory: str) -> Calendar:
        regular = Calendar(tuple(map(stretch, lines[territory])))
        own = (stretch(each) for each in windows if each.territory == territory)
        # A window at the regular price only keeps the territory out of the base's sale.
        sales = (each for each in own if is_cut((regular.on(str(each.end)) or each).amount, each.amount))
        return Calendar(regular.regular, tuple(sales))

    return {territory: calendar(territory) for territory in lines}
