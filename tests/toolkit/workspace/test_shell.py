import os
import select

import anyio
import pytest

from lmm_agent import LmmAgent, ToolCall, Workspace
from lmm_agent.serve.direct import call_tool
from lmm_agent.toolkit.workspace import shell

ECHO = {"commands": ["echo", "ls src"]}


def yes(call):
    return True


@pytest.fixture
def lifeline(root):
    """A pipe that a background job writes to. It reads as ended only once that job is gone."""
    os.mkfifo(root / "lifeline")
    pipe = os.open(root / "lifeline", os.O_RDONLY | os.O_NONBLOCK)

    def read():
        assert select.select([pipe], [], [], 10)[0]
        return os.read(pipe, 99)

    yield read
    os.close(pipe)


JOB = "exec 3>lifeline; sleep 60 & echo up >&3"


def test_a_command_needs_approval(use, root):
    assert "needs approval" in use("shell", command="touch made").text
    assert "not approved" in use("shell", approve=lambda _: False, command="touch made").text
    assert not (root / "made").exists()
    assert use("shell", approve=yes, command="ls | sort -r; cat").value == "src\nnotes.txt"


def test_a_listed_command_needs_none(use):
    assert use("shell", ECHO, command="echo 'a; b | $(c)' $HOME *").value == "a; b | $(c) $HOME *"
    assert use("shell", ECHO, command="ls  'src'").value == "app.py"


@pytest.mark.parametrize(
    "command",
    [
        *["touch made", "ls", "ls srcs", "./echo", "A=1 echo", "echo 'open", "echo a > made"],
        *[f"echo a{joint}touch made" for joint in (";", " && ", " | ", " & ", "\n")],
        *["echo $(touch made)", "echo `touch made`", 'echo "$(touch made)"', "echo <(touch made)"],
    ],
)
def test_nothing_else_passes_the_list(use, root, command):
    assert "allowed" in use("shell", ECHO, approve=yes, command=command).text
    assert not (root / "made").exists()


def test_a_hazard_is_refused_before_anyone_is_asked(use, root, monkeypatch):
    monkeypatch.setattr(shell, "hazard", lambda *_: "does harm")
    asked = []
    assert "it does harm" in use("shell", approve=asked.append, command="touch made").text
    assert "it does harm" in use("shell", {"commands": ["touch"]}, command="touch made").text
    assert not asked
    assert not (root / "made").exists()


def test_a_failure_gives_the_status_and_the_output(use):
    answer = use("shell", approve=yes, command="echo a; echo b >&2; exit 3")
    assert not answer.answered
    assert answer.text == "The command ended with status 3.\na\nStandard error:\nb"
    assert "No such file" in use("shell", {"commands": ["./none"]}, command="./none").text


def test_long_output_keeps_its_start_and_end(use):
    printed = use("shell", approve=yes, command="seq 100000").value
    assert (printed[:4], printed[-7:]) == ("1\n2\n", "\n100000")
    assert "[Cut: " in printed
    assert len(printed) < 10_300


def test_a_timeout_kills_the_group(use, lifeline):
    answer = use("shell", {"timeout": 0.5}, approve=yes, command=f"echo begun; {JOB}; wait")
    assert answer.text == "The command was killed after 0.5 s.\nbegun"
    assert (lifeline(), lifeline()) == (b"up\n", b"")


def test_a_background_job_ends_with_its_command(use, lifeline):
    assert use("shell", approve=yes, command=JOB).answered
    assert (lifeline(), lifeline()) == (b"up\n", b"")


def test_cancellation_kills_the_group(root, lifeline):
    agent = LmmAgent(tools=Workspace(root).tools("shell"), approve=yes)

    async def interrupt():
        async with anyio.create_task_group() as group:
            group.start_soon(call_tool, agent, ToolCall("shell", {"command": f"{JOB}; wait"}))
            assert await anyio.to_thread.run_sync(lifeline) == b"up\n"
            group.cancel_scope.cancel()

    anyio.run(interrupt)
    assert lifeline() == b""
