"""Finds the figures in a model's answer that nothing it was shown supports."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from lmm_agent.language.numbers import Number, find_numbers

_LIST_MARKER = re.compile(r"^[ \t]*\d{1,2}[.)](?=\s)", re.MULTILINE)
_NUMERAL = re.compile(r"\d[\d,]*(?:\.\d+)?|\.\d+")
_DIGITS = re.compile(r"\d{1,100}(?:\.\d{1,100})?")
_FLOAT_SLACK = 1e-9


def ungrounded(answer: str, sources: Iterable[str]) -> list[str]:
    """The figures, as written, that are in none of the sources.

    A figure may be rounded to the digits that it shows, lose its sign ("fell by 3"), or give a
    share as a percentage. Numbers in words and the numbers of a list are not figures.
    """
    answer = _LIST_MARKER.sub("", answer)
    figures = [n for n in find_numbers(answer) if _NUMERAL.search(answer, n.start, n.end)]
    if not figures:
        return []
    known = {value for source in sources for value in _values(source)}
    missing = (n for n in figures if not _is_supported(n, answer[n.start : n.end], known))
    return list(dict.fromkeys(answer[n.start : n.end] for n in missing))


def _values(source: str) -> set[float]:
    """Bare digits count too: "1,200" may be two cells, and "B12" may be quoted as "12"."""
    bare = map(float, _DIGITS.findall(source))
    return {*bare, *(abs(number.value) for number in find_numbers(source))}


def _is_supported(figure: Number, written: str, known: set[float]) -> bool:
    value = abs(figure.value)
    shown = Decimal(_NUMERAL.findall(written)[0].replace(",", ""))
    scale = value / float(shown) if shown else 1.0  # a million, in "1.2 million"
    last_place = 10.0 ** int(shown.as_tuple().exponent) * scale
    tolerance = last_place / 2 * (1 + _FLOAT_SLACK)
    factors = (1, 100) if figure.unit == "percent" else (1,)
    return any(abs(source * factor - value) <= tolerance for source in known for factor in factors)
