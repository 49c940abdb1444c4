"""Calling async code from plain code.

``run_sync`` is behind every ``_sync`` twin. Each call has an event loop to itself, so no caller
can stall another, and the caller's own loop is neither used nor patched. Making a loop costs more
than a short run does, so idle ones are kept and lent out again. That is why this module uses
asyncio directly: anyio offers a new loop for each call, or one thread that all callers share.
"""

from __future__ import annotations

import asyncio
import atexit
import os
import threading
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from lmm_agent.concurrency.threads import Ending, loop_owners, running_loop, start_in_thread
from lmm_agent.core.answer import Step

T = TypeVar("T")

_MAX_IDLE_LOOPS = 8
_GRACE_SECONDS = 2.0  # for cancelled work to run its `finally` blocks
_POLL_SECONDS = 0.1  # a wait without a timeout is deaf to Ctrl-C on Windows

_idle_loops: list[asyncio.AbstractEventLoop] = []
_idle_lock = threading.RLock()
_partial_trace: ContextVar[list[Step]] = ContextVar("partial_trace")


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end from any thread, with or without a running event loop.

    Ctrl-C cancels it and raises ``KeyboardInterrupt``, whose ``trace`` has the steps so far.
    """
    steps: list[Step] = []
    context = copy_context()
    context.run(_partial_trace.set, steps)
    loop = _borrow_loop()
    task = loop.create_task(coroutine, context=context)
    loop_owners.add(task)
    try:
        if running_loop():
            _drive_in_thread(task)
        else:
            _drive(task)
        return task.result()
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["trace"] = tuple(steps)
        for step in steps:
            interrupt.add_note(f"{step.kind}: {step.summary}")
        raise
    finally:
        loop_owners.discard(task)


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
        if task.done() and not task.cancelled():
            task.exception()  # it is on its way to the caller, so asyncio need not log it
        raise
    if asyncio.all_tasks(loop):
        _dispose(loop)  # what one call left running must not wake up in another
    else:
        _return_loop(loop)


def _drive_in_thread(task: asyncio.Task[Any]) -> None:
    """A thread runs one loop at a time. This one is taken, as it is in a notebook."""
    endings: SimpleQueue[Ending] = SimpleQueue()
    caller = asyncio.current_task()
    cancellations = caller.cancelling() if caller else 0
    start_in_thread(lambda: _drive(task), endings.put)
    try:
        while (ending := _next(endings, _POLL_SECONDS)) is None:
            # Under asyncio.run, Ctrl-C raises nothing here: it cancels the caller's task.
            if caller and caller.cancelling() > cancellations:
                raise asyncio.CancelledError
    except BaseException:
        if not task.done():
            with suppress(RuntimeError):  # it has ended after all, and its loop is closed
                task.get_loop().call_soon_threadsafe(task.cancel)
            _next(endings, _GRACE_SECONDS)
        raise
    if (error := ending[1]) is not None:
        raise error


def _next(endings: SimpleQueue[Ending], seconds: float) -> Ending | None:
    try:
        return endings.get(timeout=seconds)
    except Empty:
        return None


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
