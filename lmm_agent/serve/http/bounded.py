"""Runs what was asked within the server's limits, at once or as a stream."""

from __future__ import annotations

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, TypeVar

import anyio

from lmm_agent.agents.streaming import Item, Listener, discreet, streamed
from lmm_agent.core.answer import Answer
from lmm_agent.core.disclosure import withholding_errors
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.directory import AgentDirectory, Asked
from lmm_agent.serve.http.gate import RejectedError

if TYPE_CHECKING:
    from starlette.responses import Response

T = TypeVar("T")

MAX_CELLS = 1_000_000

Event = dict[str, str]
"""A server-sent event: its ``data`` and, if it has one, its name as ``event``."""

_CELLS_ON_THE_LOOP = 2_000  # about as long to encode as a change of thread takes
_SEND_SECONDS = 10.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class BoundedRunner:
    """Every failure is a ``RejectedError`` that a caller may read."""

    directory: AgentDirectory
    timeout: float

    async def answer(self, asked: Asked, listener: Listener | None = None) -> Answer:
        job = partial(self.directory.answer, asked, listener)
        return discreet(await self.bounded(asked.agent.persona, job))

    async def stream(self, asked: Asked) -> AsyncGenerator[Item, None]:
        live = await self.bounded(asked.agent.persona, partial(self.directory.can_stream, asked))
        async with aclosing(streamed(partial(self.answer, asked), live=live)) as items:
            async for item in items:
                yield item

    async def bounded(self, persona: str, job: Callable[[], Awaitable[T]]) -> T:
        """Do an agent's work in the time allowed, and keep its exceptions from the caller."""
        with anyio.move_on_after(self.timeout), _withheld(persona):
            return await job()
        reason = f"There was no answer within {self.timeout:g} seconds. It may have had an effect."
        raise RejectedError(HTTPStatus.GATEWAY_TIMEOUT, reason)

    async def written(
        self, asked: Asked, answer: Answer, write: Callable[[Answer], bytes]
    ) -> bytes:
        """A large table is written in a thread, so that the other callers are served meanwhile."""
        cells = 0 if answer.table is None else len(answer.table.header) * len(answer.table.rows)
        if cells > MAX_CELLS:
            raise _too_large(f"{cells:,} cells, and the limit is {MAX_CELLS:,}")
        if cells <= _CELLS_ON_THE_LOOP:
            with _withheld(asked.agent.persona):
                body = write(answer)
        else:
            job = partial(anyio.to_thread.run_sync, write, answer)
            body = await self.bounded(asked.agent.persona, job)
        if len(body) > wire.MAX_REPLY_BYTES:
            raise _too_large(f"{len(body):,} bytes, and the limit is {wire.MAX_REPLY_BYTES:,}")
        return body

    def events(self, events: AsyncGenerator[Event, None]) -> Response:
        """A response that sends them as they come. If the caller hangs up, the run is cancelled."""
        from sse_starlette import EventSourceResponse

        return EventSourceResponse(
            events, sep="\n", send_timeout=_SEND_SECONDS, shutdown_grace_period=self.timeout
        )


@contextmanager
def _withheld(persona: str) -> Iterator[None]:
    try:
        with withholding_errors():
            yield
    except RejectedError:
        raise
    except Exception as error:  # its message may hold what no caller should see
        _log.exception("%s failed on a request.", persona)
        reason = f"The agent failed with {type(error).__name__}. The server's log says why."
        raise RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason) from None


def _too_large(size: str) -> RejectedError:
    reason = f"The request ran, but its answer has {size}. Ask for less at a time."
    return RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason)
