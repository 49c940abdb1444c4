"""Links values: the cells that a span stands for, and pieces of text to look for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.lexicon import CORE
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD
from lmm_agent.tables.linking.cells import CellMatch
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import Holder
from lmm_agent.tables.linking.words import (
    Word,
    broad_nouns,
    gap_words,
    is_function_word,
    is_vocabulary,
    quoted,
    split,
)

WHOLE_CELL, VARIANT_CELL, NAME_IN_CELL, WORD_IN_CELL, FAINT_CELL = 1.35, 1.15, 1.0, 0.72, 0.6
_WINDOW = 1.0
MANY_CELLS, _LONG_CELL = 60, 4
_SHORTEST_CODE = 3  # the "2" of "2 beds" is a number, though some flat is called so
_BETWEEN_ITEMS = re.compile(r" ?[,;|] ?")
_QUOTES = "\"'‘’“”`"


def link_names(question: str, words: Sequence[Word], schemas: Sequence[Schema]) -> Iterator[Edge]:
    spans: dict[tuple[int, int], list[Holder]] = defaultdict(list)
    for schema in schemas:
        found = [*schema.cells.whole(question, words), *schema.cells.parts(words)]
        for start, end, holder in (
            *_holders(question, words, found, schema),
            *_full_names(found, schema),
        ):
            spans[start, end].append(holder)
    for (start, end), holders in spans.items():
        best = max(holder.score for holder in holders)
        near = sorted((h for h in holders if h.score >= best - _WINDOW), key=lambda h: -h.score)
        referent = tuple(replace(holder, score=round(holder.score - best, 6)) for holder in near)
        yield Edge("NAME", start, end, f.Entity(quoted(question, words[start:end]), referent), best)


def _holders(
    question: str, words: Sequence[Word], found: Sequence[CellMatch], schema: Schema
) -> Iterator[tuple[int, int, Holder]]:
    spans: dict[tuple[int, int, str], dict[LinkableColumn, tuple[str, ...]]] = defaultdict(dict)
    whole = {(one.start, one.end, one.facet) for one in found if one.how != "part"}
    for start, end, facet, cells, how in found:
        if how != "part" and facet.is_a("tagged"):
            cells = _with_lists(cells, facet)
        if how != "part" or (start, end, facet) not in whole:
            spans[start, end, how][facet] = (*spans[start, end, how].get(facet, ()), *cells)
    for (start, end, how), by_facet in spans.items():
        span = words[start:end]
        is_named = start and any(words[start - 1].term == c.head for c in by_facet)  # "line a"
        if _is_grammar(words, start, end, how) and not (is_named and how == "whole"):
            continue
        if how == "part" and _is_activity(span, by_facet):
            continue
        score, is_faint = _value_score(question, span, how, schema)
        if how == "part":
            by_facet = _same_spelling(span[-1].word.removesuffix("s"), by_facet)
        is_number = len(span) == 1 and span[0].is_digits and len(span[0].word) < _SHORTEST_CODE
        is_faint |= bool(schema.own) and is_number
        score = score * len(span) + 0.1 * (len(span) - 1)
        for facet, cells in by_facet.items():
            if (worth := _by_chance(span, how, facet, cells, score, schema)) is not None:
                yield start, end, Holder(schema, ((facet, cells),), worth, is_faint, how)


def _by_chance(
    span: Sequence[Word],
    how: str,
    facet: LinkableColumn,
    cells: Sequence[str],
    score: float,
    schema: Schema,
) -> float | None:
    """Among many titles or codes, some have any ordinary word: "run", "off", "the top"."""
    is_plain = all(w.text.islower() and (is_function_word(w) or CORE.senses(w.word)) for w in span)
    if (
        is_plain
        and how == "part"
        and len(span) == 1
        and max(cell.count(" ") for cell in cells) >= _LONG_CELL
    ):
        return None
    if not (is_plain and schema.own and len(facet.column.labels) > MANY_CELLS):
        return score
    if how == "whole" and len(span) > 1 and not all(map(is_vocabulary, span)):
        return score
    is_noun = CORE.word_classes(span[-1].word).get("noun", 0) > 0.5 and not is_vocabulary(span[-1])
    if cells[0].isupper() or not is_noun:
        return None
    return min(score, (WORD_IN_CELL if how == "part" else NAME_IN_CELL) * len(span)) - 0.3 * (
        how == "part"
    )


def _full_names(found: Sequence[CellMatch], schema: Schema) -> Iterator[tuple[int, int, Holder]]:
    """A row's first and last names, which have a column each."""
    parts = [one for one in found if one.facet in schema.label and one.how == "whole"]
    for one, other in permutations(parts, 2):
        if one.end == other.start and one.facet is not other.facet:
            cells = (one.facet, one.cells), (other.facet, other.cells)
            length = other.end - one.start
            yield one.start, other.end, Holder(schema, cells, (WHOLE_CELL + 0.3) * length)


def _with_lists(cells: tuple[str, ...], facet: LinkableColumn) -> tuple[str, ...]:
    """A film under "Comedy, Romance" is a comedy too."""
    wanted = {cell.lower() for cell in cells}
    lists = (c for c in facet.column.labels if wanted & {*_BETWEEN_ITEMS.split(c.lower())})
    return tuple(dict.fromkeys((*cells, *lists)))


def _is_activity(span: Sequence[Word], by_facet: dict[LinkableColumn, tuple[str, ...]]) -> bool:
    """ "Parking" shares only its stem with "Park Avenue", and "opened" with "open"."""
    cells = (cell.lower() for cells in by_facet.values() for cell in cells)
    word = span[0].word
    is_verb = len(span) == 1 and (word.endswith(("ing", "ion")) or word in gap_words("passing"))
    return is_verb and not any(word in cell for cell in cells)


def _same_spelling(
    word: str, by_facet: dict[LinkableColumn, tuple[str, ...]]
) -> dict[LinkableColumn, tuple[str, ...]]:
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


def link_pieces(words: Sequence[Word], keywords: Sequence[Edge]) -> Iterator[Edge]:
    """The one word after "contains" or "the letter", where it is not in quotes."""
    openers = {edge.end for edge in keywords if edge.symbol in ("MATCH", "_PIECE")}
    pieces = {edge.start for edge in keywords if edge.symbol == "_PIECE"}
    for at, word in enumerate(words):
        is_opened = at in openers or (
            at - 1 in openers and words[at - 1].word in ("a", "an", "the")
        )
        is_last = all(map(is_function_word, words[at + 1 : at + 2]))
        is_text = not word.is_mark and (len(word.word) == 1 or not is_function_word(word))
        if is_opened and is_last and is_text and at not in pieces:
            yield Edge("TEXT", at, at + 1, f.Value(word.text, word.text, "text"), KEYWORD)
