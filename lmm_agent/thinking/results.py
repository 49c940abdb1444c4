"""What a run of the loop gives back."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from lmm_agent.core.answer import Evidence
from lmm_agent.core.displaying import Displayed
from lmm_agent.core.plain import plain_data

if TYPE_CHECKING:
    from lmm_agent.knowledge.passages import Passage


class Stop(StrEnum):
    """Why the loop ended."""

    THRESHOLD = "threshold"
    PATIENCE = "patience"
    MAX_STEPS = "max_steps"
    EXHAUSTED = "nothing more found"


@dataclass(frozen=True, slots=True)
class Signal:
    """One step: ``query`` found a passage of ``source``, which left ``error``.

    ``integral`` and ``control`` are the controller's response, and steer the next query.
    """

    query: str
    source: str
    error: float
    integral: float
    control: float


@dataclass(frozen=True, slots=True)
class Exploration:
    """``gathered`` holds one passage for each signal."""

    gathered: tuple[Passage, ...]
    signals: tuple[Signal, ...]
    stop: Stop


@dataclass(frozen=True, slots=True)
class ThinkResult(Displayed):
    """``evidence`` is best first, and quotes each passage whole and once."""

    goal: str
    evidence: tuple[Evidence, ...]
    signals: tuple[Signal, ...]
    stop: Stop

    @property
    def converged(self) -> bool:
        """Whether the evidence came to cover the goal."""
        return self.stop is Stop.THRESHOLD

    @property
    def useful(self) -> tuple[Evidence, ...]:
        """The evidence that lowered the error, if the goal came to be covered."""
        errors = [1.0, *(signal.error for signal in self.signals)] if self.converged else []
        steps = zip(self.evidence, errors, errors[1:], strict=False)
        return tuple(evidence for evidence, before, after in steps if after < before)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data that ``json.dumps`` accepts."""
        return {**plain_data(self), "stop": self.stop.value, "converged": self.converged}
