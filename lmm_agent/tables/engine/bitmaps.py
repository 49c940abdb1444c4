"""Sets of row numbers as roaring bitmaps, and the way between them and numpy."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

Rows = AbstractBitMap
"""Row numbers, counted from 0. Bitmaps are shared, so nobody changes one that they were given."""

NO_ROWS = FrozenBitMap()

# From roaring's portable format, in its form without run containers.
_COOKIE = 12346
_CONTAINER_ROWS = 1 << 16
_MOST_IN_ARRAY = 4096


def span(start: int, stop: int) -> Rows:
    """The rows from ``start`` up to ``stop``."""
    return BitMap(range(start, stop))


def numbers_of(rows: Rows) -> NDArray[np.intp]:
    """The row numbers, ascending."""
    return np.frombuffer(rows.to_array(), dtype=np.uint32).astype(np.intp)


def from_mask(mask: NDArray[np.bool_]) -> Rows:
    """The rows at which ``mask`` is true.

    Packed bits are what a dense container holds, so writing the serialised form and loading it
    is many times quicker than adding the rows one by one.
    """
    heads, bodies = [], []
    for key, start in enumerate(range(0, len(mask), _CONTAINER_ROWS)):
        block = mask[start : start + _CONTAINER_ROWS]
        count = np.count_nonzero(block)
        if count > _MOST_IN_ARRAY:
            body = np.packbits(block, bitorder="little").tobytes()
            bodies.append(body.ljust(_CONTAINER_ROWS // 8, b"\0"))
        elif count:
            bodies.append(np.flatnonzero(block).astype("<u2").tobytes())
        else:
            continue
        heads.append(struct.pack("<HH", key, count - 1))
    offsets, offset = [], 8 + 8 * len(bodies)
    for body in bodies:
        offsets.append(struct.pack("<I", offset))
        offset += len(body)
    opening = struct.pack("<II", _COOKIE, len(bodies))
    return FrozenBitMap.deserialize(b"".join([opening, *heads, *offsets, *bodies]))


@dataclass(frozen=True, slots=True)
class BitSlices:
    """A bit-sliced index (O'Neil and Quass, 1997): for each bit of a code, the rows that lack it.

    A million different codes cost twenty bitmaps, and a comparison is one operation on each.
    """

    zeros: tuple[Rows, ...]
    everything: Rows

    @classmethod
    def of(cls, codes: NDArray[Any], greatest: int) -> BitSlices:
        """Index codes that run from 0 to ``greatest``."""
        zeros = (from_mask(codes & (1 << bit) == 0) for bit in range(greatest.bit_length()))
        return cls(tuple(zeros), span(0, len(codes)))

    def equal(self, code: int) -> Rows:
        """The rows with this code."""
        rows = self.everything
        for bit, zeros in enumerate(self.zeros):
            rows = rows - zeros if code >> bit & 1 else rows & zeros
        return rows

    def below(self, code: int) -> Rows:
        """The rows with a smaller code."""
        rows = BitMap()
        for bit, zeros in enumerate(self.zeros):
            if code >> bit & 1:
                rows |= zeros
            else:
                rows &= zeros
        return rows
