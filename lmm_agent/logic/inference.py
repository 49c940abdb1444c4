"""Inference under an open world: what cannot be derived is unknown, not false.

``Closure`` is semi-naive Datalog, in which a negated literal must be derived like any other.
``refute`` also runs clauses backwards and splits cases, after SATCHMO (Manthey and Bry, 1988).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lmm_agent.logic.clauses import TESTS, THING, Binding, Clause, Derivation, Literal, Term, passes

MAX_WORK = 300_000
"""How many facts one question may try against the conditions of rules."""

MAX_DEPTH = 100
"""How many suppositions may be open at once."""

Match = tuple[Binding, tuple[Derivation, ...]]


class OutOfWorkError(Exception):
    """The search used up its budget."""


class Budget:
    """Work that several searches share."""

    def __init__(self, work: int = MAX_WORK) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfWorkError


class _Rule(NamedTuple):
    """One way to run a clause. With no ``head``, its body is a contradiction."""

    clause: Clause
    head: Literal | None
    body: tuple[Literal, ...]


def _safe(body: Iterable[Literal], *others: Literal) -> tuple[Literal, ...]:
    """The body with every variable bound before its tests, which come last."""
    plain = [literal for literal in body if literal.predicate not in TESTS]
    tests = [literal for literal in body if literal.predicate in TESTS]
    loose = {v for literal in (*others, *tests) for v in literal.variables}
    loose -= {v for literal in plain for v in literal.variables}
    return (*plain, *(Literal(THING, (variable,)) for variable in sorted(loose)), *tests)


def _rules(clause: Clause, *, backwards: bool) -> Iterator[_Rule]:
    breach = clause.breach
    for at in range(0 if backwards else len(clause.body), len(breach)):
        if (head := breach[at].negated()).predicate not in TESTS:
            rest = (*breach[:at], *breach[at + 1 :])
            body = _safe(rest, head)
            if at >= len(clause.body) or len(body) == len(rest):
                yield _Rule(clause, head, body)
    if backwards:
        yield _Rule(clause, None, _safe(breach))


def _unified(pattern: Literal, fact: Literal, binding: Binding) -> Binding | None:
    found = binding
    for wanted, term in zip(pattern.terms, fact.terms, strict=True):
        if type(wanted) is int:
            if wanted not in found:
                found = {**found, wanted: term}
            elif found[wanted] != term:
                return None
        elif wanted != term:
            return None
    return found


class Closure:
    """All that follows from clauses, each literal by its shallowest derivation.

    Forwards, a literal and its negation may both be held, and nothing more follows from that.
    ``backwards``, the first ``contradiction`` ends the search. ``things`` are further constants.
    """

    def __init__(
        self,
        clauses: Sequence[Clause],
        budget: Budget,
        *,
        backwards: bool = False,
        things: Iterable[Term] = (),
    ) -> None:
        self.known: dict[Literal, Derivation] = {}
        self.contradiction: Derivation | None = None
        self._budget, self._backwards = budget, backwards
        self._trail: list[Literal] = []
        self._done = 0
        self._index: dict[object, list[Derivation]] = defaultdict(list)
        self._watching: dict[object, list[tuple[_Rule, int]]] = defaultdict(list)
        named = (t for c in clauses for literal in (*c.body, *c.heads) for t in literal.terms)
        self._things = [t for t in dict.fromkeys((*named, *things)) if type(t) is not int] or [""]
        for rule in (rule for clause in clauses for rule in _rules(clause, backwards=backwards)):
            watched = [at for at, w in enumerate(rule.body) if w.predicate not in (THING, *TESTS)]
            for at in watched:
                self._watching[rule.body[at].predicate, rule.body[at].is_positive].append(
                    (rule, at)
                )
            if not watched:
                self._fire(rule, self._join(rule.body, {}))
        self._propagate()

    def matches(self, literals: Sequence[Literal]) -> Iterator[Match]:
        """Each way in which all the literals hold."""
        return self._join(_safe(literals), {})

    def assume(self, derivation: Derivation) -> int:
        """Add a literal and all that follows. The result is for ``retract``."""
        mark = len(self._trail)
        self._add(derivation)
        self._propagate()
        return mark

    def retract(self, mark: int) -> None:
        while len(self._trail) > mark:
            literal = self._trail.pop()
            del self.known[literal]
            for key in _keys(literal):
                self._index[key].pop()
        self._done, self.contradiction = mark, None

    def _add(self, derivation: Derivation) -> None:
        if (literal := derivation.literal) is None:
            self.contradiction = self.contradiction or derivation
        elif literal not in self.known:
            self.known[literal] = derivation
            self._trail.append(literal)
            for key in _keys(literal):
                self._index[key].append(derivation)
            if self._backwards and (opposite := self.known.get(literal.negated())):
                rests_on = opposite.suppositions | derivation.suppositions
                self._add(Derivation(None, "clash", (opposite, derivation), suppositions=rests_on))

    def _propagate(self) -> None:
        while self._done < len(self._trail) and self.contradiction is None:
            fact = self._trail[self._done]
            self._done += 1
            watching = self._watching.get((fact.predicate, fact.is_positive), ())
            self._budget.spend(1 + len(watching))
            for rule, at in watching:
                if (binding := _unified(rule.body[at], fact, {})) is not None:
                    self._fire(rule, self._join(rule.body, binding))

    def _fire(self, rule: _Rule, matches: Iterable[Match]) -> None:
        for binding, premises in list(matches):
            head = rule.head and rule.head.bound(binding)
            if head not in self.known:
                rests_on = frozenset().union(*(premise.suppositions for premise in premises))
                self._add(Derivation(head, "applied", premises, rule.clause, binding, rests_on))

    def _join(self, body: Sequence[Literal], binding: Binding) -> Iterator[Match]:
        if not body:
            yield binding, ()
            return
        wanted, rest = body[0].bound(binding), body[1:]
        if wanted.predicate in TESTS:
            if passes(wanted):
                yield from self._join(rest, binding)
        elif wanted.predicate == THING:
            things = self._things if type(wanted.terms[0]) is int else wanted.terms
            self._budget.spend(len(things))
            for thing in things:
                yield from self._join(
                    rest, _unified(wanted, Literal(THING, (thing,)), binding) or binding
                )
        else:
            candidates = min((self._index.get(key, ()) for key in _keys(wanted)), key=len)
            self._budget.spend(1 + len(candidates))
            for fact in candidates:
                assert fact.literal is not None
                if (wider := _unified(wanted, fact.literal, binding)) is not None:
                    for whole, premises in self._join(rest, wider):
                        yield whole, (fact, *premises)


def _keys(literal: Literal) -> list[object]:
    predicate, terms, sign = literal
    given = [(predicate, sign, at, term) for at, term in enumerate(terms) if type(term) is not int]
    return [(predicate, sign), *given]


def refute(clauses: Sequence[Clause], budget: Budget) -> Derivation | None:
    """A contradiction among the clauses, or None if they can all be true."""
    choices = []
    for clause in clauses:
        needed = [lit for lit in clause.breach if lit.is_positive or lit.predicate in TESTS]
        options = [lit.negated() for lit in clause.breach if lit not in needed]
        if options:
            choices.append((_safe(needed, *options), options))
    return _split(Closure(clauses, budget, backwards=True), choices, 0)


def _split(
    closure: Closure, choices: Sequence[tuple[Sequence[Literal], Sequence[Literal]]], depth: int
) -> Derivation | None:
    """Suppose what an unmet clause offers. If that fails, its negation is proved."""
    if depth > MAX_DEPTH:
        raise OutOfWorkError
    while closure.contradiction is None:
        if (literal := _undecided(closure, choices)) is None:
            return None
        supposed = Derivation(literal, "supposed", suppositions=frozenset({literal}))
        mark = closure.assume(supposed)
        found = _split(closure, choices, depth + 1)
        if found is None or literal not in found.suppositions:
            return found
        closure.retract(mark)
        rests_on = found.suppositions - {literal}
        closure.assume(
            Derivation(literal.negated(), "refuted", (supposed, found), suppositions=rests_on)
        )
    return closure.contradiction


def _undecided(
    closure: Closure, choices: Sequence[tuple[Sequence[Literal], Sequence[Literal]]]
) -> Literal | None:
    for needed, options in choices:
        for binding, _ in closure.matches(needed):
            ground = [option.bound(binding) for option in options]
            if not any(option in closure.known for option in ground):
                for option in ground:
                    if option.negated() not in closure.known:
                        return option
    return None
