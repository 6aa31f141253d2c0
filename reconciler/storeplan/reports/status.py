"""Where the apps stand, as one table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from storeplan.core.kind import Standing
from storeplan.reports.ink import Ink, plain

_COLUMNS = {"live": "Live", "in_flight": "In flight", "review": "Review", "rollout": "Rollout"}


class _Cell(NamedTuple):
    text: str
    attention: bool = False


def status_lines(entries: Sequence[tuple[str, str, Sequence[Standing]]], ink: Ink) -> list[str]:
    """Each entry is an app, a store's title and its standings. Standings with no column are listed below the table."""
    by_row: dict[tuple[str, str], list[Standing]] = defaultdict(list)
    remarks = []
    for app, title, standings in entries:
        for each in standings:
            if each.quiet:
                continue
            if each.topic in _COLUMNS:
                by_row[app, f"{title} {each.part}".strip()].append(each)
            else:
                text = ink(plain(each.text), "yellow" if each.attention else None)
                remarks.append(f"  {plain(app)}, {title}: {text}")
    rows = [_row(app, store, standings) for (app, store), standings in by_row.items()]
    lines = _table(rows, ink) if rows else []
    if remarks:
        lines += ["", ink("To look at", bold=True), *remarks]
    return lines


def _row(app: str, store: str, standings: Sequence[Standing]) -> list[_Cell]:
    cells = [_Cell(plain(app)), _Cell(plain(store))]
    for topic in _COLUMNS:
        own = [each for each in standings if each.topic == topic]
        text = plain(", ".join(each.text for each in own))
        cells.append(_Cell(text or "-", any(each.attention for each in own)))
    return cells


def _table(rows: list[list[_Cell]], ink: Ink) -> list[str]:
    heads = [_Cell(head) for head in ("App", "Store", *_COLUMNS.values())]
    widths = [max(len(cell.text) for cell in column) for column in zip(heads, *rows, strict=True)]
    lines = []
    for row in (heads, *rows):
        texts = [
            ink(cell.text.ljust(width), "yellow" if cell.attention else None, bold=row is heads)
            for cell, width in zip(row, widths, strict=True)
        ]
        lines.append("  ".join(texts).rstrip())
    return lines
