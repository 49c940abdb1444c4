"""Links the words of ``vocab/analysis_words.toml``, and gives the phrases around them their roles.

"The effect of dose on growth, holding age fixed" becomes

    Apply("effect", Several((Apply("of", dose), Apply("on", growth), Apply("holding", age))))
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.lexicon.definitions import Occurrence
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, word_set
from lmm_agent.semantics.parsing import assembled
from lmm_agent.tables.analysis.plots import link_plot
from lmm_agent.tables.linking.domain import TableDomain
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.words import Word

ANYTHING = f.Wh("thing")

_LONGEST = 5
_NEVER = -9.0  # no reading passes over a word of the method
_OPENING = ("of", "on", "holding", "assuming", "causes", "cause", "if")
_NAMING = ("NAME", "NOUN", "PROPERTY")
_METHOD, _CUE = "method", "cue"


class _Span(NamedTuple):
    start: int
    end: int
    role: str


def methods() -> list[str]:
    return list(wordlists.table("analysis_words")["methods"])


class AnalysisDomain(TableDomain):
    """The tables' domain with the words of one method, which then have no other sense.

    ``method`` is "" if the question names none. ``naming`` is which words may name it: the
    "words", the "loose" ones, or "" for none.
    """

    def __init__(self, graph: Graph, meanings: Sequence[Occurrence], naming: str = "words") -> None:
        super().__init__(graph, meanings)
        self.method, self.has_loose_words = "", False
        self._naming = naming
        self._taken: set[int] = set()
        self._said: tuple[str, ...] = ()

    @property
    def is_binding(self) -> bool:
        """Whether a plain reading would answer another question: a look-up is no prediction."""
        is_supposed = self.method == "prediction" and "if" in self._said
        return is_supposed or self.method in ("why", "running", "moving")

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> list[Edge]:
        super().link(text, tokens, given)
        self._said = tuple(token.word for token in tokens)
        names = [e for e in self.links if e.symbol in _NAMING and _is_solid(e)]
        edges = link_plot(self._said, names)
        self._taken.update(at for edge in edges for at in range(edge.start, edge.end))
        found = self._find([edge for edge in names if edge.symbol != "PROPERTY"])
        self.has_loose_words = self._named(found, "loose") is not None
        if named := self._named(found, self._naming):
            self.method, name = named
            edges += self._link_method(name, found, given)
        for at in self._taken:
            self.words[at] = Word(*tokens[at])
        kept = [e for e in self.links if self._taken.isdisjoint(range(e.start, e.end))]
        self.links = [*map(self._as_measure, kept), *edges]
        return self.links

    def _link_method(
        self, name: _Span, found: dict[str, list[_Span]], given: Sequence[Edge]
    ) -> list[Edge]:
        edges = [*self._sizes(name, given), self._edge(name, _METHOD, self.method)]
        for span in sorted(found[self.method] + found[""], key=lambda s: s.start - s.end):
            if span.role in ("words", "loose"):
                continue
            if (span.start, span.end) == name[:2] and span.role not in ("idle", "causes", "cause"):
                edges.append(Edge("ADVERB", *name[:2], f.Adverb(_CUE, span.role), KEYWORD))
            elif self._is_free(span):
                edges.append(self._edge(span, _CUE, span.role))
        return _merged(edges)

    def skip(self, at: int) -> float:
        return _NEVER if at in self._taken else super().skip(at)

    def assemble(self, parts: Sequence[Edge], tokens: Sequence[Token]) -> f.Form:
        """One form from the parts of the question."""
        if not self.method:
            return assembled(parts, tokens)
        role, is_first = "of", True
        operands: list[f.Form] = []
        for part in parts:
            use, form = part.meaning
            if isinstance(form, f.Adverb) and form.kind in (_METHOD, _CUE):
                cues = form.text.split()[form.kind == _METHOD :]
                role = next((c for c in cues if c in _OPENING), role if form.kind == _CUE else "of")
                operands += (f.Apply(cue) for cue in cues if cue != "idle")
            elif use in ("asked", "mentioned") or (use == "valued" and is_first):
                is_first &= f.head_of(form) == ANYTHING
                operands.append(f.Apply(role, form))
            else:
                modifier = f.Join(f.Relation(), form) if use == "valued" else form
                operands.append(f.Apply(role, f.conjoin(ANYTHING, modifier)))
        return f.Apply(self.method, f.Several(tuple(operands)))

    def _find(self, names: Sequence[Edge]) -> dict[str, list[_Span]]:
        """The places of each method's words, but for those within a name that the tables have."""
        found: dict[str, list[_Span]] = defaultdict(list)
        for start in (at for at in range(len(self._said)) if at not in self._taken):
            for end in range(start + 1, min(start + _LONGEST, len(self._said)) + 1):
                for method, role in _phrases().get(self._said[start:end], ()):
                    if not any(e.start <= start and end <= e.end for e in names):
                        found[method].append(_Span(start, end, role))
        return found

    def _named(self, found: dict[str, list[_Span]], kind: str) -> tuple[str, _Span] | None:
        """The first method of the vocabulary that is named, and has the words that it needs."""
        for method, entry in wordlists.table("analysis_words")["methods"].items():
            spans, needs = found.get(method, []), entry.get("needs", "").split()
            names = [span for span in spans if span.role == kind]
            if names and (not needs or any(span.role in needs for span in spans)):
                return method, max(names, key=lambda span: span.end - span.start)
        return None

    def _is_free(self, span: _Span) -> bool:
        """Whether a word may have its role here: "on" has none in "on Monday"."""
        places = range(span.start, span.end)
        is_bound = any(
            e.symbol == "COMPARATIVE" and e.start == span.start and self._is_value(e.end + 1)
            for e in self.links
        )
        is_little = self._said[span.start] in ("on", "between", "from", "than")
        if is_little and len(places) == 1 and self.method != "why":
            is_bound = self._is_value(span.end)
        return self._taken.isdisjoint(places) and not (is_bound and self.method != "why")

    def _is_value(self, at: int) -> bool:
        return any(edge.symbol == "VALUE" and edge.start == at for edge in self.links)

    def _edge(self, span: _Span, kind: str, text: str) -> Edge:
        """Takes the span's words, and a preposition that only ties them to a noun."""
        start, end, _ = span
        after = self._said[end] if end < len(self._said) else ""
        tails = wordlists.table("analysis_words")["tails"].split()
        is_tail = after in tails and after != "by" and (after, self.method) != ("on", "effect")
        if is_tail and end not in self._taken and not self._is_value(end + 1):
            end += (after != "for" or self.method == "outliers") and text != "if"
        self._taken.update(range(start, end))
        return Edge("ADVERB", start, end, f.Adverb(kind, text), (KEYWORD + 0.1) * (end - start))

    def _sizes(self, name: _Span, given: Sequence[Edge]) -> Iterator[Edge]:
        """The numbers that belong to the method: "10th and 90th percentiles", "7-day"."""
        values = [e for e in given if e.symbol == "VALUE" and e.meaning.high is None]
        values = [e for e in values if e.meaning.kind in ("number", "ordinal")]
        if self.method == "percentile":
            at = name.start
            while value := next((e for e in values if e.end == at), None):
                start = value.start
                while start and self._said[start - 1] in (",", "and", *word_set("articles")):
                    start -= 1
                yield self._edge(_Span(start, at, ""), _CUE, f"size={value.meaning.value}")
                at = start
        for value in values if self.method == "moving" else ():
            for last in range(value.end - 1, min(value.end + 2, len(self._said))):
                period = _periods().get(self._said[last])
                if period and self._said[value.end : last] in ((), ("-",)):
                    start = value.start - (self._said[value.start - 1] == "over")
                    text = f"size={value.meaning.value} {period}"
                    yield self._edge(_Span(max(start, 0), last + 1, ""), _CUE, text)
                    return

    def _as_measure(self, edge: Edge) -> Edge:
        """In "are cats significantly heavier than dogs", the adjective says what is compared."""
        is_compared = self.method == "difference" and edge.end in self._taken
        if is_compared and edge.symbol == "COMPARATIVE" and edge.meaning.scale:
            return edge._replace(symbol="UNKNOWN", meaning=f.Wh("amount", edge.meaning.scale))
        return edge


def _merged(edges: list[Edge]) -> list[Edge]:
    """ "Year over year" names both a method and its period."""
    (name,) = (edge for edge in edges if edge.meaning.kind == _METHOD)
    own = [edge.meaning.text for edge in edges if edge.start == name.start]
    name = name._replace(meaning=f.Adverb(_METHOD, " ".join(own)))
    return [name, *(edge for edge in edges if edge.start != name.start)]


def _is_solid(edge: Edge) -> bool:
    return edge.score > edge.end - edge.start


@cache
def _periods() -> dict[str, str]:
    periods = wordlists.table("analysis_words")["periods"].items()
    return {word: period for period, listed in periods for word in wordlists.phrases(listed)}


@cache
def _phrases() -> dict[tuple[str, ...], list[tuple[str, str]]]:
    """From the words of a phrase to the methods in which it has a role. "" is every method."""
    vocabulary = wordlists.table("analysis_words")
    found = defaultdict(list)
    for method, entry in {**vocabulary["methods"], "": {"idle": vocabulary["idle"]}}.items():
        for role, listed in entry.items():
            for phrase in wordlists.phrases(listed) if role != "needs" else ():
                found[tuple(token.word for token in split_pieces(phrase))].append((method, role))
    return dict(found)
