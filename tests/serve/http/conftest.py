import os
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

TOKEN = "a-long-enough-secret"
SCRIPT = '''
import datetime, pathlib, time
from lmm_agent import Answer, Document, Evidence, LmmAgent, Table, Task, auto

HERE = pathlib.Path(__file__).parent


def book_room(room: str, people: int) -> dict:
    """Book a room for a number of people."""
    return {"room": room, "party": (people, datetime.date(2030, 1, 2))}


clerk = LmmAgent("Clerk", tools=[book_room])
clerk.ingest(
    Document(id="hours", text="The library opens at 10 am on Saturdays."),
    Table(["name", "joined"], [["Ada", "2020-05-01"], ["Bo", "2021-06-02"]], name="members"),
)


@auto(persona="Worker")
def worker(me, task):
    with open(HERE / "started", "a") as log:
        log.write(task.description + "\\n")
    if task.description == "fail":
        raise KeyError("the vault code")
    if task.description == "nearly":
        close = Evidence("guide.html", "Loans are free.", 0, 15, section="Loans", anchor="loans")
        return Answer.refusal("Nothing says so.", related=(close,))
    time.sleep(0.5)
    return task.description.upper()
'''


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serving(token=TOKEN):
        folder = tmp_path_factory.mktemp("served")
        (folder / "agents.py").write_text(SCRIPT)
        command = [sys.executable, "-m", "lmm_agent", "serve", "--http", "agents.py", "--port", "0"]
        options = {"env": os.environ | {"LMM_AGENT_TOKEN": token}, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=folder, text=True, **options) as process:
            try:
                url = process.stderr.readline().split()[-1]
                assert url.startswith("http://127.0.0.1:"), url
                yield SimpleNamespace(url=url, token=token, process=process, folder=folder)
            finally:
                process.kill()

    return serving


@pytest.fixture(scope="session")
def server(serving):
    with serving() as server:
        yield server
