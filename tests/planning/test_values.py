"""Results that pass between goals as objects: fields, direct calls, conditions and items."""

import asyncio
import pickle
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from lmm_agent import Answer, Block, Goal, LmmAgent, LmmError, Planner, Table, ToolCall, tool


class Speed(Enum):
    FAST = "fast"


@dataclass
class Batch:
    file: Path
    count: int
    due: date
    price: Decimal
    codes: list[str]
    speed: Speed = Speed.FAST
    note: str | None = None


BATCH = Batch(Path("out/b 1.csv"), 3, date(2026, 5, 4), Decimal("1.10"), ["007", "a, then b"])
MAKE = Goal("Make the batch")


@pytest.fixture
def run(execute, deeds):
    def run(*goals, result=BATCH, **options):
        def make_batch():
            """Make the batch."""
            return result

        def archive_file(path: str):
            """Archive a file."""
            deeds.append(path)

        def sign_batch(batch: Batch, signer: str = ""):
            """Sign a batch."""
            deeds.append((batch, signer))

        def print_codes(codes: list[str]):
            """Print codes."""
            deeds.append(codes)

        @tool(symbolic=False)
        def keep(thing):
            deeds.append(thing)
            if thing == "bad":
                raise OSError("full")
            return thing

        tools = [make_batch, archive_file, sign_batch, print_codes, keep]
        return execute(planner=Planner(goals), tools=tools, **options)

    return run


def keep(thing, **options):
    return Goal(ToolCall("keep", {"thing": thing}), **{"after": MAKE} | options)


@pytest.mark.parametrize(
    ("description", "deed"),
    [
        ("Archive the file {0.file}", "out/b 1.csv"),
        ("Archive the file {.file.name}", "b 1.csv"),
        ("Archive the file {0.codes[0]}", "007"),
        ("Archive the file {0.codes.1}", "a, then b"),
        ("Archive the file {0.speed}", "fast"),
        ("Sign the batch {0}", (BATCH, "")),
        ("Sign the result", (BATCH, "")),
        ("Sign the batch {0} with signer {0.speed}", (BATCH, "fast")),
        ("Print the codes {0.codes}", BATCH.codes),
    ],
)
def test_a_goal_in_english_takes_a_field_or_the_object(run, deeds, description, deed):
    assert (run(Goal(description, after=MAKE)).text.count("failed"), deeds) == (0, [deed])


def test_no_digit_is_lost_in_the_wording(execute):
    loan = {
        "sum": Decimal("12345678901234.567890"),
        "at": datetime(2026, 3, 4, 5, 6, 7, 89, tzinfo=ZoneInfo("Asia/Tokyo")),
    }

    def book_payment(amount: Decimal, at: datetime):
        """Book a payment at a time."""
        return {"sum": amount, "at": at}

    goal = Goal("Book a payment of {0.sum} at {0.at}", after=Goal(ToolCall("loan")))
    tools = [book_payment, tool(lambda: loan, name="loan")]
    assert execute(planner=Planner([goal]), tools=tools).value == loan


def test_fields_calculate(run):
    assert run(Goal("{0.count} * {0.price}", after=MAKE)).value == pytest.approx(3.3)


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        (Goal("Archive the file {0}", after=MAKE), "takes the Batch"),
        (Goal("Archive the file {0.codes}", after=MAKE), "takes the list"),
        (Goal("Archive the file {0.fiel}", after=MAKE), 'Did you mean "file"'),
        (Goal("Archive the file {0.note}", after=MAKE), "is None"),
        (Goal("Archive the file {0.codes[2]}", after=MAKE), "there are 2 items"),
        (Goal("Double {0}", after=MAKE), "cannot be worked out"),
        (keep("{0.__class__}"), "does not exist"),
        (keep("{0.file.unlink}"), "does not exist"),
        (keep("see {0}"), "cannot be part of a text"),
        (keep("{item}", for_each="{0.file.name}"), "needs a list"),
        (keep(1, when=lambda batch: batch.missing), "condition failed"),
        (Goal(ToolCall("archive_file", {"path": "{0}"}), after=MAKE), "invalid arguments"),
        (Goal(ToolCall("archive", {}), after=MAKE), "no such tool"),
    ],
)
def test_a_value_that_does_not_fit_fails_the_goal(run, deeds, goal, reason):
    answer = run(goal)
    assert (answer.answered, deeds) == (False, [])
    assert reason in answer.text


def test_a_call_gets_the_very_objects(run, deeds):
    run(keep({"all": "{0}", "parts": ["{0.price}", "{0.note}", 5], "text": "{task} {0.due} {x}"}))
    assert deeds == [
        {"all": BATCH, "parts": [Decimal("1.10"), None, 5], "text": "Work. 2026-05-04 {x}"}
    ]
    assert deeds[0]["all"] is BATCH


def test_a_result_is_not_searched_for_placeholders(run, deeds):
    run(keep("<{0.a}>"), result={"a": "{task} {0.b}", "b": "secret"})
    assert deeds == ["<{task} {0.b}>"]


def test_a_call_passes_the_hooks(run, deeds):
    class Guard:
        def pre_tool_call(self, call, context):
            return Block("Not today.") if call.name == "keep" else None

    assert ("Not today." in run(keep(1), hooks=[Guard()]).text, deeds) == (True, [])


def test_a_tool_of_a_direct_call_may_ask_its_agent():
    def consult():
        return agent.ask_sync("What is 6 * 7?").value

    agent = LmmAgent(tools=[consult], planner=Planner([Goal(ToolCall("consult"))]))
    assert asyncio.run(agent.execute("go")).value == 42


def test_a_condition_skips_its_goal_and_those_after_it(run, deeds):
    many = keep("many", when=lambda batch: batch.count > 5)
    answer = run(keep("later", after=many), keep("few", when=lambda batch: batch.count <= 5))
    assert (answer.answered, deeds, answer.text.count("skipped")) == (True, ["few"], 2)


@pytest.mark.parametrize(
    "result",
    [
        [{"name": "a", "n": 1}, {"name": "b", "n": 0}, {"name": "a", "n": 2}],
        Table(["name", "n"], [["a", 1], ["b", 0], ["a", 2]]),
        pd.DataFrame({"name": list("aba"), "n": [1, 0, 2]}),
    ],
)
def test_a_goal_is_pursued_for_each_item(run, deeds, result):
    each = Goal("Archive the file {item.name}", after=MAKE, for_each="{0}", when=lambda r: r["n"])
    assert (run(each, result=result).answered, deeds) == (True, ["a", "a"])


@pytest.mark.parametrize("items", [[], [1, 2]])
def test_the_results_of_the_items_go_on_as_a_list(run, items):
    assert run(keep("{0}", after=keep("{item}", for_each="{0}")), result=items).value == items


def test_one_item_that_fails_does_not_stop_the_others(run, deeds):
    answer = run(keep("{item}", for_each="{}"), result=("a", "bad", "c"))
    assert (answer.answered, deeds) == (False, ["a", "bad", "c"])
    assert "Item 2 failed" in answer.text


def test_a_model_gets_an_object_as_json(run):
    class Echo:
        def begin(self, request, tools):
            self.text = request.text
            return self

        async def decide(self, results):
            return Answer(answered=True, text=self.text)

    goal = Goal("Summarise {0}", after=Goal(ToolCall("make_batch")))
    answer = run(goal, result={"rows": 3}, provider=Echo(), reflection=lambda *_: True)
    assert '{"rows": 3}' in answer.text


def test_a_goal_keeps_its_call_in_a_copy():
    goal = keep("{item}", for_each="{0}")
    for copy in (replace(goal, priority=2), pickle.loads(pickle.dumps(goal))):
        assert (copy.call, copy.for_each) == (goal.call, "{0}")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: keep(["{1.a}"]), r"Use \{0\}"),
        (lambda: keep(1, for_each="files"), "for_each names"),
        (lambda: Goal("a", for_each="{0}"), "for_each names"),
        (lambda: keep(1, when=True), "when must be"),
        (lambda: Goal("a", call="keep"), "must be a ToolCall"),
    ],
)
def test_misuse_is_named(make, message):
    with pytest.raises(LmmError, match=message):
        make()
