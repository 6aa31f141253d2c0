"""Stores that have moved on since their clients were written: new fields, and new states."""

import json
from dataclasses import replace
from typing import Any

from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Answer, Call

FIELD = "addedLater"
VALUE = "NOT_YET_KNOWN"
_STORES = ("apple", "play", "reporting", "revenuecat", "ads")
# The keys of these are data, and not fields.
_MAPS = ("convertedRegionPrices", "metadata", "associatedErrors")


def shown(answer: Answer, service: str, settings: Settings) -> Answer:
    if not _active(service, settings) or not isinstance(answer.content, dict):
        return answer
    return replace(answer, content=_newer(answer.content, "", settings))


def understood(call: Call, service: str, settings: Settings) -> Call:
    """Undoes `shown` in a request, because clients resend what they have read.

    A renamed value gets its real name back. The added field is dropped for Play, and the other stores refuse it.
    """
    if not _active(service, settings) or call.media_type != "application/json":
        return call
    try:
        body = call.json()
    except ValueError:
        return call
    older = _older(body, "", settings, dropped=FIELD if service == "play" else None)
    if older == body:
        return call
    content = json.dumps(older).encode()
    return replace(call, body=content, headers={**call.headers, "content-length": str(len(content))})


def _active(service: str, settings: Settings) -> bool:
    return service in _STORES and bool(settings.unknown_fields or settings.unknown_values)


def _newer(value: Any, name: str, settings: Settings) -> Any:
    if isinstance(value, list):
        return [_newer(each, name, settings) for each in value]
    if isinstance(value, dict):
        fields = {key: _newer(each, key, settings) for key, each in value.items()}
        return {FIELD: {}, **fields} if settings.unknown_fields and name not in _MAPS else fields
    return VALUE if name in settings.unknown_values and settings.unknown_values[name] == value else value


def _older(value: Any, name: str, settings: Settings, dropped: str | None) -> Any:
    if isinstance(value, list):
        return [_older(each, name, settings, dropped) for each in value]
    if isinstance(value, dict):
        return {key: _older(each, key, settings, dropped) for key, each in value.items() if key != dropped}
    return settings.unknown_values.get(name, value) if value == VALUE else value
