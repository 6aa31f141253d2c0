"""The ongoing request for analytics reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Job,
    Json,
    Landing,
    Layout,
    Made,
    Pulled,
    PulledApp,
    Refused,
    Request,
    Reviewed,
    Seen,
    Step,
    Target,
    Want,
)
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.records import Home, Place, Record
from storeplan_providers.apple.view import AppleView


def _arrange(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    if pulled:
        app.add(target, {"apple": {"analytics": True}})


class Analytics(Record):
    name, label, type = "apple.analytics", "ongoing analytics request", "analyticsReportRequests"
    address_form = "analytics"
    layout = Layout(arrange=_arrange)
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    privileged = True
    contracts = (CREATE_REMOVABLE, SET)
    again = "A request that Apple has stopped is made again."
    fields = ()

    async def _home(self, view: AppleView, stopped: bool = False) -> Home:
        app, key = await view.app(), {"accessType": "ONGOING"}
        rows = view.children(app, self.type, {"filter[accessType]": "ONGOING"})
        return Home(rows, "app", app, key, CREATE_REMOVABLE, lambda row: bool(row["stoppedDueToInactivity"]) == stopped)

    async def locate(self, view: AppleView, want: Want) -> Place:
        home = await self._home(view)
        return Place(await home.find(), Landing.LIVE, home)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        caution = "Apple stopped the last one, as nobody read its reports. It is deleted if it bars a new one."
        return replace(seen, cautions=(caution,)) if await (await self._home(view, stopped=True)).find() else seen

    async def create(self, view: AppleView, job: Job, home: Home, attributes: Mapping[str, Json]) -> Made[Row]:
        try:
            return await super().create(view, job, home, attributes)
        except Refused as refusal:
            # The engine has looked for a running request and found none. So a stopped one must be the conflict.
            stopped = await self._home(view, stopped=True)
            if refusal.status != 409 or not (rows := await stopped.held()):
                raise
        for row in rows:
            await job.steps.send(Step(Request("DELETE", row.path), SET, removes=row.id))
        return await super().create(view, job, home, attributes)

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, "analytics")] if await (await self._home(view)).find() else []
