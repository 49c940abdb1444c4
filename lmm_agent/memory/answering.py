"""Finds the facts that answer a question. Every word that it asks about must be accounted for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmm_agent.core.message import Message
from lmm_agent.language import wordlists
from lmm_agent.language.questions import Expected, read_question
from lmm_agent.language.terms import term_of, tokenize
from lmm_agent.memory.doubts import ends, may_end, relocates, unsettles
from lmm_agent.memory.facts import Fact
from lmm_agent.memory.statements import (
    StatedFact,
    is_reversed,
    read_statement,
)
from lmm_agent.memory.value_sorts import (
    DESCRIPTIONS,
    ValueSort,
    kinds_in,
    shape_of,
    time_parts,
    trimmed,
)
from lmm_agent.memory.verdicts import verdict_on
from lmm_agent.memory.wording import (
    core_of,
    denials,
    listed_terms,
    owners_in,
    topic_of,
    topic_term,
    topic_terms,
    words,
)
from lmm_agent.semantics.predications import DOER, DONE, Predication, predication_of

_SUITS = {
    Expected.PERSON: {ValueSort.NAME},
    Expected.PLACE: {ValueSort.PLACE, ValueSort.CODE, ValueSort.NAME},
    Expected.DATE: {ValueSort.TIME},
    Expected.MANNER: {ValueSort.STATE},
}
_NAMING = frozenset(ValueSort) - {ValueSort.STATE, ValueSort.COLOUR, ValueSort.AGE}
_FOR_DOCUMENTS = (Expected.STEPS, Expected.MANNER, Expected.REASON)


class Recollection(NamedTuple):
    """The messages that answer, and the part of each that does.

    It is not ``direct`` if the question is only like the fact, and a document may know better.
    ``rival`` is a later message that may have made them untrue. A question of yes or no has no
    values, and a ``verdict`` if the messages prove one.
    """

    messages: tuple[Message, ...]
    values: tuple[str, ...]
    direct: bool
    rival: Message | None = None
    verdict: bool | None = None


@dataclass(frozen=True, slots=True)
class _Asked:
    """``terms`` are all that a question mentions. An answer must have those that are ``needed``."""

    terms: frozenset[str]
    needed: frozenset[str]
    focus: frozenset[str]
    words: frozenset[str]
    expected: Expected
    clause: Predication | None
    owners: tuple[str, ...]

    def has(self, name: str) -> bool:
        return not self.words.isdisjoint(words(name))


class _Fit(NamedTuple):
    """Fits compare by these in order, and the newest wins a tie."""

    direct: bool
    timely: bool
    suits: bool
    exact: bool


def find_answer(question: str, facts: Sequence[Fact]) -> Recollection | None:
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
        chosen = _agreeing(asked, chosen)
    if asked.has("earlier"):
        return _finding(asked, list(filter(None, map(_previous, chosen))), best.direct)
    found = _in_light_of_later(asked, chosen, facts, best.direct) if chosen else None
    if not found or asked.expected is not Expected.YES_OR_NO:
        return found
    verdict = verdict_on(f"{question}?", (message.text for message in found.messages))
    return found._replace(values=("",) * len(found.messages), verdict=verdict)


def _in_light_of_later(
    asked: _Asked, chosen: Sequence[Fact], facts: Sequence[Fact], direct: bool
) -> Recollection | None:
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
        return Recollection((enders[chosen[-1].message.id],), ("",), direct)
    old = chosen[0].statement
    rival = next((new for new in later[::-1] if unsettles(new.statement, old)), None)
    if rival and _is_about_self(old) and relocates(rival.statement, old):
        moved = (
            f
            for f in facts
            if _is_about_self(f.statement) and relocates(rival.statement, f.statement)
        )
        if sum(1 for _ in moved) == 1:
            return Recollection((rival.message,), (rival.statement.value,), direct)
    return _finding(asked, left, direct, rival.message if rival else None)


def _finding(
    asked: _Asked, messages: Sequence[Message], direct: bool, rival: Message | None = None
) -> Recollection | None:
    values = tuple(_value(asked, read_statement(message.text)) for message in messages)
    return Recollection(tuple(messages), values, direct, rival) if messages else None


def _read(question: str) -> _Asked:
    tokens = tokenize(question)
    reading = read_question(question, tokens)
    terms = frozenset(topic_terms(t for t in tokens if t.word not in words("earlier")))
    placing = listed_terms("placing") if reading.expected is Expected.PLACE else frozenset()
    needed = core_of(terms - listed_terms("askers") - placing or terms)
    focus = frozenset(topic_terms(tokens[1:2]) if tokens and not tokens[0].term else ())
    said, clause = frozenset(t.word for t in tokens), predication_of(question, is_question=True)
    return _Asked(terms, needed, focus, said, reading.expected, clause, owners_in(tokens))


def _fit(asked: _Asked, statement: StatedFact) -> _Fit | None:
    missing = asked.needed.difference(statement.terms)
    if missing and missing != asked.needed:  # "what colour is my car?", after "my car is blue"
        missing -= kinds_in(statement.terms)
    # "Which city do I live in?" names the sort of answer, which the fact need not.
    if missing and not (missing == asked.focus and _is_about_self(statement) and statement.value):
        return None
    if missing == asked.needed or asked.has("other_owners") or _has_other_roles(asked, statement):
        return None
    if statement.is_rule:  # only a proof can tell whether its condition is met
        return None if missing else _Fit(False, False, False, False)
    is_owned = asked.has("first_person") or not statement.is_personal
    if is_owned and not missing and not statement.is_negated and _filler(asked, statement):
        return _Fit(not asked.has("modals"), True, True, False)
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
        shape in ({ValueSort.AGE} if "old" in asked.words else _SUITS.get(asked.expected, _NAMING)),
        statement.subject == asked.terms and statement.is_personal == asked.has("first_person"),
    )


def _has_other_roles(asked: _Asked, statement: StatedFact) -> bool:
    """ "Tom owes me" does not say what I owe Tom, nor "my son's boss" who my boss's son is."""
    if asked.owners and not set(statement.owners) <= set(asked.owners):
        return True
    if not (asked.clause and statement.clause):
        return False
    doer = tokenize(asked.clause.roles.get(DOER, "")) if asked.clause.verb != "be" else []
    if doer and not statement.is_attribute and DOER in statement.clause.roles:
        is_speaker = len(doer) == 1 and doer[0].word in words("first_person")
        is_same = not {*topic_terms(doer)}.isdisjoint(topic_of(statement.clause.roles[DOER]))
        if not (statement.is_personal if is_speaker else is_same):
            return True
    return is_reversed(asked.clause, statement.clause)


def _filler(asked: _Asked, statement: StatedFact) -> str:
    """Who does it or to whom, if one of the question and the fact is passive."""
    one, other = asked.clause, statement.clause
    if not (one and other and one.verb == other.verb != "be" and one.asked in (DOER, DONE)):
        return ""
    is_passive = any(
        clause.complement and DONE in (*clause.roles, clause.asked) for clause in (one, other)
    )
    return trimmed(other.roles.get(one.asked, "")) if is_passive else ""


def _is_related(asked: _Asked, statement: StatedFact) -> bool:
    """Whether a fact may answer though the question does not name its whole subject."""
    is_mine = asked.has("first_person")
    if asked.expected is Expected.PERSON and statement.subject.isdisjoint(asked.terms):
        if statement.is_attribute:  # "who is Priya?"
            return set(topic_of(statement.value)) == asked.needed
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


def _is_about_self(statement: StatedFact) -> bool:
    return statement.is_personal and not statement.subject


def _may_answer(asked: _Asked, statement: StatedFact, value: str, shape: ValueSort) -> bool:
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
        return (shape is ValueSort.TIME and (not parts or wanted <= parts)) or value.isdigit()
    if asked.expected is Expected.PLACE and shape is ValueSort.TIME:
        return len(tokenize(value)) > 3  # it may say both: "in room 4 on Friday"
    if asked.expected is Expected.PLACE and value.partition(" ")[0] in words("placeless"):
        return False
    if asked.expected is Expected.REASON:
        return "because" in value.lower()
    return bool(value)


def _asks_which(asked: _Asked, shape: ValueSort) -> bool:
    """Whether a description will not do. "A doctor" says who Ann is, but not who my wife is."""
    if asked.expected is Expected.PERSON:
        return shape is not ValueSort.KIND or asked.has("first_person")
    return asked.expected is Expected.PLACE or asked.has("labels")


def _value(asked: _Asked, statement: StatedFact) -> str:
    """The words that the question lacks: those after its own, or else those before them."""
    is_over = statement.is_past and asked.has("present") and not asked.has("earlier")
    if statement.is_negated or statement.is_rule or statement.is_hedged or is_over:
        return ""
    if filler := _filler(asked, statement):
        return filler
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


def _agreeing(asked: _Asked, facts: list[Fact]) -> list[Fact]:
    """What is hated is no answer to "what do I like?". A denial is, if nothing else stands."""
    is_against = bool(asked.words & denials()) != bool(asked.words & words("dislikes"))
    agreeing = [
        f for f in facts if is_against == (f.statement.is_negated != f.statement.is_dislike)
    ]
    return agreeing or [fact for fact in facts if fact.statement.is_negated]


def _previous(fact: Fact) -> Message | None:
    """The last statement that said something else."""
    if fact.statement.is_past:
        return fact.message
    differing = (
        m for m in fact.history[::-1] if read_statement(m.text).terms != fact.statement.terms
    )
    return next(differing, None)
