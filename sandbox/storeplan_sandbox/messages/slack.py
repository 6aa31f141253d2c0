"""One incoming webhook. Slack answers in plain text."""

import re
from collections.abc import Iterator

from storeplan_sandbox.messages.outbox import Outbox, json_object
from storeplan_sandbox.quotas import Window
from storeplan_sandbox.wire import Answer, Call, Refusal

MAX_TEXT = 40_000
MAX_BLOCKS = 50
BLOCK_TEXT = {"section": 3000, "header": 150}
FIELD_TEXT = 2000
ERRORS = {
    400: "invalid_payload",
    403: "action_prohibited",
    404: "no_service",
    410: "channel_is_archived",
    429: "rate_limited",
}


class SlackApi:
    name = "slack"

    def __init__(self, outbox: Outbox, path: str) -> None:
        self._outbox = outbox
        self._path = path
        self._second = Window(1)

    def claims(self, call: Call) -> bool:
        return call.path.startswith("/services/")

    def writes(self, call: Call) -> bool:
        return True

    def failure(self, status: int, call: Call) -> Answer:
        return Answer(status, ERRORS.get(status, "rollup_error"), {"Retry-After": "1"} if status == 429 else {})

    def handle(self, call: Call) -> Answer:
        if call.path != self._path:
            return self.failure(404, call)
        if call.method != "POST" or (body := json_object(call)) is None:
            return self.failure(400, call)
        text, blocks = str(body.get("text") or "")[:MAX_TEXT], body.get("blocks", [])
        if not isinstance(blocks, list) or len(blocks) > MAX_BLOCKS or not all(map(_fits, blocks)):
            raise Refusal(400, "invalid_blocks")
        if not text and not blocks:
            raise Refusal(400, "no_text")
        now, limit = self._outbox.conditions.now(), self._outbox.conditions.settings.limit(None, 1)
        if self._second.full(now, limit):
            return self.failure(429, call)
        self._second.add(now, limit)
        texts = [("mrkdwn", text), *_texts(blocks)]
        pings = [ping for kind, each in texts if kind == "mrkdwn" for ping in re.findall(r"<([!@][^>|]+)[^>]*>", each)]
        seen = "\n".join(each for _, each in texts if each)
        seen = seen.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        self._outbox.add(self.name, "webhook", seen, pings=pings, sent=body)
        return Answer(200, "ok")


def _fits(block: object) -> bool:
    if not isinstance(block, dict) or not isinstance(block.get("type"), str):
        return False
    if any(len(text) > FIELD_TEXT for _, text in _texts(block.get("fields"))):
        return False
    return all(0 < len(text) <= BLOCK_TEXT.get(block["type"], MAX_TEXT) for _, text in _texts(block))


def _texts(value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value.get("type") in ("mrkdwn", "plain_text"):
        yield value["type"], str(value.get("text", ""))
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
