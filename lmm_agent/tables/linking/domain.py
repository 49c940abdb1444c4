"""A catalogue as a domain of the grammar, for one question."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import Token
from lmm_agent.lexicon.definitions import Use
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import link_keywords, word_set
from lmm_agent.tables.linking.closed_class import ClosedClass
from lmm_agent.tables.linking.definitions import conditions
from lmm_agent.tables.linking.fit import fit
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.nouns import Spans, find_senses, link_nouns
from lmm_agent.tables.linking.respelling import respelt
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.values import MANY_CELLS, WHOLE_CELL, link_names, link_pieces
from lmm_agent.tables.linking.words import Word, gap_words, is_function_word, is_vocabulary

# What a word scores when it is passed over. The last two never stand inside a phrase.
_ARTICLE, _AUXILIARY, _GLUE, _FILLER, _AND = 0.3, 0.25, 0.15, 0.1, -0.1
_UNKNOWN, _LINKED, _NEGATION = -0.5, -0.7, -2.5

_SOLID = 0.8  # for each word of a link that is more than a guess
_BY_CHANCE = 0.3
_CONTENT = ("_OR", "BEYOND", "COMPARATIVE", "SUPERLATIVE", "AGGREGATE", "VALUE", "NAME", "NOUN")


class TableDomain:
    """After ``link``, it has the question's ``words``, respelt, and the ``schemas`` tried."""

    def __init__(self, graph: Graph, meanings: Sequence[Use] = ()) -> None:
        self.graph, self._meanings = graph, meanings
        self.words: list[Word] = []
        self.schemas: list[Schema] = []
        self.links: list[Edge] = []
        self._skips: list[float] = []
        self._fits: dict[tuple[int, int], tuple[object, float | None]] = {}

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> list[Edge]:
        typed = [Word(*token) for token in tokens]
        schemas = self.schemas = self.graph.shortlist(typed)
        names = list(link_names(text, typed, schemas))
        words = self.words = respelt(typed, schemas, _places(names))
        if words != typed:
            names = list(link_names(text, words, schemas))
            quantities = (edge for edge in given if edge.symbol in ("VALUE", "TEXT"))
            given = [*link_keywords([Token(*word) for word in words]), *quantities]
        spans = find_senses(words, schemas)
        closed = ClosedClass(words, spans, schemas)
        links = [edge for edge in given if closed.keeps(edge)]
        links += [*closed.links(links), *link_pieces(words, links)]
        links += filter(None, (self._unless_noun(name, spans) for name in names))
        links = _without_pieces(links)
        idioms = {e.end for e in links if e.symbol == "SUPERLATIVE" and e.end > e.start + 1}
        named = _places([e for e in links if e.score > (_SOLID + 0.1) * (e.end - e.start)])
        open_class = link_nouns(words, spans, named)  # but "best selling" has no verb
        self.links = links + [e for e in open_class if e.end not in idioms or e.end > e.start + 1]
        self._skips = [self._skip(at) for at in range(len(words))]
        for use in self._meanings:
            if inside := [at for at, word in enumerate(words) if use.start <= word.start < use.end]:
                self.links += list(conditions(self, self.links, inside[0], inside[-1] + 1))
        return self.links

    def skip(self, at: int) -> float:
        return self._skips[at]

    def is_lost(self, at: int) -> bool:
        """Whether something is lost if this word is passed over."""
        return self._skips[at] < 0 and self.words[at].word not in ("?", ".", "and")

    def fit(self, head: f.Form, modifier: f.Form) -> float | None:
        key = id(head), id(modifier)
        if key not in self._fits:  # the forms are kept, so that their ids stay theirs
            self._fits[key] = (head, modifier), fit(self.graph, head, modifier)
        return self._fits[key][1]

    def _unless_noun(self, name: Edge, spans: Spans) -> Edge | None:
        """A word for a table or a column is in some cell only by chance."""
        word, holder = self.words[name.start], name.meaning.referent[0]
        if name.end - name.start > 1 or not word.text.islower():
            return name
        senses = spans.get((name.start, name.end), [])
        whole = [sense for sense in senses if sense.how == "whole" and sense.score > 1.2]
        is_title = self.graph.is_joined and len(holder.facet.column.labels) > MANY_CELLS
        if (
            word.word in gap_words("never_cells")
            or (whole and not holder.is_whole)
            or (senses and is_title)
        ):
            return None
        tables = [sense.schema for sense in whole if sense.facet is None]
        is_table = any(self.graph.is_joined or table is not holder.schema for table in tables)
        return name._replace(score=name.score - _BY_CHANCE * is_table)

    def _skip(self, at: int) -> float:
        word = self.words[at]
        links = [edge for edge in self.links if edge.start <= at < edge.end]
        if (cost := self._cost_in_place(at, {edge.symbol for edge in links})) is not None:
            return cost
        if word.word in word_set("articles") or word.word == ",":
            return _ARTICLE
        if word.word in word_set("auxiliaries"):
            return _AUXILIARY
        if word.word in gap_words("glue") or word.is_mark:
            return _GLUE
        is_adverb = self.graph.lexicon.is_adverb(word.word) and word.word not in gap_words(
            "narrowing"
        )
        if word.word in gap_words("filler") or is_adverb or self._is_light_verb(at):
            return _FILLER
        return (
            _LINKED if any(e.symbol in _CONTENT and e.score > _SOLID for e in links) else _UNKNOWN
        )

    def _name_starts(self) -> set[int]:
        return {edge.start for edge in self.links if edge.symbol == "NAME"}

    def _cost_in_place(self, at: int, symbols: set[str]) -> float | None:
        """For the little words that matter, always or where they stand."""
        words, word = self.words, self.words[at].word
        before, after = words[at - 1].word if at else "", words[min(at + 1, len(words) - 1)]
        if word in ("not", "no", "never", "without", "<", ">", "≤", "≥"):
            return _FILLER if after.word == "only" else _NEGATION
        if word in gap_words("titles") and at + 1 in self._name_starts():  # "Dr Cortez"
            return 0.0
        if word in ("?", ".") and after.text.istitle() and is_vocabulary(after):
            return _LINKED  # no phrase runs on into the next sentence
        if before == "and" and word in ("what", "which"):
            return _LINKED  # another thing is asked for
        if (word, at) == ("time", 1):  # "what time"
            return _LINKED
        if (
            word == "only"
            and before
            and after.word.isalpha()
            and after is not words[at]
            and before not in gap_words("only_after")
        ):
            return _UNKNOWN  # "the only one" adds nothing, but "found only on" does
        is_grouped = not at and after.word in ("by", "per") and not is_function_word(words[0])
        if is_grouped and symbols.isdisjoint(("_SORT", "ADVERB")):
            return _UNKNOWN  # "value by site"
        return _AND if word == "and" else None

    def _is_light_verb(self, at: int) -> bool:
        """Whether it only joins a row to its cells. After "the", "cost" is a noun."""
        word, before = self.words[at], self.words[at - 1].word if at else ""
        is_participle = is_verb_form(word.word, past=True) or word.word.endswith("ing")
        return word.term in gap_words("verbs") and (
            is_participle or before not in ("the", "total", "average")
        )


def _without_pieces(links: Sequence[Edge]) -> list[Edge]:
    """A cell that is spelt out in full is not also read as the names and numbers within it."""
    cells = [
        edge
        for edge in links
        if edge.symbol == "NAME"
        and edge.meaning.referent[0].how == "whole"
        and edge.score >= WHOLE_CELL * (edge.end - edge.start)
        and not {"and", "or"} & {*edge.meaning.text.lower().split()}
    ]

    def is_piece(edge: Edge) -> bool:
        around = (c for c in cells if c.start <= edge.start and edge.end <= c.end)
        return any(cell.end - cell.start > edge.end - edge.start for cell in around)

    quantities = {(edge.start, edge.end) for edge in links if edge.symbol == "VALUE"}
    cells = [cell for cell in cells if (cell.start, cell.end) not in quantities]
    return [edge for edge in links if edge.symbol not in ("NAME", "VALUE") or not is_piece(edge)]


def _places(edges: Sequence[Edge]) -> set[int]:
    return {at for edge in edges for at in range(edge.start, edge.end)}
