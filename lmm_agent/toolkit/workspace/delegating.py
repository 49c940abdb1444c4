"""The tool that hands a piece of work to another agent."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass

from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.declaring.functions import tool
from lmm_agent.toolkit.workspace.dictation import Dictation
from lmm_agent.toolkit.workspace.limits import MAX_SUB_TASK_DEPTH
from lmm_agent.toolkit.workspace.root import WorkspaceError

_depth = ContextVar("sub_task_depth", default=0)  # per chain of calls, so others do not count


def _dictated(text: str, quoted: bool) -> str:
    return text


@dataclass(frozen=True, slots=True)
class Delegator:
    agent: Askable

    @tool(
        timeout=600,
        examples=["delegate: what is 6 * 7"],
        bidder=Dictation(("delegate", "sub-task", "subtask"), "task", _dictated),
    )
    async def sub_task(self, task: str) -> Answer:
        """Delegate a task to another agent, which sees nothing of this conversation.

        Args:
            task: The whole request, in English.
        """
        if _depth.get() >= MAX_SUB_TASK_DEPTH:
            raise WorkspaceError(f"Sub-tasks may be nested only {MAX_SUB_TASK_DEPTH} deep.")
        token = _depth.set(_depth.get() + 1)
        try:
            return await self.agent.ask(task)
        finally:
            _depth.reset(token)
