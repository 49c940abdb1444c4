"""Search as a closed loop: what the evidence still lacks steers the next query."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.plain import plain_data
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.thinking.controller import Controller
from lmm_agent.thinking.results import Exploration, Signal, Stop, ThinkResult

if TYPE_CHECKING:
    from lmm_agent.knowledge.answers.extraction import Corpus, Extraction
    from lmm_agent.knowledge.passages import Passage
    from lmm_agent.knowledge.query import SearchQuery
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.thinking.trail import Trail

__all__ = ["Exploration", "Signal", "Stop", "ThinkLoop", "ThinkResult"]

# The first term of the integral. It keeps some steering on when one passage has all the goal's
# words but only points to the answer.
_ERROR_WITHOUT_EVIDENCE = 1.0


@dataclass(frozen=True, slots=True, kw_only=True)
class ThinkLoop:
    """The settings of the loop. It keeps no state, so agents and threads may share one.

    Each step adds the best new passage and measures the error: the share of the goal that the
    evidence leaves uncovered. The control, ``kp * error + ki * sum(errors)``, steers the next
    query; ``kp=0, ki=0`` is plain ranked search. The loop stops when the error is at most
    ``threshold``, after ``patience`` steps in a row that did not lower it, or at ``max_steps``.
    """

    kp: float = 0.3
    ki: float = 0.35
    max_steps: int = 5
    threshold: float = 0.15
    patience: int = 2

    def __post_init__(self) -> None:
        _check_number("kp", self.kp)
        _check_number("ki", self.ki)
        _check_number("threshold", self.threshold, most=1)
        _check_count("max_steps", self.max_steps)
        _check_count("patience", self.patience)

    def run(
        self, goal: str, snapshot: Snapshot, *, limit: int = 5, lexicon: Lexicon = CORE
    ) -> ThinkResult:
        """The best ``limit`` passages for ``goal``, or as many as there are.

        If the loop stops with fewer, the rest are gathered under its last control.
        """
        from lmm_agent.knowledge.query import interpret
        from lmm_agent.thinking.trail import Trail

        _check_goal(goal)
        _check_count("limit", limit)
        trail = Trail(interpret(goal, snapshot, lexicon), snapshot, max(limit, self.max_steps))
        explored = self._follow(trail)
        while explored.stop is not Stop.EXHAUSTED and len(trail.passages) < limit:
            if (passage := trail.next(explored.signals[-1].control)[1]) is None:
                break
            trail.add(passage)
        evidence = tuple(passage.evidence() for passage in trail.passages[:limit])
        return ThinkResult(goal, evidence, explored.signals, explored.stop)

    def steer(
        self, query: SearchQuery, snapshot: Snapshot
    ) -> tuple[tuple[Passage, ...], list[Step]]:
        """The passage that each step gathers, and the steps for an answer's trace."""
        from lmm_agent.thinking.trail import Trail

        explored = self._follow(Trail(query, snapshot, self.max_steps))
        return explored.gathered, [
            Step("think", f"{one.source} leaves an error of {one.error:.2f}", plain_data(one))
            for one in explored.signals
        ]

    def across(self, plain: Extraction, corpus: Corpus) -> Answer | None:
        """An answer from several passages, or a refusal, in place of the plain one; or None."""
        if not any(concept.is_name for concept in plain.query.concepts) and plain.answer.answered:
            return None
        from lmm_agent.thinking.hops.answering import across_passages

        return across_passages(plain, corpus)

    def _follow(self, trail: Trail) -> Exploration:
        controller = Controller(self.kp, self.ki, integral=_ERROR_WITHOUT_EVIDENCE)
        signals: list[Signal] = []
        asked, passage = trail.next(controller.control)
        while passage:
            trail.add(passage)
            error = trail.error
            controller = controller.after(error)
            signals.append(
                Signal(asked, passage.source, error, controller.integral, controller.control)
            )
            if stop := self._reason_to_stop([signal.error for signal in signals]):
                break
            asked, passage = trail.next(controller.control)
        else:
            stop = Stop.EXHAUSTED
        return Exploration(trail.passages, tuple(signals), stop)

    def _reason_to_stop(self, errors: list[float]) -> Stop | None:
        if errors[-1] <= self.threshold:
            return Stop.THRESHOLD
        if len(errors) > self.patience and errors[-1] >= errors[-1 - self.patience]:
            return Stop.PATIENCE
        return Stop.MAX_STEPS if len(errors) >= self.max_steps else None


def _check_number(name: str, value: object, *, most: float = math.inf) -> None:
    if isinstance(value, int | float) and 0 <= value <= most and value != math.inf:
        return
    wanted = "a finite number, 0 or more" if most == math.inf else f"a number from 0 to {most}"
    raise UsageError(f"{name} must be {wanted}, not {value!r}.")


def _check_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise UsageError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def _check_goal(goal: object) -> None:
    if not isinstance(goal, str):
        raise UsageError(f"A goal must be a str, not {type(goal).__name__}.")
    if len(goal) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The goal has {len(goal):,} characters; shorten it to {MAX_QUESTION_CHARS:,} or fewer."
        )
