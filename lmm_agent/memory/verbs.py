"""What a clause does by the class of its verb: it gives a thing a value, or tells of an event."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, tokenize
from lmm_agent.lexicon import CORE
from lmm_agent.memory.value_sorts import (
    ValueSort,
    shape_of,
    trimmed,
)
from lmm_agent.memory.wording import (
    phrases,
    words,
)
from lmm_agent.semantics.messages import read_message
from lmm_agent.semantics.preambles import phrase_end
from lmm_agent.semantics.predications import DOER, DONE, Predication

Event = Literal["", "order", "move", "relocation", "new job", "end of work"]
"""What a statement tells of, if that bears on facts with other words. A "move" is to a new home."""


class ValueChange(NamedTuple):
    """A ``thing`` is given a ``value``. If that ``is_all``, the other words are no part of it."""

    thing: str
    value: str
    is_all: bool = False
    event: Event = ""


def setting_of(
    text: str, tokens: Sequence[Token], clause: Predication | None
) -> ValueChange | None:
    """What it gives a value to, by its verb or as in "desk: B12"."""
    label = next((mark for mark in (": ", " = ", "= ") if mark in text), "")
    is_spoken = bool(tokens) and tokens[0].word in words("speakers")
    if label and not is_spoken and not (clause and clause.split < text.index(label) - 1):
        thing, _, value = text.partition(label)
        return ValueChange(thing, value)
    if clause is None or clause.is_conditional:
        return None
    if clause.subject.lower() == "you":
        return _named(clause)
    readers = _OF_SPEAKER if clause.subject.lower() in words("speakers") else _OF_SUBJECT
    return next(filter(None, (reader(clause) for reader in readers)), None)


def after(preposition: str, text: str) -> str:
    """What follows the word, or "". The grammar may have cut a long value short."""
    token = next((token for token in tokenize(text) if token.word == preposition), None)
    return text[token.end :].strip() if token else ""


def _is_own(phrase: str) -> bool:
    return phrase.partition(" ")[0].lower() in words("possessives")


def _named(clause: Predication) -> ValueChange | None:
    """ "Call me Sam", "I'm called Sam"."""
    first, _, rest = clause.rest.partition(" ")
    name = clause.rest if clause.complement else rest if first == "me" else ""
    is_naming = clause.verb == "call" and name and (DOER not in clause.roles or first == "me")
    return ValueChange("my name", name, is_all=True) if is_naming else None


def _changed_by(clause: Predication) -> ValueChange | None:
    """ "I moved my desk to C4", "change my desk from B12 to C4"."""
    if clause.verb not in words("changing") or not _is_own(clause.rest):
        return None
    ends = (t for t in tokenize(clause.rest) if t.word in ("from", "to"))
    if not ((end := next(ends, None)) and (value := after("to", clause.rest))):
        return None
    thing = clause.rest[: end.start]
    return ValueChange(thing, value, end.word == "from", "" if clause.split else "order")


def _relocated(clause: Predication) -> ValueChange | None:
    """ "I moved to desk C4", "we moved to the third floor"."""
    if clause.verb not in words("moving") or not (goal := tokenize(to := after("to", clause.rest))):
        return None
    is_station = not words("stations").isdisjoint(token.word for token in goal)
    event: Event = "relocation" if is_station else ""
    if goal[0].word == "the":
        is_last = goal[-1].word in words("stations") and len(goal) in (3, 4)
        return (
            ValueChange(f"my {goal[-1].text}", to[: goal[-1].end], event=event) if is_last else None
        )
    noun, _, code = to.partition(" ")
    is_coded = noun.islower() and " " not in code and any(map(str.isdigit, code))
    return ValueChange(f"my {noun}", code, event=event) if is_coded else None


def _acquired(clause: Predication) -> ValueChange | None:
    """ "I have a new doctor, Dr Fox"."""
    tokens = tokenize(clause.rest)
    if clause.verb not in ("have", "get") or [t.word for t in tokens[:2]] != ["a", "new"]:
        return None
    for before, token in pairwise(tokens[2:]):
        if token.word in ("called", "named") or clause.rest[before.end] in ",:":
            return ValueChange(
                f"my {clause.rest[tokens[2].start : before.end]}", clause.rest[token.start :]
            )
    return None


def _placed(clause: Predication) -> ValueChange | None:
    """ "I left my keys in the car"."""
    tokens = tokenize(clause.rest)
    is_definite = _is_own(clause.rest) or clause.rest.startswith("the ")
    place = next((token for token in tokens[2:-1] if token.word in words("locatives")), None)
    if not (clause.verb in words("putting") and is_definite and place):
        return None
    return ValueChange(clause.rest[: place.start], clause.rest[place.start :])


def _corrected(clause: Predication) -> ValueChange | None:
    """ "My desk is not B12 but C4", "my desk isn't B12, it's C4"."""
    said = read_message(clause.complement)
    for later in said.clauses[1:] if clause.is_negated else ():
        at = later.start + (said.words[later.start] == "but")
        at = phrase_end(said.words, at, phrases("restating"))
        if later.start < at < len(said.words):
            return ValueChange(clause.subject, clause.complement[said.tokens[at].start :], True)
    return None


def _changed(clause: Predication) -> ValueChange | None:
    """ "The talk got pushed to 4pm", "my desk became C4". Someone who moves has a new home."""
    if clause.verb == "become":
        return ValueChange(clause.subject, clause.rest)
    is_done = DONE in clause.roles and DOER in clause.roles
    if clause.verb not in words("changing") or is_done or event_of(clause):
        return None
    value = after("to", clause.rest) or after("until", clause.rest)
    is_from = any(token.word == "from" for token in tokenize(clause.rest.removesuffix(value)))
    return ValueChange(clause.subject, value, is_from) if value else None


def _described(clause: Predication) -> ValueChange | None:
    """ "My desk is B12". In "Tom is my manager" it is the manager who gets a value."""
    thing = trimmed(clause.complement) if clause.complement else ""
    opening = clause.subject.partition(" ")[0].lower()
    is_name = opening not in wordlists.function_words() and clause.subject.count(" ") < 3
    if is_name and _is_own(thing):
        return ValueChange(clause.complement, clause.subject)
    return ValueChange(clause.subject, clause.complement) if thing else None


_Reader = Callable[[Predication], ValueChange | None]
_OF_SPEAKER: tuple[_Reader, ...] = (_named, _changed_by, _relocated, _acquired, _placed)
_OF_SUBJECT: tuple[_Reader, ...] = (_corrected, _changed, _described)


def event_of(clause: Predication) -> Event:
    """A move, or a change of job."""
    is_speaker = clause.subject.lower() in words("speakers")
    goal = after("to", clause.rest)
    if clause.verb in words("moving") and goal and DONE not in clause.roles:
        if not words("stations").isdisjoint(token.word for token in tokenize(goal)):
            return "relocation" if is_speaker else ""
        is_person = is_speaker or _is_someone(clause.subject)
        is_home = clause.verb in words("moving_house") and shape_of(goal) is not ValueSort.TIME
        return "move" if is_person and is_home and not clause.complement else ""
    if not is_speaker:
        return ""
    rest = tokenize(clause.rest)
    said = (clause.verb, *(token.word for token in rest))
    if phrase_end(said, 0, phrases("ending_work")) == len(said):
        return "end of work"
    joined = phrase_end(said, 0, phrases("joining"))
    is_named = 0 < joined < len(said) and rest[joined - 1].text[0].isupper()
    return "new job" if is_named or phrase_end(said, 0, phrases("new_job")) else ""


def _is_someone(subject: str) -> bool:
    noun = subject.rpartition(" ")[2].lower()
    noun = next((entry.meaning for entry in CORE.entries("fact") if entry.phrase == noun), noun)
    return subject.istitle() or CORE.noun_classes(noun).get("person", 0) > 0.5
