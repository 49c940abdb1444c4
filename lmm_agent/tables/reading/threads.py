"""Reading on two cores. numpy lets go of the interpreter's lock while it works on an array."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import starmap
from typing import Any, TypeVar

from lmm_agent.core.limits import MEBIBYTE

_Result = TypeVar("_Result")

THREAD_ROWS = 1 << 16
"""Rows at a time in a thread. With fewer, passing the lock takes as long as the work."""

_THREADS = 2
_FEWEST_BYTES = 16 * MEBIBYTE  # a smaller file is read no sooner, for more processor time


def in_threads(
    work: Callable[..., _Result], jobs: Sequence[tuple[Any, ...]], size: int
) -> Generator[_Result, None, None]:
    """``work(*job)`` for each job, in order, on a file of ``size`` bytes.

    Once this is closed, no thread is left.
    """
    if size < _FEWEST_BYTES:
        yield from starmap(work, jobs)
        return
    pool = ThreadPoolExecutor(_THREADS)
    try:
        try:
            results = pool.map(lambda job: work(*job), jobs)
        except RuntimeError:  # no thread can start, as once the main one has ended
            results = starmap(work, jobs)
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)
