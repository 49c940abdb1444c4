"""Workbooks, JSON, Parquet and data frames."""

import json
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from lmm_agent import LmmError, Table

HEADER = ("name", "zip", "n", "share", "paid", "day")
ROWS = [
    ("Ann", "01234", 3, 0.1, True, date(2024, 1, 15)),
    ("Bob", "99501", None, 2.5, False, None),
    (None, "10001", 7, None, None, date(2023, 5, 6)),
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def dumps(value):
    return json.dumps(value, default=str)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "content",
    [
        dumps(RECORDS),
        "\n\n".join(map(dumps, RECORDS)),
        dumps({"status": "ok", "result": {"items": RECORDS}}),
        dumps([HEADER, *ROWS]),
        dumps({"columns": HEADER, "data": ROWS}),
        dumps({key: [record[key] for record in RECORDS] for key in HEADER}),
        dumps({key: {i: record[key] for i, record in enumerate(RECORDS)} for key in HEADER}),
    ],
)
def test_json_in_each_shape(read, content):
    table = read(content, "people.json")
    assert (table.name, table.header, table.rows) == ("people", HEADER, ROWS)


def test_nested_json_is_flattened(read):
    table = read('{"a": {"b": 1}, "tags": ["x", "y"]}\n{"a": null, "c": 2}', "log.jsonl")
    assert (table.header, table.rows) == (
        ("a.b", "tags", "c"),
        [(1, "x, y", None), (None, None, 2)],
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"name": "x", "scripts": {"test": "y"}}', "not a table"),
        ("a.json", "[1, 2]", "not a table"),
        ("a.jsonl", '{"a": 1}\n{"a": }', "line 2, column 7"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", "a,b\n1,2", "not a workbook"),
        ("a.xlsx", "PK\x03\x04 cut short", "damaged"),
        ("a.parquet", "PAR1 cut short", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_table_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(LmmError, match=message):
        read(content, name)


def test_a_workbook_with_a_cover_notes_and_a_hidden_sheet(tmp_path):
    path = tmp_path / "club.xlsx"
    untidy = [["Members"], [], *([None, *row] for row in (HEADER, *ROWS)), [], ["In euros"]]
    book = workbook(
        path, About=[["Made in May"]], People=untidy, Fees=[["a", "b"], [1, 2]], Old=ROWS
    )
    book["Old"].sheet_state = "hidden"
    book.save(path)
    table = Table.read(path)
    assert (table.name, table.header, table.rows) == ("People", HEADER, ROWS)
    assert all(f'"{name}"' in " ".join(table.notes) for name in ("About", "Fees", "Old"))
    assert Table.read(path, sheet="fees").rows == Table.read(path, sheet=3).rows == [(1, 2)]
    assert Table.read(path, sheet="People", header_row=3).header == HEADER
    with pytest.raises(LmmError, match='Did you mean "Fees"'):
        Table.read(path, sheet="Feez")


def test_a_label_merged_down_belongs_to_each_row(tmp_path):
    path = tmp_path / "a.xlsx"
    book = workbook(path, S=[["team", "n"], ["Red", 1], [None, 5], ["Blue", 3]])
    book["S"].merge_cells("A2:A3")
    book.save(path)
    assert Table.read(path).rows == [("Red", 1), ("Red", 5), ("Blue", 3)]


def test_a_cell_in_the_far_corner_is_refused_before_room_is_made_for_it(tmp_path):
    path = tmp_path / "a.xlsx"
    book = workbook(path, S=[["a"], [1]])
    book["S"]["ZZ100000"] = 1
    book.save(path)
    with pytest.raises(LmmError, match="the limit is 50,000,000 cells"):
        Table.read(path)


def test_parquet_with_odd_names(tmp_path):
    odd = 'x"; DROP --'
    frame = pl.DataFrame(RECORDS).with_columns(pl.col("share").cast(pl.Float32)).rename({"n": odd})
    frame.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "k=v").mkdir()
    path = (tmp_path / "a.parquet").rename(tmp_path / "k=v" / "*'[1].parquet")
    frame.write_parquet(tmp_path / "k=v" / "decoy'1.parquet")
    table = Table.read(path)
    assert (table.header[2], table.rows) == (odd, ROWS)


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        lambda records: pd.DataFrame(records).convert_dtypes().astype({"name": "category"}),
        lambda records: pd.DataFrame(records).set_index("name").astype({"day": "datetime64[ns]"}),
    ],
)
def test_data_frames(make):
    table = Table.from_frame(make(RECORDS))
    assert (table.header, table.rows) == (HEADER, ROWS)


def test_a_table_does_not_follow_its_frame():
    frame = pd.DataFrame({"n": [1, 2], "at": pd.to_datetime(["2024-01-01 09:00+02:00"] * 2)})
    table = Table.from_frame(frame)
    frame.loc[0, "n"] = 9
    assert table.rows[0] == (1, datetime(2024, 1, 1, 9))


def test_errors_and_uncalculated_formulas_in_a_workbook_are_noted(tmp_path):
    rows = [["name", "ratio"], ["a", 1], ["b", "#DIV/0!"], ["c", "=1+2"], ["d", 4]]
    workbook(tmp_path / "book.xlsx", **{"R&D": rows})
    table = Table.read(tmp_path / "book.xlsx")
    assert table.column("ratio").plain() == [1, None, None, 4]
    assert "#DIV/0!" in " ".join(table.notes)
    assert "1 formula, first in row 4" in " ".join(table.notes)
