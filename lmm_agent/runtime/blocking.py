"""Waiting for the disk or a cluster without holding up the event loop."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar, cast

import anyio

from lmm_agent.agents.threads import run_async

P = ParamSpec("P")
T = TypeVar("T")


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function in a thread of its own: slow tools may hold every one of the shared ones."""
    job = partial(function, *args, **kwargs)
    return cast(T, await run_async(job, limiter=anyio.CapacityLimiter(1)))
