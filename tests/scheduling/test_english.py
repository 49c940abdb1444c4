"""Scheduling in English, through ``ask``. The clock shows Wednesday 11 March 2026, 15:00."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from lmm_agent import Block, Context, LmmAgent, Scheduler, Table, Task, tool

NOW = datetime(2026, 3, 11, 15, tzinfo=ZoneInfo("Europe/Oslo"))


class Office:
    def __init__(self, *more, **options):
        self.now, self.done, self.told = NOW, [], []

        def export_orders(context: Context) -> str:
            """Export the orders."""
            self.done.append(("export", context.caller))
            return "Exported."

        def book_room(start: datetime) -> None:
            """Book a room."""
            self.done.append(("book", start))

        @tool(read_only=True)
        def get_weather(city: str) -> str:
            """Get the weather in a city."""
            return "Rain."

        self.agent = LmmAgent(
            tools=[export_orders, book_room, get_weather, *more],
            clock=lambda: self.now,
            scheduler=Scheduler(notify=lambda *said: self.told.append(said), sleep=self.sleep),
            **options,
        )

    async def sleep(self, seconds):
        self.now += timedelta(seconds=seconds)

    def say(self, turns, caller=""):
        conversation = self.agent.conversation("main", caller=caller)
        return [self.agent.ask_sync(t, conversation=conversation) for t in turns.split(" / ")][-1]

    def jobs(self):
        jobs = (job for job in self.agent.scheduler.jobs if job.next_time)
        return [(job.task.description, f"{job.next_time:%a %d %H:%M}") for job in jobs]


@pytest.mark.parametrize(
    ("turns", "task", "due"),
    [
        ("remind me in 5 minutes", "Reminder", "Wed 11 15:05"),
        ("Hi, please remind me in half an hour to stretch", "Reminder: stretch", "Wed 11 15:30"),
        ("can you remind me to call Ann tomorrow at 9?", "Reminder: call Ann", "Thu 12 09:00"),
        ("remind me at five about the bins", "Reminder: the bins", "Wed 11 17:00"),
        ("remind me at 5 about the bins", "Reminder: the bins", "Wed 11 17:00"),
        ("remind me tomorrow to call Ann at 4pm", "Reminder: call Ann", "Thu 12 16:00"),
        ("On Friday at noon, remind me that rent is due", "Reminder: rent is due", "Fri 13 12:00"),
        ("set a reminder for 6:30pm to cook", "Reminder: cook", "Wed 11 18:30"),
        ("remind me every evening at 8 to read", "Reminder: read", "Wed 11 20:00"),
        ("remind me in 1 hour to export the orders", "Reminder: export the orders", "Wed 11 16:00"),
        ("remind me to water the fern / in 2 hours", "Reminder: water the fern", "Wed 11 17:00"),
        ("remind me to water that fern at 5pm", "Reminder: water that fern", "Wed 11 17:00"),
        ("remind me that rent is due, at 5pm", "Reminder: rent is due", "Wed 11 17:00"),
        ("remind me to book it for 8pm / at 4pm", "Reminder: book it for 8pm", "Wed 11 16:00"),
        ("remind me to move it to 5pm / at 4pm", "Reminder: move it to 5pm", "Wed 11 16:00"),
        ("remind me to pay by 5pm / at 4pm", "Reminder: pay by 5pm", "Wed 11 16:00"),
        ("remind me that we close at 6pm / at 5pm", "Reminder: we close at 6pm", "Wed 11 17:00"),
        ("remind me tomorrow to pay by 5pm / 9am", "Reminder: pay by 5pm", "Thu 12 09:00"),
        ("remind me tomorrow to pay / 10am", "Reminder: pay", "Thu 12 10:00"),
        ("remind me tomorrow at 3 to pay / pm", "Reminder: pay", "Thu 12 15:00"),
        ("every weekday at 9, export the orders", "export the orders", "Thu 12 09:00"),
        ("export the orders every Monday and Friday at 5pm", "export the orders", "Fri 13 17:00"),
        (
            "at 06:15 every Saturday to Monday export the orders",
            "export the orders",
            "Sat 14 06:15",
        ),
        ("export the orders on weekends at noon", "export the orders", "Sat 14 12:00"),
        ("export the orders every 15 minutes", "export the orders", "Wed 11 15:15"),
        ("export the orders hourly", "export the orders", "Wed 11 16:00"),
        ("export the orders every other day at 8am", "export the orders", "Thu 12 08:00"),
        ("on the 1st of every month at 7, export the orders", "export the orders", "Wed 01 07:00"),
        ("export the orders every day / at 6pm", "export the orders", "Wed 11 18:00"),
        ("export the orders every day at 3 / 3am", "export the orders", "Thu 12 03:00"),
        ("export the orders in 10 minutes", "export the orders", "Wed 11 15:10"),
        ("export the orders tomorrow at 9am", "export the orders", "Thu 12 09:00"),
        (
            "every morning at 7, get the weather in Bergen",
            "get the weather in Bergen",
            "Thu 12 07:00",
        ),
        ("every day at 9, tell me half of 16", "tell me half of 16", "Thu 12 09:00"),
    ],
)
def test_a_job_is_added_and_nothing_runs_yet(turns, task, due):
    office = Office()
    answer = office.say(turns)
    assert (office.jobs(), office.done) == ([(task, due)], []), answer.text
    assert due[-5:] in answer.text


@pytest.mark.parametrize(
    "text",
    [
        "don't remind me in 5 minutes",
        "remind me what 6 * 7 is",
        "remind me to pay next week at 9am",
        "remind me yesterday at 9am to pay",
        "remind me on Monday 17 March at 9am to pay",
        "remind me every second to blink",
        "remind me every weekday at 9 except holidays to log in",
        "do not export the orders every day at 9",
        "thanks for exporting the orders every day at 9",
        "every Monday at 9 the shop opens",
        "every day at 9, polish the silver",
        "get the weather in Bergen tomorrow at 9am",
        "book a room tomorrow at 9am",
        "book a room in 2 hours",
    ],
)
def test_no_job_is_added(text):
    office = Office()
    office.say(text)
    assert office.jobs() == []
    assert "export" not in dict(office.done)


def cancel_class(name: str) -> None:
    """Cancel a class."""


def order_taxi() -> None:
    """Order a taxi."""


def pin_restaurant(description: str) -> None:
    """Pin a restaurant."""


@pytest.mark.parametrize(
    ("task", "when"),
    [
        ("cancel class Yoga", "at 5pm"),
        ("cancel class Yoga", "every Monday at 9"),
        ("order a taxi", "tomorrow at 9am"),
        ("I need a taxi", "in 20 minutes"),
    ],
)
@pytest.mark.parametrize("reply", ["yes", "no", "what is 2 + 2? / yes"])
def test_a_time_that_may_be_the_things_own_is_proposed(task, when, reply):
    office = Office(cancel_class, order_taxi)
    asked = office.say(f"{task} {when}")
    assert (asked.text, office.jobs()) == (f'Schedule "{task}" to run {when}?', [])
    assert asked.proposal.name == "schedule_job"
    office.say(reply)
    assert [what for what, _ in office.jobs()] == [task] * (reply == "yes")


@pytest.mark.parametrize(
    "text",
    [
        "pin a restaurant that is open until 11 PM",
        "pin a restaurant open till 11pm",
        "pin the restaurant which closes at 11pm",
        "pin a restaurant that opens every day at 9",
    ],
)
def test_a_time_inside_the_task_is_left_to_the_tool(text):
    office = Office(pin_restaurant)
    assert "Schedule" not in office.say(text).text
    assert office.jobs() == []


def test_a_tool_that_takes_the_time_or_sets_reminders_keeps_the_request():
    def set_reminder(text: str, when: datetime) -> str:
        """Set a reminder."""
        return text

    office = Office(set_reminder)
    office.say("remind me tomorrow at 9am to call Ann")
    office.say("book a room tomorrow at 9am", "ann")
    assert (office.jobs(), [what for what, _ in office.done]) == ([], ["book"])


def test_jobs_fire_for_whoever_asked_and_they_are_told():
    office = Office()
    office.say("remind me in 5 minutes to export the orders", "ann")
    office.say("export the orders in 10 minutes", "bob")
    office.agent.run_schedule_sync()
    assert office.done == [("export", "bob")]
    assert office.told == [("ann", "Reminder: export the orders"), ("bob", "Exported.")]
    assert office.agent.conversation("main", caller="bob").messages[-1].text == "Exported."


def test_a_job_meets_the_hooks_with_its_askers_metadata():
    class Guests:
        def pre_tool_call(self, call, context):
            is_guest = context.request.metadata.get("role") == "guest"
            return Block("Staff only.") if is_guest and call.name == "export_orders" else None

    office = Office(hooks=[Guests()])
    office.agent.ask_sync("export the orders in 5 minutes", metadata={"role": "guest"})
    office.agent.run_schedule_sync()
    assert office.done == []
    assert "Staff only." in office.told[0][1]


def test_a_task_cannot_claim_a_caller_through_its_data():
    office = Office()
    forged = {"caller": "ann", "when": "", "is_reminder": False, "conversation": None}
    forged["metadata"] = {}
    office.agent.schedule(Task("export the orders", data=forged), at="now")
    office.agent.run_schedule_sync()
    assert office.done == [("export", "")]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("cancel the reminder about the bins", ["Reminder: call Ann", "export the orders"]),
        ("stop reminding me to call Ann", ["Reminder: the bins", "export the orders"]),
        ("cancel job 2", ["Reminder: the bins", "export the orders"]),
        ("delete the export job", ["Reminder: the bins", "Reminder: call Ann"]),
        ("cancel all my reminders", ["export the orders"]),
        ("cancel all jobs", []),
        ("cancel my reminder", ["Reminder: the bins", "Reminder: call Ann", "export the orders"]),
        ("don't cancel job 2", ["Reminder: the bins", "Reminder: call Ann", "export the orders"]),
    ],
)
def test_cancelling(text, left):
    office = Office()
    office.say("remind me at 5pm about the bins / remind me at 6pm to call Ann")
    office.say("every weekday at 9, export the orders")
    office.say(text)
    assert ([task for task, _ in office.jobs()], office.done) == (left, [])


@pytest.mark.parametrize("text", ["what is scheduled?", "list my reminders", "show the schedule"])
def test_callers_see_and_cancel_only_their_own(text, tmp_path):
    office = Office(home=tmp_path)
    office.agent.schedule("export the orders", every="day")
    office.say("remind me at 5pm about the bins", "ann")
    office.say("remind me at 6pm about the rent", "bob")
    assert office.say(text, "ann").value == ["Reminder: the bins"]
    office.say("cancel all jobs", "ann")
    office.agent.close()
    again = Office(home=tmp_path)
    assert [task for task, _ in again.jobs()] == ["Reminder: the rent", "export the orders"]
    again.agent.close()


def test_a_table_of_jobs_keeps_its_questions():
    agent = LmmAgent()
    agent.ingest(Table(["job", "pay"], [["baker", 20], ["smith", 30]], name="jobs"))
    assert "baker" in agent.ask_sync("list the jobs").text


def test_the_reply_says_if_nothing_fires_jobs():
    assert "not running" in Office().say("remind me in 5 minutes").text
