"""Links the numbers, dates and units of a question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.dates import find_dates
from lmm_agent.language.numbers import find_numbers
from lmm_agent.language.wordlists import phrases
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.facets import YEARS, units
from lmm_agent.tables.english.meanings import Quantity, UnclearError
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import Word, split

MAX_NUMBERS = 20

_NUMBER, _DATE, _RELATIVE, _UNIT = 1.0, 1.15, 1.4, 0.9
_TWO_DAYS = (date(2001, 1, 1), date(2002, 6, 15))
_BEFORE_ONE = ("than", "over", "under", "least", "most")  # "over an hour", not "90 an hour"
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}


def link_quantities(
    question: str, words: Sequence[Word], schema: Schema, today: date
) -> Iterator[Edge]:
    numbers = find_numbers(question)
    if len(numbers) > MAX_NUMBERS:
        raise UnclearError(f"A question about a table has at most {MAX_NUMBERS} numbers.")
    for number in numbers:
        if span := _span(words, number.start, number.end):
            text = question[number.start : number.end]
            kind = "ordinal" if number.is_ordinal else "number"
            unit = wordlists.table("table_nouns")["currencies"].get(text[:1], "")
            quantity = Quantity(kind, number.value, number.value, text, unit)  # type: ignore[arg-type]
            yield Edge(kind.upper(), *span, quantity, _NUMBER * (span[1] - span[0]))
    yield from _dates(question, words)
    yield from _relative_dates(question, words, today)
    yield from _numeric_dates(question, words, schema)
    yield from _calendar(words)
    for at, word in enumerate(words):
        if word.word in units():
            yield Edge("UNIT", at, at + 1, word.word, _UNIT)
            if at > 1 and words[at - 1].word in ("a", "an") and words[at - 2].word in _BEFORE_ONE:
                yield Edge("NUMBER", at - 1, at, Quantity("number", 1, 1, "1"), _NUMBER)
        elif (times := _REPEATS.get(word.word)) and " as " not in question[word.end : word.end + 4]:
            yield Edge("REPEAT", at, at + 1, Quantity("number", times, times, word.text), _NUMBER)
        elif decade := _decade(words[at : at + 2]):
            yield Edge("DATE", at, at + 2, decade, 2 * _NUMBER)
            if decade.kind == "number" and at and words[at - 1].word == "the":
                yield Edge("DATE", at, at + 2, _latest_decade(word, today), 2 * _NUMBER + 0.1)


def _dates(question: str, words: Sequence[Word]) -> Iterator[Edge]:
    """Dates that mean the same on any day."""
    if not (moments := find_dates(question, now=_TWO_DAYS[0])):
        return
    later = {(m.start, m.end): m for m in find_dates(question, now=_TWO_DAYS[1])}
    for moment in moments:
        span, text = _span(words, moment.start, moment.end), question[moment.start : moment.end]
        if span is None or moment.first is None or moment.last is None or moment.ambiguous:
            continue
        score = _DATE * (span[1] - span[0])
        if moment.year_assumed:
            if moment.precision == "day":
                yield Edge("DATE", *span, Quantity("day", moment.first, moment.last, text), score)
        elif later.get((moment.start, moment.end)) == moment and not text.isdigit():
            yield Edge("DATE", *span, Quantity("days", moment.first, moment.last, text), score)


def _relative_dates(question: str, words: Sequence[Word], today: date) -> Iterator[Edge]:
    """ "Last month" and "in the last 30 days". "The last month" may be the table's own."""
    calendar = wordlists.table("table_words")["calendar"]
    cues = {*calendar["relative"].split()}
    if cues.isdisjoint(word.word for word in words):
        return
    for moment in find_dates(question, now=today):
        span, text = _span(words, moment.start, moment.end), question[moment.start : moment.end]
        if span is None or moment.first is None or moment.last is None:
            continue
        own = [word.word for word in words[span[0] : span[1]]]
        before = [word.word for word in words[: span[0]]][-2:]
        is_definite = before and before[-1] in calendar["definite"].split()
        is_stretch = today in (moment.first, moment.last) and moment.precision == "day"
        is_during = is_stretch and before and before[0] in calendar["during"].split()
        if not cues.isdisjoint(own) and (is_during or not is_definite):
            quantity = Quantity("days", moment.first, moment.last, text)
            yield Edge("DATE", *span, quantity, _RELATIVE * len(own))


def _numeric_dates(question: str, words: Sequence[Word], schema: Schema) -> Iterator[Edge]:
    """A date such as 6/7/08, if the table has it when read in one order and not in the other."""
    if not any(facet.is_date for facet in schema.facets) or not any(w.is_digits for w in words):
        return
    days = defaultdict(set)
    for day_first in (False, True):
        for moment in find_dates(question, now=_TWO_DAYS[0], day_first=day_first):
            is_numeric = not any(map(str.isalpha, question[moment.start : moment.end]))
            if moment.first and moment.precision == "day" and is_numeric:
                days[moment.start, moment.end].add(moment.first)
    for (start, end), options in days.items():
        known = (
            [day for day in options if any(facet.has_day(day) for facet in schema.facets)]
            if len(options) > 1
            else []
        )
        if len(known) == 1 and (span := _span(words, start, end)):
            quantity = Quantity("days", known[0], known[0], question[start:end])
            yield Edge("DATE", *span, quantity, _DATE * (span[1] - span[0]))


def _calendar(words: Sequence[Word]) -> Iterator[Edge]:
    """Months, quarters and weekdays of any year."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + 2, len(words)) + 1):
            if quantity := _calendar_names().get(tuple(word.word for word in words[start:end])):
                yield Edge("CALENDAR", start, end, quantity, _NUMBER * (end - start))


@cache
def _calendar_names() -> dict[tuple[str, ...], Quantity]:
    calendar = wordlists.table("table_words")["calendar"]
    spans: list[tuple[Any, ...]] = [
        ("weekday", listed, *days) for listed, days in calendar["weekdays"].items()
    ]
    for part, names in calendar["parts"].items():
        spans += [(part, listed, number, number) for number, listed in enumerate(names, 1)]
    return {
        tuple(word.word for word in split(name)): Quantity(part, low, high, name)
        for part, listed, low, high in spans
        for name in phrases(listed)
    }


def _decade(pair: Sequence[Word]) -> Quantity | None:
    """ "The 1990s", or "their 30s"."""
    digits = pair[0].word
    if not (len(digits) <= 4 and digits.isdecimal() and digits[-1] == "0" and pair[-1].word == "s"):
        return None
    first = int(digits)
    if first in YEARS:
        return Quantity("days", date(first, 1, 1), date(first + 9, 12, 31), f"{first}s")
    return Quantity("number", first, first + 9, f"{first}s", "years") if first < 100 else None


def _latest_decade(digits: Word, today: date) -> Quantity:
    """ "The 90s" are the last such years to have begun."""
    first = today.year - (today.year - int(digits.word)) % 100
    return Quantity("days", date(first, 1, 1), date(first + 9, 12, 31), f"{digits.word}s")


def _span(words: Sequence[Word], start: int, end: int) -> tuple[int, int] | None:
    inside = [at for at, word in enumerate(words) if word.start < end and start < word.end]
    return (inside[0], inside[-1] + 1) if inside else None
