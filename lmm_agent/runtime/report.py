"""What came of a pool's run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lmm_agent.core.disclosure import disclose
from lmm_agent.core.displaying import Displayed
from lmm_agent.core.plain import plain_data
from lmm_agent.core.task import Status, Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """How one agent, named by its ``persona``, fared with one task.

    ``value`` is what ``execute`` returned, and ``error`` what its last try raised. A refused
    ``Answer`` is ``FAILED`` with no error: it is the ``value``, and holds the reason. ``uncertain``
    names the tool calls that were cut off midway, and so may or may not have had their effect.
    ``resumed`` says that the run began earlier, was cut off, and has gone on from its journal.
    """

    persona: str
    task: Task
    status: Status
    value: Any = None
    error: BaseException | None = None
    tries: int
    uncertain: tuple[str, ...] = ()
    resumed: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The outcome as plain data that ``json.dumps`` accepts."""
        error = None if self.error is None else disclose(self.error, "A task")
        return {**plain_data(self), "error": error}


@dataclass(frozen=True, slots=True)
class Report(Displayed):
    """One outcome for each agent of ``run``, or each task of ``map``, in the order given."""

    outcomes: tuple[Outcome, ...]

    @property
    def ok(self) -> bool:
        """Whether every outcome is ``COMPLETED``."""
        return all(outcome.status is Status.COMPLETED for outcome in self.outcomes)

    @property
    def resumed(self) -> bool:
        """Whether this run went on from the journal of one that was cut off."""
        return any(outcome.resumed for outcome in self.outcomes)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data that ``json.dumps`` accepts."""
        return {"ok": self.ok, "outcomes": [outcome.to_dict() for outcome in self.outcomes]}
