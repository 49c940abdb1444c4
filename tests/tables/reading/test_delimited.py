from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lmm_agent import LmmError, Table
from lmm_agent.tables.reading import delimited, options

CLEAN = (
    "name,city,joined,amount\n"
    'Zoë,"Köln, DE",2024-01-15,1234.5\n'
    "Bob,Paris,2024-02-03,-20.75\n"
    "Cy,Rome,2023-11-28,\n"
    "Di,Oslo,2022-05-06,99\n"
)
HEADER = ("name", "city", "joined", "amount")
ROWS = [
    ("Zoë", "Köln, DE", date(2024, 1, 15), 1234.5),
    ("Bob", "Paris", date(2024, 2, 3), -20.75),
    ("Cy", "Rome", date(2023, 11, 28), None),
    ("Di", "Oslo", date(2022, 5, 6), 99),
]
GERMAN = (
    "name;city;joined;amount\nZoë;Köln, DE;15.01.2024;1.234,5\nBob;Paris;03.02.2024;-20,75\n"
    "Cy;Rome;28.11.2023;NA\nDi;Oslo;06.05.2022;99\n"
)


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"{separator} DE", ", DE")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n")),
        *map(separated, ["\t", "|", ";", ", "]),
        "sep=;\n" + separated(";"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("name,city", " name ,city\u00a0") + ",,,\n\n",
    ],
)
def test_another_way_of_saving_gives_the_same_table(read, content):
    table = read(content)
    assert (table.header, table.rows, table.notes) == (HEADER, ROWS, ())


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Members, by city\n\n" + CLEAN, "above the table"),
        ("Report,members\nExported,2024-05-01\n\n" + CLEAN, "2 rows above"),
        ("# made by hand, in May, for Ann\n" + CLEAN, "above the table"),
        ("Mitglieder, alle\nStand: Mai, Juni\n" + GERMAN + "Quelle: Amt, Bonn\n", "2 rows above"),
        (CLEAN + "\nProvisional\n", '"Provisional"'),
        (CLEAN + "Source: survey, 2024\n* estimated\n", "2 rows below"),
        (CLEAN + "All figures are before tax,,,\n", "below the table"),
        (CLEAN.replace("Cy", "\n,,,\nCy"), "2 empty rows"),
        (CLEAN.replace("Cy", "name,city,joined,amount\nCy"), "header repeats"),
        (CLEAN + "Total,,,1312.75\n", "row 6"),
        (CLEAN + ",,,1312.75\n", "not counted twice"),
    ],
)
def test_what_is_not_data_is_left_out_with_a_note(read, content, note):
    table = read(content)
    assert (table.header, table.rows) == (HEADER, ROWS)
    assert note in " ".join(table.notes)


@pytest.mark.parametrize("last", ["Ed,,,", "Ed", "Ed,,,unknown", "Note Ltd,,,"])
def test_a_thin_last_row_is_data(read, last):
    assert len(read(f"{CLEAN}{last}\n")) == 5


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("country,2019,2020\nPeru,5,6\nChad,7,8\n", ("country", "2019", "2020")),
        ("name,1,2,3\nAnn,5,6,9\nBob,7,8,2\n", ("name", "1", "2", "3")),
        (",a,b\n0,x,y\n1,z,w\n", ("column 1", "a", "b")),
        ("n,n,n 2\n1,2,3\n4,5,6\n", ("n", "n 3", "n 2")),
        ("Teams\nname,team\nAnn,Red\nBob,Blue\n", ("name", "team")),
        ("name,mass\n,(kg)\nAnn,5\nBob,7\n", ("name", "mass (kg)")),
        ("name,Sales,\n,Q1,Q2\nAnn,5,6\nBob,7,8\n", ("name", "Sales (Q1)", "Sales (Q2)")),
        (",A,,B,\nid,x,y,x,y\np,1,2,3,5\nq,5,6,7,9\n", ("id", "A (x)", "A (y)", "B (x)", "B (y)")),
        ("name,a,b\nAnn,absent,absent\nBob,7,8\n", ("name", "a", "b")),
        ("Ann,5.5\nBob,7.5\n", ("column 1", "column 2")),
        ("price\n1,5\n2,25\n", ("price",)),
        ("tags,n\na;b;c,1\nd;e;f,2\n", ("tags", "n")),
    ],
)
def test_the_header_is_found(read, content, header):
    table = read(content)
    assert (table.header, len(table)) == (header, 2)


def test_an_empty_row_does_not_make_the_rows_above_it_a_preamble(read):
    assert len(read("name,n\nAnn,1\n\nBob,tbd\nCy,3\nDi,4\nEd,5\nFay,6\n")) == 6


def test_a_code_guarded_against_excel_is_the_code(read):
    assert read('zip,n\n="00123",1\n').rows == [("00123", 1)]


def test_the_header_can_be_named(read):
    assert read("a,b\nc,d\ne,f\n", header_row=2).rows == [("e", "f")]
    assert len(read("a,b\nc,d\n", header_row=0)) == 2
    with pytest.raises(LmmError, match="row 9 is empty"):
        read("a,b\n", header_row=9)


def test_semicolons_leave_a_lone_point_in_doubt(read):
    assert "decimal" in read("a;b\nx;1.234\n").column("b").problem
    assert read("a;b\nx;1.234\n", decimal=",").rows == [("x", 1234)]


def test_a_row_that_runs_over_is_kept_and_named(read):
    table = read(CLEAN + "Ed,Bern, CH,2020-01-01,5\n")
    assert len(table) == 5
    assert "row 6" in table.notes[0]


def test_stray_quotes_are_text(read):
    assert read('a,b\n5" nail,1\n"big" box,2\n').rows == [('5" nail', 1), ("big box", 2)]
    assert read('a\tb\n"x\t1\ny\t2\n').rows == [('"x', 1), ("y", 2)]


def test_another_encoding_can_be_named(read):
    assert read("имя,n\nЯна,1\n".encode("cp1251"), encoding="cp1251").rows == [("Яна", 1)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        (" \n,,\n", {}, "it is empty"),
        ('a,b\n"x,1\ny,2\n', {}, "row 2 has a quote that is not closed"),
        (bytes(range(256)), {}, "binary"),
        (b"a\n\xff", {"encoding": "utf-8"}, "not utf-8"),
        ("a\n1", {"encoding": "klingon"}, "unknown encoding"),
        ("a\n1", {"sheet": "x"}, "not a workbook"),
        ("a\n1", {"decimal": ";"}, "decimal must be"),
        ("a," * options.MAX_COLUMNS + "b", {}, "the limit is 5,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_cause(read, content, options, message):
    with pytest.raises(LmmError, match=message):
        read(content, **options)


def test_too_many_cells_are_refused_before_they_are_parsed(read):
    with pytest.raises(LmmError, match="the limit is 50,000,000 cells"):
        read(b"a,b,c,d,e\n1,2,3,4,5\n" * 2 + (b"1,2,3,4,5\n" * 10_000) + b",,,,\n" * 10_000_000)


def test_what_is_no_file_or_too_large_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(options.MAX_BYTES + 1)
    for name, message in [("huge.csv", "too large"), ("gone.csv", "no such"), ("", "a folder")]:
        with pytest.raises(LmmError, match=message):
            Table.read(tmp_path / name)


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "Source: tests\n",
        "1_000,north,5.,-.5,2024-01-01,late\n",
        "+447700900123,north,9007199254740993,-nan,2024-01-01,late\n",
        "9,new,n/a*,1.5,2024-01-01,late\n007,north,1,NA,,x\n",
        '9,"two\nlines",1,1.5,2024-01-01,late\n',
        "9,north,1,1.5,2024-01-01,late,over\n",
    ],
)
def test_a_large_file_gives_what_a_small_one_would(read, tmp_path, monkeypatch, ending):
    lines = (
        f"{i},{('north', ' south', 'NA')[i % 3]},{i * 7},{i / 8},2024-01-{i % 28 + 1:02},n{i}\n"
        for i in range(900)
    )
    content = 'Title\nid,"x\'); --",count,share,day,name\n' + "".join(lines) + ending
    (tmp_path / "a1x.csv").write_text("decoy,decoy\n1,2\n")
    small = read(content, "a[1]*.csv")

    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    large = read(content, "a[1]*.csv")
    assert (large.header, large.rows, large.notes) == (small.header, small.rows, small.notes)
    assert [c.kind for c in large.columns] == [c.kind for c in small.columns]


@settings(
    max_examples=200,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from([*',,,;\n\n\n"\t', "1", "2.5", "a", "Total", "# ", "-", "2020"])))
def test_any_text_gives_a_table_or_a_clear_error(read, pieces):
    try:
        table = read("".join(pieces))
    except LmmError as error:
        assert str(error).startswith("Cannot read")  # noqa: PT017
    else:
        assert len(set(table.header)) == len(table.columns) > 0


@pytest.mark.parametrize("title", ["", "Returns\n"])
def test_a_second_table_is_left_out_and_can_be_read(tmp_path, title):
    path = tmp_path / "two.csv"
    path.write_text(f"Region,Sales\nNorth,10\nSouth,20\n\n{title}Product,Qty\nLamp,3\nDesk,4\n")
    first, row = Table.read(path), 6 if title else 5
    assert list(first.rows) == [("North", 10), ("South", 20)]
    assert f"header_row={row}" in first.notes[0]
    assert list(Table.read(path, header_row=row).rows) == [("Lamp", 3), ("Desk", 4)]


def test_rows_of_data_after_a_gap_stay(tmp_path):
    path = tmp_path / "gap.csv"
    path.write_text("Region,Sales\nNorth,10\nSouth,20\n\nEast,n/a\nWest,3\nCoast,4\n")
    assert len(Table.read(path)) == 5
