import dataclasses
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from lmm_agent import AutoAgent, LmmAgent, LmmError, Status, auto

ROOT = Path(__file__).parents[2]


@auto(persona="Clerk", behavior="File things.")
class Clerk(LmmAgent):
    desk: int
    trays: list[str] = dataclasses.field(default_factory=list)


@auto(persona="Crier", behavior="Shout.")
def crier(me, task):
    """Says it louder."""
    return f"{me.persona}: {task.description.upper()}"


def test_a_class_becomes_a_dataclass_that_hashes_by_identity():
    clerk = Clerk(desk=3)
    assert repr(clerk) == "Clerk(persona='Clerk', behavior='File things.', desk=3, trays=[])"
    assert clerk.status is Status.IDLE
    assert len({clerk, Clerk(desk=3)}) == 2
    assert Clerk(desk=3, persona="Temp").persona == "Temp"
    with pytest.raises(TypeError, match="desk"):
        Clerk()
    with pytest.raises(TypeError, match="positional"):
        Clerk("Temp", "File things.", 3)


def test_a_function_becomes_an_agent_class():
    assert issubclass(crier, LmmAgent)
    assert (crier.__name__, crier.__doc__) == ("crier", "Says it louder.")
    assert AutoAgent([crier()]).run_sync("hear ye").outcomes[0].value == "Crier: HEAR YE"


def test_both_kinds_pickle():
    clerk, shouter = pickle.loads(pickle.dumps([Clerk(desk=3), crier()]))
    assert (clerk.desk, type(shouter)) == (3, crier)


def test_a_subclass_keeps_its_parents_fields_and_behavior():
    @auto
    class Senior(Clerk):
        years: int = 10

    senior = Senior(desk=1)
    assert (senior.persona, senior.behavior, senior.years) == ("Senior", "File things.", 10)


@pytest.mark.parametrize("calls_super", [False, True])
def test_a_post_init_of_the_users_finds_a_working_agent(calls_super):
    @auto
    class Eager(LmmAgent):
        def __post_init__(self):
            self.status = Status.IN_UNIT_TESTING
            if calls_super:
                super().__post_init__()

    assert Eager().status is Status.IN_UNIT_TESTING


@pytest.mark.parametrize(
    ("target", "says"),
    [
        (type("Plain", (), {}), r"class Plain\(LmmAgent\)"),
        (lambda task: None, r"take \(me, task\)"),
        ("Librarian", "keywords"),
        (type("Hider", (LmmAgent,), {"__annotations__": {"ask": str}}), "hide LmmAgent.ask"),
        (type("Bare", (LmmAgent,), {"home": "data"}), "Bare.home has no annotation"),
    ],
)
def test_misuse_is_named(target, says):
    with pytest.raises(LmmError, match=says):
        auto(target)


TYPED = """
from lmm_agent import AutoAgent, LmmAgent, Task, auto
from librarian import Librarian

@auto(persona="Poet", behavior="Write about the sea.")
async def poet(me: LmmAgent, task: Task) -> str:
    return task.description

@auto
class Clerk(LmmAgent):
    desk: int

    def execute(self, task: Task) -> int:
        return self.desk

AutoAgent([Librarian(), Librarian(folder="x", persona="Aide"), poet(), Clerk(desk=1)])
Librarian(folder=3)  # type: ignore[arg-type]
Clerk()  # type: ignore[call-arg]
"""


def test_a_type_checker_understands_it(tmp_path, monkeypatch):
    (script := tmp_path / "typed.py").write_text(TYPED)
    monkeypatch.setenv("MYPYPATH", str(ROOT / "examples"))
    quickly = ["--follow-imports=silent", "--no-site-packages", "--ignore-missing-imports"]
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        *quickly,
        f"--cache-dir={tmp_path}",
        script,
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
