"""Works out a subscription's introductory offers over time: the standing one, and the sales that interrupt it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from storeplan.api import Diagnostic, Json, Table, Want
from storeplan_providers.apple.products import terms
from storeplan_providers.apple.products.availability import check_named, coming_territories
from storeplan_providers.apple.products.declared_terms import sales_of
from storeplan_providers.apple.products.intro_edits import edits_for
from storeplan_providers.apple.products.intro_timeline import (
    IntroOffers,
    OfferSpan,
    TermsAndPrice,
    read_introductory,
    span_of,
)
from storeplan_providers.apple.products.options import sale_options
from storeplan_providers.apple.products.regular import regular_of
from storeplan_providers.apple.products.sale_days import (
    SaleDays,
    between_sales,
    days_of,
    foreign_note,
    overdue_sale,
    sale_of,
)
from storeplan_providers.apple.products.shares import Deal, shares
from storeplan_providers.apple.products.shop import Owner, day, if_future
from storeplan_providers.apple.products.terms import PlannedOffer, Spread
from storeplan_providers.apple.products.timelines import PriceRow
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.catalogue import Sale
from storeplan_providers.model.paying.moves import Move
from storeplan_providers.model.paying.sales import open_sales

_AROUND = "pauses for the sales, and comes back"


def last_spread(now: IntroOffers) -> Spread:
    return {territory: span.offering.amount for territory, span in now.held.items()}


def variants(now: IntroOffers) -> dict[str, set[str | None]]:
    spans = now.held.values()
    return {
        "terms": {terms.in_words(each) for each in {span.offering.terms for span in spans}},
        "start": {span.start for span in spans},
        "end": {span.end for span in spans},
    }


def standing_values(now: IntroOffers, want: Want) -> dict[str, Json]:
    """Where territories disagree, one that is not as declared speaks for all."""
    wanted = want.values | {"start": if_future(want.values.get("start"))}
    return {
        name: min(found, key=lambda each: (each == wanted.get(name), each or ""), default=None)
        for name, found in variants(now).items()
    }


@dataclass
class IntroPlan:
    now: IntroOffers
    offered: PlannedOffer = field(default_factory=PlannedOffer)  # The standing offer, where the manifest declares one.
    anew: bool = False  # It is another offer, rather than the old one with some territories changed.
    start: str | None = None
    end: str | None = None
    spans: dict[str, list[OfferSpan]] = field(default_factory=dict)  # All that each territory is to have, in order.
    live: dict[str, str] = field(default_factory=dict)  # For the field `sales`, as are the next two.
    wanted: dict[str, str] = field(default_factory=dict)
    is_ours: bool = True
    moves: list[Move] = field(default_factory=list)  # Of the sales.
    faults: list[Diagnostic] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overdue: tuple[str, ...] = ()
    lead: str | None = None  # The territory that is written last.
    postponed: bool = False  # The very offer that is running now is to start later.

    @property
    def pauses(self) -> bool:
        """Whether the standing offer has to be fitted around the sales."""
        return _AROUND in self.wanted.values()


async def plan_introductory(view: AppleView, owner: Owner, want: Want) -> IntroPlan:
    plan = IntroPlan(now := await read_introductory(view, owner, want))
    standing = await _standing(view, owner, want, plan) if "terms" in want.fields else dict(now.standing)
    sales: dict[str, dict[SaleDays, OfferSpan]] = defaultdict(dict)
    declared = sales_of(want)
    for sale in open_sales(declared, day()):
        for territory, span in (await _sale(view, owner, want, sale, plan)).items():
            sales[territory][SaleDays(sale.start, sale.end)] = span
    foreign = _compare_windows(plan, sales)
    for territory in {*standing, *sales, *now.rows}:
        others = {days_of(row): span_of(row) for row in foreign if row.territory == territory}
        own = {**sales[territory], **others}
        pieces = [
            OfferSpan(span.offering, *days)
            for span in standing.get(territory, ())
            for days in between_sales(span.start, span.end, own)
        ]
        plan.spans[territory] = sorted([*pieces, *own.values()], key=lambda span: span.start or "")
    _compare_layout(view, want, plan, standing, sales)
    plan.notes += foreign_note(foreign)
    plan.overdue = overdue_sale(declared, now.windows)
    return plan


async def _standing(view: AppleView, owner: Owner, want: Want, plan: IntroPlan) -> dict[str, list[OfferSpan]]:
    now, declared = plan.now, want.values
    if declared["terms"] is None or ("end" in declared and not if_future(declared["end"])):
        return {}
    live, spread = standing_values(now, want), last_spread(now)
    same = live["terms"] == declared["terms"]
    # Days that the manifest does not name belong to the live offer, and do not pass to another.
    dates = (live if same else {}) | declared
    plan.start, plan.end = if_future(dates.get("start")), dates.get("end")
    days, unfinished = (plan.start, plan.end), cut_off(view, want)
    plan.anew = not same or plan.start != live["start"] or bool(unfinished and unfinished.was_another_offer)
    if not plan.anew:
        plan.offered = await terms.offered(
            view, owner, want, spread, days, also_in=unfinished.priced_in if unfinished else ()
        )
        lead = plan.offered.prices.lead
        plan.anew = lead is not None and plan.offered.spread.get(lead) != spread.get(lead)
    if plan.anew:
        # Not "where it is now": a run that is cut off while deleting would leave too few territories to go by.
        plan.offered = await terms.offered(view, owner, want, {}, days)
    plan.lead = plan.offered.prices.lead
    plan.postponed = same and bool(plan.start) and variants(now)["start"] == {None} and plan.offered.spread == spread
    found = {}
    for territory in {*plan.offered.spread, *now.standing}:
        spans = [] if plan.postponed else _until(now.standing.get(territory, []), plan.start)
        if territory in plan.offered.spread:
            spans.append(OfferSpan(TermsAndPrice(terms.declared(want), plan.offered.spread[territory]), *days))
        found[territory] = spans
    return found


def _until(spans: Sequence[OfferSpan], start: str | None) -> list[OfferSpan]:
    """What new subscribers get before the declared offer starts: today's offer runs until then."""
    if start is None or not spans:
        return []
    *earlier, replaced = spans
    if replaced.start is None:
        earlier.append(replaced)
    elif earlier and earlier[-1].end == replaced.start:
        earlier[-1] = earlier[-1]._replace(end=start)
    return [span._replace(end=min(span.end or start, start)) for span in earlier if (span.start or "") < start]


class CutOff(NamedTuple):
    """Our last write did not end, so the territories that have the offer may be too few."""

    was_another_offer: bool
    priced_in: Collection[str]  # Before it began.


def cut_off(view: AppleView, want: Want) -> CutOff | None:
    def look() -> CutOff | None:
        tried = [each for each in view.tried(want.address) if each.counts]
        if not tried or tried[-1].done:
            return None
        return CutOff("terms" in tried[-1].after, tried[-1].before.get("prices") or ())

    # The apply asks again, and by then the history has its own write.
    return view.kept(("cut off", want.address), look)


async def _sale(view: AppleView, owner: Owner, want: Want, sale: Sale, plan: IntroPlan) -> dict[str, OfferSpan]:
    days, start = SaleDays(sale.start, sale.end), if_future(sale.start)
    await check_named(view, sale.territories)
    sale_terms = terms.of_phase(sale.phase)
    rows = [row for row in plan.now.windows if days.holds(row) and row.terms == sale_terms]
    live = {row.territory: row.point.amount for row in rows if row.point}
    deal = Deal(f"The sale `{sale.name}`", sale.phase, want.key["period"], start, sale.end, sale.name)
    places = sale.among(await coming_territories(view, owner))
    priced = await shares(view, owner, deal, await regular_of(view, owner, want), places, live, want.reconvert)
    plan.moves += priced.moves
    plan.faults += priced.faults if priced.moves else []
    plan.notes += priced.notes
    plan.lead = plan.lead or priced.lead
    if Table.DEFERRED in priced.table or owner.row is None:
        plan.wanted[Table.DEFERRED] = "worked out once the product is made"
    table = {territory: amount for territory, amount in priced.table.items() if territory != Table.DEFERRED}
    return {
        territory: OfferSpan(TermsAndPrice(sale_terms, amount), start, sale.end) for territory, amount in table.items()
    }


def _in_words(span: OfferSpan) -> str:
    return f"{span.offering.amount}, {terms.in_words(span.offering.terms)}"


def _compare_windows(plan: IntroPlan, sales: dict[str, dict[SaleDays, OfferSpan]]) -> list[PriceRow]:
    """Fills in the sales that are live and wanted. Returns those of others, which stay."""
    plan.wanted |= {days.key(each): _in_words(span) for each, own in sales.items() for days, span in own.items()}
    foreign = []
    for row in plan.now.windows:
        known, span = sale_of(row, plan.now.known), span_of(row)
        days = known.days if known else days_of(row)
        if not known and not any(days.overlaps(each) for each in sales[row.territory]):
            foreign.append(row)
            continue
        key = days.key(row.territory)
        plan.live[key] = _in_words(span)
        if plan.live[key] != plan.wanted.get(key) and not (known and known.is_ours):
            plan.is_ours = False
        if key not in plan.wanted:
            name = known.name if known else "made in App Store Connect"
            plan.moves.append(Move(row.territory, span.offering.amount, None, span.start, end=span.end, sale=name))
    return foreign


def _compare_layout(
    view: AppleView,
    want: Want,
    plan: IntroPlan,
    standing: Mapping[str, list[OfferSpan]],
    sales: dict[str, dict[SaleDays, OfferSpan]],
) -> None:
    """Adds whether the standing offer pauses and comes back as it should.

    Apple's help allows a territory one offer that has not begun. An apply tries for more. Unless the store is seen to
    take them, they are no difference until their turn is the next.
    """
    now = plan.now
    patient = not now.takes_several and not _has_untried_sale(view, want)
    waiting: list[tuple[str, str]] = []  # The first day on which a row can be made, and the day on which it starts.
    for territory, spans in plan.spans.items():
        due, coming = spans, [span for span in spans if span.start]
        if patient and len(coming) > 1:
            due = spans[: spans.index(coming[1])]
            waiting.append((str(coming[0].start), str(coming[1].start)))
            for days, span in sales[territory].items():
                if span not in due and days.key(territory) not in plan.live:
                    del plan.wanted[days.key(territory)]
        if now.known and standing.get(territory) and edits_for(now.rows.get(territory, ()), due):
            plan.wanted[f"{territory} standing offer"] = _AROUND
    if waiting and plan.live == plan.wanted:
        plan.notes.append(waiting_note(*min(waiting)))


def waiting_note(since: str, start: str) -> str:
    return (
        f"The introductory offer from {start} is not scheduled yet, since the App Store may take only one that has not "
        f"begun. An apply between {since} and {start} schedules it."
    )


def _has_untried_sale(view: AppleView, want: Want) -> bool:
    """Whether the journal shows writes, none of which had one of today's sales."""
    declared = [sale for sale in sale_options(want).values() if sale["active"] and if_future(sale["start"])]
    earlier = view.earlier(want.address) if declared else ()
    writes = [each for each in earlier if each.sent is not None and each.options]
    tried = [sale for each in writes for sale in sale_options(each).values()]
    return bool(writes) and any(sale not in tried for sale in declared)
