"""What a question wants measured."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.questions import Expected, Question
from lmm_agent.language.terms import term_of

MONEY = "currency"


class AskedMeasure(NamedTuple):
    """Dimensions of ``vocab/units.toml`` that would answer, and the term that asks for them.

    ``term`` is "" where the interrogative does, as "how heavy" does. ``is_sure`` is false if other
    dimensions may answer too: "how much is it?" wants a price, unless "it" is a dose.
    """

    dimensions: frozenset[str]
    term: str = ""
    is_sure: bool = True


def measure_asked(question: Question) -> AskedMeasure | None:
    """Mass for "how heavy is it?" and for "how much does it weigh?"; None if any number may do."""
    if question.expected is not Expected.NUMBER or question.asking_phrase == "how many":
        return None
    if dimensions := _by_phrase().get(question.asking_phrase):
        return AskedMeasure(dimensions)
    is_bare = question.asking_phrase == "how much" and not question.focus
    for token in reversed(question.tokens) if is_bare else [question.head or question.tokens[-1]]:
        if dimensions := _by_term().get(token.term):
            return AskedMeasure(dimensions, token.term)
    return AskedMeasure(frozenset([MONEY]), is_sure=False) if is_bare else None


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
