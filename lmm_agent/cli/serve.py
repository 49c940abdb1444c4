"""``lmm-agent serve``: an agent for other programs to use."""

import signal

import click

from lmm_agent.cli import options
from lmm_agent.cli.sources import agent_over
from lmm_agent.cli.terminal import ExitStatus


@click.command(short_help="Offer an agent to other programs.")
@options.paths
@click.option("--mcp", is_flag=True, help="Speak MCP on standard input and output.")
@options.encoding
@options.home
def serve(paths: tuple[str, ...], mcp: bool, encoding: str | None, home: str | None) -> ExitStatus:
    """Serve an agent that has read each PATH: a file, a folder or a URL."""
    if not mcp:
        raise click.UsageError("Say how to serve: --mcp.")
    from lmm_agent.serve.mcp import serve_mcp
    from lmm_agent.toolkit.mcp.sdk import require_sdk

    require_sdk()  # before the reading, which may be long
    with agent_over(paths, home=home, encoding=encoding) as agent:
        # The SDK reads its input in a thread that KeyboardInterrupt would leave waiting.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_mcp(agent)
    return ExitStatus.ANSWERED
