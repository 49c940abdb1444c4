import gc
import weakref

import pytest

from lmm_agent import Table
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.phrasing import phrase
from lmm_agent.tables.engine.run import QueryError, run

COUNT = wf.Aggregate("count")
SALES = wf.OneOf("team", ("Sales",))


def figure(function, field=None, where=wf.EVERY_ROW):
    return wf.Workflow(wf.Select((wf.Aggregate(function, field),)), where)


def cell_of(name, column):
    return wf.Workflow(wf.Select((column,)), wf.OneOf("name", (name,)))


def top(key, shown="name", **options):
    return wf.Workflow(wf.Select((shown,), order_by=(wf.Order(key, True),), limit=1, **options))


def first_cells(table, workflow):
    return [row[0] for row in run(table, workflow).table.rows]


def test_an_answer_has_the_figure_its_reading_and_what_was_left_out(staff):
    result = run(staff, figure("mean", "salary", wf.Compare("age", "lt", 40)))
    assert (result.value, result.left_out, result.ikl) == (4600, 2, "(num age lt 40)")
    assert [row[0] for row in result.behind().rows] == ["Ada", "Dee", "Fay"]
    assert phrase(result) == (
        "$4600\nRead as: the mean salary where age is less than 40. From 3 of 6 rows in staff. "
        "Left out 1 row whose age is empty. Left out 1 row whose salary is empty. "
        'Column "salary" is read with "$5,200" as 5200. If that is wrong, give decimal=",".'
    )


def test_an_empty_cell_is_reported_only_if_it_decided_the_row(staff):
    old = wf.Compare("age", "gt", 30)
    assert not run(staff, figure("count", where=wf.And((SALES, old)))).gaps
    assert not run(
        staff, figure("count", where=wf.Or((wf.OneOf("city", ("Oslo",)), wf.Not(SALES))))
    ).gaps
    assert "Counted 1 row whose age is empty." in phrase(
        run(staff, figure("count", where=wf.Not(old)))
    )


def test_a_figure_of_no_rows_is_not_zero(staff):
    result = run(staff, figure("sum", "salary", wf.Compare("age", "gt", 99)))
    assert result.value is None
    assert phrase(result).startswith("No row matches.")


def test_comparing_with_an_aggregate_and_with_another_row(staff):
    above = wf.Workflow(where=wf.Compare("age", "gt", figure("mean", "age")))
    assert first_cells(staff, above) == ["Ben", "Eli"]
    assert "age is more than 34 (the mean age)" in phrase(run(staff, above))
    colleagues = wf.Workflow(where=wf.OneOf("team", cell_of("Cyd", "team")))
    assert run(staff, colleagues).ikl == "team/Design"


@pytest.mark.parametrize(
    ("operation", "column", "expected"),
    [
        ("difference", "salary", "-$900"),
        ("gap", "age", "7"),
        ("total", "age", "75"),
        ("ratio", "age", "0.8293"),
        ("change", "salary", "-14.7541%"),
        ("gap", "joined", "595 days"),
    ],
)
def test_two_figures_combined(staff, operation, column, expected):
    program = wf.Combine(operation, cell_of("Ada", column), cell_of("Ben", column))
    result = run(staff, wf.Workflow(program))
    assert phrase(result).splitlines()[0] == expected
    assert list(result.rows) == [0, 1]


def test_combined_figures_respect_the_outer_constraints(staff):
    spread = wf.Combine("difference", figure("max", "salary"), figure("min", "salary"))
    assert run(staff, wf.Workflow(spread, SALES)).value == 2100


def test_a_tie_at_the_limit_is_kept_or_mentioned(staff):
    assert first_cells(staff, top("age", ties=True)) == ["Ben", "Eli"]
    assert first_cells(staff, top("age")) == ["Ben"]
    assert "1 more ties" in phrase(run(staff, top("age")))


def test_the_commonest_value_is_never_the_empty_one():
    table = Table(["deck", "id"], [["", 1], ["", 2], ["C", 3]])
    result = run(table, top(COUNT, "deck", group_by=("deck",)))
    assert (result.value, result.left_out) == ("C", 2)


def test_months_are_named_and_in_calendar_order(staff):
    month = wf.DatePart("joined", "month")
    months = first_cells(staff, wf.Workflow(wf.Select(group_by=(month,))))
    assert months == ["January", "March", "July", "November", None]


def test_sums_of_integers_are_exact_beyond_64_bits():
    table = Table(["n"], [[2**63 - 1], [2**63 - 1], [1]])
    assert run(table, figure("sum", "n")).value == 2**64 - 1


def test_text_that_is_mostly_numbers_is_used_as_numbers_and_says_so():
    table = Table(["points"], [*([str(n)] for n in range(1, 12)), ["withdrew"]])
    result = run(table, figure("max", "points"))
    assert result.value == 11
    assert "1 row whose points is empty or not readable" in phrase(result)


def test_numbers_are_read_out_of_text_whole_or_not_at_all():
    cells = ["38.6 m", "3rd", "about 1,200 kg", "−4 °C", "F-16", "2:30 h", "1,5 l", "none at all"]
    table = Table(["size"], [[cell] for cell in cells])
    found = first_cells(table, wf.Workflow(wf.Select((wf.NumberIn("size"),))))
    assert found == [38.6, 3, 1200, -4, 16, None, None, None]


def test_an_ambiguous_column_is_refused_and_the_others_are_usable():
    table = Table(["day", "n"], [["03/04/2024", "1"], ["05/06/2024", "2"]])
    for workflow in (figure("max", "day"), top("day", "n"), wf.Workflow(wf.Breakdown("day"))):
        with pytest.raises(QueryError) as caught:
            run(table, workflow)
        assert str(caught.value) == table.column("day").problem
    assert run(table, figure("sum", "n")).value == 3
    assert "day_first" in str(table.profile())


@pytest.mark.parametrize(
    ("workflow", "message"),
    [
        (figure("sum", "city"), '"city" holds text, so it has no sum'),
        (figure("mean"), "needs a column"),
        (wf.Workflow(wf.Select(("name", COUNT))), 'no single "name"'),
        (wf.Workflow(wf.Select(limit=-1)), "negative"),
        (wf.Workflow(where=wf.Compare("age", "gt", cell_of("Cyd", "age"))), "no value to go by"),
        (wf.Workflow(where=wf.Compare("age", "gt", wf.Workflow(wf.Select(("age",))))), "4 values"),
        (wf.Workflow(where=wf.OneOf("age", wf.Workflow())), "One column is needed"),
        (
            wf.Workflow(wf.Combine("ratio", figure("count"), figure("count", where=wf.Or(())))),
            "the second figure is 0",
        ),
    ],
)
def test_a_workflow_that_makes_no_sense_is_refused(staff, workflow, message):
    with pytest.raises(QueryError, match=message):
        run(staff, workflow)


def test_bitmaps_do_not_keep_a_table_alive():
    table = Table(["a"], [["x"]])
    assert len(table.query("a/x")) == 1
    reference = weakref.ref(table)
    del table
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("limit", [1, 10, 200])
@pytest.mark.parametrize("period", [61, 977, 5000])
def test_the_top_rows_of_a_long_table(limit, period):
    scores = [n % period for n in range(5000)]
    table = Table(["row", "score"], enumerate(scores))
    program = wf.Select(("row",), order_by=(wf.Order("score", True),), limit=limit)
    ranked = sorted(range(5000), key=lambda row: -scores[row])
    assert first_cells(table, wf.Workflow(program)) == ranked[:limit]
