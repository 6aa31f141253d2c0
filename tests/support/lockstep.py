"""Runs the command line so that the same store and the same files always give the same requests, in the same order.

A command runs in a process of its own, in which nothing depends on timing:

- Requests go out one at a time, and work that would take a thread is done on the spot.
- Time stands still, for the command and for the sandbox. When every task is waiting, both clocks jump to the next
  timer. So a list lag of a minute costs no time either.
- A kill is the process ending itself, at the request whose answer the sandbox drops.
"""

import asyncio
import math
import os
import random
import selectors
import tempfile
import time
from pathlib import Path

import httpx

from support import clock
from support.forked import finished
from support.world import Ran

KILLED = 137
LAG = 60
# Times are multiples of this, so that sums of them are exact.
_TICK = 1 / 64
_LATENCY = 4 * _TICK


class Lockstep:
    def __init__(self, store):
        """Stops the store's clock, until its next reset."""
        self._store = store
        self._stopped_at = store.stop_clock()

    def now(self):
        return _store_time(self._stopped_at)

    def lag(self, lagging):
        # Between two ticks, so that no rounding decides whether a list has caught up.
        self._store.configure(list_lag=LAG - _TICK / 2 if lagging else 0)
        self._store.env["STOREPLAN_LIST_LAG"] = str(LAG if lagging else 0)

    def run(self, world, *arguments, dies_at_lost_answer=False):
        with tempfile.TemporaryDirectory() as scratch:
            out, err = Path(scratch, "out"), Path(scratch, "err")
            setup = _Process(self._store.url, self._stopped_at, dies_at_lost_answer)
            code = finished(list(map(str, arguments)), world.folder, os.environ | world.env, out, err, setup)
            ran = Ran(code, out.read_text(encoding="utf-8"), err.read_text(encoding="utf-8"))
        assert "Traceback" not in ran.text and "fault in storeplan" not in ran.text, ran.text
        return ran


def _store_time(stopped_at):
    return stopped_at + float(Path(os.environ[clock.VARIABLE]).read_text())


class _Process:
    """Is called first in the command's process, and replaces its clock, its event loop and its connections."""

    def __init__(self, url, stopped_at, dies_at_lost_answer):
        self._url, self._stopped_at, self._dies = url, stopped_at, dies_at_lost_answer
        self._elapsed = 0.0

    def __call__(self):
        from storeplan.state.database import Database

        self._connection = httpx.HTTPTransport(verify=False)
        started = _store_time(self._stopped_at)
        random.seed(0)
        time.monotonic = lambda: 1000 + self._elapsed
        Database.now = lambda _: started + self._elapsed
        httpx.AsyncHTTPTransport.handle_async_request = lambda _, request: self._answer(request)
        asyncio.events.new_event_loop = lambda: _Loop(_JumpingSelector(self._jump))

    def _jump(self, seconds):
        seconds = math.ceil(seconds / _TICK) * _TICK
        self._elapsed += seconds
        self._send(httpx.Request("POST", f"{self._url}/_sandbox/advance", json={"seconds": seconds}))

    async def _answer(self, request):
        await request.aread()
        await asyncio.sleep(_LATENCY)
        try:
            return self._send(request)
        except httpx.TransportError:
            if self._dies:
                os._exit(KILLED)
            raise

    def _send(self, request):
        answer = self._connection.handle_request(request)
        try:
            body = b"".join(answer.stream)
        finally:
            answer.close()
        return httpx.Response(answer.status_code, headers=answer.headers, stream=httpx.ByteStream(body))


class _JumpingSelector(selectors.DefaultSelector):
    def __init__(self, jump):
        super().__init__()
        self._jump = jump

    def select(self, timeout=None):
        assert timeout is not None, "Every task waits for another."
        if timeout > 0:
            self._jump(timeout)
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, function, *arguments):
        result = self.create_future()
        try:
            result.set_result(function(*arguments))
        except Exception as error:
            result.set_exception(error)
        return result
