"""Finds the statements that bear on a question, and parses only those."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language.terms import terms
from lmm_agent.language.wordlists import function_words
from lmm_agent.logic.clauses import Clause
from lmm_agent.reasoning.background import IN
from lmm_agent.reasoning.constants import known_words
from lmm_agent.reasoning.facts import FactStore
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
_RULE = re.compile(r"If .+ then (?P<conclusion>.+)")
_statements = lru_cache(maxsize=256)(statements_in)


class Premises:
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
    library: Premises,
    asked: Collection[str],
    wanted: Collection[str],
    *,
    is_named: bool = False,
) -> Iterator[None]:
    """Tell the store what mentions a ``wanted`` term, then what mentions the terms of those rules.

    ``asked`` are all the terms of the question, with which each search is made. If that is about
    something that ``is_named``, facts about others wait until a clause leads to them. It yields
    when it has all that could lead to the wanted terms, and again with what they lead to.
    """
    gathering = _Gathering(store, library, asked, set(wanted), set(asked), is_named)
    gathering.run(is_backward=True)
    yield
    known = len(store.clauses)
    gathering.run(is_backward=False)
    if len(store.clauses) > known:
        yield


@dataclass(slots=True)
class _Gathering:
    store: FactStore
    library: Premises
    asked: Collection[str]
    wanted: set[str]
    names: set[str]
    is_named: bool
    left: float = MAX_WORDS_READ
    searches: int = 0
    tried: set[Statement] = field(default_factory=set)

    def run(self, *, is_backward: bool) -> None:
        fresh = set() if self.searches else set(self.asked)
        while self.left >= 0:
            if fresh and self.searches < MAX_SEARCHES:
                self.library.search(fresh | set(self.asked))
                self.searches += 1
            fresh = set()
            while due := [s for s in self.library.statements if self._is_due(s, is_backward)]:
                for statement in sorted(due, key=lambda s: len(s.text)):
                    fresh |= self._tell(statement)
                    if self.left < 0:
                        return
            if not fresh:
                return

    def _is_due(self, statement: Statement, is_backward: bool) -> bool:
        own, wanted = statement.terms, self.wanted
        if statement in self.tried or own.isdisjoint(wanted):
            return False
        if self.is_named and own.isdisjoint(self.names) and _is_named_fact(statement):
            return False
        rule = _RULE.fullmatch(statement.text) if is_backward else None
        if rule and wanted.isdisjoint(terms(rule["conclusion"])):
            return False
        return len((own & wanted) | (own & self.names)) >= _LEAST_SHARED * len(own)

    def _tell(self, statement: Statement) -> frozenset[str]:
        """The terms that it makes wanted."""
        self.tried.add(statement)
        clauses = self.store.tell(statement)
        self.left -= statement.work * (1 if clauses else self.library.waste)
        self.names.update(_names(clauses))
        self.is_named = self.is_named and all(map(_is_connected, clauses))
        if not _leads_on(clauses):
            return frozenset()
        fresh = statement.terms - self.wanted - _empty_terms()
        self.wanted.update(fresh, self.asked)
        return fresh


@cache
def _empty_terms() -> frozenset[str]:
    """Rules have these in common whatever they are about."""
    return frozenset(terms(" ".join([*known_words("empty_nouns"), "someone something anyone"])))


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
