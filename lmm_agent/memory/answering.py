"""Finds the facts that answer a question. Every word that it asks about must be accounted for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from lmm_agent.core.message import Message
from lmm_agent.language import wordlists
from lmm_agent.language.questions import Expected, read_question
from lmm_agent.language.terms import Token, term_of, tokenize
from lmm_agent.memory.doubts import ends, may_end, relocates, unsettles
from lmm_agent.memory.facts import Fact
from lmm_agent.memory.statements import (
    DESCRIPTIONS,
    Shape,
    Statement,
    core_of,
    kinds_in,
    listed_terms,
    read_statement,
    shape_of,
    time_parts,
    topic_term,
    topic_terms,
    trimmed,
)
from lmm_agent.memory.wording import words

_SUITS = {
    Expected.PERSON: {Shape.NAME},
    Expected.PLACE: {Shape.PLACE, Shape.CODE, Shape.NAME},
    Expected.DATE: {Shape.TIME},
    Expected.MANNER: {Shape.STATE},
}
_NAMING = frozenset(Shape) - {Shape.STATE, Shape.COLOUR, Shape.AGE}
_FOR_DOCUMENTS = (Expected.STEPS, Expected.MANNER, Expected.REASON)


class Finding(NamedTuple):
    """The messages that answer, and the part of each that does.

    It is not ``direct`` if the question is only like the fact, and a document may know better.
    ``rival`` is a later message that may have made them untrue.
    """

    messages: tuple[Message, ...]
    values: tuple[str, ...]
    direct: bool
    rival: Message | None = None


@dataclass(frozen=True, slots=True)
class _Asked:
    """``terms`` are all that a question mentions. An answer must have those that are ``needed``.

    The ``doer`` is the word after "do" or "did".
    """

    terms: frozenset[str]
    needed: frozenset[str]
    focus: frozenset[str]
    words: frozenset[str]
    expected: Expected
    doer: Token | None

    def has(self, name: str) -> bool:
        return not self.words.isdisjoint(words(name))


class _Fit(NamedTuple):
    """Fits compare by these in order, and the newest wins a tie."""

    direct: bool
    timely: bool
    suits: bool
    exact: bool


def find_answer(question: str, facts: Sequence[Fact]) -> Finding | None:
    """The newest fact that answers or, where several hold at once, all of them."""
    asked = _read(question)
    fits = [(fit, fact) for fact in facts if (fit := _fit(asked, fact.statement)) is not None]
    if not fits:
        return None
    best = max(fit for fit, _ in fits)
    chosen = [fact for fit, fact in fits if fit == best]
    if valued := [fact for fact in chosen if fact.statement.value]:
        chosen = ([fact for fact in valued if not fact.statement.is_negated] or valued)[-1:]
    elif asked.expected is not Expected.YES_OR_NO:
        chosen = _agreeing(question, chosen)
    if asked.has("earlier"):
        return _finding(asked, list(filter(None, map(_previous, chosen))), best.direct)

    return _in_light_of_later(asked, chosen, facts, best.direct) if chosen else None


def _in_light_of_later(
    asked: _Asked, chosen: Sequence[Fact], facts: Sequence[Fact], direct: bool
) -> Finding | None:
    """The chosen facts that nothing has ended or, if none is left, the news of the end."""
    places = {fact.message.id: place for place, fact in enumerate(facts)}
    later = facts[places[chosen[0].message.id] + 1 :]
    enders = {
        old.message.id: new.message
        for new in later
        if may_end(new.statement)
        for old in chosen
        if places[old.message.id] < places[new.message.id] and ends(new.statement, old.statement)
    }
    if not (left := [fact.message for fact in chosen if fact.message.id not in enders]):
        return Finding((enders[chosen[-1].message.id],), ("",), direct)
    old = chosen[0].statement
    rival = next((new for new in later[::-1] if unsettles(new.statement, old)), None)
    if rival and _is_about_self(old) and relocates(rival.statement, old):
        moved = (
            f
            for f in facts
            if _is_about_self(f.statement) and relocates(rival.statement, f.statement)
        )
        if sum(1 for _ in moved) == 1:
            return Finding((rival.message,), (rival.statement.value,), direct)
    return _finding(asked, left, direct, rival.message if rival else None)


def _finding(
    asked: _Asked, messages: Sequence[Message], direct: bool, rival: Message | None = None
) -> Finding | None:
    values = tuple(_value(asked, read_statement(message.text)) for message in messages)
    return Finding(tuple(messages), values, direct, rival) if messages else None


def _read(question: str) -> _Asked:
    tokens = tokenize(question)
    reading = read_question(question, tokens)
    terms = frozenset(topic_terms(t for t in tokens if t.word not in words("earlier")))
    placing = listed_terms("placing") if reading.expected is Expected.PLACE else frozenset()
    needed = core_of(terms - listed_terms("askers") - placing or terms)
    focus = frozenset(topic_terms(tokens[1:2]) if tokens and not tokens[0].term else ())
    doer = next((b for a, b in pairwise(tokens) if a.word in words("helpers")), None)
    return _Asked(terms, needed, focus, frozenset(t.word for t in tokens), reading.expected, doer)


def _fit(asked: _Asked, statement: Statement) -> _Fit | None:
    missing = asked.needed.difference(statement.terms)
    if missing and missing != asked.needed:  # "what colour is my car?", after "my car is blue"
        missing -= kinds_in(statement.terms)
    # "Which city do I live in?" names the sort of answer, which the fact need not.
    if missing and not (missing == asked.focus and _is_about_self(statement) and statement.value):
        return None
    if missing == asked.needed or asked.has("other_owners") or _is_reversed(asked, statement):
        return None
    is_owned = asked.has("first_person") or not statement.is_personal
    if not (is_owned and core_of(statement.subject) <= asked.terms):
        return _Fit(False, False, False, False) if _is_related(asked, statement) else None
    value = _value(asked, statement)
    shape = statement.shape if value == statement.value else shape_of(value)
    if not _may_answer(asked, statement, value, shape):
        return None
    leads = statement.is_attribute or set(statement.terms[: len(asked.needed)]) <= asked.terms
    is_general = asked.expected in _FOR_DOCUMENTS or asked.has("modals")
    return _Fit(
        leads and not is_general and not missing,
        not statement.is_past or asked.has("earlier"),
        shape in ({Shape.AGE} if "old" in asked.words else _SUITS.get(asked.expected, _NAMING)),
        statement.subject == asked.terms and statement.is_personal == asked.has("first_person"),
    )


def _is_reversed(asked: _Asked, statement: Statement) -> bool:
    """Whether the question has another doer: "Tom owes me" does not say what I owe Tom."""
    if statement.is_attribute or not statement.is_clause:
        return False
    if (doer := asked.doer) is None:  # in "who owes Tom?" the doer is what is asked for
        is_active = asked.expected is Expected.PERSON and asked.focus & set(statement.terms)
        return bool(is_active and statement.subject and statement.subject <= asked.terms)
    if doer.word in words("speakers"):
        return not statement.is_personal
    return doer.text.istitle() and bool(doer.term) and topic_term(doer) not in statement.subject


def _is_related(asked: _Asked, statement: Statement) -> bool:
    """Whether a fact may answer though the question does not name its whole subject."""
    is_mine = asked.has("first_person")
    if asked.expected is Expected.PERSON and statement.subject.isdisjoint(asked.terms):
        if statement.is_attribute:  # "who is Priya?"
            return set(topic_terms(tokenize(statement.value))) == asked.needed
        return bool(statement.subject)  # "who likes coffee?"
    if "the" in asked.words and len(statement.subject) > 1 and statement.subject == asked.terms:
        # "The wifi password" may be mine. "The manager", in one word, could be anyone's.
        return _may_answer(asked, statement, statement.value, statement.shape)
    # "When is the deadline?" may mean the project deadline, but not Ann's or mine.
    is_owned = (
        is_mine
        or statement.is_personal
        or any("'" in t.text or "’" in t.text for t in tokenize(statement.text))
    )
    if is_owned or not statement.is_attribute or "the" not in asked.words or not statement.subject:
        return False
    head = [term for term in statement.terms if term in statement.subject][-1]
    return head in asked.terms and _may_answer(asked, statement, statement.value, statement.shape)


def _is_about_self(statement: Statement) -> bool:
    return statement.is_personal and not statement.subject


def _may_answer(asked: _Asked, statement: Statement, value: str, shape: Shape) -> bool:
    """Whether the value is of a sort that was asked for: a room does not say when."""
    if asked.expected is Expected.YES_OR_NO or statement.is_negated:
        return True
    unsaid = asked.terms.difference(statement.terms)
    if asked.expected is Expected.NUMBER or term_of("number") in unsaid:
        return any(char.isdigit() for token in tokenize(value) for char in token.term)
    if statement.is_attribute and shape in DESCRIPTIONS and _asks_which(asked, shape):
        return False
    if asked.expected is Expected.DATE:
        parts, wanted = time_parts(value), asked.focus & {"day", "time"}
        return (shape is Shape.TIME and (not parts or wanted <= parts)) or value.isdigit()
    if asked.expected is Expected.PLACE and shape is Shape.TIME:
        return len(tokenize(value)) > 3  # it may say both: "in room 4 on Friday"
    if asked.expected is Expected.PLACE and value.partition(" ")[0] in words("placeless"):
        return False
    if asked.expected is Expected.REASON:
        return "because" in value.lower()
    return bool(value)


def _asks_which(asked: _Asked, shape: Shape) -> bool:
    """Whether a description will not do. "A doctor" says who Ann is, but not who my wife is."""
    if asked.expected is Expected.PERSON:
        return shape is not Shape.KIND or asked.has("first_person")
    return asked.expected is Expected.PLACE or asked.has("labels")


def _value(asked: _Asked, statement: Statement) -> str:
    """The words that the question lacks: those after its own, or else those before them."""
    if statement.is_negated:
        return ""
    if statement.value and statement.key[1] & asked.terms:
        return statement.value
    tokens = tokenize(statement.text)
    known = [at for at, token in enumerate(tokens) if topic_term(token) in asked.terms]
    if not known:
        return statement.value
    rest = tokens[known[-1] + 1 :]
    auxiliaries = wordlists.function_words(word_class="auxiliaries")
    while rest and (
        rest[0].word in asked.words
        or rest[0].word in auxiliaries
        or (rest[0].word in words("first_person") and asked.has("first_person"))
    ):
        rest = rest[1:]
    if topic_terms(rest):
        start = statement.text.rfind(" ", 0, rest[0].start) + 1  # with any sign, as in "$20"
        return trimmed(statement.text[max(start, tokens[known[-1]].end) :])
    before = [token for token in tokens[: known[-1]] if topic_term(token) not in {"", *asked.terms}]
    return statement.text[before[0].start : before[-1].end] if before else ""


def _agreeing(question: str, facts: list[Fact]) -> list[Fact]:
    """What is hated is no answer to "what do I like?". A denial is, if nothing else stands."""
    asked = read_statement(question)

    def is_against(statement: Statement) -> bool:
        return statement.is_negated != statement.is_dislike

    agreeing = [fact for fact in facts if is_against(fact.statement) == is_against(asked)]
    return agreeing or [fact for fact in facts if fact.statement.is_negated]


def _previous(fact: Fact) -> Message | None:
    """The last statement that said something else."""
    if fact.statement.is_past:
        return fact.message
    differing = (
        m for m in fact.history[::-1] if read_statement(m.text).terms != fact.statement.terms
    )
    return next(differing, None)
