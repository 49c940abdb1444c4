"""How long to wait before another try."""

from __future__ import annotations

import random
from dataclasses import dataclass

from lmm_agent.core.errors import UsageError

_JITTER = random.SystemRandom()  # a program that seeds ``random`` must not put its copies in step
_MAX_DOUBLINGS = 64  # far past any longest wait, and far from overflow


def doubled(seconds: float, times: int, *, up_to: float) -> float:
    """``seconds``, doubled so many times, but no more than ``up_to``."""
    return min(seconds * 2.0 ** min(times, _MAX_DOUBLINGS), up_to)


@dataclass(frozen=True, slots=True, kw_only=True)
class Backoff:
    """Up to ``retries`` waits, which double from ``first`` seconds and never pass ``longest``.

    Each is cut at random by up to ``jitter`` of its length, so that callers who failed together
    come back apart.
    """

    retries: int = 4
    first: float = 0.5
    longest: float = 60.0
    jitter: float = 0.5

    def __post_init__(self) -> None:
        if self.retries < 0 or not (0 <= self.first <= self.longest and 0 <= self.jitter <= 1):
            raise UsageError(f"{self} needs retries >= 0, 0 <= first <= longest, 0 <= jitter <= 1.")

    def wait(self, failures: int, *, at_least: float = 0.0) -> float | None:
        """The seconds to wait after so many failures in a row, or ``None`` to give up."""
        if failures > self.retries or at_least > self.longest:
            return None
        step = doubled(self.first, failures - 1, up_to=self.longest)
        return min(at_least + step * _JITTER.uniform(1.0 - self.jitter, 1.0), self.longest)
