"""Tests on the cells of one facet: equal to a value, beyond it, or fitting a pattern."""

from __future__ import annotations

import operator
import re
from calendar import monthrange
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time
from math import isnan
from typing import Any

from lmm_agent.language.wordlists import grammar
from lmm_agent.tables.column import Kind
from lmm_agent.tables.engine.bitmaps import Rows, from_mask
from lmm_agent.tables.engine.dictionary import fold
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.fields import calendar_names
from lmm_agent.tables.engine.workflow import Operator, Value

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_PATTERN_PIECE = re.compile(r"\\(.)|(\*)|(.)", re.DOTALL)


def codes_of(facet: Facet, value: Value) -> Sequence[int]:
    """The codes of the cells that equal a value."""
    if facet.kind is not Kind.TEXT:
        return facet.codes_between(*_extent(facet, value))
    whole = isinstance(value, float) and value.is_integer()
    return facet.dictionary.find(str(value).removesuffix(".0") if whole else str(value))


def one_of(facet: Facet, values: Iterable[Value]) -> Rows:
    """The rows whose cell is one of the values."""
    return facet.rows_with([code for value in values for code in codes_of(facet, value)])


def compare(facet: Facet, how: Operator, value: Value) -> Rows:
    """The rows whose cell is filled and stands in this relation to the value."""
    if how == "eq":
        return one_of(facet, [value])
    if how == "ne":
        return facet.filled - one_of(facet, [value])
    _require_order(facet)
    equal = facet.codes_between(*_extent(facet, value))
    start = {"gt": equal.stop, "ge": equal.start}.get(how, 0)
    stop = {"lt": equal.start, "le": equal.stop}.get(how, facet.size)
    return facet.rows_between(start, stop)


def between(facet: Facet, low: Value, high: Value) -> Rows:
    """The rows whose cell is from ``low`` to ``high``."""
    _require_order(facet)
    codes = facet.codes_between(_extent(facet, low)[0], _extent(facet, high)[1])
    return facet.rows_between(codes.start, codes.stop)


def compare_cells(left: Facet, how: Operator, right: Facet) -> Rows:
    """The rows in which both cells are filled and stand in this relation."""
    ours, theirs = left.column.values, right.column.values
    if how not in ("eq", "ne"):
        _require_order(left)
    if _family(left) != _family(right):
        raise QueryError(
            f'"{left.name}" holds {_family(left)} and "{right.name}" holds {_family(right)}, '
            "so they cannot be compared."
        )
    if left.kind is Kind.TEXT:
        shared: dict[str, int] = {}
        ours, theirs = (side.dictionary.recode(shared).take(side.codes) for side in (left, right))
    return from_mask(getattr(operator, how)(ours, theirs)) & left.filled & right.filled


def matching(facet: Facet, how: str, text: str) -> Rows:
    """The rows whose text contains, starts or ends with ``text``, or has it as whole words."""
    wanted = fold(text)
    tests: dict[str, Callable[[str], object]] = {
        "contains": lambda cell: wanted in cell,
        "starts": lambda cell: cell.startswith(wanted),
        "ends": lambda cell: cell.endswith(wanted),
        "words": re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)").search,
    }
    return facet.rows_with(facet.dictionary.search(tests[how]))


def like(facet: Facet, pattern: str) -> Rows:
    """The rows whose text fits a pattern with wildcards."""
    if pattern == "*":
        return facet.filled
    return facet.rows_with(facet.dictionary.search(wildcard(pattern)))


def literal_runs(pattern: str) -> list[str]:
    """The text before, between and after a pattern's wildcards, with its escapes undone."""
    runs = [""]
    for escaped, star, plain in _PATTERN_PIECE.findall(pattern):
        if star:
            runs.append("")
        runs[-1] += escaped + plain
    return runs


def wildcard(pattern: str) -> Callable[[str], object]:
    """A test of folded text against a pattern."""
    first, *rest = map(re.escape, literal_runs(fold(pattern)))
    # Atomic groups take each run at its first place, so no pattern makes the search backtrack.
    middle = "".join(f"(?>.*?{run})" for run in rest[:-1])
    return re.compile(f"{first}{middle}.*{rest[-1]}" if rest else first).fullmatch


def _family(facet: Facet) -> str:
    return "text" if facet.kind is Kind.TEXT else "dates" if facet.kind.is_temporal else "numbers"


def _require_order(facet: Facet) -> None:
    if facet.kind is Kind.TEXT:
        raise QueryError(f'"{facet.name}" holds text, so no value of it is greater or less.')


def _extent(facet: Facet, value: Value) -> tuple[Any, Any]:
    """The least and the greatest cell that count as this value."""
    try:
        if facet.kind.is_temporal:
            return _period(value)
        number = _number(facet, value)
    except (ValueError, OverflowError):
        wanted = "a date such as 2024-03-31" if facet.kind.is_temporal else "a number"
        wanted = "true or false" if facet.kind is Kind.BOOLEAN else wanted
        raise QueryError(f'"{facet.name}" is compared with {wanted}, not with "{value}".') from None
    return number, number


def _period(value: Value) -> tuple[datetime, datetime]:
    """A moment, or the whole of a day, a month or a year."""
    text = str(value).strip()
    period = _PERIOD.fullmatch(text)
    if period is None:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo:
            raise ValueError(text)
        return moment, moment
    year, month, day = period.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    last_month = int(month or 12)
    last = date(first.year, last_month, int(day or monthrange(first.year, last_month)[1]))
    return datetime.combine(first, time.min), datetime.combine(last, time.max)


def _number(facet: Facet, value: Value) -> int | float:
    if isinstance(value, date):
        raise ValueError(value)
    if isinstance(value, str):
        text = fold(value)
        names = [name.casefold() for name in calendar_names(facet.part)]
        truths = grammar("table_answers")["truth"] if facet.kind is Kind.BOOLEAN else {}
        if text in names:
            return names.index(text) + 1
        if text in truths:
            return int(truths[text])
        try:
            return int(text.replace("-", "") if facet.part == "year_month" else text)
        except ValueError:
            value = float(text)
    if isinstance(value, float) and isnan(value):
        raise ValueError(value)
    return value
