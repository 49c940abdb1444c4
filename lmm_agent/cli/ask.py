"""``lmm-agent ask``: the answer and where it is from."""

from __future__ import annotations

from typing import Unpack

import click

from lmm_agent.cli import model_options, options, table_options
from lmm_agent.cli.citation import links, with_source
from lmm_agent.cli.memory_guard import MemoryGuard
from lmm_agent.cli.saving import save_plot, save_rows
from lmm_agent.cli.sources import IngestOptions, open_agent
from lmm_agent.cli.terminal import ExitStatus, show, show_json, warn
from lmm_agent.core.errors import LmmError
from lmm_agent.display.plots import asks_for_plot


@click.command(short_help="Answer a question from documents and tables, or say why not.")
@click.argument("question")
@options.paths
@model_options.provider
@model_options.fallback
@model_options.base_url
@options.as_json
@click.option("--sql", is_flag=True, help="Also print the SQL behind an answer from a table.")
@click.option("--export", metavar="FILE", help="Write all the answer's rows, as .csv or .xlsx.")
@click.option("--plot", metavar="FILE", help="Draw the answer's rows, as .png or .svg.")
@options.lessons
@options.encoding
@options.home
@options.walking
@table_options.reading
@table_options.keys
def ask(
    question: str,
    paths: tuple[str, ...],
    provider: str | None,
    fallback: str | None,
    base_url: str | None,
    as_json: bool,
    sql: bool,
    export: str | None,
    plot: str | None,
    lessons: tuple[str, ...],
    encoding: str | None,
    home: str | None,
    **reading: Unpack[IngestOptions],
) -> ExitStatus:
    """Answer QUESTION, given in quotes, from each PATH: a file, a folder, a URL or a database.

    A calculation needs no PATH.
    """
    settings = {
        **model_options.chosen(provider, fallback, base_url),
        "hooks": [MemoryGuard()] if home is None else [],
    }
    with open_agent(paths, home=home, encoding=encoding, settings=settings, **reading) as agent:
        for file in lessons:
            agent.import_lessons(file)
        answer = agent.ask_sync(question)
    if answer.kind == "error":
        raise LmmError(answer.text)
    if as_json:
        show_json(answer.to_dict())
    else:
        show(with_source(answer), links(answer.evidence + answer.related))
        if sql and answer.sql:
            show(answer.sql)
        elif sql:
            warn("No SQL was run for this answer.")
    if answer.answered and export:
        save_rows(answer, export)
    if answer.answered and (plot or asks_for_plot(answer)):
        save_plot(answer, plot or "")
    return ExitStatus.ANSWERED if answer.answered else ExitStatus.REFUSED
