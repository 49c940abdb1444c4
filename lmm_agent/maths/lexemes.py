"""Lists the ways to cut a request into the grammar's terminals.

"m" may be a variable or a metre, and "x" a variable or a times sign. All readings are offered,
the likelier first, and the grammar chooses.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple
from unicodedata import digit

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import AMOUNTS, SpanKind, annotate, moments_in
from lmm_agent.language.numbers import read_digits, read_numeral, read_words
from lmm_agent.language.units import dimension_of, unit_at, unit_named
from lmm_agent.maths.compound_units import units_at
from lmm_agent.maths.prefilter import is_product

IGNORED = "ignored"

_PIECE = re.compile(r"\s*([A-Za-z]+|\d+|\S)")
_SPACE = re.compile(r"\s*")
_LETTERS = re.compile(r"[A-Za-z]+")
_OPERATOR = re.compile(r"[-+*/^=²³\d]")
# Between numbers, or set off by spaces. "2x-3" is algebra.
_TIMES_X = re.compile(r"[xX](?=\s*[\d$€£])|(?<=\s)[xX](?=\s+(?:-?[\w(]))")
_BRACKET_NEXT = re.compile(r"\s*(?:of\s*|\^\d+\s*|[²³]\s*)?[(\[]", re.IGNORECASE)
_FULL_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}")
_PADDED = re.compile(r"0\d")
_SIMPLE_FRACTION = re.compile(r"\d+/\d+")
_FIRST_GROUP = re.compile(r"\d+(?=,\d)")
_MATRIX = re.compile(r"\[\s*\[|\[[^\]]*;")
_DENOMINATOR = re.compile(r"(?<=\d/)")
_PRIMED = re.compile(r"(?<![A-Za-z]{2})([A-Za-z])(['′″]+|(?=\())(\(?)")
_LEIBNIZ = re.compile(r"d(?:\^?([2-4])|([²³⁴]))?\s?([A-Za-z])\s*/\s*d([A-Za-z])(?:\^?\1|\2)?")
_ANY_DERIVATIVE = re.compile(rf"(?<![A-Za-z])[A-Za-z]['′″](?![A-Za-z]{{2}})|{_LEIBNIZ.pattern}")


class Lexeme(NamedTuple):
    """A ``terminal`` that stands for ``value`` and ends at ``end``."""

    terminal: str
    end: int
    value: Any = None


def lattice(text: str, now: datetime) -> dict[int, list[Lexeme]]:
    """The lexemes that start at each offset and lead on to the end. ``text`` is stripped.

    The spaces after a lexeme count as part of it.
    """
    timely = _annotated(text, now)
    found: dict[int, list[Lexeme]] = {}
    waiting, has_derivative = [0], _ANY_DERIVATIVE.search(text)
    while waiting:
        if (start := waiting.pop()) < len(text) and start not in found:
            lexemes = [*timely[start], *_numbers(text, start, timely[start]), *_words(text, start)]
            lexemes[:0] = _derivatives(text, start) if has_derivative else ()
            lexemes += _measures(text, start)
            lexemes.sort(key=lambda each: each.terminal == "AMOUNT")  # "5 ft 10 in" stays in parts
            found[start] = [each._replace(end=_skip_space(text, each.end)) for each in lexemes]
            waiting += (lexeme.end for lexeme in found[start])
    live: dict[int, list[Lexeme]] = {}
    for start in sorted(found, reverse=True):
        if leading_on := [
            each for each in found[start] if each.end in live or each.end == len(text)
        ]:
            live[start] = leading_on
    return live


def _annotated(text: str, now: datetime) -> dict[int, list[Lexeme]]:
    """Dates, durations, and amounts whose number goes on after their unit."""
    found: dict[int, list[Lexeme]] = defaultdict(list)
    amounts = [span for span in annotate(text, kinds=AMOUNTS) if span.value is not None]
    durations = [span for span in amounts if span.kind is SpanKind.DURATION]
    for moment in moments_in(text, now):
        if moment.first != moment.last:
            found[moment.start].append(Lexeme("PERIOD", moment.end, moment))
            continue
        found[moment.start].append(Lexeme("DATE", moment.end, moment))
        if any(moment.start <= length.start < moment.end for length in durations):
            found[moment.start].append(Lexeme("RELATIVE_DATE", moment.end, moment))
    for span in amounts:
        if span.kind is SpanKind.DURATION:
            found[span.start].append(Lexeme("DURATION", span.end, span.value))
        elif span.unit and span.number_end == span.end and text[span.end - 1].isalpha():
            terminal = "NUMBER" if span.kind is SpanKind.MONEY else "AMOUNT"
            value = Fraction(str(span.value)), span.unit
            found[span.start].append(Lexeme(terminal, span.end, value))
    return found


def _numbers(text: str, start: int, timely: list[Lexeme]) -> Iterator[Lexeme]:
    """Each value is a number and its currency, if it has one."""
    # 2024-03-15 and 555-0123 are not subtractions.
    if _PADDED.match(text, start) or (timely and _FULL_DATE.match(text, start)):
        return
    currency = unit_named(text[start]) if text[start] in "$€£¥₹" else ""
    at = start + bool(currency)
    readings = read_numeral(text, at), read_digits(text, at, is_money=bool(currency))
    for reading in dict.fromkeys([*readings, read_words(text, at)]):
        # The grammar divides, or else 2^3/4 would have the wrong exponent.
        if reading is None or _SIMPLE_FRACTION.fullmatch(text, at, reading.end):
            continue
        if "," in text[at : reading.end] and _MATRIX.search(text):  # [[1,200],[3,4]]
            continue
        terminal = "ORDINAL" if reading.is_ordinal else "NUMBER"
        yield Lexeme(terminal, reading.end, (Fraction(reading.value), currency))
        unit, end = unit_at(text, _skip_space(text, reading.end))
        if dimension_of(unit) == "currency":
            yield Lexeme(terminal, end, (Fraction(reading.value), unit))
    if group := _FIRST_GROUP.match(text, start):  # gcd(12,180)
        yield Lexeme("NUMBER", group.end(), (Fraction(group.group()[:100]), ""))


def _measures(text: str, start: int) -> Iterator[Lexeme]:
    """A product of units, alone or after its number. "1/2 kg" is half a kilogram."""
    units, end = units_at(text, start)
    if units:
        yield Lexeme("UNITS", end, units)
    if _DENOMINATOR.match(text, start):
        return
    for number in dict.fromkeys(
        read(text, start) for read in (read_numeral, read_digits, read_words)
    ):
        if number and not number.is_ordinal:
            units, end = units_at(text, _skip_space(text, number.end))
            if units:
                yield Lexeme("QUANTITY", end, (Fraction(number.value), units))


def _derivatives(text: str, start: int) -> Iterator[Lexeme]:
    """Each value is a function, an order, and the variable if that is named."""
    if found := _LEIBNIZ.match(text, start):
        yield Lexeme(
            "DERIVATIVE", found.end(), (found[3], int(digit(found[1] or found[2] or "1")), found[4])
        )
    elif found := _PRIMED.match(text, start):
        value = found[1], len(found[2].replace("″", "''")), ""
        is_function = re.search(rf"{found[1]}['′″]|{found[1]}\s*/\s*d[A-Za-z]", text)
        if is_function:
            yield Lexeme("INITIAL" if found[3] else "DERIVATIVE", found.end(), value)


def _words(text: str, start: int) -> Iterator[Lexeme]:
    phrases = list(_phrases_at(text, start))
    yield from phrases
    unit, end = unit_at(text, start)
    if unit and dimension_of(unit) not in ("currency", "ratio"):
        yield Lexeme("UNIT", end, unit)
    if not (letters := _LETTERS.match(text, start)):
        return
    word = letters.group()
    if len(word) == 2 and word[0] == "d":
        yield Lexeme("DIFFERENTIAL", start + 2, word[1])
    if word[:-1] in wordlists.table("maths")["FUNCTION"] and is_product(word[-1]):  # "sinx"
        yield Lexeme("FUNCTION", letters.end() - 1, word[:-1])
    if _is_variable(text, letters):
        if not any(each.terminal == "CONSTANT" for each in phrases):
            yield Lexeme("VARIABLE", start + 1, word[0])
        yield Lexeme("UNKNOWN", start + 1, word[0])
    if _TIMES_X.match(text, start):
        yield Lexeme("_TIMES", start + 1)


def _is_variable(text: str, letters: re.Match[str]) -> bool:
    word = letters.group()
    if len(word) > 1:
        is_factor = is_product(word) or (word[1:] == "e" and is_product(word[0]))
        return is_factor and _OPERATOR.search(text) is not None
    is_function = word in wordlists.table("maths")["function_letters"]
    return not (is_function and text.startswith("(", letters.end()))


def _phrases_at(text: str, start: int) -> Iterator[Lexeme]:
    """The phrases of ``vocab/maths.toml``, longest first."""
    meanings, beginnings = _phrases()
    found: list[tuple[tuple[str, ...], int]] = []
    if (first := _PIECE.match(text, start)) and first[1] in ("E", "I"):  # the constants are e and i
        return
    phrase: tuple[str, ...] = ()
    while phrase in beginnings and (piece := _PIECE.match(text, start)):
        phrase, start = (*phrase, piece[1].lower()), piece.end()
        found.append((phrase, start))
    for phrase, end in reversed(found):
        for terminal, value in meanings.get(phrase, ()):
            if terminal == "FUNCTION" and _BRACKET_NEXT.match(text, end):
                yield Lexeme("CALL", end, value)
                if value in wordlists.table("maths")["of_matrices"].split():  # "det [[1, 2], ...]"
                    yield Lexeme(terminal, end, value)
            elif terminal in ("EXPONENT", "NEAREST", "PART"):
                yield Lexeme(terminal, end, (Fraction(value), ""))
            else:
                yield Lexeme(terminal, end, value)
            if terminal == "AGGREGATE":  # "7 times the sum of 2 and 3"
                yield Lexeme("INNER_AGGREGATE", end, value)
            if terminal == "VARIABLE":
                yield Lexeme("UNKNOWN", end, value)


@cache
def _phrases() -> tuple[dict[tuple[str, ...], list[tuple[str, Any]]], set[tuple[str, ...]]]:
    """What each phrase can mean, and every run of pieces that a longer phrase begins with."""
    vocabulary = wordlists.table("maths")
    entries = [
        (terminal, value, phrases)
        for terminal in filter(str.isupper, vocabulary)
        for value, phrases in vocabulary[terminal].items()
    ]
    entries += [(terminal, None, phrases) for terminal, phrases in vocabulary["terminals"].items()]
    entries.append((IGNORED, None, vocabulary["ignored"]))
    meanings: dict[tuple[str, ...], list[tuple[str, Any]]] = {}
    for terminal, value, phrases in entries:
        for phrase in re.split(r"\s\|\s", phrases):
            meanings.setdefault(tuple(_PIECE.findall(phrase)), []).append((terminal, value))
    return meanings, {phrase[:length] for phrase in meanings for length in range(len(phrase))}


def _skip_space(text: str, start: int) -> int:
    spaces = _SPACE.match(text, start)
    return spaces.end() if spaces else start
