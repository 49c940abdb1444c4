"""What is taken as a calculation, and how the result is worded."""

from datetime import datetime
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent.language import wordlists
from lmm_agent.maths import answer_maths, is_maths

NOW = datetime(2024, 3, 13, 10, 0)


def ask(text):
    return answer_maths(text, now=NOW)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Who won 3-2 in 1998?",
        "How many days of leave do I get after 5 years?",
        "what is the total",
        "what is 5",
        "what is 5 of 10",
        "What is 401(k)?",
        "what is I/O",
        "what is 2x-3",
        "what is 2024-03-05",
        "555-0123",
        "tomorrow",
        "factor X",
        "x = 5",
        "differentiate f(x)",
        "1,5 + 2",
        "2 + 2 apples",
        "how many miles in March",
        "$5 + €5",
        "convert 100 USD to EUR",
        "__import__('os').getcwd()",
    ],
)
def test_what_is_not_wholly_a_calculation_is_left_alone(text):
    assert not is_maths(text, now=NOW)
    assert ask(text) is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("6/2(1+2)", "6 / 2 × (1 + 2) = 9"),
        ("square root of 16 plus 9", "sqrt(16) + 9 = 13"),
        ("1/3 + 1/4", "1 / 3 + 1 / 4 = 7/12 ≈ 0.5833333333"),
        ("sqrt 8", "sqrt(8) = 2*sqrt(2) ≈ 2.828427125"),
        ("sqrt -4", "sqrt(-4) = 2*i"),
        ("1.05^10000", "1.05^10000 ≈ 7.816110658e+211"),
        ("5k + 3k", "5000 + 3000 = 8000"),
        ("10 % 3", "10 mod 3 = 1"),
        ("10% + 5%", "10% + 5% = 0.15"),
        ("80 less 15%", "80 decreased by 15% = 68"),
        ("what's a 15% tip on $60", "15% of 60 = 9"),
        ("What is 80 after a 25% discount?", "80 decreased by 25% = 60"),
        ("take 10% off 90", "90 decreased by 10% = 81"),
        ("7 times the sum of 2 and 3", "7 × sum(2, 3) = 35"),
        ("how many times does 4 go into 20", "20 / 4 = 5"),
        ("is 9.11 greater than 9.9?", "No: 9.11 < 9.9"),
        ("is 0.1 + 0.2 equal to 0.3", "Yes: 0.1 + 0.2 = 0.3"),
        ("what day will 25 December 2030 be", "Wednesday, 25 December 2030"),
        ("simplify the expression 2(x+3) - 2x", "2*(x + 3) - 2*x = 6"),
        ("0.75 as a fraction", "0.75 = 3/4"),
        ("round 1250 to the nearest hundred", "1250 ≈ 1300"),
        ("log 1000", "log10(1000) = 3 (log is to base 10; write ln for the natural logarithm)"),
        ("sin 30", "sin(30) ≈ -0.9880316241 (angles are in radians)"),
        ("factor 360", "360 = 2^3 × 3^2 × 5"),
        ("is 91 prime?", "91 is not prime"),
        ("how many cups in a gallon", "1 gallon = 16 cups (US measures)"),
        ("1 acre in m^2", "1 acre = 4046.8564224 m^2"),
        ("5 km - 300 m", "5 km - 300 m = 4.7 km"),
        ("how many days in February 2024", "February 2024 has 29 days"),
        ("hours from 10pm to 6am", "From 22:00 to 06:00 is 8 hours"),
        ("solve x^2 < 4", "-2 < x < 2"),
        ("solve tan x = 1", "x = pi*n + pi/4, for any integer n"),
        ("solve x^3 - 3x + 1 = 0", "x ≈ -1.879385242 or x ≈ 0.3472963553 or x ≈ 1.532088886"),
        ("solve x^2 + 1 = 0", "There is no real solution. The complex ones are x = -i or x = i"),
        ("solve x + 1 = x", "There is no solution"),
        ("solve x^2/x = 0", "There is no real solution"),
        ("solve x + y = 1, x + y = 2", "There is no solution"),
        ("solve x^2 + y^2 = 25, x - y = 1", "x = -3, y = -4 or x = 4, y = 3"),
        ("integrate 1/x", "The integral of 1/x with respect to x is ln(x) + C"),
    ],
)
def test_the_text_restates_the_reading(text, said):
    assert ask(text).text == said


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("days from Dec 20 to Jan 5", 16),
        ("days between March 1 and March 15, 2020", 14),
        ("days since Friday", 5),
        ("days until 1 March", 353),
        ("2024-01-01 - 2024-03-01", -60),
    ],
)
def test_what_a_date_leaves_out_is_filled_in_so_that_time_runs_forwards(text, days):
    assert ask(text).value == days


def test_every_unit_converts_to_the_others_of_its_kind():
    spellings = wordlists.table("units")["spellings"]
    for kind, units in wordlists.table("unit_sizes").items():
        if kind != "ratio":
            first, *others = (spellings[unit].split(", ")[-1] for unit in units)
            for other in others:
                assert ask(f"1000 {other} to {first}").value > 0, other


def _joined(operands):
    def join(left, sign, right):
        return f"({left[0]} {sign} {right[0]})", OPERATORS[sign](left[1], right[1])

    return st.builds(join, operands, st.sampled_from(sorted(OPERATORS)), operands)


OPERATORS = {"+": sympy.Add, "-": lambda a, b: a - b, "*": sympy.Mul, "/": lambda a, b: a / b}
NUMBERS = st.integers(1, 99).map(lambda n: (str(n), sympy.Integer(n)))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(_joined(st.recursive(NUMBERS, _joined, max_leaves=6)))
def test_arithmetic_agrees_with_sympy_and_with_its_own_restatement(case):
    text, exact = case
    answer = ask(text)
    if not answer.answered:
        assert "zero" in answer.text
        return
    assert answer.value == pytest.approx(float(Fraction(exact.p, exact.q)), rel=1e-15)
    assert ask(answer.text.replace("≈", "=").split("=")[0]).value == answer.value
