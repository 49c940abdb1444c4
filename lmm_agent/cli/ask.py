"""``lmm-agent ask``: the answer and where it is from."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Unpack

import click

from lmm_agent.cli import options, table_options
from lmm_agent.cli.citation import cite
from lmm_agent.cli.sources import agent_over
from lmm_agent.cli.terminal import ExitStatus, show, show_json
from lmm_agent.core.errors import LmmError, UsageError

if TYPE_CHECKING:
    from lmm_agent.core.provider import Provider


@click.command(short_help="Answer a question from documents and tables, or say why not.")
@click.argument("question")
@options.paths
@click.option(
    "--provider",
    metavar="NAME:MODEL",
    help="Let a language model answer, such as ollama:qwen3. With symbolic+ in front, it gets "
    "only what would be refused. PATH is then optional.",
)
@click.option("--base-url", metavar="URL", help="The model's server, if not the provider's usual.")
@options.as_json
@options.encoding
@options.home
@table_options.reading
def ask(
    question: str,
    paths: tuple[str, ...],
    provider: str | None,
    base_url: str | None,
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **reading: Unpack[table_options.Reading],
) -> ExitStatus:
    """Answer QUESTION, given in quotes, from each PATH: a file, a folder or a URL."""
    chosen = _provider(provider, base_url)  # first, so that a missing key wastes no reading
    with ExitStack() as stack:
        if chosen is None or paths or home is not None:
            agent = stack.enter_context(agent_over(paths, home=home, encoding=encoding, **reading))
        else:
            from lmm_agent.agents.agent import LmmAgent

            agent = stack.enter_context(LmmAgent())
        if chosen is not None:
            agent.provider = chosen
        answer = agent.ask_sync(question)
    if answer.kind == "error":
        raise LmmError(answer.text)
    if as_json:
        show_json(answer.to_dict())
    elif answer.answered and answer.evidence:
        show(f"{answer.text}\nSource: {cite(answer.evidence[0])}")
    else:
        show(answer.text)
    return ExitStatus.ANSWERED if answer.answered else ExitStatus.REFUSED


def _provider(name: str | None, base_url: str | None) -> Provider | None:
    if name is None:
        if base_url is not None:
            raise UsageError("--base-url needs --provider NAME:MODEL.")
        return None
    from lmm_agent.providers.models.provider import make_provider

    return make_provider(name) if base_url is None else make_provider(name, base_url=base_url)
