"""Long-term memory at 10,000 and 100,000 messages, beside SQLite on its own.

Run with ``python benchmarks/memory.py``. Messages are 25 words drawn by Zipf's law from the
dictionary, in sittings of 20 turns. Searches are timed in CPU time, and saves by the clock, since
they wait for the disk.
"""

from __future__ import annotations

import json
import random
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from lmm_agent import LmmAgent, Message
from lmm_agent.core.request import Request
from lmm_agent.language import wordlists
from lmm_agent.memory.sources import Memories
from lmm_agent.toolkit.memory import memory_tools

SIZES = (10_000, 100_000)
SPEAKERS = ("Ann", "Bo")
START = datetime(2020, 1, 1, tzinfo=UTC)
FORMS = ("What did Ann say about {}?", "When did Bo {}?", "Who had {} in March 2020?")

generator = random.Random(0)
WORDS = generator.sample(sorted(wordlists.word_set("dictionary")), 10_000)
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def phrase(length: int) -> str:
    return " ".join(generator.choices(WORDS, cum_weights=WEIGHTS, k=length))


def milliseconds(
    work: Callable[[Any], object],
    items: Iterable[Any],
    clock: Callable[[], float] = time.process_time,
) -> list[float]:
    taken = []
    for item in items:
        started = clock()
        work(item)
        taken.append((clock() - started) * 1000)
    return taken


def fill(agent: LmmAgent, texts: list[str], file: Path) -> None:
    with file.open("w", encoding="utf-8") as lines:
        for n, text in enumerate(texts):
            said = (START + timedelta(hours=8 * (n // 20))).isoformat()
            turn = {"role": "user", "name": SPEAKERS[n % 2], "time": said, "content": text}
            print(json.dumps(turn), file=lines)
    agent.import_ltm(file)


def measure(size: int, folder: Path) -> None:
    texts = [phrase(25) for _ in range(size)]
    topics = [phrase(5) for _ in range(100)]
    questions = [generator.choice(FORMS).format(topic) for topic in topics]
    with LmmAgent(home=folder) as agent:
        fill(agent, texts, folder / "turns.jsonl")
        (built,) = milliseconds(agent.recall, questions[:1])
    with LmmAgent(home=folder) as agent, closing(sqlite3.connect(folder / "peer")) as peer:
        peer.execute("PRAGMA journal_mode = WAL")
        peer.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize = porter)")
        peer.execute("CREATE TABLE log (text)")
        with peer:
            peer.executemany("INSERT INTO turns VALUES (?)", ((text,) for text in texts))

        def search(topic: str) -> object:
            sql = "SELECT text FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
            return peer.execute(sql, [" OR ".join(f'"{w}"' for w in topic.split())]).fetchall()

        def insert(text: str) -> None:
            with peer:
                peer.execute("INSERT INTO log VALUES (?)", [text])

        (loaded,) = milliseconds(agent.recall, questions[:1])
        ours, theirs = milliseconds(agent.recall, questions), milliseconds(search, topics)
        messages = [Message("user", text) for text in texts[:200]]
        save = median(milliseconds(agent.save_ltm, messages, time.perf_counter))
        commit = median(milliseconds(insert, texts[:200], time.perf_counter))
    print(f"{size:,} messages")
    print(
        f"  recall: median {median(ours):.1f} ms, 95th percentile {quantiles(ours, n=20)[-1]:.1f};"
        f" {median(ours) / median(theirs):.2f} of FTS5's {median(theirs):.1f} ms"
    )
    print(f"  first recall: {built:,.0f} ms to build the index, {loaded:,.0f} ms to load it")
    print(f"  save_ltm: {save:.2f} ms; {save / commit:.2f} of a bare commit's {commit:.2f} ms")


def passing_over(home: Path | None) -> float:
    """The microseconds that the three tools take to leave a question to others."""
    with LmmAgent(home=home) as agent:
        bidders = [
            tool.bidder
            for tool in memory_tools(Memories(agent.memory, agent.__lmm_state__.ltm))
            if tool.bidder
        ]
        asked = [Request(f"What is the {phrase(6)}?", persona="", behavior="") for _ in range(999)]
        return 1000 * median(milliseconds(lambda request: [bid(request) for bid in bidders], asked))


def main() -> None:
    for size in SIZES:
        with TemporaryDirectory() as folder:
            measure(size, Path(folder))
    with TemporaryDirectory() as folder:
        bare, housed = passing_over(None), passing_over(Path(folder))
    print(f"passing over a question: {bare:.0f} µs, or {housed:.0f} µs with a home")


if __name__ == "__main__":
    main()
