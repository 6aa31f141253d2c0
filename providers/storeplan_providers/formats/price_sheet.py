"""Finds the prices in a sheet, whether it has a row for each price or a grid of products and territories."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from storeplan.api import BadInput, Diagnostics, Origin, bad_input, did_you_mean, shown
from storeplan_providers.formats.price_check import Check
from storeplan_providers.formats.workbook import readings
from storeplan_providers.model.sheets import TERRITORY_HEADINGS, Convention, SheetRow, column, table
from storeplan_providers.model.territories import territory
from storeplan_providers.model.territory_names import NAMES, named_territory

HEADER = ("app", "product", "store", "territory", "currency", "price", "source", "check")
_HEADINGS = {
    "app": ("app",),
    "product": ("product id", "productid", "product", "sku"),
    "store": ("store",),
    "territory": TERRITORY_HEADINGS,
    "currency": ("currency code", "currency"),
    "check": ("check",),
}
_PRICE_HEADINGS = ("new price", "price", "customer price", "local price", "amount")
_STORES_OWN_CODE = re.compile("[A-Z]{2,3}")
_AMOUNT = re.compile(r"(?P<before>[^0-9.,(−-]*)(?P<number>[.,]?[0-9](?:[0-9.,\s'’]*[0-9])?)(?P<after>[^0-9%-]*)")
_REMARK = re.compile(r"[(\[]([^()\[\]]*)[)\]]\Z")
_NOTHING = ("", "-", "–", "—", "n/a")
_SIGNS = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "₺": "TRY",
    "₽": "RUB",
    "₫": "VND",
    "₪": "ILS",
    "₦": "NGN",
    "₱": "PHP",
    "฿": "THB",
    "₴": "UAH",
    "₸": "KZT",
    "R$": "BRL",
    "US$": "USD",
    "A$": "AUD",
    "AU$": "AUD",
    "C$": "CAD",
    "CA$": "CAD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "NT$": "TWD",
    "S$": "SGD",
    "MX$": "MXN",
    "ZŁ": "PLN",
    "KČ": "CZK",
    "FT": "HUF",
    "RP": "IDR",
    "RM": "MYR",
    "LEI": "RON",
    "R": "ZAR",
    "円": "JPY",
    "RS": "INR PKR LKR",
    "¥": "JPY CNY",
    "KR": "DKK NOK SEK",
    "$": "USD AUD CAD NZD HKD SGD TWD MXN CLP COP",
}


class SheetPrice(NamedTuple):
    """One price of a sheet. `app`, `product` and `store` are as written, or empty."""

    origin: Origin
    app: str
    product: str
    store: str
    territory: str
    amount: Decimal
    currencies: frozenset[str] | None  # Those that its sign or code can mean. None if the sheet gives neither.
    check: Check | None  # None unless the row comes from an export.


class _Column(NamedTuple):
    """A column of prices, and what its heading says about them."""

    at: int
    product: str = ""
    territory: str = ""
    currency: str = ""


@dataclass(frozen=True, slots=True)
class _Layout:
    header: SheetRow
    facts: dict[str, int]  # The columns that say what a row is about, by the keys of `_HEADINGS`.
    prices: list[_Column]
    unread: list[int]  # Columns of a grid whose heading means nothing here.


def read_prices(
    path: Path, sheet: str | None, products: Collection[str], mark: str | None, found: Diagnostics
) -> list[SheetPrice]:
    """Faults in cells go to `found`. `mark` is the decimal mark, if the user has named it.

    `products` has each name in small letters too.
    """
    tables = (table([rows], lambda row: _layout(row, products)) for rows in readings(path, sheet))
    if not (present := list(filter(None, tables))):
        remedy = (
            "It needs the columns `territory` and `price`; or `territory` and one for each product; or `product` and"
            " one for each territory."
        )
        raise bad_input("bad-sheet", "No header of a price sheet is found.", Origin(shown(path), 1), remedy)
    (layout, rows), *others = present
    if other := next(
        (each.header.origin for each, _ in others if each.header.origin.file != layout.header.origin.file), None
    ):
        message = f"More than one sheet holds prices: this one, and {other.file}."
        raise bad_input("bad-sheet", message, layout.header.origin, "Name one with `--sheet NAME`.")
    for index in layout.unread:
        heading = layout.header.cells[index]
        noun = "product" if "territory" in layout.facts else "territory"
        message = f"The column `{heading}` is not read: it names no {noun}."
        found.warn("not-read", message, layout.header.at(index), did_you_mean(heading, [*products, *NAMES.values()]))
    cells = [(row, each) for row in rows for each in layout.prices if row.cell(each.at).casefold() not in _NOTHING]
    written = (
        (match["number"], row.origin)
        for row, each in cells
        if each.at not in row.numbers and (match := _AMOUNT.fullmatch(_cell(row, each.at)))
    )
    convention = Convention(written, mark, ", or say `--decimal point` or `--decimal comma`")
    return list(_prices(cells, layout, convention, found))


def _prices(
    cells: list[tuple[SheetRow, _Column]], layout: _Layout, convention: Convention, found: Diagnostics
) -> Iterator[SheetPrice]:
    for row, each in cells:
        try:
            yield _price(row, each, layout.facts, convention)
        except BadInput as fault:
            found.extend(fault.diagnostics)


def _layout(row: SheetRow, products: Collection[str]) -> _Layout | None:
    """How the sheet is laid out, if this row is its header."""
    facts = {name: index for name, headings in _HEADINGS.items() if (index := column(row, headings)) is not None}
    rest = {index: _heading(cell) for index, cell in enumerate(row.cells) if cell and index not in facts.values()}
    if "territory" in facts and (index := column(row, _PRICE_HEADINGS)) is not None:
        _check_only_price_column(row, index, rest)
        return _Layout(row, facts, [_Column(index, currency=rest[index][1])], [])
    if "territory" in facts:
        prices = [_Column(at, name, currency=sign) for at, (name, sign) in rest.items() if name.casefold() in products]
    elif "product" in facts:
        prices = [_Column(at, territory=name, currency=sign) for at, (name, sign) in rest.items() if _is_place(name)]
    else:
        return None
    return _Layout(row, facts, prices, sorted(rest.keys() - {each.at for each in prices})) if prices else None


def _check_only_price_column(row: SheetRow, index: int, headings: dict[int, tuple[str, str]]) -> None:
    name, _ = headings[index]
    for at, (other, _) in headings.items():
        if at != index and other.casefold() == name.casefold():
            message = f"Two columns are headed `{name}`."
            raise bad_input("bad-sheet", message, row.at(at), "Rename the one that is not to be imported.")


def _is_place(heading: str) -> bool:
    """Whether a heading names a territory. `VAT` and `id` are country codes, but as headings they mean other things."""
    return bool(named_territory(heading)) and heading != "VAT" and (heading.isupper() or not territory(heading))


def _heading(cell: str) -> tuple[str, str]:
    """`India (INR)` as its name and its currency."""
    name, remark, *_ = *map(str.strip, _REMARK.split(cell.removeprefix("'"))), ""
    return (name, remark) if re.fullmatch("[A-Z]{3}", remark) or remark.upper() in _SIGNS else (name, "")


def _cell(row: SheetRow, index: int | None) -> str:
    """Full-width digits and letters, as Japanese keyboards type them, are the plain ones."""
    return unicodedata.normalize("NFKC", row.cell(index)).removeprefix("'")


def _price(row: SheetRow, place: _Column, facts: dict[str, int], convention: Convention) -> SheetPrice:
    origin, text = row.at(place.at), _cell(row, place.at)
    app, product, store, where, currency, check = (_cell(row, facts.get(name)) for name in _HEADINGS)
    where = place.territory or where
    code = named_territory(where)
    if not code and check and _STORES_OWN_CODE.fullmatch(where):
        code = where  # We exported this row, so a store has the territory although ISO 3166 does not.
    if not where:
        remedy = "Add its territory. Remove the row if it holds no price, as with a row of totals."
        raise bad_input("unknown-territory", "This row names no territory.", row.at(facts["territory"]), remedy)
    if not code:
        remedy = did_you_mean(where, NAMES.values(), "Write its English name, or a code such as DE or DEU.")
        raise bad_input("unknown-territory", f"`{where}` is not a territory.", row.at(facts["territory"]), remedy)
    if not (match := _AMOUNT.fullmatch(text)):
        raise bad_input("bad-price", f"`{text[:40]}` is not a price.", origin, "Write it like 4.99, or empty the cell.")
    amount = Decimal(match["number"]) if place.at in row.numbers else convention.read(match["number"], origin)
    signs = [sign for each in (match["before"], match["after"], currency, place.currency) if (sign := each.strip())]
    meanings = [_currencies(sign, origin) for sign in signs]
    if meanings and not frozenset.intersection(*meanings):
        message = f"This price is said to be in {' and in '.join(signs)}."
        raise bad_input("wrong-currency", message, origin, "Correct one of them.")
    currencies = frozenset.intersection(*meanings) if meanings else None
    row_of = app, place.product or product, store, code
    return SheetPrice(origin, *row_of, amount, currencies, Check.read(check, row_of))


def _currencies(written: str, origin: Origin) -> frozenset[str]:
    sign = written.upper().rstrip(".")
    if sign not in _SIGNS and not re.fullmatch("[A-Z]{3}", sign):
        raise bad_input("bad-price", f"`{written[:40]}` is not a currency.", origin, "Write a code such as EUR.")
    return frozenset(_SIGNS.get(sign, sign).split())
