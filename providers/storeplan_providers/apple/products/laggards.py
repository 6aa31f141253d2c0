"""Which of a subscription's converted prices have yet to follow the base price.

A repricing writes the base last. So while the base has its declared price, the others count as done, whatever exchange
rates have become. This module finds the exceptions.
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
    due: set[str]
    notes: tuple[str, ...] = ()  # About those that only look left behind, with nothing to show that it was by us.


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
    """Territories that are on sale and got no new price when the base last did.

    One was not on sale then, so that Apple took no price for it. Or a later write took its change back and stopped.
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
    """Where exchange rates have moved, a price that rightly stayed differs from today's conversion too.

    One that was left behind is still the conversion of the base price of its own time.
    """
    then = [each for each in base_line[:-1] if (each.start or "") <= (entry.start or "")]
    followed = await converted(view, owner.made, then[-1].territory, amount_of(then[-1])) if then else {}
    return followed.get(entry.territory) == amount_of(entry)


def _another_base_was_begun(view: AppleView, want: Want, base: str) -> bool:
    price = want.values["prices"][base]
    earlier = [each for each in view.earlier(want.address) if price_options(each).get("base") == base]
    tries = [each for each in earlier if each.sent and base in each.sent.get("prices", {})]
    return any(each.values["prices"][base] != price for each in tries[-1:] or earlier)


def _territories_were_changed(view: AppleView, owner: Owner) -> bool:
    address = f"{owner.address}/availability"
    declared = view.wants[address].values if address in view.wants else {}
    return any(each.sent is not None or each.values != declared for each in view.earlier(address))


def behind_closed_base(view: AppleView, want: Want, base: str, lines: Timelines) -> set[str] | None:
    """For a base territory that is not on sale. Apple takes no price there, so it cannot show that all is done.

    The journal shows instead what is left of our last write. None means that it tells nothing of this base price.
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
