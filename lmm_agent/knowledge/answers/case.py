"""What is about to be given as the answer, with what it has and lacks of the question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lmm_agent.knowledge.answers.answer_types import expected_spans, gives_measure
from lmm_agent.knowledge.answers.candidates import CandidateQuote, Strengths
from lmm_agent.knowledge.answers.conflicts import sibling_in
from lmm_agent.knowledge.answers.extent import Quote
from lmm_agent.knowledge.query import Concept


@dataclass(frozen=True)
class BestQuote:
    """The best candidate, its quote, its ``score``, and the quote's ``share`` of all the odds."""

    best: CandidateQuote
    quote: Quote
    score: float
    share: float

    @cached_property
    def found(self) -> Strengths:
        """What the quote mentions, with its headings and the sentence before it."""
        previous, query = self.best.previous, self.best.query
        before = [previous] if previous and not sibling_in(previous) else []
        read = [part.mentions for part in (*before, *self.quote.parts)]
        if query.measure and self.is_measured:  # "900 g" says "weighs"
            read.append(tuple(float(c.term == query.measure.term) for c in query.concepts))
        return tuple(map(max, self.best.in_context, *read))

    @cached_property
    def in_passage(self) -> Strengths:
        """What the quote or any other part of its passage mentions."""
        return tuple(map(max, self.found, self.best.setting.mentions))

    @cached_property
    def is_measured(self) -> bool:
        """Whether the quote has an amount in a unit that suits the question."""
        return any(map(gives_measure, self.quote.parts))

    @cached_property
    def holder(self) -> CandidateQuote | None:
        """The part of the quote that has a date for "when", a name for "who", and so on."""
        holders = (part for part in (self.best, *self.quote.parts) if expected_spans(part))
        return max(holders, key=gives_measure, default=None)

    def lacking(self, strengths: Strengths) -> list[Concept]:
        """The topic words that a text with these strengths does not mention."""
        pairs = zip(self.best.query.concepts, strengths, strict=True)
        return [concept for concept, strength in pairs if not strength and not concept.is_light]


def listing(concepts: Sequence[Concept]) -> str:
    """The words as they were typed, in quotation marks."""
    return ", ".join(f'"{concept.written}"' for concept in concepts)


def not_mentioned(concepts: Sequence[Concept]) -> str:
    """Says that no document has these words or, if some do, that the closest passage lacks them."""
    if absent := [concept for concept in concepts if concept.is_absent]:
        return f"The documents do not mention {listing(absent)}."
    return f"The closest passage does not mention {listing(concepts)}."
