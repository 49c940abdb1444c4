"""Links the nouns, verbs, adjectives, adverbs and names of prose."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import may_be_verb
from lmm_agent.language.terms import Token
from lmm_agent.lexicon import CORE
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD, LITTLE, word_set
from lmm_agent.semantics.word_classes import (
    is_gerund,
    is_past,
    is_plural,
    lemma_of,
    prose_set,
    uses_of,
)

_WORD, _SHARE, _NAME, _CAPITAL_FIRST = 0.6, 0.4, 1.1, 0.55
_DETERMINERS = ("a", "an", "my", "your", "our")
_LIFE = re.compile(r"\((born )?([^()–-]*\d{4})(?: ?[–-] ?([^()–-]*\d{4}))?\)")


def _is_open_class(word: str) -> bool:
    if word in word_set("auxiliaries") or word in prose_set("hedges") or word in prose_set("idle"):
        return False
    if word in ("nothing", "nobody", "everybody", "anybody", "somebody", "otherwise"):
        return False
    is_listed = word in wordlists.function_words() and not may_be_verb(word)  # "own", "like"
    return word[:1].isalpha() and len(word) > 1 and (not is_listed or word in ("other", "same"))


def _is_adverbial(word: str) -> bool:
    return word in ("not", "never", "always")


def _is_verb_itself(word: str) -> bool:
    return any(s.word == word and s.word_class == "verb" and s.tagged for s in CORE.senses(word))


class ContentWords:
    """Those of one sentence. The word at ``first`` has a capital whether or not it is a name."""

    def __init__(self, text: str, tokens: Sequence[Token], first: int) -> None:
        self._text, self._tokens, self._first = text, tokens, first

    def links(self, given: Sequence[Edge]) -> Iterator[Edge]:
        dates = (
            e
            for e in given
            if e.symbol == "VALUE" and (e.meaning.kind in ("day", "days") or e.meaning.unit)
        )
        dated = {
            at for edge in dates if edge.end > edge.start + 1 for at in range(edge.start, edge.end)
        }
        for at, token in enumerate(self._tokens):
            if at in dated and token.text[0].isupper() and at > self._first:
                continue  # there is no name in "3 May 2026" or "25 MB"
            end = self._word_end(at)
            word = self._written(at, end).lower() if end > at + 1 else token.word
            is_capital = token.text[0].isupper()
            if end > at + 1 or (_is_open_class(word) and not token.term.isdecimal()):
                is_common = at == self._first or not is_capital
                edges = _classes(word, at, end, self._ends_phrase(at, end)) if is_common else ()
                yield from (e._replace(score=e.score - self._oddness(e, word)) for e in edges)
                yield from self._names(at)
            elif is_capital and self._may_be_name(at):
                yield from self._names(at)
            elif word in ("one", "ones") and self._follows_adjective(at):  # "a new one"
                yield Edge("NOUN", at, end, f.Noun(word, "one"), _WORD)
            elif word in prose_set("adjectives") and self._is_attribute(at):
                yield Edge("PROPERTY", at, end, f.Property(word, word), _WORD)
            elif word in ("do", "does", "did", "doing", "done"):
                yield Edge("VERB", at, end, f.Relation(word, referent="do"), -LITTLE)
            if is_past(word) and self._follows_do(at) and _is_verb_itself(word):  # "did she found"
                yield Edge("VERB", at, end, f.Relation(word, referent=word), _WORD + _SHARE + 0.1)
            yield from self._pair(word, at, end)
        yield from self._lives(given)

    def _word(self, at: int) -> str:
        return self._tokens[at].word if at < len(self._tokens) else ""

    def _oddness(self, edge: Edge, word: str) -> float:
        """What counts against a class of word, by the words on either side."""
        before, after = self._word(edge.start - 1) if edge.start else "", self._word(edge.end)
        if edge.symbol == "PROPERTY":  # "has completed training"
            return _SHARE * (before in ("has", "have", "had") and is_past(word))
        if edge.symbol == "NOUN":  # "a cash machine today"
            return _WORD * (word in ("today", "tomorrow", "yesterday") and _is_open_class(before))
        is_listed = after in ("and", "or", ",") and edge.start == self._first + 1
        return 2 * _SHARE * (is_listed and is_plural(word))  # "payroll records and ..."

    def _may_be_name(self, at: int) -> bool:
        """Whether a function word with a capital may be one: "Will is here"."""
        if at > self._first:
            return self._word(at) not in ("i", "the", "a")
        return self._word(at) == "will" and self._word(at + 1) in ("is", "was", "has")

    def _follows_adjective(self, at: int) -> bool:
        before = self._word(at - 1) if at else ""
        return before == "only" or (_is_open_class(before) and "adjective" in uses_of(before))

    def _is_attribute(self, at: int) -> bool:
        """Whether nothing else can be what "is" leads to, or it stands before a noun."""
        after = self._word(at + 1)
        if self._word(at) in ("even", "later", "earlier") and _is_open_class(after):
            return next(iter(uses_of(after))) == "noun"
        if self._word(at) == "behind":  # "two months behind"
            return lemma_of(self._word(at - 1), "noun") in prose_set("periods")
        before = dropwhile(_is_adverbial, (token.word for token in reversed(self._tokens[:at])))
        is_last = not after.isalnum() or (self._word(at) in ("off", "away") and after == "for")
        return is_last and next(before, "") in word_set("auxiliaries")

    def _ends_phrase(self, at: int, end: int) -> bool:
        """Whether it is the last of the words after "a" or "my": "a young professional"."""
        before = dropwhile(_is_open_class, (token.word for token in reversed(self._tokens[:at])))
        return next(before, "") in _DETERMINERS and not _is_open_class(self._word(end))

    def _follows_do(self, at: int) -> bool:
        before = [token.word for token in self._tokens[:at]]
        return before[-1:] == ["to"] or not {"do", "does", "did"}.isdisjoint(before[:2])

    def _written(self, start: int, end: int) -> str:
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]

    def _word_end(self, at: int) -> int:
        """A word goes on over hyphens and digits: "full-time", "SEV1"."""
        tokens, end = self._tokens, at + 1
        while end < len(tokens) and tokens[at].word.isalnum() and tokens[end].text[0].isalnum():
            between = self._text[tokens[end - 1].end : tokens[end].start]
            is_range = tokens[end - 1].word.isdecimal() and tokens[end].word.isdecimal()
            if is_range or between not in ("-", "_", "" if tokens[at].word.isalpha() else "-"):
                break
            end += 1
        return end

    def _pair(self, word: str, at: int, end: int) -> Iterator[Edge]:
        """Two words that act as one: "very tall", "time off"."""
        after = self._word(end)
        both = f"{word} {after}"
        if word in prose_set("degrees") and _is_open_class(after) and "adjective" in uses_of(after):
            yield Edge("PROPERTY", at, end + 1, f.Property(both, both), 2 * KEYWORD)
        elif word == "off" and after in ("sick", "ill"):
            yield Edge("PROPERTY", at, end + 1, f.Property(both, after), 2 * KEYWORD)
        elif after == "off" and lemma_of(word, "noun") in prose_set("periods"):
            yield Edge("NOUN", at, end + 1, f.Noun(both, "leave"), _WORD + LITTLE)

    def _names(self, start: int) -> Iterator[Edge]:
        """The run of capitalised words from here, and the same with a number after it."""
        tokens, end = self._tokens, start
        while end < len(tokens) and tokens[end].text[0].isupper() and tokens[end].word != "i":
            end = self._word_end(end)
            is_linked = self._word(end) in prose_set("name_particles") and end + 1 < len(tokens)
            end += is_linked and tokens[end + 1].text[0].isupper()
            end += (
                len(self._word(end - 1)) == 1 and self._word(end) == "." and end + 1 < len(tokens)
            )
        is_doubtful = start == self._first and end == start + 1
        if end == start or (is_doubtful and self._is_plural_subject()):
            return
        word = tokens[start].word
        is_inflected = is_doubtful and (is_past(word) or is_gerund(word))
        is_numbered = self._word(end).isdecimal() and self._text[tokens[end].start - 1] != "("
        for stop in (end, end + 1) if is_numbered else (end,):
            score = _CAPITAL_FIRST if is_inflected else _NAME + 0.1 * (stop - start)
            if is_doubtful and stop == end and not is_inflected:
                score = _CAPITAL_FIRST if self._first_may_modify() else _WORD + _SHARE + 0.01
            yield Edge(
                "NAME", start, stop, f.Entity(self._written(start, stop)), score * (stop - start)
            )

    def _is_plural_subject(self) -> bool:
        """ "Wumpuses are", but not "Jonas is" or "Jonas left"."""
        after = self._word(self._first + 1)
        is_common = any(s.tagged and s.word.islower() for s in CORE.senses(self._word(self._first)))
        is_singular = (after.endswith("s") and not after.endswith("ss")) or (
            after.isalpha() and is_past(after) and after not in ("are", "were") and not is_common
        )
        return is_plural(self._word(self._first)) and not is_singular

    def _first_may_modify(self) -> bool:
        """ "Adult members" and "Green, big things", but not "Bob is"."""
        word, after, third = (self._word(self._first + step) for step in range(3))
        if after in (",", "and"):
            is_name = bool(third) and self._tokens[self._first + 2].text[0].isupper()
            return "adjective" in uses_of(word) and not is_name and _is_open_class(third)
        if not _is_open_class(after):
            return False
        return max(uses_of(after).items(), key=lambda use: use[1].share)[0] != "verb"

    def _lives(self, given: Sequence[Edge]) -> Iterator[Edge]:
        """Dates in brackets after a name: "(1900-1980)", "(born 4 May 1950)"."""
        for found in _LIFE.finditer(self._text):
            inside = [
                at for at, t in enumerate(self._tokens) if found.start() <= t.start < found.end()
            ]
            values = {edge.meaning.text: edge.meaning for edge in given if edge.symbol == "VALUE"}
            dates = [values.get(said.strip()) for said in found.groups()[1:] if said]
            if all(dates) and bool(found[1]) == (len(dates) == 1):
                yield Edge("LIFE", inside[0], inside[-1] + 1, dates, KEYWORD * len(inside) + _SHARE)


def _classes(word: str, start: int, end: int, is_head: bool) -> Iterator[Edge]:
    uses = uses_of(word)
    if "noun" not in uses and "verb" in uses and (is_head or is_gerund(word)):  # "a fail"
        yield Edge("NOUN", start, end, f.Noun(word, uses["verb"].lemma), _WORD - _SHARE)
    for word_class, (lemma, share) in uses.items():
        share -= 2.0 * (word in prose_set("particles"))  # "take back gifts"
        score = (_WORD + _SHARE * share) * (end - start)
        if word_class == "noun":
            score += LITTLE * (is_head or (word == lemma and is_gerund(word) and share > 0.05))
            yield Edge("NOUN", start, end, f.Noun(word, lemma), score)
        elif word_class == "adjective":
            score -= _SHARE * (is_head and "noun" in uses)  # "a parking fine"
            yield Edge("PROPERTY", start, end, f.Property(word, lemma), score)
            if len(uses) == 1 and not any(sense.tagged for sense in CORE.senses(word)):
                yield Edge("NOUN", start, end, f.Noun(word, lemma), _WORD - _SHARE)  # "broadband"
        elif word_class == "adverb":
            yield Edge("MANNER", start, end, f.Adverb("manner", word), score - 0.1)
        else:
            yield Edge("VERB", start, end, f.Relation(word, referent=lemma), score)
            if "adjective" not in uses and (is_past(word) or is_gerund(word)):  # "unused days"
                yield Edge("PROPERTY", start, end, f.Property(word, word), _WORD - 0.2)
