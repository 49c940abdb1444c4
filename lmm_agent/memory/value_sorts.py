"""What sort of thing the value of a fact is."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate, moments_in
from lmm_agent.language.date_forms import meanings
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.kinds import everyday_kinds
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token, term_of, tokenize
from lmm_agent.memory.wording import empty_words, listed_terms, phrases, topic_of, words
from lmm_agent.semantics.preambles import phrase_end


class ValueSort(Enum):
    """What sort of thing a value is. "Priya" and "on holiday" can both be true of a manager."""

    TIME = auto()
    CODE = auto()
    NAME = auto()
    PLACE = auto()
    STATE = auto()
    KIND = auto()
    COLOUR = auto()
    AGE = auto()
    OTHER = auto()


DESCRIPTIONS = frozenset((ValueSort.STATE, ValueSort.KIND, ValueSort.COLOUR, ValueSort.AGE))
"""They say what a thing is like, and not which or where it is: "broken", "a Honda", "blue"."""


def trimmed(value: str) -> str:
    """A value without the words and marks around it."""
    said = value.strip().rstrip(".,;").split(" ")
    while len(said) > 1 and said[0].lower() in words("before_values"):
        del said[0]
    folded = tuple(word.lower() for word in said)
    ends = range(1, len(said))
    end = next(
        (e for e in ends if phrase_end(folded, e, phrases("after_values")) == len(said)), None
    )
    return " ".join(said[:end])


def shape_of(value: str) -> ValueSort:
    """What sort of thing a value is."""
    tokens = tokenize(value)
    if not tokens:
        return ValueSort.OTHER
    leads = tokens[0].word in wordlists.function_words(word_class="prepositions") - words(
        "placeless"
    )
    if _is_bare_time(tokens) or moments_in(value):
        return ValueSort.TIME
    if leads or tokens[0].word in words("places"):
        return ValueSort.PLACE
    if len(tokens) == 3 and tokens[-1].word == "old" and tokens[1].term in listed_terms("ages"):
        return ValueSort.AGE
    is_distance = tokens[-1].word == "away" or any(token.word == "from" for token in tokens)
    if tokens[0].text in words("indefinites") and not is_distance:
        return ValueSort.KIND
    if any(char.isdigit() or char == "@" for char in value):
        return ValueSort.CODE
    if tokens[0].text[0].isupper():
        return ValueSort.NAME
    said = [token for token in tokens if token.word not in words("degrees") | words("fillers")]
    if said and said[-1].term in _kinds()[term_of("color")] and len(said) <= 2:
        return ValueSort.COLOUR
    return ValueSort.STATE if said and _is_state(said) else ValueSort.OTHER


def _is_state(tokens: Sequence[Token]) -> bool:
    """Whether it is like "broken" or "tired of it", but not like "fried rice"."""
    word = tokens[0].word
    is_adjective = word in words("states") or (
        word[2:].endswith(tuple(words("adjective_endings"))) and is_ordinary(tokens[0].term)
    )
    is_participle = word.endswith(("ed", "n", "ing")) and is_verb_form(word)
    linking = words("placeless") | words("state_links")
    return (is_adjective or is_participle) and (len(tokens) == 1 or tokens[1].word in linking)


def shape_for(subject: Sequence[str], value: str) -> ValueSort:
    """Whatever a favourite or a password is said to be is the thing itself."""
    shape = shape_of(value)
    is_literal = not (listed_terms("literals") | listed_terms("secrets")).isdisjoint(subject)
    is_literal = is_literal and value not in words("endings")
    return ValueSort.OTHER if is_literal and shape in DESCRIPTIONS else shape


@cache
def _kinds() -> dict[str, frozenset[str]]:
    return {kind: frozenset(map(term_of, members)) for kind, members in everyday_kinds().items()}


def time_parts(value: str) -> frozenset[str]:
    """Whether a value gives a "day", a "time" of day, both, or neither for certain."""
    moments = moments_in(value)
    given = {
        "day": any(m.first for m in moments),
        "time": any(m.clock is not None for m in moments),
    }
    return frozenset(part for part, is_given in given.items() if is_given)


def kinds_in(terms: Sequence[str]) -> set[str]:
    """The terms of the everyday kinds that these are of: "language" for "French"."""
    return {kind for kind, members in _kinds().items() if not members.isdisjoint(terms)}


def counts_from_its_day(text: str) -> bool:
    """Whether it has a date such as "tomorrow" or "in two weeks"."""
    moments = (m for m in moments_in(text) if m.is_relative and not m.month_assumed)
    return any(text[m.start : m.end].lower() not in meanings("weekday") for m in moments)


def is_only_a_time(value: str) -> bool:
    """Whether it says when, and nothing else."""
    rest = value
    for moment in reversed(moments_in(value)):
        rest = rest[: moment.start] + rest[moment.end :]
    return _is_bare_time(tokenize(value)) or (rest != value and not topic_of(rest))


def is_one_of_many(value: str) -> bool:
    """Whether it is like "allergic to nuts", which leaves "fond of cats" as true as it was."""
    tokens = [t for t in tokenize(trimmed(value)) if t.word not in empty_words()]
    prepositions = wordlists.function_words(group="unindexed", word_class="prepositions")
    if len(tokens) < 3 or not tokens[0].term or not tokens[0].text.islower():
        return False
    is_place = tokens[0].word in wordlists.function_words() or tokens[0].word == "next"
    return tokens[1].word in prepositions and tokens[0].text.isalpha() and not is_place


def _is_bare_time(tokens: Sequence[Token]) -> bool:
    """ "At 9", "on the 14th" and "on Fridays", which the reader of dates leaves out."""
    *before, last = [token.word for token in tokens] or [""]
    if before in ([], ["on"]) and last.endswith("days") and last[:-1] in meanings("weekday"):
        return True
    if before == ["at"]:
        return last.isdecimal() and len(last) <= 2
    is_day = before in (["the"], ["on", "the"]) and last[:-2].isdecimal() and len(last) <= 4
    return is_day and bool(annotate(last, kinds={SpanKind.ORDINAL}))
