"""The sentences on a subject that can be quoted away from their neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lmm_agent.generation.orders import Length, listed
from lmm_agent.generation.paragraphs import Claim, enough
from lmm_agent.knowledge.answers.candidates import CandidateQuote, candidates_in
from lmm_agent.knowledge.answers.extraction import Corpus
from lmm_agent.knowledge.answers.overviews import sentence
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.snapshot import Hit
from lmm_agent.knowledge.standing import Standing
from lmm_agent.language import wordlists

MOST_PASSAGES = 60

_FEWEST_WORDS = 4
_MOST_CHARS = 400
_BULLET = re.compile(r"^[-*+•] ")


def quotes_on(subject: str, corpus: Corpus, length: Length) -> list[Claim]:
    """Enough of the best sentences, the best document first, and each document in its own order."""
    query = corpus.interpret(subject)
    if not query.topic:
        return []
    asides = [standing for standing in Standing if standing is not Standing.REFERENCE]
    hits = corpus.snapshot.search(query.search_weights, MOST_PASSAGES, excluding=asides)
    found = [c for c in candidates_in(query, hits, None) if _is_on_topic(c) and _stands_alone(c)]
    return _arranged(sorted(found, key=_closeness, reverse=True), length)


def openings(sources: Sequence[str], corpus: Corpus, length: Length) -> list[Claim]:
    """For an order with no subject: the early sentences, those that open a paragraph first."""
    sources = sources[:MOST_PASSAGES]
    depth = MOST_PASSAGES // len(sources)
    early = (corpus.snapshot.passage(source, at) for at in range(depth) for source in sources)
    hits = [Hit(p, 1.0) for p in early if p and p.standing is Standing.REFERENCE]
    query = corpus.interpret("summary")  # candidates are made for a query, and any will do
    found = filter(_stands_alone, candidates_in(query, hits, None))
    return _arranged(sorted(found, key=lambda candidate: candidate.start > 0), length)


def _arranged(ranked: list[CandidateQuote], length: Length) -> list[Claim]:
    best = enough(_distinct(ranked), length)
    places = {claim: claim.evidence for claim in best if claim.evidence}
    sources = [*dict.fromkeys(place.source for place in places.values())]
    return sorted(best, key=lambda c: (sources.index(places[c].source), places[c].start))


def _distinct(candidates: list[CandidateQuote]) -> Iterator[Claim]:
    seen: set[str] = set()
    for text, evidence in map(sentence, candidates):
        if text not in seen:
            seen.add(text)
            yield Claim((_BULLET.sub("", text),), evidence)


def _is_on_topic(candidate: CandidateQuote) -> bool:
    pairs = zip(candidate.query.concepts, candidate.in_context, strict=True)
    return all(found == 1 or concept.is_light for concept, found in pairs)


def _closeness(candidate: CandidateQuote) -> tuple[float, ...]:
    """A section that the subject names comes first, then a sentence that names the subject."""
    setting = candidate.setting
    named = max(setting.heading.both, setting.title.both, setting.entry.both)
    return named, candidate.share(candidate.mentions), candidate.start == 0, setting.rank


def _stands_alone(candidate: CandidateQuote) -> bool:
    """Whether it is a whole statement that leans on no other sentence, list or term."""
    text, words = candidate.text.strip(), [token.word for token in candidate.tokens]
    if candidate.kind is not BlockKind.PARAGRAPH and not _is_free_item(candidate):
        return False
    if candidate.setting.passage.entries and candidate.share(candidate.mentions) < 1:
        return False  # "Defaults to 5." is true only under its term
    if len(words) < _FEWEST_WORDS or len(text) > _MOST_CHARS or text[0].islower():
        return False
    phrases = wordlists.phrases(wordlists.grammar("reports")["order"]["leaning_phrases"])
    leans = words[0] in listed("leaning") or " ".join(words).startswith(
        tuple(f"{phrase} " for phrase in phrases)
    )
    return not leans and text.rstrip("\"”')").endswith((".", "!"))


def _is_free_item(candidate: CandidateQuote) -> bool:
    """An item under "Never do these:" would say the opposite alone."""
    earlier = candidate.setting.candidates[: candidate.number]
    opening = next((c for c in reversed(earlier) if c.kind is not BlockKind.ITEM), None)
    is_introduced = opening is not None and opening.segment.introduces
    is_step = candidate.block.text.lstrip()[:1].isdigit()
    is_named = candidate.share(candidate.mentions) == 1
    return candidate.kind is BlockKind.ITEM and is_named and not (is_introduced or is_step)
