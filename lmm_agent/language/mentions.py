"""Finds where running text mentions a date or an amount, as ranges of tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token

_YEAR = re.compile(r"(?:1\d|20)\d\ds?|\d0s")
_CLOCK = re.compile(r"\d\d?(?::\d\d|[ap]m)")
_WITHIN_DATE = re.compile(r",? ?|\. |[-–—/:]| [-–] ")
_WITHIN_AMOUNT = re.compile(r"\s?|[-–—/:]|%?\s?[-–]\s?[$£€]?| [$£€]|% ")


def gap(text: str, tokens: Sequence[Token], at: int) -> str:
    """The characters between token ``at`` and the one before it."""
    start = tokens[at - 1].end if at else 0
    return text[start : tokens[at].start if at < len(tokens) else len(text)].replace("\n", " ")


def date_spans(text: str, tokens: Sequence[Token]) -> list[range]:
    """Dates and times: "10 February 1763", "the late 19th century", "Fridays", "9:30"."""

    def belongs(at: int) -> bool:
        token = tokens[at]
        counts_units = is_time_unit(token) and at + 1 < len(tokens) and tokens[at + 1].word == "ago"
        return is_numeral(token) or token.word in _date_words() or counts_units

    runs = _runs(text, tokens, belongs, _WITHIN_DATE, ("of", "to", "and", "at"))
    return [run for run in runs if any(_anchors_date(text, tokens, at, run) for at in run)]


def amount_spans(text: str, tokens: Sequence[Token], dates: Sequence[range]) -> list[range]:
    """Numbers outside the given dates: "40", "two million", "5 to 7". Units are left out."""
    dated = {at for date in dates for at in date}

    def belongs(at: int) -> bool:
        token = tokens[at]
        return at not in dated and (
            is_numeral(token) or token.word in _words("amounts", "fractions")
        )

    runs = _runs(text, tokens, belongs, _WITHIN_AMOUNT, ("to",))
    return [run for run in runs if not all(_is_ordinal(tokens[at]) for at in run)]


def is_numeral(token: Token) -> bool:
    """Whether the token is a number, in digits or in words."""
    return token.word[:1].isdigit() or token.word in _number_words()


def is_serial(tokens: Sequence[Token], at: int) -> bool:
    """Whether the number at ``at`` names a thing and counts nothing: "RFC 1951", "Year 6"."""
    before = tokens[at - 1]
    is_named = at > 0 and not before.text.islower() and tokens[at].word.isdigit()
    return is_named and before.word in _words("amounts", "numbered")


def is_time_unit(token: Token) -> bool:
    """Whether the token is a unit such as "days"."""
    return token.word.removesuffix("s") in _words("amounts", "time_units") or token.word == "ms"


def is_frequency(token: Token) -> bool:
    """Whether the token tells how often: "every", "weekly"."""
    return token.word in _words("amounts", "frequencies")


def is_hedge(token: Token) -> bool:
    """Whether the token makes the number after it inexact: "over", "nearly"."""
    return token.word in _words("amounts", "hedges")


def _is_ordinal(token: Token) -> bool:
    in_digits = token.word[:1].isdigit() and token.word.endswith(("st", "nd", "rd", "th"))
    return in_digits or token.word in wordlists.table("numbers")["ordinals"]


def _anchors_date(text: str, tokens: Sequence[Token], at: int, run: range) -> bool:
    token = tokens[at]
    if token.word in _words("dates", "months"):
        # "May" and "march" are verbs too.
        return token.text.istitle() and (at > 0 or len(run) > 1)
    if token.word in _words("dates", "closers"):
        return at > run.start or token.text == "AD"
    if token.word in _words("dates", "days") or token.word in _words("dates", "moments"):
        return True
    is_money = gap(text, tokens, at).endswith(("$", "£", "€"))
    is_time = _YEAR.fullmatch(token.word) or _CLOCK.match(text, token.start)
    return bool(is_time) and not (is_money or is_serial(tokens, at))


def _runs(
    text: str,
    tokens: Sequence[Token],
    belongs: Callable[[int], bool],
    within: re.Pattern[str],
    connectors: tuple[str, ...],
) -> Iterator[range]:
    """Runs of tokens that belong, with ``within`` or one connector between neighbours."""
    run = range(0)
    for at in filter(belongs, range(len(tokens))):
        bridged = at == run.stop + 1 and tokens[run.stop].word in connectors
        touching = all(within.fullmatch(gap(text, tokens, i)) for i in (run.stop, at))
        if run and (at == run.stop or bridged) and touching:
            run = range(run.start, at + 1)
            continue
        if run:
            yield run
        run = range(at, at + 1)
    if run:
        yield run


@cache
def _words(section: str, role: str) -> frozenset[str]:
    return frozenset(wordlists.table("mentions")[section][role].split())


@cache
def _date_words() -> frozenset[str]:
    return frozenset().union(
        *(_words("dates", role) for role in wordlists.table("mentions")["dates"])
    )


@cache
def _number_words() -> frozenset[str]:
    return frozenset(word for words in wordlists.table("numbers").values() for word in words)
