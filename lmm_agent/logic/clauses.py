"""Function-free clauses with explicit negation and comparisons, and derivations from them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias
from typing import Literal as OneOf

End: TypeAlias = tuple[Any, int]
"""A number, and 1 for "just over" it or -1 for "just under"."""


class QuantityRange(NamedTuple):
    """The numbers from ``low`` to ``high``, in the base unit of a ``measure`` such as "mass"."""

    low: End
    high: End
    measure: str = ""


Term: TypeAlias = int | str | QuantityRange
"""A variable's number, a constant's key, or an amount."""

Binding: TypeAlias = Mapping[int, Term]


class Predicate(NamedTuple):
    """A word with the ``roles`` that its terms fill, such as ("object", "subject")."""

    word: str
    roles: tuple[str, ...] = ()
    modal: str = ""


THING = Predicate("thing", ("any",))
"""Holds of every constant, so that it binds a variable which nothing else does."""

WITHIN = Predicate("within", ("amount", "bound"))
OVERLAPS = Predicate("overlaps", ("amount", "bound"))
TESTS = (WITHIN, OVERLAPS)
"""These are computed, never derived."""


class Literal(NamedTuple):
    predicate: Predicate
    terms: tuple[Term, ...] = ()
    is_positive: bool = True

    def negated(self) -> Literal:
        return Literal(self.predicate, self.terms, not self.is_positive)

    def bound(self, binding: Binding) -> Literal:
        terms = tuple([binding.get(t, t) if type(t) is int else t for t in self.terms])
        return Literal(self.predicate, terms, self.is_positive)

    @property
    def variables(self) -> set[int]:
        return {term for term in self.terms if type(term) is int}


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    """If all of the ``body`` holds, so does one of the ``heads``. ``source`` is who says so."""

    body: tuple[Literal, ...]
    heads: tuple[Literal, ...]
    source: Any = None

    @property
    def breach(self) -> tuple[Literal, ...]:
        """The literals that cannot all hold."""
        return (*self.body, *(head.negated() for head in self.heads))


@dataclass(frozen=True, slots=True, eq=False)
class Derivation:
    """How a ``literal`` follows, or a contradiction if that is None.

    "applied" is an instance of ``clause`` under ``binding``. "clash" joins a literal and its
    negation. "refuted" has for its premises a "supposed" literal and the contradiction it led to.
    ``suppositions`` are those on which it still rests.
    """

    literal: Literal | None
    kind: OneOf["applied", "clash", "supposed", "refuted"]
    premises: tuple[Derivation, ...] = ()
    clause: Clause | None = None
    binding: Binding | None = None
    suppositions: frozenset[Literal] = frozenset()


def in_order(*conclusions: Derivation) -> Iterator[Derivation]:
    """Every step once, each after its premises."""
    seen: set[Derivation] = set()
    stack = [(step, False) for step in reversed(conclusions)]
    while stack:
        step, is_ready = stack.pop()
        if is_ready:
            yield step
        elif step not in seen:
            seen.add(step)
            stack += [(step, True), *((premise, False) for premise in reversed(step.premises))]


def passes(test: Literal) -> bool:
    """Whether a comparison is known to hold. Across measures, neither it nor its negation is."""
    amount, bound = test.terms
    if not (isinstance(amount, QuantityRange) and isinstance(bound, QuantityRange)):
        return False
    if amount.measure != bound.measure:
        return False
    is_apart = amount.high < bound.low or bound.high < amount.low
    if not test.is_positive:
        return is_apart
    return (
        not is_apart
        if test.predicate == OVERLAPS
        else bound.low <= amount.low and amount.high <= bound.high
    )
