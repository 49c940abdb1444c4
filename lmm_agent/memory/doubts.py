"""Later statements that bear on a fact without replacing it, so that it is not given out stale."""

from __future__ import annotations

from lmm_agent.language.terms import term_of, tokenize
from lmm_agent.memory.statements import (
    StatedFact,
)
from lmm_agent.memory.value_sorts import ValueSort, shape_of
from lmm_agent.memory.verdicts import verdict_on
from lmm_agent.memory.wording import (
    core_of,
    listed_terms,
    topic_of,
    topic_terms,
    words,
)


def may_end(new: StatedFact) -> bool:
    """Whether it could end any fact at all, which spares most statements the comparing."""
    said = {token.word for token in tokenize(new.text)}
    return (
        new.is_negated
        or new.is_change
        or bool(new.event)
        or not said.isdisjoint(words("endings") | words("cancellings"))
    )


def ends(new: StatedFact, old: StatedFact) -> bool:
    """Whether ``new`` says that it is over: "I left Acme", "the talk was cancelled"."""
    if new.is_rule:
        return False
    if new.event == "end of work":
        return _is_of_work(old)
    if not new.is_negated and _succeeds(new, old):
        return True
    if new.is_negated:  # "I no longer have a desk", "Priya is not my manager"
        named = frozenset(new.terms)
        known = core_of(old.subject) | _value_terms(old)
        is_gone = bool(old.subject and old.value) and core_of(old.subject) <= named <= known
        return is_gone or (named >= set(old.terms) and verdict_on(old.text, [new.text]) is False)
    tokens = tokenize(new.text)
    endings = words("endings") | (words("cancellings") if old.shape is ValueSort.TIME else set())
    endings -= words("lapses") if old.shape is ValueSort.PLACE else set()
    if not any(token.word in endings for token in tokens):
        return False
    # Besides the ending it names only the thing or its value: not "I left Acme at five".
    named = frozenset(topic_terms(t for t in tokens if t.word not in endings))
    if not named or not named <= set(old.terms):
        return False
    if not old.is_attribute:  # "I sold the Honda", after "I drive a Honda"
        return new.subject == old.subject and named > old.subject and named >= _value_terms(old)
    if new.subject and new.subject == _value_terms(old):  # "Priya has left"
        return old.shape is ValueSort.NAME
    is_passing = not new.subject and any(token.word in words("departures") for token in tokens)
    return core_of(old.subject) <= named and new.is_personal >= old.is_personal and not is_passing


def _succeeds(new: StatedFact, old: StatedFact) -> bool:
    """Whether it is like "Lena leads the team now", after "Omar leads the team"."""
    if not (new.is_change and new.clause and old.clause and new.subject != old.subject):
        return False
    is_sole = new.clause.verb == old.clause.verb and new.clause.verb in words("heading")
    return is_sole and set(new.terms) - new.subject == set(old.terms) - old.subject


def unsettles(new: StatedFact, old: StatedFact) -> bool:
    """Whether ``new`` may give the same thing another value, in words that are not understood."""
    if new.is_negated or new.is_past or new.is_rule:
        return False
    return relocates(new, old) or bool(old.value and (_outdates(new, old) or _rivals(new, old)))


def _outdates(new: StatedFact, old: StatedFact) -> bool:
    """Whether it is news that bears on the fact: a delay, a new job, a new home."""
    if old.shape is ValueSort.TIME and new.key == old.key and new.shape is ValueSort.STATE:
        return new.is_change
    if new.event == "new job":
        return _is_of_work(old)
    is_of_home = old.is_personal and bool(old.subject) and old.subject <= listed_terms("of_home")
    return is_of_home and new.event == "move" and not new.subject


def _rivals(new: StatedFact, old: StatedFact) -> bool:
    about, other = core_of(old.key[1]), core_of(new.key[1])
    if new.value and new.is_attribute != old.is_attribute and new.shape is old.shape:
        # "My car is parked on level 3", and then "I parked on level 5".
        verb, statement = (about, new) if new.is_attribute else (other, old)
        if new.is_personal and old.is_personal and verb <= set(statement.terms):
            return True
    if new.value or not about or not about <= set(new.terms):
        return False
    if new.subject & about and not new.subject <= old.subject:  # "my desk phone", "Ann's desk"
        return False
    is_hedged = any(token.word in words("modals") for token in tokenize(new.text))
    if not (
        new.is_change or is_hedged or old.shape is ValueSort.PLACE
    ):  # any verb may move a thing
        return False
    return old.shape in _shapes_in(new, besides=old) or (
        new.is_change and old.shape is ValueSort.OTHER
    )


def relocates(new: StatedFact, old: StatedFact) -> bool:
    """Whether it is like "I moved to the third floor", and ``old`` names another floor."""
    if not (new.is_attribute and old.is_personal and new.event == "relocation"):
        return False
    return new.subject <= set(old.terms) - old.subject and not _value_terms(new) <= set(old.terms)


def _is_of_work(statement: StatedFact) -> bool:
    return statement.is_personal and not statement.subject and term_of("work") in statement.key[1]


def _value_terms(statement: StatedFact) -> frozenset[str]:
    return frozenset(topic_of(statement.value))


def _shapes_in(statement: StatedFact, *, besides: StatedFact) -> set[ValueSort]:
    """The shapes of the words that ``besides`` lacks, and of each phrase that ends the text."""
    known = {token.word for token in tokenize(besides.text)}
    new = [token for token in tokenize(statement.text) if token.word not in known]
    return {shape_of(text) for t in new for text in (t.text, statement.text[t.start :])}
