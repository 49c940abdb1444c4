"""``lmm-agent test``: whether an agent still does what a file of cases expects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from lmm_agent.cli import options, table_options
from lmm_agent.cli.sources import IngestOptions, read_into
from lmm_agent.cli.terminal import ExitStatus, show
from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.testing.rehearsal import Failure


@click.command(short_help="Check requests against the answers and calls that a file expects.")
@click.argument("file", metavar="CASES")
@options.paths
@options.tools
@click.option("--agent", "script", metavar="FILE.py", help="Test the agent that this file makes.")
@options.lessons
@options.encoding
@click.option("--home", metavar="FOLDER", help="Use its documents and lessons, and add nothing.")
@options.walking
@table_options.reading
@table_options.keys
def test(
    file: str,
    paths: tuple[str, ...],
    scripts: tuple[str, ...],
    script: str | None,
    lessons: tuple[str, ...],
    encoding: str | None,
    home: str | None,
    **reading: Unpack[IngestOptions],
) -> ExitStatus:
    """Read each PATH, run the dialogues in CASES, and print those that went otherwise.

    No tool of yours runs: each is a stub. The exit status is 1 if a case fails.
    """
    from lmm_agent.testing.cases import read_cases
    from lmm_agent.testing.rehearsal import Rehearsal

    cases = read_cases(file)
    with _agent(script, scripts, home) as agent:
        if paths:
            agent.knowledge = agent.knowledge.in_memory()
            read_into(agent.knowledge, paths, encoding=encoding, **reading)
        rehearsal = Rehearsal(agent, lessons)
        rehearsal.check(cases)
        failures = [failure for case in cases if (failure := rehearsal.run(case))]
    for failure in failures:
        show(_shown(file, failure))
    show(f"{len(cases) - len(failures)} passed, {len(failures)} failed.")
    return ExitStatus.REFUSED if failures else ExitStatus.ANSWERED


@contextmanager
def _agent(script: str | None, scripts: Sequence[str], home: str | None) -> Iterator[LmmAgent]:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.agents.engine import Engine
    from lmm_agent.agents.script import load_script, load_tools
    from lmm_agent.concurrency.bridge import run_sync

    if script is None:
        if home is not None and not Path(home).expanduser().is_dir():
            raise UsageError(f'There is no home "{home}".')
        tools = [tool for each in dict.fromkeys(scripts) for tool in load_tools(each)]
        agent = LmmAgent(tools=tools, home=home)
    elif scripts or home is not None:
        raise UsageError("An --agent has its own tools and home. Leave out --tools and --home.")
    elif len(made := [a for a in load_script(script).agents if isinstance(a, LmmAgent)]) == 1:
        (agent,) = made
    else:
        raise UsageError(f"{script} makes {len(made)} agents. To be tested, it must make one.")
    with agent:
        run_sync(Engine(agent).set_up())
        yield agent


def _shown(file: str, failure: Failure) -> str:
    lines = [f"{file}:{failure.exchange.line}: > {failure.exchange.request}"]
    lines += [f"- {missed}" for missed in failure.missed] or ["- calls nothing else with effects"]
    return "\n".join([*lines, *(f"+ {line}" for line in failure.found), ""])
