"""The check, when an agent is made, that each tool that is depended on is there."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.core.errors import UsageError
from lmm_agent.core.resource import strings
from lmm_agent.core.toolset import ToolSet
from lmm_agent.language.nearest import nearest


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
