"""Ties the spans of a question to a table and to the vocabulary: the terminals of the grammar.

A span may get several readings, each with a score of about one for each word that it explains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from lmm_agent.language import wordlists
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, term_of
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.headers import Named
from lmm_agent.tables.english.keywords import KEYWORD, is_vocabulary, link_keywords, vocabulary
from lmm_agent.tables.english.meanings import Mention
from lmm_agent.tables.english.quantities import link_quantities
from lmm_agent.tables.english.rows import link_rows
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.values import link_pieces, link_values
from lmm_agent.tables.english.words import (
    Word,
    is_function_word,
    is_one_slip,
    nouns,
    quoted,
    terms_of,
)

_MAX_RESPELT = 4
_SHORT_WORD, _LONG_WORD = 4, 9


def link(
    question: str, words: Sequence[Word], schema: Schema, today: date
) -> tuple[list[Word], list[Edge]]:
    """The words, with slips of the keyboard put right, and every reading of their spans."""
    cells = schema.cells.whole(question, words)
    respelt = _respelt(words, schema, {at for c in cells for at in range(c.start, c.end)})
    if respelt != words:
        cells = schema.cells.whole(question, respelt)
    is_counting = any(w.word == "many" for w in words) or any(c.how == "variant" for c in cells)
    columns = list(_columns(question, respelt, schema, is_counting=is_counting))
    written = {(cell.start, cell.end) for cell in cells if cell.how == "whole"}
    keywords = [  # where a cell says "Monthly", the word asks for no grouping
        edge
        for edge in link_keywords(respelt, schema, columns)
        if edge.symbol != "PERIODIC" or (edge.start, edge.end) not in written
    ]
    opposites = list(_opposites(respelt, schema))
    links = [
        *(e for e in columns if not (_is_opposed(e, opposites) or _is_adverb(e, keywords))),
        *keywords,
        *link_values(question, respelt, [*cells, *schema.cells.parts(respelt)], schema),
        *link_quantities(question, respelt, schema, today),
        *opposites,
        *link_pieces(question, respelt, keywords),
    ]
    return respelt, [*links, *link_rows(respelt, schema, links)]


def _respelt(words: Sequence[Word], schema: Schema, in_cells: set[int]) -> list[Word]:
    def is_known(term: str) -> bool:
        return schema.knows(term) or term in vocabulary()

    def is_written(term: str) -> bool:
        """To mend "Venus" into "venues", a synonym of a header, would pile guess on guess."""
        is_header = any(term in facet.terms for facet in schema.facets)
        return is_header or term in schema.own or schema.cells.knows(term) or term in vocabulary()

    respelt, budget = list(words), _MAX_RESPELT
    for at, word in enumerate(words):
        if budget and not (at in in_cells or is_function_word(word) or is_known(word.term)):
            budget -= not is_ordinary(word.term)
            if word.word in schema.naming.values:
                continue
            if meant := _header_word(word, schema) or correction(Token(*word), is_written):
                respelt[at] = word.respelt(meant)
    return respelt


def _header_word(word: Word, schema: Schema) -> str:
    """The word of a header that is one slip away. So few words allow a bolder guess than cells."""
    shortest = _LONG_WORD if is_ordinary(word.term) else _SHORT_WORD
    near = (known for known in schema.headers.words if is_one_slip(word.word, known))
    return next(near, "") if word.word.isalpha() and len(word.word) >= shortest else ""


def _columns(
    question: str, words: Sequence[Word], schema: Schema, *, is_counting: bool
) -> Iterator[Edge]:
    tied = defaultdict(list)
    found = [
        named
        for named in schema.headers.find(words)
        if not (_is_the_rows(named, words, schema) or _is_a_choice(named, words))
    ]
    # Where "names" is the last word of one header, it is no synonym for another.
    headed = (n for n in found if not n.loose and words[n.end - 1].term == n.facet.head)
    direct = {(named.start, named.end) for named in headed}
    for named in (n for n in found if not n.loose or (n.start, n.end) not in direct):
        tied[named.start, named.end, named.score, named.loose].append(named)
    for (start, end, score, loose), names in tied.items():
        facets = [named.facet for named in names]
        if loose:  # "how many did we sell" is the quantity, and "how much" the revenue
            facets = [facet for facet in facets if facet.is_a("pieces") == is_counting] or facets
        text, is_partial = quoted(question, words[start:end]), all(n.partial for n in names)
        mention = Mention(tuple(facets), text, loose=loose, partial=is_partial)
        yield Edge("COLUMN", start, end, mention, score)


def _is_the_rows(named: Named, words: Sequence[Word], schema: Schema) -> bool:
    """In a table of orders, "which orders" asks for the rows and not for "Order Date".

    In one of flights, "how many flights" counts rows, though their numbers recur.
    """
    is_own = named.end - named.start == 1 and words[named.start].term in schema.own
    following = words[named.end : named.end + 1]
    is_numbered = any(w.is_digits or w.term in nouns("columns", "key") for w in following)
    if is_own and named.facet.is_a("service") and len(named.facet.words) == 1:
        return not is_numbered and words[named.start].term == schema.head
    is_asked = named.start > 0 and words[named.start - 1].word in ("which", "what")
    return is_own and is_asked and named.partial and named.facet.is_date


def _is_a_choice(named: Named, words: Sequence[Word]) -> bool:
    """ "Failed" is a value of the column "Pass/Fail", and not its name."""
    if named.end - named.start > 1 or "/" not in named.facet.name:
        return False
    cells = named.facet.column.labels[: len(named.facet.words) + 1]
    return (words[named.start].term,) in map(terms_of, cells)


def _opposites(words: Sequence[Word], schema: Schema) -> Iterator[Edge]:
    """ "Inactive" for a flag called "active"."""
    prefixes = wordlists.table("table_words")["negative"]["prefixes"].split()
    for at, word in enumerate(words):
        bare = [term_of(word.word[len(p) :]) for p in prefixes if word.word.startswith(p)]
        is_past = word.word.endswith("ed")
        contrary = {
            *bare,
            *(() if is_vocabulary(word) else schema.lexicon.antonyms(word.term)),
            *schema.lexicon.terms(word.term, "contrary"),
        }
        for facet in schema.facets:
            is_deed = is_past and facet.is_milestone and facet.terms.isdisjoint(bare)  # "opened"
            if (
                facet.terms & contrary
                and not is_deed
                and word.term not in facet.terms
                and (facet.flag or facet.is_milestone)
            ):
                yield Edge("OPPOSITE", at, at + 1, Mention((facet,), word.text), KEYWORD)


def _is_opposed(column: Edge, opposites: Sequence[Edge]) -> bool:
    """Beside a column "Closed", "open" says that it is empty, and does not name "Opened"."""
    is_inflected = all(f.name.lower() != column.meaning.text.lower() for f in column.meaning.facets)
    return is_inflected and any(
        (edge.start, edge.end) == (column.start, column.end) and edge.meaning.facet.is_milestone
        for edge in opposites
    )


def _is_adverb(column: Edge, keywords: Sequence[Edge]) -> bool:
    """ "Monthly" groups by a column "Month", and does not ask for it."""
    span = column.start, column.end
    is_periodic = any(e.symbol == "PERIODIC" and (e.start, e.end) == span for e in keywords)
    return is_periodic and all(len(facet.words) == 1 for facet in column.meaning.facets)
