"""An agent declared with @auto answers from a folder, under AutoAgent.

Usage: python examples/librarian.py [QUESTION [FOLDER]]
"""

import sys
from pathlib import Path

from lmm_agent import Answer, AutoAgent, LmmAgent, Task, auto


@auto(persona="Librarian", behavior="Answer from the handbook.")
class Librarian(LmmAgent):
    folder: str = "docs"

    def setup(self) -> None:
        self.ingest(self.folder)

    async def execute(self, task: Task) -> Answer:
        return await self.ask(task.description)


def main(
    question: str = "How many books can a member borrow?",
    folder: str = str(Path(__file__).with_name("handbook")),
) -> int:
    report = AutoAgent([Librarian(folder=folder)], max_tries=3).run_sync(question)
    for outcome in report.outcomes:
        print(f"{outcome.persona}: {outcome.error or outcome.value}")
        if outcome.value is not None and outcome.value.answered:
            print(f"Source: {outcome.value.evidence[0].location}")
    return 0 if report.ok else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
