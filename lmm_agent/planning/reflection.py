"""Judges an answer and, if it falls short, finds another way to the goal or says why there is none.

The question is never reworded or cut down. Another way is another source for the same question.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.message import Message
from lmm_agent.core.tool import Tool
from lmm_agent.planning.goal import Goal
from lmm_agent.planning.passing import GoalRequest

Verdict = bool | str | None
"""``True`` or ``None`` accepts an answer. ``False`` or a reason rejects it."""

Reflection = Callable[[Goal, Answer], Verdict | Awaitable[Verdict]]


@dataclass(frozen=True, slots=True)
class Way:
    """How a goal is asked. After the first try, only tools that are ``read_only`` are on offer."""

    summary: str = ""
    is_first: bool = True
    without_tools: frozenset[str] = frozenset()
    without_quotes: tuple[Evidence, ...] = ()
    messages: tuple[Message, ...] = ()

    def allows(self, tool: Tool) -> bool:
        return self.is_first or (tool.read_only and tool.name not in self.without_tools)


def is_grounded(goal: Goal, answer: Answer) -> Verdict:
    """The default reflection: the goal was answered, with evidence or the result of a tool."""
    if not answer.answered:
        return answer.text or False
    if answer.evidence or any(step.kind == "result" for step in answer.trace):
        return True
    return "The answer rests on no document and no tool."


def objection(verdict: object) -> str:
    """Why a verdict rejects its answer, or "" if it accepts it."""
    if isinstance(verdict, str):
        return verdict.strip()
    return "" if verdict is None or verdict else "The reflection rejected the answer."


def another_way(
    way: Way, question: GoalRequest, answer: Answer, reason: str, tools: Mapping[str, Tool]
) -> Way | str:
    """The way to try after a rejected answer, or else why there is none."""
    called = _named(answer, "call")
    if acted := sorted(name for name in called if name not in tools or not tools[name].read_only):
        return f"{acted[0]} has run, and might have its effect twice"
    if answer.kind == "blocked" or any(s.kind in ("blocked", "approval") for s in answer.trace):
        return "a hook or an approval had a say in it"
    if not answer.answered and answer.kind != "error":
        return "a refusal is final"
    way = replace(way, is_first=False)
    if question.call is not None:
        return "the goal names its call"
    if answer.kind == "model":
        said = Message("user", question.text), Message("assistant", answer.text)
        told = Message("user", f"That answer was rejected. {reason}")
        return replace(way, summary="with the reason", messages=(*way.messages, *said, told))
    if answer.kind == "document":
        quotes = (*way.without_quotes, *answer.evidence)
        return replace(way, summary="without that quote", without_quotes=quotes)
    # With one of several tools taken away, the rest would answer only a part of the question.
    if len(used := called - _named(answer, "pass")) != 1:
        return "no single tool gave the answer"
    return replace(way, summary=f"without {min(used)}", without_tools=way.without_tools | used)


def _named(answer: Answer, kind: str) -> set[str]:
    return {str(step.data.get("tool")) for step in answer.trace if step.kind == kind}
