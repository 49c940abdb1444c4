"""Series as real tables have them: curved, sparse, cut short, or with dates split over columns."""

import numpy as np
import pytest

from lmm_agent import LmmAgent, Table

MONTHLY = [
    [year, month, 10 + year - 2019, 500]
    for year in range(2019, 2025)
    for month in range(1, 13 if year < 2024 else 5)
]


def ask(question, header, rows):
    with LmmAgent() as agent:
        agent.ingest(Table(header, rows, name="records"))
        return agent.ask_sync(question)


def ask_monthly(question):
    return ask(question, ["year", "month", "sales", "stock"], MONTHLY)


def test_a_year_of_four_months_is_no_part_of_a_rate():
    answer = ask_monthly("CAGR of sales")
    assert answer.value == pytest.approx(100 * (1.4**0.25 - 1))
    assert "2024 is left out, since it has rows only for 4 months." in answer.text


def test_nor_is_it_a_drop():
    answer = ask_monthly("Which year had the biggest drop in sales?")
    assert (answer.answered, answer.text) == (False, "None of them fell.")


def test_the_least_fall_is_no_rise():
    rows = [[2020, 90], [2021, 80], [2022, 75]]
    answer = ask("Which year had the biggest increase in sales?", ["year", "sales"], rows)
    assert (answer.answered, answer.text) == (False, "None of them grew.")


def test_a_span_ends_with_the_last_whole_year():
    answer = ask_monthly("sales growth since 2020")
    assert answer.table.rows[0][:3] == (132, 168, 36)


def test_a_stock_is_not_added_up_over_months():
    answer = ask_monthly("year over year change in stock")
    assert {row[1:3] for row in answer.table.rows} == {(500, 0)}


def test_a_census_is_compared_with_the_one_before():
    rows = [[1990, 100], [2000, 150], [2010, 165]]
    answer = ask("growth rate of visitors", ["year", "visitors"], rows)
    assert [row[-1] for row in answer.table.rows] == [50, 10]
    assert "10 years before" in answer.text


@pytest.mark.parametrize(
    ("curve", "wanted"),
    [
        (lambda t: np.exp(t / 8), "rising"),
        (lambda t: 100 - 90 * np.exp(-t / 15), "rising"),
        (lambda t: 1000 * np.exp(-t / 8), "falling"),
        (lambda t: 50 + np.sin(t / 4), "no clear trend"),
    ],
)
def test_a_curve_has_a_trend_if_its_steps_agree(curve, wanted):
    rows = [[1970 + t, float(curve(t))] for t in range(50)]
    assert ask("Are the readings going up?", ["year", "reading"], rows).value == wanted


def test_a_distribution_counts_few_values_and_sums_up_many():
    rows = [[n % 3 + 1, n * 1.5] for n in range(41)]
    counted, summed = (
        ask(f"distribution of {c}", ["stars", "price"], rows) for c in ("stars", "price")
    )
    assert list(counted.table.rows) == [(1, 14), (2, 14), (3, 13)]
    assert summed.table.rows[0] == (0, 15, 30, 45, 60, 30)
