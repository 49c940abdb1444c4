"""Short requests to five sets of ordinary functions. Each folder lists their outcomes."""

import ast
import inspect
import runpy
from datetime import UTC, datetime, time
from functools import cache, wraps
from pathlib import Path

import pytest

from lmm_agent import LmmAgent

HERE = Path(__file__).parent
CASES = [
    (folder, *line.split(" => "))
    for folder in ("everyday", "workplace", "household", "errands", "trades")
    for line in (HERE / folder / "requests.txt").read_text(encoding="utf-8").splitlines()
    if " => " in line
]


def plain(value):
    if isinstance(value, datetime | time):
        return value.replace(tzinfo=None).isoformat(timespec="minutes")
    return value if isinstance(value, int | float | list | None) else str(value)


def in_full(function, *arguments, **keywords):
    bound = inspect.signature(function).bind(*arguments, **keywords)
    bound.apply_defaults()
    return function.__name__, [plain(value) for value in bound.arguments.values()]


@cache
def setting(folder):
    names = runpy.run_path(HERE / folder / "functions.py")
    functions = {name: value for name, value in names.items() if inspect.isfunction(value)}
    calls = []

    def recorded(function):
        return wraps(function)(lambda **keywords: calls.append(in_full(function, **keywords)))

    tools = [recorded(function) for function in functions.values()]
    agent = LmmAgent(tools=tools, clock=lambda: datetime(2026, 3, 6, 10, tzinfo=UTC))
    return agent, functions, calls


@pytest.mark.parametrize(("folder", "text", "outcome"), CASES, ids=[case[1] for case in CASES])
def test_a_request_has_its_outcome(folder, text, outcome):
    agent, functions, calls = setting(folder)
    calls.clear()
    answer = agent.ask_sync(text)
    if outcome.startswith("?"):
        assert (calls, answer.trace[-1].data["missing"]) == ([], outcome[1:].split())
        return
    if outcome.endswith(" or nothing"):  # a refusal will do, but no other call
        outcome = outcome.removesuffix(" or nothing") if calls else "nothing"
    written = [] if outcome == "nothing" else [line.value for line in ast.parse(outcome).body]
    wanted = [in_full(functions[c.func.id], *map(ast.literal_eval, c.args)) for c in written]
    assert len(calls) == len(wanted)
    assert all(call in calls for call in wanted)
