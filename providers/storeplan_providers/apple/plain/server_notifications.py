"""App Store Server Notifications: where Apple reports customers' purchases."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from storeplan.api import (
    REVERSIBLE,
    SET,
    Approval,
    Field,
    Json,
    Landing,
    Layout,
    Reviewed,
    Seen,
    Want,
)
from storeplan_providers.apple.records import Coded, Place
from storeplan_providers.apple.settings.destinations import SentToAddress
from storeplan_providers.apple.view import AppleView

_VERSIONS = {1: "V1", 2: "V2"}


@dataclass(frozen=True)
class _Address(Field):
    asks = (Approval.PUBLISH, Approval.DELETE)

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH if wanted else Approval.DELETE}


class ServerNotifications(SentToAddress):
    name, label, type = "apple.server_notifications", "server notifications", "apps"
    address_form = "server-notifications"
    layout = Layout("apple/server_notifications")
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    addresses = ("url", "sandbox_url")
    contracts = (SET,)
    fields = (
        _Address("url", "subscriptionStatusUrl"),
        Coded("version", "subscriptionStatusUrlVersion", needs=Approval.PUBLISH, codes=_VERSIONS),
        _Address("sandbox_url", "subscriptionStatusUrlForSandbox"),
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


KINDS = (ServerNotifications(),)
