"""Missed runs, overlap, outcomes, and firing beside a block."""

import asyncio
import sys
import threading
from datetime import timedelta

import pytest

from lmm_agent import Answer, LmmAgent, Status, Task, auto


def fire(agent):
    """Run whatever is due, to its end."""

    async def block():
        async with agent.running():
            pass

    asyncio.run(block())


def test_nothing_fires_early_or_outside_a_block(make, clock):
    agent = make()
    job = agent.schedule("tick", every=60)
    clock.advance(seconds=59)
    fire(agent)
    clock.advance(seconds=1)
    assert (agent.fired, job.runs, job.last_run) == ([], 0, None)
    fire(agent)
    assert (len(agent.fired), job.runs, job.last_run.value) == (1, 1, "done")


def test_a_job_that_wakes_late_still_runs_and_keeps_its_beat(make, clock):
    agent, start = make(), clock.now
    job = agent.schedule("tick", every="3 days")
    clock.advance(days=3, seconds=1.8)
    fire(agent)
    assert (job.last_run.late, job.missed) == (timedelta(seconds=1.8), 0)
    assert job.next_time == start + timedelta(days=6)


@pytest.mark.parametrize("when", [{"every": "hour"}, {"cron": "0 * * * *"}])
def test_missed_occurrences_make_one_run_and_are_counted(make, clock, when):
    agent, start = make(), clock.now
    job = agent.schedule("tick", **when)
    clock.advance(hours=5, minutes=10)
    fire(agent)
    assert (len(agent.fired), job.missed, job.last_run.missed) == (1, 4, 4)
    assert job.last_run.due == start + timedelta(hours=1)
    assert job.next_time == start + timedelta(hours=6)


def test_a_clock_that_is_set_back_repeats_nothing(make, clock):
    agent = make()
    agent.schedule("tick", cron="0 * * * *")
    for minutes in (60, -30, 30):
        clock.advance(minutes=minutes)
        fire(agent)
    assert len(agent.fired) == 1


@pytest.mark.parametrize("shared", [False, True])
def test_a_job_never_overlaps_itself_and_holds_up_no_other(make, clock, tmp_path, shared):
    agent = make(home=tmp_path)
    other = make(home=tmp_path) if shared else agent
    slow = agent.schedule("slow", at=clock.now, every=60)

    async def scene():
        began, release, quick = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def work(task):
            (began if task.description == "slow" else quick).set()
            await (release if task.description == "slow" else quick).wait()

        agent.work = other.work = work
        async with agent.running():
            await began.wait()
            clock.advance(minutes=3)
            async with other.running():
                other.schedule("quick", at=clock.now)
                await quick.wait()
                assert (slow.runs, slow.last_run.status) == (1, Status.ACTIVE)
                release.set()

    asyncio.run(scene())
    fire(agent)
    assert (slow.runs, slow.missed) == (2, 2)


@pytest.mark.parametrize(
    ("work", "status", "value", "error"),
    [
        (lambda: {"n": (1, 2)}, Status.COMPLETED, {"n": [1, 2]}, None),
        (lambda: Answer(answered=True, text="Four."), Status.COMPLETED, "Four.", None),
        (lambda: Answer.refusal("Unknown."), Status.FAILED, None, "Unknown."),
        (lambda: 1 // 0, Status.FAILED, None, "ZeroDivisionError"),
        (lambda: sys.exit(3), Status.FAILED, None, "SystemExit: 3"),
    ],
)
def test_the_outcome_is_kept_and_the_job_goes_on(make, clock, work, status, value, error):
    async def execute(task):
        return work()

    agent = make()
    agent.work = execute
    job = agent.schedule("tick", at=clock.now, every=60)
    fire(agent)
    run = job.last_run
    assert (run.status, run.value) == (status, value)
    assert run.error is None if error is None else run.error.startswith(error)
    assert job.next_time == clock.now + timedelta(minutes=1)


def test_a_cancelled_job_never_fires_and_may_be_scheduled_anew(make, clock):
    agent = make()
    job = agent.schedule("tick", every=60)
    assert (job.cancel(), job.cancel(), job.next_time) == (True, False, None)
    clock.advance(hours=1)
    agent.run_schedule_sync()
    assert (agent.fired, agent.scheduler.jobs) == ([], ())
    assert agent.schedule("tick", every=60).next_time == clock.now + timedelta(minutes=1)


def test_cancelling_the_last_job_from_a_thread_ends_run_schedule(make):
    agent = make()
    job = agent.schedule("tick", every="year")

    async def scene():
        waiting = asyncio.create_task(agent.run_schedule())
        await asyncio.to_thread(job.cancel)
        await asyncio.wait_for(waiting, 10)

    asyncio.run(scene())
    assert agent.fired == []


def test_a_block_without_jobs_starts_and_writes_nothing(make, tmp_path):
    async def scene():
        async with make(home=tmp_path / "home").running(), make().running():
            return len(asyncio.all_tasks())

    assert asyncio.run(scene()) == 1
    assert not (tmp_path / "home").exists()


def test_a_job_added_by_a_thread_fires_during_the_block(make, clock):
    agent = make()

    async def scene():
        fired = asyncio.Queue()
        agent.work = fired.put
        async with agent.running():
            for number in range(2):  # the second finds the firing over, and starts it again
                task = Task("tick", data={"number": number})
                await asyncio.to_thread(agent.schedule, task, at=clock.now)
                assert await asyncio.wait_for(fired.get(), 10) == task

    asyncio.run(scene())
    assert len(agent.fired) == 2


def test_an_exception_leaves_the_block_as_it_is_and_cuts_the_run_off(make, clock):
    agent = make()
    job = agent.schedule("tick", at=clock.now)

    async def scene():
        began = asyncio.Event()

        async def work(task):
            began.set()
            await asyncio.Event().wait()

        agent.work = work
        async with agent.running():
            await began.wait()
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        asyncio.run(scene())
    assert (job.last_run.status, job.next_time) == (Status.FAILED, None)
    assert "cut off" in job.last_run.error


def test_more_jobs_than_may_run_at_once_all_fire_before_the_block_ends(make, clock):
    agent = make()
    for number in range(70):
        agent.schedule(f"task {number}", at=clock.now)
    fire(agent)
    assert [name for name, _ in agent.fired] == [f"task {number}" for number in range(70)]


def test_run_schedule_runs_setup_and_a_plain_execute_on_the_real_clock():
    threads = []

    @auto
    class Waker(LmmAgent):
        def setup(self):
            self.schedule("wake", at=timedelta(milliseconds=20))

        def execute(self, task):
            threads.append(threading.current_thread())

    agent = Waker()
    agent.run_schedule_sync()
    (job,) = agent.scheduler.jobs
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()
    assert job.last_run.late >= timedelta(0)
    assert agent.status is Status.COMPLETED
