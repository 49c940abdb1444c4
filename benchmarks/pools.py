"""What a pool costs: its memory with 10,000 agents, its time per task, and a second Dask worker.

    pip install -e ".[cluster]"
    python benchmarks/pools.py [--agents 10000] [--tasks 32] [--only memory|overhead|cluster]

Every result is checked. The cluster figure needs two idle cores.
"""

from __future__ import annotations

import argparse
import asyncio
import logging
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from lmm_agent import AutoAgent, LmmAgent, Task, auto

LOOP_STEPS = 2_500_000
SMALL_TASKS = 2_000


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def crowd(count: int) -> tuple[float, float, float]:
    agents = [LmmAgent(f"Agent {n}") for n in range(count)]
    idle, start = peak_megabytes(), time.perf_counter()
    report = AutoAgent(agents).run_sync("What is 6 * 7?")
    assert all(outcome.value.value == 42 for outcome in report.outcomes)
    return idle, peak_megabytes(), time.perf_counter() - start


def memory(count: int) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        idle, peak, seconds = fresh.submit(crowd, count).result()
    print("| Agents | Process, agents idle | Peak, each asked a sum | Time |\n|---|---|---|---|")
    print(f"| {count:,} | {idle:.0f} MB | {peak:.0f} MB | {seconds:.1f} s |\n")


async def length(text: str) -> int:
    return len(text)


@auto
async def measurer(me: LmmAgent, task: Task) -> int:
    return await length(task.description)


async def bare(tasks: list[str]) -> list[int]:
    places = asyncio.Semaphore(100)

    async def one(text: str) -> int:
        async with places:
            return await length(text)

    return await asyncio.gather(*map(one, tasks))


def overhead() -> None:
    tasks = [f"task {n}" for n in range(SMALL_TASKS)]

    def pooled(home: str | None) -> list[int]:
        return [o.value for o in AutoAgent([measurer()], home=home).map_sync(tasks).outcomes]

    print("| Runner | Per task | Against asyncio |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        runners = {
            "asyncio.gather with a semaphore": lambda: asyncio.run(bare(tasks)),
            "AutoAgent": lambda: pooled(None),
            "AutoAgent with a home": lambda: pooled(home),
        }
        times = []
        for name, runner in runners.items():
            start = time.perf_counter()
            assert runner() == list(map(len, tasks))
            times.append((time.perf_counter() - start) / len(tasks))
            print(f"| {name} | {times[-1] * 1e6:,.0f} µs | {times[-1] / times[0]:.1f}x |")
    print()


def squares(steps: int) -> int:
    return sum(n * n for n in range(steps))


@auto
def cruncher(me: LmmAgent, task: Task) -> int:
    return squares(task.data["steps"])


def on_processes(workers: int, count: int) -> float:
    """The same work with no pool and no Dask: all that a second core gives on this machine."""
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as processes:
        list(processes.map(squares, [LOOP_STEPS] * workers))
        start = time.perf_counter()
        list(processes.map(squares, [LOOP_STEPS] * count))
        return time.perf_counter() - start


def on_workers(workers: int, count: int) -> float:
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            n_workers=workers,
            threads_per_worker=1,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        pool = AutoAgent([cruncher()], cluster=client)
        assert pool.map_sync([Task("warm up", data={"steps": 1})] * 4 * workers).ok
        start = time.perf_counter()
        report = pool.map_sync([Task("sum squares", data={"steps": LOOP_STEPS})] * count)
        seconds = time.perf_counter() - start
    expected = (LOOP_STEPS - 1) * LOOP_STEPS * (2 * LOOP_STEPS - 1) // 6
    assert [outcome.value for outcome in report.outcomes] == [expected] * count
    return seconds


def cluster(count: int) -> None:
    print(f"| {count} tasks | One worker | Two workers | Speed-up |\n|---|---|---|---|")
    for name, timed in (("AutoAgent on Dask", on_workers), ("ProcessPoolExecutor", on_processes)):
        one, two = timed(1, count), timed(2, count)
        print(f"| {name} | {one:.1f} s | {two:.1f} s | {one / two:.2f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--tasks", type=int, default=32)
    parser.add_argument("--only", choices=["memory", "overhead", "cluster"])
    arguments = parser.parse_args()
    if arguments.only in (None, "memory"):
        memory(arguments.agents)
    if arguments.only in (None, "overhead"):
        overhead()
    if arguments.only in (None, "cluster"):
        cluster(arguments.tasks)


if __name__ == "__main__":
    main()
