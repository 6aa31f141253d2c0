"""A copy of every exchange, for whoever asks through the environment.

That reaches each sandbox that a test starts, also the one inside a command, and no reset clears it.
"""

import contextlib
import json
import os

from storeplan_sandbox.wire import Answer, Call, Json

VARIABLE = "STOREPLAN_SANDBOX_TAPE"
_STORES = ("apple", "play", "reporting", "revenuecat")


def request_of(call: Call, service: str, with_body: bool) -> Json:
    request: Json = {
        "service": service,
        "method": call.method,
        "path": call.path,
        "query": {name: ",".join(call.values(name)) for name in call.query},
        # What the client set out to send, and what arrived.
        "size": int(call.headers.get("content-length", call.size)),
        "bytes": call.size,
        "body": None,
    }
    if with_body and call.media_type == "application/json":
        with contextlib.suppress(ValueError):
            request["body"] = call.json()
    return request


def keep(call: Call, service: str, answer: Answer | None) -> None:
    """Appends one line of JSON."""
    if service not in _STORES or not (path := os.environ.get(VARIABLE)):
        return
    line = request_of(call, service, with_body=True) | {
        "agent": "console" if call.console else call.headers.get("user-agent", ""),
        "status": answer.status if answer else 0,
        "answer": answer.content if answer and isinstance(answer.content, dict | list | str) else None,
    }
    # One unbuffered write, so that the lines of several sandboxes do not mix.
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(line).encode() + b"\n")
