"""A large CSV file gives the table that the standard library's parser gives, cell by cell."""

import csv
import io
import random
import threading
from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lmm_agent import LmmError
from lmm_agent.tables.reading import bulk, delimited, fields, threads

ROWS = 2500


def moment(r, days=40):
    return datetime(2023, 12, 1) + timedelta(seconds=r.uniform(0, days * 86_400))


def size(r):
    return r.choice([-1, 1, 1]) * 10 ** r.uniform(-3, 8)


def german(text):
    return text.translate(str.maketrans(",.", ".,"))


CELLS = {
    "count": lambda r: r.randint(-(10**5), 10**5),
    "account": lambda r: r.randrange(10 ** r.randint(15, 20)),
    "big": lambda r: r.randrange(10**18),
    "zip": lambda r: f"{r.randrange(10**5):05}",
    "phone": lambda r: f"+44{r.randrange(10**10):010}",
    "price": lambda r: round(size(r), 2),
    "reading": size,
    "tiny": lambda r: r.random() * 10 ** r.randint(-30, 20),
    "saved": lambda r: f"{size(r):.18e}",
    "huge": lambda r: f"{r.uniform(10**12, 10**15):.2f}",
    "whole": lambda r: f"{r.randrange(5000)}.0",
    "dollars": lambda r: f"${abs(size(r)):,.2f}" if r.random() < 0.8 else f"(${r.random():.2f})",
    "euros": lambda r: german(f"{size(r):,.2f} €"),
    "thousands": lambda r: f"{r.randrange(10**6):,}",
    "share": lambda r: f"{r.uniform(0, 100):.2f}%",
    "ledger": lambda r: f"{r.randrange(3000)}.50 {r.choice(['CR', 'DR'])}",
    "funding": lambda r: f"${r.uniform(0, 900):.1f}{r.choice('kM')}",
    "weight": lambda r: f"{r.uniform(0, 900):.1f} kg",
    "eggs": lambda r: f"{r.uniform(0, 900):.1f} dozen",
    "padded": lambda r: f"{r.randrange(10**4):6} ",
    "version": lambda r: f"{r.randrange(40)}.{r.randrange(40)}",
    "well": lambda r: f"{r.randrange(1, 400)}E{r.randrange(9)}",
    "ship date": lambda r: r.randrange(40_000, 46_000),
    "due date": lambda r: r.randrange(9_000, 46_000) if r.random() < 0.8 else moment(r).date(),
    "day": lambda r: moment(r, 3000).date(),
    "opened": lambda r: f"{moment(r, 70_000) - timedelta(50_000):%d.%m.%Y}",
    "leap": lambda r: f"{r.randint(27, 30)}Feb{r.randint(1850, 2150)} {r.randrange(24)}:15",
    "born": lambda r: f"{moment(r, 30_000):%d/%m/%y %H:%M}",
    "iso": lambda r: moment(r).isoformat(timespec=r.choice(["seconds", "microseconds"])),
    "utc": lambda r: f"{moment(r):%Y-%m-%dT%H:%M:%S.%f}123Z",
    "zoned": lambda r: f"{moment(r):%Y-%m-%d %H:%M:%S}{r.choice(['-05:00', '+0530', '+01'])}",
    "american": lambda r: f"{moment(r):%m/%d/%Y %I:%M %p}".replace(" 0", " "),
    "spelt": lambda r: f"{moment(r):%a, %d %b %Y %H:%M:%S} GMT",
    "impossible": lambda r: (
        f"2024-02-{r.randint(20, 30)} {r.randrange(26):02}:{r.randrange(64):02}"
    ),
    "duration": lambda r: f"{r.randrange(200)}:{r.randrange(61):02}:{r.randrange(60):02}",
    "minutes": lambda r: f"{r.randrange(200)}:{r.randrange(60):02}",
    "wait": lambda r: r.choice([f"{r.randrange(900)} min", f"{r.uniform(0, 90):.1f} h"]),
    "reference": lambda r: f"R{r.randrange(10**9)}",
    "town": lambda r: r.choice(["Köln", "köln ", "Malmö", "NA", 'The "Hub", Leeds', "a\nb"]),
    "remark": lambda r: " ".join(r.choices(["late", "café", "paid,"], k=r.randrange(40))),
}


@pytest.fixture
def both(read, monkeypatch):
    """What each parser makes of some text, and whether the one for large files took it."""

    def outcome(content, threshold):
        monkeypatch.setattr(delimited, "BULK_BYTES", threshold)
        try:
            table = read(content)
        except LmmError as error:
            return str(error)
        columns = [part for c in table.columns for part in (c, c.view) if part is not None]
        # A note's second example may be another cell.
        notes = [note.partition('" and "')[0] for note in table.notes]
        return notes, [(c.name, c.kind, c.unit, c.doubt, c.plain()) for c in columns]

    sheets, in_bulk = [], delimited._read_in_bulk
    monkeypatch.setattr(
        delimited, "_read_in_bulk", lambda *a: sheets.append(in_bulk(*a)) or sheets[-1]
    )
    monkeypatch.setattr(bulk, "_BLOCK", 5000)
    return lambda content: (outcome(content, 1 << 40), outcome(content, 0), any(sheets[-1:]))


@pytest.mark.parametrize("odd", [[], ["", "NA", "0"], ["unknown", '"']], ids=len)
@pytest.mark.parametrize("name", CELLS)
def test_every_kind_of_column(both, name, odd):
    r, stream = random.Random(name), io.StringIO()
    cells = [r.choice(odd) if odd and r.random() < 0.02 else CELLS[name](r) for _ in range(ROWS)]
    rows = [[r.choice("abc"), cell] for cell in cells]
    footer = [[], ["Source: the depot's own records, as they stood at the end of the quarter"]]
    csv.writer(stream).writerows([["Depot"], ["bay", name], *rows, *footer * bool(odd)])
    small, large, was_bulk = both(stream.getvalue())
    assert was_bulk
    assert large == small


def test_moments_in_order_that_repeat(both):
    hours = (datetime(2023, 1, 1) + timedelta(hours=n // 4) for n in range(9000))
    small, large, was_bulk = both("bay,seen\n" + "".join(f"a,{h:%FT%TZ}\n" for h in hours))
    assert was_bulk
    assert large == small


@pytest.mark.parametrize("words", [2, 30, 300])
@pytest.mark.parametrize(
    "odd", ["", "NA", " x1 y2", "x1\u00a0y2", "e\u0301", "é", 'a "b"', '="007"', "\u3000x", "a\nb"]
)
def test_many_different_texts_of_which_a_few_need_tidying(both, monkeypatch, words, odd):
    monkeypatch.setattr(fields, "MANY_TEXTS", 100)
    r, stream = random.Random(odd), io.StringIO()
    texts = [
        " ".join(f"{r.choice('xyü')}{r.randrange(99)}" for _ in range(r.randint(1, words)))
        for _ in range(400)
    ]
    cells = r.choices([*texts, odd, odd, "é", "x1 y2", "007"], k=1000)
    csv.writer(stream).writerows([["remark", "bay"], *([cell, "a"] for cell in cells)])
    small, large, was_bulk = both(stream.getvalue())
    assert was_bulk
    assert large == small


@pytest.mark.parametrize("variety", [3, 4000, 30_000, 60_000, 10**9])
@pytest.mark.parametrize("prefix", ["k", "a longer key "])
def test_many_rows_keep_their_own_texts(read, variety, prefix):
    r = random.Random(variety)
    keys = [f"{prefix}{r.randrange(variety):x}z" for _ in range(70_000)]
    column = read("\n".join(["key,n", *(f"{key},1" for key in keys)])).column("key")
    assert (column.plain(), column.labels) == (keys, tuple(dict.fromkeys(keys)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding(both, encoding):
    small, large, was_bulk = both('sep=;\ntown;pipe\nKöln;5" wide\n"Malmö";"a""b"'.encode(encoding))
    assert was_bulk
    assert large == small


@settings(
    max_examples=400,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(["", "a,b,c\nx,1,2\ny,3,4\nz,5,6\n"]),
    st.lists(st.sampled_from([*',,,\n\n\r""" é\t\0', "1", "200", "a", '""', '"x,\ny"', "Total"])),
)
def test_any_text(both, start, pieces):
    small, large, _ = both(start + "".join(pieces))
    assert large == small


@pytest.mark.parametrize("can_start", [True, False])
def test_a_long_file_is_read_with_threads_or_without(both, monkeypatch, can_start):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    r, before = random.Random(0), set(threading.enumerate())
    rows = (f"{r.choice('abc')},{r.randrange(3000)},{r.random():.3f}\n" for _ in range(140_000))
    monkeypatch.setattr(threads, "_FEWEST_BYTES", 0)
    if not can_start:
        monkeypatch.setattr(threading.Thread, "start", refuse)
    small, large, was_bulk = both("bay,count,share\n" + "".join(rows))
    assert was_bulk
    assert large == small
    assert set(threading.enumerate()) <= before
