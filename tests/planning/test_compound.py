"""One ``ask`` whose parts go to different abilities."""

import pytest

from lmm_agent import Block, LmmAgent, Table

LOAN = "how long does a loan last"


@pytest.fixture
def make(handbook, tools, deeds):
    def get_weather(city: str) -> str:
        """Get the weather for a city."""
        return f"Sunny in {city}"

    def get_price(item: str) -> float:
        """Look up the price of an item."""
        return 2.5

    def set_timer(minutes: int) -> str:
        """Set a timer."""
        deeds.append(("timer", minutes))
        return "set"

    def make(**options):
        offered = [*tools, get_weather, get_price, set_timer]
        return LmmAgent(**{"knowledge": handbook, "tools": offered, **options})

    return make


@pytest.mark.parametrize(
    ("request_", "value"),
    [
        ("what is 2+2 and what is 3*3", [4, 9]),
        (f"what is the weather in Paris and {LOAN}?", ["Sunny in Paris", "three weeks"]),
        ("what's the weather in Paris and what is 15% of 80", ["Sunny in Paris", 12]),
        ("1. weather in Rome\n2. fine for a late book", ["Sunny in Rome", "20 cents"]),
        ("get the price of apples and double it", 5),
        ("get the price of pears, multiply by 4, then add 2", 12),
        ("set a timer for 10 minutes. What is 12*12?", ["set", 144]),
        ("remember that my desk is B12. What is 2+2?", ["my desk is B12", 4]),
    ],
)
def test_each_part_goes_to_its_own_ability(make, request_, value):
    assert make().ask_sync(request_).value == value


def test_a_table_answers_its_part(make):
    agent = make(knowledge=None)
    agent.ingest(Table(["name", "sales"], [("Ann", 10), ("Bob", 30)], name="staff"))
    assert agent.ask_sync("weather in Oslo and total sales").value == ["Sunny in Oslo", 40]
    assert agent.ask_sync("Find the total sales, then multiply it by 1.5").value == 60


@pytest.mark.parametrize(
    ("request_", "minutes"),
    [
        ("calculate 3*7 and then set a timer for that many minutes", 21),
        ("convert 2 hours to seconds, then set a timer for that", 120),
    ],
)
def test_a_calculated_result_reaches_a_tool_with_its_unit(make, deeds, request_, minutes):
    assert make().ask_sync(request_).answered
    assert deeds == [("timer", minutes)]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("work out 6*7 then send the result to Bob", "42"),
        (f"{LOAN}? Then send it to Bob", "three weeks"),
        ("get the weather in Oslo, then send it to Bob", "Sunny in Oslo"),
    ],
)
def test_any_result_can_be_sent_on(make, deeds, request_, message):
    assert make().ask_sync(request_).answered
    assert deeds == [("send", "Bob", message)]


def test_a_command_that_rests_on_an_open_question_is_not_run(make, deeds):
    assert not make().ask_sync("who sold most? send them a message saying well done").answered
    assert deeds == []


def test_a_part_with_no_answer_is_owned_up_to(make):
    answer = make().ask_sync("what is the weather in Paris and who wrote Hamlet?")
    assert not answer.answered
    assert answer.text.startswith('Sunny in Paris\n"who wrote Hamlet?" failed.')


def test_a_hook_sees_the_whole_request_before_any_part_runs(make, deeds):
    class Guard:
        def pre_completion(self, request, context):
            return Block("No sums.") if "12*12" in request.text else None

    answer = make(hooks=[Guard()]).ask_sync("set a timer for 10 minutes. What is 12*12?")
    assert (answer.kind, deeds) == ("blocked", [])


def test_a_reply_completes_the_part_that_asked_and_a_later_part_is_no_reply(make, deeds):
    agent = make()
    chat = agent.conversation()
    answer = agent.ask_sync("Set a timer. What is 3 + 4?", conversation=chat)
    assert (answer.kind, deeds) == ("question", [])
    assert "3 + 4 = 7" in answer.text
    assert agent.ask_sync("5 minutes", conversation=chat).answered
    assert deeds == [("timer", 5)]
    assert len(chat.messages) == 4


def test_a_step_with_nothing_to_work_on_takes_the_last_answer(make):
    agent = make()
    chat = agent.conversation()
    agent.ask_sync("what is 6 * 7", conversation=chat)
    assert agent.ask_sync("now divide by 2", conversation=chat).value == 21


@pytest.mark.parametrize(
    ("question", "side"),
    [
        ("What is the fine for a late book and the price of a permit?", "the price of a permit"),
        ("How do I renew a loan and cancel my membership?", "cancel my membership"),
        ("When does the library open on Saturdays and Sundays?", "Sundays"),
        ("How many books can a member borrow and for how long?", "for how long"),
    ],
)
def test_a_quote_owns_up_to_the_half_that_it_leaves_out(make, question, side):
    assert make().ask_sync(question).text.endswith(f'\n(This may not cover "{side}".)')


@pytest.mark.parametrize(
    "question", ["Where and when does the cafe serve lunch?", "How do I sign in and renew a loan?"]
)
def test_a_quote_that_covers_both_halves_stands_alone(make, question):
    answer = make().ask_sync(question)
    assert answer.answered
    assert "may not cover" not in answer.text


def test_a_look_up_owns_up_to_the_half_that_it_leaves_out(make):
    answer = make().ask_sync("what is the weather in Paris and who founded it?")
    assert '"who founded it"' in answer.text
