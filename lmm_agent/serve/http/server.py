"""Runs the app on a socket until the process is told to stop."""

from __future__ import annotations

import asyncio
import gc
import signal
import socket
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.serve.http.app import TIMEOUT_SECONDS
from lmm_agent.serve.http.gate import is_loopback

if TYPE_CHECKING:
    import uvicorn
    from starlette.types import ASGIApp

    from lmm_agent.serve.http.handover import Inlet

TOKEN_VARIABLE = "LMM_AGENT_TOKEN"

_BACKLOG = 1024
_NEW_OBJECTS = 20_000  # between two runs of the garbage collector


def listen(host: str, port: int, *, token: str | None) -> socket.socket:
    """A listening socket. Port 0 picks a free one."""
    require_extra("server", "starlette", "uvicorn", "cbor2", needed_by="Serving over HTTP")
    if not (token or is_loopback(host)):
        raise UsageError(f"Others could reach {host}. Set {TOKEN_VARIABLE} to a long secret first.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    # Accepted sockets inherit this. Without it, a reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the running requests and return."""
    import uvicorn

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            listener.listen(_BACKLOG)  # asyncio has cut the kernel's queue to the size of a batch

    _run(Server(_config(app)), [listener])


def run_worker(app: ASGIApp, inlet: Inlet, on_stop: Callable[[], object]) -> None:
    """The same for connections that another process accepts, until ``on_stop`` tells it not to."""
    import uvicorn

    config = _config(app, inlet.count_closed)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            protocol_class: Callable[..., asyncio.Protocol] = config.http_protocol_class
            protocol = partial(
                protocol_class,
                config=config,
                server_state=self.server_state,
                app_state=self.lifespan.state,
            )
            adopting = inlet, protocol, asyncio.get_running_loop(), config.backlog
            threading.Thread(target=_adopt, args=adopting, daemon=True).start()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_stop()
            await super().shutdown(sockets)

    _run(Server(config), [])


def _adopt(
    inlet: Inlet,
    protocol: Callable[[], asyncio.Protocol],
    loop: asyncio.AbstractEventLoop,
    batch: int,
) -> None:
    """Have the loop serve each connection. At most a ``batch`` wait for it, holding descriptors."""
    room = threading.Semaphore(batch)
    for connection in inlet:
        opening = loop.connect_accepted_socket(protocol, connection)
        try:
            opened = asyncio.run_coroutine_threadsafe(opening, loop)
        except RuntimeError:  # the loop has closed
            opening.close()
            connection.close()
            return
        opened.add_done_callback(lambda _: room.release())
        room.acquire()


def _config(app: ASGIApp, on_close: Callable[[], object] = lambda: None) -> uvicorn.Config:
    import uvicorn

    from lmm_agent.serve.http.connections import capacity, timed_protocol

    most = capacity()
    return uvicorn.Config(
        app,
        http=timed_protocol(most, on_close),
        ws="none",
        # asyncio accepts this many at once, and a few such batches before any can be dropped.
        backlog=max(1, most // 16),
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=int(TIMEOUT_SECONDS),
    )


def _run(server: uvicorn.Server, listeners: list[socket.socket]) -> None:
    # uvicorn raises the signal again once it is done, which would end the process before the
    # agents are closed.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # With many requests in hand, the default of 700 has their objects traced again and again.
    gc.set_threshold(_NEW_OBJECTS)
    server.run(listeners)
