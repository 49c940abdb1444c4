"""Load and query a table beside pandas and duckdb.

    pip install -e ".[bench]"
    python benchmarks/tables.py [--rows 100000 1000000] [--repeats 9]

Each side runs in a fresh process on the same CSV file, one side at a time, and must give the same
figures. A time is the median of the repeats, whose filters vary in their values. No side keeps
a result. "First" is our first run, which builds the bitmaps that the query needs. pandas is
timed with its default string columns and again with categoricals; duckdb has its own table and
every core. Memory is the growth of the resident set, after the imports.
"""

from __future__ import annotations

import argparse
import gc
import math
import multiprocessing
import os
import platform
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

REGIONS = ["North", "South", "East", "West", "Central", "Coast", "Islands", "Highlands"]
STATUSES = ["delivered", "shipped", "returned", "cancelled"]
PRODUCTS = [f"item{number:02}" for number in range(50)]

Query = Callable[[int], Any]
"""Runs one variant of a query, and gives a number or a list of numbers."""


@dataclass
class Figures:
    """One side's measurements. Times are in seconds and sizes in bytes."""

    load: float
    loaded_bytes: int
    queried_bytes: int = 0
    first: dict[str, float] = field(default_factory=dict)
    times: dict[str, float] = field(default_factory=dict)
    answers: dict[str, list[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def write_orders(path: Path, rows: int) -> None:
    import pandas as pd

    random = np.random.default_rng(0)
    price = np.round(random.gamma(2, 60, rows), 2)
    frame = {
        "reference": [f"R{number:07}" for number in random.permutation(rows)],
        "region": random.choice(REGIONS, rows),
        "status": random.choice(STATUSES, rows, p=[0.6, 0.25, 0.1, 0.05]),
        "product": random.choice(PRODUCTS, rows),
        "quantity": random.integers(1, 21, rows),
        "price": np.where(random.random(rows) < 0.02, np.nan, price),
        "ordered": np.datetime64("2022-01-01") + random.integers(0, 1096, rows),
    }
    pd.DataFrame(frame).to_csv(path, index=False)


def region(variant: int) -> str:
    return REGIONS[variant % len(REGIONS)]


def status(variant: int) -> str:
    return STATUSES[variant % len(STATUSES)]


def price(variant: int) -> float:
    return 80.5 + 7 * variant


def reference(variant: int) -> str:
    return f"R{variant * 997:07}"


def our_queries(table: Any) -> dict[str, Query]:
    from lmm_agent.tables.engine import workflow as wf
    from lmm_agent.tables.engine.run import run

    def query(program: Any, *filters: Callable[[int], Any]) -> Query:
        def last_column(variant: int) -> Any:
            where = wf.And(tuple(condition(variant) for condition in filters))
            return run(table, wf.Workflow(program, where)).table.columns[-1].plain()

        return last_column

    def holds(column: str, value: Callable[[int], str]) -> Callable[[int], Any]:
        return lambda variant: wf.OneOf(column, (value(variant),))

    def dear(variant: int) -> Any:
        return wf.Compare("price", "gt", price(variant))

    count, mean = wf.Select((wf.Aggregate("count"),)), wf.Aggregate("mean", "price")
    top = wf.Select(("price",), order_by=(wf.Order("price", descending=True),), limit=10)
    in_region, in_status = holds("region", region), holds("status", status)
    return {
        "count, two values": query(count, in_region, in_status),
        "count, value and range": query(count, in_region, dear),
        "count, range": query(count, dear),
        "breakdown, 4 values": query(wf.Breakdown("status"), in_region),
        "breakdown, 50 values": query(wf.Breakdown("product"), in_status, dear),
        "mean": query(wf.Select((mean,)), in_region, in_status),
        "mean by group": query(wf.Select((mean,), group_by=("region",)), in_status),
        "top 10": query(top, in_region),
        "unique value": query(wf.Select(("quantity",)), holds("reference", reference)),
    }


def pandas_queries(t: Any) -> dict[str, Query]:
    def both(v: int) -> Any:
        return (t.region == region(v)) & (t.status == status(v))

    def by_group(v: int) -> Any:
        rows = t.loc[t.status == status(v), ["region", "price"]]
        return rows.groupby("region", observed=True).price.mean().tolist()

    return {
        "count, two values": lambda v: [both(v).sum()],
        "count, value and range": lambda v: [
            ((t.region == region(v)) & (t.price > price(v))).sum()
        ],
        "count, range": lambda v: [(t.price > price(v)).sum()],
        "breakdown, 4 values": lambda v: t.status[t.region == region(v)].value_counts().tolist(),
        "breakdown, 50 values": lambda v: (
            t["product"][(t.status == status(v)) & (t.price > price(v))].value_counts().tolist()
        ),
        "mean": lambda v: [t.price[both(v)].mean()],
        "mean by group": by_group,
        "top 10": lambda v: t.price[t.region == region(v)].nlargest(10).tolist(),
        "unique value": lambda v: t.quantity[t.reference == reference(v)].tolist(),
    }


def duckdb_queries(database: Any) -> dict[str, Query]:
    def query(sql: str, *parameters: Callable[[int], Any]) -> Query:
        def first_column(variant: int) -> Any:
            # The values are our own, and duckdb is quicker with literals than with parameters.
            text = sql.format(*(repr(value(variant)) for value in parameters))
            return [row[0] for row in database.execute(text).fetchall()]

        return first_column

    count, mean = "SELECT count(*) FROM t WHERE", "SELECT avg(price) FROM t WHERE"
    return {
        "count, two values": query(count + " region = {} AND status = {}", region, status),
        "count, value and range": query(count + " region = {} AND price > {}", region, price),
        "count, range": query(count + " price > {}", price),
        "breakdown, 4 values": query(
            count + " region = {} GROUP BY status ORDER BY 1 DESC", region
        ),
        "breakdown, 50 values": query(
            count + " status = {} AND price > {} GROUP BY product ORDER BY 1 DESC", status, price
        ),
        "mean": query(mean + " region = {} AND status = {}", region, status),
        "mean by group": query(mean + " status = {} GROUP BY region ORDER BY region", status),
        "top 10": query("SELECT price FROM t WHERE region = {} ORDER BY 1 DESC LIMIT 10", region),
        "unique value": query("SELECT quantity FROM t WHERE reference = {}", reference),
    }


def resident_bytes() -> int:
    """The size of the resident set, or 0 on a system that has no /proc."""
    gc.collect()
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") if statm.exists() else 0


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def time_queries(figures: Figures, queries: dict[str, Query], repeats: int) -> None:
    for name, query in queries.items():
        runs = [timed(partial(query, variant)) for variant in range(repeats)]
        figures.first[name], figures.answers[name] = runs[0][1], [answer for answer, _ in runs]
        figures.times[name] = statistics.median(timed(partial(query, v))[1] for v in range(repeats))


def measure(
    load: Callable[[], Any], queries: Callable[[Any], dict[str, Query]], repeats: int
) -> tuple[Any, Figures]:
    before = resident_bytes()
    table, seconds = timed(load)
    figures = Figures(seconds, resident_bytes() - before)
    time_queries(figures, queries(table), repeats)
    figures.queried_bytes = resident_bytes() - before
    return table, figures


def measure_ours(path: Path, repeats: int) -> Figures:
    from lmm_agent import Table
    from lmm_agent.tables.engine import run  # noqa: F401

    table, figures = measure(partial(Table.read, path), our_queries, repeats)
    figures.notes = [unique_column_note(table), *english_notes(table, figures, repeats)]
    return figures


def unique_column_note(table: Any) -> str:
    import tracemalloc

    from lmm_agent import Table

    table.query("region/North")  # loads the parser, which is no part of an index
    column = Table.from_columns([table.column("reference")])
    tracemalloc.start()  # pyroaring allocates through Python, so its bitmaps are traced
    column.query(f"reference/{reference(1)}")
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"The index of the column of unique values takes {size / len(column):.1f} bytes a row."


def english_notes(table: Any, figures: Figures, repeats: int) -> list[str]:
    from lmm_agent import LmmAgent

    agent = LmmAgent()
    agent.ingest(table)
    questions: dict[str, Callable[[int], str]] = {
        "count, value and range": lambda v: (
            f"How many orders in the {region(v)} region have a price above {price(v)}?"
        ),
        "mean": lambda v: f"What is the average price of {status(v)} orders in {region(v)}?",
        "mean by group": lambda v: f"average price of {status(v)} orders for each region",
    }
    notes = []
    for name, question in questions.items():
        runs = [timed(partial(agent.ask_sync, question(v))) for v in range(repeats)]
        for (answer, _), expected in zip(runs, figures.answers[name], strict=True):
            rows = sorted(answer.table.rows) if answer.answered else []  # groups go by their names
            if not agree([row[-1] for row in rows], expected):
                raise SystemExit(f'A wrong answer to a question like "{question(0)}": {answer}')
        median = statistics.median(seconds for _, seconds in runs)
        notes.append(f'"{question(0)}": {median * 1e3:.1f} ms, first {runs[0][1] * 1e3:.0f} ms.')
    return notes


def measure_pandas(path: Path, repeats: int, *, categorical: bool) -> Figures:
    import pandas as pd

    types = dict.fromkeys(["region", "status", "product"], "category") if categorical else None
    load = partial(pd.read_csv, path, dtype=types, parse_dates=["ordered"])
    return measure(load, pandas_queries, repeats)[1]


def measure_duckdb(path: Path, repeats: int) -> Figures:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(config=offline)
    load = partial(database.execute, "CREATE TABLE t AS FROM read_csv(?)", [str(path)])
    return measure(load, duckdb_queries, repeats)[1]


SIDES: dict[str, Callable[[Path, int], Figures]] = {
    "ours": measure_ours,
    "pandas": partial(measure_pandas, categorical=False),
    "pandas, categorical": partial(measure_pandas, categorical=True),
    "duckdb": measure_duckdb,
}


def agree(ours: list[float], theirs: list[float]) -> bool:
    return len(ours) == len(theirs) and all(map(math.isclose, ours, theirs))


def report(rows: int, sides: dict[str, Figures]) -> None:
    ours, *peers = sides.values()

    def line(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |")

    def beside(own: float, other: float) -> str:
        return f"{other * 1e3:,.2f} ({other / own:.1f}x)"

    print(f"\n{rows:,} rows. Milliseconds, and in brackets the peer's time over ours.\n")
    line("", "ours, first", *sides)
    line(*["---"] * (len(sides) + 2))
    line("load CSV", "", f"{ours.load * 1e3:,.0f}", *(beside(ours.load, p.load) for p in peers))
    for name, own in ours.times.items():
        if not all(all(map(agree, ours.answers[name], peer.answers[name])) for peer in peers):
            raise SystemExit(f'The sides disagree on "{name}".')
        others = (beside(own, peer.times[name]) for peer in peers)
        line(name, f"{ours.first[name] * 1e3:,.1f}", f"{own * 1e3:.2f}", *others)
    line("MB, loaded", "", *(f"{side.loaded_bytes / 1e6:.0f}" for side in sides.values()))
    line("MB, after the queries", "", *(f"{s.queried_bytes / 1e6:.0f}" for s in sides.values()))
    print("", *ours.notes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    versions = ", ".join(f"{name} {version(name)}" for name in ("pandas", "duckdb", "pyroaring"))
    print(f"Python {platform.python_version()}, {versions}, {os.cpu_count()} cores")
    context = multiprocessing.get_context("spawn")
    for rows in options.rows:
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
        ):
            path = Path(folder, "orders.csv")
            write_orders(path, rows)
            sides = {
                n: pool.submit(side, path, options.repeats).result() for n, side in SIDES.items()
            }
        report(rows, sides)


if __name__ == "__main__":
    main()
