"""Finding the header among the first rows of a grid that people laid out.

Columns of numbers and dates show where the data begins. The header is the fullest row of words
above that, joined with a row of group names over it or a row of units under it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median_high, median_low
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.tables.reading.cells import Written, means_empty, text_of, tidy, written
from lmm_agent.tables.reading.numerals import read_numeral
from lmm_agent.tables.reading.options import NotATableError, check_shape
from lmm_agent.tables.reading.timestamps import read_timestamp

HEAD_ROWS = 200
"""How many rows ``find_heading`` needs to see."""

_YEARS = range(1800, 2200)
_LONGEST_PREAMBLE = 15
_BRACKETED = re.compile(r"[(\[](.*)[)\]]")
_SAY_HEADER = "If that is wrong, give header_row (on the command line, --header-row)."

Row = list[Written]


@dataclass(frozen=True, slots=True)
class Heading:
    """The columns' ``names``, "" for none; the header's own ``rows``; where the ``body`` begins."""

    names: list[str]
    rows: list[Row]
    body: int
    notes: list[str]


def find_heading(head: Sequence[Sequence[Any]], header_row: int | None) -> Heading:
    """``header_row`` counts from 1, is 0 for no header, and None to have it found."""
    width = max(map(len, head), default=0)
    check_shape(0, width)
    rows = [tidy([*map(written, row), *[""] * (width - len(row))]) for row in head]
    if not any(map(_fill, rows)):
        raise NotATableError("it is empty")
    if header_row is None:
        return _Head(rows).heading()
    if header_row == 0:
        return Heading([], [], 0, [])
    if header_row > len(rows) or not _fill(rows[header_row - 1]):
        raise NotATableError(f"row {header_row:,} is empty, so it cannot be the header")
    return Heading(_names([rows[header_row - 1]]), [rows[header_row - 1]], header_row, [])


def is_value(cell: Written) -> bool:
    """Whether a cell is a number, a date or a truth value, as opposed to words."""
    if not isinstance(cell, str) or cell.lower() in wordlists.table("cells")["truth"]:
        return True
    numeral = read_numeral(cell)
    if numeral and (numeral.plain or cell.isdecimal() or (numeral.unit and " " in cell)):
        return True
    return read_timestamp(cell) is not None


def is_word(cell: Written) -> bool:
    return not means_empty(cell) and not is_value(cell)


def opens_remark(row: Row) -> bool:
    """Whether a row that is not empty begins as a footnote or a source line does."""
    return bool(_remark_opening().match(str(next(cell for cell in row if cell != ""))))


def typed_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold at least as many values as words."""
    filled = (
        [cell for cell in cells if not means_empty(cell)] for cells in zip(*rows, strict=True)
    )
    return [i for i, cells in enumerate(filled) if cells and _half_are_values(cells)]


def _half_are_values(cells: Row) -> bool:
    values = words = 0
    for cell, rows in Counter(cells).items():
        values, words = (values + rows, words) if is_value(cell) else (values, words + rows)
        if 2 * max(values, words - 1) >= len(cells):
            break
    return 2 * values >= len(cells)


def excerpt(row: Sequence[Any]) -> str:
    """Enough of a row to know it by, in quotes."""
    text = " ".join(" ".join(text_of(cell) for cell in row if cell is not None).split())
    return f'"{text}"' if len(text) <= 50 else f'"{text[:49]}…"'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class _Head:
    """The first rows of a grid, all of one width."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self._fills = [_fill(row) for row in rows]
        self._usual = median_high([fill for fill in self._fills if fill > 1] or [1])
        if self._fills.count(1) > 2 * sum(fill > 1 for fill in self._fills):
            self._usual = 1
        wide = [i for i, fill in enumerate(self._fills) if 2 * fill > self._usual]
        self._wide = [i for i in wide if not self._is_comment(i)]
        self._extent = median_low([_extent(rows[i]) for i in self._wide] or [0])
        typed = typed_columns([rows[i] for i in self._wide[len(self._wide) // 3 :]])
        # What a few long rows spill to the right of the header is no column.
        named = max(self._extent, *(_extent(rows[i]) for i in self._wide[:1] or [0]))
        self._typed = [column for column in typed if column < named] or typed

    def heading(self) -> Heading:
        main = self._main_row()
        if main is None:
            first = last = self._wide[0]
            notes = [f"No header was found, so the columns are numbered. {_SAY_HEADER}"]
        else:
            first = main - 1 if main and self._is_group_row(main - 1) else main
            last = main + 2 if self._is_subheader(main + 1) else main + 1
            notes = [f"Rows {first + 1} to {last} are read as one header."] * (last - first > 1)
        if above := [row for row in self._rows[:first] if _fill(row)]:
            notes.append(
                f"Left out {counted(len(above), 'row')} above the table, from {excerpt(above[0])}."
            )
        return Heading(_names(self._rows[first:last]), self._rows[first:last], last, notes)

    def _main_row(self) -> int | None:
        top = self._past_preamble()
        wide = [i for i in self._wide if i >= top]
        if not self._typed:
            return self._among_words(wide)
        start = next(
            (i for i in wide if self._fills[i] >= self._usual and self._is_data(i)), len(self._rows)
        )
        above = (i for i in range(top, start) if self._fills[i] and not self._is_comment(i))
        candidates = [i for i in above if not self._is_data(i)]
        # Over a single column, a title is as full as the header.
        in_order = candidates[::-1] if self._usual == 1 else candidates
        main = max(in_order, key=self._fills.__getitem__, default=None)
        if main is not None and 2 * self._fills[main] < self._usual and not self._covers(main):
            return None
        return main

    def _among_words(self, wide: list[int]) -> int:
        """With no values to go by, the first wide row, unless the next names what it does not."""
        first, below = wide[0], wide[0] + 1
        is_short = self._fills[first] < self._usual - 1 and below in wide
        return below if is_short and self._fills[below] >= self._usual else first

    def _past_preamble(self) -> int:
        """The row after details such as "Exported:, 2024-05-01" and an empty row, or else 0."""
        wide = self._wide
        for at, i in enumerate(wide[:_LONGEST_PREAMBLE][:-1]):
            if at and not self._fills[i - 1] and not self._is_data(i):
                before = max(self._fills[j] for j in wide[:at])
                are_pairs = before == 2 and self._covers(i) and all(map(self._is_detail, wide[:at]))
                if are_pairs or before < min(self._fills[i], self._usual):
                    return i
        return 0

    def _is_detail(self, i: int) -> bool:
        row = self._rows[i]
        return not self._is_data(i) or str(row[0]).endswith(":") or opens_remark(row)

    def _is_comment(self, i: int) -> bool:
        return str(self._rows[i][0]).startswith("# ") and self._fills[i] < self._usual

    def _covers(self, i: int) -> bool:
        """Whether the row has a word over every column of values."""
        return bool(self._typed) and all(is_word(self._rows[i][c]) for c in self._typed)

    def _is_data(self, i: int) -> bool:
        row, shift = self._rows[i], self._shift(i)
        columns = [c + shift if shift and is_word(row[c]) else c for c in self._typed]
        values = [c for c in columns if is_value(row[c])]
        words = sum(is_word(row[c]) for c in columns)
        return len(values) > words and not self._names_columns(i, values)

    def _shift(self, i: int) -> int:
        """How far a row runs on past a header just above it, as it does if a comma split a cell."""
        if not i or self._fills[i - 1] < self._usual or not self._covers(i - 1):
            return 0
        above = _extent(self._rows[i - 1])
        return max(_extent(self._rows[i]) - above, 0) if above >= self._extent else 0

    def _names_columns(self, i: int, columns: list[int]) -> bool:
        """Whether values head their columns: years or dates over other things, or 1, 2, 3."""
        cells = [self._rows[i][c] for c in columns]
        below = [row[c] for row in self._rows[i + 1 : i + 6] for c in columns if row[c] != ""]
        if all(map(is_period, cells)):
            return 2 * sum(map(is_period, below)) < len(below)
        texts = list(map(text_of, cells))
        runs = ([str(n + first) for n in range(len(cells))] for first in (0, 1))
        return len(cells) > 2 and len(cells) < self._fills[i] and texts in runs

    def _is_group_row(self, i: int) -> bool:
        """Whether the row gives names that the header below it lacks or repeats."""
        row, header = self._rows[i], self._rows[i + 1]
        named = [cell for cell in header if cell != ""]
        if self._fills[i] < 2:
            return False
        if any(cell == over and is_word(cell) for cell, over in zip(header, row, strict=True)):
            return True  # a name that is merged over both
        gaps = [c for c, cell in enumerate(header) if cell == "" and self._is_used(c, i + 2)]
        return len(set(named)) < len(named) or (bool(gaps) and all(row[c] != "" for c in gaps))

    def _is_used(self, column: int, start: int) -> bool:
        return any(row[column] != "" for row in self._rows[start:])

    def _is_subheader(self, i: int) -> bool:
        """Whether the row has words over the values, such as units, and labels no row itself."""
        if i + 1 >= len(self._rows):
            return False
        row, header = self._rows[i], self._rows[i - 1]
        filled = [c for c, cell in enumerate(row) if not means_empty(cell) and cell != header[c]]
        if not any(c in self._typed for c in filled) or any(is_value(row[c]) for c in filled):
            return False
        labels = [c for c in filled if c not in self._typed and header[c] != ""]
        if len(self._typed) > 1 and self._covers(i) and len(filled) >= self._usual:
            return len({row[c] for c in self._typed}) > 1  # not "Bob, absent, absent"
        if labels and not all(_BRACKETED.fullmatch(str(row[c])) for c in labels):
            return False
        # One word over one column, with nothing else to go by, may just be an odd cell.
        return len(filled) > 1 or self._usual > 1


@cache
def _remark_opening() -> re.Pattern[str]:
    words = wordlists.table("cells")["rows"]
    label, opening = ("|".join(words[key]) for key in ("remark_labels", "remark_openings"))
    return re.compile(
        r"[*†‡©¹²³]|# |___|\(?\d+ rows?\b|[(\[]?\w[)\]] "
        rf"|(?i:{label})(?: \d+)? ?:|(?:{label})$|(?i:{opening})\b"
    )


def _fill(row: Row) -> int:
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return max((at for at, cell in enumerate(row, start=1) if cell != ""), default=0)


def is_period(cell: Written) -> bool:
    """Whether a cell is a year or a date."""
    text = text_of(cell)
    is_year = len(text) == 4 and text.isdecimal() and int(text) in _YEARS
    return is_year or read_timestamp(cell) is not None


def _names(rows: list[Row]) -> list[str]:
    """One name for each column. A group's name reaches right, over the names below it."""
    texts = [[" ".join(text_of(cell).split()) for cell in row] for row in rows]
    names = texts[0] if texts else []
    for lower in texts[1:]:
        joined, group = [], ""
        for upper, own in zip(names, lower, strict=True):
            group = upper or (group if own else "")
            inner = match[1] if (match := _BRACKETED.fullmatch(own)) else own
            is_new = inner != group and not means_empty(inner)
            joined.append(f"{group} ({inner})" if group and is_new else group or inner)
        names = joined
    return names
