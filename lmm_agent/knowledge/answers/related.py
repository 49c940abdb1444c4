"""The sections and entries that come closest to a question, for a person to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.ranking import Ranked
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Snapshot

MOST_RELATED = 5
RELATED_CHARS = 1_500


def related_to(ranked: Sequence[Ranked], snapshot: Snapshot) -> tuple[Evidence, ...]:
    """Best first: a passage has the odds of all its candidates together."""
    shares: dict[tuple[str, int], float] = {}
    best: dict[tuple[str, int], CandidateQuote] = {}
    for entry in ranked:
        place = entry.candidate.setting.passage[:2]
        shares[place] = shares.get(place, 0.0) + entry.share
        best.setdefault(place, entry.candidate)
    places = sorted(shares, key=lambda place: -shares[place])
    return distinct(_around(best[place], snapshot) for place in places)


def distinct(quotes: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The first ``MOST_RELATED`` that do not mostly repeat an earlier one."""
    kept: list[Evidence] = []
    for quote in quotes:
        if all(2 * _overlap(quote, other) <= len(quote.quote) for other in kept):
            kept.append(quote)
        if len(kept) == MOST_RELATED:
            break
    return tuple(kept)


def _overlap(one: Evidence, other: Evidence) -> int:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared if one.source == other.source else 0


def _around(candidate: CandidateQuote, snapshot: Snapshot) -> Evidence:
    """The candidate's block and as many of the section's other blocks as fit, later ones first."""
    passage = candidate.setting.passage
    start, end = (
        passage.start + at for at in candidate.block.raw_span(candidate.start, candidate.end)
    )
    section = _section(passage, snapshot)
    start, end = start - section.start, min(end, start + RELATED_CHARS) - section.start
    own = [
        b
        for b in section.blocks
        if 0 <= b.start + section.start - passage.start < len(passage.text)
    ]
    before = (block for block in reversed(section.blocks) if block.start < start)
    after = (block for block in section.blocks if block.end > end)
    held = (block for block in section.blocks if block.start <= start < block.end)
    for block in chain(held, own[:1], after, before):
        if max(end, block.end) - min(start, block.start) <= RELATED_CHARS:
            start, end = min(start, block.start), max(end, block.end)
    return section.evidence(start, end)


def _section(passage: Passage, snapshot: Snapshot) -> Passage:
    """The passage with its neighbours in the same entry, or under the same heading."""
    whole = passage
    for following in _neighbours(passage, snapshot):
        if len(whole.text) >= RELATED_CHARS:
            break
        whole = whole.joined(following)
    if not passage.opens and len(whole.text) < RELATED_CHARS:
        previous = snapshot.neighbour(passage, -1)
        if previous and previous.shares_section(passage):
            whole = previous.joined(whole)
    return whole


def _neighbours(passage: Passage, snapshot: Snapshot) -> Iterator[Passage]:
    entries, following = passage.entries, snapshot.neighbour(passage)
    while following and following.gap is not None and following.entries[: len(entries)] == entries:
        yield following
        following = snapshot.neighbour(following)
