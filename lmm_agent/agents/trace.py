"""The steps of one run: kept for its answer, and told to watchers as they happen."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from functools import partial

import anyio

from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.answer import Step
from lmm_agent.core.supervision import TextSink

Watcher = Callable[[Step], object]
"""Told each step of a run. It may be async, and the run waits for it."""

_log = logging.getLogger(__name__)


class Trace:
    """Watchers hear of one step at a time. They only look on, so their failure stops nothing."""

    __slots__ = ("_lock", "_watchers", "sink", "steps")

    def __init__(self, watchers: Sequence[Watcher], sink: TextSink | None = None) -> None:
        self.steps: list[Step] = []
        self.sink = sink
        self._watchers = watchers
        self._lock = anyio.Lock() if watchers else None

    async def add(self, *steps: Step) -> None:
        """Keep the steps, and announce them."""
        self.steps.extend(steps)
        if self._watchers:
            await self.announce(steps)

    async def announce(self, steps: Sequence[Step]) -> None:
        """Tell the watchers only. Calls end in any order, yet are kept in a fixed one."""
        if self._lock is None:
            return
        async with self._lock:
            for step in steps:
                for watcher in self._watchers:
                    try:
                        await run_async(partial(watcher, step))
                    except Exception:
                        _log.exception("A watcher failed on a step of kind %s.", step.kind)
