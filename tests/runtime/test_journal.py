import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from lmm_agent import AutoAgent, LmmAgent, LmmError, Status, Task, auto, tool
from lmm_agent.runtime.ending import Unpicklable
from lmm_agent.runtime.errors import UncertainCallError
from lmm_agent.runtime.fingerprint import fingerprint

SEND = "send an email to ada@example.com"


class Post:
    """A tool with a side effect, which may go wrong after it has had it."""

    def __init__(self, *faults, **options):
        self.sent = []
        self.faults = list(faults)

        async def send_email(to: str) -> int:
            """Send an email."""
            self.sent.append(to)
            fault = self.faults.pop(0) if self.faults else None
            if fault == "hang":
                await asyncio.sleep(60)
            if fault is not None:
                raise fault
            return len(self.sent)

        self.tools = [tool(send_email, **options)]


@auto
class Sender(LmmAgent):
    """Makes its requests, and then fails a number of times."""

    failures: int = 0

    async def execute(self, task):
        answers = [await self.ask(request) for request in task.description.split(";")]
        if self.failures:
            self.failures -= 1
            raise OSError("busy")
        if not answers[-1].answered:
            raise RuntimeError(answers[-1].text)
        return [answer.value for answer in answers]


def run(agent, task=SEND, **options):
    (outcome,) = (
        AutoAgent([agent], **{"max_tries": 3, "backoff": 0} | options).run_sync(task).outcomes
    )
    return outcome


def rows(home):
    with closing(sqlite3.connect(home / "lmm-agent.sqlite3")) as connection:
        return connection.execute("SELECT count(*) FROM journal").fetchone()[0]


@pytest.fixture(params=["no home", "home"])
def home(request, tmp_path):
    return tmp_path if request.param == "home" else None


def test_a_retry_does_not_repeat_a_finished_side_effect(home):
    post = Post()
    outcome = run(Sender(tools=post.tools, failures=2), home=home)
    assert (outcome.value, outcome.tries, post.sent) == ([1], 3, ["ada@example.com"])


def test_a_plain_def_is_journalled_too():
    post, faults = Post(), [OSError("busy")]

    @auto
    def sender(me, task):
        me.ask_sync(SEND)
        if faults:
            raise faults.pop()

    assert (run(sender(tools=post.tools)).tries, len(post.sent)) == (2, 1)


def test_a_call_that_is_meant_twice_is_made_twice():
    post = Post()
    assert run(Sender(tools=post.tools, failures=1), f"{SEND};{SEND}").value == [1, 2]
    assert AutoAgent([Sender(tools=post.tools)]).map_sync([SEND, SEND]).ok
    assert len(post.sent) == 4


def test_calls_are_known_again_in_another_order():
    post, people = Post(), ["ada@example.com", "bo@example.com"]

    @auto
    async def sender(me, task):
        found = {to: (await me.ask(f"send an email to {to}")).value for to in people}
        if len(people) == 2:
            people[:] = ["cy@example.com", *reversed(people)]
            raise OSError("busy")
        return found

    found = run(sender(tools=post.tools)).value
    assert found == {"ada@example.com": 1, "bo@example.com": 2, "cy@example.com": 3}


def test_a_read_only_tool_is_asked_afresh():
    post = Post(read_only=True)
    assert run(Sender(tools=post.tools, failures=1)).value == [2]


def test_a_call_that_failed_is_not_repeated(home):
    post = Post(OSError("no receipt"))
    outcome = run(Sender(tools=post.tools), home=home)
    assert (outcome.status, outcome.uncertain, len(post.sent)) == (Status.FAILED, (), 1)
    assert "no receipt" in str(outcome.error)
    assert "idempotent=True" in str(outcome.error)


@pytest.mark.parametrize("fault", [OSError("no receipt"), "hang"])
def test_an_idempotent_call_is_repeated_until_it_succeeds(fault):
    post = Post(fault, idempotent=True, timeout=0.02)
    outcome = run(Sender(tools=post.tools, failures=2))
    assert (outcome.status, outcome.value, len(post.sent)) == (Status.COMPLETED, [2], 2)


def test_a_call_that_was_cut_off_is_uncertain_whatever_the_task_returns(home):
    post = Post("hang", timeout=0.02)
    faults = [OSError("busy")]

    @auto
    async def careless(me, task):
        await me.ask(SEND)
        if faults:
            raise faults.pop()
        return "sent"

    outcome = run(careless(tools=post.tools), home=home)
    assert (outcome.status, outcome.value, len(post.sent)) == (Status.FAILED, "sent", 1)
    assert outcome.uncertain == ("send_email(to='ada@example.com')",)
    assert isinstance(outcome.error, UncertainCallError)


def test_a_pool_within_a_retried_task_repeats_nothing():
    post, faults = Post(), [OSError("busy")]

    @auto
    async def manager(me, task):
        report = await AutoAgent([Sender(tools=post.tools)]).map([SEND, SEND])
        if faults:
            raise faults.pop()
        return report.ok

    assert (run(manager()).value, len(post.sent)) == (True, 2)


@pytest.mark.parametrize("failures", [0, 9])
def test_a_finished_run_does_not_make_the_next_a_replay(tmp_path, failures):
    post = Post()
    for _ in range(2):
        run(Sender(tools=post.tools, failures=failures), home=tmp_path)
    assert (len(post.sent), rows(tmp_path), list(tmp_path.glob("*.lock"))) == (2, 0, [])


def stopped_at_b(home, results, **options):
    """Map over a, b and c, cancelling at b if there are results. Gives the report and what ran."""
    ran = []

    @auto
    async def worker(me, task):
        ran.append(task.description)
        if task.description == "b" and results:
            pool.cancel()
            await asyncio.sleep(60)
        return results.get(task.description)

    pool = AutoAgent([worker()], home=home, concurrency=1, **options)
    return pool.map_sync(["a", "b", "c"]), ran


def test_a_cancelled_run_resumes_unless_told_not_to(tmp_path):
    stopped_at_b(tmp_path, {"a": {1.5}})
    report, ran = stopped_at_b(tmp_path, {})
    assert (report.ok, report.outcomes[0].value, ran) == (True, {1.5}, ["b", "c"])
    stopped_at_b(tmp_path, {"a": 1})
    assert stopped_at_b(tmp_path, {}, resume=False)[1] == ["a", "b", "c"]
    assert rows(tmp_path) == 0


def test_other_work_is_not_mistaken_for_a_stopped_run(tmp_path):
    stopped_at_b(tmp_path, {"a": "old"})
    worker = auto(persona="worker")(lambda me, task: "new")
    for tasks in (["a", "b"], [Task("a", data={"n": 1}), "b", "c"]):
        assert AutoAgent([worker()], home=tmp_path).map_sync(tasks).outcomes[0].value == "new"
    assert stopped_at_b(tmp_path, {})[0].outcomes[0].value == "old"


def test_a_result_that_will_not_pickle_is_still_not_made_again(tmp_path):
    lock = threading.Lock()
    assert stopped_at_b(tmp_path, {"a": lock})[0].outcomes[0].value is lock
    report, ran = stopped_at_b(tmp_path, {})
    assert (type(report.outcomes[0].value), ran) == (Unpicklable, ["b", "c"])


def test_a_damaged_journal_is_named_and_can_be_dropped(tmp_path):
    stopped_at_b(tmp_path, {"a": 1})
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection, connection:
        connection.execute("UPDATE journal SET record = x'00'")
    with pytest.raises(LmmError, match="resume=False"):
        stopped_at_b(tmp_path, {})
    assert stopped_at_b(tmp_path, {}, resume=False)[0].ok


def test_a_run_that_the_first_format_stored_resumes(tmp_path):
    fixture = Path(__file__).parents[1] / "storage" / "fixtures" / "format_1.sql"
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection:
        connection.executescript(fixture.read_text(encoding="utf-8"))
    report, ran = stopped_at_b(tmp_path, {})
    assert (report.outcomes[0].value, ran) == ("stored", ["b", "c"])


def test_a_run_that_is_alive_is_not_taken_over(tmp_path):
    post = Post()

    async def main():
        sent, release = asyncio.Event(), asyncio.Event()

        @auto
        async def sender(me, task):
            await me.ask(SEND)
            if not sent.is_set():
                sent.set()
                await release.wait()

        pool = AutoAgent([sender(tools=post.tools)], home=tmp_path)
        first = asyncio.create_task(pool.run())
        await sent.wait()
        await pool.run()
        release.set()
        await first

    asyncio.run(main())
    assert (len(post.sent), rows(tmp_path)) == (2, 0)


def test_a_fingerprint_tells_values_apart_but_not_their_order_or_address():
    import numpy as np

    assert fingerprint({"a": {1, 2}, "b": object()}) == fingerprint({"b": object(), "a": {2, 1}})
    loop = []
    loop.append(loop)
    long = np.zeros(5000), np.eye(1, 5000, 2500)[0]  # their reprs are the same
    values = [1, "1", 1.0, True, [1], {1}, {1: 1}, None, 10**5000, "\ud800", loop, *long]
    assert len(set(map(fingerprint, values))) == len(values)


KILLED = '''
import os, signal, sys
from lmm_agent import AutoAgent, LmmAgent, Task, auto, tool

def log(line):
    with open("log", "a") as file:
        print(line, file=file)

def die_once(point):
    if point in ("after bo", "during cy") and not os.path.exists(point):
        open(point, "w").close()
        os.kill(os.getpid(), signal.SIGKILL)

@auto
class Sender(LmmAgent):
    @tool
    def send_email(self, to: str) -> str:
        """Send an email."""
        log(f"sent {to[:2]}")
        die_once(f"during {to[:2]}")
        return to[:2]

    async def execute(self, task):
        log(f"began {task.description}")
        answer = await self.ask(f"send an email to {task.description}@example.com")
        die_once(f"after {task.description}")
        return answer

tasks = [Task(name, data={"tags": {"x", "y", "z"}}) for name in ("al", "bo", "cy", "di")]
for o in AutoAgent([Sender()], home="home", concurrency=1).map_sync(tasks).outcomes:
    print(o.status, o.value.value, *o.uncertain)
'''


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_pool_resumes_and_reruns_nothing_that_had_finished(tmp_path):
    runs = [
        subprocess.run(
            [sys.executable, "-c", KILLED],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
            capture_output=True,
            text=True,
            timeout=60,
        )
        for seed in (1, 2, 3)
    ]
    assert [done.returncode for done in runs] == [-signal.SIGKILL, -signal.SIGKILL, 0]
    assert runs[-1].stdout.splitlines() == [
        "completed al",
        "completed bo",
        "failed None send_email(to='cy@example.com')",
        "completed di",
    ]
    assert (tmp_path / "log").read_text().splitlines() == [
        *("began al", "sent al", "began bo", "sent bo"),
        *("began bo", "began cy", "sent cy"),
        *("began cy", "began di", "sent di"),
    ]
    assert rows(tmp_path / "home") == 0
