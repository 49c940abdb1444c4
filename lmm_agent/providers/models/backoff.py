"""How long to wait before another try."""

from __future__ import annotations

import random
from dataclasses import dataclass

from lmm_agent.core.errors import UsageError

_JITTER = random.SystemRandom()  # a program that seeds ``random`` must not put its copies in step


@dataclass(frozen=True, slots=True, kw_only=True)
class Backoff:
    """Up to ``retries`` waits, which double from ``first`` seconds and never pass ``longest``.

    Each is cut by up to a half at random, so that callers who failed together come back apart.
    """

    retries: int = 4
    first: float = 0.5
    longest: float = 60.0

    def __post_init__(self) -> None:
        if self.retries < 0 or not 0 <= self.first <= self.longest:
            raise UsageError(f"{self} needs retries >= 0 and 0 <= first <= longest.")

    def wait(self, failures: int, *, at_least: float = 0.0) -> float | None:
        """The seconds to wait after so many failures in a row, or ``None`` to give up."""
        if failures > self.retries or at_least > self.longest:
            return None
        step = min(self.first * 2.0 ** min(failures - 1, 64), self.longest)
        return min(at_least + step * _JITTER.uniform(0.5, 1.0), self.longest)
