"""What pages, tests and events share in going to App Review."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from storeplan.api import Reviewed, Want, together
from storeplan_providers.apple.release import reviews
from storeplan_providers.apple.review_items import ItemSort, ReviewItem
from storeplan_providers.apple.states import WITHDRAWN
from storeplan_providers.apple.versions import latest, platforms
from storeplan_providers.apple.view import AppleView

# Gives the item for one declared page, test or event, or None if that is not due for review.
_IfDue = Callable[[AppleView, Want], Awaitable[ReviewItem | None]]


def marketing_sort(name: str, if_due: _IfDue, per_platform: bool = False) -> ItemSort:
    return ItemSort(name, partial(_due_items, if_due), per_platform)


def reviewed_addresses(view: AppleView, parts: Iterable[Want]) -> tuple[str, ...]:
    """Of an item's parts, those that its submission waits for."""
    return tuple(each.address for each in parts if view.kinds[each.kind].how_reviewed(each) is Reviewed.WITH_ITEM)


async def _due_items(if_due: _IfDue, view: AppleView, declared: Sequence[Want]) -> list[ReviewItem]:
    due = [item for item in await together(if_due(view, want) for want in declared) if item]
    if not due:
        return []
    app_platforms = await platforms(view)
    is_released = any(released for _, released in await together(latest(view, each) for each in app_platforms))
    # These have no state for having been withdrawn, so only the last submissions tell.
    taken_back = await together(reviews.taken_back(view, each) for each in app_platforms)
    withdrawn = {item.target.id for items in taken_back for item in items if item.target}
    return [
        replace(
            item,
            state=WITHDRAWN if item.target and item.target.id in withdrawn else item.state,
            needs_version=not is_released,
            on_its_own=True,
        )
        for item in due
    ]
