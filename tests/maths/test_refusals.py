"""Calculations that have no result, or are past a limit."""

import sys
from datetime import datetime

import pytest

from lmm_agent.maths import answer_maths, budget, is_maths

NOW = datetime(2024, 3, 13, 10, 0)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1/0", "divides by zero"),
        ("0^-1", "divides by zero"),
        ("5 mod 0", "divides by zero"),
        ("what percent of 0 is 5", "divides by zero"),
        ("1/(sin(1)^2 + cos(1)^2 - 1)", "divides by zero"),
        ("tan(90 degrees)", "undefined"),
        ("2.5!", "whole numbers"),
        ("sin pi/2", "Add brackets"),
        ("9^9^9^9", "4,000 digits"),
        ("1000000!", "4,000 digits"),
        ("e^e^e^e^e", "4,000 digits"),
        ("1.5^(10^3000)", "4,000 digits"),
        ("sqrt(2)^(10^99)", "4,000 digits"),
        ("10^3000 choose 10^100", "4,000 digits"),
        ("integrate 2^x from 0 to 10^99", "4,000 digits"),
        ("solve log2(x) = 10^99", "4,000 digits"),
        ("(" * 900 + "1+1" + ")" * 900, "nested"),
        ("-" * 1500 + "1+1", "symbols"),
        ("expand (x+1)^100000", "exponent"),
        ("expand (a+b+c+x+y)^50", "500 terms"),
        ("factor 10^40 + 1", "18 digits"),
        ("integrate 1/x^2 from -1 to 1", "does not converge"),
        ("derivative of |x| at x = 0", "corner"),
        ("differentiate a t^2", "with respect to"),
        ("solve x = cos x", "No method"),
        ("solve sin x > 0", "No method"),
        ("solve x^5 + y x + 1 = 0 for x", "no method"),
        ("solve x < i", "no method"),
        ("solve 2x = 4 for y", "no y"),
        ("5 kg to meters", "measures mass"),
        ("5 bytes to degrees", "measures data"),
        ("days between 03/04/2024 and 05/04/2024", "day or the month first"),
        ("2024-01-01 + 9000 years", "years 1 to 9999"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_its_cause(text, reason):
    assert is_maths(text, now=NOW)
    answer = answer_maths(text, now=NOW)
    assert (answer.answered, answer.value) == (False, None)
    assert reason in answer.text


@pytest.mark.parametrize("text", ["integrate e^(x^2) sin(x)^5 / (1 + x^7)", "solve x^999 + x = 1"])
def test_work_is_cut_off_and_leaves_nothing_behind(text, monkeypatch):
    tracer = sys.gettrace()
    with monkeypatch.context() as patch:
        patch.setattr(budget, "MAX_WORK", 200_000)
        assert "more work than the limit" in answer_maths(text, now=NOW).text
    assert sys.gettrace() is tracer
    assert answer_maths("integrate 2x from 0 to 3", now=NOW).value == 9
