"""Serves a sandbox's directory on a loopback port, and saves it as it changes."""

import asyncio
import gc
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout
from starlette.routing import Route, Router
from starlette.types import Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

from storeplan_sandbox.control import Control
from storeplan_sandbox.gateway import Gateway
from storeplan_sandbox.keys import ENV_FILES, load_keys, publish
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.tls import issue
from storeplan_sandbox.wire import SandboxError
from storeplan_sandbox.world import World

# Some clients open a connection for every request, dozens at a time.
BACKLOG = 4096
SAVE_EVERY_SECONDS = 1


def serve(
    directory: Path,
    port: int,
    apps: Mapping[str, bool],
    settings: Settings,
    start: datetime | None,
    record: bool,
    tls: bool,
    on_ready: Callable[[dict[str, str]], None],
) -> None:
    """Runs until SIGINT or SIGTERM. `apps` maps each id to whether it was never published."""
    with _owning(directory), _listen(port) as listener:
        url = f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        # Clients leave the usual port out of what they sign.
        url = url.removesuffix(":443" if tls else ":80")
        keys = load_keys(directory)
        world = World(directory, keys, settings, start.timestamp() - time.time() if start else 0)
        for app_id, new in apps.items():
            world.add_app(app_id, new)
        server = _server(world, record, url, issue(directory) if tls else None)
        # uvicorn raises the signal again once it has stopped, which would end us before the last save.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        # The socket is listening, so a client that is quicker than uvicorn waits in its queue.
        on_ready(publish(directory, keys, url, settings.list_lag))
        # A large answer is made of many small objects and no cycles, so frequent collections would find nothing.
        gc.set_threshold(50_000)
        try:
            asyncio.run(_run(server, listener, world))
        finally:
            world.save()


@contextmanager
def _owning(directory: Path) -> Iterator[None]:
    try:
        lock = FileLock(directory / "server.lock").acquire(timeout=0)
    except Timeout as error:
        raise SandboxError(f"Another sandbox is already serving {directory}. Stop it, or use another --dir.") from error
    with lock:
        _remove_env_files(directory)
        try:
            yield
        finally:
            _remove_env_files(directory)


def _remove_env_files(directory: Path) -> None:
    """The env files mean "ready", so they exist only while a server does."""
    for name in ENV_FILES:
        (directory / name).unlink(missing_ok=True)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=BACKLOG)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise SandboxError(f"Cannot listen on port {port}: {reason}. Use --port 0 for any free port.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn waits for every answer, and a request that was told to hang never has one.
        for connection in self.server_state.connections:
            if isinstance(connection, H11Protocol):
                connection.transport.abort()
        await super().shutdown(sockets)


def _server(world: World, record: bool, url: str, certificate: Path | None) -> uvicorn.Server:
    def hang_up(scope: Scope) -> None:
        # ASGI has no way to close a connection without starting an answer.
        for connection in server.server_state.connections:
            if isinstance(connection, H11Protocol) and connection.client == scope["client"]:
                connection.transport.close()

    gateway = Gateway(world, record, hang_up)
    control = Route("/_sandbox/{name}", Control(world, gateway, url).endpoint, methods=["POST"])
    config = uvicorn.Config(
        Router([control], redirect_slashes=False, default=gateway),
        http=H11Protocol,
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        backlog=BACKLOG,
        ssl_certfile=certificate,
        # Longer than clients keep theirs, so that a write is never sent down a closing connection.
        timeout_keep_alive=600,
    )
    server = _Server(config)
    return server


async def _run(server: uvicorn.Server, listener: socket.socket, world: World) -> None:
    serving = asyncio.create_task(server.serve([listener]))
    while not serving.done():
        await asyncio.wait([serving], timeout=SAVE_EVERY_SECONDS)
        if world.unsaved:
            world.save()
    await serving
