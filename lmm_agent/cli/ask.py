"""``lmm-agent ask``: the answer and where it is from."""

from typing import Unpack

import click

from lmm_agent.cli import options, table_options
from lmm_agent.cli.citation import cite
from lmm_agent.cli.sources import agent_over
from lmm_agent.cli.terminal import ExitStatus, show, show_json
from lmm_agent.core.errors import LmmError


@click.command(short_help="Answer a question from documents and tables, or say why not.")
@click.argument("question")
@options.paths
@options.as_json
@options.encoding
@options.home
@table_options.reading
def ask(
    question: str,
    paths: tuple[str, ...],
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **reading: Unpack[table_options.Reading],
) -> ExitStatus:
    """Answer QUESTION, given in quotes, from each PATH: a file, a folder or a URL."""
    with agent_over(paths, home=home, encoding=encoding, **reading) as agent:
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
