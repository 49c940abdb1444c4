"""Trees, their algebra and their derivatives, against sympy and finite differences."""

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lmm_agent.equations.fitting import Tape
from lmm_agent.equations.formula import add, call, column, constant, mul, number, power, to_text
from lmm_agent.equations.presenting import from_sympy, to_sympy
from lmm_agent.equations.rewriting import rewritings, without_spare_constants

NAMES = ("a", "b")
X = np.random.default_rng(0).uniform(0.5, 2, (6, 2))
LEAVES = st.sampled_from([column(0), column(1), constant(1.7), constant(-2.3), number(2)])


def branches(below):
    return st.one_of(
        st.builds(add, below, below),
        st.builds(mul, below, below),
        st.builds(power, below, st.sampled_from([-2, -1, 0.5, 2, constant(1.3)])),
        st.builds(call, st.sampled_from(["exp", "log", "sin", "cos", "tanh", "atan"]), below),
    )


FORMULAS = st.recursive(LEAVES, branches, max_leaves=8)
QUICKLY = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def tame_values(formula):
    assume(all((np.abs(node.evaluate(X)) < 100).all() for node in formula.nodes()))
    return pytest.approx(formula.evaluate(X), rel=1e-6, abs=1e-9)


@QUICKLY
@given(FORMULAS)
def test_text_and_sympy_mean_what_is_evaluated(formula):
    expected = tame_values(formula)
    expression = to_sympy(formula, NAMES)
    assert from_sympy(expression, NAMES).evaluate(X) == expected
    for shown in (expression, sympy.sympify(to_text(formula, NAMES, digits=17))):
        assert sympy.lambdify(NAMES, shown)(*X.T) + np.zeros(len(X)) == expected


@QUICKLY
@given(FORMULAS)
def test_rewriting_keeps_the_value(formula):
    expected = tame_values(formula)
    for rewritten in (without_spare_constants(formula), *rewritings(formula)):
        values = rewritten.evaluate(X)
        assert np.isnan(values).any() or values == expected  # a rule may leave the domain


@QUICKLY
@given(FORMULAS)
def test_derivatives_match_finite_differences(formula):
    tame_values(formula)
    with np.errstate(all="ignore"):
        tape = Tape(formula, X)
        slopes = tape.sensitivities(tape.run(tape.constants), np.ones(len(X)))
    for slope, step in zip(slopes, np.eye(len(slopes)) * 1e-6, strict=True):
        change = tape.run(tape.constants + step)[0] - tape.run(tape.constants - step)[0]
        assert slope == pytest.approx(change / 2e-6, rel=1e-4, abs=1e-6)
