"""Sees a task through under a journal: its tries, and what an earlier process left of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import anyio

from lmm_agent.core.askable import Askable
from lmm_agent.core.task import Status, Task
from lmm_agent.runtime import staleness
from lmm_agent.runtime.attempt import attempt
from lmm_agent.runtime.calls import CallLog
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import StaleResultError, UncertainCallError
from lmm_agent.runtime.journal import Journal
from lmm_agent.runtime.members import executor_of, has_own_execute
from lmm_agent.runtime.report import Outcome
from lmm_agent.runtime.retries import pause_after, worth_retrying


class TryRunner(Protocol):
    """Makes one try, here or on a cluster."""

    async def __call__(
        self, agent: Askable, task: Task, call_log: CallLog, path: str, timeout: float | None
    ) -> Ending: ...


class Assignment(NamedTuple):
    agent: Askable
    task: Task


@dataclass(eq=False, kw_only=True)
class Runner:
    """Calls are written to ``call_log`` under ``prefix``: the journal, or that of an outer pool."""

    journal: Journal
    call_log: CallLog
    prefix: str = ""
    max_tries: int
    backoff: float
    timeout: float | None = None
    attempt: TryRunner = attempt
    _tries: Counter[int] = field(default_factory=Counter)

    async def see_through(self, index: int, assignment: Assignment) -> Ending:
        """How a task ends. It is written to the journal, unless it comes from there."""
        if self.journal.is_resumed and (earlier := await self._earlier(index, assignment.agent)):
            return earlier
        agent, task = assignment
        while True:
            self._tries[index] += 1
            path = f"{self.prefix}{index}"
            ending = await self.attempt(agent, task, self.call_log, path, self.timeout)
            if self._tries[index] == self.max_tries or not worth_retrying(ending, agent):
                break
            await anyio.sleep(pause_after(self._tries[index], self.backoff))
        ending = self.judged(index, ending)
        await self.journal.end(str(index), ending)
        return ending

    def judged(self, index: int, ending: Ending) -> Ending:
        """A task with a call in doubt has not succeeded, whatever it returned."""
        ending = replace(ending, tries=self._tries[index])
        if not (uncertain := self.journal.uncertain_in(index)):
            return ending
        error = UncertainCallError(*uncertain) if ending.error is None else ending.error
        return replace(ending, status=Status.FAILED, error=error, uncertain=uncertain)

    def outcome(self, assignment: Assignment, ending: Ending) -> Outcome:
        return Outcome(
            persona=assignment.agent.persona,
            task=assignment.task,
            status=ending.status,
            value=ending.value,
            error=ending.error,
            tries=ending.tries,
            uncertain=ending.uncertain,
            resumed=self.journal.is_resumed,
        )

    async def _earlier(self, index: int, agent: Askable) -> Ending | None:
        """The ending that the journal decides, or ``None`` if the task is to be run."""
        calls, ending = self.journal.calls_in(index), self.journal.ending_of(index)
        if ending is None:  # it will read afresh, except within the calls that are replayed
            read = {name: digest for call in calls for name, digest in call.sources.items()}
            changed, _ = await staleness.compare(agent, read)
            return self.judged(index, Ending(error=StaleResultError(*changed))) if changed else None
        changed, is_partial = await staleness.compare(agent, ending.sources)
        only_read = bool(executor_of(agent)) and not has_own_execute(agent) and not calls
        if only_read and (changed or is_partial):
            return None
        ending = self.journal.ending_of(index) or ending  # setup may have imported its classes
        if changed and ending.error is None:
            return replace(ending, status=Status.FAILED, error=StaleResultError(*changed))
        return ending
