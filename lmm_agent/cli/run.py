"""``lmm-agent run``: the agents that a script declares, and then their schedules."""

from __future__ import annotations

import json
from contextlib import ExitStack
from dataclasses import replace
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

from lmm_agent.cli.citation import closest
from lmm_agent.cli.terminal import ExitStatus, show, warn
from lmm_agent.core.answer import Answer

if TYPE_CHECKING:
    from lmm_agent.runtime.pool import AutoAgent
    from lmm_agent.runtime.report import Outcome


@click.command(short_help="Run the agents that a script declares, and their schedules.")
@click.argument("file")
@click.argument("task", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print each outcome as a line of JSON.")
@click.option("--no-wait", is_flag=True, help="Exit without waiting for jobs that are not yet due.")
@click.option("--home", metavar="FOLDER", help="Keep a journal here, so that a killed run resumes.")
@click.option("--fresh", is_flag=True, help="Start again, even if there is a run to resume.")
@click.option("--max-tries", type=click.IntRange(min=1), metavar="N", help="Tries for each task.")
@click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="Most tasks at once.")
@click.option("--timeout", type=float, metavar="SECONDS", help="The time for each try.")
@click.option("--cluster", metavar="ADDRESS", help="Run the tasks on this Dask scheduler.")
def run(
    file: str, task: str | None, as_json: bool, no_wait: bool, fresh: bool, **options: Any
) -> ExitStatus:
    """Give TASK to each agent that the Python script FILE declares, then fire their jobs.

    With no TASK, an agent that has no job gets its own behavior.
    """
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.agents.script import load_script
    from lmm_agent.concurrency.bridge import run_sync
    from lmm_agent.core.task import Status
    from lmm_agent.runtime.pool import AutoAgent
    from lmm_agent.runtime.schedules import jobs_of

    script = load_script(file)
    pool = script.pool or AutoAgent(script.agents)
    status = ExitStatus.ANSWERED
    scripts_own = pool.on_job

    def tell(outcome: Outcome) -> None:
        nonlocal status
        if outcome.status is not Status.COMPLETED:
            status = ExitStatus.REFUSED
        show(json.dumps(outcome.to_dict()) if as_json else _line(outcome))

    def on_job(outcome: Outcome) -> None:
        tell(outcome)
        if scripts_own is not None:
            scripts_own(outcome)

    given = {name: value for name, value in options.items() if value is not None}
    given |= {"resume": pool.resume and not fresh, "progress": pool.progress or True}
    pool = replace(pool, on_job=on_job, **given)
    with ExitStack() as stack:
        for agent in script.agents:
            if isinstance(agent, LmmAgent):
                stack.enter_context(agent)
        for outcome in run_sync(_begin(pool, task)):
            tell(outcome)
        waiting = [a for a in script.agents if any(job.next_time for job in jobs_of(a))]
        if waiting and not no_wait:
            warn("Waiting for scheduled jobs. Ctrl-C stops.")
            replace(pool, agents=waiting).run_schedule_sync()
    return status


async def _begin(pool: AutoAgent, task: str | None) -> tuple[Outcome, ...]:
    """Run the pool. With no task, the agents that have jobs only fire those that are due."""
    from lmm_agent.runtime.schedules import firing, jobs_of

    scheduled = [agent for agent in pool.agents if task is None and jobs_of(agent)]
    others = [agent for agent in pool.agents if agent not in scheduled]
    async with firing(scheduled, pool):
        return (await replace(pool, agents=others).run(task)).outcomes if others else ()


def _line(outcome: Outcome) -> str:
    from lmm_agent.core.disclosure import describe
    from lmm_agent.core.task import Status

    who = f"{outcome.persona} (resumed)" if outcome.resumed else outcome.persona
    if outcome.status is Status.COMPLETED:
        return f"{who}: {'done' if outcome.value is None else outcome.value}"
    reason = outcome.value if outcome.error is None else describe(outcome.error)
    tries = f" after {outcome.tries} tries" if outcome.tries > 1 else ""
    doubts = "".join(f"\n  Uncertain: {call}" for call in outcome.uncertain)
    passages = closest(outcome.value) if isinstance(outcome.value, Answer) else ""
    return f"{who} failed{tries}: {reason}{doubts}\n{indent(passages, '  ')}".rstrip()
