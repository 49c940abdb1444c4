"""``/ask`` on the handbook beside a bare route on the same server, and how it scales with workers.

    python benchmarks/serving.py [--workers N] [--requests N]

The server is on loopback, in processes of its own. Each of 50 clients keeps one connection and has
a caller key of its own. No answer is cached, and every reply is checked. The clients need a little
of a core too, so N workers can scale fully only on a machine that has more than N.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import multiprocessing
import os
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from lmm_agent import LmmAgent, http_app
from lmm_agent.serve.http import server, workers

HANDBOOK = Path(__file__).parent.parent / "examples" / "handbook"
CLIENTS, TURNS = 50, 4
TOKEN = "a-token-for-the-benchmark"
ANSWERS = {
    "How many books can a member borrow?": "12 books",
    "How long does a loan last?": "three weeks",
    "What is the fine for a late book?": "20 cents",
    "When does the library open on Saturdays?": "10 am",
    "Where is the Mercator Room?": "third floor",
    "Where are old maps kept?": "Mercator Room",
    "How do I renew a loan?": "Sign in",
    "When does the cafe serve lunch?": "2 pm",
}
QUESTIONS = list(ANSWERS)


class Load(NamedTuple):
    name: str
    route: str
    in_conversations: bool = False


BARE, ASK = Load("A bare route", "/bare"), Load("`/ask`", "/ask")
CHAT = Load(f"`/ask`, in stored conversations of {TURNS} turns", "/ask", in_conversations=True)


@contextmanager
def open_app(home: str, is_first: bool) -> Iterator[tuple[Starlette, str]]:
    async def bare(request: Request) -> JSONResponse:
        return JSONResponse({"text": ANSWERS[(await request.json())["question"]]})

    async def cpu(request: Request) -> JSONResponse:
        return JSONResponse({"pid": os.getpid(), "seconds": time.process_time()})

    with LmmAgent(home=home) as agent:
        agent.ingest(HANDBOOK)
        routes = [Route(f"/{f.__name__}", f, methods=["POST"]) for f in (bare, cpu)]
        yield Starlette(routes=[*routes, Mount("/", http_app(agent, token=TOKEN))]), ""


def serve(listener: socket.socket, home: str, count: int, ready) -> None:
    if count > 1:
        return workers.run(partial(open_app, home), listener, count, lambda _: ready.set())
    with open_app(home, True) as (app, _):
        ready.set()
        return server.run(app, listener)


@contextmanager
def serving(count: int) -> Iterator[int]:
    ready = multiprocessing.Event()
    with tempfile.TemporaryDirectory() as home:
        with server.listen("127.0.0.1", 0, token=TOKEN) as listener:
            port = listener.getsockname()[1]
            process = multiprocessing.Process(target=serve, args=(listener, home, count, ready))
            process.start()
        try:
            if not ready.wait(120):
                raise SystemExit("The server did not start.")
            yield port
        finally:
            process.terminate()
            process.join()


class Client:
    """Raw streams, since an HTTP library would cost more than the bare route does."""

    def __init__(self, number: int, streams) -> None:
        self.number, (self.reader, self.writer), self.sent = number, streams, 0

    async def post(self, route: str, fields: dict) -> dict:
        body = json.dumps(fields)
        self.writer.write(
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
            f"X-Caller-Key: client-{self.number:016}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        size = int(head.partition(b"content-length:")[2].split()[0])
        return json.loads(await self.reader.readexactly(size))

    async def work(self, load: Load, left: Iterator[int]) -> list[tuple[float, bool]]:
        """Requests until none is ``left``: the time of each, and whether its reply was right."""
        outcomes = []
        for _ in left:
            question = QUESTIONS[(self.number + self.sent) % len(QUESTIONS)]
            named = {"conversation": str(self.sent // TURNS)} if load.in_conversations else {}
            self.sent += 1
            start = time.perf_counter()
            text = (await self.post(load.route, {"question": question, **named})).get("text", "")
            outcomes.append((time.perf_counter() - start, ANSWERS[question] in text))
        return outcomes


class Figures(NamedTuple):
    rate: float
    cpu: float
    p50: float
    p99: float
    wrong: int


async def measure(port: int, load: Load, total: int) -> Figures:
    async def connect(number: int) -> Client:
        return Client(number, await asyncio.open_connection("127.0.0.1", port))

    async def send(count: int) -> list[tuple[float, bool]]:
        left = iter(range(count))
        done = await asyncio.gather(*(client.work(load, left) for client in clients))
        return [outcome for own in done for outcome in own]

    async def cpu_seconds() -> float:
        replies = await asyncio.gather(*(client.post("/cpu", {}) for client in clients))
        return sum({reply["pid"]: reply["seconds"] for reply in replies}.values())

    clients = await asyncio.gather(*map(connect, range(CLIENTS)))
    await send(4 * CLIENTS)  # to warm up
    used, start = await cpu_seconds(), time.perf_counter()
    seconds, right = zip(*await send(total), strict=True)
    rate = total / (time.perf_counter() - start)
    cpu = (await cpu_seconds() - used) / total
    for client in clients:
        client.writer.close()
    cuts = statistics.quantiles(seconds, n=100)
    return Figures(rate, cpu * 1e3, cuts[49] * 1e3, cuts[98] * 1e3, right.count(False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--requests", type=int, default=2_000)
    options = parser.parse_args()
    print(
        "| Route | Workers | Requests a second | Ratio | Server CPU ms | p50 ms | p99 ms | Wrong |"
    )
    print("|---|---:|---:|---|---:|---:|---:|---:|")
    alone: dict[Load, float] = {}
    for count in sorted({1, options.workers}):
        with serving(count) as port:
            for load in (BARE, ASK, CHAT) if count == 1 else (ASK, CHAT):
                total = options.requests * (5 if load is BARE else 1)
                rate, cpu, p50, p99, wrong = asyncio.run(measure(port, load, total))
                alone.setdefault(load, rate)
                ratio = f"{rate / alone[BARE]:.0%} of bare"
                if count > 1:
                    ratio = f"{rate / alone[load] / count:.2f} N"
                times = f"{cpu:.2f} | {p50:.1f} | {p99:.1f}"
                print(f"| {load.name} | {count} | {rate:,.0f} | {ratio} | {times} | {wrong} |")


if __name__ == "__main__":
    main()
