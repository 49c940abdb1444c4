"""A query as a value: constraints that choose rows, and a program that runs on them.

    Workflow(
        Select((Aggregate("mean", "body_mass_g"),)),
        where=And((OneOf("species", ("Gentoo",)), OneOf("sex", ("female",)))),
    )

Columns are named as in the table's header. Text is compared without regard to case or to runs of
spaces. An empty cell meets no test but ``Empty``, and aggregates skip it, as in SQL. A text
column that holds mostly numbers or dates is ordered and summed as those, and the result says how
many cells were something else.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from datetime import date
from typing import Literal, TypeAlias

Value: TypeAlias = str | int | float | bool | date
"""A cell. It is read as its column's kind, so "2007" finds 2007 and the other way round. Against
a column with times of day, a plain ``date`` stands for the whole day."""

Operator: TypeAlias = Literal["eq", "ne", "lt", "le", "gt", "ge"]
Part: TypeAlias = Literal["year", "quarter", "month", "year_month", "day", "weekday", "hour"]
Function: TypeAlias = Literal[
    "count", "count_distinct", "sum", "mean", "median", "stdev", "min", "max"
]
Place: TypeAlias = Literal["next", "previous", "after", "before"]
Operation: TypeAlias = Literal["difference", "gap", "ratio", "percent", "change", "total"]


# Fields: what is read from each row.


@dataclass(frozen=True, slots=True)
class DatePart:
    """A part of a date column, as a number: January is 1, Monday is 1, March 2024 is 202403.

    Results show months and weekdays by name and ``year_month`` as "2024-03", in calendar order.
    """

    column: str
    part: Part


@dataclass(frozen=True, slots=True)
class NumberIn:
    """The first number in each cell of a text column, such as 38.6 in "38.6 m" or 3 in "3rd"."""

    column: str


Field: TypeAlias = str | DatePart | NumberIn
"""A column by name, or something read from one."""


# Conditions: which rows.


@dataclass(frozen=True, slots=True)
class And:
    """Rows that meet every part. With no parts, every row."""

    parts: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Or:
    """Rows that meet any part. With no parts, no row."""

    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Not:
    """Every row that does not meet ``part``, so rows with an empty cell are kept.

    For SQL's ``<>``, which leaves them out, use ``Compare`` with "ne".
    """

    part: Condition


@dataclass(frozen=True, slots=True)
class OneOf:
    """The cell is one of ``values``, or of the values that a one-column workflow gives.

    "On the same team as X" is ``OneOf("team", Workflow(Select(("team",)), where=is_x))``.
    """

    field: Field
    values: tuple[Value, ...] | Workflow


@dataclass(frozen=True, slots=True)
class Matches:
    """The cell's text contains, starts with or ends with ``text``, or has it as whole words."""

    column: str
    how: Literal["contains", "starts", "ends", "words"]
    text: str


@dataclass(frozen=True, slots=True)
class Like:
    r"""The cell's text fits a pattern, in which ``*`` is any text and ``\*`` is a star."""

    column: str
    pattern: str


@dataclass(frozen=True, slots=True)
class Cell:
    """Another field of the same row, as the right side of a comparison."""

    field: Field


@dataclass(frozen=True, slots=True)
class Compare:
    """The cell against a value, another cell of its row, or the one value that a workflow gives.

    "Older than the average" compares with ``Workflow(Select((Aggregate("mean", "age"),)))``.
    A workflow that gives no value, or different ones, is refused. Words have only "eq" and "ne".
    """

    field: Field
    operator: Operator
    other: Value | Cell | Workflow


@dataclass(frozen=True, slots=True)
class Between:
    """The cell is from ``low`` to ``high``, both included."""

    field: Field
    low: Value
    high: Value


@dataclass(frozen=True, slots=True)
class Empty:
    """The cell is empty."""

    column: str


@dataclass(frozen=True, slots=True)
class Beside:
    """Rows by their place in the table, relative to the rows that meet ``anchor``.

    "next" and "previous" are the rows just below and just above each of them. "after" is all
    that is below the last of them, and "before" all that is above the first.
    """

    where: Place
    anchor: Condition


@dataclass(frozen=True, slots=True)
class At:
    """The rows at these places in the table, counted from 0."""

    positions: tuple[int, ...]


Test: TypeAlias = OneOf | Matches | Like | Compare | Between
"""A condition on the content of a cell, which an empty cell never meets."""

Condition: TypeAlias = And | Or | Not | Test | Empty | Beside | At

EVERY_ROW = And()


# Measures: one figure for a group of rows.


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A function of a field's filled cells. ``Aggregate("count")`` counts rows.

    With no cells to work on, the counts are 0 and the others are empty. Sums of integers are exact.
    "stdev" is the standard deviation of a sample, and needs two cells.
    """

    function: Function
    field: Field | None = None


@dataclass(frozen=True, slots=True)
class Share:
    """A percentage, from 0 to 100, of rows or else of the sum of the field ``of``.

    With ``meeting``, it is the part of the group that meets the condition ("what share of each
    class survived"). Without, it is the group's part of all the rows within the constraints.
    """

    meeting: Condition | None = None
    of: Field | None = None


Measure: TypeAlias = Aggregate | Share


@dataclass(frozen=True, slots=True)
class Having:
    """A condition on groups: a measure against a value, or against what a workflow gives."""

    measure: Measure
    operator: Operator
    other: Value | Workflow


@dataclass(frozen=True, slots=True)
class Position:
    """A row's place in the table, as a sort key. Descending with a limit of 1 is the last row."""


@dataclass(frozen=True, slots=True)
class Order:
    """A sort key, shown or not. Empty cells come last in either direction."""

    key: Field | Measure | Position
    descending: bool = False


# Programs: what is done with the rows.


@dataclass(frozen=True, slots=True)
class Select:
    """SQL's SELECT. With no ``outputs`` it shows every column.

    With ``group_by``, or with a measure anywhere, there is a row for each group (all the rows
    are one group if there is no ``group_by``), and every plain field must be in ``group_by``.
    Empty cells form a group of their own. Every ``having`` must hold.

    Rows that tie stay in table order; groups that tie are in the order of their keys. ``offset``
    skips rows ("the second highest"), and ``ties`` also keeps the rows that tie with one that is
    kept. With an order and a limit, rows whose first sort key is empty are left out, and so is the
    group whose keys are all empty: neither is "the top".
    """

    outputs: tuple[Field | Measure, ...] = ()
    _: KW_ONLY
    distinct: bool = False
    group_by: tuple[Field, ...] = ()
    having: tuple[Having, ...] = ()
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    ties: bool = False


@dataclass(frozen=True, slots=True)
class Combine:
    """One figure from two workflows that each give one, run within the outer constraints.

    "difference" is left - right and "gap" is its size (between dates, in days); "ratio" is
    left / right and "percent" is 100 times that; "change" is the percentage by which left exceeds
    right; "total" is left + right.
    """

    operation: Operation
    left: Workflow
    right: Workflow


@dataclass(frozen=True, slots=True)
class Breakdown:
    """The number of rows with each value, the commonest first. Empty cells are left out."""

    field: Field
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Crosstab:
    """The number of rows with each pair of values, for the ``limit`` commonest of each field."""

    down: Field
    across: Field
    limit: int = 12


@dataclass(frozen=True, slots=True)
class Rank:
    """A column's values by prominence: half frequency, half the variety of what they occur with."""

    column: str
    limit: int = 10


@dataclass(frozen=True, slots=True)
class SClusters:
    """Groups of ``facet/value`` tokens that are linked by sharing at least ``s`` rows."""

    s: int = 2
    limit: int = 10


@dataclass(frozen=True, slots=True)
class Profile:
    """What stands out in the rows: an answer to an open question."""


Program: TypeAlias = Select | Combine | Breakdown | Crosstab | Rank | SClusters | Profile


@dataclass(frozen=True, slots=True)
class Workflow:
    """A program and its constraints. One inside a condition sees the whole table, as in SQL."""

    program: Program = Select()
    where: Condition = EVERY_ROW


def parts_of(whole: object) -> Iterator[object]:
    """A workflow, or any piece of one, and every piece within it."""
    if isinstance(whole, tuple):
        for part in whole:
            yield from parts_of(part)
    elif is_dataclass(whole):
        yield whole
        yield from parts_of(tuple(getattr(whole, field.name) for field in fields(whole)))
