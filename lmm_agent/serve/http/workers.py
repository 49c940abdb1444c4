"""Several processes that answer on one port. All that they share is in their agents' homes."""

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
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, NoReturn

from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.serve.http import server
from lmm_agent.serve.http.handover import Inlet, channel

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from lmm_agent.core.askable import Askable

Opener = Callable[[bool], AbstractContextManager[tuple["ASGIApp", str]]]
"""Makes a worker's app, with a name for what it serves. It is told whether this is the first
worker, and is pickled to reach it."""

_REMINDER_SECONDS = 2.0

_log = logging.getLogger(__name__)


class _Worker:
    """One process, which starts at once.

    Its ``line`` brings the outcome of its start, and later word that it is stopping.
    """

    def __init__(self, opener: Opener, *, is_first: bool = False) -> None:
        spawning = multiprocessing.get_context("spawn")
        self.line, theirs = spawning.Pipe()
        self.outlet, inlet = channel(spawning)
        self.process = spawning.Process(target=_work, args=(opener, theirs, inlet, is_first))
        with theirs, closing(inlet):
            self.process.start()

    def wait_until_ready(self) -> str:
        """The name of what it serves."""
        try:
            outcome = self.line.recv()
        except EOFError:
            raise LmmError("A worker ended before it could serve.") from None
        if isinstance(outcome, LmmError):
            raise outcome
        return str(outcome)

    def dismiss(self) -> None:
        """Have it finish its requests and end."""
        self.outlet.close()
        self.line.close()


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

    This process accepts every connection, and passes it to the worker that has the fewest. The
    first worker starts alone, so that the files are read once. One that dies is replaced.
    """
    workers: list[_Worker] = []
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        workers.append(_Worker(opener, is_first=True))
        name = workers[0].wait_until_ready()
        workers.extend(_Worker(opener) for _ in range(count - 1))
        for worker in workers[1:]:
            worker.wait_until_ready()
        on_ready(name)
        _supervise(workers, opener, listener)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        listener.close()
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.process.join()


def _supervise(workers: list[_Worker], opener: Opener, listener: socket.socket) -> NoReturn:
    serving = list(workers)  # the one that has waited longest for a connection comes first
    listener.setblocking(False)
    while True:
        signs = {w.process.sentinel if w.line.closed else w.line: w for w in workers}
        ready = wait([*signs, listener] if serving else [*signs])
        for worker in (worker for sign, worker in signs.items() if sign in ready):
            if worker in serving:
                serving.remove(worker)
                worker.dismiss()
            elif worker.line.closed:
                worker.process.join()
                _log.warning("A worker ended with status %s.", worker.process.exitcode)
                workers[workers.index(worker)] = _Worker(opener)
            else:
                worker.wait_until_ready()
                serving.append(worker)
        if serving and listener in ready:
            with suppress(BlockingIOError, ConnectionError), listener.accept()[0] as connection:
                _hand_over(connection, serving)


def _hand_over(connection: socket.socket, serving: list[_Worker]) -> None:
    for worker in sorted(serving, key=lambda worker: worker.outlet.open_connections):
        assert worker.process.pid is not None
        with suppress(OSError):
            worker.outlet.send(connection, worker.process.pid)
            serving.remove(worker)
            serving.append(worker)
            return


def _work(opener: Opener, line: Connection, inlet: Inlet, is_first: bool) -> None:
    def say_stopping() -> None:
        with suppress(ConnectionError):
            line.send(None)

    threading.Thread(target=_stop_with_parent, args=(line,), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt, BrokenPipeError), ExitStack() as stack:
        try:
            app, name = stack.enter_context(opener(is_first))
        except (LmmError, OSError) as error:
            line.send(LmmError(str(error)))
        else:
            line.send(name)
            server.run_worker(app, inlet, say_stopping)


def _stop_with_parent(line: Connection) -> None:
    """The line also closes if the parent is killed, so no worker is left running."""
    wait([line])
    while True:  # one signal could fall into the moment before uvicorn listens for it
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_REMINDER_SECONDS)
