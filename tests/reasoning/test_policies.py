"""Rules applied to the asker's case, and the conversation around them."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from lmm_agent import Conversation, Document, LmmAgent, tool
from lmm_agent.cli.citation import with_source
from lmm_agent.core.limits import MAX_SAMPLE_ROWS
from lmm_agent.serve.http.answers import answer_from_data, answer_to_data

CAMPSITE = """# Campsite rules

You can cancel a booking within 14 days of payment. You must be at least 18 to hire a canoe.
Guests may bring up to 2 dogs. Fires are prohibited unless you have a permit.

| Length of stay | Deposit |
|---|---|
| Under 1 week | €40 |
| 1 week or more | €90 |

Firewood costs €6 per bag, up to a maximum of €30.
If you have a caravan, you need a site inspection.

Visitors may not bring:

- generators
- drones

A guest gets a discount if all of the following are true:

- they are a student
- they stay for more than 3 days

Anyone under 12 is a junior. Juniors cannot use the sauna. All other guests may use the sauna.
"""

CASES = {
    "I paid 10 days ago. Can I cancel my booking?": True,
    "I paid exactly two weeks ago, can I cancel?": True,
    "I paid 3 weeks ago. Can I cancel my booking?": False,
    "I paid on 1 March 2024. Can I cancel my booking?": False,
    "I paid on 25 March 2024. By when can I cancel my booking?": "8 April 2024",
    "I paid 10 days ago. Can I cancel my booking by fax?": None,
    "I paid 10 days ago, probably. Can I cancel my booking?": None,
    "I am 16. Can I hire a canoe?": False,
    "I am 30. Can I hire a canoe?": None,
    "Can I bring 3 dogs?": False,
    "I have 2 dogs. Can I bring them?": True,
    "I have a cat. Can I bring it?": None,
    "I have a permit. Is a fire allowed?": True,
    "I don't have a permit. Is a fire allowed?": False,
    "I'm staying for 10 days. How much is the deposit?": "€90",
    "I'm staying for 6 days. What is the deposit?": "€40",
    "I want 3 bags of firewood. How much will that cost?": "€18",
    "I want 9 bags of firewood. How much will that cost?": "€30",
    "I have a caravan. Do I need an inspection?": True,
    "I don't have a caravan. Do I need an inspection?": None,
    "I need an inspection. Do I have a caravan?": None,
    "I own a drone. Can I bring it?": False,
    "I'm a student and I'm staying for a week. Do I get a discount?": True,
    "I'm a student. Do I get a discount?": None,
    "My son is 9. Can he use the sauna?": False,
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "rules.md"
    path.write_text(CAMPSITE, encoding="utf-8")
    agent = LmmAgent(clock=lambda: datetime(2024, 4, 1, tzinfo=UTC))
    agent.ingest(path)
    return agent


@pytest.mark.parametrize(("request_", "value"), CASES.items())
def test_a_rule_is_applied_or_there_is_no_verdict(agent, request_, value):
    answer = agent.ask_sync(request_)
    is_decided = any(step.kind == "proof" for step in answer.trace)
    assert (answer.value if is_decided else None) == value, answer.text
    assert all(CAMPSITE[quote.start : quote.end] == quote.quote for quote in answer.evidence)


def test_a_rule_that_cannot_be_applied_is_quoted_as_related(agent):
    answer = agent.ask_sync("I am 30. Can I hire a canoe?")
    assert not answer.answered
    assert answer.value is None
    assert [quote.quote for quote in answer.related] == ["You must be at least 18 to hire a canoe."]


def chat(agent, *turns):
    conversation = Conversation()
    return [agent.ask_sync(turn, conversation=conversation) for turn in turns]


@pytest.mark.parametrize(
    ("request_", "reply", "value"),
    [
        ("I have some logs. Is a fire allowed?", "yes", True),
        ("I have some logs. Is a fire allowed?", "No, I don't.", False),
        ("I have some logs. Is a fire allowed?", "nah", False),
        ("I have some logs. Is a fire allowed?", "yup, I do, thanks", True),
        ("I have some logs. Is a fire allowed?", "I haven't", False),
        ("I have some logs. Is a fire allowed?", "I have a permit", True),
        ("I'm a student. Do I get a discount?", "5 days", True),
        ("I have a tent. How much is the deposit?", "two weeks", "€90"),
        ("Adults who have a ticket may enter. Ann is an adult. May Ann enter?", "yes", None),
        ("If someone is tall and fit then they row. Ann is tall. Does Ann row?", "yes", True),
    ],
)
def test_the_missing_fact_is_asked_for(agent, request_, reply, value):
    asked, answer = chat(agent, request_, reply)
    assert value is None or (asked.kind, asked.answered) == ("question", False)
    assert (answer.value if answer.kind == "proof" else None) == value


@pytest.mark.parametrize(
    ("between", "value"),
    [
        (["what is 2 + 2?"], True),
        (["How much does firewood cost?", "I have a tent"], True),
        (["what is 2 + 2?"] * 4, None),
        (["no"], None),
        (["never mind"], None),
        (["I don't know"], None),
        (["ok"], True),
        (["I have a tent. How much is the deposit?"], None),
    ],
)
def test_a_question_back_waits_through_a_few_other_turns(agent, between, value):
    *_, last = chat(agent, "I have some logs. Is a fire allowed?", *between, "yes")
    assert (last.value if last.answered else None) is value


@pytest.mark.parametrize(
    ("turns", "cancelled", "verdicts"),
    [
        (["fire", "cancel", "yes"], [12], []),
        (["fire", "cancel", "yes", "yes"], [12], []),
        (["fire", "cancel", "no", "yes"], [], []),
        (["cancel", "fire", "yes", "yes"], [], [True]),
        (["cancel", "fire", "what is 2 + 2?", "yes"], [], [True]),
    ],
)
def test_a_yes_reaches_only_the_last_question(turns, cancelled, verdicts):
    made = []

    @tool(confirm=True)
    def cancel_order(order_id: int) -> None:
        """Cancel an order."""
        made.append(order_id)

    agent = LmmAgent(tools=[cancel_order])
    agent.ingest(Document(id="rules", text="Fires are allowed if you have a permit."))
    said = {"fire": "I have some logs. Is a fire allowed?", "cancel": "cancel order 12"}
    answers = chat(agent, *(said.get(turn, turn) for turn in turns))
    assert (made, [answer.value for answer in answers if answer.proof]) == (cancelled, verdicts)


def test_why_gives_the_proof(agent):
    answer, why = chat(agent, "I paid 3 weeks ago. Can I cancel my booking?", "Why not?")
    assert why.text == answer.proof_text()
    assert "3 weeks is not within 14 days" in why.text


def test_a_proof_is_shown_and_sent(agent):
    answer = agent.ask_sync("I am 16. Can I hire a canoe?")
    assert "rules.md:3" in with_source(answer)
    assert "[from " in with_source(answer)
    assert "I am 16." in answer._repr_html_()
    assert answer_from_data(json.loads(json.dumps(answer_to_data(answer)))).proof == answer.proof


STAFF_RULES = Document(
    id="rules",
    text="Employees whose sales are over $50,000 are eligible for a bonus. "
    "Staff may work remotely unless they are in the Warehouse department. "
    "Anyone over 60 needs a medical.",
)
STAFF_HEADER = "name,department,age,sales,years_of_service"
STAFF = [
    ("Ann", "Design", 34, 90000, 7),
    ("Bo", "Design", 41, 20000, 3),
    ("Cy", "Warehouse", 61, 0, 20),
    ("Di", "Design", 25, None, 1),
]


def staff_database(folder, others):
    rows = [*((f"Clerk {n}", "Design", 30, 100, 1) for n in range(others)), *STAFF]
    with closing(sqlite3.connect(folder / "firm.sqlite")) as database, database:
        database.execute(f"CREATE TABLE staff ({STAFF_HEADER})")
        database.executemany("INSERT INTO staff VALUES (?, ?, ?, ?, ?)", rows)
    return folder / "firm.sqlite"


@pytest.fixture(scope="module", params=["file", "database", "beyond the sample"])
def staff(request, tmp_path_factory):
    folder, agent = tmp_path_factory.mktemp("staff"), LmmAgent()
    if request.param == "file":
        lines = (",".join(map(str, row)).replace("None", "") for row in STAFF)
        (source := folder / "staff.csv").write_text("\n".join([STAFF_HEADER, *lines]))
    else:
        source = staff_database(folder, MAX_SAMPLE_ROWS * (request.param != "database"))
    agent.ingest(source, STAFF_RULES)
    return agent


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Is Ann eligible for a bonus?", True),
        ("Is Bo eligible for a bonus?", False),
        ("Is Di eligible for a bonus?", None),
        ("Can Cy work remotely?", False),
        ("Can Ann work remotely?", True),
        ("Does Cy need a medical?", True),
        ("Does Ann need a medical?", None),
        ("Is Zoe eligible for a bonus?", None),
    ],
)
def test_a_rule_is_applied_to_a_row(staff, question, value):
    answer = staff.ask_sync(question)
    assert (answer.value if answer.proof else None) is value, answer.text


def test_a_row_of_a_database_is_read_as_it_is_now(tmp_path):
    agent = LmmAgent()
    agent.ingest(staff_database(tmp_path, 0), STAFF_RULES)
    assert agent.ask_sync("Is Bo eligible for a bonus?").value is False
    with closing(sqlite3.connect(tmp_path / "firm.sqlite")) as database, database:
        database.execute("UPDATE staff SET sales = 70000 WHERE name = 'Bo'")
    assert agent.ask_sync("Is Bo eligible for a bonus?").value is True
