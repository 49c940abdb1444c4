"""``Texts``: many texts in one run of bytes, with no Python object for each until one is wanted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

MANY_TEXTS = 10_000
"""A column with more different texts keeps them as ``Texts``."""

BLOCK_ROWS = 1 << 14
"""Rows at a time, so that the work stays in the processor's cache."""

Grid = NDArray[np.uint8]

_BLOCK_BYTES = 1 << 18
_SHARE_DECODED_SINGLY = 0.1


class Texts(Sequence[str]):
    """``data`` has each text in UTF-8, and a NUL after it. Equal to the tuple of the same texts."""

    def __init__(self, data: bytes, lengths: NDArray[Any] | None = None) -> None:
        self.data = data
        self.lengths = np.diff(places_of(0, data), prepend=-1) - 1 if lengths is None else lengths
        self._all: tuple[str, ...] | None = None
        self._decoded = 0

    @classmethod
    def of(cls, texts: Sequence[str]) -> Texts | None:
        """None if one of them has a NUL."""
        if isinstance(texts, Texts):
            return texts
        joined = cls("\0".join([*texts, ""]).encode(errors="surrogatepass"))
        return joined if len(joined) == len(texts) else None

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        starts = np.zeros(len(self), np.intp)
        np.add(self.lengths[:-1], 1, out=starts[1:])
        return np.cumsum(starts, out=starts)

    def __len__(self) -> int:
        return len(self.lengths)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    def __getitem__(self, index: int | slice) -> str | tuple[str, ...]:
        if self._all is not None or self._decoded > _SHARE_DECODED_SINGLY * len(self):
            return self._texts()[index]
        if isinstance(index, slice):
            return tuple(map(self.__getitem__, range(len(self))[index]))
        self._decoded += 1
        start = self.starts.item(index)
        return self.data[start : start + self.lengths.item(index)].decode(errors="surrogatepass")

    def __iter__(self) -> Iterator[str]:
        if self._all is None:  # most loops over so many end at the first that does not fit
            yield from self[:1]
            yield from self._texts()[1:]
        else:
            yield from self._all

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and self._find(text) >= 0

    def __eq__(self, other: object) -> bool:
        return self.data == other.data if isinstance(other, Texts) else self._texts() == other

    def __hash__(self) -> int:
        return hash(self._texts())

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (self.data,)

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        at = self._find(value) if isinstance(value, str) else -1
        if at not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not among the texts")
        return at

    def isdisjoint(self, others: Iterable[str]) -> bool:
        return not any(text in self for text in others)

    def spliced(self, changes: dict[int, str | None]) -> Texts:
        """With other texts at a few places, or none."""
        view, end = memoryview(self.data), 0
        pieces: list[memoryview] = []
        for at, text in sorted(changes.items()):
            start = self.starts.item(at)
            pieces += view[end:start], memoryview(b"" if text is None else f"{text}\0".encode())
            end = start + self.lengths.item(at) + 1
        return Texts(b"".join([*pieces, view[end:]]))

    def _texts(self) -> tuple[str, ...]:
        if self._all is None:
            self._all = tuple(self.data.decode(errors="surrogatepass").split("\0")[:-1])
        return self._all

    def _find(self, text: str) -> int:
        wanted, array = text.encode(errors="surrogatepass"), np.frombuffer(self.data, np.uint8)
        tag = (len(wanted) % 256) << 8 | (wanted + b"\0")[0]
        rows = np.flatnonzero(self._tags == tag)
        rows = rows[self.lengths[rows] == len(wanted)]
        for at in range(len(wanted) - 1, 0, -1):  # texts that are numbered differ at their end
            rows = rows[array[self.starts[rows] + at] == wanted[at]] if len(rows) else rows
        return int(rows[0]) if len(rows) else -1

    @cached_property
    def _tags(self) -> NDArray[Any]:
        """Each text's length and first byte."""
        return self.lengths.astype(np.uint16) << 8 | np.frombuffer(self.data, np.uint8)[self.starts]


def among(texts: Iterable[Any], wanted: Iterable[str]) -> frozenset[str]:
    """Those of a few wanted texts that are there."""
    if isinstance(texts, Texts):
        return frozenset(text for text in wanted if text in texts)
    return frozenset(wanted).intersection(texts)


def places_of(byte: int, data: bytes, start: int = 0) -> NDArray[np.intp]:
    array, blocks = np.frombuffer(data, np.uint8), range(start, len(data), _BLOCK_BYTES)
    found = (np.flatnonzero(array[at : at + _BLOCK_BYTES] == byte) + at for at in blocks)
    return np.concatenate([np.empty(0, np.intp), *found])


def grid_of(data: bytes, starts: NDArray[Any], lengths: NDArray[Any], longest: int) -> Grid:
    """Runs of bytes as rows of whole 64-bit words: cut short, or filled out with NULs."""
    grid = blank_grid(len(starts), longest)
    for at in range(0, len(starts), BLOCK_ROWS):
        block = slice(at, at + BLOCK_ROWS)
        fill_grid(grid[block], data, starts[block], lengths[block])
    return grid


def blank_grid(rows: int, longest: int) -> Grid:
    return np.empty((rows, -(-longest // 8) * 8), np.uint8)


def fill_grid(grid: Grid, data: bytes, starts: NDArray[Any], lengths: NDArray[Any]) -> None:
    """As ``grid_of``, for one block of rows."""
    width, places = grid.shape[1], starts.astype(np.intp, copy=False)
    if places.max() + width > len(data):
        data, places = data[places.min() :] + bytes(width), places - places.min()
    windows = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    masks = _masks(width).take(lengths, mode="clip")
    np.bitwise_and(windows[places].view("<u8"), masks.view("<u8"), out=grid.view("<u8").ravel())


@lru_cache(maxsize=16)
def _masks(width: int) -> NDArray[np.void]:
    """For each length up to this width, a row that keeps so many bytes."""
    return (np.tri(width + 1, width, -1, dtype=np.uint8) * 0xFF).view(f"V{width}").ravel()


def beyond_ascii(data: bytes) -> str:
    """Each run of other characters, after the one before it. Raises if it is not UTF-8."""
    array, runs = np.frombuffer(data, np.uint8), []
    for at in range(0, len(data), _BLOCK_BYTES):
        is_kept = array[at : at + _BLOCK_BYTES + 1] > 127
        is_kept[:-1] |= is_kept[1:].copy()
        runs.append(array[at:].take(np.flatnonzero(is_kept[:_BLOCK_BYTES])).tobytes())
    return b"".join(runs).decode()
