"""Where Apple sends the app's data: webhooks, server notifications and analytics reports."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Approval,
    Block,
    Field,
    Gate,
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
    Secret,
    Seen,
    Step,
    Target,
    Values,
    Want,
)
from storeplan_providers.apple.fields import Opening
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.records import Coded, Home, Place, Record, named_once, namesakes
from storeplan_providers.apple.settings.vocabulary import MAX_WEBHOOKS
from storeplan_providers.apple.view import AppleView

_NO_SECRET = Block("A new webhook needs a secret.", "Add `secret: {env: WEBHOOK_SECRET}`.")
_FULL = Block(f"The app has {MAX_WEBHOOKS} webhooks, which is the most.", "Delete one in App Store Connect.")
# Stands in for the part of an address that is hidden. No manifest may have it in an address, so it is never sent.
_HIDDEN = "…"
# A long run of letters and digits that is no plain word, or a UUID.
_TOKEN = re.compile(r"(?<![A-Za-z0-9])(?![a-z]+\b)[A-Za-z0-9]{16,}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}")
_VERSIONS = {1: "V1", 2: "V2"}


@dataclass(frozen=True)
class _Destination(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH if wanted else Approval.DELETE}


class _Addressed(Record):
    """An address that was set in the console may hold a token, which no plan or pulled manifest must give away."""

    addresses: tuple[str, ...]

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        hidden = {
            name: f"https://{urlsplit(url).hostname}/{_HIDDEN}"
            for name in self.addresses
            if (url := seen.values.get(name)) and _has_token(url) and not _was_declared(view, want, name, url)
        }
        return replace(seen, values={**seen.values, **hidden})

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        values = await super().pull(view, want, folder)
        if any(values.get(name, "").endswith(_HIDDEN) for name in self.addresses):
            view.notes.add(f"{want.address} is left out, since its address seems to hold a token.")
            return {}
        return values


def _has_token(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.query or parts.username or _TOKEN.search(parts.path))


def _was_declared(view: AppleView, want: Want, name: str, url: str) -> bool:
    if url in (want.values.get(name), view.agreed(name).get(want.address)):
        return True
    return any(each.values.get(name) == url for each in view.earlier(want.address))


def _arrange_webhooks(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """`pull` leaves out a switch that is off. But a new webhook is on by default, so `enabled: false` is written."""
    values: Values = {}
    for each in pulled:
        if each.values:
            app.put(values, replace(each, values={**each.values, "enabled": "enabled" in each.values}))
    app.add(target, values)


class Webhook(_Addressed):
    name, label, type = "apple.webhook", "webhook", "webhooks"
    address_form = "webhook/NAME"
    layout = Layout("apple/webhooks/{webhook}", arrange=_arrange_webhooks)
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    addresses = ("url",)
    privileged = True
    contracts = (CREATE_REMOVABLE, SET)
    fields = (
        # Essential, so that no secret is set while the webhook still points at somebody else's address.
        Field("url", "url", essential=True, needs=Approval.PUBLISH),
        Field("events", "eventTypes", same_as=lambda events: sorted(set(events)), needs=Approval.PUBLISH),
        Secret("secret", "secret", needs=Approval.PUBLISH),
        Opening("enabled", "enabled"),
    )

    async def _home(self, view: AppleView, name: str) -> Home:
        return await Home.of_app(view, "webhooks", {"name": name}, CREATE_REMOVABLE)

    async def locate(self, view: AppleView, want: Want) -> Place:
        home = await self._home(view, want.key["webhook"])
        if block := namesakes(len(await home.held()), "webhook", want.key["webhook"]):
            return Place(None, block)
        if row := await home.find():
            return Place(row, Landing.LIVE, home, unset=frozenset(["enabled"] if row["enabled"] else []))
        gate: Gate = _FULL if len(await home.rows.all()) >= MAX_WEBHOOKS else Landing.LIVE
        required = {"enabled": want.values.get("enabled", True)}
        return Place(None, gate if "secret" in want.fields else _NO_SECRET, home, required=required)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen, values = await super().observe(view, want), want.values
        if "url" not in values or values.get("enabled") is False:
            return seen
        secret = f"the secret in {values['secret']['env']}" if "secret" in values else "the webhook's secret"
        host = urlsplit(values["url"]).hostname
        return replace(seen, cautions=(f"Apple will send the app's events to {host}, signed with {secret}.",))

    async def survey(self, view: AppleView) -> list[Want]:
        names = sorted(row["name"] for row in named_once(await (await self._home(view, "")).rows.all()))
        return [view.want(self.name, f"webhook/{name}", webhook=name) for name in names]


class ServerNotifications(_Addressed):
    name, label, type = "apple.server_notifications", "server notifications", "apps"
    address_form = "server-notifications"
    layout = Layout("apple/server_notifications")
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    addresses = ("url", "sandbox_url")
    contracts = (SET,)
    fields = (
        _Destination("url", "subscriptionStatusUrl"),
        Coded("version", "subscriptionStatusUrlVersion", needs=Approval.PUBLISH, codes=_VERSIONS),
        _Destination("sandbox_url", "subscriptionStatusUrlForSandbox"),
        Coded("sandbox_version", "subscriptionStatusUrlVersionForSandbox", needs=Approval.PUBLISH, codes=_VERSIONS),
    )

    async def locate(self, view: AppleView, want: Want) -> Place:
        app = await view.app()
        along, unset = {}, set()
        for url, version in (("url", "version"), ("sandbox_url", "sandbox_version")):
            wire = self.field[version].wire
            if want.values.get(url):
                along[url] = {wire: app[wire] or "V2"}  # An address is sent with its version, or else the newest.
            if app[wire] == "V2":
                unset.add(version)
        return Place(app, Landing.LIVE, along=along, unset=frozenset(unset))

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        moved = (new for name, new in want.values.items() if "url" in name and new and new != seen.values[name])
        hosts = dict.fromkeys(urlsplit(url).hostname for url in moved)
        return replace(seen, cautions=tuple(f"Apple will send customers' purchases to {host}." for host in hosts))

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, "server-notifications")]


def _arrange_analytics(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    if pulled:
        app.add(target, {"apple": {"analytics": True}})


class Analytics(Record):
    name, label, type = "apple.analytics", "ongoing analytics request", "analyticsReportRequests"
    address_form = "analytics"
    layout = Layout(arrange=_arrange_analytics)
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
