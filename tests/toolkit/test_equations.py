import numpy as np
import pytest
import sympy

from lmm_agent import LmmAgent, Table

AXES = (0.39, 0.72, 1, 1.52, 5.2, 9.54, 19.2)
PLANETS = [[name, a, a**1.5] for name, a in zip("MVEmJSU", AXES, strict=True)]


def ask(question, *tables):
    agent = LmmAgent()
    agent.ingest(*tables or [Table(["planet", "a", "P"], PLANETS, name="planets")])
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    "question",
    [
        "How does P depend on a?",
        "how does p vary with a",
        "What is the relationship between P and a?",
        "Find a formula for P in terms of a in planets.",
        "Express P as a function of a",
        "What does P depend on?",
    ],
)
def test_a_law_is_found_however_it_is_asked_for(question):
    answer = ask(question)
    assert answer.value == sympy.Symbol("a") ** sympy.Rational(3, 2)
    assert answer.text.startswith("P = a**(3/2)\nFitted to 7 rows of planets")
    assert answer.table.header == ("size", "error", "formula")


def test_names_are_linked_but_never_parsed_and_gaps_are_counted():
    rows = [[m, v, m * v] for m, v in zip((2, 3, 5, 7, 11, 4), (9, 4, 6, 1, 3, 8), strict=True)]
    table = Table(["mass (kg)", "x0", "total_momentum"], [*rows, [1, "NA", 3]])
    answer = ask("How does the total momentum depend on x0 and mass?", table)
    assert answer.value == sympy.Symbol("mass (kg)") * sympy.Symbol("x0")
    assert "Left out 1 of 7 rows" in answer.text


@pytest.mark.parametrize(
    ("question", "named"),
    [("How does P depend on albedo?", "albedo"), ("How does P depend on a for giants?", "giants")],
)
def test_what_links_to_no_column_is_refused_by_name(question, named):
    answer = ask(question)
    assert not answer.answered
    assert named in answer.text


def test_a_category_is_not_for_this_tool():
    assert ask("How does P depend on planet?").kind != "equation"


def test_too_few_rows_are_refused():
    answer = ask("How does P depend on a?", Table(["planet", "a", "P"], PLANETS[:2]))
    assert (answer.answered, "at least 4 rows" in answer.text) == (False, True)


def test_one_of_two_like_tables_has_to_be_named():
    tables = [Table(["planet", "a", "P"], PLANETS, name=name) for name in ("sun", "star")]
    assert "Several tables" in ask("How does P depend on a?", *tables).text
    assert "rows of sun" in ask("How does P depend on a in the sun table?", *tables).text


def test_two_columns_that_drift_get_no_long_formula():
    steps = np.random.default_rng(1).normal(size=(2, 150))
    rows = zip(range(1850, 2000), *(50 + steps.cumsum(axis=1)).tolist(), strict=True)
    answer = ask("How does wheat relate to coal?", Table(["year", "coal", "wheat"], [*rows]))
    assert sympy.count_ops(answer.value) <= 3
    assert "The errors follow one another in time" in answer.text
    assert "standard errors" not in answer.text
