"""A worker's line to the pool's journal, through queues on the scheduler.

A side effect waits until the pool has written it down. So it is not repeated when the worker dies
and Dask gives its task to another, and no worker needs to see the pool's disk.
"""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import anyio
from distributed import Client, Queue

from lmm_agent.concurrency.threads import in_thread
from lmm_agent.core.errors import LmmError
from lmm_agent.runtime.calls import CallLog
from lmm_agent.runtime.clock import Past
from lmm_agent.runtime.cluster.packing import pack, unpack
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import ClusterError

REPLY_SECONDS = 60.0
"""How long a worker waits for the journal before it takes the pool for dead."""


class RelayedCallLog:
    """The call log as a worker sees it."""

    def __init__(self, client: Client, line: str) -> None:
        self._client = client
        self._line = line

    async def begin(self, entry: str, call: str | None) -> Ending | None:
        reply = await in_thread(self._exchange, entry=entry, call=call)
        if "fault" in reply:
            raise ClusterError(reply["fault"])
        return unpack(reply["ending"]) if reply else None

    async def end(self, entry: str, ending: Ending) -> None:
        with anyio.CancelScope(shield=True), suppress(ClusterError):  # it then stays uncertain
            await in_thread(self._exchange, entry=entry, ending=pack(ending))

    async def past(self, path: str) -> Past:
        reply = await in_thread(self._exchange, path=path)
        return Past(*unpack(reply["ending"]).value)

    def _exchange(self, **request: object) -> Any:
        name = f"{self._line}-{uuid.uuid4().hex}"
        try:
            with _queue(name, self._client) as replies, _queue(self._line, self._client) as line:
                line.put({**request, "reply": name})
                return replies.get(timeout=REPLY_SECONDS)
        except OSError as error:  # a timeout is one too
            raise ClusterError("The pool that keeps the journal does not reply.") from error


class Relay:
    """The pool's end: it answers the workers from its call log."""

    def __init__(self, client: Client, line: str, call_log: CallLog) -> None:
        self._client = client
        self._requests = Queue(line, client)
        self._ledger = call_log

    async def serve(self) -> None:
        """Return after ``close``, or when the scheduler is lost, which each task finds out too."""
        async with anyio.create_task_group() as group:
            with suppress(Exception):
                while (request := await in_thread(self._requests.get)) is not None:
                    group.start_soon(self._answer, request)

    def close(self) -> None:
        with closing(self._requests):
            self._requests.put(None)  # frees the thread that waits for a request

    async def _answer(self, request: dict[str, Any]) -> None:
        reply: dict[str, object] = {}
        try:
            if "path" in request:
                reply["ending"] = pack(Ending(value=await self._ledger.past(request["path"])))
            elif "ending" in request:
                await self._ledger.end(request["entry"], unpack(request["ending"]))
            elif earlier := await self._ledger.begin(request["entry"], request["call"]):
                reply["ending"] = pack(earlier)
        except LmmError as error:
            reply["fault"] = str(error)
        with suppress(Exception):  # the scheduler is lost
            await in_thread(self._send, request["reply"], reply)

    def _send(self, name: str, reply: object) -> None:
        with _queue(name, self._client) as replies:
            replies.put(reply)


@contextmanager
def _queue(name: str, client: Client) -> Iterator[Queue]:
    with closing(Queue(name, client)) as queue:
        yield queue
