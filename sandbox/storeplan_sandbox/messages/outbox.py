"""Everything that the destinations have accepted, oldest first."""

from storeplan_sandbox.conditions import Conditions
from storeplan_sandbox.wire import Call, Json


class Outbox:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.entries: list[Json] = []

    def add(self, service: str, to: str, text: str, **details: object) -> Json:
        """`text` is what a reader there sees."""
        entry = {"service": service, "to": to, "text": text, "at": self.conditions.now(), **details}
        self.entries.append(entry)
        return entry

    def of(self, service: str) -> list[Json]:
        return [entry for entry in self.entries if entry["service"] == service]


def json_object(call: Call) -> Json | None:
    try:
        body = call.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) and call.media_type == "application/json" else None
