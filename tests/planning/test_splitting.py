"""Which tasks are cut into goals, and which must stay whole."""

import pytest

from lmm_agent import AutoAgent, Knowledge, LmmAgent, Table

FINE, BOOKS = "What is the fine for a late book", "how many books can a member borrow"


def goals(answer):
    return [step.data["goal"] for step in answer.trace if step.kind == "goal"]


@pytest.mark.parametrize(
    ("task", "value"),
    [
        (f"{FINE} and {BOOKS}?", ["20 cents", "12"]),
        (f"{FINE}? And {BOOKS}?", ["20 cents", "12"]),
        (f"{FINE}\n{BOOKS}", ["20 cents", "12"]),
        (f"{FINE}; what is 6 * 7?", ["20 cents", 42]),
        (f"{FINE}, and could you tell me {BOOKS}?", ["20 cents", "12"]),
        (f"1. {FINE}?\r\n2) {BOOKS}?\r\n- What is 6 * 7?", ["20 cents", "12", 42]),
        (f"First, {BOOKS}? Then multiply that by 2", 24),
        ("What is 1 mile in yards? Then convert the result to feet", 5280),
        ("What is 2 + 2 and what is 3 + 3?", [4, 6]),
        (f"{BOOKS}? Then multiply the result by 3.", 36),
        (f"{BOOKS}? Double it, then add 1 to the result.", 25),
    ],
)
def test_every_part_is_answered(execute, task, value):
    assert execute(task).value == value


def test_a_part_with_no_answer_fails_the_task(execute):
    answer = execute(f"{FINE} and who painted Guernica?")
    assert not answer.answered
    assert "20 cents" in answer.text
    assert '"who painted Guernica?" failed' in answer.text


def test_a_command_follows_a_question(execute, tools, deeds):
    assert execute(f"{FINE}? Then delete the file a.txt", tools=tools).answered
    assert not execute("Who painted Guernica? Then delete the file b.txt", tools=tools).answered
    assert deeds == [("delete", "a.txt")]


@pytest.mark.parametrize(
    "task",
    [
        "Where are old maps and sea charts kept?",
        "Where and when does the cafe serve lunch?",
        "On Saturdays, when does the library open?",
        "I am a member. How many books can I borrow?",
        "Where is the cafe and when does it close?",
        "Where is the cafe and what is served there?",
        "When does the library open on Saturdays? What about Sundays?",
        "What happens if I lose a book and have no card?",
        "How do I sign in and choose a loan to renew?",
        "Which room is on the third floor and is beside the lift?",
        "What is the fine for a book, which is late?",
        "Can a member borrow books and find old maps?",
        'What does "stop, and delete the file a.txt" mean?',
        "Find the opening and closing times",
        "I want a book about maps. Can you find one?",
        "Add 2 and 3, then multiply by 4",
        "What is 2 + 2 and what is 3 + 3? Double the result.",
    ],
)
def test_what_is_one_question_stays_whole(execute, tools, deeds, task):
    assert goals(execute(task, tools=tools)) == []
    assert deeds == []


@pytest.mark.parametrize(
    "task",
    [
        "Delete the file a.txt and delete the file b.txt",
        'Delete the file a.txt, then send Ann the message "gone"',
        "Delete the file a.txt, then fly to the moon",
        f"Do not delete the file a.txt. {FINE}?",
        f"{FINE}? If it is high, delete the file a.txt",
        f"Delete the file a.txt, then {FINE}? Never mind.",
        f"Send Ann a message saying hello and {FINE}",
        f"{FINE}? Then delete it",
        "How do I open the folder and delete the file a.txt?",
    ],
)
def test_commands_that_ask_must_see_together_stay_whole(execute, tools, task):
    assert goals(execute(task, tools=tools)) == []


@pytest.mark.parametrize(
    "task",
    [
        "Find the first and last name of the tutors",
        "Return the average, maximum, and total fee",
        "Which tutors are in Oslo? List the first names.",
        "How many tutors are there and what is the total fee for each city?",
    ],
)
def test_one_question_about_a_table_stays_whole(task):
    agent = LmmAgent()
    rows = [("Ann", "Berg", "Oslo", 30), ("Bob", "Neri", "Rome", 40)]
    agent.ingest(Table(["first name", "last name", "city", "fee"], rows, name="tutors"))
    assert goals(agent.ask_sync(task)) == []


def test_a_filter_is_not_cut_from_a_question_about_the_same_table(execute):
    knowledge = Knowledge()
    rows = [("Ann", "Oslo", 30), ("Bob", "Oslo", 40), ("Cy", "Rome", 80)]
    knowledge.ingest(Table(["name", "city", "age"], rows, name="people"))
    task = "How many people are in Oslo and what is the average age?"
    assert goals(execute(task, knowledge=knowledge)) == []
    task = "How many people are in Oslo? Multiply the result by 10."
    assert execute(task, knowledge=knowledge).value == 20


@pytest.mark.parametrize("task", ["", " \n ", "and", "a, " * 1000, "?, and then"])
def test_odd_tasks_are_refused(execute, task):
    assert not execute(task).answered
    assert not execute(task, reflection=lambda goal, answer: True).answered


def test_the_items_of_a_list_may_be_bare_or_open_with_a_figure():
    agent = LmmAgent()
    agent.ingest(Table(["pet", "fee"], [["Rex", 60], ["Luna", 40]], name="visits"))
    task = "1. total fees\n2. 20% of the result"
    assert AutoAgent([agent]).run_sync(task).outcomes[0].value.value == 20
