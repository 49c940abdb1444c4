"""The body of a large CSV file, split into ``Fields`` by numpy.

The cells are those that the parser of small files would give. Where that is not certain, this
gives up, and that parser takes the file.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.reading.cells import look_up
from lmm_agent.tables.reading.dittos import quote_marks
from lmm_agent.tables.reading.fields import Fields
from lmm_agent.tables.reading.options import check_shape
from lmm_agent.tables.reading.threads import in_threads
from lmm_agent.tables.texts import places_of

_BLOCK = 1 << 20  # bytes at a time in a thread
_QUOTE, _NEWLINE, _SPACE = b'"\n '


def split(data: bytes, start: int, separator: str, width: int) -> Iterator[Fields] | None:
    """The columns of the UTF-8 lines from ``start`` on, which end in LF. Short rows are filled out.

    None if a row has more than ``width`` cells, or the quotes are not plain to read.
    """
    data = data if data.endswith(b"\n") else data + b"\n"
    quotes = (
        _quotes(data, start, separator) if data.find(b'"', start) >= 0 else np.empty(0, np.intp)
    )
    if quotes is None:
        return None
    blocks, rows = [], 0
    jobs = [(data, *block, ord(separator), width) for block in _blocks(data, start, quotes)]
    with closing(in_threads(_ends, jobs, len(data))) as found:
        for ends in found:
            if ends is None:
                return None
            blocks.append(ends)
            rows += ends.shape[1]
            check_shape(rows, width)
    return _columns(data, start, blocks, has_quotes=bool(len(quotes))) if blocks else None


def _columns(
    data: bytes, start: int, blocks: list[NDArray[np.int32]], *, has_quotes: bool
) -> Iterator[Fields]:
    before = np.concatenate([[start - 1], *(b[-1] for b in blocks)], dtype=np.int32)[:-1]
    for column in range(len(blocks[0])):
        after = np.concatenate([block[column] for block in blocks])
        if has_quotes and (is_quoted := _are_quoted(data, before, after)).any():
            yield Fields(data, before + is_quoted, after - is_quoted)
        else:
            yield Fields(data, before, after)
        before = after


def _are_quoted(data: bytes, before: NDArray[np.int32], after: NDArray[np.int32]) -> NDArray[Any]:
    firsts = look_up(np.frombuffer(data, np.uint8), before + 1)
    is_quoted: NDArray[np.bool_] = (firsts == _QUOTE) & (after > before)
    return is_quoted


def _blocks(
    data: bytes, start: int, quotes: NDArray[np.intp]
) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
    """Runs of whole rows, each with the places of its quotes."""
    last, passed = len(data), 0
    while start < last:
        end = data.index(b"\n", min(start + _BLOCK, last - 1)) + 1
        while (count := int(np.searchsorted(quotes, end))) % 2:
            end = data.index(b"\n", int(quotes[count])) + 1
        yield start, end, quotes[passed:count] - start
        start, passed = end, count


def _ends(
    data: bytes, start: int, end: int, quotes: NDArray[np.intp], separator: int, width: int
) -> NDArray[np.int32] | None:
    """For each column, where its cells end. One that a short row lacks ends with the row."""
    block = np.frombuffer(data, np.uint8, end - start, start)
    is_break = block == _NEWLINE
    is_end = is_break | (block == separator)
    if len(quotes):
        runs = np.diff(quotes, prepend=0, append=len(block))
        is_end &= np.repeat(np.arange(len(runs)) % 2 == 0, runs)
        is_break &= is_end
    ends = np.flatnonzero(is_end)
    rows = int(np.count_nonzero(is_break))
    if len(ends) != rows * width or not is_break[ends[width - 1 :: width]].all():
        lasts = np.flatnonzero(is_break[ends])
        firsts = np.concatenate([[0], lasts[:-1] + 1])
        if (lasts - firsts).max() >= width:
            return None
        check_shape(rows, width)
        ends = ends[np.minimum(firsts[:, None] + np.arange(width), lasts[:, None])]
    return np.add(ends.reshape(rows, width).T, start, dtype=np.int32, order="C", casting="unsafe")


def _quotes(data: bytes, start: int, separator: str) -> NDArray[np.intp] | None:
    """The places of the quotes that open and close, by turns. A doubled one does both."""
    array = np.frombuffer(data, np.uint8)
    quotes = places_of(_QUOTE, data, start)
    edges = _among(separator + '\n"')
    if not edges.take(array.take(quotes[::2] - 1)).all():
        if (kept := _without_strays(data, quotes.tolist(), ord(separator))) is None:
            return None
        quotes = np.array(kept, np.intp)
    opening, closing = quotes[::2], quotes[1::2]
    if len(opening) > len(closing) or not edges.take(array.take(closing + 1)).all():
        return None
    lone = opening[_among(separator + "\n ").take(array.take(opening + 1))]
    return None if _has_dittos(data, lone[array.take(lone - 1) != _QUOTE], separator) else quotes


def _without_strays(data: bytes, quotes: list[int], separator: int) -> list[int] | None:
    """A quote inside a cell that does not begin with one, as in 5" pipe, is just a character."""
    kept: list[int] = []
    for at in quotes:
        if len(kept) % 2 or data[at - 1] in (separator, _NEWLINE) or kept[-1:] == [at - 1]:
            kept.append(at)
            continue
        while data[at - 1] == _SPACE:
            at -= 1
        if data[at - 1] in (separator, _NEWLINE):  # it opens a cell, after spaces
            return None
    return kept


def _has_dittos(data: bytes, lone: NDArray[np.intp], separator: str) -> bool:
    """Whether one of these quotes is a whole cell."""
    end = 0
    for at in lone.tolist():
        if at > end:
            start, end = data.rfind(b"\n", 0, at) + 1, data.index(b"\n", at)
            if quote_marks(data[start:end].decode(), separator):
                return True
    return False


def _among(characters: str) -> NDArray[Any]:
    return np.isin(np.arange(256), list(characters.encode()))
