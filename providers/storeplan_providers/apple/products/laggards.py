"""Finds a subscription's converted prices that have missed a change of the base price.

Exchange rates move, so a live price cannot be checked against today's conversion. Instead, a repricing writes the base
last: if the base has its declared price, the other territories are taken to be done. This module finds the cases in
which that is not true.
"""

from collections.abc import Collection
from typing import NamedTuple

from storeplan.api import Earlier, Want
from storeplan_providers.apple.products.availability import coming_territories, live_territories
from storeplan_providers.apple.products.options import price_options
from storeplan_providers.apple.products.points import amounts, converted
from storeplan_providers.apple.products.shop import Owner, if_future
from storeplan_providers.apple.products.timelines import PriceRow, Timelines, amount_of, last
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.paying.repricing import territories


class Laggards(NamedTuple):
    due: set[str]  # These get a new price in this run.
    notes: tuple[str, ...] = ()  # About territories that look left behind, where nothing shows that we caused it.


async def opening(view: AppleView, owner: Owner) -> set[str]:
    """The territories in which this run puts an approved subscription on sale."""
    want = view.wants.get(f"{owner.address}/availability")
    if not (owner.approved and want and want.fields):
        return set()
    # The apply looks again once they are on sale, so the first answer is kept.
    found: set[str] = view.kept(("opening", owner.address), set)
    found |= set(await coming_territories(view, owner)) - set(await live_territories(view, owner) or ())
    return found


def _writes(view: AppleView, want: Want, base: str) -> list[Earlier]:
    """Our writes with this base territory, oldest first."""
    return [
        each for each in view.earlier(want.address) if each.sent is not None and price_options(each).get("base") == base
    ]


async def left_behind(
    view: AppleView, owner: Owner, want: Want, base: str, lines: Timelines, managed: Collection[str]
) -> Laggards:
    """Territories that are on sale, and got no new price when the base last did.

    That happens in two ways. The territory was not on sale at the time, so Apple took no price for it. Or a later write
    deleted its scheduled change, and was interrupted before it made the new one.
    """
    since = lines[base][-1].start if base in lines and len(lines[base]) > 1 else None
    if since is None:
        return Laggards(set())
    idle = await _idle(view, owner, lines, since, managed)
    led_to = await converted(view, owner.made, base, amount_of(lines[base][-1])) if idle else {}
    behind = {each for each, entry in idle.items() if led_to.get(each, amount_of(entry)) != amount_of(entry)}
    if not behind:
        return Laggards(set())
    if if_future(since) and _another_base_was_begun(view, want, base):
        return Laggards(behind)
    due = behind & await opening(view, owner)
    suspects = {each for each in behind - due if await _followed_an_older_base(view, owner, lines[base], idle[each])}
    if not suspects or _territories_were_changed(view, owner):
        return Laggards(due | suspects)
    note = f"The price in {territories(sorted(suspects))} has not followed the base price. `--reconvert` moves it."
    return Laggards(due, (note,))


async def _idle(
    view: AppleView, owner: Owner, lines: Timelines, since: str, managed: Collection[str]
) -> dict[str, PriceRow]:
    """The last price of each territory that is on sale, and has had no change from `since` on."""
    idle = {
        territory: line[-1]
        for territory, line in lines.items()
        if territory not in managed and not if_future(line[-1].start) and (line[-1].start or "") < since
    }
    sold = await coming_territories(view, owner) if idle and owner.approved else idle
    return {territory: entry for territory, entry in idle.items() if territory in sold}


async def _followed_an_older_base(view: AppleView, owner: Owner, base_line: list[PriceRow], entry: PriceRow) -> bool:
    """Whether this price is the conversion of the base price that held when it began.

    If so, it was left behind. If not, it differs from today's conversion only because exchange rates have moved.
    """
    then = [each for each in base_line[:-1] if (each.start or "") <= (entry.start or "")]
    followed = await converted(view, owner.made, then[-1].territory, amount_of(then[-1])) if then else {}
    return followed.get(entry.territory) == amount_of(entry)


def _another_base_was_begun(view: AppleView, want: Want, base: str) -> bool:
    """Whether our last write, or else git, has another base price than the manifest has now."""
    price = want.values["prices"][base]
    earlier = [each for each in view.earlier(want.address) if price_options(each).get("base") == base]
    tries = [each for each in earlier if each.sent and base in each.sent.get("prices", {})]
    return any(each.values["prices"][base] != price for each in tries[-1:] or earlier)


def _territories_were_changed(view: AppleView, owner: Owner) -> bool:
    address = f"{owner.address}/availability"
    declared = view.wants[address].values if address in view.wants else {}
    return any(each.sent is not None or each.values != declared for each in view.earlier(address))


def behind_closed_base(view: AppleView, want: Want, base: str, lines: Timelines) -> set[str] | None:
    """The territories that still lack their price from our last write, according to the journal.

    This is for a base territory that is not on sale. Apple takes no price there, so the base cannot show that a
    repricing is complete. Returns None if the journal has no write of the declared base price.
    """
    writes = _writes(view, want, base)
    if not writes or writes[-1].values["prices"][base] != want.values["prices"][base]:
        return None
    live, sent = amounts(last(lines)), (writes[-1].sent or {}).get("prices", {})
    return {territory for territory, amount in sent.items() if live.get(territory) != amount}


def had_another_base(view: AppleView, want: Want, base: str, lines: Timelines) -> bool:
    """Whether the other territories may have followed a base price that the base territory itself never got."""
    newest = max((line[-1].start or "" for line in lines.values()), default="")
    if base not in lines or (lines[base][-1].start or "") >= newest:
        return False
    earlier = [each for each in view.earlier(want.address) if price_options(each).get("base") == base]
    price = want.values["prices"][base]
    return any(each.values["prices"][base] != price for each in _writes(view, want, base)[-1:] or earlier)
