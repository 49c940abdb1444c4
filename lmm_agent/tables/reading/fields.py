"""``Fields``: the cells of a column as places in a file's bytes, with no Python object for each."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Rows
from lmm_agent.tables.reading.cells import Cells, encode, tidy
from lmm_agent.tables.reading.factorizing import factorize, sampled
from lmm_agent.tables.texts import (
    BLOCK_ROWS,
    MANY_TEXTS,
    Grid,
    Texts,
    beyond_ascii,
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


@dataclass(frozen=True, slots=True, eq=False)
class Fields:
    """Row ``i`` has ``lengths[i]`` bytes from ``starts[i]``, inside its quotes if it has any.

    ``data`` is UTF-8, and no cell has a NUL or ends the data.
    """

    data: bytes
    starts: NDArray[Any]
    lengths: NDArray[Any]

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Rows) -> Fields:
        return Fields(self.data, self.starts[rows], self.lengths[rows])

    def are_long(self) -> bool:
        """Whether so many are too long for a ``grid`` that it would save nothing."""
        return bool((sampled(self.lengths) > _WIDEST).mean() > 0.25)

    def grid(self) -> Grid:
        """Each cell as a row of bytes, filled out with NULs. An unusually long one equals none."""
        sample = sampled(self.lengths)
        grid = self._bytes(int(sample[sample <= _WIDEST].max(initial=1)))
        if self.lengths.max(initial=0) > grid.shape[1]:
            long = np.flatnonzero(self.lengths > grid.shape[1])
            grid[long] = 0
            grid.view("<u8")[long, 0] = long << 8 | _LONG
        return grid

    def texts(self) -> list[str]:
        """The cells as a CSV parser gives them."""
        joined = self._joined()
        texts = joined.decode().split("\0")
        texts.pop()
        if b'"' not in joined:
            return texts
        quoted = (np.frombuffer(self.data, np.uint8)[self.starts - 1] == _QUOTE).tolist()
        return [t.replace('""', '"') if q else t for t, q in zip(texts, quoted, strict=True)]

    def cells(self, grid: Grid | None = None, encoded: Encoded | None = None) -> Cells:
        """The cells, tidied. The ``grid`` and its encoding save time, if they are at hand."""
        codes, firsts = self._encoded(grid, encoded)
        distinct = self if len(firsts) == len(self) else self.take(firsts)
        if len(distinct) > MANY_TEXTS and (many := distinct._as_texts()):
            return Cells(codes if many[0] is None else many[0].take(codes), many[1], is_set=True)
        merged, texts = encode(tidy(distinct.texts()))
        return Cells(codes if len(texts) == len(merged) else merged.take(codes), texts, is_set=True)

    def _encoded(self, grid: Grid | None = None, encoded: Encoded | None = None) -> Encoded:
        if grid is None and self.are_long():
            earliest, long = np.arange(len(self)), np.arange(len(self))
        else:
            grid = self.grid() if grid is None else grid
            codes, firsts = encoded or factorize(grid)
            if self.lengths.max(initial=0) <= grid.shape[1]:
                return codes, firsts
            earliest, long = firsts.take(codes), np.flatnonzero(self.lengths > grid.shape[1])
        sizes = np.minimum(self.lengths[long], _WIDEST_BY_LENGTH) // _LENGTHS_ALIKE
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            rows = long[sizes == size]
            earliest[rows] = rows[self.take(rows)._earliest()]
        firsts = np.flatnonzero(is_first := earliest == np.arange(len(self)))
        return (np.cumsum(is_first, dtype=np.int32) - 1).take(earliest), firsts

    def _earliest(self) -> NDArray[np.intp]:
        """For each row, the first that has the same bytes."""
        if (longest := int(self.lengths.max())) < _WIDEST_BY_LENGTH:
            codes, firsts = factorize(self._bytes(max(longest, 1)))
            return firsts.take(codes)
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(cell, at) for at, cell in enumerate(self._slices())])

    def _as_texts(self) -> tuple[NDArray[np.int32] | None, Texts] | None:
        """These distinct cells, tidied, and new codes if some were. None if many need tidying."""
        texts = Texts(self._joined(), self.lengths)
        if not len(odd := _untidy(texts)):
            return None, texts
        if len(odd) > _SHARE_MENDED * len(self):
            return None
        texts = texts.spliced(dict(zip(odd.tolist(), tidy(self.take(odd).texts()), strict=True)))
        mended = Fields(texts.data, texts.starts, texts.lengths)
        codes, firsts = mended._encoded()
        if len(firsts) < len(texts):
            mended = mended.take(firsts)
            texts = Texts(mended._joined(), mended.lengths)
        return codes, texts

    def _joined(self) -> bytes:
        """The cells, with a NUL after each."""
        blocks = (self.take(slice(at, at + BLOCK_ROWS)) for at in range(0, len(self), BLOCK_ROWS))
        return b"".join([block._joined_at_once() for block in blocks])

    def _joined_at_once(self) -> bytes:
        longest = int(self.lengths.max())
        if longest >= _WIDEST:
            return self._masked() or b"\0".join([*self._slices(), b""])
        grid = self._bytes(longest + 1)
        if self.lengths.min() == longest:
            return np.ndarray(len(self), f"V{longest + 1}", grid, 0, grid.strides[:1]).tobytes()
        grid[:, -1] = _END
        return grid.tobytes().translate(_END_AS_NUL, b"\0")

    def _masked(self) -> bytes | None:
        """As ``_joined``, for cells that are in order and fill much of the data."""
        ends = self.starts + self.lengths + 1
        runs = np.diff(np.column_stack([self.starts, ends]).ravel())
        if runs.min() < 0 or runs.sum() > 3 * self.lengths.sum():
            return None
        span = np.frombuffer(self.data, np.uint8)[self.starts[0] : ends[-1]]
        joined: NDArray[np.uint8] = span[np.repeat(np.arange(len(runs)) % 2 == 0, runs)]
        joined[np.cumsum(self.lengths + 1) - 1] = 0
        return joined.tobytes()

    def _slices(self) -> list[bytes]:
        data, ends = self.data, (self.starts + self.lengths).tolist()
        return [data[start:end] for start, end in zip(self.starts.tolist(), ends, strict=True)]

    def _bytes(self, longest: int) -> Grid:
        return grid_of(self.data, self.starts, self.lengths, longest)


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
