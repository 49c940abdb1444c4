"""Ask a real manual, beside a bm25s search of the same passages.

    pip install -e ".[bench]"
    apt-get download postgresql-doc-15 && dpkg -x postgresql-doc-15_*.deb manual
    python benchmarks/manual.py manual/usr/share/doc/postgresql-doc-15/html

Each question is asked once, of each side in turn, and timed in CPU seconds. The first few are not
counted, since they load word lists. Then ``lmm-agent ask`` is run on the indexed folder, by turns
with ``python -c "import numpy"``. Both have their bytecode cached.
"""

from __future__ import annotations

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import bm25s
import Stemmer

from lmm_agent import Document, LmmAgent
from lmm_agent.core.errors import ReadError
from lmm_agent.knowledge.passages import passages_of

WARM_UP = 6
QUESTIONS = """\
What is a tablespace?
When was PostgreSQL 15 released?
How do I add a column to a table?
Why does a sequence have gaps?
Who can create an extension?
How long does a statement run before it times out?
What is the default of maintenance_work_mem?
How do I grant read access to every table in a schema?
Can a view be updated?
What does ANALYZE do?
How many columns can an index have?
Which function returns the current time?
What is the difference between char and varchar?
How do I load a CSV file?
What lock modes are there?
Why is my standby lagging behind?
Does a unique constraint allow several nulls?
What is a replication slot?
How do I rename a database?
default for random_page_cost
How large is a page?
Where are the log files written?
How do I list the sessions that are waiting for a lock?
What is a partial index?
Can a trigger change the row that is inserted?
How do I partition a table by date?
What does error code 40001 mean?
Which setting limits the size of temporary files?
How often does autovacuum run?
What is the default of shard_count?
How do I convert text to a number?
Is DDL transactional?
What is the range of a smallint?
How do I promote a standby?
Why should I avoid the money type?
How do I search for a phrase in a document?
""".splitlines()


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def command_seconds(environment: dict[str, str], *arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise SystemExit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_commands(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"LMM_AGENT_CACHE": f"{scratch}/cache"}
        environment |= {"PYTHONPYCACHEPREFIX": f"{scratch}/code", "PYTHONDONTWRITEBYTECODE": ""}
        rows = [
            (
                command_seconds(environment, "-m", "lmm_agent", "ask", question, folder),
                command_seconds(environment, "-c", "import numpy"),
            )
            for question in QUESTIONS[: 3 * WARM_UP]
        ]
    ours, peer = map(statistics.median, zip(*rows[WARM_UP:], strict=True))
    print(f"\nThe command takes a median {ours:.2f} s, and numpy {peer:.2f} s: {ours / peer:.1f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    pages = []
    for path in sorted(folder.glob("*.html")):
        with suppress(ReadError):  # a page of nothing but links
            pages.append(Document.read(path))
    texts = [f"{p.context}\n{p.text}" for page in pages for p in passages_of(page)]
    agent = LmmAgent()
    agent.ingest(*pages)
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    retriever = bm25s.BM25()
    retriever.index(bm25s.tokenize(texts, **options), show_progress=False)

    def peer(question: str) -> None:
        tokens = bm25s.tokenize(question, return_ids=False, **options)
        retriever.retrieve(tokens, k=10, show_progress=False)

    sides = {"ask": agent.ask_sync, "search": agent.knowledge.snapshot().search, "bm25s": peer}
    rows = [[cpu_seconds(side, question) for side in sides.values()] for question in QUESTIONS]
    print(f"{len(pages):,} pages, {len(texts):,} passages, {len(rows) - WARM_UP} questions\n")
    print("| | Median ms | Mean ms | Mean / bm25s |\n|---|---:|---:|---:|")
    columns = dict(zip(sides, zip(*rows[WARM_UP:], strict=True), strict=True))
    for name, seconds in columns.items():
        median, mean = statistics.median(seconds), statistics.fmean(seconds)
        ratio = mean / statistics.fmean(columns["bm25s"])
        print(f"| {name} | {median * 1000:.2f} | {mean * 1000:.2f} | {ratio:.1f} |")
    compare_commands(folder)


if __name__ == "__main__":
    main()
