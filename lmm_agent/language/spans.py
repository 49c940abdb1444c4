"""A typed stretch of text, as the annotator finds it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from operator import attrgetter
from typing import Any, NamedTuple

from lmm_agent.language.terms import Token

_START, _END = attrgetter("start"), attrgetter("end")


class SpanKind(StrEnum):
    """What a span is, and so what its ``value`` is."""

    NUMBER = auto()  # an int or a float; None for "thousands"
    ORDINAL = auto()  # an int
    PERCENT = auto()  # 15 for "15%"
    MONEY = auto()  # a number of ``unit``, which is a currency or a coin
    QUANTITY = auto()  # a number of ``unit``
    DURATION = auto()  # a ``Duration``; None for "5 working days" and "several weeks"
    FREQUENCY = auto()  # None
    DATE = auto()  # a ``Moment`` with a day or a period; None where it names no known days
    TIME = auto()  # a ``Moment`` with only a clock time
    IDENTIFIER = auto()  # the text, whose shape is the ``unit``: "email", "url", "path", "code"...
    LITERAL = auto()  # a "formula" as text, or a "structure" as a list or a dict
    NAME = auto()  # the text
    QUOTATION = auto()  # the text inside the marks, which the span leaves out


AMOUNTS = frozenset(
    {SpanKind.NUMBER, SpanKind.PERCENT, SpanKind.MONEY, SpanKind.QUANTITY, SpanKind.DURATION}
)
MOMENTS = frozenset({SpanKind.DATE, SpanKind.TIME})


class Span(NamedTuple):
    """One reading of ``text[start:end]``.

    ``unit`` is canonical, and ``dimension`` is what it measures: "mass", "time", "currency"...
    ``is_doubtful`` marks a reading that holds only where its kind is wanted, such as the year in
    "1500 people" or the number in "1 March". A range has the kind of its two ``ends`` and no
    value. ``number_end`` is where an amount's number stops, if its unit comes after that.
    """

    kind: SpanKind
    start: int
    end: int
    value: Any = None
    unit: str = ""
    dimension: str = ""
    is_doubtful: bool = False
    ends: tuple[Span, ...] = ()
    number_end: int = 0

    def positions(self, tokens: Sequence[Token]) -> range:
        """The positions of the tokens that the span touches."""
        first = bisect_right(tokens, self.start, key=_END)
        return range(first, bisect_left(tokens, self.end, key=_START))


def outermost(spans: Iterable[Span]) -> list[Span]:
    """The spans that overlap no longer one, in order. Of equals, the first given is kept."""
    kept, taken = [], 0
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if not (characters := (1 << span.end) - (1 << span.start)) & taken:
            kept.append(span)
            taken |= characters
    return sorted(kept, key=_START)
