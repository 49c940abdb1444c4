"""A pool of three unlike agents: one follows a plan, one needs a retry, one has a scheduled job.

Usage: python examples/pool.py
"""

from datetime import timedelta
from pathlib import Path

from lmm_agent import AutoAgent, Goal, LmmAgent, Planner, Task, auto, tool

# A plan: the second goal waits for the first, and uses its result.
limit = Goal("How many books can a member borrow?")
librarian = LmmAgent("Librarian", planner=Planner([Goal("Multiply {} by {task}", after=limit)]))
librarian.ingest(Path(__file__).with_name("handbook"))

# A retry: `execute` runs again from the top, but the email is not sent again.
sent: list[str] = []
faults = [OSError("The printer is busy.")]


@auto(persona="Clerk", behavior="Welcome the new members.")
class Clerk(LmmAgent):
    @tool
    def send_email(self, to: str) -> None:
        """Send an email."""
        sent.append(to)

    async def execute(self, task: Task) -> str:
        await self.ask("Send an email to desk@example.com")
        if faults:
            raise faults.pop()
        return f"Printed {task.description} cards."


# A schedule. A job that repeats takes every="day" or cron="30 9 * * MON" in place of `at`.
porter = LmmAgent("Porter", knowledge=librarian.knowledge)
job = porter.schedule("When does the library open on Saturdays?", at=timedelta(seconds=0.2))

pool = AutoAgent([librarian, Clerk(), porter], max_tries=3)


def main() -> None:
    new_members = "30"
    report = pool.map_sync([new_members, new_members, "What is the fine for a late book?"])
    for outcome in report.outcomes:
        print(f"{outcome.persona}, {outcome.status} on try {outcome.tries}:\n{outcome.value}\n")
    print("Emails sent:", sent)
    pool.run_schedule_sync()
    print(f"Scheduled job, {job.last_run.status}: {job.last_run.value}")


if __name__ == "__main__":
    main()
