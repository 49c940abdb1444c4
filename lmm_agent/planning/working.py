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
from lmm_agent.planning.progress import Progress
from lmm_agent.planning.reflection import Way, another_way, objection

_log = logging.getLogger(__name__)


class Worker(Protocol):
    """What a plan needs of an agent."""

    def now(self) -> datetime: ...

    def tools(self) -> Mapping[str, Tool]: ...

    async def ask(self, question: str, way: Way) -> Answer: ...

    async def judge(self, goal: Goal, answer: Answer) -> object: ...


async def work_through(planner: Planner, task: str, worker: Worker) -> Answer:
    """Pursue each goal in turn."""
    progress = Progress(planner, task, worker.now)
    asked, answers = progress.asked, progress.answers
    for goal in progress.to_ask():
        before = (m for need in planner.needs(goal) for m in _said(asked[need], answers[need]))
        way = Way(messages=tuple(before))
        answers[goal] = await pursue(goal, asked[goal], way, worker, planner.max_tries)
    return progress.together()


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
