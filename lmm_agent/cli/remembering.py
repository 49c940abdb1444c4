"""Facts are kept only in a ``--home``. A command without one says so when it is told a fact."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmm_agent.core.call import ToolCall
    from lmm_agent.core.hooks import Block, HookContext

REMEMBER_TOOL = "remember_fact"
UNTIL_THE_CHAT_ENDS = "That lasts until this chat ends. To keep facts, start with --home FOLDER."


class NowhereToRemember:
    """A hook for a single request, whose "I will remember" would be untrue a moment later."""

    async def pre_tool_call(self, call: ToolCall, context: HookContext) -> Block | None:
        from lmm_agent.core.hooks import Block

        if call.name != REMEMBER_TOOL:
            return None
        return Block("There is nowhere to keep a fact. Give --home FOLDER.")
