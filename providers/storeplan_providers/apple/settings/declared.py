"""From an app's `pre_orders`, `accessibility`, `webhooks`, `server_notifications` and `analytics` to what they want."""

import re
from collections.abc import Iterator

from storeplan.api import Declared, Diagnostics, Map, Want
from storeplan_providers.apple import offline_rules
from storeplan_providers.apple.settings.options import PreOrderOptions
from storeplan_providers.apple.settings.vocabulary import DEVICES, FEATURES, MAX_WEBHOOKS
from storeplan_providers.model.apps import App
from storeplan_providers.model.catalogue import Territories
from storeplan_providers.model.selling.layers import is_day
from storeplan_providers.model.selling.places import known
from storeplan_providers.model.territories import CURRENCIES

# Whoever approves an address must be able to read its host, so there is no user name and no look-alike letter in it.
_DESTINATION = re.compile(r"https://[A-Za-z0-9.-]+(:[0-9]+)?([/?][!-~]*)?")
# Apple signs events with the secret and sends them wherever the manifest says. A manifest from a pull request must
# not be able to use any other secret of the CI job for that, so the variable's name has to start with this.
_SECRET_PREFIX = "WEBHOOK_SECRET"


def wants(app: App, platforms: list[str], territories: Territories | None) -> Iterator[Want]:
    block = app.store_block
    yield from _pre_orders(app, block.child("pre_orders"), territories)
    yield from _accessibility(app, block.child("accessibility"), platforms)
    yield from _webhooks(app, block.child("webhooks"))
    notifications = block.child("server_notifications")
    if fields := app.values([notifications], notifications):
        _check_destinations(fields, app.found)
        yield app.want("server_notifications", "server-notifications", fields, {})
    if block.get("analytics"):
        yield app.want("analytics", "analytics", {}, {}, block.at["analytics"])


def _pre_orders(app: App, block: Map, territories: Territories | None) -> Iterator[Want]:
    found, sold = app.found, territories.among(CURRENCIES["apple"]) if territories else None
    said = app.values([block], block)
    said = {key: day for key, day in said.items() if day.value is None or is_day(day.value, day.origin, found)}
    days: dict[str, Declared] = {}
    for written, day in said.items():
        if written == "all" or not (code := known(written, day.origin, found)):
            continue
        if code not in CURRENCIES["apple"]:
            message = f"`{written}` is not a territory in which the App Store sells."
            found.error("unknown-territory", message, day.origin, "Remove it.")
        elif code in days:
            found.error("bad-value", f"{code} has a pre-order at {days[code].origin} too.", day.origin, "Remove one.")
        elif day.value and sold is not None and code not in sold:
            message = f"A pre-order puts the app on sale in {code}, which its `territories` leave out."
            found.error("bad-value", message, day.origin, "Add it there, or remove this line.")
        else:
            days[code] = day
    if "all" in said and sold is None:
        remedy = "Add `territories: all`, or a list, under `apple`."
        found.error("missing-key", "`all` means the app's `territories`, and it has none.", said["all"].origin, remedy)
    elif "all" in said:
        days = dict.fromkeys(sold or (), said["all"]) | days
    for code, day in days.items():
        want = app.want("pre_order", f"pre-order/{code}", {"release_date": day}, {"territory": code})
        yield want.with_options(PreOrderOptions(stays=code in (sold or ()), everywhere="all" in said))


def _accessibility(app: App, block: Map, platforms: list[str]) -> Iterator[Want]:
    for device, origin in block.at.items():
        if (platform := DEVICES[device]) not in platforms:
            message = f"`{device}` is for {platform}, which is not among the platforms of `{app.name}`."
            remedy = f"Add it: `platforms: [{', '.join([*platforms, platform])}]` under `apple`."
            app.found.error("missing-platform", message, origin, remedy)
        own, key = block.child(device), {"device": device}
        fields = app.values([own], FEATURES)
        yield app.want("accessibility", f"accessibility/{device}", fields, key, origin)
        if own.get("publish"):
            features = Declared([name for name in fields if fields[name].value], own.at["publish"])
            yield app.want("accessibility_label", f"accessibility/{device}/label", {"features": features}, key)


def _webhooks(app: App, block: Map) -> Iterator[Want]:
    for count, (name, origin) in enumerate(block.at.items(), 1):
        if count == MAX_WEBHOOKS + 1:
            message = f"An app can have {MAX_WEBHOOKS} webhooks, and this one has {len(block)}."
            app.found.error("too-many", message, origin, "One webhook can take several events.")
        fields = app.values([block.child(name)], ("url", "events", "secret", "enabled"))
        _check_destinations(fields, app.found)
        if (secret := fields.pop("secret", None)) and (secret := offline_rules.secret(secret, app.found)):
            fields["secret"] = secret
            if not secret.value["env"].startswith(_SECRET_PREFIX):
                message = f"A webhook's secret can come only from a variable that starts with {_SECRET_PREFIX}."
                app.found.error("credential-variable", message, secret.origin, f"Use one such as {_SECRET_PREFIX}_CI.")
        yield app.want("webhook", f"webhook/{name}", fields, {"webhook": name}, origin)


def _check_destinations(fields: dict[str, Declared], found: Diagnostics) -> None:
    for name, (value, origin) in fields.items():
        if name.endswith("url") and value is not None and not _DESTINATION.fullmatch(value):
            remedy = "Write it like https://example.com/hook: in ASCII, with no user name or password."
            found.error("bad-value", f"`{name}` is not a plain https address.", origin, remedy)
