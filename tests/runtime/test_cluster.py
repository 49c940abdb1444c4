"""One loopback cluster of two worker processes serves every test here.

Agents are defined inside the tests, so that they travel by value: no worker can import this file.
"""

import logging
import os
import socket
import sys
import threading
import time
import types
from collections import Counter

import pytest

from lmm_agent import AutoAgent, Document, LmmAgent, LmmError, Status, Task, auto, tool
from lmm_agent.runtime.ending import Unpicklable
from lmm_agent.runtime.errors import ClusterError

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            n_workers=2,
            threads_per_worker=1,
            silence_logs=logging.CRITICAL,
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_setup_runs_once_on_each_worker_however_many_tasks_and_runs(client, tmp_path):
    @auto
    class Worker(LmmAgent):
        def setup(self):
            with (tmp_path / "setups").open("a") as file:
                print(os.getpid(), file=file)

        def execute(self, task):
            time.sleep(0.01)
            return task.description, os.getpid()

    pool, tasks = AutoAgent([Worker()], cluster=client), list("abcdefgh")
    values = [o.value for _ in range(2) for o in pool.map_sync(tasks).outcomes]
    assert [task for task, _ in values] == tasks * 2
    workers = {str(pid) for _, pid in values}
    assert len(workers - {str(os.getpid())}) == 2
    assert sorted((tmp_path / "setups").read_text().split()) == sorted(workers)
    assert not any(name.startswith("lmm-agent") for name in client.cluster.scheduler.worker_plugins)


def test_an_address_serves_and_documents_travel_with_the_agent(client):
    agent = LmmAgent()
    agent.ingest(Document(id="rules", title="Rules", text="The fine is 20 cents a day."))
    pool = AutoAgent([agent], cluster=client.scheduler.address)
    found, refused = pool.map_sync(["What is the fine?", "Who painted Guernica?"]).outcomes
    assert found.value.evidence[0].quote == "The fine is 20 cents a day."
    assert (refused.status, refused.error) == (Status.FAILED, None)


def test_each_task_fails_alone_and_in_the_usual_way(client):
    @auto
    async def worker(me, task):
        import asyncio

        await asyncio.sleep(task.data.get("seconds", 0))
        return threading.Lock() if task.description == "lock" else 1 / int(task.description)

    tasks = ["4", "0", Task("1", data={"seconds": 60}), "lock"]
    tasks.append(Task("1", data={"handle": threading.Lock()}))
    pool = AutoAgent([worker()], cluster=client, max_tries=2, backoff=0, timeout=0.3)
    good, raised, late, odd, unsent = pool.map_sync(tasks).outcomes
    assert (good.value, type(odd.value)) == (0.25, Unpicklable)
    assert (type(raised.error), raised.tries) == (ZeroDivisionError, 2)
    assert "On the worker tcp://127.0.0.1" in raised.error.__notes__[0]
    assert (isinstance(late.error, TimeoutError), late.tries) == (True, 2)
    assert "cannot be sent" in str(unsent.error)


def test_an_agent_that_cannot_travel_is_named(client, monkeypatch):
    agent = LmmAgent()
    agent.handle = threading.Lock()
    with pytest.raises(LmmError, match=r"live handles in setup\(\)"):
        AutoAgent([agent], cluster=client).run_sync()
    monkeypatch.setitem(sys.modules, "only_here", types.ModuleType("only_here"))
    agent.handle = sys.modules["only_here"]
    (outcome,) = AutoAgent([agent], cluster=client).run_sync().outcomes
    assert isinstance(outcome.error, ClusterError)
    assert "only_here" in str(outcome.error)


def test_a_scheduler_that_is_not_there_is_named():
    import dask

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "50ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ClusterError, match=address):
            AutoAgent([LmmAgent()], cluster=address).run_sync()


def test_a_worker_killed_mid_run_loses_no_task_and_repeats_no_side_effect(client, tmp_path):
    @auto
    class Sender(LmmAgent):
        @tool
        def send_email(self, to: str) -> str:
            """Send an email."""
            with (tmp_path / "sent").open("a") as file:
                print(to, file=file)
            return to

        def execute(self, task):
            answer = self.ask_sync(f"send an email to {task.description}")
            if task.id == "2" and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), 9)
            return answer.value

    people = [f"user{n}@example.com" for n in range(8)]
    pool = AutoAgent([Sender()], cluster=client, home=tmp_path / "home")
    report = pool.map_sync(Task(to, id=str(n)) for n, to in enumerate(people))
    assert (tmp_path / "killed").exists()
    assert [outcome.value for outcome in report.outcomes] == people
    assert Counter((tmp_path / "sent").read_text().split()) == Counter(people)
    client.wait_for_workers(2)  # its replacement, which must not be caught starting
