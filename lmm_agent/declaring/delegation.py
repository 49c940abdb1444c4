"""An agent as another agent's tool."""

from __future__ import annotations

import re
from functools import partial
from typing import Unpack

from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.context import deeper
from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import Tool, ToolOptions

_PARAMETERS = {
    "type": "object",
    "properties": {"question": {"type": "string", "description": "The request, in English."}},
    "required": ["question"],
    "additionalProperties": False,
}
_MAX_NAME = 64


def agent_tool(agent: Askable, **options: Unpack[ToolOptions]) -> Tool:
    """The tool ``ask_PERSONA(question)``, whose result is the agent's answer."""
    if not isinstance(agent, Askable):
        raise UsageError(f"{agent!r} cannot be asked: it needs a persona and an async ask.")
    words = re.findall(r"[a-z0-9]+", agent.persona.lower()) or ["agent"]
    name = "_".join(["ask", *words])[:_MAX_NAME]
    description = f"Ask {agent.persona}. {getattr(agent, 'behavior', '')}".strip()
    return Tool(name, description, _PARAMETERS, partial(_ask, agent), **options)


def is_delegation(tool: Tool) -> bool:
    """Whether all that a tool does is ask an agent."""
    return getattr(tool.function, "func", None) is _ask


async def _ask(agent: Askable, question: str) -> Answer:
    with deeper(agent.persona):
        return await agent.ask(question)
