"""Finds the statements that bear on a question, and parses only those."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language.terms import terms
from lmm_agent.language.wordlists import function_words
from lmm_agent.logic.clauses import Clause
from lmm_agent.reasoning.background import IN
from lmm_agent.reasoning.facts import FactStore
from lmm_agent.reasoning.phrases import known_words
from lmm_agent.reasoning.statements import Statement, statements_in

PASSAGES = 8
"""How many passages one search adds."""

NEAR = 4
"""How many passages on each side of a rule may hold its exceptions."""

MAX_SEARCHES = 6
MAX_WORDS_READ = 4_000
"""How many words of short sentences may be parsed for one question."""

_MANUAL_PASSAGES = 2_000
_WASTED_IN_MANUAL = 64  # a large corpus has many sentences with a question's words, and few rules
_WASTED = 8  # where many sentences fail, the text is no set of rules
_LEAST_SHARED = 1 / 6  # of a sentence's terms, with the question and the rules so far

_FACT = re.compile(r"([A-Z][a-z]+) (?:is|was|has)(?! .*\b(?:if|unless|when)\b)(?: [\w-]+){1,5}\.")
_statements = lru_cache(maxsize=256)(statements_in)


class Library:
    """The statements that searches have turned up so far. ``snapshot`` may be None."""

    def __init__(self, snapshot: Snapshot | None, given: Iterable[Statement] = ()) -> None:
        self._given = tuple(given)
        self.statements = list(self._given)
        self._snapshot = snapshot
        self._seen: set[tuple[str, int]] = set()
        is_large = snapshot is not None and len(snapshot) > _MANUAL_PASSAGES
        self.waste = _WASTED_IN_MANUAL if is_large else _WASTED

    def search(self, words: Collection[str], limit: int = PASSAGES) -> None:
        """Add the best passages for these terms."""
        if self._snapshot is not None and words:
            self.add(hit.passage for hit in self._snapshot.search(dict.fromkeys(words, 1.0), limit))

    def around(self, words: Collection[str]) -> list[Statement]:
        """The statements of the best few passages and of those near the best, in their order."""
        snapshot = self._snapshot
        if snapshot is None or not (hits := snapshot.search(dict.fromkeys(words, 1.0), 3)):
            return list(self._given)
        near = (snapshot.neighbour(hits[0].passage, step) for step in range(-NEAR, NEAR + 1))
        passages = {(p.source, p.number): p for p in (*(hit.passage for hit in hits), *near) if p}
        runs: list[Passage] = []
        for (source, number), passage in sorted(passages.items(), key=lambda item: item[0]):
            if passage.gap is not None and (source, number - 1) in passages:
                runs[-1] = runs[-1].joined(passage)
            else:
                runs.append(passage)
        return [*self._given, *(statement for run in runs for statement in _statements(run))]

    def add(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            if (passage.source, passage.number) not in self._seen:
                self._seen.add((passage.source, passage.number))
                self.statements += _statements(passage)


def gather(
    store: FactStore,
    library: Library,
    asked: Collection[str],
    wanted: Collection[str],
    *,
    is_named: bool = False,
) -> None:
    """Tell the store what mentions a ``wanted`` term, then what mentions the terms of those rules.

    ``asked`` are all the terms of the question, with which each search is made. If that is about
    something that ``is_named``, facts about others wait until a clause leads to them.
    """
    wanted, left, fresh, names = set(wanted), float(MAX_WORDS_READ), set(asked), set(asked)
    tried: set[Statement] = set()

    def is_due(statement: Statement) -> bool:
        own = statement.terms
        if statement in tried or own.isdisjoint(wanted):
            return False
        is_apart = is_named and own.isdisjoint(names) and _is_named_fact(statement)
        return not is_apart and len((own & wanted) | (own & names)) >= _LEAST_SHARED * len(own)

    for _ in range(MAX_SEARCHES):
        library.search(fresh | set(asked))
        fresh = set()
        while due := sorted(filter(is_due, library.statements), key=lambda s: len(s.text)):
            for statement in due:
                tried.add(statement)
                clauses = store.tell(statement)
                if (left := left - statement.work * (1 if clauses else library.waste)) < 0:
                    return
                names.update(_names(clauses))
                is_named = is_named and all(map(_is_connected, clauses))
                if _leads_on(clauses):
                    fresh |= statement.terms - wanted
                    wanted.update(statement.terms, asked)
        if not fresh:
            return


def _is_named_fact(statement: Statement) -> bool:
    """Whether it is short, and plainly about one named thing: "Bo is calm"."""
    found = _FACT.fullmatch(statement.text)
    return found is not None and found[1].lower() not in function_words()


def _names(clauses: Sequence[Clause]) -> list[str]:
    literals = (literal for clause in clauses for literal in clause.breach)
    return terms(
        " ".join(t.partition("@")[0] for x in literals for t in x.terms if isinstance(t, str))
    )


def _is_connected(clause: Clause) -> bool:
    """Not so "if anyone is late then Bo is cross", for which a fact about anyone would do."""
    return len({frozenset(literal.variables) for literal in clause.breach}) < 2


def _leads_on(clauses: Sequence[Clause]) -> bool:
    """Whether other facts could combine with these: rules, choices, places and orderings."""
    return any(
        len(clause.breach) > 1
        or (predicate := clause.breach[0].predicate) == IN
        or "than" in predicate.roles
        or predicate.word in known_words("locating")
        for clause in clauses
    )
