"""Dictionary encoding of a grid of bytes, by hash tables made of numpy arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.reading.threads import THREAD_ROWS
from lmm_agent.tables.texts import BLOCK_ROWS

_SAMPLED = 2_000
_MOST_IN_CACHE = 60_000  # distinct rows
_MIXER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, as in Fibonacci hashing


def sampling(rows: int) -> slice:
    """A few thousand of so many rows, evenly spaced."""
    return slice(None, None, rows // _SAMPLED | 1)


def factorize(grid: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """As ``encode``, for rows of whole 64-bit words: each one's code, and each code's first row."""
    words = grid.view("<u8")
    if len(words) < 4 * BLOCK_ROWS:
        return _factorized(words)
    sample = np.ascontiguousarray(words[:: len(words) // BLOCK_ROWS | 1])
    variety = len(_factorized(sample)[1])
    # Among n draws from k values, about n * n / 2k repeat an earlier one.
    if len(sample) ** 2 > 2 * _MOST_IN_CACHE * (len(sample) - variety):
        return _factorized(words)
    return _block_by_block(words, 16 if 2 * variety < len(sample) else 19)


def hashes_of(grid: NDArray[np.uint8]) -> NDArray[np.uint64]:
    return _hashes(grid.view("<u8"), _MIXER)


def _block_by_block(
    words: NDArray[np.uint64], bits: int
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Each block is looked up among the rows before it, in a table that stays in the cache.

    Rows that find another in their slot are put off until the end.
    """
    table, shift = np.zeros(1 << bits, np.int32), np.uint64(64 - bits)
    codes = np.empty(len(words), np.int32)
    known = np.empty((len(table) + 1, words.shape[1]), words.dtype)
    known[0], count = words[0], 1
    firsts, left = [np.zeros(1, np.intp)], []
    is_free = np.ones(len(table), dtype=bool)
    is_free[_hashes(words[:1], _MIXER) >> shift] = False
    for at in range(0, len(words), THREAD_ROWS):
        block = words[at : at + THREAD_ROWS]
        slots = (_hashes(block, _MIXER) >> shift).view(np.int64)
        found = table.take(slots, out=codes[at : at + THREAD_ROWS], mode="clip")
        missed = np.flatnonzero(_differ(known.take(found, axis=0), block))
        if len(free := missed[is_free[slots[missed]]]):
            table[slots[free[::-1]]] = free[::-1]  # the last write stays
            new = free[table[slots[free]] == free]
            table[slots[new]], is_free[slots[new]] = np.arange(count, count + len(new)), False
            known[count : count + len(new)] = block[new]
            count += len(new)
            firsts.append(new + at)
            found[free] = table[slots[free]]
            missed = missed[_differ(known.take(found[missed], axis=0), block.take(missed, axis=0))]
        left.append(missed + at)
    earliest, rest = np.concatenate(firsts), np.concatenate(left)
    if not len(rest):
        return codes, earliest
    others, their_firsts = _factorized(words.take(rest, axis=0))
    codes[rest] = others + count
    earliest = np.concatenate([earliest, rest[their_firsts]])
    order = np.argsort(earliest)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    for at in range(0, len(words), THREAD_ROWS):
        codes[at : at + THREAD_ROWS] = ranks.take(codes[at : at + THREAD_ROWS])
    return codes, earliest[order]


def _factorized(words: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    rows = np.arange(len(words), dtype=np.int32)
    hashes = _hashes(words, _MIXER)
    if _are_distinct(hashes[sampling(len(hashes))]) and _are_distinct(hashes):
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
    unequal = some != others
    differs: NDArray[np.bool_] = np.ascontiguousarray(unequal[:, 0])
    for word in range(1, some.shape[1] if unequal.any() else 0):
        differs |= unequal[:, word]
    return differs
