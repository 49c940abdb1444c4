"""The check, when an agent is made, that each tool that is depended on is there."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.core.errors import UsageError
from lmm_agent.core.resource import strings
from lmm_agent.core.toolset import ToolSet


def check_dependencies(
    persona: str, requires: Sequence[str], own: ToolSet, every: Callable[[], ToolSet]
) -> None:
    """``every`` includes the built-in tools, which are made only if ``own`` does not suffice."""
    needs = [(f'The agent "{persona}"', name) for name in strings(requires, "requires")]
    needs += [(f'The tool "{t.name}"', name) for t in own.to_list() for name in t.requires]
    for dependant, name in needs:
        if name not in own and name not in (tools := every()):
            from difflib import get_close_matches

            nearest = get_close_matches(name, list(tools), n=1)
            remedy = f'Did you mean "{nearest[0]}"?' if nearest else "Add it to tools=."
            raise UsageError(f'{dependant} requires the tool "{name}", which is missing. {remedy}')
