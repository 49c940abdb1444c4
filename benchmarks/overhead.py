"""What the framework itself costs beside agno, and how that cost grows with the number of tools.

    pip install -e ".[bench]"
    python benchmarks/overhead.py [--runs 1000] [--rounds 3]

Both sides call one plain ``def`` with two numbers, and every answer is checked. agno gets a model
that replies at once from a script; lmm-agent has to read the request. The sides take turns, each
time in a fresh process, and a figure is the median of the rounds.
"""

from __future__ import annotations

import argparse
import asyncio
import gc
import itertools
import json
import multiprocessing
import os
import platform
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from statistics import median
from typing import Any

REQUEST, PRODUCT = "multiply 6 by 7", "42"
ENTRY_POINTS = {"lmm-agent": ("lmm_agent", "LmmAgent"), "agno": ("agno.agent", "Agent")}
SINGLE_RUNS = 200

VERBS = "archive print export lock renew audit inspect publish approve restore"
AREAS = "sales legal payroll freight clinic library garage theatre harbour school"
THINGS = "invoice contract ticket report order permit account schedule survey budget"


def multiply(a: int, b: int) -> int:
    """Multiply two whole numbers."""
    return a * b


@dataclass(frozen=True, slots=True)
class Side:
    """How to make an agent, and how to get its answer from plain and from async code."""

    build: Callable[[], Any]
    run: Callable[[Any], str]
    run_async: Callable[[Any], Awaitable[str]]


def lmm_agent_side() -> Side:
    from lmm_agent import LmmAgent

    def product(answer: Any) -> str:
        # Built-in arithmetic knows the product too, but would skip the hand-over to a thread.
        called = [step.data["tool"] for step in answer.trace if step.kind == "call"]
        assert called == ["multiply"], answer
        return answer.text

    async def run_async(agent: LmmAgent) -> str:
        return product(await agent.ask(REQUEST))

    return Side(
        lambda: LmmAgent(tools=[multiply]), lambda a: product(a.ask_sync(REQUEST)), run_async
    )


def agno_side() -> Side:
    from agno.agent import Agent
    from agno.models.base import Model
    from agno.models.response import ModelResponse

    wanted = {"name": "multiply", "arguments": json.dumps({"a": 6, "b": 7})}

    def reply(_: Model, messages: list[Any], **__: Any) -> ModelResponse:
        if (last := messages[-1]).role == "tool":
            return ModelResponse(role="assistant", content=last.content)
        calls = [{"id": "call", "type": "function", "function": wanted}]
        return ModelResponse(role="assistant", tool_calls=calls)

    async def reply_async(model: Model, messages: list[Any], **_: Any) -> ModelResponse:
        return reply(model, messages)

    async def run_async(agent: Agent) -> str:
        return (await agent.arun(REQUEST)).content

    methods = dict.fromkeys(Model.__abstractmethods__) | {"invoke": reply, "ainvoke": reply_async}
    model = type("Script", (Model,), methods)(id="script")
    return Side(
        lambda: Agent(model=model, tools=[multiply], telemetry=False),
        lambda agent: agent.run(REQUEST).content,
        run_async,
    )


def milliseconds(job: Callable[[], object], expected: object) -> float:
    start = time.perf_counter()
    outcome = job()
    elapsed = time.perf_counter() - start
    assert outcome == expected, outcome
    return elapsed * 1000


def measure(name: str, runs: int) -> dict[str, float]:
    """One side's figures. It must be the first to import that side in its process."""
    module, entry = ENTRY_POINTS[name]
    figures = {"Import, ms": milliseconds(lambda: hasattr(import_module(module), entry), True)}
    side = {"lmm-agent": lmm_agent_side, "agno": agno_side}[name]()
    figures["First agent and run, ms"] = milliseconds(lambda: side.run(side.build()), PRODUCT)
    figures["Both, ms"] = sum(figures.values())  # lmm-agent leaves most imports to its first run

    agent = side.build()
    singles = [milliseconds(lambda: side.run(agent), PRODUCT) for _ in range(SINGLE_RUNS)]
    figures["One run, ms"] = median(singles)

    async def crowd() -> set[str]:
        return set(await asyncio.gather(*(side.run_async(agent) for _ in range(runs))))

    figures[f"{runs:,} runs at once, ms"] = milliseconds(lambda: asyncio.run(crowd()), {PRODUCT})

    tracemalloc.start()
    agents = [side.build() for _ in range(runs)]
    gc.collect()
    figures["Kept per new agent, KiB"] = tracemalloc.get_traced_memory()[0] / len(agents) / 1024
    return figures


def among(count: int) -> tuple[float, float]:
    """The first request, which indexes the tools, and the median of later ones, in ms."""
    from lmm_agent import LmmAgent, Tool

    every = list(itertools.product(VERBS.split(), AREAS.split(), THINGS.split()))
    number = {"type": "integer", "description": "Its number."}
    schema = {"type": "object", "properties": {"number": number}, "required": ["number"]}
    # A stride that shares no factor with 1,000 spreads a small set over all three word lists.
    chosen = [every[index * 111 % len(every)] for index in range(count)]
    tools = [
        Tool.from_schema("_".join(w), "{} a {} {}.".format(*w), schema, lambda number, w=w: w)
        for w in chosen
    ]
    agent = LmmAgent(tools=tools)

    def ask(words: tuple[str, ...]) -> float:
        request = "{} {} {} number 12".format(*words)
        return milliseconds(lambda: agent.ask_sync(request).value, words)

    return ask(chosen[0]), median(ask(chosen[n % 10]) for n in range(SINGLE_RUNS))


def in_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["AGNO_TELEMETRY"] = "false"
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, agno {version('agno')}\n")

    rounds = [
        [in_fresh_process(measure, name, options.runs) for name in ENTRY_POINTS]
        for _ in range(options.rounds)
    ]
    print("| | lmm-agent | agno | Ratio |\n|---|---|---|---|")
    for label in rounds[0][0]:
        ours, theirs = (median(f[label] for f in side) for side in zip(*rounds, strict=True))
        print(f"| {label} | {ours:,.2f} | {theirs:,.2f} | {ours / theirs:.2f} |")

    among(10)  # loads the word lists, which is no part of either size's cost
    sizes = {count: among(count) for count in (10, 100, 1000)}
    print("\n| Tools | First request, ms | Later requests, ms | Ratio to 10 |\n|---|---|---|---|")
    for count, (first, later) in sizes.items():
        print(f"| {count:,} | {first:,.1f} | {later:.2f} | {later / sizes[10][1]:.1f} |")


if __name__ == "__main__":
    main()
