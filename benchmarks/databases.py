"""Questions to databases: a small one, a wide catalogue, and a long table in PostgreSQL.

    pip install -e ".[sql]"
    python benchmarks/databases.py [--rows 10000000] [--repeats 9] [--chinook FILE]

The music shop is seeded, and has the tables and sizes of Chinook; --chinook takes the real file
in its place. It is then padded with further tables, which have keys and the usual column names.
PostgreSQL is started on loopback as the tests start it, and must be installed.

A time is the median of whole calls of ``ask_sync``, with the sides taking turns: processor time
for SQLite, and the clock's for PostgreSQL. No reading is kept from one repeat to the next.
Every answer must equal that of SQL written by hand. Memory is
the peak of a fresh process that ingests the table and asks each question.
"""

from __future__ import annotations

import argparse
import itertools
import math
import multiprocessing
import random
import runpy
import shutil
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from lmm_agent import LmmAgent

Rows = Sequence[tuple[Any, ...]]

SHOP = {
    "How many albums does Iron Maiden have?": (
        "SELECT COUNT(*) FROM Album JOIN Artist USING (ArtistId) WHERE Name = 'Iron Maiden'"
    ),
    "How many customers are in Brazil?": "SELECT COUNT(*) FROM Customer WHERE Country = 'Brazil'",
    "total of invoices by billing country": (
        "SELECT BillingCountry, SUM(Total) FROM Invoice GROUP BY 1"
    ),
    "average milliseconds of Jazz tracks": (
        "SELECT AVG(Milliseconds) FROM Track JOIN Genre g USING (GenreId) WHERE g.Name = 'Jazz'"
    ),
    "Which genre has the most tracks?": (
        "SELECT g.Name, COUNT(*) FROM Track JOIN Genre g USING (GenreId)"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    ),
    "How many artists have no albums?": (
        "SELECT COUNT(*) FROM Artist WHERE ArtistId NOT IN (SELECT ArtistId FROM Album)"
    ),
}
ORDERS = {
    "how many orders were returned": "SELECT COUNT(*) FROM orders WHERE status = 'returned'",
    "total amount by region": "SELECT region, SUM(amount) FROM orders GROUP BY 1",
    "average amount of orders in North in 2023": (
        "SELECT AVG(amount) FROM orders"
        " WHERE region = 'North' AND placed >= '2023-01-01' AND placed < '2024-01-01'"
    ),
    "which region has the most orders": (
        "SELECT region, COUNT(*) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    ),
    "total amount for customer K77777": "SELECT SUM(amount) FROM orders WHERE customer = 'K77777'",
}
FILLING = """CREATE TABLE orders AS SELECT
    n AS id, 'K' || n % 200000 AS customer,
    (ARRAY['North', 'South', 'East', 'West', 'Coast'])[1 + floor(5 * random() ^ 2)] AS region,
    (ARRAY['delivered', 'shipped', 'returned'])[1 + floor(3 * random())] AS status,
    DATE '2021-01-01' + floor(1400 * random())::int AS placed,
    round(500 * random()::numeric, 2) AS amount
FROM generate_series(1, {}) n"""

AREAS = "audit billing campaign depot fleet legal payroll supplier survey warranty".split()  # noqa: SIM905
THINGS = """alert batch budget claim contract device event ledger memo permit policy quota rating
review route shift target task ticket voucher""".split()  # noqa: SIM905


def make_shop(file: Path) -> None:
    draw = random.Random(0)
    countries = ["Brazil", "Canada", "France", "Germany", "India", "Norway", "USA"]

    def name() -> str:
        syllables = (draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(6))
        return "{}{}{} {}{}{}".format(*syllables).title()

    def among(count: int) -> Callable[[], int]:
        return lambda: 1 + int(count * draw.random() ** 2)

    def known(*first: str) -> Callable[[], str]:
        return itertools.chain(first, iter(name, None)).__next__

    country = partial(draw.choice, countries)
    person = {"FirstName": name, "LastName": name, "City": name, "Country": country}
    tables: dict[str, tuple[int, dict[str, Callable[[], object]]]] = {
        "Artist": (275, {"Name": known("Iron Maiden")}),
        "Album": (347, {"Title": known("Iron Maiden"), "ArtistId": among(275)}),
        "Genre": (25, {"Name": known("Rock", "Jazz")}),
        "MediaType": (5, {"Name": name}),
        "Track": (
            3503,
            {"Name": name, "AlbumId": among(347), "MediaTypeId": among(5), "GenreId": among(25)}
            | {"Composer": name, "Milliseconds": among(600_000), "UnitPrice": draw.random},
        ),
        "Playlist": (18, {"Name": name}),
        "PlaylistTrack": (8715, {"PlaylistId": among(18), "TrackId": among(3503)}),
        "Employee": (8, person | {"ReportsTo": among(3)}),
        "Customer": (59, person | {"SupportRepId": among(8)}),
        "Invoice": (412, {"CustomerId": among(59), "BillingCountry": country, "Total": among(25)}),
        "InvoiceLine": (
            2240,
            {"InvoiceId": among(412), "TrackId": among(3503), "Quantity": among(2)},
        ),
    }
    with closing(sqlite3.connect(file)) as connection, connection:
        for table, (count, columns) in tables.items():
            declared = ", ".join([f"{table}Id INTEGER PRIMARY KEY", *columns])
            connection.execute(f"CREATE TABLE {table} ({declared})")
            rows = ([cell() for cell in columns.values()] for _ in range(count))
            connection.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(columns)})", rows)


def padded(shop: Path, count: int) -> Path:
    """A copy with this many tables. Each new one refers to an earlier one."""
    file, draw = Path(shutil.copyfile(shop, shop.with_stem(f"wide{count}"))), random.Random(1)
    with closing(sqlite3.connect(file)) as connection, connection:
        names = ["Customer", "Employee", "Invoice"]
        for thing, area in itertools.islice(itertools.product(THINGS, AREAS), count - 11):
            table, parent = f"{area}_{thing}", draw.choice(names)
            connection.execute(
                f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {parent}_id REFERENCES {parent},"
                " name TEXT, status TEXT, amount REAL, created DATE)"
            )
            rows = (
                (1 + n % 8, f"{thing} {n}", draw.choice(["open", "closed"]), n / 4, "2024-05-01")
                for n in range(200)
            )
            connection.executemany(f"INSERT INTO {table} VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            names.append(table)
    return file


def asker(source: object) -> Callable[[str], Rows]:
    agent, turns = LmmAgent(), itertools.count()
    started = time.perf_counter()
    tables = agent.ingest(source).tables
    print(f"Ingested {len(tables)} tables in {time.perf_counter() - started:.2f} s")

    def ask(question: str) -> Rows:
        answer = agent.ask_sync(question.replace(" ", " " * (1 + next(turns) % 61), 1))  # no memo
        assert answer.answered and answer.table is not None, f"{question}: {answer.text}"  # noqa: PT018
        return answer.table.rows

    return ask


def compare(
    questions: dict[str, str],
    by_hand: Callable[[str], Rows],
    askers: dict[str, Callable[[str], Rows]],
    repeats: int,
    clock: Callable[[], float],
) -> None:
    print(f"| Question | SQL by hand, ms | {' | '.join(askers)} | Last two, as a ratio |")
    for question, sql in questions.items():
        sides = [partial(by_hand, sql), *(partial(ask, question) for ask in askers.values())]
        expected, *results = (sorted(side()) for side in sides)
        for rows in results:
            for row, other in zip(rows, expected, strict=True):
                pairs = zip(row, other, strict=False)
                assert all(a == b or math.isclose(a, b) for a, b in pairs), (question, row, other)
        turns = [[_timed(side, clock) for side in sides] for _ in range(repeats)]
        medians = (f"{1000 * statistics.median(times):.1f}" for times in zip(*turns, strict=True))
        ratio = statistics.median(turn[-1] / turn[-2] for turn in turns)
        print(f"| {question} | {' | '.join(medians)} | {ratio:.2f} |", flush=True)


def _fetch(connection: Any, sql: str) -> Rows:
    return connection.execute(sql).fetchall()


def _timed(side: Callable[[], object], clock: Callable[[], float]) -> float:
    started = clock()
    side()
    return clock() - started


def peak_megabytes(url: str) -> float:
    ask = asker(url)
    for question in ORDERS:
        ask(question)
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def on_files(chinook: Path | None, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shop = Path(folder, "shop.sqlite")
        shutil.copyfile(chinook, shop) if chinook else make_shop(shop)
        askers = {"11 tables": asker(shop)} | {
            f"{n} tables": asker(padded(shop, n)) for n in (20, 200)
        }
        with closing(sqlite3.connect(shop)) as connection:
            compare(SHOP, partial(_fetch, connection), askers, repeats, time.process_time)


def on_postgres(rows: int, repeats: int) -> None:
    import psycopg

    servers = runpy.run_path(str(Path(__file__).parents[1] / "tests/databases/servers.py"))
    with servers["postgres"]() as url:
        for count in (100_000, rows):
            filling = "DROP TABLE IF EXISTS orders", "SELECT setseed(0)", FILLING.format(count)
            servers["execute"](
                url, *filling, "ALTER TABLE orders ADD PRIMARY KEY (id)", "VACUUM ANALYZE"
            )
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                print(
                    f"Peak with {count:,} rows: {pool.submit(peak_megabytes, url).result():.0f} MB"
                )
        with psycopg.connect(url.replace("+psycopg", ""), autocommit=True) as connection:
            askers = {"lmm-agent": asker(url)}
            compare(ORDERS, partial(_fetch, connection), askers, repeats, time.perf_counter)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=10_000_000, help="0 leaves PostgreSQL out")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--chinook", type=Path)
    options = parser.parse_args()
    on_files(options.chinook, options.repeats)
    if options.rows:
        on_postgres(options.rows, options.repeats)
