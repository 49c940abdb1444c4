"""Links the numbers, dates and units of a question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.annotator import (
    AMOUNTS,
    MOMENTS,
    Kind,
    Span,
    annotate,
    moments_in,
    outermost,
)
from lmm_agent.language.moments import Moment
from lmm_agent.language.units import (
    unit_named,
    unit_words,
)
from lmm_agent.language.wordlists import phrases
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.meanings import Quantity, UnclearError
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import Word, split

MAX_NUMBERS = 20

_NUMBER, _DATE, _RANGE, _RELATIVE, _UNIT = 1.0, 1.15, 1.2, 1.4, 0.9
_YEARS_AROUND = range(-50, 10)  # where a day that is named with its weekday is looked for
_WANTED = AMOUNTS | MOMENTS | {Kind.ORDINAL}
_BEFORE_ONE = ("than", "over", "under", "least", "most")  # "over an hour", not "90 an hour"
_REPEATS = {"once": 1, "twice": 2, "thrice": 3}


def link_quantities(
    question: str, words: Sequence[Word], schema: Schema, today: date
) -> Iterator[Edge]:
    spans = annotate(question, kinds=_WANTED, now=today, prefer="past")
    yield from _numbers(question, words, spans)
    yield from _dashed_ranges(question, words, spans)
    if any(span.kind is Kind.DATE for span in spans):
        yield from _dates(question, words, schema, today)
        yield from _relative_dates(question, words, today)
        yield from _numeric_dates(question, words, schema, today)
    yield from _calendar(words)
    for at, word in enumerate(words):
        if word.word in unit_words():
            yield Edge("UNIT", at, at + 1, word.text, _UNIT)
            if at > 1 and words[at - 1].word in ("a", "an") and words[at - 2].word in _BEFORE_ONE:
                yield Edge("NUMBER", at - 1, at, Quantity("number", 1, 1, "1"), _NUMBER)
        elif (times := _REPEATS.get(word.word)) and " as " not in question[word.end : word.end + 4]:
            yield Edge("REPEAT", at, at + 1, Quantity("number", times, times, word.text), _NUMBER)
        elif decade := _decade(words[at : at + 2]):
            yield Edge("DATE", at, at + 2, decade, 2 * _NUMBER)
            if decade.kind == "number" and at and words[at - 1].word == "the":
                yield Edge("DATE", at, at + 2, _latest_decade(word, today), 2 * _NUMBER + 0.1)


def _numbers(question: str, words: Sequence[Word], spans: Sequence[Span]) -> Iterator[Edge]:
    """Each number, and apart from it any unit, since "5 years" may be five of a table's rows."""
    exact = [s for s in spans if s.kind not in MOMENTS and s.value is not None]
    numbers = [s for s in exact if s.kind is not Kind.DURATION and (s.unit or not s.dimension)]
    if len({s.start for s in numbers}) > MAX_NUMBERS:
        raise UnclearError(f"A question about a table has at most {MAX_NUMBERS} numbers.")
    years = {(s.start, s.end) for s in spans if s.kind is Kind.DATE}
    for number in outermost([*numbers, *_summed_lengths(exact, numbers)]):
        if not (at := _span(words, number.start, number.number_end)):
            continue
        text, unit = question[number.start : number.number_end], ""
        if number.end == number.number_end:
            unit = number.unit
        elif (after := _span(words, number.number_end, number.end)) and not _decade(
            words[at[0] :][:2]
        ):
            written = question[number.number_end : number.end].strip(" -\xa0\u202f\n")
            if unit_named(written) and written.lower() not in unit_words():
                yield Edge("UNIT", *after, written, _UNIT * (after[1] - after[0]))
        value, may_be_year = number.value, (number.start, number.end) in years
        if number.kind is Kind.ORDINAL:
            quantity = Quantity("ordinal", value, value, text)
        else:
            quantity = Quantity("number", value, value, text, unit, may_be_year and text.isdigit())
        yield Edge(quantity.kind.upper(), *at, quantity, _NUMBER * (at[1] - at[0]))


def _summed_lengths(spans: Sequence[Span], numbers: Sequence[Span]) -> Iterator[Span]:
    """ "1 hour 15 minutes" and "2 years 3 months" as one amount each."""
    for length in (span for span in spans if span.kind is Kind.DURATION):
        inside = [s for s in numbers if length.start <= s.start and s.end <= length.end]
        if len(inside) > 1:
            months, exact = length.value.months, length.value.exact
            unit = "month" if months and not exact else "minute"
            value = months if unit == "month" else length.value.value.total_seconds() / 60
            yield length._replace(value=value, unit=unit, number_end=length.end)


def _dashed_ranges(question: str, words: Sequence[Word], spans: Sequence[Span]) -> Iterator[Edge]:
    """ "10-15 kg" and "1-5 March". A bare "2-1" is more often a score, and "1990-91" a season."""
    for span in (span for span in spans if span.ends and span.kind is not Kind.DURATION):
        low, high = span.ends
        is_dashed = question[low.end : high.start].strip() in ("-", "–", "—")
        quantity = is_dashed and _range(span, question[span.start : span.end])
        if quantity and (at := _span(words, span.start, span.end)):
            symbol = "NUMBER" if quantity.unit else "DATE"
            yield Edge(symbol, *at, quantity, _RANGE * (at[1] - at[0]))


def _range(span: Span, text: str) -> Quantity | None:
    low, high = (end.value for end in span.ends)
    if span.kind not in MOMENTS:
        is_even = span.unit and all(end.unit == span.unit for end in span.ends)
        return Quantity("number", low, high, text, span.unit) if is_even and low < high else None
    if all(
        end.is_day and not (end.is_relative or end.ambiguous or end.problem) for end in (low, high)
    ):
        return Quantity("day" if low.year_assumed else "days", low.first, high.last, text)
    return None


def _dates(question: str, words: Sequence[Word], schema: Schema, today: date) -> Iterator[Edge]:
    """Dates that mean the same on any day."""
    for moment in moments_in(question, today, "past"):
        span, text = _span(words, moment.start, moment.end), question[moment.start : moment.end]
        first, last = moment.first, moment.last
        if span is None or first is None or last is None or moment.ambiguous or moment.is_relative:
            continue
        score = _DATE * (span[1] - span[0])
        if moment.weekday is not None and any(facet.is_date for facet in schema.facets):
            day = _on_its_weekday(moment, first, schema)
            yield Edge("DATE", *span, Quantity("days", day, day, text), score)
        elif moment.year_assumed:
            if moment.precision == "day":
                yield Edge("DATE", *span, Quantity("day", first, last, text), score)
        elif moment.precision != "year":
            yield Edge("DATE", *span, Quantity("days", first, last, text), score)


def _on_its_weekday(moment: Moment, day: date, schema: Schema) -> date:
    """ "Monday 17 March" is the last such day that the table has, or else the last there was."""
    options = []
    for step in _YEARS_AROUND if moment.year_assumed else ():
        with suppress(ValueError):  # 29 February
            options.append(day.replace(year=day.year + step))
    known = [option for option in options if any(f.has_day(option) for f in schema.facets)]
    fitting = [option for option in known if option.weekday() == moment.weekday]
    meant = moment.on((fitting or known or [day])[-1])
    if meant.first is None or meant.first.weekday() != moment.weekday:
        raise UnclearError(f"{meant.problem}.")
    return meant.first


def _relative_dates(question: str, words: Sequence[Word], today: date) -> Iterator[Edge]:
    """ "Last month" and "in the last 30 days". "The last month" may be the table's own."""
    calendar = wordlists.table("table_words")["calendar"]
    cues = {*calendar["relative"].split()}
    if cues.isdisjoint(word.word for word in words):
        return
    for moment in moments_in(question, today):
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


def _numeric_dates(
    question: str, words: Sequence[Word], schema: Schema, today: date
) -> Iterator[Edge]:
    """A date such as 6/7/08, if the table has it when read in one order and not in the other."""
    if not any(facet.is_date for facet in schema.facets) or not any(w.is_digits for w in words):
        return
    days = defaultdict(set)
    for day_first in (False, True):
        for moment in moments_in(question, today, "past", day_first=day_first):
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
    return Quantity("number", first, first + 9, f"{first}s", "year") if first < 100 else None


def _latest_decade(digits: Word, today: date) -> Quantity:
    """ "The 90s" are the last such years to have begun."""
    first = today.year - (today.year - int(digits.word)) % 100
    return Quantity("days", date(first, 1, 1), date(first + 9, 12, 31), f"{digits.word}s")


def _span(words: Sequence[Word], start: int, end: int) -> tuple[int, int] | None:
    inside = [at for at, word in enumerate(words) if word.start < end and start < word.end]
    return (inside[0], inside[-1] + 1) if inside else None
