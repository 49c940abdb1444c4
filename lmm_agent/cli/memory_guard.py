"""Facts are kept only in a ``--home``. A command without one says so when it is told a fact."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmm_agent.core.call import ToolCall
    from lmm_agent.core.hooks import Block, HookContext

REMEMBER_TOOL = "remember_fact"
UNTIL_THE_CHAT_ENDS = "That lasts until this chat ends. To keep facts, start with --home FOLDER."

_KEPT = {REMEMBER_TOOL: "a fact", "schedule_job": "a job", "learn_lesson": "a lesson"}


class MemoryGuard:
    """A hook for a single request, whose "I will remember" would be untrue a moment later."""

    async def pre_tool_call(self, call: ToolCall, context: HookContext) -> Block | None:
        from lmm_agent.core.hooks import Block

        if (thing := _KEPT.get(call.name)) is None:
            return None
        return Block(f"There is nowhere to keep {thing}. Give --home FOLDER.")
