"""Differential equations from trajectories, as a user meets them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.integrate import solve_ivp
from sklearn.base import clone

from lmm_agent import DynamicsRegressor, LmmError
from lmm_agent.equations.regressor import DroppedRowsWarning

STATES = x0, x1 = sympy.symbols("x:2")
T = np.linspace(0, 12, 300)
SWING = [x1, -0.3 * x1 - 2.5 * sympy.sin(x0)]
SPREAD = [-0.9 * x0 * x1, 0.9 * x0 * x1 - 0.25 * x1]


def run(sides, start, t=T):
    rates = sympy.lambdify([STATES[: len(sides)]], sides)
    return solve_ivp(lambda _, x: rates(x), t[[0, -1]], start, t_eval=t, rtol=1e-10, atol=1e-12).y.T


def assert_same(found, sides, tolerance):
    for side, truth in zip(found, sides, strict=True):
        terms, true = (sympy.expand(each).as_coefficients_dict() for each in (side, truth))
        assert {term: float(scale) for term, scale in terms.items()} == pytest.approx(
            {term: float(scale) for term, scale in true.items()}, rel=tolerance
        )


@pytest.mark.parametrize(("sides", "start"), [(SWING, [2.5, 0]), (SPREAD, [1.5, 0.05])])
def test_a_clean_trajectory_gives_its_equations_and_they_carry_over(sides, start):
    model = DynamicsRegressor().fit(run(sides, start), T)
    assert_same(model.expressions_, sides, 1e-5)
    assert model.scores_ == pytest.approx([1, 1])
    assert model.simulate([1, 0.5], T) == pytest.approx(run(sides, [1, 0.5]), abs=1e-4)


def test_noise_leaves_the_terms_and_gives_the_constants_errors():
    states = run(SWING, [2.5, 0]) + np.random.default_rng(0).normal(0, 0.02, (300, 2))
    model = DynamicsRegressor(budget=500).fit(states, T[1])
    assert_same(model.expressions_, SWING, 0.03)
    assert str(model.forms_[1]) == "c0*sin(x0) + c1*x1"
    for constant, truth in zip(model.constants_, (-2.5, -0.3), strict=True):
        assert abs(constant.value - truth) < 3 * constant.error < 0.03


def test_a_saturating_rate_at_uneven_times():
    t = np.sort(np.random.default_rng(0).uniform(0, 8, 150))
    model = DynamicsRegressor(budget=500).fit(run([-2 * x0 / (1.5 + x0)], [9], t), t)
    assert model.predict([0, 1.5, 1e6])[:, 0] == pytest.approx([0, -1, -2], abs=1e-3)


def test_several_frames_with_names_gaps_and_a_column_that_stays():
    frames = [
        pd.DataFrame(run(SPREAD, start), columns=["well", "ill"]).assign(beds=7.0)
        for start in ([1.5, 0.05], [0.8, 0.4])
    ]
    frames[1] = frames[1][["beds", "ill", "well"]].copy()
    frames[1].iloc[40, 1] = np.nan
    with pytest.warns(DroppedRowsWarning):
        model = pickle.loads(pickle.dumps(clone(DynamicsRegressor()).fit(frames, T)))
    renamed = [side.subs({"well": x0, "ill": x1}) for side in model.expressions_]
    assert_same(renamed[:2], SPREAD, 1e-5)
    assert renamed[2] == 0
    path = model.simulate({"ill": 0.4, "beds": 7, "well": 0.8}, T)
    assert path[:, :2] == pytest.approx(run(SPREAD, [0.8, 0.4]), abs=1e-4)


def test_a_long_record_is_thinned():
    t = np.linspace(0, 5, 50_000)
    assert_same(DynamicsRegressor().fit(3 * np.exp(-0.7 * t), t).expressions_, [-0.7 * x0], 1e-6)


def test_a_solution_that_blows_up_is_refused():
    t = np.linspace(0, 0.8, 100)
    model = DynamicsRegressor().fit(1 / (1 - t), t)
    with pytest.raises(LmmError, match=r"solution (stops|does not reach)"):
        model.simulate([1], [0, 2])
    with pytest.raises(LmmError, match="one number for each of x0"):
        model.simulate([1, 2], t)
    with pytest.raises(LmmError, match="only rise or only fall"):
        model.simulate([1], [0, 0.2, 0.1])


@pytest.mark.parametrize(
    ("x", "t", "message"),
    [
        (np.ones((10, 2)), T[:10], "at least 16"),
        (np.ones((300, 2)), T[1:], "300 rows but t has 299"),
        (np.ones((300, 2)), T.round(), "Two rows have the time 0"),
        (np.ones((300, 13)), T, "12 states"),
        ([np.ones((300, 2))] * 2, [T] * 3, "2 trajectories but t has 3"),
        (np.ones((300, 2)), ["noon"] * 300, "t holds 'noon'"),
    ],
)
def test_bad_input_is_named(x, t, message):
    with pytest.raises(LmmError, match=message):
        DynamicsRegressor().fit(x, t)
