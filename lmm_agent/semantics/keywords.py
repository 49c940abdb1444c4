"""Links the words of ``vocab/grammar_words.toml`` and ``vocab/comparatives.toml``."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.language.wordlists import phrases
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge

KEYWORD, TAG, LITTLE = 1.0, 0.7, 0.35
"""What a word scores. Little words earn little, or a rule would be chosen just to use them."""

_LONGEST = 6
_LITTLE = {
    *("_AND", "_AS", "_AUXILIARY", "_BE", "_BY", "_COMMA", "_FROM", "_OF", "PER", "_POSSESSIVE"),
    *(
        "_RELATIVE",
        "_THAN",
        "_THEN",
        "_TO",
        "_WHOSE",
        "COPULA",
        "DETERMINER",
        "PREPOSITION",
        "PRONOUN",
        "VERB",
    ),
}
_NOTHING = f.Wh("thing")

_MEANINGS: dict[str, Callable[..., Any]] = {
    "VERB": f.Relation,
    "UNKNOWN": f.Wh,
    "AGGREGATE": f.Aggregate,
    "FUNCTION": f.Apply,
    "COMPARATIVE": lambda operator, sense="": f.Compare(operator, _NOTHING, sense=sense),
    "BEYOND": lambda operator, sense="": f.Compare(operator, _NOTHING, sense=sense),
    "SUPERLATIVE": lambda end, sense="": f.Superlative(end == "max", sense=sense),
    "DIRECTION": lambda way, sense="": f.Order(None, way == "descending", sense=sense),
}
_DEGREES: dict[str, tuple[str, Any]] = {
    "how": ("UNKNOWN", f.Wh("amount")),
    "more": ("COMPARATIVE", f.Compare("gt", _NOTHING, sense="scale")),
    "less": ("COMPARATIVE", f.Compare("lt", _NOTHING, sense="scale")),
    "most": ("SUPERLATIVE", f.Superlative(True, sense="scale")),
    "least": ("SUPERLATIVE", f.Superlative(False, sense="scale")),
    "rising": ("DIRECTION", f.Order(None, False)),
    "falling": ("DIRECTION", f.Order(None, True)),
}


def link_keywords(tokens: Sequence[Token]) -> Iterator[Edge]:
    words = tuple(token.word for token in tokens)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            for symbol, meaning in keywords().get(words[start:end], {}).items():
                if _is_in_place(symbol, words, start, end):
                    is_object = symbol == "UNKNOWN" and words[end : end + 1] in (
                        ("do",),
                        ("does",),
                        ("did",),
                    )
                    score = _worth(symbol, words[start:end]) + 0.45 * (
                        is_object and words[start] == "what"
                    )
                    yield Edge(symbol, start, end, meaning, score)


@cache
def word_set(name: str) -> frozenset[str]:
    """One of the ``sets`` of the vocabulary."""
    listed = wordlists.table("grammar_words")["sets"][name]
    return frozenset(phrases(listed) if "," in listed else listed.split())


def _is_in_place(symbol: str, words: tuple[str, ...], start: int, end: int) -> bool:
    """Whether the words around a keyword allow it this sense."""
    before, after = words[start - 1] if start else "", words[end] if end < len(words) else ""
    if symbol == "PER":  # "by region" groups, and "by the region" does not
        return after not in word_set("articles")
    if symbol == "SUPERLATIVE":
        return (before, words[start]) not in (("at", "least"), ("at", "most"))
    if symbol == "_ASK" and after == "to":  # "report to"
        return words[start] in word_set("question_words")
    if symbol == "_RELATIVE":
        return start > 0
    if symbol == "UNKNOWN" and words[start] == "which":
        return after in ("has", "have", "had")
    if symbol == "_NOT":
        return after != "only"
    return (symbol, after) != ("OPEN", "than")


def _worth(symbol: str, phrase: tuple[str, ...]) -> float:
    if symbol in _LITTLE and len(phrase) == 1:
        return LITTLE
    if symbol in ("_TAG", "_KIND") or (symbol, phrase) == ("UNKNOWN", ("what",)):
        return TAG
    little = wordlists.function_words(group="unindexed")
    return (
        KEYWORD
        + sum(0.6 if word in little else KEYWORD + 0.1 for word in phrase[1:])
        + 0.45 * (symbol == "SUPERLATIVE" and len(phrase) > 1)
    )


@cache
def keywords() -> dict[tuple[str, ...], dict[str, Any]]:
    """From the words of a phrase to the terminals that it can be, with their meanings."""
    found: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    found[(",",)]["_COMMA"] = None
    for symbol, meaning, phrase in _entries():
        found[tuple(token.word for token in split_pieces(phrase))][symbol] = meaning
    for entry in wordlists.table("comparatives")["scales"]:
        more, less = (tuple(entry.get(key, "").split()) for key in ("columns", "inverse"))
        for degree, (symbol, form) in _DEGREES.items():
            for phrase in phrases(entry[degree]) if degree in entry else ():
                known = found[tuple(phrase.split())].get(symbol, form)  # "shorter" has two scales
                old = known.scale or f.Scale(phrase, ())
                scale = f.Scale(phrase, old.more + more, old.less + less)
                found[tuple(phrase.split())][symbol] = replace(known, scale=scale)
    return dict(found)


def _entries() -> Iterator[tuple[str, Any, str]]:
    vocabulary = wordlists.table("grammar_words")
    for symbol, listed in (*vocabulary["plain"].items(), *vocabulary["words"].items()):
        for phrase in phrases(listed):
            yield (
                symbol,
                f.Pronoun(phrase) if symbol in ("PRONOUN", "DETERMINER") else phrase,
                phrase,
            )
    denying = negations("verbal", "privative", "exceptive", "contrastive") | {"no"}
    for phrase in sorted(denying - {"but not"}):  # which is "and not"
        yield "_NOT", None, phrase
    for symbol in filter(str.isupper, vocabulary):
        for key, listed in vocabulary[symbol].items():
            for phrase in phrases(listed):
                meaning = _MEANINGS[symbol](*key.split()) if symbol in _MEANINGS else key
                yield symbol, f.Adverb(key, phrase) if symbol == "ADVERB" else meaning, phrase
