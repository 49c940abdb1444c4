"""Requests as people type them, with the values that they expect."""

import math
from datetime import date, datetime, time

import pytest
import sympy
from sympy.abc import a, b, t, x, y

from lmm_agent.maths import answer_maths

NOW = datetime(2024, 3, 13, 10, 0)

ARITHMETIC = {
    "what's 17 times 23?": 391,
    "2+2": 4,
    "What is 2 + 3 * 4?": 14,
    "(2 + 3) * 4 =": 20,
    "calculate 144 divided by 12": 12,
    "0.1 + 0.2": 0.3,
    "what is 1/3 + 1/6": 0.5,
    "-2^2": -4,
    "2^3^2": 512,
    "2 ** -2": 0.25,
    "12 x 12": 144,
    "7 × 8 − 6 ÷ 3": 54,
    "1,250,000 / 50": 25_000,
    "twenty-five plus seventeen": 42,
    "How much is two hundred and five minus six?": 199,
    "1.5 million divided by 3k": 500,
    "sqrt 16": 4,
    "the square root of 2": math.sqrt(2),
    "cube root of -27": -3,
    "5 squared plus 12 squared": 169,
    "2 to the power of 10": 1024,
    "3 to the 4th power": 81,
    "10!": 3_628_800,
    "17 mod 5": 2,
    "add 2 and 3": 5,
    "subtract 4 from 10": 6,
    "Multiply 6 by 7, then add 8": 50,
    "half of 90": 45,
    "two thirds of 90": 60,
    "1 1/2 + 2 3/4": 4.25,
    "the average of 3, 5 and 10": 6,
    "gcd(12,180)": 12,
    "sin(30 degrees)": 0.5,
    "log base 2 of 1024": 10,
    "round 2.675 to 2 decimal places": 2.68,
    "Can you work out 3(4 + 5) please?": 27,
    "what is x^2 + 1 when x = 3": 10,
}
PERCENTAGES = {
    "15% of 80": 12,
    "What is 7.5 percent of $1,200?": 90,
    "increase 200 by 5%": 210,
    "decrease 80 by 25 percent": 60,
    "what percent of 50 is 10": 20,
    "30 is what percentage of 120?": 25,
    "20% off 80": 64,
    "200 + 10%": 220,
    "percentage change from 50 to 75": 50,
    "12 is 30% of what number?": 40,
    "3/8 as a percentage": 37.5,
}
UNITS = {
    "convert 5 miles to km": 8.04672,
    "100 celsius in fahrenheit": 212,
    "-40 F to C": -40,
    "What is 98.6°F in °C?": 37,
    "how many feet are in a mile?": 5280,
    "How many ounces in 2 pounds": 32,
    "5 ft 10 in to cm": 177.8,
    "90 km/h in m/s": 25,
    "2 GiB in MiB": 2048,
    "3 hours in minutes": 180,
}
DATES = {
    "how many days between 2024-01-01 and 2024-03-01?": 60,
    "days from 5 March 2023 to March 5, 2024": 366,
    "How many days until December 25?": 287,
    "how many weeks since 28 February 2024": 2,
    "what date is 30 days after 15 January 2024": date(2024, 2, 14),
    "2024-01-31 + 1 month": date(2024, 2, 29),
    "what is 45 days from today?": date(2024, 4, 27),
    "What day of the week was 4 July 1976?": "Sunday",
    "how many hours between 9am and 5:30pm": 8.5,
    "3pm + 90 minutes": time(16, 30),
}
ALGEBRA = {
    "solve 2x + 3 = 7": 2,
    "Solve x^2 - 5x + 6 = 0 for x": [2, 3],
    "solve x + y = 10 and x - y = 2": {"x": 6, "y": 4},
    "what is x if 3x - 1 = 11?": 4,
    "solve for x: ax + b = 0": -b / a,
    "solve 2^x = 32": 5,
    "simplify (x^2 - 1)/(x - 1)": x + 1,
    "simplify sin(x)^2 + cos(x)^2": 1,
    "expand (x + y)^2": x**2 + 2 * x * y + y**2,
    "factor x² - 9": (x - 3) * (x + 3),
    "differentiate x^3 + 2x": 3 * x**2 + 2,
    "What is the derivative of sin 2t with respect to t?": 2 * sympy.cos(2 * t),
    "second derivative of x^4": 12 * x**2,
    "d/dx e^2x": 2 * sympy.exp(2 * x),
    "integrate x cos x dx": x * sympy.sin(x) + sympy.cos(x),
    "integrate x^2 from 0 to 3": 9,
    "the integral of e^-x from 0 to infinity": 1,
}
CASES = ARITHMETIC | PERCENTAGES | UNITS | DATES | ALGEBRA


@pytest.mark.parametrize(("request_text", "value"), CASES.items(), ids=list(CASES))
def test_value(request_text, value):
    answer = answer_maths(request_text, now=NOW)
    assert (answer.answered, answer.kind) == (True, "maths"), answer.text
    assert answer.value == value


def test_a_logarithm_to_a_base_too_large_to_factor(monkeypatch):
    monkeypatch.setattr("sympy.simplify", None)
    answer = answer_maths(f"log base {'9' * 99} of 1024", now=NOW)
    assert answer.value == pytest.approx(3.010299957 / 99)
