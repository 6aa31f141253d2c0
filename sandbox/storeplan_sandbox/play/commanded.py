"""Resumable uploads that are steered by X-Goog-Upload-* headers, as those of Google's Ruby client are.

Each request is translated to the protocol in resumable.py, and its answer back.
"""

from collections.abc import Callable
from dataclasses import replace

from storeplan_sandbox.play import errors
from storeplan_sandbox.wire import Answer, Call, Refusal

COMMAND = "x-goog-upload-command"


def relay(call: Call, handle: Callable[[Call], Answer]) -> Answer:
    commands = {word.strip() for word in call.headers[COMMAND].lower().split(",")}
    try:
        answer = handle(_start(call) if commands == {"start"} else _chunk(call, commands))
    except Refusal as refusal:
        answer = refusal.answer
    if "Location" in answer.headers:
        active = {"X-Goog-Upload-URL": answer.headers["Location"]}
    elif answer.status == 308:
        held = int(answer.headers["Range"].partition("-")[2]) + 1 if "Range" in answer.headers else 0
        active = {"X-Goog-Upload-Size-Received": str(held)}
    else:
        return Answer(answer.status, answer.content, {"X-Goog-Upload-Status": "final"})
    return Answer(200, headers=active | {"X-Goog-Upload-Status": "active"})


def _start(call: Call) -> Call:
    headers = {name.replace("x-goog-upload-header-", "x-upload-"): value for name, value in call.headers.items()}
    return replace(call, headers=headers, query={**call.query, "uploadType": "resumable"})


def _chunk(call: Call, commands: set[str]) -> Call:
    offset = call.headers.get("x-goog-upload-offset", "")
    if commands == {"query"}:
        span = "*/*"
    elif commands in ({"upload"}, {"upload", "finalize"}) and offset.isdecimal() and len(offset) < 16:
        end = int(offset) + int(call.headers.get("content-length", call.size))
        span = f"{offset}-{end - 1}/{end if 'finalize' in commands else '*'}"
    else:
        raise errors.invalid("X-Goog-Upload-Command or X-Goog-Upload-Offset is not valid.")
    return replace(call, method="PUT", headers={"content-range": f"bytes {span}"})
