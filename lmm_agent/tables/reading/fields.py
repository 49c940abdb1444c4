"""``Fields``: the cells of a column as places in a file's bytes, with no Python object for each."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Rows
from lmm_agent.tables.reading.cells import Cells, encode, tidy
from lmm_agent.tables.reading.factorizing import factorize, sampling
from lmm_agent.tables.reading.threads import THREAD_ROWS
from lmm_agent.tables.texts import (
    BLOCK_ROWS,
    MANY_TEXTS,
    Grid,
    Texts,
    beyond_ascii,
    blank_grid,
    fill_grid,
    grid_of,
    places_of,
)

_WIDEST = 64  # bytes of a cell in a grid
_WIDEST_BY_LENGTH = 1024  # in a grid of those that are about as long
_LENGTHS_ALIKE = 32
_END, _LONG = 0xFF, 0xFE  # UTF-8 has neither
_END_AS_NUL = bytes(range(_END)) + b"\0"
_QUOTE = ord('"')
_SHARE_MENDED = 0.1

Encoded = tuple[NDArray[np.int32], NDArray[np.intp]]
"""Each row's code, and each code's first row."""


@dataclass(frozen=True, eq=False)
class Fields:
    """Row ``i`` lies between ``before[i]`` and ``after[i]``, and is empty if they are equal.

    ``data`` is UTF-8, and no cell has a NUL. A cell's own quotes are its bounds.
    """

    data: bytes
    before: NDArray[Any]
    after: NDArray[Any]

    def __len__(self) -> int:
        return len(self.before)

    @cached_property
    def starts(self) -> NDArray[Any]:
        starts: NDArray[Any] = self.before + 1
        return starts

    @cached_property
    def lengths(self) -> NDArray[Any]:
        lengths: NDArray[Any] = self.after - self.starts
        return lengths if lengths.min(initial=0) >= 0 else np.maximum(lengths, 0)

    def take(self, rows: Rows) -> Fields:
        return Fields(self.data, self.before[rows], self.after[rows])

    def usual_length(self) -> int | None:
        """That which a grid should hold, or None if so many are long that it would save nothing."""
        sample = self.take(sampling(len(self))).lengths
        if (sample > _WIDEST).mean() > 0.25:
            return None
        return int(sample[sample <= _WIDEST].max(initial=1))

    def grid(self) -> Grid | None:
        """Each cell as a row of bytes, filled out with NULs. An unusually long one equals none."""
        if not (length := self.usual_length()):
            return None
        grid = blank_grid(len(self), length)
        for at in range(0, len(self), THREAD_ROWS):
            block = slice(at, at + THREAD_ROWS)
            _fill(grid[block], self.take(block), at)
        return grid

    def texts(self) -> list[str]:
        """The cells as a CSV parser gives them."""
        joined = _joined(self)
        texts = joined.decode().split("\0")
        texts.pop()
        if b'"' not in joined:
            return texts
        quoted = (np.frombuffer(self.data, np.uint8)[self.before] == _QUOTE).tolist()
        return [t.replace('""', '"') if q else t for t, q in zip(texts, quoted, strict=True)]

    def cells(self, grid: Grid | None = None, encoded: Encoded | None = None) -> Cells:
        """The cells, tidied. The ``grid`` and its encoding save time, if they are at hand."""
        codes, firsts = _encoded(self, grid, encoded)
        distinct = self if len(firsts) == len(self) else self.take(firsts)
        if len(distinct) > MANY_TEXTS and (many := _as_texts(distinct)):
            return Cells(codes if many[0] is None else many[0].take(codes), many[1], is_set=True)
        merged, texts = encode(tidy(distinct.texts()))
        return Cells(codes if len(texts) == len(merged) else merged.take(codes), texts, is_set=True)


def _encoded(fields: Fields, grid: Grid | None = None, encoded: Encoded | None = None) -> Encoded:
    grid = fields.grid() if grid is None else grid
    if grid is None:
        earliest, long = np.arange(len(fields)), np.arange(len(fields))
    else:
        codes, firsts = encoded or factorize(grid)
        is_long = grid[:, 0][firsts] == _LONG
        if not is_long.any():
            return codes, firsts
        earliest, long = firsts.take(codes), firsts[is_long]
    sizes = np.minimum(fields.lengths[long], _WIDEST_BY_LENGTH) // _LENGTHS_ALIKE
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = long[sizes == size]
        earliest[rows] = rows[_earliest(fields.take(rows))]
    firsts = np.flatnonzero(is_first := earliest == np.arange(len(fields)))
    return (np.cumsum(is_first, dtype=np.int32) - 1).take(earliest), firsts


def _earliest(fields: Fields) -> NDArray[np.intp]:
    """For each row, the first that has the same bytes."""
    if (longest := int(fields.lengths.max())) < _WIDEST_BY_LENGTH:
        codes, firsts = factorize(_grid(fields, max(longest, 1)))
        return firsts.take(codes)
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(cell, at) for at, cell in enumerate(_slices(fields))])


def _as_texts(fields: Fields) -> tuple[NDArray[np.int32] | None, Texts] | None:
    """These distinct cells, tidied, and new codes if some were. None if many need tidying."""
    texts = Texts(_joined(fields), fields.lengths)
    if not len(odd := _untidy(texts)):
        return None, texts
    if len(odd) > _SHARE_MENDED * len(fields):
        return None
    texts = texts.spliced(dict(zip(odd.tolist(), tidy(fields.take(odd).texts()), strict=True)))
    mended = Fields(texts.data, texts.starts - 1, texts.starts + texts.lengths)
    codes, firsts = _encoded(mended)
    if len(firsts) < len(texts):
        mended = mended.take(firsts)
        texts = Texts(_joined(mended), mended.lengths)
    return codes, texts


def _joined(fields: Fields) -> bytes:
    """The cells, with a NUL after each."""
    blocks = (fields.take(slice(at, at + BLOCK_ROWS)) for at in range(0, len(fields), BLOCK_ROWS))
    return b"".join([_joined_at_once(block) for block in blocks])


def _joined_at_once(fields: Fields) -> bytes:
    longest = int(fields.lengths.max())
    if longest >= _WIDEST:
        return _masked(fields) or b"\0".join([*_slices(fields), b""])
    grid = _grid(fields, longest + 1)
    if fields.lengths.min() == longest:
        return np.ndarray(len(fields), f"V{longest + 1}", grid, 0, grid.strides[:1]).tobytes()
    grid[:, -1] = _END
    return grid.tobytes().translate(_END_AS_NUL, b"\0")


def _masked(fields: Fields) -> bytes | None:
    """As ``_joined``, for cells that are in order and fill much of the data."""
    ends = fields.starts + fields.lengths + 1
    runs = np.diff(np.column_stack([fields.starts, ends]).ravel())
    if runs.min() < 0 or runs.sum() > 3 * fields.lengths.sum():
        return None
    span = np.frombuffer(fields.data, np.uint8)[fields.starts[0] : ends[-1]]
    joined: NDArray[np.uint8] = span[np.repeat(np.arange(len(runs)) % 2 == 0, runs)]
    joined[np.cumsum(fields.lengths + 1) - 1] = 0
    return joined.tobytes()


def _slices(fields: Fields) -> list[bytes]:
    data, ends = fields.data, (fields.starts + fields.lengths).tolist()
    return [data[start:end] for start, end in zip(fields.starts.tolist(), ends, strict=True)]


def _grid(fields: Fields, longest: int) -> Grid:
    return grid_of(fields.data, fields.starts, fields.lengths, longest)


def _fill(grid: Grid, fields: Fields, first_row: int) -> None:
    fill_grid(grid, fields.data, fields.starts, fields.lengths)
    if fields.lengths.max() > grid.shape[1]:
        long = np.flatnonzero(fields.lengths > grid.shape[1])
        grid[long] = 0
        grid.view("<u8")[long, 0] = (long + first_row) << 8 | _LONG


def _untidy(texts: Texts) -> NDArray[np.intp]:
    """Those that have a quote, or that ``tidy`` may change."""
    array, starts = np.frombuffer(texts.data, np.uint8), texts.starts
    is_odd = np.minimum(array.take(starts), array.take(starts + texts.lengths - 1)) <= ord(" ")
    is_odd &= texts.lengths > 0
    places = [places_of(_QUOTE, texts.data)] if b'"' in texts.data else []
    if not texts.data.isascii():
        places += (places_of(lead, texts.data) for lead in _untidy_leads(beyond_ascii(texts.data)))
    for found in places:
        is_odd[np.searchsorted(starts, found, "right") - 1] = True
    return np.flatnonzero(is_odd)


def _untidy_leads(runs: str) -> set[int]:
    """The first bytes of the characters that ``tidy`` may change, among some beyond ASCII."""
    codes = np.frombuffer(runs.encode("utf-32-le"), "<u4")
    chars = [*map(chr, np.flatnonzero(np.bincount(codes)[128:]) + 128)]
    if unicodedata.is_normalized("NFC", runs):
        chars = [char for char in chars if tidy([char]) != [char]]
    return {char.encode()[0] for char in chars}
