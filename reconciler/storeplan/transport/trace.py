"""`--trace`: one line of JSON for each try of a request, with no secret, no person and no file's bytes."""

import json
import os
import re
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlencode

from storeplan.core.diagnostic import bad_input
from storeplan.core.step import Request
from storeplan.core.want import Json
from storeplan.manifest.files import not_through_link
from storeplan.transport.redaction import REDACTED, redact_json

_START = b'{"at": "'
_LONGEST_TEXT = 4000
_HIDDEN_FIELD = re.compile(
    r"(password|secret|(?<!page)token|(private|secret|api|service)_?key|authorization|credentials?(_json)?"
    r"|(certificate|profile|csr)Content|custom_?code|download_?url|public_?link|requestHeaders"
    r"|e?mail|(first|last|author|user|account)_?name|nickname|phone|udid)$",
    re.IGNORECASE,
)
_PAGE_LINKS = ("self", "related", "first", "next", "next_page")
_SHOWN_HEADER = re.compile(
    r"accept|content-(type|length|range)|range|date|retry-after|.*rate-?limit.*|.*(request|correlation)-(id|uuid|key)"
)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++(@|%40)[\w-]++\.[\w.-]+")
_FILTER = re.compile(r"(\[(?:udid|email|firstName|lastName)\]=)[^&]*")
_QUERY = re.compile(r"(https?://[^\s?\"']{1,2000}+)\?[^\s\"']+")

_descriptor: int | None = None


class Try:
    """What is known of one try so far."""

    def __init__(self, service: str, method: str, url: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.line: dict[str, Json] = {"at": now, "service": service, "method": method, "url": url}

    def asked(self, request: Request) -> None:
        """Notes the request before its credential is added, since some services put that into the path."""
        if request.presigned:
            self.line["url"] = f"{origin_of(request.path)}/{REDACTED}"
        elif request.params:
            self.line["url"] += f"{'&' if '?' in request.path else '?'}{urlencode(request.params, doseq=True)}"
        self.line["request"] = _message(request.headers, request.json if request.text is None else request.text)
        if request.content:
            self.line["request"]["bytes"] = request.content.length

    def answered(self, status: int, headers: Mapping[str, str], body: Json) -> None:
        self.line |= {"status": status, "answer": _message(headers, body)}

    def responded(self, status: int, headers: Mapping[str, str], content: bytes) -> None:
        """Like `answered`, for sign-ins and forges. Only a refusal's body is kept, since a success holds a token."""
        self.answered(status, headers, content.decode(errors="replace") if status >= 400 else None)


def origin_of(url: str) -> str:
    """The scheme and host. The user, the path and the query are left out, since any of them may be a secret."""
    found = re.match(r"(\w+://)(?:[^/?#]*@)?([^/?#]*)", url)
    return found[1] + found[2] if found else ""


def traced(service: str, method: str, url: str) -> AbstractContextManager[Try | None]:
    """Around one try. Gives None unless a trace is being kept."""
    return nullcontext() if _descriptor is None else _recording(Try(service, method, url))


@contextmanager
def tracing(path: Path) -> Iterator[None]:
    """Adds to an earlier trace, and refuses any other file."""
    global _descriptor
    not_through_link(path)
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as error:
        raise bad_input("unwritable-file", f"The trace `{path}` cannot be written: {error.strerror}.") from None
    try:
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            if os.read(descriptor, len(_START)) not in (b"", _START):
                raise bad_input("in-the-way", f"`{path}` exists, and is not a trace.", remedy="Name another file.")
            path.chmod(0o600)
        _descriptor = descriptor
        yield
    finally:
        _descriptor = None
        os.close(descriptor)


@contextmanager
def _recording(one: Try) -> Iterator[Try]:
    started = time.monotonic()
    try:
        yield one
    except BaseException as error:
        one.line["error"] = f"{type(error).__name__}: {error}"
        raise
    finally:
        _write(one.line | {"ms": round(1000 * (time.monotonic() - started))})


def _write(line: dict[str, Json]) -> None:
    """Writes a line in one unbuffered call, so that a kill loses nothing and threads do not interleave."""
    global _descriptor
    if (descriptor := _descriptor) is None:
        return
    try:
        # Secrets are redacted first. Once a text is decoded or cut short, they could no longer be recognised.
        safe = dict(zip(line, redact_json(list(line.values())), strict=True))
        url = _FILTER.sub(rf"\1{REDACTED}", _ADDRESS.sub(REDACTED, unquote(safe["url"])))
        os.write(descriptor, json.dumps(_hidden(safe) | {"at": line["at"], "url": url}).encode() + b"\n")
    except (OSError, RecursionError) as error:
        _descriptor = None  # Losing the trace must not stop an apply half way.
        print(f"The trace ends here: {error}.", file=sys.stderr)


def _message(headers: Mapping[str, str], body: Json) -> dict[str, Json]:
    shown = {name: value if _SHOWN_HEADER.fullmatch(name.lower()) else REDACTED for name, value in headers.items()}
    if isinstance(body, bytes):
        return {"headers": shown, "bytes": len(body)}
    return {"headers": shown} if body is None else {"headers": shown, "body": body}


def _hidden(value: Json, name: str = "") -> Json:
    if value and value is not True and _HIDDEN_FIELD.search(name):
        return REDACTED
    if isinstance(value, dict):
        return {key: _hidden(each, str(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_hidden(each, name) for each in value]
    if not isinstance(value, str):
        return value
    # Any other address with a query may be a signed one.
    text = _ADDRESS.sub(REDACTED, value if name in _PAGE_LINKS else _QUERY.sub(rf"\1?{REDACTED}", value))
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}… ({len(text):,} characters)"
