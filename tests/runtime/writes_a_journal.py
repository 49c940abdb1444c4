"""Leaves an unfinished run in the home that it is given, with results of every kind.

``fixtures/journal_1.sql`` is the home that release 0.1.0 left. Its ``results`` must stay the same.
"""

import asyncio
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import sympy
from pydantic import BaseModel, PrivateAttr, field_validator

from lmm_agent import AutoAgent, Document, LmmAgent, Table, auto

made = []


class Grade(Enum):
    FINE = "fine"


class Access(Flag):
    READ, WRITE = 1, 2


class Point(NamedTuple):
    x: int
    y: Decimal


@dataclass
class Parcel:
    grade: Grade
    stops: list = field(default_factory=list)

    def __post_init__(self):
        made.append(self)


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    day: date


class Invoice(BaseModel):
    cents: int
    parcel: Parcel
    _note: str = PrivateAttr("kept")

    @field_validator("cents")
    @classmethod
    def from_euros(cls, euros):
        return euros * 100


class JamError(Exception):
    def __init__(self, *, tray):
        super().__init__(f"tray {tray}")
        self.tray = tray


def results():
    agent, x = LmmAgent(), sympy.Symbol("x", real=True)
    agent.ingest(Document(id="rules", text="A loan lasts three weeks."))
    agent.ingest(Table(["hive", "honey"], [["north", 2], ["south", 5]], name="hives"))
    days = pd.to_datetime(["2026-03-01", None])
    frame = pd.DataFrame(
        {
            "whole": [1, 2],
            "real": [0.5, None],
            "more": [3, 4],
            "text": ["é", None],
            "day": days,
            "zoned": days.tz_localize("Europe/Oslo"),
            "span": pd.to_timedelta([1, 2], unit="h"),
            "kind": pd.Categorical(["b", "a"], ordered=True),
            "gaps": pd.array([7, None]),
            "exact": [Decimal("1.10"), None],
        }
    )
    return {
        "scalars": [None, True, 10**30, -0.0, float("inf"), 2j, "\ud800", b"\0", bytearray(b"a")],
        "numbers": (Decimal("1.10"), Fraction(1, 3), range(1, 9, 2), UUID(int=7)),
        "times": [date(2026, 3, 5), time(9, 30, tzinfo=UTC), timedelta(-1, 5)],
        "repeated hour": datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Oslo")),
        "collections": {(1, 2): {3}, frozenset("a"): deque([1], 3), 4: Counter("aab")},
        "mappings": [OrderedDict(a=1), defaultdict(list, a=[1])],
        "path": Path("out/o.csv"),
        "enums": [Grade.FINE, Access.READ | Access.WRITE],
        "named tuple": Point(1, Decimal(2)),
        "dataclasses": [Parcel(Grade.FINE, [Path("a")]), {Label("a", date(2026, 1, 1))}],
        "model": Invoice(cents=3, parcel=Parcel(Grade.FINE)),
        "error": FileNotFoundError(2, "No such file", "o.csv"),
        "own error": JamError(tray=2),
        "arrays": [np.arange(6.0).reshape(2, 3).T, np.int32(4), np.array(["ab"])],
        "frame": frame,
        "grouped": frame.groupby(["whole", "more"])["real"].sum(),
        "dated": pd.Series([1], index=days[:1], name="n"),
        "pandas scalars": [pd.Timestamp("2026-01-01", tz="UTC"), pd.Timedelta(5), pd.NA, pd.NaT],
        "polars": pl.DataFrame({"a": [1, None], "b": [date(2026, 1, 1), None]}),
        "formula": x**2 / 2 + sympy.sqrt(2) * sympy.pi - sympy.sin(x) + sympy.Float(1.5),
        "quote": agent.ask_sync("How long does a loan last?"),
        "table": agent.ask_sync("total honey by hive"),
    }


NAMES = [
    *("scalars", "numbers", "times", "repeated hour", "collections", "mappings", "path", "enums"),
    *("named tuple", "dataclasses", "model", "error", "own error", "arrays", "frame", "grouped"),
    *("dated", "pandas scalars", "polars", "formula", "quote", "table"),
]


def run(home, given=None):
    """With results ``given``, the run is stopped in its last task. Gives outcomes and calls."""
    calls = []

    def book_courier(day: date) -> Label:
        """Book a courier for a day."""
        calls.append(day)
        return Label("booked", day)

    @auto
    async def keeper(me, task):
        if task.description != "last":
            result = given[task.description]
            if isinstance(result, Exception):
                raise result
            return result
        answer = await me.ask("Book a courier for 2026-03-09")
        if given:
            pool.cancel()
            await asyncio.sleep(60)
        return answer.value

    pool = AutoAgent([keeper(tools=[book_courier])], home=home, concurrency=1)
    return {o.task.description: o for o in pool.map_sync([*NAMES, "last"]).outcomes}, calls


if __name__ == "__main__":
    module = __import__("tests.runtime.writes_a_journal", fromlist=["run"])
    module.run(sys.argv[1], module.results())
