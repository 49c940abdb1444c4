"""``lmm-agent ask``: the answer and where it is from."""

from typing import Annotated

import typer

from lmm_agent.cli import options
from lmm_agent.cli.citation import cite
from lmm_agent.cli.sources import agent_over
from lmm_agent.cli.terminal import ExitStatus, show, show_json
from lmm_agent.core.errors import LmmError


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In English, in quotes.")],
    paths: options.Paths = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    home: options.Home = None,
) -> None:
    """Answer a question from documents, or say why not."""
    with agent_over(paths or (), home=home, encoding=encoding) as agent:
        answer = agent.ask_sync(question)
    if answer.kind == "error":
        raise LmmError(answer.text)
    if as_json:
        show_json(answer.to_dict())
    elif answer.answered and answer.evidence:
        show(f"{answer.text}\nSource: {cite(answer.evidence[0])}")
    else:
        show(answer.text)
    raise typer.Exit(ExitStatus.ANSWERED if answer.answered else ExitStatus.REFUSED)
