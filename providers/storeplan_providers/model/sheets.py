"""Tables that people keep in spreadsheets: where the header is, and what the sheet's numbers mean."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple, TypeVar

from storeplan.api import Origin, bad_input

T = TypeVar("T")
TERRITORY_HEADINGS = (
    *("territory code", "country code", "region code", "territory", "country", "country or region"),
    *("countries or regions", "country region", "storefront", "region", "market", "code", "iso"),
)
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # As in a spreadsheet.
_TITLE_ROWS = 50
_GAPS = re.compile(r"(?<=[0-9])[\s'’](?=[0-9]{3}(?![0-9]))")
# By decimal mark. Thousands are grouped in threes, or as in India.
_NUMBERS = {
    mark: re.compile(
        rf"([0-9]{{0,15}}|[1-9][0-9]{{0,2}}(\{group}[0-9]{{2,3}}){{0,3}}\{group}[0-9]{{3}})(\{mark}[0-9]{{1,15}})?"
    )
    for mark, group in (".,", ",.")
}


class SheetRow(NamedTuple):
    """`numbers` has the cells that the file holds as numbers, which no convention can change."""

    origin: Origin
    cells: list[str]
    numbers: frozenset[int] = frozenset()

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def at(self, index: int) -> Origin:
        return self.origin._replace(column=index + 1)


def csv_readings(text: str, file: str, by_row: bool = False) -> Iterator[Iterator[SheetRow]]:
    """The rows under each usual separator. The right one is that under which there is a header.

    `by_row` counts as a spreadsheet does, in which a text of many lines is in one row.
    """
    return (_csv_rows(text, file, separator, by_row) for separator in ",;\t")


def check_size(file: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        message = f"The sheet is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns."
        raise bad_input("too-large", message, Origin(file), "Save the table by itself.")


def _csv_rows(text: str, file: str, separator: str, by_row: bool) -> Iterator[SheetRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            check_size(file, number, len(cells))
            if any(cells):
                yield SheetRow(Origin(file, number if by_row else reader.line_num), [cell.strip() for cell in cells])
    except csv.Error as error:
        origin = Origin(file, reader.line_num)
        raise bad_input("bad-sheet", f"This is not CSV: {error}.", origin, "Close the open quote.") from None


def table(
    readings: Iterable[Iterator[SheetRow]], header: Callable[[SheetRow], T | None], prose: bool = False
) -> tuple[T, Iterator[SheetRow]] | None:
    """What `header` makes of the first row that it recognises, and the rows below it that are not empty.

    With `prose`, a cell may have many lines and commas.
    """
    for rows in readings:
        for row in islice(rows, _TITLE_ROWS):
            if (columns := header(row)) is not None:
                return columns, _below(row, rows, prose)
    return None


def _below(header: SheetRow, rows: Iterator[SheetRow], prose: bool) -> Iterator[SheetRow]:
    for row in rows:
        if not prose and any(
            "\n" in cell and cell.count(",") + cell.count(";") > len(header.cells) for cell in row.cells
        ):
            raise bad_input("bad-sheet", "A cell that ends here holds whole rows.", row.origin, "Close the open quote.")
        spare = row.cells[len(header.cells) :]
        if any(spare) or (spare and re.search(r"[0-9]\0[0-9]{2,3}(\0|\.)", "\0".join(row.cells))):
            remedy = "If a comma in a number has split it, put quotes around the number."
            raise bad_input("bad-sheet", "This row has more cells than the header.", row.origin, remedy)
        if any(row.cells) and row.cells != header.cells:
            yield row


def column(row: SheetRow, headings: Iterable[str]) -> int | None:
    """The column under the first of these headings that the row has, whatever its case or a remark in brackets."""
    plain = [" ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", cell).casefold())) for cell in row.cells]
    return next((plain.index(heading) for heading in headings if heading in plain), None)


def readings_of(written: str) -> dict[str, Decimal]:
    """What a number is worth under each decimal mark that fits it."""
    text = _GAPS.sub("", written)
    return {
        mark: Decimal(text.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, form in _NUMBERS.items()
        if text and form.fullmatch(text)
    }


class Convention:
    """A sheet's decimal mark, known from the numbers that can be read in only one way."""

    def __init__(self, numbers: Iterable[tuple[str, Origin]], mark: str | None = None, advice: str = "") -> None:
        self._advice = advice
        self._shown: dict[str, str] = {mark: "the command line says so"} if mark else {}
        for written, origin in () if mark else numbers:
            if len(self._shown) < 2 and len(marks := readings_of(written)) == 1:
                self._shown.setdefault(next(iter(marks)), f"line {origin.line} has `{written}`")

    def read(self, written: str, origin: Origin) -> Decimal:
        values = readings_of(written)
        if not values:
            raise bad_input("bad-price", f"`{written[:40]}` is not a number.", origin, "Write it like 4.99.")
        if len(values) == 2 and values["."] == values[","]:
            return values["."]
        mark = next(iter(self._shown), "")
        if mark in values and (len(self._shown) == 1 or len(values) == 1):
            return values[mark]
        if len(values) == 1:
            message = f"`{written}` does not fit the sheet's decimal mark, which is `{mark}`: {self._shown[mark]}."
            raise bad_input("ambiguous-price", message, origin, "Write all numbers in one way.")
        low, high = sorted(values.values())
        message = f"`{written}` may be {low} or {high}, and the sheet's other numbers do not settle which."
        raise bad_input("ambiguous-price", message, origin, f"Write it with no mark between thousands{self._advice}.")
