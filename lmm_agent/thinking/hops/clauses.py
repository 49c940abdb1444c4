"""Who does what to whom in a sentence, by the shared grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from lmm_agent.language.terms import split_pieces
from lmm_agent.logic import forms as f
from lmm_agent.semantics.chart import Chart
from lmm_agent.semantics.claims import THAT
from lmm_agent.semantics.domain import Edge, UnclearError
from lmm_agent.semantics.keywords import link_keywords
from lmm_agent.semantics.predicates import parts_of
from lmm_agent.semantics.predications import DOER, DONE
from lmm_agent.semantics.prose import Prose
from lmm_agent.semantics.quantities import link_quantities
from lmm_agent.thinking.hops.entry_sentences import EntrySentence
from lmm_agent.thinking.hops.vocabulary import ANY_DAY

MOST_PIECES = 22
"""How much of a sentence is parsed."""

_MARK = re.compile(r"[§@](\d+)")
_NAME = re.compile(r"Xx(\d+)")


class ClauseSkeleton(NamedTuple):
    """A ``verb`` in its base form, and the names or dates in each of its ``roles``.

    Those are ``DOER``, ``DONE`` and the prepositions.
    """

    verb: str
    roles: Mapping[str, list[str]]


@lru_cache(maxsize=256)
def clauses_of(sentence: EntrySentence) -> tuple[ClauseSkeleton, ...]:
    """The longest claim that opens the sentence, and each "who ..." after a name."""
    text = _MARK.sub(r"Xx\1", sentence.stated)
    tokens, domain = tuple(split_pieces(text)[:MOST_PIECES]), Prose()
    if not tokens:
        return ()
    given = [*link_keywords(tokens), *link_quantities(text[: tokens[-1].end], tokens, ANY_DAY)]
    try:
        chart = Chart(domain, len(tokens), list(domain.link(text, tokens, given)), "act")
    except UnclearError:
        return ()

    def longest(start: int, symbol: str) -> Edge | None:
        edges = chart.edges(start, symbol)
        whole = (e for e in edges if not text.startswith("'", tokens[e.end - 1].end))
        return max(whole, key=lambda edge: (edge.end, edge.score), default=None)

    reader = _Reader(sentence, text)
    claim = longest(0, "claim")
    found = list(reader.claims(claim.meaning)) if claim else []
    for relative in re.finditer(r"(?<!of )(Xx\d+),? who ", text):
        start = sum(token.start < relative.end() for token in tokens)
        if said := longest(start, "finite"):
            found += reader.claims(f.Holds(f.Entity(relative[1]), said.meaning))
    return tuple(found)


class _Reader(NamedTuple):
    sentence: EntrySentence
    text: str

    def claims(self, form: f.Form) -> Iterator[ClauseSkeleton]:
        """Of those that are joined by "and", with no "not", "may" or "or"."""
        for claim in f.conjuncts(form):
            if isinstance(claim, f.Holds):
                subject, said = self._subject(claim.subject), claim.predicate
                for predicate in said.parts if isinstance(said, f.Several) else (said,):
                    yield from self._clause(subject, predicate)

    def _clause(self, subject: list[str], predicate: f.Form) -> Iterator[ClauseSkeleton]:
        head, *circumstances = parts_of(predicate)
        if isinstance(head, f.Join) and (verb := head.relation.referent):
            own, other = (DONE, DOER) if head.relation.is_inverse else (DOER, DONE)
            roles = {own: subject} | ({other: self._names(head.object)} if head.object else {})
            inner = f.conjuncts(head.object)[1:] if head.object else ()
            for part in (*circumstances, *inner):
                if isinstance(part, f.Join) and part.object and not part.relation.verb:
                    roles.setdefault(part.relation.preposition, self._names(part.object))
            yield ClauseSkeleton(verb, roles)

    def _subject(self, phrase: f.Form) -> list[str]:
        """A pronoun or "the team" is whatever the sentence is about."""
        is_bare = isinstance(phrase, f.Pronoun | f.Quantified) and not self._names(phrase, "")
        is_own = is_bare and self.sentence.subject and not self.sentence.is_owner
        return [self.sentence.subject] if is_own else self._names(phrase, "")

    def _names(self, phrase: f.Form, it: str | None = None) -> list[str]:
        match phrase:
            case f.Entity(text) if mark := _NAME.fullmatch(text):
                return [self.sentence.pieces[int(mark[1])]]
            case f.Pronoun("it") if it is None and self.sentence.topic:
                return [self.sentence.topic]
            case f.Quantified("the" | "a", inner):
                return self._names(inner, "")
            case f.Several(parts):
                return [name for part in parts for name in self._names(part, it)]
            case f.And((f.Noun(noun), *rest)):  # "the film X", "the X team", "a firm called X"
                name = next((part for part in rest if isinstance(part, f.Entity)), None)
                is_before = name and f"{name.text} {noun}" in self.text
                return [f"{n} {noun}" if is_before else n for n in self._names(name or THAT, "")]
            case f.And((head, *_)):
                return self._names(head, it)
        return []
