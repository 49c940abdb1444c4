"""What a hook is given, and how it says no."""

from __future__ import annotations

import os
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lmm_agent.core.call import ToolCall
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool


@dataclass(frozen=True, slots=True)
class Defer:
    """From ``approve``, it keeps a call for a person to decide. The caller reads ``reason``."""

    reason: str = "That needs approval, and has been passed on."


_Verdict = bool | Defer | Awaitable[bool | Defer]
Approve = Callable[[ToolCall], _Verdict] | Callable[[ToolCall, Request], _Verdict]
"""Says whether a call to a ``confirm`` tool may run. Only ``True`` is a yes."""


@dataclass(frozen=True, slots=True)
class Block:
    """What a hook returns to stop what it was shown. The caller reads ``reason``."""

    reason: str


@dataclass(frozen=True, slots=True)
class Retry(Block):
    """Has a model reply again, and tells it ``reason``. Where none can, it is a ``Block``."""


@dataclass(slots=True, eq=False)
class HookContext:
    """One run, as its hooks see it.

    ``request`` and ``tools`` are as earlier hooks left them. ``local`` ends with the run. All of
    an agent's runs have the same ``shared``, and may use it from several threads at once.
    """

    request: Request
    tools: Mapping[str, Tool] = field(repr=False)
    shared: dict[Any, Any] = field(repr=False)
    local: dict[Any, Any] = field(default_factory=dict, repr=False)
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    _started: float = field(default_factory=time.monotonic, init=False, repr=False)

    @property
    def elapsed(self) -> float:
        """Seconds since the run began."""
        return time.monotonic() - self._started
