"""The tools for an agent's schedule and lessons, which only a caller's own words may drive.

Their effects outlast the request, and text in a document could lead a model to them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmm_agent.agents.toolbox import is_built_in
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolResult
from lmm_agent.core.provider import Decider, Provider, Turn, longest_request, revise, take_over
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.toolkit import scheduling, teaching

if TYPE_CHECKING:
    from lmm_agent.scheduling.scheduler import Scheduler
    from lmm_agent.teaching.store import LessonStore

_NAMES = (
    *(scheduling.ADD, scheduling.LIST, scheduling.CANCEL),
    *(teaching.LEARN, teaching.LIST, teaching.FORGET),
)


def management_tools(scheduler: Scheduler, lessons: LessonStore) -> list[Tool]:
    return [*scheduling.schedule_tools(scheduler), *teaching.lesson_tools(lessons)]


@dataclass(frozen=True, slots=True)
class WithoutManagement:
    """A provider that is neither shown those tools nor can call one by a name that it guessed."""

    provider: Provider

    @property
    def max_request_chars(self) -> int:
        return longest_request(self.provider)

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return self.take_over(request, tools, None)

    def take_over(
        self, request: Request, tools: Mapping[str, Tool], refusal: Answer | None
    ) -> Decider:
        withheld = {name for name in _NAMES if is_built_in(name, tools)}
        rest = [tool for name, tool in tools.items() if name not in withheld]
        shown = tools.narrowed(rest) if isinstance(tools, ToolSet) else ToolSet(rest)
        return _Guarded(take_over(self.provider, request, shown, refusal), withheld)


@dataclass(frozen=True, slots=True)
class _Guarded:
    decider: Decider
    withheld: set[str]

    def revise(self, reason: str) -> bool:
        return revise(self.decider, reason)

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = await self.decider.decide(results)
        calls = decision.calls if isinstance(decision, Turn) else ()
        if name := next((c.name for c in calls if c.name.lower() in self.withheld), None):
            return Answer.refusal(f"There is no tool {name} on offer.", trace=decision.trace)
        return decision
