"""The fewest edits that turn one territory's introductory offers into the wanted ones. Only a row's end can change."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from storeplan_providers.apple.products.intro_timeline import OfferSpan, span_of
from storeplan_providers.apple.products.shop import day
from storeplan_providers.apple.products.timelines import PriceRow

_NEVER = "never"  # As text it sorts after every day.


@dataclass
class OfferEdits:
    """In the order in which they are sent. Rows never overlap, and an offer that is to come back never vanishes."""

    delete: list[str] = field(default_factory=list)
    shorten: dict[str, str] = field(default_factory=dict)
    create: list[OfferSpan] = field(default_factory=list)
    delete_late: list[str] = field(default_factory=list)  # Rows that stay until their offer is scheduled again.
    extend: dict[str, str | None] = field(default_factory=dict)
    create_late: list[OfferSpan] = field(default_factory=list)  # In the place of those.

    @property
    def touched(self) -> set[str]:
        return {*self.delete, *self.shorten, *self.delete_late, *self.extend}

    @property
    def creates(self) -> list[OfferSpan]:
        return [*self.create, *self.create_late]

    def __bool__(self) -> bool:
        return bool(self.touched or self.creates)


def _first(span: OfferSpan) -> str:
    return span.start or day()


def _end(span: OfferSpan) -> str:
    return span.end or _NEVER


def _overlap(one: OfferSpan, other: OfferSpan) -> bool:
    return _first(one) < _end(other) and _first(other) < _end(one)


def edits_for(rows: Sequence[PriceRow], wanted: Sequence[OfferSpan]) -> OfferEdits:
    """Both are in order of their days."""
    edits = OfferEdits()
    left = {row.id: span_of(row) for row in rows}
    missing = [gap for span in wanted if (gap := _keep(span, left, edits))]
    in_the_way = []
    for id, row in left.items():
        returns = next((each for each in missing if each.offering == row.offering and _first(each) > _first(row)), None)
        if returns is None:
            edits.delete.append(id)
            continue
        if _first(returns) < _end(row):
            edits.shorten[id] = _first(returns)
        edits.delete_late.append(id)
        in_the_way.append(row._replace(end=min(_first(returns), _end(row))))
    for span in missing:
        if any(_overlap(span, row) for row in in_the_way):
            edits.create_late.append(span)
        else:
            edits.create.append(span)
    return edits


def _keep(span: OfferSpan, left: dict[str, OfferSpan], edits: OfferEdits) -> OfferSpan | None:
    """Takes the rows that can serve the span out of `left`, and fits their ends. Returns the days that they lack."""
    kept = [
        id for id, row in left.items() if row.offering == span.offering and _first(span) <= _first(row) < _end(span)
    ]
    if not kept:
        return span
    starts = [left[id].start for id in kept]
    # Each row has to reach the next, and the last one the end.
    for id, end in zip(kept, [*starts[1:], span.end], strict=True):
        row = left.pop(id)
        if (end or _NEVER) < _end(row):
            edits.shorten[id] = str(end)
        elif end != row.end:
            edits.extend[id] = end
    return None if starts[0] == span.start else span._replace(end=starts[0])
