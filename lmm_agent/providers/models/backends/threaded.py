"""A backend whose library blocks: it works in a thread, and its words cross to the event loop."""

from __future__ import annotations

import threading
from collections.abc import Callable

import anyio

from lmm_agent.core.supervision import TextSink
from lmm_agent.providers.models.reply import Reply


class ReplySink:
    """The thread's side. ``is_abandoned`` once nobody waits for the reply."""

    def __init__(self, live: TextSink | None) -> None:
        self._live = live
        self._writing: anyio.CancelScope | None = None
        self._abandoned = threading.Event()

    @property
    def is_live(self) -> bool:
        return self._live is not None

    @property
    def is_abandoned(self) -> bool:
        return self._abandoned.is_set()

    def write(self, text: str) -> None:
        """Return once the words have been taken."""
        if self._live and text and not self.is_abandoned:
            anyio.from_thread.run(self._pass_on, self._live, text)

    async def _pass_on(self, live: TextSink, text: str) -> None:
        with anyio.CancelScope() as self._writing:
            if not self.is_abandoned:
                await live.write(text)

    def abandon(self) -> None:
        self._abandoned.set()
        if self._writing:
            self._writing.cancel()


async def in_thread(reply: Callable[[ReplySink], Reply], live: TextSink | None) -> Reply:
    outlet = ReplySink(live)
    try:
        return await anyio.to_thread.run_sync(reply, outlet, abandon_on_cancel=True)
    finally:
        outlet.abandon()
