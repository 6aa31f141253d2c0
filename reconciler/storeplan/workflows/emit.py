"""Brings in an outside event, and runs its rules."""

import json

from storeplan.applying.session import Run
from storeplan.core.action import Occurrence
from storeplan.core.diagnostic import BadInput, bad_input, did_you_mean
from storeplan.core.nesting import check_nesting
from storeplan.core.want import Json
from storeplan.rules import events
from storeplan.state.runs import Runs
from storeplan.workflows.automation import Fired, automated, concluded
from storeplan.workflows.check import check
from storeplan.workflows.options import Options, Watcher
from storeplan.workflows.project import opened

MAX_PAYLOAD = 1_000_000


def emit(options: Options, watcher: Watcher, name: str, payload: bytes) -> Fired:
    if name not in (known := events.outside_names()):
        remedy = did_you_mean(name, known, f"The outside events are {', '.join(known)}.")
        raise bad_input("unknown-event", f"`{name}` is not an event that can be brought in.", remedy=remedy)
    occurrence = _received(name, _parsed(payload))
    manifest, targets = check(options, watcher)
    with opened(manifest.files.folder, targets, options, watcher) as project:

        async def work(run: Run) -> Fired:
            with automated(project, manifest, run) as runtime:
                with run.database:
                    new = runtime.outbox.add(runtime.body(name, occurrence), runtime.lineage)
                    Runs(run.database).start(run.id, "emit", run.checkout.commit)
                await runtime.deliver()
                quiet = "" if runtime.fired() else "No rule wants this event."
                return concluded(runtime, quiet if new else "This event was delivered before, and fires nothing new.")

        return project.execute(work)


def _received(name: str, payload: Json) -> Occurrence:
    plugin = events.outside(name)
    try:
        if not isinstance(occurrence := plugin.receive(payload), Occurrence):
            raise TypeError("it returned no `Occurrence`")
    except BadInput:
        raise
    except Exception as error:
        message = f"The plugin's `receive` for `{name}` failed with {type(error).__name__}: {error}."
        remedy = "It has to return `Occurrence(key, subject_ref, attrs)`, or raise `BadInput`."
        raise bad_input("bad-plugin", message, remedy=remedy) from None
    return occurrence


def _parsed(payload: bytes) -> Json:
    if len(payload) > MAX_PAYLOAD:
        raise bad_input("too-large", f"The event is over the limit of {MAX_PAYLOAD:,} bytes.")
    try:
        value = json.loads(payload)
        # Half of a surrogate pair, or a NaN, could be neither stored nor sent.
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise bad_input("bad-event", "The event is not valid JSON.") from None
    check_nesting(value, "The event")
    return value
