"""How far one run of a plan has come, and the answer that its goals make together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from lmm_agent.core.answer import Answer, Step
from lmm_agent.planning.goal import Goal
from lmm_agent.planning.planner import Planner
from lmm_agent.planning.results import UnusableResultError, with_results


class Progress:
    """Whoever takes a goal from ``to_ask`` puts its answer in ``answers``, then takes the next."""

    def __init__(self, planner: Planner, task: str, clock: Callable[[], datetime]) -> None:
        self._planner, self._task, self._clock = planner, task, clock
        self.asked: dict[Goal, str] = {}
        self.answers: dict[Goal, Answer] = {}

    def to_ask(self) -> Iterator[Goal]:
        """Each goal in turn, worded in ``asked``. One that fails stops only those after it."""
        for goal in self._planner.goals:
            needs = self._planner.needs(goal)
            try:
                if failed := next((n for n in needs if not self.answers[n].answered), None):
                    raise UnusableResultError(f"Not tried, since {failed} did not succeed.")
                results = [self.answers[need] for need in needs]
                wording = with_results(goal.description, results, self._task, self._clock())
            except UnusableResultError as error:
                self.answers[goal] = Answer.refusal(str(error))
            else:
                self.asked[goal] = wording
                yield goal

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
        is_done = all(answer.answered for answer in answers.values())
        value = ends[0].value if len(ends) == 1 else [answer.value for answer in ends]
        return Answer(
            answered=is_done,
            text="\n".join(_line(goal, answer) for goal, answer in answers.items()),
            value=value if is_done else None,
            table=ends[0].table if len(ends) == 1 else None,
            kind="plan",
            confidence=min(answer.confidence for answer in answers.values()),
            evidence=tuple(dict.fromkeys(e for a in answers.values() for e in a.evidence)),
            artifacts=tuple(file for answer in answers.values() for file in answer.artifacts),
            trace=trace,
        )


def _line(goal: Goal, answer: Answer) -> str:
    is_failure = not answer.answered and answer.kind != "question"
    return f"{goal} failed. {answer.text}" if is_failure else answer.text
