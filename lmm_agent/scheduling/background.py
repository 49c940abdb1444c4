"""Fires jobs beside a block of the caller's code.

It uses asyncio directly. A task group would cost every idle agent of a pool a task, nest their
cancel scopes thousands deep, and wrap the block's own exceptions in a group.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import TYPE_CHECKING

import anyio

from lmm_agent.core.errors import StorageError

if TYPE_CHECKING:
    from lmm_agent.scheduling.firing import Firing

IDLE_SECONDS = 5.0
"""How often an agent with no job looks for one that another process may have added."""

_log = logging.getLogger(__name__)


class Background:
    """Has a task only while there are jobs. ``begin`` gives their firing, or else ``None``."""

    __slots__ = ("_begin", "_context", "_firing", "_is_open", "_loop", "_polls", "_task", "_timer")

    def __init__(self, begin: Callable[[], Firing | None], *, polls: bool) -> None:
        self._begin = begin
        self._polls = polls
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()  # a job belongs to the block, not to whoever adds it
        self._is_open = True
        self._firing: Firing | None = None
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def notify(self) -> None:
        """Say, from any thread, that the jobs have changed."""
        with suppress(RuntimeError):  # the block has just ended, and its loop is closed
            self._loop.call_soon_threadsafe(self.look, context=self._context)

    def look(self) -> None:
        """Start firing if there is a job. A failure is logged, and never reaches the block."""
        if self._firing is not None:
            self._firing.wake()
        elif self._is_open:
            try:
                self._firing = self._begin()
            except StorageError:
                _log.exception("The jobs cannot be read.")
            if self._firing is None:
                self._look_later()
            else:
                self._task = self._loop.create_task(self._fire(self._firing))

    async def finish(self) -> None:
        """Fire what is due by now, and wait for the runs in hand."""
        self.look()
        self._close()
        if self._firing is not None and self._task is not None:
            self._firing.stop()
            await asyncio.wait([self._task])

    async def abort(self) -> None:
        """Cut off whatever still runs."""
        self._close()
        if self._task is not None and self._task.cancel():
            with anyio.CancelScope(shield=True):
                await asyncio.wait([self._task])

    async def _fire(self, firing: Firing) -> None:
        try:
            await firing.run()
        except Exception:
            _log.exception("Jobs cannot be fired. Trying again in %g seconds.", IDLE_SECONDS)
            self._firing = None
            self._look_later()
        else:
            self._firing = None
            self.look()

    def _look_later(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._polls and self._is_open:
            self._timer = self._loop.call_later(IDLE_SECONDS, self.look)

    def _close(self) -> None:
        self._is_open = False
        self._look_later()
