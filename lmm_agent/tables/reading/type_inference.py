"""The one typing layer: from cells as written to columns of a kind.

A column takes a kind only if every cell is of it or is empty. If merely most are, it stays text
and gets a view. Where cells can be read two ways, the choice falls to the caller's option, then
to the column's other cells, then to the table's other columns.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.cells import (
    Cells,
    Raw,
    markers,
)
from lmm_agent.tables.reading.column_kinds import SERIAL_DATES, Habits, survey_of
from lmm_agent.tables.reading.options import Options
from lmm_agent.tables.reading.serial_dates import EPOCH, as_dates

_BLANKED = "Cells that hold only"


def infer(
    names: Sequence[str],
    raws: Sequence[Raw],
    options: Options,
    *,
    foreign: bool = False,
    epoch: datetime = EPOCH,
) -> tuple[list[Column], list[str]]:
    """Typed columns, and notes on all that was not plain to see.

    ``foreign`` says that the file has the look of a locale with decimal commas. Serial dates
    count from ``epoch``.
    """
    surveys = {i: survey_of(names[i], raw) for i, raw in enumerate(raws) if isinstance(raw, Cells)}
    habits = Habits(
        options,
        {mark for s in surveys.values() if s.is_all(s.numerals) for mark in s.marks},
        {order for s in surveys.values() if s.is_all(s.timestamps) for order in s.orders},
        foreign,
        epoch,
    )
    columns = [
        replace(raw if isinstance(raw, Column) else surveys[i].column(habits), name=names[i])
        for i, raw in enumerate(raws)
    ]
    notes = [note for survey in surveys.values() for note in survey.notes]
    for at, column in enumerate(columns):
        if (dates := as_dates(column, epoch)) is not None:
            notes.append(f'Column "{column.name}" {SERIAL_DATES}')
            columns[at] = replace(dates, name=column.name, doubt=notes[-1])
    if blanked := {m for s in surveys.values() for m in s.blanked} - markers("unremarkable"):
        listed = " or ".join(f'"{marker}"' for marker in sorted(blanked))
        notes.append(f"{_BLANKED} {listed} are read as empty.")
    return columns, notes


def notes_on(notes: Sequence[str], names: Iterable[str], *, blanks: bool) -> list[str]:
    """The notes of ``infer`` on these columns and, with ``blanks``, on what was read as empty."""
    openings = (*(f'Column "{name}" ' for name in names), *[_BLANKED] * blanks)
    return [note for note in notes if note.startswith(openings)]
