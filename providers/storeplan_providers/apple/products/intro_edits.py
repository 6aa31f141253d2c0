"""The fewest edits that turn one territory's introductory offers into the wanted ones.

Apple lets us change only the end of a row. Any other change is a delete and a create.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from storeplan_providers.apple.products.intro_timeline import OfferSpan, span_of
from storeplan_providers.apple.products.shop import day
from storeplan_providers.apple.products.timelines import PriceRow

_NEVER = "never"  # As text it sorts after every day.


@dataclass
class OfferEdits:
    """The attributes are in the order in which they are sent.

    That order makes sure of two things, wherever a run stops. No two rows overlap. And an offer that is to come back
    later always has a row, since an undeclared one could not be made again from the manifest.
    """

    delete: list[str] = field(default_factory=list)
    shorten: dict[str, str] = field(default_factory=dict)
    create: list[OfferSpan] = field(default_factory=list)
    delete_late: list[str] = field(default_factory=list)  # Rows that stay until their offer is scheduled again.
    extend: dict[str, str | None] = field(default_factory=dict)
    create_late: list[OfferSpan] = field(default_factory=list)  # These take the days that `delete_late` frees.

    @property
    def touched(self) -> set[str]:
        return {*self.delete, *self.shorten, *self.delete_late, *self.extend}

    @property
    def creates(self) -> list[OfferSpan]:
        return [*self.create, *self.create_late]

    def __bool__(self) -> bool:
        return bool(self.touched or self.creates)


def not_begun(spans: Sequence[OfferSpan]) -> list[OfferSpan]:
    return [span for span in spans if span.start]


def up_to_the_next(spans: Sequence[OfferSpan]) -> list[OfferSpan]:
    """As much as a store can hold if it takes only one offer that has not begun."""
    return [span for span in spans if not span.start] + not_begun(spans)[:1]


def _first(span: OfferSpan) -> str:
    return span.start or day()


def _end(span: OfferSpan) -> str:
    return span.end or _NEVER


def _overlap(one: OfferSpan, other: OfferSpan) -> bool:
    return _first(one) < _end(other) and _first(other) < _end(one)


def edits_for(rows: Sequence[PriceRow], wanted: Sequence[OfferSpan]) -> OfferEdits:
    """`rows` are the store's, and both they and `wanted` are sorted by their start."""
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
    """Removes from `left` the rows that already have this span's offer, and adjusts their ends to fit.

    Returns the part of the span that still has no row, if any.
    """
    kept = [
        id for id, row in left.items() if row.offering == span.offering and _first(span) <= _first(row) < _end(span)
    ]
    if span.offering.amount and span.end:
        # This may be a sale. That is recognised by its days, so it has to be one row with exactly those.
        kept = [id for id in kept if left[id].start == span.start]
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
