import json
import sys

import pytest

from lmm_agent.cli import main
from lmm_agent.runtime.members import SCRIPT_MODULE

HEAD = "from datetime import timedelta\nfrom lmm_agent import AutoAgent, LmmAgent, auto\n"
ECHO = """
@auto(persona="Echo", behavior="Say it back.")
def echo(me, task):
    return task.description
"""


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    def command(source, *arguments):
        if source is not None:
            (tmp_path / "agents.py").write_text(source, encoding="utf-8-sig")
        monkeypatch.setattr(sys, "argv", ["lmm-agent", "run", "agents.py", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return stopped.value.code, out.splitlines(), err

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield command
    sys.modules.pop(SCRIPT_MODULE, None)


def test_classes_and_instances_run_once_each_in_the_order_written(run):
    source = f"""{HEAD}{ECHO}
@auto
class Greeter(LmmAgent):
    name: str
    def execute(self, task):
        return "Hello " + self.name

ada = again = Greeter(name="Ada")
team = [ada, Greeter(name="Bo")]
_private = Greeter(name="Nobody")
if __name__ == "__main__":
    raise SystemExit("not this")
"""
    lines = ["Echo: Say it back.", "Greeter: Hello Ada", "Greeter: Hello Bo"]
    assert run(source) == (0, lines, "")
    assert run(source, "hi \x1b[2J")[1][0] == r"Echo: hi \x1b[2J"


def test_a_scripts_pool_is_used_and_options_override_its_settings(run):
    source = f"""{HEAD}{ECHO}
@auto
def broken(me, task):
    raise OSError("busy")

pool = AutoAgent([broken()], max_tries=2, backoff=0)
"""
    assert run(source)[:2] == (1, ["broken failed after 2 tries: OSError: busy"])
    (line,) = run(source, "--max-tries", "3", "--json", "--home", "home")[1]
    assert (json.loads(line)["tries"], json.loads(line)["error"]) == (3, "OSError: busy")


def test_schedules_are_seen_through_unless_told_not_to_wait(run):
    source = f"{HEAD}{ECHO}\nagent = echo()\nagent.schedule('tick', at=timedelta(seconds={{}}))"
    assert run(source.format(0.1))[:2] == (0, ["Echo: tick"])
    assert sorted(run(source.format(0.1), "hi")[1]) == ["Echo: hi", "Echo: tick"]
    assert run(source.format(3600), "hi", "--no-wait") == (0, ["Echo: hi"], "")


def test_a_job_that_setup_adds_fires_and_a_failed_one_sets_the_status(run):
    source = f"""{HEAD}
@auto
class Watch(LmmAgent):
    def setup(self):
        self.schedule("Who painted Guernica?", at=timedelta(seconds=0.1))
"""
    status, lines, _ = run(source, "What is 6 * 7?")
    assert (status, sorted(line.split(":")[0] for line in lines)) == (1, ["Watch", "Watch failed"])


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (None, "Cannot read the script agents.py"),
        (HEAD, "declares no agent"),
        ("x = 1\nx / 0", "agents.py, line 2, failed to load: ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit", '__name__ == "__main__"'),
        (f"{HEAD}@auto\nclass A(LmmAgent):\n    folder: str", "agent = A(...)"),
        (f"{HEAD}{ECHO}a = AutoAgent([echo()])\nb = AutoAgent([echo()])", "2 pools"),
    ],
)
def test_a_script_that_cannot_run_gets_one_message(run, source, says):
    status, lines, error = run(source)
    assert (status, lines, error.count("\n")) == (2, [], 1)
    assert says in error
