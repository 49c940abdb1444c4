"""Finds texts by their keys, among so many that to make every key would take seconds.

A text's prefix is the first letters and digits of its key, which numpy reads off its bytes as far
as those are ASCII. Keys are made only for the texts whose prefix a question has.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.linking.words import keys_of
from lmm_agent.tables.texts import BLOCK_ROWS, Texts, grid_of

_LOOKED_AT = 16  # bytes of a text
_PAIRS = 1 << 16
_PREFIX = 8  # bytes, which are one 64-bit word
_UNKNOWN = 0x80  # a character that is not ASCII, or the rest of a text that was not looked at
_END = 0xFF  # UTF-8 does not have it
_FOLDED = bytes(range(128)).lower() + bytes([_UNKNOWN]) * 127 + b"\0"
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_TOP_BITS = np.uint64(0x8080808080808080)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Keyed:
    """Some texts of a column, by the hashes of their keys: 16 bytes for each."""

    def __init__(self, labels: Sequence[str], codes: NDArray[np.intp]) -> None:
        hashes = [np.empty(0, np.int64)]
        for at in range(0, len(codes), BLOCK_ROWS):  # no other thread runs during one block
            cells = map(labels.__getitem__, codes[at : at + BLOCK_ROWS].tolist())
            keys = keys_of(cell.replace("\0", " ") for cell in cells)
            hashes.append(np.fromiter(map(hash, keys), np.int64, len(keys)))
        joined = np.concatenate(hashes)
        order = np.argsort(joined)
        self._hashes, self._codes = joined[order], codes[order]

    def find(self, keys: SoughtKeys) -> Iterator[tuple[int, int]]:
        """The place of a key, and the code of a text that very likely has it."""
        lows = self._hashes.searchsorted(keys.hashes)
        highs = self._hashes.searchsorted(keys.hashes, "right")
        for at in np.flatnonzero(highs > lows).tolist():
            yield from ((at, code) for code in self._codes[lows[at] : highs[at]].tolist())


class Prefixed:
    """The texts of a column, by how they open. Those of one opening are indexed when it is asked.

    An entry of such an index is a prefix's hash with a code under it: 8 bytes for each text.
    """

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._code_bits = np.uint64((1 << len(texts).bit_length()) - 1)
        self._pairs = _pairs(texts)
        self._openings = _openings(self._pairs)
        self._entries: dict[bytes, NDArray[np.uint64]] = {}
        self._keyed: dict[tuple[bytes, int], Keyed] = {}

    def find(self, keys: SoughtKeys) -> Iterator[tuple[int, int]]:
        """As ``Keyed.find``."""
        for opening in keys.openings & self._openings.keys():
            entries, wanted = self._entries_of(opening), self._hashed(keys.prefixes)
            lows = entries.searchsorted(wanted)
            highs = entries.searchsorted(wanted | self._code_bits, "right")
            found = np.flatnonzero(highs > lows)
            for low, high in {(lows.item(at), highs.item(at)) for at in found}:
                if (opening, low) not in self._keyed:
                    codes = entries[low:high] & self._code_bits
                    self._keyed[opening, low] = Keyed(self._texts, codes.astype(np.intp))
                yield from self._keyed[opening, low].find(keys)

    def _entries_of(self, opening: bytes) -> NDArray[np.uint64]:
        if opening not in self._entries:
            is_wanted = np.zeros(_PAIRS, dtype=bool)
            is_wanted[self._openings[opening]] = True
            codes = np.flatnonzero(is_wanted[self._pairs])
            entries = codes.astype(np.uint64)
            for at in range(0, len(entries), BLOCK_ROWS):
                block = slice(at, at + BLOCK_ROWS)
                entries[block] |= self._hashed(_prefixes(self._texts, codes[block]))
            self._entries[opening] = np.sort(entries)
        return self._entries[opening]

    def _hashed(self, prefixes: NDArray[np.uint64]) -> NDArray[np.uint64]:
        return (prefixes ^ prefixes >> np.uint64(32)) * _MIXER & ~self._code_bits


class SoughtKeys:
    """The keys that are looked for."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self.hashes = np.fromiter(map(hash, keys), np.int64, len(keys))

    @cached_property
    def openings(self) -> set[bytes]:
        heads = {key.replace("_", "")[:2].encode(errors="replace") for key in self._keys}
        return {head[:at] for head in heads for at in range(3)}

    @cached_property
    def prefixes(self) -> NDArray[np.uint64]:
        """Every prefix that a text with one of them can have."""
        heads = {key.replace("_", "")[:_PREFIX].encode(errors="replace") for key in self._keys}
        heads = {head[:_PREFIX] for head in heads}
        cut = {head[:at] for head in heads for at in range(min(len(head) + 1, _PREFIX))}
        prefixes = [*heads, *(head + bytes([_UNKNOWN]) for head in cut)]
        return np.array(prefixes, f"S{_PREFIX}").view("<u8")


def _pairs(texts: Texts) -> NDArray[np.uint16]:
    """The first two bytes of each text, as one number."""
    array = np.frombuffer(texts.data, np.uint8)
    firsts, seconds = array.take(texts.starts), array.take(texts.starts + 1, mode="clip")
    return (firsts.astype(np.uint16) << 8 | seconds * (firsts > 0)).astype(np.uint16, copy=False)


def _openings(pairs: NDArray[np.uint16]) -> dict[bytes, list[int]]:
    """From what some of these pairs say of a text's key, to those pairs."""
    is_used, openings = np.zeros(_PAIRS, dtype=bool), defaultdict(list)
    is_used[pairs] = True
    for pair in np.flatnonzero(is_used).tolist():
        folded = pair.to_bytes(2).translate(_FOLDED, _SIGNS)
        openings[folded.partition(bytes([_UNKNOWN]))[0]].append(pair)
    return openings


def _prefixes(texts: Texts, codes: NDArray[np.intp]) -> NDArray[np.uint64]:
    """Each ends with the key, with its first unknown character, or when it is full."""
    lengths = texts.lengths[codes]
    width = min(-(-int(lengths.max(initial=1)) // 8) * 8, _LOOKED_AT)
    heads = grid_of(texts.data, texts.starts[codes], lengths, width)
    rows = np.empty((len(heads), width + 2), np.uint8)
    rows[:, :width].view(f"V{width}")[:] = heads.view(f"V{width}")
    rows[:, -2], rows[:, -1] = (lengths > width) * _UNKNOWN, _END
    squeezed = Texts(rows.tobytes().translate(_FOLDED, _SIGNS))
    words = grid_of(squeezed.data, squeezed.starts, squeezed.lengths, _PREFIX).view("<u8").ravel()
    unknown = words & _TOP_BITS
    words &= unknown ^ (unknown - np.uint64(1))
    return words
