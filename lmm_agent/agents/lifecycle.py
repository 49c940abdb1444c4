"""The little that an agent's concurrent runs share: its status, and whether it is set up."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.task import Status

_ABSENT = object()
_setting_up: ContextVar[tuple[Setup, ...]] = ContextVar("setting_up", default=())


class Activity:
    """The status of the newest work in hand or, with none, how the last work ended."""

    __slots__ = ("_in_hand", "_lock", "status")

    def __init__(self) -> None:
        self.status = Status.IDLE
        self._in_hand: list[Status] = []
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return Activity, ()

    def begin(self, work: Status) -> None:
        with self._lock:
            self._in_hand.append(work)
            self.status = work

    def end(self, work: Status, outcome: Status) -> None:
        with self._lock:
            self._in_hand.remove(work)
            self.status = self._in_hand[-1] if self._in_hand else outcome


class Setup:
    """Runs an agent's ``setup`` once, however many threads and event loops ask for it."""

    __slots__ = ("_done", "_lock", "_replaced")

    def __init__(self, *, needed: bool) -> None:
        self._done = not needed
        self._lock = threading.Lock()
        self._replaced: dict[str, Any] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Setup, needed=not self._done), ()

    async def ensure(self, setup: Callable[[], Any], attributes: dict[str, Any]) -> None:
        """Return once ``setup`` has succeeded. One that raised is tried again by the next caller.

        ``attributes`` are the agent's, watched so that ``undone`` knows what ``setup`` assigned.
        """
        # A setup that asks its own agent a question must not wait for itself.
        if not self._done and self not in _setting_up.get():
            await run_async(lambda: self._run(setup, attributes))

    def undone(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """The attributes as if ``setup`` had assigned none: without the handles it opened."""
        earlier = attributes | self._replaced
        return {name: value for name, value in earlier.items() if value is not _ABSENT}

    def _run(self, setup: Callable[[], Any], attributes: dict[str, Any]) -> None:
        with self._lock:
            if self._done:
                return
            _setting_up.set((*_setting_up.get(), self))
            before = attributes.copy()
            try:
                if inspect.iscoroutine(result := setup()):
                    run_sync(result)
                self._done = True
            finally:
                for name, value in attributes.copy().items():
                    if (old := before.get(name, _ABSENT)) is not value:
                        self._replaced.setdefault(name, old)
