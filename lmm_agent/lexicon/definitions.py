"""Where a request uses the words that were defined for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lmm_agent.core.answer import Step
from lmm_agent.language.terms import split_words
from lmm_agent.lexicon.entries import Entry, phrase_of
from lmm_agent.lexicon.lexicon import Lexicon


class Use(NamedTuple):
    """``text[start:end]`` is the entry's phrase, in any inflection."""

    start: int
    end: int
    entry: Entry

    @property
    def step(self) -> Step:
        phrase, _, meaning, _ = self.entry
        return Step("lesson", f'"{phrase}" means "{meaning}"', {"text": phrase, "meaning": meaning})


def find_uses(text: str, lexicon: Lexicon) -> list[Use]:
    """In order, and of two that overlap the first or else the longer."""
    indexes = (layer.index("definition") for layer in lexicon.layers)
    if not (longest := max((len(phrase) for index in indexes for phrase in index), default=0)):
        return []
    tokens, uses, at = split_words(text), [], 0
    while at < len(tokens):
        for end in range(min(at + longest, len(tokens)), at, -1):
            if entries := lexicon.lookup(phrase_of(tokens[at:end]), "definition"):
                uses.append(
                    Use(tokens[at].start, tokens[end - 1].end, next(iter(entries.values())))
                )
                at = end - 1
                break
        at += 1
    return uses


def spelt_out(text: str, uses: Sequence[Use]) -> str:
    """The text with each meaning in the place of its word."""
    for start, end, entry in reversed(uses):
        text = f"{text[:start]}{entry.meaning}{text[end:]}"
    return text
