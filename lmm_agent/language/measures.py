"""What a question wants measured, and what an amount in running text measures."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.mentions import gap, is_time_unit
from lmm_agent.language.questions import Expected, Question, question_terms
from lmm_agent.language.terms import Token, term_of
from lmm_agent.language.units import dimension_of, unit_at, unit_named

MONEY = "currency"


class Measure(NamedTuple):
    """Dimensions of ``vocab/units.toml`` that would answer, and the term that asks for them.

    ``term`` is "" where the interrogative does, as "how heavy" does. ``is_sure`` is false if other
    dimensions may answer too: "how much is it?" wants a price, unless "it" is a dose.
    """

    dimensions: frozenset[str]
    term: str = ""
    is_sure: bool = True


def measure_asked(question: Question) -> Measure | None:
    """Mass for "how heavy is it?" and for "how much does it weigh?"; None if any number may do."""
    if question.expected is not Expected.NUMBER or question.asking_phrase == "how many":
        return None
    if dimensions := _by_phrase().get(question.asking_phrase):
        return Measure(dimensions)
    is_bare = question.asking_phrase == "how much" and not question.focus
    for token in reversed(question.tokens) if is_bare else [question.head or question.tokens[-1]]:
        if dimensions := _by_term().get(token.term):
            return Measure(dimensions, token.term)
    return Measure(frozenset([MONEY]), is_sure=False) if is_bare else None


def dimension_in(text: str, tokens: Sequence[Token], amount: range) -> str:
    """What the amount measures, such as "currency" for "£5", or "" if no unit shows it."""
    if dimension_of(unit_named(gap(text, tokens, amount.start)[-1:])) == MONEY:
        return MONEY
    last = tokens[amount[-1]]
    suffix = last.text.lstrip("0123456789.,") if last.text[0].isdigit() else ""  # "900g"
    end = last.end - len(suffix)
    unit, _ = unit_at(text, end + (text[end : end + 1] in " -\u00a0\n"))
    if dimension := dimension_of(unit):
        return dimension
    following = tokens[amount.stop :][:2]
    if not question_terms("coins").isdisjoint([suffix, *(token.term for token in following[:1])]):
        return MONEY
    counted = takewhile(lambda token: token.term, following)  # "5 working days", not "5 a day"
    return "time" if any(map(is_time_unit, counted)) else ""


@cache
def _by_phrase() -> dict[str, frozenset[str]]:
    listed = wordlists.grammar("questions")["measures"]["phrases"]
    return {phrase: frozenset(dimensions.split()) for phrase, dimensions in listed.items()}


@cache
def _by_term() -> dict[str, frozenset[str]]:
    listed = wordlists.grammar("questions")["measures"]["words"]
    return {
        term_of(word): frozenset(dimensions.split())
        for dimensions, words in listed.items()
        for word in words.split()
    }
