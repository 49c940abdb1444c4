"""Links the nouns that stand for the rows themselves: "penguins", "people", "records"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.keywords import KEYWORD, broad_nouns, is_vocabulary
from lmm_agent.tables.english.meanings import Mention
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.values import VARIANT_CELL
from lmm_agent.tables.english.words import (
    Word,
    is_function_word,
)

OWN_NOUN, FITTING_NOUN, FOREIGN_NOUN, GUESSED_NOUN = 1.3, 0.85, 0.75, 0.3
_NAMES_A_TABLE = {"table", "data", "file", "sheet"}


def link_rows(words: Sequence[Word], schema: Schema, links: Sequence[Edge]) -> Iterator[Edge]:
    """``links`` are the other readings of the words, which a noun for the rows has to yield to."""
    for at, word in enumerate(words):
        here = [edge for edge in links if edge.start == at]
        columns = [edge for edge in here if edge.symbol == "COLUMN"]
        if word.term in schema.own and not any(_is_condition(e, words, schema) for e in here):
            yield from _own(words, at, schema, columns)
        elif _is_identified(columns, schema) and not is_verb_form(word.word, past=True):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, own=True), OWN_NOUN)
        elif any(edge.score > KEYWORD * (edge.end - at) for edge in columns):
            continue
        elif word.term in schema.row_nouns and not is_verb_form(word.word, past=True):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text), FITTING_NOUN)
        elif word.term in broad_nouns() and not word.word.endswith(("ing", "ed")):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, foreign=True), FOREIGN_NOUN)
        elif _may_name_rows(words, at, schema, links):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, loose=True), GUESSED_NOUN)


def _own(words: Sequence[Word], at: int, schema: Schema, columns: list[Edge]) -> Iterator[Edge]:
    """Words of the table's name. In "student_courses" a student is likelier to be a column."""
    end = at + 1
    while end < len(words) and words[end].term in schema.own:
        end += 1
    for stop in sorted({at + 1, end}):
        is_modifier = columns and words[stop - 1].term != schema.head
        is_amount = stop == at + 1 and any(edge.meaning.is_amount for edge in columns)
        score = GUESSED_NOUN if is_modifier else FOREIGN_NOUN if is_amount else OWN_NOUN
        yield Edge("ROWS", at, stop, Mention(text=words[at].text, own=True), score * (stop - at))


def _is_identified(columns: Sequence[Edge], schema: Schema) -> bool:
    """Whether each row has its own "Order ID", so that "orders" are the rows."""
    nouns = [edge.meaning for edge in columns if edge.end - edge.start == 1]
    if not nouns or not all(noun.partial or noun.loose for noun in nouns):
        return False
    first = schema.facets[0]
    return any(n.partial and first in n.facets for n in nouns) and first.is_key and first.is_unique


def _is_condition(edge: Edge, words: Sequence[Word], schema: Schema) -> bool:
    """Whether a word of the table's name narrows its rows, as "HR" may in hr.csv."""
    if edge.end - edge.start > 1 or words[edge.start].term not in schema.own:
        return False
    if edge.symbol == "VALUE":
        is_whole = edge.score >= VARIANT_CELL
        return is_whole and not {word.word for word in words[edge.end :][:1]} & _NAMES_A_TABLE
    if edge.symbol != "COLUMN":
        return False
    facet = edge.meaning.facets[0]
    is_done = facet.is_milestone and any(w.word == words[edge.start].word for w in facet.words)
    return is_done or (edge.score > KEYWORD and bool(facet.flag))


def _may_name_rows(words: Sequence[Word], at: int, schema: Schema, links: Sequence[Edge]) -> bool:
    """Whether this is the noun in "how many volcanoes", put to a list that has no name.

    Not among people, where a noun such as "managers" is likelier to mean some of them.
    """
    word = words[at]
    if schema.own or not schema.label or term_of("people") in schema.row_nouns:
        return False
    if is_vocabulary(word) or not is_ordinary(word.term) or word.word in schema.naming.values:
        return False
    if is_verb_form(word.word, past=True) or any(edge.start <= at < edge.end for edge in links):
        return False
    is_head = all(is_function_word(w) or is_verb_form(w.word) for w in words[at + 1 : at + 2])
    asks = (e for e in links if e.symbol == "_COUNT" or e.meaning in ("ask", "first", "last"))
    return is_head and any(edge.end == at for edge in asks)
