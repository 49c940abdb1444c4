"""``lmm-agent discover``: the formulas that give a column, from the shortest to the most exact."""

from typing import Unpack

import click

from lmm_agent.cli import options, table_options
from lmm_agent.cli.sources import table_from
from lmm_agent.cli.terminal import ExitStatus, show, show_json


@click.command(short_help="Find the formula behind a column of a table.")
@click.argument("file")
@click.option("--target", metavar="COLUMN", help="The column to explain.")
@click.option(
    "--time",
    metavar="COLUMN",
    help="Instead, find the differential equations by which the inputs change over this column.",
)
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="COLUMN",
    help="A column to explain it by. Repeat for more. By default, all other numeric ones.",
)
@click.option(
    "--budget", type=click.IntRange(min=1), metavar="N", help="How many formulas to evaluate."
)
@options.as_json
@table_options.sheet
@table_options.reading
@options.encoding
def discover(
    file: str,
    target: str | None,
    time: str | None,
    inputs: tuple[str, ...],
    budget: int | None,
    as_json: bool,
    sheet: str | None,
    encoding: str | None,
    **reading: Unpack[table_options.TableOptions],
) -> ExitStatus:
    """Print the best formula for a column of FILE, then the most accurate one of each size.

    With --time, print the rate of change of each column as a formula in all of them.
    """
    from lmm_agent.tables.formulas import find_dynamics, find_formula

    if (target is None) == (time is None):
        raise click.UsageError("Give --target for a formula, or --time for differential equations.")
    table = table_from(file, sheet=sheet, encoding=encoding, **reading)
    find = find_formula if time is None else find_dynamics
    answer = find(table, target or time or "", inputs, budget=budget)
    if as_json:
        show_json(answer.to_dict())
    elif time is not None:
        show(answer.text)
    else:
        rows = answer.table.rows if answer.table is not None else ()
        front = (f"{size:>4}  {error:>10.4g}  {formula}" for size, error, formula in rows)
        show("\n".join([answer.text, "", f"size  {'error':>10}  formula", *front]))
    return ExitStatus.ANSWERED
