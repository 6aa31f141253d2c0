"""Which of the declared pages, tests and events wait for App Review."""

from collections.abc import Sequence
from dataclasses import replace

from storeplan.api import Skip, Want, together
from storeplan_providers.apple.marketing import events, experiments, pages, readiness
from storeplan_providers.apple.marketing.kinds import KINDS
from storeplan_providers.apple.marketing.parts import parts_of
from storeplan_providers.apple.marketing.running import Running
from storeplan_providers.apple.records import as_declared
from storeplan_providers.apple.release import reviews
from storeplan_providers.apple.release.items import ReviewItem
from storeplan_providers.apple.states import EVENT_DRAFT, UNSENT, WITHDRAWN
from storeplan_providers.apple.versions import latest, platforms
from storeplan_providers.apple.view import AppleView

_KINDS = {kind.name: kind for kind in KINDS}
_UNSENT = (*UNSENT, EVENT_DRAFT)


async def items(view: AppleView, sort: str, declared: Sequence[Want]) -> list[ReviewItem]:
    pending = {"page": _page, "test": _test, "event": _event}[sort]
    found = [item for item in await together(pending(view, want) for want in declared) if item]
    if not found:
        return []
    own = await platforms(view)
    released = any(version for _, version in await together(latest(view, each) for each in own))
    back = await together(reviews.taken_back(view, each) for each in own)
    withdrawn = {entry.target.id for entries in back for entry in entries if entry.target}
    return [
        replace(
            item,
            state=WITHDRAWN if item.target and item.target.id in withdrawn else item.state,
            needs_version=not released,
            on_its_own=True,
        )
        for item in found
    ]


async def _page(view: AppleView, want: Want) -> ReviewItem | None:
    name, page = want.key["page"], await pages.editions_of(view, want)
    if page.draft and page.draft["state"] not in _UNSENT:
        return None
    parts = [each for each in parts_of(view, "page", name) if each is not want]
    link = page.current["deepLink"] if page.current else None
    # Of the page's own fields only the link is reviewed. A change to `visible` must not count as answering a rejection.
    relinked = not page.page or want.values.get("deep_link", link) != link
    if (
        page.approved
        and not page.draft
        and not relinked
        and all(await together(_is_as_declared(view, each) for each in parts))
    ):
        return None
    addresses = tuple(each.address for each in parts)
    if relinked:
        addresses = (want.address, *addresses)
    lacks = tuple(await readiness.of_page(view, name, page, parts))
    return ReviewItem(
        f"custom product page {name}", page.draft, page.draft["state"] if page.draft else None, addresses, lacks
    )


async def _is_as_declared(view: AppleView, want: Want) -> bool:
    seen = await _KINDS[want.kind].observe(view, want)
    return seen.exists and as_declared(_KINDS[want.kind], want, seen.values)


async def _test(view: AppleView, want: Want) -> ReviewItem | None:
    name, test = want.key["test"], await experiments.experiment(view, want)
    parts = list(parts_of(view, "test", name))
    # Apple may start a test as it approves it, so one that is not to run is not sent.
    held_back = any(each.values.get("running") is False for each in parts)
    if held_back or isinstance(test.gate, Skip) or (test.row and test.row["state"] not in _UNSENT):
        return None
    return ReviewItem(
        f"product page test {name}",
        test.row,
        test.row["state"] if test.row else None,
        tuple(each.address for each in parts if each.kind != Running.name),
        tuple(await readiness.of_test(view, want, test.row, parts)),
        platform=want.key["platform"],
    )


async def _event(view: AppleView, want: Want) -> ReviewItem | None:
    name, place = want.key["event"], await events.event(view, want)
    row, parts = place.row, list(parts_of(view, "event", name))
    if isinstance(place.gate, Skip) or (row and row["eventState"] not in _UNSENT):
        return None
    return ReviewItem(
        f"event {name}",
        row,
        row["eventState"] if row else None,
        tuple(each.address for each in parts),
        tuple(await readiness.of_event(view, want, row, parts)),
    )
