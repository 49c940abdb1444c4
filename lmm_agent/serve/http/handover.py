"""Passes connections from the process that accepts them to a worker.

Workers that accept from one socket do not share evenly: the first to wake takes a whole burst, and
kept connections then stay with it. ``SO_REUSEPORT`` balances only on Linux, and would let a second
server join the port unnoticed.
"""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_longlong
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnContext
from multiprocessing.reduction import recv_handle, send_handle


@dataclass(eq=False, slots=True)
class Outlet:
    """The accepting process's end."""

    _pipe: Connection
    _closed: c_longlong
    _sent: int = 0

    @property
    def open_connections(self) -> int:
        """How many the worker holds, with those that it has yet to receive."""
        return self._sent - self._closed.value

    def send(self, connection: socket.socket, pid: int) -> None:
        """Give the worker a duplicate. ``OSError`` if it has gone."""
        try:
            send_handle(self._pipe, connection.fileno(), pid)
        except RuntimeError as error:  # on macOS, where the receipt never came
            raise BrokenPipeError from error
        self._sent += 1

    def close(self) -> None:
        self._pipe.close()


@dataclass(frozen=True, slots=True)
class Inlet:
    """The worker's end. It yields connections, blocking, until the outlet is closed."""

    _pipe: Connection
    _closed: c_longlong

    def __iter__(self) -> Iterator[socket.socket]:
        with suppress(EOFError, ConnectionError):
            while True:
                try:
                    yield socket.socket(fileno=recv_handle(self._pipe))
                except RuntimeError:  # the worker had no descriptor free, so that one is lost
                    self.count_closed()

    def count_closed(self) -> None:
        self._closed.value += 1

    def close(self) -> None:
        self._pipe.close()


def channel(context: SpawnContext) -> tuple[Outlet, Inlet]:
    """Both ends. The inlet is for the arguments of a process of that ``context``."""
    (ours, theirs), closed = context.Pipe(), context.RawValue(c_longlong)
    return Outlet(ours, closed), Inlet(theirs, closed)
