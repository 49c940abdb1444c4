"""The distinct texts of a column: finding them, whatever their case, and putting them in order."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.reading.factorizing import hashes_of
from lmm_agent.tables.texts import Texts, grid_of

_WIDEST = 64  # bytes of a text that numpy hashes


def fold(text: str) -> str:
    """The spelling that texts share if they differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


class Dictionary:
    """Texts, each known by its index. What a method needs is worked out on its first use."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels

    def find(self, text: str) -> list[int]:
        """The labels that are this text, once folded."""
        wanted = fold(text)
        if self._width:
            row = np.array([wanted.encode(errors="replace")], f"S{self._width}")
            sought = hashes_of(row.view(np.uint8).reshape(1, -1))
        else:
            sought = np.array([hash(wanted)])
        candidates = np.flatnonzero(self._hashes == _halved(sought)[0]).tolist()
        return [code for code in candidates if fold(self.labels[code]) == wanted]

    def search(self, fits: Callable[[str], object]) -> list[int]:
        """The labels whose folded text passes a test."""
        return [code for code, text in enumerate(self._folded) if fits(text)]

    def recode(self, shared: dict[str, int]) -> NDArray[np.intp]:
        """Each label's number in ``shared``, which grows as needed, and then -1 for no label."""
        return np.array([*(shared.setdefault(text, len(shared)) for text in self._folded), -1])

    @cached_property
    def ranks(self) -> NDArray[np.intp]:
        """Each label's place in alphabetical order, and then one entry for the code -1."""
        order = sorted(range(len(self.labels)), key=self.labels.__getitem__)
        order.sort(key=self._folded.__getitem__)
        ranks = np.zeros(len(order) + 1, dtype=np.intp)
        ranks[order] = np.arange(len(order))
        return ranks

    @cached_property
    def _width(self) -> int:
        """That of a grid of the labels, if they are many, short, and folded just by lower case."""
        if not (isinstance(texts := self.labels, Texts) and texts.data.isascii()):
            return 0
        array = np.frombuffer(texts.data, np.uint8)
        places = np.flatnonzero((array <= ord(" ")) & (array > 0))
        beside = np.minimum(array[places - 1], array[places + 1])
        is_plain = (array[places] == ord(" ")).all() and (beside > ord(" ")).all()
        longest = int(texts.lengths.max(initial=1))
        return -(-longest // 8) * 8 if is_plain and longest <= _WIDEST else 0

    @cached_property
    def _hashes(self) -> NDArray[np.uint32]:
        # Four bytes a label, where a dict would take a hundred.
        if self._width and isinstance(texts := self.labels, Texts):
            grid = grid_of(texts.data.lower(), texts.starts, texts.lengths, self._width)
            return _halved(hashes_of(grid))
        return _halved(np.fromiter(map(hash, map(fold, self.labels)), np.int64, len(self.labels)))

    @cached_property
    def _folded(self) -> list[str]:
        return [label if (folded := fold(label)) == label else folded for label in self.labels]


def _halved(hashes: NDArray[Any]) -> NDArray[np.uint32]:
    halves: NDArray[np.uint32] = (hashes >> 32).astype(np.uint32)
    return halves
