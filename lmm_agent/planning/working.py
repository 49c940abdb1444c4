"""Works through a plan. All progress is local to the one call."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Protocol

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.message import Message
from lmm_agent.core.tool import Tool
from lmm_agent.planning.goal import Goal
from lmm_agent.planning.passing import GoalRequest
from lmm_agent.planning.placeholders import Bindings, UnusableResultError, value_of
from lmm_agent.planning.planner import Planner
from lmm_agent.planning.progress import Progress, joined, skipped
from lmm_agent.planning.reflection import Way, another_way, objection
from lmm_agent.planning.results import question_of

_log = logging.getLogger(__name__)


class Worker(Protocol):
    """What a plan needs of an agent."""

    def now(self) -> datetime: ...

    def tools(self) -> Mapping[str, Tool]: ...

    async def ask(self, question: GoalRequest, way: Way) -> Answer: ...

    def reads_only_text(self) -> bool: ...

    async def call(self, function: Callable[[], object]) -> object: ...

    async def judge(self, goal: Goal, answer: Answer) -> object: ...


async def work_through(planner: Planner, task: str, worker: Worker) -> Answer:
    """Pursue each goal in turn."""
    progress = Progress(planner, task)
    asked, answers = progress.asked, progress.answers
    for scope in progress.to_pursue():
        goal = scope.goal
        needs = ((asked.get(n, n.description), answers[n]) for n in planner.needs(goal))
        way = Way(messages=tuple(message for need in needs for message in _said(*need)))
        one = partial(_one, way=way, worker=worker, max_tries=planner.max_tries)
        if goal.for_each is None:
            if done := await one(scope):
                asked[goal], answers[goal] = done
            else:
                answers[goal] = skipped(goal, "its condition does not hold")
            continue
        try:
            items = scope.each()
        except UnusableResultError as error:
            answers[goal] = Answer.refusal(str(error))
        else:
            answers[goal] = _of_items(goal, [done for item in items if (done := await one(item))])
    return progress.together()


async def _one(
    scope: Bindings, way: Way, worker: Worker, max_tries: int
) -> tuple[str, Answer] | None:
    """The wording and the answer of a goal or an item, or ``None`` if its condition says no."""
    goal = scope.goal
    try:
        if not await _holds(scope, worker):
            return None
        question = question_of(scope, worker.now(), as_text=worker.reads_only_text())
    except UnusableResultError as error:
        return goal.description, Answer.refusal(str(error))
    return question.text, await pursue(goal, question, way, worker, max_tries)


async def _holds(scope: Bindings, worker: Worker) -> bool:
    if (when := scope.goal.when) is None:
        return True
    given = [scope.item] if scope.goal.for_each else list(map(value_of, scope.answers))
    try:
        return bool(await worker.call(partial(when, *given)))
    except Exception as error:  # raised, it would cost the goals that do not depend on this one
        _log.debug("The condition of %s failed.", scope.goal, exc_info=True)
        raise UnusableResultError(
            f"Its condition failed: {disclose(error, 'A condition')}"
        ) from None


def _of_items(goal: Goal, done: Sequence[tuple[str, Answer]]) -> Answer:
    named = [(f"Item {number}", answer) for number, (_, answer) in enumerate(done, 1)]
    whole = joined(named, [answer.value for _, answer in done])
    trace = tuple(step for text, answer in done for step in (Step("item", text), *answer.trace))
    return replace(whole, text=whole.text or f"{goal} had no items.", trace=trace)


async def pursue(
    goal: Goal, question: GoalRequest, way: Way, worker: Worker, max_tries: int
) -> Answer:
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
            text = f"The reflection failed: {disclose(error, 'The reflection')}"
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
