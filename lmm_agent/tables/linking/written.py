"""Tells whether the numbers in text cells measure something ("8.31 m") or not ("B12", "18-24")."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lmm_agent.tables.linking.words import nouns

_MOSTLY = 0.6
_MEASUREMENT = re.compile(
    r"[^\w]{0,2}(?!0\d)(?>\d[\d,]*(?:\.\d+)?)(?!\s*[-–/:]\s*\d)\s*(?P<suffix>[^\W\d_]*)(?P<rest>.?)"
)


@dataclass(frozen=True, slots=True)
class Written:
    """``units`` has one spelling of each different unit or multiple that follows the numbers."""

    are_amounts: bool
    units: tuple[str, ...]


def survey(cells: Sequence[str], units: Mapping[str, object]) -> Written:
    """Amounts open their cell, and are followed by nothing, a unit, or the same word throughout."""
    numbered = [cell for cell in cells if any(map(str.isdigit, cell))]
    matches = (_MEASUREMENT.match(cell) for cell in numbered)
    suffixes = Counter(m["suffix"] for m in matches if m and not m["rest"].isdigit())
    scales: dict[object, str] = {}
    amounts = suffixes.pop("", 0)
    for suffix, count in suffixes.items():
        word = suffix.lower()
        if word in units or word in nouns("cells", "multiples"):
            scales.setdefault(units.get(word, word), suffix)
        elif word not in nouns("cells", "ordinals") and (len(word) < 2 or len(suffixes) > 2):
            continue
        amounts += count
    are_amounts = amounts >= _MOSTLY * len(numbered)
    return Written(are_amounts, tuple(scales.values()) if are_amounts else ())
