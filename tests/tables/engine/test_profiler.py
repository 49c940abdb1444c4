import math

import pytest

from lmm_agent import Table
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.run import run

KINDS = [("gull", "coast", 900), ("owl", "forest", 500), ("lark", "field", 40)]


@pytest.fixture(scope="module")
def birds():
    rows = [
        [f"ring-{kind}-{n}", kind, home, mass + n, "ab"[n % 2], "xy"[n % 2] if n < 20 else ""]
        for kind, home, mass in KINDS
        for n in range(40)
    ]
    return Table(["ring", "kind", "home", "mass", "batch", "tag"], rows, name="birds")


def test_a_score_is_support_times_entropy(birds):
    scores = {facet.column: facet.score for facet in birds.profile().facets}
    assert scores["kind"] == pytest.approx(math.log(3))
    assert scores["tag"] == pytest.approx(math.log(2) / 2)
    assert scores["ring"] == 0
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


def test_what_stands_out_is_what_differs_from_the_other_rows(birds):
    report = run(birds, wf.Workflow(wf.Profile(), wf.OneOf("kind", ("lark",)))).profile
    assert report.contrasts == (
        "mass is lower here: 59.5 on average, against 719.5 in the other rows.",
        "home is field in 100% of these rows, against 0% of the others.",
    )


def test_nothing_stands_out_in_an_even_sample(birds):
    sample = wf.At(tuple(range(0, 120, 5)))
    assert run(birds, wf.Workflow(wf.Profile(), sample)).profile.contrasts == ()


def test_clusters_respect_the_constraints(birds):
    not_owls = wf.Not(wf.OneOf("kind", ("owl",)))
    assert run(birds, wf.Workflow(wf.SClusters(s=30), not_owls)).table.rows == [
        ("home/coast kind/gull", 2, 40),
        ("home/field kind/lark", 2, 40),
    ]


def test_rank_weighs_variety_as_much_as_frequency():
    rows = [["a", "x"]] * 5 + [["b", tag] for tag in "xyzz"] + [["c", "x"]]
    ranked = run(Table(["who", "tag"], rows), wf.Workflow(wf.Rank("who"))).table.rows
    assert ranked == [("b", 0.875, 4, 3), ("a", 0.5, 5, 1), ("c", 0, 1, 1)]


def test_a_table_with_no_rows_has_a_profile():
    assert str(Table(["a"], [], name="none").profile()).startswith("none has 0 rows and 1 column.")


def test_no_value_of_an_even_column_is_called_common_or_prominent():
    report = Table(["letter"], [[letter] for letter in "bcdeghijkl" * 3]).profile()
    assert report.facets[0].summary == "10 different values, each in 3 rows"
    assert report.patterns == ()
