"""Links the function words of prose: its own, and those of the shared vocabulary that it has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token
from lmm_agent.language.units import dimension_of, unit_words
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, LITTLE, word_set
from lmm_agent.semantics.word_classes import prose_set

Words = tuple[str, ...]

_LONGEST = 6
_AS_GIVEN = frozenset({
    "DETERMINER", "OPEN", "_AND", "_BETWEEN", "_BY", "_FROM", "_IF", "_OF", "_ONLY_IF", "_OR",
    "_NON", "_POSSESSIVE", "_THEN", "_TO", "_UNLESS",
})  # fmt: skip
_WEAK = frozenset({"PARTICLE", "_ASIDE", "_AUXILIARY", "_BUT", "_THAT"})
_WEAK_ALONE = _WEAK | {
    "ARTICLE", "PREPOSITION", "PRONOUN", "SUBORDINATOR", "_ALSO", "_APPOSED", "_BE", "_CLOSE",
    "_INFINITIVE",
}  # fmt: skip
_MEANINGS: dict[str, Any] = {
    "ASKED": f.Wh,
    "PRONOUN": f.Pronoun,
    "BEYOND": lambda operator: f.Compare(operator, f.Wh("thing")),
}


def link_function_words(tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
    """Before an amount, "over" and "up to" make a bound and are no prepositions."""
    amounts = {e.start for e in given if e.symbol == "VALUE" and e.meaning.kind == "number"}
    bounds = {
        (e.start, e.end)
        for e in given
        if e.symbol in ("BEYOND", "COMPARATIVE") and e.end in amounts and not e.meaning.sense
    }
    compared = {edge.start for edge in given if edge.symbol == "COMPARATIVE"}
    links = (  # "no more than"
        e._replace(symbol="_NOT")
        if (e.symbol, e.meaning) == ("QUANTIFIER", "no") and e.end in compared
        else e
        for e in _links(tokens, given)
    )
    return (
        e
        for e in links
        if e.symbol not in ("PREPOSITION", "PLACE") or (e.start, e.end) not in bounds
    )


def _links(tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
    words = tuple(token.word for token in tokens)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            for symbol, meaning in _keywords().get(words[start:end], ()):
                if _is_in_place(symbol, words, start, end):
                    is_weak = symbol in (_WEAK_ALONE if end == start + 1 else _WEAK)
                    score = KEYWORD * (end - start) + LITTLE * (symbol == "PERIOD")
                    yield Edge(symbol, start, end, meaning, LITTLE if is_weak else score)
    for edge in given:
        if edge.symbol in _AS_GIVEN:
            yield edge
        elif edge.symbol == "VALUE":
            yield from _values(edge, tokens, words)
        else:
            yield from _adapted(edge, words)
    yield from _numberless(words)


def _numberless(words: Words) -> Iterator[Edge]:
    """Amounts with no numeral: "half the fare", "a week"."""
    for at, word in enumerate(words[:-1]):
        if word == "half" and words[at + 1] in ("of", "the", "your", "their"):
            end = at + 1 + (words[at + 1] == "of")
            yield Edge("SHARE", at, end, f.Value(50, word, unit="percent"), KEYWORD * (end - at))
        if word in ("a", "an") and (unit := _time_unit(words[at + 1])):
            yield Edge(
                "VALUE", at, at + 2, f.Value(1, f"{word} {words[at + 1]}", unit=unit), 2 * KEYWORD
            )


@cache
def _keywords() -> dict[Words, list[tuple[str, Any]]]:
    vocabulary, found = wordlists.table("prose_words"), defaultdict(list)
    keyed = [(s, k, v) for s in vocabulary if s.isupper() for k, v in vocabulary[s].items()]
    plain = [(s, "", v) for group in ("plain", "words") for s, v in vocabulary[group].items()]
    for symbol, key, listed in (*plain, *keyed):
        for phrase in wordlists.phrases(listed):
            meaning = _MEANINGS.get(symbol, str)(key or phrase)
            if symbol == "ASKED" and key == "amount":
                meaning = f.Wh("amount", f.Scale(phrase, ()))
            found[tuple(phrase.split())].append((symbol, meaning))
    for name, symbol in (("places", "PLACE"), ("particles", "PARTICLE"), ("adverbs", "MANNER")):
        for word in prose_set(name):
            found[word,].append((symbol, f.Adverb(symbol.lower(), word)))
    for which in prose_set("repeating"):
        for period in prose_set("periods"):
            found[which, period].append(("PERIOD", f.Adverb("period", f"{which} {period}")))
    found[",",] += [("_ALSO", None), ("_APPOSED", None), ("_CLOSE", None)]
    found[".",].append(("_CLOSE", None))
    return dict(found)


def _is_in_place(symbol: str, words: Words, start: int, end: int) -> bool:
    before, after = words[start - 1] if start else ",", "".join(words[end : end + 1])
    if symbol in ("ASKED", "_WHETHER"):  # "in which year", "by when"
        return before in (",", "then") or (start == 1 and before in wordlists.function_words())
    if symbol == "_IF" and words[start] in ("should", "where"):  # "should it rain, we stay"
        return start == 0 and "," in words and words[-1] != "?"
    if symbol == "_ASIDE" or words[start:end] == ("pending",):
        return before == ","
    if words[start:end] == ("save",):  # "members save £5"
        return before == "," or after in ("with", "by")
    return words[start:end] != ("only",) or after not in ("if", "when")


def _time_unit(word: str) -> str:
    unit = unit_words().get(word, "")
    return unit if dimension_of(unit) == "time" else ""


def _values(edge: Edge, tokens: Sequence[Token], words: Words) -> Iterator[Edge]:
    """A document's "within 30 days" and "tomorrow" do not count from today."""
    value, own = edge.meaning, words[edge.start : edge.end]
    is_modal = any(token.text == "may" for token in tokens[edge.start : edge.end])
    is_moving = own[-1] in ("ago", "today", "tonight", "tomorrow", "yesterday") or own[
        0
    ] in prose_set("repeating")
    if is_modal or is_moving or (value.kind != "number" and _time_unit(own[-1]) and len(own) > 1):
        return
    yield edge
    first, second = (*words[edge.end : edge.end + 2], "", "")[:2]
    if first == "times" and not value.unit:
        often = replace(value, text=f"{value.text} times", unit="times")
        yield edge._replace(end=edge.end + 1, meaning=often, score=edge.score + KEYWORD)
    if value.unit == "percent" and first == "of":
        yield edge._replace(symbol="SHARE", end=edge.end + 1, score=edge.score + KEYWORD)
    is_money = dimension_of(value.unit) == "currency"
    if (
        first in ("a", "an")
        and (_time_unit(second) or (is_money and second.isalpha()))
        and value.unit
    ):
        yield _rate(second, edge.end, 2)  # "$5 a night", "3 days a week"
    elif first == "each" and is_money and not second.isalpha():
        yield _rate("thing", edge.end, 1)


def _rate(noun: str, start: int, length: int) -> Edge:
    per = f.Join(f.Relation(preposition="per"), f.Noun(noun, noun))
    return Edge("PERIOD", start, start + length, per, KEYWORD * length + LITTLE)


def _adapted(edge: Edge, words: Words) -> Iterator[Edge]:
    """A link of the shared vocabulary as prose takes it, if at all."""
    said, after = " ".join(words[edge.start : edge.end]), "".join(words[edge.end : edge.end + 1])
    match edge.symbol, said:
        case "TEXT", _:
            yield edge._replace(symbol="NAME", meaning=f.Entity(edge.meaning.text))
        case "_COMMA", _ if _is_in_list(words[edge.end :]):
            yield edge
        case ("_MEANS", _) | ("QUANTIFIER", "all" | "all of" | "some"):
            yield edge._replace(score=edge.score + 0.6)  # which a question on a table does without
        case ("_THAN", "than") | ("QUANTIFIER", "each" | "every" | "each of" | "no"):
            yield edge
        case "VERB", _ if edge.meaning.verb == "have":
            yield edge._replace(meaning=f.Relation("have", referent="have"), score=0.6)
        case "BEYOND" | "COMPARATIVE", _:
            yield edge._replace(
                meaning=replace(edge.meaning, scale=edge.meaning.scale or f.Scale(said, ()))
            )
        case "PRONOUN", _:
            yield edge._replace(meaning=f.Pronoun("this"), score=0.0) if said == "that" else edge
        case "PREPOSITION", _:
            yield edge
            is_last = not after.isalnum() or after in (
                *word_set("auxiliaries"),
                "and",
            )  # "work for?"
            stranded = Edge(
                "PARTICLE", edge.start, edge.end, f.Adverb("stranded", said), LITTLE + 0.01
            )
            yield from [stranded] * is_last


def _is_in_list(rest: Words) -> bool:
    """A list has its "and" before the next clause begins."""
    clause = takewhile(lambda word: word not in ("if", "then", "unless"), rest)
    return not {"and", "or", "nor", "but"}.isdisjoint(clause)
