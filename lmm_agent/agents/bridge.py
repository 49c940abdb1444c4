"""Crossing between plain and async code, in both directions.

``run_sync`` is behind every ``_sync`` twin. Each call has an event loop to itself, so no caller
can stall another, and the caller's own loop is neither used nor patched. Making a loop costs more
than a short run does, so idle ones are kept and lent out again. That is why this module uses
asyncio directly: anyio offers a new loop for each call, or one thread that all callers share.
"""

from __future__ import annotations

import asyncio
import atexit
import inspect
import os
import threading
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

import anyio

from lmm_agent.core.answer import Step

T = TypeVar("T")

_MAX_IDLE_LOOPS = 8
_GRACE_SECONDS = 2.0  # for cancelled work to run its `finally` blocks
_POLL_SECONDS = 0.1  # a wait without a timeout is deaf to Ctrl-C on Windows

_idle_loops: list[asyncio.AbstractEventLoop] = []
_idle_lock = threading.RLock()
_partial_trace: ContextVar[list[Step]] = ContextVar("partial_trace")


def is_async(function: Callable[..., Any]) -> bool:
    """Whether a function, or an object that acts as one, was written with ``async def``."""
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )


async def run_async(
    function: Callable[[], Any], *, limiter: anyio.CapacityLimiter | None = None
) -> Any:
    """Call a user's function: an ``async def`` here, a plain ``def`` in a thread.

    Python cannot stop a thread. On cancellation it is left to finish, and its result is dropped.
    """
    if is_async(function):
        return await function()
    result = await anyio.to_thread.run_sync(function, abandon_on_cancel=True, limiter=limiter)
    return await result if inspect.isawaitable(result) else result


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end from any thread, with or without a running event loop.

    Ctrl-C cancels it and raises ``KeyboardInterrupt``, whose ``trace`` has the steps so far.
    """
    steps: list[Step] = []
    context = copy_context()
    context.run(_partial_trace.set, steps)
    loop = _borrow_loop()
    task = loop.create_task(coroutine, context=context)
    try:
        if asyncio._get_running_loop() is None:
            _drive(task)
        else:
            _drive_in_thread(task)
        return task.result()
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["trace"] = tuple(steps)
        for step in steps:
            interrupt.add_note(f"{step.kind}: {step.summary}")
        raise


def keep_partial_trace(steps: Iterable[Step]) -> None:
    """Leave the steps of a run that was cut short for the ``_sync`` call that waits on it."""
    _partial_trace.get([]).extend(steps)


def _drive(task: asyncio.Task[Any]) -> None:
    """Run the task's loop in this thread until the task ends, then give the loop up."""
    loop = task.get_loop()
    try:
        with suppress(Exception, asyncio.CancelledError):  # these stay in the task
            loop.run_until_complete(task)
    except BaseException:
        _dispose(loop)  # an interrupt can strike anywhere, so the loop is not trusted again
        raise
    if asyncio.all_tasks(loop):
        _dispose(loop)  # what one call left running must not wake up in another
    else:
        _return_loop(loop)


def _drive_in_thread(task: asyncio.Task[Any]) -> None:
    """A thread runs one loop at a time. This one is taken, as it is in a notebook."""
    finished = threading.Event()
    escaped: list[BaseException] = []

    def drive() -> None:
        try:
            _drive(task)
        except BaseException as error:
            escaped.append(error)
        finally:
            finished.set()

    try:
        threading.Thread(target=drive, name="lmm-agent sync call", daemon=True).start()
        while not finished.wait(_POLL_SECONDS):
            pass
    except BaseException:
        with suppress(RuntimeError):  # the loop has just been closed
            task.get_loop().call_soon_threadsafe(task.cancel)
        finished.wait(_GRACE_SECONDS)
        raise
    if escaped:
        raise escaped[0]


def _dispose(loop: asyncio.AbstractEventLoop) -> None:
    """Cancel what still runs on a loop, let it clean up, and close the loop."""
    try:
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            ended = asyncio.gather(*tasks, return_exceptions=True)
            ended.add_done_callback(lambda _: loop.stop())
            loop.call_later(_GRACE_SECONDS, loop.stop)
            loop.run_forever()
    finally:
        loop.close()


def _borrow_loop() -> asyncio.AbstractEventLoop:
    with _idle_lock:
        if _idle_loops:
            return _idle_loops.pop()
    return asyncio.new_event_loop()


def _return_loop(loop: asyncio.AbstractEventLoop) -> None:
    with _idle_lock:
        if len(_idle_loops) < _MAX_IDLE_LOOPS:
            _idle_loops.append(loop)
        else:
            loop.close()


@atexit.register
def _close_idle_loops() -> None:
    with _idle_lock:
        while _idle_loops:
            _idle_loops.pop().close()


def _before_fork() -> None:
    # A child would share each loop's selector with its parent, and break it by using or closing it.
    _idle_lock.acquire()
    _close_idle_loops()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_idle_lock.release, after_in_child=_idle_lock.release
    )
