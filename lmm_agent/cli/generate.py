"""``lmm-agent generate``: cited text from the files or the web, or else made-up text."""

from typing import Unpack

import click

from lmm_agent.cli import options
from lmm_agent.cli.citation import cite, links
from lmm_agent.cli.sources import IngestOptions, open_agent
from lmm_agent.cli.terminal import ExitStatus, show, show_json, warn


@click.command(short_help="Write cited text from quotes and computed findings.")
@click.argument("prompt")
@options.paths
@click.option("--web", is_flag=True, help="Send the prompt to DuckDuckGo if no file fits it.")
@click.option("--length", type=int, metavar="N", help="Write at least N characters.")
@click.option(
    "--style",
    type=click.Path(exists=True, dir_okay=False),
    help="Follow the tone and rhythm of the prose in this file.",
)
@options.as_json
@options.encoding
@options.home
@options.walking
def generate(
    prompt: str,
    paths: tuple[str, ...],
    web: bool,
    length: int | None,
    style: str | None,
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **walking: Unpack[IngestOptions],
) -> ExitStatus:
    """Write what PROMPT, given in quotes, asks for, from each PATH or the web, with its sources.

    If nothing fits, the text is made up. It then opens with "[Made up]" and states no facts.
    """
    from lmm_agent.knowledge.document import read_file

    sample = "" if style is None else read_file(style, encoding=encoding).text
    with open_agent(paths, home=home, encoding=encoding, settings={"web": web}, **walking) as agent:
        text = agent.generate_sync(prompt, length=length, style=sample)
    if as_json:
        show_json(text.to_dict())
    else:
        show(text.cited(cite), links(text.evidence))
    if text.is_short:
        warn("The sources say no more on this, so the text is shorter than was asked.")
    return ExitStatus.ANSWERED
