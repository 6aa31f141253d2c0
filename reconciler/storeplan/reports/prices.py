"""Price changes in words, folded where territories move alike. `core/price_rows.py` describes the rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from storeplan.core.text import counted
from storeplan.core.want import Json
from storeplan.reports.spans import Line, TextSpan

_MOST_LINES = 12
_MOST_NAMES = 6
_BAND = 5  # Per cent. Moves within one band count as alike.


def price_lines(rows: list[Json], full: bool) -> tuple[Line, ...]:
    """Each sale has a heading with its days. What becomes of existing subscribers comes last."""
    by_heading = defaultdict(list)
    for row in rows:
        by_heading[_heading(row)].append(row)
    lines: list[Line] = []
    folded = False
    for heading, own in by_heading.items():
        apart, bands = _grouped(own, full)
        lines += [heading] if heading else []
        lines += [(_names(alike, full), TextSpan("  "), *_move(alike[0])) for alike in apart]
        lines += [_band(alike) for alike in bands]
        folded = folded or bool(bands)
    lines += [(TextSpan(sentence, "prose"),) for sentence in subscriber_sentences(rows)]
    if folded:
        lines.append((TextSpan("`--full` lists every territory.", "hint"),))
    return tuple(lines)


def in_order(rows: Iterable[Json]) -> list[Json]:
    """What the manifest names comes first."""
    return sorted(rows, key=lambda row: (not row.get("declared"), row["territory"] == "*"))


def territory(row: Json) -> str:
    return "all others" if row["territory"] == "*" else str(row["territory"])


def percent(row: Json) -> Decimal | None:
    """How far the price for new customers moves. None where it stays, or there is nothing to compare."""
    return None if row.get("old") == row["new"] else _percent(row.get("old"), row["new"])


def percents(row: Json) -> list[Decimal]:
    """Every move that somebody feels, those of subscribers on older prices included."""
    moves = [percent(row), *(_percent(each, row["new"]) for each in row.get("older", ()))]
    return [each for each in moves if each is not None]


def extent(rows: Iterable[Json]) -> str:
    """From the least move to the greatest."""
    moves = sorted(each for row in rows for each in percents(row))
    return " to ".join(dict.fromkeys(f"{each:+.0f}%" for each in moves[:1] + moves[-1:])) or "new prices"


def days(row: Json) -> str:
    """When the new price holds."""
    start, end = row.get("start"), row.get("end")
    if end:
        return f"from {start or 'now'} until the start of {end}"
    return f"from {start}" if start else "at once"


def about_amount(row: Json) -> list[str]:
    found = []
    if (off := _percent(row.get("usual"), row["new"])) is not None:
        found.append(f"{-off:.0f}% off {row['usual']}" if off < 0 else f"no less than the regular {row['usual']}")
    if row.get("asked"):
        found.append(f"the price point nearest to {row['asked']}")
    return found


def about_others(row: Json) -> list[str]:
    """The older and the scheduled prices that the new one replaces."""
    found = []
    if older := row.get("older"):
        found.append(f"also for those who pay {' or '.join(_with_move(each, row['new']) for each in older)}")
    if row.get("replaces"):
        found.append(f"in place of {row['replaces']}")
    return found


def subscriber_sentences(rows: Sequence[Json]) -> Iterator[str]:
    moved = [row for row in rows if row.get("existing") == "migrate"]
    kept = [row for row in rows if row.get("existing") == "keep"]
    if moved:
        by = f", by {extent(moved)}" if any(map(percents, moved)) else ""
        yield f"Existing subscribers are migrated to the new price in {_places(moved)}{by}."
    if any(row.get("older_unknown") for row in moved):
        yield "The store does not tell which older prices they pay, so some may move further than is shown."
    if kept:
        yield f"Existing subscribers keep their price in {_places(kept)}."


def _places(rows: Sequence[Json]) -> str:
    names = list(dict.fromkeys(map(territory, rows)))
    return ", ".join(names) if len(names) <= _MOST_NAMES else counted(len(names), "territory", "territories")


def _heading(row: Json) -> Line:
    if not row.get("sale"):
        return ()
    when = days(row) if row["new"] else f"{days(row)}, is taken back"
    return TextSpan("Sale "), TextSpan(row["sale"], "name"), TextSpan(", "), TextSpan(when, "prose"), TextSpan(":")


def _grouped(rows: list[Json], full: bool) -> tuple[list[list[Json]], list[list[Json]]]:
    """The rows that are listed with their amounts, and the bands into which the others are folded."""
    alike = defaultdict(list)
    for row in in_order(rows):
        alike[bool(row.get("declared")), _move(row)].append(row)
    groups = list(alike.values())
    if full or len(groups) <= _MOST_LINES:
        return groups, []
    bands = defaultdict(list)
    for row in (row for own in groups for row in own if not row.get("declared")):
        size = _size(row)
        step = None if size is None else (size > 0, round(size / _BAND))
        bands[step, days(row), row.get("existing"), bool(row.get("replaces"))].append(row)
    largest_first = sorted(bands.values(), key=lambda own: -abs(_size(own[0]) or Decimal()))
    return [own for own in groups if own[0].get("declared")], largest_first


def _size(row: Json) -> Decimal | None:
    """The largest move, or else an offer's share off."""
    return max(percents(row), key=abs, default=_percent(row.get("usual"), row["new"]))


def _band(rows: list[Json]) -> Line:
    example: Line = ()
    if len(rows) > 1:
        lead = f"{extent(rows)}, such as " if any(map(percents, rows)) or not rows[0].get("old") else "such as "
        example = (TextSpan(lead), TextSpan(rows[0]["territory"], "value"), TextSpan(" "))
    return _names(rows, False), TextSpan("  "), *example, *_move(rows[0])


def _names(rows: list[Json], full: bool) -> TextSpan:
    names = list(map(territory, rows))
    if full or len(names) <= _MOST_NAMES:
        return TextSpan(", ".join(names), "name")
    return TextSpan(f"{', '.join(names[: _MOST_NAMES - 2])} and {len(names) - _MOST_NAMES + 2} more", "name")


def _move(row: Json) -> Line:
    old, new = row.get("old"), row["new"]
    stays = old is not None and old == new
    if stays:
        parts = [TextSpan("stays at "), TextSpan(new, "value")]
    else:
        parts = [TextSpan(old, "old"), TextSpan(" → ")] if old else []
        parts.append(TextSpan(new or ("no sale" if row.get("sale") else "none"), "new"))
    if (moved := percent(row)) is not None:
        parts.append(TextSpan(f" ({moved:+.1f}%)"))
    has_days = row.get("start") or row.get("end") or (old and (not stays or row.get("existing") == "migrate"))
    when = [days(row)] if has_days and not row.get("sale") else []
    for each in (*about_amount(row), *when, *about_others(row)):
        parts += [TextSpan(", "), TextSpan(each, "prose")]
    return tuple(parts)


def _with_move(old: str, new: str) -> str:
    moved = _percent(old, new)
    return old if moved is None else f"{old} ({moved:+.1f}%)"


def _percent(old: str | None, new: str | None) -> Decimal | None:
    """None unless both are amounts of one currency."""
    before, after = (old or "").split(), (new or "").split()
    if len(before) != 2 or len(after) != 2 or before[1] != after[1] or not Decimal(before[0]):
        return None
    return (Decimal(after[0]) / Decimal(before[0]) - 1) * 100
