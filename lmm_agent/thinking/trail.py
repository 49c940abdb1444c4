"""What the controller drives: the evidence so far, its error, and the search that comes next.

The weights below are scaled by the push, which grows with the control. At 0 the search is the
goal's own.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.knowledge.subjects import key_terms, subject_keys
from lmm_agent.language.terms import searchable
from lmm_agent.thinking.bridges import Bridge, bridges_in, named_in_goal

FULL_PUSH = 1.2
"""The push at full control. It goes as the control's root, since a little steering finds little."""

MOST_NAMESAKES = 8
"""A name that more passages are filed under is a topic, and singles out none of them."""

DISCOUNT = 0.7
"""The share of its weight that a word of the goal loses once the evidence covers it."""

ABOUT_WEIGHT = 2.5
"""For a passage that is about a bridge, or about a name in the goal."""

MENTION_WEIGHT = 1.4
"""For a passage that mentions a bridge; shared among the bridge's words."""

BACKLINK_WEIGHT = 0.4
"""For a passage that mentions what the evidence is about; for each word."""

LEAST_TRUST = 0.25
"""How far the bridges of a passage count if it brought the goal no nearer."""

PROGRESS_TRUST = 0.7
"""What is added to that for removing all the error that was left."""

FIRST_TRUST = 0.9
"""For the first passage. One that is about a name in the goal is trusted in full."""

FOLLOWED_SHARE = 0.6
"""The trust that a passage keeps each time one of its bridges is crossed, so others get a turn."""

LEAD_PROMISE = 2.0
"""What a steered passage adds to its promise of 1 by being about a lead, and by naming one."""

SIBLING_CLAIM = 9.0
"""The factor on the claim of a passage that has the first one's title."""

GAIN_CLAIM = 2.0
"""What a passage adds to its claim for each unit of error that it removes."""

MOST_BRIDGES = 8
"""In one query. Each word of a query costs time."""


@dataclass(slots=True)
class _Find:
    """A passage of the evidence. Its ``bridges`` are not looked for until a query needs them."""

    passage: Passage
    text: str
    subjects: list[str]
    progress: float
    trust: float = 0.0
    bridges: list[Bridge] = field(default_factory=list)


class Trail:
    """The passages gathered for one goal, of which there may be up to ``room``."""

    def __init__(self, query: SearchQuery, snapshot: Snapshot, room: int) -> None:
        self._query = query
        self._snapshot = snapshot
        self._covered = dict.fromkeys((concept.term for concept in query.concepts), 0.0)
        self._finds: list[_Find] = []
        self._studied = 0
        self._visited: set[str] = set()
        hits = snapshot.search(query.search_weights, room)
        self._ranked = {hit.passage: hit.score / hits[0].score for hit in hits}

    @property
    def passages(self) -> tuple[Passage, ...]:
        """The evidence, in the order in which it was added."""
        return tuple(find.passage for find in self._finds)

    @property
    def error(self) -> float:
        """The IDF-weighted Jaccard distance between the goal's terms and the covered ones."""
        concepts = self._query.concepts
        missing = sum(concept.weight * (1 - self._covered[concept.term]) for concept in concepts)
        return missing and missing / sum(concept.weight for concept in concepts)

    def add(self, passage: Passage) -> None:
        """Take a passage in as evidence."""
        before = self.error
        text, subjects, _ = _read(passage)
        self._covered = self._covered_with(passage)
        progress = 1 - self.error / before if before else 0.0
        self._finds.append(_Find(passage, text, subjects, progress))

    def next(self, control: float) -> tuple[str, Passage | None]:
        """The query in words, and the passage to take in next.

        The best of the steered search takes the place if the control times its promise is at least
        the claim of the next of plain search.
        """
        plain = next((passage for passage in self._ranked if passage not in self.passages), None)
        if control:
            push, leads = FULL_PUSH * math.sqrt(control), self._leads()
            steered = self._search(push, leads)
            if steered and (
                plain is None
                or plain == steered
                or control * self._promise(steered, leads) >= self._claim(plain)
            ):
                return self._describe(push, leads), steered
        return self._describe(0, []), plain

    def _promise(self, steered: Passage, leads: list[Bridge]) -> float:
        """More for being about a lead, and for naming one. It is 0 under the first one's title."""
        if self._shares_first_title(steered):
            return 0.0
        text, subjects, _ = _read(steered)
        about = [
            lead.strength
            for lead in leads
            if lead.subject in subjects
            and self._snapshot.subject_frequency(lead.subject) <= MOST_NAMESAKES
        ]
        named = [lead.strength for lead in leads if lead.written in text]
        return 1 + LEAD_PROMISE * (max(about, default=0) + max(named, default=0))

    def _claim(self, plain: Passage) -> float:
        """More for scoring nearly as the first passage did, and for the error that it removes."""
        closeness = self._ranked[plain] ** 2 * (
            SIBLING_CLAIM if self._shares_first_title(plain) else 1
        )
        gain = self._query.share(self._covered_with(plain).values()) - (1 - self.error)
        return closeness + GAIN_CLAIM * gain

    def _shares_first_title(self, passage: Passage) -> bool:
        return bool(passage.title) and passage.title == self.passages[0].title

    def _covered_with(self, passage: Passage) -> dict[str, float]:
        terms, concepts = _read(passage)[2], self._query.concepts
        return {c.term: max(self._covered[c.term], c.strength_in(terms)) for c in concepts}

    def _search(self, push: float, leads: list[Bridge]) -> Passage | None:
        words = self._goal_weights(push)
        subjects: dict[str, float] = {}
        for lead in leads:
            if lead.subject:
                _raise(subjects, lead.subject, push * ABOUT_WEIGHT * lead.strength)
            for term in self._beyond_goal(lead.terms):
                _raise(words, term, push * MENTION_WEIGHT * lead.strength / len(lead.terms))
        for find in self._finds:
            for term in self._beyond_goal(_own_name(find)):
                _raise(words, term, push * BACKLINK_WEIGHT * find.trust)
        seen = self.passages
        hits = self._snapshot.search(words, len(seen) + 1, subjects=subjects)
        return next((hit.passage for hit in hits if hit.passage not in seen), None)

    def _goal_weights(self, push: float) -> dict[str, float]:
        weights: dict[str, float] = {}
        for concept in self._query.concepts:
            for term, weight in concept.search_weights.items():
                _raise(weights, term, weight * self._share_kept(concept.term, push))
        return weights

    def _share_kept(self, term: str, push: float) -> float:
        return 1 - push * DISCOUNT * self._covered[term]

    def _beyond_goal(self, terms: tuple[str, ...]) -> list[str]:
        return [term for term in terms if term not in self._covered]

    def _leads(self) -> list[Bridge]:
        """The goal's names and the best bridges, leaving out what the evidence is about."""
        while self._studied < len(self._finds):
            self._study(self._finds[self._studied])
            self._studied += 1
        best: dict[tuple[str, ...], Bridge] = {}
        for find in self._finds:
            for bridge in find.bridges:
                if bridge.subject not in self._visited:
                    trusted = bridge._replace(strength=bridge.strength * find.trust)
                    best[bridge.terms] = max(trusted, best.get(bridge.terms, trusted))
        # The sort is stable: of equal bridges, the one mentioned first wins.
        bridges = sorted(best.values(), key=lambda bridge: -bridge.strength)[:MOST_BRIDGES]
        return [name for name in self._named if name.subject not in self._visited] + bridges

    def _study(self, find: _Find) -> None:
        """Find the passage's bridges, and decide how far they count."""
        fresh = set(find.subjects) - self._visited
        if any(name.subject in fresh for name in self._named):
            find.trust = 1.0
        elif find is self._finds[0]:
            find.trust = FIRST_TRUST
        else:
            find.trust = LEAST_TRUST + PROGRESS_TRUST * find.progress
        for earlier in self._finds[: self._studied]:
            if any(bridge.subject in fresh for bridge in earlier.bridges):
                earlier.trust *= FOLLOWED_SHARE
        self._visited |= fresh
        find.bridges = bridges_in(find.text, self._covered.keys(), self._cues, self._snapshot)

    @cached_property
    def _named(self) -> list[Bridge]:
        return named_in_goal(self._query, self._snapshot)

    @cached_property
    def _cues(self) -> set[str]:
        """The goal's common words, in any wording: they say what kind of link is wanted."""
        common = (concept for concept in self._query.concepts if concept.written.islower())
        return {term for c in common for wording in c.wordings for term in wording.terms}

    def _describe(self, push: float, leads: list[Bridge]) -> str:
        """Such as: ``director born Solaris^0.3 "Andrei Tarkovsky"^2.5``."""
        parts = [
            _weighted(concept.corrected or concept.written, self._share_kept(concept.term, push))
            for concept in self._query.concepts
        ]
        for lead in leads:
            weight = push * lead.strength * (ABOUT_WEIGHT if lead.subject else MENTION_WEIGHT)
            parts.append(_weighted(f'"{" ".join(lead.written.split())}"', weight))
        return " ".join(parts)


@lru_cache(maxsize=1 << 8)
def _read(passage: Passage) -> tuple[str, list[str], frozenset[str]]:
    """Its readable text, its subject keys and its terms."""
    text = passage.readable_text()
    terms = searchable(f"{passage.context} {passage.header} {text}").split()
    return text, subject_keys(passage), frozenset(terms)


def _own_name(find: _Find) -> tuple[str, ...]:
    return tuple(key_terms(find.subjects[0])) if find.subjects else ()


def _raise(weights: dict[str, float], key: str, weight: float) -> None:
    weights[key] = max(weights.get(key, 0.0), weight)


def _weighted(text: str, weight: float) -> str:
    return text if weight == 1 else f"{text}^{weight:.2g}"
