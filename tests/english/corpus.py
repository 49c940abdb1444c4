"""Reads the files of phrasings in this folder, and puts them to an agent through ``ask``.

    [staff]                              a table's name, then its rows
    | name | age |
    | Ann  | 41  |

    how old is Ann => 41                 a request and its outcome
        what is Ann's age                more phrasings with that outcome
    who is oldest >> how old is she => 41       turns of one conversation; the last is checked

An outcome is a value, a list of rows, or one of these:

    refused: TEXT     no answer, and the reason has TEXT
    says: TEXT        an answer that has TEXT
    nothing           no answer, and no call
    f(1); g(2)        these calls, to the functions in the Python file of the same name
    proposed: f(1)    nothing is done until each "yes", and then these calls
    left alone        nothing is done or proposed, though something may be looked up
    ? NAME            no call, and a question about that argument
    ... or nothing    a refusal will do, but no other answer or call
"""

import ast
import inspect
import runpy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from functools import cache, wraps
from itertools import count
from pathlib import Path

from lmm_agent import LmmAgent, Table
from lmm_agent.declaring.functions import as_tool

HERE = Path(__file__).parent
TABLES_NOW = datetime(2024, 5, 15, tzinfo=UTC)  # a Wednesday
TOOLS_NOW = datetime(2026, 3, 6, 10, tzinfo=UTC)  # a Friday

_CALLERS = count()


@dataclass(frozen=True)
class Case:
    file: Path
    name: str
    rows: tuple[tuple[str, ...], ...]
    turns: tuple[str, ...]
    outcome: str

    def __repr__(self):
        return f"{self.name or self.file.stem}: {' >> '.join(self.turns)}"

    @property
    def request(self):
        return self.turns[-1]

    @property
    def table(self):
        return Table(self.rows[0], self.rows[1:], name=self.name)

    def reworded(self, request):
        return replace(self, turns=(*self.turns[:-1], request))


def cases(pattern):
    return [case for file in sorted(HERE.glob(pattern)) for case in _read(file)]


def _read(file):
    name, rows, outcome = "", (), ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name, rows = line.strip("[]"), ()
        elif line.startswith("|"):
            rows += (tuple(cell.strip() for cell in line[1:-1].split("|")),)
        elif line and not line.startswith("#"):
            if not line.startswith(" "):
                line, outcome = line.split(" => ")
            yield Case(file, name, rows, tuple(line.strip().split(" >> ")), outcome)


def ask(case, *, agreeing=False):
    """The answer to the last turn, and the calls that it made.

    If ``agreeing``, the last turn must only propose, and the calls are those that "yes" makes.
    """
    if case.file.with_suffix(".py").exists():
        agent, _, calls = _with_tools(case.file)
    else:
        agent, calls = _with_table(replace(case, turns=(), outcome="")), []
    conversation = agent.conversation()
    caller = f"caller {next(_CALLERS)}"  # the agent is shared, and what it remembers must not be
    for turn in case.turns:
        calls.clear()
        answer = agent.ask_sync(turn, conversation=conversation, caller=caller)
    if agreeing:
        assert (answer.proposal is not None, _actions(case, calls)) == (True, []), answer.text
        calls.clear()
        while answer.proposal:
            answer = agent.ask_sync("yes", conversation=conversation, caller=caller)
    return answer, list(calls)


def check(case):
    """Assert that a case has its outcome, and give the answer."""
    outcome = case.outcome.removeprefix("proposed: ")
    answer, calls = ask(case, agreeing=outcome != case.outcome)
    if outcome.endswith(" or nothing"):
        outcome = outcome.removesuffix(" or nothing") if calls or answer.answered else "nothing"
    kind, _, text = outcome.partition(": ")
    if outcome == "nothing":
        assert (calls, answer.answered) == ([], False), answer.text
    elif outcome == "left alone":
        assert (_actions(case, calls), answer.proposal) == ([], None), answer.text
    elif outcome.startswith("?"):
        assert (calls, answer.trace[-1].data.get("missing")) == ([], outcome[1:].split())
    elif kind in ("refused", "says"):
        assert (calls, answer.answered) == ([], kind == "says"), answer.text
        assert text in answer.text
    elif case.file.with_suffix(".py").exists():
        assert sorted(calls, key=repr) == sorted(_calls(case.file, outcome), key=repr), answer.text
    else:
        wanted = ast.literal_eval(outcome)
        found = answer.table.rows if answer.table and isinstance(wanted, list) else answer.value
        assert (answer.answered, plain(found)) == (True, wanted), answer.text
    return answer


def plain(value):
    """A value as the files write it."""
    if isinstance(value, datetime | time):
        return value.replace(tzinfo=None).isoformat(timespec="minutes")
    if isinstance(value, float):
        return int(value) if value.is_integer() else round(value, 6)
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    return value if isinstance(value, int | None) else str(value)


def _actions(case, calls):
    _, functions, _ = _with_tools(case.file)
    return [call for call in calls if not as_tool(functions[call[0]]).read_only]


def _with_table(setting):
    return _analyst(setting) if setting.rows else LmmAgent(clock=lambda: TABLES_NOW)


@cache
def _analyst(setting):
    agent = LmmAgent(clock=lambda: TABLES_NOW)
    agent.ingest(setting.table)
    return agent


@cache
def _with_tools(file):
    names = runpy.run_path(file.with_suffix(".py"))
    functions = {name: value for name, value in names.items() if inspect.isfunction(value)}
    functions.pop("tool", None)
    calls = []

    def recorded(function):
        @wraps(function)
        def record(**keywords):
            calls.append(_in_full(function, **keywords))
            return function(**keywords)

        return record

    agent = LmmAgent(tools=list(map(recorded, functions.values())), clock=lambda: TOOLS_NOW)
    return agent, functions, calls


def _calls(file, outcome):
    _, functions, _ = _with_tools(file)
    written = [line.value for line in ast.parse(outcome).body]
    return [_in_full(functions[c.func.id], *map(ast.literal_eval, c.args)) for c in written]


def _in_full(function, /, *arguments, **keywords):
    bound = inspect.signature(function).bind(*arguments, **keywords)
    bound.apply_defaults()
    return function.__name__, plain(bound.arguments.values())
