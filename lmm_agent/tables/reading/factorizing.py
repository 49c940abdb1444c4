"""Dictionary encoding of a grid of bytes, by hash tables made of numpy arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 1 << 14
"""Rows at a time, so that the work stays in the processor's cache."""

_SAMPLED = 2_000
_TABLE_BITS = 16
_MIXER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, as in Fibonacci hashing


def sampled(values: NDArray[Any]) -> NDArray[Any]:
    """A few thousand, evenly spaced."""
    return values[:: len(values) // _SAMPLED | 1]


def factorize(grid: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """As ``encode``, for rows of whole 64-bit words: each one's code, and each code's first row."""
    words = grid.view("<u8")
    if len(words) < 4 * BLOCK_ROWS:
        return _factorized(words)
    sample = np.ascontiguousarray(words[:: len(words) // BLOCK_ROWS | 1])
    known = sample[_factorized(sample)[1]]
    if 2 * len(known) > len(sample):
        return _factorized(words)
    codes = _looked_up(words, known)
    new = np.flatnonzero(codes < 0)
    others, firsts = _factorized(words.take(new, axis=0))
    codes[new] = others + len(known)
    earliest = np.concatenate([np.full(len(known), len(words)), new[firsts]])
    for at in range(0, len(words), BLOCK_ROWS):  # a few categories are all in the first block
        block = codes[at : at + BLOCK_ROWS]
        np.minimum.at(earliest, block, np.arange(at, at + len(block)))
        if earliest.max() < len(words):
            break
    order = np.argsort(earliest)[: np.count_nonzero(earliest < len(words))]
    ranks = np.empty(len(earliest), np.int32)
    ranks[order] = np.arange(len(order))
    for at in range(0, len(words), BLOCK_ROWS):
        codes[at : at + BLOCK_ROWS] = ranks.take(codes[at : at + BLOCK_ROWS])
    return codes, earliest[order]


def _looked_up(words: NDArray[np.uint64], known: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Each row's place among the known ones. It is -1 for others, and for some that collide."""
    shift = np.uint64(64 - _TABLE_BITS)
    table, codes = np.zeros(1 << _TABLE_BITS, np.intp), np.empty(len(words), np.int32)
    table[_hashes(known, _MIXER) >> shift] = np.arange(len(known))
    for at in range(0, len(words), BLOCK_ROWS):
        block = words[at : at + BLOCK_ROWS]
        found = table.take((_hashes(block, _MIXER) >> shift).view(np.int64))
        found[_differ(known.take(found, axis=0), block)] = -1
        codes[at : at + BLOCK_ROWS] = found
    return codes


def _factorized(words: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    rows = np.arange(len(words), dtype=np.int32)
    hashes = _hashes(words, _MIXER)
    if _are_distinct(sampled(hashes)) and _are_distinct(hashes):
        return rows, rows.astype(np.intp)
    firsts, wrong = _first_alike(words, hashes, rows)
    left, salt = np.flatnonzero(wrong), _MIXER
    while len(left):  # the rows that shared a slot with an earlier, different one try again
        salt = salt * _MIXER % 2**64
        rest = words.take(left, axis=0)
        found, wrong = _first_alike(rest, _hashes(rest, salt), rows[: len(left)])
        firsts[left] = left[found]
        left = left[wrong]
    distinct = np.flatnonzero(firsts == rows)
    ranks = np.empty(len(rows), np.int32)
    ranks[distinct] = rows[: len(distinct)]
    return ranks.take(firsts), distinct


def _hashes(words: NDArray[np.uint64], salt: int) -> NDArray[np.uint64]:
    hashes = words[:, 0] * np.uint64(salt)
    for word in words.T[1:]:
        hashes ^= hashes >> np.uint64(32)
        hashes += word
        hashes *= np.uint64(salt)
    return hashes


def _are_distinct(hashes: NDArray[np.uint64]) -> bool:
    ordered = np.sort(hashes)
    return not (ordered[1:] == ordered[:-1]).any()


def _first_alike(
    words: NDArray[np.uint64], hashes: NDArray[np.uint64], rows: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The first row in each row's slot of a hash table, and whether it is a different one."""
    bits = len(rows).bit_length() + 1
    hashes >>= np.uint64(64 - bits)
    slots, table = hashes.view(np.int64), np.empty(1 << bits, np.int32)
    table[slots[::-1]] = rows[::-1]  # the last write stays
    firsts = table.take(slots).astype(np.intp)
    return firsts, _differ(words.take(firsts, axis=0), words)


def _differ(some: NDArray[np.uint64], others: NDArray[np.uint64]) -> NDArray[np.bool_]:
    differs: NDArray[np.bool_] = some[:, 0] != others[:, 0]
    for word in range(1, some.shape[1]):
        differs |= some[:, word] != others[:, word]
    return differs
