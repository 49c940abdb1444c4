"""Checks on what an agent is given, so that a mistake is named where it is made."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import TypeVar

from lmm_agent.agents.hooks.shape import check_hook
from lmm_agent.agents.state import Agent
from lmm_agent.core.errors import UsageError
from lmm_agent.core.resource import strings
from lmm_agent.core.toolset import ToolSet
from lmm_agent.language.nearest import nearest

T = TypeVar("T")

_FREE_TO_HIDE = frozenset({"stream", "update"})
"""Everyday names that the agent does not rely on, so that a subclass may take them."""


def would_hide(base: type, name: str) -> bool:
    """Whether a subclass that took the name would break ``base``."""
    return hasattr(base, name) and name not in _FREE_TO_HIDE


def check_settings(agent: Agent) -> None:
    """The fields that have no default part to stand in for them."""
    require("persona", agent.persona, str)
    require("behavior", agent.behavior, str)
    require("tools", agent.tools, Sequence)
    require("hooks", agent.hooks, Sequence)
    require("teach_confirmed", agent.teach_confirmed, bool)
    require("web", agent.web, bool)
    if type(agent.max_rounds) is not int or agent.max_rounds < 1:
        raise UsageError(f"max_rounds must be a whole number above 0, not {agent.max_rounds!r}.")
    for hook in agent.hooks:
        check_hook(hook)
    for name in ("approve", "clock"):
        if not (getattr(agent, name) is None or callable(getattr(agent, name))):
            raise UsageError(f"{name} must be a function, not {getattr(agent, name)!r}.")


def check_tool_methods(cls: type, names: Sequence[str], *, base: type) -> None:
    """A ``@tool`` method may hide neither a member of ``base`` nor a field."""
    declared = {name for ancestor in cls.__mro__ for name in inspect.get_annotations(ancestor)}
    for name in names:
        if would_hide(base, name) or name in declared:
            raise UsageError(
                f"The tool {cls.__name__}.{name} would hide the agent's own {name}. Rename the "
                f'method; @tool(name="{name}") keeps the name of the tool.'
            )


def fault_in(question: str, limit: int) -> str | None:
    """Why a question is refused without being read, if it is."""
    if len(question) > limit:
        return (
            f"The question has {len(question):,} characters and the limit is "
            f"{limit:,}. Shorten it, or ingest the long text as a document."
        )
    return None if question.strip() else "The question is empty."


def require(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise UsageError(f"{name} must be a {kind.__name__}, not {type(value).__name__}.")


def part(name: str, given: T | None, kind: type, default: Callable[[], T]) -> T:
    """The part that was given, if it is of its kind, or else a default one."""
    if given is None:
        return default()
    require(name, given, kind)
    return given


def check_dependencies(
    persona: str, requires: Sequence[str], own: ToolSet, every: Callable[[], ToolSet]
) -> None:
    """``every`` includes the built-in tools, which are made only if ``own`` does not suffice."""
    needs = [(f'The agent "{persona}"', name) for name in strings(requires, "requires")]
    needs += [(f'The tool "{t.name}"', name) for t in own.to_list() for name in t.requires]
    for dependant, name in needs:
        if name not in own and name not in (tools := every()):
            near = nearest(name, tools, 1)
            remedy = f'Did you mean "{near[0]}"?' if near else "Add it to tools=."
            raise UsageError(f'{dependant} requires the tool "{name}", which is missing. {remedy}')
