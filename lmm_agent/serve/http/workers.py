"""Several processes that answer on one socket. All that they share is in their agents' homes."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING

from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.serve.http import server

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from lmm_agent.core.askable import Askable

Opener = Callable[[bool], AbstractContextManager[tuple["ASGIApp", str]]]
"""Makes a worker's app, with a name for what it serves. It is told whether this is the first
worker, and is pickled to reach it."""

_REMINDER_SECONDS = 2.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Worker:
    process: BaseProcess
    line: Connection
    """Brings the outcome of its start. The worker stops when this end is closed."""


def check_shared(agents: Sequence[Askable]) -> None:
    """Raise ``UsageError`` unless a conversation with any of the agents can change workers."""
    from lmm_agent.agents.agent import LmmAgent

    for agent in agents:
        if not isinstance(agent, LmmAgent) or agent.home is None:
            raise UsageError(
                f"{agent.persona} has no home here, so workers could not share its conversations "
                "and memory. Give it one, or serve it with one worker."
            )


def run(
    opener: Opener, listener: socket.socket, count: int, on_ready: Callable[[str], object]
) -> None:
    """Serve until SIGTERM or Ctrl-C, then let the workers finish their requests and return.

    The first worker starts alone, so that the files are read once. One that dies is replaced.
    """
    workers: list[_Worker] = []

    def start(*, is_first: bool = False) -> _Worker:
        spawning = multiprocessing.get_context("spawn")
        ours, theirs = spawning.Pipe()
        process = spawning.Process(target=_work, args=(opener, listener, theirs, is_first))
        with theirs:
            process.start()
        workers.append(_Worker(process, ours))
        return workers[-1]

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        name = _ready(start(is_first=True))
        for worker in [start() for _ in range(count - 1)]:
            _ready(worker)
        on_ready(name)
        while ended := wait([worker.process.sentinel for worker in workers]):
            for worker in [w for w in workers if w.process.sentinel in ended]:
                workers.remove(worker)
                _stop([worker])
                _log.warning("A worker ended with status %s.", worker.process.exitcode)
                _ready(start())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        listener.close()
        _stop(workers)


def _ready(worker: _Worker) -> str:
    try:
        outcome = worker.line.recv()
    except EOFError:
        raise LmmError("A worker ended before it could serve.") from None
    if isinstance(outcome, LmmError):
        raise outcome
    return str(outcome)


def _stop(workers: Sequence[_Worker]) -> None:
    for worker in workers:
        worker.line.close()
    for worker in workers:
        worker.process.join()


def _work(opener: Opener, listener: socket.socket, line: Connection, is_first: bool) -> None:
    threading.Thread(target=_stop_with_parent, args=(line,), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt, BrokenPipeError), ExitStack() as stack:
        try:
            app, name = stack.enter_context(opener(is_first))
        except (LmmError, OSError) as error:
            line.send(LmmError(str(error)))
        else:
            line.send(name)
            server.run(app, listener, is_shared=True)


def _stop_with_parent(line: Connection) -> None:
    """The line also closes if the parent is killed, so no worker is left holding the port."""
    wait([line])
    while True:  # one signal could fall into the moment before uvicorn listens for it
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_REMINDER_SECONDS)
