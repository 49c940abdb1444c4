from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import Table


def table_of(*cells, **options):
    return Table(["x"], [[cell] for cell in cells], **options)


def column_of(*cells, **options):
    return table_of(*cells, **options).column("x")


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1", "-2", "+3", "4.0", "1e3"], [1, -2, 3, 4, 1000], ""),
        (["1,234.5", "12", ".5"], [1234.5, 12, 0.5], ""),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000], ""),
        (["1\u00a0234,5", "1 000 000"], [1234.5, 1_000_000], ""),
        (["1'234.50", "12,34,567"], [1234.5, 1_234_567], ""),
        (["−5", "(6)", "7-", "１２"], [-5, -6, -7, 12], ""),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6], "$"),
        (["12,50 €", "3 €"], [12.5, 3], "€"),
        (["12%", "7.5 %", "0"], [12, 7.5, 0], "%"),
        (["5", "NA", "-", "", " n/a ", "#DIV/0!", "."], [5, *[None] * 6], ""),
        (["9007199254740993", "1"], [9007199254740993, 1], ""),
        ([1, 2.5, Decimal("0.25"), np.int8(3), float("nan"), "4"], [1, 2.5, 0.25, 3, None, 4], ""),
    ],
)
def test_numbers_as_people_write_them(cells, values, unit):
    column = column_of(*cells)
    assert (column.plain(), column.unit, column.kind.is_numeric) == (values, unit, True)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31-01-2024"),
        *("31 Jan 2024", "31-JAN-24", "January 31, 2024", "Jan. 31st 2024", "31st of January 2024"),
        *("Wednesday, 31 January 2024", "Wed Jan 31 2024", "2024-01-31 00:00:00"),
        date(2024, 1, 31),
        np.datetime64("2024-01-31T00:00", "ns"),
    ],
)
def test_dates_as_people_write_them(cell):
    assert column_of(cell, "").plain() == [date(2024, 1, 31), None]


def test_times_of_day_are_kept():
    column = column_of("2024-01-31T13:05:07.5", "1/31/2024 1:05 PM", "31 Jan 2024 12:00 am")
    day = datetime(2024, 1, 31)
    offsets = [timedelta(hours=13, minutes=5, seconds=7.5), timedelta(hours=13, minutes=5)]
    assert column.plain() == [day + offsets[0], day + offsets[1], day]


def test_one_zone_keeps_its_clock_and_several_become_utc():
    noon = datetime(2024, 1, 1, 12)
    assert column_of("2024-01-01T12:00+02:00").plain() == [noon]
    table = table_of(noon.replace(tzinfo=UTC), noon.replace(tzinfo=timezone(timedelta(hours=2))))
    assert table.rows == [(noon,), (noon - timedelta(hours=2),)]
    assert "UTC" in table.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["+447700900123", "+447700900124"],
        ["12345678901234567890123", "22345678901234567890123"],
        ["1.2.10", "1.3.11"],
        ["10-2-11", "9-3-12"],
        ["2024-02-30", "2024-13-01"],
        ["yes", "no"],
        ["NA", "DE", "FR"],
        ["+", "-"],
        ["None", "Mild", "Na"],
        ["Aa", "AA", "aa", "AA", "AA", "AA"],
    ],
)
def test_what_only_looks_like_something_else_stays_as_written(cells):
    assert column_of(*cells).plain() == cells


def test_true_and_false_are_not_one_and_zero():
    assert column_of("TRUE", "false", True, "NA").plain() == [True, False, True, None]
    assert column_of(1, True, "x").plain() == ["1", "true", "x"]


@pytest.mark.parametrize(
    ("cells", "option"),
    [
        (["03/04/2024", "05/06/2024"], "day_first"),
        (["13/04/2024", "04/13/2024"], "day_first"),
        (["1,5", "2.5"], "decimal"),
        (["1.234 €", "5 €"], "decimal"),
        (["$5", "€6"], "one unit"),
        (["12%", "0.5"], "one unit"),
    ],
)
def test_an_ambiguous_column_names_the_remedy_and_leaves_the_others_usable(cells, option):
    table = Table(["x", "n"], [[cell, "7"] for cell in cells])
    column = table.column("x")
    assert (column.plain(), column.view) == (cells, None)
    assert '"x"' in column.problem
    assert option in column.problem
    assert table.notes == (column.problem,)
    assert table.column("n").plain() == [7, 7]


def test_an_option_settles_it():
    assert column_of("03/04/2024", day_first=True).plain() == [date(2024, 4, 3)]
    assert column_of("03/04/2024", day_first=False).plain() == [date(2024, 3, 4)]
    assert column_of("1.234", decimal=",").plain() == [1234]


def test_another_column_settles_it():
    table = Table(list("abcd"), [["03/04/2024", "25/12/2024", "1.234", "0,5"]])
    assert table.rows == [(date(2024, 4, 3), date(2024, 12, 25), 1234, 0.5)]


def test_with_nothing_to_go_by_the_english_reading_is_taken_and_noted():
    table = table_of("1,234", "5")
    assert table.rows == [(1234,), (5,)]
    assert "decimal" in table.notes[0]


def test_a_few_odd_cells_keep_the_text_and_give_a_view():
    cells = ["10", "12 (est.)", "n/a*", "1,500.5[2]", "about 7", ""]
    table = table_of(*cells)
    assert table.column("x").plain() == [*cells[:-1], None]
    assert table.column("x").view.plain() == [10, 12, None, 1500.5, 7, None]
    assert '"12 (est.)"' in table.notes[0]
    assert "leave out 1" in table.notes[0]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5 kg", "7kg", "9 lb"], [5, 7, None]),
        (["1st", "22nd", "DNF"], [1, 22, None]),
        (["$2.3m", "$1.1 billion"], [2_300_000, 1_100_000_000]),
        (["224", "224B", "7"], [224, None, 7]),
        (["2024-05-01", "2024-05-02", "soon"], [date(2024, 5, 1), date(2024, 5, 2), None]),
    ],
)
def test_a_view_holds_only_what_can_be_compared(cells, values):
    assert column_of(*cells).view.plain() == values


def test_spellings_of_one_category_are_joined_with_a_note():
    table = table_of("North", "north ", "North", "NORTH.", "Cafe\u0301", "Café")
    assert table.column("x").plain() == ["North"] * 4 + ["Café"] * 2
    assert '"north" as "North"' in table.notes[0]


def test_a_spreadsheets_day_numbers_are_pointed_out():
    assert "dates" in Table(["order_date"], [["45306"], ["45325"]]).notes[0]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.booleans())
def test_amounts_survive_either_notation(cents, continental):
    cells = [f"{amount / 100:,.2f}" for amount in cents]
    if continental:
        cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    assert column_of(*cells).plain() == [amount / 100 for amount in cents]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text("0123456789.,-+/:eE$%() Tk٣²", max_size=12), max_size=6))
def test_no_cell_is_lost_without_a_note(cells):
    table = table_of(*cells)
    filled = sum(bool(cell.strip()) for cell in cells)
    assert len(table) == len(cells)
    assert table.column("x").present.sum() == filled or table.notes
