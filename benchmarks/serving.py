"""``/ask`` on the handbook beside a bare route on the same server, and how it scales with workers.

    python benchmarks/serving.py [--workers N] [--requests N]

The server is on loopback, in processes of its own. Each of 50 clients keeps one connection and has
a caller key of its own. No answer is cached, and every reply is checked. The clients are one thread
on bare sockets, and the table gives their CPU time, which N workers on N cores have to go without.
So with several workers there are two ratios. One is that of the rates. The one "by CPU" is what the
busiest worker's CPU time would allow on cores of their own; it leaves out any wait for the home.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import selectors
import socket
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
    """One kept connection. An HTTP library would cost more than the bare route does."""

    def __init__(self, number: int, connection: socket.socket) -> None:
        self.number, self.connection = number, connection
        self.asked, self.asked_at, self.expected = 0, 0.0, b""

    def post(self, route: str, body: str) -> None:
        self.connection.sendall(
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
            f"X-Caller-Key: client-{self.number:016}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )

    def ask(self, load: Load) -> None:
        question = QUESTIONS[(self.number + self.asked) % len(QUESTIONS)]
        named = f', "conversation": "{self.asked // TURNS}"' if load.in_conversations else ""
        self.asked += 1
        self.asked_at, self.expected = time.perf_counter(), ANSWERS[question].encode()
        self.post(load.route, f'{{"question": "{question}"{named}}}')

    def reply(self) -> bytes:
        received = b""
        while chunk := self.connection.recv(1 << 16):
            received += chunk
            head, gap, body = received.partition(b"\r\n\r\n")
            if gap and len(body) == int(head.partition(b"content-length: ")[2].split()[0]):
                return body
        raise SystemExit("The server closed a connection.")


class Outcome(NamedTuple):
    client: int
    seconds: float
    reply: bytes
    expected: bytes

    @property
    def is_right(self) -> bool:
        return self.expected.decode() in json.loads(self.reply).get("text", "")


def send(clients: list[Client], load: Load, total: int) -> list[Outcome]:
    """Each client asks again as soon as it is answered, until ``total`` have been asked."""
    outcomes: list[Outcome] = []
    with selectors.DefaultSelector() as selector:
        for client in clients:
            selector.register(client.connection, selectors.EVENT_READ, client)
            client.ask(load)
        while len(outcomes) < total:
            for key, _ in selector.select():
                client, reply = key.data, key.data.reply()
                seconds = time.perf_counter() - client.asked_at
                outcomes.append(Outcome(client.number, seconds, reply, client.expected))
                if len(outcomes) + len(clients) <= total:
                    client.ask(load)
    return outcomes


def census(clients: list[Client]) -> list[dict]:
    """For each client, the ``pid`` of its worker and that worker's CPU ``seconds`` so far."""
    for client in clients:
        client.post("/cpu", "{}")
    return [json.loads(client.reply()) for client in clients]


class Figures(NamedTuple):
    rate: float
    shares: list[float]
    worker_ms: list[float]
    client_ms: float
    p50: float
    p99: float
    wrong: int

    @property
    def busiest_ms(self) -> float:
        """The CPU time of the busiest worker, for each request that any of them served."""
        return max(share * ms for share, ms in zip(self.shares, self.worker_ms, strict=True))


def measure(port: int, load: Load, total: int) -> Figures:
    with ExitStack() as stack:
        connect = partial(socket.create_connection, ("127.0.0.1", port))
        clients = [Client(number, stack.enter_context(connect())) for number in range(CLIENTS)]
        send(clients, load, TURNS * CLIENTS)  # to warm up
        before, start, own = census(clients), time.perf_counter(), time.process_time()
        outcomes = send(clients, load, total)
        elapsed, own = time.perf_counter() - start, time.process_time() - own
        after = census(clients)
    used = {b["pid"]: b["seconds"] - a["seconds"] for a, b in zip(before, after, strict=True)}
    served = Counter(after[outcome.client]["pid"] for outcome in outcomes).most_common()
    cuts = statistics.quantiles((outcome.seconds * 1e3 for outcome in outcomes), n=100)
    return Figures(
        rate=total / elapsed,
        shares=[count / total for _, count in served],
        worker_ms=[used[pid] / count * 1e3 for pid, count in served],
        client_ms=own / total * 1e3,
        p50=cuts[49],
        p99=cuts[98],
        wrong=sum(not outcome.is_right for outcome in outcomes),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--requests", type=int, default=2_000)
    options = parser.parse_args()
    print(
        "| Route | Workers | Requests a second | Ratio | Each worker's share | Its CPU ms a request"
        " | Client CPU ms | p50 ms | p99 ms | Wrong |\n|---|---:|---:|---|" + "---:|" * 6
    )
    alone: dict[Load, Figures] = {}
    for count in sorted({1, options.workers}):
        with serving(count) as port:
            for load in (BARE, ASK, CHAT) if count == 1 else (ASK, CHAT):
                total = max(CLIENTS, options.requests * (5 if load is BARE else count))
                seen = measure(port, load, total)
                alone.setdefault(load, seen)
                ratio = f"{seen.rate / alone[BARE].rate:.0%} of bare"
                if count > 1:
                    by_cpu = alone[load].busiest_ms / seen.busiest_ms / count
                    ratio = f"{seen.rate / alone[load].rate / count:.2f} N; {by_cpu:.2f} N by CPU"
                shares = ", ".join(f"{share:.0%}" for share in seen.shares)
                cpu = ", ".join(f"{ms:.2f}" for ms in seen.worker_ms)
                print(
                    f"| {load.name} | {count} | {seen.rate:,.0f} | {ratio} | {shares} | {cpu} | "
                    f"{seen.client_ms:.2f} | {seen.p50:.1f} | {seen.p99:.1f} | {seen.wrong} |"
                )


if __name__ == "__main__":
    main()
