"""A bounded cache in memory, shared by threads and event loops."""

from __future__ import annotations

import asyncio
import inspect
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio

from lmm_agent.core.errors import UsageError

T = TypeVar("T")

MAX_ENTRIES = 1_024

_MISSING: Any = object()
_making: ContextVar[tuple[Future[Any], ...]] = ContextVar("making", default=())


@dataclass(slots=True)
class _Slot:
    value: Any
    ttl: float
    idle: float
    written: float = 0.0
    used: float = 0.0


class Cache:
    """One tool's values. When it is full, the one that was used longest ago makes room.

    A value expires ``ttl`` seconds after it was set, or ``idle`` seconds after it was last read.
    """

    def __init__(
        self, *, capacity: int = MAX_ENTRIES, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._capacity = capacity
        self._clock = clock
        self._lock = threading.RLock()
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._flights: dict[Hashable, Future[Any]] = {}

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return self._live(key) is not None

    def __iter__(self) -> Iterator[Hashable]:
        with self._lock:
            return iter([key for key in list(self._slots) if self._live(key)])

    def get(self, key: Hashable, default: Any = None) -> Any:
        """The value, or ``default`` if there is none or it has expired."""
        with self._lock:
            if (slot := self._live(key)) is None:
                return default
            slot.used = self._clock()
            self._slots.move_to_end(key)
            return slot.value

    def set(
        self, key: Hashable, value: Any, *, ttl: float | None = None, idle: float | None = None
    ) -> None:
        """Keep a value, in place of any other."""
        self._keep(key, _slot(value, ttl, idle))

    def add(
        self, key: Hashable, value: Any, *, ttl: float | None = None, idle: float | None = None
    ) -> bool:
        """``set``, unless the key has a value. Returns whether this one was kept."""
        slot = _slot(value, ttl, idle)
        with self._lock:
            if is_free := key not in self:
                self._keep(key, slot)
            return is_free

    def delete(self, key: Hashable) -> bool:
        """Drop a value, and any that is being made. Returns whether there was one."""
        with self._lock:
            self._flights.pop(key, None)
            return key in self and self._slots.pop(key) is not None

    async def get_or_init(
        self,
        key: Hashable,
        make: Callable[[], Awaitable[T] | T],
        *,
        ttl: float | None = None,
        idle: float | None = None,
    ) -> T:
        """The value, from ``make()`` if there is none. Of callers at one time, only one runs it.

        They all get its result or its exception, which is not kept. If that one caller is
        cancelled, another takes over.
        """
        slot = _slot(_MISSING, ttl, idle)
        while slot.value is _MISSING:
            flight, is_mine = self._join(key)
            if is_mine:
                with self._flying(key, flight, slot):
                    made = make()
                    slot.value = await made if inspect.isawaitable(made) else made
            else:
                slot.value = await _result(flight)
        value: T = slot.value
        return value

    def get_or_init_sync(
        self,
        key: Hashable,
        make: Callable[[], T],
        *,
        ttl: float | None = None,
        idle: float | None = None,
    ) -> T:
        """``get_or_init`` for a plain ``def``."""
        if _in_event_loop():  # it might wait for a task that could then never run
            raise UsageError("In an async def, write `await cache.get_or_init(...)`.")
        slot = _slot(_MISSING, ttl, idle)
        while slot.value is _MISSING:
            flight, is_mine = self._join(key)
            if is_mine:
                with self._flying(key, flight, slot):
                    slot.value = make()
            else:
                slot.value = flight.result()
        value: T = slot.value
        return value

    def _join(self, key: Hashable) -> tuple[Future[Any], bool]:
        """The value to come, and whether it is for this caller to make it."""
        fresh: Future[Any] = Future()
        fresh.set_running_or_notify_cancel()  # so that no waiter can cancel it for the rest
        with self._lock:
            if (value := self.get(key, _MISSING)) is not _MISSING:
                fresh.set_result(value)
                return fresh, False
            flight = self._flights.setdefault(key, fresh)
        if flight in _making.get():
            raise UsageError(f"Making the cached value {key!r} needs that same value.")
        return flight, flight is fresh

    @contextmanager
    def _flying(self, key: Hashable, flight: Future[Any], slot: _Slot) -> Iterator[None]:
        token = _making.set((*_making.get(), flight))
        failure = None
        try:
            yield
        except Exception as error:
            failure = error
            raise
        finally:
            _making.reset(token)
            with self._lock:
                if self._flights.get(key) is flight:  # or a set or delete has outdated it
                    del self._flights[key]
                    if slot.value is not _MISSING:
                        self._keep(key, slot)
            if failure is None:
                flight.set_result(slot.value)
            else:
                flight.set_exception(failure)

    def _keep(self, key: Hashable, slot: _Slot) -> None:
        with self._lock:
            slot.written = slot.used = self._clock()
            self._flights.pop(key, None)
            self._slots[key] = slot
            self._slots.move_to_end(key)
            if len(self._slots) > self._capacity:
                self._slots.popitem(last=False)

    def _live(self, key: Hashable) -> _Slot | None:
        slot = self._slots.get(key)
        if slot and self._clock() >= min(slot.written + slot.ttl, slot.used + slot.idle):
            del self._slots[key]
            return None
        return slot


def _slot(value: Any, ttl: float | None, idle: float | None) -> _Slot:
    for name, seconds in (("ttl", ttl), ("idle", idle)):
        if not (seconds is None or (isinstance(seconds, int | float) and seconds > 0)):
            raise UsageError(f"{name} must be seconds above 0, or None, not {seconds!r}.")
    return _Slot(value, ttl or math.inf, idle or math.inf)


async def _result(flight: Future[Any]) -> Any:
    if flight.done():
        return flight.result()
    if _in_event_loop():
        return await asyncio.wrap_future(flight)
    own = anyio.CapacityLimiter(1)  # under trio; waiters must not use up the threads of the maker
    return await anyio.to_thread.run_sync(flight.result, abandon_on_cancel=True, limiter=own)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
