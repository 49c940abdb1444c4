import asyncio
import json
import runpy
import sys
import threading
from datetime import timedelta
from pathlib import Path

import anyio
import pytest

from lmm_agent import Answer, AutoAgent, LmmAgent, LmmError, Status, Task, auto
from lmm_agent.runtime.errors import TaskCancelledError

EXAMPLES = Path(__file__).parents[2] / "examples"


@auto(persona="Echo", behavior="Say it back.")
async def echo(me, task):
    await asyncio.sleep(task.data.get("seconds", 0))
    return task.description


def test_the_librarian_answers_from_a_folder():
    librarian = runpy.run_path(str(EXAMPLES / "librarian.py"))["Librarian"]
    agent = librarian(folder=str(EXAMPLES / "handbook"))
    report = AutoAgent([agent, echo()], max_tries=3).run_sync("How many books can a member borrow?")
    outcome = report.outcomes[0]
    assert report.ok
    assert (outcome.persona, outcome.error, outcome.tries) == ("Librarian", None, 1)
    assert outcome.status is agent.status is Status.COMPLETED
    assert outcome.value.evidence[0].quote == "A member can borrow up to 12 books at a time."


def test_with_no_task_each_agent_gets_its_behavior():
    report = AutoAgent([echo(), echo(behavior="Say more.")]).run_sync()
    assert [outcome.value for outcome in report.outcomes] == ["Say it back.", "Say more."]


def test_map_deals_tasks_in_turn_and_reports_in_input_order():
    tasks = [Task(str(n), id=f"t{n}", data={"seconds": (5 - n) / 200}) for n in range(5)]
    report = AutoAgent([echo(persona="A"), echo(persona="B")]).map_sync(iter(tasks))
    assert [outcome.task for outcome in report.outcomes] == tasks
    assert " ".join(o.persona + o.value for o in report.outcomes) == "A0 B1 A2 B3 A4"
    assert AutoAgent([echo()]).map_sync([]).outcomes == ()


@pytest.mark.parametrize("fault", [ValueError("bad"), SystemExit(3), asyncio.CancelledError()])
def test_one_failure_costs_no_other_result(fault):
    @auto
    async def failing(me, task):
        raise fault

    report = AutoAgent([echo(), failing(), echo()]).run_sync(Task("hi", data={"seconds": 0.01}))
    assert not report.ok
    assert [(o.status, o.value, o.error) for o in report.outcomes] == [
        (Status.COMPLETED, "hi", None),
        (Status.FAILED, None, fault),
        (Status.COMPLETED, "hi", None),
    ]


def test_a_plain_def_that_exits_fails_alone():
    report = AutoAgent([auto(lambda me, task: sys.exit(1))(), echo()]).run_sync("hi")
    assert [o.status for o in report.outcomes] == [Status.FAILED, Status.COMPLETED]


@pytest.mark.parametrize(("max_tries", "status"), [(2, Status.FAILED), (5, Status.COMPLETED)])
def test_an_exception_is_retried(max_tries, status):
    faults = [OSError("busy"), OSError("busy")]

    @auto
    def flaky(me, task):
        if faults:
            raise faults.pop()
        return 0

    (outcome,) = AutoAgent([flaky()], max_tries=max_tries, backoff=0).run_sync().outcomes
    assert (outcome.status, outcome.tries) == (status, min(max_tries, 3))


def test_a_refusal_and_misuse_fail_without_a_retry():
    misusing = auto(lambda me, task: me.ask_sync(None))
    refused, misused = AutoAgent([LmmAgent(), misusing()], max_tries=3).run_sync("Why?").outcomes
    assert (refused.status, refused.tries, type(refused.value)) == (Status.FAILED, 1, Answer)
    assert (misused.status, misused.tries) == (Status.FAILED, 1)


def test_a_timeout_is_retried_unless_its_thread_is_still_at_work():
    release = threading.Event()
    stuck = auto(lambda me, task: release.wait(60))
    pool = AutoAgent([echo(), stuck()], max_tries=2, timeout=0.05)
    outcomes = pool.run_sync(Task("hi", data={"seconds": 60})).outcomes
    release.set()
    assert [(isinstance(o.error, TimeoutError), o.tries) for o in outcomes] == [
        (True, 2),
        (True, 1),
    ]


def test_concurrency_is_a_bound():
    running = set()

    @auto
    async def counting(me, task):
        running.add(task)
        await asyncio.sleep(0.002)
        count = len(running)
        running.remove(task)
        return count

    report = AutoAgent([counting()], concurrency=3).map_sync(map(str, range(12)))
    assert max(outcome.value for outcome in report.outcomes) == 3


def test_plain_defs_all_run_at_once():
    together = threading.Barrier(60, timeout=10)
    meeting = auto(lambda me, task: together.wait())
    assert AutoAgent([meeting() for _ in range(60)]).run_sync().ok


def test_cancelling_a_run_stops_it_and_leaves_nothing_behind():
    async def main():
        pool = AutoAgent([echo(), echo()], max_tries=3)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.run(Task("hi", data={"seconds": 60})), 0.02)
        return len(asyncio.all_tasks())

    assert asyncio.run(main()) == 1


def test_the_pause_between_tries_doubles_up_to_a_minute(monkeypatch):
    pauses = []

    async def sleep(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(anyio, "sleep", sleep)
    AutoAgent([auto(lambda me, task: 1 / 0)()], max_tries=6, backoff=10).run_sync()
    assert pauses == [10, 20, 40, 60, 60]


def test_cancel_from_another_thread_keeps_what_had_finished():
    @auto
    async def waiting(me, task):
        if task.description == "slow":
            threading.Thread(target=pool.cancel).start()
            await asyncio.sleep(60)
        return task.description

    pool = AutoAgent([waiting()], concurrency=1)
    done, cut, unstarted = pool.map_sync(["quick", "slow", "last"]).outcomes
    assert (done.value, cut.tries, unstarted.tries) == ("quick", 1, 0)
    assert type(cut.error) is type(unstarted.error) is TaskCancelledError
    assert pool.map_sync(["again"]).ok


def test_fail_fast_stops_the_others_and_still_reports_on_each():
    ended = []

    @auto
    async def waiting(me, task):
        try:
            await asyncio.sleep(60)
        finally:
            ended.append(task)

    pool = AutoAgent([waiting(), auto(lambda me, task: 1 / 0)()], fail_fast=True)
    stopped, failed = pool.run_sync().outcomes
    assert (type(stopped.error), type(failed.error)) == (TaskCancelledError, ZeroDivisionError)
    assert len(ended) == 1


def test_progress_is_told_of_each_task_and_cannot_cost_a_result(caplog):
    told = []
    AutoAgent([echo()], concurrency=1, progress=lambda *a: told.append(a)).map_sync(["a", "b"])
    assert told == [(1, 2, "a"), (2, 2, "b")]
    assert AutoAgent([echo()], progress=lambda *a: 1 / 0).map_sync(["a", "b"]).ok
    assert caplog.text.count("progress failed") == 1
    assert AutoAgent([echo()], progress=True).run_sync().ok


def test_a_report_is_plain_data():
    report = AutoAgent([echo(), auto(lambda me, task: 1 / 0)()]).run_sync("hi")
    good, bad = json.loads(json.dumps(report.to_dict()))["outcomes"]
    assert (good["status"], good["value"], good["error"]) == ("completed", "hi", None)
    assert bad["error"] == "ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda: AutoAgent([]), "at least one"),
        (lambda: AutoAgent(echo()), "list of agents"),
        (lambda: AutoAgent([echo]), r"echo\(\)"),
        (lambda: AutoAgent([echo()], max_tries=0), "max_tries"),
        (lambda: AutoAgent([echo()], concurrency=1.5), "concurrency"),
        (lambda: AutoAgent([echo()], timeout=-1), "timeout"),
        (lambda: AutoAgent([echo()], backoff=float("nan")), "backoff"),
        (lambda: AutoAgent([echo()], progress="yes"), "progress"),
        (lambda: AutoAgent([echo()], home=3), "path of a folder"),
        (lambda: AutoAgent([echo()], cluster=8786), "Dask client"),
        (lambda: AutoAgent([echo()]).map_sync("one task"), "use run"),
        (lambda: AutoAgent([echo()]).run_sync(["a", "b"]), "not list"),
    ],
)
def test_misuse_is_named(misuse, says):
    with pytest.raises(LmmError, match=says):
        misuse()


def test_jobs_fire_while_the_pool_runs():
    fired, told = threading.Event(), []

    @auto
    def worker(me, task):
        return fired.set() if task.description == "job" else fired.wait(10)

    agent = worker()
    agent.schedule("job", at=timedelta(milliseconds=20))
    assert AutoAgent([agent], on_job=told.append).run_sync("wait").outcomes[0].value is True
    assert [(o.task.description, o.status) for o in told] == [("job", Status.COMPLETED)]


def test_one_agents_faulty_setup_does_not_stop_anothers_schedule():
    @auto
    class Broken(LmmAgent):
        def setup(self):
            raise OSError("no disk")

    agent = echo()
    job = agent.schedule("job", at=timedelta(milliseconds=20))
    with pytest.raises(OSError, match="no disk"):
        AutoAgent([Broken(), agent]).run_schedule_sync()
    assert job.last_run.value == "job"
