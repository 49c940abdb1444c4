"""``lmm-agent chat``: one conversation over documents, tables, maths, memory and tools."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Unpack

import click

from lmm_agent.cli import model_options, options, table_options
from lmm_agent.cli.keyboard import Keyboard
from lmm_agent.cli.sources import IngestOptions, open_agent
from lmm_agent.cli.terminal import ExitStatus, show, warn

if TYPE_CHECKING:
    from lmm_agent.core.call import ToolCall


@click.command(short_help="Talk with an agent, with follow-ups, memory and your own tools.")
@options.paths
@options.tools
@options.lessons
@model_options.provider
@model_options.fallback
@model_options.base_url
@click.option("--json", "as_json", is_flag=True, help="Print each answer as a line of JSON.")
@options.encoding
@options.home
@options.walking
@table_options.reading
@table_options.keys
def chat(
    paths: tuple[str, ...],
    scripts: tuple[str, ...],
    lessons: tuple[str, ...],
    provider: str | None,
    fallback: str | None,
    base_url: str | None,
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **reading: Unpack[IngestOptions],
) -> ExitStatus:
    """Read each PATH, then answer one request a line. In the chat, /help lists its commands."""
    from lmm_agent.agents.script import load_tools
    from lmm_agent.cli.background_jobs import BackgroundJobs
    from lmm_agent.cli.repl import Repl

    chosen = model_options.chosen(provider, fallback, base_url)
    tools = [tool for script in dict.fromkeys(scripts) for tool in load_tools(script)]
    keyboard, typist = Keyboard(), threading.current_thread()
    jobs = BackgroundJobs(warn if as_json else show)

    # Async, so that it reads in the main thread. Ctrl-C could not stop a read in another one,
    # which would then take the next request for its reply.
    async def approve(call: ToolCall) -> bool:
        return threading.current_thread() is typist and keyboard.confirm(f"Run {call}?")

    settings = {**chosen, "tools": tools, "approve": approve, **jobs.settings}
    with (
        open_agent(
            paths, home=home, encoding=encoding, settings=settings, is_lasting=True, **reading
        ) as agent,
        jobs.serving(agent),
    ):
        for file in lessons:
            agent.import_lessons(file)
        Repl(agent, keyboard, as_json=as_json).run()
    return ExitStatus.ANSWERED
