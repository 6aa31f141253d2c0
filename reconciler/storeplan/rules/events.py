"""What each event yields, and the actions and outside events that are installed."""

import hashlib
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from storeplan.core import clock
from storeplan.core.action import Action, Event, Fields, Occurrence, Shape
from storeplan.core.diagnostic import bad_input
from storeplan.core.faults import Fault
from storeplan.core.want import Json
from storeplan.rules.fields import breaches, under

T = TypeVar("T", Action, Event)
_TEXT, _NUMBER, _LIST = Shape.TEXT, Shape.NUMBER, Shape.LIST
_WHERE = {"app": _TEXT, "store": _TEXT}
_APPLY = {"app": _TEXT, "changes": _LIST, "blocked": _LIST}
_RELEASE = _WHERE | {"channel": _TEXT, "part": _TEXT, "version?": _TEXT, "build?": _TEXT, "text": _TEXT}
_STATES = {"state": _TEXT, "store_state": _TEXT, "previous?": _TEXT, "previous_store_state?": _TEXT}
_STANDING = _RELEASE | _STATES | {"attention": Shape.FLAG}
_FIGURES = {"reason?": _TEXT, "crash_rate?": _NUMBER, "anr_rate?": _NUMBER, "users?": _NUMBER}

FLOW_STEP = "flow.step"
BUILT_IN: dict[str, Fields] = {
    "apply.succeeded": _APPLY,
    "apply.failed": _APPLY | {"failures": _LIST, "message": _TEXT},
    "change.applied": _WHERE | {"address": _TEXT, "kind": _TEXT, "action": _TEXT, "fields": _LIST, "prices?": _LIST},
    "drift.found": _WHERE | {"address": _TEXT, "kind": _TEXT, "fields": _LIST, "live": Shape.MAPPING, "prices?": _LIST},
    "release.rejected": _RELEASE,
    "release.approved": _RELEASE,
    "release.live": _RELEASE,
    "release.halted": _RELEASE | _FIGURES,
    "review.changed": _STANDING,
    "rollout.changed": _STANDING | {"percent": _NUMBER},
    "customer_review.received": _WHERE
    | {"id": _TEXT, "rating": _NUMBER, "title": _TEXT, "body": _TEXT, "author": _TEXT, "place": _TEXT},
}


@cache
def _points(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"storeplan.{group}")}


def _shapes(plugin: Action | Event) -> list[Shape]:
    if isinstance(plugin, Event):
        return list(plugin.yields.values())
    return [*plugin.yields.values(), *plugin.expects.values(), *(each.shape for each in plugin.args.values())]


def _load(group: str, name: str, sort: type[T]) -> T:
    try:
        if not isinstance(found := _points(group)[name].load(), sort):
            raise TypeError(f"it is not an instance of {sort.__name__}")
        if not all(isinstance(each, Shape) for each in _shapes(found)):
            raise TypeError("each of its arguments and fields needs a `Shape`, such as `Shape.TEXT`")
    except Exception as error:
        remedy = "Repair or reinstall the package that provides it."
        raise bad_input("bad-plugin", f"`{name}` cannot be loaded: {error}.", remedy=remedy) from None
    return found


def action_names() -> list[str]:
    return sorted(_points("actions"))


def outside_names() -> list[str]:
    return sorted(_points("events"))


@cache
def action(kind: str) -> Action:
    return _load("actions", kind, Action)  # type: ignore[type-abstract]


@cache
def outside(name: str) -> Event:
    return _load("events", name, Event)  # type: ignore[type-abstract]


def _yields(name: str) -> Fields:
    if name == FLOW_STEP:
        return {"flow": _TEXT, "step": _TEXT}
    return BUILT_IN[name] if name in BUILT_IN else outside(name).yields


def event_fields(name: str) -> Fields:
    own = _yields(name)
    envelope = dict.fromkeys(("id", "name", "run", "at", "subject_ref", *({"app"} & set(own))), _TEXT)
    return under("event", {**envelope, "sandbox": Shape.FLAG, **(under("attrs", own) or {"attrs": Shape.MAPPING})})


def result_fields(outputs: Fields) -> Fields:
    return under("result", {"kind": _TEXT, "status": _TEXT, "message": _TEXT, **under("outputs", outputs)})


def event_body(name: str, occurrence: Occurrence, run: str, sandbox: bool) -> Json:
    attrs = dict(occurrence.attrs)
    if faults := list(breaches(_yields(name), attrs)):
        raise Fault(f"The event `{name}` does not yield what it declares, so it fires nothing: {'; '.join(faults)}.")
    return {
        "id": hashlib.sha256(f"{name} {occurrence.key}".encode(errors="replace")).hexdigest()[:24],
        "name": name,
        "run": run,
        "at": clock.now().isoformat(timespec="seconds"),
        "sandbox": sandbox,
        "subject_ref": occurrence.subject_ref,
        **({"app": attrs["app"]} if "app" in attrs else {}),
        "attrs": attrs,
    }
