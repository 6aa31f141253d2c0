"""Testers as a manifest lists them. No address is ever echoed: plans get posted on pull requests."""

import hashlib
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from storeplan.api import BadInput, Diagnostics, Files, Map, Origin, protect, shown
from storeplan_providers.model.sheets import SheetRow, column, csv_readings

_ADDRESS = re.compile(r'[^\s@<>,;"]+@[^\s@<>,;".]+\.[^\s@<>,;"]+')
_NAMED = re.compile(r"([^<@]*)<([^<>]*)>")
_LONGEST_LINE = 2000
_FIRST = ("first name", "firstname", "first", "given name")
_LAST = ("last name", "lastname", "last", "surname", "family name")
_EMAIL = re.compile(r"(?i)e-?mail")
_Columns = tuple[int | None, ...]  # Of the first name, the last name and the address.
_USUAL = (0, 1, 2)


class Person(NamedTuple):
    email: str
    first: str
    last: str
    origin: Origin


def masked(email: str, tag: str = "") -> str:
    """Shortens `ann@example.com` to something like `a…@e…3f9c1b`, and hides the full address from all later output.

    The letters help a person to find the line, and the tag tells apart addresses that look alike. By default the tag is
    the start of a hash, with which anyone could confirm a guess. So pass another tag for an address that is not in the
    repository anyway.
    """
    folded = protect(protect(email).lower())
    name, _, domain = folded.partition("@")
    return f"{name[:1]}…@{domain[:1]}…{tag or hashlib.sha256(folded.encode()).hexdigest()[:6]}"


def people(group: Map, files: Files, found: Diagnostics) -> list[Person]:
    listed: dict[str, Person] = {}
    entries = [(line, origin, _USUAL) for line, origin in group.listed("testers")]
    for line, origin, columns in (*entries, *_lines(group, files, found)):
        if person := _person(line.strip(), origin, columns):
            if (first := listed.setdefault(person.email.lower(), person)) is not person:
                found.warn("listed-twice", f"This tester is also at {first.origin}.", origin, "Remove one.")
        else:
            remedy = "Write `ADDRESS`, `First Last <ADDRESS>` or `First,Last,ADDRESS`."
            found.error("bad-value", "This tester has no e-mail address.", origin, remedy)
    return list(listed.values())


def _person(line: str, origin: Origin, columns: _Columns) -> Person | None:
    row = _row(line, origin)
    filled = list(filter(None, row.cells))
    if named := _NAMED.fullmatch(filled[0] if len(filled) == 1 else line):
        first, _, last = " ".join(named[1].strip(' "').split()).partition(" ")
        email = named[2]
    elif len(filled) == 1:
        first, last, email = "", "", filled[0]
    else:
        first, last, email = map(row.cell, columns)
    return Person(email, first, last, origin) if line.count("@") == 1 and _ADDRESS.fullmatch(email) else None


def _row(line: str, origin: Origin) -> SheetRow:
    """Splits a line into cells, by whichever separator gives the most."""
    if len(line) > _LONGEST_LINE or "\r" in line or "\n" in line:
        return SheetRow(origin, [line])
    rows = (row for reading in csv_readings(line, origin.file) for row in reading)
    return max(rows, key=lambda row: len(row.cells), default=SheetRow(origin, []))


def _header(lines: list[tuple[str, Origin]]) -> tuple[int, _Columns]:
    """How many lines at the top are titles or a header, and which columns the header names.

    A line that holds an address is never taken for a header.
    """
    header: tuple[int, _Columns] = 0, _USUAL
    for count, (line, origin) in enumerate(takewhile(lambda each: "@" not in each[0], lines[:50]), 1):
        row = _row(line, origin)
        if emails := [at for at, cell in enumerate(row.cells) if _EMAIL.match(cell)]:
            columns = column(row, _FIRST), column(row, _LAST), min(emails, key=lambda at: len(row.cells[at]))
            # Names under other headings stand where App Store Connect has them.
            header = count, _USUAL if columns == (None, None, 2) else columns
    return header


def _lines(group: Map, files: Files, found: Diagnostics) -> Iterator[tuple[str, Origin, _Columns]]:
    for name, origin in group.listed("testers_file"):
        try:
            text = files.text(path := files.locate(name, origin), origin)
        except BadInput as fault:
            found.extend(fault.diagnostics)
            continue
        file, numbered = shown(path), enumerate(text.splitlines(), 1)
        lines = [(line, Origin(file, number)) for number, line in numbered if line.strip(' \t,;"') and line[0] != "#"]
        above, columns = _header(lines)
        yield from ((line, at, columns) for line, at in lines[above:])
