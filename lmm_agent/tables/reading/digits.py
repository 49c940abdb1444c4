"""Digits as numbers, many at a time, and rounded as ``float`` rounds them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.reading.cells import EXACT_IN_A_FLOAT
from lmm_agent.tables.texts import BLOCK_ROWS

Floats = NDArray[np.float64]


def number_at(cells: NDArray[np.uint8], places: Sequence[int]) -> NDArray[np.uint64]:
    """For each row of bytes, the number that its digits at these places spell. At most 19."""
    numbers = np.zeros(len(cells), np.uint64)
    zeros = np.uint64(ord("0") * (10 ** len(places) // 9) % 2**64)
    for start in range(0, len(cells) if places else 0, BLOCK_ROWS):
        block, part = cells[start : start + BLOCK_ROWS], numbers[start : start + BLOCK_ROWS]
        for place in places:
            part *= 10
            part += block[:, place]
        part -= zeros
    return numbers


def over_power_of_ten(figures: NDArray[np.uint64], powers: Floats) -> Floats:
    """The nearest floats to the quotients, though a figure may have more digits than a float."""
    quotients = figures / powers
    if figures.max(initial=0) > EXACT_IN_A_FLOAT:
        for start in range(0, len(figures), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            quotients[block] += _error(figures[block], powers[block], quotients[block])
    return quotients


def _error(figures: NDArray[np.uint64], powers: Floats, quotients: Floats) -> Floats:
    """From the exact remainder, by Dekker's product of two floats."""
    rounded, product = figures.astype(np.float64), quotients * powers
    lost = (figures - rounded.astype(np.uint64)).view(np.int64)
    (a, b), (c, d) = _halves(quotients), _halves(powers)
    excess = ((a * c - product) + a * d + b * c) + b * d
    error: Floats = ((rounded - product) - excess + lost) / powers
    return error


def _halves(values: Floats) -> tuple[Floats, Floats]:
    scaled = values * (2**27 + 1)
    upper = scaled - (scaled - values)
    return upper, values - upper
