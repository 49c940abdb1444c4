"""Calculus, matrices and physics, as tables of phrasings through an agent."""

import math

import pytest
import sympy
from scipy import constants
from sympy import Rational, Symbol, cos, exp, log, oo, pi, sin, sqrt
from sympy.abc import E, I, R, V, a, b, c, e, i, k, m, n, t, v, x

from lmm_agent import LmmAgent
from lmm_agent.maths import budget

C1, C2 = Symbol("C1"), Symbol("C2")

LETTERS = {
    "solve E = m c^2 for m": E / c**2,
    "solve E = mc^2 for E": m * c**2,
    "solve e = m c^2 for m": e / c**2,
    "solve V = I R for I": V / R,
    "solve V = I R for R": V / I,
    "solve v = i R for R": v / i,
    "solve v = i R for i": v / R,
    "solve 2E + 1 = 7": 3,
    "differentiate E^2": 2 * E,
    "differentiate e^2 with respect to e": 2 * e,
    "I^2 R when I = 3, R = 2": 18,
    "2i + 1 when i = 4": 9,
    "i^2": -1,
    "solve ln x = 1": sympy.E,
    "solve e^x = a for x": log(a),
}
INTEGRALS = {
    "integrate abs(sin(x)) from 0 to 3pi": 6,
    "integral of |cos x| from 0 to 4pi": 8,
    "integrate |sin x| from 2pi to 0": -4,
    "integrate |x^2 - 1| from -2 to 2": 4,
    "integrate e^(-|x|) from -infinity to infinity": 2,
    "integrate 1/(2 + cos x) from 0 to 4pi": 4 * math.pi / math.sqrt(3),
    "integrate floor(x) from 0 to 4": 6.0,
    "integrate 1/sqrt(x) from 0 to 1": 2,
    "integrate ln x from 0 to 1": -1,
    "integrate sin x from 0 to 2pi": 0,
    "integrate sin(x)/x from 0 to infinity": pi / 2,
    "integrate e^(-(x - 100)^2) from -infinity to infinity": sqrt(pi),
    "integrate 1/(1 + x^2) from -infinity to infinity": pi,
    "integrate x^x from 0 to 1": 0.7834305107,
    "integrate a x from 0 to b": a * b**2 / 2,
    "integrate cos x from 0 to t": sin(t),
    "integrate 1/(x^2 + a^2)": sympy.atan(x / a) / a,
    "integrate 1/sqrt(x - 10)": 2 * sqrt(x - 10),
}
ROOTS = {
    "solve sqrt(x + 2) = x": 2,
    "solve sqrt(x) = -1": [],
    "solve |x - 1| = 2x": Rational(1, 3),
    "solve ln(x) + ln(x - 3) = ln(4)": 4,
    "solve 2^x = 1024": 10,
    "solve sqrt(x - pi) = 0": pi,
    "solve (x - 1)^2 = 0": 1,
    "solve 1/x > 2": sympy.Interval.open(0, Rational(1, 2)),
}
LIMITS = {
    "limit of sin(x)/x as x approaches 0": 1,
    "What is the limit of (1 + 1/n)^n as n goes to infinity?": sympy.E,
    "lim x->0 (1 - cos x)/x^2": 0.5,
    "lim(x→2) (x^2 - 4)/(x - 2)": 4,
    "limit as x tends to -infinity of e^x": 0,
    "limit of 1/x as x -> 0 from the left": -oo,
    "limit of |x|/x as x -> 0+": 1,
    "limit of (1 - sin x)/cos(x) as x approaches pi/2": 0,
}
SERIES = {
    "taylor series of x^7": 0,
    "taylor series of (1 + x)^a to order 2": 1 + a * x + (a**2 / 2 - a / 2) * x**2,
    "taylor series of sin x": x - x**3 / 6 + x**5 / 120,
    "Maclaurin series for e^x up to x^2": 1 + x + x**2 / 2,
    "taylor series of ln x around x = 1 to order 2": x - 1 - (x - 1) ** 2 / 2,
    "second order taylor expansion of cos t about 0": 1 - t**2 / 2,
    "sum of 1/n^2 from n = 1 to infinity": pi**2 / 6,
    "sum k^2 for k from 1 to 10": 385,
    "sum of i from i = 1 to n": n * (n + 1) / 2,
    "sum from n = 0 to infinity of 1/n!": sympy.E,
    "sum of (1/2)^k from 0 to infinity": 2,
}
DIFFERENTIAL = {
    "solve y' = 2y": C1 * exp(2 * x),
    "solve dy/dt = -k y, y(0) = 5": 5 * exp(-k * t),
    "solve y'' + y = 0": C1 * sin(x) + C2 * cos(x),
    "solve y'' + 4y = 0 with y(0) = 1 and y'(0) = 0": cos(2 * x),
    "Solve the differential equation d^2x/dt^2 = -10, x(0) = 20, x'(0) = 0": 20 - 5 * t**2,
    "solve y’(t) = y(t), y(0) = 3": 3 * exp(t),
    "solve y' = y(1 - y), y(0) = 1/2": 1 / (1 + exp(-x)),
    "dy/dx = x y": C1 * exp(x**2 / 2),
}
MATRICES = {
    "determinant of [[1, 2], [3, 4]]": -2,
    "det([[1,200],[3,400]])": -200,
    "det [a, b; c, k]": a * k - b * c,
    "what is the inverse of the matrix [[1, 2], [3, 4]]?": [[-2, 1], [1.5, -0.5]],
    "[[1, 2], [3, 4]] * [[0, 1], [1, 0]]": [[2, 1], [4, 3]],
    "[[1, 2], [3, 4]] times [1, -1]": [-1, -1],
    "[[1, 1], [1, 0]]^10": [[89, 55], [55, 34]],
    "2[1, 2] - [0, 1]": [2, 3],
    "transpose [[1, 2, 3], [4, 5, 6]]": [[1, 4], [2, 5], [3, 6]],
    "rank of [[1, 2], [2, 4]]": 1,
    "trace of [[1, 2], [3, 4]]^T": 5,
    "eigenvalues of [[2, 1], [1, 2]]": [1, 3],
    "eigenvectors of [[2, 1], [1, 2]]": [[-1, 1], [1, 1]],
    "dot product of [1, 2, 3] and [4, 5, 6]": 32,
    "cross product of [1, 0, 0] and [0, 1, 0]": [0, 0, 1],
    "magnitude of [3, 4]": 5,
    "[1,200 + 5] * 2": 2410,
}
MEASURES = {
    "5 kg * 9.8 m/s^2": (49, "N"),
    "5 kg times 2 meters per second squared": (10, "N"),
    "100 km / 2 hours": (50, "km/h"),
    "100 km divided by 2 hours in m/s": (125 / 9, "m/s"),
    "60 mph * 90 minutes": (90, "mi"),
    "3 m x 40 cm": (1.2, "m^2"),
    "2 kW * 3 hours in kWh": (6, "kWh"),
    "12 V / 4 ohms": (3, "A"),
    "1/2 kg * 3": (1.5, "kg"),
    "0.5 * 2 kg * (3 m/s)^2": (9, "J"),
    "sqrt(2 * 9.8 m/s² * 10 m)": (14, "m/s"),
    "3 * 10^8 m/s * 2 ms in km": (600, "km"),
    "5 GB / 100 Mb/s": (400, "s"),
    "30 miles / 2 gallons": (15, "mi/gal (US measures)"),
    "20% of 5 km": (1, "km"),
    "9.8 m/s^2 in ft/s^2": (9.8 / 0.3048, "ft/s^2"),
    "1 eV in joules": (constants.eV, "joules"),
    "What is the speed of light?": (constants.c, "m/s"),
    "speed of light in km/h": (constants.c * 3.6, "km/h"),
    "Planck’s constant": (constants.h, "J s"),
    "gravitational constant": (constants.G, "m^3/kg/s^2"),
    "Avogadro's number": (constants.N_A, "1/mol"),
    "2 kg * c^2": (2 * constants.c**2, "J"),
    "h * c / 500 nm in eV": (constants.h * constants.c / 5e-7 / constants.eV, "eV"),
    "Boltzmann constant times 300 K": (constants.k * 300, "J"),
    "electron mass times the speed of light squared in MeV": (0.51099895, "MeV"),
}
REFUSALS = {
    "integrate tan x from 0 to pi": "converge",
    "integrate 1/(x - 1) from 0 to 2": "converge",
    "integrate sin x from 0 to infinity": "converge",
    "integrate sqrt(x) from -1 to 1": "not real",
    "limit of 1/x as x approaches 0": "-infinity from the left and infinity from the right",
    "limit of sin(1/x) as x approaches 0": "oscillating",
    "taylor series of |x|": "no power series",
    "taylor series of ln x": "no power series",
    "taylor series of sqrt(1 - cos x)": "no power series",
    "taylor series of atan(1/x)": "no power series",
    "taylor series of e^(-1/x)": "no power series",
    "taylor series of floor(x)": "no power series",
    "taylor series of x^(1/3) around x = -8": "complex",
    "limit of x^(1/3) as x approaches -8": "complex",
    "differentiate x^(1/3) at x = -8": "complex",
    "limit of sin(x)^2 + cos(x)^2 as x approaches infinity": "No limit was found",
    "taylor series of sin x to order 500": "up to 30",
    "sum of 1/n from n = 1 to infinity": "does not converge",
    "sum of (-1)^n from n = 0 to infinity": "does not converge",
    "sum of 1/(n - 3)^2 from n = 1 to infinity": "divides by zero",
    "solve x' = y, y' = -x": "one differential equation",
    "inverse of [[1, 2], [2, 4]]": "no inverse",
    "det [[1, 2, 3], [4, 5, 6]]": "square matrix",
    "det [[1, 2], [3, 4, 5]]": "same length",
    "[1, 2] * [3, 4]": "dot product",
    "[[1, 2], [3, 4]] + 1": "sizes must be the same",
    "sqrt([[1, 2], [3, 4]])": "does not apply",
    "2 m * 3 m + 4 s": "different things",
    "5 kg * 2 m/s in joules": "different things",
    "20 °C * 2": "kelvin",
    "5 m / 0 s": "divides by zero",
}
VALUES = LETTERS | INTEGRALS | ROOTS | LIMITS | SERIES | DIFFERENTIAL | MATRICES


@pytest.fixture(scope="module")
def ask():
    return LmmAgent().ask_sync


@pytest.mark.parametrize(("text", "value"), VALUES.items())
def test_value(ask, text, value):
    answer = ask(text)
    assert answer.answered, answer.text
    if isinstance(value, float | Rational):
        assert float(answer.value) == pytest.approx(float(value), rel=1e-9), answer.text
    else:
        assert answer.value == value, answer.text


@pytest.mark.parametrize(
    ("function", "text", "wrong"),
    [
        ("integrate", "integrate 1/(x^4 + sqrt(2))", 0),
        ("integrate", "integrate sqrt(x^2)", x**2 / 2),
        ("limit", "limit of sin(x)/x as x approaches 0", 0),
        ("limit", "limit of (1 + 1/x)^x as x approaches infinity", oo),
        ("limit", "limit of ln x as x approaches infinity", 0),
    ],
)
def test_a_wrong_result_from_sympy_is_refused(ask, monkeypatch, function, text, wrong):
    monkeypatch.setattr(sympy, function, lambda *_: sympy.S(wrong))
    assert not ask(text).answered


@pytest.mark.parametrize(("text", "expected"), MEASURES.items())
def test_an_amount_has_its_number_and_unit(ask, text, expected):
    answer, (number, unit) = ask(text), expected
    assert answer.value == pytest.approx(number, rel=1e-7, abs=0), answer.text
    assert answer.text.endswith(f" {unit}")


@pytest.mark.parametrize(("text", "reason"), REFUSALS.items())
def test_a_refusal_names_its_cause(ask, text, reason):
    answer = ask(text)
    assert not answer.answered, answer.text
    assert reason in answer.text


@pytest.mark.parametrize(
    "text",
    ["rank 3", "[1, 2, 3]", "5 kg", "what is the limit", "series of 5", "I'd", "what is E", "2 c"],
)
def test_what_only_looks_like_maths_is_left_alone(ask, text):
    assert ask(text).kind != "maths"


def test_a_value_that_quadrature_does_not_confirm_is_never_given(ask, monkeypatch):
    monkeypatch.setattr(sympy, "integrate", lambda *_: sympy.Integer(7))
    answer = ask("integrate e^x from 0 to 1")
    assert answer.value == pytest.approx(math.e - 1)
    assert "numerical" in answer.text
    assert not ask("integrate e^-x from 0 to infinity").answered


def test_quadrature_answers_when_algebra_runs_out_of_work(ask, monkeypatch):
    monkeypatch.setattr(budget, "MAX_WORK", 100_000)
    assert ask("integrate sqrt(1 + cos(x)^2) from 0 to pi").value == pytest.approx(3.820197789)


@pytest.mark.parametrize(("roots", "value"), [((0, 1, 5), [0, 1]), ((0,), None)])
def test_a_false_root_is_dropped_and_a_missing_one_noticed(ask, monkeypatch, roots, value):
    monkeypatch.setattr(sympy, "solveset", lambda *_: sympy.FiniteSet(*roots))
    assert ask("solve 2^x = x + 1").value == value
