"""What follows from the meaning of words alone, as clauses for the predicates that are in use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

from lmm_agent.logic.clauses import Clause, Literal, Predicate
from lmm_agent.reasoning.constants import known_words

MEANING = "meaning"
"""The source of these clauses."""

IN = Predicate("be", ("in", "subject"))
_ASKED_ROLES = {"where": ("in", "at", "on"), "how": ("for", "with", "by", "amount", "object")}
_MOST_ROLES = 5


def background(predicates: Iterable[Predicate]) -> Iterator[Clause]:
    by_word: dict[tuple[str, str], list[Predicate]] = defaultdict(list)
    used = dict.fromkeys(predicates)
    if any(p.word in known_words("locating") and "in" in p.roles for p in used):
        used[IN] = None
    for predicate in used:
        by_word[predicate.word, predicate.modal].append(predicate)
    for predicate in used:
        for word in _wider_words(predicate):
            for wider in by_word.get((word, predicate.modal), ()):
                yield from _weakenings(predicate, wider)
        if predicate == IN or predicate.roles == ("is", "than"):
            yield from _ordering(predicate)
        if "in" in predicate.roles and predicate != IN and IN in used and not predicate.modal:
            yield _widening(predicate)
        if (
            predicate.word in known_words("locating")
            and "in" in predicate.roles
            and not predicate.modal
        ):
            placed = "object" if "object" in predicate.roles else "subject"
            terms = tuple(predicate.roles.index(role) for role in ("in", placed))
            yield Clause((_general(predicate),), (Literal(IN, terms),), MEANING)


def _general(predicate: Predicate) -> Literal:
    return Literal(predicate, tuple(range(len(predicate.roles))))


def _widening(predicate: Predicate) -> Clause:
    """What is kept in a room is kept in the wing that the room is in."""
    own, place, whole = _general(predicate), predicate.roles.index("in"), len(predicate.roles)
    wider = Literal(predicate, tuple(whole if term == place else term for term in own.terms))
    return Clause((own, Literal(IN, (whole, place))), (wider,), MEANING)


def _wider_words(predicate: Predicate) -> list[str]:
    """A folk song is a song."""
    words = predicate.word.split()
    is_noun = "is" in predicate.roles and "than" not in predicate.roles
    return [" ".join(words[at:]) for at in range(len(words) if is_noun else 1)]


def _weakenings(narrow: Predicate, wide: Predicate) -> Iterator[Clause]:
    """Who was hired by Bo in 2020 was hired in 2020."""
    if narrow == wide or not len(wide.roles) <= len(narrow.roles) <= _MOST_ROLES:
        return
    for places in permutations(range(len(narrow.roles)), len(wide.roles)):
        if all(
            _covers(role, narrow.roles[at]) for role, at in zip(wide.roles, places, strict=True)
        ):
            yield Clause((_general(narrow),), (Literal(wide, places),), MEANING)


def _covers(wide: str, narrow: str) -> bool:
    wide, narrow = wide.rstrip("'"), narrow.rstrip("'")
    return wide == narrow or narrow in _ASKED_ROLES.get(wide, ())


def _ordering(predicate: Predicate) -> Iterator[Clause]:
    """ "In" and "older than" are transitive, and nothing is older than what is older than it."""
    first, second, whole = (Literal(predicate, terms) for terms in ((0, 1), (1, 2), (0, 2)))
    yield Clause((first, second), (whole,), MEANING)
    if predicate != IN:
        yield Clause((first,), (Literal(predicate, (1, 0), False),), MEANING)
