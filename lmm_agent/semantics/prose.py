"""The domain of English at large: any word is what WordNet says it can be, or else a name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import takewhile
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies, without_courtesy
from lmm_agent.language.inflection import may_be_verb
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.language.units import dimension_of, unit_words
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Social
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, LITTLE, word_set
from lmm_agent.semantics.parsing import Parse, Reading, parse
from lmm_agent.semantics.words import (
    is_gerund,
    is_past,
    is_plural,
    may_be_passive,
    prose_set,
    uses_of,
)

_WORD, _SHARE, _NAME, _CAPITAL_FIRST = 0.6, 0.4, 1.1, 0.55
_IDLE, _MARK, _NEVER = 0.25, 0.1, -5.0
_MARKS = ".,:!?"
_LONGEST = 6
_CLAUSE_WORDS = ("if", "then", "unless")
_SHARED = frozenset({
    "COMPARATIVE", "DETERMINER", "OPEN", "PREPOSITION", "PRONOUN", "QUANTIFIER", "VALUE", "VERB",
    "_AND", "_BETWEEN", "_BY", "_COMMA", "_FROM", "_IF", "_MEANS", "_OF", "_ONLY_IF", "_OR",
    "_POSSESSIVE", "_THAN", "_THEN", "_TO", "_UNLESS", "_WHOSE",
})  # fmt: skip
_LITTLE = ("ARTICLE", "PREPOSITION", "PRONOUN", "SUBORDINATOR", "_ALSO", "_BE", "_INFINITIVE")
_MEANINGS: dict[str, Any] = {
    "ASKED": f.Unknown,
    "PRONOUN": f.Pronoun,
    "COMPARATIVE": lambda operator: f.Compare(operator, f.Unknown("thing")),
}


def read(text: str, today: date) -> Parse:
    """The readings of a request, without its courtesies. No word that matters is skipped."""
    tokens = tuple(split_pieces(text))
    said = " ".join(token.word for token in tokens if token.word.isalpha())
    if said in courtesies("greetings", "thanks", "closings"):
        return Parse(text, tokens, (), (Reading(Social(said), 0.0),))
    return read_sentence(without_courtesy(text), today)


def read_sentence(text: str, today: date) -> Parse:
    """The readings of a sentence of a document, in which every word counts."""
    return parse(_spelled_out(text), Prose(), today)


def _spelled_out(text: str) -> str:
    """With no contractions, whose tokens keep only the "not" of "can't"."""
    short, verb = _contractions()
    full = wordlists.table("prose_words")["contractions"]
    text = short.sub(lambda found: full[found[0].lower()], text.replace("’", "'"))
    return re.sub(r"(?<=s)'(?=\s)", "'s", verb.sub(r"\1 is", text)).replace(
        "if, and only if,", "if and only if"
    )


@cache
def _contractions() -> tuple[re.Pattern[str], re.Pattern[str]]:
    short = "|".join(wordlists.table("prose_words")["contractions"])
    pronouns = "|".join(sorted(prose_set("pronouns")))
    return re.compile(rf"(?i)(?:{short})\b"), re.compile(rf"(?i)\b({pronouns})'s\b")


@cache
def _keywords() -> dict[tuple[str, ...], list[tuple[str, Any]]]:
    vocabulary, found = wordlists.table("prose_words"), defaultdict(list)
    keyed = [(s, k, v) for s in vocabulary if s.isupper() for k, v in vocabulary[s].items()]
    plain = [(s, "", v) for group in ("plain", "words") for s, v in vocabulary[group].items()]
    for symbol, key, listed in (*plain, *keyed):
        for phrase in wordlists.phrases(listed):
            meaning = _MEANINGS.get(symbol, str)(key or phrase)
            if symbol == "ASKED" and key == "amount":
                meaning = f.Unknown("amount", f.Scale(phrase, ()))
            found[tuple(phrase.split())].append((symbol, meaning))
    for name, symbol in (("places", "PLACE"), ("particles", "PARTICLE"), ("times", "MANNER")):
        for word in prose_set(name):
            found[word,].append((symbol, f.Adverb(symbol.lower(), word)))
    for which in prose_set("repeating"):
        for period in prose_set("periods"):
            found[which, period].append(("PERIOD", f.Adverb("period", f"{which} {period}")))
    found[",",] += [("_ALSO", None), ("_APPOSED", None), ("_CLOSE", None)]
    found[".",].append(("_CLOSE", None))
    return dict(found)


def _is_open_class(word: str) -> bool:
    if word in word_set("auxiliaries") or word in prose_set("hedges") or word in prose_set("idle"):
        return False
    is_listed = word in wordlists.function_words() and not may_be_verb(word)  # "own", "like"
    return word[0].isalpha() and len(word) > 1 and (not is_listed or word in ("other", "same"))


class Prose:
    """A ``Domain`` in which the referent of a noun, verb or adjective is its base form."""

    def __init__(self) -> None:
        self._tokens: Sequence[Token] = ()
        self._words: tuple[str, ...] = ()

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
        self._tokens, self._words = tokens, tuple(token.word for token in tokens)
        own = list(self._own_keywords())
        first = max((edge.end for edge in own if edge.symbol == "_WHETHER"), default=0)
        yield from own
        yield from filter(None, map(self._kept, given))
        for at, token in enumerate(tokens):
            end = self._word_end(text, at)
            word = text[token.start : tokens[end - 1].end].lower() if end > at + 1 else token.word
            if word in prose_set("degrees") and "adjective" in uses_of(
                after := self._word(end) or "."
            ):
                graded = f"{word} {after}"
                yield Edge("PROPERTY", at, end + 1, f.Property(graded, graded), 2 * KEYWORD)
            elif end > at + 1 or (_is_open_class(word) and not token.term.isdecimal()):
                if at == first or not token.text[0].isupper():
                    yield from _classes(word, at, end)
                yield from self._names(text, at, at == first)
            elif token.text[0].isupper() and at > first and word not in ("i", "the", "a"):
                yield from self._names(text, at, False)
            elif word in ("do", "does", "did", "doing", "done"):
                yield Edge("VERB", at, end, f.Relation(word, referent="do"), -LITTLE)
            elif word in ("often", "once", "again", "well"):
                yield Edge("MANNER", at, end, f.Adverb("manner", word), _WORD)
            yield from self._one_unit(at)
        yield from self._lives(text, given)
        for edge in given:  # "whom does Ann work for?"
            after = "".join(self._words[edge.end : edge.end + 1])
            if edge.symbol == "PREPOSITION" and (
                after in _MARKS or after in word_set("auxiliaries")
            ):
                yield edge._replace(
                    symbol="PARTICLE",
                    meaning=f.Adverb("stranded", edge.meaning),
                    score=LITTLE + 0.01,
                )

    def skip(self, at: int) -> float:
        word = self._words[at]
        if word in prose_set("idle"):
            is_denied = (
                at and self._words[at - 1] == "not" and word in ("always", "all", "both", "exactly")
            )
            is_degree = word == "too" and self._word(at + 1).isalpha()
            return _NEVER if is_denied or is_degree else _IDLE
        return _MARK if word in _MARKS else _NEVER

    def _word(self, at: int) -> str:
        return self._words[at] if at < len(self._words) else ""

    def fit(self, head: f.Form, modifier: f.Form) -> float | None:
        """A phrase after an object is likelier to be the verb's, and names take few modifiers."""
        if isinstance(modifier, f.Join):
            verb = modifier.relation.verb
            if head is modifier:
                is_passive = modifier.relation.is_inverse or modifier.relation.preposition
                is_participle = is_gerund(verb) or (is_passive and may_be_passive(verb))
                return 0.0 if is_participle or verb in ("", "aged") else None
            return -0.15 - 0.3 * isinstance(head, f.Entity | f.Value) - 0.1 * bool(verb)
        if isinstance(modifier, f.Compare) and head is modifier:  # "under the table" is a place
            is_place = (
                modifier.scale and modifier.scale.text.split()[-1] in wordlists.function_words()
            )
            return None if is_place or modifier.sense == "time" else 0.0
        if isinstance(modifier, f.Superlative | f.Not) or isinstance(head, f.Superlative):
            return None
        if isinstance(head, f.Entity | f.Pronoun) and isinstance(modifier, f.Entity | f.Property):
            is_indefinite = isinstance(head, f.Pronoun) and head.text.endswith(("one", "thing"))
            return -0.3 if is_indefinite and isinstance(modifier, f.Property) else None
        if isinstance(modifier, f.Of) and isinstance(modifier.owner, f.Noun):
            return -0.15 - 0.2 * ("adjective" in uses_of(modifier.owner.text))
        return -0.2 * isinstance(modifier, f.Value | f.Compare | f.And | f.Or)

    def _own_keywords(self) -> Iterator[Edge]:
        words, keywords = self._words, _keywords()
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                for symbol, meaning in keywords.get(words[start:end], ()):
                    if symbol in ("ASKED", "_WHETHER") and not self._opens(start):
                        continue
                    is_little = end == start + 1 and (
                        symbol in _LITTLE or not words[start].isalpha()
                    )
                    is_weak = is_little or symbol in ("PARTICLE", "_AUXILIARY", "_THAT")
                    yield Edge(
                        symbol, start, end, meaning, LITTLE if is_weak else KEYWORD * (end - start)
                    )

    def _opens(self, at: int) -> bool:
        """Whether a question may start here."""
        before = self._words[at - 1] if at else ","
        return before in (",", "then") or (at == 1 and before in wordlists.function_words())

    def _kept(self, edge: Edge) -> Edge | None:
        """The links of the shared vocabulary that prose has too."""
        words = self._words[edge.start : edge.end]
        if edge.symbol == "TEXT":
            return edge._replace(symbol="NAME", meaning=f.Entity(edge.meaning.text))
        if edge.symbol not in _SHARED or (edge.symbol, edge.meaning) == ("VERB", f.Relation("be")):
            return None
        if edge.symbol == "_COMMA":  # only in a list, which has its "and" before the next clause
            rest = takewhile(lambda word: word not in _CLAUSE_WORDS, self._words[edge.end :])
            return edge if {"and", "or", "nor", "but"}.intersection(rest) else None
        if edge.symbol == "_MEANS":
            return edge._replace(score=edge.score + _SHARE)
        if edge.symbol == "VALUE":
            is_modal = self._tokens[edge.start].text == "may"
            is_moving = words[-1] in ("ago", "working days", *prose_set("times"))
            is_period = words[0] in (*prose_set("repeating"), "working")
            return None if is_modal or is_moving or is_period else edge
        if edge.symbol == "QUANTIFIER" and edge.meaning in ("all", "some") and words != ("any",):
            return edge._replace(
                score=edge.score + _WORD
            )  # which a table's question can do without
        if edge.symbol == "VERB":
            return edge._replace(meaning=f.Relation("have", referent="have"), score=_WORD)
        if edge.symbol == "COMPARATIVE" and not edge.meaning.scale:
            return edge._replace(meaning=replace(edge.meaning, scale=f.Scale(" ".join(words), ())))
        is_doubled = (edge.symbol, words[0]) in (
            ("_THAN", "then"),
            ("_THAN", "that"),
            ("QUANTIFIER", "any"),
        )
        if (edge.symbol, words) == ("PRONOUN", ("that",)):
            return edge._replace(meaning=f.Pronoun("this"), score=0.0)
        is_adjective = edge.symbol == "QUANTIFIER" and edge.meaning in ("distinct", "both")
        return (
            None
            if is_doubled or is_adjective or (edge.symbol == "_WHOSE" and words != ("whose",))
            else edge
        )

    def _word_end(self, text: str, at: int) -> int:
        """A word goes on over hyphens and digits: "full-time", "SEV1"."""
        tokens, end = self._tokens, at + 1
        while end < len(tokens) and tokens[at].word.isalnum() and tokens[end].text[0].isalnum():
            between = text[tokens[end - 1].end : tokens[end].start]
            is_range = tokens[end - 1].word.isdecimal() and tokens[end].word.isdecimal()
            if is_range or between not in ("-", "_", "" if tokens[at].word.isalpha() else "-"):
                break
            end += 1
        return end

    def _names(self, text: str, start: int, is_first: bool) -> Iterator[Edge]:
        """The run of capitalised words from here. A sentence's first word has a capital anyway."""
        tokens, words, end = self._tokens, self._words, start
        while end < len(tokens) and tokens[end].text[0].isupper() and words[end] != "i":
            end = self._word_end(text, end)
            if len(words[end - 1]) == 1 and words[end : end + 1] == (".",) and end + 1 < len(words):
                end += 1  # an initial
        if end == start:
            return
        is_doubtful = is_first and end == start + 1
        if is_doubtful and self._is_plural_subject(start):
            return
        is_common = is_doubtful and any(
            use.lemma != words[start] for use in uses_of(words[start]).values()
        )
        for stop in (end, end + 1) if words[end:] and words[end].isdecimal() else (end,):
            name = f.Entity(text[tokens[start].start : tokens[stop - 1].end])
            score = _CAPITAL_FIRST if is_common else _NAME + 0.1 * (stop - start)
            if is_doubtful and stop == end and not is_common:
                score = _WORD + _SHARE + 0.01 if not self._may_modify(start) else _CAPITAL_FIRST
            yield Edge("NAME", start, stop, name, score * (stop - start))

    def _is_plural_subject(self, at: int) -> bool:
        """ "Wumpuses are", but not "Jonas is" or "Jonas left"."""
        word, after = self._words[at], "".join(self._words[at + 1 : at + 2])
        is_singular = after.endswith("s") or (is_past(after) and after != "were")
        return is_plural(word) and not is_singular

    def _may_modify(self, at: int) -> bool:
        """ "Adult members" and "Green, big things", but not "Bob is"."""
        after = "".join(self._words[at + 1 : at + 2])
        if after in (",", "and"):
            return (
                "adjective" in uses_of(self._words[at])
                and not any(token.text[0].isupper() for token in self._tokens[at + 2 : at + 3])
                and self._words[at + 2 : at + 3] not in (("a",), ("an",), ("the",))
            )
        if not after or not _is_open_class(after):
            return False
        return max(uses_of(after).items(), key=lambda use: use[1].share)[0] != "verb"

    def _one_unit(self, at: int) -> Iterator[Edge]:
        """ "A year" is a length of time."""
        word, after = self._words[at], "".join(self._words[at + 1 : at + 2])
        if word in ("a", "an") and dimension_of(unit := unit_words().get(after, "")) == "time":
            yield Edge("VALUE", at, at + 2, f.Value(1, f"{word} {after}", unit=unit), 2 * KEYWORD)

    def _lives(self, text: str, given: Sequence[Edge]) -> Iterator[Edge]:
        """Dates in brackets after a name: "(1900-1980)", "(born 4 May 1950)"."""
        for found in re.finditer(r"\((born )?([^()–-]*\d{4})(?: ?[–-] ?([^()–-]*\d{4}))?\)", text):
            inside = [
                n for n, t in enumerate(self._tokens) if found.start() <= t.start < found.end()
            ]
            values = {e.meaning.text: e.meaning for e in given if e.symbol == "VALUE"}
            dates = [values.get(said) for said in found.groups()[1:] if said]
            if all(dates) and bool(found[1]) == (len(dates) == 1):
                yield Edge("LIFE", inside[0], inside[-1] + 1, dates, KEYWORD * len(inside))


def _classes(word: str, start: int, end: int) -> Iterator[Edge]:
    uses = uses_of(word)
    for word_class, (lemma, share) in uses.items():
        score = (_WORD + _SHARE * share) * (end - start)
        if word_class == "noun":
            yield Edge("NOUN", start, end, f.Noun(word, lemma), score)
        elif word_class == "adjective":
            yield Edge("PROPERTY", start, end, f.Property(word, lemma), score)
        elif word_class == "adverb":
            yield Edge("MANNER", start, end, f.Adverb("manner", word), score - 0.1)
        else:
            yield Edge("VERB", start, end, f.Relation(word, referent=lemma), score)
            if "adjective" not in uses and (is_past(word) or is_gerund(word)):  # "unused days"
                yield Edge("PROPERTY", start, end, f.Property(word, word), _WORD - 0.2)
