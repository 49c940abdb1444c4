"""Recall of the ThinkLoop on multi-hop questions: open loop, P alone and PI, with titles or not.

    python benchmarks/thinking.py DATA [--sets hotpotqa 2wiki]

DATA/SET/corpus.jsonl has a line {"id", "title", "text"} for each document, and
DATA/SET/questions.jsonl a line {"question", "evidence": [id, ...]} for each question. One with
no evidence is left out.
Even-numbered questions choose the best kp for P alone. All figures are for the odd-numbered ones.
"""

from __future__ import annotations

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.index import SearchIndex
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.thinking.loop import ThinkLoop

LIMIT = 5
KP_TRIED = (2, 4, 8, 16, 64)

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


def best_proportional(trials: list[Trial]) -> ThinkLoop:
    return max(
        (ThinkLoop(kp=kp, ki=0) for kp in KP_TRIED),
        key=lambda loop: sum(recall(loop, snapshot, asked[::2]) for snapshot, asked in trials),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--sets", nargs="+", default=["hotpotqa", "2wiki"], metavar="SET")
    arguments = parser.parse_args()

    trials: dict[str, Trial] = {}
    for name in arguments.sets:
        try:
            corpus = read(arguments.data / name / "corpus.jsonl")
            questions = read(arguments.data / name / "questions.jsonl")
        except OSError as error:
            parser.error(str(error))
        questions = [row for row in questions if row["evidence"]]
        trials[name] = indexed(corpus, titles=True), questions
        trials[f"{name}, no titles"] = indexed(corpus, titles=False), questions

    loops = {
        "Open loop": ThinkLoop(kp=0, ki=0),
        "P alone": ThinkLoop(ki=0),
        "P alone at its best": best_proportional(list(trials.values())),
        "PI, the default": ThinkLoop(),
        "Control held at 1": ThinkLoop(kp=0, ki=1),
    }
    print("| Controller | kp | ki |", " | ".join(trials), "|")
    print("|---" * (len(trials) + 3) + "|")
    for label, loop in loops.items():
        cells = (f"{recall(loop, index, asked[1::2]):.3f}" for index, asked in trials.values())
        print(f"| {label} | {loop.kp:g} | {loop.ki:g} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
