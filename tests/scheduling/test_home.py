"""Jobs in a home: across runs of a script, personas, processes and crashes."""

import asyncio
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from lmm_agent import LmmAgent, LmmError, Status, Task

FIXTURE = Path(__file__).parents[1] / "storage" / "fixtures" / "format_1.sql"

WORKER = """
import os, sys
from lmm_agent import LmmAgent

class Worker(LmmAgent):
    async def execute(self, task):
        print(task.description, flush=True)
        if task.description == "crash":
            os._exit(9)

agent = Worker("Keeper", home=sys.argv[1])
print(len(agent.scheduler.jobs), flush=True)
sys.stdin.readline()
agent.run_schedule_sync()
"""


def run_workers(home, count):
    """What each of some processes fired, all let go at the same moment."""
    command = [sys.executable, "-c", WORKER, str(home)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen(command, **pipes) for _ in range(count)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write("\n")
        worker.stdin.flush()
    return [worker.communicate(timeout=60)[0].split() for worker in workers]


def test_running_a_script_again_adds_nothing(make, clock, tmp_path):
    def script():
        agent = make(home=tmp_path)
        agent.schedule("a", every="hour")
        agent.schedule("a", cron="0 9 * * *")
        agent.schedule("b", at="9am", every="day")
        agent.schedule("b", at="9pm", every="day")
        agent.schedule("c", at="2031-01-01 00:00")
        agent.schedule("d", at="in 2 hours")
        agent.schedule("d", at="in 3 hours")
        agent.schedule("e", at=clock.now + timedelta(seconds=5.5), every=600)
        return {job.id: job for job in agent.scheduler.jobs}

    first = script()
    times = {id_: job.next_time for id_, job in first.items()}
    clock.advance(minutes=7)
    second = script()
    assert len(first) == 8
    assert second.keys() == first.keys()
    moved = [job.task.description for id_, job in second.items() if job.next_time != times[id_]]
    assert moved == ["d", "d"]


def test_the_same_call_twice_gives_the_same_job():
    agent, at = LmmAgent(), datetime.now().replace(microsecond=1) + timedelta(hours=1)
    assert agent.schedule("tick", at=at) == agent.schedule("tick", at=at)


def test_a_job_that_is_over_does_not_fire_again(make, tmp_path):
    for expected in (1, 0):
        agent = make(home=tmp_path)
        job = agent.schedule("once", at="2030-01-01 00:00")
        agent.run_schedule_sync()
        assert (len(agent.fired), job.runs) == (expected, 1)


def test_a_task_with_an_id_replaces_its_job(make, tmp_path):
    make(home=tmp_path).schedule(Task("old", id="report"), cron="0 9 * * *")
    make(home=tmp_path).schedule(Task("new", id="report"), cron="0 10 * * *")
    (job,) = make(home=tmp_path).scheduler.jobs
    assert (job.id, job.task.description, job.next_time.hour) == ("report", "new", 10)


def test_jobs_belong_to_a_persona(make, clock, tmp_path):
    task = Task("tick", data={"rooms": ["é", 2]})
    make("Ann", home=tmp_path).schedule(task, at=clock.now)
    assert make("Bob", home=tmp_path).scheduler.jobs == ()
    assert [job.task for job in make("Ann", home=tmp_path).scheduler.jobs] == [task]


def test_a_copy_has_jobs_of_its_own():
    agent = LmmAgent()
    job = agent.schedule("What is 2 + 2?", at="2020-01-01 00:00")
    copy = pickle.loads(pickle.dumps(agent))
    copy.run_schedule_sync()
    assert [job.last_run.value for job in copy.scheduler.jobs] == ["2 + 2 = 4"]
    assert job.runs == 0
    assert replace(agent, persona="Other").scheduler.jobs == ()


def test_two_processes_fire_each_occurrence_once(make, tmp_path):
    agent, names = make(home=tmp_path), [f"job{number}" for number in range(40)]
    jobs = [agent.schedule(name, at="2020-01-01 00:00") for name in names]
    one, two = run_workers(tmp_path, 2)
    assert sorted(one + two) == sorted(names)
    assert {(job.runs, job.last_run.status) for job in jobs} == {(1, Status.COMPLETED)}
    assert not list(tmp_path.glob("*run-*"))


def test_a_run_that_died_is_reported_and_the_next_occurrence_fires(make, clock, tmp_path):
    agent = make(home=tmp_path)
    clock.now = datetime.now(UTC)
    job = agent.schedule("crash", at=clock.now, every=3600)
    assert run_workers(tmp_path, 1) == [["crash"]]
    assert job.last_run.status is Status.FAILED
    assert "cut off" in job.last_run.error

    async def block():
        async with agent.running():
            pass

    for hours, runs in ((0, 1), (1, 2)):
        clock.advance(hours=hours)
        asyncio.run(block())
        assert job.runs == runs
    assert job.last_run.status is Status.COMPLETED


def test_a_damaged_home_stops_run_schedule_but_not_a_block(make, tmp_path, caplog):
    (tmp_path / "lmm-agent.sqlite3").write_bytes(b"not a database" * 100)
    agent = make(home=tmp_path)
    with pytest.raises(LmmError, match="damaged"):
        agent.run_schedule_sync()

    async def block():
        async with agent.running():
            return "kept"

    assert asyncio.run(block()) == "kept"
    assert "damaged" in caplog.text


def test_the_jobs_of_format_1_open_whole(make, clock, tmp_path):
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection:
        connection.executescript(FIXTURE.read_text(encoding="utf-8"))
    agent = make("Assistant", home=tmp_path)
    hives, kettle, honey, pump = agent.scheduler.jobs
    assert hives.task == Task("Count the hives", id="hives", data={"yard": 2})
    assert (hives.runs, hives.missed, hives.last_run.value) == (3, 1, 2)

    async def block():
        async with agent.running():
            pass

    clock.now = datetime(2026, 2, 1, tzinfo=UTC)
    asyncio.run(block())
    assert [str(job.next_time) for job in (hives, kettle, honey, pump)] == [
        "2026-02-01 09:30:00+02:00",
        "2026-02-01 01:00:00+00:00",
        "None",
        "2026-02-28 08:00:00+00:00",
    ]


def test_editing_the_times_of_a_job_warns_that_the_old_one_stays(make, tmp_path, caplog):
    for _ in range(2):
        agent = make(home=tmp_path)
        old = agent.schedule("tick", every="2 hours")
        agent.schedule("tick", cron="@daily")
    assert not caplog.records
    agent = make(home=tmp_path)
    agent.schedule("tick", cron="@daily")
    agent.schedule("tick", every="3 hours")
    (warning,) = caplog.messages
    assert old.id in warning
