"""The regressor as a user meets it: names, odd data, bad input and scikit-learn."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from sklearn.base import clone, is_regressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lmm_agent import LmmError, SymbolicRegressor
from lmm_agent.equations.regressor import DroppedRowsWarning

X = np.random.default_rng(0).uniform(1, 5, (60, 2))
Y = 3 * X[:, 0] / X[:, 1]
x0, x1 = sympy.symbols("x0 x1")


@pytest.mark.parametrize(
    "names", [("N", "exec"), ("temp_Annual_%", "E"), ("lambda", "a b"), ("x1", "x0"), ("1/0", "π")]
)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_names_are_only_labels(frame, names):
    table = frame(dict(zip(names, X.T, strict=True)))
    model = SymbolicRegressor().fit(table, Y)
    top, bottom = map(sympy.Symbol, names)
    assert model.expression_ == 3 * top / bottom
    assert tuple(model.feature_names_in_) == tuple(table.columns) == names
    assert model.predict(table) == pytest.approx(Y)


def test_predict_finds_columns_by_name_and_names_a_missing_one():
    table = pd.DataFrame(X, columns=["a b", "c"])
    model = SymbolicRegressor().fit(table, Y)
    assert model.predict(table[["c", "a b"]].assign(note="text")) == pytest.approx(Y)
    assert model.predict(X) == pytest.approx(Y)
    with pytest.raises(LmmError, match=r'no column "a b".*"a_b"'):
        model.predict(table.rename(columns={"a b": "a_b"}))
    with pytest.raises(LmmError, match="1 columns, but the fit had 2"):
        model.predict(X[:, :1])
    assert not hasattr(model.fit(X, Y), "feature_names_in_")


def test_an_exponential_that_spans_43_decades():
    x = np.linspace(0, 100, 100)
    assert SymbolicRegressor().fit(x, np.exp(x)).expression_ == sympy.exp(x0)


@pytest.mark.parametrize("scale", [6.02e23, 1.6e-19, -1e200, 1e-200])
def test_the_scale_of_the_target_does_not_matter(scale):
    model = SymbolicRegressor().fit(X, scale * Y)
    assert float(model.expression_ * x1 / x0) == pytest.approx(3 * scale, rel=1e-9, abs=0)
    assert model.score(X, scale * Y) == pytest.approx(1)


def test_integers_do_not_overflow():
    x = np.arange(1, 30, dtype=np.int32) * 100_000
    assert SymbolicRegressor().fit(x, x.astype(float) ** 3).expression_ == x0**3


@pytest.mark.parametrize("value", [1.0, 0.0, -0.1])
def test_a_constant_target_gives_the_constant(value):
    model = SymbolicRegressor().fit(X, np.full(len(X), value))
    assert float(model.expression_) == value
    assert model.predict(X).tolist() == [value] * len(X)
    assert model.score(X, np.full(len(X), value)) == 1


def test_constant_columns_are_reported_and_not_used():
    model = SymbolicRegressor().fit(pd.DataFrame({"g": 9.81, "t": X[:, 0]}), 4.905 * X[:, 0] ** 2)
    assert model.constant_columns_ == ("g",)
    assert model.expression_ == 4.905 * sympy.Symbol("t") ** 2
    assert float(SymbolicRegressor().fit(np.ones((60, 2)), Y).expression_) == pytest.approx(
        Y.mean()
    )


def test_incomplete_rows_are_dropped_and_reported():
    table, y = pd.DataFrame(X, columns=["a", "b"]).astype(object), Y.copy()
    table.iloc[3, 0], table.iloc[5, 1], table.iloc[6, 1], y[9] = None, pd.NA, np.inf, np.nan
    with pytest.warns(DroppedRowsWarning, match="Dropped 4 of 60 rows"):
        model = SymbolicRegressor().fit(table, y)
    assert model.dropped_rows_ == (3, 5, 6, 9)
    assert str(model.expression_) == "3*a/b"
    assert np.isnan(model.predict(table)[3])
    assert model.score(table, y) == pytest.approx(1)


def test_no_operator_is_protected():
    tiny = X * 1e-6
    model = SymbolicRegressor().fit(tiny, np.sqrt(tiny[:, 0]) / tiny[:, 1])
    assert model.expression_ == sympy.sqrt(x0) / x1
    np.testing.assert_allclose(model.predict([[4, 1e-9], [4, 0], [-4, 1]]), [2e9, np.inf, np.nan])


def test_the_front_trades_size_for_error_and_prints_what_is_predicted():
    y = np.sin(3 * X[:, 0]) + X[:, 1] + np.random.default_rng(1).normal(0, 0.05, 60)
    model = SymbolicRegressor(budget=4_000).fit(X, y)
    sizes, errors = [e.size for e in model.front_], [e.error for e in model.front_]
    assert len(sizes) > 2
    assert sizes == sorted(set(sizes))
    assert errors == sorted(set(errors), reverse=True)
    assert model.expression_ in [entry.expression for entry in model.front_]
    assert sympy.lambdify([x0, x1], model.expression_)(*X.T) == pytest.approx(model.predict(X))
    for entry in model.front_:
        values = sympy.lambdify([x0, x1], entry.expression)(*X.T)
        assert np.sqrt(np.mean((values - y) ** 2)) == pytest.approx(entry.error)


REPEAT = """
import numpy as np
from lmm_agent.equations.search import search
random = np.random.default_rng(0)
x = random.uniform(1, 5, 40)
print(repr(search(x, np.abs(x - 2) + random.normal(0, 0.01, 40), budget=14_000)))
"""


def test_every_process_finds_the_same_formulas():
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", REPEAT + "import sys; assert 'sympy' not in sys.modules"],
            env={**os.environ, "PYTHONHASHSEED": seed, "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
        )
        for seed in "12"
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, Y[:-1], "60 rows but y has 59"),
        (X[:3], Y[:3], "Too few rows: 3"),
        ([], [], "Too few rows: 0"),
        ([1, 2, 3, 4], [1, 2, 3, None], "3 after dropping 1"),
        (pd.DataFrame({"city": ["Oslo"] * 60}), Y, "Column \"city\" holds 'Oslo'"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=60)}), Y, '"day" holds datetime'),
        (pd.DataFrame({"a": X[:, 0], "b": np.nan}), Y, 'Every value of "b" is missing'),
        (pd.DataFrame(X, columns=["a", "a"]), Y, 'two columns named "a"'),
        (X, ["high"] * 60, "y holds 'high'"),
        (X * 1j, Y, "complex"),
        (X, X, r"y has shape \(60, 2\)"),
        (X, None, r"y has shape \(\)"),
        ([[1, 2], [3]], [1, 2], "rows of different lengths"),
        (np.ones((60, 0)), Y, "0 columns"),
        (np.ones((60, 101)), Y, "101 columns"),
    ],
)
def test_bad_input_is_named(x, y, message):
    with pytest.raises(LmmError, match=message):
        SymbolicRegressor().fit(x, y)


@pytest.mark.parametrize("option", [{"budget": 0}, {"random_state": None}, {"backend": "julia"}])
def test_a_bad_option_is_named(option):
    with pytest.raises(LmmError, match=next(iter(option))):
        SymbolicRegressor(**option).fit(X, Y)


def test_predict_needs_a_fit():
    with pytest.raises(LmmError, match="not fitted"):
        SymbolicRegressor().predict(X)


def test_scikit_learn_can_drive_it():
    model = SymbolicRegressor(random_state=3)
    assert is_regressor(model)
    assert repr(clone(model).set_params(budget=9)) == "SymbolicRegressor(budget=9, random_state=3)"
    assert cross_val_score(model, X, Y, cv=3) == pytest.approx(1)
    pipeline = make_pipeline(StandardScaler(), model).fit(X, X[:, 0] * X[:, 1])
    assert pickle.loads(pickle.dumps(pipeline)).predict([[2, 7]]) == pytest.approx(14)


def test_a_steep_step_far_from_zero_prints_without_overflow():
    years = np.arange(1990.0, 2030.0)
    y = 80 / (1 + np.exp(-0.6 * (years - 2011.3)))
    model = SymbolicRegressor().fit(years, y)
    assert sympy.lambdify([x0], model.expression_)(years) == pytest.approx(y)


def test_columns_whose_squares_underflow_do_not_stop_the_search():
    y = X[:, 0] + X[:, 1] ** 2
    assert SymbolicRegressor(budget=8_000).fit(X * 1e-200, y).score(X * 1e-200, y) > 0.9
