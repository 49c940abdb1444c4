"""Recognises units by their spellings in ``vocab/units.toml``, and converts between them.

Dimensions and sizes are pint's, read from ``vocab/unit_sizes.toml``, since importing pint and
building its registry would take longer than the rest of an answer.
"""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache

from lmm_agent.language import wordlists

_PIECE = re.compile(r"[%$€£¥₹¢℃℉]|[^\W\d_]\w*\$?|°\w*")
_LONGEST_SPELLING = 3  # pieces, as in "miles per hour"


def unit_at(text: str, start: int) -> tuple[str, int]:
    """The canonical name and end of the longest unit that begins at ``start``, or ("", start)."""
    found, at = ("", start), start
    for _ in range(_LONGEST_SPELLING):
        if not (piece := _PIECE.match(text, at)):
            break
        if name := unit_named(text[start : piece.end()]):
            found = name, piece.end()
        if text[piece.end() : piece.end() + 1] not in (" ", "/", "-"):
            break
        at = piece.end() + 1
    return found


def unit_named(spelling: str) -> str:
    """The canonical name of a unit, such as "kilometer" for "KM", or ""."""
    return _spellings().get(spelling) or _spellings().get(spelling.lower(), "")


def plural_of(unit: str) -> str:
    """A canonical unit as a message names it: "feet", "square meters"."""
    return str(wordlists.table("units")["plurals"].get(unit) or f"{unit.replace('_', ' ')}s")


def dimension_of(unit: str) -> str:
    """What a canonical unit measures, such as "length" or "currency", or ""."""
    return _dimensions().get(unit, "")


def measure_of(unit: str) -> str:
    """The dimension, with months and years set apart as "calendar", and each currency by itself."""
    dimension = dimension_of(unit)
    return unit if dimension == "currency" else "calendar" if months_in(unit) else dimension


def size_of(unit: str) -> Fraction:
    """How large a step of a physical unit is, among those of its dimension. 0 for any other."""
    return _scale(unit)[0]


def seconds_in(unit: str) -> Fraction:
    """The seconds in a unit of time of a fixed length. 0 for a month, and for any other unit."""
    return size_of(unit) if dimension_of(unit) == "time" and not months_in(unit) else Fraction(0)


@cache
def months_in(unit: str) -> int:
    """The months in a unit of the calendar, such as a year. 0 for any other unit."""
    return size_of(unit) // size_of("month") if dimension_of(unit) == "time" else 0


def convert(value: float, source: str, target: str) -> float | None:
    """The value in the ``target`` unit. None across dimensions, or where it takes a market rate."""
    exact = Fraction(str(value))
    if source == target:
        return value
    if is_hundredth(source, target):
        return float(exact / 100)
    if is_hundredth(target, source):
        return float(exact * 100)
    (size, zero), (target_size, target_zero) = _scale(source), _scale(target)
    if not size or dimension_of(source) != dimension_of(target):
        return None
    return float((exact * size + zero - target_zero) / target_size)


def is_hundredth(coin: str, currency: str) -> bool:
    """Whether a hundred of the first unit make one of the second, as cents do a dollar."""
    return currency in wordlists.table("units")["hundredths"].get(coin, "").split()


def as_money(unit: str) -> str:
    """The unit where money is meant: "GBP" for "pound". Most units stay as they are."""
    return str(wordlists.table("units")["also_money"].get(unit, unit))


def is_same_unit(said: str, known: str) -> bool:
    """Whether a unit as said may be the known one, as "pounds" may be money and "degrees" heat."""
    is_heat = said == "degree" and dimension_of(known) == "temperature"
    return known in (said, as_money(said)) or is_heat


@cache
def unit_words() -> dict[str, str]:
    """The single words in lower case that name a unit even with no number beside them."""
    homonyms = wordlists.table("units")["homonyms"].split()
    return {
        word: unit
        for word, unit in _spellings().items()
        if word == word.lower() and " " not in word
        if word not in homonyms and word.removesuffix("s") not in homonyms
    }


@cache
def _scale(unit: str) -> tuple[Fraction, Fraction]:
    size, *zero = wordlists.table("unit_sizes").get(dimension_of(unit), {}).get(unit, "0").split()
    return Fraction(size), Fraction(*zero)


@cache
def _dimensions() -> dict[str, str]:
    sizes = {**wordlists.table("unit_sizes"), "currency": wordlists.table("units")["currencies"]}
    return {unit: dimension for dimension, units in sizes.items() for unit in units}


@cache
def _spellings() -> dict[str, str]:
    singular = {
        spelling: unit
        for section in ("currencies", "spellings")
        for unit, spellings in wordlists.table("units")[section].items()
        for spelling in spellings.split(", ")
    }
    return {f"{word}s": unit for word, unit in singular.items() if len(word) > 1} | singular
