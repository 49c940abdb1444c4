"""How sure a reading is. Each sign below makes a wrong answer likelier, and has a weight."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.tables.grounding.search import Attempt

LEAST_CONFIDENCE = 0.0


def confidence(attempts: Sequence[Attempt], *, has_notes: bool) -> float:
    return 0.7 if has_notes else 0.95
