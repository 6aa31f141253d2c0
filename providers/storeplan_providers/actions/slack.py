"""`slack.send_message`, through an incoming webhook."""

import html
import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from urllib.parse import quote

from storeplan.api import ONCE, ActionResult, Answer, Arg, Call, Json, Refused, Request, Shape, Spot, protect
from storeplan_providers.actions.destination import ACCOUNT, Destination, Outgoing
from storeplan_providers.actions.slack_blocks import MAX_BLOCKS, fitted

MAX_TEXT = 40_000


class Slack(Destination):
    title = "Slack"
    prefix = "SLACK"

    def __init__(self, call: Call) -> None:
        address = self.secure_address(call, "WEBHOOK_URL", secret=True)
        self._path = address._replace(scheme="", netloc="", fragment="").geturl()
        if len(secret := address.path.rpartition("/")[2]) >= 8:
            protect(secret)
        super().__init__(call, address, self._path)

    def authorize(self, method: str, url: str, token: str) -> tuple[str, Mapping[str, str]]:
        return self.origin + self._path, {}

    def reason(self, answer: Answer) -> str:
        return "" if answer.text.lstrip().startswith("<") else answer.text


def _escape(text: str, spot: Spot) -> str:
    """In the target of the author's own `<url|label>`, text can neither start a mention nor the label."""
    if re.search(r"<[^|>]*\Z", spot.before):
        special = r"^[!@#]|\|" if spot.before.endswith("<") else r"\|"
        text = re.sub(special, lambda found: quote(found[0]), text)
    return html.escape(text, quote=False)


def _verbatim(value: Json) -> Json:
    """Otherwise Slack makes a mention of a bare `@here` in a block."""
    if isinstance(value, dict):
        own = {name: _verbatim(each) for name, each in value.items()}
        return {"verbatim": True, **own} if value.get("type") == "mrkdwn" else own
    return [_verbatim(each) for each in value] if isinstance(value, list) else value


class SendMessage(Outgoing):
    args = MappingProxyType(
        {"text": Arg(required=True, escape=_escape), "blocks": Arg(Shape.LIST, escape=_escape), "account": ACCOUNT}
    )
    yields = MappingProxyType({"text": Shape.TEXT})

    def destination(self, call: Call) -> Slack:
        return Slack(call)

    def check(self, args: Mapping[str, Json]) -> Iterable[str]:
        yield from super().check(args)
        blocks = args.get("blocks") or []
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            yield "`blocks` is a list of mappings, written out in the rule. Templates go in their texts."

    def refusals(self, args: Mapping[str, Json]) -> Iterable[str]:
        if len(blocks := args.get("blocks") or []) > MAX_BLOCKS:
            yield f"`blocks` has {len(blocks)} blocks, and Slack takes {MAX_BLOCKS}."

    async def run(self, call: Call) -> ActionResult:
        body = {name: _verbatim(call.args[name]) for name in ("text", "blocks") if call.args.get(name) is not None}
        if len(body["text"]) > MAX_TEXT:
            raise Refused(f"The text has {len(body['text']):,} characters, and Slack would cut it at {MAX_TEXT:,}.")
        if "blocks" in body:
            body["blocks"] = fitted(body["blocks"])
            if (count := len(body["blocks"])) > MAX_BLOCKS:
                raise Refused(f"The texts fill {count} blocks, and Slack takes {MAX_BLOCKS}. Use `truncate` on them.")
        await call.send(Slack(call), Request("POST", "/(webhook)", json=body, raw=True), ONCE)
        return ActionResult({"text": body["text"]}, "Sent to Slack.")


SEND_MESSAGE = SendMessage()
