"""Runs the app on a socket until the process is told to stop."""

from __future__ import annotations

import signal
import socket
from typing import TYPE_CHECKING

from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.serve.http.app import TIMEOUT_SECONDS
from lmm_agent.serve.http.gate import is_loopback

if TYPE_CHECKING:
    from starlette.types import ASGIApp

TOKEN_VARIABLE = "LMM_AGENT_TOKEN"

_BACKLOG = 1024
_SHARED_BATCH = 2


def listen(host: str, port: int, *, token: str | None) -> socket.socket:
    """A listening socket. Port 0 picks a free one."""
    require_extra("server", "starlette", "uvicorn", "cbor2", needed_by="Serving over HTTP")
    if not (token or is_loopback(host)):
        raise UsageError(f"Others could reach {host}. Set {TOKEN_VARIABLE} to a long secret first.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket, *, is_shared: bool = False) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the running requests and return.

    If the socket ``is_shared`` with other workers, a burst of connections is left for them too.
    """
    import uvicorn

    from lmm_agent.serve.http.connections import capacity, timed_protocol

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            listener.listen(_BACKLOG)  # asyncio has cut the kernel's queue to the size of a batch

    most = capacity()
    config = uvicorn.Config(
        app,
        http=timed_protocol(most),
        ws="none",
        # asyncio accepts this many at once, and a few such batches before any can be dropped.
        backlog=_SHARED_BATCH if is_shared else max(1, most // 16),
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=int(TIMEOUT_SECONDS),
    )
    # uvicorn raises the signal again once it is done, which would end the process before the
    # agents are closed.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # Accepted sockets inherit this. Without it, a reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    Server(config).run([listener])
