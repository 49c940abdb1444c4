"""Where a request uses the words that were defined for it."""

from __future__ import annotations

from typing import NamedTuple

from lmm_agent.core.answer import Step
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.language.terms import split_words
from lmm_agent.lexicon.entries import Entry, phrase_of
from lmm_agent.lexicon.lexicon import Lexicon

_DEEPEST = 4  # definitions within definitions


class Occurrence(NamedTuple):
    """``text[start:end]`` is the entry's phrase, in any inflection."""

    start: int
    end: int
    entry: Entry

    @property
    def step(self) -> Step:
        phrase, _, meaning, _ = self.entry
        return Step("lesson", f'"{phrase}" means "{meaning}"', {"text": phrase, "meaning": meaning})


def _find_uses(text: str, lexicon: Lexicon) -> list[Occurrence]:
    """In order, and of two that overlap the first or else the longer."""
    indexes = (layer.index("definition") for layer in lexicon.layers)
    if not (longest := max((len(phrase) for index in indexes for phrase in index), default=0)):
        return []
    tokens, uses, at = split_words(text), [], 0
    while at < len(tokens):
        for end in range(min(at + longest, len(tokens)), at, -1):
            if entries := lexicon.lookup(phrase_of(tokens[at:end]), "definition"):
                uses.append(
                    Occurrence(tokens[at].start, tokens[end - 1].end, next(iter(entries.values())))
                )
                at = end - 1
                break
        at += 1
    return uses


class SpeltOut(NamedTuple):
    """A text with its ``meanings`` in it. One that is inside another comes before that."""

    text: str
    meanings: tuple[Occurrence, ...] = ()


def spell_out(text: str, lexicon: Lexicon, within: tuple[Entry, ...] = ()) -> SpeltOut:
    """A word stays as it is inside its own meaning."""
    written, done = "", 0
    meanings: list[Occurrence] = []
    for start, end, entry in _find_uses(text, lexicon):
        if entry in within or len(written) > MAX_QUESTION_CHARS or len(within) > _DEEPEST:
            continue
        written += text[done:start]
        inner, at = spell_out(entry.meaning, lexicon, (*within, entry)), len(written)
        meanings += (Occurrence(at + u.start, at + u.end, u.entry) for u in inner.meanings)
        meanings.append(Occurrence(at, at + len(inner.text), entry))
        written, done = written + inner.text, end
    return SpeltOut(written + text[done:], tuple(meanings))
