"""Finds the numbers, amounts, dates, identifiers, names and quotations in a text.

Every reading is kept, so spans overlap: "1500" is a number and a year, and "3 days ago" a date
around a duration. A caller takes the kind that it wants.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime

from lmm_agent.language.amounts import amount_spans
from lmm_agent.language.date_forms import follows_preposition
from lmm_agent.language.dates import find_dates
from lmm_agent.language.durations import find_durations
from lmm_agent.language.literals import find_literals, find_quotations
from lmm_agent.language.mention_patterns import pattern, words
from lmm_agent.language.moments import Moment, Preference
from lmm_agent.language.names import name_spans
from lmm_agent.language.numbers import find_numbers
from lmm_agent.language.spans import AMOUNTS, MOMENTS, Span, SpanKind, outermost
from lmm_agent.language.terms import Token, tokenize

__all__ = [
    "AMOUNTS",
    "MOMENTS",
    "Span",
    "SpanKind",
    "annotate",
    "moments_in",
    "outermost",
    "with_hedge",
]

_NUMERIC = AMOUNTS | {SpanKind.ORDINAL}
_OF_FIGURES = _NUMERIC | MOMENTS | {SpanKind.FREQUENCY, SpanKind.IDENTIFIER}
_EVERY_KIND = frozenset(SpanKind)
_ANY_DAY = datetime(2000, 1, 1)  # in a leap year, so that 29 February is a date
_WORD = re.compile(r"[a-z]+")
_INEXACT = {
    "era": (SpanKind.DATE, ""),
    "frequency": (SpanKind.FREQUENCY, ""),
    "vague_duration": (SpanKind.DURATION, "time"),
    "vague_number": (SpanKind.NUMBER, ""),
}
_HIDES = {
    SpanKind.DATE: _NUMERIC | {SpanKind.NAME},
    SpanKind.TIME: _NUMERIC | {SpanKind.NAME},
    SpanKind.FREQUENCY: _NUMERIC,
    SpanKind.MONEY: frozenset({SpanKind.NAME}),
    SpanKind.IDENTIFIER: _NUMERIC | MOMENTS,
}
_LONGEST_HEDGE = 16  # characters


def annotate(
    text: str,
    tokens: Sequence[Token] | None = None,
    *,
    kinds: Collection[SpanKind] = _EVERY_KIND,
    now: datetime | date | None = None,
    prefer: Preference | None = None,
    day_first: bool | None = None,
) -> list[Span]:
    """The spans of these ``kinds``, by where they start and then longest first.

    ``tokens`` are ``tokenize(text)``, if the caller has them. ``now``, ``prefer`` and
    ``day_first`` settle dates as in ``find_dates``. Without ``now``, a date that counts from the
    present has no value.
    """
    spans: list[Span] = []
    if not _OF_FIGURES.isdisjoint(kinds):
        spans += _amounts_and_moments(text, now, prefer, day_first)
    if SpanKind.IDENTIFIER in kinds or SpanKind.LITERAL in kinds:
        for shape, start, end, value in find_literals(text):
            kind = SpanKind.LITERAL if shape in ("formula", "structure") else SpanKind.IDENTIFIER
            # "4MB" and "5-7" have the shape of a code.
            is_read = text[start].isdigit() and any(s.start <= start < end <= s.end for s in spans)
            spans.append(Span(kind, start, end, value, shape, is_doubtful=is_read))
    if SpanKind.NAME in kinds:
        tokens = tokenize(text) if tokens is None else tokens
        for name in name_spans(text, tokens):
            start, end = tokens[name.start].start, tokens[name[-1]].end
            spans.append(Span(SpanKind.NAME, start, end, text[start:end]))
    if SpanKind.QUOTATION in kinds:
        spans += (Span(SpanKind.QUOTATION, *at, text[slice(*at)]) for at in find_quotations(text))
    spans = [span for span in _with_parts_doubted(spans) if span.kind in kinds]
    return sorted(spans, key=lambda span: (span.start, -span.end, span.is_doubtful))


def moments_in(
    text: str,
    now: datetime | date = _ANY_DAY,
    prefer: Preference | None = None,
    *,
    day_first: bool | None = None,
) -> list[Moment]:
    """The days, periods and times that the text names, in order, with each end of a range.

    Four digits are a year here only after a word such as "in" or "since". Decades are left out.
    """
    spans = annotate(text, kinds=MOMENTS, now=now, prefer=prefer, day_first=day_first)
    return [span.value for span in spans if span.value and _is_dated(text, span)]


def _is_dated(text: str, span: Span) -> bool:
    is_bare_year = span.value.precision == "year" and text[span.start : span.end].isdigit()
    is_decade = span.value.precision == "year" and span.value.first.year != span.value.last.year
    return not (span.is_doubtful or is_decade) and (
        not is_bare_year or follows_preposition(text, span.start)
    )


def with_hedge(text: str, span: Span) -> Span:
    """The span with any words before it that make it inexact: "about", "at least"."""
    hedge = pattern("hedge").search(text, max(span.start - _LONGEST_HEDGE, 0), span.start)
    return span._replace(start=hedge.start()) if hedge else span


def _amounts_and_moments(
    text: str, now: datetime | date | None, prefer: Preference | None, day_first: bool | None
) -> Iterator[Span]:
    numbers = find_numbers(text)
    durations = find_durations(text, numbers)
    yield from amount_spans(text, numbers)
    yield from (Span(SpanKind.DURATION, d.start, d.end, d, "", "time") for d in durations)
    previous = None
    present = now or _ANY_DAY
    found = find_dates(text, now=present, day_first=day_first, prefer=prefer, durations=durations)
    for moment in found:
        if text[moment.start : moment.end].isdigit() and moment.precision == "year":
            continue  # the readings of a number include it
        value = None if moment.is_relative and now is None else moment
        span = Span(
            SpanKind.DATE if moment.first else SpanKind.TIME, moment.start, moment.end, value
        )
        if moment.since and previous and previous.start == moment.since.start:
            yield Span(span.kind, previous.start, span.end, ends=(previous, span))
        yield (previous := span)
    yield from _inexact(text)


def _inexact(text: str) -> Iterator[Span]:
    """What names no one day or number: "the 1990s", "twice a week", "several days"."""
    said = set(_WORD.findall(text.lower()))
    for name, (kind, dimension) in _INEXACT.items():
        for match in () if words(f"{name}_cues").isdisjoint(said) else pattern(name).finditer(text):
            moment = None
            if year := int(match.groupdict().get("decade") or 0):
                moment = Moment(*match.span(), "year", date(year, 1, 1), date(year + 9, 12, 31))
            yield Span(kind, *match.span(), moment, dimension=dimension)


def _with_parts_doubted(spans: list[Span]) -> Iterator[Span]:
    """What lies in a date, a frequency or an identifier is seldom meant as anything else."""
    wholes = [span for span in spans if span.kind in _HIDES and not (span.is_doubtful or span.ends)]
    covered = dict.fromkeys(_HIDES, 0)
    for whole in wholes:
        covered[whole.kind] |= (1 << whole.end) - (1 << whole.start)
    for span in spans:
        is_part = wholes and any(
            span.kind in hidden and covered[kind] >> span.start & 1
            for kind, hidden in _HIDES.items()
        )
        yield span._replace(is_doubtful=True) if is_part else span
