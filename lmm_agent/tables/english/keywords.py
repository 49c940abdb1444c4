"""Links the words of ``vocab/table_words.toml`` and ``vocab/comparatives.toml``."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import term_of
from lmm_agent.language.wordlists import phrases
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.meanings import Mention, Scale
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import Word, gap_words, is_function_word, nouns, split, terms_of

KEYWORD, SCALE, TAG, LITTLE = 1.0, 1.05, 0.75, 0.35
_LONGEST_KEYWORD = 6
_LITTLE = {"_WITH", "_OF", "_THAN", "_TO", "_FROM", "_ITS", "_AND", "_COMMA", "_BY", "_PER"}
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


def is_vocabulary(word: Word) -> bool:
    """Whether the word is one of those that any question about a table may have."""
    return is_function_word(word) or word.term in vocabulary()


def link_keywords(words: Sequence[Word], schema: Schema, columns: Sequence[Edge]) -> Iterator[Edge]:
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
    if edge.symbol in ("_TAG", "_KIND") or (edge.symbol, words[edge.start].word) == (
        "_COUNT",
        "amount",
    ):
        return edge.start not in in_headers
    if edge.symbol == "_PER":  # "by region" groups, and "by the region" does not
        return following not in gap_words("determiners")
    if edge.symbol == "EXTREME" and edge.start and words[edge.start - 1].word == "at":
        return not edge.meaning.endswith("amount")
    if edge.symbol == "_HOW_MANY" and words[edge.end - 1].word == "of":  # not "the pick number of"
        return edge.start == 0 or is_function_word(words[edge.start - 1])
    if edge.meaning == "share" and edge.end - edge.start == 1:
        return edge.start == 0 or (following in ("by", "per") and edge.start not in in_headers)
    if edge.meaning == "ask" and following == "to":  # "report to"
        return words[edge.start].word in gap_words("relatives") or words[edge.start].word == "what"
    if edge.symbol in ("_WITH", "_LACKING") and words[edge.start].word in ("in", "out"):
        return term_of(following) in nouns("columns", "held")  # "in arrears", "out of stock"
    if edge.meaning == "when" and edge.end - edge.start > 1:  # "what year"
        return edge.end - 1 not in in_headers
    if edge.meaning == "clock":
        return not _is_definite(words[: edge.start])
    return (edge.symbol, following) not in (("OPEN", "than"), ("AGGREGATE", "with"))


def _worth(symbol: str, phrase: tuple[str, ...]) -> float:
    """Little words earn little, or a rule would be chosen just for the sake of using them."""
    if symbol in _LITTLE:
        return LITTLE * len(phrase)
    return (
        TAG if symbol in ("_TAG", "_KIND") else KEYWORD * len(phrase) - LITTLE * phrase.count("of")
    )


def _is_definite(before: Sequence[Word]) -> bool:
    """ "The last year" is the table's. "Last year" and "in the last year" are the calendar's."""
    last = [word.word for word in before[-2:]]
    determiners = wordlists.table("table_words")["calendar"]
    return (
        bool(last)
        and last[-1] in determiners["definite"].split()
        and last[0] not in determiners["during"].split()
    )


def _scale(schema: Schema, entry: dict[str, Any], text: str) -> Scale | None:
    if facets := schema.called(entry["columns"].split()):
        end = "maxima" if entry["is_more"] else "minima"  # the hottest day has the highest maximum
        is_pair = any(facet.is_a("maxima") for facet in facets)  # or "min" is minutes
        ends = tuple(facet for facet in facets if is_pair and facet.is_a(end))
        return Scale(Mention(ends or facets, text), entry["is_more"])
    if facets := schema.called(entry.get("inverse", "").split()):
        return Scale(Mention(facets, text, loose=True), not entry["is_more"])
    return None


@cache
def _phrases() -> dict[tuple[str, ...], list[tuple[str, Any]]]:
    """From the words of a phrase to the terminals that it can be, with their meanings."""
    vocabulary = wordlists.table("table_words")
    entries: list[tuple[str, Any, str]] = [(s, None, p) for s, p in vocabulary["plain"].items()]
    denying = negations("verbal", "privative", "exceptive") | {"no"}
    entries.append(("_NOT", None, ",".join(sorted(denying))))
    for symbol in filter(str.isupper, vocabulary):
        entries += ((symbol, meaning, listed) for meaning, listed in vocabulary[symbol].items())
    for scale in wordlists.table("comparatives")["scales"]:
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
def vocabulary() -> frozenset[str]:
    listed = {word for phrase in _phrases() for word in phrase} | gap_words("filler")
    return frozenset(term_of(word) or word for word in listed) | broad_nouns() | gap_words("verbs")


@cache
def broad_nouns() -> frozenset[str]:
    families = wordlists.table("table_nouns")["families"]
    return nouns("rows", "generic").union(*(terms_of(family["nouns"]) for family in families))
