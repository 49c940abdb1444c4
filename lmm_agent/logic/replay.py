"""Checks a derivation step by step, with none of the code that searched for it."""

from __future__ import annotations

from collections.abc import Collection

from lmm_agent.logic.clauses import TESTS, Clause, Derivation, Literal, in_order, passes


def is_valid(conclusion: Derivation, clauses: Collection[Clause]) -> bool:
    """Whether every step follows from these clauses, and no supposition is left open."""
    open_in: dict[Derivation, set[Literal | None]] = {}
    for step in in_order(conclusion):
        if not _follows(step, clauses):
            return False
        open_in[step] = set().union(*(open_in[premise] for premise in step.premises))
        if step.kind == "supposed":
            open_in[step].add(step.literal)
        elif step.kind == "refuted":
            open_in[step].discard(step.premises[0].literal)
    return not open_in[conclusion]


def _follows(step: Derivation, clauses: Collection[Clause]) -> bool:
    given = [premise.literal for premise in step.premises]
    if step.kind == "supposed":
        return step.literal is not None
    if step.kind == "clash":
        return len(given) == 2 and given[0] is not None and given[1] == given[0].negated()
    if step.kind == "refuted":
        is_reductio = step.premises[0].kind == "supposed" and given[1:] == [None]
        return is_reductio and step.literal is not None and given[0] == step.literal.negated()
    if step.clause is None or step.clause not in clauses:
        return False
    if step.literal is not None:
        given.append(step.literal.negated())
    breach = (literal.bound(step.binding or {}) for literal in step.clause.breach)
    return all(passes(part) if part.predicate in TESTS else part in given for part in breach)
