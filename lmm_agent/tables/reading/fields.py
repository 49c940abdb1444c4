"""``Fields``: the cells of a column as places in a file's bytes, with no Python object for each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Rows
from lmm_agent.tables.reading.cells import Cells, encode, tidy
from lmm_agent.tables.reading.factorizing import BLOCK_ROWS, sampled

_WIDEST = 64  # bytes of a cell in a grid
_END, _LONG = 0xFF, 0xFE  # UTF-8 has neither
_END_AS_NUL = bytes(range(_END)) + b"\0"

Grid = NDArray[np.uint8]


@dataclass(frozen=True, slots=True, eq=False)
class Fields:
    """Row ``i`` has ``lengths[i]`` bytes from ``starts[i]``, inside its quotes if it has any.

    ``data`` is UTF-8 with no NUL, and ends in a line break.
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
        return self._texts(self._joined())

    def _joined(self) -> bytes:
        """The cells, with a NUL after each."""
        if (longest := int(self.lengths.max(initial=0))) < _WIDEST:
            grid = self._bytes(longest + 1)
            grid[:, -1] = _END
            return grid.tobytes().translate(_END_AS_NUL, b"\0")
        places = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return b"\0".join([*[self.data[start:end] for start, end in places], b""])

    def _texts(self, joined: bytes) -> list[str]:
        texts = joined.decode().split("\0")
        texts.pop()
        if b'"' not in joined:
            return texts
        quoted = (np.frombuffer(self.data, np.uint8)[self.starts - 1] == ord('"')).tolist()
        return [t.replace('""', '"') if q else t for t, q in zip(texts, quoted, strict=True)]

    def cells(self, codes: NDArray[np.int32], firsts: NDArray[np.intp], width: int) -> Cells:
        """From what ``factorize`` gave for a ``grid`` of this width."""
        distinct = self if len(firsts) == len(self) else self.take(firsts)
        joined = distinct._joined()
        texts = distinct._texts(joined)
        if distinct.lengths.max(initial=0) > width:
            merged, texts = encode(texts)
            codes = merged[codes]
        if b'"' in joined:  # "a""b" and a"b are the same text
            return Cells(codes, tidy(texts))
        tidied = texts if joined.isascii() and not _is_padded(joined) else tidy(texts)
        return Cells(codes, tidied, is_set=tidied is texts or tidied == texts)

    def _bytes(self, longest: int) -> Grid:
        width = -(-longest // 8) * 8
        kind = np.dtype("<u8" if width == 8 else f"V{width}")
        masks = (np.tri(width + 1, width, -1, dtype=np.uint8) * 0xFF).view(kind).ravel()
        grid = np.empty((len(self), width), np.uint8)
        for at in range(0, len(self), BLOCK_ROWS):
            block = slice(at, at + BLOCK_ROWS)
            data, starts = self.data, self.starts[block].astype(np.intp)
            if starts.max() + width > len(data):
                data, starts = data[starts.min() :] + bytes(width), starts - starts.min()
            windows = np.ndarray(len(data) - width + 1, kind, data, strides=(1,))
            mask = masks.take(self.lengths[block], mode="clip").view("<u8")
            np.bitwise_and(windows[starts].view("<u8"), mask, out=grid[block].view("<u8").ravel())
        return grid


def _is_padded(joined: bytes) -> bool:
    """Whether white space is at the edge of a cell."""
    array = np.frombuffer(joined, np.uint8)
    is_end = array == 0
    is_blank = (array <= ord(" ")) ^ is_end
    pairs = (is_blank[1:] & is_end[:-1]) | (is_blank[:-1] & is_end[1:])
    return bool(is_blank[:1].any() or pairs.any())
