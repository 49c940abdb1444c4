import pytest

from lmm_agent import Table

SALES = [["North", 10, 1.5], ["South", 20, 2.5], ["East", 40, 3.5]]


@pytest.mark.parametrize(
    "rows",
    [
        [*SALES, ["Total", 70, 7.5]],
        [*SALES, ["GRAND TOTAL:", 70, 2.5]],
        [["All", 70, 7.5], *SALES],
        [*SALES, ["Total", 65, 7]],
        [*SALES, ["Total", 70, 7.5], ["Average", 23.3, 2.5]],
        [*SALES[:2], ["Inland total", 30, 4], SALES[2], ["Coast total", 40, 3.5], ["Sum", 70, 7.5]],
    ],
)
def test_totals_are_set_aside_with_a_note(rows):
    table = Table(["region", "units", "price"], rows)
    assert table.rows == [tuple(row) for row in SALES]
    assert "not counted twice" in table.notes[0]


def test_the_label_of_a_total_does_not_retype_its_column():
    table = Table(["year", "n"], [["2020", "5"], ["2021", "7"], ["Total", "12"]])
    assert table.rows == [(2020, 5), (2021, 7)]


def test_a_company_called_total_stays_with_a_note():
    table = Table(["company", "revenue"], [["BP", 280], ["Shell", 340], ["Total", 200]])
    assert len(table) == 3
    assert "Sums and counts include it" in table.notes[0]


@pytest.mark.parametrize(
    "rows",
    [
        [[1, "Alien", 79], [2, "Heat", 95], [3, "Total Recall", 90], [4, "Up", 9]],
        [[5, "Ann", 1], [6, "Bob", 2], [8, "Cy", 4], [19, "", 9]],
        [[1, "Partial", 2], [4, "Total", 3], [2, "Partial", 4], [3, "Total", 9], [7, "Total", 1]],
    ],
)
def test_a_sum_by_chance_is_no_total(rows):
    assert len(Table(["a", "name", "b"], rows)) == len(rows)
