"""One connection, on which each request goes out once and as it was given.

It uses the transport of httpx without a client around it, so it keeps no cookies and follows no redirects.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import httpx

from storeplan.transport.ahead import IDLE_SECONDS, ConnectedAhead
from storeplan.transport.failures import BAD_ADDRESS, ERRORS, Misconfigured, NoAnswer, failure
from storeplan.transport.routes import CONNECT_SECONDS, HEADERS, proxy_for, route_to, trusted


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # Names in lower case.
    chunks: AsyncIterator[bytes]


class Lane:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._transport: httpx.AsyncHTTPTransport | None = None
        self._through_proxy = False
        self._connected = True

    @asynccontextmanager
    async def request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | AsyncIterator[bytes] | None = None
    ) -> AsyncIterator[Response]:
        """Raises `NoAnswer`, and so may reading the chunks."""
        try:
            response = await self._send(method, url, headers, body)
            yield Response(response.status_code, dict(response.headers.items()), _chunks(response))
            await response.aclose()
        except BaseException:
            await self.close()  # The connection is in the middle of something, and cannot be used again.
            raise

    async def connect(self) -> None:
        """Connects ahead of the first request, which is left to report any fault. Nothing is sent."""
        with suppress(NoAnswer, ValueError, *ERRORS):
            if not proxy_for(self._origin):
                self._transport = ahead = ConnectedAhead(trusted())
                await ahead.connect(httpx.URL(self._origin))

    async def close(self) -> None:
        transport, self._transport = self._transport, None
        if transport:
            await transport.aclose()

    async def _send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | AsyncIterator[bytes] | None
    ) -> httpx.Response:
        if self._transport is None:
            route = route_to(self._origin)
            self._through_proxy = route.proxy is not None
            limits = httpx.Limits(keepalive_expiry=IDLE_SECONDS)
            self._transport = httpx.AsyncHTTPTransport(verify=route.certificates, proxy=route.proxy, limits=limits)
        extensions: dict[str, Any] = {"timeout": {"connect": CONNECT_SECONDS}}
        if self._through_proxy:
            self._connected, extensions["trace"] = False, self._watch_tunnel
        given = {name.lower() for name in headers}
        usual = {name: value for name, value in HEADERS.items() if name.lower() not in given}
        try:
            all_headers = httpx.Headers({**usual, **headers}, encoding="utf-8")
            request = httpx.Request(method, url, headers=all_headers, content=body, extensions=extensions)
        except (httpx.InvalidURL, ValueError):
            raise Misconfigured(BAD_ADDRESS) from None
        try:
            return await self._transport.handle_async_request(request)
        except ERRORS as error:
            raise failure(error, connected=self._connected) from None

    async def _watch_tunnel(self, event: str, info: Mapping[str, Any]) -> None:
        """httpx reports a proxy that hangs up before the tunnel is made just as it does a lost answer."""
        if event == "http11.send_request_headers.started" and info["request"].method != b"CONNECT":
            self._connected = True


async def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    try:
        async for chunk in response.aiter_bytes():
            yield chunk
    except ERRORS as error:
        raise NoAnswer(str(failure(error))) from None
