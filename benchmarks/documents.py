"""Ingest, search and ask beside bm25s.

    pip install -e ".[bench]"
    python benchmarks/documents.py [--passages 20000 200000] [--questions 300] [--shift 5]

Each side runs in a fresh process on the same passages, one side at a time. Tokenising is timed on
both sides; imports and the first few questions, in which numba compiles, are not. Times are CPU
time. An ingest is also timed by the clock, because tantivy indexes on a second core.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import platform
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import corpus

HITS = 10
WARM_UP = 10
PASSAGES_PER_DOCUMENT = 20
COLUMNS = ["Ingest s", "Its CPU s", "Search ms (p95)", "Ask ms (p95)", "Peak MB"]
COLUMNS += [f"In top {HITS}", "Answered"]


@dataclass(frozen=True, slots=True)
class Result:
    """One side's figures. Times are in seconds, with one for each question in the lists."""

    ingest: float
    ingest_cpu: float
    searches: list[float]
    found: float
    peak_bytes: int
    asks: list[float] | None = None
    answered: float | None = None


def measure_ours(data: Path, home: Path | None) -> Result:
    from lmm_agent import Document, Knowledge, LmmAgent

    passages, questions = json.loads(data.read_text())
    documents = [
        Document(id=str(at), text="\n\n".join(passages[at : at + PASSAGES_PER_DOCUMENT]))
        for at in range(0, len(passages), PASSAGES_PER_DOCUMENT)
    ]
    count = len(passages)
    del passages  # each side holds the text once
    Knowledge().ingest(documents[0])  # for its imports
    knowledge = Knowledge(home)
    ingest = time_ingest(lambda: knowledge.ingest(*documents))
    if len(knowledge.snapshot()) != count:
        raise SystemExit(f"The index cut {count} passages into {len(knowledge.snapshot())}.")

    def search(question: str) -> list[int]:
        hits = knowledge.snapshot().search(question, HITS)
        return [int(hit.passage.source) + hit.passage.number for hit in hits]

    searches, found = time_searches(search, questions)
    agent = LmmAgent("Reader", "Answer from the documents.", knowledge=knowledge)
    asks, answers = time_each(agent.ask_sync, list(questions))
    agent.close()
    answered = statistics.fmean(answer.answered for answer in answers)
    if not answered:
        raise SystemExit(f"No question was answered, so the times mean nothing: {answers[0]}")
    return Result(*ingest, searches, found, peak_bytes(), asks, answered)


def measure_bm25s(data: Path, backend: str) -> Result:
    if backend == "numpy":
        sys.modules["numba"] = None  # as in a default install, which does not pay for loading it
    import bm25s
    import Stemmer

    passages, questions = json.loads(data.read_text())
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    retriever = bm25s.BM25(backend=backend)

    def index() -> None:
        retriever.index(bm25s.tokenize(passages, **options), show_progress=False)

    def search(question: str) -> list[int]:
        tokens = bm25s.tokenize(question, return_ids=False, **options)
        return retriever.retrieve(tokens, k=HITS, show_progress=False).documents[0].tolist()

    return Result(*time_ingest(index), *time_searches(search, questions), peak_bytes())


def write_corpus(data: Path, passages: int, questions: int, shift: int) -> None:
    data.write_text(json.dumps(corpus.generate(passages, questions, shift=shift)))


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    value = function(*arguments)
    return time.process_time() - start, value


def time_ingest(function: Callable[[], object]) -> tuple[float, float]:
    start = time.perf_counter()
    cpu = timed(function)[0]
    return time.perf_counter() - start, cpu


def time_each(function: Callable[[str], Any], questions: list[str]) -> tuple[list[float], list]:
    """Each question is asked once, so no cache of whole answers can help."""
    kept = [timed(function, question) for question in questions][WARM_UP:]
    return [seconds for seconds, _ in kept], [value for _, value in kept]


def time_searches(
    search: Callable[[str], list[int]], questions: dict[str, int]
) -> tuple[list[float], float]:
    """The times, and how often a question's own passage was among the hits."""
    seconds, hits = time_each(search, list(questions))
    wanted = list(questions.values())[WARM_UP:]
    return seconds, statistics.fmean(one in some for one, some in zip(wanted, hits, strict=True))


def peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(scratch: Path, passages: int, questions: int, shift: int) -> None:
    data = scratch / f"{passages}.json"
    # A child inherits its parent's peak memory, so this process must never hold the corpus.
    in_fresh_process(write_corpus, data, passages, WARM_UP + questions, shift)
    ours = {
        "lmm-agent, in memory": in_fresh_process(measure_ours, data, None),
        "lmm-agent, with a home": in_fresh_process(measure_ours, data, scratch / str(passages)),
    }
    peer, numba = (in_fresh_process(measure_bm25s, data, name) for name in ("numpy", "numba"))
    print_table(
        f"{passages:,} passages",
        COLUMNS,
        {name: figures(r) for name, r in (ours | {"bm25s": peer, "bm25s, numba": numba}).items()},
    )
    print_table(
        "Against bm25s",
        ["Search speed-up", "Over numba", "Ask / its query", "Ingest / its indexing"],
        {name: ratios(result, peer, numba) for name, result in ours.items()},
    )


def figures(result: Result) -> list[str]:
    return [
        f"{result.ingest:.1f}",
        f"{result.ingest_cpu:.1f}",
        latency(result.searches),
        latency(result.asks) if result.asks else "",
        f"{result.peak_bytes / 1e6:.0f}",
        f"{result.found:.0%}",
        "" if result.answered is None else f"{result.answered:.0%}",
    ]


def ratios(ours: Result, peer: Result, numba: Result) -> list[str]:
    search, ask, query, compiled = map(
        statistics.fmean, (ours.searches, ours.asks, peer.searches, numba.searches)
    )
    values = (query / search, compiled / search, ask / query, ours.ingest / peer.ingest)
    return [f"{value:.2f}" for value in values]


def latency(seconds: list[float]) -> str:
    mean, p95 = statistics.fmean(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"{mean * 1000:.2f} ({p95 * 1000:.2f})"


def print_table(title: str, header: list[str], rows: dict[str, list[str]]) -> None:
    lines = [[title, *header], ["---", *["---:"] * len(header)]]
    lines += ([name, *cells] for name, cells in rows.items())
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--passages", type=int, nargs="*", default=[20_000, 200_000])
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--shift", type=int, default=corpus.PROSE_SHIFT, help="0 gives pure Zipf")
    options = parser.parse_args()
    packages = ", ".join(f"{name} {version(name)}" for name in ("tantivy", "bm25s", "numba"))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {packages}\n")
    with tempfile.TemporaryDirectory() as scratch:
        for passages in options.passages:
            compare(Path(scratch), passages, options.questions, options.shift)


if __name__ == "__main__":
    main()
