"""How the loop lets whoever may run a task again keep its side effects from happening twice."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from lmm_agent.core.call import ToolCall
from lmm_agent.core.tool import Tool


@dataclass(frozen=True, slots=True)
class Unpicklable:
    """Stands for a result that could not leave the process that made it. ``text`` shows it."""

    text: str


class CallJournal(Protocol):
    """Sees every call to a tool, and every reading of an agent's clock."""

    async def once(self, call: ToolCall, tool: Tool, make: Callable[[], Awaitable[Any]]) -> Any:
        """The result of ``make()`` or, if an earlier try made this call, what came of it then."""

    def now(self, persona: str, request: str, live: datetime) -> datetime:
        """The time of a request: ``live``, unless the work began in an earlier try."""

    def reads_documents(self, persona: str) -> None:
        """Say that an agent searches its documents without a tool."""


current_journal: ContextVar[CallJournal | None] = ContextVar("current_journal", default=None)
"""The journal of the task in hand. There is none outside a pool or a job."""
