import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent.language.numbers import find_numbers


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,234,567.5 and .5", [1234567.5, 0.5]),
        ("1,2,3", [1, 2, 3]),
        ("5,10,200", [5, 10, 200]),
        ("from -5 to +3, or 5-7", [-5, 3, 5, 7]),
        ("minus 4, but 5 minus 3", [-4, 5, 3]),
        ("1e-3", [0.001]),
        ("3/4, 1 1/2 and 2½", [0.75, 1.5, 2.5]),
        ("3/4/2024", [3, 4, 2024]),
        ("twenty-five", [25]),
        ("two hundred and five", [205]),
        ("one million two hundred thousand and six", [1_200_006]),
        ("between one hundred and two hundred", [100, 200]),
        ("five twenty, two and three", [5, 20, 2, 3]),
        ("1.5 million, 5k, $2m", [1_500_000, 5000, 2_000_000]),
        ("a dozen, half a dozen, half, a table", [12, 6, 0.5]),
        ("two and a half, three quarters, three point one four", [2.5, 0.75, 3.14]),
        ("B12, 12B7, v3.11.2, 3.11.2 and x_1", []),
        ("which one is it", []),
        ("9" * 5000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_values(text, values):
    assert [number.value for number in find_numbers(text)] == values


@pytest.mark.parametrize(
    ("text", "written", "value", "unit"),
    [
        ("up 15% today", "15%", 15, "percent"),
        ("pay $1,200.50 now", "$1,200.50", 1200.5, "USD"),
        ("lost -€5", "-€5", -5, "EUR"),
        ("twenty euros", "twenty euros", 20, "EUR"),
        ("run 10km", "10km", 10, "kilometer"),
        ("a 30-minute call", "30-minute", 30, "minute"),
        ("at 60 miles per hour", "60 miles per hour", 60, "mile_per_hour"),
        ("it is -3 °C", "-3 °C", -3, "degree_Celsius"),
        ("wait one second", "one second", 1, "second"),
        ("6 in the room", "6", 6, ""),
    ],
)
def test_units(text, written, value, unit):
    (number,) = find_numbers(text)
    assert text[number.start : number.unit_end] == written
    assert (number.value, number.unit) == (value, unit)


def test_ordinals():
    found = find_numbers("the 3rd, the twenty-first and 4")
    assert [(n.value, n.is_ordinal) for n in found] == [(3, True), (21, True), (4, False)]


def test_a_whole_number_is_an_int_unless_written_with_a_point():
    assert [type(n.value) for n in find_numbers("2, 2.0, 1.5k")] == [int, float, int]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"019./,-$ ½²ek%", "one", "a ", "hundred ", "and "])).map("".join))
def test_spans_are_in_order_and_apart(text):
    edges = [edge for n in find_numbers(text) for edge in (n.start, n.end, n.unit_end)]
    assert edges == sorted(edges)
