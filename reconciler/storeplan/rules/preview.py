"""What a replay would do, worked out by the same chain with nothing sent and nothing recorded."""

from dataclasses import asdict, replace

from storeplan.core.want import Json
from storeplan.rules.call import ActiveCall
from storeplan.rules.chain import Chain, Mode
from storeplan.rules.runtime import Runtime
from storeplan.state.firings import Attempt, Firings, event_summary
from storeplan.state.outbox import Posted


async def preview_replay(runtime: Runtime, run: str, reading: bool) -> list[Json]:
    """Firings as the journal would show them. Unless `reading`, no store is asked what it has now."""
    journal, firings = Firings(runtime.setting.run.database), []
    for event in runtime.events_of(run):
        for name in journal.rules_of(event.id):
            if journal.evidence(event.id, name):
                preview = _Preview(runtime, event, name, reading)
                status = await preview.run()
                actions = [_shown(each) for each in preview.actions]
                firing = {"run": "", "rule": name, "status": status, "message": ""}
                firings.append(firing | {"event": event_summary(event.body), "actions": actions})
    return firings


class _Preview(Chain):
    """An action that would run is taken to succeed, with the outputs that it had before."""

    def __init__(self, runtime: Runtime, event: Posted, name: str, reading: bool) -> None:
        stores = runtime.stores_for(event, name)
        super().__init__(runtime.setting, stores, event, name, runtime.book.rules.get(name), Mode.REPLAY)
        self._reading = reading
        self.actions: list[Attempt] = []

    def _begin(self) -> None:
        pass

    def _end(self, status: str) -> str:
        return "blocked" if status == "blocked" else "eligible"

    def _record(self, attempt: Attempt) -> None:
        self.actions.append(attempt)

    async def _perform(self, call: ActiveCall, attempt: Attempt) -> Attempt:
        call.pins.recording = False
        unread = await call.preview() if self._reading and attempt.status == "open" else ""
        if call.blockers:
            self._record(blocked := replace(attempt, status="blocked", blockers=call.blockers))
            return blocked
        message = f"What it would act on could not be read, so it may yet be blocked. {unread}" if unread else ""
        self._record(replace(attempt, status="eligible", message=message))
        earlier = self._earlier.get(attempt.position)
        return replace(attempt, status="done", outputs=earlier.outputs if earlier else {})


def _shown(attempt: Attempt) -> Json:
    return {name: value for name, value in asdict(attempt).items() if name != "digest"}
