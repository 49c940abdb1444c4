"""Links the numbers, dates and quoted texts of a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import Span, SpanKind, annotate
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.language.units import unit_words
from lmm_agent.logic.forms import Value, ValueKind
from lmm_agent.semantics.domain import Edge, UnclearError

MAX_NUMBERS = 20

_NUMBER, _UNIT, _DATE, _RELATIVE, _QUOTED = 1.0, 0.9, 1.15, 1.4, 1.3
_BARE = 0.75
_AMOUNTS = (SpanKind.NUMBER, SpanKind.ORDINAL, SpanKind.PERCENT, SpanKind.MONEY, SpanKind.QUANTITY)
_KINDS = frozenset({*_AMOUNTS, SpanKind.DATE, SpanKind.DURATION, SpanKind.QUOTATION})
_BEFORE_ONE = ("than", "over", "under", "least", "most")  # "over an hour", not "90 an hour"
_YEARS = range(1000, 2200)


def link_quantities(text: str, tokens: Sequence[Token], today: date) -> Iterator[Edge]:
    if sum(token.text.isdecimal() for token in tokens) > MAX_NUMBERS:
        raise UnclearError(f"A request has at most {MAX_NUMBERS} numbers.")
    for whole in annotate(text, kinds=_KINDS, now=today, prefer="past"):
        if whole.ends and (joined := _stretch(whole, text)):
            places = whole.positions(tokens)
            yield Edge("VALUE", places.start, places.stop, joined, _DATE * len(places) + 0.1)
        for span in whole.ends or (whole,):
            if span.value is None or not (places := span.positions(tokens)):
                continue
            written = text[span.start : span.end]
            if span.kind is SpanKind.QUOTATION:
                value = Value(written, written, "text")
                yield Edge("TEXT", places.start, places.stop, value, _QUOTED * len(places))
            elif span.kind is SpanKind.DATE:
                yield from _date(span, written, tokens, places, today)
            else:
                yield from _amounts(span, text, tokens)
    words = tuple(token.word for token in tokens)
    for start in range(len(words)):
        yield from _spoken(words, start, today)


def _stretch(span: Span, text: str) -> Value | None:
    """A range whose ends are read together: "1.5-2 tonnes", "1 to 5 June"."""
    (low, high), written = span.ends, text[span.start : span.end]
    if low.value is None or high.value is None:
        return None
    if span.kind is not SpanKind.DATE:
        if low.value in _YEARS and high.value in _YEARS and written.replace("-", "").isdecimal():
            return Value(date(low.value, 1, 1), written, "days", high=date(high.value, 12, 31))
        is_measured = low.unit == high.unit != "" and "and" not in written
        return Value(low.value, written, unit=low.unit, high=high.value) if is_measured else None
    first, last = low.value, high.value
    if (
        not first.first
        or not last.last
        or first.precision != "day"
        or first.week_assumed
        or "and" in written
    ):
        return None
    return Value(first.first, written, "day" if last.year_assumed else "days", high=last.last)


def _amounts(span: Span, text: str, tokens: Sequence[Token]) -> Iterator[Edge]:
    """An amount, and its bare number too, since "5 days" may be five of a table's rows."""
    places, written = span.positions(tokens), text[span.start : span.end]
    is_compound = len(places) > 3  # and then better than its parts: "2 hours and 5 minutes"
    if span.kind is SpanKind.DURATION:
        if is_compound and not span.value.months:
            value = Value(span.value.exact.total_seconds(), written, unit="second")
            yield Edge("VALUE", places.start, places.stop, value, _DATE * len(places))
        return
    is_negative = text[max(span.start - 2, 0) : span.start] in ("–", " –")
    kind: ValueKind = "ordinal" if span.kind is SpanKind.ORDINAL else "number"
    unit = "percent" if span.kind is SpanKind.PERCENT else span.unit
    value = Value(-span.value if is_negative else span.value, written, kind, unit)
    worth = _DATE if is_compound and unit else _UNIT if unit else _NUMBER
    yield Edge("VALUE", places.start, places.stop, value, _NUMBER + worth * (len(places) - 1))
    number = span._replace(end=span.number_end).positions(tokens)
    if span.kind is SpanKind.QUANTITY and not is_compound and 0 < len(number) < len(places):
        bare = Value(value.value, text[span.start : span.number_end])
        yield Edge("VALUE", number.start, number.stop, bare, _BARE * len(number))


def _date(
    span: Span, written: str, tokens: Sequence[Token], places: range, today: date
) -> Iterator[Edge]:
    moment, at = span.value, (places.start, places.stop)
    first, last = moment.first, moment.last
    if first is not None and moment.year_assumed and moment.problem:
        # "Monday 15 June" is the nearest such day.
        days = (
            first.replace(year=today.year + n)
            for n in (0, -1)
            if (first.month, first.day) != (2, 29)
        )
        first = last = next((day for day in days if day.weekday() == moment.weekday), first)
        moment = moment.on(first)
    if moment.problem and moment.weekday is not None:
        raise UnclearError(f"{moment.problem}.")
    if first is None or last is None or written.isdigit() or moment.week_assumed:
        return
    if moment.order_assumed:  # each order is a reading
        for day in {first, first.replace(month=first.day, day=first.month)}:
            yield Edge("VALUE", *at, Value(day, written, "days", high=day), _DATE * len(places))
    elif moment.year_assumed:
        if moment.precision == "day":
            yield Edge("VALUE", *at, Value(first, written, "day", high=last), _DATE * len(places))
    elif not moment.is_relative or _is_calendar(tokens[: places.start], today in (first, last)):
        score = (_RELATIVE if moment.is_relative else _DATE) * len(places)
        yield Edge("VALUE", *at, Value(first, written, "days", high=last), score)


def _is_calendar(before: Sequence[Token], is_until_now: bool) -> bool:
    calendar, last = wordlists.table("grammar_words")["calendar"], [t.word for t in before[-2:]]
    if not last or last[-1] not in calendar["definite"].split():
        return True
    return is_until_now and last[0] in calendar["during"].split()


def _spoken(words: tuple[str, ...], at: int, today: date) -> Iterator[Edge]:
    """Quantities that are no amount or date by themselves: "twice", "March", "their 30s"."""
    for end in range(at + 1, min(at + 4, len(words)) + 1):
        if value := _named().get(words[at:end]):
            yield Edge("VALUE", at, end, value, _NUMBER + _RELATIVE * (end - at - 1))
    word, after = words[at], "".join(words[at + 1 : at + 2])
    if word in ("a", "an") and after in unit_words() and at and words[at - 1] in _BEFORE_ONE:
        value = Value(1, f"{word} {after}", unit=unit_words()[after])
        yield Edge("VALUE", at, at + 2, value, _NUMBER + _UNIT)
    elif after == "s" and len(word) <= 4 and word.isdecimal() and word[-1] == "0":
        if (first := int(word)) < 100:
            ages = Value(first, f"{word}s", unit="year", high=first + 9)
            yield Edge("VALUE", at, at + 2, ages, 2 * _DATE + 0.1)
            first = today.year - (today.year - first) % 100 if words[at - 1 : at] == ("the",) else 0
        if first in _YEARS:
            decade = Value(date(first, 1, 1), f"{word}s", "days", high=date(first + 9, 12, 31))
            yield Edge("VALUE", at, at + 2, decade, 2 * _DATE + 0.2)


@cache
def _named() -> dict[tuple[str, ...], Value]:
    calendar = wordlists.table("grammar_words")["calendar"]
    spans: list[tuple[Any, ...]] = [("weekday", n, *d) for n, d in calendar["weekdays"].items()]
    spans += [("day", n, date(2000, *day), date(2000, *day)) for n, day in calendar["days"].items()]
    for part, names in calendar["parts"].items():
        spans += [(part, listed, number, number) for number, listed in enumerate(names, 1)]
    named = {(word,): Value(n, word, unit="times") for word, n in calendar["repeats"].items()}
    return named | {
        tuple(token.word for token in split_pieces(name)): Value(low, name, kind, high=high)
        for kind, listed, low, high in spans
        for name in wordlists.phrases(listed)
    }
