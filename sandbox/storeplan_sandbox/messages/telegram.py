"""The Bot API's getMe, sendMessage and editMessageText."""

import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from http.client import responses
from typing import Any
from urllib.parse import parse_qsl

from storeplan_sandbox.messages import markup
from storeplan_sandbox.messages.outbox import Outbox, json_object
from storeplan_sandbox.quotas import Window
from storeplan_sandbox.wire import Answer, Call, Json, Refusal

MAX_LENGTH = 4096
MAX_ENTITIES = 100
PARSERS: dict[str, Callable[[str], markup.Parsed]] = {
    "": markup.Parsed,
    "html": markup.from_html,
    "markdownv2": markup.from_markdown,
}


def _refusal(status: int, detail: str = "", **parameters: int) -> Refusal:
    description = responses.get(status, "Error") + (f": {detail}" if detail else "")
    body: Json = {"ok": False, "error_code": status, "description": description}
    return Refusal(status, body | ({"parameters": parameters} if parameters else {}))


class TelegramApi:
    name = "telegram"

    def __init__(self, outbox: Outbox, token: str) -> None:
        self._outbox = outbox
        self._token = token
        self._overall = Window(1)
        self._chats: dict[int, tuple[Window, Window]] = defaultdict(lambda: (Window(1), Window(60)))

    def claims(self, call: Call) -> bool:
        return call.path.startswith("/bot")

    def writes(self, call: Call) -> bool:
        return not call.path.lower().endswith("/getme")

    def failure(self, status: int, call: Call) -> Answer:
        if status == 429:
            return _refusal(429, "retry after 1", retry_after=1).answer
        return _refusal(status, {400: "chat not found", 403: "bot was blocked by the user"}.get(status, "")).answer

    def handle(self, call: Call) -> Answer:
        token, _, method = call.path.removeprefix("/bot").partition("/")
        if token != self._token:
            raise _refusal(401)
        if method.lower() == "getme":
            bot = {
                "id": int(token.partition(":")[0]),
                "is_bot": True,
                "first_name": "Sandbox",
                "username": "sandbox_bot",
            }
            return Answer(200, {"ok": True, "result": bot})
        if method.lower() not in ("sendmessage", "editmessagetext"):
            raise _refusal(404)
        message = self._write(_parameters(call), edit=method.lower() == "editmessagetext")
        return Answer(200, {"ok": True, "result": {name: value for name, value in message.items() if value}})

    def _write(self, body: Json, edit: bool) -> Json:
        to = str(body.get("chat_id", ""))
        chat, parsed = self._chat(to), _parsed(body)
        self._admit(chat["id"])
        earlier = [entry for entry in self._outbox.of(self.name) if entry.get("chat") == chat["id"]]
        entities = sorted(parsed.entities, key=lambda entity: (entity["offset"], -entity["length"]))[:MAX_ENTITIES]
        if edit:
            entry = next((entry for entry in earlier if str(entry["id"]) == str(body.get("message_id"))), None)
            if entry is None:
                raise _refusal(400, "message to edit not found")
            if (entry["text"], entry["entities"]) == (parsed.text, entities):
                raise _refusal(400, "message is not modified")
            entry.update(text=parsed.text, entities=entities, edit_date=int(self._outbox.conditions.now()))
        else:
            details = {"id": len(earlier) + 1, "chat": chat["id"], "entities": entities, "sent": body}
            entry = self._outbox.add(self.name, to, parsed.text, **details)
        shown = {name: entry.get(name) for name in ("text", "entities", "edit_date")}
        return {"message_id": entry["id"], "date": int(entry["at"]), "chat": chat, **shown}

    def _chat(self, to: str) -> Json:
        if moved := self._outbox.conditions.settings.telegram_moved_chats.get(to):
            raise _refusal(400, "group chat was upgraded to a supergroup chat", migrate_to_chat_id=int(moved))
        if re.fullmatch(r"@[A-Za-z]\w{3,31}", to):
            return {"id": -(10**12) - zlib.crc32(to.encode()), "type": "channel", "username": to[1:]}
        for entry in self._outbox.of(self.name):
            if entry["to"].startswith("@") and str(entry.get("chat")) == to:
                return self._chat(entry["to"])
        if re.fullmatch(r"-?[1-9][0-9]{0,15}", to):
            return {"id": int(to), "type": "supergroup" if to.startswith("-") else "private"}
        raise _refusal(400, "chat not found" if to else "chat_id is empty")

    def _admit(self, chat: int) -> None:
        settings, now = self._outbox.conditions.settings, self._outbox.conditions.now()
        second, minute = self._chats[chat]
        limits = {
            self._overall: settings.limit(None, 30),
            second: settings.limit(None, 1),
            minute: settings.limit(None, 20) if chat < 0 else None,
        }
        if waits := [math.ceil(window.frees_in(now)) for window, limit in limits.items() if window.full(now, limit)]:
            raise _refusal(429, f"retry after {max(waits)}", retry_after=max(waits))
        for window, limit in limits.items():
            window.add(now, limit)


def _parameters(call: Call) -> Json:
    """They may come as JSON, as a form or in the query."""
    form = call.body.decode(errors="replace") if call.media_type == "application/x-www-form-urlencoded" else ""
    return {**call.query, **dict(parse_qsl(form)), **(json_object(call) or {})}


def _entities(given: Any) -> list[Json]:
    try:
        listed = json.loads(given) if isinstance(given, str) else given
        return [
            {**each, "type": str(each["type"]), "offset": int(each["offset"]), "length": int(each["length"])}
            for each in listed
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise _refusal(400, "can't parse entities JSON object") from error


def _parsed(body: Json) -> markup.Parsed:
    if not (parser := PARSERS.get(str(body.get("parse_mode") or "").lower())):
        raise _refusal(400, "unsupported parse_mode")
    try:
        parsed = parser(str(body.get("text", "")))
    except ValueError as error:
        raise _refusal(400, f"can't parse entities: {error}") from error
    if not body.get("parse_mode"):
        parsed.entities = _entities(body.get("entities") or [])
    if not parsed.text.strip():
        raise _refusal(400, "message text is empty")
    if markup.units(parsed.text) > MAX_LENGTH:
        raise _refusal(400, "message is too long")
    return parsed
