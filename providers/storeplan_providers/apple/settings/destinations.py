"""What webhooks and server notifications share: an address to which Apple sends the app's data."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from storeplan.api import (
    Declared,
    Field,
    Json,
    Manifest,
    Map,
    Plain,
    Seen,
    Want,
)
from storeplan_providers.apple.records import Record
from storeplan_providers.apple.view import AppleView

# Whoever approves an address must be able to read its host, so there is no user name and no look-alike letter in it.
_PLAIN_ADDRESS = re.compile(r"https://[A-Za-z0-9.-]+(:[0-9]+)?([/?][!-~]*)?")
# Stands in for the part of an address that is hidden. No manifest may have it in an address, so it is never sent.
_HIDDEN = "…"
# A long run of letters and digits that is no plain word, or a UUID.
_TOKEN = re.compile(r"(?<![A-Za-z0-9])(?![a-z]+\b)[A-Za-z0-9]{16,}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}")


class SentToAddress(Plain, Record):
    """An address that was set in the console may hold a token, which no plan or pulled manifest must give away."""

    addresses: tuple[str, ...]  # The fields that hold one.

    def read(self, manifest: Manifest, field: Field, block: Map, key: str) -> Declared | None:
        value, origin = block[key], block.at[key]
        if field.name in self.addresses and value is not None and not _PLAIN_ADDRESS.fullmatch(value):
            remedy = "Write it like https://example.com/hook: in ASCII, with no user name or password."
            manifest.found.error("bad-value", f"`{key}` is not a plain https address.", origin, remedy)
        return Declared(value, origin)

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
