"""Owns up to the side of an "and" that a quote leaves out, in a question that was asked whole."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolResult
from lmm_agent.core.provider import Decider, Turn
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.terms import Token, split_words, word_terms


@dataclass(frozen=True, slots=True)
class OwningUp:
    """The answers of a ``decider``, with a last line for what they may leave open."""

    decider: Decider
    question: str

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        answer = await self.decider.decide(results)
        if isinstance(answer, Turn) or not (answer.answered and answer.kind == "document"):
            return answer
        if not (side := _left_out(without_greeting(without_closing(self.question)), answer)):
            return answer
        return replace(answer, text=f'{answer.text}\n(This may not cover "{side}".)')


def _left_out(question: str, answer: Answer) -> str:
    """The words on one side of an "and", if the quotes have none of those that only it has."""
    tokens = split_words(question)
    quoted = set(word_terms(answer.text))
    headings = {term for evidence in answer.evidence for term in word_terms(evidence.section)}
    for at in (at for at, token in enumerate(tokens) if token.word == "and"):
        left, right = tokens[:at], tokens[at + 1 :]
        if not (_terms(left) and right) or (_asks(right) and not _asks(left)):
            continue  # "made of tin and what else?" is one question
        sides = [(right, left)]
        if right[0].word in wordlists.grammar("planning")["questions"]["articles"].split():
            sides.append((left, right))  # or it may lack its noun: "the old and new maps"
        for side, other in sides:
            own = _terms(side) - _terms(other)
            is_open = not own <= headings if own else side is right and _asks(side)
            if is_open and quoted.isdisjoint(own):
                return question[side[0].start : side[-1].end]
    return ""


def _terms(tokens: Sequence[Token]) -> set[str]:
    return {token.term for token in tokens if token.term}


def _asks(tokens: Sequence[Token]) -> bool:
    asking = wordlists.function_words(word_class="interrogatives")
    return any(token.word in asking for token in tokens)
