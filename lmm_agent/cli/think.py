"""``lmm-agent think``: the controller's steps, and the passages that they gathered."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import click

from lmm_agent.cli import options
from lmm_agent.cli.citation import links, numbered
from lmm_agent.cli.sources import IngestOptions, agent_over
from lmm_agent.cli.terminal import ExitStatus, show, show_json

if TYPE_CHECKING:
    from lmm_agent.thinking.loop import ThinkResult


@click.command(short_help="Gather the passages that cover a goal, step by step.")
@click.argument("goal")
@options.paths
@click.option(
    "--limit", type=click.IntRange(min=1), default=5, metavar="N", help="The most passages to show."
)
@options.as_json
@options.encoding
@options.home
@options.walking
def think(
    goal: str,
    paths: tuple[str, ...],
    limit: int,
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **walking: Unpack[IngestOptions],
) -> ExitStatus:
    """Gather evidence for GOAL, given in quotes, from each PATH: a file, a folder or a URL."""
    with agent_over(paths, home=home, encoding=encoding, **walking) as agent:
        result = agent.think_sync(goal, limit=limit)
    if as_json:
        show_json(result.to_dict())
    else:
        show("\n".join(_lines(result)), links(result.evidence))
    return ExitStatus.ANSWERED if result.evidence else ExitStatus.REFUSED


def _lines(result: ThinkResult) -> Iterator[str]:
    if result.signals:
        yield "step  error  integral  control  query"
    for step, s in enumerate(result.signals, start=1):
        yield f"{step:4}  {s.error:5.2f}  {s.integral:8.2f}  {s.control:7.2f}  {s.query}"
    yield f"{'Converged' if result.converged else 'Did not converge'} (stop: {result.stop})."
    for rank, evidence in enumerate(result.evidence, start=1):
        yield f"\n{numbered(rank, evidence)}"
    if not result.evidence:
        yield "No passage matches the goal."
