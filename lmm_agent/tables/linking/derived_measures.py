"""Links the measures that are worked out for each row: "speed", "price times quantity"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmm_agent.language import wordlists
from lmm_agent.language.units import unit_named
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, word_set
from lmm_agent.tables.column import Kind
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import Word, terms_of

_MOST_GROUPS = 20
_TIMES = 1.3  # more than it scores as a noun for occasions
_NAMED = 1.15  # less than a column of that name scores


def link_measures(
    words: Sequence[Word], links: Sequence[Edge], schemas: Sequence[Schema]
) -> Iterator[Edge]:
    yield from _spelt_out([word.word for word in words], links)
    measures = wordlists.table("analysis_words")["measures"]
    for at, word in enumerate(words):
        if (entry := measures.get(word.word.removesuffix("s"))) is None:
            continue
        pairs = ((s, _called(s, entry["of"]), _called(s, entry["per"])) for s in schemas)
        senses = [SchemaSense(s, a, factor=b, is_divided=True) for s, a, b in pairs if a and b]
        if senses := [s for s in senses if s.schema and not _called(s.schema, word.word)]:
            yield Edge("NOUN", at, at + 1, f.Noun(word.word, tuple(senses)), _NAMED)


def _spelt_out(said: list[str], links: Sequence[Edge]) -> Iterator[Edge]:
    """Products and quotients of two columns."""
    if {"divided", "ratio", "per", "times", "multiplied"}.isdisjoint(said):
        return
    amounts = [e for e in links if e.symbol == "NOUN" and _is_amount(e.meaning.referent[0])]
    for one, other in ((a, b) for a in amounts for b in amounts if a.end < b.start):
        between = [w for w in said[one.end : other.start] if w not in word_set("articles")]
        start = one.start - (said[one.start - 1 : one.start] == ["the"])
        is_product = between in (["times"], ["multiplied", "by"])
        if between == ["to"] and said[max(start - 2, 0) : start] == ["ratio", "of"]:
            start -= 2
        elif (
            is_product or between == ["divided", "by"] or (between == ["per"] and _is_extent(other))
        ):
            start = one.start
        else:
            continue
        factor = other.meaning.referent[0]
        own = (s for s in one.meaning.referent if s.schema is factor.schema and _is_amount(s))
        if sense := next(own, None):
            measure = replace(sense, score=0.0, factor=factor.facet, is_divided=not is_product)
            noun = f.Noun(" ".join(said[start : other.end]), (measure,))
            joining = (_TIMES if is_product else KEYWORD) * (
                one.start - start + other.start - one.end
            )
            yield Edge("NOUN", start, other.end, noun, one.score + other.score + joining)


def _is_amount(sense: SchemaSense) -> bool:
    return bool(sense.facet and sense.facet.is_amount and not (sense.factor or sense.sign))


def _is_extent(noun: Edge) -> bool:
    """ "Price per carat" divides, where "price per rating" or "per bedroom" groups."""
    facet: LinkableColumn = noun.meaning.referent[0].facet
    is_continuous = facet.column.kind is Kind.NUMBER and len(facet.sorted_numbers) > _MOST_GROUPS
    return facet.adds_up or is_continuous or bool(facet.column.unit)


def _called(schema: Schema, names: str) -> LinkableColumn | None:
    """The one column of numbers with the first of these names, apart from its unit."""
    for name in map(terms_of, wordlists.phrases(names)):
        found = [
            facet
            for facet in schema.facets
            if tuple(word.term for word in facet.words[: len(name)]) == name
            if all(w.word == "in" or unit_named(w.word) for w in facet.words[len(name) :])
            if facet.is_amount and not facet.is_text
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None
