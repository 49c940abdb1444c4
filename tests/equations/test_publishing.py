"""What a paper needs of a fit: errors, intervals, weights, units and a form of one's own."""

import pickle

import numpy as np
import pint
import pytest
import sympy
from scipy.optimize import curve_fit
from scipy.signal import lfilter
from scipy.stats import linregress

from lmm_agent import LmmError, SymbolicRegressor, plot

UNITS = pint.UnitRegistry()
T = np.random.default_rng(0).uniform(0.2, 8, 60)
NOISE = np.random.default_rng(1).normal(size=60)


def values(model):
    return {constant.name: constant.value for constant in model.constants_}


def test_a_found_line_has_the_errors_of_the_textbook():
    y = 2.5 * T + 7 + 0.3 * NOISE
    model, oracle = SymbolicRegressor(budget=500).fit(T, y), linregress(T, y)
    found = [figure for c in model.constants_ for figure in (c.value, c.error)]
    assert found == pytest.approx(
        [oracle.intercept, oracle.intercept_stderr, oracle.slope, oracle.stderr]
    )
    assert model.form_.subs(values(model)) == model.expression_
    assert np.sqrt(model.covariance_.diagonal()) == pytest.approx(found[1::2])


def test_a_measured_coefficient_is_not_rounded_to_a_simple_number():
    (slope,) = SymbolicRegressor(budget=500).fit(T, 2 * T * (1 + 0.002 * NOISE)).constants_
    assert slope.interval(0.99)[0] < 2 < slope.interval(0.99)[1]
    assert str(slope) == f"c0 = {slope.value:.5f} ± {slope.error:.5f}"


def test_weights_give_the_fit_and_errors_of_curve_fit():
    sigma = np.linspace(0.02, 0.5, 60)
    y = 5 * np.exp(-0.6 * T) + 1 + sigma * NOISE
    model = SymbolicRegressor(form="a*exp(-k*t) + c").fit({"t": T}, y, sample_weight=sigma**-2)
    best, covariance = curve_fit(lambda t, a, k, c: a * np.exp(-k * t) + c, T, y, sigma=sigma)
    assert values(model) == pytest.approx(dict(zip("akc", best, strict=True)), rel=1e-5)
    assert model.covariance_ == pytest.approx(covariance, rel=1e-3)


@pytest.mark.parametrize("weight", [0, 1e-12])
def test_the_search_passes_over_rows_that_weigh_little(weight):
    y, weights = 3.3 * T**2 + 0.1 * NOISE, np.ones(60)
    y[:10], weights[:10] = 500, weight
    model = SymbolicRegressor(budget=1_500).fit(T, y, sample_weight=weights)
    assert str(model.form_) == "c0*x0**2"
    assert values(model)["c0"] == pytest.approx(3.3, rel=0.002)
    assert model.score(T, y, sample_weight=weights) > 0.999


@pytest.mark.parametrize(
    "noise",
    [
        lambda draws, truth: 0.5 * draws,
        lambda draws, truth: 0.04 * truth * draws,
        lambda draws, truth: 0.3 * lfilter([1], [1, -0.7], draws),
    ],
    ids=["even", "proportional", "persistent"],
)
def test_intervals_cover_the_truth(noise):
    random, x = np.random.default_rng(0), np.linspace(0, 10, 120)
    truth, constants, rows = 3 * x + 2, [], []
    for _ in range(150):
        first, second = (truth + noise(random.normal(size=120), truth) for _ in range(2))
        model = SymbolicRegressor(form="a*x0 + b").fit(x, first)
        low, high = model.constants_[0].interval()
        constants.append(low < 3 < high)
        low, high = model.predict_interval(x)
        rows.append((low < second) & (second < high))
    assert 0.9 <= np.mean(constants) <= 0.98
    assert 0.93 <= np.mean(rows) <= 0.97


def test_the_band_of_the_formula_is_narrower_and_widens_away_from_the_data():
    model = SymbolicRegressor(form="a*x0 + b").fit(T, T + NOISE)
    near, far = np.ptp(model.predict_interval([4, 40], noise=False), axis=0)
    assert near < np.ptp(model.predict_interval([4])) < far
    with pytest.raises(LmmError, match="level is 95"):
        model.predict_interval([4], 95)


@pytest.mark.parametrize(
    ("form", "truth"),
    [
        ("top/(1 + exp(-rate*(x0 - middle)))", {"top": 4e6, "rate": 1.7, "middle": 3.1}),
        ("a*sin(2*pi*x0/period) + b", {"a": 2, "period": 0.83, "b": 10}),
        ("a/s*exp(-(x0 - m)^2/(2*s^2))", {"a": 3e-9, "s": 0.7, "m": 5}),
        ("v*x0^n/(k^n + x0^n)", {"v": 12, "n": 2.6, "k": 3}),
    ],
)
@pytest.mark.parametrize("as_given", [str, sympy.sympify])
def test_a_form_is_fitted_without_a_first_guess(form, truth, as_given):
    y = sympy.lambdify("x0", sympy.sympify(form).subs(truth))(T)
    model = SymbolicRegressor(form=as_given(form)).fit(T, y)
    assert values(model) == pytest.approx(truth, rel=1e-6, abs=0)


def test_a_guess_chooses_among_fits_and_an_open_constant_has_no_error_bar():
    model = SymbolicRegressor(form="s**2*x0", start={"s": -1}).fit(T, 4 * T)
    assert values(model) == pytest.approx({"s": -2})
    a, b, c = SymbolicRegressor(form="a*b*x0 + c").fit(T, 4 * T + NOISE).constants_
    assert a.error == b.error == np.inf > c.error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"form": "y = a*x0"}, "right side only"),
        ({"form": "a*open('notes.txt').read()"}, "cannot hold"),
        ({"form": "a*x"}, "none of the columns, which are x0"),
        ({"form": "2*x0"}, "no constant"),
        ({"form": "a*log(-x0)"}, "no value on some rows"),
        ({"form": "a*x0" + " + x0" * 200}, "500 characters"),
        ({"form": sympy.gamma(sympy.Symbol("x0"))}, "cannot hold gamma"),
        ({"form": "a*x0", "start": {"b": 1}}, 'start names "b"'),
        ({"start": {"b": 1}}, "of a form"),
        ({"operators": ["sinh"]}, 'operators holds "sinh"'),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(LmmError, match=message):
        SymbolicRegressor(**options).fit(T, T)


@pytest.mark.parametrize("weights", [-T, T[1:], T * np.nan, T * 0])
def test_bad_weights_are_refused(weights):
    with pytest.raises(LmmError, match="weight"):
        SymbolicRegressor().fit(T, T, sample_weight=weights)


@pytest.mark.parametrize("operators", [[], ["/"], ["exp", "sqrt"]])
def test_only_the_chosen_operators_are_used(operators):
    model = SymbolicRegressor(operators=operators, budget=2_500).fit(T, np.log(1 + T))
    assert model.score(T, np.log(1 + T)) > 0.99
    for entry in model.front_:
        assert {type(f).__name__ for f in entry.expression.atoms(sympy.Function)} <= {*operators}
        exponents = [power.exp for power in entry.expression.atoms(sympy.Pow)]
        assert all(e > 0 for e in exponents) or "/" in operators
        assert all((e * (1 + ("sqrt" in operators))).is_Integer for e in exponents)


def test_another_row_of_the_front_can_be_chosen():
    y = 3 * T**2 + 20 + NOISE
    model = SymbolicRegressor(budget=500).fit(T, y)
    mean = pickle.loads(pickle.dumps(model)).select(0)
    assert mean.predict([1]) == pytest.approx(y.mean())
    assert mean.expression_ == model.front_[0].expression != model.expression_
    assert mean.constants_[0].error == pytest.approx(y.std(ddof=1) / 60**0.5)
    with pytest.raises(LmmError, match="no row 99"):
        model.select(99)


def test_residuals_are_plotted():
    model = SymbolicRegressor(form="a*x0").fit(T, T + NOISE)
    points = plot(model, residuals=True).axes[0].lines[0].get_xydata()
    assert points == pytest.approx(np.column_stack([T, T + NOISE - model.predict(T)]))
    with pytest.raises(LmmError, match="has residuals"):
        plot("text", residuals=True)


def test_constants_get_units_and_predictions_convert():
    fall = 4.9 * T**2 * (1 + 0.01 * NOISE) * UNITS.m
    model = SymbolicRegressor(budget=1_000).fit({"t": T * UNITS.s}, fall)
    assert [c.unit for c in model.constants_] == [UNITS.m / UNITS.s**2]
    assert model.predict({"t": [2000] * UNITS.ms}).m_as("cm") == pytest.approx(1960, rel=0.01)
    with pytest.raises(LmmError, match="is in kilogram, but the fit had it in second"):
        model.predict({"t": [2] * UNITS.kg})


@pytest.mark.parametrize(
    ("first", "second", "target", "law", "units"),
    [
        ("kg", "m/s**2", "N", np.multiply, []),
        ("g", "m/s**2", "N", np.multiply, ["N*s**2/g/m"]),
        ("m", "m", "m", np.add, []),
        ("m", "s", "m", np.add, ["m/s"]),
        ("m", "s", "m", lambda a, b: a * np.sin(b), ["1/s"]),
    ],
)
def test_a_formula_must_balance_its_units(first, second, target, law, units):
    a, b = T, np.random.default_rng(5).uniform(1, 3, 60)
    table = {"a": a * UNITS(first), "b": b * UNITS(second)}
    model = SymbolicRegressor().fit(table, law(a, b) * UNITS(target))
    assert [c.unit for c in model.constants_] == [UNITS.Unit(unit) for unit in units]
    assert model.predict(table).magnitude == pytest.approx(law(a, b))


def test_a_form_s_constants_get_units_or_it_is_refused():
    table, heat = {"t": T * UNITS.min}, UNITS.Quantity(20 + 60 * np.exp(-T / 3), "degC")
    model = SymbolicRegressor(form="room + gap*exp(-t/tau)").fit(table, heat)
    assert str(model.constants_[2]) == "tau = 3 min"
    assert model.predict({"t": [0] * UNITS.s}).m_as("degC") == pytest.approx(80)
    with pytest.raises(LmmError, match="cannot hold in these units"):
        SymbolicRegressor(form="a*exp(-t)").fit(table, heat)
