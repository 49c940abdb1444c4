"""How the loop lets whoever may run a task again keep its side effects from happening twice."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, Protocol

from lmm_agent.core.call import ToolCall
from lmm_agent.core.tool import Tool


class CallJournal(Protocol):
    """Sees every call to a tool that is not ``read_only``."""

    async def once(self, call: ToolCall, tool: Tool, make: Callable[[], Awaitable[Any]]) -> Any:
        """The result of ``make()`` or, if an earlier try made this call, what came of it then."""


current_journal: ContextVar[CallJournal | None] = ContextVar("current_journal", default=None)
"""The journal of the task in hand. There is none outside a pool."""
