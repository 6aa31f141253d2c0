"""`http.request`."""

import json
import re
import string
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from urllib.parse import quote, unquote

from storeplan.api import (
    ONCE,
    SET,
    ActionResult,
    Answer,
    Arg,
    Call,
    Contract,
    Fault,
    Json,
    Refused,
    Request,
    Shape,
    Spot,
    Unclear,
    protect,
    redact,
)
from storeplan_providers.actions import http_body
from storeplan_providers.actions.destination import Destination, Outgoing, parsed_url

MAX_ANSWER = 65_536
_PAST_THE_HOST = re.compile(r"https?://[^/?#{]+[/?]")
_TEMPLATE = re.compile(r"\{[{%#]")
_HEADER = re.compile(r"(?!(host|content-length|transfer-encoding)\Z)[a-z0-9!#$%&'*+.^_`|~-]+", re.IGNORECASE)
_HOST_IS_FIXED = "`url` must spell out its scheme and host, and a `/`, before any template."


def _in_url(text: str, spot: Spot) -> str:
    if not _PAST_THE_HOST.match(spot.before):
        raise Refused(_HOST_IS_FIXED)
    return quote(text, safe="", errors="replace")


def _header_value(text: str) -> str:
    return quote(text, safe=f" {string.punctuation}", errors="replace")


class Server(Destination):
    prefix = "HTTP"

    def __init__(self, call: Call) -> None:
        url = call.args["url"].strip()
        # With `--sandbox`, a secret has a stand-in, which is no address.
        address = parsed_url(url) or (parsed_url("https://secret.invalid") if call.sandbox else None)
        if not address:
            raise Refused("`url` is not an http or https address without a user name.")
        if {".", ".."} & set(unquote(address.path).split("/")):
            raise Refused("`url` has `.` or `..` in its path, which would lead elsewhere.")
        self.title = address.netloc
        super().__init__(call, address, address.netloc)
        self._target = address._replace(scheme="", netloc="", fragment="").geturl()
        if secret := redact(url) != url:
            for part in re.findall(r"[^/?&=]{16,}", self._target) + re.findall(r"[^.:]{16,}", address.netloc):
                protect(part)  # An error page may quote the path alone, and some hosts are named by their token.
        if not self.is_real:
            self._target = f"/_http/{redact(address.netloc)}{'/redacted' if secret else self._target}"

    def authorize(self, method: str, url: str, token: str) -> tuple[str, Mapping[str, str]]:
        return self.origin + self._target, {}

    def reason(self, answer: Answer) -> str:
        return answer.text if answer.body is None else json.dumps(answer.body, ensure_ascii=False)

    def fault(self, answer: Answer) -> Fault:
        fault = super().fault(answer)
        # A form answers 302 or 303 after acting. With a key, a 409 is the first try still at work.
        if answer.status in (302, 303) or (answer.status == 409 and _keyed(self.call.args)):
            return Unclear(str(fault))
        return fault


def _keyed(args: Mapping[str, Json]) -> bool:
    return args.get("idempotency_key") is not None


class HttpRequest(Outgoing):
    args = MappingProxyType(
        {
            "url": Arg(required=True, escape=_in_url, secret=True),
            "method": Arg(default="POST", choices=("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"), literal=True),
            "headers": Arg(Shape.MAPPING, secret=True),
            "json": Arg(Shape.ANY, secret=True),
            "body": Arg(escape=http_body.escape),
            "content_type": Arg(literal=True),
            "idempotency_key": Arg(),
            "idempotency_header": Arg(default="Idempotency-Key", literal=True),
        }
    )
    yields = MappingProxyType({"status": Shape.NUMBER, "text": Shape.TEXT, "json?": Shape.ANY})

    def destination(self, call: Call) -> Server:
        return Server(call)

    def contract(self, args: Mapping[str, Json]) -> Contract:
        return SET if _keyed(args) else ONCE

    def check(self, args: Mapping[str, Json]) -> Iterable[str]:
        url, headers = args.get("url"), args.get("headers") or {}
        if isinstance(url, str):
            fixed = _TEMPLATE.split(url)[0]
            if fixed != url and not _PAST_THE_HOST.match(fixed):
                yield _HOST_IS_FIXED
            elif not parsed_url(fixed):
                yield "`url` is not an http or https address without a user name."
        if not isinstance(headers, dict):
            yield "`headers` is a mapping, written out in the rule. Templates go in its values."
        for name in (*(headers if isinstance(headers, dict) else ()), args["idempotency_header"]):
            if not _HEADER.fullmatch(str(name)):
                yield f"`{name}` is not a header that a rule can set."
        if args.get("json") is not None and args.get("body") is not None:
            yield "Give `json` or `body`, not both."

    def identity(self, call: Call) -> str:
        if (key := call.args.get("idempotency_key")) in (None, "auto"):
            return call.identity
        if not key.strip():
            raise Refused("`idempotency_key` is empty.")
        return _header_value(key.strip())

    async def run(self, call: Call) -> ActionResult:
        http_body.check_rendered(call.args)
        server, method = Server(call), call.args["method"]
        text, media_type = call.args.get("body"), "text/plain; charset=utf-8"
        if call.args.get("json") is not None:
            text, media_type = json.dumps(call.args["json"]), "application/json"
        headers = {} if text is None else {"content-type": call.args.get("content_type") or media_type}
        for name, value in (call.args.get("headers") or {}).items():
            headers[name.lower()] = value if isinstance(value, str) else json.dumps(value)
        headers = {name: _header_value(value.strip()) for name, value in headers.items()}
        if _keyed(call.args):
            headers[call.args["idempotency_header"].lower()] = call.identity
        if text and not server.is_real:
            text = redact(text)  # The sandbox keeps and shows what it gets.
        # The path may be a secret, so only `authorize` has it.
        request = Request(method, "/…", headers=headers, text=text, raw=True, whole=True)
        answer = await call.send(server, request, self.contract(call.args))
        return ActionResult(_outputs(answer), f"{server.title} answered {answer.status} to {method}.")


def _outputs(answer: Answer) -> dict[str, Json]:
    text = redact(answer.body.decode(errors="replace"))[:MAX_ANSWER]
    try:
        parsed = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        parsed = None
    return {"status": answer.status, "text": text, "json": parsed}


REQUEST = HttpRequest()
