"""Sends the edits of a subscription's introductory offers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from storeplan.api import CREATE_UNIQUE, SET, Create, Job, Json, Refused, Request, Step, together
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products import shop, terms
from storeplan_providers.apple.products.intro_edits import OfferEdits, edits_for, not_begun, up_to_the_next
from storeplan_providers.apple.products.intro_timeline import IntroOffers, OfferSpan, listed_offers, span_of
from storeplan_providers.apple.products.points import Point, points_of
from storeplan_providers.apple.products.timelines import PriceRow, timelines
from storeplan_providers.apple.view import AppleView

_TYPE = "subscriptionIntroductoryOffers"

Spans = Mapping[str, Sequence[OfferSpan]]  # By territory, in order.


class IntroWriter:
    """Apple refuses two offers whose dates overlap in a territory, which makes these creates unique."""

    def __init__(self, view: AppleView, job: Job, product: Row, now: IntroOffers) -> None:
        self._view = view
        self._job = job
        self._product = product
        self._now = now
        self._listed = listed_offers(view, product)
        self._rows: dict[str, list[PriceRow]] = {territory: list(line) for territory, line in now.rows.items()}
        self._points: dict[tuple[str, str], Point] = {}

    async def send(self, spans: Spans, lead: str | None) -> Spans:
        """Returns what the store has taken, which is less if it takes only one offer that has not begun."""
        if not any(self._edits(spans).values()):
            return spans
        prices = ((each, span.offering.amount) for each, own in spans.items() for span in own if span.offering.amount)
        self._points = await points_of(self._view, self._product, prices)
        await self._split_worldwide(spans)
        if self._replaces_all(spans):
            await together(self._delete(row.id) for line in self._rows.values() for row in line)
            self._rows = await self._all_at_once(spans)
        spans = await self._what_the_store_takes(spans)
        edits = self._edits(spans)
        # If this stops halfway, the next plan must still see a difference. A territory that keeps its old offer shows
        # one, and so does the lead. So the territories with no offer go first, and the lead goes last.
        fresh = [each for each in edits if each != lead and not self._rows.get(each)]
        others = [each for each in edits if each != lead and self._rows.get(each)]
        for turn in (fresh, others, [each for each in edits if each == lead]):
            await together(self._edit(each, edits[each]) for each in turn)
        return spans

    def _replaces_all(self, spans: Spans) -> bool:
        """Whether none of the store's rows stays, not even one that has ended or belongs to another plan."""
        present = {row.id for line in self._rows.values() for row in line}
        doomed = {id for edits in self._edits(spans).values() for id in edits.delete}
        return doomed == present and self._now.listed == len(present | self._now.worldwide)

    async def _what_the_store_takes(self, spans: Spans) -> Spans:
        """All of `spans`, or only up to each territory's next offer if the store refuses more."""
        crowded = (each for each in sorted(spans) if len(not_begun(spans[each])) > 1 and self._edits_in(each, spans))
        probe = next(crowded, None)
        if probe is None or self._now.takes_several or await self._takes_several(probe, spans[probe]):
            return spans
        return {territory: up_to_the_next(own) for territory, own in spans.items()}

    def _edits_in(self, territory: str, spans: Spans) -> OfferEdits:
        return edits_for(self._rows.get(territory, ()), spans.get(territory, ()))

    def _edits(self, spans: Spans) -> dict[str, OfferEdits]:
        return {territory: self._edits_in(territory, spans) for territory in sorted({*spans, *self._rows})}

    async def _split_worldwide(self, spans: Spans) -> None:
        """A row that holds everywhere cannot change in one territory alone. It gives way to a row in each."""
        touched = {id for edits in self._edits(spans).values() for id in edits.touched} & self._now.worldwide
        await together(map(self._delete, touched))
        self._rows = {each: [row for row in line if row.id not in touched] for each, line in self._rows.items()}

    async def _all_at_once(self, spans: Spans) -> dict[str, list[PriceRow]]:
        """Creates all offers in one request. Returns the rows that the store has afterwards.

        Reports differ on whether this request adds to other offers, replaces them, or is refused. So it is used only
        when no other offer is left.
        """
        wanted = [(territory, span) for territory, own in sorted(spans.items()) for span in own]
        if not wanted:
            return {}
        offers = jsonapi.inline(_TYPE, (self._parts(*each) for each in wanted))
        with suppress(Refused):
            await self._create(jsonapi.patch(self._product, {}, {"introductoryOffers": offers}), *wanted[0])
            return timelines(
                await shop.read_back(self._job.steps, self._listed.fresh, lambda rows: len(rows) >= len(wanted))
            )
        return {}

    async def _takes_several(self, territory: str, spans: Sequence[OfferSpan]) -> bool:
        """Tries in one territory whether the store takes two offers that have not begun.

        The later one is made first. If the run stops in between, the next offer is missing, which the next plan sees.
        """
        following, *later = not_begun(spans)
        await self._settle(territory, [span for span in spans if span != following and span not in later[1:]])
        try:
            await self._settle(territory, [span for span in spans if span not in later[1:]])
        except Refused:
            return False
        return True

    async def _settle(self, territory: str, spans: Sequence[OfferSpan]) -> None:
        await self._edit(territory, edits_for(self._rows.get(territory, ()), spans))

    async def _edit(self, territory: str, edits: OfferEdits) -> None:
        """Keeps `_rows` up to date as it goes."""
        rows = self._rows.setdefault(territory, [])

        async def delete(ids: Sequence[str]) -> None:
            for id in ids:
                await self._delete(id)
                rows[:] = [row for row in rows if row.id != id]

        async def end(days: Mapping[str, str | None]) -> None:
            for id, day in days.items():
                await self._job.steps.send(Step(jsonapi.patch(Row(_TYPE, id), {"endDate": day}), SET))
                rows[:] = [row._replace(end=day) if row.id == id else row for row in rows]

        async def create(spans: Sequence[OfferSpan]) -> None:
            for span in spans:
                made = await self._create(jsonapi.post(_TYPE, *self._parts(territory, span)), territory, span)
                point = self._points.get((territory, span.offering.amount or ""))
                rows.append(PriceRow(made.id, territory, point, span.start, span.end, terms=span.offering.terms))
                rows.sort(key=lambda row: row.start or "")

        await delete(edits.delete)
        await end(edits.shorten)
        await create(edits.create)
        await delete(edits.delete_late)
        await end(edits.extend)
        await create(edits.create_late)

    async def _delete(self, id: str) -> None:
        await self._job.steps.send(Step(Request("DELETE", Row(_TYPE, id).path), SET, removes=id))

    def _parts(self, territory: str, span: OfferSpan) -> tuple[Json, Json]:
        dates = {name: day for name, day in (("startDate", span.start), ("endDate", span.end)) if day}
        point = self._points.get((territory, span.offering.amount or ""))
        links = {"subscription": self._product.link, **terms.price_links(self._product, territory, point)}
        return terms.attributes(span.offering.terms) | dates, links

    async def _create(self, request: Request, territory: str, span: OfferSpan) -> Row:
        async def find() -> Row | None:
            own = timelines(await self._listed.fresh()).get(territory, ())
            return next((Row(_TYPE, each.id) for each in own if span_of(each) == span), None)

        key = f"{_TYPE}/{self._product.id}/{territory}/{span.start or 'now'}"
        return (
            await self._job.steps.create(Create(request, CREATE_UNIQUE, key, jsonapi.row_of, find, looked=True))
        ).thing
