"""Cuts a compound request into goals, where each part means alone what it means in the whole.

In any doubt the request stays whole. One tool then deals with it, or it is refused.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime

from lmm_agent.calling.summaries import ClauseSummary, ToolSummary, verb_classes
from lmm_agent.core.tool import Tool
from lmm_agent.maths import is_maths
from lmm_agent.planning.goal import OPERATION, PLACEHOLDER, Goal
from lmm_agent.planning.parts import SubRequest, must_stay_whole
from lmm_agent.planning.results import STAND_IN, filled, mentions, spelt_out
from lmm_agent.semantics.messages import Utterance, read_message
from lmm_agent.semantics.steps import Stretch, find_stretches

MOST_GOALS = 8
"""The most parts that one task is cut into."""

# Before a digit, a dash or a star may be an operator.
_LIST_MARK = re.compile(r"^[ \t]*(?:[0-9]{1,2}[.)]|•|[-*](?=[ \t]+[^\W\d]))[ \t]+", re.MULTILINE)

Taker = Callable[[str], Awaitable[Tool | None]]
"""The tool that would take a request, or ``None`` if it would be searched for. Nothing is run."""


async def split(task: str, taker: Taker, now: datetime) -> list[Goal]:
    """The goals of a task, or none if it is to be asked as it stands."""
    unmarked, items = _LIST_MARK.subn("", task)
    whole = read_message(unmarked)
    clauses = find_stretches(whole) if whole.words else []
    if len(clauses) < items == len(task.strip().splitlines()):
        clauses = _lines(whole)
    if not 1 < len(clauses) <= MOST_GOALS or PLACEHOLDER.search(task) or is_maths(task, now=now):
        return []
    if clauses[0].head.force == "supposition":  # "did it myself, so cancel it" has one goal
        return []
    parts: list[SubRequest] = []
    for clause in clauses:
        head = clause.head
        joint = whole.tokens[head.at].start - whole.tokens[head.start].start
        text = clause.text[joint:].strip() if not head.is_asked else clause.text.strip()
        if parts and (clause.waits or not parts[-1].acts):
            is_passed_on = parts[-1].is_maths or "acting.send" in verb_classes(
                whole.tokens[head.at].term
            )
            text = spelt_out(text, now, trusts_pronouns=clause.waits and is_passed_on)
        found = mentions(text, 1, now) if parts else []
        alone = ClauseSummary(filled(text, found, STAND_IN))
        if not alone.words:
            return []
        tool = await taker(alone.text)
        if found and tool is None and (tool := await taker(filled(text, found, f'"{STAND_IN}"'))):
            text = filled(text, found, '"{}"')  # even a number must be quoted to be a message
        part = SubRequest(
            text,
            alone,
            uses_result=bool(found),
            waits=clause.waits or bool(found),
            opens_sentence=head.opens_sentence,
            is_item=items == len(clauses) and head.opens_sentence,
            has_joint=joint > 0,
            tool=tool,
            profile=ToolSummary.of(tool) if tool is not None and tool.bidder is None else None,
            is_maths=is_maths(alone.text, now=now),
        )
        parts.append(part)
    return [] if must_stay_whole(parts) else _goals(parts)


def with_calculation(task: str, now: datetime) -> list[Goal]:
    """ "The total weight times 2" is a look-up, and then a calculation with its result."""
    if PLACEHOLDER.search(task) or is_maths(task, now=now):
        return []
    for operator in OPERATION.finditer(task):
        operand, rest = (
            task[: operator.start()].rstrip(", "),
            task[operator.start() :].strip(" .?!"),
        )
        if operand and is_maths(f"{STAND_IN} {rest}", now=now):
            looked_up = Goal(operand)
            return [looked_up, Goal(f"{{}} {rest}", after=[looked_up])]
    return []


def _lines(whole: Utterance) -> list[Stretch]:
    """A clause for each line. An item of a list needs no verb to stand apart."""
    lines = whole.text.split("\n")
    clauses: dict[int, Stretch] = {}
    for head in whole.clauses:
        row = whole.text.count("\n", 0, whole.tokens[head.start].start)
        clauses.setdefault(row, Stretch(lines[row], head, whole.waits(head)))
    return list(clauses.values()) if len(clauses) == len(whole.text.strip().split("\n")) else []


def _goals(parts: Sequence[SubRequest]) -> list[Goal]:
    """A part with "then" comes after all that were said before it."""
    goals: list[Goal] = []
    last: list[Goal] = []
    for part in parts:
        if part.uses_result and len(last) > 1:
            return []  # "the result" could be that of either
        goal = Goal(part.text, after=last if part.waits else ())
        goals.append(goal)
        last = [goal] if part.waits else [*last, goal]
    return goals
