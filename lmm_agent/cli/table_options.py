"""The options that settle how a table file is read."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypedDict, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., object])

sheet = click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number.")

keys = click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="TABLE.COLUMN=PARENT",
    help="State that a column refers to another table or, with no PARENT, that it does not.",
)

_READING = (
    click.option(
        "--header-row",
        type=click.IntRange(min=0),
        metavar="N",
        help="The row of a table's header, counted from 1, or 0 for none.",
    ),
    click.option("--day-first/--month-first", default=None, help="How to read 03/04/2024."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark in 1.234."),
)


class TableOptions(TypedDict, total=False):
    """What ``reading`` passes to a command. The keywords are those of ``Table.read``."""

    header_row: int | None
    day_first: bool | None
    decimal: str | None


def reading(command: _Command) -> _Command:
    for option in reversed(_READING):
        command = option(command)
    return command
