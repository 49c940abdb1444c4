"""How far one run of a plan has come, and the answer that its goals make together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.core.answer import Answer, Step
from lmm_agent.planning.goal import Goal
from lmm_agent.planning.placeholders import Bindings
from lmm_agent.planning.planner import Planner

SKIPPED = "skipped"
"""The ``kind`` of the answer to a goal whose condition did not hold."""


class Progress:
    """Whoever takes a goal from ``to_pursue`` puts its answer in ``answers``, then takes the next.

    ``asked`` has the wording of each goal that got as far as having one.
    """

    def __init__(self, planner: Planner, task: str) -> None:
        self._planner, self._task = planner, task
        self.asked: dict[Goal, str] = {}
        self.answers: dict[Goal, Answer] = {}

    def to_pursue(self) -> Iterator[Bindings]:
        """Each goal in turn. One that fails or is skipped stops only those after it."""
        for goal in self._planner.goals:
            needs = self._planner.needs(goal)
            if goal.completed:
                text = f"{goal} was already completed."
                self.answers[goal] = Answer(answered=True, text=text, kind="plan", confidence=1.0)
            elif failed := next((n for n in needs if not self.answers[n].answered), None):
                self.answers[goal] = Answer.refusal(f"Not tried, since {failed} did not succeed.")
            elif passed := next((n for n in needs if self.answers[n].kind == SKIPPED), None):
                self.answers[goal] = skipped(goal, f"{passed} was")
            else:
                yield Bindings(goal, [self.answers[need] for need in needs], self._task)

    def opening(self, goal: Goal) -> Step:
        """The step that stands before a goal's own in a trace."""
        return Step("goal", self.asked.get(goal, goal.description), {"goal": goal.description})

    def together(self) -> Answer:
        """One answer for all. Its value is that of the last goal, or a list if several end it."""
        answers = self.answers
        trace = tuple(s for goal, a in answers.items() for s in (self.opening(goal), *a.trace))
        if len(answers) == 1:
            return replace(*answers.values(), trace=trace)
        awaited = {need for goal in answers for need in self._planner.needs(goal)}
        ends = [answer for goal, answer in answers.items() if goal not in awaited]
        value = ends[0].value if len(ends) == 1 else [answer.value for answer in ends]
        whole = joined([(str(goal), answer) for goal, answer in answers.items()], value)
        return replace(whole, table=ends[0].table if len(ends) == 1 else None, trace=trace)


def skipped(goal: Goal, reason: str) -> Answer:
    text = f"{goal} was skipped, since {reason}."
    return Answer(answered=True, text=text, kind=SKIPPED, confidence=1.0)


def joined(named: Sequence[tuple[str, Answer]], value: Any) -> Answer:
    """Answers as one, with a line for each. It has the ``value`` if they all succeeded."""
    answers = [answer for _, answer in named]
    is_done = all(answer.answered for answer in answers)
    return Answer(
        answered=is_done,
        text="\n".join(_line(name, answer) for name, answer in named),
        value=value if is_done else None,
        kind="plan",
        confidence=min((answer.confidence for answer in answers), default=1.0),
        evidence=tuple(dict.fromkeys(e for answer in answers for e in answer.evidence)),
        artifacts=tuple(file for answer in answers for file in answer.artifacts),
    )


def _line(name: str, answer: Answer) -> str:
    is_failure = not answer.answered and answer.kind != "question"
    return f"{name} failed. {answer.text}" if is_failure else answer.text
