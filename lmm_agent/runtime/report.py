"""What came of a pool's run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lmm_agent.core.task import Status, Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """How one agent, named by its ``persona``, fared with one task.

    ``value`` is what ``execute`` returned, and ``error`` what its last try raised. A refused
    ``Answer`` is ``FAILED`` with no error: it is the ``value``, and holds the reason.
    """

    persona: str
    task: Task
    status: Status
    value: Any = None
    error: BaseException | None = None
    tries: int


@dataclass(frozen=True, slots=True)
class Report:
    """One outcome for each agent of ``run``, or each task of ``map``, in the order given."""

    outcomes: tuple[Outcome, ...]

    @property
    def ok(self) -> bool:
        """Whether every outcome is ``COMPLETED``."""
        return all(outcome.status is Status.COMPLETED for outcome in self.outcomes)
