"""Telling the rows of data from what else lies under a header. All that goes is noted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.reading.assembly import Doubt, Sheet
from lmm_agent.tables.reading.cells import Cells, Raw
from lmm_agent.tables.reading.heading import (
    Heading,
    Row,
    counted,
    excerpt,
    is_value,
    is_word,
    opens_remark,
    typed_columns,
)

_TAIL_ROWS = 100
_SENTENCE_WORDS = 4


def sheet_under(
    heading: Heading,
    raws: list[Raw],
    *,
    name: str = "",
    foreign: bool = False,
    doubts: Mapping[int, Doubt] | None = None,
) -> Sheet:
    """The data among the columns that were read from ``heading.body`` on."""
    names = heading.names + [""] * (len(raws) - len(heading.names))
    filled = [raw.present for raw in raws]
    keep = np.logical_or.reduce(filled)
    notes = list(heading.notes)

    repeats = _repeats_of(heading, raws) & keep
    if repeats.any():
        notes.append(f"Left out {counted(int(repeats.sum()), 'row')} in which the header repeats.")
    keep &= ~repeats

    if found := _next_table(raws, keep, repeats):
        start, header = found
        notes.append(
            f"Left out {counted(int(keep[start:].sum()), 'row')} of another table. To read that "
            f"one, give header_row={header + heading.body + 1} (or --header-row)."
        )
        keep[start:] = False

    tail = np.flatnonzero(keep)[-_TAIL_ROWS:]
    if remarks := _Tail(tail.tolist(), _rows(raws, tail)).remarks():
        keep[tail[-len(remarks) :]] = False
        notes.append(
            f"Left out {counted(len(remarks), 'row')} below the table, from {excerpt(remarks[0])}."
        )

    kept = np.flatnonzero(keep)
    if len(kept) and (gaps := int((~keep & ~repeats)[kept[0] : kept[-1]].sum())):
        notes.append(f"Left out {counted(gaps, 'empty row')}.")
    numbers = kept + heading.body + 1
    used = [c for c, title in enumerate(names) if title or (filled[c] & keep).any()]
    last_named = max((c for c in used if names[c]), default=len(names))
    if beyond := [filled[c][kept] for c in used if c > last_named]:
        notes += _overflow_note(numbers[np.logical_or.reduce(beyond)], len(kept))
    columns = [raws[c] if keep.all() else raws[c].take(kept) for c in used]
    kept_doubts = {at: doubts[c] for at, c in enumerate(used) if doubts and c in doubts}
    return Sheet([names[c] for c in used], columns, name, notes, numbers, foreign, kept_doubts)


def _overflow_note(rows: NDArray[np.intp], total: int) -> list[str]:
    """A separator inside a cell with no quotes shifts the rest of its row to the right."""
    if len(rows) == total > 1:
        return ["The rows have more cells than the header has names. Check what each column holds."]
    return [
        f"Cells lie beyond the header in {counted(len(rows), 'row')}, first in row {rows[0]:,}. "
        "If a separator stands unquoted in a cell, the cells after it are in the wrong columns."
    ]


def _repeats_of(heading: Heading, raws: list[Raw]) -> NDArray[np.bool_]:
    """Rows that say the header again, as where pages or files were joined."""
    repeats = np.zeros(len(raws[0]), dtype=bool)
    for row in heading.rows:
        named = [(cell, raw) for cell, raw in zip(row, raws, strict=False) if cell != ""]
        named.sort(key=lambda pair: len(getattr(pair[1], "distinct", ())))  # the quickest first
        if len(named) > 1 and all(isinstance(r, Cells) and c in r.distinct for c, r in named):
            repeats |= np.logical_and.reduce(
                [raw.holds(cell) for cell, raw in named if isinstance(raw, Cells)]
            )
    return repeats


def _next_table(
    raws: list[Raw], keep: NDArray[np.bool_], repeats: NDArray[np.bool_]
) -> tuple[int, int] | None:
    """Where another table starts, and its header: after the first gap, words where values were."""
    if keep.all():
        return None
    kept = np.flatnonzero(keep)
    gaps = np.flatnonzero(np.diff(kept) > 1) + 1
    if not len(gaps) or gaps[0] < 2 or repeats[kept[gaps[0] - 1] : kept[gaps[0]]].any():
        return None
    typed = typed_columns(_rows(raws, kept[: gaps[0]][-_TAIL_ROWS:]))
    places = kept[gaps[0] :][:_TAIL_ROWS]
    rows = _rows(raws, places)
    at = int(len(rows[0]) - rows[0].count("") == 1)  # under a title
    if len(rows) < at + 3 or not typed:
        return None
    names = [cell for cell in rows[at] if cell != ""]
    is_header = len(names) > 1 and all(map(is_word, names)) and any(rows[at][c] for c in typed)
    is_new = not any(cell in names for row in rows[at + 1 :] for cell in row)
    has_values = any(map(is_value, rows[at + 1]))
    return (int(places[0]), int(places[at])) if is_header and is_new and has_values else None


def _rows(raws: list[Raw], rows: NDArray[np.intp]) -> list[Row]:
    columns = (["" if cell is None else cell for cell in raw.plain(rows)] for raw in raws)
    return [list(row) for row in zip(*columns, strict=True)]


@dataclass(frozen=True, slots=True)
class _Tail:
    """The last rows that are not empty, and their places in the body."""

    places: list[int]
    rows: list[Row]

    def remarks(self) -> list[Row]:
        """The footnotes. A thin last row is data unless something shows that it is not."""
        if len(self.rows) < 2:
            return []
        fills = [len(row) - row.count("") for row in self.rows]
        usual = median_high([fill for fill in fills if fill > 1] or [1])
        typed = typed_columns([r for r, f in zip(self.rows, fills, strict=True) if 2 * f > usual])
        start = len(self.rows)
        while start > 1 and _is_thin(self.rows[start - 1], fills[start - 1], usual, typed):
            start -= 1
        spaced = self.places[start - 1] - self.places[0] >= start
        for at in range(start, len(self.rows)):
            after_gap = self.places[at] - self.places[at - 1] > 1 and not spaced and usual > 1
            if after_gap or opens_remark(self.rows[at]):
                return self.rows[at:]
        data, thin = self.rows[:start], self.rows[start:]
        return thin if usual > 1 and any(_is_prose(row, data, typed) for row in thin) else []


def _is_thin(row: Row, fill: int, usual: int, typed: list[int]) -> bool:
    has_values = any(is_value(row[c]) for c in typed)
    if opens_remark(row):
        return fill < usual or (bool(typed) and not has_values)
    return 2 * fill <= usual and not has_values


def _is_prose(row: Row, data: list[Row], typed: list[int]) -> bool:
    """Whether words stand where no row of data would have them, or run on as none does."""
    if (row[0] == "" or 0 in typed) and any(is_word(row[c]) for c in typed):
        return True
    words = len(str(row[0]).split())
    return words >= _SENTENCE_WORDS and words > 1 + max(len(str(r[0]).split()) for r in data)
