"""Recall of the ThinkLoop on sets of questions: open loop, constant controls, P alone and PI.

    python benchmarks/thinking.py DATA [--sets squad hotpotqa 2wiki] [--no-titles]

DATA/SET/corpus.jsonl has a line {"id", "title", "text"} for each document, and
DATA/SET/questions.jsonl a line {"question", "evidence": [id, ...]} for each question. One with
no evidence is left out.
All figures are for every third question, from the first on. Gains were chosen on the others.
"""

from __future__ import annotations

import argparse
import json
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.index import SearchIndex
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.thinking.controller import Controller
from lmm_agent.thinking.loop import ThinkLoop

LIMIT = 5
CONSTANTS = (0.25, 0.5, 0.75, 1.0)

Row = dict[str, Any]
Trial = tuple[Snapshot, list[Row]]


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def indexed(corpus: list[Row], *, titles: bool) -> Snapshot:
    index = SearchIndex(None)
    documents = (
        Document(id=row["id"], title=row["title"] if titles else "", text=row["text"])
        for row in corpus
    )
    index.update(documents, removed=())
    return index.snapshot()


def recall(loop: ThinkLoop, snapshot: Snapshot, questions: list[Row]) -> float:
    """The mean share of a question's supporting documents that are among its evidence."""
    shares = []
    for row in questions:
        found = {e.source for e in loop.run(row["question"], snapshot, limit=LIMIT).evidence}
        shares.append(statistics.fmean(source in found for source in row["evidence"]))
    return statistics.fmean(shares)


@contextmanager
def held_at(control: float) -> Iterator[None]:
    """Every controller gives this output, whatever the error."""
    with patch.object(Controller, "after", lambda self, _: replace(self, control=control)):
        yield


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--sets", nargs="+", default=["squad", "hotpotqa", "2wiki"], metavar="SET")
    parser.add_argument("--no-titles", action="store_true", help="index the texts alone")
    arguments = parser.parse_args()

    trials: dict[str, Trial] = {}
    for name in arguments.sets:
        try:
            corpus = read(arguments.data / name / "corpus.jsonl")
            questions = read(arguments.data / name / "questions.jsonl")
        except OSError as error:
            parser.error(str(error))
        asked = [row for row in questions[::3] if row["evidence"]]
        trials[name] = indexed(corpus, titles=not arguments.no_titles), asked

    def report(label: str, loop: ThinkLoop) -> None:
        figures = [recall(loop, index, asked) for index, asked in trials.values()]
        cells = (f"{figure:.3f}" for figure in (*figures, statistics.fmean(figures)))
        print(f"| {label} |", " | ".join(cells), "|", flush=True)

    print("| Controller |", " | ".join(trials), "| Mean |")
    print("|---" * (len(trials) + 2) + "|")
    report("PI, the default", ThinkLoop())
    report("Open loop", ThinkLoop(kp=0, ki=0))
    for control in CONSTANTS:
        with held_at(control):
            report(f"Held at {control:g}", ThinkLoop())
    report("P alone", ThinkLoop(ki=0))
    report("I alone", ThinkLoop(kp=0))


if __name__ == "__main__":
    main()
