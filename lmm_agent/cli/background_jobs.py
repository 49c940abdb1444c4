"""Fires a chat's jobs in a thread, from when one is scheduled until the chat ends."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.call import ToolCall
from lmm_agent.core.hooks import HookContext
from lmm_agent.scheduling.scheduler import Scheduler
from lmm_agent.toolkit.scheduling import ADD

_LAST_WAIT_SECONDS = 5.0


class BackgroundJobs:
    """A hook. It starts no sooner, since a home may hold a script's jobs and not its tools."""

    def __init__(self, tell: Callable[[str], object]) -> None:
        scheduler = Scheduler(notify=lambda caller, text: tell(text))
        self.settings: dict[str, Any] = {"hooks": [self], "scheduler": scheduler}
        self._has_begun, self._is_over = threading.Event(), threading.Event()

    @contextmanager
    def serving(self, agent: LmmAgent) -> Iterator[None]:
        self._thread = threading.Thread(target=lambda: asyncio.run(self._fire(agent)), daemon=True)
        try:
            yield
        finally:
            self._is_over.set()
            if self._has_begun.is_set():
                self._thread.join(_LAST_WAIT_SECONDS)

    async def pre_tool_call(self, call: ToolCall, context: HookContext) -> None:
        if call.name == ADD and not self._has_begun.is_set():
            self._thread.start()
            self._has_begun.wait()

    async def _fire(self, agent: LmmAgent) -> None:
        try:
            async with agent.running():
                self._has_begun.set()
                while not self._is_over.is_set():
                    await asyncio.sleep(0.1)
        finally:
            self._has_begun.set()
