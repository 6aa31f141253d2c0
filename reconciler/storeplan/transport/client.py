"""Sends one request, and repeats it only as far as its contract allows."""

import time
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import unquote, urlencode

from storeplan.core.contract import READ, Contract, Effect, Retry
from storeplan.core.faults import Fault, Refused, Throttled, Unclear
from storeplan.core.service import Answer, Service
from storeplan.core.step import Request
from storeplan.core.want import Json
from storeplan.transport.bodies import answer_to, body_of, headers_for
from storeplan.transport.lane import NeverSent, NoAnswer, reason_for
from storeplan.transport.network import Network
from storeplan.transport.redaction import protect
from storeplan.transport.trace import traced

ATTEMPTS = 4
MAX_PAGES = 10_000
MOST_SKEW = 30  # Seconds between this machine's clock and a store's.
SILENCE_SECONDS = 120


class _Unreachable(Refused):
    """No byte of the request left, so any contract allows another try."""


class Client:
    """Views get this as a `Reader`. Only the engine calls `send`."""

    def __init__(self, service: Service, network: Network) -> None:
        self.service = service
        self.pacer = network.pacer(service)
        self.doubt: Unclear | None = None  # Its latest unclear answer, whatever later tries came to.
        self.refusal: Answer | None = None  # The answer to its latest request, if that was outside 2xx.
        self._network = network

    async def read(self, request: Request, contract: Contract = READ) -> Json:
        if contract.effect not in (Effect.NONE, Effect.SCRATCH):
            raise TypeError(f"{request} is a write, and must be sent as a step.")
        return await self.send(request, contract)

    async def pages(self, request: Request) -> AsyncIterator[Json]:
        """Every page, or a fault. A list that is cut short would make what is on its later pages look missing."""
        for _ in range(MAX_PAGES):
            body = await self.read(request)
            yield body
            if not (following := self.service.next_page(request, body)):
                return
            request = following
        raise Fault(f"{self.service.title} gave more than {MAX_PAGES:,} pages for {request}.")

    async def download(self, url: str, to: Path) -> None:
        await self.send(Request("GET", url, presigned=True), READ, to)

    async def content(self, request: Request) -> bytes:
        return bytes(await self.read(replace(request, raw=True)))

    async def send(
        self, request: Request, contract: Contract, to: Path | None = None, guard: Callable[[], None] = lambda: None
    ) -> Json:
        """`guard` may raise before each try, which can come long after the call."""
        # Dropping a scratch thing is cleaning up, which a stop must not prevent.
        cleanup = contract.effect is Effect.SCRATCH and request.method == "DELETE"
        failures, token, refused, unclear = 0, None, None, None
        while True:
            try:
                if request.presigned:
                    async with self._network.transfers, self._network.room:
                        guard()
                        return self._body(await self._exchange(request, None, to, cleanup), request)
                async with self.pacer.turn() as started, self._network.room:
                    token = protect(await self.service.token(refused))
                    guard()
                    answer = await self._exchange(request, token, to, cleanup)
                self.pacer.answered(self.service.quotas(answer))
                body = self._body(answer, request)
                self.pacer.accepted()
                return body
            except (Refused, Unclear) as fault:
                if isinstance(fault, Throttled) and not request.presigned:
                    self.pacer.throttled(fault, started)
                    continue
                failures += 1
                if unclear and failures == ATTEMPTS and isinstance(fault, _Unreachable):
                    raise unclear from None  # That the last try never left says nothing about an earlier one.
                if isinstance(fault, Unclear):
                    self.doubt = unclear = fault
                if failures == ATTEMPTS or not _may_repeat(fault, contract, self.service):
                    raise
                refused = token if isinstance(fault, Refused) and fault.status == 401 else None
                await self._network.stop.sleep(0.2 * 3 ** (failures - 1))

    def heard(self, request: Request, answer: Answer) -> None:
        """Each try's answer, for a subclass that studies them."""

    async def _exchange(self, request: Request, token: str | None, to: Path | None, cleanup: bool) -> Answer:
        if not cleanup:
            self._network.stop.check()
        with traced(self.service.title, request.method, self._url(request)) as one:
            if one:
                one.asked(request)
            answer = await self._transmit(request, token, to)
            if request.presigned and answer.status >= 300:
                _protect_signature(request.path)
            self.heard(request, answer)
            if one:
                one.answered(answer.status, answer.headers, answer.text or answer.body)
            return answer

    async def _transmit(self, request: Request, token: str | None, to: Path | None) -> Answer:
        url, headers, self.refusal = self._url(request), headers_for(request), None
        if request.params:
            url = f"{url.partition('?')[0]}?{urlencode(request.params, doseq=True)}"
        if token is not None:
            url, proof = self.service.authorize(request.method, url, token)
            headers.update(proof)
        try:
            async with (
                self._network.lane(url) as lane,
                self._network.stop.cutting_short(SILENCE_SECONDS) as moved,
                lane.request(request.method, url, headers, body_of(request, moved), to is not None) as response,
            ):
                return await answer_to(request, response, to, moved)
        except NeverSent as error:
            where = "its upload or download address" if request.presigned else self.service.origin
            raise _Unreachable(f"{self.service.title} cannot be reached at {where}: {error}.") from None
        except (NoAnswer, TimeoutError) as error:
            raise Unclear(f"{self.service.title} gave no answer to {request}: {reason_for(error)}.") from None

    def _url(self, request: Request) -> str:
        if request.path.startswith("/"):
            return self.service.origin + request.path
        if request.presigned or request.path.startswith(f"{self.service.origin}/"):
            return request.path
        raise Fault(f"{self.service.title} sent a link to another host. Its token goes to {self.service.origin} only.")

    def _body(self, answer: Answer, request: Request) -> Json:
        succeeded = 200 <= answer.status < 300 and not self.service.hides_error(answer)
        if succeeded or (request.whole and not request.raw and answer.status == 308):
            return answer if request.whole else answer.body
        self.refusal = answer
        fault = self.service.fault(answer)
        if (
            isinstance(fault, Throttled)
            and not fault.retry_after
            and (after := answer.headers.get("retry-after", "")).isdecimal()
        ):
            fault.retry_after = int(after)
        if answer.status == 401:
            raise Refused(f"{fault} {_why_unauthorized(answer)}", 401, answer.body)
        raise fault


def _may_repeat(fault: Refused | Unclear, contract: Contract, service: Service) -> bool:
    if isinstance(fault, Unclear):
        return contract.retry is Retry.SAFE
    return isinstance(fault, _Unreachable | Throttled) or (fault.status == 401 and service.repeats_401)


def _protect_signature(url: str) -> None:
    """Only once it is refused and may be quoted: a run has thousands of them, and each slows every later message."""
    query = protect(url.partition("?")[2])
    for value in (each.partition("=")[2] for each in query.split("&")):
        if len(value) >= 16:
            protect(unquote(protect(value)))


def _why_unauthorized(answer: Answer) -> str:
    try:
        ahead = round(time.time() - parsedate_to_datetime(answer.headers.get("date", "")).timestamp())
    except ValueError:
        ahead = 0
    if abs(ahead) > MOST_SKEW:
        side = "ahead of" if ahead > 0 else "behind"
        return (
            f"This machine's clock is {abs(ahead)} seconds {side} the store's, which spoils its tokens. Set it right."
        )
    return "Check that the key is the right one and has not been revoked."
