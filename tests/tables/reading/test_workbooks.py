"""What a sheet shows beyond its values, as XLSX, XLS and ODS files alike hold it."""

from datetime import date, time, timedelta
from typing import NamedTuple

import openpyxl
import pytest
import xlwt
from odf import number, opendocument, style, table, text
from openpyxl.utils import range_boundaries

from lmm_agent import LmmAgent, LmmError, Table


class Money(NamedTuple):
    value: float
    sign: str


def code_of(cell):
    if isinstance(cell, Money):
        return f"[${cell.sign}]#,##0.00"
    return {timedelta: "[h]:mm", date: "yyyy-mm-dd"}.get(type(cell), "General")


def cells_of(rows):
    for top, row in enumerate(rows):
        yield from ((top, left, cell) for left, cell in enumerate(row) if cell is not None)


def write_xlsx(path, rows, merged):
    book = openpyxl.Workbook()
    for top, left, cell in cells_of(rows):
        value = getattr(cell, "value", cell)
        book.active.cell(top + 1, left + 1, value).number_format = code_of(cell)
    for area in merged:
        book.active.merge_cells(area)
    book.save(path)


def write_xls(path, rows, merged):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for top, left, cell in cells_of(rows):
        value = cell / timedelta(1) if isinstance(cell, timedelta) else getattr(cell, "value", cell)
        sheet.write(top, left, value, xlwt.easyxf(num_format_str=code_of(cell)))
    for left, top, right, bottom in map(range_boundaries, merged):
        sheet.merge(top - 1, bottom - 1, left - 1, right - 1)
    book.save(path)


def ods_cell(cell):
    match cell:
        case Money(value, sign):
            made = table.TableCell(valuetype="currency", value=value, currency=sign)
        case timedelta():
            hours, seconds = divmod(int(cell.total_seconds()), 3600)
            made = table.TableCell(
                valuetype="time", timevalue=f"PT{hours:02}H{seconds // 60:02}M00S"
            )
            made.setAttribute("stylename", "elapsed")
        case date():
            made = table.TableCell(valuetype="date", datevalue=cell.isoformat())
        case int() | float():
            made = table.TableCell(valuetype="float", value=cell)
        case str():
            made = table.TableCell(valuetype="string")
            made.addElement(text.P(text=cell))
        case _:
            made = table.TableCell()
    return made


def write_ods(path, rows, merged):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet1")
    book.automaticstyles.addElement(number.TimeStyle(name="hours", truncateonoverflow="false"))
    book.automaticstyles.addElement(
        style.Style(name="elapsed", family="table-cell", datastylename="hours")
    )
    grid = [list(map(ods_cell, row)) for row in rows]
    for left, top, right, bottom in map(range_boundaries, merged):
        grid[top - 1][left - 1].setAttribute("numberrowsspanned", bottom - top + 1)
        grid[top - 1][left - 1].setAttribute("numbercolumnsspanned", right - left + 1)
    for cells in grid:
        sheet.addElement(row := table.TableRow())
        for cell in cells:
            row.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.fixture(params=[write_xlsx, write_xls, write_ods], ids=lambda write: write.__name__[6:])
def sheet(request, tmp_path):
    def sheet(*rows, merged=()):
        path = tmp_path / f"sheet.{request.param.__name__[6:]}"
        request.param(path, rows, merged)
        return Table.read(path)

    return sheet


def ask(found, question):
    agent = LmmAgent()
    agent.ingest(found)
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("week", 7, 8), ("harvested", date(2024, 9, 2), date(2024, 9, 9)), ("farm", "Hill", "Dale")],
)
def test_a_merged_key_belongs_to_each_of_its_rows(sheet, name, first, second):
    rows = [first, "pears", 4], [None, "plums", 6], [second, "figs", 1], [None, "pears", 2]
    found = sheet([name, "fruit", "crates"], *rows, merged=["A2:A3", "A4:A5"])
    assert found.column(name).plain() == [first, first, second, second]


def test_a_label_merged_both_ways_fills_its_rows(sheet):
    rows = ["Hill", None, "pears", 4], [None, None, "plums", 6], ["Dale", None, "figs", 1]
    found = sheet(["farm", None, "fruit", "crates"], *rows, merged=["A2:B3", "A4:B4"])
    assert found.rows == [("Hill", "pears", 4), ("Hill", "plums", 6), ("Dale", "figs", 1)]


def test_a_group_name_beside_names_that_are_merged_down(sheet):
    rows = ["fruit", "crates", None], [None, "sold", "spoilt"], ["figs", 4, 1], ["pears", 9, 2]
    found = sheet(*rows, merged=["A1:A2", "B1:C1"])
    assert found.header == ("fruit", "crates (sold)", "crates (spoilt)")


def test_a_merged_amount_counts_once_and_the_answer_says_so(sheet):
    rows = ["pears", 40], ["plums", None], ["figs", 5]
    answer = ask(sheet(["fruit", "freight"], *rows, merged=["B2:B3"]), "total freight")
    assert answer.value == 45
    assert "merged over several rows" in answer.text


def test_currencies_of_cell_formats_are_never_added_together(sheet):
    found = sheet(["trip", "fare"], ["Bern", Money(90, "CHF")], ["Leeds", Money(40, "GBP")])
    answer = ask(found, "total fare")
    assert not answer.answered
    assert "mixes units" in answer.text


def test_one_currency_is_the_unit_of_its_column(sheet):
    fares = sheet(["trip", "fare"], ["Bern", Money(90, "CHF")], ["Chur", Money(4.5, "CHF")])
    assert (fares.column("fare").unit, fares.column("fare").plain()) == ("CHF", [90, 4.5])


def test_durations_are_numbers_with_a_unit(sheet):
    rows = ["pump", timedelta(hours=30, minutes=15)], ["fan", timedelta(minutes=45)]
    column = sheet(["machine", "downtime"], *rows).column("downtime")
    assert (column.unit, column.plain()) == ("hr", [30.25, 0.75])


def test_durations_of_less_than_a_day_add_up_too(sheet):
    rows = ["pump", timedelta(hours=3, minutes=15)], ["fan", timedelta(minutes=45)]
    assert ask(sheet(["machine", "repair"], *rows), "total repair").value == 4


def test_dates_that_lost_their_format(sheet):
    rows = ["a", 45306, date(2024, 1, 20), 45306], ["b", 45351, 45352, 45351]
    found = sheet(["parcel", "order date", "arrived", "grams"], *rows)
    assert found.rows == [
        ("a", date(2024, 1, 15), date(2024, 1, 20), 45306),
        ("b", date(2024, 2, 29), date(2024, 3, 1), 45351),
    ]


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ('"£"#,##0.00;[Red]-"£"#,##0.00', "£"),
        ("#,##0.00\\ [$€-407]", "€"),
        ("[$$-C09]#,##0", "A$"),
        ('_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$"),
        ('0.0 "kg"', "kg"),
        ('0.0,,"M"', ""),
        ("[$-409]#,##0.00", ""),
        ("0.00E+00", ""),
        ('0.00" CR";0.00" DR"', ""),
        ('"$"0.00\\ \\C\\R;"$"0.00\\ \\D\\R', "$"),
    ],
)
def test_the_unit_that_a_number_format_shows(tmp_path, code, unit):
    book = openpyxl.Workbook()
    for row in ["item", "figure"], ["a", 12]:
        book.active.append(row)
    book.active["B2"].number_format = code
    book.save(tmp_path / "a.xlsx")
    column = Table.read(tmp_path / "a.xlsx").column("figure")
    assert (column.unit, column.plain()) == (unit, [12])


@pytest.mark.parametrize("sign", ["", "₹"])
def test_the_sides_of_a_ledger_in_number_formats(tmp_path, sign):
    book = openpyxl.Workbook()
    for row in ["party", "closing"], ["a", 90], ["b", 25]:
        book.active.append(row)
    for place, side in ("B2", "Cr"), ("B3", "Dr"):
        book.active[place].number_format = f'"{sign}"0.00" {side}"'
    book.save(tmp_path / "a.xlsx")
    column = Table.read(tmp_path / "a.xlsx").column("closing")
    assert (column.unit, column.plain()) == (sign, [90, -25])


def test_times_of_day_are_no_durations(tmp_path):
    book = openpyxl.Workbook()
    for row in ["shop", "opens"], ["a", time(9)], ["b", time(8, 30)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert not ask(Table.read(tmp_path / "a.xlsx"), "total opens").answered


def test_too_many_columns_are_refused(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", [range(6000)] * 2, [])
    with pytest.raises(LmmError, match="6,000 columns"):
        Table.read(tmp_path / "a.xlsx")
