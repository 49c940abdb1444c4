"""The tools that every agent has without being given them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmm_agent.core.tool import Tool
from lmm_agent.toolkit.documents import document_tool

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent


def built_in_tools(agent: LmmAgent) -> list[Tool]:
    """In the order in which they win ties."""
    return [document_tool(agent.knowledge, agent.think_loop)]
