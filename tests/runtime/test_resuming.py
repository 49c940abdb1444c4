"""Runs and jobs whose process really dies, and what the next process makes of them."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from lmm_agent import (
    AutoAgent,
    Document,
    Goal,
    LmmAgent,
    Planner,
    Registry,
    Status,
    Table,
    auto,
    tool,
)
from lmm_agent.runtime.errors import StaleResultError
from lmm_agent.runtime.jobs import MOST_RESUMES

PAYROLL = """
import os, sys
from datetime import date, datetime
from lmm_agent import AutoAgent, Goal, LmmAgent, Planner, tool

dies_in, now = sys.argv[1], datetime.fromisoformat(sys.argv[2])

def step(name, detail):
    if name == dies_in:
        os._exit(9)
    print(name, detail, flush=True)

def close_books(day: date):
    "Close the books of a day."
    step("close", day)

@tool(idempotent=True)
def print_slips(day: date):
    "Print the slips of a day."
    step("slips", day)

def pay_wages(day: date):
    "Pay the wages on a day."
    step("pay", day)

def tell(outcome):
    print(outcome.status, "resumed" if outcome.resumed else "new", *outcome.uncertain)

close = Goal("Close the books of yesterday")
slips = Goal("Print the slips of today", after=close)
plan = Planner([Goal("Pay the wages tomorrow", after=slips)])
tools = [close_books, print_slips, pay_wages]
make = lambda **options: LmmAgent(tools=tools, planner=plan, clock=lambda: now, **options)
"""
RUN = 'tell(*AutoAgent([make()], home="pool").run_sync("go").outcomes)'
JOB = 'agent = make(home={})\njob = agent.schedule("go", {})\n'
ONCE = 'at="2026-06-30 23:00"'
ALONE = JOB.format('"home"', ONCE) + "agent.run_schedule_sync()\n"
ALONE += "print(job.last_run.status, 'resumed' if job.last_run.resumed else 'new')"
IN_A_POOL = "AutoAgent([agent], on_job=tell, home={}).run_schedule_sync()"
NIGHT, MORNING = "2026-06-30T23:58", "2026-07-02T08:00"


@pytest.fixture
def process(tmp_path):
    def process(ending, dies_in, now):
        command = [sys.executable, "-c", PAYROLL + ending, dies_in, now]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert done.returncode in (0, 9), done.stderr
        process.log = done.stderr
        return done.stdout.splitlines()

    return process


def rows(home):
    with closing(sqlite3.connect(home / "lmm-agent.sqlite3")) as connection:
        return connection.execute("SELECT count(*) FROM journal").fetchone()[0]


@pytest.mark.parametrize(
    ("ending", "home"),
    [
        (RUN, "pool"),
        (ALONE, "home"),
        (JOB.format('"home"', ONCE) + IN_A_POOL.format(None), "home"),
        (JOB.format(None, ONCE) + IN_A_POOL.format('"pool"'), "pool"),
    ],
    ids=["run", "job", "job of a pool", "job with the pool's home"],
)
def test_a_plan_that_died_is_finished_by_its_own_clock(process, tmp_path, ending, home):
    assert process(ending, "slips", NIGHT) == ["close 2026-06-29"]
    assert process(ending, "", MORNING) == [
        "slips 2026-06-30",
        "pay 2026-07-01",
        "completed resumed",
    ]
    assert "Resumed" in process.log
    assert rows(tmp_path / home) == 0


def test_a_job_that_died_in_a_side_effect_does_not_repeat_it(process):
    ending = JOB.format('"home"', ONCE) + IN_A_POOL.format(None)
    process(ending, "pay", NIGHT)
    assert process(ending, "", MORNING) == [
        "failed resumed pay_wages(day=datetime.date(2026, 7, 1))"
    ]


def test_the_unfinished_run_comes_before_the_next_occurrence(process):
    ending = JOB.format('"home"', f'{ONCE}, every="day"')
    ending += (
        "AutoAgent([agent], on_job=lambda _: job.runs == 2 and job.cancel()).run_schedule_sync()"
    )
    process(ending.replace(ONCE, 'at="now"'), "slips", NIGHT)
    assert process(ending.replace(ONCE, 'at="now"'), "", MORNING) == [
        *("slips 2026-06-30", "pay 2026-07-01"),
        *("close 2026-07-01", "slips 2026-07-02", "pay 2026-07-03"),
    ]


def test_a_job_that_always_kills_its_process_is_given_up(process, tmp_path):
    printed = [process(ALONE, "slips", NIGHT) for _ in range(MOST_RESUMES + 2)]
    assert printed == [["close 2026-06-29"], *[[]] * MOST_RESUMES, ["failed resumed"]]
    assert rows(tmp_path / "home") == 0


def test_cancelling_a_job_drops_its_unfinished_run(process, tmp_path):
    process(ALONE, "slips", NIGHT)
    with LmmAgent(home=tmp_path / "home") as agent:
        (job,) = agent.scheduler.jobs
        assert "taken up again" in job.last_run.error
        assert job.cancel()
        agent.run_schedule_sync()
        assert (job.last_run.resumed, rows(tmp_path / "home")) == (False, 0)


def flaky(faults, **options):
    """A plan whose second tool raises some times, and the calls that it makes."""
    calls = []

    def pack_box(at: datetime):
        """Pack the box at a time."""
        calls.append("pack")

    def ship_box():
        """Ship the box."""
        calls.append("ship")
        if faults:
            raise faults.pop()

    ticks = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=n) for n in range(999))
    plan = Planner([Goal("Ship the box", after=Goal("Pack the box in 2 hours"))])
    tools = [pack_box, tool(ship_box, **options)]
    return LmmAgent(tools=tools, planner=plan, clock=ticks.__next__), calls


@pytest.mark.parametrize("as_job", [False, True])
@pytest.mark.parametrize(
    ("options", "faults", "status", "tries"),
    [
        ({"idempotent": True}, 2, Status.COMPLETED, 3),
        ({"idempotent": True}, 3, Status.FAILED, 3),
        ({"read_only": True}, 1, Status.COMPLETED, 2),
        ({}, 1, Status.FAILED, 1),
    ],
)
def test_a_tool_that_raised_is_tried_again_if_that_is_safe(as_job, options, faults, status, tries):
    agent, calls = flaky([OSError("busy")] * faults, **options)
    outcomes = []
    pool = AutoAgent([agent], max_tries=3, backoff=0, on_job=outcomes.append)
    if as_job:
        agent.schedule("go", at="2020-01-01 00:00")
        pool.run_schedule_sync()
    else:
        outcomes += pool.run_sync("go").outcomes
    assert [(o.status, o.tries, o.resumed) for o in outcomes] == [(status, tries, False)]
    assert calls == ["pack", *["ship"] * tries]


def stopped_and_resumed(home, make, task):
    """The outcome of ``make(2)`` in a run that ``make(1)`` had finished its part of."""

    @auto
    async def stopper(me, task):
        if version == 1:
            pool.cancel()
            await asyncio.sleep(60)

    for version in (1, 2):
        pool = AutoAgent([make(version), stopper()], home=home, concurrency=1)
        report = pool.run_sync(task)
        assert report.resumed == (version == 2)
    return report.outcomes[0]


def stock(version):
    return Table(["item", "stock"], [["pen", 10 * version], ["ink", 1]])


def knowing(source, agent=None):
    agent = agent or LmmAgent("Clerk")
    agent.ingest(source)
    return agent


def reading_in_setup(version):
    class Clerk(LmmAgent):
        def setup(self):
            self.ingest(stock(version))

    return Clerk()


def with_a_tool(version):
    @tool(read_only=True)
    def count_pens():
        """Count the pens."""
        return 10 * version + 1

    return LmmAgent(tools=[count_pens])


@pytest.mark.parametrize(
    ("make", "task"),
    [
        (lambda v: knowing(stock(v)), "total stock"),
        (lambda v: LmmAgent("Clerk") if v == 1 else knowing(stock(v)), "total stock"),
        (
            lambda v: knowing(Document(id="a", text=f"The fee is {10 * v + 1} euros.")),
            "What is the fee?",
        ),
        (reading_in_setup, "total stock"),
        (with_a_tool, "count the pens"),
        (
            lambda v: LmmAgent(tools=[Registry([knowing(stock(v))]).tool("Clerk")]),
            "Ask Clerk: total stock",
        ),
    ],
)
def test_an_answer_whose_data_has_changed_is_worked_out_again(tmp_path, make, task):
    assert "21" in stopped_and_resumed(tmp_path, make, task).value.text


@pytest.mark.parametrize(
    ("source", "is_stale"),
    [(stock, True), (lambda v: stock(1), False), (lambda v: Document(id="a", text="a" * v), False)],
)
def test_work_with_effects_is_not_repeated_but_says_if_it_is_stale(tmp_path, source, is_stale):
    reports = []

    @auto
    async def reporter(me, task):
        reports.append((await me.ask("total stock")).value)
        return reports[-1]

    def make(version):
        return knowing(source(version), knowing(stock(1), reporter()))

    outcome = stopped_and_resumed(tmp_path, make, "go")
    assert (outcome.value, reports) == (11, [11])
    assert (outcome.status is Status.FAILED, isinstance(outcome.error, StaleResultError)) == (
        is_stale,
    ) * 2


OWN_EXECUTE = """
class Clerk(LmmAgent):
    async def execute(self, task):
        step("began", await self.ask(task.description) and "")
        step("ended", "")

agent = Clerk(tools=tools, home="home", clock=lambda: now)
agent.schedule({task!r}, at="2026-06-30 23:00")
"""


@pytest.mark.parametrize(
    ("task", "home", "printed"),
    [
        ("2 + 2", None, ["failed resumed"]),
        ("2 + 2", '"pool"', ["began ", "ended ", "completed resumed"]),
        ("Close the books of today", None, ["began ", "ended ", "completed resumed"]),
    ],
)
def test_an_execute_that_called_no_tool_is_repeated_only_if_asked(process, task, home, printed):
    ending = OWN_EXECUTE.format(task=task) + IN_A_POOL.format(home)
    process(ending, "ended", NIGHT)
    assert process(ending, "", MORNING) == printed
