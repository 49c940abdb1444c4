"""Links values: the cells that a span stands for, and pieces of text to look for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.tables.english.cells import Found
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.keywords import KEYWORD, broad_nouns, is_vocabulary
from lmm_agent.tables.english.meanings import Text
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import (
    Word,
    gap_words,
    is_function_word,
    quoted,
    split,
)

WHOLE_CELL, VARIANT_CELL, NAME_IN_CELL, WORD_IN_CELL, FAINT_CELL = 1.35, 1.15, 1.0, 0.72, 0.6
_SHORTEST_CODE = 3  # the "2" of "2 beds" is a number, though some flat is called so
_BETWEEN_ITEMS = re.compile(r" ?[,;|] ?")
_QUOTES = "\"'‘’“”`"


def link_values(
    question: str, words: Sequence[Word], found: Sequence[Found], schema: Schema
) -> Iterator[Edge]:
    found = _own_rows_first(words, found, schema)
    spans: dict[tuple[int, int, str], dict[Facet, tuple[str, ...]]] = defaultdict(dict)
    whole = {(one.start, one.end, one.facet) for one in found if one.how != "part"}
    for start, end, facet, cells, how in found:
        if how != "part" and facet.is_a("tagged"):
            cells = _with_lists(cells, facet)
        if how != "part" or (start, end, facet) not in whole:
            spans[start, end, how][facet] = (*spans[start, end, how].get(facet, ()), *cells)
    for (start, end, how), by_facet in spans.items():
        span = words[start:end]
        is_named = start and any(words[start - 1].term == f.head for f in by_facet)  # "line a"
        if _is_grammar(words, start, end, how) and not (is_named and how == "whole"):
            continue
        if how == "part" and _is_activity(span, by_facet):
            continue
        score, faint = _value_score(question, span, how, schema)
        if how == "part":
            by_facet = _same_spelling(span[-1].word.removesuffix("s"), by_facet)
            if (start, end, "whole") in spans or (start, end, "variant") in spans:
                is_person = any(facet.is_a("person") for facet in by_facet)  # "Kate manages"
                score, faint = NAME_IN_CELL if is_person else min(score, WORD_IN_CELL), True
        is_number = len(span) == 1 and span[0].is_digits and len(span[0].word) < _SHORTEST_CODE
        faint |= bool(schema.own) and (is_number or _is_full_name(start, end, found, schema))
        text = Text(quoted(question, span), tuple(by_facet.items()), faint)
        yield Edge("VALUE", start, end, text, score * len(span) + 0.1 * (len(span) - 1))


def _with_lists(cells: tuple[str, ...], facet: Facet) -> tuple[str, ...]:
    """A film under "Comedy, Romance" is a comedy too."""
    wanted = {cell.lower() for cell in cells}
    lists = (c for c in facet.column.labels if wanted & {*_BETWEEN_ITEMS.split(c.lower())})
    return tuple(dict.fromkeys((*cells, *lists)))


def _own_rows_first(words: Sequence[Word], found: Sequence[Found], schema: Schema) -> list[Found]:
    """ "Kate's manager" is in her own row, although she is in the manager column of others."""

    def is_owner(one: Found) -> bool:
        if one.facet in schema.label or [w.word for w in words[one.end : one.end + 1]] != ["s"]:
            return False
        return any(other.end == one.end and other.facet in schema.label for other in found)

    return [one for one in found if not (schema.own and is_owner(one))]


def _is_full_name(start: int, end: int, found: Sequence[Found], schema: Schema) -> bool:
    """Whether the span is a row's first and last names, which have a column each."""
    parts = [one for one in found if one.facet in schema.label and one.how == "whole"]
    return len(schema.label) > 1 and any(
        (one.start, one.end, other.end) == (start, other.start, end)
        and one.facet is not other.facet
        for one in parts
        for other in parts
    )


def _is_activity(span: Sequence[Word], by_facet: dict[Facet, tuple[str, ...]]) -> bool:
    """ "Parking" shares only its stem with "Park Avenue", and "opened" with "open"."""
    cells = (cell.lower() for cells in by_facet.values() for cell in cells)
    word = span[0].word
    is_verb = len(span) == 1 and (word.endswith("ing") or word in gap_words("passing"))
    return is_verb and not any(word in cell for cell in cells)


def _same_spelling(
    word: str, by_facet: dict[Facet, tuple[str, ...]]
) -> dict[Facet, tuple[str, ...]]:
    """ "Engineer" means a column with "Senior Engineer" sooner than one with "Engineering"."""

    def has_word(cell: str) -> bool:
        return any(other.word.removesuffix("s") == word for other in split(cell))

    exact = {
        f: cells for f, cells in by_facet.items() if by_facet.keys() - {f} and has_word(cells[0])
    }
    return exact or by_facet


def _is_grammar(words: Sequence[Word], start: int, end: int, how: str) -> bool:
    """Whether a word only happens to be in a cell: an article before a noun, or "won" in a name."""
    word = words[start]
    if end - start > 1 or not word.text.islower():
        return False
    if word.word in ("a", "an"):
        return end < len(words) and not is_function_word(words[end])
    is_irregular = is_verb_form(word.word, past=True) and not word.word.endswith("ed")
    is_common = word.term in gap_words("verbs") | gap_words("qualifiers") | broad_nouns()
    return how == "part" and (is_irregular or is_common)


def _value_score(
    question: str, span: Sequence[Word], how: str, schema: Schema
) -> tuple[float, bool]:
    """The score for each word, and whether the value needs its column named beside it."""
    first = span[0]
    is_marked = first.start > 0 and (
        question[first.start - 1] in _QUOTES or (first.text.isupper() and not question.isupper())
    )
    is_marked |= (
        is_function_word(first) and first.word in schema.naming.values and len(first.word) > 2
    )
    if all(map(is_function_word, span)) and not is_marked and how != "variant":
        return FAINT_CELL, True
    if how != "part":
        is_common = len(span) == 1 and is_vocabulary(first) and not is_marked
        score = WHOLE_CELL if how == "whole" else VARIANT_CELL
        return (KEYWORD - 0.05 if is_common else score), False
    if all(word.is_digits or is_vocabulary(word) for word in span):
        is_year = first.is_digits and len(first.word) == 4
        return FAINT_CELL, not is_year and len(span) == 1
    is_name = any(word.text.istitle() or not is_ordinary(word.term) for word in span)
    return NAME_IN_CELL if is_name or len(span) > 1 else WORD_IN_CELL, False


def link_pieces(question: str, words: Sequence[Word], keywords: Sequence[Edge]) -> Iterator[Edge]:
    """The text after "contains" or "the letter": what is in quotes, or else one word."""
    openers = {edge.end for edge in keywords if edge.symbol in ("MATCH", "_PIECE")}
    pieces = {edge.start for edge in keywords if edge.symbol == "_PIECE"}
    for at, word in enumerate(words):
        if word.is_mark or openers.isdisjoint((at, at - 1)):
            continue
        if question[word.start - 1] in _QUOTES:
            last = next((w for w in words[at:] if question[w.end : w.end + 1] in _QUOTES), word)
            end = words.index(last) + 1
            yield Edge("TEXT", at, end, question[word.start : last.end], WHOLE_CELL * (end - at))
        elif at not in pieces and (at in openers or words[at - 1].word in ("a", "an", "the")):
            is_last = all(map(is_function_word, words[at + 1 : at + 2]))
            if is_last and (len(word.word) == 1 or not is_function_word(word)):
                yield Edge("TEXT", at, at + 1, word.text, KEYWORD)
