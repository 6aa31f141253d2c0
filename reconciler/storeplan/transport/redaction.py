"""Secrets are taken out of every message that quotes a store, a library or an unexpected error."""

import base64
import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from urllib.parse import quote, quote_plus

from storeplan.core.faults import Fault
from storeplan.core.want import Json

REDACTED = "[redacted]"
_SHORTEST_ENCODED = 8  # Less than this, in base64, would also strike out parts of ids and words.
_secrets: set[str] = set()
# Text from outside passes through here, so each pattern must run in linear time.
_PATTERNS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)"
    r"|\beyJ[\w-]{8,1000}+\.[\w-]+\.[\w-]+"
    r"|(?<=Bearer )[\w.~+/=-]{16,}"
    r"|(?<=\?)[^\s\"'?]*(Signature|Expires|token)=[^\s\"']+",
    re.DOTALL | re.IGNORECASE,
)


def protect(secret: str) -> str:
    """Remember a secret, and hand it back."""
    if secret.strip() and secret not in _secrets:
        for form in {secret, secret.strip(), " ".join(secret.split())}:  # Messages are put on one line.
            _secrets.update(_spellings(form))
    return secret


def _spellings(secret: str) -> Iterator[str]:
    """A server that quotes a request back may do so in JSON, in a URL or in base64."""
    content = secret.encode(errors="replace")
    in_json = json.dumps(secret)[1:-1]
    yield from (secret, in_json, in_json.replace("/", "\\/"), json.dumps(secret, ensure_ascii=False)[1:-1])
    yield from (quote(content), quote(content, safe=""), quote_plus(content))
    if len(content) >= _SHORTEST_ENCODED:
        for skipped in range(3):  # Inside a longer text, it can start at any of a group's three bytes.
            whole_groups = content[skipped : skipped + (len(content) - skipped) // 3 * 3]
            yield from (base64.b64encode(whole_groups).decode(), base64.urlsafe_b64encode(whole_groups).decode())


def redact(text: str) -> str:
    return _without(text, _present(text))


def redact_json(value: Json) -> Json:
    """Every string of a document, its keys included."""
    # There can be thousands of secrets, such as testers' addresses. One search finds the few that occur at all.
    present = _present(json.dumps(value, ensure_ascii=False), in_json=True)

    def walk(part: Json) -> Json:
        if isinstance(part, dict):
            return {walk(key): walk(each) for key, each in part.items()}
        if isinstance(part, list):
            return list(map(walk, part))
        return _without(part, present) if isinstance(part, str) else part

    return walk(value)


def _present(text: str, in_json: bool = False) -> list[str]:
    """The secrets that may occur in the text, longest first. The set is copied, as another thread may add to it."""
    found = (
        each
        for each in tuple(_secrets)
        if each in text or (in_json and (not each.isprintable() or '"' in each or "\\" in each))
    )
    return sorted(found, key=len, reverse=True)


def _without(text: str, secrets: Sequence[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, REDACTED)
    return _PATTERNS.sub(REDACTED, text)


def explain(error: BaseException) -> str:
    """Any error as a sentence for the user."""
    if isinstance(error, Fault | OSError):
        return redact(str(error))
    if isinstance(error, sqlite3.Error):
        return f"The state cannot be read or written: {error}."
    return redact(f"Unexpected {type(error).__name__}: {error}. This is a fault in storeplan; please report it.")
