"""The engine on random clauses, against clingo."""

from dataclasses import replace

import clingo
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from lmm_agent.logic.clauses import Clause, Derivation, Literal, Predicate, in_order
from lmm_agent.logic.inference import Budget, Closure, OutOfWorkError, refute
from lmm_agent.logic.replay import is_valid

THINGS = ("ann", "bo")
RED, BIG, KIND = (Predicate(word, ("is",)) for word in ("red", "big", "kind"))
LIKES = Predicate("likes", ("subject", "object"))


def literals(terms):
    def about(predicate):
        filled = st.tuples(*[st.sampled_from(terms)] * len(predicate.roles))
        return st.builds(Literal, st.just(predicate), filled, st.booleans())

    return st.sampled_from([RED, BIG, KIND, LIKES]).flatmap(about)


def theories(most_heads):
    some = literals([*THINGS, 0, 0, 1])
    rule = st.builds(
        Clause,
        st.lists(some, max_size=2).map(tuple),
        st.lists(some, min_size=1, max_size=most_heads).map(tuple),
    )
    names = [Clause((), (Literal(Predicate("named", ("is",)), (thing,)),)) for thing in THINGS]
    return st.lists(rule, min_size=3, max_size=7).map(lambda rules: [*names, *rules])


def atom(literal, prefix=""):
    terms = (f"X{term}" if isinstance(term, int) else term for term in literal.terms)
    return f"{prefix}{literal.predicate.word}({','.join(terms)})"


def answer_set(rules):
    """The atoms of one of clingo's models, or None. Every variable ranges over the things."""
    control = clingo.Control(["--warn=none"])
    program = "".join(f"{rule}, thing(X0), thing(X1)." for rule in rules)
    control.add(f"thing({';'.join(THINGS)}). {program}")
    control.ground()
    with control.solve(yield_=True) as models:
        return next(({str(s) for s in model.symbols(atoms=True)} for model in models), None)


@seed(14)
@settings(max_examples=120, deadline=None, database=None)
@given(theories(most_heads=2))
def test_refutation_agrees_with_clingo_and_replays(clauses):
    free = ["{red(X0); big(X0); kind(X0); named(X0); likes(X0, X1)} :- #true"]
    breaches = [
        ":- " + ", ".join(atom(x, "" if x.is_positive else "not ") for x in clause.breach)
        for clause in clauses
    ]
    proof = refute(clauses, Budget())
    assert (proof is None) == (answer_set(free + breaches) is not None)
    assert proof is None or (proof.literal is None and is_valid(proof, clauses))


@seed(14)
@settings(max_examples=120, deadline=None, database=None)
@given(theories(most_heads=1))
def test_the_closure_agrees_with_clingo_and_replays(clauses):
    def signed(literal):
        return atom(literal, "" if literal.is_positive else "non_")

    rules = [
        f"{signed(c.heads[0])} :- {', '.join(['#true', *map(signed, c.body)])}" for c in clauses
    ]
    closure = Closure(clauses, Budget())
    assert set(map(signed, closure.known)) == answer_set(rules) - {f"thing({t})" for t in THINGS}
    assert all(is_valid(proof, clauses) for proof in closure.known.values())


def chain():
    fact = Clause((), (Literal(RED, ("ann",)),))
    rule = Clause((Literal(RED, (0,)),), (Literal(BIG, (0,)),))
    return [fact, rule], Closure([fact, rule], Budget()).known[Literal(BIG, ("ann",))]


def test_replay_rejects_a_step_that_does_not_follow():
    clauses, proof = chain()
    assert len(list(in_order(proof))) == 2
    supposed = Derivation(Literal(RED, ("ann",)), "supposed")
    assert not is_valid(replace(proof, literal=Literal(BIG, ("bo",))), clauses)
    assert not is_valid(replace(proof, premises=()), clauses)
    assert not is_valid(replace(proof, premises=(supposed,)), clauses)
    assert not is_valid(proof, clauses[:1])


def test_the_budget_ends_a_search():
    links = [Clause((), (Literal(LIKES, (f"p{n}", f"p{n + 1}")),)) for n in range(400)]
    onward = Clause((Literal(LIKES, (0, 1)), Literal(LIKES, (1, 2))), (Literal(LIKES, (0, 2)),))
    with pytest.raises(OutOfWorkError):
        Closure([*links, onward], Budget(20_000))
