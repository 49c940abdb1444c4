"""Works through a plan. All progress is local to the one call."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.message import Message
from lmm_agent.core.tool import Tool
from lmm_agent.planning.goal import Goal
from lmm_agent.planning.planner import Planner
from lmm_agent.planning.reflection import Way, another_way, objection
from lmm_agent.planning.results import UnusableResultError, with_results

_log = logging.getLogger(__name__)


class Worker(Protocol):
    """What a plan needs of an agent."""

    def now(self) -> datetime: ...

    def tools(self) -> Mapping[str, Tool]: ...

    async def ask(self, question: str, way: Way) -> Answer: ...

    async def judge(self, goal: Goal, answer: Answer) -> object: ...


async def work_through(planner: Planner, task: str, worker: Worker) -> Answer:
    """Pursue each goal in turn. One that fails stops only those that come after it."""
    answers: dict[Goal, Answer] = {}
    asked: dict[Goal, str] = {}
    for goal in planner.goals:
        needs = planner.needs(goal)
        try:
            if failed := next((need for need in needs if not answers[need].answered), None):
                raise UnusableResultError(f"Not tried, since {failed} did not succeed.")
            results = [answers[need] for need in needs]
            asked[goal] = with_results(goal.description, results, task, worker.now())
        except UnusableResultError as error:
            answers[goal] = Answer.refusal(str(error))
            continue
        way = Way(messages=tuple(m for need in needs for m in _said(asked[need], answers[need])))
        answers[goal] = await pursue(goal, asked[goal], way, worker, planner.max_tries)
    return _together(planner, answers, asked)


async def pursue(goal: Goal, question: str, way: Way, worker: Worker, max_tries: int) -> Answer:
    """The first answer that is accepted, or else a refusal with the reasons."""
    steps: list[Step] = []
    reasons: list[str] = []
    while True:
        answer = await worker.ask(question, way)
        steps += answer.trace
        try:
            reason = objection(await worker.judge(goal, answer))
        except Exception as error:  # raised, it would have a pool run the whole plan again
            _log.debug("The reflection failed on %s.", goal, exc_info=True)
            text = f"The reflection failed: {type(error).__name__}: {error}"
            return Answer(answered=False, text=text, kind="error", trace=tuple(steps))
        if not reason:
            steps.append(Step("reflection", "accepted", {"accepted": True}))
            return replace(answer, trace=tuple(steps))
        steps.append(Step("reflection", f"rejected: {reason}", {"accepted": False}))
        reasons.append(reason if answer.answered else answer.text)
        other = another_way(way, question, answer, reason, worker.tools())
        if isinstance(other, str) or len(reasons) == max_tries:
            why = other if isinstance(other, str) else f"max_tries is {max_tries}"
            steps.append(Step("stop", f"not tried again: {why}"))
            return _failure(answer, reasons, steps)
        steps.append(Step("retry", f"asked again {other.summary}"))
        way = other


def _failure(last: Answer, reasons: list[str], steps: Sequence[Step]) -> Answer:
    if len(reasons) == 1 and not last.answered:
        return replace(last, trace=tuple(steps))
    # That nothing else was found says less than why what was found would not do.
    telling = reasons if last.answered or last.kind != "refusal" else reasons[:-1]
    return Answer.refusal(" ".join(dict.fromkeys(telling)), trace=tuple(steps))


def _said(question: str, answer: Answer) -> tuple[Message, Message]:
    return Message("user", question), Message("assistant", answer.text)


def _together(
    planner: Planner, answers: Mapping[Goal, Answer], asked: Mapping[Goal, str]
) -> Answer:
    """One answer for the plan. Its value is that of the last goal, or a list if several end it."""
    trace: list[Step] = []
    for goal, answer in answers.items():
        data = {"goal": goal.description, "answered": answer.answered, "value": answer.value}
        trace += (Step("goal", asked.get(goal, goal.description), data), *answer.trace)
    if len(answers) == 1:
        return replace(*answers.values(), trace=tuple(trace))
    awaited = {need for goal in answers for need in planner.needs(goal)}
    ends = [answer for goal, answer in answers.items() if goal not in awaited]
    is_done = all(answer.answered for answer in answers.values())
    value = ends[0].value if len(ends) == 1 else [answer.value for answer in ends]
    lines = (
        answer.text if answer.answered else f"{goal} failed. {answer.text}"
        for goal, answer in answers.items()
    )
    return Answer(
        answered=is_done,
        text="\n".join(lines),
        value=value if is_done else None,
        table=ends[0].table if len(ends) == 1 else None,
        kind="plan",
        confidence=min(answer.confidence for answer in answers.values()),
        evidence=tuple(dict.fromkeys(e for answer in answers.values() for e in answer.evidence)),
        artifacts=tuple(file for answer in answers.values() for file in answer.artifacts),
        trace=tuple(trace),
    )
