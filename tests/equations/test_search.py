"""What the search finds, with and without noise, and what it spends."""

import numpy as np
import pytest
import sympy

from lmm_agent import SymbolicRegressor
from lmm_agent.equations.search import QUICK, search

SYMBOLS = x0, x1, x2 = sympy.symbols("x:3")


def observe(law, rows, seed=0, columns=None):
    used = SYMBOLS[: columns or len(law.free_symbols)]
    x = np.random.default_rng(seed).uniform(0.5, 4, (rows, len(used)))
    return x, sympy.lambdify(used, law)(*x.T)


def noisy(y, share):
    return y * (1 + share * np.random.default_rng(1).normal(size=len(y)))


def size(expression):
    return len(list(sympy.preorder_traversal(expression)))


@pytest.mark.parametrize(
    "text",
    [
        "1.7*x0**0.31*x1**0.64",
        "x0*(1 + x1)**x2",
        "(x0 - x1)/log(x0/x1)",
        "x0*log(x1) - 9.3*x2",
        "sqrt(x0**2 + 3*x1*x2)",
        "0.8*x0/(1.9 + x0 + x0**2/14)",
        "21 + 64*exp(-0.83*x0)",
        "11.5 + 8.3*sin(7.2*x0 - 1.9)",
        "950/(1 + 240*exp(-2.6*x0))",
        "3.1*exp(-0.6*x0)*cos(5.7*x0 + 0.4)",
        "x0*tanh(0.7*x1/x2)",
    ],
)
def test_exact_data_gives_the_law(text):
    law = sympy.sympify(text)
    model = SymbolicRegressor().fit(*observe(law, 100))
    x, y = observe(law, 100, seed=5)
    assert model.predict(x) == pytest.approx(y, rel=1e-7)
    assert size(model.expression_) <= size(law) + 4


@pytest.mark.parametrize(
    "text", ["x0/(4*pi*x1**2)", "2*x0**(2/3)/3", "4.7*x0/(x0 + 2.31)", "0.37*2**x0 + 1.234"]
)
def test_constants_come_out_as_a_person_would_write_them(text):
    law = sympy.sympify(text)
    assert SymbolicRegressor().fit(*observe(law, 50)).expression_ == law


def test_noise_and_an_idle_column_leave_the_short_law():
    x, y = observe(7.3 * x0 ** sympy.Rational(3, 2) / x1, 100, columns=3)
    found = SymbolicRegressor(budget=8_000).fit(x, noisy(y, 0.03)).expression_
    assert float(found * x1 / x0 ** sympy.Rational(3, 2)) == pytest.approx(7.3, rel=0.01)


def test_even_noise_on_values_that_cross_zero():
    x = np.linspace(-3, 3, 40)
    found = SymbolicRegressor().fit(x, 2.6 * x + np.random.default_rng(2).normal(size=40))
    assert float(found.expression_ / x0) == pytest.approx(2.6, rel=0.1)


@pytest.mark.parametrize(("rows", "columns", "mean"), [(100, 2, 0), (8, 3, 5)])
def test_pure_noise_gives_its_mean(rows, columns, mean):
    random = np.random.default_rng(3)
    x, y = random.uniform(1, 5, (rows, columns)), random.normal(mean, 1, rows)
    assert float(SymbolicRegressor().fit(x, y).expression_) == pytest.approx(y.mean())


@pytest.mark.parametrize("budget", [300, 3_000])
def test_the_budget_bounds_the_work(budget):
    x, y = observe(abs(x0 - 2) * x1, 60)
    assert budget <= search(x, y, budget=budget).evaluations <= 2 * budget + 500


def test_every_row_of_a_long_table_sharpens_the_constants():
    x, y = observe(7.31 * x0, 50_000)
    found = SymbolicRegressor(budget=1_000).fit(x, noisy(y, 0.05)).expression_
    assert float(found / x0) == pytest.approx(7.31, rel=6e-4)


def test_the_formula_has_a_value_on_rows_that_no_sample_held():
    x, y = observe(sympy.sqrt(x0), 50_000)
    x[12_345] = -1
    assert np.isfinite(search(x, y, budget=1_000).best.evaluate(x)).all()


def test_a_quick_search_fits_a_wave_in_a_handful_of_evaluations():
    x = np.arange(20.0)
    y = noisy(100 + 5 * np.sin(x), 0.002)
    result = search(x, y, budget=QUICK)
    assert "sin(" in str(result.best)
    assert result.best.evaluate(x) == pytest.approx(y, abs=1)
    assert result.evaluations <= QUICK


@pytest.mark.parametrize("rows", [1, 2])
def test_the_engine_takes_any_number_of_rows(rows):
    assert str(search(range(rows), [4.0] * rows).best) == "4"


def test_a_wave_in_step_with_the_rows_is_not_fitted_to_rounding_error():
    y = np.array([4.0, 2, 5, 3, 3, 2, 5])
    front = SymbolicRegressor(budget=QUICK).fit(np.arange(7.0)[:, None], y).front_
    assert max(abs(n) for found in front for n in found.expression.atoms(sympy.Number)) < 1e6
