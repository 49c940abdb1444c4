"""Closes connections that hold a file descriptor and do nothing with it.

uvicorn times a connection only from the end of a reply to the next byte. One that never finishes
its headers, or never reads its reply, would stay until the process had no descriptor left.
"""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable
from typing import Any, ClassVar

from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_SECONDS = 10.0
MAX_CONNECTIONS = 1_000


def capacity() -> int:
    """The most connections to keep open. Half of the descriptors are left to the agents."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MAX_CONNECTIONS if limit == resource.RLIM_INFINITY else min(MAX_CONNECTIONS, limit // 2)


def timed_protocol(most: int, on_close: Callable[[], object]) -> type[asyncio.Protocol]:
    """The protocol of one server. Past ``most`` connections, the longest idle one makes room."""
    shared = {"most": most, "on_close": staticmethod(on_close), "timers": {}}
    return type("TimedProtocol", (_TimedProtocol,), shared)


class _TimedProtocol(H11Protocol):
    most: ClassVar[int]
    on_close: Callable[[], object]
    timers: ClassVar[dict[_TimedProtocol, asyncio.TimerHandle]]  # the longest waiting comes first

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._start_timer()
        if len(self.timers) > self.most:
            next(other for other in self.timers if not other.is_serving()).drop()

    def on_response_complete(self) -> None:
        if self in self.timers:
            self._start_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        self.on_close()
        super().connection_lost(exc)

    def is_serving(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _start_timer(self) -> None:
        self._stop_timer()
        unsent = self.transport.get_write_buffer_size()
        self.timers[self] = self.loop.call_later(IDLE_SECONDS, self._check_progress, unsent)

    def _stop_timer(self) -> None:
        if timer := self.timers.pop(self, None):
            timer.cancel()

    def _check_progress(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != unsent_before if unsent else self.is_serving():
            self._start_timer()
        else:
            self.drop()

    def drop(self) -> None:
        self._stop_timer()
        self.transport.abort()  # close() would wait for the peer to read
