"""Facts: which of the remembered statements stand, and which of those a request means.

Only the statements are stored. All the rest is read from them again, so a better reading in a later
release applies to old facts too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Evidence
from lmm_agent.core.message import Message
from lmm_agent.language.terms import tokenize
from lmm_agent.language.word_classes import is_verb_form
from lmm_agent.memory.statements import (
    Shape,
    Statement,
    listed_terms,
    read_statement,
    split_statements,
    topic_terms,
)
from lmm_agent.memory.wording import match, words


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement that stands. ``history`` holds the messages that it replaced, oldest first."""

    message: Message
    statement: Statement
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


def evidence_of(message: Message) -> Evidence:
    """The whole of a remembered message, as a quote."""
    return Evidence(f"memory:{message.id}", message.text, 0, len(message.text))


def is_plainly_fact(text: str, facts: Sequence[Fact]) -> bool:
    """Whether to keep what nobody asked to have kept. "My printer is broken" wants help."""
    statements = list(map(read_statement, split_statements(text)))
    return bool(statements) and all(
        any(new.replaces(fact.statement) for fact in facts) or _introduces(new)
        for new in statements
    )


def _introduces(statement: Statement) -> bool:
    tokens = tokenize(statement.value)
    if not (statement.is_personal and statement.is_attribute and tokens) or statement.is_negated:
        return False
    if any(token.text.islower() and is_verb_form(token.word) for token in tokens):
        return False
    is_name = all(not token.text.isalpha() or token.text[0].isupper() for token in tokens)
    return (
        statement.is_change
        or is_name
        or (statement.shape is Shape.CODE and " " not in statement.value)
    )


def mentioning(topic: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that have every word of a topic. "Me" and "everything" mean all of them."""
    if not topic or match("topics", "everything", topic):
        return list(facts)
    wanted = set(topic_terms(tokenize(topic)))
    return [fact for fact in facts if wanted and wanted <= set(fact.statement.terms)]


def mentions(topic: str, text: str) -> bool:
    """Whether a text has every word of a topic."""
    wanted = set(topic_terms(tokenize(topic)))
    return bool(wanted) and wanted <= set(topic_terms(tokenize(text)))


def named_by(topic: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that "forget TOPIC" means: "my birthday" is not "my sister's birthday"."""
    if match("topics", "everything", topic):
        return list(facts)
    if about := match("topics", "about", topic):
        return mentioning(about["topic"], facts)
    tokens = tokenize(topic)
    wanted = set(topic_terms(tokens))
    if any(token.word in words("first_person") for token in tokens):
        facts = [fact for fact in facts if core_of(fact.statement.subject) <= wanted]
    found = mentioning(topic, facts)
    if exact := [fact for fact in found if fact.statement.subject == wanted]:
        mine = any(token.word in words("first_person") for token in tokens)
        return [fact for fact in exact if fact.statement.is_personal == mine] or exact
    return found


def core_of(subject: frozenset[str]) -> frozenset[str]:
    """A subject without "name" or "number", unless that is all of it."""
    return subject - listed_terms("labels") or subject
