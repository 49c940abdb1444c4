"""``lmm-agent generate``: a sentence from the files or the web, or else made-up text."""

from typing import Unpack

import click

from lmm_agent.cli import options
from lmm_agent.cli.citation import cite, links
from lmm_agent.cli.sources import Ingesting, open_agent
from lmm_agent.cli.terminal import ExitStatus, show, show_json
from lmm_agent.core.answer import plain_data


@click.command(short_help="Quote a sentence that fits a prompt, or make text up.")
@click.argument("prompt")
@options.paths
@click.option("--web", is_flag=True, help="Send the prompt to DuckDuckGo if no file fits it.")
@options.as_json
@options.encoding
@options.home
@options.walking
def generate(
    prompt: str,
    paths: tuple[str, ...],
    web: bool,
    as_json: bool,
    encoding: str | None,
    home: str | None,
    **walking: Unpack[Ingesting],
) -> ExitStatus:
    """Print a sentence for PROMPT, given in quotes, from each PATH or the web, with its source.

    If none fits, the text is made up. It then has no source and states no facts.
    """
    from lmm_agent.agents.bridge import run_sync
    from lmm_agent.toolkit import generating

    with open_agent(paths, home=home, encoding=encoding, settings={}, **walking) as agent:
        generated = run_sync(
            generating.generate(
                prompt, agent.knowledge, agent.think_loop, behavior=agent.behavior, web=web
            )
        )
    if as_json:
        show_json(plain_data(generated))
    elif generated.evidence:
        show(f"{generated.text}\nSource: {cite(generated.evidence[0])}", links(generated.evidence))
    else:
        show(generated.text)
    return ExitStatus.ANSWERED
