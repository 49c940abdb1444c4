"""Records over time, and small samples."""

import numpy as np
import pytest
import sympy
from scipy.signal import lfilter

from lmm_agent import SymbolicRegressor

x0 = sympy.Symbol("x0")


def periods(model):
    return sorted(
        2 * np.pi / abs(float(w.args[0].diff(x0)))
        for w in model.expression_.atoms(sympy.sin, sympy.cos)
    )


def test_a_fast_cycle_is_found_on_a_trend_and_drift_buys_no_slow_wave():
    years = 1970 + np.arange(600) / 12
    drift = lfilter([1], [1, -0.85], np.random.default_rng(0).normal(0, 0.2, 600))
    y = 50 + 0.8 * (years - 1970) + 3 * np.sin(2 * np.pi * years + 0.7) + drift
    model = SymbolicRegressor(budget=4_000).fit(years, y)
    assert periods(model) == pytest.approx([1], rel=1e-3)
    assert model.predict([2040.25]) == pytest.approx(106.2 + 3 * np.cos(0.7), abs=1.5)


def test_two_exact_cycles_of_any_period():
    t = np.random.default_rng(0).uniform(0, 300, 250)
    model = SymbolicRegressor().fit(t, 4 + 2 * np.sin(t * 2.3 + 0.4) + np.sin(t * 0.81 + 2) / 3)
    assert periods(model) == pytest.approx([2 * np.pi / 2.3, 2 * np.pi / 0.81])


def test_growth_gets_one_formula_wherever_the_calendar_starts():
    steps = np.arange(0, 120, 5.0)
    y = 640 / (1 + np.exp(-0.07 * (steps - 75))) * np.random.default_rng(0).normal(1, 0.02, 24)
    forecasts = []
    for first in (0, 37, 1880):
        model = SymbolicRegressor(budget=6_000).fit(first + steps, y)
        forecasts.append(model.predict([first + 300])[0])
        printed = sympy.lambdify(x0, model.expression_)(first + steps)
        assert printed == pytest.approx(model.predict(first + steps))
    assert forecasts == pytest.approx([forecasts[0]] * 3, rel=1e-3)
    assert forecasts[0] == pytest.approx(640, rel=0.05)


@pytest.mark.parametrize(("low", "high", "power"), [(0, 3, 2), (280, 340, 4)])
def test_a_zero_that_means_something_is_kept(low, high, power):
    x = np.linspace(low, high, 60)
    y = 4.9 * x**power * np.random.default_rng(0).normal(1, 0.01, 60)
    assert str(SymbolicRegressor(budget=2_000).fit(x, y).form_) == f"c0*x0**{power}"


def test_scattered_rows_get_no_fast_wave_by_chance():
    random = np.random.default_rng(4)
    x = random.uniform(0, 2, 30).round(3)
    model = SymbolicRegressor(budget=6_000).fit(x, 40 * x + random.normal(0, 15, 30))
    assert str(model.form_) == "c0*x0"


def test_held_out_rows_let_a_small_sample_show_a_bend():
    def law(x):
        return 950 / (1 + 40 * np.exp(-1.6 * x))

    random = np.random.default_rng(21)
    x = random.uniform(0.5, 5, 16)
    model = SymbolicRegressor(budget=15_000).fit(x, law(x) * random.normal(1, 0.05, 16))
    assert model.predict(x) == pytest.approx(law(x), rel=0.2)
