"""Works out the regular prices that a manifest gives an app or a purchase."""

from dataclasses import dataclass, field

from storeplan.api import Want
from storeplan_providers.apple.products.points import amounts, converted, snapped
from storeplan_providers.apple.products.price_kind import as_asked, first_moves, in_store_currencies
from storeplan_providers.apple.products.schedule_timeline import (
    PriceSchedule,
    all_calendars,
    as_calendars,
    check_listed,
    read_schedule,
)
from storeplan_providers.apple.products.shares import RegularPricing
from storeplan_providers.apple.products.shop import Owner, day, if_future
from storeplan_providers.apple.products.strays import strays
from storeplan_providers.apple.products.timelines import in_effect
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.catalogue import Pricing
from storeplan_providers.model.paying.calendar import Calendar, Calendars, Stretch, final_prices, prices_on
from storeplan_providers.model.paying.moves import Move, described
from storeplan_providers.model.paying.repricing import misscheduled, move_to, pricing_of


@dataclass(frozen=True)
class SchedulePlan:
    """What the price schedule of an app or a purchase is to become, leaving sales aside."""

    pricing: Pricing
    now: PriceSchedule
    base: str | None
    table: dict[str, str]  # The final price of the base and of each pinned territory.
    start: str | None = None  # The day on which the changes start. None for at once.
    misscheduled: dict[str, Stretch] = field(default_factory=dict)  # The right amount, on another day.
    notes: tuple[str, ...] = ()

    @property
    def moving(self) -> set[str]:
        """The territories whose final price changes, or that gain or lose a price of their own."""
        live = self.now.table
        return {each for each in {*self.table, *live} if self.table.get(each) != live.get(each)}

    def regular(self) -> dict[str, list[Stretch]]:
        """The timelines of the territories that are set by hand, once this is applied.

        A territory that does not change keeps its whole timeline. One that does keeps today's price until `start`.
        """
        found = {each: list(own.regular) for each, own in as_calendars(self.now.lines).items()}
        today = amounts(in_effect(self.now.lines))
        for territory in {*self.moving, *self.misscheduled}:
            old, new = today.get(territory), self.table.get(territory)
            found[territory] = [Stretch(old, None, self.start)] if old and self.start and old != new else []
            if new:
                found[territory].append(Stretch(new, None if old == new else self.start))
        return {territory: line for territory, line in found.items() if line}


async def plan_schedule(view: AppleView, owner: Owner, want: Want) -> SchedulePlan:
    """Starts from the live schedule, since a write replaces all of it, and puts the declared prices on top."""
    now = await read_schedule(view, owner.row, want)
    check_listed(now, want)
    pricing, notes = await in_store_currencies(view, pricing_of(want), now.table)
    base, fixed = pricing.base_territory, await snapped(view, owner, pricing, now.table)
    if now.row is None:
        return SchedulePlan(pricing, now, base, fixed, notes=notes)
    # Prices that someone else has pinned are kept, unless the run has `--reconvert`.
    carried = {} if base and want.reconvert else now.table
    table = {each: amount for each, amount in carried.items() if each != now.base or base in (None, each)} | fixed
    reverted, more = await strays(view, owner, want, pricing, now.lines, now.lines.keys() - table.keys() | {*fixed})
    today = amounts(in_effect(now.lines))
    table = {each: amount for each, amount in table.items() if each not in reverted}
    table |= {each: today[each] for each in reverted & today.keys()}
    start, calendars = pricing.start.value if pricing.start else None, as_calendars(now.lines)
    wrong = misscheduled(calendars, fixed, start, None, day())
    if start and not if_future(start):
        coming = {each: own.regular[-1] for each, own in calendars.items() if own.scheduled(day())}
        wrong = {each: stretch for each, stretch in coming.items() if stretch.amount == fixed.get(each)}
    return SchedulePlan(pricing, now, base or now.base, table, if_future(start), wrong, notes + more)


async def regular_prices(view: AppleView, owner: Owner, plan: SchedulePlan, everywhere: bool) -> RegularPricing:
    """The regular prices once the plan is applied. `everywhere` adds the derived ones, which costs requests."""
    lines = plan.regular()
    calendars = {territory: Calendar(tuple(line)) for territory, line in lines.items()}
    if everywhere and owner.row and plan.base in lines:
        derived: dict[str, list[Stretch]] = {}
        for stretch in lines[str(plan.base)]:
            for territory, amount in (await converted(view, owner.row, str(plan.base), stretch.amount)).items():
                derived.setdefault(territory, []).append(Stretch(amount, stretch.start, stretch.end))
        # The last stretch that covers a day counts, so a price that is set by hand beats a derived one.
        calendars |= {
            each: Calendar((*line, *lines.get(each, ())))
            for each, line in derived.items()
            if not _whole(lines.get(each))
        }
    by_hand = [each for each, price in plan.pricing.prices.items() if price.source != "policy"]
    return RegularPricing(calendars, amounts(in_effect(plan.now.lines)), plan.base, by_hand)


def _whole(line: list[Stretch] | None) -> bool:
    """Whether these prices cover every day from today on, so that none is derived from the base."""
    return bool(line and not if_future(line[0].start) and line[-1].end is None)


async def moves_of(view: AppleView, owner: Owner, plan: SchedulePlan) -> tuple[list[Move], list[Move], dict[str, str]]:
    """The plan's rows for `prices` (another amount) and for `schedule` (only another day), and today's prices."""
    now, base, today = plan.now, plan.base, day()
    if now.row is None:
        return first_moves(plan.table, plan.pricing), [], {}
    if not (plan.moving or plan.misscheduled):
        return [], [], {}
    calendars = await all_calendars(view, owner.made, now)
    before = final_prices(calendars)
    after = {**before, **plan.table}
    has_new_base = base != now.base or base in plan.moving
    if base and (has_new_base or now.table.keys() - plan.table.keys()):
        after = {**await converted(view, owner.made, base, plan.table[base]), **plan.table}
    late = set(plan.misscheduled)
    if base in late:
        late |= {each for each, own in calendars.items() if each not in now.lines and own.scheduled(today)}

    def move(territory: str) -> Move:
        found = move_to(territory, calendars.get(territory), after[territory], plan.start, None, today)
        return as_asked(found, plan.pricing)

    moved = [each for each in after if after[each] != before.get(each)]
    repriced, rescheduled = list(map(move, moved)), list(map(move, late.difference(moved)))
    if base and has_new_base:
        repriced += await _until_their_own_price(view, owner, plan, base, calendars)
    elif base and base in late:
        rescheduled += await _until_their_own_price(view, owner, plan, base, calendars)
    return repriced, rescheduled, prices_on(calendars, today)


async def _until_their_own_price(
    view: AppleView, owner: Owner, plan: SchedulePlan, base: str, calendars: Calendars
) -> list[Move]:
    """A territory whose own price is scheduled for later follows the base until then, and so moves when that does."""
    today, unchanged = day(), plan.now.lines.keys() - plan.moving - plan.misscheduled.keys()
    own_from = {each: start for each in unchanged if (start := if_future(plan.now.lines[each][0].start))}
    following = await converted(view, owner.made, base, plan.table[base]) if own_from else {}
    paid, moves = prices_on(calendars, today), []
    for territory in own_from.keys() & following.keys() & paid.keys():
        end, old = own_from[territory], paid[territory]
        new = following[territory] if (plan.start or today) < end else old
        taken_back = [each for each in calendars[territory].scheduled(today) if str(each.start) < end]
        if new != old or taken_back:
            replaces = "; ".join(described(each.amount, each.start) for each in taken_back)
            moves.append(
                Move(territory, old, new, plan.start if new != old else None, end=end, replaces=replaces or None)
            )
    return moves
