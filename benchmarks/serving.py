"""2,000 requests from 50 concurrent clients, beside a bare route on the same server.

    python benchmarks/serving.py

The server is a process of its own. Each client keeps one connection and has a caller key of its
own. Every request asks about a different locker, so a reply that went astray would show.
"""

from __future__ import annotations

import asyncio
import json
import multiprocessing
import socket
import statistics
import time

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from lmm_agent import Document, LmmAgent, http_app
from lmm_agent.serve.http import server

REQUESTS, CLIENTS = 2_000, 50
TOKEN = "a-token-for-the-benchmark"


def code_of(locker: int) -> str:
    return str(500_000 + 7 * locker)


def serve(listener: socket.socket) -> None:
    async def bare(request: Request) -> JSONResponse:
        locker = int((await request.json())["question"].rpartition(" L")[2].rstrip("?"))
        return JSONResponse({"value": code_of(locker)})

    agent = LmmAgent()
    texts = (f"The code number of locker L{n} is {code_of(n)}." for n in range(REQUESTS))
    agent.ingest(*(Document(id=str(n), text=text) for n, text in enumerate(texts)))
    routes = [Route("/bare", bare, methods=["POST"]), Mount("/", http_app(agent, token=TOKEN))]
    server.run(Starlette(routes=routes), listener)


async def client(port: int, route: str, number: int, total: int) -> list[tuple[float, bool]]:
    """Raw streams, since an HTTP library would cost more than the bare route does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    outcomes = []
    for locker in range(number, total, CLIENTS):
        body = json.dumps({"question": f"What is the code number of locker L{locker}?"})
        start = time.perf_counter()
        writer.write(
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
            f"X-Caller-Key: client-{number:016}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        size = int(head.partition(b"content-length:")[2].split()[0])
        reply = json.loads(await reader.readexactly(size))
        outcomes.append((time.perf_counter() - start, reply.get("value") == code_of(locker)))
    writer.close()
    return outcomes


async def measure(port: int, route: str, total: int) -> str:
    start = time.perf_counter()
    clients = await asyncio.gather(*(client(port, route, n, total) for n in range(CLIENTS)))
    rate = total / (time.perf_counter() - start)
    seconds, right = zip(*(outcome for own in clients for outcome in own), strict=True)
    cuts = statistics.quantiles(seconds, n=100)
    figures = f"{rate:,.0f} | {cuts[49] * 1e3:.1f} | {cuts[98] * 1e3:.1f}"
    return f"| `{route}` | {figures} | {right.count(False)} |"


def main() -> None:
    with server.listen("127.0.0.1", 0, token=TOKEN) as listener:
        port = listener.getsockname()[1]
        process = multiprocessing.Process(target=serve, args=(listener,))
        process.start()
    try:
        print("| Route | Requests a second | p50 ms | p99 ms | Failed or mixed up |")
        print("|---|---:|---:|---:|---:|")
        for route in ("/bare", "/ask"):
            asyncio.run(measure(port, route, 2 * CLIENTS))  # to warm up
            print(asyncio.run(measure(port, route, REQUESTS)))
    finally:
        process.terminate()
        process.join()


if __name__ == "__main__":
    main()
