"""Appends every request to a store, with its answer, to the file that an environment variable names.

The tests check this file against the stores' specs. Unlike the request log, it survives a reset, and it also reaches a
sandbox that a command starts for itself.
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
    about = request_of(call, service, with_body=True) | {
        "agent": "console" if call.console else call.headers.get("user-agent", ""),
        "status": answer.status if answer else 0,
    }
    content = answer.as_json if answer and isinstance(answer.content, dict | list | str) else b"null"
    # The answer has to be encoded for the client anyway, so those bytes are joined to the rest of the object.
    line = b'{"answer": %b, %b\n' % (content, json.dumps(about).encode().removeprefix(b"{"))
    # One unbuffered write, so that the lines of several sandboxes do not mix.
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(line)
