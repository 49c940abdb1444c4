"""Cells that look like one thing and mean another, from every source that can hold them."""

import csv
import json
from datetime import date, timedelta

import openpyxl
import pandas as pd
import polars as pl
import pytest

from lmm_agent import LmmAgent, LmmError, Table
from lmm_agent.tables.packing import pack, unpack
from lmm_agent.tables.reading import delimited


@pytest.fixture(params=["rows", "csv", "large csv", "json", "xlsx", "pandas", "polars"])
def table_of(request, tmp_path, monkeypatch):
    """A table of these cells under this name, beside a column that names the rows."""

    def table_of(name, *cells):
        header, rows = ["item", name], [[f"item {'abcdefgh'[n]}", c] for n, c in enumerate(cells)]
        path = tmp_path / f"items.{request.param.split()[-1]}"
        if request.param == "rows":
            return Table(header, rows)
        if request.param == "pandas":
            return Table.from_frame(pd.DataFrame(rows, columns=header))
        if request.param == "polars":
            return Table.from_frame(pl.DataFrame(rows, header, orient="row"))
        if request.param == "json":
            path.write_text(json.dumps([dict(zip(header, row, strict=True)) for row in rows]))
        elif request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in [header, *rows]:
                book.active.append(row)
            book.save(path)
        else:
            if request.param == "large csv":
                monkeypatch.setattr(delimited, "BULK_BYTES", 0)
            with path.open("w", newline="", encoding="utf-8") as stream:
                csv.writer(stream).writerows([header, *rows])
        return Table.read(path)

    return table_of


def ask(table, question):
    agent = LmmAgent()
    agent.ingest(*unpack(pack([table])))  # what is doubtful stays so in a home
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("release", ["2.1", "2.10", "2.2"]),
        ("python", ["3.9", "3.10", "3.11"]),
        ("clause", ["4.10", "4.11", "5.20"]),
        ("well", ["3E4", "12E2", "7E1"]),
        ("lot number", ["3e4", "118", "202"]),
    ],
)
def test_identifiers_stay_as_written(table_of, name, cells):
    assert table_of(name, *cells).column(name).plain() == cells


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("price", ["1.1", "1.10", "2"], [1.1, 1.1, 2]),
        ("x", ["1.10", "1.20", "1.25"], [1.1, 1.2, 1.25]),
        ("x", ["1E+05", "2.5E3", "7"], [100_000, 2500, 7]),
        ("balance", ["1,250.00 Cr", "50 Dr", "DR 25"], [1250, -50, -25]),
        ("balance", ["80", "30CR", "5"], [80, -30, 5]),
        ("crates", ["12", '"', "ditto", "7"], [12, 12, 12, 7]),
        ("farm", ["Hill", "〃", "Dale", "-do-"], ["Hill", "Hill", "Dale", "Dale"]),
        ("unit", ["cm", '"', "mm"], ["cm", '"', "mm"]),
        ("race", ["1 Hour", "24 Hours"], ["1 Hour", "24 Hours"]),
        ("date shipped", ["45306", "45351"], [date(2024, 1, 15), date(2024, 2, 29)]),
        ("paid_on", ["45306", "45351"], [date(2024, 1, 15), date(2024, 2, 29)]),
        ("ship date", ["45306", "45351.0"], [date(2024, 1, 15), date(2024, 2, 29)]),
        ("sales to date", ["45306", "45351"], [45306, 45351]),
        ("born", ["3 May 41", "9 Jun 02"], [date(1941, 5, 3), date(2002, 6, 9)]),
        ("maturity", ["3 May 55", "9 Jun 27"], [date(2055, 5, 3), date(2027, 6, 9)]),
    ],
)
def test_cells_are_read_for_what_they_mean(table_of, name, cells, values):
    assert table_of(name, *cells).column(name).plain() == values


@pytest.mark.parametrize(
    ("name", "cells", "total"),
    [
        ("hours", ["7:30", "26:15"], 33.75),
        ("duration", ["1:30:00", "0:45:00"], 2.25),
        ("wait", ["1h 30m", "45 min"], 2.25),
        ("wait", ["PT1H30M", "PT45M"], 2.25),
    ],
)
def test_written_durations_add_up(table_of, name, cells, total):
    assert ask(table_of(name, *cells), f"total {name}").value == total


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_durations_of_a_frame(frame):
    lengths = [timedelta(hours=26, minutes=15), None, timedelta(minutes=45)]
    column = Table.from_frame(frame({"wait": lengths})).column("wait")
    assert (column.unit, column.plain()) == ("hr", [26.25, None, 0.75])


@pytest.mark.parametrize(
    ("name", "cells", "question", "words"),
    [
        ("amount", ["70 CR", "20 DR"], "total amount", "read as negative"),
        ("seen", ["2024-01-01 00:30+01:00", "2024-07-01 09:00+02:00"], "earliest seen", "to UTC"),
        ("dob", ["13/02/44", "25/11/03"], "earliest dob", "1944 to 2003"),
        ("due date", ["45306", "45351"], "how many items have a due date in 2024", "as dates"),
    ],
)
def test_an_answer_repeats_what_was_assumed(table_of, name, cells, question, words):
    answer = ask(table_of(name, *cells), question)
    assert answer.answered
    assert words in answer.text


def test_an_unmarked_entry_among_credits_and_debits_is_refused(table_of):
    answer = ask(table_of("amount", "70 CR", "20 DR", "5"), "total amount")
    assert not answer.answered
    assert '"5" is neither' in answer.text


@pytest.fixture(params=[False, True], ids=["small", "large"])
def read_csv(request, read, monkeypatch):
    if request.param:
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    return read


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_bare_quotes_as_dittos_swallow_no_rows(read_csv, separator, end):
    text = 'fruit,crates,farm\npears,1,Hill\nplums,2,"\nfigs,",Dale\nlimes,8,"\n'
    table = read_csv(text.replace(",", separator).replace("\n", end))
    assert table.column("farm").plain() == ["Hill", "Hill", "Dale", "Dale"]
    assert table.column("crates").plain() == [1, 2, 2, 8]


def test_a_cell_that_opens_with_a_separator_is_no_ditto(read_csv):
    table = read_csv('mark,crates\n", and",1\n"x,",2\n",",3\n')
    assert table.rows == [(", and", 1), ("x,", 2), (",", 3)]


@pytest.mark.parametrize("at", range(4))
@pytest.mark.parametrize(
    ("line", "row"), [("figs, dried,9", ("figs, dried", 9)), ("figs,2,050", ("figs", 2050))]
)
def test_a_row_with_an_unquoted_comma_is_mended(read_csv, at, line, row):
    lines, rows = ["pears,1", "plums,2", "limes,3"], [("pears", 1), ("plums", 2), ("limes", 3)]
    lines.insert(at, line)
    rows.insert(at, row)
    table = read_csv("\n".join(["fruit,crates", *lines]))
    assert (table.header, table.rows) == (("fruit", "crates"), rows)


def test_no_figure_rests_on_a_row_that_fits_in_two_ways(read_csv):
    table = read_csv("farm,crates,price\nHill,5,20\nDale,1,200,300\nHill,7,30\nMoor,2,10\n")
    assert not (refusal := ask(table, "total crates")).answered
    assert "row 3" in refusal.text
    assert ask(table, "total crates of Hill").value == 12


@pytest.mark.parametrize("name", ["wide.csv", "wide.json"])
def test_too_many_columns_are_refused(read, name):
    record = {f"c{n}": n for n in range(20_000)}
    text = json.dumps([record]) if name.endswith("json") else ",".join(record) + "\n1"
    with pytest.raises(LmmError, match="columns, and the limit is 5,000"):
        read(text, name)
