"""``lmm-agent serve``: an agent for other programs to use."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING, Unpack

import click

from lmm_agent.cli import model_options, options, table_options
from lmm_agent.cli.sources import Ingesting, agent_over
from lmm_agent.cli.terminal import ExitStatus, warn

if TYPE_CHECKING:
    from lmm_agent.core.askable import Askable

_Agents = AbstractContextManager[Sequence["Askable"]]


@click.command(short_help="Offer an agent to other programs.")
@options.paths
@click.option("--mcp", is_flag=True, help="Speak MCP on standard input and output.")
@click.option("--http", is_flag=True, help="Speak JSON, OpenAI's protocol and MCP over HTTP.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address, for --http.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@model_options.fallback
@model_options.base_url
@options.encoding
@options.home
@options.walking
@table_options.reading
@table_options.keys
def serve(
    paths: tuple[str, ...],
    mcp: bool,
    http: bool,
    host: str,
    port: int,
    fallback: str | None,
    base_url: str | None,
    encoding: str | None,
    home: str | None,
    **reading: Unpack[Ingesting],
) -> ExitStatus:
    """Serve an agent that has read each PATH, or the agents that one PATH.py declares."""
    if mcp == http:
        raise click.UsageError("Say how to serve: either --mcp or --http.")
    is_script = any(path.endswith(".py") for path in paths)
    if is_script and (
        len(paths) > 1 or fallback or home or encoding or reading["exclude"] or reading["keys"]
    ):
        raise click.UsageError("A script is served alone: it says what its agents read and keep.")
    settings = model_options.chosen(None, fallback, base_url)

    @contextmanager
    def reader() -> Iterator[Sequence[Askable]]:
        with agent_over(
            paths, home=home, encoding=encoding, is_lasting=True, settings=settings, **reading
        ) as agent:
            yield [agent]

    # Neither reads anything until it is entered, so a wrong option is reported first.
    agents = _declared_in(paths[0]) if is_script else reader()
    if mcp:
        _over_mcp(agents)
    else:
        _over_http(agents, host, port)
    return ExitStatus.ANSWERED


@contextmanager
def _declared_in(script: str) -> Iterator[Sequence[Askable]]:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.agents.script import load_script

    agents = load_script(script).agents
    with ExitStack() as stack:
        for agent in agents:
            if isinstance(agent, LmmAgent):
                stack.enter_context(agent)
        yield agents


def _over_mcp(opening: _Agents) -> None:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.serve.mcp import printing_aside, serve_mcp
    from lmm_agent.toolkit.mcp.sdk import require_sdk

    require_sdk()
    with ExitStack() as stack:
        with printing_aside():
            agent, *others = stack.enter_context(opening)
        if others or not isinstance(agent, LmmAgent):
            raise click.UsageError("--mcp serves one local agent. Use --http for several.")
        # The SDK reads its input in a thread that KeyboardInterrupt would leave waiting.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_mcp(agent)
        with printing_aside():
            stack.close()


def _over_http(opening: _Agents, host: str, port: int) -> None:
    from lmm_agent.serve.http import server
    from lmm_agent.serve.http.app import http_app

    token = os.environ.get(server.TOKEN_VARIABLE, "").strip() or None
    with server.listen(host, port, token=token) as listener, opening as agents:
        app = http_app(*agents, token=token)
        warn(f"Serving {', '.join(agent.persona for agent in agents)} at {server.url_of(listener)}")
        server.run(app, listener)
