"""``lmm-agent profile``: what a table holds."""

from typing import Unpack

import click

from lmm_agent.cli import options, table_options
from lmm_agent.cli.sources import table_from
from lmm_agent.cli.terminal import ExitStatus, show, show_json
from lmm_agent.core.answer import Answer


@click.command(short_help="Describe the columns of a table.")
@click.argument("file")
@options.as_json
@table_options.sheet
@table_options.reading
@options.encoding
def profile(
    file: str,
    as_json: bool,
    sheet: str | None,
    encoding: str | None,
    **reading: Unpack[table_options.TableOptions],
) -> ExitStatus:
    """Describe each column of the table in FILE, the most telling first."""
    found = table_from(file, sheet=sheet, encoding=encoding, **reading).profile()
    if as_json:
        answer = Answer(
            answered=True, text=str(found), table=found.table, kind="profile", confidence=1.0
        )
        show_json(answer.to_dict())
    else:
        show(str(found))
    return ExitStatus.ANSWERED
