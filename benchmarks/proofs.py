"""How long a proof takes, beside quoting from the same text, and how that grows with the facts.

Run with ``python benchmarks/proofs.py``. Times are the median CPU time of ``ask_sync``. A first
question parses the sentences that it needs. Later ones find them parsed.
"""

from __future__ import annotations

import random
import statistics
import time

from lmm_agent import Document, LmmAgent
from lmm_agent.reasoning.statements import readings_of

QUALITIES = ("calm", "brave", "loyal", "proud", "quick", "tidy", "witty", "shy", "keen", "stern")
RULES = [
    "If someone is calm and brave then they are loyal.",
    "All loyal people are proud.",
    "Proud, calm people are quick.",
    "If someone is quick then they trust the captain.",
    "Anyone who trusts the captain is tidy.",
    "If someone is witty then they are not shy.",
    "Keen people are witty.",
    "If someone is stern and they trust the cook then they are keen.",
    "No shy people are stern.",
    "If someone is tidy and shy then they help the cook.",
]
RUNS = 15


def theory(facts: int, generator: random.Random) -> str:
    """Ten rules, and facts from which "Ann is tidy" follows in five steps."""
    names = ["".join(generator.choices("bdgklmnprstv", k=2)).title() + "ara" for _ in range(facts)]
    said = [f"{name} is {generator.choice(QUALITIES)}." for name in names[2:]]
    return " ".join(["Ann is calm.", "Ann is brave.", *said, *RULES])


def milliseconds(facts: int, question: str, *, is_first: bool) -> float:
    spent = []
    for run in range(RUNS):
        agent = LmmAgent()
        agent.ingest(Document(id="notes", text=theory(facts, random.Random(run))))
        answer = agent.ask_sync(question)
        assert answer.value is True or not question.startswith("Is")
        if is_first:
            readings_of.cache_clear()
        started = time.process_time()
        agent.ask_sync(question)
        spent.append((time.process_time() - started) * 1e3)
    return statistics.median(spent)


def main() -> None:
    peer = milliseconds(20, "What about loyal people?", is_first=False)
    print(f"{'quoting from 30 sentences':42}{peer:7.1f} ms")
    for name, is_first in (("first question", True), ("later question", False)):
        small, large = (milliseconds(n, "Is Ann tidy?", is_first=is_first) for n in (20, 200))
        print(f"{f'{name}, 30 sentences':42}{small:7.1f} ms{small / peer:6.1f} × quoting")
        print(f"{f'{name}, ten times the facts':42}{large:7.1f} ms{large / small:6.1f} × as long")


if __name__ == "__main__":
    main()
