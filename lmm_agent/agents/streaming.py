"""A run as a stream of its steps and its words, with the answer last.

The run is a task of its own, and waits at each item until the reader asks for the next. So one who
stops reading at a call has stopped the call. The task is asyncio's, since a task group cannot stay
open across a ``yield``.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import anyio

from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.answer import Answer, Step

Item = Step | str | Answer
Run = Callable[["Listener | None"], Awaitable[Answer]]

RETRACT = Step("retract", "the text so far is not the answer")

_GRACE_SECONDS = 2.0


class Listener:
    """A watcher of steps that is also a ``TextSink``."""

    def __init__(self, send: Callable[[Item], Awaitable[None]]) -> None:
        self._send = send
        self._pieces: list[str] = []
        self.watcher: Callable[[Step], object] | None = None

    async def __call__(self, step: Step) -> None:
        await self._send(step)
        if self.watcher is not None:
            await run_async(partial(self.watcher, step))

    async def write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            await self._send(text)

    async def retract(self) -> None:
        if self._pieces:
            self._pieces.clear()
            await self._send(RETRACT)

    async def finish(self, answer: Answer) -> None:
        """Make the pieces since the last retraction add up to the answer's text."""
        if not answer.text.startswith("".join(self._pieces)):
            await self.retract()
        await self.write(answer.text[sum(map(len, self._pieces)) :])


def discreet(answer: Answer) -> Answer:
    """If a hook had the last word, the results in the trace would give away what it took out."""
    if not (answer.trace and answer.trace[-1].kind == "hook"):
        return answer
    return replace(answer, trace=tuple(s for s in answer.trace if s.kind in ("model", "hook")))


async def streamed(run: Run, *, live: bool) -> AsyncGenerator[Item, None]:
    """What a run tells its listener or, if it is not ``live``, what its answer holds."""
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[tuple[Item, Future[None]] | None] = asyncio.Queue()

    async def send(item: Item) -> None:  # a tool's nested calls may come from another loop
        taken: Future[None] = Future()
        loop.call_soon_threadsafe(inbox.put_nowait, (item, taken))
        await asyncio.wrap_future(taken)

    async def work() -> Answer:
        listener = Listener(send)
        answer = await run(listener if live else None)
        if not live:
            answer = discreet(answer)
            for step in answer.trace:
                await send(step)
        await listener.finish(answer)
        return answer

    task = loop.create_task(work())
    task.add_done_callback(lambda _: inbox.put_nowait(None))
    try:
        while sent := await inbox.get():
            yield sent[0]
            if sent[1].set_running_or_notify_cancel():
                sent[1].set_result(None)
        yield task.result()
    finally:
        if task.cancel():
            with anyio.move_on_after(_GRACE_SECONDS, shield=True):
                await asyncio.wait([task])
