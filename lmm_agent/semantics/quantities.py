"""Links the numbers, dates and quoted texts of a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import Kind, Span, annotate
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.language.units import unit_words
from lmm_agent.logic.forms import Value
from lmm_agent.semantics.domain import Edge, UnclearError

MAX_NUMBERS = 20

_NUMBER, _UNIT, _DATE, _RELATIVE, _QUOTED = 1.0, 0.9, 1.15, 1.4, 1.3
_AMOUNTS = (Kind.NUMBER, Kind.ORDINAL, Kind.PERCENT, Kind.MONEY, Kind.QUANTITY)
_KINDS = frozenset({*_AMOUNTS, Kind.DATE, Kind.QUOTATION})
_BEFORE_ONE = ("than", "over", "under", "least", "most")  # "over an hour", not "90 an hour"
_YEARS = range(1000, 2200)


def link_quantities(text: str, tokens: Sequence[Token], today: date) -> Iterator[Edge]:
    if sum(token.text.isdecimal() for token in tokens) > MAX_NUMBERS:
        raise UnclearError(f"A request has at most {MAX_NUMBERS} numbers.")
    for whole in annotate(text, kinds=_KINDS, now=today):
        for span in whole.ends or (whole,):
            if span.value is None or not (places := span.positions(tokens)):
                continue
            written, at = text[span.start : span.end], (places.start, places.stop)
            if span.kind is Kind.QUOTATION:
                yield Edge("TEXT", *at, Value(written, written, "text"), _QUOTED * len(places))
            elif span.kind is Kind.DATE:
                yield from _date(span, written, tokens, places, today)
            else:
                yield Edge("VALUE", *at, _amount(span, written), _score(span, places))
    words = tuple(token.word for token in tokens)
    for start in range(len(words)):
        yield from _spoken(words, start, today)


def _amount(span: Span, written: str) -> Value:
    unit = "percent" if span.kind is Kind.PERCENT else span.unit
    return Value(span.value, written, "ordinal" if span.kind is Kind.ORDINAL else "number", unit)


def _score(span: Span, places: range) -> float:
    return _NUMBER * len(places) - (_NUMBER - _UNIT) * (bool(span.unit) and len(places) > 1)


def _date(
    span: Span, written: str, tokens: Sequence[Token], places: range, today: date
) -> Iterator[Edge]:
    moment, at = span.value, (places.start, places.stop)
    first, last = moment.first, moment.last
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
            yield Edge("VALUE", at, end, value, _NUMBER * (end - at))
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
