"""Reads the numbers in English text, in digits or in words, with their units."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.units import dimension_of, unit_at, unit_named

_VULGAR = {"½": (1, 2), "⅓": (1, 3), "⅔": (2, 3), "¼": (1, 4), "¾": (3, 4), "⅛": (1, 8)}
_CHUNK = re.compile(
    r"(?:[A-Z]{0,2}\$|[€£¥₹])(?=\s?-?\.?\d)|(?<![\w.])\.\d|[^\W\d]\w*(?:\.\d+)*|\w+"
)
# The bounds on digits keep every value within a float's range.
_NUMERAL = re.compile(
    r"""(?:(?<!\d,)\d{1,3}(?:,\d{3}){1,30}(?!,?\d) | \d{1,100} | (?=\.\d))
    (?:\.\d{1,100})? (?:[eE][-+]?\d\d?)?""",
    re.VERBOSE,
)
_FRACTION = re.compile(
    r"""(?:(?P<whole>\d{1,9})[ ](?=\d/\d\d?(?![\d/])))?
        (?P<over>\d{1,9})/(?P<under>[1-9]\d{0,8})(?![/\d]|\.\d)
    | (?P<before>\d{1,9})?[ ]?(?P<vulgar>[½⅓⅔¼¾⅛])""",
    re.VERBOSE,
)
_VERSION = re.compile(r"\d+(?:\.\d+){2,}\w*")
_LETTERS = re.compile(r"\w*")
_NEXT_WORD = re.compile(r"(?:\s+|-)([A-Za-z]+)\b")
_SIGN = re.compile(r"(?<![\w)%-])[-−+]$")
_WORD_BEFORE = re.compile(r"\b([A-Za-z]+) $")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")

_Exact = int | Fraction


@dataclass(frozen=True, slots=True)
class Number:
    """``text[start:end]`` is the number with its sign, and any currency sign before it.

    ``unit`` is a canonical name from ``vocab/units.toml``, or "". ``unit_end`` is where a unit
    after the number ends, and otherwise equals ``end``. "15%" has the value 15. The value is an
    ``int`` if it is whole and was not written like "2.0".
    """

    start: int
    end: int
    value: int | float
    is_ordinal: bool
    unit: str
    unit_end: int


class Reading(NamedTuple):
    """The exact value of a number that ends at ``end``."""

    value: _Exact
    end: int
    is_ordinal: bool = False


def find_numbers(text: str) -> list[Number]:
    """The numbers in ``text``, in order. Digits inside "B12" or "3.11.2" are not numbers.

    The parts of a date or a time are, so leave out those that ``find_dates`` covers.
    """
    found: list[Number] = []
    done, starters = 0, _starters()
    for chunk in _CHUNK.finditer(text):
        word = chunk.group()
        if chunk.start() < done or (word.isalpha() and word.lower() not in starters):
            continue
        if version := _VERSION.match(text, chunk.start()):
            done = version.end()
        elif number := _number_at(text, chunk, done):
            found.append(number)
            # "Second" in "one second" is spent.
            done = number.unit_end
    return found


def read_numeral(text: str, start: int) -> Reading | None:
    """The bare numeral at ``start``, such as "1,200.5" or "1e-3", whatever follows it."""
    if not (match := _NUMERAL.match(text, start)):
        return None
    digits = match.group().replace(",", "")
    return Reading(int(digits) if digits.isdigit() else Fraction(digits), match.end())


def read_digits(text: str, start: int, *, is_money: bool = False) -> Reading | None:
    """The whole number that begins with digits at ``start``: "1 1/2", "5k", "3rd", "2 million"."""
    if not (reading := _read_fraction(text, start) or read_numeral(text, start)):
        return None
    value, end, _ = reading
    attached = text[end : _word_end(text, end)]
    if not attached:
        return _scaled(text, _and_fraction(text, reading))
    if attached.lower() in _ORDINAL_ENDINGS:
        return Reading(value, end + 2, is_ordinal=True)
    suffixes = _phrases()["suffixes"]
    if factor := suffixes.get(attached) or (is_money and suffixes.get(attached.upper())):
        return Reading(value * factor, end + len(attached))
    return reading if unit_at(text, end)[0] else None


def read_words(text: str, start: int) -> Reading | None:
    """The number spelt out from ``start`` on, such as "two hundred and five", if there is one."""
    end = _word_end(text, start)
    word = text[start:end].lower()
    if word in _ordinals():
        return Reading(_ordinals()[word], end, is_ordinal=True)
    if word == "half":
        article, after = _next_word(text, end)
        scaled = article in _phrases()["articles"] and _next_word(text, after)[0] in _scales()
        return _scaled(text, Reading(Fraction(1, 2), after if scaled else end))
    if word in _phrases()["articles"]:
        following, after = _next_word(text, end)
        if following in ("half", "quarter"):
            return Reading(Fraction(1, _phrases()["denominators"][following]), after)
        return _whole(text, 1, end) if following in _scales() else None
    if word not in _cardinals():
        return None
    return _with_fraction(text, _whole(text, _cardinals()[word], end))


def _number_at(text: str, chunk: re.Match[str], done: int) -> Number | None:
    start = at = chunk.start()
    currency = unit_named(chunk.group()) if chunk.group()[-1] in "$€£¥₹" else ""
    if currency:
        at = chunk.end() + text[chunk.end()].isspace()
        at += text[at] == "-"
    before = _WORD_BEFORE.search(text, max(start - 12, 0), start)
    word_before = before[1].lower() if before else ""
    if text[at].isalpha():
        is_pronoun = chunk.group().lower() == "one" and word_before in _phrases()["before_pronoun"]
        reading = None if is_pronoun else read_words(text, at)
    else:
        reading = read_digits(text, at, is_money=bool(currency))
    if reading is None:
        return None

    value, end, is_ordinal = reading
    if sign := _SIGN.search(text, max(start - 1, 0), start):
        start, value = start - 1, value if sign.group() == "+" else -value
    elif currency and text[at - 1] == "-":
        value = -value
    elif before and word_before in _phrases()["signs"] and not 0 < done >= before.start() - 1:
        start, value = before.start(), -value  # but "5 minus 3" is a subtraction
    unit, unit_end = ("", end) if is_ordinal else _unit_after(text, end)
    if currency and dimension_of(unit) != "currency":
        unit, unit_end = currency, end
    is_whole = value.denominator == 1 and not (text[end - 1] == "0" and "." in text[start:end])
    return Number(start, end, int(value) if is_whole else float(value), is_ordinal, unit, unit_end)


def _unit_after(text: str, end: int) -> tuple[str, int]:
    unit, unit_end = unit_at(text, end + (text[end : end + 1] in (" ", "-", "\u00a0")))
    opens_next_amount = text[unit_end : unit_end + 1].isdigit() and dimension_of(unit) == "currency"
    return (unit, unit_end) if unit and not opens_next_amount else ("", end)


def _read_fraction(text: str, start: int) -> Reading | None:
    if not (match := _FRACTION.match(text, start)):
        return None
    if match["vulgar"]:
        return Reading(int(match["before"] or 0) + Fraction(*_VULGAR[match["vulgar"]]), match.end())
    if text[start - 1 : start] == "/" and not match["whole"]:  # the tail of 3/4/2024
        return None
    part = Fraction(int(match["over"]), int(match["under"]))
    return Reading(int(match["whole"] or 0) + part, match.end())


def _whole(text: str, group: int, end: int) -> Reading:
    """Go on from a first word worth ``group`` for as long as the words make one number."""
    total, last, ceiling = 0, group, float("inf")
    while True:
        word, after = _next_word(text, end)
        if word == "and" and last >= 100:
            word, after = _next_word(text, after)
            if word in _scales() or _next_word(text, after)[0] == "hundred":
                break  # "between one hundred and two hundred"
        # A part must fit in the zeros of the one before it: "twenty five", not "five twenty".
        room = 100 if last >= 100 else 10 if last >= 20 else 0
        if 0 < _cardinals().get(word, 0) < room:
            last = _cardinals()[word]
            group += last
        elif 0 < _ordinals().get(word, 0) < room and (word != "second" or text[end] == "-"):
            return Reading(total + group + _ordinals()[word], after, is_ordinal=True)
        elif 0 < (scale := _scales().get(word, 0)) <= 100 and 0 < group < 100:
            group, last = group * scale, scale
        elif 100 < scale < ceiling and group:
            total, group, last, ceiling = total + group * scale, 0, scale, scale
        else:
            break
        end = after
    return Reading(total + group, end)


def _with_fraction(text: str, whole: Reading) -> Reading:
    if whole.is_ordinal:
        return whole
    word, after = _next_word(text, whole.end)
    denominator = _phrases()["denominators"].get(word, 0)
    if whole.value < denominator and (whole.value == 1) != word.endswith("s"):
        return Reading(Fraction(whole.value, denominator), after)
    value, end = whole.value, whole.end
    if word == "point":
        place = Fraction(1, 10)
        while (digit := _next_word(text, after))[0] in _cardinals() and _cardinals()[digit[0]] < 10:
            value, place = value + _cardinals()[digit[0]] * place, place / 10
            end = after = digit[1]
    extended = _and_fraction(text, Reading(value, end))
    return whole if extended.end == whole.end else _scaled(text, extended)


def _and_fraction(text: str, whole: Reading) -> Reading:
    conjunction, at = _next_word(text, whole.end)
    if conjunction == "and":
        article, at = _next_word(text, at)
        word, at = _next_word(text, at)
        if article == "a" and word in _phrases()["denominators"]:
            return Reading(whole.value + Fraction(1, _phrases()["denominators"][word]), at)
    return whole


def _scaled(text: str, reading: Reading) -> Reading:
    least = 0
    while (scale := _scales().get((word := _next_word(text, reading.end))[0], 0)) > least:
        reading, least = Reading(reading.value * scale, word[1]), scale
    return reading


def _word_end(text: str, start: int) -> int:
    match = _LETTERS.match(text, start)
    return match.end() if match else start


def _next_word(text: str, at: int) -> tuple[str, int]:
    match = _NEXT_WORD.match(text, at)
    return (match[1].lower(), match.end()) if match else ("", at)


def _phrases() -> dict[str, Any]:
    return wordlists.table("number_phrases")


@cache
def _cardinals() -> dict[str, int]:
    return dict(wordlists.table("numbers")["cardinals"])


@cache
def _scales() -> dict[str, int]:
    return dict(wordlists.table("numbers")["scales"])


@cache
def _ordinals() -> dict[str, int]:
    return {**wordlists.table("numbers")["ordinals"], **_phrases()["ordinals"]}


@cache
def _starters() -> frozenset[str]:
    return frozenset([*_cardinals(), *_ordinals(), *_phrases()["articles"], "half"])
