"""A TLS connection that is opened before its first request. httpx by itself connects only in order to send."""

import ssl
import time
from contextlib import suppress
from typing import Any

import httpcore
import httpx

from storeplan.transport.routes import CONNECT_SECONDS

# Shorter than servers' idle limits: a connection that closes under a create makes its answer unclear.
IDLE_SECONDS = 4


class ConnectedAhead(httpx.AsyncHTTPTransport):
    def __init__(self, certificates: ssl.SSLContext) -> None:
        self._certificates = certificates
        self._dialler = _Dialler()
        # As httpx makes it, which has no parameter for the network backend.
        self._pool = httpcore.AsyncConnectionPool(
            certificates, keepalive_expiry=IDLE_SECONDS, network_backend=self._dialler
        )

    async def connect(self, origin: httpx.URL) -> None:
        host = origin.raw_host.decode("ascii")
        with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
            plain = await self._dialler.connect_tcp(host, origin.port or 443, CONNECT_SECONDS)
            try:
                self._dialler.ready = _Secured(await plain.start_tls(self._certificates, host, CONNECT_SECONDS))
            except BaseException:
                await plain.aclose()
                raise

    async def aclose(self) -> None:
        await self._dialler.discard()
        await super().aclose()


class _Secured(httpcore.AsyncNetworkStream):
    """Stands in for a new connection, and has its handshake done already."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self.stream = stream
        self.expires = time.monotonic() + IDLE_SECONDS

    async def start_tls(self, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        return self.stream


class _Dialler(httpcore.AsyncNetworkBackend):
    def __init__(self) -> None:
        self.ready: _Secured | None = None

    async def connect_tcp(self, *args: Any, **kwargs: Any) -> httpcore.AsyncNetworkStream:
        if self.ready and time.monotonic() < self.ready.expires:
            ready, self.ready = self.ready, None
            return ready
        await self.discard()
        return await httpcore.AnyIOBackend().connect_tcp(*args, **kwargs)

    async def discard(self) -> None:
        ready, self.ready = self.ready, None
        if ready:
            await ready.stream.aclose()
