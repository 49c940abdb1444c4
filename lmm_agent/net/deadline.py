"""A limit on the whole of an exchange.

httpx times each read on its own, so a server that drips one byte at a time is never late.
"""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self


class Deadline:
    """While entered, shuts down the connections that it was told of once time is up."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.daemon = True
        self._sockets: list[socket.socket] = []
        self._was_cut = False

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        for connection in self._sockets:
            connection.close()

    @property
    def remaining(self) -> float:
        return 0.0 if self._was_cut else max(0.0, self._end - time.monotonic())

    def trace(self, event: str, info: Mapping[str, Any]) -> None:
        """The callback for httpx's ``trace`` extension."""
        if event == "connection.connect_tcp.complete":
            # A duplicate, because TLS takes over the original.
            self._sockets.append(info["return_value"].get_extra_info("socket").dup())
            if self._was_cut:
                self._cut()

    def _cut(self) -> None:
        self._was_cut = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
