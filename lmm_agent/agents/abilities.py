"""The tools that every agent has without being given them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmm_agent.core.tool import Tool
from lmm_agent.toolkit.documents import document_tool
from lmm_agent.toolkit.equations import equation_tool
from lmm_agent.toolkit.maths import maths_tool
from lmm_agent.toolkit.memory import memory_tools
from lmm_agent.toolkit.table_queries import query_tools
from lmm_agent.toolkit.tables import table_tool
from lmm_agent.toolkit.web import web_tool

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent


def built_in_tools(agent: LmmAgent) -> list[Tool]:
    """In the order in which they win ties."""
    return [
        maths_tool(),
        document_tool(agent.knowledge, agent.think_loop),
        equation_tool(agent.knowledge),
        table_tool(agent.knowledge),
        *query_tools(agent.knowledge),
        *memory_tools(agent._ltm),
        *([web_tool(agent.think_loop)] if agent.web else []),
    ]
