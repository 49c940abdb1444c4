"""Facts: which of the remembered statements stand, and which of those a request means.

Only the statements are stored. All the rest is read from them again, so a better reading in a later
release applies to old facts too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lmm_agent.core.message import Message
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import tokenize
from lmm_agent.memory.doubts import ends, may_end, unsettles
from lmm_agent.memory.requests import topic_in
from lmm_agent.memory.statements import (
    StatedFact,
    coordinated,
    read_statement,
    split_statements,
)
from lmm_agent.memory.value_sorts import ValueSort
from lmm_agent.memory.wording import (
    core_of,
    listed_terms,
    topic_of,
    topic_terms,
    words,
)

MOST_PREMISES = 400
"""How many facts, the newest, a proof may use."""


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement that stands. ``history`` holds the messages that it replaced, oldest first."""

    message: Message
    statement: StatedFact
    history: tuple[Message, ...] = ()


def standing(messages: Iterable[Message]) -> tuple[Fact, ...]:
    """The facts that nothing later replaced, oldest first. Equal times keep their order."""
    by_key: dict[object, list[Fact]] = defaultdict(list)
    ordered = sorted(messages, key=lambda message: message.time.timestamp())
    places = {message.id: place for place, message in enumerate(ordered)}
    for message in ordered:
        statement = read_statement(message.text)
        kept: list[Fact] = []
        history: list[Message] = []
        for fact in by_key[statement.key]:
            if statement.replaces(fact.statement):
                history += (*fact.history, fact.message)
            else:
                kept.append(fact)
        by_key[statement.key] = [*kept, Fact(message, statement, tuple(history))]
    facts = (fact for group in by_key.values() for fact in group)
    return tuple(sorted(facts, key=lambda fact: places[fact.message.id]))


def in_force(facts: Sequence[Fact]) -> list[Fact]:
    """The latest facts that nothing after them has ended or put in doubt."""
    kept = facts[-MOST_PREMISES:]
    news = [(at, f.statement) for at, f in enumerate(kept) if may_end(f.statement)]
    return [
        fact
        for place, fact in enumerate(kept)
        if not any(
            at > place and (ends(new, fact.statement) or unsettles(new, fact.statement))
            for at, new in news
        )
    ]


def is_plainly_fact(text: str, facts: Sequence[Fact]) -> bool:
    """Whether to keep what nobody asked to have kept. "My printer is broken" wants help."""
    statements = list(map(read_statement, split_statements(text)))
    return bool(statements) and all(
        any(_is_news_of_an_end(new, fact.statement) for fact in facts)
        or (not _is_complaint(new) and (_introduces(new) or any(_updates(new, f) for f in facts)))
        for new in statements
    )


def _is_news_of_an_end(new: StatedFact, old: StatedFact) -> bool:
    """Whether it is like "I left Acme". "I lost my badge" or "my password expired" wants help."""
    is_news = not old.is_attribute or old.shape is ValueSort.TIME or new.is_negated
    is_news |= bool(new.clause and new.clause.verb in words("disposing"))
    return is_news and ends(new, old)


def _is_complaint(statement: StatedFact) -> bool:
    """Whether it gives a state such as "locked" or "not working"."""
    if statement.is_attribute and statement.shape is ValueSort.STATE:
        return True
    tokens = tokenize(statement.value) if statement.is_attribute else []
    last = tokens[-1:] if statement.shape is ValueSort.OTHER else []
    return any(is_verb_form(t.word, past=True) or t.word.endswith("ing") for t in last)


def _updates(new: StatedFact, fact: Fact) -> bool:
    is_alike = new.is_change or new.is_negated or new.shape is fact.statement.shape
    return is_alike and new.replaces(fact.statement)


def _introduces(statement: StatedFact) -> bool:
    """Whether it gives something of the speaker's a name, a code or a new value."""
    if not (statement.is_personal and statement.is_attribute) or statement.is_negated:
        return False
    if statement.event == "order":  # it may be meant for a tool
        return False
    if statement.shape is ValueSort.TIME and statement.subject <= listed_terms("labels"):
        return False  # "call me Monday"
    is_name = all(not t.text.isalpha() or t.text[0].isupper() for t in tokenize(statement.value))
    is_code = statement.shape is ValueSort.CODE and " " not in statement.value
    return statement.is_change or is_name or is_code


def mentioning(topic: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that have every word of a topic. With no topic, all of them."""
    wanted = set(topic_of(topic))
    return [f for f in facts if not topic or (wanted and wanted <= set(f.statement.terms))]


def mentions(topic: str, text: str) -> bool:
    """Whether a text has every word of a topic."""
    wanted = set(topic_of(topic))
    return bool(wanted) and wanted <= set(topic_of(text))


def may_bear_on(question: str, sentence: str) -> bool:
    """Whether a sentence of a message is worth parsing: it has a word asked about, or an "I"."""
    tokens = tokenize(sentence)
    is_own = any(token.word in words("speakers") for token in tokens[:2])
    return is_own or not set(topic_of(question)).isdisjoint(topic_terms(tokens))


def to_forget(topic: str, facts: Sequence[Fact]) -> list[tuple[Message, ...]]:
    """For each fact that "forget TOPIC" touches, the messages to erase."""
    text, is_wide = topic_in(topic)
    named = mentioning(text, facts) if is_wide or not text else _named_by(text, facts)
    doomed = {fact.message.id: (*fact.history, fact.message) for fact in named}
    for fact in facts:
        if is_wide and any(mentions(text, message.text) for message in fact.history):
            doomed.setdefault(fact.message.id, fact.history)
    if not doomed and len(parts := coordinated(topic)) > 1:
        return list(dict.fromkeys(group for part in parts for group in to_forget(part, facts)))
    return list(doomed.values())


def _named_by(topic: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that a topic names: "my birthday" is not "my sister's birthday"."""
    tokens = tokenize(topic)
    wanted = set(topic_terms(tokens))
    if mine := any(token.word in words("first_person") for token in tokens):
        facts = [fact for fact in facts if core_of(fact.statement.subject) <= wanted]
    found = mentioning(topic, facts)
    if exact := [fact for fact in found if fact.statement.subject == wanted]:
        return [fact for fact in exact if fact.statement.is_personal == mine] or exact
    return found
