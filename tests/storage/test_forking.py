"""What a process commits stays committed, whatever was open when it was forked."""

import os
import subprocess
import sys

import pytest

from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

PRELUDE = """
import os, signal, sys, threading
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

one, other = Database(Home.at(sys.argv[1])), Database(Home.at(sys.argv[1]))
def put(database, topic):
    with database.transaction() as connection:
        connection.execute("INSERT INTO revisions VALUES (?, '')", (topic,))
def child(work):
    "Fork now. The function that is returned lets the child work, and waits for it."
    wait, go = os.pipe()
    if (pid := os.fork()) == 0:
        signal.alarm(30)
        os.read(wait, 1)
        work()
        os._exit(0)
    return lambda: (os.write(go, b"!"), os.waitpid(pid, 0))
put(one, "parent"), other.query("SELECT 1")
"""


def topics_after(script, folder):
    subprocess.run([sys.executable, "-c", PRELUDE + script, folder], check=True, timeout=60)
    return {topic for (topic,) in Database(Home.at(folder)).query("SELECT topic FROM revisions")}


@pytest.mark.parametrize("second", ["put(other, 'b')", "(one.close(), other.close())"])
def test_children_that_outlive_the_parents_connections_lose_nothing(tmp_path, second):
    script = f"""
turns = [child(lambda: put(one, "a")), child(lambda: {second})]
one.close(), other.close()
for turn in turns:
    turn()
"""
    assert topics_after(script, tmp_path) >= {"parent", "a"}


def test_a_fork_waits_for_another_threads_transaction(tmp_path):
    script = """
begun = threading.Event()
def slowly():
    with one.transaction() as connection:
        connection.execute("INSERT INTO revisions VALUES ('thread', '')")
        begun.set()
        threading.Event().wait(0.2)
        other.query("SELECT 1")
threading.Thread(target=slowly).start()
begun.wait()
child(lambda: put(one, "child"))()
put(other, "after")
"""
    assert topics_after(script, tmp_path) == {"parent", "thread", "child", "after"}
