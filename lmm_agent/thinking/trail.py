"""The plant that the controller drives: evidence so far, its error, and the next search."""

from __future__ import annotations

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import Query
from lmm_agent.knowledge.snapshot import Hit, Snapshot
from lmm_agent.knowledge.subjects import subject_key, subject_keys
from lmm_agent.language.names import name_spans
from lmm_agent.language.terms import searchable, tokenize


class Trail:
    """The passages gathered for one goal."""

    def __init__(self, query: Query, snapshot: Snapshot) -> None:
        self._query = query
        self._snapshot = snapshot
        self._covered = [0.0] * len(query.concepts)
        self.passages: list[Passage] = []

    @property
    def error(self) -> float:
        """The share of the goal's weight that no passage covers."""
        pairs = list(zip(self._query.concepts, self._covered, strict=True))
        return sum(c.weight * (1 - s) for c, s in pairs) / sum(c.weight for c, _ in pairs)

    def add(self, passage: Passage) -> None:
        """Take a passage in as evidence."""
        terms = set(searchable(f"{passage.context} {passage.readable_text()}").split())
        for at, concept in enumerate(self._query.concepts):
            self._covered[at] = max(self._covered[at], concept.strength_in(terms))
        self.passages.append(passage)

    def search(self, control: float, limit: int) -> tuple[str, list[Hit]]:
        """The query in words, and the best passages that are not yet evidence."""
        words: dict[str, float] = {}
        for concept, covered in zip(self._query.concepts, self._covered, strict=True):
            for term, weight in self._query.search_weights(concept).items():
                words[term] = max(words.get(term, 0), weight * (1 - 0.7 * control * covered))
        subjects = {}
        for passage in self.passages if control else ():
            text = passage.readable_text()
            tokens = tokenize(text)
            for span in name_spans(text, tokens):
                name = text[tokens[span[0]].start : tokens[span[-1]].end]
                subjects[subject_key(name)] = control
        for passage in self.passages:
            for key in subject_keys(passage):
                subjects.pop(key, None)
        hits = self._snapshot.search(words, limit + len(self.passages), subjects=subjects)
        return " ".join(words), [hit for hit in hits if hit.passage not in self.passages][:limit]
