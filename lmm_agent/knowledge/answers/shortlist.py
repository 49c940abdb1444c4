"""The passages that are read for a question."""

from __future__ import annotations

from collections.abc import Iterable

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.knowledge.snapshot import Hit, Snapshot
from lmm_agent.knowledge.standing import Standing
from lmm_agent.knowledge.subjects import subject_key

PASSAGES_READ = 30
"""Of the reference. A few more come from logs of changes, contents pages and copies."""

SUBJECT_WEIGHT = 0.5
"""In the search, for a passage whose title, heading or entry is a phrase of the question."""

_OTHERS_READ = 3
_ALWAYS_READ = 10
_LEAST_SHARE = 0.6  # of the best score; a later hit with less almost never holds the best sentence
_LONGEST_SUBJECT = 4  # words


def shortlist(query: SearchQuery, snapshot: Snapshot, also: Iterable[Passage] = ()) -> list[Hit]:
    """The best hits, and after them the passages of ``also``, which rank with the last."""
    words, subjects = query.search_weights, _subjects(query, snapshot)
    main = {Standing.REFERENCE, *([Standing.HISTORY] if query.question.is_about_changes else [])}
    others = [standing for standing in Standing if standing not in main and snapshot.has(standing)]
    hits = snapshot.search(words, PASSAGES_READ, subjects=subjects, excluding=others)
    if others and len(hits) < PASSAGES_READ:
        hits += snapshot.search(words, _OTHERS_READ, subjects=subjects, excluding=main)
    hits = hits[:_ALWAYS_READ] + [
        hit for hit in hits[_ALWAYS_READ:] if hit.score >= _LEAST_SHARE * hits[0].score
    ]
    known = {hit.passage[:2] for hit in hits}
    least = min((hit.score for hit in hits), default=1.0)
    return hits + [Hit(passage, least) for passage in also if passage[:2] not in known]


def _subjects(query: SearchQuery, snapshot: Snapshot) -> dict[str, float]:
    """Each counts by the share of the question that it names."""
    concepts, subjects = query.concepts, {}
    for start in range(len(concepts)):
        for end in range(start + 1, min(start + _LONGEST_SUBJECT, len(concepts)) + 1):
            if snapshot.subject_frequency(key := subject_key(c.term for c in concepts[start:end])):
                subjects[key] = SUBJECT_WEIGHT * sum(query.weights[start:end]) / query.weight
    return subjects
