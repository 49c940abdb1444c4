"""``lmm-agent serve``: an agent for other programs to use."""

from __future__ import annotations

import io
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    nullcontext,
    redirect_stderr,
)
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import click

from lmm_agent.cli import model_options, options, table_options
from lmm_agent.cli.sources import IngestOptions, agent_over
from lmm_agent.cli.terminal import ExitStatus, warn

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from lmm_agent.core.askable import Askable

_Opener = Callable[..., AbstractContextManager[Sequence["Askable"]]]


@click.command(short_help="Offer an agent to other programs.")
@options.paths
@click.option("--mcp", is_flag=True, help="Speak MCP on standard input and output.")
@click.option("--http", is_flag=True, help="Speak JSON, OpenAI's protocol and MCP over HTTP.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address, for --http.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    help="Processes that answer, for --http. More than one need a home.",
)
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
    workers: int,
    fallback: str | None,
    base_url: str | None,
    encoding: str | None,
    home: str | None,
    **reading: Unpack[IngestOptions],
) -> ExitStatus:
    """Serve an agent that has read each PATH, or the agents that one PATH.py declares."""
    if mcp == http:
        raise click.UsageError("Say how to serve: either --mcp or --http.")
    is_script = any(path.endswith(".py") for path in paths)
    if is_script and (
        len(paths) > 1 or fallback or home or encoding or reading["exclude"] or reading["keys"]
    ):
        raise click.UsageError("A script is served alone: it says what its agents read and keep.")
    if workers > 1 and mcp:
        raise click.UsageError("--workers is for --http.")
    if workers > 1 and not (is_script or home):
        raise click.UsageError("--workers needs a --home, in which they share conversations.")
    # Nothing is read until it is called, so a wrong option is reported first.
    opener: _Opener = (
        partial(_declared_in, paths[0])
        if is_script
        else partial(_reader_of, paths, fallback, base_url, home=home, encoding=encoding, **reading)
    )
    model_options.chosen(None, fallback, base_url)
    if mcp:
        _over_mcp(opener)
    else:
        _over_http(opener, host, port, workers)
    return ExitStatus.ANSWERED


@contextmanager
def _reader_of(
    paths: Sequence[str],
    fallback: str | None,
    base_url: str | None,
    *,
    is_first: bool = True,
    **options: Any,
) -> Iterator[Sequence[Askable]]:
    settings = model_options.chosen(None, fallback, base_url)
    with ExitStack() as stack:
        with nullcontext() if is_first else redirect_stderr(io.StringIO()):  # it has all been said
            agent = stack.enter_context(
                agent_over(paths, is_lasting=True, settings=settings, **options)
            )
        yield [agent]


@contextmanager
def _declared_in(script: str, *, is_first: bool = True) -> Iterator[Sequence[Askable]]:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.agents.script import load_script

    agents = load_script(script).agents
    with ExitStack() as stack:
        for agent in agents:
            if isinstance(agent, LmmAgent):
                stack.enter_context(agent)
        yield agents


def _over_mcp(opener: _Opener) -> None:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.serve.mcp import printing_aside, serve_mcp
    from lmm_agent.toolkit.mcp.sdk import require_sdk

    require_sdk()
    with ExitStack() as stack:
        with printing_aside():
            agent, *others = stack.enter_context(opener())
        if others or not isinstance(agent, LmmAgent):
            raise click.UsageError("--mcp serves one local agent. Use --http for several.")
        # The SDK reads its input in a thread that KeyboardInterrupt would leave waiting.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_mcp(agent)
        with printing_aside():
            stack.close()


def _over_http(opener: _Opener, host: str, port: int, count: int) -> None:
    from lmm_agent.serve.http import server, workers

    token = os.environ.get(server.TOKEN_VARIABLE, "").strip() or None
    open_app = partial(_app, opener, token, count > 1)
    with server.listen(host, port, token=token) as listener:

        def announce(personas: str) -> None:
            warn(f"Serving {personas} at {server.url_of(listener)}")

        if count > 1:
            return workers.run(open_app, listener, count, announce)
        with open_app(True) as (app, personas):
            announce(personas)
            return server.run(app, listener)


@contextmanager
def _app(
    opener: _Opener, token: str | None, is_shared: bool, is_first: bool
) -> Iterator[tuple[ASGIApp, str]]:
    from lmm_agent.serve.http.app import http_app
    from lmm_agent.serve.http.workers import check_shared

    with opener(is_first=is_first) as agents:
        if is_shared:
            check_shared(agents)
        yield http_app(*agents, token=token), ", ".join(agent.persona for agent in agents)
