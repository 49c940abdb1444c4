"""One run of a scheduled job, under the same journal and tries as a pool's task."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from lmm_agent.concurrency.threads import in_thread, run_async
from lmm_agent.core.callers import serving
from lmm_agent.core.disclosure import withholding_errors
from lmm_agent.core.request import Errand
from lmm_agent.core.task import Task
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import TaskCancelledError
from lmm_agent.runtime.journal import Journal
from lmm_agent.runtime.members import Executor, LocalAgent
from lmm_agent.runtime.report import Outcome
from lmm_agent.runtime.runner import Assignment, Runner
from lmm_agent.runtime.settings import PoolSettings
from lmm_agent.runtime.stored_run import JournalRows, StoredRun
from lmm_agent.scheduling.origin import origin_of
from lmm_agent.scheduling.store import INTERRUPTED, RunLock
from lmm_agent.storage.home import Home

MOST_RESUMES = 3
"""A run that kills its process every time must not keep the other jobs from ever firing."""

_log = logging.getLogger(__name__)


async def run_job(local: Executor, pool: PoolSettings | None, claim: RunLock) -> Outcome:
    """See a claimed run through by the settings of ``pool``, and tell its ``on_job``."""
    agent = local.agent
    journal = await _journal(local, pool, claim)
    max_tries, backoff = (pool.max_tries, pool.backoff) if pool else (1, 0)
    runner = Runner(journal=journal, call_log=journal, max_tries=max_tries, backoff=backoff)
    assignment, ending = Assignment(agent, claim.task), None
    try:
        if claim.run.resumed and not _may_resume(local, pool, claim, journal):
            ending = runner.judged(0, Ending(error=TaskCancelledError(INTERRUPTED)))
        else:
            if claim.run.resumed:
                _log.warning("Resumed the job %r, which was cut off.", claim.task.description)
            with _serving(agent, claim.task):
                ending = await runner.see_through(0, assignment)
    finally:
        await journal.close(finished=ending is not None)
    outcome = runner.outcome(assignment, ending)
    try:
        await _tell(local, claim.task, outcome)
    except Exception:
        _log.exception("The caller could not be told of the job %r.", claim.task.description)
    try:
        if pool is not None and pool.on_job is not None:
            pool.on_job(outcome)
    except Exception:
        _log.exception("on_job failed.")
    return outcome


@contextmanager
def _serving(agent: LocalAgent, task: Task) -> Iterator[None]:
    """A job is its asker's, whichever request happened to wake the scheduler."""
    if (origin := origin_of(task)) is None:
        with serving(None):
            yield
        return
    asker: dict[str, Any] = {"caller": origin.caller, "metadata": origin.metadata}
    request = Errand(task.description, persona=agent.persona, behavior=agent.behavior, **asker)
    with serving(request), withholding_errors() if origin.caller else nullcontext():
        yield


async def _tell(local: Executor, task: Task, outcome: Outcome) -> None:
    if (origin := origin_of(task)) is None:
        return
    text = str(outcome.value) if outcome.error is None else f'"{task.description}" failed.'
    await local.post(origin.conversation, origin.caller, text)
    if (notify := local.agent.scheduler.notify) is not None:
        await run_async(partial(notify, origin.caller, text))


async def _journal(local: Executor, pool: PoolSettings | None, claim: RunLock) -> Journal:
    agent, due = local.agent, claim.run.due.isoformat()
    if agent.home is None and pool is not None and pool.home is not None:
        # The job dies with its process, but a script that is run again may add it anew.
        stored = partial(StoredRun, Home.at(pool.home), f"{claim.work} {due}", resume=pool.resume)
        journal = await in_thread(lambda: Journal(stored()))
        await journal.start([agent])
        return journal
    rows = JournalRows(claim.database, claim.work, due)
    if not claim.run.resumed:  # with no wait, so that jobs start in the order of their times
        return Journal(rows, is_new=True)
    journal = await in_thread(Journal, rows)
    journal.is_resumed = True
    journal.started = {agent.persona: claim.run.started.astimezone(local.now().tzinfo)}
    return journal


def _may_resume(
    local: Executor, pool: PoolSettings | None, claim: RunLock, journal: Journal
) -> bool:
    if claim.crashes > MOST_RESUMES or (pool is not None and not pool.resume):
        return False
    if not local.has_own_execute or (pool is not None and pool.home is not None):
        return True
    # Of an execute that calls no tool, the journal could keep nothing from being done twice.
    return bool(journal.calls_in(0) or journal.ending_of(0))
