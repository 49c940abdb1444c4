"""A catalogue as a domain of the grammar, for one question."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import Token
from lmm_agent.lexicon.definitions import Occurrence
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import link_keywords, word_set
from lmm_agent.tables.linking.closed_class import ClosedClass, is_universal
from lmm_agent.tables.linking.definitions import conditions
from lmm_agent.tables.linking.derived_measures import link_measures
from lmm_agent.tables.linking.fit import fit
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.nouns import (
    Spans,
    add_proceeds,
    find_senses,
    link_nouns,
)
from lmm_agent.tables.linking.respelling import respelt
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.value_linking import MANY_CELLS, WHOLE_CELL, link_names, link_pieces
from lmm_agent.tables.linking.words import Word, gap_words, is_function_word, is_vocabulary

# What a word scores when it is passed over. The last two never stand inside a phrase.
_ARTICLE, _AUXILIARY, _GLUE, _FILLER, _AND = 0.3, 0.25, 0.15, 0.1, -0.1
_UNKNOWN, _LINKED, _NEGATION = -0.5, -0.7, -2.5

_SOLID = 0.8  # for each word of a link that is more than a guess
_BY_CHANCE = 0.3
_CONTENT = ("_OR", "BEYOND", "COMPARATIVE", "SUPERLATIVE", "AGGREGATE", "VALUE", "NAME", "NOUN")


class TableDomain:
    """After ``link``, it has the question's ``words``, respelt, and the ``schemas`` tried.

    If ``schemas`` is set before that, no other table is tried.
    """

    def __init__(self, graph: Graph, meanings: Sequence[Occurrence] = ()) -> None:
        self.graph, self._meanings = graph, meanings
        self.words: list[Word] = []
        self.schemas: list[Schema] = []
        self.links: list[Edge] = []
        self._skips: list[float] = []
        self._fits: dict[tuple[int, int], tuple[object, float | None]] = {}

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> list[Edge]:
        typed = [Word(*token) for token in tokens]
        schemas = self.schemas = self.schemas or self.graph.shortlist(typed)
        names = list(link_names(text, typed, schemas))
        words = self.words = respelt(typed, schemas, _places(names))
        if words != typed:
            names = list(link_names(text, words, schemas))
            quantities = (edge for edge in given if edge.symbol in ("VALUE", "TEXT"))
            given = [*link_keywords([Token(*word) for word in words]), *quantities]
        spans = find_senses(words, schemas)
        for schema in schemas:
            add_proceeds(words, spans, schema, self.graph)
        closed = ClosedClass(words, spans, schemas)
        links = [edge for edge in given if closed.keeps(edge)]
        links += [*closed.links(links), *link_pieces(words, links)]
        links += filter(None, (self._unless_noun(name, spans) for name in names))
        links = _without_pieces(links, _spelt_headers(words, spans))
        idioms = {e.end for e in links if e.symbol == "SUPERLATIVE" and e.end > e.start + 1}
        named = _places([e for e in links if e.score > (_SOLID + 0.1) * (e.end - e.start)])
        open_class = link_nouns(words, spans, named)  # but "best selling" has no verb
        self.links = links + [e for e in open_class if e.end not in idioms or e.end > e.start + 1]
        self.links += list(link_measures(words, self.links, schemas))
        adjectives = {at for at in range(len(words)) if self._is_unknown_adjective(at, spans)}
        self.links = [e for e in self.links if e.symbol != "VERB" or e.start not in adjectives]
        self._skips = [_UNKNOWN if at in adjectives else self._skip(at) for at in range(len(words))]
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
        senses = spans.get((name.start, name.end), [])
        if not holder.is_whole and any(sense.facet is holder.facet for sense in senses):
            return None  # a column's cells may repeat its name
        if name.end - name.start > 1 or not word.text.islower():
            return name
        whole = [sense for sense in senses if sense.how == "whole" and sense.score > 1.2]
        if holder.how == "variant" and any(sense.facet for sense in whole):
            return None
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

    def _is_unknown_adjective(self, at: int, spans: Spans) -> bool:
        """Whether it is a participle before its noun that names nothing: "the rescued dogs"."""
        word, before = self.words[at], self.words[at - 1].word if at else "the"
        is_participle = is_verb_form(word.word, past=True) and not is_function_word(word)
        if not is_participle or before not in gap_words("before_nouns"):
            return False
        others = (e for e in self.links if e.start <= at < e.end and e.symbol != "VERB")
        if word.word in gap_words("filler") or any(others) or (at, at + 1) in spans:
            return False
        after = [edge for edge in self.links if edge.start == at + 1]
        if before == "many":  # "how many bought laptops" has no noun of its own
            nouns = (edge.meaning.referent[0] for edge in after if edge.symbol == "NOUN")
            return any(sense.schema and sense.facet is None for sense in nouns)
        return any(edge.symbol in ("NOUN", "NAME") for edge in after)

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
            is_idiom = after.word == "only" and any(other.word == "but" for other in words[at:])
            return _FILLER if is_idiom else _NEGATION
        if word in gap_words("titles") and at + 1 in self._name_starts():  # "Dr Cortez"
            return 0.0
        if word in ("?", ".") and after.text.istitle() and is_vocabulary(after):
            return _LINKED  # no phrase runs on into the next sentence
        if before == "and" and word in ("what", "which"):
            return _LINKED  # another thing is asked for
        if word in gap_words("wanting") and not self._is_of_speaker(at):
            return _UNKNOWN  # "I would like" adds nothing, but "customers like" does
        is_asking = not at and word in ("when", "where") and after.word in gap_words("doing")
        if is_asking or (word, at) == ("time", 1):  # "when did", "what time"
            return _LINKED
        if word in ("in", "from") and self._parts_rows_from_name(at):
            return _AND  # "the county in Ohio" is not the county Ohio
        if is_universal(words, at) or (word == "only" and self._excludes(at)):
            return _UNKNOWN
        is_grouped = not at and after.word in ("by", "per") and not is_function_word(words[0])
        if is_grouped and symbols.isdisjoint(("_SORT", "ADVERB")):
            return _UNKNOWN  # "value by site"
        return _AND if word == "and" else None

    def _excludes(self, at: int) -> bool:
        """ "The only one" adds nothing, but "found only on" does."""
        if not 0 < at < len(self.words) - 1:
            return False
        before, after = self.words[at - 1].word, self.words[at + 1].word
        is_counted = any(e.symbol == "VALUE" and at < e.start <= at + 2 for e in self.links)
        is_bare = after.isalpha() and after != "the" and not is_counted
        return is_bare and before not in gap_words("only_after")

    def _parts_rows_from_name(self, at: int) -> bool:
        nouns = (e.meaning.referent[0] for e in self.links if (e.symbol, e.end) == ("NOUN", at))
        labels = {c for s in nouns if s.schema and not s.facet for c in s.schema.label}
        names = [e.meaning.referent for e in self.links if (e.symbol, e.start) == ("NAME", at + 1)]
        return any({h.facet in labels for h in holders} == {True, False} for holders in names)

    def _is_of_speaker(self, at: int) -> bool:
        before = [word.word for word in self.words[:at]]
        return len(before) < 2 or not word_set("speakers").isdisjoint(before[-4:])

    def _is_light_verb(self, at: int) -> bool:
        """Whether it only joins a row to its cells. After "the", "cost" is a noun."""
        word, before = self.words[at], self.words[at - 1].word if at else ""
        is_participle = is_verb_form(word.word, past=True) or word.word.endswith("ing")
        return word.term in gap_words("verbs") and (
            is_participle or before not in ("the", "total", "average")
        )


def _spelt_headers(words: Sequence[Word], spans: Spans) -> list[tuple[int, int]]:
    """The spans of several words that are a column's name, word for word."""

    def spelling(some: Sequence[Word]) -> list[str]:
        return [word.word for word in some if not word.is_mark]

    return [
        (start, end)
        for (start, end), senses in spans.items()
        if end > start + 1
        if any(s.facet and spelling(s.facet.words) == spelling(words[start:end]) for s in senses)
    ]


def _without_pieces(links: Sequence[Edge], headers: Sequence[tuple[int, int]]) -> list[Edge]:
    """A cell, a header or a day that is spelt out is not also the names and numbers within it."""
    cells = [
        edge
        for edge in links
        if edge.symbol == "NAME"
        and edge.meaning.referent[0].how == "whole"
        and edge.score >= WHOLE_CELL * (edge.end - edge.start)
        and not {"and", "or"} & {*edge.meaning.text.lower().split()}
    ]

    quantities = {(e.start, e.end): e.meaning for e in links if e.symbol == "VALUE"}
    days = [span for span, value in quantities.items() if _is_day_in_digits(value)]
    wholes = [(c.start, c.end) for c in cells if (c.start, c.end) not in quantities]

    def is_piece(edge: Edge) -> bool:
        span = edge.start, edge.end
        if edge.symbol == "VALUE" and span in headers:  # "First year and last year"
            return True
        around = (s for s in (*wholes, *headers, *days) if s[0] <= edge.start and edge.end <= s[1])
        return any(other != span for other in around)

    return [edge for edge in links if edge.symbol not in ("NAME", "VALUE") or not is_piece(edge)]


def _is_day_in_digits(value: f.Value) -> bool:
    return value.kind == "days" and value.value == value.high and value.text.count("-") == 2


def _places(edges: Sequence[Edge]) -> set[int]:
    return {at for edge in edges for at in range(edge.start, edge.end)}
