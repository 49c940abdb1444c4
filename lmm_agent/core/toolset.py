"""The tools that a run may use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import Tool


class ToolSet(Mapping[str, Tool]):
    """Tools by name, in the order given. Look-up ignores case, and a duplicate is an error.

    A set never changes and compares by identity, so a provider may key a cache on it, weakly too.
    """

    __slots__ = ("__weakref__", "_last_subset", "_tools")
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools: dict[str, Tool] = {}
        self._last_subset: ToolSet | None = None
        for tool in tools:
            if (key := tool.name.lower()) in self._tools:
                raise UsageError(f'Two tools are called "{tool.name}". Rename one of them.')
            self._tools[key] = tool

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return (tool.name for tool in self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def to_list(self) -> list[Tool]:
        """The tools, in order."""
        return list(self._tools.values())

    def narrowed(self, tools: list[Tool]) -> ToolSet:
        """A set of just these tools. The same choice twice running gives the same object."""
        for known in (self, self._last_subset):
            if known is not None and known.to_list() == tools:
                return known
        subset = self._last_subset = ToolSet(tools)
        return subset
