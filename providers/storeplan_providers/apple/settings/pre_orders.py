"""A territory's pre-order, which is part of the app's availability there."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from storeplan.api import (
    REVERSIBLE,
    SET,
    Approval,
    Block,
    Field,
    Gate,
    Json,
    Landing,
    Layout,
    Reviewed,
    Seen,
    Skip,
    Want,
)
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products.availability import app_territories, on_pre_order, store_currencies
from storeplan_providers.apple.records import Place, Record
from storeplan_providers.apple.settings.options import PreOrderOptions
from storeplan_providers.apple.states import RELEASED
from storeplan_providers.apple.versions import versions
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.markets import confirm_territories
from storeplan_providers.model.stores import APPLE

_OUT = Skip("The app has been released there, so the pre-order is left out. Its line can go.")
_PASSED = Skip("The release date has passed, so the pre-order is left out.")
_NOWHERE = Block("The app has no territories yet.", "Add `territories: all`, or a list, under `apple`.")


@dataclass(frozen=True)
class _Day(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH} if wanted else {Approval.PUBLISH, Approval.DELETE}


async def _today(view: AppleView) -> date:
    """By the store's clock, whose days are those of California."""
    return (await view.now()).astimezone(ZoneInfo("America/Los_Angeles")).date()


async def _is_live(view: AppleView) -> bool:
    return await (await versions(view)).first(lambda row: row["appVersionState"] == RELEASED) is not None


async def _gate(view: AppleView, row: Row | None, day: str | None) -> Gate:
    """`row` is the app's availability in the territory, and `day` the declared release date."""
    live, today = await _is_live(view), await _today(view)
    stored_day = row["releaseDate"] if row else None
    if row and live and not on_pre_order(row) and (row["available"] or (stored_day and stored_day <= str(today))):
        return _OUT
    if day is None:
        return Landing.LIVE
    ahead = (date.fromisoformat(day) - today).days
    most = 365 if live else 180
    still_open = row and on_pre_order(row) and stored_day and stored_day > str(today)
    if ahead <= 0 and not still_open:
        return _PASSED
    if ahead < 2:
        return Block("A release date must be at least 2 days ahead.", f"Choose {today + timedelta(2)} or later.")
    if ahead > most:
        way_out = f"Apply again from {today + timedelta(ahead - most)} on, or choose an earlier one."
        return Block(f"A release date can be at most {most} days ahead.", way_out, waiting_helps=True)
    return Landing.LIVE


class PreOrder(Record):
    name, label, type = "apple.pre_order", "pre-order", "territoryAvailabilities"
    address_form = "pre-order/TERRITORY"
    layout = Layout("apple/pre_orders", keys={"release_date": "{territory}"})
    reviewed = Reviewed.BEFORE_VERSION  # An approved app that has no pre-order yet would go on sale.
    undo = REVERSIBLE
    contracts = (SET,)
    again = "Once the date has passed or the app is released, it is left out."
    fields = (_Day("release_date", "releaseDate"),)

    async def locate(self, view: AppleView, want: Want) -> Place:
        places, day = await app_territories(view), want.values.get("release_date")
        row = places.get(want.key["territory"])
        gate, availability = await _gate(view, row, day), view.address("availability")
        if row is None and isinstance(gate, Landing):
            if not places and availability in view.wants:  # This run gives the app its territories.
                return Place(None, gate, depends_on=(availability,))
            return Place(None, _NOWHERE)
        # A cancelled pre-order must not turn into a release, unless the manifest sells the app there.
        switches = {
            "available": bool(day or want.options_as(PreOrderOptions).get("stays")),
            "preOrderEnabled": bool(day),
        }
        return Place(row, gate, along={"release_date": switches})

    async def observe(self, view: AppleView, want: Want) -> Seen:
        named, live = [want.key["territory"]], await app_territories(view)
        origin = want.fields["release_date"].origin if want.fields else want.origin
        await confirm_territories(named, False, origin, APPLE, live, lambda: store_currencies(view))
        seen = replace(await super().observe(view, want), exists=True)
        if want.values.get("release_date"):
            return seen
        if not want.options_as(PreOrderOptions).get("stays"):
            return replace(seen, cautions=("Customers' pre-orders are cancelled, and the app is not offered there.",))
        when = "at once" if await _is_live(view) else "with its first version"
        return replace(seen, cautions=(f"The pre-order ends, and by its `territories` the app goes on sale {when}.",))

    def values(self, row: Row) -> dict[str, Json]:
        return {"release_date": row["releaseDate"] if on_pre_order(row) else None}

    async def survey(self, view: AppleView) -> list[Want]:
        open_in = (code for code, row in (await app_territories(view)).items() if on_pre_order(row))
        return [view.want(self.name, f"pre-order/{code}", territory=code) for code in sorted(open_in)]
