"""Types the numbers of a text: counts, money, quantities, years, and ranges of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from lmm_agent.language.mention_patterns import pattern
from lmm_agent.language.moments import Moment
from lmm_agent.language.numbers import Number
from lmm_agent.language.spans import Span, SpanKind
from lmm_agent.language.units import as_money, convert, dimension_of, size_of

YEARS = range(1000, 2200)

_KINDS = {"": SpanKind.NUMBER, "ratio": SpanKind.PERCENT, "currency": SpanKind.MONEY}
_LOOK_BACK = 16  # characters
_INCHES = re.compile(r" ?in\b\.?(?! (?:the|an?)\b)")


def amount_spans(text: str, numbers: Sequence[Number]) -> Iterator[Span]:
    """Every reading of each number, alone and with its neighbour."""
    spans = [_span(number) for number in numbers]
    for span in spans:
        yield from _readings(text, span)
    for left, right in pairwise(spans):
        yield from _ranges(text, left, right)
        if whole := _compound(text, left, right):
            yield whole


def _span(number: Number) -> Span:
    dimension = dimension_of(number.unit)
    kind = SpanKind.ORDINAL if number.is_ordinal else _KINDS.get(dimension, SpanKind.QUANTITY)
    end, value, unit = number.unit_end, number.value, number.unit
    return Span(kind, number.start, end, value, unit, dimension, number_end=number.end)


def _readings(text: str, span: Span) -> Iterator[Span]:
    written = text[span.start : span.end]
    if span.kind is not SpanKind.NUMBER:
        yield span
        if (currency := as_money(span.unit)) != span.unit and "lb" not in written.lower():
            yield span._replace(kind=SpanKind.MONEY, unit=currency, dimension="currency")
        return
    is_serial = written.isdigit() and _follows("numbered", text, span.start)
    if is_serial:
        yield Span(SpanKind.IDENTIFIER, span.start, span.end, written, "serial")
    year = _year(text, span)
    yield span._replace(is_doubtful=is_serial or bool(year and not year.is_doubtful))
    if year:
        yield year._replace(is_doubtful=is_serial or year.is_doubtful)
    elif loose := pattern("loose_unit").match(text, span.end):
        dimension = loose.lastgroup or ""
        kind = SpanKind.DURATION if dimension == "time" else SpanKind.QUANTITY
        value = None if kind is SpanKind.DURATION else span.value
        yield Span(kind, span.start, loose.end(), value, "", dimension, number_end=span.end)


def _year(text: str, span: Span) -> Span | None:
    """Four digits are a year first, unless they count something or follow a word of amount."""
    if span.kind is not SpanKind.NUMBER or span.end - span.start != 4:
        return None
    if not (text[span.start : span.end].isdigit() and span.value in YEARS):
        return None
    counts = pattern("counted").match(text, span.end) and not _follows("dating", text, span.start)
    is_amount = bool(counts) or _follows("measuring", text, span.start)
    first, last = date(span.value, 1, 1), date(span.value, 12, 31)
    moment = Moment(span.start, span.end, "year", first, last)
    return Span(SpanKind.DATE, span.start, span.end, moment, is_doubtful=is_amount)


def _ranges(text: str, low: Span, high: Span) -> Iterator[Span]:
    """ "5 to 7 days", "£5-10", "1914-18": the unit of one end is that of both."""
    link = pattern("range").fullmatch(text, low.end, high.start)
    if not link or (link["and"] and not _follows("between", text, low.start)):
        return
    is_short = high.end - high.start == 2 and high.kind is SpanKind.NUMBER and not link["word"]
    first, last = _year(text, low), _year(text, high)
    if first and is_short and high.value > max(low.value % 100, 12):
        year = low.value - low.value % 100 + high.value
        moment = Moment(high.start, high.end, "year", date(year, 1, 1), date(year, 12, 31))
        last = Span(SpanKind.DATE, high.start, high.end, moment)
    is_years = bool(first and last and not (first.is_doubtful or last.is_doubtful))
    if first and last:
        yield Span(SpanKind.DATE, low.start, high.end, is_doubtful=not is_years, ends=(first, last))
    kind, _, _, _, unit, dimension, *_ = high if high.unit else low
    if low.dimension in ("", dimension) and (low.kind is SpanKind.ORDINAL) == (
        high.kind is SpanKind.ORDINAL
    ):
        ends = tuple(
            end if end.unit else end._replace(kind=kind, unit=unit, dimension=dimension)
            for end in (low, high)
        )
        yield Span(kind, low.start, high.end, None, unit, dimension, is_years, ends)
        loose = None if unit else pattern("loose_unit").match(text, high.end)
        if dimension == "time" or (loose and loose["time"] and not is_years):
            end = loose.end() if loose else high.end
            yield Span(SpanKind.DURATION, low.start, end, None, unit, "time", ends=ends)


def _compound(text: str, large: Span, small: Span) -> Span | None:
    """ "5 ft 10 in" and "2 kg 300 g" are one amount each, in the larger unit."""
    if large.kind is not SpanKind.QUANTITY or large.dimension in ("time", "temperature"):
        return None
    if text[large.end : small.start] != " " or large.value % 1:
        return None
    if large.unit == "foot" and not small.unit and (inches := _INCHES.match(text, small.end)):
        small = small._replace(end=inches.end(), unit="inch")
    part = convert(small.value, small.unit, large.unit) if size_of(small.unit) else None
    if part is None or not 0 < part < 1 or size_of(small.unit) >= size_of(large.unit):
        return None
    value = large.value + (part if large.value >= 0 else -part)
    return large._replace(end=small.end, value=value, number_end=small.end)


def _follows(name: str, text: str, start: int) -> bool:
    return pattern(name).search(text, max(start - _LOOK_BACK, 0), start) is not None
