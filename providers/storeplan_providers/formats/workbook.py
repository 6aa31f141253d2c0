"""Sheets as files: CSV and xlsx, in and out."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import repeat, zip_longest
from pathlib import Path
from typing import Any

from storeplan.api import BadInput, Files, Origin, bad_input, did_you_mean, shown
from storeplan_providers.formats.archives import bounded_zip
from storeplan_providers.model.sheets import SheetRow, check_size, csv_readings

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 3_000_000
UNCALCULATED = "(a formula with no saved result)"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A workbook spells out control characters, such as the carriage return of text that was pasted on Windows.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4})")
_FORMULA = re.compile(rb"[<:]f[\s/>]")
# The sign in a number format: `[$€-407]`, `[$USD]`, `"kr"` or a bare `$`.
_FORMAT_SIGN = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"\s*([^"\s-][^"]*)"|([$€£¥₹₩])')


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def readings(path: Path, sheet: str | None, by_row: bool = False) -> Iterable[Iterator[SheetRow]]:
    """The ways in which the file may hold a table: by separator for CSV, and by sheet for a workbook."""
    real, origin = path.resolve(), Origin(shown(path))
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise bad_input("bad-sheet", "Only CSV and xlsx files are read.", origin, "Save it as one of those.")
    if not is_workbook(path):
        return csv_readings(Files(real.parent, real.parent).text(real, origin, MAX_BYTES), origin.file, by_row)
    try:
        has_formulas = bool(_FORMULA.search(_unpacked(real, origin)))
        with warnings.catch_warnings(action="ignore"):
            return [iter(rows) for rows in _sheets(real, origin, sheet, has_formulas)]
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file causes.
        message = f"The file cannot be read as a workbook: {error}."
        raise bad_input("bad-sheet", message, origin, "Save it again as xlsx, with no password, or as CSV.") from None


def _too_large(limit: str, origin: Origin) -> BadInput:
    return bad_input("too-large", f"The workbook is over the limit of {limit}.", origin, "Save the table by itself.")


def _unpacked(path: Path, origin: Origin) -> bytes:
    """All of the workbook's XML. Raises `BadInput` if it is too large, because openpyxl has no limits of its own."""
    with zipfile.ZipFile(path) as archive:
        # zipfile unpacks no more than a member declares, so the declared sizes are a true bound.
        if path.stat().st_size > MAX_BYTES or sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_large(f"{MAX_BYTES:,} bytes, or {MAX_UNPACKED_BYTES:,} once unpacked", origin)
    with bounded_zip(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    if content.count(b"<") - content.count(b"</") > MAX_CELLS:
        raise _too_large(f"{MAX_CELLS:,} cells and other XML elements", origin)
    return content


def _sheets(path: Path, origin: Origin, wanted: str | None, has_formulas: bool) -> Iterator[list[SheetRow]]:
    """The rows of each sheet. Empty rows are left out: formatting a whole column can leave a million of them."""
    from openpyxl import load_workbook

    content = path.read_bytes()
    # Without the formulas, one that was never calculated would pass for an empty cell.
    values, formulas = (load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False))
    if wanted and wanted not in values.sheetnames:
        remedy = did_you_mean(wanted, values.sheetnames, f"It has {', '.join(values.sheetnames)}.")
        raise bad_input("bad-sheet", f"The workbook has no sheet `{wanted}`.", origin, remedy)
    budget = _Budget(origin)
    for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True):
        if sheet.title == wanted or (not wanted and sheet.sheet_state == "visible"):
            rows = list(_rows(sheet, twin if has_formulas else None, f"{origin.file}[{sheet.title}]", budget))
            width = max((len(row.cells) for row in rows), default=0)
            budget.spend(sum(width - len(row.cells) for row in rows))
            yield [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in rows]


class _Budget:
    """Limits what a workbook grows to when read. A small file can leave out many cells, or repeat one long text."""

    def __init__(self, origin: Origin) -> None:
        self._origin, self._cells, self._characters = origin, 0, 0

    def spend(self, cells: int, characters: int = 0) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > MAX_CELLS or self._characters > MAX_UNPACKED_BYTES:
            raise _too_large(f"{MAX_CELLS:,} cells or {MAX_UNPACKED_BYTES:,} characters", self._origin)


def _rows(sheet: Any, formulas: Any, file: str, budget: _Budget) -> Iterator[SheetRow]:
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()  # The size that a file states is often wrong.
    pairs = zip(sheet.rows, formulas.values if formulas else repeat(()), strict=False)
    for line, (cells, written) in enumerate(pairs, 1):
        check_size(file, line, len(cells))
        budget.spend(len(cells) or 1)
        if not cells:
            continue
        budget.spend(0, sum(len(cell.value) for cell in cells if isinstance(cell.value, str)))
        if any(texts := [_text(cell, formula) for cell, formula in zip_longest(cells, written)]):
            numbers = frozenset(at for at, cell in enumerate(cells) if type(cell.value) in (int, float))
            yield SheetRow(Origin(file, line), texts, numbers)


def _text(cell: Any, formula: Any) -> str:
    if cell.value is None:
        return UNCALCULATED if formula is not None and cell.data_type == "n" else ""
    if type(cell.value) not in (int, float):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(cell.value)).strip()
    # Spreadsheets keep 15 digits; what lies beyond is the noise of binary fractions.
    number = f"{Decimal(f'{cell.value:.15g}'):f}"
    if "%" in cell.number_format:
        number += "%"
    sign = _FORMAT_SIGN.search(cell.number_format)
    return f"{number} {''.join(sign.groups(''))}".strip() if sign else number


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode()


def _guarded(cell: str) -> str:
    """A cell that a spreadsheet would run as a formula gets the `'` that makes it text."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def unguarded(cell: str) -> str:
    """Without the `'` that `as_csv` may have put in front."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def as_xlsx(
    rows: Iterable[Sequence[str]], title: str = "Prices", arrange: Callable[[Any], None] | None = None
) -> bytes:
    """`arrange` lays the sheet out before its first row. The text of such a sheet wraps."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font

    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet(title), Alignment(wrap_text=True, vertical="top")
    if arrange:
        arrange(sheet)
    for number, row in enumerate(rows):
        cells = [WriteOnlyCell(sheet, _CONTROLS.sub(lambda found: f"_x{ord(found[0]):04X}_", text)) for text in row]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"
            if arrange:
                cell.alignment = wrapped
            if not number:
                cell.font = Font(bold=True)
        sheet.append(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()
