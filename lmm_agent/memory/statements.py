"""Reads a statement: what it is about, what it says of that, and which earlier one it replaces."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.date_forms import meanings
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token, term_of, tokenize
from lmm_agent.lexicon import CORE
from lmm_agent.memory.wording import forms, match, words

ANY_DAY = date(2000, 1, 1)
"""Statements are parsed as of one day, so that which replaces which never changes."""


class Shape(Enum):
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


DESCRIPTIONS = frozenset((Shape.STATE, Shape.KIND, Shape.COLOUR, Shape.AGE))
"""They say what a thing is like, and not which or where it is: "broken", "a Honda", "blue"."""


@dataclass(frozen=True, slots=True)
class Statement:
    """``terms`` are all that it mentions, in order, and ``subject`` those that it is about.

    Statements with one ``key`` speak of the same thing. If that has one value at a time, as a desk
    has and an allergy has not, ``value`` holds it.
    """

    text: str
    terms: tuple[str, ...]
    subject: frozenset[str]
    key: tuple[bool, frozenset[str]]
    value: str
    shape: Shape
    is_attribute: bool
    is_clause: bool
    is_negated: bool
    is_dislike: bool
    is_change: bool
    is_past: bool

    @property
    def is_personal(self) -> bool:
        """Whether its subject is the speaker, or something of theirs."""
        return self.key[0]

    def replaces(self, earlier: Statement) -> bool:
        """Whether ``earlier`` stops being true, or is only said again."""
        if self.key != earlier.key or (self.is_past and not earlier.is_past):
            return False
        if self.is_negated:
            return set(self.terms) <= set(earlier.terms)
        if not self.value or not earlier.value:
            return not self.value or set(self.terms) <= set(earlier.terms)
        shapes = {self.shape, earlier.shape}
        if shapes == {Shape.TIME} and _are_apart(time_parts(self.value), time_parts(earlier.value)):
            return False
        if earlier.is_negated or not self.is_attribute or len(shapes) == 1:
            return True
        if shapes == {Shape.TIME, Shape.PLACE}:
            return False
        if shapes & DESCRIPTIONS and shape_of(earlier.value.lower()) is not self.shape:
            return shapes <= {Shape.KIND, Shape.COLOUR, Shape.OTHER} and Shape.OTHER in shapes
        is_age = Shape.NAME in shapes and (self.value.isdigit() or earlier.value.isdigit())
        is_other_aspect = (
            is_age or Shape.TIME in shapes or (Shape.PLACE in shapes and Shape.CODE not in shapes)
        )
        return self.is_change or not is_other_aspect


def split_statements(text: str) -> list[str]:
    """The statements in ``text``: its sentences, and clauses such as "... and my desk is B12"."""
    (joint,) = forms("statements", "joint")
    found: list[str] = []
    for start, end in sentence_spans(text):
        sentence = " ".join(text[start:end].split())
        clauses = joint.split(sentence)
        whole = all(read_statement(clause).is_clause for clause in clauses)
        found += clauses if whole else [sentence]
    return [statement for statement in found if read_statement(statement).terms]


@lru_cache(maxsize=1 << 14)
def read_statement(text: str) -> Statement:
    """Any text can be read. One with no known form is about its first words."""
    if (contrast := match("statements", "contrast", text)) and (
        stated := read_statement(text[: contrast.end("stated")])
    ).value:
        return replace(stated, text=text, is_change=True)
    tokens = tokenize(text)
    said = {token.word for token in tokens}
    terms = topic_terms(tokens)
    is_personal = bool(tokens) and tokens[0].word in words("first_person")
    verb = _verb(tokens)
    is_past = bool(verb) and tokens[verb].word in words("past")
    is_past = is_past and not tokens[0].text.endswith("ve")  # "I've lived here since May"
    subject, keyed, value = topic_terms(tokens[: verb or 1]), terms, ""
    attribute, corrects = match("statements", "attribute", text), False
    if attribute and "name" in attribute.re.groupindex:
        subject = keyed = (term_of("name"),)
        is_personal, value = True, attribute["name"]
        terms = (*subject, *topic_terms(tokenize(value)))
    elif attribute:
        named = tokenize(attribute["subject"])
        subject, value = topic_terms(named), text[slice(*attribute.span("value"))]
        is_personal = bool(named) and named[0].word in words("first_person")
        is_personal |= "owner" in attribute.re.groupindex
        # What lies between the two may be denied, as in "is not B12 but C4", and is then no part.
        between = tokenize(text[attribute.end("subject") : attribute.start("value")])
        if corrects := any(t.word in _denials() | {"from"} for t in between[:-1]):
            tokens = [*named, *tokenize(value)]
            terms = topic_terms(tokens)
        keyed, value = (terms, "") if _is_one_of_many(value) else (subject, value)
    elif moved := match("statements", "moved", text):
        keyed, value = (term_of("live"),), moved["value"]
        terms = (*keyed, *topic_terms(tokenize(value)))
    elif (end := _start_of_only_value(text, tokens, verb)) is not None:
        value = text[tokens[end].start :]
        keyed = (*topic_terms(tokens[:end]), *_role(value))
    elif verb:  # "I am 35" replaces "I am 34"
        keyed = (*subject, *("#" if t[0].isdigit() else t for t in terms if t not in subject))
    value = value if listed_terms("secrets").intersection(subject) else value.rstrip("!")
    value = trimmed(value)
    is_change = corrects or not said.isdisjoint(words("changes") | words("revisions"))
    return Statement(
        text,
        terms,
        frozenset(subject),
        (is_personal, frozenset(keyed)),
        value,
        _shape_for(subject, value),
        is_attribute=bool(attribute and value),
        is_clause=bool(attribute or verb),
        is_negated=any(t.word in _denials() and not t.text.istitle() for t in tokens),
        is_dislike=any(token.term in listed_terms("dislikes") for token in tokens),
        is_change=is_change,
        is_past=is_past and not is_change,
    )


def topic_terms(tokens: Iterable[Token]) -> tuple[str, ...]:
    """The terms that say what is spoken of, with one term for words that mean the same."""
    found = ["", *filter(None, map(topic_term, tokens))]
    return tuple(term for before, term in pairwise(found) if (before, term) not in _compounds())


def topic_term(token: Token) -> str:
    """The term of a word, or "" if it only negates, fills or marks a change."""
    is_name = token.start > 0 and token.text[0].isupper() and token.text != "I"
    if token.word in _empty_words() and not is_name:
        return ""
    return _same().get(token.term, token.term) or (token.word if is_name else "")


def core_of(subject: frozenset[str]) -> frozenset[str]:
    """A subject without "name" or "number", unless that is all of it."""
    return subject - listed_terms("labels") or subject


def trimmed(value: str) -> str:
    """A value without the words and marks around it."""
    value = value.strip().rstrip(".,;")
    found = match("statements", "trim", value)
    return value[slice(*found.span("value"))] if found else value


def shape_of(value: str) -> Shape:
    """What sort of thing a value is."""
    tokens = tokenize(value)
    if not tokens:
        return Shape.OTHER
    leads = tokens[0].word in wordlists.function_words(word_class="prepositions") - words(
        "placeless"
    )
    if match("statements", "bare_time", value) or moments_in(value):
        return Shape.TIME
    if leads or tokens[0].word in words("places"):
        return Shape.PLACE
    if match("statements", "age", value):
        return Shape.AGE
    if tokens[0].text in words("indefinites") and not match("statements", "distance", value):
        return Shape.KIND
    if any(char.isdigit() or char == "@" for char in value):
        return Shape.CODE
    if tokens[0].text[0].isupper():
        return Shape.NAME
    said = [token for token in tokens if token.word not in words("degrees") | words("fillers")]
    if said and said[-1].term in _kinds()[term_of("color")] and len(said) <= 2:
        return Shape.COLOUR
    return Shape.STATE if said and _is_state(said) else Shape.OTHER


def _is_state(tokens: Sequence[Token]) -> bool:
    """Whether it is like "broken" or "tired of it", but not like "fried rice"."""
    word = tokens[0].word
    is_adjective = word in words("states") or (
        word[2:].endswith(tuple(words("adjective_endings"))) and is_ordinary(tokens[0].term)
    )
    is_participle = word.endswith(("ed", "n", "ing")) and is_verb_form(word)
    linking = words("placeless") | words("state_links")
    return (is_adjective or is_participle) and (len(tokens) == 1 or tokens[1].word in linking)


def _shape_for(subject: Sequence[str], value: str) -> Shape:
    """Whatever a favourite or a password is said to be is the thing itself."""
    shape = shape_of(value)
    is_literal = not (listed_terms("literals") | listed_terms("secrets")).isdisjoint(subject)
    is_literal = is_literal and value not in words("endings")
    return Shape.OTHER if is_literal and shape in DESCRIPTIONS else shape


@cache
def _kinds() -> dict[str, frozenset[str]]:
    kinds = wordlists.table("kinds").items()
    return {term_of(k): frozenset(term_of(m.strip()) for m in text.split(",")) for k, text in kinds}


def time_parts(value: str) -> frozenset[str]:
    """Whether a value gives a "day", a "time" of day, both, or neither for certain."""
    moments = moments_in(value)
    given = {
        "day": any(m.first for m in moments),
        "time": any(m.clock is not None for m in moments),
    }
    return frozenset(part for part, is_given in given.items() if is_given)


def _are_apart(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)


def kinds_in(terms: Sequence[str]) -> set[str]:
    """The terms of the everyday kinds that these are of: "language" for "French"."""
    return {kind for kind, members in _kinds().items() if not members.isdisjoint(terms)}


def counts_from_its_day(text: str) -> bool:
    """Whether it has a date such as "tomorrow" or "in two weeks"."""
    moments = (m for m in moments_in(text) if m.is_relative and not m.month_assumed)
    return any(text[m.start : m.end].lower() not in meanings("weekday") for m in moments)


@cache
def listed_terms(name: str) -> frozenset[str]:
    """The terms of one list of ``vocab/memory.toml``."""
    return frozenset(filter(None, map(term_of, words(name))))


def _verb(tokens: Sequence[Token]) -> int:
    """Where the predicate starts, or 0 if no verb follows a subject."""
    if len(tokens) > 1 and tokens[0].word in ("i", "we"):
        return 1
    auxiliaries = wordlists.function_words(word_class="auxiliaries")
    known = listed_terms("exclusive") | listed_terms("likes") | listed_terms("dislikes")
    for at in range(1, len(tokens) - 1):
        word, before = tokens[at].word, tokens[at - 1]
        is_finite = not word.endswith("ing") and (is_verb_form(word) or tokens[at].term in known)
        is_plural = (
            at == 2
            and not tokens[0].term
            and before.word.endswith("s")
            and not tokens[at + 1].text.istitle()
        )
        is_finite = is_finite or (
            is_plural and before.text.isalpha() and word in wordlists.word_set("verbs")
        )
        if before.term and (word in auxiliaries or word == "not" or is_finite):
            return at
    return 0


def _start_of_only_value(text: str, tokens: Sequence[Token], verb: int) -> int | None:
    """Where the value starts, if the verb has one at a time: a home, or the time of a flight."""
    first = next((at for at in range(verb, len(tokens) - 1) if topic_term(tokens[at])), None)
    if not verb or first is None:
        return None
    start = first + 1
    if topic_term(tokens[first]) not in listed_terms("exclusive"):
        is_own = tokens[0].word in ("i", "we")  # one may swim on Monday and on Friday
        return start if not is_own and _is_only_a_time(text[tokens[start].start :]) else None
    if tokens[start].word == "to" or shape_of(text[tokens[start].start :]) is Shape.STATE:
        return None  # "I drive to work" names no car, and "I live alone" no home
    if tokens[start].word in ("my", "our", "the"):  # parking my bike does not move my car
        prepositions = wordlists.function_words(word_class="prepositions")
        return next(
            (at for at in range(start, len(tokens)) if tokens[at].word in prepositions), start
        )
    return start


def _role(value: str) -> tuple[str, ...]:
    """Tells apart "I work at Acme", "as a nurse", "with Sam" and "on Mondays"."""
    if _is_only_a_time(value):
        return ("when",)
    return tuple(token.word for token in tokenize(value)[:1] if token.word in words("roles"))


def _is_only_a_time(value: str) -> bool:
    rest = value
    for moment in reversed(moments_in(value)):
        rest = rest[: moment.start] + rest[moment.end :]
    is_bare = match("statements", "bare_time", value) is not None
    return is_bare or (rest != value and not topic_terms(tokenize(rest)))


def _is_one_of_many(value: str) -> bool:
    """Whether it is like "allergic to nuts", which leaves "fond of cats" as true as it was."""
    tokens = [t for t in tokenize(trimmed(value)) if t.word not in _empty_words()]
    prepositions = wordlists.function_words(group="unindexed", word_class="prepositions")
    if len(tokens) < 3 or not tokens[0].term or not tokens[0].text.islower():
        return False
    is_place = tokens[0].word in wordlists.function_words() or tokens[0].word == "next"
    return tokens[1].word in prepositions and tokens[0].text.isalpha() and not is_place


@cache
def _denials() -> frozenset[str]:
    """Not "stop", which is a place in "my bus stop is Elm Road"."""
    return negations("verbal", "nominal", "ceasing") - {"stop"}


@cache
def _empty_words() -> frozenset[str]:
    return _denials() | words("changes") | words("fillers") | {*courtesies("softeners")}


@cache
def _compounds() -> frozenset[tuple[str, ...]]:
    listed = wordlists.table("memory")["compounds"]
    return frozenset(tuple(map(term_of, compound.split())) for compound in listed)


@cache
def _same() -> dict[str, str]:
    """From the core lexicon alone, so that which fact replaces which is the same for all."""
    same = {term_of(entry.phrase): term_of(entry.meaning) for entry in CORE.entries("fact")}
    return same | dict.fromkeys(map(term_of, words("likes") | words("dislikes")), term_of("like"))
