"""Webhooks, through which App Store Connect reports events such as a finished review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Approval,
    Block,
    Declared,
    Field,
    Gate,
    Landing,
    Layout,
    Manifest,
    Map,
    Pulled,
    PulledApp,
    Reviewed,
    Secret,
    Seen,
    Target,
    Values,
    Want,
)
from storeplan_providers.apple import offline_rules
from storeplan_providers.apple.fields import Opening
from storeplan_providers.apple.records import Home, Place, named_once, namesakes
from storeplan_providers.apple.settings.destinations import SentToAddress
from storeplan_providers.apple.view import AppleView

_MOST_WEBHOOKS = 10
# Apple signs events with the secret and sends them wherever the manifest says. A manifest from a pull request must
# not be able to use any other secret of the CI job for that, so the variable's name has to start with this.
_SECRET_PREFIX = "WEBHOOK_SECRET"
_NO_SECRET = Block("A new webhook needs a secret.", "Add `secret: {env: WEBHOOK_SECRET}`.")
_FULL = Block(f"The app has {_MOST_WEBHOOKS} webhooks, which is the most.", "Delete one in App Store Connect.")


def _arrange(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """`pull` leaves out a switch that is off. But a new webhook is on by default, so `enabled: false` is written."""
    values: Values = {}
    for each in pulled:
        if each.values:
            app.put(values, replace(each, values={**each.values, "enabled": "enabled" in each.values}))
    app.add(target, values)


class Webhook(SentToAddress):
    name, label, type = "apple.webhook", "webhook", "webhooks"
    address_form = "webhook/WEBHOOK"
    layout = Layout("apple/webhooks/{webhook}", arrange=_arrange)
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

    def wants(self, manifest: Manifest, app: str, given: Mapping[str, str] | None = None) -> Iterator[Want]:
        block = manifest.tree["apps"][app].child("apple").child("webhooks")
        if len(block) > _MOST_WEBHOOKS:
            message = f"An app can have {_MOST_WEBHOOKS} webhooks, and this one has {len(block)}."
            first_too_many = list(block.at.values())[_MOST_WEBHOOKS]
            manifest.found.error("too-many", message, first_too_many, "One webhook can take several events.")
        for want in super().wants(manifest, app, given):
            yield replace(want, origin=block.at[want.key["webhook"]])

    def read(self, manifest: Manifest, field: Field, block: Map, key: str) -> Declared | None:
        if field.name != "secret":
            return super().read(manifest, field, block, key)
        secret = offline_rules.secret(Declared(block[key], block.at[key]), manifest.found)
        if secret and not secret.value["env"].startswith(_SECRET_PREFIX):
            message = f"A webhook's secret can come only from a variable that starts with {_SECRET_PREFIX}."
            manifest.found.error("credential-variable", message, secret.origin, f"Use one such as {_SECRET_PREFIX}_CI.")
        return secret

    async def _home(self, view: AppleView, name: str) -> Home:
        return await Home.of_app(view, "webhooks", {"name": name}, CREATE_REMOVABLE)

    async def locate(self, view: AppleView, want: Want) -> Place:
        home = await self._home(view, want.key["webhook"])
        if block := namesakes(len(await home.held()), "webhook", want.key["webhook"]):
            return Place(None, block)
        if row := await home.find():
            return Place(row, Landing.LIVE, home, unset=frozenset(["enabled"] if row["enabled"] else []))
        gate: Gate = _FULL if len(await home.rows.all()) >= _MOST_WEBHOOKS else Landing.LIVE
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


KINDS = (Webhook(),)
