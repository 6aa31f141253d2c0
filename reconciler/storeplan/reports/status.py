"""Where the apps stand, as one table."""

from collections import defaultdict
from collections.abc import Sequence

from storeplan.core.kind import Standing
from storeplan.reports.ink import Ink, plain

_COLUMNS = {"live": "Live", "in_flight": "In flight", "review": "Review", "rollout": "Rollout"}


def status_lines(entries: Sequence[tuple[str, str, Sequence[Standing]]], ink: Ink) -> list[str]:
    """Each entry is an app, a store's title and its standings. What has no column follows the table."""
    cells: dict[tuple[str, str], dict[str, list[Standing]]] = defaultdict(lambda: defaultdict(list))
    remarks = []
    for app, title, standings in entries:
        for each in standings:
            if each.quiet:
                continue
            if each.topic in _COLUMNS:
                cells[app, f"{title} {each.part}".strip()][each.topic].append(each)
            else:
                remarks.append(
                    f"  {plain(app)}, {title}: {ink(plain(each.text), 'yellow' if each.attention else None)}"
                )
    rows = [[(head, False) for head in ("App", "Store", *_COLUMNS.values())]]
    for names, topics in cells.items():
        own = [
            (", ".join(each.text for each in topics[topic]), any(each.attention for each in topics[topic]))
            for topic in _COLUMNS
        ]
        rows.append([(plain(text) or "-", attention) for text, attention in (*((name, False) for name in names), *own)])
    widths = [max(len(text) for text, _ in column) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            ink(text.ljust(width), "yellow" if attention else None, bold=row is rows[0])
            for (text, attention), width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    return [*(lines if cells else []), *(["", ink("To look at", bold=True), *remarks] if remarks else [])]
