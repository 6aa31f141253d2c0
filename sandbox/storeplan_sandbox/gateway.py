"""Every request passes through here on its way to a service: it is logged, delayed, and may meet a fault."""

import asyncio
import contextlib
import io
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from storeplan_sandbox import novelties, tape
from storeplan_sandbox.bad_day import BadDay
from storeplan_sandbox.faults import Fault, Faults
from storeplan_sandbox.wire import Answer, Call, Json, Refusal, Service
from storeplan_sandbox.world import World

LOG_LENGTH = 100_000
# A request needs a few turns of the event loop to get from its socket to the gateway. This is several times as many.
QUIET_TURNS = 30


class Gateway:
    def __init__(self, world: World, record: bool, hang_up: Callable[[Scope], None]) -> None:
        self._world = world
        self._record = record
        self._hang_up = hang_up
        self._in_flight = 0
        self._writes_in_flight: Counter[str] = Counter()  # By service.
        self._bad_day: BadDay | None = None
        self.faults = Faults()
        self.log: deque[Json] = deque(maxlen=LOG_LENGTH)
        self.peak_in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self._in_flight)
        try:
            with contextlib.ExitStack() as scratch:
                answer = await self._answer(Request(scope, receive), scratch)
        finally:
            self._in_flight -= 1
        if answer is None:
            while (await receive())["type"] != "http.disconnect":
                pass
            return
        # A 401 is dated by the clock for tokens, so that a client can tell how far its own is off. Every other answer
        # is dated by the clock that a user can move.
        conditions = self._world.conditions
        moved = 0 if answer.status == 401 else conditions.advanced
        answer.headers["Date"] = formatdate(conditions.wall() + moved, usegmt=True)
        await _response(answer)(scope, receive, send)

    async def idle(self) -> None:
        """Returns once all that clients have sent so far is dealt with. A killed client's requests outlive it."""
        quiet = 0
        while quiet < QUIET_TURNS:
            quiet = 0 if self._in_flight else quiet + 1
            await asyncio.sleep(0 if quiet else 0.002)

    async def _answer(self, request: Request, scratch: contextlib.ExitStack) -> Answer | None:
        """None when the client is to get no answer."""
        origin = f"{request.url.scheme}://{request.url.netloc}"
        pairs = request.query_params.multi_items()
        call = Call(request.method, request.scope["path"], dict(pairs), request.headers, b"", origin, pairs=pairs)
        service = self._world.service_for(call)
        file = scratch.enter_context(self._world.blobs.scratch()) if self._world.play_api.spools(call) else None
        call, cutting_fault = await self._receive(request, call, service.name, file)
        call = novelties.understood(call, service.name, self._world.conditions.settings)
        write = service.writes(call)
        entry = self._log(call, service.name, write)
        if call.cut:
            tape.keep(call, service.name, None)
            # Only a resumable upload has a use for the start of a body.
            if file and "upload_id" in call.query:
                self._act(service, call)
            if cutting_fault:
                self._fire(cutting_fault, entry, request.scope)
            return None
        answer: Answer | None
        too_many_writes = await self._wait_out_latency(service.name, write)
        if too_many_writes:
            answer = service.failure(429, call)
        elif fault := self.faults.draw(call, service.name, write) or self._bad_day_fault(call):
            answer = self._act_with_fault(fault, service, call)
            self._fire(fault, entry, request.scope)
        else:
            answer = self._act(service, call)
        tape.keep(call, service.name, answer)
        if answer is None:
            return None
        entry["status"] = answer.status
        if self._record and isinstance(answer.content, dict):
            entry["answer"] = answer.content
        return novelties.shown(answer, service.name, self._world.conditions.settings)

    async def _receive(
        self, request: Request, head: Call, service: str, file: Path | None
    ) -> tuple[Call, Fault | None]:
        """The call with as much of its body as arrives, and the fault that cut it short, if one did."""
        upload = service == "upload" or (service == "play" and "/upload/androidpublisher/" in head.path)
        memory, cutting_fault, cut = io.BytesIO(), None, True
        with file.open("wb") if file else contextlib.nullcontext(memory) as sink, contextlib.suppress(ClientDisconnect):
            async for piece in request.stream():
                if upload and (struck := self.faults.meter(head, service, len(piece))):
                    cutting_fault, room = struck
                    sink.write(piece[:room])
                    break
                sink.write(piece)
            else:
                cut = False
        return replace(head, body=memory.getvalue(), file=file, cut=cut), cutting_fault

    def _day(self) -> BadDay | None:
        """The bad day, if there is one. It begins again whenever the settings are replaced, as by a reset."""
        conditions = self._world.conditions
        seed = conditions.settings.bad_day_seed
        if seed is None:
            self._bad_day = None
        elif self._bad_day is None or self._bad_day.settings is not conditions.settings:
            self._bad_day = BadDay(seed, conditions)
        return self._bad_day

    def _bad_day_fault(self, call: Call) -> Fault | None:
        day = self._day()
        return day.draw(call) if day else None

    def _fire(self, fault: Fault, entry: Json, scope: Scope) -> None:
        entry["fault"] = fault.effect
        self.faults.fired += 1
        if fault.effect.startswith("lose"):
            self._hang_up(scope)

    async def _wait_out_latency(self, service: str, write: bool) -> bool:
        """Returns True if this is a write, and its store already has as many under way as it allows."""
        settings, day = self._world.conditions.settings, self._day()
        seconds = settings.latency_ms / 1000
        if day:
            seconds = day.latency(seconds)
        limit = settings.max_concurrent_writes
        too_many = write and service != "upload" and limit is not None and self._writes_in_flight[service] >= limit
        if too_many or not write:
            await asyncio.sleep(seconds)
            return too_many
        self._writes_in_flight[service] += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            self._writes_in_flight[service] -= 1
        return False

    def _act(self, service: Service, call: Call) -> Answer:
        if call.method != "GET":
            self._world.unsaved = True
        try:
            return service.handle(call)
        except Refusal as refusal:
            return refusal.answer

    def _act_with_fault(self, fault: Fault, service: Service, call: Call) -> Answer | None:
        if fault.effect == "invalidate_edit":
            self._world.play.touch_app_of(call.path)
            return self._act(service, call)
        if fault.effect == "conflict":
            self._act(service, call)
            return self._act(service, call)
        if fault.effect.endswith("_after"):
            self._act(service, call)
        if fault.status is None or not fault.effect.startswith("status"):
            return None
        answer = service.failure(fault.status, call)
        if fault.retry_after is not None:
            answer.headers["Retry-After"] = f"{fault.retry_after:g}"
        return answer

    def _log(self, call: Call, service: str, write: bool) -> Json:
        entry = tape.request_of(call, service, self._record) | {
            # Stays 0 for a request that is never answered.
            "status": 0,
            "write": write,
            "authorized": "authorization" in call.headers,
            "fault": None,
            "answer": None,
        }
        self.log.append(entry)
        return entry


def _response(answer: Answer) -> Response:
    if isinstance(answer.content, dict | list):
        return Response(answer.as_json, answer.status, answer.headers, "application/json")
    if answer.content is None:
        return Response(None, answer.status, answer.headers)
    if isinstance(answer.content, str):
        return Response(answer.content, answer.status, answer.headers, "text/plain")
    return StreamingResponse(answer.content, answer.status, answer.headers)
