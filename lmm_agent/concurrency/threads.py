"""Running a user's function without blocking the event loop, or the exit of the process.

The worker threads of anyio and ``concurrent.futures`` are joined at exit, so one function that
never returns would outlast both Ctrl-C and a timeout. These are daemons. They also belong to no
event loop, so one ``_sync`` call after another does not start a thread each.
"""

from __future__ import annotations

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, ParamSpec, TypeVar, cast

import anyio
from anyio.lowlevel import RunVar

from lmm_agent.core.disclosure import public

P = ParamSpec("P")
T = TypeVar("T")

_IDLE_SECONDS = 2.0
_BRIEF_SECONDS = 0.0005
_MOST_STORAGE_THREADS = 64  # of one event loop

Ending = tuple[Any, BaseException | None]
"""What a function returned, or else what it raised."""

_Inbox = SimpleQueue[tuple[Callable[[], Any], Callable[[Ending], object]]]
_idle: list[_Inbox] = []
_storage_threads: RunVar[anyio.CapacityLimiter] = RunVar("storage_threads")

loop_owners: set[asyncio.Task[Any]] = set()
"""Tasks that have an event loop to themselves. Such a task blocks for a moment on its thread, as
most functions end sooner than the loop could be put to sleep and woken."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def is_async(function: Callable[..., Any]) -> bool:
    """Whether a function, or an object that acts as one, was written with ``async def``."""
    while isinstance(function, partial):
        function = function.func
    if inspect.iscoroutinefunction(function):
        return True
    return not inspect.isfunction(function) and inspect.iscoroutinefunction(type(function).__call__)


def running_loop() -> asyncio.AbstractEventLoop | None:
    """The asyncio loop that this thread is in the middle of running."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def owns_its_loop() -> bool:
    """Whether the running task is one of the ``loop_owners``."""
    return (loop := running_loop()) is not None and asyncio.current_task(loop) in loop_owners


async def run_async(
    function: Callable[[], Any],
    *,
    limiter: anyio.CapacityLimiter | None = None,
    timeout: float | None = None,
) -> Any:
    """Call a user's function: an ``async def`` here, a plain ``def`` in a thread.

    ``timeout`` does not count the wait for a thread. Python cannot stop a thread, so after a
    timeout or on cancellation it is left to finish, and its result is dropped.
    """
    if is_async(function):
        with anyio.move_on_after(timeout):
            return await function()
        raise public(TimeoutError(f"it timed out after {timeout:g} s, and was cancelled"))
    if limiter is None and not owns_its_loop():  # an owner needs one thread at a time
        limiter = anyio.to_thread.current_default_thread_limiter()
    if limiter is not None:
        try:
            limiter.acquire_nowait()  # acquire() would cost a round of the event loop
        except anyio.WouldBlock:
            await limiter.acquire()
    began = time.monotonic()
    try:
        ending = await _in_thread(function, timeout)
    finally:
        if limiter is not None:
            limiter.release()
    if ending is not None:
        result, error = ending
        if error is not None:
            raise error
        if not inspect.isawaitable(result):
            return result
        # Outside the limiter, since what a plain wrapper hands back may need a thread of its own.
        with anyio.move_on_after(timeout and timeout - (time.monotonic() - began)):
            return await result
    raise public(TimeoutError(f"it timed out after {timeout:g} s, and may still be running"))


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function in a thread of its own: slow tools may hold every one of the shared ones."""
    job = partial(function, *args, **kwargs)
    return cast(T, await run_async(job, limiter=anyio.CapacityLimiter(1)))


async def in_storage_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The same for a write, of which thousands may wait at once. They share a few threads."""
    if (limiter := _storage_threads.get(None)) is None:
        _storage_threads.set(limiter := anyio.CapacityLimiter(_MOST_STORAGE_THREADS))
    return cast(T, await run_async(partial(function, *args, **kwargs), limiter=limiter))


def start_in_thread(function: Callable[[], Any], report: Callable[[Ending], object]) -> None:
    """Call ``function`` in a daemon thread, then ``report`` there with how it ended."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="lmm-agent", daemon=True).start()
    inbox.put((function, report))


async def _in_thread(function: Callable[[], Any], timeout: float | None) -> Ending | None:
    """``None`` if the time runs out."""
    if (loop := running_loop()) is None:  # trio, whose own threads are daemons
        unbounded = anyio.CapacityLimiter(1)  # the caller already holds a place
        with anyio.move_on_after(timeout):
            call = anyio.to_thread.run_sync(function, abandon_on_cancel=True, limiter=unbounded)
            return await call, None
        return None
    ended: asyncio.Future[Ending | None] = loop.create_future()
    endings: SimpleQueue[Ending] = SimpleQueue()
    is_blocking = asyncio.current_task(loop) in loop_owners

    def deliver(ending: Ending | None) -> None:
        if not ended.done():
            ended.set_result(ending)

    def report(ending: Ending) -> None:
        endings.put(ending)
        if not is_blocking:
            with suppress(RuntimeError):  # the caller gave up, and its loop is closed
                loop.call_soon_threadsafe(deliver, ending)

    start_in_thread(partial(copy_context().run, function), report)
    if is_blocking:
        with suppress(Empty):
            return endings.get(timeout=_BRIEF_SECONDS)
        is_blocking = False
        if not endings.empty():  # it ended just before the flag changed
            return endings.get()
    if timeout is None:
        return await ended
    timer = loop.call_later(timeout, deliver, None)  # a cancel scope costs several times as much
    try:
        return await ended
    finally:
        timer.cancel()


def _serve(inbox: _Inbox) -> None:
    while True:
        try:
            _work(inbox, *inbox.get(timeout=_IDLE_SECONDS))
        except Empty:
            with suppress(ValueError):  # unless a caller has just claimed this thread
                _idle.remove(inbox)
                return


def _work(inbox: _Inbox, function: Callable[[], Any], report: Callable[[Ending], object]) -> None:
    ending: Ending
    try:
        ending = function(), None
    except BaseException as error:
        ending = None, error
    _idle.append(inbox)  # before the report, so that the caller's next call finds this thread
    report(ending)
