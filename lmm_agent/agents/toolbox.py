"""An agent's tools, gathered again only when something that they are made from has changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.agents.abilities import Abilities
from lmm_agent.core.askable import Askable
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.declaring.functions import as_tool


class Toolbox:
    """Gives the same ``ToolSet`` to request after request, so a provider indexes it once."""

    __slots__ = ("_extended", "_last")

    def __init__(self) -> None:
        self._last: tuple[object, ToolSet] | None = None
        self._extended: tuple[ToolSet, ToolSet] | None = None

    def tools(
        self, own: tuple[Tool | Askable | Callable[..., Any], ...], abilities: Abilities
    ) -> ToolSet:
        """The user's tools, which come first and so win ties, then the built-in ones."""
        last = self._last  # read once, as other threads may replace it
        if last is None or last[0] != (own, abilities):
            tools = _combine(list(map(as_tool, own)), abilities.tools())
            last = self._last = (own, abilities), tools
        return last[1]

    def extended(self, tools: ToolSet, more: Callable[[], list[Tool]]) -> ToolSet:
        """The tools, and those of ``more()`` whose names are free."""
        last = self._extended
        if last is None or last[0] is not tools:
            free = (tool for tool in more() if tool.name not in tools)
            last = self._extended = tools, ToolSet([*tools.values(), *free])
        return last[1]


def _combine(own: list[Tool], built_in: Sequence[Tool]) -> ToolSet:
    """A built-in tool gives up its name to a user's, so that a new ability breaks no program."""
    taken = {tool.name.lower() for tool in own}
    rest = (replace(t, name=f"built_in_{t.name}") if t.name in taken else t for t in built_in)
    return ToolSet([*own, *rest])


def is_built_in(name: str, tools: Mapping[str, Tool]) -> bool:
    """Whether our tool of that name is on offer: no hook took it, and no user's hides it."""
    return name in tools and getattr(tools[name].function, "__module__", "").startswith(
        "lmm_agent.toolkit."
    )
