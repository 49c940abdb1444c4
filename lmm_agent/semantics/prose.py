"""The domain of English at large: any word is what WordNet says it can be, or else a name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.courtesy import courtesies, without_courtesy
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.language.units import unit_words
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Social
from lmm_agent.semantics.content_words import ContentWords
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.function_words import link_function_words
from lmm_agent.semantics.parsing import Analysis, Parse, parse
from lmm_agent.semantics.word_classes import is_gerund, may_be_passive, prose_set, uses_of

_IDLE, _MARK, _NEVER, _TIME = 0.25, 0.1, -5.0, 1.2
_MODALS = ("may", "must", "can", "shall", "should")
_ASIDE = re.compile(r" \((?:[A-Z]{2,}|(?:an?|see|also known as|e\.g\.|such as) [^()\d]+)\)")
_IMPLIED = re.compile(
    r" (?:inclusive|in a row|as usual|at all times|under any circumstances)\b"
    r"|(?<=er|re|ss) than (?:that|this)(?=[,.])"
)
_CLOCK = re.compile(r"(?i)\d ?[ap]\.?m\b|\d:\d\d|\b(?:noon|midday|midnight|o'clock)\b")
_CONCESSION = re.compile(
    r"(?:, (?:whatever|however (?=long|much|many)|no matter|whether)|,? regardless of)[^,;.]*"
)


def read(text: str, today: date) -> Parse:
    """The readings of a request, without its courtesies. No word that matters is skipped."""
    tokens = tuple(split_pieces(text))
    said = " ".join(token.word for token in tokens if token.word.isalpha())
    if said in courtesies("greetings", "thanks", "closings"):
        return Parse(text, tokens, (), (Analysis(Social(said), 0.0),))
    return read_sentence(without_courtesy(text), today)


def read_sentence(text: str, today: date) -> Parse:
    """The readings of a sentence of a document, in which every word counts."""
    return parse(_spelled_out(text), Prose(), today)


def _spelled_out(text: str) -> str:
    """With no contractions, whose tokens keep only the "not" of "can't", nor glosses."""
    short, verb = _contractions()
    text = short.sub(lambda found: _in_full()[found[0].lower()], text.replace("’", "'"))
    text = re.sub(r"\b((?:minute|hour|day|week|month|year)s?)'s?(?=\s)", r"\1", text)  # of notice
    text = _CONCESSION.sub("", _ASIDE.sub("", text))
    text = re.sub(r", (?:while|although|though) ", ", and ", text)
    text = _IMPLIED.sub("", text)
    text = re.sub(r"(?i)^(how much|what) (?:will|would) (.+) be\?$", r"\1 is \2?", text)
    return re.sub(r"(?<=s)'(?=\s)", "'s", verb.sub(r"\1 is", text))


@cache
def _in_full() -> dict[str, str]:
    vocabulary = wordlists.table("prose_words")
    return {**vocabulary["paraphrases"], **vocabulary["contractions"]}


@cache
def _contractions() -> tuple[re.Pattern[str], re.Pattern[str]]:
    short = "|".join(_in_full())
    pronouns = "|".join(sorted(prose_set("pronouns")))
    return re.compile(rf"(?i)(?:{short})(?!\w)"), re.compile(rf"(?i)\b({pronouns})'s\b")


def _clock_times(text: str, tokens: Sequence[Token]) -> Iterator[Edge]:
    for span in annotate(text, kinds={SpanKind.TIME}) if _CLOCK.search(text) else ():
        for one in span.ends or (span,):
            if one.value and one.value.clock and not one.value.doubt:
                clock, places = one.value.clock, one.positions(tokens)
                value = f.Value(60 * clock.hour + clock.minute, text[one.start : one.end], "clock")
                yield Edge("VALUE", places.start, places.stop, value, _TIME * len(places))


def _is_piece(edge: Edge, text: str, tokens: Sequence[Token], clocks: Sequence[Edge]) -> bool:
    """Whether it is a number within a time, or a part of "six-legged" or "a half day"."""
    if edge.symbol != "VALUE":
        return False
    after = tokens[edge.end].word if edge.end < len(tokens) else ""
    if tokens[edge.end - 1].word == "half" and after.isalpha():
        return after in ("day", "days") or not (edge.meaning.unit or after in unit_words())
    is_hyphened = edge.meaning.text.isalpha() and text.startswith("-", tokens[edge.end - 1].end)
    return is_hyphened or any(clock.start <= edge.start < clock.end for clock in clocks)


class Prose:
    """A ``Domain`` in which the referent of a noun, verb or adjective is its base form."""

    def __init__(self) -> None:
        self._words: tuple[str, ...] = ()

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
        self._words = tuple(token.word for token in tokens)
        clocks = list(_clock_times(text, tokens))
        given = [*clocks, *(e for e in given if not _is_piece(e, text, tokens, clocks))]
        links = list(link_function_words(tokens, given))
        first = max((edge.end for edge in links if edge.symbol == "_WHETHER"), default=0)
        yield from links
        yield from ContentWords(text, tokens, first).links(given)

    def skip(self, at: int) -> float:
        before, word, after = ("", *self._words, "")[at : at + 3]
        if word == "," and self._parts_verbs(at):
            return _NEVER
        if word not in prose_set("idle"):
            return _MARK if word in ".,:!?" else _NEVER
        is_denied = before == "not" and word in ("always", "all", "both", "exactly")
        return _NEVER if is_denied or (word == "too" and after.isalpha()) else _IDLE

    def _parts_verbs(self, comma: int) -> bool:
        """Whether it follows the first of a list such as "may not copy, lend or sell"."""
        words = ("", "", "", *self._words, "", "")[comma : comma + 6]
        is_first = words[1] in _MODALS or (words[0] in _MODALS and words[1] == "not")
        is_listed = words[5] in (",", "or", "and") and "verb" in uses_of(words[4])
        return is_first and is_listed and self._words[0] not in ("if", "when", "unless")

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
