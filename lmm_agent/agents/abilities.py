"""The tools that every agent has without being given them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from lmm_agent.core.tool import Tool
from lmm_agent.memory.sources import Memories
from lmm_agent.toolkit.catalogue import catalogue_tool
from lmm_agent.toolkit.documents import document_tool
from lmm_agent.toolkit.equations import equation_tool
from lmm_agent.toolkit.maths import maths_tool
from lmm_agent.toolkit.memory import memory_tools
from lmm_agent.toolkit.table_queries import query_tools
from lmm_agent.toolkit.tables import table_tool
from lmm_agent.toolkit.web import web_tool

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.lexicon import Lexicon
    from lmm_agent.thinking.loop import ThinkLoop


class Abilities(NamedTuple):
    """All that the built-in tools are made from. Equal abilities give tools that act alike."""

    knowledge: Knowledge
    think_loop: ThinkLoop
    memory: Memories
    web: bool
    has_tables: bool
    holds_tables: bool
    lexicon: Lexicon

    def tools(self) -> list[Tool]:
        """In the order in which they win ties."""
        knowledge = self.knowledge
        tools = memory_tools(self.memory)
        if self.has_tables:  # a model pays for every schema that it is shown
            tools += [equation_tool(knowledge)] if self.holds_tables else []
            tools += [catalogue_tool(knowledge), table_tool(knowledge)]
            tools += query_tools(knowledge) if self.holds_tables else []
        tools += [maths_tool(), document_tool(knowledge, self.think_loop, self.memory)]
        return [*tools, web_tool(self.think_loop)] if self.web else tools
