"""Ties the spans of a question to a table and to the vocabulary: the terminals of the grammar.

A span may get several readings, each with a score of about one for each word that it explains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from lmm_agent.language import lexicon
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, term_of
from lmm_agent.language.thesaurus import antonyms
from lmm_agent.language.word_classes import is_verb_form
from lmm_agent.tables.english.cells import Found, other_names
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.meanings import Mention, Scale, Text
from lmm_agent.tables.english.quantities import link_quantities
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import (
    Word,
    gap_words,
    is_function_word,
    is_one_slip,
    nouns,
    phrases,
    quoted,
    split,
    terms_of,
)

KEYWORD, SCALE, TAG, LITTLE = 1.0, 1.05, 0.75, 0.35
WHOLE_CELL, VARIANT_CELL, NAME_IN_CELL, WORD_IN_CELL, FAINT_CELL = 1.35, 1.15, 1.0, 0.72, 0.6
OWN_NOUN, FITTING_NOUN, FOREIGN_NOUN, GUESSED_NOUN = 1.3, 0.85, 0.75, 0.3

_LONGEST_KEYWORD = 6
_MAX_RESPELT = 4
_SHORT_WORD, _LONG_WORD = 4, 9
_QUOTES = "\"'‘’“”`"
_LITTLE = {"_WITH", "_OF", "_THAN", "_TO", "_FROM", "_ITS", "_AND", "_COMMA", "_BY", "_PER"}
_NAMES_A_TABLE = {"table", "data", "file", "sheet"}
_NOUN_TAILS = ("of", "and", ",", "with", "by")
_SCALE_SYMBOLS = {
    "how": ("HOW", True),
    "more": ("SCALE_COMPARE", True),
    "less": ("SCALE_COMPARE", False),
    "most": ("SCALE_EXTREME", True),
    "least": ("SCALE_EXTREME", False),
    "rising": ("SCALE_DIRECTION", False),
    "falling": ("SCALE_DIRECTION", True),
}


def link(question: str, words: Sequence[Word], schema: Schema) -> tuple[list[Word], list[Edge]]:
    """The words, with slips of the keyboard put right, and every reading of their spans."""
    cells = schema.cells.whole(question, words)
    respelt = _respelt(words, schema, {at for c in cells for at in range(c.start, c.end)})
    if respelt != words:
        cells = schema.cells.whole(question, respelt)
    is_counting = any(w.word == "many" for w in words) or any(c.how == "variant" for c in cells)
    columns = list(_columns(question, respelt, schema, is_counting=is_counting))
    keywords = list(_keywords(respelt, schema, columns))
    links = [
        *columns,
        *keywords,
        *_values(question, respelt, [*cells, *schema.cells.parts(respelt)]),
        *link_quantities(question, respelt, schema),
        *_opposites(respelt, schema),
        *_pieces(question, respelt, keywords),
    ]
    return respelt, [*links, *_rows(respelt, schema, links)]


def is_vocabulary(word: Word) -> bool:
    """Whether the word is one of those that any question about a table may have."""
    return is_function_word(word) or word.term in _vocabulary()


def _respelt(words: Sequence[Word], schema: Schema, in_cells: set[int]) -> list[Word]:
    def is_known(term: str) -> bool:
        return schema.knows(term) or term in _vocabulary()

    respelt, budget = list(words), _MAX_RESPELT
    for at, word in enumerate(words):
        if budget and not (at in in_cells or is_function_word(word) or is_known(word.term)):
            budget -= not is_ordinary(word.term)
            if word.word in other_names():
                continue
            if meant := _header_word(word, schema) or correction(Token(*word), is_known):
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
    for named in schema.headers.find(words):
        tied[named.start, named.end, named.score, named.loose].append(named)
    for (start, end, score, loose), names in tied.items():
        facets = [named.facet for named in names]
        if loose:  # "how many did we sell" is the quantity, and "how much" the revenue
            facets = [facet for facet in facets if facet.is_a("pieces") == is_counting] or facets
        text, is_partial = quoted(question, words[start:end]), all(n.partial for n in names)
        mention = Mention(tuple(facets), text, loose=loose, partial=is_partial)
        yield Edge("COLUMN", start, end, mention, score)


def _keywords(words: Sequence[Word], schema: Schema, columns: Sequence[Edge]) -> Iterator[Edge]:
    in_headers = {edge.start for edge in columns if not edge.meaning.loose}
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_KEYWORD, len(words)) + 1):
            phrase = tuple(word.word for word in words[start:end])
            for symbol, meaning in _phrases().get(phrase, ()):
                edge = Edge(symbol, start, end, meaning, _worth(symbol, phrase))
                if not isinstance(meaning, dict):
                    yield from [edge] if _is_in_place(edge, words, in_headers) else ()
                elif scale := _scale(schema, meaning, " ".join(phrase)):
                    yield Edge(symbol, start, end, scale, SCALE * len(phrase))
    if words[0].word in gap_words("imperatives") and words[1:] and words[1].word not in _NOUN_TAILS:
        yield Edge("MARK", 0, 1, "ask", 2 * KEYWORD)  # "name who", "state the"


def _is_in_place(edge: Edge, words: Sequence[Word], in_headers: set[int]) -> bool:
    """Whether the words around a keyword allow it this sense."""
    following = words[edge.end].word if edge.end < len(words) else ""
    if edge.symbol in ("_TAG", "_KIND"):
        return edge.start not in in_headers
    if edge.symbol == "_PER":  # "by region" groups, and "by the region" does not
        return following not in gap_words("determiners")
    if edge.symbol == "_COUNT" and words[edge.start].word == "amount":
        return edge.start not in in_headers
    if edge.symbol == "EXTREME" and edge.start and words[edge.start - 1].word == "at":
        return not edge.meaning.endswith("amount")
    if edge.symbol == "_HOW_MANY" and words[edge.end - 1].word == "of":  # not "the pick number of"
        return edge.start == 0 or is_function_word(words[edge.start - 1])
    if edge.meaning == "share" and edge.end - edge.start == 1:
        return edge.start == 0
    if edge.symbol == "OPEN":
        return following != "than"
    if edge.meaning == "when" and edge.end - edge.start > 1:  # "what year"
        return edge.end - 1 not in in_headers
    return edge.meaning != "clock" or not _is_definite(words[: edge.start])


def _worth(symbol: str, phrase: tuple[str, ...]) -> float:
    """Little words earn little, or a rule would be chosen just for the sake of using them."""
    if symbol in _LITTLE:
        return LITTLE * len(phrase)
    return (
        TAG if symbol in ("_TAG", "_KIND") else KEYWORD * len(phrase) - LITTLE * phrase.count("of")
    )


def _is_definite(before: Sequence[Word]) -> bool:
    """ "The last year" is the table's, but "last year" and "in the last year" are the calendar's."""
    last = [word.word for word in before[-2:]]
    determiners = lexicon.table("table_words")["calendar"]
    return (
        bool(last)
        and last[-1] in determiners["definite"].split()
        and last[0] not in determiners["during"].split()
    )


def _scale(schema: Schema, entry: dict[str, Any], text: str) -> Scale | None:
    if facets := schema.called(entry["columns"].split()):
        return Scale(Mention(facets, text), entry["is_more"])
    if facets := schema.called(entry.get("inverse", "").split()):
        return Scale(Mention(facets, text, loose=True), not entry["is_more"])
    return None


def _values(question: str, words: Sequence[Word], found: Sequence[Found]) -> Iterator[Edge]:
    spans: dict[tuple[int, int, str], dict[Facet, tuple[str, ...]]] = defaultdict(dict)
    whole = {(one.start, one.end, one.facet) for one in found if one.how != "part"}
    for start, end, facet, cells, how in found:
        if how != "part" or (start, end, facet) not in whole:
            spans[start, end, how][facet] = (*spans[start, end, how].get(facet, ()), *cells)
    for (start, end, how), by_facet in spans.items():
        span = words[start:end]
        if _is_grammar(words, start, end, how):
            continue
        score, faint = _value_score(question, span, how)
        if how == "part":
            by_facet = _same_spelling(span[-1].word.removesuffix("s"), by_facet)
            if (start, end, "whole") in spans or (start, end, "variant") in spans:
                score, faint = min(score, WORD_IN_CELL), True
        text = Text(quoted(question, span), tuple(by_facet.items()), faint)
        yield Edge("VALUE", start, end, text, score * len(span) + 0.1 * (len(span) - 1))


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
    return how == "part" and (word.term in gap_words("verbs") | _broad_nouns() or is_verb_form(word.word, past=True) and not word.word.endswith("ed"))


def _value_score(question: str, span: Sequence[Word], how: str) -> tuple[float, bool]:
    """The score for each word, and whether the value needs its column named beside it."""
    first = span[0]
    is_marked = first.start > 0 and (
        question[first.start - 1] in _QUOTES or (first.text.isupper() and not question.isupper())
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


def _rows(words: Sequence[Word], schema: Schema, links: Sequence[Edge]) -> Iterator[Edge]:
    amounts = {e.start for e in links if e.symbol == "COLUMN" and e.meaning.is_amount}
    named = {
        e.start for e in links if e.symbol == "COLUMN" and e.score > KEYWORD * (e.end - e.start)
    }
    columns = {edge.start for edge in links if edge.symbol == "COLUMN"}
    identified = {edge.start for edge in links if _is_identified(edge, schema)}
    identified -= {e.start for e in links if e.symbol == "COLUMN" and not (e.meaning.partial or e.meaning.loose or e.end - e.start > 1)}
    conditions = {edge.start for edge in links if _is_condition(edge, words, schema)}
    linked = {at for edge in links for at in range(edge.start, edge.end)}
    for at, word in enumerate(words):
        if word.term in schema.own and at not in conditions:
            end = at + 1
            while end < len(words) and words[end].term in schema.own:
                end += 1
            for stop in {at + 1, end}:
                is_modifier = at in columns and words[stop - 1].term != schema.head
                is_amount = at in amounts and stop == at + 1
                score = GUESSED_NOUN if is_modifier else FOREIGN_NOUN if is_amount else OWN_NOUN
                yield Edge("ROWS", at, stop, Mention(text=word.text, own=True), score * (stop - at))
        elif at in identified:
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, own=True), OWN_NOUN)
        elif at in named or is_verb_form(word.word, past=True):
            continue
        elif word.term in schema.row_nouns:
            yield Edge("ROWS", at, at + 1, Mention(text=word.text), FITTING_NOUN)
        elif word.term in _broad_nouns() and not word.word.endswith("ing"):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, foreign=True), FOREIGN_NOUN)
        elif at not in linked and _may_name_rows(words, at, schema, links):
            yield Edge("ROWS", at, at + 1, Mention(text=word.text, loose=True), GUESSED_NOUN)


def _is_identified(edge: Edge, schema: Schema) -> bool:
    """Whether each row has its own "Order ID", so that "orders" are the rows."""
    if edge.symbol != "COLUMN" or edge.end - edge.start > 1 or not edge.meaning.partial:
        return False
    first = schema.facets[0]
    return first in edge.meaning.facets and first.is_key and first.is_unique


def _is_condition(edge: Edge, words: Sequence[Word], schema: Schema) -> bool:
    """Whether a word of the table's name narrows its rows: "HR" in hr.csv, "churned" in churn.csv."""
    if edge.end - edge.start > 1 or words[edge.start].term not in schema.own:
        return False
    if edge.symbol == "VALUE":
        is_whole = edge.score >= VARIANT_CELL
        return is_whole and not {word.word for word in words[edge.end :][:1]} & _NAMES_A_TABLE
    return edge.symbol == "COLUMN" and edge.score > KEYWORD and bool(edge.meaning.facets[0].flag)


def _may_name_rows(words: Sequence[Word], at: int, schema: Schema, links: Sequence[Edge]) -> bool:
    """Whether this is the noun in "how many volcanoes", put to a list that has no name.

    Not among people, where a noun such as "managers" is likelier to mean some of them.
    """
    word = words[at]
    if schema.own or not schema.label or term_of("people") in schema.row_nouns:
        return False
    if is_vocabulary(word) or not is_ordinary(word.term) or word.word in other_names():
        return False
    is_head = all(is_function_word(w) or is_verb_form(w.word) for w in words[at + 1 : at + 2])
    asks = (e for e in links if e.symbol == "_COUNT" or e.meaning in ("ask", "first", "last"))
    return is_head and any(edge.end == at for edge in asks)


def _opposites(words: Sequence[Word], schema: Schema) -> Iterator[Edge]:
    """ "Inactive" for a flag called "active"."""
    prefixes = lexicon.table("table_words")["negative"]["prefixes"].split()
    for at, word in enumerate(words):
        bare = (term_of(word.word[len(p) :]) for p in prefixes if word.word.startswith(p))
        contrary = {
            *bare,
            *(() if is_vocabulary(word) else antonyms(word.term)),
            *_contraries().get(word.term, ()),
        }
        for facet in schema.facets:
            if facet.terms & contrary and word.term not in facet.terms and facet.flag:
                yield Edge("OPPOSITE", at, at + 1, Mention((facet,), word.text), KEYWORD)


def _pieces(question: str, words: Sequence[Word], keywords: Sequence[Edge]) -> Iterator[Edge]:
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


@cache
def _phrases() -> dict[tuple[str, ...], list[tuple[str, Any]]]:
    """From the words of a phrase to the terminals that it can be, with their meanings."""
    vocabulary = lexicon.table("table_words")
    entries: list[tuple[str, Any, str]] = [(s, None, p) for s, p in vocabulary["plain"].items()]
    for symbol in filter(str.isupper, vocabulary):
        entries += ((symbol, meaning, listed) for meaning, listed in vocabulary[symbol].items())
    for scale in lexicon.table("comparatives")["scales"]:
        for form, (symbol, is_more) in _SCALE_SYMBOLS.items():
            entries += (
                [(symbol, {**scale, "is_more": is_more}, scale[form])] if form in scale else []
            )
    found: dict[tuple[str, ...], list[tuple[str, Any]]] = defaultdict(list)
    found[(",",)].append(("_COMMA", None))
    for symbol, meaning, listed in entries:
        for phrase in phrases(listed):
            found[tuple(word.word for word in split(phrase))].append((symbol, meaning))
    return dict(found)


@cache
def _vocabulary() -> frozenset[str]:
    listed = {word for phrase in _phrases() for word in phrase} | gap_words("filler")
    return frozenset(term_of(word) or word for word in listed) | _broad_nouns() | gap_words("verbs")


@cache
def _broad_nouns() -> frozenset[str]:
    families = lexicon.table("table_nouns")["families"]
    return nouns("rows", "generic").union(*(terms_of(family["nouns"]) for family in families))


@lru_cache(maxsize=1)
def _contraries() -> dict[str, tuple[str, ...]]:
    listed = lexicon.table("table_nouns")["contraries"]
    return {term: terms_of(flags) for flags, words in listed.items() for term in terms_of(words)}
