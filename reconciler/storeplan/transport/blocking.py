"""Requests from code that has no event loop: sign-ins, forges and a report's pictures.

They take the same proxies, certificates and pauses as the requests to the stores.
"""

import time
from collections.abc import Callable
from threading import Lock

import httpx

from storeplan.transport.failures import ERRORS, Misconfigured, NeverSent, failure
from storeplan.transport.patience import Backoff, retry_after
from storeplan.transport.redaction import redact
from storeplan.transport.routes import CONNECT_SECONDS, HEADERS, route_to
from storeplan.transport.trace import origin_of


def blocking_client(silence: float) -> httpx.Client:
    """`silence` is how many seconds a request may go without progress."""
    return httpx.Client(transport=_Routed(), headers=HEADERS, timeout=httpx.Timeout(silence, connect=CONNECT_SECONDS))


def is_passing(status: int) -> bool:
    """Whether an answer says that the same request may work later."""
    return status >= 500 or status in (408, 429)


def patiently(
    title: str,
    send: Callable[[], httpx.Response],
    backoff: Backoff,
    *,
    repeatable: bool,
    say: Callable[[str], None] = lambda _: None,
) -> httpx.Response:
    """The first answer that is not a passing failure, or else the last. Raises `NoAnswer` if the last try had none.

    A request that is not `repeatable` is sent again only if it clearly had no effect.
    """
    while True:
        try:
            answer = send()
        except (NeverSent, *ERRORS) as error:
            reason = failure(error)
            never_sent = isinstance(reason, NeverSent)
            may_repeat = (repeatable or never_sent) and not isinstance(reason, Misconfigured)
            pause = backoff.failed(briefly=never_sent) if may_repeat else None
            if pause is None:
                raise reason from None
            trouble = f"{title} gave no answer: {reason}."
        else:
            may_repeat = is_passing(answer.status_code) and (repeatable or answer.status_code == 429)
            pause = backoff.failed(asked=retry_after(answer.headers)) if may_repeat else None
            if pause is None:
                return answer
            answer.close()
            trouble = f"{title} answered {answer.status_code}."
        if backoff.failures > 1:
            say(redact(backoff.notice(trouble)))
        time.sleep(pause)


class _Routed(httpx.BaseTransport):
    """Chooses the route for each request, since a redirect may lead to a host that takes another."""

    def __init__(self) -> None:
        self._by_origin: dict[str, httpx.HTTPTransport] = {}
        self._lock = Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        origin = origin_of(str(request.url))
        with self._lock:
            if origin not in self._by_origin:
                route = route_to(origin)
                self._by_origin[origin] = httpx.HTTPTransport(verify=route.certificates, proxy=route.proxy)
        return self._by_origin[origin].handle_request(request)

    def close(self) -> None:
        for transport in self._by_origin.values():
            transport.close()
