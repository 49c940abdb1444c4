"""Finds the statements that bear on a question, and parses only those."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.logic.clauses import Clause
from lmm_agent.reasoning.background import IN
from lmm_agent.reasoning.facts import FactStore
from lmm_agent.reasoning.phrases import known_words
from lmm_agent.reasoning.statements import Statement, statements_in

PASSAGES = 8
"""How many passages one search adds."""

MAX_SEARCHES = 6
MAX_WORDS_READ = 4_000
"""How many words may be parsed for one question."""

_statements = lru_cache(maxsize=256)(statements_in)


class Library:
    """The statements that searches have turned up so far. ``snapshot`` may be None."""

    def __init__(self, snapshot: Snapshot | None, given: Iterable[Statement] = ()) -> None:
        self.statements = list(given)
        self._snapshot = snapshot
        self._seen: set[tuple[str, int]] = set()

    def search(self, words: Collection[str], limit: int = PASSAGES) -> None:
        """Add the best passages for these terms."""
        if self._snapshot is not None and words:
            self.add(hit.passage for hit in self._snapshot.search(dict.fromkeys(words, 1.0), limit))

    def add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            if (passage.source, passage.number) not in self._seen:
                self._seen.add((passage.source, passage.number))
                self.statements += _statements(passage)


def gather(
    store: FactStore, library: Library, asked: Collection[str], wanted: Collection[str]
) -> None:
    """Tell the store what mentions a ``wanted`` term, then what mentions the terms of those rules.

    ``asked`` are all the terms of the question, with which each search is made.
    """
    wanted, left, fresh = set(wanted), MAX_WORDS_READ, set(asked)
    tried: set[Statement] = set()
    for _ in range(MAX_SEARCHES):
        library.search(fresh | set(asked))
        fresh = set()
        while due := [s for s in library.statements if s not in tried and s.terms & wanted]:
            for statement in due:
                tried.add(statement)
                if (left := left - statement.text.count(" ")) < 0:
                    return
                if _leads_on(store.tell(statement)):
                    fresh |= statement.terms - wanted
                    wanted |= statement.terms
        if not fresh:
            return


def _leads_on(clauses: Sequence[Clause]) -> bool:
    """Whether other facts could combine with these: rules, choices, places and orderings."""
    return any(
        len(clause.breach) > 1
        or (predicate := clause.breach[0].predicate) == IN
        or "than" in predicate.roles
        or predicate.word in known_words("locating")
        for clause in clauses
    )
