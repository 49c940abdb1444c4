"""Answers one plain question: gather passages, rank their sentences, check the best, quote it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.knowledge.answers.candidates import CandidateQuote, candidates_in
from lmm_agent.knowledge.answers.case import BestQuote, listing, not_mentioned
from lmm_agent.knowledge.answers.checks import objection
from lmm_agent.knowledge.answers.confidence import SURE, confidence_from, signs_of
from lmm_agent.knowledge.answers.extent import CLOSE_SECOND, Quote, quote_around
from lmm_agent.knowledge.answers.presenting import present
from lmm_agent.knowledge.answers.ranking import Ranked, rank
from lmm_agent.knowledge.answers.related import related_to
from lmm_agent.knowledge.answers.shortlist import shortlist
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery, interpret
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.lexicon import CORE, Lexicon

_AROUND = range(-2, 5)  # the passages near the last answer that are always read

Steering = Callable[[SearchQuery, Snapshot], tuple[Sequence[Passage], Sequence[Step]]]
"""Finds passages that plain search may miss, and says how."""


@dataclass(frozen=True, slots=True)
class Extraction:
    """An answer or a refusal, with the ``case`` of the best quote if there was any."""

    query: SearchQuery
    answer: Answer
    case: BestQuote | None = None


@dataclass(frozen=True, slots=True)
class Corpus:
    """Documents to answer from.

    No sentence of the quotes in ``without`` is picked, nor one that fits far worse than they do.
    ``across`` may answer from several passages in place of a reading, or refuse what it gave.
    """

    snapshot: Snapshot
    lexicon: Lexicon = CORE
    steering: Steering | None = None
    without: Sequence[Evidence] = ()
    across: Callable[[Extraction, Corpus], Answer | None] | None = None

    def interpret(self, question: str) -> SearchQuery:
        """The question as this index understands it."""
        return interpret(question, self.snapshot, self.lexicon)

    def read(self, question: str, near: Passage | None = None, *, but: str = "") -> Extraction:
        """The quote that answers, or a refusal.

        The section of ``near`` is preferred, and the sentence ``but`` is passed over.
        """
        query = self.interpret(question)
        trace = [_question_step(query)]
        if not query.concepts:
            reason = "The question names nothing to look for."
            return Extraction(query, Answer.refusal(reason, trace=tuple(trace)))
        steered, steps = self.steering(query, self.snapshot) if self.steering else ((), ())
        trace += steps
        hits = shortlist(query, self.snapshot, [*steered, *self._around(near)])
        candidates = [c for c in candidates_in(query, hits, near) if c.segment.text != but]
        if not (ranked := self._unspent(rank(candidates))):
            reason = f"The documents do not mention {listing(query.topic or query.concepts)}."
            return Extraction(query, Answer.refusal(reason, trace=tuple(trace)))
        case = case_of(ranked)
        signs = signs_of(case)
        confidence = confidence_from(signs)
        place = case.quote.evidence().location
        trace.append(Step("rank", f"best sentence: {place}", _fired(ranked[0].by_rule())))
        trace.append(Step("support", f"{confidence} of {SURE} needed", _fired(signs)))
        if reason := objection(case) or _doubt(case, confidence):
            related = related_to(ranked, self.snapshot)
            return Extraction(
                query, Answer.refusal(reason, related=related, trace=tuple(trace)), case
            )
        text, value, evidence = present(case, self.snapshot)
        answer = Answer(
            answered=True,
            text=text,
            value=value,
            kind="document",
            confidence=confidence,
            evidence=evidence,
            trace=tuple(trace),
        )
        return Extraction(query, answer, case)

    def _around(self, near: Passage | None) -> list[Passage]:
        if near is None:
            return []
        return [*filter(None, (self.snapshot.neighbour(near, step) for step in _AROUND))]

    def _unspent(self, ranked: list[Ranked]) -> list[Ranked]:
        if not self.without:
            return ranked
        rivals = (entry for entry in ranked if entry.score >= ranked[0].score - CLOSE_SECOND)
        left = [entry for entry in rivals if not _is_among(entry.candidate, self.without)]
        total = sum(entry.share for entry in left)
        return [entry._replace(share=entry.share / total) for entry in left]


def case_of(ranked: Sequence[Ranked]) -> BestQuote:
    """The best candidate in its quote. A copy of the quote elsewhere is no rival."""
    quote = quote_around(ranked[0], ranked[1:])
    said = {part.terms for part in quote.parts}
    share = sum(entry.share for entry in ranked if entry.candidate.terms in said)
    return BestQuote(ranked[0].candidate, quote, ranked[0].score, share)


def _doubt(case: BestQuote, confidence: float) -> str:
    if confidence >= SURE:
        return ""
    if lacking := case.lacking(case.found):
        return not_mentioned(lacking)
    return "The question's words occur in the documents, but no passage clearly answers it."


def _is_among(candidate: CandidateQuote, quotes: Sequence[Evidence]) -> bool:
    own = Quote([candidate]).evidence()
    return any(q.source == own.source and q.start < own.end and own.start < q.end for q in quotes)


def _question_step(query: SearchQuery) -> Step:
    weights = {c.corrected or c.written: round(c.weight, 2) for c in query.concepts}
    return Step("question", f"expects: {query.question.expected}", {"weights": weights})


def _fired(points: Mapping[str, float]) -> dict[str, float]:
    return {rule: round(value, 3) for rule, value in points.items() if value}
